test_that("merged chunks of a matrix give the oracle's curve", {
  set.seed(1)
  lambda <- c(3, 0.1, 1e-3)
  on_each_instruction_set(for (columns in c(1, 7, 23, 70)) {
    data <- random_data(50, columns)
    folds <- sample(rep_len(1:4, 50))
    options <- random_options(50, columns)
    moments <- do.call(c, lapply(cut_rows(50, c(1, 1, 20)), function(rows) {
      ridge_moments(data$x[rows, , drop = FALSE], data$y[rows], folds[rows], options$weights[rows])
    }))
    cv <- with_options(ridge_cv, options[-1], moments, lambda = lambda)
    expected <- with_options(oracle_cv, options, data$x, data$y, lambda, label_splits(folds))
    expect_close(cv$curve$error, expected$error, 1e-9)
    expect_close(cv$curve$se, expected$se, 1e-9)
    fit <- with_options(ridge_fit, options[-1], moments, lambda = 0.1)
    expect_close(coef(fit), with_options(oracle_coef, options, data$x, data$y, 0.1), 1e-10)
  })
})

test_that("any chunking and any order of merging give the result in memory", {
  set.seed(2)
  data <- late_level_data()
  data$a[c(11:14, 60)] <- NA
  data$w[21:25] <- 0
  formulas <- list(
    y ~ . - y2, y ~ a * g + h, y ~ g:h + b, y ~ g * h - 1, cbind(y, y2) ~ log(b) + g + offset(a),
    y ~ poly(b, 2, raw = TRUE):g + factor(round(10 * b)), y ~ 1
  )
  for (formula in formulas) {
    expected <- ridge_cv(formula, data, folds = fold, weights = w)
    for (ends in list(integer(), c(0, 1, 10, 14, 20, 25, 116), seq(3, 117, 3))) {
      parts <- moments_by_chunk(formula, data, ends, folds = fold, weights = w)
      expect_same_cv(ridge_cv(do.call(c, parts)), expected)
      cv <- ridge_cv(Reduce(c, sample(parts)))
      expect_same_cv(cv, expected)
      expect_identical(capture.output(cv), capture.output(expected))
      expect_equal(predict(cv, data), predict(expected, data), tolerance = 1e-9)
    }
  }
})

test_that("sorted data, where a chunk has one level and one fold, merge too", {
  set.seed(3)
  data <- late_level_data()
  data <- data[order(data$fold, data$g, data$flag), ]
  data$fold <- factor(data$fold, c("v", "u", "t", "s"))
  parts <- moments_by_chunk(y ~ a + flag + g + h, data, seq(5, 115, 5), folds = fold)
  expect_same_cv(ridge_cv(do.call(c, parts)), ridge_cv(y ~ a + flag + g + h, data, folds = fold))
})

test_that("the verb chooses the objective", {
  set.seed(4)
  data <- late_level_data()
  formula <- y ~ a * h + g * h + b
  moments <- do.call(c, moments_by_chunk(formula, data, c(2, 50), folds = fold))
  choices <- list(
    list(standardize = "numeric", intercept = FALSE), list(penalty_factor = c(g = 0, b = Inf)),
    list(contrasts = list(g = "contr.sum", h = "contr.treatment")), list(df = c(2, 5)),
    list(contrasts = list(g = "contr.poly"), intercept = FALSE), list(kernel = kernel_linear())
  )
  for (options in choices) {
    expected <- with_options(ridge_cv, options, formula, data, folds = quote(fold))
    expect_same_cv(with_options(ridge_cv, options, moments), expected)
  }
  expect_same_cv(ridge_cv(moments, folds = "gcv"), ridge_cv(formula, data, folds = "gcv"))
  expect_equal(
    ridge_fit(moments, max_sq_norm = 0.5)$lambda, ridge_fit(formula, data, max_sq_norm = 0.5)$lambda
  )
  expect_equal(ridge_diagnose(moments), ridge_diagnose(formula, data))
})

test_that("levels keep the order that gives the contrasts their meaning", {
  data <- data.frame(n = rep(c(10, 2, 2, 9, 2, 33), 2), y = c(1, 4, 3, 8, 5, 0, 2, 3, 5, 7, 2, 1))
  for (formula in c(y ~ factor(n), y ~ factor(as.character(n)), y ~ factor(n, c(9, 33, 2, 10)))) {
    contrasts <- setNames(list("contr.treatment"), deparse(formula[[3]]))
    moments <- do.call(c, moments_by_chunk(formula, data, c(2, 4, 6, 8, 10)))
    fit <- ridge_fit(moments, 0.1, contrasts = contrasts)
    expect_equal(coef(fit), coef(ridge_fit(formula, data, 0.1, contrasts = contrasts)))
  }

  part <- function(levels) ridge_moments(y ~ g, data.frame(g = factor(levels, levels), y = 1:2))
  parts <- list(part(c("d", "c")), part(c("b", "a")))
  for (order in list(1:2, 2:1)) {
    moments <- do.call(c, parts[order])
    expect_named(coef(ridge_fit(moments, 1))[-1], c("ga", "gb", "gc", "gd"))
    expect_error(ridge_fit(moments, 1, contrasts = list(g = "contr.sum")), "do not agree")
  }
})

test_that("a number is one level, whether it is stored as an integer or a double", {
  whole <- data.frame(id = c(5L, 100000L, 5L, 100000L), y = c(1, 4, 2, 6))
  real <- transform(whole, id = as.double(id))
  fit <- ridge_fit(c(ridge_moments(y ~ factor(id), real), ridge_moments(y ~ factor(id), whole)), 1)
  expected <- fitted(ridge_fit(y ~ factor(id), whole, 1))
  for (new in list(whole, real)) expect_equal(expect_silent(predict(fit, new)), expected)
})

test_that("a result from summaries can be updated", {
  moments <- ridge_moments(y ~ a + b, five, folds = c(1, 1, 2, 2, 2))
  cv <- ridge_cv(moments, 0.2)
  expect_equal(cv$curve$error, 3.7504573374)
  expect_equal(update(cv, standardize = FALSE)$curve$error, 3.3273342259)
  expect_equal(update(cv$fit, standardize = FALSE)$df, 1.7119476268)
})

test_that("powers go to the columns that have three values in all of the data", {
  set.seed(5)
  data <- late_level_data()
  data$stage <- rep(1:3, each = 40)
  formula <- y ~ g + flag + stage + b
  moments <- do.call(c, moments_by_chunk(formula, data, c(40, 80), folds = fold, degree = 3))
  expect_same_cv(ridge_cv(moments), ridge_cv(formula, data, folds = fold, degree = 3))
  tuned <- ridge_cv(moments, lambda = c(1, 0.01), degree = 1:3)
  expect_same_cv(tuned, ridge_cv(formula, data, c(1, 0.01), fold, degree = 1:3))
  x <- as.matrix(data[c("flag", "a", "b")])
  fit <- ridge_fit(ridge_moments(x, data$y, degree = 3), lambda = 0.1, degree = 2)
  expect_equal(coef(fit), coef(ridge_fit(x, data$y, 0.1, degree = 2)), tolerance = 1e-9)
})

test_that("sparse chunks and large factors merge", {
  set.seed(6)
  x <- Matrix::rsparsematrix(200, 30, 0.08)
  y <- as.vector(x %*% rnorm(30)) + rnorm(200)
  folds <- rep_len(1:3, 200)
  parts <- lapply(cut_rows(200, c(4, 90)), function(i) ridge_moments(x[i, ], y[i], folds[i]))
  expect_same_cv(ridge_cv(do.call(c, parts)), ridge_cv(as.matrix(x), y, folds = folds))

  data <- data.frame(g = sample(paste0("g", 1:40), 600, TRUE), a = rnorm(600), y = rnorm(600))
  data$fold <- rep_len(1:3, 600)
  moments <- do.call(c, moments_by_chunk(y ~ g * a, data, c(20, 300), folds = fold))
  expect_same_cv(ridge_cv(moments, lambda = 0.1), ridge_cv(y ~ g * a, data, 0.1, fold))
})

test_that("summaries keep the digits of ill-conditioned data", {
  # Whole numbers whose exact solution is all ones: the residual is a sixth difference.
  x <- outer(0:20, 1:5, `^`)
  y <- 1 + rowSums(x) + 1e6 * c(choose(6, 0:6) * (-1)^(0:6), numeric(14))
  on_each_instruction_set({
    parts <- lapply(cut_rows(21, c(2, 9)), function(rows) ridge_moments(x[rows, ], y[rows]))
    expect_digits(coef(ridge_fit(do.call(c, parts), lambda = 0)), rep(1, 6), 13)
  })

  set.seed(7)
  x <- outer(runif(90), 1:10, `^`)
  cases <- list(
    list(x = x, y = sin(7 * x[, 1]) + rnorm(90, sd = 0.1)),
    list(x = 1e9 + matrix(rnorm(270), 90), y = rnorm(90)),
    list(x = cbind(x[, 1:2], 32 + 1.8 * x[, 1], 7), y = rnorm(90))
  )
  folds <- rep_len(1:3, 90)
  for (case in cases) {
    summarise <- function(i) ridge_moments(case$x[i, ], case$y[i], folds[i])
    parts <- lapply(cut_rows(90, c(3, 40)), summarise)
    cv <- ridge_cv(do.call(c, parts), lambda = c(1e-4, 1e-14))
    expected <- ridge_cv(case$x, case$y, c(1e-4, 1e-14), folds)
    expect_digits(cv$fold_errors, expected$fold_errors, 9)
    expect_digits(coef(cv, lambda = 1e-14), coef(expected, lambda = 1e-14), 11)
  }
})

test_that("weights cost a summary no digits", {
  set.seed(13)
  x <- matrix(rnorm(360), 90)
  x[, 4] <- x[, 1] + x[, 2] + 1e-10 * rnorm(90)
  data <- data.frame(x, g = c("u", "v"), y = x[, 1] + rnorm(90), w = rep(1:3, 30))
  expected <- coef(ridge_fit(y ~ . - w, data[rep(1:90, data$w), ], 0))
  on_each_instruction_set({
    moments <- do.call(c, moments_by_chunk(y ~ ., data, 40, weights = w))
    expect_digits(coef(ridge_fit(moments, 0))[2:5], expected[2:5], 9)
  })

  parts <- Map(function(rows, w) {
    ridge_moments(x[rows, 1:3], data$y[rows], rep_len(1:3, 30), rep(w, 30))
  }, cut_rows(90, c(30, 60)), c(1e-200, 1e200, 1e-200))
  expect_same_cv(ridge_cv(do.call(c, parts)), ridge_cv(parts[[2]]))
})

test_that("an almost perfect fit keeps its held-out error", {
  x <- cbind(rep(1:6, 4), rep(c(3, 1, 4, 1), each = 6))
  folds <- rep(1:2, each = 12)
  y <- drop(x %*% c(2, 4)) + 2^-30 * (folds == 1)
  cv <- ridge_cv(ridge_moments(x, y, folds), lambda = 0)
  expect_digits(cv$fold_errors, rep(2^-60, 2), 5)
})

test_that("chunks of very different size and weight share their units", {
  set.seed(8)
  data <- random_data(60, 3)
  x <- data$x * rep(c(1e150, 1e-150, 1), each = 60)
  x[1:20, 1:2] <- 0
  x[21:40, ] <- x[21:40, ] / 1000
  weights <- rep(c(1e200, 3e200, 5e199), each = 20)
  folds <- rep_len(1:3, 60)
  parts <- lapply(cut_rows(60, c(20, 40)), function(i) {
    ridge_moments(x[i, ], data$y[i] * 1e100, folds[i], weights[i])
  })
  cv <- ridge_cv(do.call(c, parts))
  expected <- ridge_cv(x, data$y * 1e100, folds = folds, weights = weights)
  expect_digits(cv$curve$error, expected$curve$error, 11)
  expect_digits(coef(cv), coef(expected), 11)
})

test_that("a fit to summaries has the uncertainty of the fit in memory", {
  set.seed(9)
  data <- late_level_data()
  formula <- cbind(y, y2) ~ a + b + g
  fit <- ridge_fit(do.call(c, moments_by_chunk(formula, data, 50, weights = w)), lambda = 0.1)
  expected <- ridge_fit(formula, data, 0.1, weights = w)
  for (method in list(vcov, confint, logLik, sigma, summary)) {
    expect_equal(method(fit, response = 2), method(expected, response = 2), tolerance = 1e-9)
  }
  expect_equal(summary(fit, lambda = 1:2), summary(expected, lambda = 1:2), tolerance = 1e-9)
  expect_equal(deviance(fit), deviance(expected), tolerance = 1e-9)
  interval <- function(fit) predict(fit, data[1:3, ], interval = "prediction", response = "y")
  expect_equal(interval(fit), interval(expected), tolerance = 1e-9)
  for (method in list(residuals, fitted, predict, weights)) {
    expect_error(method(fit), "needs the training rows", class = "ridgecv_error")
  }
})

test_that("a number of folds is even, repeatable, and the same for any number of threads", {
  set.seed(10)
  data <- random_data(40003, 4)
  deal <- function(seed, threads) {
    set.seed(seed)
    ridge_moments(data$x, data$y, folds = 5, threads = threads)
  }
  moments <- deal(1, 1)
  expect_identical(moments, deal(1, 2))
  expect_false(identical(moments, deal(2, 1)))
  expect_setequal(vapply(moments$cells, `[[`, 0, "count"), c(8000, 8001))

  dealt <- core_deal_rows(7, 0, 60000, 3)
  expect_identical(c(core_deal_rows(7, 0, 11, 3), core_deal_rows(7, 11, 20, 3)), dealt[1:31])
  orders <- table(colSums(matrix(dealt, 3) * c(100, 10, 1)))
  expect_length(orders, 6)
  expect_gt(chisq.test(orders)$p.value, 0.001)
})

test_that("a summary's size does not depend on its rows", {
  size <- function(rows) {
    data <- data.frame(a = c(NA, rnorm(rows - 1)), g = c("u", "v"), y = rnorm(rows))
    data$w <- runif(rows)
    power <- 2
    moments <- ridge_moments(y ~ I(a^power) + g, data, folds = 3, weights = w, degree = 2)
    c(length(serialize(moments, NULL)), length(serialize(ridge_cv(moments), NULL)))
  }
  expect_identical(size(100), size(20000))
})

test_that("text is judged an ID by all of the rows", {
  set.seed(11)
  data <- data.frame(a = rnorm(4200), y = rnorm(4200), id = paste0("r", 1:4200))
  expected <- coef(ridge_fit(y ~ a, data, 0.1))
  moments <- do.call(c, moments_by_chunk(y ~ ., data, c(10, 2100)))
  expect_warning(fit <- ridge_fit(moments, lambda = 0.1), "id.*seldom repeat")
  expect_equal(coef(fit), expected)

  moments <- do.call(c, moments_by_chunk(y ~ ., data[1:40, ], c(10, 20)))
  expect_warning(fit <- ridge_fit(moments, lambda = 0.1), "40 different values in 40 rows")
  expect_named(coef(fit), names(expected))

  data$id <- rep_len(data$id[1:10], 4200)
  expect_silent(fit <- ridge_fit(do.call(c, moments_by_chunk(y ~ ., data, 10)), lambda = 0.1))
  expect_length(coef(fit), 12)

  data$id <- rep(paste0("r", 1:2100), 2)
  moments <- do.call(c, moments_by_chunk(y ~ ., data, 2100))
  expect_error(ridge_fit(moments, lambda = 0.1), "taken for an ID", class = "ridgecv_error")
})

test_that("summaries that differ refuse to merge", {
  plain <- ridge_moments(y ~ a + b, five)
  x <- as.matrix(five[1:2])
  raised <- function(k) ridge_moments(y ~ I(a^k), five)
  future <- plain
  future$format_version <- 99L
  expect_refusals(
    c(plain, ridge_moments(y ~ a + log(b), five)),
    c(plain, ridge_moments(log(y) ~ a + b, five)),
    c(plain, ridge_moments(y ~ a + b, transform(five, b = letters[b]))),
    c(plain, ridge_moments(y ~ a + b - 1, five)),
    c(plain, ridge_moments(y ~ a + b + offset(a), five)),
    c(plain, ridge_moments(y ~ a + b, five, weights = a)),
    c(plain, ridge_moments(y ~ a + b, five, folds = 2)),
    c(plain, ridge_moments(y ~ a + b, five, degree = 2)),
    c(plain, ridge_moments(x, five$y)),
    c(ridge_moments(x, five$y), ridge_moments(x[, 2:1], five$y)),
    c(raised(2), raised(3)),
    c(ridge_moments(y ~ a, five, folds = 2), ridge_moments(y ~ a, five, folds = 3)),
    c(ridge_moments(y ~ a, five, folds = 2), ridge_moments(y ~ a, five, folds = c(1, 1, 2, 2, 2))),
    c(plain, ridge_moments(y ~ scale(a) + b, five)),
    c(plain, five),
    c(plain, future),
    ridge_fit(replace(plain, "units", list(1:2 + 0)), 1)
  )
})

test_that("what needs the rows is refused", {
  moments <- ridge_moments(y ~ a + b, five, folds = c(1, 1, 2, 2, 2))
  expect_snapshot_output(moments)
  expect_refusals(
    ridge_cv(moments, folds = "loo"),
    ridge_cv(moments, folds = 3),
    ridge_cv(moments, loss = "mae"),
    ridge_cv(moments, keep = TRUE),
    ridge_cv(moments, kernel = kernel_rbf()),
    ridge_cv(moments, weights = 1:5),
    ridge_cv(moments, degree = 2),
    ridge_cv(y ~ a, moments),
    ridge_fit(moments, y = five$y, lambda = 0.1),
    ridge_assess(moments),
    ridge_cv(c(NULL, moments)),
    ridge_cv(list(moments, moments)),
    ridge_cv(ridge_moments(y ~ a, five, folds = 6)),
    ridge_cv(ridge_moments(y ~ a, five)),
    ridge_fit(ridge_moments(y ~ a, transform(five, a = NA)), lambda = 1),
    ridge_moments(y ~ a, five, folds = folds_holdout()),
    ridge_moments(y ~ a, five, folds = 20000),
    ridge_moments(y ~ a:g, transform(five, g = "u"), degree = 2),
    ridge_moments(cbind(a = c(1, Inf)), 1:2),
    ridge_moments(moments)
  )
})
