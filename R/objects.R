#' What a saved model holds
#'
#' Save a model with [saveRDS()] or `save()`, and it predicts the same when you read it back, in
#' later versions of the package too. Results are plain lists with no external pointer, so they also
#' pass whole to parallel workers. [ridge_slim()] makes them small.
#'
#' This page lists their fields, for those who audit a saved model or move it to another system. To
#' get coefficients or predictions, use the methods, which also work on objects of an older format.
#'
#' @section Formats:
#' Every result has a `format_version`: 1 from ridgecv 0.1.0, and 2 from 0.2.0. Each release opens
#' the earlier formats, with the same coefficients and predictions, and refuses a later one.
#'
#' Methods convert an old object as they use it, and do not change your copy. So a field that 0.1.0
#' lacked, such as `lambda.1se`, is still `NULL` if you read it with `$`. Those results kept no
#' splits, so they have no `fitted(held_out = TRUE)`.
#'
#' @section A fit:
#' Class `ridgecv_fit`, from [ridge_fit()]. It holds one *model* for each response and penalty. They
#' run through every response at the first penalty, then at the second.
#'
#' | Field | Holds |
#' |---|---|
#' | `lambda`, `df` | The penalties and their degrees of freedom. |
#' | `by_response` | Whether each response has its own penalty, and so one model. |
#' | `df_estimated` | Whether `df` is an estimate; see [ridgecv-limits]. |
#' | `route` | The name of the method that solved it, for information. `NA` in format 1. |
#' | `solution` | The coefficients, as below. |
#' | `problem` | The objective, as below. |
#' | `inputs` | The responses' names and values, and the rows that were used or dropped. |
#' | `inputs$blueprint` | How data become columns: the formula, terms, levels, units and means. |
#' | `support` | For a kernel, the `rows` that have a dual weight, and their `names`. |
#' | `call`, `threads` | The call, for [update()], and the threads that it asked for. |
#'
#' A linear fit predicts `level + (x - centre) %*% slopes`, plus any offset.
#'
#' | In `solution` | Holds |
#' |---|---|
#' | `slopes` | Columns by models, on the original scale. For a kernel, the dual weights. |
#' | `intercept`, `level` | For each model, the prediction at `x = 0` and at `x = centre`. |
#' | `centre`, `scale` | Each column's mean (0 with no intercept), and its spread about that. |
#' | `df` | With `bounds`, each model's degrees of freedom. |
#' | `expansion` | For some kernels, the same function in fewer terms and to more digits. |
#'
#' | In `problem` | Holds |
#' |---|---|
#' | `design`, `y`, `weights` | The training columns, the response less any offset, and weights. |
#' | `present` | The number of rows of positive weight. |
#' | `intercept`, `standardize`, `penalty_factor` | The arguments; the last two by column. |
#' | `target` | If set, the `slopes` to shrink toward, and a row to measure them from. |
#' | `bounds` | If set, the `lower` and `upper` bound of each column. |
#' | `family` | For classes and counts: its `name`, the `classes` that occur, and all `levels`. |
#' | `offset`, `trials`, `observations` | With a `family`, if set; the last is the trials' sum. |
#' | `kernel`, `landmarks` | The kernel's terms with their parameters, and the landmark rows. |
#' | `least_lambda` | If set, the least penalty that the input's digits can serve. |
#' | `summaries` | The columns' means, cross-products and dependences, where they were found. |
#'
#' With a `family`, `y` is the share of successes, the class from 0, or the count. A multinomial has
#' a model for each class, and any new penalty needs the rows.
#'
#' The summaries let another penalty be solved without the rows. A fit from [ridge_slim()] or from
#' [ridge_moments()] has a `design` of no rows.
#'
#' @section A cross-validation:
#' Class `ridgecv_cv`. [ridgecv-results] describes `curve`, `fold_errors`, `held_out`, `lambda_min`,
#' `lambda_1se`, `lambda.min`, `lambda.1se`, `best`, `best_1se`, `n_fits`, `groups`,
#' `penalty_factor`, `variances` and `fit`. It also has:
#'
#' | Field | Holds |
#' |---|---|
#' | `scheme`, `loss` | Their names, for printing. |
#' | `splits` | Which rows each fold held out. [ridge_slim()] drops it. |
#' | `searched` | Whether the default search ran to its end, so that no other penalty does better. |
#' | `df_estimated` | For classes and counts, whether `curve$df` is an estimate. |
#' | `routes` | How many training sets each method solved, for information. `NA` in format 1. |
#' | `response_variances` | Once the rows are dropped, what the held-out R squared needs of them. |
#' | `call` | The call. |
#'
#' @section Summaries of rows:
#' Class `ridgecv_moments`, from [ridge_moments()].
#'
#' | Field | Holds |
#' |---|---|
#' | `rows`, `dropped` | The numbers of rows that count, and that had missing values. |
#' | `outline`, `responses` | The variables, terms and levels so far, and the responses' names. |
#' | `degree`, `values` | The highest power, and what shows which columns have over two values. |
#' | `folds`, `folds_asked` | The sorted labels, and the number dealt at random (else 0). |
#' | `cells` | For each fold, its count, weight, means and centred cross-products. |
#' | `units` | For each column, the power of two that keeps its squares within range. |
#' | `has_weights`, `weighted` | Whether weights were given, and whether they differ. |
#' | `weight_unit`, `log_weights` | The unit of the cells' weights, and the sum of their logs. |
#' | `spread` | With an offset, the mean and variance of each response. |
#'
#' @examples
#' file <- tempfile()
#' saveRDS(ridge_slim(ridge_fit(mpg ~ wt + hp, mtcars, lambda = 0.5)), file)
#' fit <- readRDS(file)
#' str(fit$solution)
#' predict(fit, data.frame(wt = 3, hp = 120))
#' unlink(file)
#' @name ridgecv-objects
NULL
