skip_if_not_installed("generics")
tidy <- generics::tidy
glance <- generics::glance
augment <- generics::augment

test_that("at lambda = 0 the three tables equal broom's for lm()", {
  skip_if_not_installed("broom")
  d <- grouped_example()
  fit <- ridge_fit(y ~ ., d, lambda = 0, contrasts = list(group = "contr.treatment"))
  reference <- lm(y ~ ., d)
  columns <- c("term", "estimate", "std.error", "conf.low", "conf.high")
  expect_equal(
    broom::tidy(fit, conf.int = TRUE, conf.level = 0.8)[columns],
    broom::tidy(reference, conf.int = TRUE, conf.level = 0.8)[columns]
  )
  columns <- c("r.squared", "sigma", "logLik", "AIC", "BIC", "deviance", "df.residual", "nobs")
  expect_equal(broom::glance(fit)[columns], broom::glance(reference)[columns])
  expect_equal(
    broom::augment(fit, newdata = d[5:9, ], interval = "prediction"),
    broom::augment(reference, newdata = d[5:9, ], interval = "prediction"),
    ignore_attr = TRUE
  )
})

test_that("several penalties and responses stack the separate fits", {
  d <- grouped_example()
  fit <- ridge_fit(cbind(y, b) ~ a + group, d, lambda = c(2, 0.1))
  coefficients <- tidy(fit, conf.int = TRUE)
  statistics <- glance(fit)
  rows <- augment(fit, d, interval = "confidence")
  new_rows <- augment(fit, newdata = d)
  expect_identical(statistics$response, c("y", "b", "y", "b"))
  expect_identical(statistics$lambda, c(2, 2, 0.1, 0.1))
  for (k in 1:4) {
    response <- statistics$response[k]
    lambda <- statistics$lambda[k]
    one <- ridge_fit(reformulate(c("a", "group"), response), d, lambda = lambda)
    own <- coefficients[coefficients$response == response & coefficients$lambda == lambda, ]
    expect_equal(setNames(own$estimate, own$term), coef(one))
    expect_equal(cbind(own$conf.low, own$conf.high), unname(confint(one)))
    expect_equal(statistics$AIC[k], AIC(one))
    own <- rows$.response == response & rows$.lambda == lambda
    expect_equal(rows$.upper[own], unname(predict(one, interval = "confidence")[, "upr"]))
    expect_equal(rows$.resid[own], unname(residuals(one)))
    expect_equal(new_rows$.resid[own], unname(residuals(one)))
    expect_identical(rows$group[own], d$group)
  }
})

test_that("a cross-validation gives its curve, its choice, and its refit on request", {
  d <- grouped_example()
  cv <- ridge_cv(cbind(y, b) ~ a + group, d, folds = rep(1:4, 15), degree = 1:2)
  curve <- tidy(cv)
  expect_named(curve, c(
    "response", "degree", "lambda", "estimate", "std.error", "conf.low", "conf.high", "df",
    "train.error"
  ))
  expect_identical(curve$conf.high, cv$curve$error + cv$curve$se)
  choice <- glance(cv)
  best <- curve[curve$degree == cv$best$degree, ]
  expect_equal(choice$error, as.vector(tapply(best$estimate, best$response, min)[c("y", "b")]))
  expect_identical(choice$lambda.1se, unname(cv$lambda_1se))
  coefficients <- tidy(cv, lambda = "1se", conf.int = TRUE)
  expect_identical(coefficients$estimate, as.vector(coef(cv, lambda = "1se")))
  expect_equal(
    coefficients$conf.low[coefficients$response == "b"],
    unname(confint(cv, lambda = "1se", response = "b")[, 1])
  )
  expect_identical(augment(cv, newdata = d)$.fitted, as.vector(predict(cv, d)))
  expect_identical(glance(cv, lambda = "min")$lambda, unname(cv$lambda_min))
  expect_error(tidy(cv, conf.int = TRUE), "lambda", class = "ridgecv_error")
})

test_that("augment() lines its rows up with those that the fit used", {
  d <- grouped_example()
  d$a[c(2, 7)] <- NA
  omitted <- ridge_fit(y ~ ., d, lambda = c(1, 2), subset = b > 8)
  used <- d[!is.na(d$a) & d$b > 8, ]
  for (data in list(NULL, d, used)) {
    rows <- augment(omitted, data, lambda = 1)
    expect_equal(as.data.frame(rows[names(d)]), used, ignore_attr = TRUE)
    expect_equal(rows$.fitted, unname(predict(omitted, used, lambda = 1)))
  }
  excluded <- ridge_fit(y ~ ., d, lambda = c(1, 2), na.action = na.exclude)
  expect_equal(augment(excluded, d)$.resid, as.vector(d$y - predict(excluded, d)))
  expect_identical(which(is.na(augment(omitted, newdata = d, lambda = 1)$.fitted)), c(2L, 7L))
  expect_error(augment(omitted, d[1:3, ]), "newdata", class = "ridgecv_error")
})

test_that("new rows get residuals only from a response of their own", {
  d <- grouped_example()
  y <- d$y
  shift <- 20
  fit <- ridge_fit(log(y + shift) ~ a + offset(b / 100), d, lambda = 1)
  expect_equal(augment(fit, newdata = d)$.resid, unname(residuals(fit)))
  expect_named(augment(fit, newdata = d[c("a", "b")]), c("a", "b", ".fitted"))
  expect_identical(nrow(augment(fit, newdata = d[0, ])), 0L)
  expect_named(augment(fit, newdata = augment(fit, d)), c(names(d), ".fitted", ".resid"))
})

test_that("matrices and kernels have tables too", {
  x <- as.matrix(mtcars[c("wt", "hp")])
  fit <- ridge_fit(x, mtcars$mpg, lambda = 0.1)
  expect_named(augment(fit), c(".rownames", "y", "wt", "hp", ".fitted", ".resid"))
  expect_equal(augment(fit, newdata = x[2, ])$.fitted, fitted(fit)[[2]])
  curved <- ridge_fit(x, mtcars$mpg, lambda = 0.1, kernel = kernel_rbf(0.5))
  expect_identical(tidy(curved)$term, c("(Intercept)", rownames(x)))
  expect_equal(glance(curved)$deviance, sum(augment(curved, x)$.resid^2))
  expect_error(tidy(curved, conf.int = TRUE), "kernel", class = "ridgecv_error")
})

test_that("a slim fit gives the tables that need no rows, and explains the others", {
  fit <- ridge_fit(cbind(y, b) ~ a, five, lambda = 1:2)
  slim <- ridge_slim(fit)
  expect_identical(tidy(slim), tidy(fit))
  expect_identical(augment(slim, newdata = five), augment(fit, newdata = five))
  expect_error(glance(slim), "ridge_slim", class = "ridgecv_error")
  expect_error(augment(slim), "ridge_slim", class = "ridgecv_error")
  expect_error(tidy(slim, conf.int = TRUE), "ridge_slim", class = "ridgecv_error")
})

test_that("large sparse data get no dense table and no direct solve", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  x <- Matrix::rsparsematrix(11000, 10500, nnz = 30000)
  fit <- ridge_fit(x, rnorm(11000), lambda = 10)
  expect_named(augment(fit), c("y", ".fitted", ".resid"))
  expect_equal(glance(fit)$deviance, sum(augment(fit, x)$.resid^2))
  expect_identical(glance(fit)$AIC, NA_real_)
  expect_error(tidy(fit, conf.int = TRUE), "direct solve", class = "ridgecv_error")
})

test_that("arguments with no meaning are refused", {
  fit <- ridge_fit(y ~ ., five, lambda = 1)
  expect_identical(tidy(fit, exponentiate = FALSE), tidy(fit))
  expect_error(tidy(fit, exponentiate = TRUE), "exponentiate", class = "ridgecv_error")
  expect_error(tidy(fit, penalty = 2), "penalty", class = "ridgecv_error")
  expect_error(tidy(fit, TRUE, 95), "conf.level", class = "ridgecv_error")
  expect_error(augment(fit, new_data = five), "newdata", class = "ridgecv_error")
})

test_that("new residuals are in the unit that the response had in training", {
  d <- data.frame(x = 1:6, y = as.difftime(c(30, 70, 90, 100, 160, 170), units = "mins"))
  fit <- ridge_fit(y ~ x, d, 0.1)
  units(d$y) <- "hours"
  expect_equal(augment.ridgecv_fit(fit, newdata = d)$.resid, unname(residuals(fit)))
})

test_that("augment() takes the offset of new rows, as predict() does", {
  fit <- ridge_fit(mpg ~ wt, mtcars, 0.1, offset = qsec)
  for (interval in c("none", "confidence")) {
    rows <- augment.ridgecv_fit(fit, newdata = mtcars, interval = interval, offset = qsec)
    expect_equal(rows$.resid, unname(residuals(fit)))
  }
  expect_refused(augment.ridgecv_fit(fit, newdata = mtcars), "new rows need one too")
})
