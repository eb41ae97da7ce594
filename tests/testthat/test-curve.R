test_that("losses equal the loop, and so does the training error", {
  set.seed(1)
  pinball <- function(y, p) pmax(0.9 * (y - p), 0.1 * (p - y))
  labels <- rep_len(1:3, 25)
  for (columns in c(4, 40)) {
    d <- random_data(25, columns)
    for (options in option_grid(25)) {
      for (pair in list(c("mse", squared_loss), c("mae", absolute_loss), c(pinball, pinball))) {
        loop <- function(splits) {
          with_options(oracle_cv, options, d$x, d$y, c(1, 0.01), splits, loss = pair[[2]])
        }
        cv <- with_options(ridge_cv, options, d$x, d$y, c(1, 0.01), labels, loss = pair[[1]])
        expect_curve(cv, loop(label_splits(labels)))
        expect_digits(cv$curve$se, loop(label_splits(labels))$se, 7)
        expect_digits(cv$curve$train_error, loop(list(list(train = 1:25, test = 1:25)))$error, 8)
      }
    }
  }
})

test_that("held-out predictions are each fold's own, with the offset", {
  labels <- rep_len(c("b", "a"), 32)
  cv <- ridge_cv(mpg ~ wt + offset(qsec), mtcars, c(0.1, 1), labels, keep = TRUE)
  expect_identical(cv$held_out[c("row", "fold")], list(row = 1:32, fold = labels))
  for (out in list(labels == "a", labels == "b")) {
    fit <- ridge_fit(mpg ~ wt + offset(qsec), mtcars[!out, ], c(1, 0.1))
    expect_close(cv$held_out$prediction[out, ], predict(fit, mtcars[out, ]))
  }
})

test_that("no held-out response affects training", {
  set.seed(2)
  schemes <- list(4, "loo", folds_holdout(), folds_rolling(10, 5), folds_kfold(3, repeats = 2))
  for (columns in c(3, 40)) {
    d <- random_data(20, columns)
    for (kernel in list(NULL, kernel_rbf())) {
      for (folds in schemes) {
        held_out <- function(y) {
          set.seed(1)
          ridge_cv(d$x, y, 10^(2:-6), folds, kernel = kernel, keep = TRUE)$held_out
        }
        before <- held_out(d$y)
        own <- before$row == max(before$row)
        after <- held_out(replace(d$y, max(before$row), 1000))
        expect_close(after$prediction[own, ], before$prediction[own, ])
      }
    }
  }
})

test_that("se is by repeat with repeats, and by row for a single split", {
  set.seed(3)
  d <- random_data(30, 3)
  cv <- ridge_cv(d$x, d$y, 1, folds_kfold(5, repeats = 3))
  expect_digits(cv$curve$se, sqrt(mean(apply(matrix(cv$fold_errors, 5), 2, var) / 5)), 10)
  expect_equal(cv$n_fits, 15)
  for (weights in list(NULL, rexp(30))) {
    cv <- ridge_cv(d$x, d$y, 1, folds_holdout(0.4), weights = weights, keep = TRUE)
    rows <- cv$held_out$row
    expect_digits(cv$curve$se, row_se((d$y[rows] - cv$held_out$prediction)^2, weights[rows]), 8)
  }
})

test_that("the chosen penalties follow their rules, and the refit is at the minimum", {
  cv <- ridge_cv(mpg ~ ., mtcars, folds = rep_len(1:5, 32))
  best <- which.min(cv$curve$error)
  near <- cv$curve$error <= cv$curve$error[best] + cv$curve$se[best]
  expect_identical(cv$lambda_min, cv$curve$lambda[best])
  expect_identical(cv$lambda_1se, max(cv$curve$lambda[near]))
  expect_gt(cv$lambda_1se, cv$lambda_min)
  expect_close(coef(cv), oracle_coef(mtcars[-1], mtcars$mpg, cv$lambda_min))
  expect_close(coef(cv, lambda = "1se"), oracle_coef(mtcars[-1], mtcars$mpg, cv$lambda_1se))
  expect_identical(ridge_cv(five$a, rep(2, 5), c(1, 10, 0.1), 5)$lambda_min, 10)
})

test_that("the curve is sorted by response, rising parameter and falling penalty", {
  labels <- rep_len(1:4, 32)
  cv <- ridge_cv(cbind(qsec, mpg) ~ wt, mtcars, c(0.1, 10, 1), labels, degree = c(3, 1))
  expect_identical(cv$curve$response, rep(c("qsec", "mpg"), each = 6))
  expect_equal(cv$curve$degree, rep(c(1, 3, 1, 3), each = 3))
  expect_identical(cv$curve$lambda, rep(c(10, 1, 0.1), 4))
  cubic <- oracle_cv(outer(mtcars$wt, 1:3, "^"), mtcars$mpg, c(10, 1, 0.1), label_splits(labels))
  expect_digits(cv$fold_errors[10:12, ], cubic$fold_errors, 8)
  expect_equal(cv$n_fits, 24)
})

test_that("df and max_sq_norm find the penalty that meets them", {
  set.seed(4)
  for (columns in c(8, 40)) {
    d <- random_data(20, columns)
    labels <- rep_len(1:4, 20)
    for (options in option_grid(20)) {
      options$penalty_factor <- c(0, runif(columns - 1, 0.5, 2))
      cv <- with_options(ridge_cv, options, d$x, d$y, folds = labels, df = c(6, 1.5))
      fits <- lapply(cv$curve$lambda, function(l) with_options(oracle_fit, options, d$x, d$y, l))
      expect_digits(vapply(fits, attr, 0, "df"), c(1.5, 6), 8)
      splits <- label_splits(labels)
      expect_curve(cv, with_options(oracle_cv, options, d$x, d$y, cv$curve$lambda, splits))

      fit <- with_options(ridge_fit, options, d$x, d$y, max_sq_norm = 0.01)
      slopes <- with_options(oracle_fit, options, d$x, d$y, fit$lambda)[-1]
      w <- if (is.null(options$weights)) rep(1, 20) else options$weights
      scales <- if (options$standardize) oracle_spread(d$x, w, options$intercept) else 1
      expect_digits(sum(options$penalty_factor * (scales * slopes)^2), 0.01, 8)
    }
  }
  expect_identical(ridge_fit(y ~ ., five, max_sq_norm = 1e6)$lambda, 0)
})

test_that("the default grid spans the degrees of freedom, whatever the units of y", {
  set.seed(5)
  cases <- list(random_data(40, 6), random_data(15, 50), random_data(40, 6, rho = 1 - 1e-12))
  for (d in cases) {
    for (options in option_grid(length(d$y))) {
      run <- function(y) with_options(ridge_cv, options, d$x, y, folds = rep_len(1:3, length(y)))
      curve <- run(d$y)$curve
      rank <- min(ncol(d$x), nrow(d$x) - options$intercept)
      expect_lt(curve$df[1], 0.01)
      expect_gt(curve$df[nrow(curve)], rank - 0.01)
      expect_digits(run(1e7 * d$y)$curve$lambda, curve$lambda, 12)
    }
  }
})

test_that("the default grid finds the minimum on real data", {
  best_rmse <- function(x, y) {
    signif(sqrt(min(ridge_cv(x, y, folds = rep_len(1:10, length(y)))$curve$error)), 3)
  }
  expect_equal(best_rmse(longley[-7], longley$Employed), 0.396)
  skip_if_not_installed("pls")
  expect_equal(best_rmse(pls::gasoline$NIR, pls::gasoline$octane), 0.206)
  skip_if_not_installed("modeldata")
  expect_equal(best_rmse(modeldata::meats[1:100], modeldata::meats$fat), 2.22)
})

test_that("the Ames data, with factors and rare levels, equal the loop", {
  skip_if_not_installed("modeldata")
  ames <- droplevels(as.data.frame(modeldata::ames))
  labels <- rep_len(1:10, nrow(ames))
  cv <- expect_silent(ridge_cv(log10(Sale_Price) ~ ., ames, folds = labels))
  predictors <- ames[names(ames) != "Sale_Price"]
  x <- do.call(cbind, lapply(predictors, function(v) if (is.factor(v)) indicators(v) else v))
  y <- log10(ames$Sale_Price)
  expected <- oracle_cv(x, y, cv$lambda_min, label_splits(labels)[1])
  expect_digits(cv$fold_errors[which.min(cv$curve$error), 1], expected$error, 8)
  expect_digits(predict(cv, ames[1:5, ]), oracle_predict(x, y, x[1:5, ], cv$lambda_min), 8)
})

test_that("a bad loss is refused", {
  expect_refused(ridge_cv(y ~ ., five, 1, 2, loss = "rmse"), "or a function")
  expect_refused(ridge_cv(y ~ ., five, 1, 2, loss = function(y, p) c(y, p)), "one for them all")
  expect_refused(ridge_cv(y ~ ., five, 1, 2, loss = function(y, p) y * NA), "returned NA")
})
