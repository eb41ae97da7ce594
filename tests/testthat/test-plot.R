test_that("every plot draws quietly, and leaves the settings of par() alone", {
  local_canvas()
  coordinates <- c("usr", "xaxp", "yaxp", "xlog", "ylog")
  settings <- function() par(setdiff(names(par(no.readonly = TRUE)), coordinates))
  before <- settings()
  for_each_plot(function(...) {
    expect_silent(shown <- withVisible(plot(...)))
    expect_false(shown$visible)
    expect_gt(nrow(shown$value), 0)
  })
  expect_identical(settings(), before)
})

test_that("the default type follows the model", {
  type_of <- function(object, ...) default_type(object, list(...))
  tuned <- ridge_cv(dist ~ speed, cars, degree = 1:2, folds = "loo")
  expect_identical(type_of(ridge_cv(dist ~ speed, cars, folds = "loo")), "error")
  expect_identical(type_of(tuned), "error")
  kernels <- ridge_cv(dist ~ speed, cars, kernel = kernel_rbf(1:2), folds = "loo")
  expect_identical(type_of(kernels), "heatmap")
  expect_identical(type_of(kernels, train = TRUE), "error")
  expect_identical(type_of(tuned$fit), "curve")
  expect_identical(type_of(ridge_fit(mpg ~ wt + hp, mtcars, 1)), "path")
  expect_identical(type_of(ridge_fit(mpg ~ factor(cyl), mtcars, 1)), "path")
  expect_identical(type_of(ridge_fit(mpg ~ wt + hp, mtcars, 1, kernel = kernel_rbf())), "fitted")
})

test_that("titles, legends and the top axis reach the page", {
  cv <- ridge_cv(mpg ~ ., mtcars, lambda = c(0, 0.1, 1, 10), folds = rep_len(1:4, 32))
  text <- drawn_text(plot(cv, main = "Cars", sub = "1974", ylab = "Loss"))
  wanted <- c("Cars", "1974", "Loss", "Penalty (lambda)", "Degrees of freedom", "0", "0.1")
  expect_identical(setdiff(c(wanted, paste("lambda_min =", cv$lambda_min)), text), character())
  expect_true(as.character(round(cv$curve$df[2], 1)) %in% text)
  expect_false("Mean squared error" %in% text)
  expect_false("Cross-validation" %in% drawn_text(plot(cv, legend = FALSE)))
  expect_false("0.1" %in% drawn_text(plot(cv, axes = FALSE)))
})

test_that("graphical arguments set the window and style the main layers", {
  local_canvas()
  cv <- ridge_cv(mpg ~ ., mtcars, folds = "loo")
  plot(cv, xlim = c(0.01, 10), ylim = c(5, 20), xaxs = "i", yaxs = "i", las = 2, bty = "l")
  expect_equal(par("usr"), c(-2, 1, 5, 20))
  plot(cv, log = "xy", col = 2, lty = 2, pch = "x", xlab = expression(lambda), main = quote(a^2))
  expect_true(par("ylog"))
  plot(cv, "path", xlim = c(100, 0.01), legend = "bottom")
  expect_gt(par("usr")[1], par("usr")[2])

  chart <- restyle(chart_of(cv, train = TRUE), list(col = "red", lwd = 5))
  expect_identical(layer_of(chart, "Cross")[c("colour", "lwd")], list(colour = "red", lwd = 5))
  expect_identical(layer_of(chart, "Training")$colour, ink$second)
  curves <- chart_of(ridge_fit(dist ~ speed, cars, c(1, 2)))
  expect_identical(layer_of(restyle(curves, list(col = 3:4)), "lambda = 2")$colour, 4L)
})

test_that("a plot that has no meaning is refused with the reason", {
  local_canvas()
  refused <- function(code, pattern) expect_error(code, pattern, class = "ridgecv_error")
  fit <- ridge_fit(mpg ~ wt + hp, mtcars, 1)
  cv <- ridge_cv(mpg ~ wt + hp, mtcars, folds = "loo")
  refused(plot(fit, "pie"), "type")
  refused(plot(fit, "error"), "ridge_cv")
  refused(plot(fit, train = TRUE), "no option")
  refused(plot(fit, lamda = 2), "lamda")
  refused(plot(fit, "path", 2), "Name the arguments")
  refused(plot(fit, legend = "middle"), "legend")
  refused(plot(fit, log = "xy"), "logarithmic")
  refused(plot(fit, "curve"), "one numeric predictor")
  refused(plot(fit, labels = "weight"), "weight")
  refused(plot(fit, response = "qsec"), "qsec")
  refused(plot(fit, "surface", terms = c("wt", "wt")), "two different")
  refused(plot(fit, "surface", lambda = 1:2), "one penalty")
  refused(plot(update(fit, kernel = kernel_rbf()), "path"), "kernel")
  refused(plot(cv, folds = TRUE), "each fold")
  refused(plot(cv, "heatmap"), "tuned")
})

test_that("a slim fit shows its paths, and says when a plot needs the rows", {
  local_canvas()
  fit <- ridge_fit(dist ~ speed, cars, 1)
  expect_equal(plot(ridge_slim(fit)), plot(fit, "path"))
  cv <- ridge_cv(mpg ~ wt + hp, mtcars, folds = "loo")
  expect_identical(plot(ridge_slim(cv)), cv$curve)
  expect_error(plot(ridge_slim(fit), "curve"), "training rows", class = "ridgecv_error")
  for (type in c("fitted", "residuals", "surface")) {
    expect_error(plot(ridge_slim(cv), type), "training rows", class = "ridgecv_error")
  }
})

test_that("sparse data plot as dense data do, and an estimated df is marked", {
  skip_if_not_installed("Matrix")
  local_canvas()
  x <- as.matrix(mtcars[c("wt", "am", "vs")])
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  for (type in c("path", "coef", "fitted", "residuals", "surface")) {
    shown <- function(x) plot(ridge_fit(x, mtcars$mpg, 1), type)
    expect_equal(shown(sparse), shown(x))
  }
  expect_equal(ridge_diagnose(sparse), ridge_diagnose(x))

  withr::local_seed(1)
  large <- ridge_fit(Matrix::rsparsematrix(6000, 2100, 0.003), rnorm(6000), 1)
  expect_identical(chart_of(large)$top$title, "Degrees of freedom (estimated)")
  expect_gt(min(plot(large, "surface")$lambda), 0)
})

test_that("tags keep their order, stay inside and never overlap", {
  tags <- data.frame(x = 1, y = c(10, 9.99, 0, 0.01, 0.02, 5), text = letters[1:6])
  chart <- list(x = chart_axis("", 1:2), y = chart_axis("", c(0, 10)), tags = tags)
  placed <- place_tags(chart, 0.1)
  expect_identical(placed$text, c("c", "d", "e", "f", "b", "a"))
  expect_equal(placed$text_y, c(0, 1, 2, 5, 9, 10))
  expect_setequal(place_tags(chart, 0.4)$text, c("a", "b", "c"))
})

test_that("tags shrink until the longest fits beside a narrow plot", {
  cv <- ridge_cv(mpg ~ ., mtcars, folds = "loo", penalty_groups = rep(c(strrep("W", 30), "b"), 5))
  file <- withr::local_tempfile()
  withr::with_pdf(file, width = 5, compress = FALSE, useKerning = FALSE, {
    plot(cv, type = "groups")
    frame_starts <- 72 * par("mai")[2]
  })
  tag <- grep("(WWW", readLines(file, warn = FALSE), value = TRUE, fixed = TRUE, useBytes = TRUE)
  tag_starts <- as.numeric(sub(".* (\\S+) \\S+ Tm.*", "\\1", tag))
  expect_gt(tag_starts, frame_starts - 10) # This device rounds sizes to whole points.
})
