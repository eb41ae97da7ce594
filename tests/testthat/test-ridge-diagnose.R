weather <- data.frame(celsius = c(3, 11, 18, 24, 30), wind = c(20, 8, 14, 5, 9))
weather$fahrenheit <- 32 + 1.8 * weather$celsius

vif_by_lm <- function(x, weights = NULL, intercept = TRUE) {
  vapply(seq_len(ncol(x)), function(j) {
    formula <- if (intercept) x[, j] ~ x[, -j] else x[, j] ~ x[, -j] - 1
    1 / (1 - summary(lm(formula, weights = weights))$r.squared)
  }, 0)
}

test_that("the spectrum and VIFs match the obvious computation under every option", {
  withr::local_seed(1)
  x <- random_data(40, 5, rho = 0.9)$x
  for (options in option_grid(40)) {
    found <- with_options(ridge_diagnose, options, x)
    w <- options$weights %||% rep(1, 40)
    z <- sqrt(w / mean(w)) * sweep(x, 2, options$intercept * colSums(w * x) / sum(w))
    if (options$standardize) z <- sweep(z, 2, sqrt(colMeans(z^2)), "/")
    values <- svd(z)$d^2
    expect_digits(found$eigenvalues, values, 9)
    expect_equal(found$condition_number, values[1] / values[5])
    expect_digits(found$vif, vif_by_lm(x, w, options$intercept), 9)
    expect_identical(found$rank, 5L)
    expect_identical(found$dependencies, list())
  }
})

test_that("eigenvalues far below the rounding of X'X keep their digits", {
  withr::local_seed(1)
  orthogonal <- function(rows) qr.Q(qr(matrix(rnorm(rows * 6), rows)))
  singular_values <- 10^-seq(0, 10, by = 2)
  x <- orthogonal(50) %*% (singular_values * orthogonal(6))
  found <- ridge_diagnose(x, intercept = FALSE, standardize = FALSE)
  expect_digits(found$eigenvalues, singular_values^2, 4)
  expect_identical(found$rank, 6L)
})

test_that("every calling form gives the same diagnosis", {
  expected <- ridge_diagnose(as.matrix(mtcars[c("wt", "hp")]))
  few <- mtcars[c("mpg", "wt", "hp")]
  expect_equal(ridge_diagnose(few[-1]), expected)
  expect_equal(ridge_diagnose(few[-1], few$mpg), expected)
  expect_equal(ridge_diagnose(mpg ~ ., few), expected)
  expect_equal(ridge_diagnose(data = few, formula = mpg ~ .), expected)
  expect_equal(few |> ridge_diagnose(mpg ~ .), expected)
  expect_equal(ridge_diagnose(~., few[-1]), expected)
  expect_equal(with(few, ridge_diagnose(~ wt + hp)), expected)
  expect_equal(ridge_diagnose(ridge_fit(mpg ~ ., few, 1, penalty_factor = c(0, 2))), expected)
  expect_equal(ridge_diagnose(ridge_cv(mpg ~ ., few, folds = "loo")), expected)
  expect_equal(ridge_diagnose(few[-1], degree = 2), ridge_diagnose(poly_features(few[-1], 2)))
  expect_equal(
    ridge_diagnose(mpg ~ wt + hp, mtcars, weights = am), ridge_diagnose(few[mtcars$am == 1, -1])
  )
})

test_that("a dependence is found, weighed and put into words", {
  found <- ridge_diagnose(weather)
  expect_identical(found$rank, 2L)
  expect_identical(found$eigenvalues[3], 0)
  expect_identical(found$condition_number, Inf)
  expect_equal(
    found$dependencies, list(structure(c(celsius = 1.8, fahrenheit = -1), constant = -32))
  )
  wind <- 1 / (1 - cor(weather$celsius, weather$wind)^2)
  expect_equal(found$vif, c(celsius = Inf, wind = wind, fahrenheit = Inf))
  expect_output(print(found), "* fahrenheit = 32 + 1.8 * celsius", fixed = TRUE)
  expect_identical(ridge_diagnose(weather, intercept = FALSE)$rank, 3L)
})

test_that("several dependences, constants and sums are each named", {
  x <- with(mtcars, cbind(wt, one = 1, hp, gap = wt - hp, qsec, minus = -qsec / 4))
  found <- ridge_diagnose(x)
  expect_identical(found$causes, c("one is constant (1)", "gap = wt - hp", "minus = -0.25 * qsec"))
  expect_identical(found$rank, 3L)
  for (weights in found$dependencies) {
    combined <- x[, names(weights), drop = FALSE] %*% weights
    expect_lt(max(abs(combined - attr(weights, "constant"))), 1e-10)
  }
})

test_that("a small real term is kept, and rounding noise is not", {
  withr::local_seed(1)
  x <- with(mtcars, cbind(wt, hp, total = hp + 1e-8 * wt))
  expect_identical(names(ridge_diagnose(x)$dependencies[[1]]), c("wt", "hp", "total"))
  powers <- poly_features(cars$speed, 10)
  expect_identical(ridge_diagnose(cbind(powers, z = 0.3 * cars$speed))$causes, "z = 0.3 * x")
  x <- cbind(a = rnorm(50), b = 1e9 + rnorm(50))
  found <- ridge_diagnose(cbind(x, c = x[, "b"] / 3))
  expect_identical(names(found$dependencies[[1]]), c("b", "c"))
})

test_that("wide data have one dependence for each column beyond the rank", {
  withr::local_seed(1)
  x <- matrix(rnorm(8 * 30), 8)
  found <- ridge_diagnose(x, standardize = FALSE)
  expect_identical(found$rank, 7L)
  expect_equal(found$eigenvalues, c(svd(scale(x, scale = FALSE))$d[1:7]^2, numeric(23)))
  expect_length(found$dependencies, 23)
  expect_true(all(found$vif == Inf))
  expect_identical(found$causes, "fewer rows than columns (8 rows, 30 columns and an intercept)")
})

test_that("the coding of factors never counts, and a real dependence among them does", {
  cars <- transform(mtcars, cyl = factor(cyl), am = factor(am))
  found <- ridge_diagnose(mpg ~ wt + cyl + am, cars)
  coded <- with(cars, cbind(wt, indicators(cyl), indicators(am)))
  expect_equal(found$eigenvalues, 32 * eigen(cor(coded))$values[1:4])
  expect_identical(found$dependencies, list())
  treatment <- model.matrix(~ wt + cyl + am, cars)[, -1]
  expect_equal(found$vif, setNames(vif_by_lm(treatment), colnames(treatment)))
  contrasts <- list(cyl = "contr.treatment", am = "contr.treatment")
  expect_equal(
    ridge_diagnose(mpg ~ wt + cyl + am, cars, contrasts = contrasts), ridge_diagnose(treatment)
  )
  for (formula in c(mpg ~ cyl * am, mpg ~ cyl * wt, mpg ~ cyl + am - 1, mpg ~ cyl:am)) {
    expect_identical(ridge_diagnose(formula, cars)$causes, character())
  }
  cars$big <- cars$cyl == 8
  expect_identical(ridge_diagnose(mpg ~ cyl + big, cars)$causes, "big = cyl8")
})

test_that("a balanced design, whose eigenvalues tie, keeps them all", {
  design <- expand.grid(a = letters[1:3], b = letters[1:4], x = c(-1, 1))
  expect_equal(ridge_diagnose(design)$eigenvalues, 24 * c(3 / 2, 3 / 2, rep(4 / 3, 3), 1))
})

test_that("print() gives a verdict, and the plot shows the eigenvalues", {
  found <- ridge_diagnose(Employed ~ ., longley)
  expect_output(print(found), "unstable.*GNP.*1788")
  expect_output(print(ridge_diagnose(~ wt + qsec, mtcars)), "no column comes close")
  expect_identical(spectrum_chart(found)$layers[[2]]$y, found$eigenvalues)
  expect_identical(legend_of(spectrum_chart(ridge_diagnose(weather))), "1 flat direction")
})

test_that("bad input is refused", {
  refused <- function(code, pattern) expect_error(code, pattern, class = "ridgecv_error")
  refused(ridge_diagnose(cbind(a = c(1, NA, 3), b = 1:3)), "row 2")
  refused(ridge_diagnose(mpg ~ 1, mtcars), "no predictors")
  refused(ridge_diagnose(weather, degree = 1:2), "degree")
  refused(ridge_diagnose(weather, lambda = 1), "lambda")
  refused(ridge_diagnose(ridge_fit(weather, 1:5, 1, kernel = kernel_rbf())), "kernel")
})

test_that("the warning at lambda = 0 names the same causes", {
  warned <- function(code, text) expect_warning(code, text, fixed = TRUE, class = "ridgecv_warning")
  y <- c(1, 3, 2, 5, 4)
  equation <- "fahrenheit = 32 + 1.8 * celsius"
  warned(ridge_fit(weather, y, c(1, 0)), equation)
  warned(coef(ridge_fit(weather, y, 1), lambda = 0), equation)
  warned(ridge_cv(weather, y, c(0, 1), folds = "loo"), equation)
  warned(ridge_fit(weather[1:2, ], y[1:2], 0), "fewer rows than columns")
  warned(ridge_fit(cbind(`{a}` = y, `b}` = 2 * y), 1:5, 0), "b} = 2 * {a}")
  warned(ridge_fit(outer(sin(1:20), 1:8), 1:20, 0), "and 2 more")
  warned(ridge_fit(c(1, 1, 2), 1:3, 0, kernel = kernel_rbf(1)), "kernel matrix is singular")
  withr::local_seed(1)
  expect_silent(ridge_fit(weather, y, 1e-6))
  expect_silent(ridge_fit(1:20, sin(1:20), 0, kernel = kernel_laplace(1), landmarks = 4))
  expect_silent(ridge_fit(weather, y, 0, penalty_factor = c(fahrenheit = Inf)))
  expect_silent(ridge_fit(Sepal.Length ~ ., iris, 0))
})
