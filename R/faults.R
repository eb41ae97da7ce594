# Passes on a result of the core, or puts its fault into words.
from_core <- function(result, inputs = NULL) {
  if (start_job()) on.exit(end_job()) # The core has not run yet: `result` is a promise.
  if (!inherits(result, "ridgecv_fault")) return(result)
  switch(result$kind,
    not_finite = fail_not_finite(inputs, result$row, result$column),
    df = fail(c(
      "{.arg df} must be above {result$least} and at most {result$most}, the rank of the data,
       but it is {result$df}.",
      i = "Choose a value in that range, or give {.arg lambda}."
    )),
    resolution = fail_resolution(result$least, inputs),
    span = fail(c(
      "{.field {inputs$blueprint$names[result$column]}} has a value over 1e145 times those of one
       training set, and their squares cannot both be held.",
      i = "If that value is a code for missing data, remove its row. Otherwise take logarithms."
    )),
    not_converged = NULL, # The caller has another route to try.
    indefinite = fail_indefinite(),
    penalty_range = fail(c(
      "The columns are so large or small that the penalties they need are beyond R's numbers.",
      i = "Rescale them, or use {.code standardize = TRUE}."
    )),
    overflow = fail_overflow(),
    damaged = fail(c(
      "The object's stored sums do not match its columns.",
      i = "It has been changed since it was made. Make it again."
    )),
    rows_needed = fail_rows_needed(),
    memory = fail(c("The job ran out of memory.", i = "Use fewer {.arg threads}, or less data."))
  )
}

fail_rows_needed <- function() {
  fail(c(
    "This needs the training rows, which a fit does not have if it comes from {.fn ridge_slim}, from
     summaries, or from a table in another engine.",
    i = "Give the rows as {.arg newdata} to {.fn predict}, or use a fit to data in memory."
  ))
}

fail_not_finite <- function(inputs, row, column) {
  names <- inputs$blueprint$names
  from_formula <- !is.null(inputs$blueprint$formula)
  if (column > length(names)) {
    column <- column - length(names)
    value <- as.matrix(inputs$y)[row, column]
    name <- inputs$responses[column]
    argument <- "y"
  } else {
    value <- dense_matrix(design_rows(inputs$design, row))[column]
    name <- names[column]
    argument <- "x"
  }
  if (from_formula) argument <- "data"
  row <- if (is.null(inputs$kept)) row else inputs$kept[row]
  fail_cell(argument, value, row, if (name != argument) name)
}

fail_cell <- function(argument, value, row, column = NULL) {
  fail(c(
    paste0(
      "{.arg {argument}} has {format(value)} in row {row_label(row)}",
      if (!is.null(column)) " of column {.field {column}}", "."
    ),
    i = if (is.na(value) && argument == "y") {
      "Remove that row, or give it a weight of 0."
    } else if (is.na(value) && argument != "data") {
      "Remove that row, or fill in the value."
    } else {
      "Every value must be finite: remove that row, or replace the value."
    }
  ))
}
