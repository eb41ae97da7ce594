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

# Stock R's %*% is slow on large matrices.
fast_product <- function(a, b, threads) {
  centred_product(new_design(list(a), nrow(a)), numeric(ncol(a)), b, threads)
}

# Each row of `combinations` is a combination of the slopes; this is the same of the prior's root.
prior_root <- function(posterior, combinations) {
  combinations * rep(posterior$prior_scale, each = nrow(combinations)) +
    combinations[, posterior$free_columns, drop = FALSE] %*% posterior$free_response
}

# The same for the slopes `chosen`, one to a row.
prior_root_of_slopes <- function(posterior, chosen) {
  identity <- matrix(0, length(chosen), length(posterior$centre))
  prior_root(posterior, replace(identity, cbind(seq_along(chosen), chosen), 1))
}

# What is left of the rows of `prior` outside the directions that the data inform. Subtracting
# before squaring keeps the digits of a small remainder, which 1 / lambda then inflates.
unseen_root <- function(posterior, prior) {
  scale <- posterior$prior_scale
  basis <- posterior$penalised / replace(scale, scale == 0, Inf)
  threads <- posterior$threads
  rest <- prior - fast_product(fast_product(prior, basis, threads), t(basis), threads)
  is_rounding <- rowSums(abs(rest)) <= 1e-14 * rowSums(abs(prior))
  rest * (!is_rounding) / sqrt(posterior$lambda)
}

# The variance of each row's prediction. Training rows have no part that the data did not see.
row_variances <- function(posterior, design, may_be_new) {
  seen <- from_core(core_row_squares(design, posterior$centre, posterior$seen, posterior$threads))
  if (!may_be_new || is.null(posterior$penalised)) return(posterior$intercept + seen)
  posterior$intercept + seen + unseen_row_variances(posterior, design)
}

unseen_row_variances <- function(posterior, design) {
  columns <- length(posterior$centre)
  if (design$rows > columns) { # Then it is cheaper to project the slopes than the rows.
    root <- unseen_root(posterior, prior_root_of_slopes(posterior, seq_len(columns)))
    return(from_core(core_row_squares(design, posterior$centre, root, posterior$threads)))
  }
  x <- dense_matrix(design) - rep(posterior$centre, each = design$rows)
  rowSums(unseen_root(posterior, prior_root(posterior, x))^2)
}

coefficient_sds <- function(posterior) {
  # Each slope is squared in a unit of its own, so that huge and tiny columns survive it.
  unit <- rowSums(abs(posterior$seen)) + posterior$prior_scale * !is.null(posterior$penalised)
  unit[unit == 0] <- 1
  variances <- rowSums((posterior$seen / unit)^2)
  if (!is.null(posterior$penalised)) variances <- variances + unseen_variances(posterior, unit)
  origin <- new_design(list(matrix(0, 1, length(unit))), 1L)
  c(if (posterior$intercept) sqrt(row_variances(posterior, origin, TRUE)), unit * sqrt(variances))
}

# A difference of squares is cheap, and serves the slopes for which it does not cancel.
unseen_variances <- function(posterior, unit) {
  total <- (posterior$prior_scale / unit)^2
  left <- total - rowSums((posterior$penalised / unit)^2)
  doubtful <- union(posterior$free_columns, which(left < 1e-3 * total))
  root <- unseen_root(posterior, prior_root_of_slopes(posterior, doubtful) / unit[doubtful])
  replace(left / posterior$lambda, doubtful, rowSums(root^2))
}

# `unit` is sigma over the root of n.
coefficient_covariance <- function(posterior, unit) {
  root <- posterior$seen
  if (!is.null(posterior$penalised)) {
    prior <- prior_root_of_slopes(posterior, seq_len(nrow(root)))
    root <- cbind(root, unseen_root(posterior, prior))
  }
  # The intercept is the prediction at the origin: the mean, less a combination of the slopes.
  if (posterior$intercept) {
    root <- cbind(c(1, numeric(nrow(root))), rbind(-posterior$centre %*% root, root))
  }
  fast_product(unit * root, t(unit * root), posterior$threads)
}
