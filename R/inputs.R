# The front door. Every form of input becomes the same list:
#   blueprint, design  how to build the columns, and the training rows' columns
#   y, responses       numbers, and the name of each column of them
#   weights, offset    NULL if there are none
#   kept, given_rows   which of the caller's rows are used (NULL for all), and how many there were
#   row_names, na_action

# Sorts out the calling forms. `verb` is the frame that holds `weights`, `subset` and the arguments
# named in `schemes`, still unevaluated, because a formula looks them up in `data`. A chunk leaves
# open what only all of the data can settle.
read_inputs <- function(x, y, verb, schemes, intercept, contrasts, na_action, is_chunk = FALSE) {
  check_flag(intercept, "intercept")
  if (inherits(y, "formula") && !inherits(x, "formula")) {
    return(read_inputs(y, x, verb, schemes, intercept, contrasts, na_action, is_chunk))
  }
  if (inherits(x, "formula")) {
    quosures <- capture_row_arguments(verb, schemes)
    if (is_source(y)) return(streamed_inputs(x, y, quosures, verb, intercept, contrasts, na_action))
    data <- as_frame(y, "data")
    return(formula_inputs(x, data, quosures, intercept, contrasts, na_action, is_chunk))
  }
  if (inherits(x, "ridgecv_moments")) {
    return(given_moments_inputs(x, y, verb, schemes, intercept, contrasts, na_action))
  }
  check_direct_form(x, y)
  if (!is.null(na_action) || !is.null(substitute(subset, verb))) {
    fail(c(
      "{.arg subset} and {.arg na.action} need a formula.",
      i = "Select the rows of {.arg x} and {.arg y} yourself, or give the others a weight of 0."
    ))
  }
  inputs <- direct_inputs(x, y, verb$weights, intercept, contrasts, is_chunk)
  if (length(schemes) > 0) inputs$folds <- mget(schemes, verb)
  inputs
}

capture_row_arguments <- function(verb, schemes) {
  capture <- function(name) eval(as.call(list(rlang::enquo, as.name(name))), verb)
  quosures <- lapply(c(weights = "weights", subset = "subset"), capture)
  quosures$folds <- sapply(schemes, capture, simplify = FALSE)
  quosures
}

check_direct_form <- function(x, y) {
  if (inherits(x, c("ridgecv_fit", "ridgecv_cv"))) {
    fail(c("{.arg x} is a result, where data are needed.", i = "Give the data that it came from."))
  }
  if (is_source(x)) {
    fail(c("A table in another engine needs a formula.", i = "Give one, such as {.code y ~ .}"))
  }
  if (is.null(y)) {
    check_not_loose_moments(x)
    fail(c("{.arg y} is missing.", i = "Give {.arg x} and {.arg y}, or a formula and {.arg data}."))
  }
  if (rlang::is_string(x) && is.list(y)) {
    fail(c("{.arg formula} is text.", i = "Write it without quotes, or use {.fn as.formula}."))
  }
  if (rlang::is_string(y) && y %in% colnames(x)) {
    fail(c(
      "{.arg y} must be the response's values, not its name.",
      i = "Use a formula: {.code {y} ~ .}"
    ))
  }
}

direct_inputs <- function(x, y, weights, intercept, contrasts, is_chunk = FALSE) {
  frame <- if (!is.matrix(x)) direct_frame(x)
  rows <- if (is.null(frame)) NROW(x) else frame_rows(frame)
  check_some_rows(rows, "x")
  unit <- response_unit(y)
  y <- read_response(check_one_per_row(y, "y", rows), "y")
  if (!is.null(frame)) y <- own_rows(list(y), NULL, x)[[1]]
  given_weights <- if (!is.null(weights)) as_column(weights, "weights", rows)
  weights <- read_weights(given_weights)
  inputs <- if (is.null(frame)) {
    check_no_contrasts(contrasts)
    learn_matrix(x, intercept)
  } else {
    learn_frame(frame, rows, present_rows(weights), intercept, contrasts, is_chunk)
  }
  inputs$blueprint$response_unit <- unit
  if (!is.null(inputs$outline)) inputs$outline$response_unit <- unit
  if (is_chunk) inputs$given_weights <- given_weights
  c(inputs, list(
    y = y, responses = response_names(y, "y"), weights = weights, given_rows = rows,
    row_names = own_row_names(x)
  ))
}

check_no_contrasts <- function(contrasts) {
  if (!is.null(contrasts)) fail("{.arg contrasts} needs factors, and {.arg x} has none.")
}

# `x` as a list of variables, or NULL if it is one block of numbers.
direct_frame <- function(x) {
  if (is.data.frame(x) || (is.list(x) && !is.object(x) && is.null(dim(x)))) return(x)
  if (is.null(dim(x)) && kind_of(x) != "numbers") list(x = x)
}

frame_rows <- function(frame) {
  if (is.data.frame(frame)) nrow(frame) else if (length(frame) == 0) 0L else NROW(frame[[1]])
}

frame_names <- function(frame) filled_names(names(frame), length(frame), "x")

learn_frame <- function(frame, rows, present, intercept, contrasts, is_chunk) {
  labels <- frame_names(frame)
  values <- own_rows(read_columns(unname(.subset(frame, seq_along(labels)))), NULL, frame)
  check_variable_rows(values, labels, rows)
  blueprint <- list(
    labels = labels, keys = make.unique(labels), members = as.list(seq_along(labels)),
    contrasted = rep(list(TRUE), length(labels)), intercept = intercept
  )
  blueprint$units <- learn_units(stats::setNames(values, blueprint$keys))
  learn_terms(blueprint, values, rows, present, contrasts, NULL, is_chunk)
}

check_variable_rows <- function(values, labels, rows) {
  # A matrix's length says nothing, and no plain vector needs a closer look.
  for (v in which(lengths(values) != rows | vapply(values, is.array, NA))) {
    check_one_per_row(values[[v]], labels[v], rows)
  }
}

learn_matrix <- function(x, intercept) {
  units <- learn_units(list(x = x))
  if (!is_plain_number(x) || length(dim(x)) > 2) x <- as_numbers(x, "x")
  given <- dimnames(x)[2][[1]]
  names <- filled_names(given, NCOL(x), "x")
  no <- logical(length(names))
  list(
    blueprint = list(
      names = names, term_of = names, redundant = no, is_level = no, intercept = intercept,
      given_names = given, matrix_width = length(names), units = units
    ),
    design = new_design(list(x), NROW(x))
  )
}

filled_names <- function(names, count, stem) {
  if (is.null(names)) return(if (count == 1) stem else sprintf("%s%d", stem, seq_len(count)))
  blank <- which(is.na(names) | names == "")
  replace(names, blank, sprintf("%s%d", stem, blank))
}

as_frame <- function(data, argument) {
  if (is.null(data)) return(NULL)
  if (is.matrix(data)) return(as.data.frame(data))
  has_variables <- is.list(data) || is.environment(data)
  if (!has_variables || inherits(data, c(source_classes, "ridgecv_moments"))) {
    fail(c(
      "{.arg {argument}} must be a data frame, not {describe(data)}.",
      i = if (is_source(data)) "Bring its rows into R with {.fn dplyr::collect}, a part at a time.",
      i = if (inherits(data, "ridgecv_moments")) "Give summaries alone, with no formula."
    ))
  }
  if (is.environment(data)) as.list(data, sorted = TRUE) else data
}

own_row_names <- function(x) {
  if (is.matrix(x)) return(dimnames(x)[[1]])
  if (is.data.frame(x)) return(if (.row_names_info(x) > 0) row.names(x))
  if (length(dim(x)) == 2) rownames(x) else if (is.atomic(x)) names(x)
}

check_some_rows <- function(rows, argument) {
  if (rows > 0) return(invisible())
  fail_no_rows(c("{.arg {argument}} has no rows.", i = "Give at least one complete row."))
}

# Not an error in one chunk of many, so it has a class. `dropped` counts the incomplete rows.
fail_no_rows <- function(message, dropped = 0, envir = parent.frame()) {
  fail(message, envir, "ridgecv_no_rows", dropped = dropped)
}

# Those of the rows in `kept`, rescaled to a mean of 1 over the rows that count. Equal weights are
# no weights.
read_weights <- function(weights, kept = NULL, dropped = 0) {
  if (is.null(weights)) return(NULL)
  given <- weights
  if (!is.null(kept)) weights <- weights[kept]
  limits <- c(min(weights), max(weights))
  if (has_missing(weights) || limits[1] < 0 || limits[2] == Inf) {
    if (!is.null(kept)) given[-kept] <- 0 # So that the message counts the caller's rows.
    check_not_negative(given, "weights", "Give a row the weight 0 to leave it out.")
  }
  if (limits[2] == 0) {
    fail_no_rows(c("All {.arg weights} are 0.", i = "Give some row a positive weight."), dropped)
  }
  if (limits[1] == limits[2]) return(NULL)
  weights <- weights / limits[2]
  weights * (sum(weights > 0) / sum(weights))
}

# NULL if all are.
present_rows <- function(weights) if (!is.null(weights) && min(weights) == 0) which(weights > 0)
