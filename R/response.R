# Every form of input reads its response here.

# A vector or matrix of plain numbers, in the response's own unit, or a factor if the family allows.
read_response <- function(y, label, options = list(family = "gaussian")) {
  if (is_plain_column(y)) return(y)
  if (NCOL(y) == 0) fail("The response {.field {label}} has no columns.")
  if (is.data.frame(y)) return(read_response_frame(y, label, options))
  if (is_text(y)) return(read_text_response(y, label, options))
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

read_response_frame <- function(y, label, options) {
  if (ncol(y) == 1 && is_text(y[[1]])) return(read_text_response(y[[1]], label, options))
  do.call(cbind, Map(read_response, y, names(y)))
}

read_text_response <- function(y, label, options) {
  if (isTRUE(options$is_chunk)) fail_needs_rows("A response of classes")
  if (NCOL(y) == 1 && !any(options$family %in% c("gaussian", "poisson"))) {
    return(read_classes(y, label, options$family))
  }
  fail(c(
    "The response {.field {label}} is {if (is.factor(y)) 'a factor' else 'text'}, where numbers
     are needed.",
    i = "Convert numbers that were read as text. For classes, give one column and no
         {.arg family}."
  ))
}

# Text may be numbers that were misread, or an ID. A factor is what someone meant.
read_classes <- function(y, label, family) {
  if (is.factor(y)) return(if (anyNA(levels(y))) factor(y, ordered = is.ordered(y)) else y)
  y <- factor(as.vector(y))
  classes <- levels(y)
  is_numeric <- is.null(family) && mean(reads_as_number(classes)) > 0.5
  if (isTRUE(is_numeric) || mostly_different(length(classes), length(y))) {
    fail(c(
      "The response {.field {label}} has {count_of(length(classes), 'different value')} in
       {count_of(length(y), 'row')}, such as {.val {classes[1]}}, which do not look like classes.",
      i = "Convert numbers that were read as text, or say that they are classes with {.fn factor}."
    ))
  }
  if (is.null(family)) check_not_misread(label, classes, length(y))
  y
}

response_names <- function(y, label) {
  if (is.matrix(y)) filled_names(colnames(y), ncol(y), label) else label
}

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
  if (inherits(y, "POSIXt")) "secs" else unit_of(read_column(y))
}
