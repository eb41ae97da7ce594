ways <- every_interface()
frame_ways <- except(ways, "matrix|sparse")
models <- only(ways, "^(fit|cv)")
frame_models <- only(frame_ways, "^(fit|cv)")

five_coef <- c("(Intercept)" = 1.1515151515, a = 0.9191919192, b = -0.2525252525)
five_fitted <- drop(cbind(1, five$a, five$b) %*% five_coef)
mixed <- mixed_data()

level_columns <- function(x, name) {
  `colnames<-`(indicators(factor(x)), paste0(name, levels(factor(x))))
}

test_that("every interface gives the known answer", {
  expect_read_as(ways, five, five[1:2])
  for_each(models, function(run) expect_equal(coef(engine_of(run(five))), five_coef))
  for_each(only(ways, "^cv"), function(run) {
    expect_equal(run(five, folds = c(1, 1, 2, 2, 2))$curve$error, 3.7504573374)
  })
  for (verb in c(ridge_cv, ridge_assess, ridge_diagnose)) {
    results <- lapply(only(interfaces(verb), "formula|named"), function(run) {
      result <- withr::with_seed(1, run(mixed))
      unclass(result)[setdiff(names(result), c("call", "inputs", "fit"))]
    })
    expect_identical(results$named, results$formula)
  }
  expect_equal(coef(interfaces(ridge_fit)$named(five, lambda = 0.2)), five_coef)
  expect_equal(coef(ridge_fit(as.list(five[1:2]), five$y, 0.2)), five_coef)
  expect_equal(coef(ridge_fit(y ~ ., as.matrix(five), 0.2)), five_coef)
  expect_equal(coef(ridge_fit(y ~ ., list2env(five), 0.2)), five_coef)
  expect_equal(coef(with(five, ridge_fit(y ~ a + b, lambda = 0.2))), five_coef)
})

test_that("a tibble is a data frame", {
  skip_if_not_installed("tibble")
  expect_read_as(ways, tibble::as_tibble(five), five[1:2])
})

test_that("a data.table is a data frame, and may change in place after the fit", {
  skip_if_not_installed("data.table")
  data <- data.table::as.data.table(five)
  expect_read_as(ways, data, five[1:2])
  x <- data.table::as.data.table(five[1:2])
  fits <- list(ridge_fit(y ~ ., data, 0.2), ridge_fit(x, data$y, 0.2))
  data.table::set(data, 1L, c("b", "y"), list(100, 100))
  data.table::set(x, 1L, "b", 100)
  for (fit in fits) expect_close(residuals(fit), five$y - five_fitted)
  expect_error(ridge_fit(y ~ ., data[0, ], 1), "no rows", class = "ridgecv_error")
})

test_that("integers, logicals and one predictor work", {
  expect_read_as(ways, list2DF(lapply(five, as.integer)), five[1:2])
  flags <- data.frame(a = five$a > 2, b = five$b > 2.5 & five$b < 7, y = five$y)
  expect_read_as(ways, flags, flags[1:2])
  # Both packages take a logical response for classes.
  flags$y <- five$y > 2
  expect_read_as(except(ways, "parsnip|caret"), flags, flags[1:2])
  expect_read_as(ways, five[-2], five[1])
  expect_named(coef(ridge_fit(five$a, five$y, 0.2)), c("(Intercept)", "x"))
  expect_named(coef(ridge_fit(cbind(five$a, b = five$b), five$y, 1)), c("(Intercept)", "x1", "b"))
})

test_that("one row gives a fit", {
  for_each(except(only(ways, "^fit"), "caret"), function(run) { # caret wants two.
    expect_equal(unname(coef(engine_of(run(five[2, ])))), c(3, 0, 0))
    raw <- run(five[2, ], lambda = 1, intercept = FALSE, standardize = FALSE)
    expect_equal(coef(engine_of(raw)), c(a = 1, b = 0.5))
  })
})

test_that("a response of one column is a vector", {
  for (wrap in c(cbind, ts, array, I)) { # caret takes these for classes, and no table has them.
    expect_read_as(except(ways, "caret|streamed"), `$<-`(five, "y", wrap(five$y)), five[1:2])
  }
  expect_equal(coef(ridge_fit(five[1:2], five["y"], 0.2)), five_coef)
})

test_that("text is a factor, and logicals and dates count by value", {
  data <- data.frame(
    h = mixed$h, flag = mixed$a > 0, day = as.Date("2020-01-01") + mixed$k,
    time = as.POSIXct("2020-01-01", tz = "UTC") + round(1e5 * mixed$b), y = mixed$y
  )
  expect_read_as(frame_ways, data, cbind(level_columns(data$h, "h"), data.matrix(data[2:4])))
})

test_that("durations count in days, whatever their units", {
  data <- data.frame(span = as.difftime(mixed$k / 2, units = "hours"), y = mixed$y)
  expect_read_as(frame_ways, data, cbind(span = mixed$k / 48))
  in_minutes <- data
  units(in_minutes$span) <- "mins"
  for_each(frame_models, function(run) {
    expect_close(predicted(run(data), in_minutes), predicted(run(data), data))
  })
})

test_that("a matrix column is several columns", {
  data <- mixed["y"]
  data$m <- cbind(first = mixed$a, second = mixed$b)
  expect_read_as(except(frame_ways, "streamed"), data, cbind(mfirst = mixed$a, msecond = mixed$b))
})

test_that("integer64 counts by value, not by its bits", {
  skip_if_not_installed("bit64")
  data <- list2DF(lapply(five, bit64::as.integer64))
  # caret takes such a response for classes, and duckdb's driver writes the bits as doubles.
  expect_read_as(except(frame_ways, "caret|database"), data, five[1:2], five$y)
  expect_read_as(only(ways, "caret"), replace(data, "y", five["y"]), five[1:2])
  expect_equal(nobs(ridge_fit(y ~ ., with_cell(data, "a", 2, NA), 1)), 4)
  expect_equal(coef(ridge_fit(five[1:2], data["y"], 0.2)), five_coef)
})

test_that("odd and repeated names are kept", {
  expect_kept <- function(ways, ...) {
    x <- `colnames<-`(as.matrix(five[1:2]), c(...))
    expect_read_as(ways, stats::setNames(five, c(..., "y")), x)
  }
  expect_kept(ways, "a b", "\u00e9t\u00e9")
  expect_kept(ways, "`a`", "log(b)")
  # Other packages' tables cannot have these names.
  expect_kept(except(ways, optional_forms), "a", "a")
  expect_kept(except(ways, optional_forms), "..1", ".")
  spaced <- stats::setNames(five, c("a b", "b", "y"))
  expect_named(coef(ridge_fit(y ~ `a b`:b, spaced, 1)), c("(Intercept)", "a b:b"))
})

test_that("constant columns and responses, and idle levels, give a fit", {
  expect_read_as(ways, transform(five, c = 0.1), cbind(five[1:2], c = 0.1))
  idle <- transform(five, one = factor("only"), some = factor("s", c("r", "s", "t")))
  expect_read_as(frame_ways, idle, cbind(five[1:2], oneonly = 1, somes = 1))
  expect_read_as(ways, transform(five, y = 7), five[1:2])
  for_each(only(ways, "^cv"), function(run) {
    cv <- run(transform(five, y = 7, c = 1), lambda = NULL)
    expect_false(anyNA(cv$curve))
    expect_equal(predicted(cv, transform(five, c = 1)), rep(7, 5))
  })
})

test_that("a level that one fold alone has is 0 in that fold's training", {
  data <- with_cell(mixed[c("a", "h", "y")], "h", 1, "rare")
  expect_read_as(frame_ways, data, cbind(a = data$a, level_columns(data$h, "h")))
})

test_that("a formula drops incomplete rows with their weights and labels, and says so", {
  by_formula <- except(ways, "matrix|sparse|frame|xy|caret")
  # Two rows in a row, so that the others stay in the same folds.
  holed <- with_cell(with_cell(mixed[c("a", "g", "y")], "g", 3, NA), "y", 4, NA)
  x <- cbind(a = mixed$a, level_columns(mixed$g, "g"))
  expect_read_as(by_formula, holed, x[-(3:4), ], mixed$y[-(3:4)])

  data <- mixed
  data$a[2] <- data$g[5] <- data$h[9] <- data$y[11] <- data$w[20] <- data$k[2] <- NA
  expected <- ridge_cv(y ~ ., na.omit(data), weights = w, folds = k)
  for_each(only(by_formula, "^cv"), function(run) {
    cv <- run(data, lambda = NULL, weights = quote(w), folds = quote(k))
    expect_equal(cv$curve, expected$curve)
    expect_equal(coef(cv), coef(expected))
    expect_output(print(cv), "\\b5 .*(missing|dropped|incomplete)")
  })
})

test_that("newdata is matched by name, at any number of rows", {
  for_each(models, function(run) {
    model <- run(five)
    expect_close(predicted(model, data.frame(extra = "text", five[3:1])), five_fitted)
    expect_close(predicted(model, as.matrix(five[3:1])), five_fitted)
    expect_close(predicted(model, five[4, ]), five_fitted[4])
    expect_length(predicted(model, five[0, ]), 0)
    fit <- engine_of(model)
    expect_close(predict(fit, as_sparse(as.matrix(five[3:1]))), five_fitted)
    expect_close(predict(fit, c(b = 3, a = 4)), five_fitted[4])
    expect_equal(dim(predict(fit, five[0, ], lambda = 1:2)), c(0, 2))
  })
  for_each(only(models, "matrix|sparse|frame"), function(run) {
    expect_close(predict(run(five), cbind(five$a, five$b)), five_fitted)
  })
})

test_that("levels are matched by name", {
  data <- mixed[c("a", "g", "y")]
  for_each(frame_models, function(run) {
    model <- run(data)
    for (g in list(factor(data$g, c("z", "r", "p", "q")), as.character(data$g))) {
      expect_close(predicted(model, data.frame(a = data$a, g = g)), predicted(model, data))
    }
  })
  by_cylinders <- ridge_fit(mpg ~ cyl, transform(mtcars, cyl = factor(cyl)), 1)
  expect_equal(predict(by_cylinders, mtcars), fitted(by_cylinders))
})

test_that("NA in newdata gives NA in that row alone", {
  for_each(models, function(run) {
    new <- with_cell(with_cell(five, "a", 2, NA), "b", 4, NaN)
    expect_equal(predicted(run(five), new), replace(five_fitted, c(2, 4), NA))
    expect_equal(quietly(predicted(run(five), data.frame(a = 1, b = NA))), NA_real_)
  })
  new <- with_cell(with_cell(mixed[1:4, ], "g", 2, NA), "h", 3, NA)
  for_each(frame_models, function(run) expect_equal(which(is.na(predicted(run(mixed), new))), 2:3))
  expect_equal(which(is.na(predicted(ridge_fit(y ~ g:h + a:g, mixed, 1), new))), 2:3)
})

test_that("an unseen level is named, and its factor's columns are 0", {
  data <- mixed[c("a", "g", "y")]
  new <- data.frame(a = 2, g = "new")
  for_each(frame_models, function(run) {
    model <- run(data)
    expect_warning(prediction <- predicted(model, new), "\"new\"", class = "ridgecv_warning")
    expect_close(prediction, sum(coef(engine_of(model))[1:2] * 1:2))
  })
  fit <- ridge_fit(y ~ ., data, 1)
  expect_snapshot_output(writeLines(message_of(predict(fit, new), "ridgecv_warning")))
})

test_that("20,000 columns work in a formula, in predict() and in update()", {
  set.seed(3)
  x <- matrix(rnorm(12 * 20000), 12, dimnames = list(NULL, paste0("v", 1:20000)))
  data <- data.frame(x, y = rnorm(12))
  fit <- ridge_fit(y ~ ., data, 0.2)
  expect_equal(coef(fit), coef(ridge_fit(x, data$y, 0.2)))
  expect_close(predict(fit, rev(data)), cbind(1, x) %*% coef(fit))
  expect_read_as(only(ways, "^cv.formula"), data, x)
  smaller <- update(fit, . ~ . - v7)
  expect_equal(coef(smaller), coef(ridge_fit(x[, -7], data$y, 0.2)))
  expect_equal(coef(unserialize(serialize(smaller, NULL))), coef(smaller))
  expect_error(ridge_fit(y ~ .^3, data, 1), "memory", class = "ridgecv_error")
})

test_that("text with a different value in most rows is left out, with its likely cause", {
  columns <- list(id = paste0("row", 1:48), digits = 1:48)
  messages <- vapply(columns, function(text) {
    data <- cbind(mixed[c("a", "y")], odd = as.character(text))
    message <- message_of(fit <- ridge_fit(y ~ ., data, 1), "ridgecv_warning")
    expect_close(predict(fit, mixed["a"]), fitted(fit))
    message
  }, "")
  expect_snapshot_output(writeLines(messages))
  data <- cbind(mixed[c("a", "y")], odd = columns$id)
  for_each(frame_ways, function(run) {
    expect_identical(message_of(run(data), "ridgecv_warning"), messages[["id"]])
  })
  quietly(expect_read_as(frame_ways, data, mixed["a"]))
  many <- data.frame(id = paste0("row", 1:1e5), a = 1:1e5, y = 1:1e5 %% 7)
  expect_warning(expect_length(coef(ridge_fit(y ~ ., many, 1)), 2), "id")
})

test_that("huge, tiny and shifted values keep their digits", {
  for (size in c(1e150, 1e-150)) {
    scaled <- transform(five, a = a * size, b = b / size)
    expect_read_as(ways, five * size, five[1:2] * size)
    expect_read_as(ways, scaled, scaled[1:2])
    for_each(models, function(run) {
      expect_digits(coef(engine_of(run(five * size))), five_coef * c(size, 1, 1), 9)
      expect_digits(coef(engine_of(run(scaled))), five_coef * c(1, 1 / size, size), 9)
    })
  }
  for_each(models, function(run) {
    shifted <- engine_of(run(five + 1e9))
    expect_digits(coef(shifted)[-1], five_coef[-1], 9)
    # Doubles near 1e9 are 1.2e-7 apart.
    expect_close(predicted(shifted, five + 1e9) - 1e9, five_fitted, 1e-7)
  })
  expect_close(residuals(ridge_fit(y ~ ., five + 1e9, 0.2)), five$y - five_fitted, 1e-7)
  for_each(only(ways, "^cv"), function(run) {
    expect_digits(run(five + 1e9)$curve$error, run(five)$curve$error, 6)
  })
  for_each(only(ways, "^assess"), \(run) expect_digits(run(five + 1e9)$error, run(five)$error, 6))
  expect_read_as(only(ways, "^diagnose"), five + 1e9, five[1:2])
})

test_that("a fit refers to the caller's data without copying them", {
  data <- mixed_data()
  x <- as.matrix(data[1:2])
  expect_true(shares_memory(ridge_fit(x, data$y, 1)$problem$design$blocks[[1]], x))
  for (run in interfaces(ridge_fit, matrix = FALSE)) {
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
