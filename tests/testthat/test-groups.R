# Three groups of columns, whose effects are strong, weak and none.
banded_data <- function(rows, columns) {
  data <- random_data(rows, columns)
  group <- rep_len(1:3, columns)
  signal <- scale(data$x) %*% (rnorm(columns) * c(1, 0.3, 0)[group])
  list(x = data$x, y = drop(1.5 * scale(signal)) + rnorm(rows) + 2, group = group)
}

least_error <- function(cv) min(cv$curve$error)

# A general optimiser finds nothing lower near the result. `error_at` takes each column's penalty.
expect_local_minimum <- function(cv, group, error_at, given = 1, tolerance = 1e-5) {
  expect_equal(error_at(cv$lambda_min * unname(cv$penalty_factor)), least_error(cv))
  start <- log(pmin(pmax(cv$groups$lambda, 1e-5), 1e5))
  found <- optim(start, function(t) error_at(exp(t)[group] * given), control = list(maxit = 40))
  expect_gt(found$value, least_error(cv) - tolerance * abs(least_error(cv)))
}

test_that("groups minimise the error of the splits, on tall and wide data with any options", {
  set.seed(1)
  for (shape in list(c(45, 9), c(21, 30))) {
    for (options in option_grid(shape[1])[c(1, 4, 6, 7)]) {
      d <- banded_data(shape[1], shape[2])
      given <- c(0, Inf, runif(shape[2] - 2, 0.5, 2))
      folds <- rep_len(1:3, shape[1])
      tune <- function(...) {
        with_options(ridge_cv, options, d$x, d$y, folds = folds, penalty_factor = given, ...)
      }
      cv <- tune(penalty_groups = d$group)
      expect_lte(least_error(cv), least_error(tune()))
      expect_equal(unname(cv$penalty_factor[1:2]), c(0, Inf))
      expect_equal(sum(cv$groups$df) + 1, cv$fit$df, tolerance = 1e-5)
      expect_local_minimum(cv, d$group, given = given, function(p) {
        splits <- label_splits(folds)
        with_options(oracle_cv, options, d$x, d$y, 1, splits, penalty_factor = p)$error
      })
    }
  }
})

test_that("groups minimise leave-one-out, GCV and overlapping splits", {
  set.seed(2)
  for (shape in list(c(40, 9), c(24, 27))) {
    d <- banded_data(shape[1], shape[2])
    given <- c(0, rep(1, shape[2] - 1))
    listed <- list(list(train = c(1:18, 1:4), test = 16:24), list(train = 6:24, test = 1:5))
    for (folds in list("loo", "gcv", listed)) {
      tune <- function(...) suppressWarnings(ridge_cv(d$x, d$y, folds = folds, ...))
      cv <- tune(penalty_groups = d$group, penalty_factor = given)
      expect_lt(least_error(cv), least_error(tune(penalty_factor = given)))
      expect_local_minimum(cv, d$group, given = given, function(p) {
        least_error(tune(lambda = 1, penalty_factor = p))
      })
    }
  }
})

test_that("groups minimise the held-out deviance of classes and counts", {
  set.seed(5)
  for (family in all_families) for (shape in list(c(90, 9), c(36, 39))) {
    d <- banded_data(shape[1], shape[2])
    y <- draw_response(scale(d$x[, d$group == 1]), family, strength = 2)
    folds <- rep_len(1:3, shape[1])[rank(as.integer(y), ties.method = "first")]
    given <- c(1, 0, Inf, runif(shape[2] - 3, 0.5, 2))
    weights <- runif(shape[1], 0.5, 2)
    offset <- if (family == "poisson") rnorm(shape[1], sd = 0.2)
    tune <- function(...) {
      ridge_cv(d$x, y, folds = folds, family = family, weights = weights, offset = offset, ...)
    }
    cv <- tune(penalty_groups = d$group, penalty_factor = given)
    expect_lt(least_error(cv), least_error(tune(penalty_factor = given)))
    expect_equal(sum(cv$groups$df) + max(nlevels(y) - 1, 1), cv$fit$df, tolerance = 1e-5)
    expected <- oracle_glm_folds(
      d$x, y, cv$lambda_min, folds, family, weights, offset,
      penalty_factor = unname(cv$penalty_factor)
    )
    expect_equal(unname(cv$fold_errors[which.min(cv$curve$error), ]), expected)
    expect_local_minimum(cv, d$group, given = given, tolerance = 2e-4, function(p) {
      least_error(tune(lambda = 1, penalty_factor = p))
    })
  }
})

test_that("under any other loss, groups never end above one shared penalty", {
  set.seed(6)
  d <- banded_data(90, 12)
  responses <- list(mae = d$y, cor = d$y, auc = factor(d$y > 2), class = factor(d$y > 2))
  for (loss in names(responses)) {
    tune <- function(...) {
      ridge_cv(d$x, responses[[loss]], folds = rep_len(1:3, 90), loss = loss, ...)
    }
    expect_lte(least_error(tune(penalty_groups = d$group)), least_error(tune()))
  }
})

test_that("the result's penalty factors and call give the same fit", {
  set.seed(3)
  d <- banded_data(60, 12)
  cv <- ridge_cv(d$x, d$y, penalty_groups = letters[d$group])
  same <- ridge_fit(d$x, d$y, lambda = cv$lambda_min, penalty_factor = cv$penalty_factor)
  expect_equal(coef(same), coef(cv))
  expect_equal(coef(update(cv$fit)), coef(cv))
  expect_equal(cv$groups[1:2], data.frame(group = letters[1:3], columns = 4L))
  expect_equal(cv$groups$lambda[d$group], unname(cv$lambda_min * cv$penalty_factor))
})

test_that("a useless group gets Inf, and one that needs no shrinking gets 0", {
  set.seed(4)
  x <- matrix(rnorm(240), 40)
  noise <- residuals(lm(rnorm(40) ~ x))
  cv <- ridge_cv(x, x[, 1] + noise, folds = "gcv", penalty_groups = c(1, 2, 2, 2, 2, 2))
  expect_equal(cv$groups$lambda[2], Inf)
  expect_equal(cv$groups$df[2], 0)

  # The held-out rows follow the first column more steeply than the training rows do.
  y <- x[, 1] * rep(1:2, each = 20) + 0.3 * x[, 2] + rnorm(40, sd = 0.3)
  split <- list(list(train = 1:20, test = 21:40))
  cv <- ridge_cv(x, y, folds = split, penalty_groups = c(1, 2, 2, 2, 2, 2))
  expect_equal(unname(cv$penalty_factor[1]), 0)
})

test_that("summaries, sparse columns, factors and any number of threads give the same groups", {
  skip_if_not_installed("Matrix")
  set.seed(5)
  for (rows in c(150, 38)) {
    d <- data.frame(a = gl(19, 1, rows), b = sample(gl(19, 1, rows)), z = rnorm(rows))
    d$y <- rnorm(19)[d$a] + rnorm(19, sd = 0.5)[d$b] + d$z + rnorm(rows)
    folds <- sample(rep_len(1:4, rows))
    tune <- function(...) ridge_cv(y ~ ., d, folds = folds, penalty_groups = "terms", ...)
    cv <- tune(threads = 1)
    expect_equal(cv$groups$group, c("a", "b", "other"))
    expect_identical(tune(threads = 2)$groups, cv$groups)
    x <- cbind(diag(19)[d$a, ], diag(19)[d$b, ], d$z)
    listed <- list(a = 1:19, b = 20:38)
    others <- list(
      ridge_cv(x, d$y, folds = folds, penalty_groups = listed),
      ridge_cv(Matrix::Matrix(x, sparse = TRUE), d$y, folds = folds, penalty_groups = listed),
      ridge_cv(ridge_moments(y ~ ., d, folds = folds), penalty_groups = list(a = "a", b = "b"))
    )
    for (other in others) expect_equal(other$groups$df, cv$groups$df, tolerance = 1e-3)
  }
})

test_that("responses share the ratios, whatever their units", {
  set.seed(6)
  d <- banded_data(60, 12)
  y <- cbind(a = d$y, b = d$y + rnorm(60))
  tune <- function(y, ...) ridge_cv(d$x, y, folds = "loo", ...)
  cv <- tune(y, penalty_groups = d$group)
  scaled <- tune(y * rep(c(1, 1e6), each = 60), penalty_groups = d$group)
  expect_equal(scaled$groups, cv$groups, tolerance = 1e-4)
  total <- function(cv) prod(tapply(cv$curve$error, cv$curve$response, min))
  expect_lt(total(cv), total(tune(y)))
})

test_that("ridge_assess() nests the search", {
  set.seed(7)
  d <- banded_data(60, 9)
  outer <- rep_len(1:2, 60)
  errors <- vapply(1:2, function(k) {
    cv <- ridge_cv(d$x[outer != k, ], d$y[outer != k], folds = "reml", penalty_groups = d$group)
    mean((d$y[outer == k] - predict(cv, d$x[outer == k, ]))^2)
  }, 0)
  nested <- ridge_assess(d$x, d$y, outer, folds = "reml", penalty_groups = d$group)
  expect_equal(nested$folds$error, errors, tolerance = 1e-5)
})

test_that("print(), plot() and tidy() show the groups", {
  skip_if_not_installed("generics")
  cv <- ridge_cv(mpg ~ ., mtcars, folds = "reml", penalty_groups = list(size = c("wt", "disp")))
  expect_output(print(cv), "columns +lambda +df +variance\nsize +2 .*\nother +8 .*residual = ")
  expect_equal(as.data.frame(generics::tidy(cv))[1:4], cv$groups)
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_setequal(plot(cv)$df, cv$groups$df)
  expect_equal(plot(cv, type = "error")$error, cv$curve$error)
})

test_that("what groups cannot do is refused", {
  refused <- function(pattern, groups = rep(1:2, 5), ...) {
    expect_error(
      ridge_cv(mpg ~ ., mtcars, penalty_groups = groups, ...), pattern, class = "ridgecv_error"
    )
  }
  refused("each of the 10 columns", 1:3)
  refused("no\\sNA", c(NA, 1:9))
  refused("name of its own", list("wt"))
  refused("at most once", list(a = "wt", b = "wt"))
  refused("weight", list(a = "weight"))
  refused("sets every", lambda = 1)
  refused("approximation", family = "poisson", folds = "loo")
  refused("kernel", kernel = kernel_rbf())
  refused("nothing to tune", penalty_factor = rep(0, 10))
})
