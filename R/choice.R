#' How to read a cross-validation
#'
#' What `print()` shows for a result of [ridge_cv()], and which fields the result holds.
#'
#' @section The printed table:
#' It has a row for each of two penalties. `lambda_min` has the least error, and is the one that
#' `coef()` and `predict()` use. `lambda_1se` is the largest penalty whose error is within one
#' standard error of that: a more cautious model that the data can hardly tell from the best. Ask
#' for it with `lambda = "1se"`. Note that glmnet's default is the other way round.
#'
#' | Column | Meaning |
#' |---|---|
#' | `df` | The degrees of freedom: how many predictors the shrunken model is worth. |
#' | `error` | The mean loss on held-out rows; see [ridgecv-losses]. |
#' | `se` | The standard error of `error`. |
#' | `rmse` | The root of a squared `error`, in the units of the response. |
#' | `cv_r_squared` | The share of the response's variance that is predicted on held-out rows. |
#'
#' A note below the table says when no penalty is needed, or when the predictors do not help.
#'
#' The least `error` is a little too hopeful, because it was chosen for being small.
#' [ridge_assess()] gives a figure without that bias.
#'
#' @section How the error is averaged:
#' Each fold gets the mean loss of its held-out rows, and `error` is the mean of those. With
#' weights, a fold's loss is a weighted mean, and folds count in proportion to their mean weight.
#'
#' | Scheme | `se` |
#' |---|---|
#' | Several folds | The SD of the folds' errors, over the root of their number. |
#' | Repeated folds | The root mean square of each repeat's `se`, since repeating adds no data. |
#' | `"loo"`, or one split | The SD of the rows' losses, over the root of their number. |
#' | `"gcv"`, `"reml"` | `NA`, and so is `lambda_1se`. |
#'
#' With weights, the rows' SD is weighted, and their number is `sum(w)^2 / sum(w^2)`.
#'
#' @section Fields:
#' * `lambda_min`, `lambda_1se`: the two penalties, with one of each for every response. Ties go to
#'   the larger penalty. glmnet's names `lambda.min` and `lambda.1se` work too.
#' * `fit`: the refit on all rows at `lambda_min`, as from [ridge_fit()].
#' * `curve`: a data frame with a row for each penalty that was tried. It has `lambda`, `error` and
#'   `se`, and the `df` and `train_error` of the fit on all rows. Several responses or tuned
#'   parameters add columns. It is sorted by response, then rising parameter, then falling `lambda`.
#' * `fold_errors`: a matrix with one row per row of `curve`, and one column per fold in the order
#'   of the sorted labels. It is `NULL` for `"loo"`, `"gcv"` and `"reml"`.
#' * `n_fits`: the number of models compared, which is folds times penalties.
#' * `routes`: how many training sets each numerical method solved; see
#'   `vignette("accuracy", "ridgecv")`.
#'
#' Some arguments add fields:
#'
#' * A tuned `degree` or kernel adds `best`, a list of the chosen values. Several responses share
#'   them: they minimise the mean of each response's error relative to its own best.
#' * A tuned `degree` also adds `best_1se`: the lowest degree at which every response comes within
#'   one `se` of its least error, with each one's largest such `lambda`. If there is none, it holds
#'   `best` and `lambda_1se`.
#' * `keep = TRUE` adds `held_out`: a list of the `row` and `fold` of each held-out row, sorted by
#'   row, and the matrix `prediction`, with one column per row of `curve`. Predictions are on the
#'   scale of the response, and a multinomial's are an array of rows by classes by rows of `curve`.
#'   For the chosen penalty alone, `fitted(cv, held_out = TRUE)` is simpler.
#' * `penalty_groups` adds `groups` and `penalty_factor`; see [ridgecv-groups].
#' * `folds = "reml"` adds `variances` and `penalty_factor`; see [ridgecv-reml].
#'
#' @examples
#' set.seed(1)
#' cv <- ridge_cv(mpg ~ ., mtcars, folds = 5)
#' cv
#'
#' # The best row of the curve, and the five folds behind it
#' best <- which.min(cv$curve$error)
#' cv$curve[best, ]
#' cv$fold_errors[best, ]
#'
#' cbind(min = coef(cv), cautious = coef(cv, lambda = "1se"))
#' @name ridgecv-results
NULL

# The best candidate and penalties, and where they stand in the curve.

best_candidate <- function(results, responses) {
  if (length(results) == 1) return(1L)
  least <- vapply(results, function(result) {
    apply(matrix(result$error, ncol = responses), 2, min)
  }, numeric(responses))
  if (responses == 1) return(which.min(least))
  best <- apply(least, 1, min)
  which.min(colMeans((least - best) / (abs(best) + (best == 0))))
}

# The penalties fall, so the first that is close enough is the largest.
choose_penalties <- function(result, responses) {
  lambda <- result$lambda
  lambda_min <- lambda_1se <- lambda[result$best]
  for (r in seq_along(responses)) {
    own <- (r - 1L) * length(lambda) + seq_along(lambda)
    best <- own[result$best[r]]
    lambda_1se[r] <- lambda[match(TRUE, result$error[own] <= result$error[best] + result$se[best])]
  }
  if (length(responses) > 1) names(lambda_min) <- names(lambda_1se) <- responses
  list(lambda_min = lambda_min, lambda_1se = lambda_1se)
}

# The rows of the curve for one response (a position), at the chosen parameters.
chosen_rows <- function(cv, response = 1) {
  per_response <- nrow(cv$curve) / length(cv$lambda_min)
  rows <- (response - 1) * per_response + seq_len(per_response)
  for (name in names(cv$best)) rows <- rows[cv$curve[[name]][rows] == cv$best[[name]]]
  rows
}

# The row of the curve at each response's `lambda_min` or `lambda_1se`.
rows_at <- function(cv, lambda) {
  vapply(seq_along(lambda), function(r) {
    rows <- chosen_rows(cv, r)
    rows[match(lambda[r], cv$curve$lambda[rows])]
  }, 0)
}
