#' What the penalty means, and how to shape it
#'
#' A ridge fit trades a little error on its training rows for smaller coefficients. `lambda` sets
#' the rate of that trade. This page defines it, and shows how to penalise some columns more than
#' others, or to shrink toward something other than 0.
#'
#' @section The objective:
#' [ridge_fit()] and [ridge_cv()] find the intercept `b` and the coefficients `theta` that minimise
#'
#' ```
#' sum(w * (y - b - X theta)^2) / sum(w)  +  lambda * sum(p * (s * theta)^2)
#' ```
#'
#' The first part is the mean squared error, with the `weights` `w`. In the second, `s` holds the
#' columns' scales and `p` their penalty factors. The intercept is never penalised.
#'
#' @section Three ways to give the penalty:
#' * `lambda` is the multiplier itself.
#' * `df` asks for the penalty that leaves this many degrees of freedom. These run from 0, for a
#'   model that predicts the mean, to the number of independent columns, for least squares. They are
#'   the trace of the hat matrix, less 1 for the intercept.
#' * `max_sq_norm` asks for the best fit with `sum(p * (s * theta)^2)` no larger than this. The
#'   fit's `lambda` is the penalty that gives it, or 0 if least squares is already within the limit.
#'   With several responses, give one limit; each response gets its own `lambda`.
#'
#' @section Scales:
#' Without scales, a length in metres would be penalised more than the same length in millimetres.
#'
#' * `standardize = TRUE` makes `s` each column's SD on the training rows, weighted and with the
#'   divisor `n`. With no intercept, it is the column's root mean square.
#' * `FALSE` makes `s` 1. This suits columns that share a unit, when their spread says how much they
#'   matter.
#' * `"numeric"` scales the numbers and leaves the columns of factors alone. Rare levels are then
#'   shrunk harder than common ones, which suits a factor with many levels.
#'
#' @section Penalty factors:
#' `penalty_factor` multiplies the penalty column by column. Give one value for each column, or name
#' some columns or terms, and the others get 1. With 0 a coefficient is not shrunk at all, as you
#' might want for a treatment effect. With `Inf` it is forced to 0. The factors are used as given,
#' whereas glmnet rescales them. To have the data choose them, see [ridgecv-groups].
#'
#' @section Shrinking toward an earlier model:
#' With few new rows and an older model of the same thing, the old coefficients are a better guess
#' than 0. Give them as `target`, and the penalty is on `theta - target`: a large one keeps the old
#' slopes, and a small one trusts the new rows.
#'
#' Give one value per column on the original scale, or name columns or terms, and the others get 0.
#' An `(Intercept)` among them is ignored. A `penalty_factor` of `Inf` holds a coefficient at its
#' target. A multinomial or a non-linear kernel takes no target.
#'
#' @section At and near zero:
#' `lambda = 0` is least squares. With too few rows, or columns that depend on each other, that has
#' many solutions. Where [lm()] would give `NA` for some coefficients, you get the solution with the
#' smallest penalty, and a warning that names the cause.
#'
#' A penalty so small that rounding would decide the fit is refused. That can happen with [kernels]
#' and with [poly_features()]; `vignette("accuracy", "ridgecv")` has the details.
#'
#' @examples
#' fit <- ridge_fit(mpg ~ wt + hp + disp, mtcars, lambda = c(0, 0.1, 1, 10))
#' coef(fit)
#' fit$df
#'
#' # Shrink everything but the effect of weight
#' coef(ridge_fit(mpg ~ wt + hp + disp, mtcars, lambda = 1, penalty_factor = c(wt = 0)))
#'
#' # Eight new rows, shrunk toward a model of 24 earlier ones
#' earlier <- ridge_fit(mpg ~ wt + hp, mtcars[1:24, ], lambda = 0.1)
#' updated <- ridge_fit(mpg ~ wt + hp, mtcars[25:32, ], lambda = 1, target = coef(earlier))
#' rbind(earlier = coef(earlier), updated = coef(updated))
#' @name ridgecv-penalty
NULL

# The objective, in the form that the core reads.
new_problem <- function(inputs, standardize, penalty_factor, kernel, landmarks) {
  blueprint <- inputs$blueprint
  weights <- inputs$weights
  problem <- list(
    design = inputs$design,
    y = if (is.null(inputs$offset)) inputs$y else inputs$y - inputs$offset,
    weights = weights,
    present = if (is.null(weights)) inputs$design$rows else sum(weights > 0),
    intercept = blueprint$intercept,
    penalty_factor = penalty_factor,
    standardize = standardized_columns(standardize, blueprint),
    kernel = NULL,
    landmarks = landmarks,
    summaries = list()
  )
  if (is.null(kernel) && !is.null(inputs$far_columns)) {
    problem$least_lambda <- powers_floor(inputs, penalty_factor, problem$standardize)
  }
  if (!is.null(inputs$family)) problem <- with_likelihood(problem, inputs)
  if (!is.null(inputs$moments)) return(with_moments(problem, inputs))
  if (is.null(kernel)) problem else with_kernel(problem, kernel, inputs)
}

standardized_columns <- function(standardize, blueprint) {
  if (isTRUE(standardize) || isFALSE(standardize)) {
    return(rep(standardize, length(blueprint$names)))
  }
  if (identical(standardize, "numeric")) return(!blueprint$is_level)
  fail("{.arg standardize} must be TRUE, FALSE or {.val numeric}, not {describe(standardize)}.")
}

read_penalty_factor <- function(penalty_factor, blueprint, kernel) {
  check_no_kernel(
    kernel, "{.arg penalty_factor} has",
    "Rescale the columns and use {.code standardize = FALSE}, or use {.arg degree}."
  )
  values <- check_numbers(penalty_factor, "penalty_factor", function(x) x >= 0, "0 or above")
  per_column(values, names(penalty_factor), blueprint, "penalty_factor", 1)
}

check_no_kernel <- function(kernel, subject, remedy) {
  if (is.null(kernel)) return(invisible())
  fail(c(
    paste(subject, "no meaning with a non-linear kernel, which has no coefficient for each
                    column."),
    i = remedy
  ))
}

# One value for each column, from `values` in their order or with the names `given`. A column's own
# name counts before its term's.
per_column <- function(values, given, blueprint, argument, default) {
  columns <- blueprint$names
  if (is.null(given) || identical(given, columns)) {
    if (length(values) != length(columns)) {
      fail(c(
        "{.arg {argument}} has {count_of(length(values), 'value')}, but there are
         {count_of(length(columns), 'column')}.",
        i = "Give one for each column, or name the columns or terms that should not get {default}."
      ))
    }
    return(values)
  }
  unknown <- unique(given[!given %in% c(columns, blueprint$term_of) | duplicated(given)])
  if (length(unknown) > 0) {
    fail(c(
      "{.arg {argument}} must name each column or term at most once, but has {.val {unknown}}.",
      i = "The terms are {.field {unique(blueprint$term_of)}}."
    ))
  }
  position <- match(columns, given)
  position[is.na(position)] <- match(blueprint$term_of, given)[is.na(position)]
  replace(values[position], is.na(position), default)
}

# What is asked of the core: the `kind` of penalty and its `values`. It may also have `exact_for`,
# which names something that needs an exact `df`.
read_request <- function(lambda, df = NULL, max_sq_norm = NULL) {
  is_absent <- c(is.null(lambda), is.null(df), is.null(max_sq_norm))
  if (sum(is_absent) < 2) {
    fail(c(
      "{.arg {c('lambda', 'df', 'max_sq_norm')[!is_absent]}} each set the penalty.",
      i = "Give only one of them."
    ))
  }
  if (!is.null(lambda)) return(list(kind = "lambda", values = check_lambda(lambda)))
  if (!is.null(df)) {
    return(list(kind = "df", values = check_not_negative(df, "df"), exact_for = "`df`"))
  }
  if (is.null(max_sq_norm)) return(list(kind = "default", values = numeric()))
  list(kind = "max_sq_norm", values = check_positive(max_sq_norm, "max_sq_norm"))
}
