# A target is one response at one penalty, and a solution holds the coefficients of a fit's targets:
# every response at the first penalty, then at the second. ?`ridgecv-objects` describes its fields.

solution_fields <- c("slopes", "intercept", "level", "centre", "scale", "expansion")

# Returns the fit, if its solution has the shape that its other fields imply.
validate_solution <- function(fit) {
  solution <- fit$solution
  columns <- length(fit$inputs$blueprint$names)
  terms <- if (is_kernel_fit(fit)) length(fit$support$rows) else columns
  targets <- length(per_target(fit, fit$lambda))
  has_shape <- function(x, ...) is.double(x) && identical(dim(x) %||% length(x), c(...))
  expansion <- solution$expansion
  valid <- c(
    has_shape(solution$slopes, terms, targets),
    vapply(solution[c("intercept", "level")], has_shape, NA, targets),
    vapply(solution[c("centre", "scale")], has_shape, NA, columns),
    vapply(expansion[c("high", "low")], has_shape, NA, nrow(expansion$high), targets)
  )
  if (all(valid)) return(fit)
  fail(c(
    "The fit's coefficients do not match its columns, responses and penalties.",
    i = "It has been changed since it was made. Fit it again."
  ))
}

slice_solution <- function(solution, targets) {
  columns <- function(x) x[, targets, drop = FALSE]
  solution$slopes <- columns(solution$slopes)
  solution$intercept <- solution$intercept[targets]
  solution$level <- solution$level[targets]
  solution$df <- solution$df[targets]
  if (!is.null(solution$expansion)) {
    solution$expansion[c("high", "low")] <- lapply(solution$expansion[c("high", "low")], columns)
  }
  solution
}

# The fit that these responses alone would give at these of its penalties. Both are positions.
# Responses that each have their own penalty keep it.
slice_fit <- function(fit, responses, penalties = seq_along(fit$lambda)) {
  count <- output_count(fit)
  if (!is.null(fit[["class"]]) || is_multinomial(fit) && length(responses) < count) {
    return(slice_class(fit, responses, penalties))
  }
  targets <- if (fit$by_response) responses else outer(responses, count * (penalties - 1), "+")
  fit$solution <- slice_solution(fit$solution, as.vector(targets))
  own <- if (fit$by_response) responses else penalties
  fit$by_response <- fit$by_response && length(responses) > 1
  fit[c("lambda", "df")] <- lapply(fit[c("lambda", "df")], function(x) {
    if (fit$by_response) x[own] else unname(x[own])
  })
  if (length(responses) == count) return(fit)
  fit <- with_mean_df(fit)
  fit$problem$summaries <- if (is_slim(fit)) {
    summaries_of_response(fit$problem, responses)
  } else {
    list()
  }
  fit$inputs$responses <- fit$inputs$responses[responses]
  fit$inputs$y <- fit$inputs$y[, responses, drop = length(responses) == 1]
  fit$problem$y <- fit$problem$y[, responses, drop = length(responses) == 1]
  fit
}

# One class of a multinomial. The others still set its probabilities, so it keeps them aside.
slice_class <- function(fit, position, penalties) {
  class <- fit[["class"]] %||% position
  fit <- with_all_classes(fit)
  count <- output_count(fit)
  fit <- slice_fit(fit, seq_len(count), penalties)
  fit$all_classes <- fit$solution
  fit$solution <- slice_solution(fit$solution, class + count * (seq_along(fit$lambda) - 1))
  fit$class <- class
  fit
}

with_all_classes <- function(fit) {
  if (!is.null(fit[["class"]])) fit$solution <- fit$all_classes
  fit$class <- NULL
  fit
}

# What has coefficients of its own: each response, or each class of a multinomial.
output_names <- function(fit) {
  family <- .subset2(fit, "problem")$family
  if (!identical(family$name, "multinomial")) return(.subset2(fit, "inputs")$responses)
  family$classes[fit[["class"]] %||% TRUE]
}

output_count <- function(fit) length(output_names(fit))

# `response` is the user's name or position.
select_response <- function(fit, response) {
  slice_fit(fit, response_position(output_names(fit), response))
}

response_position <- function(responses, response) {
  position <- if (is.character(response)) match(response, responses) else response
  if (!is_number(position) || !position %in% seq_along(responses)) {
    fail("{.arg response} must be one of {.val {responses}} or its position,
          not {describe(response)}.")
  }
  position
}

# The fit cut down to the one target that `what` needs.
one_target <- function(fit, response, what, all_classes = FALSE) {
  if (length(fit$lambda) > 1 && !fit$by_response) {
    fail(c(
      paste(what, "needs one penalty, and there are {length(fit$lambda)}."),
      i = "Give one {.arg lambda}."
    ))
  }
  if (all_classes && is_multinomial(fit) && is.null(response)) return(fit)
  if (output_count(fit) > 1 && is.null(response)) {
    fail(c(
      paste(
        what, "needs one", if (is_multinomial(fit)) "class," else "response,",
        "and there are {output_count(fit)}."
      ),
      i = "Choose a {.arg response}."
    ))
  }
  select_response(fit, response %||% 1)
}

target_count <- function(fit) length(fit$solution$level)

# From one value for each of `fit$lambda` to one for each target.
per_target <- function(fit, x) {
  unname(if (fit$by_response) x else rep(x, each = output_count(fit)))
}

target_table <- function(fit) {
  responses <- output_names(fit)
  list(
    response = if (length(responses) > 1) rep_len(responses, target_count(fit)),
    lambda = per_target(fit, fit$lambda)
  )
}

# Joins, end to end, the columns that `columns_of` gives for each target's own fit.
stack_targets <- function(fit, columns_of) {
  count <- output_count(fit)
  parts <- lapply(seq_len(target_count(fit)) - 1, function(k) {
    columns_of(slice_fit(fit, k %% count + 1, k %/% count + 1))
  })
  join_fields(parts)
}
