# arrow's data frames have lazy (ALTREP) columns, which stay in its memory until R needs them.
skip_if_not_installed("arrow")

lazy_frame <- function(data) {
  file <- withr::local_tempfile()
  arrow::write_parquet(data, file)
  arrow::read_parquet(file, mmap = FALSE)
}

complete_data <- function(n = 60) {
  withr::local_seed(1)
  data.frame(y = rnorm(n), x = rnorm(n), w = runif(n), shift = rnorm(n), fold = c(1, 2, 3))
}

test_that("a row with NaN is dropped, in any role", {
  for (name in c("y", "x", "w", "shift")) {
    data <- complete_data()
    data[[name]][5] <- NaN
    fit <- function(data) coef(ridge_fit(y ~ x + offset(shift), data, 0.1, weights = w))
    expect_equal(fit(lazy_frame(data)), fit(data[-5, ]))
    expect_equal(fit(arrow::arrow_table(data)), fit(data[-5, ]))
  }
})

test_that("NaN gets the error that it would in an ordinary column", {
  calls <- expression(
    ridge_cv(y ~ x, d, folds = odd), ridge_cv(d$x, d$y, folds = d$odd),
    ridge_cv(d$x, d$y, folds = folds_kfold(2, groups = d$odd)),
    ridge_cv(d$x, d$y, folds = folds_kfold(2, strata = d$odd)),
    ridge_assess(d$x, d$y, outer = d$odd), ridge_moments(d$x, d$y, d$odd),
    ridge_fit(d$x, d$y, 1, weights = d$odd), ridge_fit(d$odd, d$y, 1), ridge_fit(d$x, d$odd, 1),
    ridge_fit(d$x, d$y, d$odd), ridge_fit(y ~ odd, d, 1, na.action = na.fail)
  )
  data <- transform(complete_data(), odd = replace(fold, 5, NaN))
  message_of <- function(call, d) {
    conditionMessage(expect_error(eval(call, list(d = d)), class = "ridgecv_error"))
  }
  for (call in calls) expect_identical(message_of(call, lazy_frame(data)), message_of(call, data))
  expect_error(ridge_cv(y ~ x, arrow::arrow_table(data), folds = odd), "NA in row 5")
})

test_that("a custom kernel may touch the lazy columns that the core is reading", {
  data <- complete_data(600)[c("y", "x")]
  # These are the only owners of their memory, which is soon reused once they let it go.
  fresh <- function() lapply(data, function(x) as.vector(arrow::Array$create(x + 0)))
  product <- function(x, z) (1 + tcrossprod(x, z))^2
  litter <- NULL
  touching <- kernel_custom(function(x, z) {
    if (is.null(litter) && nrow(x) < 600) { # Mercer's check, on every row, comes before the core.
      for (column in lazy) rlang::duplicate(column)
      for (pass in 1:2) gc()
      litter <<- lapply(1:2000, function(k) rep(1e6, 600))
    }
    product(x, z)
  })
  cv <- function(data, kernel) ridge_cv(y ~ x, data, 0.1, rep(1:2, 300), kernel = kernel)
  expected <- cv(data, kernel_custom(product))
  actual <- cv(lazy <- fresh(), touching)
  expect_equal(actual$curve, expected$curve)
  litter <- NULL
  expect_equal(predict(actual, lazy <- list2DF(fresh())), predict(expected, data))
})
