# Each route against the oracle, on each instruction set.

expect_matches_oracle <- function(d, options, lambda, route = NULL, folds = 3) {
  labels <- sample(rep_len(seq_len(folds), length(d$y)))
  fits <- lapply(lambda, function(l) with_options(oracle_fit, options, d$x, d$y, l))
  coefficients <- sapply(fits, function(fit) if (options$intercept) fit else fit[-1])
  expected <- with_options(oracle_cv, options, d$x, d$y, lambda, label_splits(labels))
  on_each_instruction_set(suppressWarnings(classes = "ridgecv_warning", {
    fit <- with_options(ridge_fit, options, d$x, d$y, lambda)
    expect_close(coef(fit), coefficients)
    expect_close(fit$df, sapply(fits, attr, "df"))
    cv <- with_options(ridge_cv, options, d$x, d$y, lambda, labels)
    expect_digits(cv$fold_errors, expected$fold_errors, 8)
    expect_digits(cv$curve$error, expected$error, 8)
    if (!is.null(route)) expect_setequal(c(fit$route, names(cv$routes)), route)
  }))
}

test_that("random shapes and options match the oracle", {
  set.seed(1)
  for (trial in 1:60) {
    rows <- sample(c(12:70, 300), 1)
    columns <- sample(c(1:20, 33, 90), 1)
    options <- random_options(rows, columns)
    expect_matches_oracle(random_data(rows, columns), options, c(3, 0.02, 1e-5, 0))
  }
})

test_that("many columns match the oracle, by Lanczos and by Cholesky", {
  set.seed(2)
  for (shape in list(c(900, 260), c(330, 700))) {
    for (lambda in list(c(2, 0.3), 1e-3)) {
      d <- random_data(shape[1], shape[2], rho = 0.3)
      route <- if (shape[1] > shape[2]) "cross-products" else "dual"
      expect_matches_oracle(d, random_options(shape[1], shape[2]), lambda, route)
    }
  }
})

test_that("many rows match the oracle, when threads take stripes of them", {
  set.seed(3)
  for (columns in c(3, 17)) {
    d <- random_data(12000, columns)
    expect_matches_oracle(d, random_options(12000, columns), c(0.1, 0), "cross-products")
  }
})

test_that("ill-conditioned data match the oracle, by QR", {
  set.seed(4)
  for (trial in 1:12) {
    rows <- sample(c(20, 60, 500, 9000), 1)
    columns <- sample(c(6, 19, 40), 1)
    d <- random_data(rows, columns)
    d$x <- d$x[, 1:2] %*% matrix(rnorm(2 * columns), 2) + 1e-4 * d$x
    expect_matches_oracle(d, random_options(rows, columns), c(1, 1e-7, 0), "QR")
  }
})

test_that("exact dependences among columns or rows match the oracle", {
  set.seed(5)
  for (trial in 1:12) {
    d <- random_data(60, 6)
    d$x <- cbind(d$x, d$x[, 2], d$x[, 1] - 2 * d$x[, 3], indicators(gl(3, 20)))
    expect_matches_oracle(d, random_options(60, 11), c(1, 1e-9, 0))
    d <- random_data(18, 40)
    d$x[c(2, 9), ] <- d$x[c(1, 5), ]
    expect_matches_oracle(d, random_options(18, 40), c(1, 1e-9, 0))
  }
})

test_that("factors give the answer of their indicator columns", {
  set.seed(6)
  for (trial in 1:15) {
    rows <- sample(c(25, 90, 700), 1)
    d <- random_data(rows, 2)
    g <- factor(sample(4, rows, TRUE, c(20, 1, 1, 0.2)))
    h <- factor(sample(sample(c(2, 12), 1), rows, TRUE))
    frame <- data.frame(g, a = d$x[, 1], h, b = d$x[, 2], same = h)
    x <- cbind(indicators(g), d$x[, 1], indicators(h), d$x[, 2], indicators(h))
    options <- random_options(rows, ncol(x))
    if (!is.null(options$weights)) options$weights <- options$weights + 0.01
    labels <- sample(rep_len(1:4, rows))
    lambda <- c(1, 1e-8, 0)
    expected <- with_options(oracle_cv, options, x, d$y, lambda, label_splits(labels))
    on_each_instruction_set(suppressWarnings(classes = "ridgecv_warning", {
      cv <- with_options(ridge_cv, options, frame, d$y, lambda, labels)
      expect_digits(cv$fold_errors, expected$fold_errors, 8)
      expect_close(coef(cv, lambda = 1e-8), with_options(oracle_coef, options, x, d$y, 1e-8))
    }))
  }
})

test_that("several responses each get the answer that they would alone", {
  set.seed(7)
  for (shape in list(c(80, 5, 3), c(20, 45, 3), c(300, 20, 70))) {
    d <- random_data(shape[1], shape[2])
    y <- d$y + vapply(seq_len(shape[3]), function(k) rnorm(shape[1], sd = k), d$y)
    options <- random_options(shape[1], shape[2])
    for (folds in list(rep_len(1:4, shape[1]), "loo")) {
      lambda <- 10^(2:-9)
      cv <- with_options(ridge_cv, options, d$x, y, lambda, folds)
      alone <- lapply(seq_len(ncol(y)), function(k) {
        with_options(ridge_cv, options, d$x, y[, k], lambda, folds)
      })
      expect_digits(cv$curve$error, unlist(lapply(alone, function(one) one$curve$error)), 9)
      expect_close(coef(cv), sapply(alone, coef), 1e-6)
    }
  }
})

test_that("hundreds of responses match the oracle, with equal and close eigenvalues too", {
  set.seed(9)
  lambda <- 10^seq(2, -5, length.out = 30)
  balanced <- as.matrix(expand.grid(rep(list(c(-1, 1)), 5)))[rep(1:32, 6), ]
  d <- random_data(192, 40)
  designs <- list(d$x, cbind(d$x, d$x[, 1:3]), balanced, balanced + 1e-6 * rnorm(960))
  labels <- rep(1:3, each = 64)
  for (x in designs) {
    y <- x %*% matrix(rnorm(ncol(x) * 250), ncol(x)) + rnorm(192 * 250)
    y[, 250] <- x[, 1] + 1e-5 * rnorm(192) # Its quadratic form would cancel.
    expected <- lapply(c(1, 250), function(k) oracle_cv(x, y[, k], lambda, label_splits(labels)))
    on_each_instruction_set({
      errors <- matrix(ridge_cv(x, y, lambda, labels)$curve$error, 30)
      expect_digits(errors[, c(1, 250)], c(expected[[1]]$error, expected[[2]]$error), 8)
    })
  }
})

test_that("penalties named after the responses are one for each", {
  cv <- ridge_cv(cbind(mpg, hp) ~ wt + disp + drat, mtcars, folds = "loo")
  expect_identical(coef(cv, lambda = cv$lambda_1se), coef(cv, lambda = "1se"))
  expect_equal(coef(update(cv$fit)), coef(cv))
})

test_that("results are bit-identical for every number of threads", {
  set.seed(8)
  smooth <- random_data(6000, 70, rho = 1 - 1e-9)
  cases <- list(random_data(30000, 20), random_data(1500, 450), random_data(250, 1500), smooth)
  for (d in cases) {
    for (folds in list(rep_len(1:5, length(d$y)), "loo")) {
      run <- function(threads) {
        cv <- ridge_cv(d$x, d$y, folds = folds, threads = threads)
        list(cv$curve, coef(cv), fitted(cv))
      }
      expect_identical(run(2), run(1))
    }
  }
})

test_that("leave-one-out keeps its digits when the columns interpolate an outlying row", {
  set.seed(10)
  for (columns in c(19, 20, 60)) {
    d <- random_data(20, columns)
    d$x[1, ] <- d$x[1, ] * 1e5
    lambda <- 10^c(0, -4, -8, -12)
    scaled <- scale(d$x, FALSE, oracle_spread(d$x, rep(1, 20), TRUE))
    expected <- oracle_cv(scaled, d$y, lambda, label_splits(1:20), standardize = FALSE)
    expect_digits(ridge_cv(d$x, d$y, lambda, "loo")$curve$error, expected$error, 8)
  }
})

test_that("results beyond the range of doubles are refused, and those near it are right", {
  x <- as.matrix(five[1:2])
  for (size in c(1e160, 1e-300)) {
    expect_error(ridge_cv(x, five$y * size, folds = "loo"), "Rescale", class = "ridgecv_error")
    expect_error(
      ridge_cv(x * size, five$y, folds = "loo", standardize = FALSE), "Rescale",
      class = "ridgecv_error"
    )
  }
  for (size in c(1e150, 1e-150)) {
    custom <- ridge_cv(x, five$y * size, 0.2, "loo", loss = squared_loss)
    expect_digits(custom$curve$se / size^2, ridge_cv(x, five$y, 0.2, "loo")$curve$se, 10)
  }
})

test_that("numbers that still carry a factor's levels count by value", {
  codes <- unclass(factor(five$b))
  plain <- as.vector(codes)
  expect_identical(coef(ridge_fit(five$a, codes, 1)), coef(ridge_fit(five$a, plain, 1)))
  fit <- ridge_fit(codes, five$y, 1)
  expect_identical(predict(fit, codes), fitted(ridge_fit(plain, five$y, 1)))
  expect_identical(unname(coef(ridge_fit(five$y ~ codes, lambda = 1))), unname(coef(fit)))
})

test_that("QR matches the oracle on hundreds of columns", {
  set.seed(11)
  d <- random_data(420, 200)
  d$x[, 1:2] <- d$x[, 1:2] * 1e4
  d$x[, 200] <- d$x[, 199] + 1e-3 * d$x[, 200]
  expect_matches_oracle(d, list(intercept = TRUE, standardize = FALSE), c(1, 1e-6, 0), "QR")
})

test_that("nearly square and mildly ill-conditioned data match the oracle, by correction", {
  set.seed(12)
  for (rows in c(100, 190, 195, 200, 800)) {
    for (trial in 1:2) {
      d <- random_data(round(1.5 * rows), 195, rho = if (rows %in% c(100, 800)) 0.99999 else 0.9)
      options <- random_options(length(d$y), 195)
      expect_matches_oracle(d, options, c(1, 1e-5, 3e-8))
    }
  }
})

test_that("each kind of problem takes its route, and only the folds that need a slower one do", {
  set.seed(13)
  d <- random_data(200, 3)
  routes <- function(x, lambda, ...) {
    cv <- ridge_cv(x, d$y, lambda, rep(1:4, 50), ...)
    c(cv$routes, fit = cv$fit$route)
  }
  takes <- function(route) stats::setNames(c(4, route), c(route, "fit"))
  expect_identical(routes(cbind(d$x, d$x, indicators(gl(5, 40))), 1e-9), takes("cross-products"))
  expect_identical(routes(d$x, 1e-3, kernel = kernel_rbf()), takes("kernel matrix"))
  expect_identical(routes(d$x, 1e-3, kernel = kernel_poly(2)), takes("kernel features"))
  expect_identical(routes(d$x[, 1], 1e-14, kernel = kernel_rbf()), takes("kernel features"))
  expect_identical(routes(d$x, 1e-3, kernel = kernel_rbf(), landmarks = 20), takes("landmarks"))
  expect_identical(
    routes(d$x[, 1], 1e-14, kernel = kernel_rbf(), landmarks = 50), takes("precise landmarks")
  )
  # Only the first fold's rows tell these two columns apart.
  twin <- d$x[, 1] + rnorm(200) * c(1, 1e-6, 1e-6, 1e-6)
  expect_identical(
    routes(cbind(d$x, twin), 1e-12), c(QR = "1", `cross-products` = "3", fit = "cross-products")
  )
})

test_that("smooth, precise spectra are refined to QR's answer, df too", {
  set.seed(14)
  for (shape in list(c(500, 200), c(200, 500))) {
    peaks <- exp(-outer(runif(20), seq(0, 1, length.out = shape[2]), "-")^2 / 0.005)
    amounts <- matrix(rexp(shape[1] * 20), shape[1])
    x <- amounts %*% peaks + 2e-5 * rnorm(prod(shape))
    y <- amounts[, 1] + 0.05 * rnorm(shape[1])
    lambda <- 10^c(-4, -8, -10)
    for (options in list(list(), list(weights = rexp(shape[1]) + 0.5, intercept = FALSE))) {
      run <- function(lambda) with_options(ridge_cv, options, x, y, lambda, rep_len(1:3, shape[1]))
      refined <- run(lambda)
      by_qr <- quietly(run(c(lambda, 1e-300)))
      by_qr$fit <- quietly(with_options(ridge_fit, options, x, y, c(lambda[3], 1e-300)))
      expect_false("QR" %in% c(refined$fit$route, names(refined$routes)))
      expect_digits(refined$fold_errors, by_qr$fold_errors[1:3, ], 8)
      expect_digits(refined$curve$train_error, by_qr$curve$train_error[1:3], 8)
      expect_digits(refined$curve$df, by_qr$curve$df[1:3], 8)
      if (shape[1] < shape[2]) {
        expect_close(coef(refined, lambda = lambda[3]), coef(by_qr$fit)[, 1])
      }
    }
  }
})

test_that("hundreds of responses on wide data match the oracle, with every option", {
  set.seed(15)
  lambda <- 10^seq(2, -4, length.out = 20)
  labels <- rep_len(1:3, 45)
  for (trial in 1:8) {
    x <- random_data(45, 60)$x
    x[2, ] <- x[1, ]
    y <- x[, 1:5] %*% matrix(rnorm(500), 5) + rnorm(4500)
    options <- random_options(45, 60)
    curve <- with_options(ridge_cv, options, x, y, lambda, labels)$curve
    expected <- with_options(oracle_cv, options, x, y[, 100], lambda, label_splits(labels))
    expect_digits(tail(curve$error, 20), expected$error, 8)
    residuals <- residuals(with_options(ridge_fit, options, x, y[, 100], lambda))
    expect_digits(
      tail(curve$train_error, 20),
      apply(residuals^2, 2, weighted.mean, options$weights %||% rep(1, 45)), 7
    )
  }
})

test_that("leave-one-out is exact for levels seen once, down to a penalty of 0", {
  set.seed(16)
  lambda <- c(1, 1e-5, 1e-11, 0)
  for (trial in 1:8) {
    x <- cbind(random_data(60, 2)$x, indicators(factor(c(1:6, sample(7:12, 54, TRUE)))))
    y <- cbind(rnorm(60), rnorm(60))
    options <- replace(random_options(60, 14), "standardize", FALSE)
    cv <- quietly(with_options(ridge_cv, options, x, y, lambda, "loo", keep = TRUE))
    present <- which((options$weights %||% rep(1, 60)) > 0)
    splits <- lapply(present, function(i) list(train = setdiff(present, i), test = i))
    literal <- quietly(with_options(ridge_cv, options, x, y, lambda, splits, keep = TRUE))
    expect_digits(cv$curve$error, literal$curve$error, 8)
    expect_close(cv$held_out$prediction, literal$held_out$prediction)
  }
})
