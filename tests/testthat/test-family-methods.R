insurance <- data.frame(
  age = c(21, 25, 33, 38, 44, 47, 52, 58, 61, 66, 70, 74), urban = c(1, 0, 0),
  exposure = c(3, 5, 2, 8, 6, 4, 9, 5, 7, 3, 6, 2), claims = c(4, 3, 0, 9, 2, 1, 7, 2, 1, 4, 2, 0)
)

test_that("at lambda = 0 the methods agree with glm()", {
  models <- list(
    list(am ~ wt + hp, mtcars, "binomial"),
    list(claims ~ age + urban + offset(log(exposure)), insurance, "poisson"),
    list(cbind(claims, 10 - claims) ~ age, insurance, "binomial")
  )
  for (model in models) {
    fit <- ridge_fit(model[[1]], model[[2]], 0, family = model[[3]])
    peer <- glm(model[[1]], model[[3]], model[[2]], epsilon = 1e-14)
    peer <- update(peer, start = coef(peer)) # Its weights lag one step behind.
    same <- function(f, ...) expect_equal(f(fit, ...), f(peer, ...), ignore_attr = TRUE)
    for (f in list(coef, vcov, fitted, predict, residuals, hatvalues, logLik, AIC)) same(f)
    same(residuals, type = "pearson")
    same(predict, model[[2]][1:3, ], type = "response")
    expect_equal(confint(fit), confint.default(peer))
    link <- predict(peer, model[[2]], se.fit = TRUE)
    expect_equal(
      predict(fit, model[[2]], type = "response", interval = "confidence")[, "upr"],
      family(peer)$linkinv(link$fit + qnorm(0.975) * link$se.fit)
    )
    if (!is.null(fit$problem$trials)) next
    for (f in list(deviance, df.residual, nobs)) same(f)
    expect_equal(sigma(fit), sqrt(summary(peer)$dispersion))
    expect_equal(summary(fit)$fits$deviance_explained, 1 - deviance(peer) / peer$null.deviance)
  }
})

test_that("vcov() is the inverse of the penalised Hessian, tall and wide", {
  set.seed(1)
  for (family in all_families) {
    for (columns in c(3, 30)) {
      x <- random_data(24, columns)$x
      y <- draw_response(x, family)
      options <- list(weights = rexp(24) + 0.1, penalty_factor = c(2, rep(1, columns - 1)))
      fit <- with_options(ridge_fit, options, x, y, 0.2, family = family)
      expected <- attr(with_options(oracle_glm, options, x, y, 0.2, family), "covariance") / 24
      expect_close(vcov(fit), expected, 1e-7)
      expect_close(summary(fit)$coefficients[, "Std. Error"], sqrt(diag(expected)), 1e-7)
      last <- tail(seq_len(nrow(expected)), columns + 1)
      new <- cbind(1, x[1:2, ] + 1)
      limits <- predict(fit, new[, -1], interval = "confidence", response = output_count(fit))
      sd <- sqrt(rowSums(new %*% expected[last, last] * new))
      expect_close(limits[, "upr"] - limits[, "fit"], qnorm(0.975) * sd, 1e-7)
    }
  }
})

test_that("a kernel's intervals are those of its features", {
  set.seed(2)
  x <- matrix(rnorm(60), 30)
  for (family in all_families) {
    y <- draw_response(x, family)
    limits <- function(...) {
      fit <- ridge_fit(x, y, 0.1, family = family, standardize = FALSE, ...)
      predict(fit, x[1:3, ] + 1, interval = "confidence", response = 1)
    }
    expect_equal(limits(kernel = kernel_poly(1, offset = 0) + kernel_linear()), {
      fit <- ridge_fit(x, y, 0.05, family = family, standardize = FALSE)
      predict(fit, x[1:3, ] + 1, interval = "confidence", response = 1)
    })
  }
})

test_that("a multinomial's classes take the place of responses", {
  fit <- ridge_fit(Species ~ ., iris, c(1, 0.01))
  new <- iris[c(1, 51, 101), ]
  new$Sepal.Length[2] <- NA
  expect_identical(dimnames(coef(fit))[2:3], list(levels(iris$Species), c("1", "0.01")))
  expect_lt(max(abs(apply(coef(fit), c(1, 3), sum))), 1e-12)
  p <- predict(fit, new, type = "response")
  expect_equal(p[, , 2], oracle_means(predict(fit, new, lambda = 0.01), "multinomial"))
  expect_equal(predict(fit, new, type = "response", response = "virginica"), p[, 3, ])
  expect_identical(predict(fit, new, type = "class")[[2]], iris$Species[c(1, NA, 101)])
  expect_equal(unname(fitted(fit) + residuals(fit))[, , 1], indicators(iris$Species))
  terms <- predict(fit, iris, lambda = 1, type = "terms", response = 2)
  expect_equal(rowSums(terms) + attr(terms, "constant"), predict(fit, iris)[, 2, 1])
  expect_equal(deviance(fit)[[1]], -2 * sum(log(fitted(fit)[cbind(1:150, iris$Species, 1)])))
  expect_equal(attr(logLik(fit, lambda = 1), "df"), fit$df[1] + 2)
  expect_identical(model.frame(fit)$Species, iris$Species)
  slim <- ridge_slim(fit)
  expect_identical(predict(slim, new, type = "response"), p)
  expect_error(coef(slim, lambda = 2), "needs the training rows")
})

test_that("excluded rows, rows of weight 0 and targets work as they do for numbers", {
  d <- transform(mtcars, am = factor(am), wt = replace(wt, 3, NA))
  fit <- ridge_fit(am ~ wt, d, 0.1, na.action = na.exclude)
  expect_identical(which(is.na(predict(fit, type = "class"))), c("Datsun 710" = 3L))
  absent <- ridge_fit(d$wt, replace(d$am, 3, NA), 0.1, weights = as.numeric(1:32 != 3))
  expect_equal(unname(coef(absent)), unname(coef(fit)))
  expect_equal(logLik(absent), logLik(fit))
  run <- function(...) ridge_cv(mtcars$wt, d$am, 0.1, rep(1:2, 16), ...)
  expect_equal(run(target = -2)$curve, run(offset = -2 * mtcars$wt)$curve)
  expect_equal(coef(run(target = -2)), coef(run(offset = -2 * mtcars$wt)) + c(0, -2))
})

test_that("what has no meaning is refused", {
  counts <- ridge_fit(claims ~ age + urban, insurance, 1, family = "poisson")
  classes <- ridge_fit(Species ~ ., iris, 1)
  expect_refused(predict(counts, type = "class"), "needs a model of classes")
  expect_refused(predict(counts, interval = "prediction"), "Wald")
  expect_refused(predict(classes, interval = "confidence"), "needs one class")
  expect_refused(hatvalues(classes), "matrix")
  expect_refused(plot(counts, "surface"), "deviance")
  expect_refused(ridge_fit(Species ~ ., iris, 1, target = 1:4), "cancels")
})

test_that("ridge_assess() tunes within each outer training set", {
  set.seed(3)
  x <- random_data(60, 3)$x
  outer <- rep(1:2, 30)
  inner <- rep(1:3, each = 20)
  for (family in all_families) {
    y <- draw_response(x, family)
    by_hand <- vapply(1:2, function(k) {
      train <- outer != k
      cv <- ridge_cv(x[train, ], y[train], c(3, 0.1), inner[train], family = family)
      mean(oracle_deviances(oracle_response(y, family), cbind(predict(cv, x)), family)[!train])
    }, 0)
    found <- ridge_assess(x, y, outer, lambda = c(3, 0.1), folds = inner, family = family)
    expect_equal(found$folds$error, by_hand)
  }
  y <- factor(replace(as.character(y), 1, "a rare one"))
  expect_warning(nested <- ridge_assess(x, y, outer, lambda = 1, folds = inner), "a rare one")
  expect_equal(nested$error, suppressWarnings(ridge_cv(x, y, 1, outer))$curve$error)
})

test_that("plots show probabilities, and the area itself", {
  withr::local_pdf(NULL)
  set.seed(4)
  for (cv in list(
    ridge_cv(Species ~ Petal.Length, iris, folds = 3, loss = "auc"),
    ridge_cv(am ~ wt, mtcars, family = "binomial", folds = 3),
    ridge_cv(claims ~ age + offset(log(exposure)), insurance, family = "poisson", folds = 3)
  )) {
    for (type in c("error", "path", "coef", "curve", "fitted", "residuals")) {
      expect_no_error(plot(cv, type))
    }
  }
  cv <- ridge_cv(Species ~ Petal.Length, iris, folds = 3, loss = "auc")
  shown <- model_chart(cv, "fitted", list(response = "virginica"))$data
  expect_equal(shown$fitted, unname(fitted(cv)[, 3]))
  expect_equal(shown$observed, rep(0:1, c(100, 50)))
  line <- Find(function(layer) layer$main, model_chart(cv, "error", list())$layers)
  expect_equal(line$y, 1 - cv$curve$error)
  path <- model_chart(cv, "path", list(response = 2))$data
  expect_equal(path$estimate[50], coef(cv, lambda = path$lambda[50], standardized = TRUE)[2, 2])
})

test_that("the tidiers know the families", {
  skip_if_not_installed("generics")
  fit <- ridge_fit(Species ~ ., iris, 0.1)
  table <- generics::tidy(fit, conf.int = TRUE, exponentiate = TRUE)
  expect_equal(table$conf.low, exp(unname(confint(fit)[, 1])))
  expect_equal(generics::glance(fit)$AIC, AIC(fit))
  for (fit in list(fit, ridge_fit(factor(am) ~ wt, mtcars, 0.1))) {
    data <- if (is_multinomial(fit)) iris else mtcars
    expect_equal(generics::augment(fit)$.fitted, as.vector(fitted(fit)))
    expect_equal(generics::augment(fit, newdata = data)$.resid, generics::augment(fit)$.resid)
  }
})

test_that("the null deviance ignores the least penalty that the model's powers allow", {
  y <- rep(0:3, 5)
  fit <- ridge_fit(1e8 + 1:20, y, 1e12, degree = 3, family = "poisson", standardize = FALSE)
  null <- deviance(glm(y ~ 1, family = poisson))
  expect_equal(summary(fit)$fits$deviance_explained, 1 - deviance(fit) / null)
})
