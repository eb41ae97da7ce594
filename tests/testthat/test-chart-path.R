test_that("a fit at one penalty shows its whole path, with that penalty marked", {
  fit <- ridge_fit(mpg ~ wt + hp + disp, mtcars, 0.5)
  chart <- chart_of(fit)
  lambda <- unique(chart$data$lambda)
  expect_equal(chart$data$estimate, as.vector(t(coef(fit, lambda, standardized = TRUE)[-1, ])))
  expect_equal(range(chart$data$df), c(0, 3), tolerance = 0.01)
  expect_identical(layer_of(chart, "lambda = 0.5")$x, 0.5)
  expect_equal(chart$tags$y, chart$data$estimate[chart$data$lambda == min(lambda)])
  expect_identical(chart$tags$text, c("wt", "hp", "disp"))
  raw <- chart_of(fit, standardized = FALSE)
  expect_equal(raw$data$estimate, as.vector(t(coef(fit, lambda)[-1, ])))
})

test_that("the path reaches penalties outside the default grid", {
  chart <- chart_of(ridge_fit(mpg ~ wt + hp, mtcars, c(0, 1e9), standardize = FALSE))
  expect_equal(range(chart$data$lambda), c(0, 1e9))
  at_zero <- chart$data$estimate[chart$data$lambda == 0]
  expect_equal(at_zero, unname(coef(lm(mpg ~ wt + hp, mtcars))[-1]))
  expect_identical(layer_of(chart, "lambda = 0")$x, chart$x$zero_at)
})

test_that("the names follow their paths into a narrowed or reversed window", {
  fit <- ridge_fit(mpg ~ wt + hp + disp, mtcars, 10^(-8:4))
  for (xlim in list(c(1, 100), c(100, 1))) {
    tags <- tags_at_edge(reframe(chart_of(fit), list(xlim = xlim)))
    expect_equal(tags$y, unname(coef(fit, xlim[1], standardized = TRUE)[tags$text]))
  }
})

test_that("each response has its own path and choices", {
  cv <- ridge_cv(cbind(mpg, qsec) ~ wt + hp, mtcars, folds = "loo")
  alone <- ridge_cv(qsec ~ wt + hp, mtcars, folds = "loo")
  chart <- chart_of(cv, "path", response = "qsec")
  expect_equal(chart$data, chart_of(alone, "path")$data)
  expect_equal(layer_of(chart, "lambda_1se")$x, alone$lambda_1se)
})

test_that("thousands of columns become a few names, some lines and a band", {
  withr::local_seed(1)
  x <- matrix(rnorm(40 * 3000), 40)
  fit <- ridge_fit(x, 5 * x[, 77] + rnorm(40), 1)
  chart <- chart_of(fit)
  expect_identical(nrow(chart$tags), 12L)
  expect_identical(chart$tags$text[1], "x77")
  expect_identical(legend_of(chart)[1], "2,788 smaller paths")
  expect_lte(length(layer_field(chart$layers, "x")), 215 * 100)
  expect_identical(chart_of(fit, labels = c("x5", "x2"))$tags$text, c("x5", "x2"))
})

test_that("a slim fit has the same paths, for each of several responses", {
  cv <- ridge_cv(cbind(mpg, qsec) ~ wt + hp, mtcars, folds = "loo")
  for (model in list(cv, cv$fit, ridge_fit(cbind(mpg, qsec) ~ wt + hp, mtcars, c(0, 1)))) {
    for (response in list(NULL, "qsec")) {
      expect_equal(
        chart_of(ridge_slim(model), "path", response = response),
        chart_of(model, "path", response = response)
      )
    }
  }
})

test_that("paths are named by their size at the chosen penalty, and not at least squares", {
  withr::local_seed(1)
  x <- cbind(signal = rnorm(60), a = rnorm(60))
  x <- cbind(x, twin = x[, "a"] + rnorm(60) / 1000)
  fit <- ridge_fit(x, x[, "signal"] + rnorm(60), 0.1)
  expect_lt(abs(coef(fit, 0)[["signal"]]), abs(coef(fit, 0)[["twin"]]))
  expect_identical(chart_of(fit, "path", labels = 1)$tags$text, "signal")
})
