expect_curve <- function(fit) {
  chart <- chart_of(fit)
  speed <- seq(4, 25, length.out = 400)
  expect_equal(chart$data$fitted, as.vector(predict(fit, data.frame(speed))))
  expect_equal(chart$layers[[1]][c("x", "y")], list(x = cars$speed, y = cars$dist))
}

test_that("the curve is the prediction, however the one predictor enters", {
  withr::local_seed(1)
  expect_curve(ridge_fit(dist ~ speed, cars, c(0, 0.1, 10), degree = 4))
  expect_curve(ridge_fit(cars$speed, cars$dist, 0.1, kernel = kernel_rbf(1)))
  expect_curve(ridge_fit(dist ~ speed, cars, 0.1, kernel = kernel_rbf(1), landmarks = 50))
  expect_curve(ridge_fit(cars["speed"], cars$dist, 0.1))
  expect_curve(ridge_fit(dist ~ speed + I(speed^2), cars, 0.1))
  expect_curve(ridge_fit(dist ~ poly(speed, 3), cars, 0.1))
})

test_that("data that have changed since the fit are not drawn", {
  stops <- cars
  fit <- ridge_fit(dist ~ poly(speed, 3), stops, 0.1, subset = speed > 10)
  expect_identical(single_predictor(fit)$values, cars$speed[cars$speed > 10])
  stops$speed <- rev(stops$speed)
  expect_null(single_predictor(fit))
})

test_that("rows of weight 0 are absent, and dates label the axis", {
  days <- data.frame(day = as.Date("2020-01-01") + 0:9 * 400, y = c(1:9, NA))
  chart <- chart_of(ridge_fit(y ~ day, days, 0.1, weights = c(0, rep(1, 9))))
  expect_equal(chart$layers[[1]]$y, 2:9)
  expect_true("2024" %in% chart$x$ticks$text)
})

test_that("observed values stand against fitted ones, with the offset in both", {
  fit <- ridge_fit(mpg ~ wt + hp + offset(qsec), mtcars, 0.1, kernel = kernel_rbf())
  expected <- data.frame(fitted = unname(fitted(fit)), observed = mtcars$mpg)
  expect_equal(chart_of(fit)$data, expected)
})

test_that("classes get a calibration plot, which counts weights and trials", {
  withr::local_seed(1)
  x <- rnorm(400)
  y <- rbinom(400, 1, plogis(x))
  weights <- runif(400)
  cv <- ridge_cv(x, factor(y), folds = 3, weights = weights)
  held_out <- fitted(cv, held_out = TRUE)
  bins <- split(order(held_out), rep(1:10, each = 40))
  means <- function(v) unname(vapply(bins, function(i) weighted.mean(v[i], weights[i]), 0))
  shown <- layer_of(chart_of(cv, "residuals"), "Share")
  expect_equal(shown[c("x", "y")], list(x = means(held_out), y = means(y)))

  trials <- ridge_fit(c(1, 2, 3), cbind(c(1, 2, 6), c(3, 1, 1)), 0.1, family = "binomial")
  expect_equal(layer_of(chart_of(trials, "fitted"), "Share")$y, 9 / 14)

  two_values <- ridge_fit(rep(0:1, 200), factor(y), lambda = 0.1)
  expect_length(layer_of(chart_of(two_values, "fitted"), "Share")$x, 2)
  expect_null(legend_of(chart_of(ridge_fit(x, y, lambda = 0.1), "fitted")))
})

test_that("a bounded fit shows held-out predictions from folds, and leaves the RNG alone", {
  seed <- withr::with_seed(1, {
    chart <- chart_of(ridge_fit(mpg ~ wt + hp, mtcars, 0.1, lower = c(hp = 0)), "residuals")
    runif(1)
  })
  expect_identical(seed, withr::with_seed(1, runif(1)))
  cv <- ridge_cv(mpg ~ wt + hp, mtcars, 0.1, folds = rep_len(1:10, 32), lower = c(hp = 0))
  expect_equal(chart$data$held_out, unname(fitted(cv, held_out = TRUE)))
  expect_identical(chart$note, "From 10-fold cross-validation")
})
