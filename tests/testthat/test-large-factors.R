# Two crossed factors whose levels are as uneven as words, beside numbers.
crossed_data <- function(rows = 2500, levels = c(300, 40)) {
  draw <- function(count) factor(sample(count, rows, TRUE, 1 / seq_len(count)))
  d <- data.frame(a = draw(levels[1]), b = draw(levels[2]), z = rnorm(rows), u = rexp(rows) + 100)
  d$y <- rnorm(levels[1])[d$a] + 0.5 * rnorm(levels[2])[d$b] + d$z + rnorm(rows)
  d$fold <- rep_len(1:5, rows)
  d
}

by_iteration <- function(code) {
  local_iteration()
  code
}

test_that("unscaled, uneven levels iterate to the direct answer at every penalty", {
  set.seed(1)
  d <- crossed_data()
  d$income <- rlnorm(nrow(d), 10)
  d$c <- factor(sample(25, nrow(d), TRUE))
  cases <- list(
    list(formula = y ~ b + z + a + c, penalty_factor = c(c1 = 0, a2 = 0, b3 = 5)),
    list(), list(weights = rexp(nrow(d)), penalty_factor = c(z = 0)), list(intercept = FALSE),
    list(formula = cbind(y, u) ~ a + b + income, standardize = FALSE)
  )
  for (case in cases) {
    options <- modifyList(list(formula = y ~ a + b + z + u, standardize = "numeric"), case)
    run <- function(lambda) {
      do.call(ridge_cv, c(list(options$formula, d, lambda, d$fold), options[-1]))
    }
    for (lambda in list(10^seq(1, -5, length.out = 60), 1e-4)) {
      iterated <- by_iteration(run(lambda))
      direct <- run(lambda)
      expect_named(iterated$routes, "iteration")
      expect_digits(iterated$fold_errors, direct$fold_errors, 8)
      expect_close(coef(iterated), coef(direct))
      expect_true(all(abs(iterated$curve$df - direct$curve$df) < 4 * sqrt(direct$curve$df) + 1))
    }
  }
})

test_that("uneven columns of a sparse matrix, with no factor to eliminate, do so too", {
  set.seed(4)
  d <- crossed_data()
  x <- Matrix::t(rbind(Matrix::fac2sparse(d$a), Matrix::fac2sparse(d$b), d$z))
  dimnames(x) <- list(NULL, NULL)
  for (huge in list(NULL, matrix(rlnorm(5 * nrow(d), 10), ncol = 5))) {
    run <- function() {
      lambda <- 10^seq(1, -5, length.out = 60)
      ridge_cv(cbind(x, huge), d$y, lambda, d$fold, standardize = FALSE)
    }
    iterated <- by_iteration(run())
    direct <- run()
    expect_named(iterated$routes, "iteration")
    expect_digits(iterated$fold_errors, direct$fold_errors, 8)
    expect_close(coef(iterated), coef(direct))
  }
})

test_that("the default search on uneven levels finds a second minimum at a tiny penalty", {
  set.seed(2)
  d <- crossed_data()
  d$year <- runif(nrow(d), 1990, 2020)
  d$y <- ((d$year - 2005) / 4)^2 + rnorm(nrow(d))
  run <- function() {
    ridge_cv(y ~ a + b + year + I(year^2), d, folds = fold, standardize = "numeric")$curve$error
  }
  expect_equal(min(by_iteration(run())), min(run()), tolerance = 0.005)
})

test_that("folds that share a pass get the same bits as they do alone, on any threads", {
  set.seed(3)
  d <- crossed_data()
  splits <- label_splits(d$fold)
  local_iteration()
  for (standardize in list(TRUE, "numeric")) {
    run <- function(folds, threads) {
      cv <- ridge_cv(
        y ~ a + b + z, d, 10^-(0:4), folds,
        standardize = standardize, threads = threads
      )
      unname(cv$fold_errors)
    }
    together <- run(splits, 2)
    expect_identical(run(splits, 1), together)
    expect_identical(run(splits[c(5, 2)], 2), together[, c(5, 2)])
  }
})

test_that("eliminating the largest factor gives the direct route's REML and groups", {
  set.seed(5)
  d <- crossed_data(1500, c(150, 20))
  d$twice <- 2 * d$z
  cases <- list(
    list(standardize = FALSE, penalty_factor = c(z = 0, twice = 0)),
    list(weights = c(0, rexp(1499)), penalty_factor = c(b = 0)), list(intercept = FALSE)
  )
  for (options in cases) {
    run <- function(...) do.call(ridge_cv, c(list(y ~ a + b + z + twice, d, ...), options))
    given <- function() run(10^seq(2, -4, by = -0.25), "reml")
    iterated <- by_iteration(given())
    expect_identical(iterated$fit$route, "iteration")
    expect_digits(iterated$curve$error, given()$curve$error, 8)

    for (groups in list(NULL, "terms")) {
      tune <- function() run(folds = "reml", penalty_groups = groups)
      iterated <- by_iteration(tune())
      direct <- tune()
      expect_equal(iterated$variances, direct$variances, tolerance = 1e-4)
      expect_digits(min(iterated$curve$error), min(direct$curve$error), 8)
    }

    tune <- function() run(folds = d$fold, penalty_groups = "terms")
    iterated <- by_iteration(tune())
    direct <- tune()
    expect_named(iterated$routes, "iteration")
    expect_digits(min(iterated$curve$error), min(direct$curve$error), 5)
    expect_equal(iterated$groups$df, direct$groups$df, tolerance = 1e-2)
  }
})

test_that("no penalty, no variance and no signal get the direct route's answers", {
  set.seed(6)
  d <- crossed_data(900, c(120, 10))
  d$flat <- d$y - ave(d$y, d$a)
  jobs <- list(
    function() coef(quietly(ridge_fit(y ~ a + z, d, 0, standardize = "numeric"))),
    function() coef(ridge_fit(I(0 * y) ~ a + z, d, 0.1, standardize = "numeric")),
    function() ridge_cv(flat ~ a, d, folds = "reml", standardize = FALSE)$variances,
    function() {
      ridge_cv(flat ~ a + z, d, folds = "reml", penalty_groups = "terms")$penalty_factor
    }
  )
  for (job in jobs) expect_equal(by_iteration(job()), job(), tolerance = 1e-4)
})
