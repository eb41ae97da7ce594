# The rows of augment(). Each source gives `table`, the columns to return, and `positions`: for each
# of its rows, the number of the prediction that belongs to it, or NA.

augmented_newdata <- function(fit, newdata) {
  newdata <- vector_as_row(newdata, fit$inputs$blueprint)
  list(table = given_columns(newdata), positions = seq_len(count_rows(newdata)))
}

augmented_training <- function(fit, data) {
  used <- training_rows(fit)$design$rows
  if (is.null(data)) return(list(table = model_columns(fit), positions = seq_len(used)))
  table <- given_columns(data)
  rows <- count_rows(data)
  kept <- fit$inputs$kept
  if (rows == fit$inputs$given_rows && !is.null(kept)) {
    if (inherits(fit$inputs$na_action, "exclude")) {
      return(list(table = table, positions = match(seq_len(rows), kept)))
    }
    table <- lapply(table, take_rows, kept)
  } else if (rows != used) {
    fail(c(
      "{.arg data} has {count_of(rows, 'row')}, but the fit was given {fit$inputs$given_rows}.",
      i = "To predict other rows, use {.arg newdata}."
    ))
  }
  list(table = table, positions = seq_len(used))
}

count_rows <- function(x) if (is.list(x)) frame_rows(x) else NROW(x)

# A sparse matrix's columns are left out, because a table would hold all of its zeros.
given_columns <- function(x) {
  columns <- if (is.list(x)) {
    as.list(x)
  } else if (!inherits(x, "sparseMatrix")) {
    x <- as.matrix(x)
    stats::setNames(as.list(as.data.frame(x)), filled_names(colnames(x), ncol(x), "x"))
  }
  c(row_name_column(own_row_names(x)), columns)
}

row_name_column <- function(names) {
  numbered <- identical(as.character(names), as.character(seq_along(names)))
  if (!numbered) list(.rownames = as.character(names))
}

# The responses and terms, read back from the design.
model_columns <- function(fit) {
  blueprint <- fit$inputs$blueprint
  blocks <- training_rows(fit)$design$blocks
  ends <- cumsum(vapply(blocks, block_width, 0L))
  terms <- Map(function(block, end) {
    own <- end - block_width(block) + seq_len(block_width(block))
    if (is_codes(block)) return(stats::setNames(list(as_levels(block)), blueprint$term_of[end]))
    if (is.numeric(block) || is.logical(block)) split_columns(block, blueprint$names[own])
  }, blocks, ends)
  y <- observed_response(fit$inputs)
  names <- fit$inputs$responses
  c(
    row_name_column(fit$inputs$row_names),
    if (is_gaussian(fit)) split_columns(y, names) else stats::setNames(list(y), names),
    unlist(unname(terms), recursive = FALSE)
  )
}

split_columns <- function(x, names) {
  x <- as.matrix(x)
  stats::setNames(lapply(seq_along(names), function(j) x[, j]), names)
}

# `offset` is a quosure.
predicted_columns <- function(fit, newdata, interval, level, offset) {
  if (interval == "none") {
    return(list(.fitted = as.vector(predict(fit, newdata, type = "response", offset = !!offset))))
  }
  stack_targets(exact_fit(fit, "An interval"), function(one) {
    limits <- predict(
      one, newdata,
      type = "response", interval = interval, level = level, offset = !!offset
    )
    split_columns(limits, c(".fitted", ".lower", ".upper"))
  })
}

# NULL unless `newdata` holds the response: a variable of that name elsewhere is about other rows.
new_residuals <- function(fit, newdata, predicted) {
  formula <- fit$inputs$blueprint$formula
  if (is.null(formula) || !(is.list(newdata) || is.matrix(newdata))) return(NULL)
  newdata <- as_frame(newdata, "newdata")
  needed <- all.vars(formula[[2]])
  is_constant <- function(name) length(get0(name, environment(formula))) == 1
  absent <- setdiff(needed, names(newdata))
  if (length(absent) == length(needed) || !all(vapply(absent, is_constant, NA))) return(NULL)
  y <- evaluate_in(formula[[2]], newdata, environment(formula), "newdata")
  if (!is.null(fit$problem$family$classes)) {
    return(as.vector(class_shares(y, fit$problem$family)) - predicted$.fitted)
  }
  # A fit of format 1 noted no unit, and counted durations in days.
  unit <- fit$inputs$blueprint$response_unit %||% "days"
  if (is.object(y)) y <- in_unit(read_column(y), unit) %||% y
  as.vector(read_response(y, variable_label(formula[[2]]))) - predicted$.fitted
}

# A response as the probabilities would have it, if they were perfect.
class_shares <- function(y, family) {
  if (NCOL(y) == 2) return(y[, 1] / rowSums(y))
  codes <- match(as.character(y), family$classes) - 1
  if (family$name == "binomial") codes else class_indicators(codes, family)
}

# One copy of the table for each target, beside that target's predictions.
join_predictions <- function(rows, added, fit) {
  targets <- target_count(fit)
  count <- length(rows$positions)
  starts <- (seq_len(targets) - 1) * length(added$.fitted) / targets
  added <- lapply(added, function(x) as.vector(x)[rows$positions + rep(starts, each = count)])
  labels <- lapply(target_table(fit), rep, each = count)
  added <- c(
    list(.response = labels$response, .lambda = if (length(fit$lambda) > 1) labels$lambda), added
  )
  table <- rows$table[!names(rows$table) %in% names(added)]
  c(if (targets == 1) table else lapply(table, take_rows, rep(seq_len(count), targets)), added)
}
