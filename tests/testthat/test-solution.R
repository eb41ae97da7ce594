# Every method's answer for one target of a fit, as numbers.
target_answers <- function(fit, new, ...) {
  model <- fit_at(fit, NULL)
  is_linear <- !is_kernel_fit(model)
  options <- list(...)
  chart <- function(type, ...) model_chart(fit, type, c(options, list(...)))$data
  summary <- summary(fit, ...)
  quietly(list(
    summary = c(summary$fits[c("lambda", "df", "sigma", "r_squared")], summary$coefficients),
    sigma = sigma(fit, ...), logLik = logLik(fit, ...), hatvalues = hatvalues(fit, ...),
    interval = predict(fit, new, interval = "prediction", ...),
    fitted_plot = chart("fitted"), residuals_plot = chart("residuals"),
    coef_plot = if (is_linear) chart("coef", labels = model$inputs$blueprint$names),
    vcov = if (is_linear) c(vcov(fit, ...), vcov(fit, ..., type = "sampling")),
    confint = if (is_linear) confint(fit, ...),
    terms = if (is_linear) predict(fit, new, type = "terms", ...)
  ))
}

# The long tables, in which each target has its own rows.
table_answers <- function(fit, new) {
  numbers <- function(table, names) table[intersect(names, names(table))]
  quietly(list(
    glance = numbers(glance.ridgecv_fit(fit), c("df", "r.squared", "sigma", "AIC", "deviance")),
    tidy = numbers(tidy.ridgecv_fit(fit, !is_kernel_fit(fit)), c("estimate", "conf.low")),
    augment = numbers(augment.ridgecv_fit(fit), c(".fitted", ".resid")),
    augment_new = numbers(
      augment.ridgecv_fit(fit, newdata = new, interval = "confidence"), c(".fitted", ".upper")
    ),
    fits = summary(fit)$fits[c("lambda", "df", "sigma", "r_squared")]
  ))
}

must_match_all <- function(actual, expected) {
  for (name in names(expected)) {
    values <- lapply(list(actual[[name]], expected[[name]]), function(x) {
      x <- unlist(Filter(is.numeric, as.list(x)))
      c(0, replace(x, is.na(x), -1))
    })
    tryCatch(must_match(values[[1]], values[[2]], 1e-6), error = function(error) {
      stop(name, ": ", conditionMessage(error))
    })
  }
}

test_that("in every method, the slice of a joint fit equals the fit of that slice alone", {
  expect_property(30, function(case) {
    case$y <- draw_responses(case$variables, 2)
    case$lambda <- case$lambda[1:2]
    if (chance(0.3)) names(case$lambda) <- colnames(case$y) # One for each.
    joint <- run_case(ridge_fit, case)
    new <- stored(case_rows(case, 1:3))
    tables <- table_answers(joint, new)
    targets <- target_table(joint)
    for (k in seq_along(targets$lambda)) {
      response <- targets$response[k]
      lambda <- targets$lambda[k]
      own <- list(case$y[, response, drop = FALSE], lambda)
      alone <- run_case(ridge_fit, replace(case, c("y", "lambda"), own))
      rows <- lapply(tables, function(table) {
        table[ceiling(seq_len(nrow(table)) * length(targets$lambda) / nrow(table)) == k, ]
      })
      must_match_all(rows, table_answers(alone, new))
      if (joint$by_response) lambda <- NULL
      sliced <- target_answers(joint, new, response = response, lambda = lambda)
      must_match_all(sliced, target_answers(alone, new))
    }
  })
})

test_that("each response of a cross-validation answers as it would alone", {
  expect_property(15, function(case) {
    case$y <- draw_responses(case$variables, 2)
    case$lambda <- case$lambda[1:2]
    folds <- pick("loo", rep_len(1:3, nrow(case$y)))
    choice <- pick("min", "1se")
    new <- stored(case_rows(case, 1:3))
    answers <- function(cv, r) {
      quietly(c(target_answers(cv, new, response = r, lambda = choice), list(
        glance = glance.ridgecv_cv(cv)[r, c("lambda.1se", "error", "std.error", "cv_r_squared")],
        held_out = as.matrix(fitted(cv, choice, held_out = TRUE))[, r],
        error_plot = chart_of(cv, "error", response = r)$data[c("error", "se", "train_error")],
        path_plot = if (is.null(case$kernel)) chart_of(cv, "path", response = r)$data$estimate
      )))
    }
    joint <- run_case(ridge_cv, case, folds = folds)
    for (r in 1:2) {
      alone <- replace(case, "y", list(case$y[, r, drop = FALSE]))
      must_match_all(answers(joint, r), answers(run_case(ridge_cv, alone, folds = folds), 1))
    }
  })
})

test_that("a polynomial kernel's slice predicts from its own part of the expansion", {
  both <- ridge_fit(cbind(mpg, qsec) ~ wt, mtcars, 0.1, kernel = kernel_poly(2))
  alone <- ridge_fit(qsec ~ wt, mtcars, 0.1, kernel = kernel_poly(2))
  expect_equal(summary(both, response = "qsec")$fits$r_squared, 0.0375, tolerance = 1e-2)
  expect_equal(chart_of(both, response = "qsec")$data, chart_of(alone)$data)
  expect_equal(predict(ridge_slim(both), mtcars, response = "qsec"), predict(alone, mtcars))
})

test_that("summaries are cut down with their fit", {
  both <- ridge_fit(ridge_moments(cbind(mpg, qsec) ~ wt + factor(cyl), mtcars), c(0.1, 1))
  alone <- ridge_fit(qsec ~ wt + factor(cyl), mtcars, 1)
  expect_equal(glance.ridgecv_fit(both)[4, -1], glance.ridgecv_fit(alone), ignore_attr = TRUE)
  expect_equal(vcov(both, 1, "qsec"), vcov(alone))
})

test_that("every kind of fit has a valid solution, and a changed one does not", {
  for (object in saved_objects()[names(saved_objects()) != "moments"]) {
    fit <- fit_at(object, NULL)
    expect_identical(validate_solution(fit), fit)
    expect_no_error(validate_solution(slice_fit(fit, 1, 1)))
    fit$solution$slopes <- fit$solution$slopes[-1, , drop = FALSE]
    expect_refused(validate_solution(fit), "has been changed")
  }
})
