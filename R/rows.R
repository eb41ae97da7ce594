# Which rows of the data a formula uses. NULL stands for all of them, and then nothing is copied.

subset_rows <- function(subset, row_names) {
  if (is.null(subset)) return(NULL)
  rows <- if (is.logical(subset)) {
    which(check_one_per_row(subset, "subset", length(row_names)), useNames = FALSE)
  } else if (is.character(subset)) {
    match(subset, row_names)
  } else if (is.numeric(subset) && (all(subset >= 0, na.rm = TRUE) || isTRUE(all(subset <= 0)))) {
    seq_along(row_names)[subset]
  } else {
    fail("{.arg subset} must be a logical vector, row names, or row numbers of one sign.")
  }
  if (anyNA(rows)) {
    fail("{.arg subset} names a row that {.arg data} does not have:
          {subset[subset != 0][is.na(rows)][1]}.")
  }
  if (length(rows) == 0) {
    fail_no_rows(c("{.arg subset} selects no rows.", i = "Check its condition."))
  }
  unname(rows)
}

# The rows of `subset` that have a positive weight. If none has, a later check says so.
counted_rows <- function(subset, weights) {
  if (is.null(weights) || isTRUE(all(weights > 0))) return(subset)
  rows <- if (is.null(subset)) which(weights > 0) else subset[which(weights[subset] > 0)]
  if (length(rows) > 0) rows else subset
}

# anyNA() takes the word of arrow's lazy vectors, which overlook NaN, as their min() and max() do.
# And it would build a logical vector for a factor.
has_missing <- function(x) {
  if (is.double(x) || is.data.frame(x)) return(any(is.na(x)))
  anyNA(if (is.factor(x)) unclass(x) else x)
}

missing_by_row <- function(x) {
  if (is.null(dim(x))) is.na(x) else as.vector(is.na(x) %*% rep(1, ncol(x))) > 0 # Stays sparse.
}

read_na_action <- function(action) {
  as_function(action %||% getOption("na.action", "na.omit"), "na.action")
}

# Applies `na.action` to the rows in `kept`.
complete_rows <- function(values, kept, row_names, options) {
  action <- read_na_action(options$na_action)
  suspects <- values[core_may_have_missing(values, thread_count(options$threads))]
  incomplete <- suspects[vapply(suspects, has_missing, NA)]
  if (length(incomplete) == 0) return(list(kept = kept))
  rows <- kept %||% seq_along(row_names)
  missing <- Reduce(`|`, lapply(incomplete, missing_by_row))[rows]
  omitted <- omitted_by(action, rows, missing)
  delayedAssign("counts", vapply(incomplete, function(x) sum(missing_by_row(x)[rows]), 0))
  if (all(missing)) {
    fail_no_rows(c(
      "Every row of {.arg data} has a missing value.",
      i = "{.field {names(which.max(counts))}} has the most: fill it in, or leave it out.",
      i = if (matches(names(which.max(counts)), "\\b(mean|median|sd|var|min|max|sum)[(]")) {
        "A summary such as {.fn mean} needs {.code na.rm = TRUE}."
      }
    ), length(rows))
  }
  if (is.null(omitted)) return(list(kept = kept))
  if (!options$is_chunk) warn_if_mostly_dropped(length(omitted), length(rows), counts)
  names(omitted) <- row_names[rows[omitted]]
  list(kept = rows[-omitted], na_action = omitted)
}

# The action sees one column that is missing wherever any is.
omitted_by <- function(action, rows, missing) {
  frame <- list2DF(list(row = replace(rows, missing, NA)))
  attr(withCallingHandlers(action(frame), error = function(error) {
    fail(c(
      "{.arg data} has a missing value in row {row_label(rows[missing][1])}, which
       {.arg na.action} refuses.",
      i = "Fill it in, or use {.code na.action = na.omit}."
    ))
  }), "na.action")
}

# A data.table's columns can change in place, so a fit must not share them.
own_rows <- function(values, kept, data) {
  if (!is.null(kept)) return(lapply(values, take_rows, kept))
  if (inherits(data, "data.table")) rlang::duplicate(values) else values
}
