mixed <- mixed_data()
data <- mixed[c("a", "b", "y")]
x <- as.matrix(data[1:2])
shift <- 3 * mixed$w

test_that("an offset is taken from the response, and added to the prediction", {
  coefficients <- oracle_coef(x, data$y - shift, 0.2)
  error <- oracle_cv(x, data$y - shift, 0.2, label_splits(two_folds(data)))$error
  for_each(except(every_interface(), paste0(optional_forms, "|merged|diagnose")), function(run) {
    result <- run(data, offset = shift)
    if (inherits(result, "ridgecv_assessment")) return(expect_equal(result$error, error))
    if (inherits(result, "ridgecv_cv")) expect_equal(result$curve$error, error)
    expect_close(coef(result), coefficients)
    expect_close(fitted(result), cbind(1, x) %*% coefficients + shift)
    expect_close(predict(result, data, offset = -shift), fitted(result) - 2 * shift)
    expect_equal(predict(result, data, type = "terms"), predict(result, type = "terms"))
    expect_refused(predict(ridge_slim(result), data), "new rows need one")
  })
})

test_that("an offset is looked up in the data, and its column leaves the dot", {
  data$w <- mixed$w
  data$a[4] <- data$w[7] <- NA
  loss <- function(y, prediction) abs(y - prediction) / (1 + y^2)
  expected <- ridge_cv(y ~ a + b + offset(log(w)), data, 1:2, "loo", loss = loss)
  cv <- ridge_cv(y ~ ., data, 1:2, "loo", loss = loss, offset = log(w))
  expect_equal(cv$curve, expected$curve)
  expect_equal(
    predict(cv, data, offset = log(w), interval = "prediction"),
    predict(expected, data, interval = "prediction")
  )
  expect_equal(model.frame(cv)$`(offset)`, log(na.omit(data)$w))
  expect_named(coef(ridge_fit(y ~ ., data, 1, offset = w)), c("(Intercept)", "a", "b"))
  both <- ridge_fit(y ~ a + offset(b), data, 1, offset = w)
  expect_equal(
    predict(both, data, offset = w), predict(ridge_fit(y ~ a + offset(b + w), data, 1), data)
  )
})

test_that("a table takes an offset from its columns", {
  skip_if_not_installed("arrow")
  data <- mixed[c("a", "w", "k", "y")]
  cv <- ridge_cv(y ~ ., local_source(data, "parquet"), 1:2, k, offset = log(w))
  expected <- ridge_cv(y ~ ., data, 1:2, k, offset = log(w))
  expect_equal(summary(cv)$choices, summary(expected)$choices)
  expect_equal(predict(cv, data, offset = log(w)), fitted(expected))
})

test_that("a bad offset is refused", {
  holed <- replace(shift, 3, NA)
  expect_refused(ridge_fit(x, data$y, 1, offset = 1:3), "3 values")
  expect_refused(ridge_fit(x, data$y, 1, offset = holed), "`offset` has NA in row 3")
  expect_equal(
    coef(ridge_fit(x, data$y, 1, offset = holed, weights = !is.na(holed))),
    coef(ridge_fit(x[-3, ], data$y[-3], 1, offset = shift[-3]))
  )
  expect_refused(predict(ridge_fit(x, data$y, 1), x, offset = shift), "Leave it out")
  expect_refused(predict(ridge_fit(x, data$y, 1, offset = shift), x, offset = 1:2), "2 values")
  expect_refused(ridge_fit(ridge_moments(x, data$y), 1, offset = shift), "is a summary")
})
