#' The terms, model frame and model matrix of a model
#'
#' These show what a model was fitted on, as they do for [lm()]. `model.matrix()` is the way to see
#' which columns a formula made. `terms()` and `model.frame()` need a model with a formula, and
#' `model.matrix()` one without a kernel.
#'
#' A model holds its columns and not your data frame, so `model.frame()` rebuilds the variables from
#' them: text comes back as a factor, and date-times and durations as numbers. A variable that has
#' `contrasts`, or occurs only in interactions, cannot be rebuilt, so give `data` for those.
#'
#' @param x,formula,object A result of [ridge_fit()] or [ridge_cv()].
#' @param data A data frame, or `NULL` for the rows that were fitted. `model.matrix()` takes any
#'   `newdata` of [predict()][predict.ridgecv_fit].
#' @param ... For `model.frame()` with `data`, other arguments of [stats::model.frame()]. Otherwise
#'   it must be empty.
#' @return `terms()` gives a [terms.object], in which `poly()`, `ns()` and `scale()` keep their
#'   training values. `model.frame()` gives a data frame of the variables, with the [weights()] as
#'   `(weights)`. `model.matrix()` gives a dense matrix with one column for each coefficient, so a
#'   factor has one for every level; times `coef()`, it is the prediction less any offset.
#' @examples
#' fit <- ridge_fit(Sepal.Length ~ log(Petal.Length) + Species, iris, lambda = 0.1)
#' labels(terms(fit))
#' head(model.frame(fit), 3)
#' model.matrix(fit, iris[c(1, 51, 101), ])
#' @name model-frame
NULL

#' @rdname model-frame
#' @importFrom stats terms
#' @export
terms.ridgecv_fit <- function(x, ...) {
  check_no_dots(...)
  blueprint <- formula_blueprint(x)
  terms <- withCallingHandlers(stats::terms(explicit_formula(blueprint)), error = function(error) {
    fail(c(
      "R's {.fn terms} cannot hold these {count_of(length(blueprint$members), 'term')}.",
      x = "{conditionMessage(error)}", i = "Use {.fn formula} or {.fn model.matrix}."
    ))
  })
  variables <- as.list(attr(terms, "variables"))
  written <- c(blueprint$labels, vapply(blueprint$written$offsets, variable_label, ""))
  recipes <- c(blueprint$expressions, blueprint$offsets)[match(variable_labels(terms), written)]
  attr(terms, "predvars") <- as.call(Map(`%||%`, c(list(NULL), recipes), variables))
  attr(terms, "intercept") <- as.integer(blueprint$intercept)
  terms
}

variable_labels <- function(terms) vapply(attr(terms, "variables"), variable_label, "")[-1]

#' @rdname model-frame
#' @importFrom stats model.frame
#' @export
model.frame.ridgecv_fit <- function(formula, data = NULL, ...) {
  fit <- fit_at(formula, NULL)
  terms <- terms(fit)
  if (!is.null(data)) return(stats::model.frame(terms, data, ...))
  check_no_dots(...)
  rows <- training_rows(fit)
  labels <- variable_labels(terms)
  known <- c(stats::setNames(list(observed_response(fit$inputs)), labels[1]), whole_variables(fit))
  if (isTRUE(fit$inputs$blueprint$takes_offset)) labels <- c(labels, "(offset)")
  offsets <- c(labels[attr(terms, "offset")], intersect(labels, "(offset)"))
  if (length(offsets) == 1) known[[offsets]] <- rows$offset # The fit holds only their sum.
  lost <- setdiff(labels, names(known))
  if (length(lost) > 0) {
    fail(c(
      "The fit does not hold the values of {.field {lost}}.",
      i = "Give the data, as in {.code model.frame(fit, data)}."
    ))
  }
  frame <- known[labels]
  frame[["(weights)"]] <- fit$problem$weights
  structure(
    frame,
    class = "data.frame", row.names = rows$row_names, terms = terms,
    na.action = fit$inputs$na_action
  )
}

# The variables that are a block of the design as they stand, by name.
whole_variables <- function(fit) {
  blueprint <- fit$inputs$blueprint
  is_whole <- function(t) {
    length(blueprint$members[[t]]) == 1 && is.null(term_codings(blueprint, t)[[1]])
  }
  terms <- Filter(is_whole, seq_along(blueprint$members))
  own <- unlist(blueprint$members[terms])
  values <- Map(function(block, kind) {
    switch(kind, text = as_levels(block), dates = .Date(block), block)
  }, fit$problem$design$blocks[terms], blueprint$kinds[own])
  stats::setNames(values, blueprint$labels[own])
}

as_levels <- function(codes) {
  levels <- attr(codes, "levels")
  factor(as.integer(codes), seq_along(levels), levels)
}

#' @rdname model-frame
#' @importFrom stats model.matrix
#' @export
model.matrix.ridgecv_fit <- function(object, data = NULL, ...) {
  check_no_dots(...)
  fit <- fit_at(object, NULL)
  check_linear(fit, "A model matrix")
  blueprint <- fit$inputs$blueprint
  rows <- if (is.null(data)) training_rows(fit) else read_newdata(blueprint, data)
  design <- rows$design
  if (blueprint$intercept) design$blocks <- c(list(rep(1, design$rows)), design$blocks)
  check_memory(
    24 * design$rows * length(blueprint$names), "The model matrix",
    "Give a few rows at a time as {.arg data}."
  )
  structure(
    dense_matrix(design),
    dimnames = list(rows$row_names, term_names(fit)),
    assign = c(if (blueprint$intercept) 0L, match(blueprint$term_of, unique(blueprint$term_of)))
  )
}

#' @rdname model-frame
#' @export
terms.ridgecv_cv <- terms.ridgecv_fit

#' @rdname model-frame
#' @export
model.frame.ridgecv_cv <- model.frame.ridgecv_fit

#' @rdname model-frame
#' @export
model.matrix.ridgecv_cv <- model.matrix.ridgecv_fit
