lambda <- c(10, 1, 0.1, 0.01)

# Each outer split's choice of penalty, and its error there.
nested_loop <- function(d, outer, labels, weights = NULL, ...) {
  if (is.null(weights)) weights <- rep(1, length(d$y))
  vapply(outer, function(split) {
    inner <- lapply(label_splits(labels[split$train]), lapply, function(rows) split$train[rows])
    curve <- oracle_cv(d$x, d$y, lambda, inner, weights, ...)$error
    chosen <- lambda[which.min(curve)]
    error <- oracle_cv(d$x, d$y, chosen, list(split), weights, ...)$error
    c(error = error, lambda = chosen, inner_error = min(curve), share = mean(weights[split$test]))
  }, numeric(4))
}

test_that("nested validation equals two loops", {
  set.seed(1)
  outer <- rep_len(1:3, 36)
  inner <- rep(1:4, each = 9)
  for (columns in c(6, 50)) {
    d <- random_data(36, columns)
    for (options in option_grid(36)) {
      loop <- with_options(nested_loop, options, d, label_splits(outer), inner)
      result <- with_options(ridge_assess, options, d$x, d$y, outer, lambda = lambda, folds = inner)
      expect_digits(t(result$folds[c("error", "lambda", "inner_error")]), loop[1:3, ], 8)
      expect_digits(result$error, weighted.mean(loop["error", ], loop["share", ]), 8)
      expect_digits(result$se, sd(loop["error", ]) / sqrt(3), 8)
    }
  }
})

test_that("the outer splits may be rolling, single, bootstrap or leave-one-out, with any loss", {
  set.seed(2)
  d <- random_data(18, 4)
  inner <- rep_len(1:3, 18)
  run <- function(outer, ...) ridge_assess(d$x, d$y, outer, lambda = lambda, folds = inner, ...)
  loop <- nested_loop(d, rolling_splits(18, 9, 3), inner, loss = absolute_loss)
  expect_digits(run(folds_rolling(9, 3), loss = "mae")$error, mean(loop["error", ]), 8)
  expect_digits(run(folds_rolling(9, 3), loss = absolute_loss)$error, mean(loop["error", ]), 8)

  loop <- nested_loop(d, label_splits(1:18), inner)
  expect_digits(unlist(run("loo")[1:2]), c(mean(loop["error", ]), row_se(loop["error", ])), 8)

  # Each inner fold gets as many copies as rows, so that the folds count equally.
  bootstrap <- list(list(train = c(1:9, 1:3, 1:3), test = 10:18))
  expect_digits(run(bootstrap)$error, nested_loop(d, bootstrap, inner)["error", ], 8)
})

test_that("each outer fold is ridge_cv() on its training rows alone", {
  outer <- rep_len(1:3, 32)
  cars <- transform(mtcars, carb = factor(carb), wt = replace(wt, 5, NA))
  settings <- list(
    list(folds = "loo"), list(folds = "gcv", df = 1:3), list(folds = folds_rolling(12, 2)),
    list(folds = "loo", degree = 1:3), list(folds = "loo", kernel = kernel_rbf(c(0.01, 0.1))),
    list(folds = "loo", kernel = kernel_laplace()),
    list(folds = "loo", kernel = kernel_laplace(), landmarks = 6)
  )
  for (setting in settings) {
    set.seed(3)
    errors <- vapply(1:3, function(k) {
      cv <- with_options(ridge_cv, setting, mpg ~ wt + hp + carb, cars[outer != k, ])
      held <- cars[outer == k, ]
      mean((held$mpg - quietly(predict(cv, held)))^2, na.rm = TRUE)
    }, 0)
    set.seed(3)
    result <- with_options(ridge_assess, setting, mpg ~ wt + hp + carb, cars, outer = outer)
    expect_digits(result$folds$error, errors, 8)
  }
})

test_that("several responses each get their own assessment", {
  run <- function(formula) ridge_assess(formula, mtcars, outer = rep_len(1:4, 32), folds = "loo")
  both <- run(cbind(mpg, qsec) ~ wt + hp + offset(am))
  alone <- list(run(mpg ~ wt + hp + offset(am)), run(qsec ~ wt + hp + offset(am)))
  expect_equal(both$error, c(mpg = alone[[1]]$error, qsec = alone[[2]]$error))
  expect_equal(both$folds$lambda[both$folds$response == "qsec"], alone[[2]]$folds$lambda)
})

test_that("groups are looked up in the data, and left out of the dot", {
  run <- function(formula) {
    withr::with_seed(3, ridge_assess(
      formula, ChickWeight,
      outer = folds_kfold(3, groups = Chick), folds = folds_kfold(3, groups = Chick)
    ))
  }
  expect_identical(run(weight ~ .)$error, run(weight ~ Time + Diet)$error)
})

test_that("a warning that every outer fold raises is given once", {
  run <- function() ridge_assess(mpg ~ wt + I(2 * wt), mtcars, rep_len(1:4, 32), lambda = 0)
  expect_length(capture_warnings(withr::with_seed(1, run())), 1)
})

test_that("what cannot be nested is refused", {
  expect_refused(ridge_assess(mpg ~ wt, mtcars, outer = "gcv"), "must hold rows out")
  expect_refused(ridge_assess(mpg ~ wt, mtcars, folds = label_splits(1:32)), "fixed splits")
  expect_refused(ridge_assess(mpg ~ wt, mtcars, outer = 33), "`outer` asks for 33 folds")
  expect_refused(ridge_assess(ridge_cv(mpg ~ wt, mtcars, 1, "loo")), "give it the data")
  x <- replace(as.matrix(mtcars[5:6]), 32, NA)
  expect_refused(ridge_assess(x, mtcars$mpg, folds_rolling(30, 2)), "NA in row 32")
})
