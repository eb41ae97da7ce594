#' Powers and products of the predictors
#'
#' To fit curves and interactions, give `degree` to [ridge_fit()] or [ridge_cv()]. With
#' `degree = 2`, the predictors `a` and `b` are joined by `a^2`, `a*b` and `b^2`. `poly_features()`
#' builds the same columns, for you to look at or use elsewhere.
#'
#' The predictors come first, and then their powers and products, lowest degree first. Factors (one
#' column per level) and columns with at most two values stay linear, because their powers would
#' repeat them.
#'
#' The powers of a column far from 0, such as a year or a timestamp, differ by little more than
#' their rounding. A fit refuses the tiny penalties at which that would show, and the default search
#' ends above them. To reach those, subtract a round number from the column first.
#'
#' @param x A numeric vector, a matrix or a data frame.
#' @param degree A whole number: the highest total degree.
#' @return A numeric matrix with columns named like `a`, `b`, `a^2`, `a*b` and `b^2`.
#' @examples
#' poly_features(cbind(a = 1:4, b = c(2, 1, 5, 3)), degree = 2)
#'
#' coef(ridge_fit(mpg ~ wt + hp, mtcars, lambda = 0.01, degree = 2))
#' @export
poly_features <- function(x, degree) {
  degree <- check_degrees(check_count(degree, "degree"), "degree")
  inputs <- with_degree(direct_inputs(x), degree)
  features <- dense_matrix(inputs$design)
  dimnames(features) <- list(inputs$row_names, inputs$blueprint$names)
  features
}

with_degree <- function(inputs, degree) {
  inputs$degree <- degree
  if (degree == 1) return(inputs)
  blueprint <- inputs$blueprint
  # Summaries choose the columns themselves, since no chunk can tell which have two values in all.
  columns <- inputs$varied %||% varied_columns(inputs, which(!blueprint$is_level))
  if (length(columns) == 0) return(inputs)
  count <- choose(length(columns) + degree, degree) - 1
  check_memory(
    8 * count * (inputs$design$rows + 2 * length(columns) + 3 * min(count, inputs$design$rows)),
    paste0("degree = ", degree, " makes ", count_of(count, "column"), ", which"),
    "Lower {.arg degree}, or use {.code kernel = kernel_poly(degree)}, which never builds them."
  )
  check <- if (is.null(inputs$varied)) check_powers else check_summarised_powers
  far <- Filter(length, check(inputs, columns, degree))
  if (length(far) > 0) inputs$far_columns <- far
  blueprint$monomials <- list(columns = columns, powers = monomial_powers(length(columns), degree))
  names <- apply(blueprint$monomials$powers, 1, monomial_name, blueprint$names[columns])
  inputs$blueprint <- with_extra_columns(blueprint, names)
  inputs$design <- add_monomials(inputs$design, blueprint$monomials)
  inputs
}

# The columns with more than two values. The first rows settle it for nearly all of them.
varied_columns <- function(inputs, columns) {
  present <- present_among(inputs$weights, inputs$design$rows)
  first <- design_columns(design_rows(inputs$design, utils::head(present, 50)), columns)
  is_varied <- function(k) {
    has_three_values(first[, k]) ||
      (length(present) > 50 && has_three_values(design_columns(inputs$design, columns[k])[present]))
  }
  columns[vapply(seq_along(columns), is_varied, NA)]
}

has_three_values <- function(x) {
  x <- x[which(x != x[!is.na(x)][1])]
  any(x != x[1], na.rm = TRUE)
}

# One row of exponents for each monomial of degree 2 or more.
monomial_powers <- function(variables, degree) {
  powers <- diag(1L, variables)
  last <- seq_len(variables)
  higher <- vector("list", degree - 1)
  for (d in seq_along(higher)) {
    parent <- rep(seq_along(last), variables - last + 1L)
    last <- sequence(variables - last + 1L, from = last)
    powers <- powers[parent, , drop = FALSE]
    raised <- cbind(seq_along(last), last)
    powers[raised] <- powers[raised] + 1L
    higher[[d]] <- powers
  }
  do.call(rbind, higher)
}

monomial_name <- function(powers, names) {
  used <- powers > 0
  paste0(names[used], ifelse(powers[used] > 1, paste0("^", powers[used]), ""), collapse = "*")
}

# Each power is rounded once: repeated products would lose a digit by degree 10.
add_monomials <- function(design, monomials) {
  if (is.null(monomials)) return(design)
  x <- design_columns(design, monomials$columns)
  raised <- lapply(seq_len(ncol(x)), function(j) {
    column <- x[, j]
    c(list(column), lapply(2:max(monomials$powers), function(power) column^power))
  })
  design$blocks <- c(design$blocks, lapply(seq_len(nrow(monomials$powers)), function(k) {
    powers <- monomials$powers[k, ]
    Reduce(`*`, lapply(which(powers > 0), function(j) raised[[j]][[powers[j]]]))
  }))
  design
}
