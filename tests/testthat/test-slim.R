saved_bytes <- function(object) length(serialize(object, NULL))

holds_value <- function(object, value) {
  length(grepRaw(writeBin(value, raw(), endian = "big"), serialize(object, NULL), fixed = TRUE)) > 0
}

test_that("a slim fit predicts the same, without the rows or the environment", {
  set.seed(1)
  make <- function() {
    d <- data.frame(a = rnorm(5000), b = runif(5000), g = gl(3, 1, 5000), w = rexp(5000))
    d$y <- d$a + rnorm(5000)
    power <- 2
    bend <- function(x, depth = 1) if (depth == 0) x^power else bend(x, depth - 1)
    formula <- y ~ poly(a, power) + bend(b) + b + g + offset(a)
    list(d = d, cv = do.call(ridge_cv, list(formula, d, weights = d$w, keep = TRUE)))
  }
  made <- make()
  slim <- unserialize(serialize(ridge_slim(made$cv), NULL))
  new <- made$d[1:20, ]
  expect_identical(predict(slim, new), predict(made$cv, new))
  expect_close(predict(slim, new, lambda = c(3, 1e-3)), predict(made$cv, new, lambda = c(3, 1e-3)))
  expect_close(coef(slim, lambda = "1se"), coef(made$cv, lambda = "1se"))
  expect_true(holds_value(made$cv, made$d$b[17]))
  for (column in c("a", "b", "y")) expect_false(holds_value(slim, made$d[[column]][17]))
  expect_lt(saved_bytes(slim), 4e4)
  expect_identical(nobs(slim), 5000L)
  expect_output(print(slim), "lambda_min")
  expect_identical(ridge_slim(slim$fit), slim$fit)
})

test_that("what needs the rows says so", {
  set.seed(2)
  wide <- random_data(10, 30)
  slim <- ridge_slim(ridge_fit(wide$x, wide$y, 1))
  expect_close(coef(slim), oracle_coef(wide$x, wide$y, 1))
  for (call in expression(coef(slim, lambda = 2), fitted(slim), residuals(slim), summary(slim))) {
    expect_error(eval(call), "ridge_slim", class = "ridgecv_error")
  }
  expect_error(ridge_slim(lm(y ~ ., five)), "ridge_fit", class = "ridgecv_error")
})

test_that("a slim kernel fit keeps only the rows that it predicts from", {
  set.seed(3)
  d <- random_data(200, 3)
  width <- 2
  kernels <- list(kernel_rbf(), kernel_custom(function(x, z) (1 + x %*% t(z) / width)^2))
  for (kernel in kernels) {
    for (landmarks in list(NULL, 20)) {
      fit <- ridge_fit(d$x, d$y, 0.1, kernel = kernel, landmarks = landmarks)
      slim <- unserialize(serialize(ridge_slim(fit), NULL))
      expect_identical(predict(slim, d$x), predict(fit, d$x))
      expect_identical(coef(slim), coef(fit))
      expect_false(holds_value(slim, d$y[5]))
      expect_error(coef(slim, lambda = 1), "ridge_slim", class = "ridgecv_error")
    }
    expect_false(holds_value(slim, d$x[setdiff(1:200, fit$support$rows)[1], 1]))
  }
})
