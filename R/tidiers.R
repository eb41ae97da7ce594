#' Tidy a ridge model with broom
#'
#' These turn a model into data frames, for tables and plots of your own. `tidy()` gives the
#' coefficients or the error curve, `glance()` a one-line summary, and `augment()` the data with
#' their predictions. Attach broom or generics to use them.
#'
#' Several penalties or responses give a long table: every response at the first penalty, then at
#' the second.
#'
#' @inheritParams predict.ridgecv_fit
#' @param x A result of [ridge_fit()] or [ridge_cv()].
#' @param lambda A numeric vector of penalties, or `NULL` for the fit's own. For a [ridge_cv()]
#'   result, also `"min"` or `"1se"`.
#' @param conf.int A logical: whether to add standard errors and intervals; see [uncertainty].
#' @param conf.level A number between 0 and 1: the coverage of the intervals.
#' @param data The data frame or matrix that the model was fitted to. Rows that the fit left out are
#'   dropped, or get `NA` under [na.exclude()]. The default is the response and the model's terms
#'   as the fit read them: dates are numbers, and sparse columns are left out.
#' @param newdata A data frame or matrix of rows to predict, in place of `data`. A row with a
#'   missing value gets `NA`.
#' @param exponentiate A logical. For classes and counts, `TRUE` gives the exponentials of the
#'   estimates and their intervals, such as odds ratios. For numbers it must be `FALSE`.
#' @param ... Must be empty, except that `tidy(cv, lambda =)` passes on `exponentiate`.
#' @return A tibble, or a data frame if the tibble package is not installed.
#'
#'   | Call | One row for each | Columns |
#'   |---|---|---|
#'   | `tidy(fit)` | coefficient | `term`, `estimate`, `lambda` |
#'   | `tidy(cv)` | point of the curve | `lambda`, `estimate`, `std.error`, `df`, `train.error` |
#'   | `glance(fit)` | penalty | `lambda`, `df`, `r.squared`, `sigma`, `logLik`, `AIC`, `BIC` |
#'   | `glance(cv)` | response | `lambda.min`, `lambda.1se`, `error`, `std.error`, `df` |
#'   | `augment()` | row of the data | the data, `.fitted`, `.resid` |
#'
#'   * `tidy(fit, conf.int = TRUE)` adds `std.error`, `conf.low` and `conf.high`. A kernel fit's
#'     coefficients are its dual weights, one for each training row or landmark.
#'   * `tidy(cv)` is the error curve, as for `cv.glmnet()`, with `conf.low` and `conf.high` one
#'     standard error either side. For the coefficients, use `tidy(cv, lambda = "min")`.
#'   * With `penalty_groups`, `tidy(cv)` has one row for each group in place of the curve: `group`,
#'     `columns`, `lambda`, `df` and, for REML with one response, `variance`.
#'   * `glance()` ends with `nobs`. For a fit it also has `deviance` (the residual sum of squares)
#'     and `df.residual`. What needs an exact `df` is `NA` for sparse data that are too large for
#'     one; see [ridgecv-limits].
#'   * With squared error, `glance(cv)` has the held-out R squared, `cv_r_squared`: one minus the
#'     error over the weighted variance of the response. Near 0, the predictors do not help.
#'   * For classes and counts, `glance(fit)` has `deviance_explained` in place of `r.squared` and
#'     `sigma`, and `.fitted` is a probability or an expected count. A multinomial's classes are
#'     listed as responses.
#'   * `augment()` adds `.lower` and `.upper` for an `interval`. With `newdata`, there is a `.resid`
#'     if the model has a formula and `newdata` holds its response.
#'   * Several responses add `response`, and tuned parameters add a column each. In `augment()`,
#'     several responses add `.response` and several penalties add `.lambda`.
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' library(generics) # Or broom.
#' fit <- ridge_fit(mpg ~ wt + hp, mtcars, lambda = 0.5)
#' tidy(fit, conf.int = TRUE)
#' glance(fit, lambda = c(0.1, 1))
#' augment(fit, newdata = mtcars[1:3, c("mpg", "wt", "hp")], interval = "prediction")
#'
#' cv <- ridge_cv(mpg ~ ., mtcars, folds = "loo")
#' glance(cv)
#' tidy(cv, lambda = "1se")
#' @name tidiers
NULL

#' @rdname tidiers
#' @method tidy ridgecv_fit
#' @rawNamespace S3method(generics::tidy, ridgecv_fit)
tidy.ridgecv_fit <- function(x, conf.int = FALSE, conf.level = 0.95, ..., lambda = NULL,
                             exponentiate = FALSE) {
  check_tidy_dots(...)
  fit <- fit_at(x, lambda)
  if (is_gaussian(fit)) check_tidy_dots(exponentiate = exponentiate)
  if (check_flag(conf.int, "conf.int")) {
    check_linear(fit, "{.code conf.int = TRUE}")
    check_share(conf.level, "conf.level")
    fit <- exact_fit(fit, "`conf.int = TRUE`")
  }
  terms <- term_names(fit)
  targets <- lapply(target_table(fit), rep, each = length(terms))
  table <- list(
    response = targets$response, term = rep(terms, target_count(fit)),
    estimate = as.vector(coef(fit))
  )
  if (conf.int) {
    table <- c(table, stack_targets(fit, function(one) {
      errors <- standard_errors(one)
      half <- errors * t_quantile(one, conf.level)
      list(std.error = errors, conf.low = coef(one) - half, conf.high = coef(one) + half)
    }))
  }
  ratios <- intersect(c("estimate", "conf.low", "conf.high"), names(table))
  if (check_flag(exponentiate, "exponentiate")) table[ratios] <- lapply(table[ratios], exp)
  as_tidy_table(c(table, list(lambda = targets$lambda)))
}

#' @rdname tidiers
#' @method tidy ridgecv_cv
#' @rawNamespace S3method(generics::tidy, ridgecv_cv)
tidy.ridgecv_cv <- function(x, conf.int = FALSE, conf.level = 0.95, ..., lambda = NULL) {
  if (!is.null(lambda)) return(tidy.ridgecv_fit(x, conf.int, conf.level, ..., lambda = lambda))
  check_tidy_dots(...)
  x <- upgrade(x)
  if (check_flag(conf.int, "conf.int")) {
    fail(c(
      "{.code conf.int = TRUE} is for coefficients, and without {.arg lambda} this is the curve.",
      i = "Add {.code lambda = \"min\"} or {.code lambda = \"1se\"}."
    ))
  }
  if (!is.null(x[["groups"]])) return(as_tidy_table(group_table(x)))
  curve <- x$curve
  as_tidy_table(c(list(response = curve$response), curve[names(x$best)], list(
    lambda = curve$lambda, estimate = curve$error, std.error = curve$se,
    conf.low = curve$error - curve$se, conf.high = curve$error + curve$se,
    df = curve$df, train.error = curve$train_error
  )))
}

#' @rdname tidiers
#' @method glance ridgecv_fit
#' @rawNamespace S3method(generics::glance, ridgecv_fit)
glance.ridgecv_fit <- function(x, ..., lambda = NULL) {
  check_no_dots(...)
  fit <- exact_if_possible(fit_at(x, lambda))
  statistics <- fit_statistics(fit)
  if (!is_gaussian(fit)) return(glance_family(fit, statistics))
  as_tidy_table(c(
    target_table(fit),
    list(df = statistics$df, r.squared = statistics$r_squared, sigma = statistics$sigma),
    stack_targets(fit, function(one) {
      c(likelihood_columns(one), list(
        deviance = residual_norms(one)^2, df.residual = residual_df(one), nobs = nobs(one)
      ))
    })
  ))
}

#' @rdname tidiers
#' @method glance ridgecv_cv
#' @rawNamespace S3method(generics::glance, ridgecv_cv)
glance.ridgecv_cv <- function(x, ..., lambda = NULL) {
  if (!is.null(lambda)) return(glance.ridgecv_fit(x, ..., lambda = lambda))
  check_no_dots(...)
  x <- upgrade(x)
  rows <- rows_at(x, x$lambda_min)
  best <- x$curve[rows, ]
  as_tidy_table(c(list(response = best$response), best[names(x$best)], list(
    lambda.min = x$lambda_min, lambda.1se = x$lambda_1se, error = best$error, std.error = best$se,
    df = best$df, cv_r_squared = held_out_r_squared(x, rows), nobs = rep(nobs(x), nrow(best))
  )))
}

#' @rdname tidiers
#' @method augment ridgecv_fit
#' @rawNamespace S3method(generics::augment, ridgecv_fit)
augment.ridgecv_fit <- function(x, data = NULL, newdata = NULL, ..., lambda = NULL,
                                interval = "none", conf.level = 0.95, offset = NULL) {
  check_no_dots(...)
  fit <- fit_at(x, lambda)
  if (check_choice(interval, "interval", c("none", "confidence", "prediction")) != "none") {
    check_share(conf.level, "conf.level")
  }
  rows <- if (is.null(newdata)) augmented_training(fit, data) else augmented_newdata(fit, newdata)
  fit$inputs$na_action <- NULL # `rows$positions` puts the excluded rows back.
  added <- predicted_columns(fit, newdata, interval, conf.level, rlang::enquo(offset))
  added$.resid <- if (is.null(newdata)) {
    residuals(fit, type = "response")
  } else {
    new_residuals(fit, newdata, added)
  }
  as_tidy_table(join_predictions(rows, added, fit))
}

#' @rdname tidiers
#' @method augment ridgecv_cv
#' @rawNamespace S3method(generics::augment, ridgecv_cv)
augment.ridgecv_cv <- augment.ridgecv_fit

check_tidy_dots <- function(..., exponentiate = FALSE) {
  if (!isFALSE(exponentiate)) fail("{.arg exponentiate} has no meaning for a linear model.")
  if (...length() == 0) return(invisible())
  fail(c(
    "{.fn tidy} cannot use {.code {names(rlang::enquos(..., .named = TRUE))}}.",
    i = "Its arguments are {.arg {c('conf.int', 'conf.level', 'lambda')}}."
  ))
}

glance_family <- function(fit, statistics) {
  by_penalty <- lapply(seq_along(fit$lambda), function(l) {
    one <- slice_fit(fit, seq_len(output_count(fit)), l)
    c(likelihood_columns(one), list(df.residual = residual_df(one), nobs = nobs(one)))
  })
  as_tidy_table(c(statistics, join_fields(by_penalty)))
}

likelihood_columns <- function(fit) {
  if (fit$df_estimated) return(list(logLik = NA_real_, AIC = NA_real_, BIC = NA_real_))
  value <- logLik(fit)
  list(logLik = as.numeric(value), AIC = stats::AIC(value), BIC = stats::BIC(value))
}

as_tidy_table <- function(columns) {
  columns <- Filter(Negate(is.null), columns)
  columns <- lapply(columns, function(x) if (is.null(dim(x))) unname(x) else x)
  table <- structure(columns, class = "data.frame", row.names = .set_row_names(NROW(columns[[1]])))
  if (!requireNamespace("tibble", quietly = TRUE)) return(table)
  tibble::as_tibble(table, .name_repair = "minimal")
}
