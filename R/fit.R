# A fit is a plain list: the `inputs` and `problem` that it came from, and their `solution` at its
# penalties. The problem keeps the core's summaries, so another penalty needs no pass over the rows.

new_fit <- function(model, threads) {
  inputs <- model$inputs
  problem <- model$problem
  inputs[match(c("folds", "design", "moments"), names(inputs), 0L)] <- NULL
  fit <- list(
    format_version = format_version, inputs = inputs, problem = problem, threads = threads
  )
  if (!is.null(problem$kernel)) { # The rows that have a dual weight.
    all <- seq_len(problem$design$rows)
    rows <- problem$landmarks %||% present_rows(problem$weights) %||% all
    fit$support <- list(rows = rows, names = (inputs$row_names %||% all)[rows])
  }
  fit
}

training_inputs <- function(fit) c(fit$inputs, list(design = fit$problem$design))

# Every method starts here, so that a new penalty is solved for and never interpolated.
fit_at <- function(object, lambda) {
  object <- upgrade(object)
  if (inherits(object, "ridgecv_cv")) return(chosen_fit(object, lambda))
  if (is.null(lambda)) return(object)
  request <- pair_with_responses(read_request(lambda), lambda, object$inputs$responses)
  is_own <- identical(request$values, unname(object$lambda)) &&
    object$by_response == (request$kind == "by_response")
  fit <- if (is_own) object else solve_fit(object, request)
  warn_if_singular(fit)
  fit
}

chosen_fit <- function(cv, lambda) {
  if (!is.character(lambda)) return(fit_at(cv$fit, lambda))
  glmnet_names <- c(lambda.min = "min", lambda.1se = "1se")
  if (isTRUE(lambda %in% names(glmnet_names))) lambda <- glmnet_names[[lambda]]
  if (check_choice(lambda, "lambda", c("min", "1se")) == "min") return(cv$fit)
  if (anyNA(cv$lambda_1se)) {
    fail(c(
      "There is no {.val 1se} penalty, because this scheme gives no standard error.",
      i = "Use {.code folds = \"loo\"} or K-fold."
    ))
  }
  solve_fit(cv$fit, list(kind = "by_response", values = cv$lambda_1se))
}

# Penalties named after the responses, as `lambda_min` is, are one for each, in any order.
pair_with_responses <- function(request, lambda, responses) {
  if (length(responses) == 1 || length(lambda) != length(responses)) return(request)
  given <- names(lambda)
  own <- if (identical(given, responses)) seq_along(given) else match(responses, given)
  if (anyNA(own) || anyDuplicated(own)) return(request)
  list(kind = "by_response", values = request$values[own])
}

is_kernel_fit <- function(fit) !is.null(fit$problem$kernel)

is_precomputed_fit <- function(fit) identical(fit$problem$kernel, list())

check_linear <- function(fit, what) {
  if (is_kernel_fit(fit)) {
    fail(c(
      paste(what, "needs one slope for each column, and a kernel fit has none."),
      i = "Use {.arg degree} for a curved fit that has them."
    ))
  }
  invisible(fit)
}

term_names <- function(fit) {
  names <- if (is_kernel_fit(fit)) fit$support$names else fit$inputs$blueprint$names
  c(if (fit$problem$intercept) "(Intercept)", as.character(names))
}

training_rows <- function(fit) {
  if (is_slim(fit)) fail_rows_needed()
  list(design = fit$problem$design, offset = fit$inputs$offset, row_names = fit$inputs$row_names)
}

support_design <- function(fit) {
  design <- fit$support$design %||% fit$problem$design
  if (design$rows == length(fit$support$rows)) design else design_rows(design, fit$support$rows)
}
