mixed <- mixed_data()
data <- mixed[c("a", "b", "y")]
x <- as.matrix(data[1:2])
target <- c(a = 2, b = -1)
rest <- data$y - drop(x %*% target)

test_that("the penalty is on the distance from the target", {
  # The objective's own normal equations.
  penalty <- diag(c(0, 0.2 * oracle_spread(x, mixed$w, TRUE)^2))
  weighted <- cbind(1, x) * mixed$w / sum(mixed$w)
  coefficients <- solve(
    crossprod(weighted, cbind(1, x)) + penalty,
    crossprod(weighted, data$y) + penalty %*% c(0, target)
  )
  error <- oracle_cv(x, rest, 0.2, label_splits(two_folds(data)), mixed$w)$error
  for_each(except(every_interface(), paste0(optional_forms, "|merged|diagnose")), function(run) {
    result <- run(data, target = target, weights = mixed$w)
    if (inherits(result, "ridgecv_assessment")) return(expect_equal(result$error, error))
    if (inherits(result, "ridgecv_cv")) expect_equal(result$curve$error, error)
    expect_close(coef(result), coefficients)
    expect_close(predict(result, data), cbind(1, x) %*% coefficients)
    expect_close(residuals(result), data$y - cbind(1, x) %*% coefficients)
  })
})

test_that("it holds under every option, and at any later penalty", {
  set.seed(1)
  for (options in option_grid(48)) {
    fit <- with_options(ridge_fit, options, x, cbind(data$y, -data$y), 1:2, target = target)
    expected <- with_options(oracle_coef, options, x, rest, 0.3)
    expected <- expected + c(if (options$intercept) 0, target)
    for (own in list(fit, ridge_slim(fit))) expect_close(coef(own, lambda = 0.3)[, 1], expected)
  }
  held <- ridge_fit(x, data$y, 1, target = target, penalty_factor = c(b = Inf))
  expect_identical(coef(held)[["b"]], -1)
  ball <- ridge_fit(x, data$y, max_sq_norm = 0.01, target = target, standardize = FALSE)
  expect_equal(sum((coef(ball)[-1] - target)^2), 0.01)
  far <- ridge_fit(round(x, 1) * 10 + 1e12, data$y, 1, target = target / 3)
  near <- ridge_fit(round(x, 1) * 10, data$y, 1, target = target / 3)
  expect_digits(coef(far)[-1], coef(near)[-1], 9)
})

test_that("held-out predictions, losses and intervals are those of the whole model", {
  loss <- function(y, prediction) abs(y - prediction) / (1 + y^2)
  for (folds in list("loo", mixed$k)) {
    run <- function(formula, ...) {
      ridge_cv(formula, mixed, c(1, 0.1), folds, loss = loss, keep = TRUE, degree = 1:2, ...)
    }
    cv <- run(y ~ a + g + offset(w), target = c(a = 2, gq = 1))
    expected <- run(y ~ a + g + offset(w + 2 * a + (g == "q")))
    expect_equal(cv[c("curve", "held_out")], expected[c("curve", "held_out")])
    expect_equal(fitted(cv, held_out = TRUE), fitted(expected, held_out = TRUE))
    expect_equal(predict(cv, interval = "prediction"), predict(expected, interval = "prediction"))
    expect_equal(vcov(cv), vcov(expected))
  }
})

test_that("an earlier model's coefficients are a target", {
  earlier <- coef(ridge_fit(y ~ a + g, mixed, 0.5))
  for (given in list(earlier, rev(earlier), unname(earlier[-1]), as_sparse(cbind(earlier)))) {
    expect_equal(coef(ridge_fit(y ~ a + g, mixed, 1e12, target = given)), earlier)
  }
  best <- coef(lm(y ~ a + b, data))
  expect_output(print(ridge_cv(y ~ a + b, data, folds = "loo", target = best)), "keeping the")
})

test_that("a bad target is refused", {
  refuse <- function(pattern, ...) expect_refused(ridge_fit(y ~ a + b, data, 1, ...), pattern)
  refuse("3 values", target = 1:3)
  refuse('has "c"', target = c(c = 1))
  refuse("finite", target = c(1, NA))
  refuse("one coefficient for each", target = diag(2))
  refuse("no meaning", target = target, kernel = kernel_rbf())
  expect_refused(ridge_fit(ridge_moments(x, data$y), 1, target = target), "needs the rows")
  for (row in 1:2) {
    expect_refused(ridge_fit(replace(x, row, NA), data$y, 1, target = target), "of column a")
  }
})

test_that("a model in place of its coefficients is pointed to coef()", {
  for (model in list(ridge_fit(mpg ~ wt, mtcars, 1), lm(mpg ~ wt, mtcars))) {
    expect_refused(ridge_fit(mpg ~ wt, mtcars, 1, target = model), "use `coef")
  }
})
