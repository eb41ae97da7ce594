skip_if_not_installed("parsnip", "1.3.0")

ridge_spec <- function(penalty = 0.3, ...) {
  parsnip::set_engine(parsnip::linear_reg(penalty = !!penalty), "ridgecv", ...)
}

test_that("the engine is there whichever package loads first, and loads nothing itself", {
  load_and_fit <- function(packages) {
    loadNamespace(packages[1])
    early <- intersect(c(packages[2], "generics"), loadedNamespaces())
    loadNamespace(packages[2])
    spec <- parsnip::set_engine(parsnip::linear_reg(penalty = 2), "ridgecv")
    model <- parsnip::fit(spec, mpg ~ wt, datasets::mtcars)
    list(
      early = early, estimate = generics::tidy(model)$estimate,
      has_submodels = parsnip::has_multi_predict(model)
    )
  }
  expected <- list(estimate = unname(coef(ridge_fit(mpg ~ wt, mtcars, 2))), has_submodels = TRUE)
  first <- in_new_process(load_and_fit, c("ridgecv", "parsnip"))
  expect_identical(first, c(list(early = character()), expected))
  expect_identical(in_new_process(load_and_fit, c("parsnip", "ridgecv"))[-1], expected)
  expect_silent(register_engine())
})

test_that("fit() and fit_xy() equal ridge_fit(), with factors, weights and engine arguments", {
  d <- grouped_example()
  w <- rep(1:4, 15)
  formula <- y ~ poly(a, 2) + b * group + offset(a)
  model <- parsnip::fit(ridge_spec(), formula, d)
  expect_identical(predict(model, d)$.pred, unname(predict(ridge_fit(formula, d, 0.3), d)))

  d$weights <- 60:1 # A predictor, whatever its name.
  spec <- ridge_spec(standardize = "numeric", penalty_factor = c(a = 0))
  x <- d[names(d) != "y"]
  direct <- ridge_fit(x, d$y, 0.3, weights = w, standardize = "numeric", penalty_factor = c(a = 0))
  weights <- hardhat::importance_weights(w)
  expect_equal(coef(parsnip::fit(spec, y ~ ., d, case_weights = weights)$fit), coef(direct))
  expect_equal(coef(parsnip::fit_xy(spec, x, d$y, case_weights = weights)$fit), coef(direct))
  expect_equal(coef(parsnip::fit(ridge_spec(), y ~ ., d)$fit), coef(ridge_fit(x, d$y, 0.3)))
  expect_equal(parsnip::fit(ridge_spec(NULL, df = 2), y ~ ., d)$fit$df, 2)
  expect_identical(nobs(parsnip::fit(ridge_spec(subset = group == "u"), y ~ a, d)$fit), 20L)

  x <- as.matrix(d[1:2])
  model <- parsnip::fit_xy(ridge_spec(kernel = kernel_rbf(1)), x, d$y)
  expect_equal(predict(model, x)$.pred, predict(ridge_fit(x, d$y, 0.3, kernel = kernel_rbf(1)), x))
})

test_that("intervals and several penalties come back in parsnip's shapes", {
  d <- grouped_example()
  model <- parsnip::fit(ridge_spec(), y ~ ., d)
  for (type in list(c("conf_int", "confidence"), c("pred_int", "prediction"))) {
    limits <- predict(model, d[1:3, ], type = type[1], level = 0.8)
    expect_named(limits, c(".pred_lower", ".pred_upper"))
    expected <- predict(model$fit, d[1:3, ], interval = type[2], level = 0.8)
    expect_equal(as.matrix(limits), expected[, -1], ignore_attr = TRUE)
  }
  least_squares <- parsnip::fit(ridge_spec(0), y ~ a + b, d)
  expect_equal(
    predict(least_squares, d, type = "conf_int", std_error = TRUE)$.std_error,
    unname(predict(lm(y ~ a + b, d), d, se.fit = TRUE)$se.fit)
  )
  expect_identical(
    generics::tidy(model, penalty = 2)[-1],
    tibble::tibble(estimate = unname(coef(model$fit, 2)), penalty = 2)
  )
  several <- parsnip::multi_predict(model, d[1:2, ], penalty = c(5, 0.01))$.pred
  expect_identical(several[[2]]$penalty, c(0.01, 5))
  expect_equal(several[[2]]$.pred, as.vector(predict(model$fit, d[2, ], lambda = c(0.01, 5))))
  expect_equal(parsnip::multi_predict(model, d[1, ])$.pred[[1]]$.pred, predict(model, d)$.pred[1])

  both <- parsnip::fit_xy(ridge_spec(), d[c("a", "group")], d[c("y", "b")])
  expect_named(predict(both, d), c(".pred_y", ".pred_b"))
  several <- parsnip::multi_predict(both, d, penalty = c(0.3, 1, 2))$.pred
  expect_equal(several[[4]][1, -1], predict(both, d[4, ]))
})

test_that("a lasso penalty, or none, is refused", {
  fit_with <- function(...) {
    parsnip::fit(parsnip::set_engine(parsnip::linear_reg(...), "ridgecv"), y ~ ., five)
  }
  expect_error(fit_with(penalty = 1, mixture = 0.5), "must be 0, not 0.5", class = "ridgecv_error")
  expect_error(fit_with(), "needs a `penalty`", class = "ridgecv_error")
  expect_error(parsnip::fit(ridge_spec(lambda = 1), y ~ ., five), "which is its `lambda`")
  expect_identical(coef(fit_with(penalty = 1, mixture = 0)$fit), coef(ridge_fit(y ~ ., five, 1)))
  expect_error(parsnip::fit(ridge_spec(NULL, df = 1:2 / 2), y ~ ., five), "one penalty")
})

test_that("sparse input stays sparse", {
  skip_if_not_installed("Matrix")
  d <- sparse_example()
  dense <- as.matrix(d$x)
  expected <- predict(ridge_fit(dense, d$y, 0.3), dense)
  model <- parsnip::fit_xy(ridge_spec(), d$x, d$y)
  expect_s4_class(model$fit$problem$design$blocks[[1]], "dgCMatrix")
  expect_equal(predict(model, d$x)$.pred, expected)
  expect_equal(predict(model, as.data.frame(dense))$.pred, expected)
  expect_equal(predict(parsnip::fit_xy(ridge_spec(), dense, d$y), d$x)$.pred, expected)
  with_y <- cbind(d$x, y = d$y)
  expect_equal(predict(parsnip::fit(ridge_spec(), y ~ ., with_y), with_y)$.pred, expected)
})

test_that("sparse columns work beside a factor", {
  skip_if_not_installed("sparsevctrs")
  d <- grouped_example()
  d$a <- pmax(d$a, 0)
  expected <- unname(fitted(ridge_fit(y ~ ., d, 0.3)))
  d$a <- sparsevctrs::as_sparse_double(d$a)
  expect_equal(predict(parsnip::fit(ridge_spec(), y ~ ., d), d)$.pred, expected)
})

skip_if_not_installed("tune")

test_that("workflows with recipes and case weights equal ridge_fit()", {
  d <- grouped_example()
  w <- rep(1:4, 15)
  expected <- unname(fitted(ridge_fit(y ~ a + log(b) + group, d, 0.3, weights = w)))
  d$w <- hardhat::importance_weights(w)
  recipe <- recipes::step_log(recipes::recipe(y ~ ., d), "b")
  dummies <- recipes::step_dummy(recipe, "group", one_hot = TRUE, sparse = "yes")
  for (preprocessor in list(y ~ a + log(b) + group, recipe, dummies)) {
    flow <- workflows::add_case_weights(workflows::workflow(preprocessor, ridge_spec()), w)
    expect_equal(predict(parsnip::fit(flow, d), d)$.pred, expected)
  }
})

test_that("update() refits a workflow's fit on the workflow's rows", {
  d <- grouped_example()
  expected <- ridge_fit(y ~ ., d, 2, weights = rep(1:4, 15), standardize = FALSE)
  d$w <- hardhat::importance_weights(rep(1:4, 15))
  flow <- workflows::workflow(y ~ a + b + group, ridge_spec(standardize = FALSE))
  fit <- workflows::extract_fit_engine(parsnip::fit(workflows::add_case_weights(flow, w), d))
  data <- formula <- weights <- "not the workflow's"
  expect_equal(coef(update(unserialize(serialize(fit, NULL)), lambda = 2)), coef(expected))
  expect_equal(coef(update(fit, . ~ . - b, lambda = 2)), coef(update(expected, . ~ . - b)))
  expect_identical(nobs(update(fit, data = stats::model.frame(fit)[1:9, ], weights = NULL)), 9L)
  expect_lt(nchar(deparse1(fit$call)), 200)
})

test_that("tune_grid() fits once per resample, and scores as separate fits do", {
  withr::local_seed(1)
  d <- grouped_example()
  folds <- rsample::vfold_cv(d, 3)
  penalties <- c(10, 0.001, 1, 0.1)
  tuned_errors <- function() {
    result <- tune::tune_grid(
      ridge_spec(tune::tune()), y ~ ., folds,
      grid = data.frame(penalty = penalties), metrics = yardstick::metric_set(yardstick::mae)
    )
    metrics <- tune::collect_metrics(result)
    metrics$mean[match(penalties, metrics$penalty)]
  }
  expect_identical(count_fits(errors <- tuned_errors()), 3)
  alone <- outer(1:3, penalties, Vectorize(function(k, lambda) {
    test <- rsample::assessment(folds$splits[[k]])
    fit <- ridge_fit(y ~ ., rsample::analysis(folds$splits[[k]]), lambda)
    mean(abs(test$y - predict(fit, test)))
  }))
  expect_equal(errors, colMeans(alone))

  skip_if_not_installed("future")
  skip_unless_installed_copy()
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(previous))
  expect_identical(count_fits(in_workers <- tuned_errors()), 0)
  expect_identical(in_workers, errors)
})

test_that("an engine argument is tuned beside the penalty, with one fit for each value", {
  withr::local_seed(1)
  d <- grouped_example()
  folds <- rsample::vfold_cv(d, 2)
  spec <- ridge_spec(tune::tune(), degree = tune::tune())
  grid <- expand.grid(penalty = c(1, 0.1), degree = 1:2)
  mae <- yardstick::metric_set(yardstick::mae)
  fits <- count_fits(result <- tune::tune_grid(spec, y ~ ., folds, grid = grid, metrics = mae))
  expect_identical(fits, 4)
  metrics <- tune::collect_metrics(result)
  cv <- ridge_cv(y ~ ., d, c(1, 0.1), folds = folds, degree = 1:2, loss = "mae")
  expect_equal(metrics$mean[order(metrics$degree, -metrics$penalty)], cv$curve$error)
})

test_that("degree, df and gamma are tuned with no penalty beside them", {
  withr::local_seed(1)
  d <- grouped_example()
  folds <- rsample::vfold_cv(d, 2)
  mae <- yardstick::metric_set(yardstick::mae)
  errors <- function(spec, ...) {
    result <- tune::tune_grid(spec, y ~ ., folds, grid = data.frame(...), metrics = mae)
    metrics <- tune::collect_metrics(result)
    metrics$mean[order(metrics[[1]])]
  }
  expected <- function(...) ridge_cv(y ~ ., d, 0.3, folds = folds, loss = "mae", ...)$curve$error
  expect_equal(errors(ridge_spec(degree = tune::tune()), degree = 1:2), expected(degree = 1:2))
  gamma <- c(0.01, 0.5)
  expect_equal(
    errors(ridge_spec(gamma = tune::tune()), gamma = gamma), expected(kernel = kernel_rbf(gamma))
  )
  expect_equal(
    errors(ridge_spec(kernel = 2 * kernel_laplace(), gamma = tune::tune()), gamma = gamma),
    expected(kernel = 2 * kernel_laplace(gamma))
  )
  by_df <- outer(1:2, 1:2, Vectorize(function(k, df) {
    test <- rsample::assessment(folds$splits[[k]])
    fit <- ridge_fit(y ~ ., rsample::analysis(folds$splits[[k]]), df = df)
    mean(abs(test$y - predict(fit, test)))
  }))
  expect_equal(errors(ridge_spec(NULL, df = tune::tune()), df = 1:2), colMeans(by_df))
  expect_identical(count_fits(errors(ridge_spec(tune::tune()), penalty = 1:3)), 2)

  expect_refused(parsnip::fit(ridge_spec(kernel = 0.1), y ~ ., d), "`gamma = tune()`")
  no_gamma <- ridge_spec(kernel = kernel_poly(), gamma = 1)
  expect_refused(parsnip::fit(no_gamma, y ~ ., d), "has no `gamma`")
})

test_that("tune gets the ranges that the manual gives", {
  spec <- ridge_spec(tune::tune(), degree = tune::tune(), gamma = tune::tune())
  grid <- dials::grid_regular(hardhat::extract_parameter_set_dials(spec), levels = 2)
  expected <- list(penalty = c(1e-5, 1e4), degree = c(1, 3), gamma = c(1e-4, 10))
  expect_equal(lapply(grid, range), expected)
})

test_that("a workflow takes an interaction with a factor as the model's formula", {
  d <- grouped_example()
  flow <- workflows::add_variables(workflows::workflow(), y, c(a, group))
  flow <- workflows::add_model(flow, ridge_spec(), formula = y ~ a * group)
  expected <- unname(fitted(ridge_fit(y ~ a * group, d, 0.3)))
  expect_equal(predict(parsnip::fit(flow, d), d)$.pred, expected)
})
