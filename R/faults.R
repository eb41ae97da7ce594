# Passes on a result of the core, or puts its fault into words. `exact_for` names what ruled out
# iteration, if anything did.
from_core <- function(result, inputs = NULL, exact_for = NULL) {
  if (start_job()) on.exit(end_job()) # The core has not run yet: `result` is a promise.
  if (!inherits(result, "ridgecv_fault")) return(result)
  switch(result$kind,
    not_finite = fail_not_finite(inputs, result$row, result$column),
    df = fail(c(
      "{.arg df} must be above {result$least} and at most {result$most}, the rank of the data,
       but it is {result$df}.",
      i = "Choose a value in that range, or give {.arg lambda}."
    )),
    floor = fail_below_floor(result$least, inputs),
    span = fail(c(
      "{.field {inputs$blueprint$names[result$column]}} has a value over 1e145 times those of one
       training set, and their squares cannot both be held.",
      i = "If that value is a code for missing data, remove its row. Otherwise take logarithms."
    )),
    separated = fail(c(
      "The {if (is.null(inputs$family$classes)) 'zero counts' else 'classes'} are separated, in all
       rows or in one training set, so coefficients that are not penalised would be infinite.",
      i = "Use {.code lambda > 0}, and no {.arg penalty_factor} of 0."
    ), class = "ridgecv_separated"),
    unsettled = fail(c(
      "At {.code lambda = {signif(result$lambda, 3)}}, rounding leaves this fit under 8 digits.",
      i = "Use a larger {.arg lambda}."
    ), class = "ridgecv_unsettled"),
    too_large = fail_too_large(result, exact_for),
    indefinite = fail_indefinite(),
    penalty_range = fail(c(
      "The columns are so large or small that the penalties they need are beyond R's numbers.",
      i = "Rescale them, or use {.code standardize = TRUE}."
    )),
    overflow = fail_overflow(),
    damaged = fail(c(
      "The parts of this object do not match each other.",
      i = "It has been changed since it was made. Make it again."
    )),
    rows_needed = fail_rows_needed(),
    # Not by fail(): cli compiles regular expressions, and R crashes if that too runs out.
    memory = stop(errorCondition(
      "The job ran out of memory. Use fewer `threads`, or less data.",
      class = "ridgecv_error"
    ))
  )
}

fail_too_large <- function(fault, exact_for) {
  rows <- count_of(fault$rows, "row")
  if (fault$bytes == 0) {
    fail(c(
      "{exact_for %||% 'Iteration cannot reach 8 digits at so small a penalty. It'} needs a direct
       solve, and that is limited to 10,000 rows or columns of sparse data, where these have
       {format(min(fault$rows, fault$columns), big.mark = ',')}.",
      i = if (is.null(exact_for)) "Use a larger {.arg lambda}.",
      i = if (!is.null(exact_for)) "Give {.arg lambda} and use K-fold, or use fewer columns."
    ), class = "ridgecv_too_large")
  }
  if (startsWith(fault$basis, "kernel")) fail_kernel_memory(fault$bytes, fault$rows)
  if (endsWith(fault$basis, "landmarks")) {
    fail_memory(fault$bytes, count_of(fault$columns, "landmark"), "Use fewer {.arg landmarks}.")
  }
  fail_memory(
    fault$bytes, paste(count_of(fault$columns, "column"), "on", rows),
    "Use fewer columns, or merge the rare levels of the largest factors."
  )
}

fail_kernel_memory <- function(bytes, rows) {
  fail_memory(
    bytes, paste("An exact kernel on", count_of(rows, "row")),
    "Use {.code landmarks = 1000} for the Nystrom approximation, or fewer rows."
  )
}

fail_below_floor <- function(least, inputs) {
  if (is.null(inputs$kernel)) fail_blurred_powers(least, inputs)
  given <- is_precomputed(inputs$kernel) || calls_back(inputs$kernel$basics)
  fail(c(
    "A {.arg lambda} under {signif(1.1 * least, 2)} is lost in the rounding of this kernel matrix.",
    i = "Use a larger {.arg lambda}, or standardise the columns.",
    i = if (given) "Built-in kernels, such as {.fn kernel_rbf}, reach smaller penalties."
  ), class = "ridgecv_unresolved", least = least)
}

fail_rows_needed <- function(remedy = NULL) {
  fail(c(
    "This needs the training rows, which a fit does not have if it comes from {.fn ridge_slim}, from
     summaries, or from a table in another engine.",
    i = remedy %||% "Use a fit to data in memory, from before any {.fn ridge_slim}."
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

fail_cell <- function(argument, value, row, column, can_impute = argument == "x") {
  fail(c(
    paste0(
      "{.arg {argument}} has {format(value)} in row {row_label(row)}",
      if (!is.null(column)) " of column {.field {column}}", "."
    ),
    i = if (is.na(value) && argument %in% c("y", "offset")) {
      "Remove that row, or give it a weight of 0."
    } else if (is.na(value) && can_impute) {
      'Remove that row, or fill in the value. A fit does that with {.code impute = "mean"}.'
    } else {
      "Every value must be finite: remove that row, or replace the value."
    }
  ))
}
