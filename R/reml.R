#' Choose the penalty by REML
#'
#' Ridge regression is also a mixed model, in which the coefficients are random effects. The penalty
#' is then the ratio of the noise's variance to theirs. `ridge_cv(folds = "reml")` estimates those
#' variances by restricted maximum likelihood, as lme4 does, and so chooses the penalty without
#' holding out any row.
#'
#' Use it when you want the variances themselves, as for heritability or a rating of players, or
#' when rows are few and you want a choice that does not depend on random folds. With
#' [penalty_groups][ridgecv-groups], each group gets a variance. It is for a numeric response with
#' squared error. It gives no error of prediction: for that, use `ridge_assess(folds = "reml")`.
#'
#' @section The model:
#' The intercept, and the columns whose `penalty_factor` is 0, are the fixed effects. Each other
#' coefficient is normal, with mean 0 and variance `sigma^2 / (n * lambda * p * s^2)`, where `p` is
#' its penalty factor and `s` its column's scale; see [ridgecv-penalty].
#'
#' @section The result:
#' * `variances` holds each group's `sigma^2 / (n * lambda)` and then the `"residual"` variance.
#'   Without groups, the first is named `"penalised"`. With `standardize = FALSE` these are the
#'   variance components of lme4 and rrBLUP. Several responses give a matrix, with a column each.
#' * `lambda_min` is the optimum itself, and not a point of a grid near it. It stays finite: a
#'   variance of zero shows as a `penalty_factor` of `Inf`, or as a huge penalty with a kernel or
#'   several responses.
#' * `penalty_factor` has one value per column. [ridge_fit()] with these and `lambda_min` gives the
#'   same model.
#' * `error` in the `curve` is minus twice the restricted log-likelihood, as from
#'   `lme4::REMLcrit()`. `se` is `NA`.
#'
#' @examples
#' # The same model as lmer(decrease ~ (1 | treatment) + (1 | rowpos))
#' ridge_cv(decrease ~ treatment + factor(rowpos), OrchardSprays,
#'   folds = "reml", penalty_groups = "terms", standardize = FALSE
#' )
#'
#' # A fixed slope for time, and a random intercept for each chick
#' growth <- ridge_cv(weight ~ Time + Chick, ChickWeight,
#'   folds = "reml", penalty_factor = c(Time = 0), standardize = FALSE
#' )
#' growth$variances
#' @name ridgecv-reml
NULL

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
