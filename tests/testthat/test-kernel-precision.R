u <- (1:24)^2 / 512
v <- (1:24 * 5) %% 13 / 4
y <- (1:24 * 7) %% 11

hard_case <- function(x, kernel, lambda, standardize, truth) {
  list(x = as.matrix(x), kernel = kernel, lambda = lambda, standardize = standardize, truth = truth)
}

# A kernel matrix in doubles loses each of these. `truth` is the prediction midway between rows 3
# and 4, and rows 20 and 21, from 200-digit arithmetic.
hard_kernels <- list(
  hard_case(u, kernel_rbf(1), 1e-17, TRUE, c(6.29294975985, -11.95079196181)),
  hard_case(cbind(u, v), kernel_rbf(1 / 1024), 1e-15, TRUE, c(8.357012977894, 0.6707165181504)),
  hard_case(u, kernel_poly(10), 1e-16, FALSE, c(6.239673965828, 5.760297872578)),
  hard_case(1990 + 1:24, kernel_poly(4), 1e-3, FALSE, c(5.631888118478, 4.660014429799)),
  hard_case(1.7e9 + 3600 * 1:24, kernel_poly(3), 0, FALSE, c(5.6292827945, 4.665254552211)),
  hard_case(
    cbind(2^20 * u, v / 1024), kernel_poly(3), 1e-6, FALSE, c(5.956112959314, 4.200491302534)
  ),
  hard_case(
    1990 + 1:24, kernel_poly(2) + kernel_laplace(1 / 8), 1e-3, FALSE,
    c(7.585610077806, 5.585776269085)
  )
)

run_hard <- function(verb, case, ..., rows = 1:24, response = y) {
  quietly(verb(
    case$x[rows, , drop = FALSE], response[rows], case$lambda, ...,
    kernel = case$kernel, standardize = case$standardize
  ))
}

test_that("penalties under a kernel matrix's rounding are exact, with landmarks too", {
  for (case in hard_kernels) {
    new <- (case$x[c(3, 20), , drop = FALSE] + case$x[c(4, 21), , drop = FALSE]) / 2
    on_each_instruction_set(expect_digits(predict(run_hard(ridge_fit, case), new), case$truth, 9))
    slim <- ridge_slim(run_hard(ridge_fit, case, landmarks = 24))
    expect_digits(predict(slim, new), case$truth, 8)
    huge <- run_hard(ridge_fit, case, response = 1e100 * y)
    expect_digits(predict(huge, new), 1e100 * case$truth, 9)
    expect_identical(is.na(predict(huge, replace(new, 1, NA))), c(TRUE, FALSE))
  }
})

test_that("their held-out predictions are those of a refit", {
  weights <- replace(v + 0.1, 5, 0)
  splits <- list(list(train = c(1:20, 2, 2, 7), test = c(2, 21)), list(train = 3:24, test = 1:2))
  for (case in hard_kernels) {
    refit <- function(train, test) {
      fit <- run_hard(ridge_fit, case, weights = weights[train], rows = train)
      predict(fit, case$x[test, , drop = FALSE])
    }
    held_out <- function(folds) {
      run_hard(ridge_cv, case, folds, weights = weights, keep = TRUE)$held_out$prediction
    }
    for (split in splits) expect_digits(held_out(list(split)), refit(split$train, split$test), 8)
    if (case$standardize) next
    expect_digits(held_out("loo"), vapply((1:24)[-5], function(i) refit((1:24)[-i], i), 0), 8)
  }
})

test_that("corrected folds and training errors equal those of the precise route", {
  set.seed(1)
  d <- random_data(150, 2)
  responses <- cbind(d$y, rev(d$y))
  for (options in option_grid(150)) {
    run <- function(lambda) {
      kernel <- kernel_rbf(0.1) + kernel_linear()
      cv <- with_options(ridge_cv, options, d$x, responses, lambda, rep(1:3, 50), kernel = kernel)
      curve <- cv$curve[cv$curve$lambda > 1e-12, ]
      c(curve$error, curve$train_error)
    }
    lambda <- c(1e-3, 1e-8, 2e-10)
    expect_digits(run(lambda), run(c(lambda, 1e-14)), 9)
  }
})

test_that("the precise route gives the same dual weights", {
  x <- cbind(u, v)
  for (options in option_grid(24)) {
    for (kernel in list(kernel_poly(2), kernel_poly(7, 0.1))) {
      as_given <- kernel_custom(function(x, z) kernel_matrix(kernel, x, z))
      run <- function(kernel) coef(with_options(ridge_fit, options, x, y, 0.1, kernel = kernel))
      expect_close(run(kernel), run(as_given))
    }
  }
  at_zero <- function(kernel) coef(quietly(ridge_fit(x, y, 0, kernel = kernel)))
  quadratic <- kernel_custom(function(x, z) (tcrossprod(x, z) + 1)^2)
  expect_close(at_zero(kernel_poly(2)), at_zero(quadratic))
})

test_that("the default search goes on where the best penalty needs it, and only there", {
  run <- function(y, ...) expect_silent(ridge_cv(u, y, folds = rep_len(c(1:3, 2), 24), ...))
  set.seed(1)
  x <- runif(300)
  least <- function(y) {
    min(ridge_cv(x, y + rnorm(300) / 10, folds = 3, kernel = kernel_rbf(0.02))$curve$lambda)
  }
  expect_gt(least(x), 1e-8)
  expect_lt(least(sin(12 * x)), 1e-10)
  smooth <- run(sin(9 * u), kernel = kernel_rbf(0.1))
  expect_lt(smooth$lambda_min, 1e-8)
  expect_lt(min(smooth$curve$lambda), 1e-16)
  year <- 1961:2020
  raw <- expect_silent(
    ridge_cv(year, (year - 1990)^2, folds = "loo", kernel = kernel_poly(2), standardize = FALSE)
  )
  expect_digits(max(raw$curve$df), 2, 2)
  by_df <- ridge_fit(u, y, df = 14, kernel = kernel_rbf(1))
  expect_lt(by_df$lambda, 1e-9)
  expect_digits(ridge_fit(u, y, by_df$lambda, kernel = kernel_rbf(1))$df, 14, 9)
})

test_that("the default search suits every fold of a custom kernel", {
  x <- c(u[-24], 40)
  kernel <- kernel_custom(function(x, z) (1 + tcrossprod(x, z))^5)
  splits <- list(list(train = 21:24, test = 1:20), list(train = c(1:23, 1:23, 24), test = 1:3))
  cv <- ridge_cv(x, u^3, folds = splits, kernel = kernel)
  exact <- ridge_cv(x, u^3, cv$curve$lambda, splits, kernel = kernel_poly(5))
  expect_digits(cv$curve$error, exact$curve$error, 5)
})

test_that("a penalty that the kernel's digits do not hold is refused", {
  expect_refused(
    ridge_fit(u, y, 0, kernel = kernel_rbf(1)), "under 1.1e-18 is lost in the rounding"
  )
  custom <- kernel_custom(rbf_gram(1))
  expect_refused(ridge_fit(u, y, 1e-12, kernel = custom), "kernel_rbf()`, reach smaller")
  expect_refused(ridge_cv(u, y, c(1, 1e-12), 3, kernel = custom), "kernel_rbf()`, reach smaller")
  gram <- rbf_gram(1)(cbind(u), cbind(u))
  expect_refused(
    ridge_fit(gram, y, 1e-12, kernel = kernel_precomputed()), "kernel_rbf()`, reach smaller"
  )
  fitted_by <- function(kernel) fitted(ridge_fit(u, y, 1e-9, kernel = kernel))
  expect_close(fitted_by(custom), fitted_by(kernel_rbf(1)), 1e-6)
})

test_that("a polynomial kernel on many rows needs no kernel matrix", {
  x <- seq(-1, 1, length.out = 2e5)
  raw <- function(x, ...) ridge_fit(x, exp(x[, 1]), 0.01, standardize = FALSE, ...)
  by_kernel <- raw(cbind(x), kernel = kernel_poly(2, scale = 1, offset = 0.5))
  expect_close(fitted(by_kernel), fitted(raw(unname(cbind(x, x^2)))))
  zero <- ridge_fit(numeric(5), five$y, 1, kernel = kernel_poly(2, offset = 0), intercept = FALSE)
  expect_equal(fitted(zero), numeric(5))
})
