test_that("a small case has its known answer", {
  fit <- ridge_fit(mpg ~ wt + disp + drat, mtcars, lambda = 0.1, upper = 0)
  expect_equal(unname(coef(fit)), c(33.887431955, -2.949331829, -0.018672131, 0), tolerance = 1e-9)
  expect_identical(coef(fit)[["drat"]], 0)
  expect_equal(fit$df, ridge_fit(mpg ~ wt + disp, mtcars, lambda = 0.1)$df)
  expect_output(print(fit), "Bounds on 3 coefficients, with 1 at a bound")
})

test_that("fits are the best of all faces, with every option", {
  for (seed in 1:30) {
    rows <- if (seed %% 3 == 0) 4 else 30
    d <- signed_data(rows, 5, seed)
    withr::local_seed(seed)
    lower <- sample(c(-Inf, -0.2, 0, 0, 0.1), 5, TRUE)
    upper <- pmax(lower, sample(c(Inf, Inf, 0.3, 0, -0.1), 5, TRUE))
    expect_best_face(
      d$x, d$y, c(1e4, 0.01, 1, if (rows > 5) 0),
      lower = lower, upper = upper, weights = d$weights, intercept = seed %% 4 > 0,
      standardize = seed %% 5 > 0, penalty_factor = sample(c(0, 0.5, 1, 1, 3)),
      target = rnorm(5) * (seed %% 2)
    )
  }
})

test_that("bounds are one for all, by column, or named", {
  d <- transform(mtcars, cyl = factor(cyl))
  fit <- function(...) ridge_fit(mpg ~ wt + cyl + hp, d, lambda = 0.1, ...)
  expect_identical(
    coef(fit(lower = c(cyl = 0, cyl8 = -1), upper = c(wt = -4))),
    coef(fit(lower = c(-Inf, 0, 0, -1, -Inf), upper = c(-4, rep(Inf, 4))))
  )
  expect_identical(coef(fit(lower = -1)), coef(fit(lower = rep(-1, 5))))
  expect_identical(vcov(fit(lower = -Inf, upper = Inf)), vcov(fit()))
  expect_equal(coef(fit(lower = -100, upper = 100)), coef(fit()), tolerance = 1e-12)
  expect_identical(coef(fit(lower = c(hp = 0.1), upper = c(hp = 0.1)))[["hp"]], 0.1)
  expect_identical(coef(fit(lower = c(hp = 0.1), target = c(hp = -0.7)))[["hp"]], 0.1)
  expect_identical(coef(fit(upper = 1, penalty_factor = c(wt = Inf)))[["wt"]], 0)
})

test_that("a constant column takes the allowed value nearest 0, in a fold too", {
  d <- signed_data(24, 3)
  x <- cbind(d$x, rare = d$folds == 1)
  lower <- c(0, 0, 0, 0.5)
  refit <- function(rows) ridge_fit(x[rows, ], d$y[rows], 0.1, lower = lower)
  expect_identical(coef(refit(d$folds != 1))[["rare"]], 0.5)
  expect_equal(
    c(ridge_cv(x, d$y, 0.1, d$folds, lower = lower)$fold_errors),
    refitted_errors(d$folds, d$y, function(train, test) predict(refit(train), x[test, ]))
  )
})

test_that("extreme units and large means cost no digits", {
  d <- signed_data(30, 4)
  truth <- oracle_bounded(d$x, d$y, 0.05, lower = -0.1, upper = 0.2)[-1]
  units <- c(1e-100, 1, 1e80, 1e-3)
  fit <- ridge_fit(
    sweep(d$x, 2, units, "*"), d$y * 1e60, 0.05,
    lower = -0.1e60 / units, upper = 0.2e60 / units
  )
  expect_equal(unname(coef(fit)[-1]) * units / 1e60, truth, tolerance = 1e-11)
  x <- round(d$x * 1024) / 1024
  expect_equal(
    coef(ridge_fit(x + 2^30, d$y, 0.05, lower = -0.1, upper = 0.2))[-1],
    coef(ridge_fit(x, d$y, 0.05, lower = -0.1, upper = 0.2))[-1],
    tolerance = 1e-11
  )
})

test_that("ill-conditioned columns get the right face", {
  withr::local_seed(1)
  t <- seq(0, 1, length.out = 60)
  x <- outer(t, 1:9, "^")
  y <- sin(7 * t) + rnorm(60, sd = 0.01)
  expect_best_face(x, y, c(1e-6, 1e-12, 0), lower = -300, tolerance = 1e-6)
  expect_best_face(x, y, c(1e-12, 0), upper = c(rep(Inf, 8), -2000), tolerance = 1e-6)
  d <- signed_data(40, 4)
  twins <- cbind(d$x, twin = d$x[, 1] + 1e-6 * rnorm(40))
  for (sign in c(-1, 1)) {
    expect_best_face(twins, sign * d$y, 0, lower = c(rep(-Inf, 4), 0), tolerance = 1e-7)
  }
})

test_that("with no penalty and dependent columns, the fit is the limit of ridge", {
  d <- signed_data(30, 4)
  cases <- list(list(cbind(d$x, -d$x, d$x[, 1] + d$x[, 2]), d$y), signed_data(8, 30)[1:2])
  for (case in cases) {
    fit <- function(lambda) ridge_fit(unname(case[[1]]), case[[2]], lambda, lower = -0.05)
    expect_warning(limit <- fit(0), "no single solution")
    expect_equal(coef(limit), coef(fit(1e-9)), tolerance = 1e-6)
  }
  expect_no_warning(ridge_fit(mpg ~ wt + factor(cyl) + drat, mtcars, lambda = 0, upper = 0))
  exact <- ridge_fit(d$x, drop(d$x %*% c(1, 0, 2, 0)), 0, lower = 0)
  expect_equal(unname(coef(exact)), c(0, 1, 0, 2, 0), tolerance = 1e-12)
})

test_that("larger problems meet the optimality conditions on every route", {
  shapes <- list(`cross-products` = c(900, 420), `cross-products` = c(130, 120), dual = c(40, 400))
  for (k in seq_along(shapes)) {
    d <- signed_data(shapes[[k]][1], shapes[[k]][2])
    for (lambda in c(1, 1e-5)) {
      for (upper in c(Inf, 0.03)) {
        fit <- ridge_fit(d$x, d$y, lambda, lower = 0, upper = upper, weights = d$weights)
        expect_identical(fit$route, names(shapes)[k])
        expect_lt(kkt_gap(fit, d$x, d$y, 0, upper, d$weights), 1e-9)
      }
    }
  }
})

test_that("sparse data agree with dense, directly and by iteration", {
  skip_if_not_installed("Matrix")
  d <- signed_data(300, 60)
  withr::local_seed(1)
  x <- d$x * (runif(length(d$x)) < 0.08)
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  for (y in list(d$y, factor(d$class))) {
    cv <- function(x) ridge_cv(x, y, c(1, 0.05), d$folds, lower = -0.02, upper = 0.2)
    dense <- cv(x)
    expect_equal(cv(sparse)$curve, dense$curve, tolerance = 1e-8)
    iterated <- local({
      local_iteration()
      cv(sparse)
    })
    expect_identical(iterated$fit$route, "iteration")
    expect_equal(iterated$fold_errors, dense$fold_errors, tolerance = 1e-7)
    expect_equal(coef(iterated), coef(dense), tolerance = 1e-7)
  }
  local_iteration()
  d <- signed_data(400, 300)
  sparse <- Matrix::Matrix(d$x * (runif(length(d$x)) < 0.03), sparse = TRUE)
  expect_identical(ridge_cv(sparse, d$y, folds = d$folds, lower = 0)$fit$route, "iteration")
})

test_that("glmnet agrees, for numbers, classes and counts", {
  skip_if_not_installed("glmnet")
  d <- signed_data(300, 25)
  responses <- list(gaussian = d$y, binomial = d$class, poisson = d$count)
  for (family in names(responses)) {
    y <- responses[[family]]
    own <- ridge_fit(d$x, y, 0.05, family = family, lower = -0.05, upper = 0.1)
    lambda <- if (family == "gaussian") convert_lambda(0.05, "ridgecv", "glmnet", y) else 0.05
    peer <- converged_glmnet(
      d$x, y, family,
      lambda = lambda, lower.limits = -0.05, upper.limits = 0.1
    )
    expect_equal(unname(coef(own)), as.vector(coef(peer)), tolerance = 1e-6)
  }
})

test_that("every fold is the constrained minimum of its own rows", {
  for (rows in c(40, 6)) {
    d <- signed_data(rows, 6)
    lambda <- c(3, 0.1, 0.001)
    held_out <- function(lambda) {
      function(train, test) {
        found <- oracle_bounded(d$x[train, ], (d$y - d$offset)[train], lambda, lower = -0.1)
        drop(cbind(1, d$x[test, , drop = FALSE]) %*% found) + d$offset[test]
      }
    }
    losses <- list(mse = function(y, mu) (y - mu)^2, mae = function(y, mu) abs(y - mu))
    for (loss in names(losses)) {
      truth <- sapply(lapply(lambda, held_out), function(refit) {
        refitted_errors(d$folds, d$y, refit, losses[[loss]])
      })
      for (given in list(loss, losses[[loss]])) {
        cv <- ridge_cv(d$x, d$y, lambda, d$folds, loss = given, offset = d$offset, lower = -0.1)
        expect_equal(unname(cv$fold_errors), t(truth), tolerance = 1e-9)
      }
    }
    first <- d$folds == 1
    expect_equal(
      unname(fitted(cv, held_out = TRUE)[first]), held_out(cv$lambda_min)(!first, first)
    )
  }
})

test_that("splits may repeat rows, and nested validation keeps the bounds", {
  for (rows in c(30, 7)) {
    d <- signed_data(rows, 8)
    train <- c(1, 1, 2, 2, 4:rows)
    fit <- ridge_fit(d$x[train, ], d$y[train], 0.1, upper = 0.05)
    splits <- list(list(train = train, test = 2:3))
    error <- mean((d$y[2:3] - predict(fit, d$x[2:3, ]))^2)
    expect_equal(ridge_cv(d$x, d$y, 0.1, splits, upper = 0.05)$curve$error, error)
    nested <- ridge_assess(d$x, d$y, splits, lambda = 0.1, folds = 2, upper = 0.05)
    expect_equal(unname(nested$error), error)
  }
})

test_that("the default search finds the least error", {
  t <- seq(0, 1, length.out = 60)
  powers <- list(x = outer(t, 1:10, "^"), y = sin(9 * t), folds = rep_len(1:4, 60))
  for (d in list(signed_data(80, 12), signed_data(24, 60), powers)) {
    lower <- if (ncol(d$x) == 10) -1000 else 0
    cv <- ridge_cv(d$x, d$y, folds = d$folds, lower = lower)
    fine <- ridge_cv(d$x, d$y, 10^seq(4, if (lower < 0) -14 else -7, -0.1), d$folds, lower = lower)
    expect_true(cv$searched)
    expect_lt(min(cv$curve$error), 1.005 * min(fine$curve$error))
    refit <- ridge_fit(d$x, d$y, cv$lambda_min, lower = lower)
    expect_equal(coef(cv), coef(refit), tolerance = 1e-7)
  }
})

test_that("each response has its own face and df", {
  d <- signed_data(40, 5)
  y <- cbind(a = d$y, b = -d$y)
  cv <- ridge_cv(d$x, y, c(1, 0.1), d$folds, lower = 0)
  fit <- ridge_fit(d$x, y, c(1, 0.1), lower = 0)
  for (name in colnames(y)) {
    alone <- ridge_cv(d$x, y[, name], c(1, 0.1), d$folds, lower = 0)
    expect_equal(cv$curve[cv$curve$response == name, 1:5], alone$curve, ignore_attr = TRUE)
    expect_equal(coef(cv)[, name], coef(alone))
    expect_equal(cv$fit$df[[name]], alone$fit$df)
    expect_equal(summary(fit, response = name)$fits$df, alone$curve$df)
    expect_equal(sigma(fit, lambda = 1, response = name), sigma(alone, lambda = 1))
  }
  expect_equal(summary(fit)$fits$df, cv$curve$df[c(1, 3, 2, 4)])
  expect_equal(fit$df, rowMeans(matrix(cv$curve$df, 2)))
  searched <- ridge_cv(d$x, y, folds = d$folds, lower = 0)$curve
  own <- searched[searched$response == "b", ]
  expect_equal(own$df, ridge_fit(d$x, y[, "b"], own$lambda, lower = 0)$df)
})

test_that("degrees, summaries, slim fits and norms keep the bounds", {
  d <- signed_data(60, 3)
  cv <- ridge_cv(d$x, d$y, c(1, 0.1), d$folds, degree = 1:2, lower = 0)
  squares <- ridge_cv(poly_features(d$x, 2), d$y, c(1, 0.1), d$folds, lower = 0)
  expect_equal(cv$curve$error[cv$curve$degree == 2], squares$curve$error)

  direct <- ridge_cv(d$x, d$y, folds = d$folds, lower = 0.05, upper = 0.2)
  summarised <- ridge_cv(ridge_moments(d$x, d$y, d$folds), lower = 0.05, upper = 0.2)
  expect_equal(summarised$curve, direct$curve, tolerance = 1e-9)

  fit <- ridge_fit(d$x, d$y, 1, lower = 0.05, target = c(x1 = 1))
  truth <- c(oracle_bounded(d$x, d$y, 0.01, lower = 0.05, target = c(1, 0, 0)))
  expect_equal(unname(coef(fit, lambda = 0.01)), truth)
  expect_equal(unname(coef(unserialize(serialize(ridge_slim(fit), NULL)), lambda = 0.01)), truth)
  expect_equal(unname(coef(update(fit, lambda = 0.01))), truth)

  for (y in list(d$y, factor(d$class))) {
    tight <- ridge_fit(d$x, y, max_sq_norm = 1e-3, lower = 0)
    expect_equal(sum(coef(tight, standardized = TRUE)[-1]^2), 1e-3, tolerance = 1e-7)
  }
})

test_that("classes and counts meet the optimality conditions", {
  for (shape in list(c(150, 8), c(30, 60))) {
    d <- signed_data(shape[1], shape[2])
    factors <- replace(rep(1, shape[2]), 2, 0)
    lower <- rep_len(c(0, -0.3, 0.02), shape[2])
    for (family in c("binomial", "poisson")) {
      y <- if (family == "binomial") d$class else d$count
      for (lambda in c(10, 0.01, if (shape[1] > 100) 0 else 1e-5)) {
        fit <- ridge_fit(
          d$x, y, lambda,
          family = family, lower = lower, upper = 0.4, weights = d$weights, offset = d$offset,
          penalty_factor = factors, target = rep(0.1, shape[2])
        )
        expect_lt(kkt_gap(fit, d$x, y, lower, 0.4, d$weights, factors, 0.1), 1e-9)
      }
    }
  }
})

test_that("classes and counts have the df and the folds of their faces", {
  d <- signed_data(120, 6)
  for (family in c("binomial", "poisson")) {
    y <- if (family == "binomial") d$class else d$count
    cv <- ridge_cv(d$x, y, folds = d$folds, family = family, loss = "mse", lower = 0)
    free <- coef(cv)[-1] > 0
    expect_false(all(free))
    face <- ridge_fit(d$x[, free], y, cv$lambda_min, family = family)
    expect_equal(coef(cv)[c(TRUE, free)], coef(face), tolerance = 1e-7)
    expect_equal(summary(cv$fit)$fits, summary(face)$fits, tolerance = 1e-7)
    best <- cv$curve$lambda == cv$lambda_min
    expect_equal(cv$curve$df[best], face$df, tolerance = 1e-7)
    refitted <- refitted_errors(d$folds, y, function(train, test) {
      fit <- ridge_fit(d$x[train, ], y[train], cv$lambda_min, family = family, lower = 0)
      predict(fit, d$x[test, ], type = "response")
    })
    expect_equal(unname(cv$fold_errors[best, ]), refitted, tolerance = 1e-7)
  }
})

test_that("a bound gives separated classes a finite fit", {
  fit <- function(...) ridge_fit(1:4, c(0, 0, 1, 1), 0, family = "binomial", ...)
  expect_equal(unname(coef(fit(upper = 3))), c(-7.5, 3))
  expect_error(fit(lower = 0), class = "ridgecv_separated")
  x <- cbind(a = 1:8, b = c(1, 3, 2, 1, 2, 1, 3, 2))
  tiny <- function(...) ridge_fit(x, factor(1:8 > 4), 1e-18, penalty_factor = c(b = 0), ...)
  expect_equal(coef(tiny(lower = c(a = 0))), coef(tiny()), tolerance = 1e-6)
})

test_that("results do not depend on the number of threads", {
  d <- signed_data(600, 210)
  cv <- function(threads) {
    ridge_cv(d$x, cbind(d$y, -d$y), c(1, 0.1), d$folds, lower = 0, threads = threads)
  }
  expect_identical(cv(1)$curve, cv(2)$curve)
})

test_that("reports and plots go without standard errors", {
  cv <- ridge_cv(mpg ~ wt + disp + drat, mtcars, folds = rep_len(1:4, 32), upper = 0)
  expect_identical(colnames(coef(summary(cv))), c("Estimate", "Per SD"))
  withr::local_pdf(NULL)
  expect_lte(max(plot(cv$fit, type = "path")$estimate), 0)
  expect_true(all(is.na(plot(cv, type = "coef")$lower)))
  for (type in c("error", "residuals")) expect_s3_class(plot(cv, type = type), "data.frame")
  expect_error(plot(cv, type = "surface"), "need not lie there")

  notes <- function(...) choice_notes(ridge_cv(mpg ~ wt, mtcars, folds = rep_len(1:4, 32), ...))
  expect_match(notes(lower = 0), "do not help")
  expect_no_match(toString(notes(upper = -20)), "help")
})

test_that("what has no exact meaning is refused", {
  fit <- function(..., lambda = 1) ridge_fit(mpg ~ wt + hp, mtcars, lambda = lambda, ...)
  cv <- function(...) ridge_cv(mpg ~ wt + hp, mtcars, lower = 0, ...)
  refused <- function(call, words) expect_error(call, words, class = "ridgecv_error")
  refused(fit(lower = NA), "`lower` must be finite or -Inf")
  refused(fit(upper = -Inf), "`upper` must be finite or Inf")
  refused(fit(lower = "0"), "must be one or more numbers")
  refused(fit(lower = 1:3), "has 3 values")
  refused(fit(upper = c(weight = 0)), "weight")
  refused(fit(lower = c(hp = 1), upper = 0), "above `upper` for hp")
  refused(fit(lower = 1, penalty_factor = c(wt = Inf)), "outside its")
  refused(fit(lower = 0, kernel = kernel_rbf()), "non-linear kernel")
  refused(fit(lower = 0, lambda = NULL, df = 1), "cannot set the penalty")
  refused(fit(lower = 1, lambda = NULL, max_sq_norm = 1), "allow 0")
  refused(ridge_fit(Species ~ ., iris, lambda = 1, lower = 0), "multinomial")
  refused(cv(df = 1), "cannot set the penalty")
  for (folds in c("loo", "gcv", "reml")) refused(cv(folds = folds), "K-fold")
  refused(cv(penalty_groups = 1:2), "penalty_groups")
  for (bounded in list(fit(upper = 0), ridge_fit(factor(am) ~ wt, mtcars, 1, upper = 0))) {
    for (method in list(vcov, confint, hatvalues)) refused(method(bounded), "no standard errors")
    refused(predict(bounded, mtcars, interval = "confidence"), "no standard errors")
  }
})

test_that("the tidiers give estimates and no intervals", {
  skip_if_not_installed("generics")
  fit <- ridge_fit(mpg ~ wt + drat, mtcars, lambda = 0.1, upper = 0)
  expect_equal(generics::tidy(fit)$estimate, unname(coef(fit)))
  expect_equal(generics::glance(fit), generics::glance(ridge_fit(mpg ~ wt, mtcars, lambda = 0.1)))
  expect_error(generics::tidy(fit, conf.int = TRUE), "no standard errors")
})

test_that("glmnet's names for bounds point to ours", {
  expect_error(ridge_cv(mpg ~ ., mtcars, lower.limits = 0), "Use `lower`", class = "ridgecv_error")
  expect_error(ridge_cv(mpg ~ ., mtcars, upper.limits = 0), "Use `upper`", class = "ridgecv_error")
})
