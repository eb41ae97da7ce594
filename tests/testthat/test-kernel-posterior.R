withr::local_seed(1)
d <- random_data(30, 2)
new <- matrix(rnorm(10, sd = 2), 5)

# The textbook's variance of a Gaussian process, over sigma^2. An intercept has a flat prior.
process_variances <- function(gram, x, new, lambda, w, intercept) {
  noisy <- gram(x, x) + diag(nrow(x) * lambda / w)
  cross <- gram(x, new)
  if (intercept) {
    noisy <- rbind(cbind(noisy, 1), c(rep(1, nrow(x)), 0))
    cross <- rbind(cross, 1)
  }
  (diag(gram(new, new)) - colSums(cross * solve(noisy, cross))) / (nrow(x) * lambda)
}

interval_variances <- function(fit, ...) {
  limits <- predict(fit, ..., interval = "confidence")
  ((limits[, "upr"] - limits[, "fit"]) / qt(0.975, df.residual(fit)) / sigma(fit))^2
}

test_that("a kernel's intervals and leverages are the Gaussian process's", {
  for (kernel in list(kernel_rbf(0.3), kernel_laplace(0.5) + kernel_poly(2), kernel_poly(3))) {
    gram <- function(x, z) kernel_matrix(kernel, x, z)
    for (options in option_grid(30)) {
      fit <- with_options(ridge_fit, options, d$x, d$y, 0.01, kernel = kernel)
      w <- options$weights %||% rep(1, 30)
      w <- w / mean(w)
      points <- function(x) {
        if (!options$standardize) return(x)
        scale(x, oracle_centre(d$x, w, options$intercept), oracle_spread(d$x, w, options$intercept))
      }
      at <- function(x) process_variances(gram, points(d$x), points(x), 0.01, w, options$intercept)
      expect_digits(interval_variances(fit, new), at(new), 6)
      expect_digits(hatvalues(fit), w * at(d$x), 6)
    }
  }
})

test_that("every way to give a kernel has the same intervals", {
  fit_with <- function(x = d$x, ...) ridge_fit(x, d$y, 0.01, standardize = FALSE, ...)
  exact <- fit_with(kernel = kernel_rbf(0.3))
  expected <- interval_variances(exact, new)
  custom <- fit_with(kernel = kernel_custom(rbf_gram(0.3)))
  expect_digits(interval_variances(custom, new), expected, 7)
  landmarks <- fit_with(kernel = kernel_rbf(0.3), landmarks = 30)
  expect_digits(interval_variances(landmarks, new), expected, 6)
  few <- fit_with(kernel = kernel_rbf(0.3), landmarks = 8)
  expect_equal(sum(hatvalues(few)), few$df + 1)

  gram <- kernel_matrix(kernel_rbf(0.3), d$x)
  precomputed <- fit_with(gram, kernel = kernel_precomputed())
  expect_digits(interval_variances(precomputed), interval_variances(exact), 7)
  expect_refused(interval_variances(precomputed, gram), "kernel_custom")
  expect_identical(is.na(interval_variances(exact, rbind(c(1, NA), 1))), c(TRUE, FALSE))
  expect_identical(dim(predict(exact, new[0, ], interval = "prediction")), c(0L, 3L))
})

test_that("a polynomial kernel's intervals tend to lm()'s", {
  model <- lm(dist ~ poly(speed, 3), datasets::cars)
  new <- data.frame(speed = c(0, 15, 40))
  for (lambda in c(1e-9, 1e-20, 0)) {
    fit <- quietly(ridge_fit(dist ~ speed, datasets::cars, lambda, kernel = kernel_poly(3)))
    expect_close(
      predict(fit, new, interval = "prediction"), predict(model, new, interval = "prediction"), 1e-6
    )
    expect_close(AIC(fit), AIC(model))
  }
})

test_that("an interval that rounding would decide is refused", {
  x <- seq(0, 1, length.out = 60)
  fit <- ridge_fit(x, sin(9 * x), 2e-18, kernel = kernel_rbf(0.2))
  expect_refused(predict(fit, interval = "confidence"), "larger `lambda`")
  expect_false(anyNA(predict(fit, lambda = 1e-12, interval = "confidence")))
})
