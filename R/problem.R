# The objective, in the form that the core reads.
new_problem <- function(inputs, standardize, penalty_factor, kernel = NULL, landmarks = NULL) {
  present <- present_rows(inputs$weights)
  problem <- list(
    design = inputs$design,
    y = if (is.null(inputs$offset)) inputs$y else inputs$y - inputs$offset,
    weights = inputs$weights,
    present = if (is.null(present)) inputs$design$rows else length(present),
    intercept = inputs$blueprint$intercept,
    penalty_factor = penalty_factor,
    standardize = standardized_columns(standardize, inputs$blueprint),
    kernel = NULL,
    landmarks = landmarks,
    summaries = list()
  )
  if (is.null(kernel) && !is.null(inputs$far_columns)) {
    problem$least_lambda <- powers_floor(inputs, penalty_factor, problem$standardize)
  }
  if (!is.null(inputs$family)) problem <- with_likelihood(problem, inputs)
  if (!is.null(inputs$moments)) return(with_moments(problem, inputs))
  if (is.null(kernel)) problem else with_kernel(problem, kernel, inputs)
}

standardized_columns <- function(standardize, blueprint) {
  if (identical(standardize, "numeric")) return(!blueprint$is_level)
  if (!isTRUE(standardize) && !isFALSE(standardize)) {
    fail("{.arg standardize} must be TRUE, FALSE or {.val numeric}, not {describe(standardize)}.")
  }
  rep(standardize, length(blueprint$names))
}

read_penalty_factor <- function(penalty_factor, blueprint, kernel) {
  if (is.null(penalty_factor)) return(rep(1, length(blueprint$names)))
  if (!is.null(kernel)) {
    fail(c(
      "{.arg penalty_factor} has no meaning with a non-linear kernel, which has no coefficient for
       each column.",
      i = "Rescale the columns and use {.code standardize = FALSE}, or use {.arg degree}."
    ))
  }
  values <- check_numbers(penalty_factor, "penalty_factor", function(x) x >= 0, "0 or above")
  per_column(values, names(penalty_factor), blueprint, "penalty_factor", 1)
}

# One value for each column, from `values` in their order or with the names `given`. A column's own
# name counts before its term's.
per_column <- function(values, given, blueprint, argument, default) {
  columns <- blueprint$names
  if (is.null(given) || identical(given, columns)) {
    if (length(values) != length(columns)) {
      fail(c(
        "{.arg {argument}} has {count_of(length(values), 'value')}, but there are
         {count_of(length(columns), 'column')}.",
        i = "Give one for each column, or name the columns or terms that should not get {default}."
      ))
    }
    return(values)
  }
  unknown <- unique(given[!given %in% c(columns, blueprint$term_of) | duplicated(given)])
  if (length(unknown) > 0) {
    fail(c(
      "{.arg {argument}} must name each column or term at most once, but has {.val {unknown}}.",
      i = "The terms are {.field {unique(blueprint$term_of)}}."
    ))
  }
  position <- match(columns, given)
  position[is.na(position)] <- match(blueprint$term_of, given)[is.na(position)]
  replace(values[position], is.na(position), default)
}

# What is asked of the core: the `kind` of penalty and its `values`. It may also have `exact_for`,
# which names something that needs an exact `df`.
read_request <- function(lambda, df, max_sq_norm = NULL) {
  given <- c("lambda", "df", "max_sq_norm")[!c(is.null(lambda), is.null(df), is.null(max_sq_norm))]
  if (length(given) > 1) {
    fail(c("{.arg {given}} each set the penalty.", i = "Give only one of them."))
  }
  switch(c(given, "none")[1],
    lambda = list(kind = "lambda", values = check_lambda(lambda)),
    df = list(kind = "df", values = check_not_negative(df, "df"), exact_for = "`df`"),
    max_sq_norm = list(kind = "max_sq_norm", values = check_positive(max_sq_norm, "max_sq_norm")),
    list(kind = "default", values = numeric())
  )
}
