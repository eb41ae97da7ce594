#' Ways to split the rows
#'
#' Cross-validation holds some rows out, fits on the rest, and scores the predictions. Hold out
#' whatever will be new when the model is used: a row, a whole group, or the future. Otherwise the
#' error is too hopeful; `vignette("validation", "ridgecv")` shows by how much. Give the scheme as
#' the `folds` of [ridge_cv()], or the `outer` of [ridge_assess()].
#'
#' | The model will predict | Use |
#' |---|---|
#' | more rows like these | `10`, the default, or another number of random folds |
#' | the same, from few rows | `"loo"`, which leaves out one row at a time |
#' | the same, with less luck in the split | `folds_kfold(repeats = 5)` |
#' | the same, with rare categories | `folds_kfold(strata = )` |
#' | new patients, sites or batches | `folds_kfold(groups = )` |
#' | the future | `folds_rolling()` |
#'
#' `folds_kfold()` deals the rows into `k` folds and holds out each in turn. `folds_holdout()` makes
#' one random split. `folds_rolling()` trains on the past, tests on the next `horizon` rows, and
#' moves on by `horizon` for as long as a whole test set fits. Its rows must be in time order,
#' unless you give `time`.
#'
#' Random splits are drawn from R's generator when they are used, so [set.seed()] repeats them. Each
#' fold is standardised on its own training rows. Rows of weight 0 and rows dropped for missing
#' values do not count. With a formula, `groups`, `strata` and `time` may name columns of the data.
#'
#' @section Your own splits:
#' `folds` also takes:
#'
#' * a vector of any type with one fold label per row, like glmnet's `foldid`;
#' * a list of each fold's held-out rows, as from `caret::createFolds()`. No row may be in two;
#' * a list of `list(train =, test =)` row numbers, which may overlap or repeat;
#' * an rsample object, such as that of `rsample::vfold_cv()`.
#'
#' @section Without refitting:
#' * `"loo"` is leave-one-out by a formula, with no loop and no randomness. It equals refitting on
#'   each set of `n - 1` rows, except that the columns' scales come from all rows (they never see
#'   `y`). `folds = n` is the literal loop, which rescales each time. For classes and counts `"loo"`
#'   is approximate; see [ridgecv-families].
#' * `"gcv"`, generalised cross-validation, approximates leave-one-out by
#'   `(RSS / n) / (1 - trace / n)^2`, where the trace is `df` plus 1 for the intercept. It is
#'   unreliable when the fit nearly passes through every row, and warns if the chosen trace is over
#'   `0.8 * n`.
#' * `"reml"` maximises a likelihood; see [ridgecv-reml].
#'
#' A [table in another engine][ridgecv-tables] takes a number, a column of labels, `"gcv"` or
#' `"reml"`. A summary from [ridge_moments()] has its own folds, or takes the last two.
#'
#' @param k A whole number of folds.
#' @param repeats A whole number: how many times to deal the folds afresh.
#' @param groups A vector with one label per row. Rows with the same label stay in one fold.
#' @param strata A vector with one value per row. Each fold gets an equal share of every label, or
#'   of every part of a number's range. With `groups`, a group counts under its commonest label or
#'   its mean. The column stays in a formula's `.`, unless it only sorts the response into ranges,
#'   as its deciles do.
#' @param prop A number between 0 and 1: the share of the rows to hold out.
#' @param initial A whole number: the rows before the first test set and its gap.
#' @param horizon A whole number: the rows in each test set.
#' @param gap A whole number: the rows to skip between training and testing.
#' @param window A whole number or `Inf`: the most rows to train on.
#' @param time A vector of numbers, dates or date-times, or an ordered factor, with one value per
#'   row in any order. `initial`, `horizon`, `gap` and `window` then count its distinct values, so
#'   the rows of one time stay together, as a panel needs. The column stays in a formula's `.`.
#' @return A list of class `ridgecv_folds`.
#' @examples
#' set.seed(1)
#' ridge_cv(mpg ~ wt + hp, mtcars, folds = folds_kfold(5, repeats = 3, strata = cyl))
#' ridge_cv(mpg ~ wt + hp, mtcars, folds = folds_holdout(0.25))
#'
#' # To predict new chicks, keep each chick's weighings together
#' ridge_cv(weight ~ Time + Diet, ChickWeight, folds = folds_kfold(5, groups = Chick))
#'
#' # Train on ten years, test on the next, and move on
#' ridge_cv(Employed ~ ., longley, folds = folds_rolling(initial = 10, horizon = 1))
#'
#' # 50 chicks, each weighed on up to 12 days: train on the first 8 days, and then on more
#' ridge_cv(weight ~ Time * Diet, ChickWeight, folds = folds_rolling(8, time = Time))
#' @name folds
NULL

#' @rdname folds
#' @export
folds_kfold <- function(k = 10, repeats = 1, groups = NULL, strata = NULL) {
  new_folds(
    "kfold",
    k = check_count(k, "k", 2), repeats = check_count(repeats, "repeats"),
    groups = groups, strata = strata,
    roles = column_role(substitute(groups), groups),
    strata_role = column_role(substitute(strata), strata)
  )
}

#' @rdname folds
#' @export
folds_holdout <- function(prop = 0.2) new_folds("holdout", prop = check_share(prop, "prop"))

#' @rdname folds
#' @export
folds_rolling <- function(initial, horizon = 1, gap = 0, window = Inf, time = NULL) {
  if (missing(initial)) fail("{.arg initial} is missing: say how many rows to train on at first.")
  new_folds(
    "rolling",
    initial = check_count(initial, "initial"), horizon = check_count(horizon, "horizon"),
    gap = check_count(gap, "gap", 0),
    window = if (identical(window, Inf)) Inf else check_count(window, "window"), time = time
  )
}

new_folds <- function(scheme_name, ...) {
  structure(list(...), class = c(paste0("ridgecv_", scheme_name), "ridgecv_folds"))
}

#' @export
print.ridgecv_folds <- function(x, ...) {
  cat("<", format(x), ">\n", sep = "")
  invisible(x)
}

# A scheme has a format() method that names it, and a make_splits() method giving new_scheme().
make_splits <- function(folds, rows, argument) UseMethod("make_splits")

#' @export
format.ridgecv_kfold <- function(x, ...) {
  paste0(
    if (!is.null(x$groups)) "grouped ", if (!is.null(x$strata %||% x$classes)) "stratified ", x$k,
    "-fold cross-validation", if (x$repeats > 1) paste(", repeated", x$repeats, "times")
  )
}

#' @export
make_splits.ridgecv_kfold <- function(folds, rows, argument) {
  groups <- if (!is.null(folds$groups)) by_appearance(labels_of(folds$groups, rows, "groups"))
  strata <- if (!is.null(folds$strata)) labels_of(folds$strata, rows, "strata") else folds$classes
  units <- if (is.null(groups)) rows$count else max(groups)
  check_fold_supply(folds$k, units, if (is.null(groups)) "row" else "group", argument, rows$note)
  plans <- lapply(seq_len(folds$repeats), function(r) {
    cell <- deal_folds(folds$k, rows$count, groups, strata)
    list(cell = cell, cells = folds$k, held_out = folds$k)
  })
  names <- as.character(seq_len(folds$k))
  if (folds$repeats == 1) return(new_scheme(format(folds), plans, names))
  repeats <- rep(seq_len(folds$repeats), each = folds$k)
  new_scheme(format(folds), plans, paste(repeats, names, sep = "."), repeats)
}

check_fold_supply <- function(k, units, unit, argument, note = NULL) {
  if (k <= units) return(invisible())
  fail(c(
    "{.arg {argument}} asks for {k} folds, but there {cli::qty(units)}{?is/are} only
     {count_of(units, unit)}.",
    i = note,
    i = "Use fewer folds, and at least 2."
  ))
}

# Sorting text would make a seed's folds depend on the locale.
by_appearance <- function(labels) match(labels, unique(labels))

deal_folds <- function(k, rows, groups, strata) {
  if (is.null(groups) && is.null(strata)) return(sample(rep_len(seq_len(k), rows)))
  if (is.null(groups)) return(deal_in_order(k, list(as_bands(strata, k))))
  keys <- list(as_bands(-tabulate(groups), k))
  if (!is.null(strata)) keys <- c(list(as_bands(typical_by_group(strata, groups), k)), keys)
  deal_in_order(k, keys)[groups]
}

# Shuffles the items that the keys do not tell apart, and deals all of them round the folds.
deal_in_order <- function(k, keys) {
  count <- length(keys[[1]])
  fold <- integer(count)
  fold[do.call(order, c(keys, list(sample.int(count))))] <- rep_len(sample.int(k), count)
  fold
}

# Labels stay as they are. A number with many values is cut into bands of k neighbours.
as_bands <- function(x, k) {
  if (is_text(x)) return(by_appearance(x))
  if (length(unique(x)) <= length(x) / k) return(as_cells(x)$cell)
  ceiling(rank(xtfrm(x), ties.method = "random") / k)
}

typical_by_group <- function(strata, groups) {
  if (!is_text(strata)) return(as.vector(rowsum(as.double(strata), groups)) / tabulate(groups))
  commonest <- function(cells) which.max(tabulate(cells))
  factor(vapply(split(by_appearance(strata), groups), commonest, 0L))
}

#' @export
format.ridgecv_holdout <- function(x, ...) paste0("a hold-out of ", signif(100 * x$prop, 3), "%")

#' @export
make_splits.ridgecv_holdout <- function(folds, rows, argument) {
  held <- round(folds$prop * rows$count)
  if (held == 0 || held == rows$count) {
    fail(c(
      "{.code prop = {folds$prop}} of {count_of(rows$count, 'row')} leaves nothing to
       {if (held == 0) 'test' else 'train'} on.",
      i = rows$note,
      i = "Move {.arg prop} towards 0.5."
    ))
  }
  cell <- replace(rep(2L, rows$count), sample.int(rows$count, held), 1L)
  new_scheme(format(folds), list(list(cell = cell, cells = 2L, held_out = 1L)), "1")
}

#' @export
format.ridgecv_rolling <- function(x, ...) {
  paste0(
    "rolling-origin validation, ", count_of(x$horizon, rolling_unit(x)), " at a time",
    if (x$gap > 0) paste(", gap", x$gap), if (x$window < Inf) paste(", window", x$window)
  )
}

rolling_unit <- function(folds) if (is.null(folds$time)) "row" else "period"

#' @export
make_splits.ridgecv_rolling <- function(folds, rows, argument) {
  period <- seq_len(rows$count)
  if (!is.null(folds$time)) period <- as_periods(labels_of(read_column(folds$time), rows, "time"))
  count <- max(period)
  last_origin <- count - as.double(folds$gap) - folds$horizon
  if (folds$initial > last_origin) {
    fail(c(
      "{.fn folds_rolling} leaves nothing to test on: {.code initial + gap + horizon} is more than
       the {count_of(count, rolling_unit(folds))}.",
      i = rows$note,
      i = "Lower {.arg initial}, {.arg gap} or {.arg horizon}."
    ))
  }
  origin <- seq(folds$initial, last_origin, by = folds$horizon)
  skipped <- origin + folds$gap
  ends <- cbind(pmax(1, origin - folds$window + 1), origin, skipped + 1, skipped + folds$horizon)
  plan <- list(period = period, ends = ends)
  new_scheme(format(folds), list(plan), as.character(seq_along(origin)))
}

# Numbers the distinct times from the earliest.
as_periods <- function(time) {
  if (is_text(time) && !is.ordered(time)) {
    time <- as.character(time)
    # Only these sort by time: 2020-03, 2020Q1, 2020-03-31 10:00.
    if (!all(matches(time, "^\\d{4}([-/ :.TQWM]+\\d+)*Z?$"), nchar(time) == nchar(time[1]))) {
      fail(c(
        "{.arg time} is text, such as {.val {time[1]}}, which does not say what comes first.",
        i = "Convert it to dates or numbers, or give its order with {.fn ordered}."
      ))
    }
  } else {
    time <- as.vector(xtfrm(time))
  }
  as_cells(time)$cell
}
