#' Summarise a ridge fit
#'
#' Shows how well a model fits its training rows, and its coefficients with their standard errors,
#' much as `summary()` does for [lm()]. There are no p-values; [uncertainty] says why. To see which
#' predictors matter most, compare the slopes per SD, which do not depend on units.
#'
#' `print()` shows at most the 20 largest slopes per SD, and `coef()` of the summary gives them all.
#'
#' @inheritParams predict.ridgecv_fit
#' @param response A name or a position: one response to summarise, if there are several.
#' @return A list of class `ridgecv_summary`:
#'   * `fits`: a data frame with the `lambda`, `df`, residual SD `sigma` and `r_squared` of each
#'     penalty and response, on the training rows.
#'   * `coefficients`, for a linear fit at one penalty and one response: a matrix of the estimates,
#'     their standard errors and the slopes per SD.
#'   * `choices`, for a [ridge_cv()] result: the chosen penalties and their held-out errors.
#'
#'   Sparse data that are too large for an exact `df` (see [ridgecv-limits]) get no `sigma` and no
#'   standard errors.
#' @examples
#' summary(ridge_cv(mpg ~ wt + hp + disp, mtcars, folds = "loo"))
#' @export
summary.ridgecv_fit <- function(object, lambda = NULL, response = NULL, ...) {
  check_no_dots(...)
  object <- upgrade(object)
  fit <- fit_at(object, lambda)
  if (!is.null(response)) fit <- select_response(fit, response)
  is_cv <- inherits(object, "ridgecv_cv")
  fit <- exact_if_possible(fit)
  fits <- fit_statistics(fit)
  structure(list(
    heading = if (is_cv) cv_heading(object) else c(model_title(fit), data_line(fit)),
    choices = if (is_cv) choice_table(object),
    notes = if (is_cv) choice_notes(object),
    fits = fits,
    coefficients = if (nrow(fits) == 1 && !is_kernel_fit(fit)) {
      coefficient_table(fit, fits$sigma %||% 1)
    }
  ), class = "ridgecv_summary")
}

# Standard errors need a direct solve, which a fit with an estimated df was too large for.
coefficient_table <- function(fit, sigma) {
  per_sd <- as.matrix(coef(fit, standardized = TRUE))
  per_sd[seq_len(fit$problem$intercept), ] <- NA
  cbind(
    Estimate = stats::setNames(as.vector(coef(fit)), coefficient_names(fit)),
    `Std. Error` = if (!fit$df_estimated && !is_bounded(fit)) standard_errors(fit, sigma),
    `Per SD` = as.vector(per_sd)
  )
}

#' @rdname summary.ridgecv_fit
#' @export
summary.ridgecv_cv <- summary.ridgecv_fit

#' @export
print.ridgecv_summary <- function(x, digits = 4, ...) {
  writeLines(c(x$heading, ""))
  if (!is.null(x$choices)) {
    print_choices(x$choices, x$notes, digits)
    cat("\nRefit on all rows:\n")
  }
  print_table(replace(x$fits, "df", round(x$fits$df, 2)), digits)
  if (is.null(x$coefficients)) return(invisible(x))
  per_sd <- x$coefficients[, "Per SD"]
  print_coefficients(x$coefficients, per_sd, is.na(per_sd), digits, most = 20)
  if (x$fits$lambda > 0 && "Std. Error" %in% colnames(x$coefficients)) {
    cat("\nStandard errors are Bayesian: see ?uncertainty.\n")
  }
  invisible(x)
}

# A fit that is too large for an exact df keeps its estimate, and goes without what needs `n - df`.
exact_if_possible <- function(fit) {
  check_residual_sums(fit)
  tryCatch(exact_fit(fit, "An exact df"), ridgecv_too_large = function(error) fit)
}

# One row per target.
fit_statistics <- function(fit) {
  if (!is_gaussian(fit)) return(family_statistics(fit))
  unexplained <- residual_norms(fit)
  responses <- fit$inputs$responses
  total <- response_norms(fit)
  df <- fit$solution$df %||% per_target(fit, fit$df)
  table <- data.frame(
    lambda = per_target(fit, fit$lambda), df = df,
    sigma = unexplained / sqrt(residual_df(replace(fit, "df", list(df)))),
    r_squared = 1 - (unexplained / replace(total, total == 0, NA))^2
  )
  if (length(responses) > 1) cbind(response = responses, table) else table
}

# The residual_norms() of a model with no slopes.
response_norms <- function(fit) {
  if (is_slim(fit)) {
    fit$solution$slopes <- matrix(0, nrow(fit$solution$slopes), length(fit$inputs$responses))
    return(residual_norms(fit))
  }
  y <- as.matrix(fit$problem$y)
  if (fit$problem$intercept) y <- centred_columns(y, fit$problem$weights)
  column_norms(y, fit$problem$weights)
}
