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
read_options <- function(verb = list(intercept = TRUE, family = "gaussian"), is_chunk = FALSE) {
  list(
    intercept = is_chunk || check_flag(verb$intercept, "intercept"), contrasts = verb$contrasts,
    na_action = verb$na.action, threads = verb$threads, impute = read_impute(verb$impute),
    is_chunk = is_chunk,
    family = if (is_chunk) "gaussian" else if (!is.null(verb$family)) read_family(verb$family)
  )
}

# Sorts out the calling forms. `verb` is the frame that holds the other arguments. The
# `row_arguments()` and those named in `schemes` are still unevaluated there, because a formula
# looks them up in `data`.
read_inputs <- function(x, y, verb, schemes = NULL, is_chunk = FALSE) {
  is_formula <- inherits(x, "formula")
  if (!is_formula && inherits(y, "formula")) return(read_inputs(y, x, verb, schemes, is_chunk))
  options <- read_options(verb, is_chunk)
  if (inherits(x, "ridgecv_moments")) return(given_moments_inputs(x, y, verb, schemes))
  if (is_formula) {
    quosures <- capture_row_arguments(verb, schemes)
    if (is_source(y)) return(streamed_inputs(x, y, quosures, verb))
    inputs <- formula_inputs(x, as_frame(y, "data"), quosures, options)
  } else {
    inputs <- given_inputs(x, y, verb, schemes, options)
  }
  if (!is_chunk) warn_if_response_repeated(inputs)
  inputs
}

# The arguments that say something about each row, of those that this verb has.
row_arguments <- function(verb) c("weights", "subset", if ("offset" %in% names(verb)) "offset")

capture_row_arguments <- function(verb, schemes) {
  capture <- function(name) eval(as.call(list(rlang::enquo, as.name(name))), verb)
  quosures <- sapply(row_arguments(verb), capture, simplify = FALSE)
  quosures$folds <- sapply(schemes, capture, simplify = FALSE)
  quosures
}

frame_rows <- function(frame) {
  if (is.data.frame(frame)) nrow(frame) else if (length(frame) == 0) 0L else NROW(frame[[1]])
}

frame_names <- function(frame) filled_names(names(frame), length(frame), "x")

check_variable_rows <- function(values, labels, rows) {
  # A matrix's length says nothing, and no plain vector needs a closer look.
  for (v in which(lengths(values) != rows | vapply(values, is.array, NA))) {
    check_one_per_row(values[[v]], labels[v], rows)
  }
}

filled_names <- function(names, count, stem) {
  if (is.null(names)) return(if (count == 1) stem else sprintf("%s%d", stem, seq_len(count)))
  if (!anyNA(names) && all(nzchar(names))) return(names)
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
