# Why least squares has no single solution, in numbers and in words.

# Leaves out the columns that only our coding of factors adds, and those forced to 0.
own_columns <- function(fit) !fit$inputs$blueprint$redundant & fit$problem$penalty_factor < Inf

spare_rows <- function(problem) problem$present - problem$intercept

# The fit's problem on these columns alone, all penalised alike.
problem_of_columns <- function(fit, columns) {
  problem <- fit$problem
  problem$penalty_factor <- ifelse(columns, 1, Inf)
  problem$bounds <- NULL
  problem
}

spectrum_of <- function(fit, columns) {
  from_core(
    core_spectrum(problem_of_columns(fit, columns), 0, thread_count(fit$threads)),
    training_inputs(fit), "Finding the dependent columns"
  )
}

# The diagonal of the correlations' pseudo-inverse, which is right for a column in no dependence.
inflation_factors <- function(spectrum) {
  drop((spectrum$directions * spectrum$spread)^2 %*% (1 / spectrum$values))
}

# For each dependence, the `columns` whose sum with `weights` is `constant` in every row. The last
# is the dependent one, and has the weight -1.
dependence_positions <- function(fit) {
  own <- own_columns(fit)
  found <- from_core(
    core_dependences(problem_of_columns(fit, own), thread_count(fit$threads)),
    training_inputs(fit), "Finding the dependent columns"
  )
  dependence <- function(columns, weights) {
    parts <- weights * found$centre[columns]
    size <- sum(abs(parts) + abs(weights) * found$spread[columns])
    constant <- if (abs(sum(parts)) > 1e-11 * size) sum(parts) else 0
    list(columns = columns, weights = weights, constant = constant)
  }
  matters <- if (length(found$columns) > 0) weights_that_matter(fit, found)
  combined <- lapply(seq_along(found$columns), function(k) {
    used <- matters[, k]
    dependence(c(found$independent[used], found$columns[k]), c(found$weights[used, k], -1))
  })
  c(lapply(which(own & found$spread == 0), dependence, weights = -1), combined)
}

# A column takes part in a dependence if what it alone can supply is more than the rounding of the
# sum. The size of its weight would not tell: nearly collinear columns get large ones from noise.
weights_that_matter <- function(fit, found) {
  basis <- found$independent
  inflation <- inflation_factors(spectrum_of(fit, seq_along(found$spread) %in% basis))[basis]
  rounding <- 1e-13 * found$spread + 2 * .Machine$double.eps * abs(found$centre)
  noise <- colSums(abs(found$weights) * rounding[basis]) + rounding[found$columns]
  abs(found$weights) * found$spread[basis] / sqrt(inflation) > rep(noise, each = length(basis))
}

name_dependence <- function(dependence, fit) {
  names <- fit$inputs$blueprint$names[dependence$columns]
  structure(dependence$weights, names = names, constant = dependence$constant)
}

find_dependences <- function(fit) lapply(dependence_positions(fit), name_dependence, fit)

# In words, such as "fahrenheit = 32 + 1.8 * celsius".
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
  if (length(dependences) == 0) return("some columns depend on the others, to within rounding")
  vapply(dependences, dependence_equation, "")
}

first_causes <- function(causes, most) {
  others <- length(causes) - most
  c(utils::head(causes, most), if (others > 0) paste("and", others, "more"))
}

# `path` holds the `lambda` and `df` that the user gets results for. At lambda = 0, df is the rank.
warn_if_singular <- function(fit, path = fit) {
  lambda <- .subset2(path, "lambda")
  if (all(lambda > 0)) return(invisible())
  unknowns <- if (is_kernel_fit(fit)) {
    min(spare_rows(fit$problem), length(fit$support$rows))
  } else if (is_bounded(fit)) { # Only the columns that are off their bounds count.
    lambda <- 0
    path <- if (identical(fit$lambda, 0)) fit else solve_fit(fit, read_request(0))
    mean(colSums(own_columns(fit) & !at_bounds(path)))
  } else {
    sum(own_columns(fit))
  }
  if (path$df[lambda == 0][1] > unknowns * predictor_count(fit) - 1e-6) return(invisible())
  causes <- if (is_kernel_fit(fit)) {
    "the kernel matrix is singular to rounding (equal rows, or few or smooth features)"
  } else {
    first_causes(singular_causes(fit), 5)
  }
  caution(c(
    "{capitalised(unpenalised_name(fit))} ({.code lambda = 0}) has no single solution, so this is
     the smallest one.",
    stats::setNames(sprintf("{causes[%d]}", seq_along(causes)), rep("*", length(causes))),
    i = "Use {.code lambda > 0}{if (is_kernel_fit(fit)) '' else ', or see `ridge_diagnose()`'}."
  ))
}
