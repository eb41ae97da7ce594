#' Fit a ridge regression
#'
#' Minimises
#' `sum(w * (y - b - X theta)^2) / sum(w) + lambda * sum(p * (s * theta)^2)`,
#' where `w` are the `weights`, `b` is the intercept, `p` the penalty factors and `s` the column
#' scales. To choose the penalty from the data, use [ridge_cv()].
#'
#' The solution is exact: the package picks its method from the shape and conditioning of the data,
#' and there is no tolerance to set (see `vignette("accuracy", "ridgecv")`). `lambda = 0` is least
#' squares. If that has many solutions you get the limit of ridge, the one of smallest penalty, and
#' a warning that names the cause. A penalty so small that rounding would decide the fit is refused:
#' see [kernels] and [poly_features()].
#'
#' Sparse data and large factors stay sparse. [ridgecv-limits] says when they are solved by
#' iteration, and how much memory each job takes.
#'
#' @section Columns:
#' A factor or a character column gets one column for every level that occurs, so the fit does not
#' depend on a reference level. Logicals and dates count by value. A column that is constant beside
#' an intercept gets the coefficient 0. Formulas work as in [lm()]. [ridgecv-columns] has the
#' details: other types, missing values, and which columns `.` leaves out.
#'
#' @param x A numeric vector, a matrix, a sparse `Matrix` or a data frame of predictors. A data
#'   frame may also be followed by a formula, as in `data |> ridge_fit(y ~ ., lambda = 1)`. Or a
#'   summary from [ridge_moments()], which needs no `y`.
#' @param y A numeric vector, a matrix with one column per response, or a factor of classes.
#' @param formula A formula, such as `y ~ .` or `cbind(y1, y2) ~ a + b`.
#' @param data A data frame that holds the variables of `formula`. Or an arrow Dataset, a dbplyr
#'   table or a sparklyr table, which is read a chunk at a time; see [ridge_moments()].
#' @param lambda A numeric vector of penalties, 0 or above. Give exactly one of `lambda`, `df` and
#'   `max_sq_norm`. If its names are those of the responses, each response gets its own.
#' @param df A numeric vector: the penalties at which the trace of the hat matrix, less 1 for the
#'   intercept, has these values.
#' @param max_sq_norm A numeric vector of bounds `C` for the soft constraint
#'   `sum(p * (s * theta)^2) <= C`. The fit's `lambda` is the constraint's multiplier, and 0 if it
#'   does not bind. With several responses, give one bound; each response gets its own multiplier.
#' @param ... For a formula or a summary, the other arguments below. Anything else is an error.
#' @param family `"gaussian"`, `"binomial"`, `"multinomial"` or `"poisson"`. `NULL` takes a factor
#'   or text as classes, and anything else as numbers. See [ridgecv-families].
#' @param weights A numeric vector with one weight per row. Only their ratios matter, and a row of
#'   weight 0 is an absent row.
#' @param intercept A logical: whether to fit an intercept, which is never penalised.
#' @param standardize A logical or `"numeric"`. `TRUE` makes `s` each column's weighted population
#'   SD on the training rows (its root mean square with no intercept), so that units do not matter.
#'   `FALSE` makes it 1. `"numeric"` leaves factor columns unscaled, which shrinks rare levels
#'   harder and suits factors with many levels. Coefficients are always on the original scale.
#' @param penalty_factor A numeric vector with one value per column, or named by column or term
#'   (the others get 1). It is used as given. 0 leaves a coefficient free, and `Inf` forces it to 0.
#' @param degree A whole number: adds the monomials of [poly_features()] up to this degree.
#' @param kernel A kernel object, such as [kernel_rbf()], for kernel ridge regression.
#' @param landmarks A whole number: approximates the kernel on this many rows, drawn from R's
#'   generator (the Nystrom method). Time then grows with the rows, not their cube, and memory
#'   hardly at all. The scales and landmarks come from all rows, and never see `y`. A landmark that
#'   the others determine to rounding gets the weight 0.
#' @param offset A numeric vector with one value per row, which is added to the prediction as it is.
#'   `predict()` then needs an `offset` for new rows.
#' @param target A numeric vector of coefficients to shrink toward in place of 0, such as `coef()`
#'   of an earlier model, so that the penalty is on `theta - target`. Give one per column, or name
#'   columns or terms (the others get 0). An `(Intercept)` in it is ignored, since that is never
#'   penalised. A `penalty_factor` of `Inf` holds a coefficient at its target.
#' @param impute `FALSE`, `"mean"` or `"flag"`: how to keep the rows that lack a predictor. `"mean"`
#'   fills in a number's mean, and gives a factor's missing values a level. `"flag"` also adds a 0/1
#'   column for each number that has any. See [ridgecv-columns].
#' @param subset A logical or index vector: the rows of `data` to use.
#' @param na.action A function, such as [na.exclude()], for the rows of `data` with missing values.
#'   The default is `getOption("na.action")`, which drops them.
#' @param contrasts A named list of contrasts for factors, as in [lm()].
#' @param threads A whole number of threads. The default is the cores that the process may use. The
#'   result is bit-identical for every count.
#' @return A list of class `ridgecv_fit`, with the fields `lambda` and `df` in the order given, and
#'   `df_estimated`, which is `TRUE` after iteration. Read the rest through
#'   [coef()][coef.ridgecv_fit], [predict()][predict.ridgecv_fit] and the other methods. It refers
#'   to the training data without copying them, and survives [saveRDS()].
#' @seealso [ridgecv-package] lists what you can do with a fit.
#' @examples
#' fit <- ridge_fit(mpg ~ wt + hp, mtcars, lambda = 0.5)
#' fit
#' predict(fit, data.frame(wt = 3, hp = 120))
#'
#' # Any other penalty, exactly
#' coef(fit, lambda = c(0, 0.1, 10))
#'
#' # A matrix, with the penalty set by degrees of freedom and one column left free
#' x <- as.matrix(mtcars[-1])
#' ridge_fit(x, mtcars$mpg, df = 4, penalty_factor = c(wt = 0))
#'
#' # Few rows, shrunk toward a model of other rows
#' earlier <- ridge_fit(mpg ~ wt + hp, mtcars[1:24, ], lambda = 0.1)
#' coef(ridge_fit(mpg ~ wt + hp, mtcars[25:32, ], lambda = 1, target = coef(earlier)))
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
ridge_fit.ridgecv_moments <- function(x, lambda = NULL, ..., degree = x$degree) {
  fit <- ridge_fit.default(x, lambda = lambda, ..., degree = degree)
  fit$call <- verb_call("ridge_fit")
  fit
}

#' @rdname ridge_fit
#' @export
ridge_fit.default <- function(x, y = NULL, lambda = NULL, ..., df = NULL, max_sq_norm = NULL,
                              family = NULL, weights = NULL, intercept = TRUE, standardize = TRUE,
                              penalty_factor = NULL, degree = 1, kernel = NULL, landmarks = NULL,
                              offset = NULL, target = NULL, impute = FALSE, subset = NULL,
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
  inputs <- read_inputs(x, y, environment(), NULL, intercept, contrasts, na.action)
  candidates <- candidate_models(
    inputs, standardize, penalty_factor, degree, kernel, landmarks, target
  )
  if (candidates$count > 1) {
    fail(c(
      "{.fn ridge_fit} takes one value of {.arg {names(candidates$settings)}}.",
      i = "To choose among several, use {.fn ridge_cv}."
    ))
  }
  request <- pair_with_responses(request, lambda, inputs$responses)
  fit <- solve_fit(new_fit(candidates$build(1), threads), request)
  fit$call <- verb_call("ridge_fit", piped = inherits(y, "formula"))
  warn_if_singular(fit)
  fit
}

# The call of the method that calls this, as the user would write it.
verb_call <- function(verb, piped = FALSE) {
  call <- match.call(sys.function(-1), sys.call(-1), envir = parent.frame(2))
  call[[1]] <- as.name(verb)
  if (piped) names(call)[match(c("x", "y"), names(call))] <- c("data", "formula")
  call
}
