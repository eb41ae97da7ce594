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
  lambda <- result$lambda
  lambda_min <- lambda_1se <- rep(0, length(responses))
  for (r in seq_along(responses)) {
    own <- (r - 1L) * length(lambda) + seq_along(lambda)
    error <- result$error[own]
    best <- c(which.min(error), 1L)[1]
    lambda_min[r] <- lambda[best]
    lambda_1se[r] <- lambda[match(TRUE, error <= error[best] + result$se[own[best]])]
  }
  if (length(responses) > 1) names(lambda_min) <- names(lambda_1se) <- responses
  list(lambda_min = lambda_min, lambda_1se = lambda_1se)
}

join_results <- function(results, settings, responses) {
  joined <- if (length(results) == 1) {
    curve_part(results[[1]], responses)
  } else {
    join_parts(lapply(results, curve_part, responses), settings, length(responses))
  }
  attributes(joined$curve) <- list(
    names = names(joined$curve), class = "data.frame",
    row.names = c(NA, -length(joined$curve$lambda))
  )
  joined
}

curve_part <- function(result, responses) {
  count <- length(responses)
  curve <- list(
    lambda = rep(result$lambda, count), error = result$error, se = result$se,
    df = rep(result$df, count), train_error = result$train_error
  )
  if (count > 1) curve$response <- rep(responses, each = length(result$lambda))
  part <- list(curve = curve, fold_errors = result$fold_errors)
  part$held_out <- result$held_out
  part
}

# Stacks the candidates, and brings each response's rows together.
join_parts <- function(parts, settings, responses) {
  gather <- function(...) lapply(parts, `[[`, c(...))
  sizes <- lengths(gather("curve", "lambda"))
  penalties <- rep(sizes / responses, each = responses)
  sorted <- order(rep(rep(seq_len(responses), length(sizes)), penalties))
  curve <- c(do.call(Map, c(list(c), gather("curve"))), lapply(settings, rep, sizes))
  joined <- parts[[1]]
  joined$curve <- lapply(curve, `[`, sorted)
  if (!is.null(joined$fold_errors)) {
    joined$fold_errors <- do.call(rbind, gather("fold_errors"))[sorted, , drop = FALSE]
  }
  if (!is.null(joined$held_out)) {
    predictions <- do.call(cbind, gather("held_out", "prediction"))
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
