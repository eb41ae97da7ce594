# The fit's problem, solved at the penalties of `request`.
solve_fit <- function(fit, request) {
  fit <- unclass(fit) # `$` looks for a method each time, which a small fit would notice.
  problem <- fit$problem
  by_response <- length(fit$inputs$responses) > 1 &&
    request$kind %in% c("by_response", "max_sq_norm")
  if (by_response && request$kind == "max_sq_norm" && length(request$values) > 1) {
    fail("With several responses, {.arg max_sq_norm} must be one number: each has its own penalty.")
  }
  if (!is.null(problem$bounds)) check_bounded_request(problem, request)
  if (!is.null(problem$kernel) && is_slim(fit)) fail_rows_needed()
  if (!by_response) {
    check_solution_memory(problem, length(request$values) * length(output_names(fit)))
  }
  if (!is.null(problem$target)) problem <- shifted_problem(problem, fit$threads)
  solved <- from_core(
    core_fit(problem, request, thread_count(fit$threads, problem)),
    training_inputs(fit), request$exact_for
  )
  with_solution(fit, solved, solved$summaries, by_response)
}

# `solved` comes from the core, with every response for the first penalty, then for the second.
with_solution <- function(fit, solved, summaries, by_response) {
  class <- fit[["class"]]
  if (!is.null(class)) fit$class <- NULL
  problem <- fit$problem
  problem$summaries <- summaries
  solution <- solved[solution_fields]
  if (!is.null(problem$target)) solution <- plus_target(solution, problem$target)
  own <- by_response | seq_along(output_names(fit)) == 1L
  fit[c("problem", "lambda", "df", "df_estimated", "by_response", "route", "solution")] <- list(
    problem, solved$lambda[own], solved$df[own], solved$df_estimated, by_response, solved$route,
    solution
  )
  if (by_response) names(fit$lambda) <- names(fit$df) <- fit$inputs$responses
  if (!is.null(problem$bounds)) {
    fit$solution$slopes <- onto_bounds(solution$slopes, problem)
    fit$solution$df <- solved$df
    fit <- with_mean_df(fit)
  }
  class(fit) <- "ridgecv_fit"
  if (is.null(class)) fit else slice_fit(fit, class)
}

# The core and R each hold the coefficients, and a refinement holds them twice more.
check_solution_memory <- function(problem, targets) {
  terms <- if (is.null(problem$kernel)) length(problem$penalty_factor) else problem$present
  if (!is.null(problem$landmarks)) terms <- length(problem$landmarks)
  check_memory(
    24 * terms * targets, "The coefficients",
    "Use fewer penalties or responses at a time; {.fn coef} is exact at any other penalty."
  )
}

# The fit with an exact `df`. `why` says what needs that.
exact_fit <- function(fit, why) {
  if (!fit$df_estimated) return(fit)
  kind <- if (fit$by_response) "by_response" else "lambda"
  fit <- solve_fit(fit, list(kind = kind, values = fit$lambda, exact_for = why))
  if (fit$df_estimated) {
    fail(c(
      "{why} needs the Hessian, which is limited to 5,000 coefficients of a multinomial.",
      i = "Use fewer columns or classes."
    ), class = "ridgecv_too_large")
  }
  fit
}
