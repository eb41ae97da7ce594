# The slow reference for bounds: the best feasible minimum of every face of the box. It returns the
# intercept and slopes, with their df.
oracle_bounded <- function(x, y, lambda, lower = -Inf, upper = Inf, weights = rep(1, nrow(x)),
                           intercept = TRUE, standardize = TRUE, penalty_factor = 1, target = 0) {
  p <- ncol(x)
  lower <- rep_len(lower, p)
  upper <- rep_len(upper, p)
  share <- weights / sum(weights)
  centre <- intercept * colSums(share * x)
  level <- intercept * sum(share * y)
  z <- sqrt(share) * sweep(x, 2, centre)
  roots <- sqrt(lambda * penalty_factor) * if (standardize) sqrt(colSums(z^2)) else 1
  a <- rbind(z, diag(roots, p))
  b <- c(sqrt(share) * (y - level), rep_len(roots * target, p))
  choices <- Map(function(l, u) c(NA, unique(Filter(is.finite, c(l, u)))), lower, upper)
  faces <- as.matrix(expand.grid(choices))
  best <- list(value = Inf)
  for (k in seq_len(nrow(faces))) {
    slopes <- as.numeric(faces[k, ])
    free <- is.na(slopes)
    qr <- qr(a[, free, drop = FALSE], tol = 1e-15)
    slopes[free] <- qr.coef(qr, b - a[, !free, drop = FALSE] %*% slopes[!free])
    value <- sum((b - a %*% slopes)^2)
    if (isTRUE(all(slopes >= lower & slopes <= upper) && value < best$value)) {
      df <- if (any(free)) sum(qr.Q(qr)[seq_len(nrow(x)), ]^2) else 0
      best <- list(value = value, slopes = slopes, df = df)
    }
  }
  structure(c(if (intercept) level - sum(centre * best$slopes), best$slopes), df = best$df)
}

# How far a fit with an intercept and standardised columns is from the Karush-Kuhn-Tucker
# conditions, per SD of each column. This certifies a minimum where there are too many faces to try.
kkt_gap <- function(fit, x, y, lower = -Inf, upper = Inf, weights = rep(1, nrow(x)),
                    penalty_factor = 1, target = 0) {
  x <- as.matrix(x)
  share <- weights / sum(weights)
  z <- sweep(x, 2, colSums(share * x))
  sd <- sqrt(colSums(share * z^2))
  slopes <- coef(fit)[-1]
  if (any(slopes < lower | slopes > upper)) return(Inf)
  residuals <- share * (y - fitted(fit))
  pull <- colSums(z * residuals) / sd - fit$lambda * penalty_factor * sd * (slopes - target)
  max(abs(sum(residuals)), pull[slopes < upper & sd > 0], -pull[slopes > lower & sd > 0])
}

# Correlated columns in uneven units, with effects of both signs.
signed_data <- function(n, p, seed = 1) {
  withr::local_seed(seed)
  x <- matrix(rnorm(n * p), n) + rnorm(n)
  signal <- drop(x %*% rnorm(p)) / sqrt(p)
  x <- sweep(x + 1, 2, rep_len(c(1, 0.3, 4), p), "*")
  colnames(x) <- paste0("x", seq_len(p))
  list(
    x = x, y = 2 + signal + rnorm(n, sd = 0.5), weights = runif(n, 0.2, 2), offset = rnorm(n) / 3,
    class = rbinom(n, 1, plogis(2 * signal)), count = rpois(n, exp(signal / 2)),
    folds = rep_len(1:4, n)
  )
}

# Each fold's mean loss, from refits by `predict_from(train, test)`.
refitted_errors <- function(folds, y, predict_from, loss = function(y, mu) (y - mu)^2) {
  vapply(sort(unique(folds)), function(k) {
    mean(loss(y[folds == k], predict_from(folds != k, folds == k)))
  }, 0)
}

expect_best_face <- function(x, y, lambda, ..., tolerance = 1e-9) {
  fit <- ridge_fit(x, y, lambda, ...)
  for (l in seq_along(lambda)) {
    truth <- oracle_bounded(x, y, lambda[l], ...)
    expect_equal(unname(as.matrix(coef(fit))[, l]), c(truth), tolerance = tolerance)
    expect_equal(fit$df[l], attr(truth, "df"), tolerance = 1e-7)
  }
}
