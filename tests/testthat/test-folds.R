lambda <- c(2, 0.01)

fold_of <- function(folds, rows) {
  ridge_cv(seq_len(rows), sin(seq_len(rows)), 1, folds, keep = TRUE)$held_out$fold
}

test_that("every random scheme equals the loop over its splits", {
  set.seed(1)
  groups <- rep(letters[1:12], length.out = 36)
  for (columns in c(4, 45)) {
    d <- random_data(36, columns)
    schemes <- list(
      3, folds_kfold(3, repeats = 2), folds_kfold(3, groups = groups),
      folds_kfold(3, strata = d$y), folds_kfold(2, 2, groups, d$y > 2), folds_holdout(0.3)
    )
    for (options in option_grid(36)) {
      for (folds in schemes) {
        run <- function(keep) {
          withr::with_seed(9, with_options(ridge_cv, options, d$x, d$y, lambda, folds, keep = keep))
        }
        expected <- with_options(oracle_cv, options, d$x, d$y, lambda, splits_of(run(TRUE), 36))
        expect_curve(run(FALSE), expected)
      }
    }
  }
})

test_that("rolling origin equals the loop, with a gap and a window", {
  set.seed(2)
  d <- random_data(41, 6)
  settings <- list(list(30, 1), list(4, 7), list(20, 4, 3), list(12, 5, 2, 15), list(9, 6, 0, 3))
  for (options in option_grid(41)) {
    for (setting in settings) {
      splits <- do.call(rolling_splits, c(41, setting))
      expected <- with_options(oracle_cv, options, d$x, d$y, lambda, splits)
      folds <- do.call(folds_rolling, setting)
      on_each_instruction_set({
        cv <- with_options(ridge_cv, options, d$x, d$y, lambda, folds)
        expect_curve(cv, expected)
        expect_digits(cv$curve$se, expected$se, 7)
      })
    }
  }
})

test_that("as many folds as rows is the literal loop, which rescales each time", {
  set.seed(3)
  d <- random_data(14, 3)
  for (options in option_grid(14)) {
    expected <- with_options(oracle_cv, options, d$x, d$y, lambda, label_splits(1:14))
    cv <- with_options(ridge_cv, options, d$x, d$y, lambda, 14)
    expect_digits(cv$curve$error, expected$error, 8)
  }
})

test_that("given splits may overlap, repeat rows and leave rows out", {
  set.seed(4)
  splits <- list(
    list(train = 1:20, test = 15:26), list(train = sample(30, 30, TRUE), test = c(4, 4, 9, 30)),
    list(train = c(3, 3, 3, 8, 11, 8), test = 30:21), list(train = 30:2, test = 2)
  )
  for (columns in c(5, 40)) {
    d <- random_data(30, columns)
    for (options in option_grid(30)) {
      if (!is.null(options$weights)) options$weights[c(1, 9, 22)] <- 0
      for (loss in list("mse", "mae")) {
        cv <- with_options(ridge_cv, options, d$x, d$y, lambda, splits, loss = loss)
        by_row <- if (loss == "mse") squared_loss else absolute_loss
        expect_curve(cv, with_options(oracle_cv, options, d$x, d$y, lambda, splits, loss = by_row))
      }
    }
  }
})

test_that("splits number the caller's rows, when some are dropped", {
  cars <- replace(mtcars, cbind(c(2, 20), 6), NA)
  splits <- list(a = list(train = 1:18, test = 19:32), b = list(train = 1:32 > 9, test = 1:32 <= 9))
  cv <- ridge_cv(mpg ~ wt + hp, cars, lambda, splits, keep = TRUE)
  complete <- lapply(list(list(1:18, 19:32), list(10:32, 1:9)), function(split) {
    list(train = setdiff(split[[1]], c(2, 20)), test = setdiff(split[[2]], c(2, 20)))
  })
  expect_curve(cv, oracle_cv(mtcars[c("wt", "hp")], mtcars$mpg, lambda, complete))
  expect_identical(colnames(cv$fold_errors), c("a", "b"))
  expect_identical(cv$held_out$row, setdiff(1:32, c(2, 10:18, 20)))
})

test_that("rsample objects give their own splits", {
  skip_if_not_installed("rsample")
  set.seed(5)
  sets <- list(
    rsample::vfold_cv(mtcars, 4), rsample::bootstraps(mtcars, 3), rsample::mc_cv(mtcars, times = 3),
    rsample::group_vfold_cv(mtcars, "carb"), rsample::sliding_window(mtcars, lookback = 25),
    rsample::vfold_cv(mtcars, 4)[2:3, ], rsample::vfold_cv(mtcars, 3, repeats = 2)
  )
  for (set in sets) {
    splits <- lapply(set$splits, function(split) {
      test <- match(rownames(rsample::assessment(split)), rownames(mtcars))
      list(train = split$in_id, test = test)
    })
    cv <- ridge_cv(mpg ~ wt + hp, mtcars, lambda, set)
    expect_curve(cv, oracle_cv(mtcars[c("wt", "hp")], mtcars$mpg, lambda, splits))
  }
  variances <- apply(array(cv$fold_errors, c(2, 3, 2)), c(1, 3), var) / 3
  expect_digits(cv$curve$se, sqrt(rowMeans(variances)), 10)
  one <- ridge_cv(mpg ~ wt + hp, mtcars, lambda, set$splits[[2]])
  expect_digits(one$curve$error, cv$fold_errors[, 2], 10)
  expect_refused(ridge_cv(mpg ~ wt, mtcars[-1, ], 1, set), "made for 32 rows")
})

test_that("labels of any type give columns in their sorted order", {
  labels <- rep_len(c(30, 10, 20), 32)
  expected <- oracle_cv(mtcars$wt, mtcars$mpg, lambda, label_splits(labels))
  forms <- list(
    labels, as.integer(labels), -1 / labels, letters[labels / 10], as.Date("2020-01-01") + labels,
    factor(labels, c(5, 10, 20, 30)), as.POSIXlt(as.Date("2020-01-01") + labels), cbind(labels)
  )
  for (folds in forms) expect_curve(ridge_cv(mtcars$wt, mtcars$mpg, lambda, folds), expected)
})

test_that("K-fold is balanced, and set.seed() repeats it", {
  folds <- withr::with_seed(6, fold_of(5, 23))
  expect_identical(sort(as.vector(table(folds))), c(4L, 4L, 5L, 5L, 5L))
  expect_identical(withr::with_seed(6, fold_of(5, 23)), folds)
  expect_false(identical(withr::with_seed(7, fold_of(5, 23)), folds))
  expect_length(fold_of(folds_holdout(0.25), 40), 10)
})

test_that("groups stay together, and uneven ones still give even folds", {
  set.seed(7)
  groups <- sample(rep(1:23, c(40, 40, 40, rep(3, 20))))
  for (trial in 1:10) {
    folds <- fold_of(folds_kfold(3, groups = groups), 180)
    expect_true(all(rowSums(table(groups, folds) > 0) == 1))
    expect_lte(diff(range(table(folds))), 3)
  }
})

test_that("strata are shared equally, for labels, numbers and groups", {
  set.seed(8)
  labels <- sample(rep(c("rare", "some", "most"), c(5, 17, 78)))
  counts <- table(labels, fold_of(folds_kfold(5, strata = labels), 100))
  expect_lte(max(apply(counts, 1, function(n) diff(range(n)))), 1)
  values <- rexp(100)
  counts <- table(ceiling(rank(values) / 5), fold_of(folds_kfold(5, strata = values), 100))
  expect_true(all(counts == 1))
  groups <- rep(1:20, each = 5)
  counts <- table(groups <= 5, fold_of(folds_kfold(5, groups = groups, strata = groups <= 5), 100))
  expect_true(all(counts == c(15, 5)))
})

test_that("schemes print what they are", {
  expect_snapshot({
    folds_kfold(5, repeats = 3, groups = 1:9, strata = 1:9)
    folds_holdout(1 / 3)
    folds_rolling(100, 12)
    folds_rolling(100, 1, gap = 2, window = 50)
  })
})

test_that("bad folds are refused", {
  refuse <- function(folds, pattern) expect_refused(ridge_cv(y ~ ., five, 1, folds), pattern)
  refuse(1, "2 or more")
  refuse(2.5, "whole number")
  refuse(6, "only 5 rows")
  refuse("LOO", "cannot be")
  refuse(NULL, "cannot be NULL")
  refuse(c(1, 1, NA, 2, 2), "NA in row 3")
  refuse(1:4, "4 values")
  refuse(rep("a", 5), "only the label")
  refuse(folds_kfold(3, groups = c(1, 1, 2, 2, 2)), "only 2 groups")
  refuse(folds_holdout(0.01), "nothing to test")
  refuse(folds_holdout(0.99), "nothing to train")
  refuse(folds_rolling(4, 1, gap = 1), "nothing to test")
  refuse(list(), "empty list")
  refuse(list(1:3, 3:5), "list(train =, test =)")
  refuse(list(train = 1:3), "list(train =, test =)")
  refuse(list(Resample1 = 1:4), "rows to train on")
  refuse(list(1:5), "no rows to train")
  refuse(list(1:2, 6), "from 1 to 5")
  refuse(list(list(train = 1:3, test = integer())), "no rows to test")
  refuse(list(list(train = 1:3, test = 6)), "from 1 to 5")
  refuse(list(list(train = c(TRUE, NA, TRUE, TRUE, FALSE), test = 5)), "train")
  expect_refused(folds_rolling(), "missing")
})

test_that("a list of held-out rows is a list of folds", {
  data <- with_cell(mixed_data(), "a", 2, NA)
  held <- rev(split(1:48, paste0("Fold", data$k)))
  cv <- ridge_cv(y ~ a + b, data, c(1, 0.1), held)
  expect_equal(cv$fold_errors, ridge_cv(y ~ a + b, data, c(1, 0.1), k)$fold_errors[, 4:1],
    ignore_attr = TRUE
  )
  expect_identical(colnames(cv$fold_errors), names(held))
  # Rows that are in no fold always train, and a fold that has lost its rows is no fold.
  some <- list(c(1, 3:10), 2, 21:30)
  splits <- lapply(some[-2], function(test) list(train = setdiff(1:48, test), test = test))
  expect_equal(ridge_cv(y ~ a + b, data, 1, some)$curve, ridge_cv(y ~ a + b, data, 1, splits)$curve)
  assess <- function(outer) ridge_assess(y ~ a + b, data, outer, folds = "loo")$error
  expect_equal(assess(some), assess(splits))
})

test_that("the apparent split is left out", {
  skip_if_not_installed("rsample")
  set.seed(1)
  boots <- rsample::bootstraps(mtcars, 5, apparent = TRUE)
  expect_equal(
    ridge_cv(mpg ~ wt, mtcars, 1:2, boots)$fold_errors,
    ridge_cv(mpg ~ wt, mtcars, 1:2, boots[1:5, ])$fold_errors
  )
  assessed <- ridge_assess(mpg ~ wt, mtcars, boots, folds = "loo")
  expect_identical(assessed$folds$fold, boots$id[1:5])
  expect_refused(ridge_cv(mpg ~ wt, mtcars, 1, rsample::apparent(mtcars)), "its training rows")
})

test_that("strata stay in the model, unless they only sort the response", {
  data <- mixed_data()[c("a", "y")]
  stays <- function(strata, y = data$y) {
    data <- data.frame(a = data$a, y, s = strata)
    "s" %in% all.vars(formula(ridge_cv(y ~ ., data, 1, folds_kfold(2, strata = s))))
  }
  y <- data$y
  for (own in list(mixed_data()$g, mixed_data()$b, y + data$a > 2, rep(1, 48))) {
    expect_true(stays(own))
  }
  for (made in list(cut(y, 5), as.character(cut(y, 9)), y > 2, ceiling(rank(y) / 5), exp(-y))) {
    expect_false(stays(made))
  }
  expect_false(stays(ceiling(rank(round(y), ties.method = "first") / 16), round(y)))
  expect_false(stays(ifelse(y > 2, "yes", "no"), y > 2))
  expect_true(stays(y > 3, y > 2))
})

test_that("a shortage of rows says where the others went", {
  data <- with_cell(mixed_data(), "a", 1:20, NA)
  for (folds in list(10, folds_holdout(0.01), folds_rolling(9))) {
    expect_refused(
      ridge_cv(y ~ a, data, 1, folds, subset = -(1:10), weights = 1:48 > 42),
      "48 rows, with 10 dropped for missing values, 10 outside the subset, 22 of weight 0"
    )
  }
  expect_refused(ridge_assess(y ~ b, data[1:10, ]), "that `outer` leaves of the 10 rows")
  expect_no_error(ridge_assess(y ~ b, data[1:10, ], folds = 5))
  expect_refused(ridge_cv(y ~ b, data, k = 5), "Use `folds`")
})

test_that("rolling by time keeps each period together, in any order of the rows", {
  data <- with_cell(mixed_data(), "w", 5, 0)
  data$period <- sample(c(1:9, sample(9, 39, replace = TRUE)))
  splits <- lapply(c(4, 6), function(origin) {
    lapply(list(train = origin - 0:2, test = origin + 2:3), function(p) which(data$period %in% p))
  })
  x <- as.matrix(data[c("a", "b")])
  expected <- oracle_cv(x, data$y, c(1, 0.1), splits, data$w)
  times <- with(data, list(
    period^2, as.Date("2020-01-01") + 7 * period, as.POSIXlt(.POSIXct(period, "UTC")),
    ordered(month.abb[period], month.abb), paste0("2020-0", period)
  ))
  for (time in times) {
    folds <- folds_rolling(4, 2, gap = 1, window = 3, time = time)
    cv <- ridge_cv(x, data$y, c(1, 0.1), folds, weights = data$w)
    expect_equal(cv$fold_errors, expected$fold_errors, ignore_attr = TRUE)
  }
  for (rows in list(1:48, order(data$period))) {
    own <- data[rows, ]
    cv <- ridge_cv(y ~ a + b, own, c(1, 0.1), folds_rolling(4, 2, 1, 3, period), weights = w)
    expect_equal(cv$curve$error, expected$error)
    assessed <- ridge_assess(
      y ~ a + b, own, folds_rolling(4, 2, 1, 3, period),
      lambda = 1, folds = folds_rolling(2, time = period), weights = w
    )
    expect_equal(assessed$error, expected$error[1])
  }
  cv <- ridge_cv(y ~ ., data[c("period", "y")], 1, folds_rolling(4, time = period))
  expect_named(coef(cv), c("(Intercept)", "period"))
  refuse <- function(time, pattern) {
    expect_refused(ridge_cv(x, data$y, 1, folds_rolling(4, time = time)), pattern)
  }
  refuse(month.abb[data$period], "what comes first")
  refuse(data$k, "the 4 periods")
  refuse(replace(data$period, 2, NA), "NA in row 2")
})
