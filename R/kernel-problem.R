# Rows drawn at random, or all of them if there are no more than were asked for.
choose_landmarks <- function(landmarks, kernel, inputs) {
  count <- check_count(landmarks, "landmarks")
  if (is.null(kernel) || "precomputed" %in% kernel_kinds(check_kernel(kernel))) {
    fail(c(
      "{.arg landmarks} approximates a kernel that ridgecv evaluates, and there is none.",
      i = "Add a {.arg kernel} such as {.code kernel_rbf()}, or leave {.arg landmarks} out."
    ))
  }
  present <- present_rows(inputs$weights) %||% seq_len(inputs$design$rows)
  if (count >= length(present)) present else present[sort(sample.int(length(present), count))]
}

# Adds a kernel to a problem, in the core's form.
with_kernel <- function(problem, kernel, inputs) {
  problem$kernel <- list()
  threads_within_memory(problem, 1L)
  kinds <- kernel_kinds(kernel)
  present <- present_rows(problem$weights) %||% seq_len(problem$design$rows)
  delayedAssign("points", kernel_points(problem, inputs, present))
  if ("precomputed" %in% kinds) {
    if (is.null(inputs$blueprint$matrix_width) || !is.null(inputs$blueprint$monomials)) {
      fail("A precomputed kernel needs {.arg x} to be the kernel matrix, with no formula or
            degree.")
    }
    gram <- finite_points(problem$design, "x", inputs$blueprint$names)
    check_mercer(if (nrow(gram) == ncol(gram)) gram[present, present, drop = FALSE] else gram)
    return(problem)
  }
  kernel <- with_default_gamma(kernel, points, problem$weights[present])
  problem$kernel <- kernel_terms(kernel, inputs$blueprint$names)
  if ("custom" %in% kinds) {
    used <- points[match(problem$landmarks %||% present, present), , drop = FALSE]
    check_mercer(from_core(core_kernel_matrix(problem$kernel, used, used, thread_count(NULL))))
  }
  problem
}

check_mercer <- function(gram) {
  check <- mercer_check(gram)
  if (!check$symmetric) fail_indefinite("It is not symmetric.")
  if (!check$valid) {
    fail_indefinite(paste0("Its least eigenvalue is ", signif(check$min_eigenvalue, 3), "."))
  }
}

# The present rows as the kernel sees them when all are in training.
kernel_points <- function(problem, inputs, present) {
  x <- dense_matrix(design_rows(problem$design, present))
  if (!all(is.finite(x))) {
    bad <- which(!is.finite(x), arr.ind = TRUE)[1, ]
    fail_not_finite(inputs, present[bad[1]], bad[2])
  }
  for (j in which(problem$standardize)) {
    column <- if (problem$intercept) deviations(x[, j], problem$weights[present]) else x[, j]
    size <- root_mean_square(column, problem$weights[present])
    x[, j] <- if (size > .Machine$double.eps * abs(x[1, j])) column / size else 0
  }
  x
}

weighted_mean <- function(x, weights) {
  if (is.null(weights)) mean(x) else sum(weights * x) / sum(weights)
}

deviations <- function(x, weights) x - weighted_mean(x, weights)

root_mean_square <- function(x, weights) {
  column_norms(cbind(x), weights)[[1]] / sqrt(if (is.null(weights)) length(x) else sum(weights))
}

with_default_gamma <- function(kernel, points, weights) {
  for (b in seq_along(kernel$basics)) {
    if (!anyNA(kernel$basics[[b]]$parameters$gamma)) next
    spreads <- apply(points, 2, function(x) root_mean_square(deviations(x, weights), weights))
    size <- sum(if (kernel$basics[[b]]$kind == "rbf") spreads^2 else spreads)
    kernel$basics[[b]]$parameters$gamma <- if (size > 0) 1 / size else 1
  }
  kernel
}

kernel_terms <- function(kernel, columns) {
  basics <- lapply(kernel$basics, function(basic) {
    switch(basic$kind,
      linear = list(kind = "poly", degree = 1L, scale = 1, offset = 0),
      custom = list(kind = "custom", f = basic$f, columns = columns),
      c(basic["kind"], basic$parameters)
    )
  })
  Map(function(coefficient, product) {
    list(coefficient = coefficient, factors = basics[product])
  }, kernel$coefficients, kernel$products)
}

has_custom_kernel <- function(problem) {
  factors <- unlist(lapply(problem$kernel, `[[`, "factors"), recursive = FALSE)
  any(vapply(factors, `[[`, "", "kind") == "custom")
}

# The core calls this, on the main thread.
evaluate_custom_kernel <- function(basic, x, z) {
  colnames(x) <- colnames(z) <- basic$columns
  values <- basic$f(x, z)
  if (!is.numeric(values) || NROW(values) != nrow(x) || NCOL(values) != nrow(z)) {
    fail(c(
      "A custom kernel must return a {nrow(x)} by {nrow(z)} matrix here, not {describe(values)}.",
      i = "It gets two matrices of rows, as in {.code function(x, z) x %*% t(z)}."
    ))
  }
  # Missing values in `newdata` stay missing.
  if (!all(is.finite(values)) && all(is.finite(x))) {
    fail("A custom kernel must return finite numbers, not {values[!is.finite(values)][1]}.")
  }
  matrix(as.double(values), nrow(x))
}

# A kernel matrix holds 16 digits of its largest entry, and no method recovers what lies below.
caution_rounding <- function(consequence) {
  caution(c(
    paste0("Rounding hides the finest features of this kernel matrix, so ", consequence, "."),
    i = "Standardise the columns, or use a larger {.arg lambda}. For a polynomial, {.arg degree}
         has no such limit."
  ))
}

warn_if_unresolved <- function(lambda, noise) {
  if (any(lambda > 0 & lambda < 1e3 * noise)) {
    caution_rounding(paste("results for penalties under", signif(1e3 * noise, 2), "may be wrong"))
  }
}

# The default grid follows the features that are left. Raw columns can make the kernel's values so
# large that those lost are not fine ones.
warn_if_grid_unresolved <- function(fit, noise) {
  if (noise > 1e-8 && !all(fit$problem$standardize)) {
    caution_rounding("the grid may stop short of the best penalty")
  }
}
