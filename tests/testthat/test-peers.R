cars_x <- as.matrix(mtcars[-1])

test_that("lambda = 0 is lm()", {
  for (intercept in c(TRUE, FALSE)) {
    formula <- if (intercept) mpg ~ . else mpg ~ . - 1
    for (weights in list(NULL, 1:32)) {
      fit <- ridge_fit(cars_x, mtcars$mpg, 0, weights = weights, intercept = intercept)
      expect_equal(coef(fit), coef(lm(formula, mtcars, weights = weights)), tolerance = 1e-10)
    }
  }
})

test_that("MASS::lm.ridge() agrees at n times the penalty", {
  skip_if_not_installed("MASS")
  lambda <- c(2, 0.1, 0.001)
  for (formula in c(Employed ~ ., Employed ~ . - 1)) {
    reference <- MASS::lm.ridge(formula, longley, lambda = nrow(longley) * lambda)
    expect_digits(coef(ridge_fit(formula, longley, lambda)), as.vector(t(coef(reference))), 8)
  }
})

test_that("glmnet agrees at the penalty times the SD of y", {
  skip_if_not_installed("glmnet")
  factors <- c(0, 2, rep(1, 8)) # glmnet rescales them to a mean of 1, which these have.
  for (weights in list(rep(1, 32), 1:32)) {
    spread <- oracle_spread(cbind(mtcars$mpg), weights, TRUE)
    for (standardize in c(TRUE, FALSE)) {
      shared <- list(cars_x, mtcars$mpg, weights = weights, standardize = standardize)
      own <- list(lambda = 0.3 * spread, penalty.factor = factors)
      reference <- do.call(converged_glmnet, c(shared, own))
      fit <- do.call(ridge_fit, c(shared, list(lambda = 0.3, penalty_factor = factors)))
      expect_digits(coef(fit), as.vector(coef(reference)), 6)
    }
  }
})
