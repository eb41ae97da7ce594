test_that("the error chart shows the curve, its band, the folds and both choices", {
  cv <- ridge_cv(mpg ~ ., mtcars, folds = rep_len(1:4, 32))
  chart <- chart_of(cv, train = TRUE, folds = TRUE)
  curve <- cv$curve
  expect_identical(layer_of(chart, "Cross")$x, penalty_positions(curve$lambda))
  expect_identical(layer_of(chart, "Cross")$y, curve$error)
  expect_identical(layer_of(chart, "One")$y, with(curve, c(error - se, rev(error + se))))
  expect_identical(layer_of(chart, "Training")$y, curve$train_error)
  expect_identical(layer_of(chart, "Each fold")$y, as.vector(cv$fold_errors))
  expect_identical(layer_of(chart, "lambda_min")$x, cv$lambda_min)
  expect_identical(layer_of(chart, "lambda_1se")$x, cv$lambda_1se)
  df <- ridge_fit(mpg ~ ., mtcars, chart$top$at)$df
  expect_lte(max(abs(as.numeric(chart$top$text) - df)), 0.05)
})

test_that("a penalty of 0 stands left of the rest, and GCV has no band", {
  chart <- chart_of(ridge_cv(mpg ~ wt, mtcars, lambda = c(0, 1, 10), folds = "gcv"))
  expect_identical(legend_of(chart), c("Cross-validation", "lambda_min = 0"))
  ticks <- axis_ticks(chart$x)
  zero <- ticks$at[ticks$text == "0"]
  expect_true(zero > 0 && zero < 1)
  expect_identical(layer_of(chart, "Cross")$x, c(10, 1, zero))
  expect_identical(layer_of(chart, "lambda_min")$x, zero)
})

test_that("an exploding error does not flatten the minimum", {
  withr::local_seed(1)
  x <- runif(15)
  cv <- ridge_cv(x, sin(6 * x) + rnorm(15) / 5, degree = 10, folds = 5)
  chart <- chart_of(cv)
  expect_gt(max(cv$curve$error), 1000 * cv$curve$error[1])
  expect_equal(chart$y$limits[2], 3 * cv$curve$error[1])
  is_off <- cv$curve$error > 3 * cv$curve$error[1]
  expect_identical(layer_of(chart, "Off")$x, penalty_positions(cv$curve$lambda)[is_off])

  expect_true(chart_of(ridge_cv(x, x + rnorm(15) / 100, folds = 5))$y$log)
  expect_false(chart_of(ridge_cv(mpg ~ ., mtcars, folds = "loo"))$y$log)
})

test_that("several responses are shown together, or one in full", {
  cv <- ridge_cv(cbind(mpg, qsec) ~ wt + hp, mtcars, folds = "loo", degree = 1:2)
  error <- with(cv$curve, error[response == "qsec" & degree == cv$best$degree])
  expect_equal(layer_of(chart_of(cv, "error"), "qsec")$y, error / min(error))
  one <- chart_of(cv, "error", response = "qsec", train = TRUE)
  expect_identical(layer_of(one, "Cross")$y, error)
  expect_identical(layer_of(one, "lambda_min")$x, cv$lambda_min[["qsec"]])
  expect_identical(one$y$title, "Mean squared error: qsec")
})

test_that("each tile of the heat map covers its own penalty, in its error's class", {
  cv <- ridge_cv(dist ~ speed, cars, degree = c(1, 3, 6), folds = "loo")
  chart <- chart_of(cv, "heatmap")
  row <- match(cv$curve$degree, c(1, 3, 6))
  at <- penalty_positions(cv$curve$lambda)
  covered <- integer()
  for (layer in Filter(function(layer) layer$kind == "area", chart$layers)) {
    x <- matrix(layer$x, 4)
    inside <- vapply(seq_len(ncol(x)), function(k) {
      which(row == layer$y[4 * k] - 0.5 & at > x[1, k] & at < x[2, k])
    }, 0L)
    below <- cv$curve$error[inside] <= as.numeric(sub(".* ", "", layer$label))
    expect_true(all(below == startsWith(layer$label, "up to")))
    covered <- c(covered, inside)
  }
  expect_identical(sort(covered), seq_len(nrow(cv$curve)))
  best <- layer_of(chart, "lambda_min")
  expect_equal(c(best$x, best$y), c(cv$lambda_min, row[which.min(cv$curve$error)]))
  expect_identical(chart$y$ticks$text, c("1", "3", "6"))
})

test_that("a tuned degree gets a curve for each, and both choices are marked", {
  cv <- ridge_cv(dist ~ speed, cars, 10^(2:-4), degree = c(1, 2, 6), folds = "loo")
  chart <- chart_of(cv)
  for (degree in c(1, 2, 6)) {
    line <- layer_of(chart, paste("degree =", degree))
    expect_identical(line$y, cv$curve$error[cv$curve$degree == degree])
  }
  points <- Filter(function(layer) layer$kind == "point", chart$layers)
  expect_identical(layer_field(points, "x"), c(cv$lambda_min, cv$best_1se$lambda))
  expect_identical(points[[1]]$y, min(cv$curve$error))
})

test_that("a stretch with no penalty has a dot at each end, and no tile", {
  lambda <- c(10^seq(2, -2, length.out = 90), 10^seq(-7, -7.5, length.out = 10), 0)
  cv <- ridge_cv(dist ~ speed, cars, lambda, degree = 1:2, folds = "loo")
  dots <- Filter(function(layer) layer$kind == "point", chart_of(cv, train = TRUE)$layers)[[1]]
  expect_identical(dots$x, penalty_positions(lambda)[c(90, 91, 100, 101)])
  edges <- layer_field(chart_of(cv, "heatmap")$layers, "x")
  expect_false(any(edges > 1e-6 & edges < 1e-3))
})

test_that("REML's curve is not called a cross-validation", {
  expect_identical(legend_of(chart_of(ridge_cv(mpg ~ ., mtcars, folds = "reml")))[1], "REML")
})
