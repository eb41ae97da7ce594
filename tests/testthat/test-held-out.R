# The mean, over the splits that test a row, of a separate fit's prediction for it.
refitted <- function(splits, data, fit_to) {
  by_split <- vapply(splits, function(split) {
    predictions <- predict(fit_to(data[split$train, ]), data[split$test, ])
    replace(rep(NA, nrow(data)), split$test, predictions)
  }, numeric(nrow(data)))
  means <- rowMeans(by_split, na.rm = TRUE)
  replace(means, is.nan(means), NA)
}

test_that("held-out predictions are those of separate fits, averaged over repeats", {
  withr::local_seed(1)
  d <- transform(mtcars, w = rep(1:4, 8))
  schemes <- list(4, folds_kfold(3, repeats = 2), folds_holdout(0.3))
  for (folds in schemes) {
    for (kernel in list(NULL, kernel_rbf(0.3))) {
      formula <- mpg ~ wt + hp + offset(qsec)
      cv <- ridge_cv(formula, d, 10^(1:-2), folds, weights = w, kernel = kernel, keep = TRUE)
      expected <- refitted(splits_of(cv, 32), d, function(train) {
        ridge_fit(formula, train, cv$lambda_min, weights = w, kernel = kernel)
      })
      expect_equal(fitted(cv, held_out = TRUE), stats::setNames(expected, rownames(d)))
    }
  }
})

test_that("they give the curve's error at the chosen degree, and leave the generator alone", {
  withr::local_seed(1)
  for (folds in list(5, "loo")) {
    cv <- ridge_cv(dist ~ speed, cars, folds = folds, degree = 1:3)
    seed <- .Random.seed
    expect_equal(mean((cars$dist - fitted(cv, held_out = TRUE))^2), min(cv$curve$error))
    expect_equal(
      mean((cars$dist - fitted(cv, "1se", held_out = TRUE))^2),
      cv$curve$error[rows_at(cv, cv$lambda_1se)]
    )
    expect_identical(.Random.seed, seed)
  }
})

test_that("each of many responses is held out at its own penalty, or at each given one", {
  withr::local_seed(1)
  x <- matrix(rnorm(200), 40)
  y <- rowSums(x) + matrix(rnorm(1200), 40) %*% diag(seq(0.2, 6, length.out = 30))
  cv <- ridge_cv(x, y, folds = 4, keep = TRUE)
  expect_gt(length(unique(cv$lambda_min)), 10)
  kept <- function(lambda) cv$held_out$prediction[, rows_at(cv, rep_len(lambda, 30))]
  expect_equal(fitted(cv, held_out = TRUE), kept(cv$lambda_min), ignore_attr = TRUE)
  two <- cv$curve$lambda[c(50, 20)]
  expect_equal(as.vector(fitted(cv, two, held_out = TRUE)), c(kept(two[1]), kept(two[2])))
})

test_that("rows that were never held out are NA, in the places that fitted() gives them", {
  d <- transform(airquality, w = as.numeric(Day > 1))
  folds <- folds_rolling(50, 10)
  cv <- ridge_cv(Ozone ~ Wind, d, 1, folds, weights = w, na.action = na.exclude, keep = TRUE)
  expected <- replace(rep(NA, nrow(d)), cv$held_out$row, cv$held_out$prediction)
  expect_equal(fitted(cv, held_out = TRUE), stats::setNames(expected, names(fitted(cv))))
})

test_that("a result that has no held-out rows says so", {
  cv <- ridge_cv(mpg ~ wt, mtcars, folds = "loo")
  expect_refused(fitted(cv$fit, held_out = TRUE), "single fit")
  expect_refused(fitted(ridge_slim(cv), held_out = TRUE), "training rows")
  expect_refused(fitted(update(cv, folds = "gcv"), held_out = TRUE), "holds out no row")
})

test_that("the plot of residuals shows them, or leave-one-out where there are no folds", {
  cv <- ridge_cv(mpg ~ ., mtcars, folds = rep(1:4, 8))
  shown <- chart_of(cv, "residuals")$data
  expect_equal(shown$held_out, unname(fitted(cv, held_out = TRUE)))
  expect_equal(shown$residual, mtcars$mpg - shown$held_out)
  least_squares <- lm(mpg ~ ., mtcars)
  press <- unname(residuals(least_squares) / (1 - hatvalues(least_squares)))
  for (object in list(cv$fit, update(cv, folds = "gcv"))) {
    expect_equal(chart_of(object, "residuals", lambda = 0)$data$residual, press)
  }
})

test_that("the held-out R squared is one minus the error over the weighted variance", {
  w <- rep(0:3, 8)
  variance <- function(y) weighted.mean((y - weighted.mean(y, w))^2, w)
  cv <- ridge_cv(cbind(mpg, qsec) ~ wt + offset(drat) - 1, mtcars, folds = "loo", weights = w)
  glance <- glance.ridgecv_cv(cv)
  expected <- 1 - glance$error / c(variance(mtcars$mpg), variance(mtcars$qsec))
  expect_equal(glance$cv_r_squared, expected)
  expect_identical(glance.ridgecv_cv(ridge_slim(ridge_slim(cv))), glance)
  expect_false("cv_r_squared" %in% names(glance.ridgecv_cv(update(cv, loss = "mae"))))

  moments <- ridge_moments(mpg ~ wt, mtcars, folds = rep(1:2, each = 16), weights = w)
  glance <- glance.ridgecv_cv(ridge_cv(moments))
  expect_equal(glance$cv_r_squared, 1 - glance$error / variance(mtcars$mpg))
})
