# Worked examples with known answers, and each step of the two lectures that the vignettes follow.

expect_answer <- function(actual, ...) expect_equal(as.vector(actual), c(...), tolerance = 1e-9)

unscaled <- function(..., lambda = 0.2) ridge_fit(y ~ a + b, five, lambda, ..., standardize = FALSE)

test_that("five rows: the coefficients", {
  expect_answer(coef(ridge_fit(y ~ ., five, 0)), 0.6, 1.5636363636, -0.6363636364)
  expect_answer(coef(ridge_fit(y ~ ., five, 0.2)), 1.1515151515, 0.9191919192, -0.2525252525)
  expect_answer(coef(unscaled()), 0.9574468085, 1.1914893617, -0.4255319149)
  expect_answer(unscaled()$df, 1.7119476268)
  expect_answer(coef(unscaled(intercept = FALSE)), 1.4156050955, -0.3980891720)
  weighted <- c(1.1885588715, 1.1587155313, -0.4326929893)
  expect_answer(coef(unscaled(weights = 1:5)), weighted)
  expect_answer(coef(ridge_fit(y ~ ., five[rep(1:5, 1:5), ], 0.2, standardize = FALSE)), weighted)
})

test_that("five rows: the constraints", {
  expect_answer(coef(unscaled(penalty_factor = c(0, 1))), 0.6, 1.4857142857, -0.5714285714)
  expect_answer(coef(unscaled(penalty_factor = c(1, Inf))), 0.8181818182, 0.7272727273, 0)
  bounded <- unscaled(lambda = NULL, max_sq_norm = 1)
  expect_answer(bounded$lambda, 0.4163825671)
  expect_answer(coef(bounded), 1.1967266691, 0.9554141091, -0.2952691657)
})

test_that("five rows: the validation errors", {
  error <- function(folds, ...) ridge_cv(y ~ a + b, five, 0.2, folds = folds, ...)$curve$error
  labels <- c(1, 1, 2, 2, 2)
  expect_answer(error(labels), 3.7504573374)
  expect_answer(error(labels, standardize = FALSE), 3.3273342259)
  expect_answer(error(labels, standardize = FALSE, weights = 1:5), 4.8419795865)
  expect_answer(error("loo", standardize = FALSE), 0.3890874655)
  expect_answer(error("loo", standardize = FALSE, weights = 1:5), 0.5360421261)
  expect_answer(error("gcv", standardize = FALSE), 0.5439049449)
})

test_that("five rows: the kernels", {
  expect_answer(
    fitted(ridge_fit(y ~ ., five, 0.2, kernel = kernel_rbf(0.5))),
    2.1229426965, 2.7157392201, 2.8209416399, 3.8325535604, 3.5078228831
  )
  expect_answer(
    fitted(unscaled(intercept = FALSE, kernel = kernel_linear() + kernel_poly(2, offset = 0))),
    0.8976907088, 2.2646238659, 2.1219731211, 5.2309108425, 3.9191573947
  )
})

test_that("a factor fits the same in any order of levels, and mtcars has its known answer", {
  y <- c(1, 2, 5, 6, 9, 10)
  for (order in c("abc", "acb", "bac", "bca", "cab", "cba")) {
    g <- factor(rep(c("a", "b", "c"), each = 2), strsplit(order, "")[[1]])
    fit <- ridge_fit(y ~ g, lambda = 1 / 6, standardize = FALSE)
    expect_answer(fitted(fit), rep(c(17, 33, 49) / 6, each = 2))
  }
  fit <- ridge_fit(mpg ~ wt + hp, mtcars, 0.5)
  expect_answer(coef(fit), 32.9215336086, -2.6801483111, -0.0286882076)
})

# MIT 6.390, "Regularization and Cross-validation" ----

raw_diagnosis <- function(x) ridge_diagnose(x, intercept = FALSE, standardize = FALSE)

triangle <- rbind(c(1, 0), c(0, 1), c(1, 1))
dependent <- cbind(x1 = c(2, 4, 6), x2 = c(3, 6, 9))

test_that("MIT: least squares", {
  expect_answer(coef(raw_fit(3, 6, 0)), 2)
  expect_answer(coef(raw_fit(c(1, 2), c(3, 6), 0)), 3)
  expect_answer(coef(raw_fit(triangle, c(2, 3, 5), 0)), 2, 3)
})

test_that("MIT: fewer rows than columns", {
  x <- rbind(c(2, 3))
  expect_answer(kernel_matrix(kernel_linear(), t(x)), 4, 6, 6, 9)
  expect_identical(raw_diagnosis(x)$rank, 1L)
  expect_answer(raw_diagnosis(x)$eigenvalues, 13, 0)
  expect_warning(fit <- raw_fit(x, 1, 0), "fewer rows than columns", class = "ridgecv_warning")
  expect_answer(coef(fit), c(2, 3) / 13)
})

test_that("MIT: dependent columns", {
  expect_answer(kernel_matrix(kernel_linear(), t(dependent)), 56, 84, 84, 126)
  expect_answer(raw_diagnosis(dependent)$eigenvalues, 182, 0)
  expect_identical(raw_diagnosis(dependent)$causes, "x2 = 1.5 * x1")
  celsius <- c(-4, 10, 21, 35)
  both_scales <- cbind(celsius, fahrenheit = 32 + 1.8 * celsius)
  expect_identical(ridge_diagnose(both_scales)$causes, "fahrenheit = 32 + 1.8 * celsius")
  age <- c(19, 34, 52, 71)
  expect_identical(ridge_diagnose(cbind(age, born = 2025 - age))$causes, "born = 2025 - age")
})

test_that("MIT: the flat valley becomes a bowl as the least eigenvalue grows, or lambda does", {
  valley <- raw_fit(dependent, 1:3, 1)
  floor <- layer_of(chart_of(valley, "surface"), "Flat floor")
  expect_answer(range(2 * floor$x + 3 * floor$y), 1, 1)
  expect_gt(diff(range(floor$x)), 1)

  # Of the innermost contour: its length over its width.
  elongation <- function(x, lambda, penalized) {
    chart <- chart_of(raw_fit(x, 1:3, lambda), "surface", penalized = penalized)
    contour <- with(layer_of(chart, "Loss"), cbind(x, y)[group == max(group), ][1:300, ])
    Reduce(`/`, prcomp(contour)$sdev)
  }
  spread <- lapply(c(1, 3, 6), function(by) dependent + cbind(0, by * c(1, 1, -1)))
  least <- vapply(spread, function(x) raw_diagnosis(x)$eigenvalues[2], 0)
  expect_true(all(diff(least) > 0))
  expect_true(all(diff(vapply(spread, elongation, 0, lambda = 1, penalized = FALSE)) < 0))
  for (lambda in c(1, 10, 100)) {
    expected <- sqrt((182 + 3 * lambda) / (3 * lambda))
    expect_equal(elongation(dependent, lambda, TRUE), expected, tolerance = 0.01)
  }
})

test_that("MIT: nearly singular data give wild slopes, which ridge calms", {
  expect_answer(coef(raw_fit(0.002, 1, 0)), 500)
  expect_answer(coef(raw_fit(-0.0002, 1, 0)), -5000)
  for (x in c(0.002, -0.0002)) expect_answer(coef(raw_fit(x, 1, 0.1)), x / (x^2 + 0.1))
})

test_that("MIT: the penalty at 0, 1000 and -100", {
  slopes <- coef(raw_fit(triangle, c(2, 3, 5), c(0, 1000)))
  expect_answer(slopes[, 1], 2, 3)
  expect_answer(slopes[, 2], solve(crossprod(triangle) + diag(3000, 2), c(7, 8)))
  expect_lt(max(abs(slopes[, 2])), 0.003)
  expect_error(raw_fit(triangle, c(2, 3, 5), -100), "reward", class = "ridgecv_error")
})

test_that("MIT: training error picks 0, a hold-out wavers, and K-fold is steadier", {
  withr::local_seed(1)
  x <- matrix(rnorm(60 * 20), 60)
  y <- x %*% rnorm(20, sd = 0.3) + rnorm(60)
  validate <- function(folds) {
    ridge_cv(x, y, c(0, 10^seq(-3, 2, 0.25)), folds, intercept = FALSE, standardize = FALSE)
  }
  expect_identical(with(validate(5)$curve, lambda[which.min(train_error)]), 0)
  choices <- function(folds) log10(replicate(30, validate(folds)$lambda_min) + 1e-3)
  expect_gt(sd(choices(folds_holdout(0.2))), 2 * sd(choices(5)))
})

test_that("MIT: 5 folds and 3 penalties are 15 hypotheses and one refit", {
  withr::local_seed(1)
  x <- matrix(rnorm(30 * 4), 30)
  y <- drop(x %*% rnorm(4)) + rnorm(30)
  labels <- rep_len(1:5, 30)
  cv <- ridge_cv(x, y, c(0.1, 1, 10), labels, intercept = FALSE, standardize = FALSE)
  slopes <- function(rows, lambda) {
    solve(crossprod(x[rows, ]) + diag(sum(rows) * lambda, 4), crossprod(x[rows, ], y[rows]))
  }
  errors <- outer(c(10, 1, 0.1), 1:5, Vectorize(function(lambda, k) {
    mean((y - x %*% slopes(labels != k, lambda))[labels == k]^2)
  }))
  expect_equal(cv$n_fits, 15)
  expect_answer(cv$fold_errors, errors)
  expect_answer(cv$curve$error, rowMeans(errors))
  expect_answer(coef(cv), slopes(labels > 0, c(10, 1, 0.1)[which.min(rowMeans(errors))]))
})

# CMU 10-701, "Regularization" ----

target <- function(x) cos(10 * acos(2 * x - 1)) / 10 + 8 * (x - 0.5)^2 # A polynomial of order 10.
noisy <- withr::with_seed(3, {
  x <- seq(0, 1, length.out = 15)
  data.frame(x, y = target(x) + rnorm(15, sd = 0.4))
})
powers <- cbind(one = 1, poly_features(noisy$x, 10))

test_that("CMU: order 10 overfits, and the hard constraint gives the quadratic", {
  full <- ridge_fit(y ~ x, noisy, 0, degree = 10)
  quadratic <- update(full, penalty_factor = c(1, 1, rep(Inf, 8)))
  expect_answer(coef(quadratic), unname(coef(lm(y ~ x + I(x^2), noisy))), numeric(8))
  curve <- chart_of(full)$data
  expect_equal(curve$fitted, unname(predict(lm(y ~ poly(x, 10), noisy), curve)), tolerance = 1e-7)
  expect_lt(sum(residuals(full)^2), sum(residuals(quadratic)^2))
  miss <- function(fit) with(chart_of(fit)$data, mean((fitted - target(x))^2))
  expect_gt(miss(full), 2 * miss(quadratic))
})

test_that("CMU: the soft constraint is ridge, and the contour touches the ball", {
  fit <- raw_fit(powers, noisy$y, max_sq_norm = 4)
  w <- coef(fit)
  expect_answer(sum(w^2), 4)
  expect_answer(crossprod(powers, noisy$y - powers %*% w), unname(15 * fit$lambda * w))

  chart <- chart_of(raw_fit(triangle, c(2, 3, 5), max_sq_norm = 4), "surface")
  nearest <- with(layer_of(chart, "Touching"), min(x^2 + y^2))
  expect_true(nearest >= 4 - 1e-9 && nearest < 4.01)
})

test_that("CMU: ridge with a penalised column of ones runs from overfit to underfit", {
  lambda_c <- c(1e-4, 1e-2, 1, 100)
  fit <- raw_fit(powers, noisy$y, lambda_c / 15)
  for (k in 1:4) {
    expected <- solve(crossprod(powers) + diag(lambda_c[k], 11), crossprod(powers, noisy$y))
    expect_close(coef(fit)[, k], expected)
  }
  expect_true(all(diff(colSums(residuals(fit)^2)) > 0))
  expect_true(all(diff(colSums(coef(fit)^2)) < 0))
})

test_that("CMU: x'z + (x'z)^2 is the inner product of the quadratic features", {
  withr::local_seed(1)
  x <- matrix(rnorm(12 * 4), 12)
  pairs <- combn(4, 2)
  features <- cbind(x, x^2, sqrt(2) * x[, pairs[1, ]] * x[, pairs[2, ]])
  kernel <- kernel_linear() + kernel_poly(2, offset = 0)
  expect_answer(kernel_matrix(kernel, x), tcrossprod(features))
  y <- rnorm(12)
  expect_answer(fitted(raw_fit(x, y, 0.1, kernel = kernel)), fitted(raw_fit(features, y, 0.1)))
})

test_that("CMU: Mercer's condition tells kernels from other functions", {
  expect_true(kernel_check(kernel_rbf(1), 1:4)$valid)
  distance <- kernel_custom(function(x, z) abs(outer(x[, 1], z[, 1], "-")))
  expect_equal(
    kernel_check(distance, 0:1), list(valid = FALSE, symmetric = TRUE, min_eigenvalue = -1)
  )
  lopsided <- kernel_custom(function(x, z) outer(x[, 1], z[, 1]^2))
  expect_false(kernel_check(lopsided, 1:4)$symmetric)
  expect_error(raw_fit(1:4, 4:1, 1, kernel = distance), "semi-definite", class = "ridgecv_error")
})
