# A fit is a plain list: the `inputs` and `problem` that it came from, and their `solution` at its
# penalties. The problem keeps the core's summaries, so another penalty needs no pass over the rows.

new_fit <- function(model, threads) {
  model$inputs$folds <- NULL
  model$inputs$design <- NULL
  model$inputs$moments <- NULL
  fit <- list(
    format_version = format_version, inputs = model$inputs, problem = model$problem,
    threads = threads
  )
  if (is_kernel_fit(fit)) { # The rows that have a dual weight.
    all <- seq_len(fit$problem$design$rows)
    rows <- fit$problem$landmarks %||% present_rows(fit$problem$weights) %||% all
    fit$support <- list(rows = rows, names = (fit$inputs$row_names %||% all)[rows])
  }
  fit
}

training_inputs <- function(fit) c(fit$inputs, list(design = fit$problem$design))

# Every method starts here, so that a new penalty is solved for and never interpolated.
fit_at <- function(object, lambda) {
  object <- upgrade(object)
  if (inherits(object, "ridgecv_cv")) return(chosen_fit(object, lambda))
  if (is.null(lambda)) return(object)
  request <- pair_with_responses(read_request(lambda, NULL), lambda, object$inputs$responses)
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
