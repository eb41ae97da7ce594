cars <- transform(mtcars, cyl = factor(cyl), w = carb / mean(carb))

test_that("everything equals lm() at 0", {
  formulas <- list(
    mpg ~ wt + hp, mpg ~ wt, mpg ~ wt + hp - 1, mpg ~ poly(wt, 2) + offset(qsec), mpg ~ cyl * wt,
    mpg ~ cyl + wt - 1
  )
  for (formula in formulas) {
    for (weights in list(NULL, cars$w)) {
      options <- list(weights = weights)
      if ("cyl" %in% all.vars(formula)) options$contrasts <- list(cyl = "contr.sum")
      fit <- with_options(ridge_fit, options, formula, cars, 0)
      model <- with_options(lm, options, formula, cars)
      for (method in c(vcov, confint, hatvalues, sigma, AIC, BIC, df.residual)) {
        expect_equal(method(fit), method(model), tolerance = 1e-9)
      }
      expect_equal(confint(fit, 1, 0.8), confint(model, 1, 0.8))
      expect_equal(coef(summary(fit))[, 1:2], coef(summary(model))[, 1:2])
      for (interval in c("confidence", "prediction")) {
        expect_equal(
          predict(fit, cars[1:4, ], interval = interval, level = 0.9),
          suppressWarnings(predict(model, cars[1:4, ], interval = interval, level = 0.9))
        )
      }
    }
  }
})

test_that("r_squared is lm()'s, with weights and with no intercept", {
  for (formula in list(mpg ~ wt + hp, mpg ~ wt + hp - 1)) {
    expected <- summary(lm(formula, cars, weights = w))$r.squared
    expect_equal(summary(ridge_fit(formula, cars, 0, weights = w))$fits$r_squared, expected)
  }
})

test_that("what does not depend on a factor's coding equals lm() without contrasts", {
  fit <- ridge_fit(mpg ~ cyl + wt, cars, 0)
  model <- lm(mpg ~ cyl + wt, cars)
  for (method in c(hatvalues, sigma, AIC)) expect_equal(method(fit), method(model))
  expect_equal(confint(fit, "wt"), confint(model, "wt"))
  expect_equal(predict(fit, interval = "confidence"), predict(model, interval = "confidence"))
})

test_that("rows of weight 0 are absent, and excluded rows are put back as lm() does", {
  fit <- ridge_fit(mpg ~ wt, cars, 0.1, weights = w * (hp > 100))
  dropped <- ridge_fit(mpg ~ wt, cars[cars$hp > 100, ], 0.1, weights = w)
  for (method in c(vcov, hatvalues, sigma, logLik)) expect_equal(method(fit), method(dropped))
  expect_equal(summary(fit)$fits, summary(dropped)$fits)

  gappy <- transform(cars, wt = replace(wt, 3, NA))
  for (weights in list(NULL, replace(cars$w, c(1, 9), 0))) {
    options <- list(weights = weights, na.action = na.exclude)
    leverage <- hatvalues(with_options(ridge_fit, options, mpg ~ wt, gappy, 0))
    expected <- hatvalues(lm(mpg ~ wt, gappy, weights = weights))
    expect_equal(leverage[names(expected)], expected)
    expect_identical(leverage[["Datsun 710"]], 0)
  }
})

test_that("above 0 the covariance is mgcv's, with factors and free columns", {
  skip_if_not_installed("mgcv")
  x <- cbind(cars$wt, cars$hp, indicators(cars$cyl))
  for (factors in list(rep(1, 5), c(0, 2, 1, 1, 1))) {
    for (w in list(rep(1, 32), cars$w)) {
      fit <- ridge_fit(cars[c("wt", "hp", "cyl")], cars$mpg, 0.3,
        weights = w, penalty_factor = factors
      )
      penalty <- list(x = list(diag(factors * oracle_spread(x, w, TRUE)^2), sp = 32 * 0.3))
      model <- mgcv::gam(cars$mpg ~ x, weights = w, paraPen = penalty)
      expect_close(coef(fit), coef(model))
      expect_close(vcov(fit)[2:3, 2:3], vcov(model)[2:3, 2:3]) # mgcv has the factor's dependence.
      expect_close(hatvalues(fit), model$hat)
      expect_close(c(AIC(fit), sigma(fit)^2), c(AIC(model), model$sig2))
      limits <- predict(fit, interval = "confidence")
      se <- (limits[, "upr"] - limits[, "fit"]) / qt(0.975, model$df.residual)
      expect_close(se, predict(model, se.fit = TRUE)$se.fit)
    }
  }
})

test_that("the covariance follows its formula, on wide and dependent columns too", {
  set.seed(1)
  for (shape in list(c(30, 5), c(12, 11), c(12, 30))) {
    n <- shape[1]
    d <- random_data(n, shape[2])
    d$x[, 4] <- d$x[, 1] - d$x[, 3]
    new <- matrix(rnorm(3 * shape[2]), 3)
    for (options in option_grid(n)) {
      for (first in c(1, 0)) {
        factors <- options$penalty_factor <- c(first, runif(shape[2] - 1, 0.5, 2))
        fit <- with_options(ridge_fit, options, d$x, d$y, 0.4)
        w <- if (is.null(options$weights)) rep(1, n) else options$weights / mean(options$weights)
        scales <- if (options$standardize) oracle_spread(d$x, w, options$intercept) else 1
        ones <- if (options$intercept) 1
        x <- cbind(ones, d$x)
        inverse <- solve(crossprod(x, w * x) + diag(n * 0.4 * c(0 * ones, factors * scales^2)))
        leverage <- w * rowSums(x %*% inverse * x)
        variance <- sum(w * residuals(fit)^2) / (n - sum(leverage))
        expect_close(hatvalues(fit), leverage)
        expect_close(vcov(fit), variance * inverse)
        sandwich <- inverse %*% crossprod(x, w * x) %*% inverse
        expect_close(vcov(fit, type = "sampling"), variance * sandwich)
        expect_digits(coef(summary(fit))[, 2], sqrt(variance * diag(inverse)), 8)
        spread <- variance * (1 + rowSums(cbind(ones, new) %*% inverse * cbind(ones, new)))
        limits <- predict(fit, new, interval = "prediction")
        expect_digits(limits[, 3] - limits[, 1], qt(0.975, n - sum(leverage)) * sqrt(spread), 8)
      }
    }
  }
})

test_that("standard errors keep their digits on dependent columns of very different scale", {
  for (case in c("wide_graded.csv", "graded_duplicates.csv")) {
    d <- read.csv(test_path("hard", case))
    x <- as.matrix(d[startsWith(names(d), "x")])
    fit <- ridge_fit(x, d$y, 0.01, standardize = FALSE)
    qr <- qr(rbind(scale(x, scale = FALSE), diag(sqrt(nrow(x) * 0.01), ncol(x))), LAPACK = TRUE)
    expected <- sigma(fit) * sqrt(diag(chol2inv(qr.R(qr))))[order(qr$pivot)]
    expect_digits(coef(summary(fit))[-1, 2], expected, 7)
    expect_digits(sqrt(diag(vcov(fit)))[-1], expected, 7)
  }
})

test_that("a tiny penalty leaves a numeric column's interval beside a factor as lm()'s", {
  expected <- confint(lm(mpg ~ cyl + wt, cars), "wt")
  for (lambda in c(1e-12, 1e-30)) {
    expect_equal(confint(ridge_fit(mpg ~ cyl + wt, cars, lambda), "wt"), expected)
  }
})

test_that("a coefficient that is fixed at 0 has no variance", {
  fit <- ridge_fit(mpg ~ wt + hp + k, cbind(cars, k = 3), 0.1, penalty_factor = c(hp = Inf))
  expected <- matrix(0, 4, 4)
  expected[1:2, 1:2] <- vcov(ridge_fit(mpg ~ wt, cars, 0.1))
  expect_close(vcov(fit), expected)
})

test_that("standard errors scale with extreme units", {
  x <- as.matrix(cars[c("wt", "hp")])
  plain <- ridge_fit(x, cars$mpg, 0.1)
  for (units in list(c(1e150, 1e-150), c(1e-150, 1e150), c(1e160, 1), c(1, 1e160), c(1, 1e-170))) {
    fit <- ridge_fit(x * units[1], cars$mpg * units[2], 0.1)
    expect_digits(confint(fit), confint(plain) * units[2] / units[c(1, 1, 1)]^c(0, 1, 1), 9)
    expect_digits(sigma(fit), sigma(plain) * units[2], 9)
    expect_digits(logLik(fit), logLik(plain) - 32 * log(units[2]), 9)
    expect_digits(summary(fit)$fits$r_squared, summary(plain)$fits$r_squared, 9)
    limits <- predict(plain, interval = "prediction") * units[2]
    expect_digits(predict(fit, interval = "prediction"), limits, 9)
  }
})

test_that("a penalty and a response can be chosen, from a fit or a CV result", {
  cv <- ridge_cv(cbind(mpg, qsec) ~ wt + hp, cars, folds = "loo")
  path <- ridge_fit(cbind(mpg, qsec) ~ wt + hp, cars, c(1, 2))
  alone <- ridge_fit(qsec ~ wt + hp, cars, cv$lambda_1se[["qsec"]])
  for (method in c(vcov, confint, hatvalues, sigma, logLik)) {
    expect_equal(method(cv, lambda = "1se", response = "qsec"), method(alone))
    expect_equal(method(path, lambda = alone$lambda, response = 2), method(alone))
  }
  expect_equal(coef(summary(cv, "1se", "qsec")), coef(summary(alone)))
  expect_refused(vcov(cv), "needs one response")
  expect_refused(vcov(cv, response = "hp"), "must be one of")
  expect_refused(vcov(path, response = 1), "needs one penalty")
  expect_refused(vcov(alone, lamda = 1), "Did you mean")
  expect_refused(confint(alone, "weight"), "names no coefficient")
  expect_refused(confint(alone, level = 95), "between 0 and 1")
  expect_refused(vcov(ridge_fit(mpg ~ wt, cars, 1, kernel = kernel_rbf())), "kernel fit")
})

test_that("a fit that iterated is solved directly, and a slim one says that it needs its rows", {
  set.seed(2)
  d <- data.frame(g = gl(2001, 2), y = rnorm(4002))
  fit <- ridge_fit(y ~ g - 1, d, 1, standardize = FALSE)
  expect_true(fit$df_estimated)
  # Each level's mean of 2 rows shrinks by 2 / (2 + n lambda).
  spare <- 4002 - 2001 * 2 / 4004
  expect_digits(df.residual(fit), spare, 10)
  expect_digits(glance.ridgecv_fit(fit)$sigma, sqrt(deviance(fit) / spare), 10)
  slim <- ridge_slim(ridge_fit(mpg ~ wt, cars, 0.1))
  for (method in c(vcov, confint, hatvalues, sigma, logLik, summary)) {
    expect_refused(method(slim), "training rows")
  }
})

test_that("NA in newdata gives a row of NA, and no rows give none", {
  fit <- ridge_fit(mpg ~ wt + cyl, cars, 0.1)
  new <- transform(cars[1:3, ], wt = c(1, NA, 3), cyl = replace(cyl, 3, NA))
  limits <- quietly(predict(fit, new, interval = "confidence"))
  expect_equal(unname(rowSums(is.na(limits))), c(0, 3, 3))
  expect_identical(dim(predict(fit, new[0, ], interval = "confidence")), c(0L, 3L))
})
