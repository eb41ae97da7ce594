#' Choose the ridge penalty by cross-validation
#'
#' Estimates the error of [ridge_fit()] on new rows for each penalty, picks the best, and refits on
#' all rows. Each fold is standardised on its own training rows. With many more rows than
#' columns the data are read once, so the whole curve costs about as much as one fit.
#'
#' @section The error and its standard error:
#' `error` is the mean of the folds' mean losses. With weights, a fold's loss is its weighted mean,
#' and folds count in proportion to their mean weight. `se` is the SD of the fold errors over the
#' root of their number. With repeats it is the root mean square of each repeat's `se`, since
#' repeating adds no data. For `"loo"` and a single split it is the weighted SD of the rows' losses
#' over the root of `sum(w)^2 / sum(w^2)`, and for `"gcv"` it is `NA`.
#'
#' The smallest `error` understates the error of the chosen model, because it was chosen for being
#' small. [ridge_assess()] estimates that without the bias.
#'
#' @section Losses:
#' Smaller is always better. A loss sees predictions on the scale of the response.
#'
#' | `loss` | A fold's error |
#' |---|---|
#' | `"deviance"`, `"mse"`, `"mae"` | The mean over rows. For classes, `"mse"` is the Brier score. |
#' | `"class"` | The share of rows whose likeliest class is wrong. |
#' | `"auc"` | One minus the area under the ROC curve; Hand and Till's for several classes. |
#' | `"cor"` | One minus Pearson's correlation. |
#' | `function(y, prediction)` | One loss per row, or one number for the whole fold. |
#'
#' For two classes, a function gets 0/1 and the event's probability. For a multinomial it gets a
#' factor and a matrix of probabilities, and `"mse"` and `"mae"` sum over the classes. `print()` and
#' plots show the area or the correlation itself. `"class"` and `"auc"` move in steps, so they take
#' the best of the penalties that the deviance's search tries. Leave-one-out refuses a loss that
#' scores a whole fold: pooling its rows would be biased.
#'
#' @section The default search:
#' With no `lambda`, the search finds a penalty whose error is within 0.5% of the least that any
#' penalty gives, 0 included. It does so for each response, degree and kernel parameter.
#'
#' The curve has about 100 penalties. It starts where `df` is under 0.01, and never ends while the
#' error is still falling, or while a second, lower minimum could lie further on. Its penalties are
#' closer together around a narrow minimum, and it may leave out a stretch that cannot win. Every
#' error in it is exact. It ends at 0 if least squares has one solution and costs nothing extra.
#'
#' @inheritParams ridge_fit
#' @inheritSection ridge_fit Columns
#' @param lambda A numeric vector of penalties, or `NULL` for the default search.
#' @param df A numeric vector of degrees of freedom on all rows, in place of `lambda`.
#' @param folds How to split the rows:
#'   * a number: random K-fold from R's generator, so [set.seed()] repeats it;
#'   * a vector of any type with one label per row;
#'   * `"loo"`: leave-one-out in closed form. Each refit has its own `n - 1` rows in the objective,
#'     but the column scales come from all rows (they never see `y`). `folds = n` is the literal
#'     loop, which rescales each time;
#'   * `"gcv"`: `(RSS / n) / (1 - trace / n)^2`, where the trace counts the intercept. It is
#'     unreliable near interpolation, and warns when the chosen trace is over `0.8 * n`;
#'   * [folds_kfold()], [folds_holdout()] or [folds_rolling()];
#'   * a list of `list(train =, test =)` row numbers, which may overlap or repeat, or an rsample
#'     `rset`;
#'   * a list of each fold's held-out rows, as from `caret::createFolds()`.
#'
#'   A table in another engine takes a number, a column of labels or `"gcv"`. A summary has its own
#'   folds, or takes `"gcv"`; see [ridge_moments()].
#' @param loss A name or a function; see Losses. `NULL` is the family's deviance, which for numbers
#'   is `"mse"`.
#' @param keep A logical: whether to return the held-out predictions.
#' @param degree A vector of whole numbers. Several are tuned jointly with the penalty.
#' @param kernel A kernel object, such as [kernel_rbf()]. Several values of a parameter are tuned
#'   jointly with the penalty.
#' @return A list of class `ridgecv_cv`:
#'   * `curve`: a data frame of `lambda`, `error`, `se`, `df` and `train_error` (the last two for
#'     the fit on all rows), with `response` and the tuned parameters where there are several. It
#'     is sorted by response, then rising parameter, then falling `lambda`.
#'   * `fold_errors`: a matrix with one row per row of `curve` and one column per fold, in the order
#'     of the sorted labels. `NULL` for `"loo"` and `"gcv"`.
#'   * `lambda_min`, `lambda_1se`: the penalty of least error (ties go to the larger), and the
#'     largest within one `se` of it. There is one of each per response. glmnet's names
#'     `lambda.min` and `lambda.1se` give the same.
#'   * `best`: a list of the chosen values of the tuned parameters. Responses share them: they
#'     minimise the mean of each response's error relative to its own best.
#'   * `best_1se`, if `degree` is tuned: the same list for the lowest degree at which every response
#'     comes within one `se` of its least error, with each one's largest such `lambda`. If there is
#'     none, it holds `best` and `lambda_1se`.
#'   * `fit`: the refit on all rows at `lambda_min`.
#'   * `routes`: how many training sets each method solved; see `vignette("accuracy")`.
#'   * `n_fits`: the hypotheses compared, which is folds times penalties.
#'   * `held_out`, if `keep = TRUE`: a list of `row` and `fold` for each held-out row, sorted by
#'     row, and the matrix `prediction`, with one column per row of `curve`. It is on the scale
#'     of the response. A multinomial's is an array of rows by classes by rows of `curve`.
#' @seealso [ridgecv-package] lists what you can do with the result.
#' @examples
#' set.seed(1)
#' cv <- ridge_cv(mpg ~ ., mtcars)
#' cv
#' coef(cv, lambda = "1se")
#'
#' # Leave-one-out, tuning the degree of a polynomial with the penalty
#' ridge_cv(dist ~ speed, cars, folds = "loo", degree = 1:4)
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
ridge_cv.ridgecv_moments <- function(x, lambda = NULL, folds = NULL, ..., degree = x$degree) {
  call <- verb_call("ridge_cv")
  with_calls(ridge_cv.default(x, lambda = lambda, folds = folds, ..., degree = degree), call)
}

#' @rdname ridge_cv
#' @export
ridge_cv.default <- function(x, y = NULL, lambda = NULL, folds = 10, ..., df = NULL, loss = NULL,
                             keep = FALSE, family = NULL, weights = NULL, intercept = TRUE,
                             standardize = TRUE,
                             penalty_factor = NULL, degree = 1, kernel = NULL, landmarks = NULL,
                             offset = NULL, target = NULL, impute = FALSE, subset = NULL,
                             na.action = NULL, # nolint: object_name_linter. As in lm().
                             contrasts = NULL, threads = NULL) {
  check_no_dots(...)
  call <- verb_call("ridge_cv", piped = inherits(y, "formula"))
  request <- read_request(lambda, df)
  inputs <- read_inputs(x, y, environment(), "folds", intercept, contrasts, na.action)
  candidates <- candidate_models(
    inputs, standardize, penalty_factor, degree, kernel, landmarks, target
  )
  scheme <- read_folds(inputs$folds$folds, inputs, "folds")
  validation <- new_validation(scheme, loss, check_flag(keep, "keep"), inputs$family)
  with_calls(choose_model(candidates, request, validation, threads), call)
}

with_calls <- function(cv, call) {
  cv <- unclass(cv) # `$` looks for a method each time, which a small job would notice.
  cv$call <- call
  call <- call[match(names(call), c("folds", "loss", "keep", "df"), 0L) == 0L]
  call[[1]] <- quote(ridge_fit)
  call$lambda <- cv$lambda_min
  if (!is.null(cv$best)) {
    if (!is.null(call$degree)) call$degree <- cv$fit$inputs$degree
    call$kernel <- cv$fit$inputs$kernel
  }
  cv$fit$call <- call
  class(cv) <- "ridgecv_cv"
  cv
}
