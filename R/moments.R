#' Summaries of rows, for data larger than memory
#'
#' Ridge regression needs only the means and cross-products of each fold. `ridge_moments()` computes
#' them for the rows that you have at hand, and `c()` merges summaries in any order. [ridge_fit()],
#' [ridge_cv()] and [ridge_diagnose()] take the result in place of data, and answer as they would
#' for all of the rows together. The sums are kept to about 30 digits, so that holds on
#' ill-conditioned data too.
#'
#' Those functions also summarise an arrow Dataset, a dbplyr table or a sparklyr table that is given
#' as `data`. `vignette("large-data", "ridgecv")` shows each engine.
#'
#' @section Using summaries:
#' Give `lambda`, `df`, `max_sq_norm`, `intercept`, `standardize`, `penalty_factor` and `contrasts`
#' when you fit. `degree` may then be any up to the summary's own, which is the default.
#' `ridge_cv()` uses the summary's folds, or `folds = "gcv"`.
#'
#' The fit has no rows. It gives coefficients at any penalty, predictions for `newdata` in memory,
#' `summary()` and intervals. What needs the rows is refused: kernels, `"loo"`, losses other than
#' `"mse"`, `keep`, [ridge_assess()], `residuals()`, `fitted()`, `hatvalues()` and the plots
#' `"curve"`, `"fitted"` and `"surface"`.
#'
#' @section What merges:
#' Chunks may be empty or have no complete row, and may have different levels and fold labels. They
#' must have the same formula or columns, in the same order, and the same `degree` and use of
#' `weights` and `folds`.
#'
#' Each term must give a row the same value in any chunk, and so must `weights` and `subset`. That
#' holds for arithmetic, comparisons, the usual functions of numbers, text and dates, `factor()`,
#' `cut()` with its breaks, and your own functions that are made of those. `c()` refuses any other,
#' such as `rank(x)`: make it a column first. Text that is read as dates needs its format, unless it
#' is written as `2020-01-31`. Before R 4.3, so does a date-time that becomes text or a factor:
#' `format(x, "%F %T")`.
#'
#' `poly(x, 2)`, `ns(x, 3)`, `bs(x, 4)`, `scale(x)` and summaries such as `mean(x)` learn from their
#' data, so `c()` refuses them too. Spell out their constants: `poly(x, 2, raw = TRUE)`,
#' `ns(x, knots = 1:2, Boundary.knots = c(0, 3))`, `scale(x, 10, 2)`.
#'
#' @section Tables in other engines:
#' A table needs a formula, and gives the fit that its `dplyr::collect()` would. It is scanned once,
#' for the columns used, and never held whole. A failed read or a lost worker is an error, never a
#' fit on part of the rows.
#'
#' * Terms follow the rules above, but those that learn from their data are allowed, except on
#'   Spark. An earlier scan brings their columns, and no others, into memory.
#' * `weights`, `subset` and fold labels must be expressions in the table's columns.
#' * Fold labels give the in-memory result, and can keep groups together. A number of folds deals
#'   each run of that many rows at random, so a seed gives other folds than it does in memory. They
#'   repeat while the rows keep their order and partitions, which most databases promise only after
#'   `dplyr::arrange()`.
#' * A column that turns out to be empty, or an ID with missing values, costs another scan.
#' * Spark's 64-bit integers are read as doubles, so IDs beyond 2^53 need a cast to text.
#'
#' @section Limits:
#' There may be up to 10,000 folds. `degree` does not go with an interaction of a number and a
#' factor. `contrasts` needs the order of a factor's levels, which chunks with different levels may
#' not settle. Summaries are dense, so their memory limits the columns and levels; see
#' [ridgecv-limits].
#'
#' Whether text is an ID is judged on the complete rows. Text with over 2,000 values that seldom
#' repeat within a chunk is taken for one; make it a factor to keep it. A data frame's incomplete
#' rows are dropped as it is summarised, so remove an ID or an empty column from the formula first.
#'
#' @inheritParams ridge_fit
#' @param x A numeric vector, a matrix, a sparse `Matrix` or a data frame of predictors, which may
#'   be followed by a formula. For `print()`, a summary.
#' @param data A data frame that holds the variables of `formula`, or a table in another engine.
#' @param folds A vector with one fold label per row, or a whole number of folds to deal the rows
#'   into at random. One number for one row is a label. `NULL` will do for [ridge_fit()] and for
#'   `"gcv"`.
#' @param weights A numeric vector with one weight per row, on the same scale in every chunk.
#' @param degree A whole number: the highest degree that a verb may ask for.
#' @param ... For `c()`, the summaries to merge. For a formula, the other arguments.
#' @return A plain list of class `ridgecv_moments`, with a `format_version`, the number of `rows`
#'   and the sorted labels of its `folds`. With `p` columns it takes about `8 * p^2` bytes for each
#'   fold, whatever the number of rows.
#' @examples
#' cars <- transform(mtcars, cyl = as.character(cyl), fold = rep_len(1:4, 32))
#' chunks <- split(cars, cars$gear)
#' parts <- lapply(chunks, function(chunk) ridge_moments(mpg ~ wt + hp + cyl, chunk, folds = fold))
#' moments <- do.call(c, parts)
#' moments
#'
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
    inputs <- read_inputs(x, y, verb, "folds", TRUE, NULL, na.action, is_chunk = TRUE)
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
