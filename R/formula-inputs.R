formula_inputs <- function(formula, data, quosures, intercept, contrasts, na_action, is_chunk) {
  given <- look_up_rows(quosures, data)
  left_out <- columns_in_roles(
    c(quosures$weights, quosures$folds), c(list(given$weights), given$folds), data
  )
  blueprint <- read_formula(formula, data, left_out)
  blueprint$intercept <- blueprint$intercept && intercept
  blueprint_inputs(blueprint, data, given, contrasts, na_action, is_chunk)
}

look_up_rows <- function(quosures, data) {
  list(
    weights = look_up(quosures$weights, data, "weights"),
    folds = Map(look_up, quosures$folds, list(data), names(quosures$folds), list(read_labels)),
    subset = look_up(quosures$subset, data, "subset", read_labels)
  )
}

# The inputs for a formula that has been read. `given` comes from look_up_rows().
blueprint_inputs <- function(blueprint, data, given, contrasts, na_action, is_chunk) {
  formula <- blueprint$formula
  label <- variable_label(formula[[2]])
  y <- formula_value(blueprint$response, data, formula)
  given_rows <- NROW(y)
  check_some_rows(given_rows, "data")
  blueprint$response_unit <- response_unit(y)
  y <- read_response(y, label)
  values <- training_values(blueprint, data, given_rows)
  extras <- list(y = y)
  extras$weights <- if (!is.null(given$weights)) as_column(given$weights, "weights", given_rows)
  extras$offset <- sum_offsets(blueprint, data, "data", given_rows)
  blueprint <- remember_recipes(blueprint, values, data, given_rows)

  row_names <- if (is.data.frame(data) && nrow(data) == given_rows) attr(data, "row.names")
  row_names <- row_names %||% seq_len(given_rows)
  subset <- subset_rows(given$subset, row_names)
  named <- c(stats::setNames(values, blueprint$labels), extras)
  names(named)[length(values) + 1] <- label
  chosen <- complete_rows(named, subset, row_names, na_action)
  weights <- read_weights(extras$weights, chosen$kept, length(chosen$na_action))
  given_weights <- if (is_chunk) extras$weights[chosen$kept %||% TRUE]
  check_offset(extras$offset, chosen$kept)
  if (!is.null(chosen$kept)) row_names <- row_names[chosen$kept]
  values <- own_rows(values, chosen$kept, data)
  extras <- own_rows(extras[names(extras) != "weights"], chosen$kept, data)
  inputs <- learn_terms(
    blueprint, values, length(row_names), present_rows(weights), contrasts, chosen$kept, is_chunk
  )
  inputs$given_weights <- given_weights
  c(inputs, list(
    y = extras$y, responses = formula_response_names(y, formula[[2]]), weights = weights,
    offset = extras$offset, kept = chosen$kept, given_rows = given_rows, row_names = row_names,
    na_action = chosen$na_action, folds = given$folds
  ))
}

look_up <- function(quosure, data, argument, read = read_column) {
  if (!rlang::quo_is_symbolic(quosure)) return(rlang::quo_get_expr(quosure))
  evaluate_in(rlang::quo_squash(quosure), data, rlang::quo_get_env(quosure), argument, read = read)
}

formula_value <- function(expression, data, formula) {
  value <- evaluate_in(expression, data, environment(formula), "data")
  # Names such as `t`, `time` and `df` are always found, as functions.
  if (is.function(value) || is.null(value)) fail_not_found(expression)
  value
}

fail_not_found <- function(expression) {
  fail(c(
    "Could not find {.code {variable_label(expression)}} in {.arg data}.",
    i = "Check the spelling."
  ))
}

# A value named after the column that it may be: `w`, `d$w`, `d[["w"]]` and `factor(w)` all give
# "w". A fold scheme has noted its own.
column_role <- function(expression, value) {
  if (inherits(value, "ridgecv_folds")) return(value$roles)
  if (operator_of(expression) %in% c("factor", "as.factor")) expression <- expression[[2]]
  if (operator_of(expression) %in% c("$", "[[")) expression <- expression[[3]]
  if (is.name(expression) || rlang::is_string(expression)) {
    stats::setNames(list(value), as.character(expression))
  }
}

columns_in_roles <- function(quosures, values, data) {
  role <- function(k) column_role(rlang::quo_squash(quosures[[k]]), values[[k]])
  roles <- unlist(lapply(seq_along(values), role), recursive = FALSE)
  if (length(roles) == 0) return(character())
  is_same <- function(column, value) {
    identical(read_column(column), read_column(value)) ||
      (is.factor(value) && identical(as.character(column), as.character(value)))
  }
  roles <- roles[names(roles) %in% names(data)]
  unique(names(roles)[as.logical(Map(is_same, .subset(data, names(roles)), roles))])
}

training_values <- function(blueprint, data, rows) {
  # A misspelt `- x` would otherwise leave the column in.
  for (name in blueprint$removed) formula_value(name, data, blueprint$formula)
  values <- vector("list", length(blueprint$labels))
  computed <- is.na(blueprint$sources)
  values[!computed] <- read_columns(.subset(data, blueprint$sources[!computed]))
  recipes <- blueprint$expressions[computed]
  values[computed] <- lapply(recipes, function(recipe) {
    if (lacks_points(recipe, data)) return(rep(NA, rows))
    formula_value(recipe, data, blueprint$formula)
  })
  check_variable_rows(values, blueprint$labels, rows)
  values
}

check_offset <- function(offset, kept) {
  bad <- which(!is.finite(offset))
  if (!is.null(kept)) bad <- intersect(bad, kept)
  if (length(bad) > 0) fail_cell("data", offset[bad[1]], bad[1], "offset()")
}
