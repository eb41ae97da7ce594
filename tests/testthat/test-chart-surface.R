test_that("the contours are level sets of the loss and penalty, with the other slopes held", {
  x <- as.matrix(mtcars[c("wt", "hp", "disp")])
  weights <- rep_len(c(1, 2, 0, 3), 32)
  for (intercept in c(TRUE, FALSE)) for (standardize in c(TRUE, FALSE)) {
    fit <- ridge_fit(
      x, mtcars$mpg, 0.7,
      weights = weights, penalty_factor = c(2, 1, 0.5), intercept = intercept,
      standardize = standardize
    )
    slopes <- tail(coef(fit), 3)
    spread <- function(v) weighted.mean((v - intercept * weighted.mean(v, weights))^2, weights)
    loss <- function(wt, disp) spread(mtcars$mpg - x %*% c(wt, slopes[2], disp))
    squares <- if (standardize) apply(x, 2, spread) else rep(1, 3)
    penalty <- function(wt, disp) 2 * squares[[1]] * wt^2 + 0.5 * squares[[3]] * disp^2
    expect_level <- function(layer, f, level = f(layer$x[75], layer$y[75])) {
      near <- which(layer$group == 1)[50:100]
      expect_equal(mapply(f, layer$x[near], layer$y[near]), rep(level, 51), tolerance = 1e-7)
    }
    surface <- function(...) {
      chart_of(fit, "surface", terms = c("wt", "disp"), standardized = FALSE, ...)
    }
    expect_level(layer_of(surface(), "Loss"), loss)
    expect_level(layer_of(surface(), "Touching"), loss, loss(slopes[[1]], slopes[[3]]))
    expect_level(layer_of(surface(), "Constraint"), penalty, penalty(slopes[[1]], slopes[[3]]))
    objective <- function(wt, disp) loss(wt, disp) + 0.7 * penalty(wt, disp)
    expect_level(layer_of(surface(penalized = TRUE), "Loss + penalty"), objective)
  }
})

test_that("with two columns the path runs from the origin to the bottom", {
  fit <- ridge_fit(mpg ~ wt + hp, mtcars, max_sq_norm = 4)
  chart <- chart_of(fit, "surface")
  least_squares <- unname(coef(fit, 0, standardized = TRUE)[-1])
  expect_equal(unlist(tail(chart$data, 1), use.names = FALSE), c(0, least_squares))
  expect_lt(sum(abs(chart$data[1, c("x", "y")])), 0.1)
  expect_equal(with(layer_of(chart, "Bottom"), unname(c(x, y))), least_squares)
  expect_equal(with(layer_of(chart, "Constraint"), range(x^2 + y^2)), c(4, 4))
  expect_true(chart$equal)
})

test_that("the default pair has the largest slopes per SD", {
  chart <- chart_of(ridge_fit(mpg ~ drat + hp + gear + wt, mtcars, 0.01), "surface")
  expect_identical(chart$x$title, "Coefficient of hp (per SD)")
  expect_identical(chart$y$title, "Coefficient of wt (per SD)")
  expect_match(chart$note, "held at their fitted values")
})
