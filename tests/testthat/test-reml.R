# Minus twice the restricted log-likelihood, from its definition. `gram` is the covariance of the
# random part, over that of the residuals.
oracle_reml <- function(y, fixed, gram, weights = rep(1, length(y))) {
  covariance <- gram + diag(mean(weights) / weights)
  precision <- solve(covariance)
  information <- crossprod(fixed, precision %*% fixed)
  left <- y - fixed %*% solve(information, crossprod(fixed, precision %*% y))
  spare <- length(y) - ncol(fixed)
  variance <- drop(crossprod(left, precision %*% left)) / spare
  c(determinant(covariance)$modulus + determinant(information)$modulus) +
    spare * (1 + log(2 * pi * variance))
}

test_that("REML finds the variances of the rails", {
  skip_if_not_installed("nlme")
  cv <- ridge_cv(travel ~ Rail, as.data.frame(nlme::Rail), folds = "reml", standardize = FALSE)
  expect_equal(cv$lambda_min, 0.001459665, tolerance = 1e-6)
  expect_equal(cv$variances, c(penalised = 615.3111, residual = 16.16667), tolerance = 1e-6)
  expect_true(all(is.na(c(cv$curve$se, cv$lambda_1se))))
})

test_that("the curve is the restricted likelihood, and the search ends on its optimum", {
  set.seed(1)
  for (shape in list(c(40, 7), c(30, 36))) {
    n <- shape[1]
    d <- random_data(n, shape[2])
    w <- rexp(n) + 0.1
    group <- rep_len(1:2, shape[2])
    given <- c(0, rep(1, shape[2] - 1))
    z <- sweep(d$x, 2, oracle_spread(d$x, w, TRUE), "/")[, -1]
    at <- function(p) oracle_reml(d$y, cbind(1, d$x[, 1]), z %*% (t(z) / (n * p)), w)
    tune <- function(...) {
      ridge_cv(d$x, d$y, folds = "reml", weights = w, penalty_factor = given, ...)
    }
    expect_equal(tune(lambda = c(2, 0.1))$curve$error, c(at(2), at(0.1)))
    best <- optimize(function(t) at(exp(t)), c(-12, 12), tol = 1e-9)
    expect_equal(min(tune()$curve$error), best$objective, tolerance = 1e-6)
    grouped <- tune(penalty_groups = group)
    expect_equal(min(grouped$curve$error), at(grouped$groups$lambda[group[-1]]))
    best <- optim(c(0, 0), function(t) at(exp(t)[group[-1]]))
    expect_lt(min(grouped$curve$error), best$value + 1e-6)
  }
})

test_that("REML works with a kernel, several responses and summaries", {
  set.seed(2)
  x <- matrix(runif(80, -2, 2), 40)
  y <- cbind(a = sin(2 * x[, 1]) + rnorm(40, sd = 0.3), b = 100 * (x[, 2] + rnorm(40)))
  gram <- kernel_matrix(kernel_rbf(0.5), x)
  cv <- ridge_cv(x, y, folds = "reml", kernel = kernel_rbf(0.5), standardize = FALSE)
  for (r in 1:2) {
    at <- function(t) oracle_reml(y[, r], matrix(1, 40), gram / (40 * exp(t)))
    best <- optimize(at, c(-12, 5), tol = 1e-9)
    expect_equal(log(cv$lambda_min[[r]]), best$minimum, tolerance = 1e-5)
    expect_equal(min(cv$curve$error[cv$curve$response == colnames(y)[r]]), best$objective)
  }
  w <- rexp(40)
  direct <- ridge_cv(x, y, folds = "reml", weights = w, penalty_factor = 0:1)
  summarised <- ridge_cv(ridge_moments(x, y, weights = w), folds = "reml", penalty_factor = 0:1)
  expect_equal(summarised$variances, direct$variances, tolerance = 1e-5)
  expect_equal(min(summarised$curve$error), min(direct$curve$error))
})

test_that("REML finds a penalty far under the eigenvalues", {
  set.seed(3)
  x <- rnorm(5000)
  y <- 2 * x + rnorm(5000, sd = 0.001)
  cv <- ridge_cv(x, y, folds = "reml", standardize = FALSE)
  expect_equal(cv$variances[[1]], 4, tolerance = 1e-3)
  expect_lt(which.min(cv$curve$error), nrow(cv$curve))
})

test_that("REML agrees with lme4, a variance of zero included", {
  skip_if_not_installed("lme4")
  set.seed(4)
  d <- data.frame(a = factor(sample(20, 200, TRUE)), b = gl(8, 25), c = gl(5, 1, 200))
  d$z <- rnorm(200)
  d$y <- rnorm(20)[d$a] + rnorm(8, sd = 0.5)[d$b] + d$z + rnorm(200)
  d$y <- d$y - fitted(lm(y ~ a + b + c + z, d)) + fitted(lm(y ~ a + b + z, d))
  cv <- ridge_cv(
    y ~ ., d, folds = "reml", penalty_groups = "terms", penalty_factor = c(z = 0),
    standardize = FALSE
  )
  mixed <- suppressMessages(lme4::lmer(y ~ z + (1 | a) + (1 | b) + (1 | c), d))
  expect_equal(unname(cv$variances), as.data.frame(lme4::VarCorr(mixed))$vcov, tolerance = 1e-3)
  expect_equal(min(cv$curve$error), lme4::REMLcrit(mixed))
  expect_equal(cv$penalty_factor[["c1"]], Inf)
})

test_that("REML agrees with mgcv and rrBLUP", {
  skip_if_not_installed("mgcv")
  set.seed(5)
  d <- random_data(100, 12)
  group <- rep(1:2, 6)
  penalties <- lapply(1:2, function(g) diag(as.numeric(group == g)))
  other <- mgcv::gam(y ~ x, data = d, paraPen = list(x = penalties), method = "REML")
  cv <- ridge_cv(d$x, d$y, folds = "reml", penalty_groups = group, standardize = FALSE)
  expect_equal(100 * cv$groups$lambda, unname(other$sp), tolerance = 1e-3)

  skip_if_not_installed("rrBLUP")
  d <- random_data(80, 100)
  other <- rrBLUP::mixed.solve(d$y, d$x)
  cv <- ridge_cv(d$x, d$y, folds = "reml", standardize = FALSE)
  expect_equal(unname(cv$variances), c(other$Vu, other$Ve), tolerance = 1e-3)
})

test_that("a variance of zero shows as an infinite penalty factor", {
  d <- data.frame(g = gl(4, 3), y = rep(c(1, 2, 4), 4) + rep(1:4, each = 3) / 10)
  for (groups in list(NULL, "terms")) {
    cv <- ridge_cv(y ~ g, d, folds = "reml", penalty_groups = groups)
    expect_equal(unname(cv$variances), c(0, var(d$y)))
    expect_equal(unname(cv$penalty_factor), rep(Inf, 4))
    expect_true(is.finite(cv$lambda_min))
  }
})

test_that("what needs held-out rows or a residual is refused", {
  reml <- function(...) ridge_cv(mpg ~ wt, mtcars, folds = "reml", ...)
  expect_error(reml(keep = TRUE), "holds out no row", class = "ridgecv_error")
  expect_error(fitted(reml(), held_out = TRUE), "holds out no row", class = "ridgecv_error")
  expect_error(ridge_assess(mpg ~ wt, mtcars, outer = "reml"), "hold", class = "ridgecv_error")
  expect_error(ridge_cv(1:5, rep(1, 5), folds = "reml"), "no maximum", class = "ridgecv_error")
})
