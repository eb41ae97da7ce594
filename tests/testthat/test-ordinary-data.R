fits <- interfaces(ridge_fit)
frame_fits <- interfaces(ridge_fit, matrix = FALSE)
five_coef <- c("(Intercept)" = 1.1515151515, a = 0.9191919192, b = -0.2525252525)

test_that("every interface gives the known answer", {
  for (run in fits) expect_equal(coef(run(five, lambda = 0.2)), five_coef)
  for (run in interfaces(ridge_cv)) {
    expect_equal(run(five, lambda = 0.2, folds = c(1, 1, 2, 2, 2))$curve$error, 3.7504573374)
  }
  expect_equal(coef(ridge_fit(as.list(five[1:2]), five$y, 0.2)), five_coef)
  expect_equal(coef(ridge_fit(y ~ ., as.matrix(five), 0.2)), five_coef)
  expect_equal(coef(ridge_fit(y ~ ., list2env(five), 0.2)), five_coef)
  expect_equal(coef(with(five, ridge_fit(y ~ a + b, lambda = 0.2))), five_coef)
})

test_that("a tibble is a data frame", {
  skip_if_not_installed("tibble")
  data <- tibble::as_tibble(five)
  for (run in fits) {
    fit <- run(data, lambda = 0.2)
    expect_equal(coef(fit), five_coef)
    expect_close(predict(fit, data[3:1]), cbind(1, five$a, five$b) %*% five_coef)
  }
})

test_that("a data.table may change in place after the fit", {
  skip_if_not_installed("data.table")
  data <- data.table::as.data.table(five)
  x <- data.table::as.data.table(five[1:2])
  models <- list(ridge_fit(y ~ ., data, 0.2), ridge_fit(x, data$y, 0.2))
  for (fit in models) expect_close(predict(fit, data), cbind(1, five$a, five$b) %*% five_coef)
  data.table::set(data, 1L, c("b", "y"), list(100, 100))
  data.table::set(x, 1L, "b", 100)
  for (fit in models) {
    expect_close(residuals(fit), five$y - cbind(1, five$a, five$b) %*% five_coef)
  }
  expect_error(ridge_fit(y ~ ., data[0, ], 1), "no rows", class = "ridgecv_error")
})

test_that("integers, logicals, one predictor and one row work", {
  counts <- data.frame(a = 1:5, b = as.integer(five$b), y = as.integer(five$y))
  flags <- data.frame(a = five$a > 2, b = five$b > 2.5 & five$b < 7, y = five$y > 2)
  for (run in fits) {
    expect_equal(coef(run(counts, lambda = 0.2)), five_coef)
    expect_close(coef(run(flags, lambda = 0.2)), oracle_coef(flags[1:2] + 0, flags$y + 0, 0.2))
    expect_close(coef(run(five[-2], lambda = 0.2)), oracle_coef(five$a, five$y, 0.2))
    expect_equal(unname(coef(run(five[2, ], lambda = 0.2))), c(3, 0, 0))
    raw <- run(five[2, ], lambda = 1, intercept = FALSE, standardize = FALSE)
    expect_equal(coef(raw), c(a = 1, b = 0.5))
  }
  expect_named(coef(ridge_fit(five$a, five$y, 0.2)), c("(Intercept)", "x"))
  expect_named(coef(ridge_fit(cbind(five$a, b = five$b), five$y, 1)), c("(Intercept)", "x1", "b"))
})

test_that("a response of one column is a vector", {
  for (wrap in c(cbind, ts, array, I)) {
    data <- five
    data$y <- wrap(five$y)
    for (run in fits) expect_equal(coef(run(data, lambda = 0.2)), five_coef)
  }
  expect_equal(coef(ridge_fit(five[1:2], five["y"], 0.2)), five_coef)
})

test_that("text is a factor, and dates, durations and matrix columns count by value", {
  base <- mixed_data()
  data <- data.frame(
    h = base$h, flag = base$a > 0, day = as.Date("2020-01-01") + base$k,
    time = as.POSIXct("2020-01-01", tz = "UTC") + 1e5 * base$b,
    span = as.difftime(base$w, units = "hours"), y = base$y
  )
  data$m <- cbind(first = base$a, second = base$b^2)
  x <- cbind(
    indicators(factor(data$h)), data$flag, as.numeric(data$day), as.numeric(data$time),
    base$w / 24, data$m
  )
  new <- data[48:1, ]
  units(new$span) <- "mins"
  for (run in frame_fits) {
    fit <- run(data, lambda = 0.1)
    expect_digits(coef(fit), oracle_coef(x, data$y, 0.1), 7)
    expect_named(coef(fit)[-1], c("hu", "hv", "flag", "day", "time", "span", "mfirst", "msecond"))
    expect_close(predict(fit, new), rev(fitted(fit)))
  }
})

test_that("integer64 counts by value, not by its bits", {
  skip_if_not_installed("bit64")
  data <- five
  data[] <- lapply(five, bit64::as.integer64)
  for (run in frame_fits) {
    fit <- run(data, lambda = 0.2)
    expect_equal(coef(fit), five_coef)
    expect_equal(predict(fit, data), predict(fit, five))
  }
  expect_equal(nobs(ridge_fit(y ~ ., with_cell(data, "a", 2, NA), 1)), 4)
  expect_equal(coef(ridge_fit(five[1:2], data["y"], 0.2)), five_coef)
})

test_that("odd and repeated names are kept", {
  for (names in list(c("a b", "\u00e9t\u00e9"), c("`a`", "log(b)"), c("a", "a"), c("..1", "."))) {
    data <- stats::setNames(five, c(names, "y"))
    for (run in fits) {
      fit <- run(data, lambda = 0.2)
      expect_equal(coef(fit), stats::setNames(five_coef, c("(Intercept)", names)))
      expect_close(predict(fit, data), cbind(1, five$a, five$b) %*% five_coef)
    }
  }
  spaced <- stats::setNames(five, c("a b", "b", "y"))
  expect_named(coef(ridge_fit(y ~ `a b`:b, spaced, 1)), c("(Intercept)", "a b:b"))
})

test_that("constant columns and responses, and idle levels, give a fit", {
  idle <- transform(five, one = factor("only"), some = factor("s", c("r", "s", "t")))
  for (run in fits) {
    expect_equal(coef(run(transform(five, c = 0.1), lambda = 0.2)), c(five_coef, c = 0))
    expect_equal(unname(coef(run(transform(five, y = 7), lambda = 0.2))), c(7, 0, 0))
  }
  for (run in frame_fits) {
    expect_equal(coef(run(idle, lambda = 0.2)), c(five_coef, oneonly = 0, somes = 0))
  }
  for (run in interfaces(ridge_cv)) {
    cv <- run(transform(five, y = 7, c = 1), folds = c(1, 1, 2, 2, 2))
    expect_false(anyNA(cv$curve))
    expect_equal(unname(fitted(cv)), rep(7, 5))
  }
})

test_that("a level that one fold alone has is 0 in that fold's training", {
  data <- with_cell(mixed_data()[c("a", "h", "y")], "h", 1, "rare")
  labels <- rep_len(1:4, 48)
  x <- cbind(data$a, indicators(factor(data$h)))
  for (run in interfaces(ridge_cv, matrix = FALSE)) {
    expect_close(
      run(data, lambda = c(1, 0.01), folds = labels)$curve$error,
      oracle_cv(x, data$y, c(1, 0.01), label_splits(labels))$error
    )
  }
})

test_that("a formula drops incomplete rows with their weights and labels, and says so", {
  data <- mixed_data()
  data$a[2] <- data$g[5] <- data$h[9] <- data$y[11] <- data$w[20] <- data$k[2] <- NA
  expected <- ridge_cv(y ~ ., na.omit(data), weights = w, folds = k)
  for (run in formula_interfaces(ridge_cv)) {
    cv <- run(data, weights = w, folds = k)
    expect_equal(cv$curve, expected$curve)
    expect_equal(fitted(cv), fitted(expected))
    expect_output(print(cv), "\\b5 .*(missing|dropped|incomplete)")
  }
})

test_that("newdata is matched by name, at any number of rows", {
  expected <- drop(cbind(1, five$a, five$b) %*% five_coef)
  for (run in fits) {
    fit <- run(five, lambda = 0.2)
    expect_close(predict(fit, data.frame(extra = "text", five[3:1])), expected)
    expect_close(predict(fit, as.matrix(five[3:1])), expected)
    expect_close(predict(fit, five[4, ]), expected[4])
    expect_close(predict(fit, c(b = 3, a = 4)), expected[4])
    expect_length(predict(fit, five[0, ]), 0)
    expect_equal(dim(predict(fit, five[0, ], lambda = 1:2)), c(0, 2))
  }
  for (run in fits[c("matrix", "frame")]) {
    expect_close(predict(run(five, lambda = 0.2), cbind(five$a, five$b)), expected)
  }
})

test_that("levels are matched by name", {
  data <- mixed_data()[c("a", "g", "y")]
  for (run in frame_fits) {
    fit <- run(data, lambda = 0.2)
    for (g in list(factor(data$g, c("z", "r", "p", "q")), as.character(data$g))) {
      expect_close(predict(fit, data.frame(a = data$a, g = g)), fitted(fit))
    }
  }
  by_cylinders <- ridge_fit(mpg ~ cyl, transform(mtcars, cyl = factor(cyl)), 1)
  expect_equal(predict(by_cylinders, mtcars), fitted(by_cylinders))
})

test_that("NA in newdata gives NA in that row alone", {
  for (run in fits) {
    fit <- run(five, lambda = 0.2)
    new <- with_cell(with_cell(five, "a", 2, NA), "b", 4, NaN)
    expect_equal(unname(predict(fit, new)), replace(unname(fitted(fit)), c(2, 4), NA))
    expect_equal(unname(predict(fit, data.frame(a = 1, b = NA))), NA_real_)
  }
  data <- mixed_data()
  new <- with_cell(with_cell(data[1:4, ], "g", 2, NA), "h", 3, NA)
  for (run in frame_fits) expect_equal(which(is.na(unname(predict(run(data, 1), new)))), 2:3)
  expect_equal(which(is.na(unname(predict(ridge_fit(y ~ g:h + a:g, data, 1), new)))), 2:3)
})

test_that("an unseen level is named, and its factor's columns are 0", {
  data <- mixed_data()[c("a", "g", "y")]
  new <- data.frame(a = 2, g = "new")
  for (run in frame_fits) {
    fit <- run(data, lambda = 0.2)
    expect_warning(prediction <- predict(fit, new), "\"new\"", class = "ridgecv_warning")
    expect_close(prediction, sum(coef(fit)[1:2] * 1:2))
  }
  expect_snapshot_output(writeLines(message_of(predict(fit, new), "ridgecv_warning")))
})

test_that("20,000 columns work in a formula, in predict() and in update()", {
  set.seed(3)
  x <- matrix(rnorm(12 * 20000), 12, dimnames = list(NULL, paste0("v", 1:20000)))
  data <- data.frame(x, y = rnorm(12))
  fit <- ridge_fit(y ~ ., data, 1)
  expect_equal(coef(fit), coef(ridge_fit(x, data$y, 1)))
  expect_close(predict(fit, rev(data)), cbind(1, x) %*% coef(fit))
  smaller <- update(fit, . ~ . - v7)
  expect_equal(coef(smaller), coef(ridge_fit(x[, -7], data$y, 1)))
  expect_equal(coef(unserialize(serialize(smaller, NULL))), coef(smaller))
  expect_error(ridge_fit(y ~ .^3, data, 1), "memory", class = "ridgecv_error")
})

test_that("text with a different value in most rows is left out, with its likely cause", {
  data <- mixed_data()[c("a", "y")]
  columns <- list(
    id = paste0("row", 1:48), comma = paste0(1:48, ",5"), marked = c("n/a", 1:47), digits = 1:48
  )
  messages <- vapply(columns, function(text) {
    with_text <- cbind(data, odd = as.character(text))
    for (run in frame_fits) {
      message <- message_of(fit <- run(with_text, lambda = 1), "ridgecv_warning")
      expect_equal(coef(fit), coef(run(data, lambda = 1)))
      expect_close(predict(fit, data), fitted(fit))
    }
    message
  }, "")
  expect_snapshot_output(writeLines(messages))
  many <- data.frame(id = paste0("row", 1:1e5), a = 1:1e5, y = 1:1e5 %% 7)
  expect_warning(expect_length(coef(ridge_fit(y ~ ., many, 1)), 2), "id")
})

test_that("huge, tiny and shifted values keep their digits", {
  for (run in fits) {
    for (size in c(1e150, 1e-150)) {
      expect_digits(coef(run(five * size, lambda = 0.2)), five_coef * c(size, 1, 1), 9)
      scaled <- transform(five, a = a * size, b = b / size)
      expect_digits(coef(run(scaled, lambda = 0.2)), five_coef * c(1, 1 / size, size), 9)
    }
    shifted <- run(five + 1e9, lambda = 0.2)
    expect_digits(coef(shifted)[-1], five_coef[-1], 9)
    # Doubles near 1e9 are 1.2e-7 apart.
    expect_close(residuals(shifted), residuals(run(five, lambda = 0.2)), 1e-7)
  }
})

test_that("a fit refers to the caller's data without copying them", {
  data <- mixed_data()
  x <- as.matrix(data[1:2])
  expect_true(shares_memory(ridge_fit(x, data$y, 1)$problem$design$blocks[[1]], x))
  for (run in frame_fits) {
    problem <- run(data, lambda = 1)$problem
    for (j in 1:3) expect_true(shares_memory(problem$design$blocks[[j]], data[[j]]))
    expect_true(shares_memory(problem$y, data$y))
  }
})

test_that("a saved fit predicts the same, at new penalties too", {
  data <- mixed_data()
  cv <- ridge_cv(y ~ poly(a, 2) * g + offset(b), data, weights = w, folds = k)
  file <- withr::local_tempfile()
  saveRDS(cv, file)
  expect_identical(predict(readRDS(file), data), predict(cv, data))
  expect_identical(predict(readRDS(file), data, lambda = 3), predict(cv, data, lambda = 3))
})
