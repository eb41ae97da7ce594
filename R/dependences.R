# Why least squares has no single solution, in numbers and in words.

# Leaves out the columns that only our coding of factors adds, and those forced to 0.
own_columns <- function(fit) !fit$inputs$blueprint$redundant & fit$problem$penalty_factor < Inf

spare_rows <- function(problem) problem$present - problem$intercept

# One vector of weights per dependence, named by column and ending in the dependent column's -1.
# The columns times the weights give the attribute "constant" in every row.
find_dependences <- function(fit) {
  own <- own_columns(fit)
  problem <- fit$problem
  problem$penalty_factor <- ifelse(own, 1, Inf)
  found <- from_core(core_dependences(problem, thread_count(fit$threads)), training_inputs(fit))
  names <- fit$inputs$blueprint$names
  dependence <- function(columns, weights) {
    parts <- weights * found$centre[columns]
    constant <- if (abs(sum(parts)) > 1e-11 * sum(abs(parts))) sum(parts) else 0
    structure(weights, names = names[columns], constant = constant)
  }
  combined <- lapply(seq_along(found$columns), function(k) {
    weights <- found$weights[, k]
    sizes <- abs(weights) * found$spread[found$independent]
    matters <- sizes > 1e-7 * found$spread[found$columns[k]]
    dependence(c(found$independent[matters], found$columns[k]), c(weights[matters], -1))
  })
  c(lapply(which(own & found$spread == 0), dependence, weights = -1), combined)
}

# "fahrenheit = 32 + 1.8 * celsius"
dependence_equation <- function(weights, most_terms = 6) {
  last <- length(weights)
  constant <- -attr(weights, "constant")
  if (last == 1) return(paste0(names(weights), " is constant (", signif(constant, 6), ")"))
  values <- c(if (constant != 0) constant, weights[-last])
  labels <- c(if (constant != 0) "", names(weights)[-last])
  sizes <- as.character(signif(abs(values), 6))
  terms <- ifelse(labels == "", sizes, ifelse(sizes == "1", labels, paste(sizes, "*", labels)))
  signs <- c(if (values[1] < 0) "-" else "", ifelse(values[-1] < 0, " - ", " + "))
  shown <- seq_len(min(length(terms), most_terms))
  paste0(
    names(weights)[last], " = ", paste0(signs[shown], terms[shown], collapse = ""),
    if (length(terms) > most_terms) paste0(" + ... (", length(terms) - most_terms, " more)")
  )
}

# `dependences` is only evaluated if there are enough rows, since it is slow on wide data.
singular_causes <- function(fit, dependences = find_dependences(fit)) {
  columns <- sum(own_columns(fit))
  if (columns > spare_rows(fit$problem)) {
    return(paste0(
      "fewer rows than columns (", count_of(fit$problem$present, "row"), ", ",
      count_of(columns, "column"), if (fit$problem$intercept) " and an intercept", ")"
    ))
  }
  vapply(dependences, dependence_equation, "")
}

# At lambda = 0, df is the rank.
warn_if_singular <- function(fit, lambda, df) {
  if (all(lambda > 0)) return(invisible())
  unknowns <- if (is_kernel_fit(fit)) spare_rows(fit$problem) else sum(own_columns(fit))
  if (df[lambda == 0][1] > unknowns - 1e-6) return(invisible())
  causes <- if (is_kernel_fit(fit)) {
    "the kernel matrix is singular to rounding (equal rows, or a kernel with few or smooth features)"
  } else {
    singular_causes(fit)
  }
  if (length(causes) == 0) causes <- "some columns depend on the others, to within rounding"
  shown <- seq_len(min(length(causes), 5))
  caution(c(
    "Least squares ({.code lambda = 0}) has no single solution, so this is the smallest one.",
    stats::setNames(sprintf("{causes[%d]}", shown), rep("*", length(shown))),
    "*" = if (length(causes) > 5) "and {length(causes) - 5} more",
    i = "Use {.code lambda > 0}, or see {.fn ridge_diagnose}."
  ))
}
