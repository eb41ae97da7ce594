# From one chunk's inputs to its summary, which is a list of
#   rows, dropped        the rows that count, and those dropped for missing values
#   outline, responses   the columns; see moments-columns.R
#   degree, values       the highest power, and what decides which columns get powers
#   folds, folds_asked   the sorted labels (or NULL), and how many were dealt (0 for given labels)
#   cells, units         the core's sums for each fold, and the power of two that scales each column
#   spread               with an offset, the mean and variance of the responses themselves
#   has_weights, weighted, weight_unit, log_weights
# A summary of no rows has only the first line, and the `reason`.

empty_moments <- function(dropped = 0, reason = NULL) {
  moments <- list(format_version = format_version, rows = 0, dropped = dropped, reason = reason)
  structure(moments, class = "ridgecv_moments")
}

or_empty <- function(moments) {
  tryCatch(moments, ridgecv_no_rows = function(error) {
    empty_moments(error$dropped, paste(c(error$message, error$body), collapse = " "))
  })
}

check_moments_memory <- function(columns, folds) {
  check_fold_count(folds)
  check_memory(
    48 * as.double(columns)^2 * folds,
    paste("Summaries of", count_of(columns, "column"), "in", count_of(folds, "fold")),
    "Use fewer columns or folds, or merge the rare levels of the largest factors."
  )
}

# `folds` comes from as_cells(), or is NULL.
summarise_rows <- function(inputs, folds, degree, threads) {
  outline <- inputs$outline %||% inputs$blueprint
  rows <- row_map(inputs)$count
  inputs <- with_all_powers(inputs, degree)
  count <- max(1L, length(folds$names))
  check_moments_memory(length(inputs$blueprint$names), count)
  y <- if (is.null(inputs$offset)) inputs$y else inputs$y - inputs$offset
  summary <- from_core(core_summarise(
    list(design = inputs$design, y = y, weights = inputs$weights),
    folds$cell %||% rep.int(1L, rows), count, thread_count(threads)
  ), inputs)
  structure(class = "ridgecv_moments", c(
    list(
      format_version = format_version, rows = as.double(rows),
      dropped = as.double(length(inputs$na_action)), folds = folds$names,
      folds_asked = if (is.null(folds)) NA else folds$asked %||% 0L,
      responses = inputs$responses, degree = degree, outline = outline,
      values = first_values(inputs), spread = if (!is.null(inputs$offset)) response_spread(inputs)
    ),
    summary, describe_weights(inputs, rows)
  ))
}

# The core saw each weight over `weight_unit`, which is their mean.
describe_weights <- function(inputs, rows) {
  given <- inputs$given_weights
  weights <- inputs$weights
  list(
    has_weights = !is.null(given), weighted = !is.null(weights),
    weight_unit = max(given %||% 1) / max(weights %||% 1),
    log_weights = if (is.null(weights)) rows * log(given[1] %||% 1) else sum(log(given[given > 0]))
  )
}

# The outline with inlined recipes, or else marked with why it cannot merge.
portable_outline <- function(inputs, data, quosures) {
  outline <- inputs$outline
  env <- environment(outline$formula)
  written <- recipes_of(outline)
  data <- as_frame(data, "data")
  data <- c(data, outside_columns(written, data, env, inputs$given_rows))
  recipes <- lapply(written, inlined, names(data), env)
  why_not <- function(recipe, written) {
    if (is.call(written)) why_not_by_row(recipe, variable_label(written), names(data), data)
  }
  row_arguments <- lapply(quosures[c("weights", "subset")], function(quosure) {
    written <- rlang::quo_squash(quosure)
    if (!mentions(written, names(data))) return(NULL)
    why_not(inlined(written, names(data), rlang::quo_get_env(quosure)), written)
  })
  unmergeable <- unlist(c(Map(why_not, recipes, written), row_arguments), use.names = FALSE)
  if (length(unmergeable) > 0) return(c(slim_blueprint(outline), unmergeable = unmergeable[1]))
  with_sort_keys(with_recipes(outline, recipes), data)
}

# The variables that the formula's environment has for each row. If the response is in `data`, then
# those inside calls are constants, whatever their length.
outside_columns <- function(written, data, env, rows) {
  if (mentions(written[[1]], names(data))) written <- Filter(is.name, written)
  names <- setdiff(as.character(unlist(lapply(written, all.vars))), names(data))
  Filter(function(x) NROW(x) == rows && !is.function(x), sapply(names, get0, env, simplify = FALSE))
}
