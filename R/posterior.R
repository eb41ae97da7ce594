# The posterior covariance of the slopes, in units of sigma^2 / n, without forming it:
#
#   seen seen' + (prior prior' - penalised penalised') / lambda
#
# `seen` spans the directions that the data inform. The second part is the prior's variance in the
# others, and is left out if there are none or lambda is 0. `prior` is the diagonal `prior_scale`,
# with the rows `free_response` for the free columns.

posterior <- function(fit) {
  threads <- thread_count(fit$threads)
  parts <- from_core(core_spectrum(fit$problem, fit$lambda, threads))
  is_penalised <- seq_along(parts$values) > parts$free
  deviation <- 1 / sqrt(parts$values + fit$lambda * is_penalised)
  unseen <- fit$lambda > 0 && parts$rank < sum(parts$prior_scale > 0) + length(parts$free_columns)
  c(parts, list(
    seen = parts$directions * rep(deviation, each = nrow(parts$directions)),
    penalised = if (unseen) parts$directions[, is_penalised, drop = FALSE],
    lambda = fit$lambda, intercept = fit$problem$intercept, threads = threads
  ))
}

# (x - centre) %*% slopes, by the core.
centred_product <- function(design, centre, slopes, threads = thread_count(NULL)) {
  solution <- list(centre = centre, slopes = slopes, level = numeric(ncol(slopes)))
  from_core(core_predict_linear(design, solution, threads))
}

fast_tcrossprod <- function(a, threads) {
  centred_product(new_design(list(a), nrow(a)), numeric(ncol(a)), t(a), threads)
}

# What is left of the prior's variance, with rounding noise set to 0 before 1 / lambda inflates it.
unseen_variance <- function(total, seen, lambda) {
  ifelse(total - seen > 1e-11 * total, total - seen, 0) / lambda
}

# The variance of the prediction for each row. Training rows have no part that the data did not see.
row_variances <- function(posterior, design, may_be_new) {
  times <- function(rows, slopes) centred_product(rows, posterior$centre, slopes, posterior$threads)
  by_row_blocks(design, length(posterior$centre), function(rows) {
    variance <- posterior$intercept + rowSums(times(rows, posterior$seen)^2)
    if (!may_be_new || is.null(posterior$penalised)) return(variance)
    x <- dense_matrix(rows) - rep(posterior$centre, each = rows$rows)
    prior <- x * rep(posterior$prior_scale, each = rows$rows) +
      x[, posterior$free_columns, drop = FALSE] %*% posterior$free_response
    seen <- rowSums(times(rows, posterior$penalised)^2)
    variance + unseen_variance(rowSums(prior^2), seen, posterior$lambda)
  })
}

coefficient_sds <- function(posterior) {
  # Each slope is squared in a unit of its own, so that huge and tiny columns survive it.
  unit <- rowSums(abs(posterior$seen)) + posterior$prior_scale * !is.null(posterior$penalised)
  unit[unit == 0] <- 1
  variances <- rowSums((posterior$seen / unit)^2)
  if (!is.null(posterior$penalised)) {
    free <- posterior$free_columns
    total <- (posterior$prior_scale / unit)^2
    total[free] <- rowSums((posterior$free_response / unit[free])^2)
    seen <- rowSums((posterior$penalised / unit)^2)
    variances <- variances + unseen_variance(total, seen, posterior$lambda)
  }
  origin <- new_design(list(matrix(0, 1, length(unit))), 1L)
  c(if (posterior$intercept) sqrt(row_variances(posterior, origin, TRUE)), unit * sqrt(variances))
}

# `unit` is sigma over the root of n.
coefficient_covariance <- function(posterior, unit) {
  # The intercept is the prediction at the origin, so it is one more combination of the slopes.
  with_intercept <- function(x) if (posterior$intercept) rbind(-posterior$centre %*% x, x) else x
  outer_square <- function(x) fast_tcrossprod(unit * with_intercept(x), posterior$threads)
  covariance <- outer_square(posterior$seen)
  if (posterior$intercept) covariance[1, 1] <- covariance[1, 1] + unit^2
  if (is.null(posterior$penalised)) return(covariance)
  prior <- diag(posterior$prior_scale, length(posterior$prior_scale))
  prior[posterior$free_columns, ] <- posterior$free_response
  total <- outer_square(prior)
  unseen <- total - outer_square(posterior$penalised)
  unseen[abs(unseen) <= 1e-11 * tcrossprod(sqrt(diag(total)))] <- 0
  covariance + unseen / posterior$lambda
}
