#' Fit data that come in chunks
#'
#' Use this when the rows do not fit in memory, are spread over files or workers, or keep arriving.
#' Summarise each chunk with `ridge_moments()`, merge the summaries with `c()` in any order, and
#' give the result to [ridge_cv()], [ridge_fit()] or [ridge_diagnose()] in place of data. They
#' answer as they would for all of the rows together.
#'
#' That works because ridge regression needs only the means and cross-products of each fold. They
#' are kept to about 30 digits, so it holds for nearly dependent columns too.
#'
#' For Parquet or CSV files, a database or Spark, the package does the chunking: see
#' [ridgecv-tables].
#'
#' @section Using a summary:
#' The formula, `weights`, `folds` and the highest `degree` are fixed when you summarise. Give
#' `lambda`, `df`, `max_sq_norm`, `intercept`, `standardize`, `penalty_factor`, `penalty_groups`,
#' `lower`, `upper` and `contrasts` when you fit. `degree` may then be any up to the summary's own,
#' which is the default. `ridge_cv()` uses the summary's folds, or `folds = "gcv"` or `"reml"`.
#'
#' The model gives coefficients at any penalty, predictions for `newdata` in memory, `summary()` and
#' intervals. It has no rows, so what needs them is refused: classes and counts, kernels, `"loo"`,
#' losses other than `"mse"`, `keep`, `impute`, `target`, [ridge_assess()], `residuals()`,
#' `fitted()`, `hatvalues()` and the plots `"curve"`, `"fitted"`, `"residuals"` and `"surface"`.
#'
#' @section Which chunks can be merged:
#' They must have the same formula or columns, in the same order, and the same `degree` and use of
#' `weights` and `folds`. They may have different levels and fold labels, and may be empty or have
#' no complete row.
#'
#' A row must get the same values whichever chunk it is in. So the formula's terms, `weights` and
#' `subset` must each work one row at a time:
#'
#' * Arithmetic and comparisons are fine. So are the usual functions of numbers, text and dates,
#'   `factor()`, `cut()` with its breaks, and your own functions that are made of those.
#' * `poly(x, 2)`, `ns(x, 3)`, `bs(x, 4)`, `scale(x)` and summaries such as `mean(x)` learn from
#'   their data, so `c()` refuses them. Spell out their constants: `poly(x, 2, raw = TRUE)`,
#'   `ns(x, knots = 1:2, Boundary.knots = c(0, 3))`, `scale(x, 10, 2)`.
#' * `c()` refuses any other function, such as `rank(x)`. Make it a column first.
#' * Text that is read as dates needs its format, unless it is written as `2020-01-31`. Before R
#'   4.3, so does a date-time that becomes text or a factor: `format(x, "%F %T")`.
#'
#' @section Limits:
#' * There may be up to 10,000 folds.
#' * Summaries are dense, so their memory limits the columns and levels; see [ridgecv-limits].
#' * `degree` does not go with an interaction of a number and a factor.
#' * `contrasts` needs the order of a factor's levels, which chunks with different levels may not
#'   settle.
#' * Text with over 2,000 values that seldom repeat within a chunk is taken for an ID, and left out.
#'   Make it a factor to keep it. This is judged on the complete rows.
#' * A data frame's incomplete rows are dropped as it is summarised, so remove an ID or an empty
#'   column from the formula first.
#'
#' @inheritParams ridge_fit
#' @param x A numeric vector, a matrix, a sparse `Matrix` or a data frame of predictors, which may
#'   be followed by a formula. For `print()`, a summary.
#' @param data A data frame that holds the variables of `formula`, or a table in another engine.
#' @param folds A vector with one fold label per row, or a whole number of folds to deal the rows
#'   into at random. One number for one row is a label. `NULL` will do for [ridge_fit()] and for
#'   `"gcv"`.
#' @param weights A numeric vector with one weight per row, on the same scale in every chunk.
#' @param degree A whole number: the highest degree that a later fit may ask for.
#' @param ... For `c()`, the summaries to merge. For a formula, the other arguments.
#' @return A plain list of class `ridgecv_moments`, with a `format_version`, the number of `rows`
#'   and the sorted labels of its `folds`. With `p` columns it takes about `8 * p^2` bytes for each
#'   fold, whatever the number of rows.
#' @examples
#' # Three chunks, each summarised on its own
#' cars <- transform(mtcars, cyl = as.character(cyl), fold = rep_len(1:4, 32))
#' chunks <- split(cars, cars$gear)
#' parts <- lapply(chunks, function(chunk) ridge_moments(mpg ~ wt + hp + cyl, chunk, folds = fold))
#' moments <- do.call(c, parts)
#' moments
#'
#' # The same choice as from all of the rows
#' ridge_cv(moments)$lambda_min
#' ridge_cv(mpg ~ wt + hp + cyl, cars, folds = fold)$lambda_min
#' @export
ridge_moments <- function(x, ...) {
  if (any(...names() == "formula", na.rm = TRUE)) UseMethod("ridge_moments", ~1)
  UseMethod("ridge_moments")
}

#' @rdname ridge_moments
#' @export
ridge_moments.formula <- function(formula, data = NULL, ...) {
  ridge_moments.default(formula, data, ...)
}

#' @rdname ridge_moments
#' @export
ridge_moments.default <- function(x, y = NULL, folds = NULL, weights = NULL, ..., degree = 1,
                                  subset = NULL,
                                  na.action = NULL, # nolint: object_name_linter. As in lm().
                                  threads = NULL) {
  check_no_dots(...)
  degree <- check_degrees(check_count(degree, "degree"), "degree")
  if (inherits(x, "ridgecv_moments")) fail("{.arg x} is a summary already. Merge with {.fn c}.")
  formula <- Find(rlang::is_formula, list(x, y))
  data <- if (inherits(x, "formula")) y else x
  verb <- environment()
  quosures <- if (!is.null(formula)) capture_row_arguments(verb, "folds")
  if (!is.null(formula) && is_source(data)) {
    return(scan_table(formula, data, quosures, degree, na.action, threads)$moments)
  }
  or_empty({
    inputs <- read_inputs(x, y, verb, "folds", is_chunk = TRUE)
    if (!is.null(formula)) inputs$outline <- portable_outline(inputs, data, quosures)
    summarise_rows(inputs, chunk_folds(inputs), degree, threads)
  })
}

#' @rdname ridge_moments
#' @export
c.ridgecv_moments <- function(...) merge_moments(list(...))

#' @rdname ridge_moments
#' @export
print.ridgecv_moments <- function(x, ...) {
  x <- upgrade(x)
  formula <- x$outline$formula
  columns <- if (x$rows > 0) count_of(length(x$units) - length(x$responses), "column")
  writeLines(c(
    paste0("Summary for ridge regression", formula_suffix(formula)),
    toString(c(
      rows_phrase(x$rows, isTRUE(x$weighted), x$dropped), columns,
      if (length(x$responses) > 1) count_of(length(x$responses), "response"),
      if (length(x$folds) > 0) count_of(length(x$folds), "fold")
    ))
  ))
  invisible(x)
}
