#' Evaluate and check a kernel
#'
#' `kernel_matrix()` gives the kernel's value for every pair of rows, taken as they are, with no
#' standardising. `kernel_check()` tests Mercer's condition on those rows: a function is a kernel
#' exactly when every such matrix is symmetric and positive semi-definite. One failure disproves
#' that, and a pass speaks for these rows only.
#'
#' @param kernel A kernel object; see [kernels].
#' @param x,z Numeric vectors, matrices or data frames, with one row per point.
#' @return `kernel_matrix()` returns a numeric matrix, rows of `x` by rows of `z`. `kernel_check()`
#'   returns a list of `valid`, `symmetric` and `min_eigenvalue` (of the matrix's symmetric part).
#' @examples
#' x <- cbind(c(-2, 0, 1, 3))
#' kernel_matrix(kernel_rbf(0.5), x)
#'
#' # The sigmoid "kernel" is not one
#' kernel_check(kernel_custom(function(x, z) tanh(x %*% t(z) - 1)), x)
#' @export
kernel_matrix <- function(kernel, x, z = x) {
  if (length(tuned_parameters(check_kernel(kernel))) > 0) {
    fail("{.arg kernel} has several values of {.arg {names(tuned_parameters(kernel))}}: give one.")
  }
  inputs <- direct_inputs(x, numeric(NROW(x)), NULL, TRUE, NULL)
  points <- finite_points(inputs$design, "x", inputs$blueprint$names)
  if (identical(kernel_kinds(kernel), "precomputed")) return(points)
  other <- if (missing(z)) inputs else read_newdata(inputs$blueprint, z)
  check_memory(
    8 * as.double(nrow(points)) * other$design$rows, "This kernel matrix", "Use fewer rows."
  )
  terms <- kernel_terms(with_default_gamma(kernel, points, NULL), inputs$blueprint$names)
  values <- from_core(core_kernel_matrix(
    terms, points, finite_points(other$design, "z", inputs$blueprint$names), thread_count(NULL)
  ))
  if (!is.null(c(inputs$row_names, other$row_names))) {
    dimnames(values) <- list(inputs$row_names, other$row_names)
  }
  values
}

#' @rdname kernel_matrix
#' @export
kernel_check <- function(kernel, x) mercer_check(kernel_matrix(kernel, x))

finite_points <- function(design, argument, names) {
  points <- dense_matrix(design)
  if (!all(is.finite(points))) {
    bad <- which(!is.finite(points), arr.ind = TRUE)[1, ]
    fail_cell(argument, points[bad[1], bad[2]], bad[[1]], names[bad[2]])
  }
  points
}

mercer_check <- function(gram) {
  if (nrow(gram) != ncol(gram)) {
    fail(c(
      "A precomputed kernel needs a square {.arg x}, not {nrow(gram)} by {ncol(gram)}.",
      i = "Give the kernel's value for every pair of rows."
    ))
  }
  symmetric <- is_symmetric(gram)
  values <- from_core(core_eigenvalues((gram + t(gram)) / 2, thread_count(NULL)))
  valid <- symmetric && values[1] >= -1e-10 * max(abs(values))
  list(valid = valid, symmetric = symmetric, min_eigenvalue = values[1])
}

is_symmetric <- function(gram) max(abs(gram - t(gram))) <= 1e-10 * max(abs(gram))

fail_indefinite <- function(detail = NULL) {
  fail(c(
    "The {.arg kernel} matrix is not symmetric and positive semi-definite, so it is not a kernel.",
    x = detail,
    i = "See {.fn kernel_check}. Sums and products of valid kernels are always valid."
  ))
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
      fail("A precomputed kernel needs {.arg x} to be the kernel matrix, with no formula or degree.")
    }
    gram <- finite_points(problem$design, "x", inputs$blueprint$names)
    check_mercer(if (nrow(gram) == ncol(gram)) gram[present, present, drop = FALSE] else gram)
    return(problem)
  }
  kernel <- with_default_gamma(kernel, points, problem$weights[present])
  problem$kernel <- kernel_terms(kernel, inputs$blueprint$names)
  if ("custom" %in% kinds) {
    check_mercer(from_core(core_kernel_matrix(problem$kernel, points, points, thread_count(NULL))))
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

weighted_mean <- function(x, weights) if (is.null(weights)) mean(x) else sum(weights * x) / sum(weights)

deviations <- function(x, weights) x - weighted_mean(x, weights)

root_mean_square <- function(x, weights) sqrt(weighted_mean(x^2, weights))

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
      custom = list(kind = "custom", evaluate = checked_kernel_function(basic$f, columns)),
      c(basic["kind"], basic$parameters)
    )
  })
  Map(function(coefficient, product) {
    list(coefficient = coefficient, factors = basics[product])
  }, kernel$coefficients, kernel$products)
}

checked_kernel_function <- function(f, columns) {
  force(f)
  force(columns)
  function(x, z) {
    colnames(x) <- colnames(z) <- columns
    values <- f(x, z)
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
}
