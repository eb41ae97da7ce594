formula_inputs <- function(formula, data, quosures, options) {
  given <- look_up_rows(quosures, data)
  blueprint <- read_formula(formula, data, columns_in_roles(quosures, given, formula, data))
  blueprint$intercept <- blueprint$intercept && options$intercept
  blueprint_inputs(blueprint, data, given, options)
}

look_up_rows <- function(quosures, data) {
  list(
    weights = look_up(quosures$weights, data, "weights"),
    offset = if (!is.null(quosures$offset)) look_up(quosures$offset, data, "offset"),
    folds = Map(look_up, quosures$folds, list(data), names(quosures$folds), list(read_labels)),
    subset = look_up(quosures$subset, data, "subset", read_labels)
  )
}

# The inputs for a formula that has been read. `given` comes from look_up_rows().
blueprint_inputs <- function(blueprint, data, given, options) {
  y <- formula_value(blueprint$response, data, blueprint$formula)
  rows <- NROW(y)
  check_some_rows(rows, "data")
  blueprint["response_unit"] <- list(response_unit(y))
  if (!is.null(given$offset)) blueprint$takes_offset <- TRUE
  extras <- row_extras(blueprint, y, data, given, options)
  row_names <- if (is.data.frame(data) && nrow(data) == rows) attr(data, "row.names")
  row_names <- row_names %||% seq_len(rows)
  subset <- subset_rows(given$subset, row_names)

  reviewed <- read_variables(blueprint, data, extras, counted_rows(subset, extras$weights), options)
  needed <- stats::setNames(extras, c(variable_label(blueprint$formula[[2]]), names(extras)[-1]))
  if (is.null(options$impute)) {
    needed <- c(stats::setNames(reviewed$values, blueprint$labels), needed)
  }
  chosen <- complete_rows(needed, subset, row_names, options)
  kept <- chosen$kept
  weights <- read_weights(extras$weights, kept, length(chosen$na_action))
  check_offset(extras$offset, counted_rows(kept, extras$weights), "data", "offset()")
  own <- own_rows(extras[names(extras) != "weights"], kept, data)
  inputs <- new_inputs(
    reviewed$blueprint,
    y = own$y, responses = formula_response_names(own$y, blueprint$formula[[2]]),
    weights = weights, given_weights = if (options$is_chunk) extras$weights[kept %||% TRUE],
    offset = own$offset, kept = kept, given_rows = rows,
    row_names = if (is.null(kept)) row_names else row_names[kept], na_action = chosen$na_action,
    folds = given$folds, threads = options$threads
  )
  learn_terms(with_family(inputs, options$family), own_rows(reviewed$values, kept, data), options)
}

# What each row has beside its predictors: `y`, and any `weights` and `offset`.
row_extras <- function(blueprint, y, data, given, options) {
  extras <- list(y = read_response(y, variable_label(blueprint$formula[[2]]), options))
  extras$weights <- if (!is.null(given$weights)) as_column(given$weights, "weights", NROW(y))
  offset <- sum_offsets(blueprint, data, "data", NROW(y))
  extras$offset <- plus_given_offset(offset, given$offset, blueprint, NROW(y))
  extras
}

# Returns the variables' `values`, and the `blueprint` with what it learnt from the `counted` rows.
read_variables <- function(blueprint, data, extras, counted, options) {
  rows <- NROW(extras$y)
  if (!is.null(options$impute)) {
    blueprint$source_means <- learn_source_means(blueprint, data, counted, extras)
  }
  values <- training_values(blueprint, data, rows)
  read <- review_variables(freeze_terms(blueprint, values, data, rows), values, counted, options)
  if (!identical(options$impute, "flag")) return(read)
  with_source_variables(read$blueprint, read$values, data)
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

training_values <- function(blueprint, data, rows) {
  # A misspelt `- x` would otherwise leave the column in.
  for (name in blueprint$removed) formula_value(name, data, blueprint$formula)
  values <- vector("list", length(blueprint$labels))
  computed <- is.na(blueprint$sources)
  values[!computed] <- read_columns(.subset(data, blueprint$sources[!computed]))
  values[computed] <- lapply(which(computed), function(v) {
    recipe <- blueprint$expressions[[v]]
    data <- data_for(v, data, blueprint)
    if (lacks_points(recipe, data)) return(rep(NA, rows))
    value <- formula_value(recipe, data, blueprint$formula)
    warn_if_unshifted(recipe, value, blueprint$formula[[2]])
    value
  })
  check_variable_rows(values, blueprint$labels, rows)
  values
}
