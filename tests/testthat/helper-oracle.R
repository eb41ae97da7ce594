# The slow, obvious reference: the objective's definition, one refit at a time, in base R.

pseudo_inverse <- function(a) {
  if (ncol(a) == 0) return(t(a))
  s <- svd(a)
  kept <- s$d > 1e-11 * s$d[1]
  s$v[, kept, drop = FALSE] %*% (t(s$u[, kept, drop = FALSE]) / s$d[kept])
}

oracle_centre <- function(x, w, intercept) colSums(w * x) / sum(w) * intercept

oracle_spread <- function(x, w, intercept) {
  spread <- sqrt(colSums(w * sweep(x, 2, oracle_centre(x, w, intercept))^2) / sum(w))
  if (intercept) spread[apply(x[w > 0, , drop = FALSE], 2, function(v) all(v == v[1]))] <- 0
  spread
}

# Returns the coefficients (intercept first, 0 if there is none), with df as an attribute.
oracle_fit <- function(x, y, lambda, weights = NULL, intercept = TRUE, standardize = TRUE,
                       penalty_factor = NULL, scales = NULL) {
  x <- as.matrix(x)
  w <- if (is.null(weights)) rep(1, nrow(x)) else weights
  p <- if (is.null(penalty_factor)) rep(1, ncol(x)) else penalty_factor
  spread <- oracle_spread(x, w, intercept)
  s <- ifelse(rep_len(standardize, ncol(x)), if (is.null(scales)) spread else scales, 1)
  centre <- oracle_centre(x, w, intercept)
  y_centre <- sum(w * y) / sum(w) * intercept
  root <- sqrt(w / sum(w))
  divisor <- s * ifelse(p > 0, sqrt(p), 1)
  z <- root * sweep(sweep(x, 2, centre), 2, divisor, "/")
  target <- root * (y - y_centre)

  free <- spread > 0 & p == 0
  shrunk <- spread > 0 & p > 0 & p < Inf
  to_free <- pseudo_inverse(z[, free, drop = FALSE])
  unexplained <- function(a) a - z[, free, drop = FALSE] %*% (to_free %*% a)
  theta <- numeric(ncol(x))
  df <- round(sum(diag(to_free %*% z[, free, drop = FALSE])))
  if (any(shrunk)) {
    svd <- svd(unexplained(z[, shrunk, drop = FALSE]))
    d <- svd$d * (svd$d > 1e-11 * max(abs(z[, shrunk])))
    gain <- ifelse(d > 0, d / (d^2 + lambda), 0)
    theta[shrunk] <- svd$v %*% (gain * crossprod(svd$u, unexplained(target)))
    df <- df + sum(d * gain)
  }
  theta[free] <- to_free %*% (target - z[, shrunk, drop = FALSE] %*% theta[shrunk])
  theta <- ifelse(free | shrunk, theta / divisor, 0)
  structure(c(y_centre - sum(centre * theta), theta), df = df)
}

oracle_coef <- function(x, y, lambda, intercept = TRUE, ...) {
  coefficients <- as.vector(oracle_fit(x, y, lambda, intercept = intercept, ...))
  if (intercept) coefficients else coefficients[-1]
}

# `gram` is a function of two matrices of rows.
oracle_kernel_predict <- function(x, y, new, lambda, gram, weights = NULL, intercept = TRUE,
                                  standardize = TRUE, scaled_on = NULL, is_level = FALSE) {
  w <- if (is.null(weights)) rep(1, nrow(x)) else weights
  on <- if (is.null(scaled_on)) list(x, w) else scaled_on
  centre <- oracle_centre(on[[1]], on[[2]], intercept) * standardize
  spread <- oracle_spread(on[[1]], on[[2]], intercept)
  spread[spread == 0] <- Inf # A constant column drops out.
  spread[!standardize] <- 1
  spread[is_level & colSums(on[[2]] * on[[1]]) == 0] <- Inf # So does a level that was not seen.
  x <- scale(x, centre, spread)
  new <- scale(new, centre, spread)
  x <- x[w > 0, , drop = FALSE]
  system <- gram(x, x) + diag(lambda * sum(w) / w[w > 0], nrow(x))
  if (!intercept) return(drop(gram(new, x) %*% solve(system, y[w > 0])))
  solution <- solve(rbind(cbind(system, 1), c(rep(1, nrow(x)), 0)), c(y[w > 0], 0))
  drop(cbind(gram(new, x), 1) %*% solution)
}

oracle_predict <- function(x, y, new, lambda, gram = NULL, scaled_on = NULL, intercept = TRUE,
                           ...) {
  if (!is.null(gram)) {
    return(oracle_kernel_predict(
      x, y, new, lambda, gram,
      intercept = intercept, scaled_on = scaled_on, ...
    ))
  }
  scales <- if (!is.null(scaled_on)) oracle_spread(scaled_on[[1]], scaled_on[[2]], intercept)
  drop(cbind(1, new) %*% oracle_fit(x, y, lambda, intercept = intercept, scales = scales, ...))
}

squared_loss <- function(y, prediction) (y - prediction)^2

label_splits <- function(labels) {
  lapply(sort(unique(labels)), function(k) {
    list(train = which(labels != k), test = which(labels == k))
  })
}

# The curve over falling penalties: `error`, `se` and `fold_errors`. `shared_scales` is the rule of
# the closed-form leave-one-out.
oracle_cv <- function(x, y, lambda, splits, weights = NULL, loss = squared_loss,
                      shared_scales = FALSE, ...) {
  x <- as.matrix(x)
  w <- if (is.null(weights)) rep(1, nrow(x)) else weights
  splits <- Filter(function(split) any(w[split$test] > 0), splits)
  errors <- vapply(splits, function(split) {
    vapply(sort(lambda, decreasing = TRUE), function(l) {
      prediction <- oracle_predict(
        x[split$train, , drop = FALSE], y[split$train], x[split$test, , drop = FALSE], l,
        weights = w[split$train], scaled_on = if (shared_scales) list(x, w), ...
      )
      stats::weighted.mean(loss(y[split$test], prediction), w[split$test])
    }, 0)
  }, numeric(length(lambda)))
  errors <- matrix(errors, length(lambda))
  shares <- vapply(splits, function(split) mean(w[split$test][w[split$test] > 0]), 0)
  list(
    error = drop(errors %*% shares) / sum(shares), fold_errors = errors,
    se = apply(errors, 1, stats::sd) / sqrt(ncol(errors))
  )
}

oracle_loo <- function(x, y, lambda, ...) {
  oracle_cv(x, y, lambda, label_splits(seq_along(y)), shared_scales = TRUE, ...)
}

# Those of X'X that are not 0, for standardised columns.
oracle_eigenvalues <- function(x) {
  spread <- oracle_spread(x, rep(1, nrow(x)), TRUE)
  values <- svd(scale(x[, spread > 0, drop = FALSE], TRUE, spread[spread > 0]))$d^2
  values[values > 1e-12 * values[1]]
}

# glmnet's ridge, run until it has all its digits. Version 5 moved those settings into `control`.
converged_glmnet <- function(...) {
  tight <- list(thresh = 1e-22, maxit = 1e7)
  if ("control" %in% names(formals(glmnet::glmnet))) tight <- list(control = tight)
  do.call(glmnet::glmnet, c(list(..., alpha = 0), tight))
}
