ways <- every_interface()
penalised <- except(ways, "^diagnose")
validations <- only(ways, "^(cv|assess)")
models <- only(ways, "^(fit|cv)")
# An error takes a while to format, so the rarer mistakes go through two interfaces only.
two_ways <- ways[c("fit.matrix", "cv.formula")]

test_that("a value that is not finite is refused by its cell", {
  expect_refused_by(
    only(ways, "matrix|sparse|frame|caret"),
    run(with_cell(five, "b", 4, NA)),
    run(with_cell(five, "b", 4, NaN)),
    run(with_cell(five, "y", 3, NA)),
    run(five, weights = c(1, NA, 1, 1, 1)),
    run(five, weights = c(1, NaN, 1, 1, 1))
  )
  expect_refused_by(only(ways, "^fit.(matrix|frame)"), run(with_cell(five, "a", 2, NA_integer_)))
  expect_refused_by(ways, run(with_cell(five, "b", 4, -Inf)), run(with_cell(five, "y", 3, Inf)))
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
    ways,
    run(five, weights = c(1, 1, -2, 1, 1)),
    run(five, weights = c(1, Inf, 1, 1, 1)),
    run(five, weights = numeric(5))
  )
  expect_refused_by(except(ways, "streamed"), run(five, weights = 1:4), run(five[0, ]))
  for_each(only(ways, "streamed"), function(run) {
    expect_refused(run(five, weights = 1:4), "`weights` must come from the columns of `data`")
    expect_refused(run(five[0, ]), "The data have no rows")
  })
  expect_refused_by(two_ways, run(five, weights = letters[1:5]), run(five, weights = diag(5)))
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
    penalised,
    run(five, lambda = -100),
    run(five, lambda = NA_real_),
    run(five, lambda = Inf)
  )
  expect_refused_by(except(penalised, "caret"), run(five, lambda = NULL, df = 3))
  expect_refused_by(
    two_ways,
    run(five, lambda = c(1, NA)),
    run(five, lambda = 1, df = 1),
    run(five, penalty_factor = c(c = 0)),
    run(five, penalty_factor = 1:3)
  )
  expect_refusals(ridge_fit(y ~ ., five))
  expect_refused_by(
    except(ways, "caret"), # It makes a factor of text itself.
    run(transform(five, y = factor(y)), family = "gaussian"),
    run(transform(five, y = as.character(y)))
  )
})

test_that("an unknown argument points to the right one", {
  expect_refused_by(penalised, run(five, lamda = 1))
  expect_refused_by(ways, run(five, alpha = 0))
  expect_refused_by(validations, run(five, nfolds = 5))
  expect_refused_by(two_ways, run(five, standardise = FALSE), run(five, foldid = 1:5))
  fit <- ridge_fit(y ~ ., five, 1)
  expect_refusals(
    predict(fit, data = five),
    predict(fit, newx = five),
    model.matrix(fit, newdata = five),
    coef(fit, s = 1),
    coef(fit, exact = TRUE),
    terms(fit, simplify = TRUE),
    ridge_fit(five$a, five$y, 1, data = five),
    coef(fit, 1, TRUE),
    ridge_cv(five$a, five$y, 1, 2, "mae")
  )
})

test_that("folds that cannot be used are refused", {
  # An assessment's outer splits follow the same rules.
  outer <- lapply(only(ways, "^assess"), function(run) \(data, folds) run(data, outer = folds))
  by_folds <- c(only(ways, "^cv"), outer)
  expect_refused_by(except(by_folds, "streamed"), run(five, folds = 1:4))
  for_each(only(by_folds, "streamed"), \(run) expect_refused(run(five, folds = 1:4), "a column of"))
  expect_refused_by(
    by_folds,
    run(five, folds = 1),
    run(five, folds = 6),
    run(five, folds = c(1, 2, NA, 1, 2)),
    run(five, folds = rep(1, 5)),
    run(five, folds = list(list(train = 1:5, test = integer()))),
    run(five, folds = list(list(train = integer(), test = 1:5)))
  )
})

test_that("newdata must have the columns and types of training", {
  expect_refused_by(
    models,
    predict(run(five), five["a"]),
    predict(run(five), transform(five, b = letters[b])),
    predict(run(five), transform(five, b = factor(b))),
    predict(run(five), cbind(a = "1", b = "n/a")),
    predict(run(five), matrix(1, 2, 3))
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
  expect_refused_by(penalised, run(five, kernel = skewed), run(five, kernel = negative))
})

test_that("a job that cannot fit in memory is refused with its size and a way round", {
  set.seed(1)
  tall <- data.frame(a = rnorm(2e5), y = rnorm(2e5))
  broad <- data.frame(matrix(rnorm(2000), 20), y = rnorm(20))
  for_each(except(penalised, rowless_forms), function(run) {
    expect_match(message_of(run(tall, kernel = kernel_rbf(1))), "[0-9] [GT]B.*landmarks")
  })
  for_each(ways, \(run) expect_match(message_of(run(broad, degree = 10)), "[0-9] PB.*kernel_poly"))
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

test_that("options of the wrong type, or with no meaning together, are refused", {
  fit <- ridge_fit(y ~ ., five, 1)
  x <- as.matrix(five[1:2])
  expect_refusals(
    ridge_fit(x, five$y, "min"),
    ridge_fit(x, five$y, 1, intercept = "yes"),
    ridge_fit(x, five$y, 1, standardize = NA),
    ridge_fit(x, x[, 0], 1),
    ridge_fit(x, -x, max_sq_norm = 1:2),
    ridge_fit(x, five$y, 1, kernel = kernel_rbf(), penalty_factor = 1:2),
    ridge_fit(y ~ ., five, 1, kernel = kernel_precomputed()),
    ridge_fit(x, five$y, 1, kernel = kernel_custom(function(x, z) tcrossprod(x, z) * NaN)),
    kernel_custom("rbf"),
    kernel_matrix(kernel_rbf(1:2), x),
    ridge_cv(y ~ ., five[1, ]),
    ridge_cv(x, five$y, folds = x),
    ridge_diagnose(fit, standardize = FALSE),
    update(fit, . ~ ., 2),
    predict(ridge_fit(y ~ x, list(x = x, y = five$y), 1), list(x = cbind(x, 1))),
    plot(ridge_fit(y ~ 1, five, 1), "path"),
    plot(ridge_cv(x, five$y, folds = "loo", loss = function(y, p) y * Inf))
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
  data <- data.frame("{stop('parsed')}" = c(1, Inf, 3, 4), y = 1:4, check.names = FALSE)
  for_each(ways, function(run) expect_match(message_of(run(data)), "{stop(", fixed = TRUE))
  text <- data.frame(id = c("{stop('parsed')}", 1:9), y = 1:10)
  expect_match(message_of(ridge_fit(y ~ id, text, 1)), "{stop(", fixed = TRUE)
})
