#' Fit a ridge regression at a given penalty
#'
#' Ridge regression is least squares with a penalty on the size of the coefficients. The penalty
#' pulls them toward 0, which steadies the fit when the predictors are many or correlated.
#' `ridge_fit()` is for when you know which penalty you want. To choose it from the data, use
#' [ridge_cv()].
#'
#' Give the penalty in one of three ways: as `lambda`, as the degrees of freedom `df`, or as a
#' budget `max_sq_norm`. `lambda = 0` is least squares, and larger values shrink more.
#' [ridgecv-penalty] defines the objective. glmnet's `lambda` is on another scale: see
#' [convert_lambda()].
#'
#' Formulas work as in [lm()], except that a factor gets a column for every level, so that the fit
#' does not depend on a reference level; see [ridgecv-columns]. Sparse data stay sparse. The
#' solution is exact, and there is no solver or tolerance to set.
#'
#' @param x A numeric vector, a matrix, a sparse `Matrix` or a data frame of predictors, or a
#'   summary from [ridge_moments()]. A data frame may be followed by a formula in place of `y`.
#' @param y A numeric vector, a matrix with one column per response, or a factor of classes.
#' @param formula A formula, such as `y ~ .` or `cbind(y1, y2) ~ a + b`.
#' @param data A data frame that holds the variables of `formula`, or a table in arrow, a database
#'   or Spark; see [ridgecv-tables].
#' @param lambda A numeric vector of penalties, 0 or above. If its names are those of the responses,
#'   each response gets its own.
#' @param df A numeric vector of degrees of freedom, in place of `lambda`: the effective number of
#'   predictors, not counting the intercept.
#' @param max_sq_norm A numeric vector of limits on the sum of the squared standardised
#'   coefficients, in place of `lambda`.
#' @param ... For a formula or a summary, the other arguments below. Anything else is an error.
#' @param family `"gaussian"`, `"binomial"`, `"multinomial"` or `"poisson"`. `NULL` takes a factor
#'   or text as classes, and anything else as numbers. See [ridgecv-families].
#' @param weights A numeric vector with one weight per row. Only their ratios matter, and a row of
#'   weight 0 is left out.
#' @param intercept A logical: whether to fit an intercept, which is never penalised.
#' @param standardize A logical: whether to penalise each coefficient per SD of its column, so that
#'   units do not matter. `"numeric"` does so for all but factors. Coefficients are always returned
#'   on the original scale.
#' @param penalty_factor A numeric vector that multiplies the penalty, with one value per column or
#'   named by column or term. 0 leaves a coefficient free, and `Inf` leaves its column out.
#' @param degree A whole number: adds the predictors' powers and products up to this degree; see
#'   [poly_features()].
#' @param kernel A kernel object, such as [kernel_rbf()], to fit a smooth curve or surface.
#' @param landmarks A whole number of rows on which to approximate a kernel, for large data; see
#'   [kernels].
#' @param offset A numeric vector with one value per row, added to the linear predictor as in
#'   [glm()]. `predict()` then needs an `offset` for new rows.
#' @param target A numeric vector of coefficients to shrink toward in place of 0, such as `coef()`
#'   of an earlier model. See [ridgecv-penalty].
#' @param lower,upper Numeric vectors of bounds on the coefficients, on the original scale: one for
#'   all, one per column, or named by column or term. `lower = 0` keeps every coefficient from being
#'   negative. See [ridgecv-bounds].
#' @param impute `FALSE`, `"mean"` or `"flag"`. The last two keep the rows that lack a predictor, by
#'   filling in its mean; `"flag"` also adds a column that marks them. See [ridgecv-columns].
#' @param subset A logical or index vector: the rows of `data` to use.
#' @param na.action A function, such as [na.exclude()], for the rows of `data` with missing values.
#'   The default is `getOption("na.action")`, which drops them.
#' @param contrasts A named list of contrasts for factors, as in [lm()].
#' @param threads A whole number of threads, by default the cores available. It never changes the
#'   result.
#' @return A list of class `ridgecv_fit`, to use with [predict()][predict.ridgecv_fit], `coef()`,
#'   [plot()][plot.ridgecv_fit] and [summary()][summary.ridgecv_fit]. Its fields `lambda` and `df`
#'   are in the order given, and [ridgecv-objects] lists the rest. It refers to the training data
#'   without copying them, and survives [saveRDS()].
#' @seealso [ridgecv-package] lists what you can do with a fit, and [ridgecv-limits] how large a job
#'   may be.
#' @examples
#' fit <- ridge_fit(mpg ~ wt + hp, mtcars, lambda = 0.5)
#' fit
#' predict(fit, data.frame(wt = 3, hp = 120))
#'
#' # The coefficients at other penalties. The first column is lm()'s.
#' coef(fit, lambda = c(0, 0.1, 10))
#'
#' # A matrix of ten predictors, shrunk until they count as four
#' ridge_fit(as.matrix(mtcars[-1]), mtcars$mpg, df = 4)
#'
#' # The data may come first
#' mtcars |> ridge_fit(mpg ~ wt + hp, lambda = 0.5)
#' @export
ridge_fit <- function(x, ...) {
  if (any(...names() == "formula", na.rm = TRUE)) UseMethod("ridge_fit", ~1)
  UseMethod("ridge_fit")
}

#' @rdname ridge_fit
#' @export
ridge_fit.formula <- function(formula, data = NULL, lambda = NULL, ...) {
  fit <- ridge_fit.default(formula, data, lambda, ...)
  fit$call <- verb_call("ridge_fit")
  fit
}

#' @rdname ridge_fit
#' @export
ridge_fit.default <- function(x, y = NULL, lambda = NULL, ..., df = NULL, max_sq_norm = NULL,
                              family = NULL, weights = NULL, intercept = TRUE, standardize = TRUE,
                              penalty_factor = NULL, degree = 1, kernel = NULL, landmarks = NULL,
                              offset = NULL, target = NULL, lower = NULL, upper = NULL,
                              impute = FALSE, subset = NULL,
                              na.action = NULL, # nolint: object_name_linter. As in lm().
                              contrasts = NULL, threads = NULL) {
  check_no_dots(...)
  request <- read_request(lambda, df, max_sq_norm)
  if (request$kind == "default") {
    fail(c(
      "Give one of {.arg lambda}, {.arg df} and {.arg max_sq_norm}.",
      i = "To choose the penalty from the data, use {.fn ridge_cv}."
    ))
  }
  verb <- environment()
  inputs <- read_inputs(x, y, verb)
  candidates <- candidate_models(inputs, verb)
  if (candidates$count > 1) {
    fail(c(
      "{.fn ridge_fit} takes one value of {.arg {names(candidates$settings)}}.",
      i = "To choose among several, use {.fn ridge_cv}."
    ))
  }
  if (!is.null(names(lambda))) request <- pair_with_responses(request, lambda, inputs$responses)
  fit <- solve_fit(new_fit(candidates$build(1), threads), request)
  fit$call <- verb_call("ridge_fit", piped = inherits(y, "formula"))
  warn_if_singular(fit)
  fit
}

#' @rdname ridge_fit
#' @export
ridge_fit.ridgecv_moments <- function(x, lambda = NULL, ..., degree = x$degree) {
  fit <- ridge_fit.default(x, lambda = lambda, ..., degree = degree)
  fit$call <- verb_call("ridge_fit")
  fit
}

# The call of the method that calls this, as the user would write it.
verb_call <- function(verb, piped = FALSE) {
  call <- match.call(sys.function(-1), sys.call(-1), envir = parent.frame(2))
  call[[1]] <- as.name(verb)
  if (piped) names(call)[match(c("x", "y"), names(call))] <- c("data", "formula")
  call
}
