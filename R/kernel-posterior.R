# A kernel fit is the mean of a Gaussian process, and this is its variance (Rasmussen and Williams,
# 2006, section 2.2). It comes from the linear posterior of features whose products are the kernel,
# since the textbook's difference of two terms loses its digits at a small penalty.

# As row_variances(). With `may_be_new`, a row also has the prior variance that the features miss.
kernel_variances <- function(fit, design, may_be_new) {
  check_memory(
    40 * max(design$rows, fit$problem$present) * as.double(length(fit$support$rows)),
    "The uncertainty of this kernel fit", "Use fewer rows, or fewer {.arg landmarks}."
  )
  features_of <- kernel_features(fit)
  features <- features_of(design)
  linear <- posterior(feature_fit(fit, features_of))
  variances <- row_variances(linear, new_design(list(features), design$rows), may_be_new)
  if (!may_be_new || fit$lambda == 0 || is_precomputed_fit(fit)) return(variances)
  prior <- kernel_diagonal(fit, design)
  missed <- prior - rowSums(features^2)
  variances + missed * (missed > 1e-12 * prior) / linear$lambda
}

# A function from a design to its features, by pivoted Cholesky on the support rows.
kernel_features <- function(fit) {
  gram <- kernel_values(fit, support_design(fit))
  size <- sqrt(pmax(diag(gram), .Machine$double.xmin))
  # chol() warns of a low rank, which is expected.
  factor <- suppressWarnings(chol(gram / tcrossprod(size), pivot = TRUE, tol = 1e-14))
  rank <- max(attr(factor, "rank"), 1)
  pivots <- attr(factor, "pivot")[seq_len(rank)]
  inverse <- backsolve(factor, diag(rank), rank) / size[pivots]
  function(design) {
    values <- kernel_values(fit, design)[, pivots, drop = FALSE]
    fast_product(values, inverse, thread_count(fit$threads))
  }
}

# The same model as a linear fit, if the features hold all that the fit uses.
feature_fit <- function(fit, features_of) {
  problem <- fit$problem
  rows <- present_among(problem$weights, problem$design$rows)
  y <- if (is_gaussian(fit)) problem$y else observed_response(fit$inputs)
  weights <- row_counts(fit)[rows] / (problem$trials[rows] %||% 1)
  linear <- suppressWarnings(classes = "ridgecv_warning", ridge_fit(
    features_of(design_rows(problem$design, rows)), take_rows(y, rows), fit$lambda,
    family = family_name(fit), weights = weights, offset = problem$offset[rows],
    intercept = problem$intercept, standardize = FALSE, threads = fit$threads
  ))
  if (abs(linear$df - fit$df) > 0.01 * (1 + fit$df)) {
    fail(c(
      "The uncertainty at so small a penalty is lost in the rounding of the kernel matrix.",
      i = "Give a larger {.arg lambda}."
    ))
  }
  slice_fit(linear, fit[["class"]] %||% 1)
}

# Rows of `design` by support rows.
kernel_values <- function(fit, design) {
  if (is_precomputed_fit(fit)) return(design_columns(design, fit$support$rows))
  evaluate_kernel(fit, scaled_points(fit, design), scaled_points(fit, support_design(fit)))
}

kernel_diagonal <- function(fit, design) {
  points <- scaled_points(fit, design)
  blocks <- split(seq_len(design$rows), seq_len(design$rows) %/% 256)
  unlist(use.names = FALSE, lapply(blocks, function(rows) {
    diag(evaluate_kernel(fit, points[rows, , drop = FALSE], points[rows, , drop = FALSE]))
  }))
}

scaled_points <- function(fit, design) {
  t((t(dense_matrix(design)) - fit$solution$centre) / fit$solution$scale)
}

evaluate_kernel <- function(fit, x, z) {
  from_core(core_kernel_matrix(fit$problem$kernel, x, z, thread_count(fit$threads)))
}
