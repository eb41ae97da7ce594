mixed <- mixed_data()

test_that("results are shaped and named by rows or terms, responses and penalties", {
  terms <- c("(Intercept)", "wt", "hp")
  responses <- c("mpg", "qsec")
  x <- as.matrix(mtcars[terms[-1]])
  y <- as.matrix(mtcars[responses])
  margins <- function(values) dimnames(values) %||% list(names(values))
  for (lambda in list(0.5, c(0.5, 2, 0.1))) {
    by_penalty <- if (length(lambda) > 1) list(as.character(lambda))
    single <- list(ridge_fit(x, mtcars$mpg, lambda), ridge_fit(mpg ~ wt + hp, mtcars, lambda))
    double <- list(
      ridge_fit(mtcars[terms[-1]], y, lambda), ridge_fit(cbind(mpg, qsec) ~ wt + hp, mtcars, lambda)
    )
    for (fit in c(single, double)) {
      rest <- c(if (NCOL(fit$problem$y) > 1) list(responses), by_penalty)
      expect_identical(margins(coef(fit)), c(list(terms), rest))
      expect_identical(margins(fitted(fit)), c(list(row.names(mtcars)), rest))
      expect_identical(margins(residuals(fit)), margins(fitted(fit)))
      expect_identical(margins(predict(fit, mtcars[2, ])), c(list("Mazda RX4 Wag"), rest))
      expect_close(coef(fit)[1:3], c(32.9215336086, -2.6801483111, -0.0286882076))
      expect_close(fitted(fit) + residuals(fit), rep(fit$problem$y, length(lambda)))
    }
  }
})

test_that("formula() writes out the dot, and keeps its environment", {
  expect_identical(formula(ridge_fit(y ~ a * g, mixed, 1)), y ~ a * g)
  cv <- ridge_cv(y ~ . - h + poly(a, 2):g + offset(b) - 1, mixed, weights = w, folds = k)
  expect_identical(deparse(formula(cv)), "y ~ a + b + g + g:poly(a, 2) + offset(b) - 1")
  expect_identical(environment(formula(cv)), environment())
  expect_error(formula(ridge_fit(five$a, five$y, 1)), "no formula", class = "ridgecv_error")
})

test_that("update() changes the formula as update.formula() does", {
  fit <- ridge_fit(y ~ a * g + b, mixed, 0.5)
  changes <- c(. ~ . - a:g, ~ . + h, exp(.) ~ ., w ~ . - 1, . ~ (.):h, . ~ 1, . ~ . + offset(w))
  for (change in changes) {
    expected <- ridge_fit(update(formula(fit), change), mixed, 0.5)
    expect_equal(coef(update(fit, change)), coef(expected))
  }
  expect_error(update(fit, "y ~ a"), "must be a formula", class = "ridgecv_error")
})

test_that("update() changes arguments, from every form of call", {
  data <- mixed[c("a", "b", "y")]
  fits <- list(
    ridge_fit(data[1:2], data$y, 5), ridge_fit(y ~ ., data, 5), data |> ridge_fit(y ~ ., 5),
    ridge_fit(data = data, formula = y ~ ., max_sq_norm = 0.1)
  )
  for (fit in fits) {
    expect_equal(coef(update(fit)), coef(fit))
    expect_equal(update(fit, df = 1.5)$df, 1.5)
    expect_equal(coef(update(fit, lambda = 0)), coef(lm(y ~ ., data)))
  }
  expect_equal(nobs(update(fits[[3]], data = data[1:9, ])), 9)
  expect_identical(
    update(fits[[2]], lambda = 1, evaluate = FALSE),
    quote(ridge_fit(formula = y ~ ., data = data, lambda = 1))
  )
  through_origin <- ridge_fit(y ~ ., data, 0, intercept = FALSE)
  expect_equal(coef(update(through_origin, . ~ . - b, intercept = TRUE)), coef(lm(y ~ a, data)))
})

test_that("update() does not turn weights or fold labels into predictors", {
  cv <- ridge_cv(y ~ ., mixed, weights = w, folds = k)
  expect_equal(update(cv)$curve, cv$curve)
  expect_equal(coef(update(cv$fit)), coef(cv))
  expect_named(coef(update(cv, folds = "loo", weights = NULL)), names(coef(cv)))
  expect_equal(coef(update(cv$fit, lambda = 2)), coef(cv, lambda = 2))
})

test_that("the refit's call holds what was tuned", {
  by_degree <- ridge_cv(dist ~ speed, cars, folds = "loo", degree = 1:4)
  expect_equal(coef(update(by_degree$fit)), coef(by_degree))
  by_kernel <- ridge_cv(dist ~ speed, cars, folds = "loo", kernel = kernel_rbf(c(0.1, 1)))
  expect_equal(fitted(update(by_kernel$fit)), fitted(by_kernel))
})

test_that("weights() and deviance() are lm()'s for weights of mean 1", {
  data <- with_cell(mixed, "a", 3, NA)
  data$w <- data$w / mean(data$w[-3])
  fit <- ridge_fit(y ~ a, data, 0, weights = w, na.action = na.exclude)
  reference <- lm(y ~ a, data, weights = w, na.action = na.exclude)
  expect_equal(weights(fit), weights(reference))
  expect_equal(deviance(fit), deviance(reference))
  several <- ridge_fit(cbind(y, b) ~ a, mixed, c(1, 2, 3))
  expect_equal(deviance(several), colSums(residuals(several)^2))
  expect_null(weights(several))
  for (method in c(weights, deviance, update)) {
    expect_error(method(ridge_slim(fit)), "ridge_slim", class = "ridgecv_error")
  }
})

test_that("a column leaves `.` when it is named as the weights, and not when its values are", {
  data <- mixed[c("a", "w", "y")]
  columns <- function(w) names(coef(do.call(ridge_fit, list(y ~ ., data, 0, weights = w))))
  expect_identical(columns(quote(w)), c("(Intercept)", "a"))
  expect_identical(columns(data$w), names(coef(do.call(lm, list(y ~ ., data, weights = data$w)))))
})

test_that("update() works where the package is not attached", {
  fit <- ridge_fit(mpg ~ wt, datasets::mtcars, 1)
  refit <- eval(as.call(list(update, fit, lambda = 0)), new.env(parent = baseenv()))
  expect_equal(coef(refit), coef(lm(mpg ~ wt, mtcars)))
})

test_that("each term's contribution is lm()'s, and they add up to the prediction", {
  d <- transform(mtcars, cyl = factor(cyl), wt = replace(wt, 3, NA))
  for (formula in list(mpg ~ cyl + poly(hp, 2) + wt:qsec, mpg ~ wt + hp - 1)) {
    fit <- ridge_fit(formula, d, 0, na.action = na.exclude)
    model <- lm(formula, d, na.action = na.exclude)
    expect_equal(predict(fit, d, type = "terms"), predict(model, d, type = "terms"))
    expect_equal(predict(fit, type = "terms")[-3, ], predict(model, type = "terms")[-3, ])
    expect_equal(attr(predict(fit, type = "terms"), "constant"), fit$solution$level)
  }
  x <- as.matrix(mtcars[c("wt", "hp")])
  for (fit in list(ridge_fit(x, d$mpg, 0.1, degree = 2), ridge_cv(x, d$mpg, weights = d$carb))) {
    terms <- predict(fit, x, type = "terms")
    expect_identical(colnames(terms), names(coef(fit))[-1])
    expect_equal(rowSums(terms) + attr(terms, "constant"), predict(fit, x, type = "response"))
  }
  expect_identical(dim(predict(ridge_fit(mpg ~ 1, d, 1), type = "terms")), c(32L, 0L))
  expect_refused(predict(fit, lambda = 1:2, type = "terms"), "needs one penalty")
  expect_refused(predict(fit, type = "terms", interval = "confidence"), "no `interval`")
  expect_refused(predict(ridge_fit(x, d$mpg, 1, kernel = kernel_rbf()), type = "terms"), "kernel")
})
