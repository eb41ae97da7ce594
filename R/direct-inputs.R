# The inputs for `x` and `y`: a matrix, a vector or a data frame, with no formula.

# With no formula, the arguments are plain values.
given_inputs <- function(x, y, verb, schemes, options) {
  check_direct_form(x, y, verb)
  if (!is.null(verb$kernel)) x <- as_kernel_needs(x, verb$kernel, options)
  inputs <- direct_inputs(x, y, verb$weights, options)
  if (!is.null(verb$offset)) inputs <- with_offset(inputs, verb$offset)
  if (!is.null(schemes)) inputs$folds <- mget(schemes, verb)
  inputs
}

# A precomputed kernel is a matrix, though a file gives it as a data frame.
as_kernel_needs <- function(x, kernel, options) {
  if (!is_precomputed(check_kernel(kernel))) return(x)
  if (!is.null(options$impute)) {
    fail(c(
      "{.arg impute} has no meaning with a precomputed kernel, whose columns are not predictors.",
      i = "Fill in the predictors before you compute the kernel."
    ))
  }
  if (is.data.frame(x)) `rownames<-`(as_numbers(x, "x"), own_row_names(x)) else x
}

check_direct_form <- function(x, y, verb) {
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
  if (is.list(y) && rlang::is_string(x)) {
    fail(c("{.arg formula} is text.", i = "Write it without quotes, or use {.fn as.formula}."))
  }
  if (is.character(y) && length(y) == 1 && y %in% colnames(x)) {
    fail(c(
      "{.arg y} must be the response's values, not its name.",
      i = "Use a formula: {.code {y} ~ .}"
    ))
  }
  if (!is.null(verb$na.action %||% substitute(subset, verb))) {
    fail(c(
      "{.arg subset} and {.arg na.action} need a formula.",
      i = "Select the rows of {.arg x} and {.arg y} yourself, or give the others a weight of 0."
    ))
  }
}

direct_inputs <- function(x, y = numeric(NROW(x)), weights = NULL, options = read_options()) {
  frame <- if (!is.matrix(x)) direct_frame(x)
  rows <- if (is.null(frame)) NROW(x) else frame_rows(frame)
  check_some_rows(rows, "x")
  unit <- if (is.object(y)) response_unit(y)
  y <- read_response(check_one_per_row(y, "y", rows), "y", options)
  if (!is.null(weights)) weights <- as_column(weights, "weights", rows)
  if (is.null(frame)) {
    block <- if (is_plain_number(x) && length(dim(x)) <= 2) x else as_numbers(x, "x")
    blueprint <- matrix_blueprint(x, block, unit, options)
  } else {
    y <- own_rows(list(y), NULL, x)[[1]]
    blueprint <- new_blueprint(options$intercept, response_unit = unit)
  }
  inputs <- with_family(new_inputs(
    blueprint, if (is.null(frame)) new_design(list(block), rows), y, response_names(y, "y"),
    if (!is.null(weights)) read_weights(weights),
    given_rows = rows, row_names = own_row_names(x), threads = options$threads,
    given_weights = if (options$is_chunk) weights
  ), options$family)
  if (!is.null(frame)) return(learn_frame(inputs, frame, options))
  if (is.null(options$impute)) inputs else with_imputed_matrix(inputs, options$impute)
}

fail_no_factors <- function() fail("{.arg contrasts} needs factors, and {.arg x} has none.")

# `x` as a list of variables, or NULL if it is one block of numbers.
direct_frame <- function(x) {
  if (is.data.frame(x) || (is.list(x) && !is.object(x) && is.null(dim(x)))) return(x)
  if (is.null(dim(x)) && kind_of(x) != "numbers") list(x = x)
}

learn_frame <- function(inputs, frame, options) {
  labels <- frame_names(frame)
  values <- own_rows(read_columns(unname(.subset(frame, seq_along(labels)))), NULL, frame)
  check_variable_rows(values, labels, inputs$given_rows)
  keys <- make.unique(labels)
  each <- rep(TRUE, length(labels))
  inputs$blueprint[c("labels", "keys", "is_optional", "members", "contrasted", "units")] <- list(
    labels, keys, each, as.list(seq_along(labels)), as.list(each),
    learn_units(stats::setNames(values, keys))
  )
  reviewed <- review_variables(inputs$blueprint, values, present_rows(inputs$weights), options)
  inputs$blueprint <- reviewed$blueprint
  learn_terms(inputs, reviewed$values, options)
}

# `block` has the numbers of `x`.
matrix_blueprint <- function(x, block, response_unit, options) {
  if (!is.null(options$contrasts)) fail_no_factors()
  if (!is.null(attr(x, "labels"))) warn_if_labelled(x, "x")
  given <- dimnames(block)[2][[1]]
  width <- NCOL(block)
  names <- filled_names(given, width, "x")
  none <- rep(FALSE, width)
  new_blueprint(
    options$intercept, if (is.object(x)) learn_units(list(x = x)), response_unit,
    matrix_width = width, given_names = given, names = names, term_of = names, redundant = none,
    is_level = none
  )
}
