# Every form of input reads its response here.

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
