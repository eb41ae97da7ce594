#' Make a model small enough to save and share
#'
#' A model refers to its training data, and its formula to the environment that it was written in.
#' [saveRDS()] writes both to the file, which may then be large, or hold rows that you did not mean
#' to share. `ridge_slim()` keeps only what prediction needs.
#'
#' The result predicts new rows as before. Whatever needs the training rows, such as `residuals()`,
#' gives an error that says so. What stays:
#'
#' * the coefficients, and the names, levels and means that turn new data into columns;
#' * with more rows than columns, the columns' means and cross-products, so a model of numbers can
#'   usually still solve for a new penalty;
#' * for a kernel, the predictors of its training rows or landmarks, which every prediction uses;
#' * of the formula's environment, only the functions and constants that the terms name.
#'
#' It does not make the data anonymous. For example, the cross-products reveal a row that is alone
#' in its level of a factor.
#'
#' @param object A result of [ridge_fit()] or [ridge_cv()].
#' @return An object of the same class.
#' @seealso [ridgecv-objects] lists what a saved model holds.
#' @examples
#' fit <- ridge_slim(ridge_fit(mpg ~ wt + hp, mtcars, lambda = 0.5))
#' predict(fit, data.frame(wt = 3, hp = 120), lambda = c(0.1, 1))
#' try(residuals(fit))
#' @export
ridge_slim <- function(object) {
  if (!inherits(object, c("ridgecv_fit", "ridgecv_cv"))) {
    fail("{.arg object} must come from {.fn ridge_fit} or {.fn ridge_cv}, not {describe(object)}.")
  }
  object <- upgrade(object)
  object$call <- NULL # do.call() puts the data themselves in it.
  if (inherits(object, "ridgecv_cv")) {
    object[c("held_out", "splits")] <- NULL
    object$response_variances <- object$response_variances %||% response_variances(object$fit)
    object$fit <- ridge_slim(object$fit)
    return(object)
  }
  if (is_slim(object)) return(object)
  if (length(object$problem$kernel) > 0) object$support$design <- support_design(object)
  object$inputs <- slim_inputs(object$inputs)
  object$problem <- slim_problem(object$problem)
  object
}

# A fit to summaries has no rows either.
is_slim <- function(fit) fit$problem$design$rows == 0

# Summaries hold the sums of squared residuals too.
has_residual_sums <- function(fit) !is_slim(fit) || !is.null(fit$inputs$summarised)

check_residual_sums <- function(fit) if (!has_residual_sums(fit)) fail_rows_needed()

slim_problem <- function(problem) {
  problem$design <- design_rows(problem$design, integer())
  problem$y <- take_rows(problem$y, integer())
  problem["weights"] <- list(NULL)
  problem$offset <- problem$trials <- NULL
  for (t in seq_along(problem$kernel)) {
    problem$kernel[[t]]$factors <- lapply(problem$kernel[[t]]$factors, slim_basic_kernel)
  }
  problem
}

slim_basic_kernel <- function(basic) {
  if (!is.null(basic[["f"]])) basic$f <- slim_function(basic$f)
  basic
}

slim_inputs <- function(inputs) {
  kept <- c("blueprint", "responses", "degree", "kernel", "family")
  slim <- inputs[intersect(kept, names(inputs))]
  slim$dropped <- length(inputs$na_action)
  if (!is.null(slim$kernel)) slim$kernel$basics <- lapply(slim$kernel$basics, slim_basic_kernel)
  slim$blueprint <- slim_blueprint(slim$blueprint)
  slim
}

slim_blueprint <- function(blueprint) {
  # The levels of a column that was left out as an ID are that column.
  blueprint$levels[setdiff(seq_along(blueprint$levels), unlist(blueprint$members))] <- list(NULL)
  if (is.null(blueprint$formula)) return(blueprint)
  named <- unlist(lapply(c(blueprint$expressions, blueprint$offsets), all.names))
  wanted <- setdiff(named, c(blueprint$needs, blueprint$keys))
  environment(blueprint$formula) <- slim_environment(environment(blueprint$formula), wanted)
  blueprint
}

# `copies` notes the functions already copied, so that those which call each other still do.
slim_function <- function(f, copies = new.env()) {
  if (is.primitive(f) || identical(environment(f), topenv(environment(f)))) return(f)
  key <- rlang::obj_address(f)
  if (is.null(copies[[key]])) {
    copy <- utils::removeSource(f)
    environment(copy) <- new.env(parent = topenv(environment(f)))
    copies[[key]] <- copy
    named <- c(all.names(body(f)), unlist(lapply(formals(f), all.names)))
    wanted <- setdiff(named, names(formals(f)))
    list2env(captured_values(environment(f), wanted, copies), environment(copy))
  }
  copies[[key]]
}

slim_environment <- function(env, wanted) {
  values <- captured_values(env, wanted, new.env())
  if (length(values) == 0) topenv(env) else list2env(values, parent = topenv(env))
}

# The global environment and namespaces are saved by name. Of those below them, copy what is wanted.
captured_values <- function(env, wanted, copies) {
  top <- topenv(env)
  values <- list()
  while (!identical(env, top) && !identical(env, emptyenv())) {
    for (name in setdiff(intersect(wanted, names(env)), c(names(values), "..."))) {
      value <- tryCatch(get(name, env), error = function(error) NULL) # An argument may be missing.
      values[name] <- list(if (is.function(value)) slim_function(value, copies) else value)
    }
    env <- parent.env(env)
  }
  values
}
