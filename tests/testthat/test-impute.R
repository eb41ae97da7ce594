mixed <- mixed_data()
holed <- with_cell(with_cell(with_cell(mixed, "a", c(2, 9, 30), NA), "b", 9:12, NaN), "g", 5:8, NA)
in_memory <- except(every_interface(), paste0(optional_forms, "|merged|diagnose"))

filled <- function(x, w = rep(1, length(x))) {
  replace(x, is.na(x), weighted.mean(x, w, na.rm = TRUE))
}

test_that("every interface fills in the means, and flags them", {
  data <- holed[c("a", "b", "y")]
  x <- cbind(a = filled(data$a), b = filled(data$b))
  expect_read_as(in_memory, data, x, impute = "mean")
  flags <- cbind(a_missing = is.na(data$a), b_missing = is.na(data$b))
  expect_read_as(in_memory, data, cbind(x, flags), impute = "flag")
  levels <- `colnames<-`(indicators(addNA(holed$g)), c("gp", "gq", "gr", "gNA"))
  for (g in list(holed$g, as.character(holed$g))) {
    expect_read_as(
      except(in_memory, "matrix|sparse"), cbind(data, g), cbind(x, levels, flags),
      impute = "flag"
    )
  }
})

test_that("the means are weighted, and come from the rows that are fitted", {
  data <- with_cell(with_cell(holed, "y", 1, NA), "w", 2:3, 0)
  data$a[3] <- Inf
  own <- data[4:40, ]
  own[c("a", "b")] <- lapply(own[c("a", "b")], filled, own$w)
  for (formula in c(y ~ a * b, y ~ a + log(b))) {
    fit <- ridge_fit(formula, data, 0.1, weights = w, subset = 1:40, impute = "mean")
    expect_equal(coef(fit), coef(ridge_fit(formula, own, 0.1, weights = w)))
    expect_equal(nobs(fit), 37)
  }
  x <- as.matrix(data[2:40, c("a", "b")])
  for (x in list(x, as_sparse(x))) {
    fit <- ridge_fit(x, data$y[2:40], 0.1, weights = data$w[2:40], impute = "mean")
    expect_close(coef(fit), oracle_coef(own[c("a", "b")], own$y, 0.1, weights = own$w))
  }
})

test_that("terms, powers and kernels see the filled columns", {
  holed$h <- factor(holed$h)
  whole <- transform(holed, a = filled(a), b = filled(b), g = addNA(g))
  formulas <- c(
    y ~ poly(a, 2) + splines::ns(b, 3), y ~ I(a - mean(a)):g + scale(b), y ~ cbind(a, b) + g:h,
    y ~ I(as.numeric(h) * a)
  )
  for (formula in formulas) {
    fit <- ridge_fit(formula, holed, 0.1, impute = "mean")
    expect_equal(coef(fit), coef(ridge_fit(formula, whole, 0.1)))
    for (rows in list(1:48, 9)) expect_equal(predict(fit, holed[rows, ]), fitted(fit)[rows])
  }
  whole[c("a_missing", "b_missing")] <- is.na(holed[c("a", "b")])
  for (options in list(list(degree = 1:2), list(kernel = kernel_rbf(1)))) {
    run <- function(...) with_options(ridge_cv, options, ..., lambda = 0.1, folds = mixed$k)
    cv <- run(y ~ exp(a) + b, holed, impute = "flag")
    expected <- run(y ~ exp(a) + b + b_missing + a_missing, whole)
    expect_equal(cv$curve, expected$curve)
    expect_equal(predict(ridge_slim(cv), holed), fitted(expected))
  }
})

test_that("a term that deals with missing values sees them", {
  data <- with_cell(holed, "k", 1:3, NA)
  fit <- ridge_fit(y ~ is.na(a) + factor(k), data, 1, impute = "flag")
  expect_equal(fitted(fit), fitted(ridge_fit(y ~ is.na(a) + addNA(k), data, 1)))
  expect_equal(predict(fit, data), fitted(fit))
})

test_that("new rows get the means of training, in columns that were complete too", {
  new <- data.frame(a = NA, b = 1, day = NA, g = NA)
  data <- transform(mixed, day = as.Date("2020-01-01") + k)
  fit <- ridge_fit(y ~ a + log(b) + day + g, data, 1, impute = "flag")
  expected <- sum(coef(fit)[1:4] * c(1, mean(data$a), 0, mean(as.numeric(data$day))))
  expect_close(expect_silent(predict(fit, new)), expected)
  expect_false(anyNA(predict(fit, new, interval = "prediction")))
  fit <- ridge_fit(as.matrix(holed[1:2]), holed$y, 1, impute = "flag")
  expect_close(predict(fit, c(b = NA, a = NA)), predict(fit, holed[9, ]))
  expect_equal(colnames(predict(fit, holed, type = "terms")), names(coef(fit))[-1])
  expect_length(predict(fit, holed[0, ]), 0)
})

test_that("a constant or empty column gets no slope", {
  x <- cbind(a = mixed$a, constant = replace(rep(0.1, 48), 1:5, NA), empty = NA)
  fit <- ridge_fit(x, mixed$y, 0.1, weights = mixed$w, impute = "mean")
  expect_identical(unname(coef(fit)[3:4]), c(0, 0))
})

test_that("what cannot be imputed is refused", {
  expect_refused(ridge_fit(y ~ a, holed, 1, impute = TRUE), '"mean" or "flag"')
  expect_refused(ridge_fit(ridge_moments(y ~ a, holed), 1, impute = "mean"), "needs the rows")
  expect_refused(ridge_fit(mixed$b, holed$a, 1, impute = "mean"), "`y` has NA in row 2")
  expect_refused(ridge_fit(replace(holed$a, 4, Inf), mixed$y, 1, impute = "mean"), "Inf in row 4")
  kernel <- kernel_precomputed()
  expect_refused(ridge_fit(diag(5), five$y, 1, kernel = kernel, impute = "mean"), "no meaning")
})

test_that("the curve of an imputed predictor is drawn at its filled values", {
  fit <- ridge_fit(y ~ poly(a, 2), holed, 1, impute = "mean")
  expect_equal(single_predictor(fit)$values, filled(holed$a))
})
