# The best candidate and penalties, and where they stand in the curve.

best_candidate <- function(results, responses) {
  if (length(results) == 1) return(1L)
  least <- vapply(results, function(result) {
    apply(matrix(result$error, ncol = responses), 2, min)
  }, numeric(responses))
  if (responses == 1) return(which.min(least))
  best <- apply(least, 1, min)
  which.min(colMeans((least - best) / (abs(best) + (best == 0))))
}

# The penalties fall, so the first that is close enough is the largest.
choose_penalties <- function(result, responses) {
  lambda <- result$lambda
  lambda_min <- lambda_1se <- lambda[result$best]
  for (r in seq_along(responses)) {
    own <- (r - 1L) * length(lambda) + seq_along(lambda)
    best <- own[result$best[r]]
    lambda_1se[r] <- lambda[match(TRUE, result$error[own] <= result$error[best] + result$se[best])]
  }
  if (length(responses) > 1) names(lambda_min) <- names(lambda_1se) <- responses
  list(lambda_min = lambda_min, lambda_1se = lambda_1se)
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
