# The models to compare: every combination of `degree` and the kernel's parameters. Returns their
# `settings`, a data frame of what varies, and a function that builds the k-th.
candidate_models <- function(inputs, standardize, penalty_factor, degree, kernel,
                             landmarks = NULL, target = NULL, groups = NULL, lower = NULL,
                             upper = NULL) {
  if (!is.null(landmarks)) landmarks <- choose_landmarks(landmarks, kernel, inputs)
  if (is.null(landmarks)) kernel <- read_kernel(kernel)
  degree <- if (identical(degree, 1)) 1L else unique(check_degrees(degree, "degree"))
  richest <- with_degree(inputs, max(degree))
  penalty_factor <- read_penalty_factor(penalty_factor, richest$blueprint, kernel)
  target <- read_target(target, richest$blueprint, kernel)
  bounds <- read_bounds(lower, upper, richest$blueprint, kernel)
  groups <- read_groups(groups, richest$blueprint, kernel)
  choices <- c(if (length(degree) > 1) list(degree = degree), tuned_parameters(kernel))
  settings <- if (length(choices) > 0) {
    names(choices) <- make.unique(names(choices), sep = "_")
    rev(expand.grid(rev(lapply(choices, sort)), KEEP.OUT.ATTRS = FALSE))
  }
  build <- function(k) {
    chosen <- if (!is.null(settings)) as.list(settings[k, , drop = FALSE])
    own <- richest
    if (length(degree) > 1) {
      if (chosen[[1]] < max(degree)) own <- with_degree(inputs, chosen[[1]])
      chosen <- chosen[-1]
    }
    if (!is.null(kernel)) own$kernel <- set_parameters(kernel, chosen)
    # Lower degrees come first, so their columns are the first of the richest model's.
    factors <- penalty_factor[seq_along(own$blueprint$names)]
    problem <- new_problem(own, standardize, factors, own$kernel, landmarks)
    problem <- with_bounds(with_target(problem, target), bounds, own$blueprint)
    model <- list(inputs = own, problem = problem)
    model$groups <- tuned_groups(groups, factors)
    model
  }
  list(settings = settings, count = if (is.null(settings)) 1L else nrow(settings), build = build)
}

# Validates every candidate, and refits the best on all rows.
choose_model <- function(candidates, request, validation, threads) {
  if (start_job()) on.exit(end_job())
  model <- NULL
  results <- in_parts(candidates$count, function(k) {
    model <<- candidates$build(k)
    tune_model(model, request, validation, threads, refit = candidates$count == 1)
  })
  responses <- length(model$inputs$responses)
  best <- best_candidate(results, responses)
  if (best != candidates$count) model <- candidates$build(best)
  model$problem$penalty_factor <- results[[best]]$penalty_factor
  chosen <- choose_penalties(results[[best]], model$inputs$responses)
  fit <- refit_model(model, results[[best]], chosen$lambda_min, threads)
  # The search ends on a least-squares fit only where that is the best of all.
  if (request$kind != "default") warn_if_singular(fit, results[[best]])
  if (validation$scheme$kind == "gcv") warn_if_interpolating(fit)

  joined <- join_results(results, candidates$settings, model$inputs$responses)
  cv <- c(joined, chosen, list(
    best = if (candidates$count > 1) as.list(candidates$settings[best, , drop = FALSE]),
    fit = fit, routes = results[[best]]$routes, splits = validation$scheme,
    searched = request$kind == "default" && !results[[best]]$cut_short,
    n_fits = validation$scheme$count * (length(.subset2(joined$curve, 1)) / responses),
    scheme = validation$scheme$label, loss = validation$loss$name, format_version = format_version
  ))
  if (!is_gaussian(fit)) cv$df_estimated <- any(vapply(results, `[[`, NA, "df_estimated"))
  if (validation$scheme$kind == "reml") cv$loss <- "reml"
  cv <- c(with_derived_choices(cv), group_fields(model, results[[best]], cv$lambda_min))
  class(cv) <- "ridgecv_cv"
  cv
}

refit_model <- function(model, result, lambda, threads) {
  model$problem$summaries <- result$summaries
  fit <- new_fit(model, threads)
  if (is.null(result$refit)) return(solve_fit(fit, list(kind = "by_response", values = lambda)))
  if (is_gaussian(fit)) result$refit$df_estimated <- result$df_estimated # It has the curve's df.
  with_solution(fit, result$refit, length(lambda) > 1)
}

warn_if_interpolating <- function(fit) {
  trace <- max(fit$df) + fit$problem$intercept
  if (trace > 0.8 * nobs(fit)) {
    caution(c(
      "GCV chose a fit with a trace of {signif(trace, 3)} on {count_of(nobs(fit), 'row')}, and it
       is unreliable so near interpolation.",
      i = "Use {.code folds = \"loo\"} or K-fold."
    ))
  }
}
