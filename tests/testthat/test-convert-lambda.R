withr::local_seed(7)
d <- random_data(40, 4)
weight_choices <- list(NULL, replace(3 * rexp(40), 1:3, 0), rep(2, 40))

tight_glmnet <- function(...) as.vector(coef(converged_glmnet(d$x, d$y, ...)))

test_that("glmnet gives the same coefficients at the converted penalty", {
  skip_if_not_installed("glmnet")
  for (weights in weight_choices) {
    for (case in list(c(TRUE, TRUE), c(TRUE, FALSE), c(FALSE, FALSE))) {
      options <- list(weights = weights, intercept = case[1], standardize = case[2])
      theirs <- convert_lambda(0.4, "ridgecv", "glmnet", d$y, weights, case[1])
      expect_close(
        c(if (!case[1]) 0, coef(with_options(ridge_fit, options, d$x, d$y, 0.4))),
        with_options(tight_glmnet, options, lambda = theirs)
      )
    }
  }
})

test_that("glmnet's offsets and family objects have their own conversions", {
  skip_if_not_installed("glmnet")
  offset <- 5 * sin(1:40)
  for (family in list("gaussian", gaussian(), gaussian)) {
    for (weights in weight_choices[1:2]) {
      for (intercept in c(TRUE, FALSE)) {
        options <- list(weights = weights, intercept = intercept, standardize = intercept)
        fit <- with_options(ridge_fit, options, y ~ x + offset(offset), d, 0.4)
        theirs <- convert_lambda(0.4, "ridgecv", "glmnet", d$y, weights, intercept, offset, family)
        expect_close(
          c(if (!intercept) 0, coef(fit)),
          with_options(tight_glmnet, options, lambda = theirs, offset = offset, family = family)
        )
      }
    }
  }
  y <- cbind(d$y, offset)
  theirs <- convert_lambda(0.4, to = "glmnet", y = y, family = "mgaussian")
  both <- glmnet::glmnet(d$x, y, "mgaussian", alpha = 0, lambda = theirs)
  expect_close(coef(ridge_fit(d$x, y, 0.4)), sapply(coef(both), as.vector), 1e-3)
})

test_that("glmnet's other differences are those that the manual lists", {
  skip_if_not_installed("glmnet")
  p <- c(0, 1, 2, 5)
  expect_close(
    coef(ridge_fit(d$x, d$y, 0.4, penalty_factor = p / mean(p))),
    tight_glmnet(lambda = convert_lambda(0.4, to = "glmnet", y = d$y), penalty.factor = p)
  )
  variances <- colMeans(scale(d$x, scale = FALSE)^2)
  fit <- ridge_fit(d$x, d$y, 0.4, intercept = FALSE, penalty_factor = variances / colMeans(d$x^2))
  theirs <- convert_lambda(0.4, to = "glmnet", y = d$y, intercept = FALSE)
  expect_close(coef(fit), tight_glmnet(lambda = theirs, intercept = FALSE)[-1])
})

test_that("MASS gives the same coefficients at the converted penalty", {
  skip_if_not_installed("MASS")
  ours <- convert_lambda(6, "MASS", "ridgecv", d$y)
  for (formula in list(y ~ x, y ~ x - 1)) {
    expect_close(coef(ridge_fit(formula, d, ours)), coef(MASS::lm.ridge(formula, d, lambda = 6)))
  }
})

test_that("scikit-learn gives the same coefficients at the converted penalty", {
  python <- Sys.getenv("RIDGECV_PYTHON")
  skip_if(python == "", "RIDGECV_PYTHON does not name a Python with scikit-learn")
  script <- withr::local_tempfile(lines = c(
    "import sys, numpy",
    "from sklearn.linear_model import Ridge",
    "for path, alpha in zip(sys.argv[1::2], sys.argv[2::2]):",
    "    table = numpy.loadtxt(path)",
    "    for intercept in (True, False):",
    "        model = Ridge(alpha=float(alpha), fit_intercept=intercept, solver='svd')",
    "        model.fit(table[:, 2:], table[:, 0], sample_weight=table[:, 1])",
    "        print(*([model.intercept_] if intercept else []), *model.coef_)"
  ))
  folder <- withr::local_tempdir()
  arguments <- ours <- NULL
  for (weights in weight_choices) {
    path <- tempfile(tmpdir = folder)
    write.table(cbind(d$y, weights %||% 1, d$x), path, row.names = FALSE, col.names = FALSE)
    arguments <- c(arguments, path, convert_lambda(0.4, "ridgecv", "sklearn", d$y, weights))
    for (intercept in c(TRUE, FALSE)) {
      options <- list(weights = weights, intercept = intercept, standardize = FALSE)
      ours <- c(ours, coef(with_options(ridge_fit, options, d$x, d$y, 0.4)))
    }
  }
  # R's own library path would make Python load R's copies of shared libraries.
  withr::local_envvar(LD_LIBRARY_PATH = NA)
  output <- system2(python, shQuote(c(script, arguments)), stdout = TRUE)
  expect_close(ours, scan(text = output, quiet = TRUE))
})

test_that("any two scales convert, and names stay", {
  y <- c(1, 1, 7, 7) # The population SD is 3, and the root mean square is 5.
  expect_equal(convert_lambda(c(a = 6, b = 0), "glmnet", "MASS", y), c(a = 8, b = 0))
  expect_equal(convert_lambda(8, "sklearn", "glmnet", y, rep(2, 4), intercept = FALSE), 5)
  expect_equal(convert_lambda(1, to = "glmnet", y = c(y, NA), weights = c(1, 1, 1, 1, 0)), 3)
  expect_equal(convert_lambda(1, to = "glmnet", y = y * 1e200), 3e200)
  expect_identical(convert_lambda(2, to = "sklearn", y = cbind(y, y)), 8)
  expect_identical(convert_lambda(2, "MASS", "MASS"), 2)
})

test_that("a conversion with no meaning is refused", {
  refused <- function(pattern, ...) {
    expect_error(convert_lambda(...), pattern, class = "ridgecv_error")
  }
  refused("lambda", -1, "glmnet", y = 1:3)
  refused("`from` must be", 1, "scikit", y = 1:3)
  refused("`y` is missing", 1, "glmnet")
  refused("holds NA", 1, "MASS", y = c(1, NA))
  refused("`y - offset` must be finite", 1, "glmnet", y = 1:2, offset = c(1, NA))
  refused("`family` must be", 1, "glmnet", y = 1:2, family = "normal")
  refused("constant", 1, "glmnet", y = c(2, 2))
  refused("one response at a time", 1, "glmnet", y = cbind(1:3, 3:1))
  refused("has no `weights`", 1, "MASS", y = 1:3, weights = 1:3)
  refused("weights", 1, "sklearn", y = 1:3, weights = 1:2)
})
