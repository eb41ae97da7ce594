# The default search, against a long grid of given penalties.

least_errors <- function(cv) {
  tapply(cv$curve$error, cv$curve$response %||% numeric(nrow(cv$curve)), min)
}

# `run` takes the penalties. Returns the default's result.
expect_finds_least <- function(run, grid) {
  found <- run(NULL)
  expect_lte(max(least_errors(found) / least_errors(quietly(run(grid)))), 1.005)
  invisible(found)
}

five_folds <- function(rows) rep_len(1:5, rows)

stores <- function(rows = 20000, levels = 2500) {
  data.frame(
    store = factor(sample(levels, rows, TRUE)), year = sample(1990:2020, rows, TRUE),
    fold = five_folds(rows)
  )
}

test_that("a second minimum beyond a rise is found, beside a large factor", {
  set.seed(1)
  d <- stores()
  d$start <- runif(20000, 0, 3650)
  d$end <- d$start + rexp(20000, 1 / 10)
  trend <- ((d$year - 2005) / 8)^2 + 0.3 * rnorm(20000)
  effects <- rnorm(2500)[d$store]
  jobs <- list(
    list(trend ~ store + year + I(year^2), 1), list(trend + effects ~ store + year, 2),
    list(I(end - start) + rnorm(20000, sd = 3) ~ store + start + end, 1)
  )
  for (job in jobs) {
    d$y <- eval(job[[1]][[2]], d)
    formula <- update(job[[1]], y ~ .)
    run <- function(lambda) ridge_cv(formula, d, lambda, folds = fold, degree = job[[2]])
    cv <- expect_finds_least(run, 10^(4:-7))
    expect_lt(min(cv$curve$error), var(d$y) / 5)
    expect_named(cv$routes, "iteration")
  }
})

test_that("two sparse columns that differ by 1% are told apart", {
  set.seed(2)
  x <- Matrix::rsparsematrix(12000, 2100, 0.002)
  shared <- rnorm(12000)
  gap <- rnorm(12000)
  x <- cbind(x, shared, shared + 0.01 * gap)
  y <- gap + 0.3 * rnorm(12000)
  cv <- expect_finds_least(\(lambda) ridge_cv(x, y, lambda, five_folds(12000)), 10^(2:-7))
  expect_lt(min(cv$curve$error), 0.15)
})

test_that("precise data get least squares", {
  set.seed(3)
  x <- rnorm(10000)
  y <- 2 * x + 0.001 * rnorm(10000)
  expect_close(coef(ridge_cv(x, y))[[2]], 2, 2e-5)
  x <- matrix(rnorm(3e5), ncol = 3)
  y <- x %*% 1:3 + 0.05 * rnorm(1e5)
  reference <- summary(lm(y ~ x))$coefficients
  expect_lt(max(abs(coef(ridge_cv(x, y)) - reference[, 1]) / reference[, 2]), 1)
  boiling <- function(lambda) {
    ridge_cv(log(pressure) ~ I(1 / (temperature + 273.15)), pressure, lambda, folds = "loo")
  }
  expect_finds_least(boiling, c(10^(0:-8), 0))
})

test_that("unscaled columns beside a large factor are fitted", {
  set.seed(4)
  d <- data.frame(g = factor(sample(12000, 1e5, TRUE)), age = rnorm(1e5, 45, 15))
  d$y <- rnorm(12000)[d$g] + d$age / 15 + rnorm(1e5)
  run <- function(lambda) ridge_cv(y ~ ., d, lambda, five_folds(1e5), standardize = FALSE)
  expect_identical(round(log10(expect_finds_least(run, 10^(-3:-6))$lambda_min)), -5)
  d$income <- rlnorm(1e5, 10.5, 0.5)
  fit <- ridge_fit(y ~ ., d, 1, standardize = FALSE)
  # The gradient of the objective vanishes.
  residual <- residuals(fit)
  expect_close(coef(fit)[-1], c(
    rowsum(residual, d$g), colSums(scale(d[c("age", "income")], scale = FALSE) * residual)
  ) / 1e5, 1e-6)
})

test_that("a large factor is fitted beside an unpenalised one of many levels", {
  set.seed(5)
  d <- data.frame(g = factor(sample(20000, 6e4, TRUE)), h = factor(sample(501, 6e4, TRUE)))
  d$y <- rnorm(20000)[d$g] + rnorm(501)[d$h] + rnorm(6e4)
  fit <- ridge_fit(y ~ ., d, 1, penalty_factor = c(h = 0))
  expect_identical(fit$route, "iteration")
  expect_lt(max(abs(rowsum(residuals(fit), d$h))), 1e-6)
})

test_that("the search ends at the same penalty on any number of threads, near a kernel's floor", {
  set.seed(6)
  x <- cbind(runif(300))
  gram <- rbf_gram(2)(x, x)
  y <- sin(6 * x[, 1])
  splits <- list(list(train = 1:280, test = 281:300), list(train = 261:300, test = 1:260))
  run <- function(threads) {
    ridge_cv(gram, y, folds = splits, kernel = kernel_precomputed(), threads = threads)$curve
  }
  for (trial in 1:5) expect_identical(run(2), run(1))
})

test_that("the curve starts at no df, has about 100 exact values, and ends at least squares", {
  cv <- ridge_cv(mpg ~ ., mtcars, folds = five_folds(32))
  expect_lt(cv$curve$df[1], 0.01)
  expect_lt(abs(nrow(cv$curve) - 100), 30)
  expect_identical(min(cv$curve$lambda), 0)
  expected <- oracle_cv(
    as.matrix(mtcars[-1]), mtcars$mpg, cv$curve$lambda, label_splits(five_folds(32))
  )
  expect_digits(cv$curve$error, expected$error, 9)
})

# From no noise to no signal, and sometimes with two columns that nearly agree.
with_any_noise <- function(case) {
  last <- ncol(case$variables)
  if (is.double(case$variables[[last]]) && is.null(case$kernel) && chance(0.5)) {
    gap <- rnorm(nrow(case$y))
    case$variables$twin <- case$variables[[last]] + 10^-runif(1, 1, 6) * gap
    case$y <- case$y + pick(0, 3) * gap
  }
  x <- cbind(data.matrix(case$variables))
  fitted <- case$y - lm.fit(cbind(1, x), case$y)$residuals
  noise <- rnorm(length(fitted), sd = pick(0, 1e-6, 1e-3, 0.1, 1, 10))
  case$y[] <- if (chance(0.1)) rnorm(length(fitted)) else fitted + noise
  case
}

# The least error at each penalty that is not refused, for each response.
least_on_grid <- function(run) {
  attempt <- function(lambda) tryCatch(least_errors(run(lambda)), ridgecv_unresolved = \(e) Inf)
  blocks <- c(lapply(seq(8, -16, by = -4), \(top) 10^seq(top, top - 4, by = -0.1)), 0)
  do.call(pmin, lapply(blocks, attempt))
}

test_that("the default's least error is within 0.5% of a long grid's, on any data", {
  expect_property(120, function(case) {
    case <- with_any_noise(case)
    rows <- nrow(case$y)
    scheme <- list(folds = pick(
      sample(rep_len(1:5, rows)), sample(rep_len(1:5, rows)), "loo", "gcv",
      folds_rolling(rows %/% 2, rows %/% 4), list(list(train = 5:rows, test = 1:7))
    ))
    if (!identical(scheme$folds, "gcv")) scheme$loss <- pick("mse", "mse", "mae")
    run <- function(lambda) {
      case["lambda"] <- list(lambda)
      do.call(run_case, c(list(ridge_cv, case), scheme))
    }
    # Below this an error is the rounding of the response.
    rounding <- (1e-12 * max(abs(case$y)))^if (identical(scheme$loss, "mae")) 1 else 2
    excess <- max(least_errors(run(NULL)) / (least_on_grid(run) + rounding))
    if (excess > 1.005) stop("the least error is ", signif(excess, 4), " times the grid's")
  })
})

test_that("so it is with nearly dependent columns beside a factor that needs iteration", {
  skip_if_not_installed("withr")
  local_iteration()
  for (seed in 1:12) {
    withr::local_seed(seed)
    d <- data.frame(g = factor(sample(150, 900, TRUE)), a = rnorm(900, pick(0, 1e3), pick(1, 1e4)))
    gap <- rnorm(900)
    d$b <- d$a + sd(d$a) * 10^-runif(1, 1, 5) * gap
    y <- pick(0, 1) * rnorm(150)[d$g] + pick(0, 1) * gap + pick(0.01, 0.3, 3) * rnorm(900)
    standardize <- pick(TRUE, FALSE, "numeric")
    run <- function(lambda) ridge_cv(d, y, lambda, five_folds(900), standardize = standardize)
    expect_finds_least(run, 10^seq(12, -14, by = -0.2))
  }
})
