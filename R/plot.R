#' Plot a fit or a cross-validation
#'
#' `plot(cv)` shows the held-out error against the penalty. `plot(fit)` shows how the coefficients
#' shrink, or the fitted curve if there is one predictor. `type` asks for any of the other plots,
#' and [autoplot()][autoplot.ridgecv] makes the same ones with ggplot2.
#'
#' | To see | `type` | Its options |
#' |---|---|---|
#' | which penalty predicts best | `"error"` | `train`, `folds` |
#' | the same, by a tuned parameter too | `"heatmap"` | |
#' | how much each penalty group contributes | `"groups"` | `labels` |
#' | which predictors matter most | `"coef"` | `lambda`, `labels`, `standardized` |
#' | how the coefficients shrink | `"path"` | `lambda`, `labels`, `standardized` |
#' | how well new rows are predicted | `"residuals"` | `lambda` |
#' | how well the training rows are fitted | `"fitted"` | `lambda` |
#' | the fit over the data, for one predictor | `"curve"` | `lambda` |
#' | why two coefficients are hard to tell apart | `"surface"` | `terms`, and see below |
#'
#' A cross-validation with a tuned kernel shows `"heatmap"` by default, and one with
#' `penalty_groups` shows `"groups"`. A kernel fit with several predictors shows `"fitted"`.
#'
#' The axes are in the data's own units, so `abline(v = 0.1)` marks the penalty 0.1. A log axis has
#' no place for the penalty 0, so that is drawn a little left of the rest.
#'
#' @section Error and heat map:
#' The left of the plot is close to least squares, and the right predicts the mean. The top axis
#' gives the degrees of freedom. The band is one standard error either side; GCV and REML have none.
#' Dots mark the penalties that were tried, where they lie far apart.
#'
#' An error above three times that of the largest penalty is off the scale, and marked at the top
#' edge. The axis is logarithmic if the rest spans more than a factor of 20. `ylim` and `log`
#' override both.
#'
#' A tuned `degree` gets one curve for each, with the band around the best; `train` or `folds` shows
#' the best alone. Other tuned parameters are at their best values. With several responses and no
#' `response`, the plot shows each one's error over its own least.
#'
#' In the heat map each row has its own penalties, and is blank where the search had no need to go.
#' The colours are finest near the least error.
#'
#' @section Coefficients:
#' `"coef"` shows the largest slopes per SD of their column, with the 95% intervals of
#' [confint()][uncertainty] if the fit has them.
#'
#' `"path"` draws each coefficient against the penalty, and marks the fit's own penalties. The
#' columns with the largest slopes per SD there are named, 200 others are grey, and a band holds the
#' rest. A fit with more than 10 penalties is drawn at just those.
#'
#' @section Predictions:
#' `"fitted"` flatters a model, since it has seen those rows. `"residuals"` predicts each row from
#' the fold that held it out, so its distance from the diagonal is an honest error. A result without
#' folds, such as a single fit or GCV, uses leave-one-out, or under bounds 10 folds that take
#' the rows in turn. These two and `"curve"` draw at most
#' 10,000 evenly spaced rows.
#'
#' For classes, both are calibration plots. The rows are sorted by their probability into at most 10
#' bins, and each bin's share of the class is drawn against its mean probability. Where those points
#' follow the diagonal, the probabilities can be taken at face value. For a multinomial, `response`
#' picks the class.
#'
#' @section The loss surface:
#' This is the textbook picture of ridge, and takes `terms`, `lambda`, `standardized` and
#' `penalized`. The contours are those of the mean squared error as two slopes vary. The intercept
#' follows them to its best value, and **every other coefficient is held at its fitted value**.
#'
#' Columns that depend on each other make a flat valley, and `penalized = TRUE` shows the bowl that
#' the penalty makes of it. The ball holds the pairs whose penalty is no larger than the solution's,
#' and a contour of the loss touches it at the solution.
#'
#' The path is the two slopes of [coef()][coef.ridgecv_fit] at every penalty. The other coefficients
#' do move along it, so it ends at the bottom of the surface only if there are no others.
#'
#' @param x A result of [ridge_fit()] or [ridge_cv()].
#' @param type A string from the table below, or `NULL` for the default.
#' @param ... Graphical arguments: `main`, `sub`, `xlab`, `ylab`, `xlim`, `ylim`, `log`, `asp`,
#'   `axes` and those of [par()]. `col`, `lty`, `lwd`, `pch` and `cex` style the main curves.
#' @param response A name or a position: which response to show. The default is the first.
#' @param lambda A numeric vector of penalties in place of the fit's own. For a [ridge_cv()] result,
#'   also `"min"` or `"1se"`. Only `"path"` and `"curve"` take several.
#' @param train,folds Logicals: `TRUE` adds the training error, or each fold's curve.
#' @param labels A whole number of columns to name (by default 12 paths, or 15 coefficients), or a
#'   character vector of columns. For `"groups"`, the number to show.
#' @param standardized A logical: whether slopes are per SD of their column. By default they are in
#'   `"coef"`, and elsewhere if the fit standardised its columns.
#' @param terms A vector of two column names or positions, not counting the intercept. The default
#'   is the two with the largest slopes per SD.
#' @param penalized A logical: `TRUE` adds the penalty to the surface.
#' @param legend A logical, or a place such as `"topleft"`.
#' @return Invisibly, a data frame of the numbers behind the plot.
#' @examples
#' set.seed(1)
#' cv <- ridge_cv(mpg ~ ., mtcars)
#' plot(cv, train = TRUE, folds = TRUE)
#' plot(cv, type = "path")
#' plot(cv, type = "coef")
#' plot(cv, type = "residuals")
#'
#' plot(ridge_cv(dist ~ speed, cars, degree = 1:5))
#' plot(ridge_fit(dist ~ speed, cars, lambda = c(0, 0.01, 10), degree = 8))
#'
#' fit <- ridge_fit(mpg ~ disp + wt, mtcars, lambda = 1)
#' plot(fit, type = "surface")
#' plot(fit, type = "surface", penalized = TRUE)
#' @export
plot.ridgecv_fit <- function(x, type = NULL, ..., response = NULL, lambda = NULL, train = NULL,
                             folds = NULL, labels = NULL, standardized = NULL, terms = NULL,
                             penalized = NULL, legend = TRUE) {
  options <- list(
    response = response, lambda = lambda, train = train, folds = folds, labels = labels,
    standardized = standardized, terms = terms, penalized = penalized
  )
  chart <- model_chart(x, type, options)
  draw_chart(chart, list(...), legend)
}

#' @rdname plot.ridgecv_fit
#' @export
plot.ridgecv_cv <- plot.ridgecv_fit

# A chart's options are the arguments of the function that builds it.
model_chart <- function(object, type, options) {
  object <- upgrade(object)
  builders <- list(
    error = error_chart, heatmap = heatmap_chart, path = path_chart, coef = coef_chart,
    curve = curve_chart, fitted = fitted_chart, residuals = residuals_chart,
    surface = surface_chart, groups = groups_chart
  )
  options <- Filter(Negate(is.null), options)
  type <- check_choice(type %||% default_type(object, options), "type", names(builders))
  if (type %in% c("error", "heatmap") && !inherits(object, "ridgecv_cv")) {
    fail("{.code type = \"{type}\"} needs a result of {.fn ridge_cv}, and this is a single fit.")
  }
  known <- names(formals(builders[[type]]))[-1]
  unknown <- setdiff(rlang::names2(options), known)
  if (length(unknown) > 0) {
    fail(c(
      "The {.val {type}} plot has no option {.val {unknown[1]}}.",
      i = "Use {.or {.arg {known}}}, or another {.arg type}."
    ))
  }
  build <- function(...) builders[[type]](object, ...)
  do.call(build, options)
}

default_type <- function(object, options) {
  if (inherits(object, "ridgecv_cv")) {
    if (!is.null(object[["groups"]]) && all(names(options) == "labels")) return("groups")
    wants_curves <- any(c("train", "folds") %in% names(options))
    return(if (all(names(object$best) == "degree") || wants_curves) "error" else "heatmap")
  }
  if (!is.null(single_predictor(object))) return("curve")
  if (is_kernel_fit(object)) "fitted" else "path"
}

# The fit that a plot shows: one response, at the penalties asked for.
shown_fit <- function(object, response, lambda) {
  fit <- fit_at(object, lambda)
  select_response(fit, response %||% 1)
}

# Its position in a cross-validation.
shown_response <- function(cv, response) response_position(cv$fit$inputs$responses, response %||% 1)

# Names the response in an axis title, if the model has several.
for_response <- function(title, object, response, responses = output_names(fit_at(object, NULL))) {
  if (length(responses) == 1) return(title)
  paste0(title, ": ", responses[response_position(responses, response %||% 1)])
}

check_one_penalty <- function(fit, type) {
  if (length(fit$lambda) > 1) {
    fail(c(
      "The {.val {type}} plot needs one penalty, and there are {length(fit$lambda)}.",
      i = "Give one {.arg lambda}."
    ))
  }
}

penalty_label <- function(lambda, name = "lambda") paste(name, "=", short_number(lambda))

# Both choices of a cross-validation, named as in a legend.
chosen_penalties <- function(cv, r) {
  lambda <- c(lambda_min = cv$lambda_min[[r]], lambda_1se = cv$lambda_1se[[r]])
  lambda <- lambda[!is.na(lambda)]
  stats::setNames(lambda, penalty_label(lambda, names(lambda)))
}
