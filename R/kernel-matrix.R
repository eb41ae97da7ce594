#' Evaluate and check a kernel
#'
#' These help when you write a kernel of your own, or compute one ahead of time for
#' [kernel_precomputed()]. `kernel_matrix()` gives the kernel's value for every pair of rows, taken
#' as they are, with no standardising.
#'
#' Not every measure of likeness is a kernel. A function is one exactly when every such matrix is
#' symmetric and has no negative eigenvalue, which is Mercer's condition. `kernel_check()` tests it
#' on the rows that you give. One failure disproves it, and a pass speaks for these rows only.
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
  inputs <- direct_inputs(x)
  points <- finite_points(inputs$design, "x", inputs$blueprint$names)
  if (is_precomputed(kernel)) return(points)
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
    fail_cell(argument, points[bad[1], bad[2]], bad[[1]], names[bad[2]], can_impute = FALSE)
  }
  points
}

mercer_check <- function(gram, threads = NULL) {
  if (nrow(gram) != ncol(gram)) {
    fail(c(
      "A precomputed kernel needs a square {.arg x}, not {nrow(gram)} by {ncol(gram)}.",
      i = "Give the kernel's value for every pair of rows."
    ))
  }
  if (!all(is.finite(gram))) fail_overflow()
  symmetric <- is_symmetric(gram)
  values <- from_core(core_eigenvalues((gram + t(gram)) / 2, thread_count(threads)))
  valid <- symmetric && values[1] >= -1e-10 * max(abs(values))
  list(valid = valid, symmetric = symmetric, min_eigenvalue = values[1])
}

is_symmetric <- function(gram) max(abs(gram - t(gram))) <= 1e-10 * max(abs(gram))

fail_overflow <- function() {
  fail(c(
    "The values of the {.arg kernel} overflow or underflow on these data.",
    i = "Lower its {.arg degree} or {.arg scale}, or standardise the columns."
  ))
}

fail_indefinite <- function(detail = NULL) {
  fail(c(
    "The {.arg kernel} matrix is not symmetric and positive semi-definite, so it is not a kernel.",
    x = detail,
    i = "See {.fn kernel_check}. Sums and products of valid kernels are always valid."
  ))
}
