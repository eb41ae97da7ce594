test_that("every plot renders with ggplot2, from the numbers of the base version", {
  skip_if_not_installed("ggplot2", "3.4.0")
  local_canvas()
  for_each_plot(function(...) {
    expect_silent(print(figure <- ggplot2::autoplot(...)))
    expect_identical(figure$data, plot(...))
  })
})

test_that("the layers hold the curve and its marks", {
  skip_if_not_installed("ggplot2", "3.4.0")
  cv <- ridge_cv(mpg ~ ., mtcars, folds = "loo")
  figure <- ggplot2::autoplot(cv)
  layers <- ggplot2::ggplot_build(figure)$data
  expect_equal(10^layers[[2]]$x, penalty_positions(cv$curve$lambda))
  expect_equal(layers[[2]]$y, cv$curve$error)
  expect_equal(10^layer_field(layers, "xintercept"), c(cv$lambda_min, cv$lambda_1se))
  expect_true(all(c("Degrees of freedom", "Mean squared error") %in% drawn_text(print(figure))))
  expect_true(all(c("wt", "carb") %in% drawn_text(print(ggplot2::autoplot(cv, "path")))))
  expect_error(ggplot2::autoplot(cv, main = "Cars"), "main", class = "ridgecv_error")
})

test_that("the plot of a diagnosis takes no options", {
  skip_if_not_installed("ggplot2", "3.4.0")
  expect_refused(ggplot2::autoplot(ridge_diagnose(five), "path"), "has no options")
})

test_that("the legend leaves the width to long names", {
  skip_if_not_installed("ggplot2", "3.4.0")
  place <- function(x) ggplot2::autoplot(ridge_fit(x, mtcars$mpg, 1), "path")$theme$legend.position
  expect_null(place(mtcars[c("wt", "hp")]))
  expect_identical(place(cbind(weight_in_thousands_of_pounds = mtcars$wt, mtcars$hp)), "bottom")
})
