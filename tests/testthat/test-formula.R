mixed <- mixed_data()
slope_names <- function(fit) names(coef(fit))[-1]

test_that("formulas fit and predict as in lm() at lambda = 0, without a warning", {
  formulas <- c(
    y ~ ., y ~ . - a, y ~ .^2 - w:k, y ~ (. - w - k)^2, y ~ .:a, log(b) ~ ., y ~ log(b) + ., y ~ 1,
    y ~ a * g, y ~ g * h * a, y ~ a:g, y ~ g / a, y ~ a %in% g, y ~ g:h, y ~ a + g:h, y ~ a - 1,
    y ~ 0 + g + h, y ~ g:h - 1, y ~ factor(k) + g:h - 1, y ~ I(a > 0) + I(b^2),
    y ~ a + offset(b),
    y ~ offset(a) + offset(log(b)), y ~ poly(a, 3) * g, y ~ poly(a, b, degree = 2),
    y ~ splines::ns(a, 3) + scale(b), y ~ splines::bs(a, 4), cbind(y, b) ~ a + g
  )
  new <- transform(mixed[c(40, 3, 8), ], a = a / 2)
  for (formula in formulas) {
    expect_silent(fit <- ridge_fit(formula, mixed, 0, weights = k + 1))
    reference <- lm(formula, mixed, weights = k + 1)
    expected <- suppressWarnings(predict(reference, new))
    expect_equal(residuals(fit), residuals(reference))
    expect_equal(predict(fit, new), expected)
    expect_close(predict(fit, new[1, ]), as.matrix(expected)[1, ])
    expect_length(predict(fit, new[0, ]), 0)
  }
})

test_that("random formulas expand as terms() expands them", {
  set.seed(5)
  data <- data.frame(a = 1, b = 1, c = 1, d = 1, y = 1)
  random_side <- function(depth) {
    if (depth == 0) return(sample(expression(a, b, c, d, log(a)), 1)[[1]])
    operator <- sample(c("+", "+", "+", "-", ":", "*", "/", "%in%", "^"), 1)
    left <- call("(", random_side(depth - 1))
    if (operator == "^") return(call("^", left, sample(2:3, 1)))
    # terms() loses both sides of a product whose left side is empty.
    if (operator == "-") left <- call("+", left, as.name(paste0("e", depth)))
    call(operator, left, call("(", random_side(sample(depth, 1) - 1)))
  }
  for (k in 1:200) {
    formula <- eval(call("~", quote(y), random_side(3)))
    expected <- terms(formula)
    pattern <- attr(expected, "factors")
    blueprint <- read_formula(formula, data)
    expect_identical(term_labels(blueprint), attr(expected, "term.labels"))
    expect_identical(unlist(blueprint$contrasted), pattern[pattern > 0] == 1)
  }
})

test_that("the intercept follows the last word on it", {
  for (formula in c(y ~ a - 1, y ~ 0 + a, y ~ -1 + a, y ~ a + 0 + 1, y ~ a - 0, y ~ a - (b - 1))) {
    expect_equal(coef(ridge_fit(formula, mixed, 0)), coef(lm(formula, mixed)))
  }
  by_argument <- ridge_fit(y ~ a, mixed, 1, intercept = FALSE)
  expect_equal(coef(ridge_fit(y ~ a - 1, mixed, 1)), coef(by_argument))
})

test_that("a model of the intercept alone cross-validates", {
  cv <- ridge_cv(y ~ 1, mixed, folds = k)
  errors <- with(mixed, vapply(1:4, function(j) mean((y[k == j] - mean(y[k != j]))^2), 0))
  expect_equal(unique(signif(cv$curve$error, 10)), mean(errors))
  expect_equal(coef(cv), c("(Intercept)" = mean(mixed$y)))
})

test_that("the response is left out of the right side, with a warning", {
  expect_warning(fit <- ridge_fit(y ~ a + y, mixed, 1), "itself", class = "ridgecv_warning")
  expect_identical(slope_names(fit), "a")
})

test_that("a factor gets every level, in whatever order", {
  for (levels in list(c("a", "b", "c"), c("c", "a", "b"))) {
    for (ordered in c(FALSE, TRUE)) {
      g <- factor(rep(c("a", "b", "c"), each = 2), levels, ordered = ordered)
      data <- data.frame(g = g, y = c(1, 2, 5, 6, 9, 10))
      for (run in interfaces(ridge_fit, matrix = FALSE)) {
        fit <- run(data, lambda = 1 / 6, standardize = FALSE)
        expect_close(fitted(fit), rep(c(17, 33, 49) / 6, each = 2))
        expect_identical(slope_names(fit), paste0("g", levels))
      }
    }
  }
})

test_that("interactions have a column for every level, under a penalty too", {
  g <- indicators(mixed$g)
  cells <- indicators(interaction(mixed$g, mixed$h))
  fit <- ridge_fit(y ~ a * g + g:h, mixed, 0.3)
  expect_close(coef(fit), oracle_coef(cbind(mixed$a, g, mixed$a * g, cells), mixed$y, 0.3))
  expect_identical(slope_names(fit)[c(1, 2, 5, 8, 13)], c("a", "gp", "a:gp", "gp:hu", "gr:hv"))
})

test_that("contrasts give lm()'s coefficients", {
  for (g in list("contr.treatment", contr.sum, "contr.poly", contr.helmert(3))) {
    contrasts <- list(g = g, h = "contr.treatment")
    for (formula in c(y ~ g + h, y ~ a * g * h, y ~ g + h - 1, y ~ h / g, y ~ a:g + h)) {
      fit <- ridge_fit(formula, mixed, 0, contrasts = contrasts)
      reference <- lm(formula, mixed, contrasts = contrasts)
      expect_equal(coef(fit), coef(reference))
      expect_equal(predict(fit, mixed[2, ]), predict(reference, mixed[2, ]))
    }
  }
  direct <- ridge_fit(mixed["g"], mixed$y, 0, contrasts = list(g = "contr.sum"))
  expect_equal(coef(direct), coef(lm(y ~ g, mixed, contrasts = list(g = "contr.sum"))))
})

test_that("weights, folds and subset are found in the data, however the verb is called", {
  w <- k <- "the caller's, which the data's columns hide"
  rows <- mixed$b > 1.2
  expected <- ridge_cv(
    mixed[rows, 1:4], mixed$y[rows],
    weights = mixed$w[rows], folds = mixed$k[rows]
  )
  through_dots <- function(...) ridge_cv(y ~ ., mixed, ...)
  twice_through_dots <- function(...) through_dots(...)
  with_locals <- function(formula, data, least) {
    ridge_cv(formula, data, weights = w, folds = k, subset = b > least)
  }
  embraced <- function(weights) {
    ridge_cv(y ~ ., mixed, weights = {{ weights }}, folds = k, subset = rows)
  }
  results <- list(
    ridge_cv(y ~ ., mixed, weights = w, folds = k, subset = b > 1.2),
    ridge_cv(y ~ ., mixed, NULL, k, weights = w, subset = which(rows)),
    ridge_cv(y ~ ., mixed, weights = mixed$w, folds = mixed[["k"]], subset = -which(!rows)),
    mixed |> ridge_cv(y ~ ., weights = w, folds = k, subset = row.names(mixed)[rows]),
    mixed |> ridge_cv(formula = y ~ ., weights = w, folds = k, subset = b > 1.2),
    ridge_cv(data = mixed, y ~ ., weights = w, folds = k, subset = b > 1.2),
    twice_through_dots(weights = w, folds = k, subset = b > 1.2),
    with_locals(y ~ ., mixed, 1.2),
    embraced(w),
    lapply(list(mixed), ridge_cv, y ~ ., weights = w, folds = k, subset = b > 1.2)[[1]],
    do.call(ridge_cv, list(y ~ ., mixed, weights = quote(w), folds = quote(k), subset = rows)),
    do.call(ridge_cv, list(y ~ . - w - k, mixed, weights = mixed$w, folds = mixed$k, subset = rows))
  )
  for (cv in results) {
    expect_equal(cv$curve, expected$curve)
    expect_equal(coef(cv), coef(expected))
  }
})

test_that("only a column that itself has a role is left out of the dot", {
  data <- mixed[c("a", "w", "k", "h", "y")]
  grouped <- ridge_cv(y ~ ., data, folds = folds_kfold(2, groups = k, strata = h))
  expect_identical(slope_names(grouped), c("a", "w", "hu", "hv"))
  expect_true("w" %in% slope_names(ridge_fit(y ~ ., data, 1, weights = 1 / w)))
  expect_true("w" %in% slope_names(ridge_fit(y ~ . + w, data, 1, weights = w)))
  expect_true("k" %in% slope_names(ridge_fit(y ~ ., data, 1, subset = k > 1)))
  expect_false("k" %in% slope_names(ridge_cv(y ~ ., data, folds = factor(k))))
  other <- list(w = 48:1)
  expect_true("w" %in% slope_names(ridge_fit(y ~ ., data, 1, weights = other$w)))
  expect_length(predict(grouped, data[c("a", "w", "h")]), 48)
})

test_that("an offset is part of the held-out prediction", {
  expect_equal(
    ridge_cv(y ~ a + offset(b), mixed, folds = k)$curve,
    ridge_cv(I(y - b) ~ a, mixed, folds = k)$curve
  )
})

test_that("na.action works as in lm()", {
  data <- with_cell(with_cell(mixed, "a", 2, NA), "g", 30, NA)
  row.names(data) <- paste0("row", 1:48)
  for (action in list(na.omit, na.exclude, "na.exclude")) {
    fit <- ridge_fit(y ~ a + g, data, 0, na.action = action, subset = k != 1)
    reference <- lm(y ~ a + g, data, na.action = action, subset = k != 1)
    expect_equal(residuals(fit), residuals(reference))
    expect_equal(fitted(fit), fitted(reference))
    expect_equal(nobs(fit), nobs(reference))
  }
  withr::local_options(na.action = "na.fail")
  expect_error(ridge_fit(y ~ a, data, 1), "row 2", class = "ridgecv_error")
  expect_equal(nobs(ridge_fit(y ~ b, data, 1)), 48)
})

test_that("splines predict NA for a missing value, even if it is the only one", {
  fit <- ridge_fit(y ~ splines::ns(a, 3) + poly(b, 2), mixed, 1)
  at <- function(a, b) unname(quietly(predict(fit, data.frame(a, b))))
  expect_equal(at(NA, 1), NA_real_)
  expect_equal(is.na(at(c(NA, 1, 1), c(1, 1, NA))), 1:3 != 2)
})

test_that("a row of weight 0 brings no level", {
  fit <- ridge_fit(y ~ a + g, mixed, 0.1, weights = as.numeric(g != "q"))
  expect_equal(coef(fit), coef(ridge_fit(y ~ a + g, mixed, 0.1, subset = g != "q")))
  expect_equal(nobs(fit), 32)
})

test_that("standardize = \"numeric\" leaves factor columns unscaled", {
  x <- cbind(mixed$a, indicators(mixed$g))
  expected <- oracle_coef(x, mixed$y, 0.3, standardize = c(TRUE, FALSE, FALSE, FALSE))
  for (run in interfaces(ridge_fit, matrix = FALSE)) {
    expect_close(coef(run(mixed[c("a", "g", "y")], 0.3, standardize = "numeric")), expected)
  }
})

test_that("penalty_factor takes the names of columns and of terms", {
  x <- cbind(mixed$a, indicators(mixed$g), poly(mixed$b, 2))
  factors <- c(g = 2, gq = Inf, "poly(b, 2)" = 0)
  expect_close(
    coef(ridge_fit(y ~ a + g + poly(b, 2), mixed, 0.3, penalty_factor = factors)),
    oracle_coef(x, mixed$y, 0.3, penalty_factor = c(1, 2, Inf, 2, 0, 0))
  )
  for (run in interfaces(ridge_fit)) {
    fit <- run(five, lambda = 0.2, standardize = FALSE, penalty_factor = c(a = 0))
    expect_close(coef(fit), c(0.6, 1.4857142857, -0.5714285714))
  }
})

test_that("a sparse matrix is one variable of a formula, and stays sparse", {
  skip_if_not_installed("Matrix")
  dense <- cbind(s1 = mixed$a * (mixed$k == 1), s2 = mixed$b * (mixed$k == 2))
  dense[5, 1] <- NA
  sparse <- Matrix::Matrix(dense, sparse = TRUE)
  for (formula in c(y ~ x + g, y ~ x:g + x:a, y ~ x)) {
    fit <- ridge_fit(formula, c(mixed, list(x = sparse)), 0.1)
    expected <- ridge_fit(formula, c(mixed, list(x = dense)), 0.1)
    expect_equal(coef(fit), coef(expected))
    expect_equal(predict(fit, c(mixed, x = sparse)), predict(expected, c(mixed, list(x = dense))))
  }
  expect_s4_class(fit$problem$design$blocks[[1]], "dgCMatrix")
  expect_equal(predict(fit, sparse), predict(fit, dense))
  for (x in list(sparse[-5, ], dense[-5, ], as.data.frame(dense[-5, ]))) {
    direct <- ridge_fit(x, mixed$y[-5], 0.1)
    expect_close(predict(direct, sparse[-5, 2:1]), fitted(fit))
  }
})

test_that("a row's prediction does not depend on the other new rows", {
  k <- 2
  formulas <- c(
    y ~ I(scale(a)^2), y ~ base::scale(a), y ~ scale(a, FALSE), y ~ I(a - mean(a)),
    y ~ poly(log(b), 2)[, 2], y ~ cut(a, quantile(a), include.lowest = TRUE), y ~ poly(a, k),
    y ~ a + offset(b / max(b)), y ~ sapply(a, function(value) max(value, 0)),
    y ~ sapply(a, rlang::as_function(~ max(.x, 0)))
  )
  for (formula in formulas) {
    fit <- ridge_fit(formula, mixed[c("a", "b", "y")], 0.1)
    expect_equal(predict(fit, mixed[3:4, ]), fitted(fit)[3:4])
    expect_identical(formula(fit), formula)
  }
})

test_that("responses are named as they are written", {
  fit <- ridge_fit(cbind(log(b), y, twice = 2 * y) ~ a, mixed, 1)
  expect_identical(colnames(coef(fit)), c("log(b)", "y", "twice"))
})

test_that("breaks and the numbers of levels are those of training", {
  formulas <- c(
    y ~ cut(a, 3), y ~ cut(a, breaks = 4, right = FALSE, labels = FALSE), y ~ as.numeric(g),
    y ~ as.integer(factor(h)), y ~ cut(a, quantile(a), include.lowest = TRUE)
  )
  for (formula in formulas) {
    fit <- ridge_fit(formula, mixed, 1)
    expect_equal(predict(fit, mixed), fitted(fit))
    expect_equal(predict(fit, droplevels(mixed[47:48, ])), fitted(fit)[47:48])
  }
  fit <- ridge_fit(y ~ cut(a, 3), mixed, 1)
  expect_close(predict(fit, data.frame(a = 100)), fitted(fit)[which.max(mixed$a)])
})

test_that("a term that fails names the likely cause, and its remedy works", {
  data <- with_cell(mixed, "a", 1, NA)
  expect_refused(ridge_fit(y ~ poly(a, 2), data, 1), 'impute = "mean"')
  expect_equal(nobs(ridge_fit(y ~ poly(a, 2), data, 1, impute = "mean")), 48)
  expect_refused(ridge_fit(y ~ I(a - mean(a)), data, 1), "na.rm = TRUE")
  expect_equal(nobs(ridge_fit(y ~ I(a - mean(a, na.rm = TRUE)), data, 1)), 47)
  expect_refused(ridge_fit(y ~ log(b), with_cell(data, "b", 9, "?"), 1), 'b is text, such as "?"')
  expect_refused(predict(ridge_fit(y ~ data$b, data, 1), data), "bare column names")
  expect_refused(ridge_cv(y ~ b, data, folds = folds_kfold(2, groups = "k")), "without quotes")
})
