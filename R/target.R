# Shrinking toward `target` is ridge on the response less `X target`, with `target` added back to
# the slopes. Only the core sees the shifted response: a fit holds the model's own.

# One coefficient for each column.
read_target <- function(target, blueprint, kernel) {
  check_no_kernel(
    kernel, "{.arg target} has", "Give the earlier model's predictions as {.arg offset}."
  )
  if (is.list(target) && is.object(target) && !is.data.frame(target)) {
    fail(c(
      "{.arg target} must be coefficients, not {describe(target)}.",
      i = "For those of an earlier model, use {.fn coef}."
    ))
  }
  if (NCOL(target) != 1) {
    fail(c(
      "{.arg target} must be one coefficient for each column, not {describe(target)}.",
      i = "Responses and penalties share it. For a target of its own, fit a response alone."
    ))
  }
  if (length(dim(target)) == 2) target <- as.matrix(target)[, 1] # As coef() gives for glmnet.
  if (!is.null(names(target))) target <- target[names(target) != "(Intercept)"]
  values <- check_numbers(target, "target", is.finite, "finite")
  per_column(values, names(target), blueprint, "target", 0)
}

# `X target` is measured from one of the rows, if an intercept can take up the difference, so that
# columns with large means cost the response no digits.
with_target <- function(problem, target) {
  check_not_multinomial(problem$family, "A {.arg target}")
  first <- design_rows(problem$design, present_rows(problem$weights)[1] %||% 1L)
  origin <- as.vector(dense_matrix(first))
  origin[!is.finite(origin) | !problem$intercept] <- 0
  problem$target <- list(slopes = target[seq_along(origin)], origin = origin)
  problem
}

# The problem whose solution is the distance from the target, and the `shift` of its response.
shifted_problem <- function(problem, threads) {
  target <- problem$target
  if (!is.null(problem$bounds)) problem$bounds <- bounds_from_target(problem)
  if (problem$design$rows == 0) return(problem)
  threads <- thread_count(threads)
  problem$shift <- c(centred_product(problem$design, target$origin, cbind(target$slopes), threads))
  if (is.null(problem$family)) {
    problem$y <- problem$y - problem$shift
  } else {
    problem$offset <- problem$shift + (problem$offset %||% 0)
  }
  problem
}

plus_target <- function(solution, target) {
  solution$slopes <- solution$slopes + target$slopes
  solution$level <- solution$level + sum((solution$centre - target$origin) * target$slopes)
  solution$intercept <- solution$intercept - sum(target$origin * target$slopes)
  solution
}
