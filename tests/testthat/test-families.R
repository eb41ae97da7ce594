test_that("small cases have their known answers", {
  raw <- function(x, y, lambda = 0.1, ...) coef(ridge_fit(x, y, lambda, standardize = FALSE, ...))
  expect_digits(raw(1:5, c(0, 0, 1, 0, 1), family = "binomial"), c(-2.8688450689, 0.7821877605), 9)
  expect_digits(raw(1:4, c("a", "a", "b", "b"), 0.01), c(-9.239026808, 3.695610723), 9)
  expect_digits(raw(1:5, c(1, 0, 3, 4, 9), family = poisson), c(-1.275882828, 0.688809772), 8)
  expect_digits(
    t(raw(1:6, c("a", "a", "b", "c", "b", "c"))),
    c(3.237898643, -0.529878016, -2.708020627, -1.086620657, 0.293371052, 0.793249604), 8
  )
})

test_that("fits and folds match the oracle under every option, tall and wide", {
  set.seed(1)
  for (family in all_families) {
    for (columns in c(4, 40)) {
      x <- random_data(36, columns)$x
      y <- draw_response(x, family)
      for (round in 1:3) {
        options <- random_options(36, columns)
        if (family != "multinomial" && round > 1) options$offset <- rnorm(36) / 2
        expect_family_matches(x, y, c(30, 0.3, 0.01), family, options)
      }
    }
  }
})

test_that("every instruction set and thread count gives the same fits", {
  set.seed(2)
  x <- random_data(700, 13)$x
  for (family in all_families) {
    y <- draw_response(x, family, 2)
    expected <- oracle_glm(x, y, 1e-3, family)
    on_each_instruction_set(expect_close(coef(ridge_fit(x, y, 1e-3, family = family)), expected))
    curve <- function(n) ridge_cv(x, y, NULL, rep(1:2, 350), family = family, threads = n)$curve
    expect_identical(curve(1), curve(2))
  }
})

test_that("every penalty of a long path has 8 digits", {
  set.seed(3)
  x <- random_data(150, 6, 0.9)$x
  lambda <- 10^seq(3, -7, length.out = 120)
  for (family in all_families) {
    y <- draw_response(x, family, 4)
    path <- matrix(coef(ridge_fit(x, y, lambda, family = family)), ncol = 120)
    for (l in seq(2, 120, by = 9)) {
      expected <- oracle_glm(x, y, lambda[l], family)
      expect_close(matrix(path[, l], 7)[-1, ], expected[-1, ])
    }
  }
})

test_that("a path recovers from starting points that a far outlier spoils", {
  lambda <- 10^seq(2, -4, length.out = 100)
  for (seed in 1:6) {
    set.seed(seed)
    x <- cbind(c(10^(3 + seed / 2), rt(59, 1.5)))
    y <- factor(rbinom(60, 1, plogis(3 * qnorm(rank(x) / 61))))
    path <- matrix(coef(ridge_fit(x, y, lambda, standardize = FALSE)), 2)
    for (l in c(15, 60)) {
      expect_close(path[, l], oracle_glm(x, y, lambda[l], "binomial", standardize = FALSE)[, 1])
    }
  }
})

test_that("sparse data and factors match the oracle, directly and by iteration", {
  skip_if_not_installed("Matrix")
  set.seed(4)
  x <- cbind(Matrix::rsparsematrix(240, 60, 0.05), rnorm(240) + 3)
  options <- list(weights = rexp(240) + 0.1, penalty_factor = c(rep(1, 60), 0))
  responses <- lapply(all_families, draw_response, x = x)
  for (k in 1:3) {
    expect_family_matches(x, responses[[k]], c(1, 0.02), all_families[k], options, "cross-products")
  }
  local_iteration()
  for (k in 1:3) {
    expect_family_matches(x, responses[[k]], c(1, 0.02), all_families[k], options, "iteration")
  }
})

test_that("a factor's coding costs no digits at a tiny penalty", {
  fit <- ridge_fit(breaks ~ wool + tension, warpbreaks, c(1e-13, 0), family = "poisson")
  expected <- fitted(glm(breaks ~ wool + tension, poisson, warpbreaks, epsilon = 1e-12))
  expect_close(fitted(fit), cbind(expected, expected))
  expect_close(coef(fit)[, 1], coef(fit)[, 2])
  expect_equal(fit$df, c(3, 3))
})

test_that("nearly dependent and badly scaled columns keep their digits", {
  set.seed(5)
  d <- data.frame(year = sample(1990:2020, 300, TRUE), gdp = 1e12 * rexp(300))
  d$tiny <- 1e-9 * rnorm(300)
  d$y <- rbinom(300, 1, plogis(((d$year - 2005) / 8)^2 - 1 + 1e9 * d$tiny))
  expected <- fitted(glm(y ~ poly(year, 3) + gdp + tiny, binomial, d, epsilon = 1e-13))
  for (standardize in c(TRUE, FALSE)) {
    fit <- ridge_fit(
      y ~ year + I(year^2) + I(year^3) + gdp + tiny, d, 0,
      family = "binomial", standardize = standardize
    )
    expect_close(fitted(fit), expected, 1e-7)
  }
})

test_that("glmnet agrees at the same penalty", {
  skip_if_not_installed("glmnet")
  set.seed(6)
  x <- random_data(80, 5)$x
  for (family in all_families) {
    y <- draw_response(x, family)
    peer <- converged_glmnet(x, y, family, lambda = 0.05)
    expect_close(
      predict(ridge_fit(x, y, 0.05, family = family), x, type = "response"),
      predict(peer, x, type = "response"), 1e-7
    )
  }
})

test_that("a row of several trials acts as that many rows", {
  y <- cbind(c(1, 2, 6, 0, 3, 0), c(3, 1, 1, 2, 5, 0))
  x <- c(1, 2, 3, 1.5, 2.5, 9)
  row <- rep(c(row(y)), y)
  long <- rep(c(2 - col(y)), y)
  w <- c(1, 2, 1, 3, 1, 1)
  labels <- c(1, 2, 1, 2, 2, 1)
  one_split <- list(train = 1:3, test = 4:6)
  for (loss in list("deviance", "class", "auc", function(y, p) median(abs(y - p)))) {
    run <- function(...) ridge_cv(..., lambda = c(1, 0.1), family = "binomial", loss = loss)
    short <- run(x, y, folds = labels, weights = w)
    expect_equal(short$curve, run(x[row], long, folds = labels[row], weights = w[row])$curve)
    expect_equal(
      run(x, y, folds = one_split)$curve,
      run(x[row], long, folds = list(train = which(row <= 3), test = which(row > 3)))$curve
    )
  }
  expect_identical(nobs(short), 24)
})

test_that("separated classes have a fit at any positive penalty, and none at 0", {
  separated <- am ~ mpg + disp + hp + drat + wt + qsec
  x <- model.matrix(separated, mtcars)[, -1]
  fit <- ridge_fit(separated, mtcars, 1e-9, family = "binomial")
  expect_close(coef(fit), oracle_glm(x, mtcars$am, 1e-9, "binomial"), 1e-7)
  expect_true(all(is.finite(coef(fit, lambda = 1e-100))))
  expect_error(coef(fit, lambda = 0), class = "ridgecv_separated")
  expect_error(ridge_fit(Species ~ ., iris, 0), class = "ridgecv_separated")
  partly <- data.frame(g = rep(c("a", "b"), each = 6), y = c(rep(0, 6), 0, 1, 1, 0, 1, 0))
  for (family in c("binomial", "poisson")) {
    expect_error(ridge_fit(y ~ g, partly, 0, family = family), class = "ridgecv_separated")
    expect_error(
      ridge_fit(y ~ g, partly, 1, family = family, penalty_factor = c(g = 0)),
      class = "ridgecv_separated"
    )
    expected <- oracle_glm(indicators(factor(partly$g)), partly$y, 1e-6, family)
    expect_close(coef(ridge_fit(y ~ g, partly, 1e-6, family = family)), expected)
  }
})

test_that("large counts and offsets do not overflow", {
  set.seed(7)
  x <- random_data(60, 3)$x
  y <- round(exp(25 + 3 * scale(x)[, 1] + rnorm(60) / 10))
  expected <- coef(glm(y ~ x, quasipoisson, epsilon = 1e-13))
  expect_close(coef(ridge_fit(x, y, 1e-3, family = "poisson")), expected)
  shifted <- ridge_fit(x, y, 1e-3, family = "poisson", offset = rep(800, 60))
  expect_close(coef(shifted) + c(800, 0, 0, 0), expected)
  expect_true(all(is.finite(ridge_cv(x, y, family = "poisson")$curve$error)))
})

test_that("df and max_sq_norm set the penalty", {
  set.seed(8)
  x <- random_data(80, 4)$x
  for (family in all_families) {
    y <- draw_response(x, family)
    fit <- ridge_fit(x, y, df = 2.5, family = family)
    expect_equal(attr(oracle_glm(x, y, fit$lambda, family), "df"), 2.5)
    fit <- ridge_fit(x, y, max_sq_norm = c(0.05, 1e3), family = family)
    slopes <- as.matrix(coef(fit, lambda = fit$lambda[1], standardized = TRUE))[-1, ]
    expect_equal(sum(slopes^2), 0.05)
    expect_identical(fit$lambda[2], 0)
  }
})

test_that("kernels and landmarks match the oracle on their features", {
  set.seed(9)
  x <- matrix(rnorm(90), 45)
  labels <- rep_len(1:3, 45)
  kernels <- list(kernel_rbf(1), kernel_poly(2), kernel_custom(function(x, z) exp(x %*% t(z) / 4)))
  for (family in all_families) {
    y <- draw_response(x, family)
    for (kernel in kernels) {
      gram <- eigen(kernel_matrix(kernel, x))
      features <- gram$vectors %*% diag(sqrt(pmax(gram$values, 0)))
      expected <- cbind(1, features) %*% oracle_glm(features, y, 0.01, family, standardize = FALSE)
      errors <- oracle_glm_folds(features, y, 0.01, labels, family, standardize = FALSE)
      for (landmarks in list(NULL, 45)) {
        cv <- ridge_cv(
          x, y, 0.01, labels,
          family = family, kernel = kernel, landmarks = landmarks, standardize = FALSE
        )
        expect_close(predict(cv, x), expected, 1e-7)
        expect_digits(cv$fold_errors, errors, 7)
      }
    }
  }
})

test_that("the response decides the family, or is refused with its reason", {
  x <- 1:12
  two <- rep(c("b", "a", "a"), 4)
  expect_identical(family_name(ridge_fit(x, two, 1)), "binomial")
  expect_identical(family_name(ridge_fit(x, two == "a", 1)), "gaussian")
  expect_equal(coef(ridge_fit(x, two == "b", 1, family = binomial())), coef(ridge_fit(x, two, 1)))
  unused <- ridge_fit(x, ordered(two, c("b", "z", "a")), 1)
  expect_equal(coef(unused), -coef(ridge_fit(x, two, 1)))
  expect_identical(predict(unused, 1, type = "class"), ordered("a", c("b", "z", "a")))
  refused <- function(y, message, ...) {
    expect_error(ridge_fit(x, y, 1, ...), message, class = "ridgecv_error")
  }
  refused(as.character(x %% 3), "do not look like classes")
  refused(letters[x], "do not look like classes")
  refused(rep("a", 12), "only one class")
  refused(replace(two, 5, NA), "NA in row 5")
  refused(two, "numbers are needed", family = "gaussian")
  refused(x, "0 or 1", family = "binomial")
  refused(x - 2, "-1 in row 1", family = "poisson")
  refused(0 * x, "only zeros", family = "poisson")
  refused(cbind(x, x), "one response", family = "poisson")
  refused(cbind(x, x / 2), "whole numbers", family = "binomial")
  refused(letters[x %% 3 + 1], "takes two", family = "binomial")
  refused(letters[x %% 3 + 1], "cancels", offset = x)
  refused(two, "probit", family = binomial("probit"))
  refused(x, "Gamma", family = Gamma())
  expect_error(ridge_cv(x, two, folds = "gcv"), "GCV rests on squared error")
  expect_error(ridge_moments(x, two), "Newton")
  expect_error(ridge_fit(ridge_moments(x, x %% 3), 1, family = "poisson"), "Newton")
})
