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
#' @section Penalty groups:
#' `penalty_groups` tunes one penalty for each group of columns, on the gradient of the scheme's
#' own squared error or likelihood. It never ends above the error of one shared penalty. A
#' `penalty_factor` of 0 or `Inf` stays, and others multiply their group's penalty. A useless group
#' may get `Inf`, and one that needs no shrinking may get 0. `curve` scales all the groups together,
#' and its `lambda` is that of the least penalised one.
#'
#' Groups help where the columns are of kinds that differ in how much they matter: a few clinical
#' variables beside thousands of genes, or players beside teams. On ordinary tables they gain
#' little, so they are not the default. Each group is one more thing chosen on the held-out rows, so
#' the tuned error flatters more as groups are added. Compare models with [ridge_assess()].
#'
#' Several responses share the groups' ratios, which are tuned at one scale for all, on the
#' geometric mean of their errors. Each response then gets its own `lambda_min`. The search needs a
#' direct solve, and takes no `lambda`, `df`, `kernel` or other `loss`.
#'
#' @section REML:
#' `folds = "reml"` holds out no row. It maximises the restricted likelihood of the mixed model in
#' which the intercept and the unpenalised columns are fixed, and each other coefficient is random,
#' with variance `sigma^2 / (n * lambda * p * s^2)` for its penalty factor `p` and scale `s`.
#' `error` is minus twice the logarithm of that likelihood, as from `lme4::REMLcrit()`, and `se` is
#' `NA`. `lambda_min` is the optimum itself. It stays finite: a variance of zero shows as a
#' `penalty_factor` of `Inf`, or as a huge penalty with a kernel or several responses. With
#' `standardize = FALSE`, `variances` are the variance components of lme4 and rrBLUP.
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
#'   * `"reml"`: restricted maximum likelihood; see REML;
#'   * [folds_kfold()], [folds_holdout()] or [folds_rolling()];
#'   * a list of `list(train =, test =)` row numbers, which may overlap or repeat, or an rsample
#'     `rset`;
#'   * a list of each fold's held-out rows, as from `caret::createFolds()`.
#'
#'   A table in another engine takes a number, a column of labels, `"gcv"` or `"reml"`. A summary
#'   has its own folds, or takes those two; see [ridge_moments()].
#' @param loss A name or a function; see Losses. `NULL` is the family's deviance, which for numbers
#'   is `"mse"`.
#' @param keep A logical: whether to return the held-out predictions.
#' @param degree A vector of whole numbers. Several are tuned jointly with the penalty.
#' @param kernel A kernel object, such as [kernel_rbf()]. Several values of a parameter are tuned
#'   jointly with the penalty.
#' @param penalty_groups The groups of columns that each get a penalty: a vector with one label per
#'   column; a named list of columns or terms, where the rest share the group `"other"`; or
#'   `"terms"`, where each term of several columns is a group and the single columns share one.
#' @return A list of class `ridgecv_cv`:
#'   * `curve`: a data frame of `lambda`, `error`, `se`, `df` and `train_error` (the last two for
#'     the fit on all rows), with `response` and the tuned parameters where there are several. It
#'     is sorted by response, then rising parameter, then falling `lambda`.
#'   * `fold_errors`: a matrix with one row per row of `curve` and one column per fold, in the order
#'     of the sorted labels. `NULL` for `"loo"`, `"gcv"` and `"reml"`.
#'   * `lambda_min`, `lambda_1se`: the penalty of least error (ties go to the larger), and the
#'     largest within one `se` of it. There is one of each per response. glmnet's names
#'     `lambda.min` and `lambda.1se` give the same.
#'   * `best`: a list of the chosen values of the tuned parameters. Responses share them: they
#'     minimise the mean of each response's error relative to its own best.
#'   * `best_1se`, if `degree` is tuned: the same list for the lowest degree at which every response
#'     comes within one `se` of its least error, with each one's largest such `lambda`. If there is
#'     none, it holds `best` and `lambda_1se`.
#'   * `fit`: the refit on all rows at `lambda_min`.
#'   * `groups`, with `penalty_groups`: a data frame of each `group`, its number of tuned `columns`,
#'     and its `lambda` and `df` in `fit`. For several responses, these are at the geometric mean of
#'     `lambda_min`.
#'   * `penalty_factor`, with groups or REML: one value per column, so that [ridge_fit()] with these
#'     and `lambda_min` gives `fit`.
#'   * `variances`, with REML: each group's `sigma^2 / (n * lambda)` (`"penalised"` if there are no
#'     groups), then `"residual"`. A named vector, or a matrix with a column for each response.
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
#'
#' # A penalty for each factor, by REML: a mixed model with crossed random effects
#' ridge_cv(decrease ~ treatment + factor(rowpos), OrchardSprays,
#'   folds = "reml", penalty_groups = "terms", standardize = FALSE
#' )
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
                             contrasts = NULL, penalty_groups = NULL, threads = NULL) {
  check_no_dots(...)
  call <- verb_call("ridge_cv", piped = inherits(y, "formula"))
  request <- read_request(lambda, df)
  inputs <- read_inputs(x, y, environment(), "folds", intercept, contrasts, na.action)
  candidates <- candidate_models(
    inputs, standardize, penalty_factor, degree, kernel, landmarks, target, penalty_groups
  )
  scheme <- read_folds(inputs$folds$folds, inputs, "folds")
  validation <- new_validation(scheme, loss, check_flag(keep, "keep"), inputs$family)
  with_calls(choose_model(candidates, request, validation, threads), call)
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
