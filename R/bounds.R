#' Bounds on the coefficients
#'
#' `lower` and `upper` keep each coefficient within limits: weights that cannot be negative, an
#' effect whose sign is known, or a share between 0 and 1. The fit, and every fold of a
#' cross-validation, is the exact minimum of the usual objective within those limits.
#'
#' Bounds are on the original scale, as [coef()] gives the coefficients. Give one number for all
#' columns, one for each column, or a vector named by column or term, where the others have no
#' bound. A factor's name bounds each of its levels, and with `degree` the bounds are on the
#' expanded columns. The intercept is never bounded. Equal bounds fix a coefficient at that value.
#'
#' They work for numbers, two classes and counts, and for numbers on summaries and tables too.
#'
#' @section Degrees of freedom:
#' `df` is that of ridge on the columns that are off their bounds. It jumps where a coefficient
#' meets or leaves a bound, so it need not rise as the penalty falls. `sigma()`, `logLik()` and
#' `AIC()` use it. Each response has its own, which `summary()`, `glance()` and a cross-validation's
#' `curve` show; where responses share a penalty, `fit$df` is their mean.
#'
#' @section What is refused:
#' | With bounds, there is no | because | Instead |
#' |---|---|---|
#' | `folds = "loo"`, `"gcv"` or `"reml"` | They need a fit that is linear in `y`. | K-fold |
#' | standard error, interval or leverage | An estimate at a bound is not normal. | The bootstrap |
#' | `df =` | Several penalties, or none, may have that `df`. | `lambda` |
#' | `penalty_groups` | Its search follows the unbounded fit. | `penalty_factor` |
#' | `kernel` | It has no coefficient for each column. | `degree` |
#' | multinomial | A column's coefficients sum to 0 over the classes. | Two classes at a time |
#' | `"surface"` plot | It shows the unbounded minimum. | The `"path"` plot |
#'
#' `max_sq_norm` needs bounds that allow 0, or the `target`. To leave out one row at a time, give
#' the number of rows as `folds`.
#'
#' @section Speed:
#' With many more rows than columns, a cross-validation of numbers still reads the rows once. Wide
#' data, classes and counts take several solves for each penalty, and so are many times slower with
#' bounds than without.
#' @examples
#' # Nothing may raise the mileage, so the coefficient of drat stops at 0
#' ridge_fit(mpg ~ wt + disp + drat, mtcars, lambda = 0.1, upper = 0)
#'
#' # Known signs for some terms
#' set.seed(1)
#' cv <- ridge_cv(mpg ~ ., mtcars, lower = c(qsec = 0, carb = 0), upper = c(wt = 0, disp = 0))
#' coef(cv)
#' @name ridgecv-bounds
NULL

# A `lower` and an `upper` bound for each column, or NULL if none is finite.
read_bounds <- function(lower, upper, blueprint, kernel) {
  lower <- read_bound(lower, blueprint, "lower", -Inf)
  upper <- read_bound(upper, blueprint, "upper", Inf)
  if (!any(is.finite(c(lower, upper)))) return(NULL)
  check_no_kernel(
    kernel, "{.arg lower} and {.arg upper} have",
    "Use {.arg degree} for a curved fit that has them."
  )
  crossed <- which(lower > upper)[1]
  if (!is.na(crossed)) {
    fail(c(
      "{.arg lower} is above {.arg upper} for {.field {blueprint$names[crossed]}}:
       {lower[crossed]} and {upper[crossed]}.",
      i = "Change one of them. Equal bounds fix a coefficient."
    ))
  }
  list(lower = lower, upper = upper)
}

read_bound <- function(bound, blueprint, argument, none) {
  count <- length(blueprint$names)
  if (is.null(bound)) return(rep(none, count))
  values <- check_numbers(bound, argument, function(x) x != -none, paste("finite or", none))
  if (length(values) == 1 && is.null(names(bound))) return(rep(values, count))
  per_column(values, names(bound), blueprint, argument, none)
}

with_bounds <- function(problem, bounds, blueprint) {
  if (identical(problem$family$name, "multinomial")) {
    fail(c(
      "{.arg lower} and {.arg upper} have no meaning for the multinomial family, where each column's
       coefficients sum to 0 over the classes.",
      i = "Fit two classes at a time, or leave out the bounds."
    ))
  }
  problem$bounds <- lapply(bounds, `[`, seq_along(blueprint$names))
  conflict <- which(problem$penalty_factor == Inf & excludes_target(problem))[1]
  if (!is.na(conflict)) {
    fail(c(
      "A {.arg penalty_factor} of Inf holds {.field {blueprint$names[conflict]}} at
       {problem$target$slopes[conflict] %||% 0}, which is outside its bounds.",
      i = "Change its bounds or its factor. Equal bounds fix a coefficient at any value."
    ))
  }
  problem
}

is_bounded <- function(fit) !is.null(.subset2(fit, "problem")$bounds)

# The core solves for the distance from the target.
bounds_from_target <- function(problem) lapply(problem$bounds, `-`, problem$target$slopes %||% 0)

excludes_target <- function(problem) {
  bounds <- bounds_from_target(problem)
  bounds$lower > 0 | bounds$upper < 0
}

# Adding the target back, or undoing a scale, may round a slope that is at its bound.
onto_bounds <- function(slopes, problem) {
  rounding <- 4 * .Machine$double.eps * (abs(slopes) + abs(problem$target$slopes %||% 0))
  for (bound in problem$bounds) slopes <- ifelse(abs(slopes - bound) <= rounding, bound, slopes)
  slopes
}

# Columns by targets.
at_bounds <- function(fit) {
  slopes <- fit$solution$slopes
  slopes == fit$problem$bounds$lower | slopes == fit$problem$bounds$upper
}

# Under bounds, each response has its own df at a penalty that they share.
with_mean_df <- function(fit) {
  if (!is_bounded(fit) || fit$by_response) return(fit)
  fit$df <- colMeans(matrix(fit$solution$df, ncol = length(fit$lambda)))
  fit
}

# Whether the least df means that every penalised slope is at its target, and not at some bound.
least_df_is_empty <- function(problem) {
  if (is.null(problem$bounds)) return(TRUE)
  bounds <- unlist(bounds_from_target(problem))
  all(bounds == 0 | is.infinite(bounds)) && all(problem$penalty_factor > 0)
}

bounds_line <- function(fit) {
  if (!is_bounded(fit)) return(NULL)
  bounded <- sum(is.finite(fit$problem$bounds$lower) | is.finite(fit$problem$bounds$upper))
  held <- if (target_count(fit) == 1) paste0(", with ", sum(at_bounds(fit)), " at a bound")
  paste0("Bounds on ", count_of(bounded, "coefficient"), held)
}

check_bounded_request <- function(problem, request) {
  if (request$kind == "df") {
    fail(c(
      "{.arg df} cannot set the penalty under {.arg lower} and {.arg upper}: it jumps where a
       coefficient meets a bound, so several penalties, or none, may have that value.",
      i = "Give {.arg lambda}."
    ))
  }
  if (request$kind == "max_sq_norm" && any(excludes_target(problem) & problem$penalty_factor > 0)) {
    fail(c(
      "{.arg max_sq_norm} needs bounds that allow {if (is.null(problem$target)) 0 else
       'the target'}, or else no fit may meet it.",
      i = "Give {.arg lambda}."
    ))
  }
}

check_bounded_validation <- function(model, scheme) {
  if (scheme$kind != "splits") {
    fail(c(
      "{.code folds = \"{scheme$kind}\"} rests on a fit that is linear in the response, and one with
       {.arg lower} or {.arg upper} is not.",
      i = "Use K-fold, such as {.code folds = 10}.",
      i = if (scheme$kind == "loo") "{.code folds = {model$problem$present}} leaves out each row."
    ))
  }
  if (!is.null(model$groups)) {
    fail(c(
      "{.arg penalty_groups} follows the gradient of an unbounded fit's error, so it cannot keep to
       {.arg lower} and {.arg upper}.",
      i = "Tune the groups without bounds, and pass that result's {.code $penalty_factor} on."
    ))
  }
}

check_has_posterior <- function(fit) {
  if (!is_bounded(fit)) return(invisible())
  fail(c(
    "A fit with {.arg lower} or {.arg upper} has no standard errors, intervals or leverages: it is
     not linear in the response, and an estimate near a bound is far from normal.",
    i = "Refit to resamples of the rows (the bootstrap), or leave out the bounds."
  ))
}
