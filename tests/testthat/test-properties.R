# Random combinations of data and options; helper-random-cases.R says how to run more, or just one.

test_that("a fit equals the oracle's", {
  expect_property(160, function(case) {
    options <- oracle_options(case)
    expected <- lapply(case$lambda, function(lambda) {
      by_response(case, function(y) with_options(oracle_predict, options, y, options$x, lambda))
    })
    must_match(predictions(case), unlist(expected))
    if (!is.null(case$kernel)) return()
    df <- function(lambda) attr(with_options(oracle_fit, options, case$y[, 1], lambda), "df")
    must_match(run_case(ridge_fit, case)$df, vapply(case$lambda, df, 0))
  })
})

# Labels that leave every fold some rows of positive weight.
draw_labels <- function(case) {
  dealt <- order(case_weights(case) == 0, runif(nrow(case$y)))
  rep_len(letters[seq_len(sample(2:5, 1))], length(dealt))[order(dealt)]
}

# A value of `folds`, with the `splits` that it stands for unless they are random.
draw_scheme <- function(case) {
  present <- which(case_weights(case) > 0)
  labels <- draw_labels(case)
  resamples <- replicate(2, simplify = FALSE, {
    list(train = sample(present, replace = TRUE), test = sample(present, 5, replace = TRUE))
  })
  rolling <- list(length(present) %/% 2, length(present) %/% 5, sample(0:1, 1), pick(Inf, 6))
  in_time <- lapply(do.call(rolling_splits, c(length(present), rolling)), lapply, \(k) present[k])
  pick(
    list(folds = labels, splits = label_splits(labels)),
    list(folds = resamples, splits = resamples),
    list(folds = do.call(folds_rolling, rolling), splits = in_time),
    list(folds = sample(2:5, 1)),
    list(folds = folds_kfold(2, repeats = 2, groups = pick(NULL, labels), strata = case$y[, 1])),
    list(folds = folds_holdout(0.3))
  )
}

draw_loss <- function() {
  skewed <- function(y, prediction) abs(y - prediction) * (1 + (y > prediction))
  pick(
    list(given = "mse", by_row = squared_loss), list(given = "mse", by_row = squared_loss),
    list(given = "mae", by_row = absolute_loss), list(given = skewed, by_row = skewed)
  )
}

test_that("every scheme and loss equals refitting one split at a time", {
  expect_property(160, function(case) {
    scheme <- draw_scheme(case)
    loss <- draw_loss()
    validate <- function(...) {
      withr::with_preserve_seed(run_case(ridge_cv, case, folds = scheme$folds, ...))
    }
    splits <- scheme$splits %||% splits_of(validate(keep = TRUE), nrow(case$y))
    expected <- oracle_errors(oracle_cv, case, splits = splits, loss = loss$by_row)
    must_match(validate(loss = loss$given)$curve$error, expected)
  })
})

test_that("leave-one-out in closed form equals the loop", {
  expect_property(60, function(case) {
    case <- case_rows(case, seq_len(min(nrow(case$y), 20)))
    loss <- draw_loss()
    expected <- oracle_errors(oracle_loo, case, loss = loss$by_row)
    must_match(run_case(ridge_cv, case, folds = "loo", loss = loss$given)$curve$error, expected)
  })
})

test_that("GCV follows from the fit's residuals and degrees of freedom", {
  expect_property(60, function(case) {
    case$lambda <- case$lambda[case$lambda > 0]
    w <- case_weights(case)
    training <- colSums(w * (c(case$y) - predictions(case))^2) / sum(w)
    spare <- 1 - (run_case(ridge_fit, case)$df + case$intercept) / sum(w > 0)
    must_match(run_case(ridge_cv, case, folds = "gcv")$curve$error, t(training) / spare^2)
  })
})

errors <- function(case, folds) run_case(ridge_cv, case, folds = folds)$curve$error

test_that("the order of rows, columns and levels changes nothing", {
  expect_property(80, function(case) {
    labels <- draw_labels(case)
    rows <- sample(nrow(case$y))
    shuffled <- case_rows(case, rows)
    shuffled$variables <- list2DF(lapply(sample(shuffled$variables), function(x) {
      if (is.factor(x)) factor(x, sample(levels(x))) else x
    }))
    must_match(predictions(shuffled, case), predictions(case))
    must_match(errors(shuffled, labels[rows]), errors(case, labels))
  })
})

test_that("the units of standardised columns change nothing", {
  expect_property(80, function(case) {
    if (isFALSE(case$standardize)) case$standardize <- TRUE
    labels <- draw_labels(case)
    can_shift <- case$intercept && case$degree == 1
    converted <- case
    converted$variables[] <- lapply(case$variables, function(x) {
      if (is.factor(x)) x else (x + can_shift * pick(0, 32, 1e4)) * 10^runif(1, -12, 12)
    })
    must_match(predictions(converted), predictions(case))
    must_match(errors(converted, labels), errors(case, labels))
  })
})

test_that("results follow the units of the response, and the default grid ignores them", {
  expect_property(80, function(case) {
    labels <- draw_labels(case)
    unit <- 10^runif(1, -30, 30)
    zero <- case$intercept * 1e4
    converted <- replace(case, "y", list((case$y + zero) * unit))
    must_match(predictions(converted) / unit - zero, predictions(case))
    must_match(errors(converted, labels) / unit^2, errors(case, labels))
    case$lambda <- converted$lambda <- NULL
    grid <- function(case) run_case(ridge_cv, case, folds = labels)$curve$lambda
    must_match(log(grid(converted) + 1e-300), log(grid(case) + 1e-300))
  })
})

test_that("a weight of 2 is a repeated row, in a fit", {
  expect_property(80, function(case) {
    twice <- sample(nrow(case$y), 4)
    doubled <- case
    doubled$weights <- case_weights(case) * (1 + seq_len(nrow(case$y)) %in% twice)
    repeated <- case_rows(case, c(seq_len(nrow(case$y)), twice))
    must_match(predictions(doubled), predictions(repeated, case))
  })
})

test_that("a weight of 0 is a dropped row, whatever it holds", {
  expect_property(80, function(case) {
    gone <- sample(nrow(case$y), 2)
    case$weights <- replace(case_weights(case), gone, 0)
    labels <- draw_labels(case)
    dropped <- case_rows(case, -gone)
    case$y[gone, ] <- 1e100
    must_match(predictions(case, dropped), predictions(dropped))
    must_match(errors(case, labels), errors(dropped, labels[-gone]))
    must_match(errors(case, "loo"), errors(dropped, "loo"))
  })
})

test_that("every thread count gives the same bits", {
  expect_property(80, function(case) {
    folds <- pick(draw_labels(case), "loo")
    results <- lapply(1:2, function(threads) {
      cv <- run_case(ridge_cv, replace(case, "threads", threads), folds = folds)
      list(cv$curve, coef(cv), fitted(cv))
    })
    stopifnot(identical(results[[1]], results[[2]]))
  })
})

test_that("summaries of any chunks, merged in any order, give the result in memory", {
  expect_property(60, function(case) {
    case$kernel <- NULL
    labels <- draw_labels(case)
    chunk <- sample(sample(5, 1), nrow(case$y), replace = TRUE)
    parts <- lapply(sample(split(seq_along(chunk), chunk)), function(rows) {
      own <- case_rows(case, rows)
      own <- own[names(own) %in% c("storage", "variables", "y", "weights", "degree", "threads")]
      run_case(ridge_moments, own, folds = labels[rows])
    })
    options <- case[names(case) %in% c("lambda", "intercept", "standardize", "penalty_factor")]
    merged <- quietly(with_options(ridge_cv, options, do.call(c, unname(parts))))
    must_match(merged$curve$error, errors(case, labels))
    must_match(quietly(predict(merged, stored(case), lambda = case$lambda)), predictions(case))
  })
})
