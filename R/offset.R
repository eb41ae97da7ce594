# A row's offset is the sum of the formula's offset() terms and the `offset` argument.

# One number for each row, in the response's `unit` if both have one.
read_offset <- function(offset, unit, label, rows) {
  offset <- read_column(offset)
  if (!is.null(unit) && !is.null(unit_of(offset))) {
    offset <- bare(in_unit(offset, unit) %||% fail(c(
      "{.code {label}} has {unit_phrase(unit_of(offset))}, and the response {unit_phrase(unit)}.",
      i = "An offset is added to the prediction, so give it on the response's scale."
    )))
  }
  as_column(offset, label, rows)
}

sum_offsets <- function(blueprint, data, argument, rows) {
  if (length(blueprint$offsets) == 0) return(NULL)
  Reduce(`+`, lapply(blueprint$offsets, function(offset) {
    if (length(offset) != 2) fail_term(offset, "Give {.fn offset} one value for each row.")
    value <- evaluate_in(offset[[2]], data, environment(blueprint$formula), argument)
    read_offset(value, blueprint$response_unit, variable_label(offset), rows)
  }))
}

plus_given_offset <- function(offset, given, blueprint, rows) {
  if (is.null(given)) return(offset)
  read_offset(given, blueprint$response_unit, "offset", rows) + (offset %||% 0)
}

# For inputs that have no formula.
with_offset <- function(inputs, offset) {
  inputs$blueprint$takes_offset <- TRUE
  inputs$offset <- plus_given_offset(NULL, offset, inputs$blueprint, inputs$given_rows)
  check_offset(inputs$offset, present_rows(inputs$weights), "offset")
  inputs
}

check_offset <- function(offset, rows, argument, column = NULL) {
  bad <- which(!is.finite(offset))
  if (!is.null(rows)) bad <- intersect(bad, rows)
  if (length(bad) > 0) fail_cell(argument, offset[bad[1]], bad[1], column)
}

# The rows for predict(). Any `offset` is a quosure, to be looked up in `newdata` first.
rows_to_predict <- function(fit, newdata, offset, adds_offset) {
  blueprint <- .subset2(fit, "inputs")$blueprint
  given <- if (!is.null(offset)) look_up(offset, if (is.list(newdata)) newdata, "offset")
  is_needed <- !is.null(blueprint$takes_offset) && !is.null(newdata)
  if (adds_offset && is_needed == is.null(given)) fail_new_offset(is_needed)
  if (is.null(newdata)) {
    if (is_slim(fit)) fail_rows_needed("Give {.arg newdata} to {.fn predict}.")
    return(training_rows(fit))
  }
  new <- read_newdata(blueprint, newdata)
  if (!is.null(given)) {
    new$offset <- plus_given_offset(new$offset, given, blueprint, new$design$rows)
  }
  new
}

fail_new_offset <- function(is_needed) {
  if (is_needed) {
    fail(c(
      "The model was fitted with an {.arg offset}, so new rows need one too.",
      i = "Give {.arg offset} with {.arg newdata}. An {.fn offset} in a formula is found by itself."
    ))
  }
  fail(c(
    "{.arg offset} is for the new rows of a model that was fitted with that argument.",
    i = "Leave it out. The training rows, and an {.fn offset} in a formula, have their own."
  ))
}
