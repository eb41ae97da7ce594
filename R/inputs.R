# The front door. Every form of input becomes the same record.
new_inputs <- function(
    blueprint, # how to build the columns
    design = NULL, # the training rows' columns
    y = NULL, # a vector or matrix of numbers
    responses = NULL, # the name of each column of `y`
    weights = NULL, # with a mean of 1; NULL if they are equal
    offset = NULL,
    family = NULL, # for classes and counts; see families.R
    trials = NULL, # how many rows each stands for
    kept = NULL, # which of the caller's rows these are; NULL for all ...
    given_rows = NULL, # ... of this many
    row_names = NULL,
    na_action = NULL, # the rows dropped for missing values, as na.omit() notes them
    dropped = NULL, # their number, where the rows are gone
    folds = NULL, # the value of each argument that takes a scheme, by name
    threads = NULL,

    # Set for each model that is tried
    degree = NULL,
    far_columns = NULL, # see far_column()
    kernel = NULL,

    # A chunk that is to be summarised
    outline = NULL, # see moments-columns.R
    given_weights = NULL,

    # Summaries in place of rows
    moments = NULL,
    varied = NULL, # the columns that get powers
    summarised = NULL) { # see weight_facts()
  as.list.environment(environment())
}

# Returns the inputs of a saved fit, if they agree with its design.
validate_inputs <- function(inputs, design = inputs$design) {
  validate_blueprint(inputs$blueprint)
  per_row <- inputs[c("y", "weights", "offset", "kept", "row_names")]
  per_row <- per_row[lengths(per_row) > 0]
  check_intact("rows", c(
    vapply(per_row, NROW, 0L) == design$rows,
    is.null(inputs$y) || NCOL(inputs$y) == length(inputs$responses)
  ))
  inputs
}

# How to read the data. A chunk leaves open what only all of the data can settle.
read_options <- function(intercept = TRUE, contrasts = NULL, na_action = NULL, threads = NULL,
                         impute = FALSE, is_chunk = FALSE, family = "gaussian") {
  list(
    intercept = check_flag(intercept, "intercept"), contrasts = contrasts, na_action = na_action,
    threads = threads, impute = read_impute(impute), is_chunk = is_chunk,
    family = read_family(family)
  )
}

# Sorts out the calling forms. `verb` is the frame that holds the `row_arguments()` and those
# named in `schemes`, still unevaluated, because a formula looks them up in `data`.
read_inputs <- function(x, y, verb, schemes, intercept, contrasts, na_action, is_chunk = FALSE) {
  if (inherits(y, "formula") && !inherits(x, "formula")) {
    return(read_inputs(y, x, verb, schemes, intercept, contrasts, na_action, is_chunk))
  }
  options <- read_options(
    intercept, contrasts, na_action, verb$threads, verb$impute, is_chunk,
    if (is_chunk) "gaussian" else verb$family
  )
  if (inherits(x, "ridgecv_moments")) {
    return(given_moments_inputs(x, y, verb, schemes, intercept, contrasts, na_action))
  }
  if (inherits(x, "formula")) {
    quosures <- capture_row_arguments(verb, schemes)
    if (is_source(y)) return(streamed_inputs(x, y, quosures, verb, intercept, contrasts, na_action))
    inputs <- formula_inputs(x, as_frame(y, "data"), quosures, options)
  } else {
    check_direct_form(x, y, na_action %||% substitute(subset, verb))
    x <- as_kernel_needs(x, verb$kernel, options)
    inputs <- with_offset(direct_inputs(x, y, verb$weights, options), verb$offset)
    if (length(schemes) > 0) inputs$folds <- mget(schemes, verb)
  }
  if (!is_chunk) warn_if_response_repeated(inputs)
  inputs
}

# A precomputed kernel is a matrix, though a file gives it as a data frame.
as_kernel_needs <- function(x, kernel, options) {
  if (is.null(kernel) || !is_precomputed(check_kernel(kernel))) return(x)
  if (!is.null(options$impute)) {
    fail(c(
      "{.arg impute} has no meaning with a precomputed kernel, whose columns are not predictors.",
      i = "Fill in the predictors before you compute the kernel."
    ))
  }
  if (is.data.frame(x)) `rownames<-`(as_numbers(x, "x"), own_row_names(x)) else x
}

# The arguments that say something about each row, of those that this verb has.
row_arguments <- function(verb) c("weights", "subset", if ("offset" %in% names(verb)) "offset")

capture_row_arguments <- function(verb, schemes) {
  capture <- function(name) eval(as.call(list(rlang::enquo, as.name(name))), verb)
  quosures <- sapply(row_arguments(verb), capture, simplify = FALSE)
  quosures$folds <- sapply(schemes, capture, simplify = FALSE)
  quosures
}

check_direct_form <- function(x, y, selection) {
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
  if (!is.null(selection)) {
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
  blueprint <- new_blueprint(options$intercept, response_unit = response_unit(y))
  y <- read_response(check_one_per_row(y, "y", rows), "y", options)
  if (!is.null(frame)) y <- own_rows(list(y), NULL, x)[[1]]
  given_weights <- if (!is.null(weights)) as_column(weights, "weights", rows)
  inputs <- new_inputs(
    blueprint,
    y = y, responses = response_names(y, "y"), weights = read_weights(given_weights),
    given_weights = if (options$is_chunk) given_weights, given_rows = rows,
    row_names = own_row_names(x), threads = options$threads
  )
  inputs <- with_family(inputs, options$family)
  if (is.null(frame)) learn_matrix(inputs, x, options) else learn_frame(inputs, frame, options)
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

check_variable_rows <- function(values, labels, rows) {
  # A matrix's length says nothing, and no plain vector needs a closer look.
  for (v in which(lengths(values) != rows | vapply(values, is.array, NA))) {
    check_one_per_row(values[[v]], labels[v], rows)
  }
}

learn_matrix <- function(inputs, x, options) {
  check_no_contrasts(options$contrasts)
  warn_if_labelled(x, "x")
  blueprint <- inputs$blueprint
  if (is.object(x)) blueprint$units <- learn_units(list(x = x))
  if (!is_plain_number(x) || length(dim(x)) > 2) x <- as_numbers(x, "x")
  given <- dimnames(x)[2][[1]]
  blueprint[c("given_names", "matrix_width")] <- list(given, NCOL(x))
  blueprint <- with_extra_columns(blueprint, filled_names(given, NCOL(x), "x"))
  if (!is.null(options$impute)) {
    blueprint$imputation <- learn_imputation(list(x), inputs$weights, options$impute)
    blueprint <- with_flag_columns(blueprint, list(blueprint$names))
  }
  inputs$blueprint <- blueprint
  inputs$design <- matrix_design(blueprint, x)
  inputs
}

matrix_design <- function(blueprint, x) {
  if (is.null(blueprint$imputation)) return(new_design(list(x), NROW(x)))
  filled <- apply_imputation(blueprint$imputation, list(x))
  new_design(c(filled$values, filled$flags), NROW(x))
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
