#' Choose the ridge penalty by cross-validation
#'
#' Fits a ridge regression, and chooses its penalty for you. It tries a range of penalties, measures
#' how well each predicts rows that it has not seen, and refits on all rows with the best. It does
#' the job of `cv.glmnet(alpha = 0)`, and takes formulas and factors as [lm()] does.
#'
#' Most calls need only the data: `ridge_cv(y ~ ., data)` or `ridge_cv(x, y)`. The folds are random,
#' so call [set.seed()] first. With many more rows than columns, the whole search costs about as
#' much as one fit.
#'
#' | To learn about | See |
#' |---|---|
#' | what is printed, and the fields of the result | [ridgecv-results] |
#' | which penalties are tried | [ridgecv-search] |
#' | splitting rows that are few, grouped or in time | [folds] |
#' | other measures of error | [ridgecv-losses] |
#' | factors, dates and missing values | [ridgecv-columns] |
#' | logistic, multinomial and Poisson models | [ridgecv-families] |
#' | what the penalty means, and how to shape it | [ridgecv-penalty] |
#' | coefficients of known sign, or within limits | [ridgecv-bounds] |
#' | a penalty for each group of columns | [ridgecv-groups], [ridgecv-reml] |
#' | the error to report for the chosen model | [ridge_assess()] |
#'
#' @inheritParams ridge_fit
#' @param lambda A numeric vector of penalties to try, or `NULL` to search for the best.
#' @param folds How to split the rows: a number of random folds, a vector with one fold label per
#'   row, `"loo"` for leave-one-out, or another scheme from [folds].
#' @param df A numeric vector of degrees of freedom to try, in place of `lambda`.
#' @param loss A string such as `"mae"` or `"auc"`, or a function: how to measure the error. `NULL`
#'   is the mean squared error for numbers, and the deviance otherwise. See [ridgecv-losses].
#' @param keep A logical: whether to return the held-out predictions at every penalty.
#' @param degree A vector of whole numbers: polynomial degrees to try; see [poly_features()].
#' @param kernel A kernel object, such as [kernel_rbf()], to fit a smooth curve or surface. Several
#'   values of its parameters are tuned with the penalty.
#' @param penalty_groups A named list of columns, a vector with one label per column, or `"terms"`:
#'   groups of columns that each get a penalty of their own. See [ridgecv-groups].
#' @return A list of class `ridgecv_cv`, to use with [predict()][predict.ridgecv_fit], `coef()`,
#'   [plot()][plot.ridgecv_fit] and [summary()][summary.ridgecv_fit]. Its main fields are:
#'   * `lambda_min`: the penalty with the least error, which those methods use.
#'   * `lambda_1se`: the largest penalty whose error is within one standard error of that.
#'   * `curve`: a data frame with the error at each penalty.
#'   * `fit`: the model, refitted on all rows at `lambda_min`.
#'
#'   [ridgecv-results] describes them all.
#' @seealso `vignette("table-to-report", "ridgecv")` works through a real table.
#' @examples
#' set.seed(1)
#' cv <- ridge_cv(mpg ~ ., mtcars)
#' cv
#' plot(cv)
#' coef(cv)
#' predict(cv, mtcars[1:3, ])
#'
#' # A matrix and a vector, as for glmnet
#' ridge_cv(as.matrix(mtcars[-1]), mtcars$mpg, folds = "loo")
#'
#' # A factor as the response gives a classifier
#' ridge_cv(Species ~ ., iris)
#' @export
ridge_cv <- function(x, ...) {
  if (any(...names() == "formula", na.rm = TRUE)) UseMethod("ridge_cv", ~1)
  UseMethod("ridge_cv")
}

#' @rdname ridge_cv
#' @export
ridge_cv.formula <- function(formula, data = NULL, lambda = NULL, ...) {
  call <- verb_call("ridge_cv")
  names(call)[-1][names(call)[-1] == ""] <- "folds"
  with_calls(ridge_cv.default(formula, data, lambda, ...), call)
}

#' @rdname ridge_cv
#' @export
ridge_cv.default <- function(x, y = NULL, lambda = NULL, folds = 10, ..., df = NULL, loss = NULL,
                             keep = FALSE, family = NULL, weights = NULL, intercept = TRUE,
                             standardize = TRUE,
                             penalty_factor = NULL, degree = 1, kernel = NULL, landmarks = NULL,
                             offset = NULL, target = NULL, lower = NULL, upper = NULL,
                             impute = FALSE, subset = NULL,
                             na.action = NULL, # nolint: object_name_linter. As in lm().
                             contrasts = NULL, penalty_groups = NULL, threads = NULL) {
  check_no_dots(...)
  call <- verb_call("ridge_cv", piped = inherits(y, "formula"))
  request <- read_request(lambda, df)
  verb <- environment()
  inputs <- read_inputs(x, y, verb, "folds")
  candidates <- candidate_models(inputs, verb)
  scheme <- read_folds(inputs$folds$folds, inputs, "folds")
  validation <- new_validation(scheme, loss, check_flag(keep, "keep"), inputs$family)
  with_calls(choose_model(candidates, request, validation, threads), call)
}

#' @rdname ridge_cv
#' @export
ridge_cv.ridgecv_moments <- function(x, lambda = NULL, folds = NULL, ..., degree = x$degree) {
  call <- verb_call("ridge_cv")
  with_calls(ridge_cv.default(x, lambda = lambda, folds = folds, ..., degree = degree), call)
}

with_calls <- function(cv, call) {
  cv <- unclass(cv) # `$` looks for a method each time, which a small job would notice.
  cv$call <- call
  call <- call[match(names(call), c("folds", "loss", "keep", "df", "penalty_groups"), 0L) == 0L]
  call[[1]] <- quote(ridge_fit)
  call$lambda <- cv$lambda_min
  if (!is.null(cv$penalty_factor)) call$penalty_factor <- cv$penalty_factor
  if (!is.null(cv$best)) {
    if (!is.null(call$degree)) call$degree <- cv$fit$inputs$degree
    call$kernel <- cv$fit$inputs$kernel
  }
  cv$fit$call <- call
  class(cv) <- "ridgecv_cv"
  cv
}
