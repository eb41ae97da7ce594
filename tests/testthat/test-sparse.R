# Word-like frequencies: a few columns are nearly full, and most are rare.
sparse_data <- function(rows, columns, per_row) {
  x <- Matrix::sparseMatrix(
    rep(seq_len(rows), per_row), sample(columns, rows * per_row, TRUE, 1 / seq_len(columns)),
    x = rexp(rows * per_row), dims = c(rows, columns)
  )
  list(x = x, y = as.vector(x %*% rnorm(columns)) / 3 + rnorm(rows) + 1)
}

expect_sparse_matches <- function(d, options, lambda, x = d$x, iterated = FALSE) {
  dense <- as.matrix(d$x)
  labels <- sample(rep_len(1:3, length(d$y)))
  expected <- with_options(oracle_cv, options, dense, d$y, lambda, label_splits(labels))
  slopes <- with_options(oracle_coef, options, dense, d$y, lambda[2])
  on_each_instruction_set({
    cv <- with_options(ridge_cv, options, x, d$y, lambda, labels)
    expect_identical(cv$fit$df_estimated, iterated)
    expect_identical(identical(cv$routes, c(iteration = 3L)), iterated)
    expect_digits(cv$fold_errors, expected$fold_errors, 8)
    expect_close(coef(cv, lambda = lambda[2]), slopes)
    expect_close(
      predict(cv, take_rows(x, 1:9), lambda = lambda[2]),
      cbind(if (options$intercept) 1, dense[1:9, ]) %*% slopes
    )
  })
}

test_that("sparse data, tall or wide, give the dense answer", {
  set.seed(1)
  for (trial in 1:12) {
    shape <- list(c(400, 60), c(70, 300), c(120, 100))[[trial %% 3 + 1]]
    d <- sparse_data(shape[1], shape[2], 5)
    expect_sparse_matches(d, random_options(shape[1], shape[2]), c(1, 1e-2, 1e-7))
  }
})

test_that("iteration gives the direct answer, with every option", {
  skip_if_not_installed("withr")
  local_iteration()
  set.seed(2)
  for (trial in 1:10) {
    shape <- list(c(500, 150), c(130, 400))[[trial %% 2 + 1]]
    d <- sparse_data(shape[1], shape[2], 6)
    expect_sparse_matches(d, random_options(shape[1], shape[2]), c(3, 0.05), iterated = TRUE)
  }
})

test_that("iteration keeps its digits where only light rows use a column", {
  skip_if_not_installed("withr")
  set.seed(7)
  x <- Matrix::rsparsematrix(600, 400, 0.01)
  y <- as.vector(x %*% rnorm(400)) + rnorm(600)
  weights <- 10^-runif(600, 0, 24)
  run <- function() ridge_cv(x, y, c(1, 0.01), rep_len(1:3, 600), weights = weights)
  direct <- run()
  local_iteration()
  iterated <- run()
  expect_true(iterated$fit$df_estimated)
  expect_digits(iterated$fold_errors, direct$fold_errors, 8)
})

test_that("a default search that iteration cannot finish says so, and is exact as far as it goes", {
  skip_if_not_installed("withr")
  set.seed(8)
  x <- Matrix::rsparsematrix(600, 100, 0.08)
  y <- as.vector(x %*% rnorm(100))
  labels <- rep_len(1:3, 600)
  local_iteration(fallback = 50)
  expect_warning(cv <- ridge_cv(x, y, folds = labels), "search stops", class = "ridgecv_warning")
  direct <- ridge_cv(as.matrix(x), y, cv$curve$lambda, labels)
  # With no noise the residuals end up as small as the last digits of the predictions.
  resolved <- sqrt(direct$curve$error) > 1e-8 * sd(y)
  expect_digits(cv$curve$error[resolved], direct$curve$error[resolved], 6)
  expect_lt(max(abs(sqrt(cv$curve$error) - sqrt(direct$curve$error))), 1e-11 * sd(y))
})

test_that("empty columns anywhere change no other column's answer, on any route", {
  skip_if_not_installed("withr")
  set.seed(12)
  for (iterates in c(FALSE, TRUE)) for (rows in c(70, 400)) {
    if (iterates) local_iteration()
    x <- Matrix::rsparsematrix(rows, 90, 0.06)
    y <- as.vector(x %*% rnorm(90)) + rnorm(rows)
    kept <- sort(sample(200, 90))
    padded <- x %*% Matrix::sparseMatrix(1:90, kept, x = 1, dims = c(90, 200))
    for (response in list(y, factor(y > 0))) {
      run <- function(x) ridge_cv(x, response, c(1, 0.1), rep_len(1:3, rows), keep = TRUE)
      cv <- run(padded)
      expected <- run(as.matrix(x))
      expect_equal(cv$held_out$prediction, expected$held_out$prediction, tolerance = 1e-7)
      expect_equal(unname(coef(cv)[c(1, 1 + kept)]), unname(coef(expected)), tolerance = 1e-7)
      expect_true(all(coef(cv)[-c(1, 1 + kept)] == 0))
    }
  }
})

test_that("a large factor beside numeric columns iterates to the same answer", {
  skip_if_not_installed("withr")
  local_iteration()
  set.seed(3)
  for (options in option_grid(900)) {
    d <- random_data(900, 3)
    frame <- data.frame(d$x, g = factor(sample(120, 900, TRUE)), h = gl(4, 1, 900))
    d$x <- cbind(d$x, indicators(frame$g), indicators(frame$h))
    expect_sparse_matches(d, options, c(1, 0.01), frame, iterated = TRUE)
  }
})

test_that("iteration serves several responses, other losses and the soft constraint", {
  skip_if_not_installed("withr")
  set.seed(4)
  d <- sparse_data(400, 120, 5)
  y <- cbind(d$y, rev(d$y), 0)
  run <- function() {
    cv <- ridge_cv(d$x, y, c(5, 0.1), rep_len(1:4, 400), loss = "mae")
    list(cv$curve$error, coef(cv), ridge_fit(d$x, d$y, max_sq_norm = 0.1)$lambda)
  }
  direct <- run()
  local_iteration(fallback = 0)
  Map(expect_close, run(), direct, 1e-7)
})

test_that("what iteration cannot prove is solved directly, or refused", {
  skip_if_not_installed("withr")
  set.seed(5)
  d <- sparse_data(600, 100, 8)
  exact <- ridge_fit(d$x, d$y, 1e-13)
  local_iteration()
  fit <- ridge_fit(d$x, d$y, 1e-13)
  expect_false(fit$df_estimated)
  expect_identical(coef(fit), coef(exact))
  expect_equal(ridge_fit(d$x, d$y, df = 20)$df, 20)
  local_iteration(fallback = 60)
  expect_error(ridge_fit(d$x, d$y, 1e-13), "8 digits", class = "ridgecv_error")
  expect_error(ridge_cv(d$x, d$y, folds = "loo"), "direct solve", class = "ridgecv_error")
})

test_that("large sparse data iterate, estimate df, and leave the generator alone", {
  set.seed(6)
  d <- sparse_data(5000, 2100, 12)
  labels <- rep_len(1:3, 5000)
  seed <- .Random.seed
  cv <- ridge_cv(d$x, d$y, folds = labels, threads = 2)
  expect_identical(.Random.seed, seed)
  expect_true(cv$fit$df_estimated)
  expect_gte(cv$lambda_min, 100 * min(cv$curve$lambda))
  expect_identical(ridge_cv(d$x, d$y, folds = labels, threads = 1)$curve, cv$curve)
  exact <- exact_fit(cv$fit, "This test")
  expect_false(exact$df_estimated)
  expect_close(coef(cv), coef(exact))
  expect_close(cv$fit$df, exact$df, 0.03)
})

test_that("the iterative default search goes on down while the error falls", {
  skip_if_not_installed("withr")
  local_iteration()
  set.seed(7)
  d <- sparse_data(3000, 100, 8)
  y <- as.vector(d$x %*% rnorm(100)) + 0.05 * rnorm(3000)
  labels <- rep_len(1:3, 3000)
  best <- min(ridge_cv(as.matrix(d$x), y, folds = labels)$curve$error)
  expect_close(min(ridge_cv(d$x, y, folds = labels)$curve$error), best, 1e-3)
})

test_that("every class of Matrix works, with leave-one-out and kernels too", {
  set.seed(8)
  x <- sparse_data(60, 12, 2)$x != 0
  y <- rnorm(60)
  forms <- list(x, methods::as(x, "nMatrix"), methods::as(x, "TsparseMatrix"))
  for (form in c(forms, Matrix::Matrix(as.matrix(x) + 0, sparse = FALSE))) {
    for (kernel in list(NULL, kernel_rbf())) {
      expect_close(
        ridge_cv(form, y, c(1, 0.1), "loo", kernel = kernel)$curve$error,
        ridge_cv(as.matrix(x), y, c(1, 0.1), "loo", kernel = kernel)$curve$error
      )
    }
  }
})

test_that("a sparse column that one training set sees as constant gets 0 there", {
  set.seed(9)
  x <- cbind(rnorm(400), c(rep(0.1, 30), numeric(370)))
  y <- rnorm(400)
  splits <- list(list(train = 1:30, test = 31:400))
  expect_digits(
    ridge_cv(Matrix::Matrix(x, sparse = TRUE), y, c(1, 0), splits)$curve$error,
    oracle_cv(x, y, c(1, 0), splits)$error, 10
  )
})

test_that("a missing value in a sparse matrix is named", {
  x <- Matrix::Matrix(cbind(a = c(0, 1, 0, 2), b = c(0, 0, NA, 1)), sparse = TRUE)
  expect_error(ridge_fit(x, 1:4, 1), "row 3 of column b", class = "ridgecv_error")
})

test_that("one large column does not end the iterative grid above the others", {
  skip_if_not_installed("withr")
  set.seed(10)
  d <- data.frame(g = factor(sample(200, 900, TRUE)), price = rnorm(900, 2e5, 1e5))
  d$y <- 2 * rnorm(200)[d$g] + d$price / 1e5 + rnorm(900) / 3
  labels <- rep_len(1:5, 900)
  best <- function() min(ridge_cv(y ~ ., d, folds = labels, standardize = FALSE)$curve$error)
  direct <- best()
  local_iteration()
  expect_close(best(), direct, 0.01)
})

test_that("slopes by level of a large factor stay sparse, and match lm()", {
  set.seed(11)
  d <- data.frame(x = rnorm(800), z = rnorm(800), g = gl(40, 1, 800), y = rnorm(800))
  new <- transform(d[1:4, ], x = c(1, NA, 2, 3), g = factor(c(1, 2, NA, 40)))
  for (formula in c(y ~ x * g, y ~ g + g:cbind(x, z), y ~ cbind(x, z):g)) {
    fit <- expect_silent(ridge_fit(formula, d, 0))
    expect_true(any(vapply(fit$problem$design$blocks, isS4, NA)))
    expect_equal(predict(fit, new), predict(lm(formula, d), new))
    expect_length(predict(fit, new[0, ]), 0)
  }
  expect_equal(coef(fit), coef(lm(formula, d)))
  unseen <- suppressWarnings(predict(fit, data.frame(x = 1, z = 1, g = "new")))
  expect_equal(unname(unseen), coef(fit)[[1]])
})

test_that("huge columns, dependent ones too, do not stop iteration or cost it digits", {
  skip_if_not_installed("withr")
  set.seed(12)
  d <- data.frame(g = factor(sample(200, 1500, TRUE)), age = rnorm(1500, 45, 150))
  d$wage <- round(rlnorm(1500, 10))
  d$bonus <- round(rlnorm(1500, 8))
  d$total <- d$wage + d$bonus
  y <- cbind(rnorm(200)[d$g] + d$age / 150 + d$bonus / 1e4, 0) + rnorm(3000)
  for (factors in list(NULL, c(age = 0, bonus = 3))) {
    run <- function() {
      ridge_cv(d, y, 10^(6:-4), rep_len(1:3, 1500), standardize = FALSE, penalty_factor = factors)
    }
    direct <- run()
    iterated <- local({
      local_iteration(fallback = 0)
      run()
    })
    expect_identical(iterated$routes, c(iteration = 3L))
    expect_digits(iterated$fold_errors, direct$fold_errors, 8)
    expect_digits(coef(iterated)[202:205, ], coef(direct)[202:205, ], 6)
    expect_close(iterated$curve$df, direct$curve$df, 0.05)
  }
})
