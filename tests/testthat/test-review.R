mixed <- mixed_data()
in_memory <- only(every_interface(), "^(fit|cv|assess|diagnose).(frame|formula)")

warning_of <- function(code) message_of(code, "ridgecv_warning")

test_that("an ID or an empty column is left out, and costs no row", {
  ids <- replace(paste0("row", 1:48), 1:30, NA)
  for (odd in list(ids, NA, NA_real_, NA_character_, factor(NA))) {
    data <- cbind(mixed[c("a", "y")], odd)
    expect_match(warning_of(fit <- ridge_fit(y ~ ., data, 1)), "odd .* left out")
    expect_close(predict(fit, mixed["a"]), fitted(fit))
    quietly(expect_read_as(in_memory, data, mixed["a"]))
  }
  data <- cbind(with_cell(mixed, "b", 1, NA), ids, empty = NA)
  expect_equal(nobs(quietly(ridge_fit(y ~ a + b:ids, data, 1))), 48)
  expect_equal(nobs(quietly(ridge_fit(y ~ ., data, 1, subset = 2:20))), 19)
  expect_refused(ridge_fit(y ~ a + empty, data, 1), "empty has the most")
})

test_that("losing most rows or predictions names the columns at fault", {
  data <- with_cell(with_cell(mixed, "a", 1:20, NA), "g", 21:25, NA)
  counts <- "25 of 48 .* a \\(20\\), g \\(5\\)"
  for (verb in c(ridge_cv, ridge_assess)) expect_match(warning_of(verb(y ~ a + g, data)), counts)
  expect_match(warning_of(ridge_fit(ridge_moments(y ~ a + g, data), 1)), "25 of 48")
  fit <- expect_silent(ridge_fit(y ~ a + g, data[-(1:2), ], 1))
  expect_match(warning_of(predict(fit, data, lambda = 1:2)), counts)
  expect_silent(predict(fit, data[-(1:2), ]))
  x <- as.matrix(mixed[1:2])
  fit <- ridge_fit(x, mixed$y, 1, degree = 2)
  x[1:30, 2] <- NA
  for (new in list(x, as_sparse(x), as.data.frame(x))) {
    expect_match(warning_of(predict(fit, new)), "30 of 48 .* in b \\(30\\)\\.")
  }
})

test_that("a column with a label for every value is named", {
  skip_if_not_installed("haven")
  data <- mixed[c("a", "y")]
  data$region <- haven::labelled(mixed$k, c(north = 1L, east = 2L, south = 3L, west = 4L))
  for_each(in_memory, function(run) expect_match(warning_of(run(data)), "region .*as_factor"))
  expect_match(warning_of(ridge_fit(data$region, data$y, 1)), "as_factor")
  expect_length(coef(expect_silent(ridge_fit(y ~ haven::as_factor(region), data, 1))), 5)
  expect_length(coef(expect_silent(ridge_fit(y ~ haven::zap_labels(region), data, 1))), 2)
  data$region <- haven::labelled(mixed$k, c(low = 1L, middle = 2L, high = 4L))
  expect_silent(ridge_fit(y ~ ., data, 1))
})

test_that("a predictor that equals the response is named", {
  data <- data.frame(a = mixed$a, copy = mixed$y, y = mixed$y)
  for_each(except(every_interface(), paste0(rowless_forms, "|parsnip|caret")), function(run) {
    expect_match(warning_of(run(data)), "copy equals the response")
  })
  expect_match(warning_of(ridge_fit(cbind(a, y) ~ copy, data, 1)), "copy equals")
  expect_match(warning_of(ridge_fit(y ~ a + stats::lag(y), data, 1)), "equals .* previous row")
  expect_match(warning_of(ridge_fit(y ~ stats::lag(a, -1), data, 1)), "does not move")
  expect_silent(ridge_fit(y ~ c(NA, head(y, -1)), data, 1))
  data$copy[40] <- 0
  expect_silent(ridge_fit(y ~ ., data, 1))
  expect_warning(ridge_fit(y ~ ., data, 1, weights = 1:48 != 40), "copy equals")
})

test_that("leave-one-out says when centring has leaked the rows", {
  set.seed(2)
  raw <- matrix(rnorm(20 * 200), 20)
  x <- round(scale(raw), 4)
  y <- drop(scale(rnorm(20)))
  for (folds in list("loo", 20)) {
    expect_match(warning_of(ridge_cv(x, y, 1e-3, folds, intercept = FALSE)), "centred")
  }
  expect_warning(ridge_cv(y ~ . - 1, data.frame(x, y), 1, "loo"), "centred")
  gram <- tcrossprod(x)
  expect_warning(
    ridge_cv(gram, y, 1, "loo", intercept = FALSE, kernel = kernel_precomputed()),
    "centred"
  )
  expect_gt(expect_silent(ridge_cv(x, y, 1e-3, "loo"))$curve$error, 0.5)
  expect_silent(ridge_cv(raw, y, 1, "loo", intercept = FALSE))
  expect_silent(ridge_cv(x[, 1:5], y, 1, "loo", intercept = FALSE))
})

test_that("a matrix with no columns fits the mean", {
  expect_equal(coef(ridge_fit(matrix(0, 5, 0), c(1, 2, 3, 4, 10), 1)), c(`(Intercept)` = 4))
})
