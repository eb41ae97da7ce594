# From each candidate model's errors to the choice, and to one curve.

best_candidate <- function(results, responses) {
  if (length(results) == 1) return(1L)
  least <- vapply(results, function(result) {
    apply(matrix(result$error, ncol = responses), 2, min)
  }, numeric(responses))
  if (responses == 1) return(which.min(least))
  best <- apply(least, 1, min)
  which.min(colMeans((least - best) / (abs(best) + (best == 0))))
}

# The penalties fall, so the first of equals is the largest.
choose_penalties <- function(result, responses) {
  count <- length(result$lambda)
  lambda_min <- lambda_1se <- numeric(length(responses))
  for (r in seq_along(responses)) {
    own <- (r - 1) * count + seq_len(count)
    error <- result$error[own]
    best <- c(which.min(error), 1L)[1]
    lambda_min[r] <- result$lambda[best]
    lambda_1se[r] <- result$lambda[which(error <= error[best] + result$se[own[best]])[1]]
  }
  if (length(responses) > 1) names(lambda_min) <- names(lambda_1se) <- responses
  list(lambda_min = lambda_min, lambda_1se = lambda_1se)
}

join_results <- function(results, settings, responses) {
  count <- length(responses)
  sizes <- vapply(results, function(result) length(result$lambda), 0L)
  response <- rep(rep(seq_len(count), length(sizes)), rep(sizes, each = count))
  sorted <- if (length(results) > 1 && count > 1) order(response) else seq_along(response)
  gather <- function(field) lapply(results, `[[`, field)
  per_target <- function(field) unlist(gather(field))[sorted]
  per_penalty <- function(field) unlist(lapply(gather(field), rep, count))[sorted]

  curve <- list(
    lambda = per_penalty("lambda"), error = per_target("error"), se = per_target("se"),
    df = per_penalty("df"), train_error = per_target("train_error")
  )
  if (count > 1) curve$response <- responses[response[sorted]]
  curve <- c(curve, lapply(settings, function(values) rep(values, sizes * count)[sorted]))
  attributes(curve) <- list(names = names(curve), class = "data.frame", row.names = c(NA, -length(sorted)))
  fold_errors <- do.call(rbind, gather("fold_errors"))
  joined <- list(curve = curve, fold_errors = if (!is.null(fold_errors)) fold_errors[sorted, , drop = FALSE])
  if (!is.null(results[[1]]$held_out)) {
    predictions <- do.call(cbind, lapply(gather("held_out"), `[[`, "prediction"))
    joined$held_out <- results[[1]]$held_out
    joined$held_out$prediction <- predictions[, sorted, drop = FALSE]
  }
  joined
}

# The rows of the curve for one response (a position), at the chosen parameters.
chosen_rows <- function(cv, response = 1) {
  per_response <- nrow(cv$curve) / length(cv$lambda_min)
  rows <- (response - 1) * per_response + seq_len(per_response)
  for (name in names(cv$best)) rows <- rows[cv$curve[[name]][rows] == cv$best[[name]]]
  rows
}

# The row of the curve at each response's `lambda_min` or `lambda_1se`.
rows_at <- function(cv, lambda) {
  vapply(seq_along(lambda), function(r) {
    rows <- chosen_rows(cv, r)
    rows[match(lambda[r], cv$curve$lambda[rows])]
  }, 0)
}
