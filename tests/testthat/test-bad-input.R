fits <- interfaces(ridge_fit)
cvs <- interfaces(ridge_cv)

test_that("a value that is not finite is refused by its cell", {
  expect_refused_by(
    fits[c("matrix", "frame")],
    run(with_cell(five, "b", 4, NA), lambda = 1),
    run(with_cell(five, "b", 4, NaN), lambda = 1),
    run(with_cell(five, "a", 2, NA_integer_), lambda = 1),
    run(with_cell(five, "y", 3, NA), lambda = 1),
    run(five, lambda = 1, weights = c(1, NA, 1, 1, 1)),
    run(five, lambda = 1, weights = c(1, NaN, 1, 1, 1))
  )
  for (forms in list(fits, cvs)) {
    extra <- if (identical(forms, cvs)) list(folds = 2)
    expect_refused_by(
      lapply(forms, function(form) function(...) do.call(form, c(list(...), extra))),
      run(with_cell(five, "b", 4, -Inf), lambda = 1),
      run(with_cell(five, "y", 3, Inf), lambda = 1)
    )
  }
})

test_that("a bad cell is counted in the caller's rows, after others are dropped", {
  data <- with_cell(with_cell(mixed_data(), "a", 1, NA), "b", 5, Inf)
  holed <- with_cell(mixed_data(), "g", 7, NA)
  expect_refusals(
    ridge_fit(y ~ a + b, data, 1),
    ridge_fit(y ~ a + offset(b), data, 1),
    ridge_fit(y ~ a, data, 1, weights = b),
    ridge_fit(y ~ g, holed, 1, subset = 3:20, na.action = na.pass),
    ridge_fit(y ~ g, holed, 1, subset = 3:20, na.action = na.fail),
    ridge_fit(holed["g"], holed$y, 1),
    ridge_fit(y ~ a, data[1, ], 1)
  )
})

test_that("bad weights, lengths and empty data are refused", {
  expect_refused_by(
    fits,
    run(five, lambda = 1, weights = c(1, 1, -2, 1, 1)),
    run(five, lambda = 1, weights = c(1, Inf, 1, 1, 1)),
    run(five, lambda = 1, weights = numeric(5)),
    run(five, lambda = 1, weights = 1:4),
    run(five, lambda = 1, weights = letters[1:5]),
    run(five, lambda = 1, weights = cbind(1:5, 1:5)),
    run(five[0, ], lambda = 1)
  )
  short <- 1:4
  expect_refusals(
    ridge_fit(five$a, short, 1),
    ridge_fit(five[1:2], short, 1),
    ridge_fit(list(a = five$a, short = short), five$y, 1),
    ridge_fit(y ~ a + short, five, 1),
    ridge_fit(y ~ a + offset(short), five, 1)
  )
})

test_that("a bad penalty or response is refused", {
  expect_refused_by(
    fits,
    run(five, lambda = -100),
    run(five, lambda = c(1, NA)),
    run(five, lambda = Inf),
    run(five),
    run(five, lambda = 1, df = 1),
    run(five, df = 3),
    run(five, lambda = 1, penalty_factor = c(c = 0)),
    run(five, lambda = 1, penalty_factor = 1:3),
    run(transform(five, y = factor(y)), lambda = 1),
    run(transform(five, y = letters[y]), lambda = 1)
  )
  expect_refused_by(cvs, run(five, lambda = -1, folds = 2), run(five, df = 3, folds = 2))
})

test_that("an unknown argument points to the right one", {
  expect_refused_by(fits, run(five, lamda = 1), run(five, lambda = 1, alpha = 0))
  expect_refused_by(cvs, run(five, nfolds = 5), run(five, foldid = 1:5), run(five, standardise = 0))
})

test_that("folds that cannot be used are refused", {
  expect_refused_by(
    cvs,
    run(five, folds = 1),
    run(five, folds = 6),
    run(five, folds = c(1, 2, NA, 1, 2)),
    run(five, folds = rep(1, 5)),
    run(five, folds = 1:4),
    run(five, folds = list(list(train = 1:5, test = integer()))),
    run(five, folds = list(list(train = integer(), test = 1:5)))
  )
})

test_that("newdata must have the columns and types of training", {
  expect_refused_by(
    fits,
    predict(run(five, lambda = 1), five["a"]),
    predict(run(five, lambda = 1), transform(five, b = letters[b])),
    predict(run(five, lambda = 1), transform(five, b = factor(b))),
    predict(run(five, lambda = 1), cbind(a = "1", b = "n/a")),
    predict(run(five, lambda = 1), matrix(1, 2, 3))
  )
  # The fit must not fall back on a variable of that name outside `newdata`.
  b <- five$b
  expect_refusals(
    predict(ridge_fit(y ~ a + log(b), five, 1), five["a"]),
    predict(ridge_fit(y ~ a + b, five[-2], 1), five["a"]),
    predict(ridge_fit(y ~ a + offset(b), five, 1), five["a"]),
    predict(ridge_fit(y ~ g, mixed_data(), 1), data.frame(g = 1.5)),
    predict(ridge_fit(as.Date("2020-01-01") + 1:5, five$y, 1), Sys.time())
  )
})

test_that("a kernel matrix must be symmetric and positive semi-definite", {
  skewed <- kernel_custom(function(x, z) outer(x[, 1], z[, 2]))
  negative <- kernel_custom(function(x, z) -tcrossprod(x, z))
  expect_refused_by(
    fits,
    run(five, lambda = 1, kernel = skewed),
    run(five, lambda = 1, kernel = negative)
  )
})

test_that("a job that cannot fit in memory is refused with its size and a way round", {
  set.seed(1)
  tall <- data.frame(a = rnorm(2e5), y = rnorm(2e5))
  broad <- data.frame(matrix(rnorm(2000), 20), y = rnorm(20))
  for (run in fits) {
    expect_match(message_of(run(tall, lambda = 1, kernel = kernel_rbf(1))), "[0-9] GB.*landmarks")
    expect_match(message_of(run(broad, lambda = 1, degree = 10)), "[0-9] PB.*kernel_poly")
  }
})

test_that("a call of the wrong form says what the right one is", {
  data <- mixed_data()
  expect_refusals(
    ridge_fit(five, lambda = 1),
    ridge_fit(five, "y", 1),
    ridge_cv(ridge_fit(y ~ a, five, 1)),
    ridge_fit("y ~ a", five, 1),
    ridge_fit(y ~ a, y ~ b, 1),
    ridge_fit(as.matrix(data), data$y, 1),
    ridge_fit(data.frame(a = I(as.list(1:5))), five$y, 1),
    ridge_fit(five$a, five$y, 1, subset = 1:3),
    ridge_fit(five$a, five$y, 1, contrasts = list(a = "contr.sum")),
    ridge_fit(y ~ g, data, 1, contrasts = list(a = "contr.sum")),
    ridge_fit(y ~ g, data, 1, contrasts = list(g = "contr.none")),
    ridge_fit(y ~ g, data, 1, contrasts = list(g = diag(2))),
    ridge_fit(y ~ a, five, 1, na.action = 3),
    ridge_fit(y ~ a, five, 1, subset = a > 9),
    ridge_fit(y ~ a, five, 1, subset = c(-1, 2)),
    ridge_fit(y ~ a, five, 1, subset = 4:6)
  )
})

test_that("a formula that cannot be read is refused", {
  expect_refusals(
    ridge_fit(~a, five, 1),
    ridge_fit(y ~ ., lambda = 1),
    ridge_fit(y ~ a + absent, five, 1),
    ridge_fit(y ~ . - absent, five, 1),
    ridge_fit(y ~ a + time, five, 1),
    ridge_fit(y ~ a | b, five, 1),
    ridge_fit(y ~ a^b, five, 1),
    ridge_fit(y ~ 2 * a, five, 1),
    ridge_fit(y ~ "a", five, 1),
    ridge_fit(y ~ a, five, 1, weights = absent)
  )
})

test_that("braces in the user's names and values are not evaluated", {
  data <- data.frame("{stop('parsed')}" = c(1, Inf, 3), y = 1:3, check.names = FALSE)
  for (run in fits) expect_match(message_of(run(data, lambda = 1)), "{stop(", fixed = TRUE)
  text <- data.frame(id = c("{stop('parsed')}", 1:9), y = 1:10)
  expect_match(message_of(ridge_fit(y ~ id, text, 1), "ridgecv_warning"), "{stop(", fixed = TRUE)
})
