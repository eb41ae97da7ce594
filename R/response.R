# The response, and the offsets that share its scale. Every form of input reads them here.

# A vector or matrix of plain numbers, in the response's own unit.
read_response <- function(y, label) {
  if (is_plain_column(y)) return(y)
  if (NCOL(y) == 0) fail("The response {.field {label}} has no columns.")
  if (is.data.frame(y)) return(do.call(cbind, Map(read_response, y, names(y))))
  if (is_text(y)) {
    fail(c(
      "The response {.field {label}} is {if (is.factor(y)) 'a factor' else 'text'}, but ridge
       regression needs numbers.",
      i = "Convert numbers that were read as text, or code two classes as 0 and 1."
    ))
  }
  if (inherits(y, "Surv")) {
    fail(c(
      "The response {.field {label}} holds censored times, which ridge regression cannot model.",
      i = "Use a survival model, such as {.fn survival::coxph} with {.fn survival::ridge}."
    ))
  }
  y <- read_column(y)
  if (inherits(y, "difftime")) y <- bare(y)
  as_numbers(if (inherits(y, "Matrix")) as.matrix(y) else y, label)
}

response_names <- function(y, label) filled_names(if (is.matrix(y)) colnames(y), NCOL(y), label)

# cbind() names only the columns that are plain names.
formula_response_names <- function(y, left) {
  if (operator_of(left) != "cbind" || length(left) != NCOL(y) + 1) {
    return(response_names(y, variable_label(left)))
  }
  written <- vapply(left, variable_label, "", USE.NAMES = FALSE)[-1]
  given <- colnames(y) %||% written
  ifelse(nzchar(given), given, written)
}

# The unit of a difference between two values of the response, or NULL.
response_unit <- function(y) {
  if (!is.object(y)) return(NULL)
  if (inherits(y, "POSIXt")) "secs" else unit_of(read_column(y))
}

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
