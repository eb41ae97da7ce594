# Rows drawn at random, or all of them if there are no more than were asked for.
choose_landmarks <- function(landmarks, kernel, inputs) {
  count <- check_count(landmarks, "landmarks")
  if (is.null(kernel) || is_precomputed(check_kernel(kernel))) {
    fail(c(
      "{.arg landmarks} approximates a kernel that ridgecv evaluates, and there is none.",
      i = "Add a {.arg kernel} such as {.code kernel_rbf()}, or leave {.arg landmarks} out."
    ))
  }
  present <- present_among(inputs$weights, inputs$design$rows)
  if (count >= length(present)) present else present[sort(sample.int(length(present), count))]
}

# Adds a kernel to a problem, in the core's form.
with_kernel <- function(problem, kernel, inputs) {
  present <- present_among(problem$weights, problem$design$rows)
  delayedAssign("points", kernel_points(problem, inputs, present))
  if (is_precomputed(kernel)) {
    problem$kernel <- list() # It has no terms.
    if (is.null(inputs$blueprint$matrix_width) || !is.null(inputs$blueprint$monomials)) {
      fail("A precomputed kernel needs {.arg x} to be the kernel matrix, with no formula or
            degree.")
    }
    return(with_mercer_floor(problem, length(present), inputs$threads, {
      gram <- finite_points(problem$design, "x", inputs$blueprint$names)
      if (nrow(gram) == ncol(gram)) gram[present, present, drop = FALSE] else gram
    }))
  }
  kernel <- with_default_gamma(kernel, points, problem$weights[present])
  problem$kernel <- kernel_terms(kernel, inputs$blueprint$names)
  if (!has_custom_kernel(problem)) return(problem)
  lent <- intersect(c("design", "y", "weights", "offset"), names(problem))
  problem[lent] <- out_of_reach(problem[lent], problem)
  used <- points[match(problem$landmarks %||% present, present), , drop = FALSE]
  with_mercer_floor(problem, nrow(used), inputs$threads, {
    from_core(core_kernel_matrix(problem$kernel, used, used, 1L))
  })
}

# Refuses what is no kernel. One that is indefinite only as far as rounding to four digits would
# make it is served at the penalties that dwarf that. `gram` is evaluated only if it fits in memory.
with_mercer_floor <- function(problem, rows, threads, gram) {
  if (!has_memory(24 * rows^2)) fail_kernel_memory(24 * rows^2, rows)
  check <- mercer_check(gram, threads)
  if (!check$symmetric) fail_indefinite("It is not symmetric.")
  if (check$valid) return(problem)
  if (check$min_eigenvalue < -1e-4 * sqrt(rows) * max(abs(gram))) {
    fail_indefinite(paste0("Its least eigenvalue is ", signif(check$min_eigenvalue, 3), "."))
  }
  weights <- problem$weights %||% rep(1, rows)
  problem$least_lambda <- -100 * check$min_eigenvalue * max(weights) / sum(weights)
  problem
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

# 1 over the sum of the columns' SDs to the kernel's `distance_power`. Where that is beyond R's
# numbers, the core measures distances in a `unit` that brings it back.
with_default_gamma <- function(kernel, points, weights) {
  for (b in seq_along(kernel$basics)) {
    basic <- kernel$basics[[b]]
    if (!anyNA(basic$parameters$gamma)) next
    spreads <- apply(points, 2, function(x) root_mean_square(deviations(x, weights), weights))
    largest <- max(spreads, 0)
    if (largest > 0 && abs(log10(largest)) > 100) basic$parameters$unit <- 2^-round(log2(largest))
    size <- sum((spreads * (basic$parameters$unit %||% 1))^basic$distance_power)
    basic$parameters$gamma <- if (size > 0) 1 / size else 1
    kernel$basics[[b]] <- basic
  }
  kernel
}

kernel_terms <- function(kernel, columns) {
  basics <- lapply(kernel$basics, function(basic) {
    own <- if (!is.null(basic$f)) list(f = basic$f, columns = columns)
    c(basic["kind"], basic$parameters, own)
  })
  Map(function(coefficient, product) {
    list(coefficient = coefficient, factors = basics[product])
  }, kernel$coefficients, kernel$products)
}

kernel_factors <- function(problem) {
  unlist(lapply(problem$kernel, `[[`, "factors"), recursive = FALSE)
}

has_custom_kernel <- function(problem) calls_back(kernel_factors(problem))

calls_back <- function(basics) any(vapply(basics, function(basic) !is.null(basic[["f"]]), NA))

# A custom kernel runs R code while the core reads `columns`. If it touched a lazy one, such as
# arrow's, that would move in memory. So the core gets copies, which no other code can reach.
out_of_reach <- function(columns, problem) {
  if (has_custom_kernel(problem)) rlang::duplicate(columns) else columns
}

# The core calls this, on the main thread.
evaluate_custom_kernel <- function(basic, x, z) {
  colnames(x) <- colnames(z) <- basic$columns
  parameters <- basic[setdiff(names(basic), c("kind", "f", "columns"))]
  values <- do.call(function(...) basic$f(x, z, ...), parameters)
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
