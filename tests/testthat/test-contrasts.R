mixed <- transform(mixed_data(), flag = b > 1.5)

expect_like_lm <- function(formula, data = mixed, ...) {
  model <- lm(formula, data)
  fit <- ridge_fit(formula, data, 0, ...)
  expect_equal(coef(fit), coef(model))
  for (row in 1:3) expect_equal(predict(fit, droplevels(mixed[row, ])), fitted(model)[row])
}

test_that("a factor's own contrasts are used", {
  expect_like_lm(y ~ a + C(g, contr.poly, 1))
  expect_like_lm(y ~ a * C(factor(k), helmert))
  data <- mixed
  contrasts(data$g) <- contr.sum(3)
  expect_like_lm(y ~ a * g, data)
  expected <- coef(lm(y ~ a + g, data))
  expect_equal(coef(ridge_fit(data[c("a", "g")], data$y, 0)), expected)
  parts <- lapply(split(data, data$g), function(part) ridge_moments(y ~ a + g, part))
  expect_equal(coef(ridge_fit(do.call(c, parts), 0)), expected)
  expect_refused(c(parts[[1]], ridge_moments(y ~ a + g, mixed)), "contrasts differ")
  overridden <- ridge_fit(y ~ a + g, data, 0, contrasts = list(g = "contr.treatment"))
  expect_equal(coef(overridden), coef(lm(y ~ a + g, mixed)))
})

test_that("a level that does not occur keeps the others' contrasts as they are", {
  data <- transform(mixed, dose = factor(k))
  contrasts(data$dose, 1) <- cbind(c(1, 2, 5, 10))
  expect_close(
    coef(ridge_fit(y ~ dose, data, 1, subset = k != 2)),
    coef(ridge_fit(y ~ c(1, 2, 5, 10)[k], data, 1, subset = k != 2))
  )
})

test_that("a logical has a column for each value wherever it has in lm()", {
  formulas <- c(y ~ 0 + flag, y ~ a + flag - 1, y ~ a:flag, y ~ flag / a, y ~ 0 + I(a > 0) + flag)
  for (formula in formulas[1:4]) expect_like_lm(formula)
  for (formula in c(formulas, y ~ a * flag)) {
    expect_equal(fitted(ridge_fit(formula, mixed, 0)), fitted(lm(formula, mixed)))
    parts <- lapply(split(mixed, mixed$flag), function(part) ridge_moments(formula, part))
    expect_equal(coef(ridge_fit(do.call(c, parts), 1)), coef(ridge_fit(formula, mixed, 1)))
  }
  expected <- coef(lm(y ~ 0 + flag, mixed))
  expect_equal(coef(ridge_fit(y ~ flag, mixed, 0, intercept = FALSE)), expected)
  expect_refused(ridge_fit(ridge_moments(y ~ flag, mixed), 0, intercept = FALSE), "- 1")
})

test_that("a logical with two columns takes 0 and 1 in new data", {
  fit <- ridge_fit(y ~ 0 + flag, mixed, 1)
  expect_close(predict(fit, data.frame(flag = 0:1)), coef(fit))
})

test_that("imputed values get a column beside a factor's contrasts", {
  data <- with_cell(mixed, "g", 1:5, NA)
  fit <- ridge_fit(y ~ C(g, contr.poly, 1), data, 1, impute = "mean")
  x <- cbind(replace(contr.poly(3)[data$g, 1], 1:5, 0), is.na(data$g))
  expect_close(coef(fit), oracle_coef(x, data$y, 1))
  expect_equal(predict(fit, data), fitted(fit))
})
