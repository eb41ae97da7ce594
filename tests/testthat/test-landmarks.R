rbf_gram_of <- function(gamma) {
  function(x, z) exp(-gamma * (outer(rowSums(x^2), rowSums(z^2), "+") - 2 * x %*% t(z)))
}

test_that("with every row a landmark it is the exact kernel", {
  set.seed(1)
  d <- random_data(90, 3)
  new <- random_data(7, 3)$x
  for (options in option_grid(90)) {
    for (kernel in list(kernel_rbf(0.3), kernel_poly(2), kernel_laplace())) {
      fit <- function(...) {
        with_options(ridge_fit, options, d$x, d$y, c(1, 1e-3), kernel = kernel, ...)
      }
      exact <- fit()
      on_each_instruction_set(expect_close(predict(fit(landmarks = 90), new), predict(exact, new)))
      expect_close(fit(landmarks = 500)$df, exact$df)
    }
  }
})

test_that("it is plain ridge on the landmarks' features, under any scheme", {
  set.seed(2)
  d <- random_data(700, 4)
  labels <- rep_len(1:4, 700)
  lambda <- c(0.1, 1e-4)
  for (options in option_grid(700)) {
    run <- function(folds) {
      set.seed(3)
      kernel <- kernel_rbf(0.2)
      with_options(ridge_cv, options, d$x, d$y, lambda, folds, kernel = kernel, landmarks = 25)
    }
    cv <- run(labels)
    w <- options$weights %||% rep(1, 700)
    x <- d$x
    if (options$standardize) x <- scale(x, FALSE, oracle_spread(x, w, options$intercept))
    points <- x[as.integer(tail(names(coef(cv)), 25)), ]
    features <- rbf_gram_of(0.2)(x, points) %*% solve(chol(rbf_gram_of(0.2)(points, points)))
    plain <- modifyList(options, list(standardize = FALSE))
    expected <- with_options(oracle_cv, plain, features, d$y, lambda, label_splits(labels))
    expect_digits(cv$fold_errors, expected$fold_errors, 8)
    linear <- with_options(ridge_cv, plain, features, d$y, lambda, "loo")
    expect_digits(run("loo")$curve$error, linear$curve$error, 8)
    expect_close(predict(cv, d$x, lambda = 0.01), predict(linear, features, lambda = 0.01))
  }
})

test_that("a custom kernel, the default grid and tuning work with landmarks", {
  set.seed(4)
  d <- random_data(3000, 5)
  run <- function(kernel, ...) {
    set.seed(5)
    ridge_cv(d$x, d$y, folds = 3, kernel = kernel, landmarks = 150, ...)
  }
  built_in <- run(kernel_rbf(0.5), lambda = c(1, 1e-3))
  custom <- run(kernel_custom(rbf_gram_of(0.5)), lambda = c(1, 1e-3))
  expect_close(custom$curve$error, built_in$curve$error)
  tuned <- run(kernel_rbf(c(0.01, 0.5)))
  expect_lte(min(tuned$curve$error), min(built_in$curve$error) * 1.001)
  expect_identical(run(kernel_rbf(c(0.01, 0.5)), threads = 1)$curve, tuned$curve)
})

test_that("landmarks need a kernel, and a huge exact kernel points to them", {
  expect_error(ridge_fit(y ~ ., five, 1, landmarks = 3), "kernel", class = "ridgecv_error")
  x <- as.double(seq_len(2e5))
  expect_error(ridge_fit(x, -x, 1, kernel = kernel_rbf()), "landmarks", class = "ridgecv_error")
})
