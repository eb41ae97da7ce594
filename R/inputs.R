# The front door. Every form of input becomes the same list:
#   blueprint, design  how to build the columns, and the training rows' columns
#   y, responses       numbers, and the name of each column of them
#   weights, offset    NULL if there are none
#   kept, given_rows   which of the caller's rows are used (NULL for all), and how many there were
#   row_names, na_action

# Sorts out the calling forms, and looks up the quosures in `data` where there is a formula.
read_inputs <- function(x, y, quosures, intercept, contrasts, na_action) {
  check_flag(intercept, "intercept")
  if (inherits(y, "formula")) return(read_inputs(y, x, quosures, intercept, contrasts, na_action))
  if (inherits(x, "formula")) {
    return(formula_inputs(x, as_frame(y, "data"), quosures, intercept, contrasts, na_action))
  }
  if (is.null(y)) {
    fail(c("{.arg y} is missing.", i = "Give {.arg x} and {.arg y}, or a formula and {.arg data}."))
  }
  if (!rlang::quo_is_null(quosures$subset) || !is.null(na_action)) {
    fail(c(
      "{.arg subset} and {.arg na.action} need a formula.",
      i = "Select the rows of {.arg x} and {.arg y} yourself, or give the others a weight of 0."
    ))
  }
  inputs <- direct_inputs(x, y, rlang::eval_tidy(quosures$weights), intercept, contrasts)
  inputs$folds <- lapply(quosures$folds, rlang::eval_tidy)
  inputs
}

direct_inputs <- function(x, y, weights, intercept, contrasts) {
  rows <- NROW(x)
  check_some_rows(if (is.null(x)) 0 else rows, "x")
  y <- read_response(check_one_per_row(y, "y", rows), "y")
  weights <- read_weights(weights, rows)
  inputs <- if (is.data.frame(x) || (is_text(x) && is.null(dim(x)))) {
    frame <- if (is.data.frame(x)) as_frame(x, "x") else list(x = x)
    blueprint <- list(
      labels = names(frame), keys = make.unique(names(frame)), members = as.list(seq_along(frame)),
      contrasted = as.list(rep(TRUE, length(frame))), intercept = intercept
    )
    learn_terms(blueprint, unname(as.list(frame)), rows, present_rows(weights), contrasts)
  } else {
    if (!is.null(contrasts)) fail("{.arg contrasts} needs factors, and {.arg x} has none.")
    learn_matrix(x, intercept)
  }
  c(inputs, list(
    y = y, responses = response_names(y, "y"), weights = weights, given_rows = rows,
    row_names = own_row_names(x)
  ))
}

learn_matrix <- function(x, intercept) {
  if (!is_plain_number(x) || length(dim(x)) > 2) x <- as_numbers(x, "x")
  given <- if (length(dim(x)) == 2) colnames(x)
  names <- filled_names(given, NCOL(x), "x")
  no <- logical(length(names))
  list(
    blueprint = list(
      names = names, term_of = names, redundant = no, is_level = no, intercept = intercept,
      given_names = given, matrix_width = length(names)
    ),
    design = new_design(list(x), NROW(x))
  )
}

filled_names <- function(names, count, stem) {
  if (is.null(names)) return(if (count == 1) stem else sprintf("%s%d", stem, seq_len(count)))
  blank <- which(is.na(names) | names == "")
  replace(names, blank, sprintf("%s%d", stem, blank))
}

# A data.table's columns can change in place, so a fit must not share them.
as_frame <- function(data, argument) {
  if (is.null(data)) return(NULL)
  if (inherits(data, "data.table")) return(list2DF(lapply(data, take_rows, TRUE), nrow(data)))
  if (is.matrix(data) || is.environment(data)) {
    return(if (is.matrix(data)) as.data.frame(data) else as.list(data))
  }
  if (!is.list(data)) fail("{.arg {argument}} must be a data frame, not {describe(data)}.")
  data
}

own_row_names <- function(x) {
  if (is.data.frame(x)) return(if (.row_names_info(x) > 0) row.names(x))
  if (length(dim(x)) == 2) rownames(x) else names(x)
}

check_some_rows <- function(rows, argument) {
  if (rows == 0) fail(c("{.arg {argument}} has no rows.", i = "Give at least one complete row."))
}

read_response <- function(y, label) {
  if (is_plain_number(y) && is.null(dim(y))) return(y)
  if (is_text(y) || (is.data.frame(y) && any(vapply(y, is_text, NA)))) {
    fail(c(
      "The response {.field {label}} is {if (is.factor(y)) 'a factor' else 'text'}, but ridge
       regression needs numbers.",
      i = "Convert numbers that were read as text, or code two classes as 0 and 1."
    ))
  }
  if (NCOL(y) == 0) fail("The response {.field {label}} has no columns.")
  as_numbers(if (inherits(y, "Matrix")) as.matrix(y) else y, label)
}

response_names <- function(y, label) filled_names(if (is.matrix(y)) colnames(y), NCOL(y), label)

# Rescaled to a mean of 1 over the rows that count. Equal weights are no weights.
read_weights <- function(weights, rows) {
  if (is.null(weights)) return(NULL)
  weights <- as_numbers(check_one_per_row(weights, "weights", rows), "weights") + 0
  hint <- "Give a row the weight 0 to leave it out."
  weights <- check_one_per_row(check_not_negative(weights, "weights", hint), "weights", rows)
  limits <- range(weights)
  if (limits[2] == 0) fail(c("All {.arg weights} are 0.", i = "Give some row a positive weight."))
  if (limits[1] == limits[2]) return(NULL)
  weights <- weights / limits[2]
  weights * (sum(weights > 0) / sum(weights))
}

# NULL if all are.
present_rows <- function(weights) if (!is.null(weights) && min(weights) == 0) which(weights > 0)
