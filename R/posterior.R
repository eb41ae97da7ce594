# The posterior covariance of the slopes, in units of sigma^2 / n, without forming it:
#
#   seen seen' + (prior prior' - penalised penalised') / lambda
#
# `seen` spans the directions that the data inform. The second part is the prior's variance in the
# others, and is left out if there are none or lambda is 0. `prior` is the diagonal `prior_scale`,
# with the rows `free_response` for the free columns.
#
# The directions that only our coding of factors leaves open are in neither part: every solution
# lies at right angles to them, whatever the data.

# With `sampling`, the covariance of the estimate over new draws of the noise instead.
posterior <- function(fit, sampling = FALSE) {
  check_has_posterior(fit)
  if (is_gaussian(fit)) least_squares_posterior(fit, sampling) else family_posterior(fit, sampling)
}

least_squares_posterior <- function(fit, sampling = FALSE) {
  threads <- thread_count(fit$threads)
  parts <- from_core(core_spectrum(fit$problem, fit$lambda, threads))
  parts <- c(parts, list(lambda = fit$lambda, intercept = fit$problem$intercept, threads = threads))
  is_penalised <- seq_along(parts$values) > parts$free
  precision <- parts$values + fit$lambda * is_penalised
  deviation <- if (sampling) sqrt(pmax(parts$values, 0)) / precision else 1 / sqrt(precision)
  coded <- coded_directions(fit, parts)
  directions <- without_directions(parts, coded)
  parts$seen <- directions * rep(deviation, each = nrow(directions))
  unseen <- sum(parts$prior_scale > 0) - (parts$rank - parts$free) - ncol(coded)
  if (unseen > 0 && fit$lambda > 0 && !sampling) {
    parts$penalised <- cbind(directions[, is_penalised, drop = FALSE], coded)
  }
  parts
}

# From slopes to the coordinates in which the prior is standard normal. Free columns have none.
in_prior_units <- function(posterior, slopes) {
  slopes / replace(posterior$prior_scale, posterior$prior_scale == 0, Inf)
}

# The coding's dependences as slopes, orthonormal in the prior's units.
coded_directions <- function(fit, posterior) {
  dependences <- coding_dependences(fit$inputs$blueprint)
  is_broken <- colSums(dependences[fit$problem$penalty_factor == Inf, , drop = FALSE] != 0) > 0
  if (all(is_broken)) return(dependences[, 0, drop = FALSE])
  qr <- qr(in_prior_units(posterior, dependences[, !is_broken, drop = FALSE]))
  basis <- qr.Q(qr)[, seq_len(qr$rank), drop = FALSE]
  slopes <- posterior$prior_scale * basis
  slopes[posterior$free_columns, ] <- posterior$free_response %*% basis
  slopes
}

without_directions <- function(posterior, unwanted) {
  if (ncol(unwanted) == 0) return(posterior$directions)
  directions <- posterior$directions
  threads <- posterior$threads
  overlap <- fast_product(
    t(in_prior_units(posterior, unwanted)), in_prior_units(posterior, directions), threads
  )
  directions - fast_product(unwanted, overlap, threads)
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
  basis <- in_prior_units(posterior, posterior$penalised)
  threads <- posterior$threads
  rest <- prior - fast_product(fast_product(prior, basis, threads), t(basis), threads)
  is_rounding <- rowSums(abs(rest)) <= 1e-14 * rowSums(abs(prior))
  rest * (!is_rounding) / sqrt(posterior$lambda)
}

# The variance of each row's prediction. Training rows have no part that the data did not see.
row_variances <- function(posterior, design, may_be_new) {
  seen <- if (is.null(posterior$level)) {
    posterior$intercept + row_squares(design, posterior$centre, posterior$seen, posterior$threads)
  } else {
    with_ones <- new_design(c(design$blocks, list(rep(1, design$rows))), design$rows)
    root <- rbind(posterior$seen, posterior$level)
    row_squares(with_ones, c(posterior$centre, 0), root, posterior$threads)
  }
  if (!may_be_new || is.null(posterior$penalised)) return(seen)
  seen + unseen_row_variances(posterior, design)
}

unseen_row_variances <- function(posterior, design) {
  columns <- length(posterior$centre)
  if (design$rows > columns) { # Then it is cheaper to project the slopes than the rows.
    root <- unseen_root(posterior, prior_root_of_slopes(posterior, seq_len(columns)))
    return(row_squares(design, posterior$centre, root, posterior$threads))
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

# The rows `chosen` of a square root of the covariance.
slope_root <- function(posterior, chosen) {
  seen <- posterior$seen[chosen, , drop = FALSE]
  if (is.null(posterior$penalised)) return(seen)
  cbind(seen, unseen_root(posterior, prior_root_of_slopes(posterior, chosen)))
}

# The intercept is the prediction at the origin: the mean, less a combination of the slopes.
coefficient_root <- function(posterior) {
  root <- slope_root(posterior, seq_along(posterior$centre))
  if (!posterior$intercept) return(root)
  if (is.null(posterior$level)) root <- cbind(numeric(nrow(root)), root)
  level <- posterior$level %||% 1
  rbind(c(level, numeric(ncol(root) - length(level))) - posterior$centre %*% root, root)
}

# `unit` is sigma over the root of n.
coefficient_covariance <- function(posterior, unit) {
  root <- coefficient_root(posterior)
  fast_product(unit * root, t(unit * root), posterior$threads)
}
