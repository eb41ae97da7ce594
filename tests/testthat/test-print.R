cars <- transform(mtcars, cyl = factor(cyl))
labels <- rep_len(1:4, 32)

test_that("fits print their data, penalty and coefficients", {
  expect_snapshot({
    ridge_fit(mpg ~ wt + cyl, cars, 0.1)
    ridge_fit(mpg ~ wt + hp - 1, cars, c(0, 0.1, 1000))
    ridge_fit(cbind(mpg, qsec) ~ wt, cars, c(0.1, 1))
    ridge_fit(cbind(mpg, qsec) ~ wt, cars, max_sq_norm = 0.05)
    ridge_fit(Ozone ~ ., airquality, df = 3, weights = Day)
    ridge_fit(mpg ~ ., cars, 1, degree = 2)
    ridge_fit(mpg ~ wt, cars, 1:20)
    ridge_fit(mpg ~ wt + hp, cars, 0.1, kernel = kernel_rbf() * (1 + kernel_linear()))
  })
})

test_that("CV results print the scheme, the choice, and when it is at an end", {
  expect_snapshot({
    ridge_cv(mpg ~ ., cars, folds = labels)
    ridge_cv(mpg ~ wt, cars, c(1, 10), "loo", loss = "mae")
    ridge_cv(mpg ~ ., cars, c(0, 0.001), folds_rolling(20, 4))
    ridge_cv(1:32, rep(c(1, -1, -1, 1), 8), folds = "loo")
    ridge_cv(cbind(mpg, qsec) ~ wt + hp, cars, folds = labels, degree = 1:2)
    ridge_cv(mpg ~ wt + hp, cars, 10^(0:-4), "gcv", kernel = kernel_rbf(c(0.1, 1)))
  })
})

test_that("summaries and assessments print", {
  expect_snapshot({
    summary(ridge_fit(mpg ~ wt + hp, cars, 0))
    summary(ridge_cv(mpg ~ wt + cyl, cars, folds = labels), lambda = "1se")
    summary(ridge_fit(cbind(mpg, qsec) ~ wt, cars, c(0.1, 1)))
    summary(ridge_fit(mpg ~ wt, cars, 0.1, kernel = kernel_laplace()))
    ridge_assess(mpg ~ ., cars, outer = labels, folds = "loo")
    ridge_assess(cbind(mpg, qsec) ~ wt, cars, outer = labels, folds = "loo", loss = "mae")
  })
})

test_that("landmarks and an estimated df are named, and a slim fit still prints", {
  set.seed(1)
  fit <- ridge_fit(mpg ~ wt, cars, 0.1, kernel = kernel_rbf(), landmarks = 8)
  expect_output(print(ridge_slim(fit)), "rbf(gamma = 1), on 8 landmarks", fixed = TRUE)
  fit <- ridge_fit(data.frame(g = gl(10100, 2)), rnorm(20200), 1)
  expect_output(print(fit), "df is an estimate")
  expect_output(print(summary(fit)), "Estimate +Per SD")
  expect_identical(summary(fit)$fits$sigma, NA_real_)
})

test_that("many long names give a short table within the width", {
  set.seed(1)
  x <- matrix(rnorm(6000), 100, dimnames = list(NULL, paste0(strrep("long", 30), 1:60)))
  lines <- capture_output_lines(summary(ridge_fit(x, 9 * x[, 47] + rnorm(100), 0.01)), TRUE)
  expect_lte(max(nchar(lines)), 80)
  expect_lt(length(lines), 35)
  expect_match(lines[grep("(Intercept)", lines, fixed = TRUE) + 1], "long47 ")
})

test_that("a long formula is cut between its terms", {
  fit <- ridge_fit(mpg ~ disp + poly(hp, 3, raw = TRUE) + qsec + factor(gear) + drat, mtcars, 1)
  expect_identical(
    capture.output(fit)[1], "Ridge regression: mpg ~ disp + poly(hp, 3, raw = TRUE) + qsec + ..."
  )
})

test_that("print() says when least squares, or no predictor, does best", {
  withr::local_seed(1)
  x <- matrix(rnorm(600), 200)
  notes <- function(y, lambda, ...) choice_notes(ridge_cv(x, y, lambda, "loo", ...))
  precise <- x %*% 1:3 + rnorm(200) / 100
  noise <- residuals(lm(rnorm(200) ~ x))
  for (lambda in list(c(1, 0.1, 0), c(10^(4:-9), 0), NULL)) {
    expect_match(notes(precise, lambda), "least squares does best")
  }
  expect_match(notes(noise, NULL), "using no predictor does best")
  expect_match(notes(noise, NULL, penalty_factor = c(0, 1, 1)), "no penalised predictor")
  expect_match(notes(cbind(precise, noise), c(1e4, 1, 0)), "for 1 response: ")
  expect_match(notes(precise, 1:2), "lower end")
  expect_match(notes(noise, 1:2), "upper end")
  expect_match(notes(noise + 0.15 * x[, 1], NULL), "within one standard error")
  expect_null(notes(x[, 1] + rnorm(200), NULL))
})

test_that("a score that ties at every penalty does not say that the predictors are useless", {
  folds <- rep_len(1:4, 32)
  for (loss in c("auc", "cor")) {
    cv <- ridge_cv(factor(am) ~ wt, mtcars, 10^(4:3), folds = folds, loss = loss)
    expect_lt(min(cv$curve$error), 0.5)
    text <- paste(utils::capture.output(print(cv)), collapse = " ")
    expect_match(text, "shrunk almost to nothing")
    expect_false(grepl("not help", text))
  }
})
