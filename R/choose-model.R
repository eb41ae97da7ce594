# From the candidates to a cross-validation: the fold loop, the choice, and the refit.

# Validates every candidate, and refits the best on all rows.
choose_model <- function(candidates, request, validation, threads) {
  if (start_job()) on.exit(end_job())
  count <- candidates$count
  model <- NULL
  results <- in_parts(count, function(k) {
    model <<- candidates$build(k)
    tune_model(model, request, validation, threads, refit = count == 1)
  })
  responses <- model$inputs$responses
  best <- if (count == 1) 1L else best_candidate(results, length(responses))
  if (best != count) model <- candidates$build(best)
  result <- results[[best]]
  if (!is.null(result$penalty_factor)) model$problem$penalty_factor <- result$penalty_factor
  scheme <- validation$scheme
  chosen <- choose_penalties(result, responses)
  fit <- refit_model(model, result, chosen$lambda_min, threads)
  # The search ends on a least-squares fit only where that is the best of all.
  if (request$kind != "default") warn_if_singular(fit, result)
  if (scheme$kind == "gcv") warn_if_interpolating(fit, model$problem)
  joined <- join_results(results, candidates$settings, responses)
  cv <- c(joined, chosen, list(
    best = if (count > 1) as.list(candidates$settings[best, , drop = FALSE]),
    fit = fit, routes = result$routes, splits = scheme,
    searched = request$kind == "default" && !result$cut_short,
    n_fits = scheme$count * (length(.subset2(joined$curve, 1)) / length(responses)),
    scheme = scheme$label, loss = if (scheme$kind == "reml") "reml" else validation$loss$name,
    format_version = format_version
  ))
  if (!is.null(model$problem$family)) {
    cv$df_estimated <- any(vapply(results, `[[`, NA, "df_estimated"))
  }
  cv <- c(
    cv, derived_choices(cv),
    if (!is.null(result$penalty_factor)) group_fields(model, result, cv$lambda_min)
  )
  class(cv) <- "ridgecv_cv"
  cv
}

refit_model <- function(model, result, lambda, threads) {
  fit <- new_fit(model, threads)
  refit <- result$refit
  if (is.null(refit)) {
    fit$problem$summaries <- result$summaries
    return(solve_fit(fit, list(kind = "by_response", values = lambda)))
  }
  if (is.null(model$problem$family)) refit$df_estimated <- result$df_estimated # The curve's df.
  with_solution(fit, refit, result$summaries, length(lambda) > 1)
}

warn_if_interpolating <- function(fit, problem) {
  trace <- max(.subset2(fit, "df")) + problem$intercept
  if (trace > 0.8 * problem$present) {
    caution(c(
      "GCV chose a fit with a trace of {signif(trace, 3)} on {count_of(nobs(fit), 'row')}, and it
       is unreliable so near interpolation.",
      i = "Use {.code folds = \"loo\"} or K-fold."
    ))
  }
}
