# The one-standard-error rule across degrees.

# The fields of a cross-validation that follow from its curve and its choices.
derived_choices <- function(cv) {
  list(
    best_1se = if (!is.null(cv$best[["degree"]])) simplest_choice(cv),
    lambda.min = cv$lambda_min, lambda.1se = cv$lambda_1se
  )
}

# The lowest degree at which every response comes within one se of its least error, and the largest
# penalties that do. Any other tuned parameter takes its best value among those that qualify.
simplest_choice <- function(cv) {
  error <- matrix(cv$curve$error, ncol = length(cv$lambda_min))
  least <- apply(error, 2, function(e) c(which.min(e), 1L)[1]) + nrow(error) * (col(error)[1, ] - 1)
  is_close <- error <= rep(cv$curve$error[least] + cv$curve$se[least], each = nrow(error))
  settings <- cv$curve[seq_len(nrow(error)), names(cv$best), drop = FALSE]
  candidates <- split(seq_len(nrow(error)), cumsum(!duplicated(settings)))
  first_close <- lapply(candidates, function(rows) {
    rows[apply(is_close[rows, , drop = FALSE], 2, match, x = TRUE)]
  })
  degree <- vapply(first_close, function(rows) max(settings$degree[rows]), 0)
  if (all(is.na(degree))) return(c(cv$best, list(lambda = cv$lambda_1se)))
  lowest <- which(degree == min(degree, na.rm = TRUE))
  results <- lapply(candidates[lowest], function(rows) list(error = error[rows, ]))
  rows <- first_close[[lowest[best_candidate(results, ncol(error))]]]
  lambda <- stats::setNames(cv$curve$lambda[rows], names(cv$lambda_min))
  c(as.list(settings[rows[1], , drop = FALSE]), list(lambda = lambda))
}
