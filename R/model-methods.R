#' Update a model, or get its size, weights and formula
#'
#' `update()` fits a model again with a changed formula or changed arguments. `nobs()`, `weights()`,
#' `deviance()` and `formula()` describe it. They work on results of [ridge_fit()] and [ridge_cv()]
#' much as they do for [lm()].
#'
#' @param object,x A result of [ridge_fit()] or [ridge_cv()].
#' @param formula. A formula that changes the model's, as in [update.formula()].
#' @param ... For `update()`, arguments to change. A new `lambda`, `df` or `max_sq_norm` replaces
#'   whichever of them the call had.
#' @param evaluate A logical: `FALSE` returns the new call without running it.
#' @return
#' * `update()` gives a new result.
#' * `nobs()` counts the rows of positive weight.
#' * `weights()` gives the weights, rescaled to a mean of 1 over those rows, or `NULL` if they are
#'   all equal.
#' * `deviance()` is the sum of squared residuals under those weights, for each response and
#'   penalty. For classes and counts it is the family's deviance.
#' * `formula()` gives the formula with `.` written out.
#' @examples
#' fit <- ridge_fit(mpg ~ ., mtcars, lambda = 0.5)
#' nobs(fit)
#' formula(fit)
#' update(fit, . ~ . - disp, df = 3)
#' @name model-methods
NULL

#' @rdname model-methods
#' @export
nobs.ridgecv_fit <- function(object, ...) {
  problem <- fit_at(object, NULL)$problem
  problem$observations %||% problem$present
}

#' @rdname model-methods
#' @importFrom stats weights
#' @export
weights.ridgecv_fit <- function(object, ...) {
  fit <- fit_at(object, NULL)
  training_rows(fit) # A slim fit has no weights to give, which is not the same as equal ones.
  if (!is.null(fit$problem$weights)) stats::naresid(fit$inputs$na_action, fit$problem$weights)
}

#' @rdname model-methods
#' @importFrom stats deviance
#' @export
deviance.ridgecv_fit <- function(object, ...) {
  fit <- fit_at(object, NULL)
  if (!is_gaussian(fit)) {
    return(stats::setNames(family_deviance(fit), if (length(fit$lambda) > 1) signif(fit$lambda, 4)))
  }
  drop(shape_by_target(rbind(residual_norms(fit)^2), fit, NULL))
}

#' @rdname model-methods
#' @export
formula.ridgecv_fit <- function(x, ...) {
  blueprint <- formula_blueprint(x)
  if (blueprint$has_dot) explicit_formula(blueprint) else blueprint$formula
}

formula_blueprint <- function(object) {
  blueprint <- fit_at(object, NULL)$inputs$blueprint
  if (is.null(blueprint$formula)) {
    fail(c(
      "This model has no formula: it came from {.arg x} and {.arg y}.",
      i = "Fit it with one, or get its columns from {.fn model.matrix}."
    ))
  }
  blueprint
}

#' @rdname model-methods
#' @importFrom stats update
#' @export
update.ridgecv_fit <- function(object,
                               formula., # nolint: object_name_linter. As in update().
                               ..., evaluate = TRUE) {
  object <- upgrade(object)
  call <- object$call
  if (is.null(call)) {
    fail(c("This model has no call to update.", i = "Use the one from before {.fn ridge_slim}."))
  }
  changes <- as.list(match.call(expand.dots = FALSE)$...)
  if (length(changes) > 0 && !rlang::is_named(changes)) fail("Name the arguments to change.")
  # Written out, `.` keeps its meaning when the column of weights or folds loses its role.
  left_out <- fit_at(object, NULL)$inputs$blueprint$left_out
  if (!missing(formula.) || length(left_out) > 0) call$formula <- formula(object)
  if (!missing(formula.)) call$formula <- changed_formula(call$formula, formula.)
  rivals <- c("lambda", "df", "max_sq_norm")
  replaced <- c(names(changes), if (any(names(changes) %in% rivals)) rivals)
  call <- as.call(c(as.list(call)[!names(call) %in% replaced], Filter(Negate(is.null), changes)))
  if (!evaluate) return(call)
  call[[1]] <- call("::", quote(ridgecv), call[[1]]) # The package may not be attached.
  eval(call, parent.frame())
}

# Fits on behalf of another package, whose variables are gone by the time of an update(). The call
# therefore holds the `settings` by value, and reaches the `rows` through an environment, which
# keeps them out of its printout.
self_contained_fit <- function(rows, settings) {
  rows <- Filter(Negate(is.null), rows)
  # A column called "weights" is not the weights, so these names are unlike any column's.
  keys <- paste0("(", names(rows), ")")
  holder <- list2env(stats::setNames(rows, keys), parent = emptyenv())
  rows[] <- lapply(keys, function(key) call("[[", holder, key))
  do.call("ridge_fit", c(rows, settings), envir = topenv())
}

#' @rdname model-methods
#' @export
nobs.ridgecv_cv <- nobs.ridgecv_fit

#' @rdname model-methods
#' @export
weights.ridgecv_cv <- weights.ridgecv_fit

#' @rdname model-methods
#' @export
deviance.ridgecv_cv <- deviance.ridgecv_fit

#' @rdname model-methods
#' @export
formula.ridgecv_cv <- formula.ridgecv_fit

#' @rdname model-methods
#' @export
update.ridgecv_cv <- update.ridgecv_fit
