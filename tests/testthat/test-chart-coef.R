test_that("the largest slopes per SD come first, with the intervals of confint()", {
  cv <- ridge_cv(mpg ~ ., mtcars, folds = "loo")
  per_sd <- coef(cv, "1se", standardized = TRUE)[-1]
  largest <- names(sort(-abs(per_sd)))[1:4]
  shown <- chart_of(cv, "coef", lambda = "1se", labels = 4)$data
  expect_identical(shown$term, largest)
  expect_equal(shown$estimate, unname(per_sd[largest]))
  limits <- confint(cv, largest, lambda = "1se")
  scale <- (per_sd / coef(cv, "1se")[-1])[largest]
  expect_equal(cbind(shown$lower, shown$upper), limits * scale, ignore_attr = TRUE)
  raw <- chart_of(cv, "coef", lambda = "1se", labels = largest, standardized = FALSE)$data
  expect_equal(cbind(raw$lower, raw$upper), limits, ignore_attr = TRUE)
})

test_that("a slim fit shows its slopes alone, and a plot with no meaning is refused", {
  fit <- ridge_fit(mpg ~ wt + hp, mtcars, 1)
  slim <- chart_of(ridge_slim(fit), "coef")
  expect_identical(slim$data$estimate, chart_of(fit, "coef")$data$estimate)
  expect_identical(slim$x$title, "Coefficient per SD")
  expect_refused(chart_of(fit, "coef", lambda = 1:2), "one penalty")
  expect_refused(chart_of(fit, "coef", labels = 0), "no coefficients")
  expect_refused(chart_of(update(fit, kernel = kernel_rbf()), "coef"), "kernel fit")
})
