# The slow, obvious reference for classes and counts: damped Newton on the whole Hessian.

oracle_means <- function(eta, family) {
  switch(family,
    binomial = plogis(eta), poisson = exp(eta),
    multinomial = exp(eta - apply(eta, 1, max)) / rowSums(exp(eta - apply(eta, 1, max)))
  )
}

# `y` is a matrix: 0/1, counts, or an indicator for each class.
oracle_deviances <- function(y, eta, family) {
  switch(family,
    binomial = -2 * rowSums(plogis((2 * y - 1) * eta, log.p = TRUE)),
    poisson = 2 * rowSums(ifelse(y > 0, y * (log(y) - eta), 0) - y + exp(eta)),
    multinomial = -2 * log(rowSums(y * oracle_means(eta, family)))
  )
}

oracle_response <- function(y, family) {
  if (family == "multinomial") indicators(droplevels(y)) else cbind(as.double(y) - is.factor(y))
}

# Returns terms by classes, with the intercept first (0 if there is none). Its attributes are `df`,
# and the posterior `covariance` times n.
oracle_glm <- function(x, y, lambda, family, weights = NULL, intercept = TRUE, standardize = TRUE,
                       penalty_factor = NULL, offset = NULL, scales = NULL) {
  x <- as.matrix(x)
  y <- oracle_response(y, family)
  w <- (weights %||% rep(1, nrow(x))) / sum(weights %||% nrow(x))
  p <- penalty_factor %||% rep(1, ncol(x))
  spread <- oracle_spread(x, w, intercept)
  used <- c(intercept, spread > 0 & p < Inf)
  s <- if (standardize) scales %||% spread else 1
  z <- cbind(1, x)[, used, drop = FALSE]
  penalty <- rep(c(0, lambda * p * s^2)[used], ncol(y))
  link <- function(b) z %*% matrix(b, ncol(z)) + (offset %||% 0)
  objective <- function(b) sum(w * oracle_deviances(y, link(b), family)) + sum(penalty * b^2)
  # A multinomial's coefficients sum to 0 over the classes.
  fixed <- (family == "multinomial") * matrix(1 / ncol(y), ncol(y), ncol(y)) %x% diag(ncol(z))
  b <- numeric(length(penalty))
  for (iteration in 1:200) {
    mu <- oracle_means(link(b), family)
    information <- oracle_information(z, w, mu, family)
    hessian <- information + diag(penalty, length(b)) + fixed
    inverse <- (diag(length(b)) - fixed) %*% solve(hessian, tol = 0)
    step <- drop(inverse %*% (as.vector(crossprod(z, w * (mu - y))) + penalty * b))
    while (!isTRUE(objective(b - step) <= objective(b) * (1 + 1e-9))) step <- step / 2
    b <- b - step
    if (max(abs(step)) < 1e-11 * max(abs(b))) break
  }
  all <- matrix(0, length(used), ncol(y))
  all[used, ] <- b
  df <- sum(inverse * information) - intercept * max(ncol(y) - 1, 1)
  structure(all, df = df, covariance = inverse)
}

oracle_information <- function(z, w, mu, family) {
  block <- function(a, b) {
    variance <- if (family == "poisson") mu[, 1] else mu[, a] * ((a == b) - mu[, b])
    crossprod(z, w * variance * z)
  }
  classes <- seq_len(ncol(mu))
  do.call(rbind, lapply(classes, function(a) do.call(cbind, lapply(classes, block, a = a))))
}

# Each fold's mean deviance, as penalties by folds.
oracle_glm_folds <- function(x, y, lambda, labels, family, weights = NULL, offset = NULL, ...) {
  x <- as.matrix(x)
  w <- weights %||% rep(1, nrow(x))
  vapply(sort(unique(labels)), function(fold) {
    test <- labels == fold
    vapply(lambda, function(one) {
      b <- oracle_glm(x, y, one, family, w * !test, offset = offset, ...)
      eta <- cbind(1, x) %*% b + (offset %||% 0)
      weighted.mean(oracle_deviances(oracle_response(y, family), eta, family)[test], w[test])
    }, 0)
  }, lambda)
}

all_families <- c("binomial", "poisson", "multinomial")

draw_response <- function(x, family, strength = 1) {
  signal <- function() {
    values <- as.vector(x %*% rnorm(ncol(x)))
    strength * (values - mean(values)) / sd(values)
  }
  switch(family,
    binomial = factor(rbinom(nrow(x), 1, plogis(signal())), 0:1, c("no", "yes")),
    poisson = rpois(nrow(x), exp(0.5 + signal() / 2)),
    multinomial = factor(max.col(replicate(3, signal() - log(rexp(nrow(x))))), 1:3, letters[1:3])
  )
}

# The fit, its df, and every fold, against the oracle.
expect_family_matches <- function(x, y, lambda, family, options = list(), route = NULL) {
  labels <- rep_len(1:3, length(y))[rank(as.integer(y), ties.method = "first")]
  cv <- with_options(ridge_cv, options, x, y, lambda, labels, family = family)
  expected <- with_options(oracle_glm_folds, options, x, y, lambda, labels, family)
  expect_digits(cv$fold_errors, as.vector(expected), 8)
  if (!is.null(route)) expect_named(cv$routes, route)
  for (l in seq_along(lambda)) {
    b <- with_options(oracle_glm, options, x, y, lambda[l], family)
    expect_close(coef(cv, lambda = lambda[l]), if (isFALSE(options$intercept)) b[-1, ] else b)
    tolerance <- if (cv$df_estimated) 0.15 else 1e-6
    expect_equal(cv$curve$df[l], attr(b, "df"), tolerance = tolerance)
  }
}
