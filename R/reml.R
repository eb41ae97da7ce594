# What R adds to the core's restricted likelihood.

check_reml_options <- function(loss, keep) {
  if (keep || loss$name != "mse") {
    fail(c(
      "REML holds out no row and maximises a likelihood, so {.arg loss} and {.arg keep} have no
       meaning with it.",
      i = "Use {.code folds = \"loo\"} or K-fold."
    ))
  }
}

# The core leaves out the weights' own term.
reml_errors <- function(errors, model) {
  problem <- model$problem
  responses <- model$inputs$responses
  least <- apply(matrix(errors, ncol = length(responses)), 2, min)
  if (!all(is.finite(least))) {
    fail(c(
      "REML has no maximum for {.field {responses[!is.finite(least)]}}.",
      i = "It needs a {.arg lambda} above 0, and a response that the intercept and the unpenalised
           columns do not fit exactly."
    ))
  }
  weights <- problem$weights[problem$weights > 0] %||% 1
  log_weights <- model$inputs$summarised$log_weights %||% sum(log(weights / mean(weights)))
  errors - log_weights
}

# Whether the penalised columns have no variance, and their factors should say so. Several responses
# share their factors and a kernel has none, so those keep a huge penalty.
wants_infinite_factors <- function(model, result) {
  length(result$variances) == 2 && result$variances[1] == 0 && is.null(model$problem$kernel) &&
    any(is_tunable(result$penalty_factor))
}

# One row for each group and one for the residuals. A single response gives a vector.
reml_variances <- function(model, result) {
  ratios <- if (is.null(model$groups)) 1 else result$group_ratios
  variances <- rbind(outer(1 / ratios, result$variances[1, ]), result$variances[2, ])
  groups <- levels(model$groups) %||% "penalised"
  dimnames(variances) <- list(c(groups, "residual"), model$inputs$responses)
  drop(variances)
}
