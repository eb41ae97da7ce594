# The formula's logic on a table that arrives in chunks. test-source-*.R test the engines.

local_stream <- function(data, rows = 13, envir = parent.frame()) {
  local_chunk_rows(rows, envir)
  local_source(data, "parquet", envir)
}

test_that("roles, subsets and missing values work as in memory", {
  set.seed(1)
  data <- late_level_data()
  data$a[c(14:26, 70)] <- NA
  data$w[40:52] <- 0
  table <- local_stream(data)
  expect_same <- function(...) {
    expected <- ridge_cv(data = data, ...)
    actual <- ridge_cv(data = table, ...)
    expect_same_cv(actual, expected)
    expect_identical(capture.output(actual), capture.output(expected))
    expect_equal(predict(actual, data[1:9, ]), predict(expected, data[1:9, ]), tolerance = 1e-9)
  }
  cutoff <- 0.2
  expect_same(formula = y ~ . - y2, folds = fold, weights = w)
  expect_same(formula = y ~ . - y2, folds = factor(fold), subset = b > cutoff, degree = 1:2)
  expect_same(formula = cbind(y, y2) ~ g * h + offset(b), folds = as.integer(day) %% 3)
  expect_same(formula = y ~ a + g, folds = "gcv", weights = sqrt(w), intercept = FALSE)
  expect_same(formula = y ~ a * h, folds = fold, contrasts = list(h = "contr.sum"))
  piped <- table |> ridge_fit(y ~ a + g, df = 2)
  expect_equal(coef(piped), coef(ridge_fit(y ~ a + g, data, df = 2)))
  expect_equal(ridge_diagnose(y ~ a + b + g, table), ridge_diagnose(y ~ a + b + g, data))
  expect_error(ridge_fit(y ~ a, table, 1, na.action = na.fail), "row 14", class = "ridgecv_error")
})

test_that("terms learn from all rows, though the rows are sorted", {
  skip_if_not_installed("splines")
  set.seed(2)
  data <- late_level_data()
  data <- data[order(data$a), ]
  data$b[1:13] <- NA
  table <- local_stream(data)
  k <- 3
  double <- function(x) 2 * x
  formulas <- list(
    y ~ poly(a, k) + g, y ~ splines::ns(b, df = 4) + splines::bs(a, df = 5),
    scale(y) ~ scale(a):h + I(double(a - mean(a))^2) + offset(a / max(a))
  )
  for (formula in formulas) {
    expected <- ridge_cv(formula, data, folds = fold, weights = w / sum(w), subset = y > min(y))
    actual <- ridge_cv(formula, table, folds = fold, weights = w / sum(w), subset = y > min(y))
    expect_same_cv(actual, expected)
    new <- data[c(20, 90), ]
    expect_equal(predict(actual, new), predict(expected, new), tolerance = 1e-9)
  }
})

test_that("only the columns in use are read, and only once", {
  set.seed(3)
  table <- local_stream(late_level_data())
  reads <- list()
  columns_read <- function(...) {
    reads <<- list()
    ridge_cv(data = table, ...)
    reads
  }
  note <- function(columns) reads <<- c(reads, list(columns))
  namespace <- asNamespace("ridgecv")
  suppressMessages(trace("scan_chunks", bquote(.(note)(columns)), print = FALSE, where = namespace))
  withr::defer(suppressMessages(untrace("scan_chunks", where = namespace)))
  expect_identical(columns_read(formula = y ~ log(b) * g, weights = w), list(c("b", "g", "w", "y")))
  expect_identical(columns_read(formula = y ~ poly(a, 2, raw = TRUE)), list(c("a", "y")))
  expect_identical(columns_read(formula = y ~ poly(a, 2) + b), list("a", c("a", "b", "y")))
})

test_that("a seed deals the same folds whatever the chunking", {
  set.seed(4)
  data <- late_level_data()
  data$a[20:30] <- NA
  deal <- function(seed, rows) {
    table <- local_stream(data, rows)
    set.seed(seed)
    ridge_cv(y ~ a + g, table, folds = 7)
  }
  cv <- deal(1, 1)
  expect_same_cv(deal(1, 50), cv, tolerance = 1e-12)
  expect_gt(max(abs(deal(2, 50)$fold_errors - cv$fold_errors)), 0.01)
  set.seed(1)
  expect_same_cv(ridge_cv(ridge_moments(y ~ a + g, data, folds = 7)), cv, tolerance = 1e-12)
})

test_that("summaries of tables merge with those of data frames", {
  set.seed(5)
  data <- late_level_data()
  table <- local_stream(data[1:70, ])
  moments <- c(
    ridge_moments(y ~ log(b) + g, table, folds = fold),
    ridge_moments(y ~ log(b) + g, data[71:120, ], folds = fold)
  )
  expect_same_cv(ridge_cv(moments), ridge_cv(y ~ log(b) + g, data, folds = fold))
  learnt <- ridge_moments(y ~ scale(b), table)
  expect_error(c(learnt, learnt), "has learnt from one table", class = "ridgecv_error")
})

test_that("an empty column, or an ID with missing values, costs no row", {
  set.seed(7)
  data <- transform(mtcars[c("mpg", "wt")], name = rownames(mtcars), X = NA, note = NA_character_)
  data$name[seq(1, 30, 3)] <- data$wt[2] <- NA
  table <- local_stream(data, 5)
  for (formula in c(mpg ~ ., mpg ~ wt + tolower(name))) {
    expected <- suppressWarnings(ridge_fit(formula, data, 0.1))
    warnings <- capture_warnings(actual <- ridge_fit(formula, table, 0.1))
    expect_length(warnings, 1 + identical(formula[[3]], quote(.)))
    expect_match(warnings, "left\\s+out")
    expect_identical(nobs(actual), 31L)
    expect_equal(predict(actual, data), predict(expected, data))
  }
  expect_error(ridge_fit(mpg ~ wt + X, table, 0.1), "X has the most", class = "ridgecv_error")
  expect_warning(ridge_fit(mpg ~ sqrt(wt), local_stream(data[c(2, 2, 2, 3, 4), ]), 1), "wt \\(3\\)")
})

test_that("64-bit labels keep their digits, though only some chunks have long ones", {
  skip_if_not_installed("bit64")
  ids <- bit64::as.integer64(c("100000", "7", "9007199254740993", "9007199254740992"))
  data <- data.frame(mtcars[c("mpg", "wt")], id = rep(ids, each = 8))
  table <- local_stream(data, 8)
  cv <- function(data) ridge_cv(mpg ~ wt, data, c(1, 0.1), folds = id)
  expect_same_cv(cv(table), cv(data))
  fit <- function(data) ridge_fit(mpg ~ factor(id), data, 0.1)
  expect_equal(unname(coef(fit(table))), unname(coef(fit(data))))
  expect_equal(expect_silent(predict(fit(table), data)), fitted(fit(data)))
})

test_that("text that holds numbers is to be converted in the formula, which gives the right fit", {
  data <- data.frame(y = mtcars$mpg, x = replace(as.character(mtcars$wt), 3, "NA"))
  table <- local_table(data, "RSQLite")
  local_chunk_rows(10)
  expect_error(ridge_fit(y ~ x, table, 0), "in the formula", class = "ridgecv_error")
  fit <- suppressWarnings(ridge_fit(y ~ as.numeric(x), table, 0))
  expect_equal(unname(coef(fit)), unname(coef(lm(mpg ~ wt, mtcars[-3, ]))))
})

test_that("what cannot be done a chunk at a time is refused", {
  set.seed(6)
  data <- late_level_data()
  data$b[100] <- Inf
  data$k <- replace(data$fold, 90, NA)
  table <- local_stream(data)
  outside <- data$w
  fit <- ridge_fit(y ~ a, table, 1)
  expect_refusals(
    ridge_cv(y ~ b, table),
    ridge_cv(y ~ a, table, folds = k),
    ridge_cv(y ~ a, table, folds = "loo"),
    ridge_cv(y ~ a, table, folds = "fold"),
    ridge_cv(y ~ a, table, folds = 500),
    ridge_cv(y ~ a, table, folds = data$fold),
    ridge_cv(y ~ a, table, folds = folds_kfold(groups = g)),
    ridge_cv(y ~ a, table, weights = outside),
    ridge_cv(y ~ a, table, subset = 1:10),
    ridge_cv(y ~ a, table, subset = a > 100),
    ridge_cv(y ~ a, table, loss = "mae"),
    ridge_cv(y ~ a, table, kernel = kernel_rbf(), landmarks = 10),
    ridge_cv(y ~ rank(a), table),
    ridge_cv(y ~ as.integer(h), table),
    ridge_cv(y ~ a, table, folds = match(g, unique(g))),
    ridge_cv(y ~ a, table, weights = ifelse(is.finite(b), 1, -1)),
    ridge_cv(y ~ I(a * outside), table),
    ridge_cv(y ~ a + outside, table),
    ridge_cv(y ~ aa, table),
    ridge_cv(yy ~ a, table),
    ridge_cv(y ~ . - aa, table),
    ridge_cv(table, "y"),
    predict(fit, table),
    residuals(fit)
  )
})
