formula_inputs <- function(formula, data, quosures, intercept, contrasts, na_action) {
  weights <- look_up(quosures$weights, data, "weights")
  folds <- Map(look_up, quosures$folds, list(data), names(quosures$folds))
  roles <- Map(column_role, lapply(c(quosures$weights, quosures$folds), rlang::quo_squash), c(list(weights), folds))
  blueprint <- read_formula(formula, data, columns_in_roles(unlist(unname(roles), FALSE), data))
  blueprint$intercept <- blueprint$intercept && intercept

  label <- variable_label(formula[[2]])
  y <- read_response(evaluate_in(formula[[2]], data, environment(formula), "data"), label)
  given_rows <- NROW(y)
  check_some_rows(given_rows, "data")
  values <- training_values(blueprint, data, given_rows)
  blueprint <- remember_recipes(blueprint, values, data, given_rows)
  extras <- list(y = y, weights = weights, offset = sum_offsets(blueprint, data, "data"))
  extras <- extras[lengths(extras) > 0]
  Map(check_one_per_row, extras, names(extras), given_rows)

  row_names <- if (is.data.frame(data) && nrow(data) == given_rows) attr(data, "row.names")
  row_names <- row_names %||% seq_len(given_rows)
  chosen <- choose_rows(c(values, extras), look_up(quosures$subset, data, "subset"), row_names, na_action)
  if (!is.null(chosen$kept)) {
    values <- lapply(values, take_rows, chosen$kept)
    extras <- lapply(extras, take_rows, chosen$kept)
    row_names <- row_names[chosen$kept]
  }
  rows <- length(row_names)
  check_some_rows(rows, "data")
  weights <- read_weights(extras$weights, rows)
  c(learn_terms(blueprint, values, rows, present_rows(weights), contrasts), list(
    y = extras$y, responses = response_names(y, label), weights = weights, offset = extras$offset,
    kept = chosen$kept, given_rows = given_rows, row_names = row_names,
    na_action = chosen$na_action, folds = folds
  ))
}

look_up <- function(quosure, data, argument) {
  if (!rlang::quo_is_symbolic(quosure)) return(rlang::quo_get_expr(quosure))
  evaluate_in(rlang::quo_squash(quosure), data, rlang::quo_get_env(quosure), argument)
}

# A value named after the column that it may be: `w`, `d$w` and `d[["w"]]` all give "w". A fold
# scheme has noted its own.
column_role <- function(expression, value) {
  if (inherits(value, "ridgecv_folds")) return(value$roles)
  if (rlang::is_call(expression, c("$", "[["))) expression <- expression[[3]]
  if (is.name(expression) || rlang::is_string(expression)) {
    stats::setNames(list(value), as.character(expression))
  }
}

columns_in_roles <- function(roles, data) {
  same <- vapply(seq_along(roles), function(k) identical(data[[names(roles)[k]]], roles[[k]]), NA)
  names(roles)[same]
}

training_values <- function(blueprint, data, rows) {
  values <- vector("list", length(blueprint$labels))
  computed <- is.na(blueprint$sources)
  values[!computed] <- .subset(data, blueprint$sources[!computed])
  values[computed] <- lapply(
    blueprint$expressions[computed], evaluate_in, data, environment(blueprint$formula), "data"
  )
  for (v in which(vapply(values, NROW, 0) != rows)) {
    check_one_per_row(values[[v]], blueprint$labels[v], rows)
  }
  values
}

# Freezes what poly(), ns() and scale() learnt from the data, and notes what new data must supply.
remember_recipes <- function(blueprint, values, data, rows) {
  computed <- which(is.na(blueprint$sources))
  blueprint$written <- blueprint$expressions
  blueprint$expressions[computed] <- Map(
    stats::makepredictcall, values[computed], blueprint$expressions[computed]
  )
  blueprint$keys <- make.unique(as.character(names(data)))[blueprint$sources]
  blueprint$sources <- NULL
  is_per_row <- function(name) {
    name %in% names(data) || (rows > 1 && NROW(get0(name, environment(blueprint$formula))) == rows)
  }
  blueprint$needs <- lapply(blueprint$expressions[computed], function(e) Filter(is_per_row, all.vars(e)))
  blueprint$needs <- unique(c(unlist(blueprint$needs), Filter(is_per_row, unlist(lapply(blueprint$offsets, all.vars)))))
  blueprint
}

# Applies `subset`, then `na.action`. Nothing is copied if all rows stay.
choose_rows <- function(values, subset, row_names, na_action) {
  kept <- if (!is.null(subset)) subset_rows(subset, row_names)
  incomplete <- values[vapply(values, anyNA, NA)]
  if (length(incomplete) == 0) return(list(kept = kept))
  kept <- kept %||% seq_along(row_names)
  missing <- Reduce(`|`, lapply(incomplete, function(x) rowSums(cbind(is.na(x))) > 0))[kept]
  if (all(missing)) {
    fail(c("Every row of {.arg data} has a missing value.", i = "Leave out the emptiest columns."))
  }
  frame <- data.frame(row = replace(kept, missing, NA), row.names = make.unique(as.character(row_names[kept])))
  action <- match.fun(na_action %||% getOption("na.action", "na.omit"))
  omitted <- attr(evaluate_action(action, frame, kept[missing][1]), "na.action")
  list(kept = if (is.null(omitted)) kept else kept[-omitted], na_action = omitted)
}

evaluate_action <- function(action, frame, first_missing) {
  tryCatch(action(frame), error = function(error) {
    fail(c(
      "{.arg data} has a missing value in row {first_missing}, which {.arg na.action} refuses.",
      i = "Impute it, or use {.code na.action = na.omit}."
    ))
  })
}

subset_rows <- function(subset, row_names) {
  if (is.logical(subset)) return(which(check_one_per_row(subset, "subset", length(row_names))))
  rows <- if (is.character(subset)) match(subset, row_names) else seq_along(row_names)[subset]
  if (anyNA(rows)) {
    fail("{.arg subset} names a row that {.arg data} does not have: {subset[is.na(rows)][1]}.")
  }
  rows
}
