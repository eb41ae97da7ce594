#' Find out why least squares is in trouble
#'
#' Use this when [lm()] gives `NA` for a coefficient, or huge ones with surprising signs. Least
#' squares has no single solution if there are fewer rows than columns, or if some columns depend on
#' others. It has an unstable one if they nearly do. `ridge_diagnose()` measures how close the
#' predictors are to that, and `print()` spells out each dependence as an equation.
#'
#' `plot()` shows the eigenvalues of the predictors. A small one is a combination of columns that
#' hardly varies, so the data say little about its effect. Those are what ridge shrinks: a penalty
#' halves the fit along a direction whose eigenvalue is `n * lambda`, shrinks those below it more,
#' and those above it less.
#'
#' The columns are centred (with an intercept), scaled and weighted as [ridge_fit()] would, with the
#' weights rescaled to a mean of 1. A factor's columns always add up to 1, and that is not reported
#' as a dependence: its zero eigenvalue is left out, and `vif` and `dependencies` leave out the
#' first level, as `lm()` does.
#'
#' @inheritParams ridge_fit
#' @param x A numeric vector, a matrix or a data frame of predictors, a summary from
#'   [ridge_moments()], or a linear result of [ridge_fit()] or [ridge_cv()]. A data frame may also
#'   be followed by a formula. For `print()` and `plot()`, a result of `ridge_diagnose()`.
#' @param y A response, as in [ridge_fit()]. It is not needed, and changes nothing.
#' @param formula A formula, such as `y ~ .` or `~ a + b`. A table in another engine needs a
#'   response.
#' @param ... For a formula, the other arguments below. For `plot()`, `legend` and graphical
#'   arguments, as in [plot.ridgecv_fit()].
#' @return A list of class `ridgecv_diagnosis`:
#'   * `rank`: the rank of the columns, not counting the intercept.
#'   * `eigenvalues`: those of `X'X`, falling. Beyond the rank they are exactly 0.
#'   * `condition_number`: the largest eigenvalue over the smallest, which is `Inf` for singular
#'     data. Its square root is the condition number of `X`.
#'   * `vif`: each column's variance inflation factor, `1 / (1 - R^2)` for its regression on the
#'     others (uncentred if there is no intercept). It is `Inf` for a column in a dependence.
#'   * `dependencies`: a list with one vector of weights, named by column, per linear dependence.
#'     The columns times the weights add up to the vector's attribute `constant` in every row.
#'   * `causes`: a character vector of the reasons why least squares has no single solution.
#'   * `rows`, `columns`: the numbers of each that count.
#' @examples
#' # One fact, recorded twice
#' weather <- data.frame(celsius = c(3, 11, 18, 24, 30), wind = c(20, 8, 14, 5, 9))
#' weather$fahrenheit <- 32 + 1.8 * weather$celsius
#' ridge_diagnose(weather)
#'
#' # No exact dependence, but nearly
#' diagnosis <- ridge_diagnose(Employed ~ ., longley)
#' diagnosis
#' plot(diagnosis)
#' @export
ridge_diagnose <- function(x, ...) {
  if (any(...names() == "formula", na.rm = TRUE)) UseMethod("ridge_diagnose", ~1)
  UseMethod("ridge_diagnose")
}

#' @rdname ridge_diagnose
#' @export
ridge_diagnose.formula <- function(formula, data = NULL, ...) {
  ridge_diagnose.default(formula, data, ...)
}

#' @rdname ridge_diagnose
#' @export
ridge_diagnose.default <- function(x, y = NULL, ..., weights = NULL, intercept = TRUE,
                                   standardize = TRUE, degree = 1, subset = NULL,
                                   contrasts = NULL, threads = NULL) {
  check_no_dots(...)
  if (inherits(x, "formula")) {
    x <- with_response(x, y)
  } else if (!inherits(x, "ridgecv_moments")) {
    y <- if (inherits(y, "formula")) with_response(y, x) else y %||% numeric(NROW(x))
  }
  verb <- environment()
  inputs <- read_inputs(x, y, verb)
  check_count(degree, "degree")
  diagnose(new_fit(candidate_models(inputs, verb)$build(1), threads))
}

#' @rdname ridge_diagnose
#' @export
ridge_diagnose.ridgecv_fit <- function(x, ...) {
  if (...length() > 0) fail("A fit has its own data and options, so {.arg ...} must be empty.")
  fit <- fit_at(x, NULL)
  check_linear(fit, "A diagnosis")
  diagnose(fit)
}

#' @rdname ridge_diagnose
#' @export
ridge_diagnose.ridgecv_cv <- ridge_diagnose.ridgecv_fit

# Gives a one-sided formula a response of zeros.
with_response <- function(formula, data) {
  if (length(formula) == 3) return(formula)
  data <- as_frame(data, "data")
  first <- setdiff(all.vars(formula), ".")[1]
  variable <- if (is.na(first)) {
    data[[1]]
  } else {
    evaluate_in(as.name(first), data, environment(formula), "data")
  }
  formula[[3]] <- formula[[2]]
  formula[[2]] <- call("numeric", NROW(if (is.data.frame(data)) data else variable))
  formula
}

diagnose <- function(fit) {
  own <- own_columns(fit)
  if (!any(own)) fail(c("There are no predictors to diagnose.", i = "Give at least one column."))
  check_memory(
    40 * sum(own) * min(sum(own), fit$problem$present),
    paste("The diagnosis of", count_of(sum(own), "column")), "Diagnose fewer columns at a time."
  )
  all <- fit$problem$penalty_factor < Inf
  spectrum <- spectrum_of(fit, all)
  rows <- fit$problem$present
  eigenvalues <- rows * nonzero_eigenvalues(spectrum)
  rank <- length(eigenvalues)
  eigenvalues <- c(eigenvalues, numeric(max(0, sum(own) - rank)))
  is_singular <- rank < sum(own)
  found <- if (is_singular) dependence_positions(fit)
  dependencies <- lapply(found, name_dependence, fit)
  vif <- inflation_factors(if (identical(own, all)) spectrum else spectrum_of(fit, own))
  vif[unlist(lapply(found, `[[`, "columns"))] <- Inf
  structure(class = "ridgecv_diagnosis", list(
    rank = rank, eigenvalues = eigenvalues,
    condition_number = if (is_singular) Inf else eigenvalues[1] / eigenvalues[rank],
    vif = stats::setNames(vif, fit$inputs$blueprint$names)[own], dependencies = dependencies,
    causes = if (is_singular) singular_causes(fit, dependencies) else character(),
    rows = rows, columns = sum(own), format_version = format_version
  ))
}

# The solver may list null directions with a stand-in eigenvalue. Their vectors are the short ones.
nonzero_eigenvalues <- function(spectrum) {
  used <- spectrum$prior_scale > 0
  lengths <- colSums((spectrum$directions[used, , drop = FALSE] / spectrum$prior_scale[used])^2)
  real <- order(lengths, decreasing = TRUE)[seq_len(spectrum$rank)]
  sort(spectrum$values[real], decreasing = TRUE)
}

#' @rdname ridge_diagnose
#' @param digits A whole number of significant digits.
#' @export
print.ridgecv_diagnosis <- function(x, digits = 4, ...) {
  x <- upgrade(x)
  ends <- short_number(range(x$eigenvalues), digits)
  writeLines(c(
    paste0(
      "Least squares on ", count_of(x$rows, "row"), " and ", count_of(x$columns, "column"),
      ": rank ", x$rank
    ),
    paste0(
      "Eigenvalues of X'X from ", ends[2], " to ", ends[1], "; condition number ",
      short_number(x$condition_number, digits)
    ),
    "", verdict(x)
  ))
  inflated <- sort(x$vif[is.finite(x$vif) & x$vif > 10], decreasing = TRUE)
  if (length(inflated) > 0) {
    cat("\nVariance inflation factors over 10:\n")
    print_head(inflated, digits)
  }
  invisible(x)
}

verdict <- function(diagnosis) {
  if (length(diagnosis$causes) > 0) {
    return(c("It has no single solution:", paste("*", first_causes(diagnosis$causes, 10))))
  }
  if (any(diagnosis$vif > 10)) {
    "It has one solution, but an unstable one: some columns nearly depend on the others."
  } else {
    "It has one solution, and no column comes close to depending on the others."
  }
}

#' @rdname ridge_diagnose
#' @param legend A logical, or a place such as `"topright"`.
#' @export
plot.ridgecv_diagnosis <- function(x, ..., legend = TRUE) {
  draw_chart(spectrum_chart(x), list(...), legend)
}
