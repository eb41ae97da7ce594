#' Coefficients, predictions and residuals
#'
#' `coef()`, `predict()`, `fitted()` and `residuals()` work as they do for [lm()] and [glm()]. For a
#' result of [ridge_cv()], they use the model that was refitted on all rows at the best penalty.
#' Give `lambda` to get any other penalty: it is solved for exactly, and never interpolated.
#'
#' Give `newdata` in the form of the training data. Its columns are matched by name, or by position
#' if either side has no names. A row with a missing value gets `NA`, unless the model was fitted
#' with `impute`. A factor level that training did not see gets a warning, and 0 in all of that
#' factor's columns, so it is predicted much like an average level.
#'
#' @param object A result of [ridge_fit()] or [ridge_cv()].
#' @param lambda A numeric vector of penalties, or `NULL` for the fit's own. If they are named
#'   after the responses, each response gets its own. For a [ridge_cv()] result, also `"min"` (the
#'   default) or `"1se"`.
#' @param standardized A logical. `TRUE` gives the slopes per SD of each column (per root mean
#'   square with no intercept), for comparing predictors, and the intercept at the columns' means.
#' @param newdata A data frame, matrix or vector like the training data. `NULL` means the training
#'   rows.
#' @param type For `predict()`: `"link"` for the linear predictor; `"response"` for probabilities or
#'   expected counts; `"class"` for the likeliest class, as a factor (or a data frame of them, for
#'   several penalties); or `"terms"` for what each term adds to a linear fit, as for [lm()].
#'
#'   For `residuals()`: `"deviance"`, `"pearson"` or `"response"`, as for [glm()]. `NULL` is
#'   `"deviance"` for the binomial and Poisson families, and `"response"` for the others.
#' @param interval `"none"`, `"confidence"` or `"prediction"`; see [uncertainty].
#' @param level A number between 0 and 1: the coverage of the interval.
#' @param response A name or a position: one response, or one class of a multinomial, to predict.
#'   Intervals and `"terms"` need it if there are several.
#' @param held_out A logical. For a [ridge_cv()] result, `TRUE` gives each row's prediction from the
#'   fold that held it out, which shows how the model does on new rows. A row that was held out
#'   several times gets the mean, and one that never was gets `NA`. It runs the folds again.
#' @param offset A numeric vector with one value per row of `newdata`, where it is looked up first.
#'   It is needed if the model was fitted with an `offset` argument.
#' @param ... Must be empty.
#' @return `coef()` gives a named vector in the units of the data, with `(Intercept)` first. The
#'   others give a vector with one value per row. Several penalties, or several responses, give a
#'   matrix with a column for each. Both together give an array, with responses as its second
#'   dimension and penalties as its third.
#'
#'   With an `interval`, `predict()` gives a matrix with the columns `fit`, `lwr` and `upr`.
#'
#'   `type = "terms"` gives a matrix of rows by terms, each with a weighted mean of 0 over the
#'   training rows (if there is an intercept). A row's sum, plus the matrix's attribute `constant`
#'   and any offset, is its prediction.
#' @examples
#' fit <- ridge_fit(mpg ~ wt + hp, mtcars, lambda = 0.5)
#' coef(fit)
#' coef(fit, standardized = TRUE) # Per SD, to compare the predictors
#'
#' new <- data.frame(wt = c(2, 4), hp = c(90, 200))
#' predict(fit, new)
#' predict(fit, new, interval = "prediction")
#' predict(fit, new, lambda = c(0.01, 1))
#'
#' # Why each car is above or below the average
#' predict(fit, new, type = "terms")
#'
#' # Each row as fitted, and as predicted by a model that never saw it
#' cv <- ridge_cv(mpg ~ wt + hp, mtcars, folds = "loo")
#' head(cbind(mpg = mtcars$mpg, fitted = fitted(cv), held_out = fitted(cv, held_out = TRUE)))
#' @export
predict.ridgecv_fit <- function(object, newdata = NULL, lambda = NULL, ..., type = "link",
                                interval = "none", level = 0.95, response = NULL, offset = NULL) {
  check_no_dots(...)
  check_choice(type, "type", c("link", "response", "class", "terms"))
  check_choice(interval, "interval", c("none", "confidence", "prediction"))
  fit <- fit_at(object, lambda)
  if (type == "class") check_has_classes(fit, '{.code type = "class"}')
  if (!is.null(response)) fit <- select_response(fit, response)
  if (interval != "none") check_has_interval(fit, newdata, type, interval)
  offset <- if (!missing(offset)) rlang::enquo(offset)
  new <- rows_to_predict(fit, newdata, offset, type != "terms")
  values <- if (type == "terms") {
    predict_terms(one_target(fit, NULL, '{.code type = "terms"}'), new)
  } else if (interval != "none") {
    limits <- predict_interval(exact_target(fit, NULL, "An interval"), new, interval, level)
    if (type == "response") inverse_link(limits, fit$problem$family) else limits
  } else if (type == "class") {
    predicted_classes(with_all_classes(fit), new)
  } else {
    predictor <- if (type == "link") predict_design else predicted_means
    shape_by_target(predictor(fit, new$design, new$offset), fit, new$row_names)
  }
  if (is.null(newdata)) return(restore_excluded(values, fit))
  if (anyNA(values)) warn_if_mostly_unpredicted(values, new, fit$inputs$blueprint)
  values
}

check_has_interval <- function(fit, newdata, type, interval) {
  on_link_only <- type == "class" || (type == "response" && is_multinomial(fit))
  if (!is_gaussian(fit) && (interval == "prediction" || on_link_only)) {
    fail(c(
      "For the {family_name(fit)} family, a Wald interval is for the linear predictor, and not for a
       new response{if (on_link_only) ' or this `type`'}.",
      i = 'Use {.code interval = "confidence"} with {.code type = "link"}.'
    ))
  }
  if (type == "terms") {
    fail(c(
      'There is no {.arg interval} for {.code type = "terms"}.',
      i = "Leave out one of them. {.fn confint} has the intervals of the coefficients."
    ))
  }
  if (!is.null(newdata) && is_precomputed_fit(fit)) {
    fail(c(
      "An interval needs the kernel of each new row with itself, which a precomputed kernel lacks.",
      i = "Give the kernel as a function, with {.fn kernel_custom}."
    ))
  }
}

# Rows by terms. A block of the design is either one term, or a matrix with a term in each column.
predict_terms <- function(fit, new) {
  check_linear(fit, '{.code type = "terms"}')
  blueprint <- fit$inputs$blueprint
  solution <- fit$solution
  rows <- new$design$rows
  widths <- blueprint$term_widths
  widths <- c(widths, rep(1L, length(blueprint$names) - sum(widths)))
  check_memory(24 * rows * length(widths), "The table of terms", "Give a few rows at a time.")
  threads <- thread_count(fit$threads)
  term <- rep(seq_along(widths), widths)
  block <- rep(seq_along(new$design$blocks), vapply(new$design$blocks, block_width, 0L))
  parts <- Map(function(x, own) {
    x <- new_design(list(x), rows)
    centre <- solution$centre[own]
    slopes <- solution$slopes[own, , drop = FALSE]
    if (all(term[own] == term[own[1]])) return(centred_product(x, centre, slopes, threads))
    t((t(dense_matrix(x)) - centre) * as.vector(slopes))
  }, new$design$blocks, split(seq_along(block), block))
  names <- list(new$row_names, blueprint$term_of[cumsum(widths)])
  values <- matrix(as.double(unlist(parts)), rows, length(widths), dimnames = names)
  structure(replace(values, is.na(values), NA), constant = solution$level)
}

#' @rdname predict.ridgecv_fit
#' @export
coef.ridgecv_fit <- function(object, lambda = NULL, ..., standardized = FALSE) {
  check_no_dots(...)
  fit <- fit_at(object, lambda)
  solution <- fit$solution
  if (check_flag(standardized, "standardized")) {
    check_linear(fit, "{.code standardized = TRUE}")
    solution$slopes <- solution$slopes * solution$scale
    solution$intercept <- solution$level
  }
  values <- rbind(if (fit$problem$intercept) solution$intercept, solution$slopes)
  shape_by_target(values, fit, term_names(fit))
}

#' @rdname predict.ridgecv_fit
#' @export
fitted.ridgecv_fit <- function(object, lambda = NULL, ..., held_out = FALSE) {
  check_no_dots(...)
  if (!check_flag(held_out, "held_out")) {
    return(predict.ridgecv_fit(object, lambda = lambda, type = "response"))
  }
  object <- upgrade(object)
  check_has_splits(object)
  fit <- fit_at(object, lambda)
  values <- held_out_matrix(fit, object$splits)
  restore_excluded(shape_by_target(values, fit, fit$inputs$row_names), fit)
}

#' @rdname predict.ridgecv_fit
#' @export
residuals.ridgecv_fit <- function(object, lambda = NULL, ..., type = NULL) {
  check_no_dots(...)
  if (!is.null(type)) check_choice(type, "type", c("deviance", "pearson", "response"))
  fit <- fit_at(object, lambda)
  if (is_slim(fit)) fail_rows_needed("Subtract {.code predict(fit, newdata)} from the response.")
  values <- if (is_gaussian(fit)) residual_matrix(fit) else family_residuals(fit, type)
  if (is_gaussian(fit) && any(type != "response")) values <- values * sqrt(row_counts(fit))
  restore_excluded(shape_by_target(values, fit, fit$inputs$row_names), fit)
}

#' @rdname predict.ridgecv_fit
#' @export
predict.ridgecv_cv <- predict.ridgecv_fit

#' @rdname predict.ridgecv_fit
#' @export
coef.ridgecv_cv <- coef.ridgecv_fit

#' @rdname predict.ridgecv_fit
#' @export
fitted.ridgecv_cv <- fitted.ridgecv_fit

#' @rdname predict.ridgecv_fit
#' @export
residuals.ridgecv_cv <- residuals.ridgecv_fit

# Rows by targets: every response at the first penalty, then at the second.
predict_design <- function(fit, design, offset = NULL) {
  fit <- unclass(fit)
  solution <- fit$solution
  kernel <- fit$problem$kernel
  threads <- thread_count(fit$threads)
  values <- from_core(if (length(kernel) > 0) {
    design <- out_of_reach(design, fit$problem)
    core_predict_kernel(design, c(solution, list(support = support_design(fit))), kernel, threads)
  } else if (is.null(kernel)) {
    core_predict_linear(design, solution, threads)
  } else { # A precomputed kernel is linear in its columns.
    slopes <- matrix(0, length(solution$centre), ncol(solution$slopes))
    slopes[fit$support$rows, ] <- solution$slopes
    linear <- list(slopes = slopes, centre = numeric(nrow(slopes)), level = solution$level)
    core_predict_linear(design, linear, threads)
  })
  if (!is.null(offset)) values <- values + offset
  if (anyNA(values)) values[is.na(values)] <- NA_real_
  values
}

# Subtracts the level before adding it, so that a large mean costs the residuals no digits. What the
# level lost to rounding is their mean, which an intercept makes 0.
residual_matrix <- function(fit) {
  design <- training_rows(fit)$design
  level <- fit$solution$level
  fit$solution$level[] <- 0
  values <- as.vector(fit$problem$y) - rep(level, each = design$rows) - predict_design(fit, design)
  if (!fit$problem$intercept) return(values)
  centred_columns(values, fit$problem$weights)
}

shape_by_target <- function(values, fit, row_names) {
  responses <- output_names(fit)
  lambda <- .subset2(fit, "lambda")
  if (!is.null(row_names)) row_names <- as.character(row_names)
  margins <- c(
    if (length(responses) > 1) list(responses),
    if (length(lambda) > 1 && !fit$by_response) list(as.character(signif(lambda, 4)))
  )
  attributes(values) <- if (is.null(margins)) {
    list(names = row_names)
  } else {
    list(dim = c(nrow(values), lengths(margins)), dimnames = c(list(row_names), margins))
  }
  values
}

# Puts back, as NA, the rows that na.exclude() took out.
restore_excluded <- function(values, fit) {
  omitted <- fit$inputs$na_action
  if (is.data.frame(values)) {
    return(if (is.null(omitted)) values else list2DF(lapply(values, restore_excluded, fit)))
  }
  if (length(dim(values)) < 3) {
    return(structure(stats::naresid(omitted, values), constant = attr(values, "constant")))
  }
  rows <- stats::naresid(omitted, stats::setNames(seq_len(nrow(values)), rownames(values)))
  values <- values[rows, , , drop = FALSE]
  rownames(values) <- names(rows)
  values
}
