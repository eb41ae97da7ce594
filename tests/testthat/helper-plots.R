# Opens a device that writes no file, until the calling test ends.
local_canvas <- function(width = 7, height = 5, env = parent.frame()) {
  grDevices::pdf(NULL, width, height)
  withr::defer(grDevices::dev.off(), env)
}

chart_of <- function(object, type = NULL, ...) model_chart(object, type, list(...))

legend_of <- function(chart) unname(layer_field(chart$layers, "label"))

layer_of <- function(chart, label) chart$layers[[which(vapply(chart$layers, has_label, NA, label))]]

has_label <- function(layer, label) isTRUE(startsWith(layer$label %||% "", label))

# Every string that `code` puts on the page.
drawn_text <- function(code) {
  file <- withr::local_tempfile()
  grDevices::pdf(file, 7, 5, compress = FALSE, useKerning = FALSE)
  tryCatch(code, finally = grDevices::dev.off())
  lines <- grep(") Tj$", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  trimws(gsub("\\", "", sub("^[^(]*[(](.*)[)] Tj$", "\\1", lines), fixed = TRUE))
}

raw_fit <- function(...) ridge_fit(..., intercept = FALSE, standardize = FALSE)

# Calls `check(object, ...)` for every type of plot, on ordinary and awkward models.
for_each_plot <- function(check) {
  withr::local_seed(1)
  labels <- rep_len(1:4, 32)
  cv <- ridge_cv(mpg ~ ., mtcars, folds = labels)
  several <- ridge_cv(cbind(mpg, qsec) ~ wt + hp, mtcars, degree = 1:2, folds = labels)
  check(cv, train = TRUE, folds = TRUE)
  types <- c("path", "coef", "fitted", "residuals", "surface")
  for (type in types) check(cv, type)
  for (type in c("error", "heatmap", types)) check(several, type)
  check(several, response = 2)
  for (lambda in list(0, 1, c(0, 1))) {
    check(ridge_cv(mpg ~ ., mtcars, lambda, folds = "gcv"), train = TRUE)
    tuned <- ridge_cv(dist ~ speed, cars, lambda, degree = 1:2)
    for (type in c("error", "heatmap")) check(tuned, type)
  }
  check(ridge_cv(mpg ~ wt + hp, mtcars, kernel = kernel_poly(1:2, scale = c(0.1, 1))))
  check(ridge_cv(mtcars[2:3], rep(3, 32)))
  check(ridge_cv(mpg ~ wt, mtcars, loss = function(y, p) abs(y - p) - 10))
  check(ridge_fit(dist ~ speed, cars, lambda = c(0, 10^(-5:2)), degree = 5))
  check(ridge_fit(Sepal.Length ~ Species, iris, lambda = 1), labels = 0)
  check(ridge_fit(mpg ~ wt + hp, mtcars, lambda = 1, penalty_factor = c(0, 0)))
  check(ridge_fit(mpg ~ wt + hp, mtcars, lambda = 1, penalty_factor = c(0, 1)), "surface")
  check(ridge_fit(mtcars[2:3], rep(3, 32), lambda = 1), "surface")
  check(ridge_fit(mtcars[1, 2:3], 3, lambda = 1))
  check(ridge_fit(2, 3, lambda = 1))
  check(ridge_diagnose(cbind(longley, twice = 2 * longley$GNP)))
  check(ridge_diagnose(rep(1, 4)))
}
