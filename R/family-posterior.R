# The posterior for classes and counts, by Laplace's approximation: the inverse of the penalised
# Hessian, in units of 1 / n. It is found in the directions of least squares' posterior, which has
# dealt with the rank and with the coding of factors.

# As posterior(), for one class of a multinomial. `level` is the intercept's row of `seen`.
family_posterior <- function(fit, sampling) {
  parts <- joint_posterior(with_all_classes(fit), sampling)
  c(parts$outputs[[fit[["class"]] %||% 1]], parts$shared)
}

# The `level` and `seen` of each of the `outputs`, as roots of one joint covariance.
joint_posterior <- function(fit, sampling) {
  shared <- least_squares_posterior(fit)
  seen <- shared$seen
  basis <- rbind(c(shared$intercept, numeric(ncol(seen))), cbind(numeric(nrow(seen)), seen))
  contrasts <- output_contrasts(fit)
  information <- fisher_information(fit, shared, contrasts)
  prior <- in_prior_units(shared, basis[-1, , drop = FALSE])
  penalty <- diag(ncol(contrasts)) %x% (fit$lambda * fast_product(t(prior), prior, shared$threads))
  root <- symmetric_root(information + penalty, -1)
  if (sampling) root <- tcrossprod(root) %*% symmetric_root(information, 1)
  outputs <- lapply(seq_len(nrow(contrasts)), function(k) {
    own <- fast_product(t(contrasts[k, ]) %x% basis, root, shared$threads)
    list(level = own[1, ], seen = own[-1, , drop = FALSE])
  })
  shared$seen <- NULL
  if (sampling) shared$penalised <- NULL
  shared$lambda <- fit$lambda * nrow(contrasts) / ncol(contrasts) # The classes' priors sum to 0.
  list(outputs = outputs, shared = shared)
}

# Outputs by linear predictors, orthonormal.
output_contrasts <- function(fit) {
  if (!is_multinomial(fit)) return(matrix(1))
  apply(unname(stats::contr.helmert(output_count(fit))), 2, function(x) x / sqrt(sum(x^2)))
}

# R with R R' = x^power. Directions of no length have eigenvalues of 0, and any root will do.
symmetric_root <- function(x, power) {
  parts <- eigen(x, symmetric = TRUE)
  values <- pmax(parts$values, .Machine$double.eps * parts$values[1])
  parts$vectors * rep(values^(power / 2), each = nrow(x))
}

# The mean over the rows, for the intercept and the directions of each linear predictor in turn.
fisher_information <- function(fit, posterior, contrasts) {
  side <- ncol(posterior$seen) + 1
  width <- ncol(contrasts)
  check_memory(48 * (side * width)^2, "The Hessian", "Use fewer columns or classes.")
  family <- fit$problem$family
  shares <- row_counts(fit) / nobs(fit)
  eta <- training_link(fit)
  total <- matrix(0, side * width, side * width)
  present <- which(shares > 0)
  for (rows in split(present, seq_along(present) %/% 4096)) {
    design <- design_rows(fit$problem$design, rows)
    x <- centred_product(design, posterior$centre, posterior$seen, posterior$threads)
    x <- cbind(posterior$intercept, x)
    curvature <- row_curvatures(eta[rows, , drop = FALSE], family, contrasts)
    total <- total + do.call(rbind, lapply(seq_len(width), function(a) {
      weighted <- lapply(seq_len(width), function(b) shares[rows] * curvature(a, b) * x)
      fast_product(t(x), do.call(cbind, weighted), posterior$threads)
    }))
  }
  total
}

# A function that gives each row's second derivative in two linear predictors.
row_curvatures <- function(eta, family, contrasts) {
  if (family$name != "multinomial") return(function(a, b) response_variance(eta[, 1], family))
  p <- inverse_link(eta, family)
  deviations <- function(a) outer(-drop(p %*% contrasts[, a]), contrasts[, a], "+")
  function(a, b) rowSums(p * deviations(a) * deviations(b))
}

# Of every term for the first class, then for the second.
multinomial_covariance <- function(fit, sampling) {
  parts <- joint_posterior(fit, sampling)
  shared <- parts$shared
  unit <- 1 / sqrt(nobs(fit))
  seen <- do.call(rbind, lapply(parts$outputs, function(own) {
    coefficient_root(c(own, shared[c("centre", "intercept")]))
  }))
  covariance <- fast_product(unit * seen, t(unit * seen), shared$threads)
  if (is.null(shared$penalised)) return(covariance)
  none <- list(level = 0, seen = matrix(0, length(shared$centre), 1))
  classes <- length(parts$outputs)
  correlations <- (classes * diag(classes) - 1) / (classes - 1)
  covariance + correlations %x% coefficient_covariance(c(none, shared), unit)
}
