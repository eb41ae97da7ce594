# The fit's problem, solved at the penalties of `request`.
solve_fit <- function(fit, request) {
  fit <- unclass(fit) # `$` looks for a method each time, which a small fit would notice.
  responses <- length(fit$inputs$responses)
  by_response <- responses > 1 && request$kind %in% c("by_response", "max_sq_norm")
  if (by_response && request$kind == "max_sq_norm" && length(request$values) > 1) {
    fail("With several responses, {.arg max_sq_norm} must be one number: each has its own penalty.")
  }
  if (is_kernel_fit(fit) && is_slim(fit)) fail_rows_needed()
  solution <- run_solver(
    fit$problem, training_inputs(fit), fit$threads, if (request$kind == "df") "`df`",
    function(problem, threads) core_fit(problem, request, threads)
  )
  # The core lists every response for the first penalty, then for the second.
  own <- if (by_response) TRUE else c(TRUE, logical(responses - 1))
  fit$lambda <- solution$lambda[own]
  fit$df <- solution$df[own]
  if (by_response) names(fit$lambda) <- names(fit$df) <- fit$inputs$responses
  fit$df_estimated <- solution$iterated
  fit$by_response <- by_response
  fit$problem$summaries <- solution$summaries
  fit$solution <- new_solution(solution)
  class(fit) <- "ridgecv_fit"
  fit
}
