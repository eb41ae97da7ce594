#' Convert a penalty between packages
#'
#' Packages scale the ridge objective differently, so the same number gives different fits. This
#' gives the penalty that makes another package fit the same model.
#'
#' | Package | Its penalty for ridgecv's `lambda` | Also needed for the same fit |
#' |---|---|---|
#' | `"glmnet"` | `lambda` times the SD of `y - offset` | `alpha = 0`, and a tight `thresh` |
#' | `"glmnet"` with `family = gaussian()` | `lambda` | The same |
#' | `"MASS"` | `lambda * n` | Nothing, for `lm.ridge()` |
#' | `"sklearn"` | `lambda * sum(weights)` | `standardize = FALSE` here, for `Ridge()` |
#'
#' glmnet scales the response only under its default, the string `family = "gaussian"`, and not if
#' it is given the object `gaussian()` or any other family. So pass on the `family` and `offset` of
#' the glmnet call. The SD is the weighted population SD, or the root mean square with no intercept.
#'
#' With no intercept, glmnet also scales the columns differently, so use `standardize = FALSE` on
#' both sides. It rescales its `penalty.factor` to a mean of 1, and ridgecv does not.
#'
#' The conversion depends on the training rows, so it holds for one fit and not for every fold of a
#' cross-validation. `vignette("other-packages", "ridgecv")` shows the calls side by side.
#'
#' @param lambda A numeric vector of penalties, 0 or above, on the scale of `from`.
#' @param from,to Strings: `"ridgecv"`, `"glmnet"`, `"MASS"` or `"sklearn"`.
#' @param y A numeric vector: the response, on the rows that are fitted. MASS and scikit-learn need
#'   only its length, and also take a matrix.
#' @param weights A numeric vector with one weight per row, as the other package is given them.
#'   `MASS::lm.ridge()` has none.
#' @param intercept A logical: whether the model has an intercept.
#' @param offset A numeric vector with one value per row, or `NULL`: the offset given to glmnet.
#' @param family A string, a function or a family object: the `family` given to glmnet.
#' @return A numeric vector like `lambda`, on the scale of `to`.
#' @examples
#' convert_lambda(0.5, "ridgecv", "glmnet", mtcars$mpg)
#' convert_lambda(0.5, "ridgecv", "glmnet", mtcars$mpg, family = gaussian())
#'
#' # MASS's lambda = 4
#' lambda <- convert_lambda(4, "MASS", "ridgecv", mtcars$mpg)
#' coef(ridge_fit(mpg ~ wt + hp, mtcars, lambda = lambda))
#' if (requireNamespace("MASS", quietly = TRUE)) {
#'   coef(MASS::lm.ridge(mpg ~ wt + hp, mtcars, lambda = 4))
#' }
#' @export
convert_lambda <- function(lambda, from = "ridgecv", to = "ridgecv", y = NULL, weights = NULL,
                           intercept = TRUE, offset = NULL, family = "gaussian") {
  values <- stats::setNames(check_lambda(lambda), names(lambda))
  from <- penalty_scale(from, "from", family)
  to <- penalty_scale(to, "to", family)
  check_flag(intercept, "intercept")
  if (from == to) return(values)
  if (is.null(y)) {
    fail(c(
      "{.arg y} is missing, and the conversion depends on it.",
      i = "Give the response, on the rows that are fitted."
    ))
  }
  y <- read_response(y, "y")
  check_some_rows(NROW(y), "y")
  if (!is.null(weights)) weights <- as_column(weights, "weights", NROW(y))
  relative <- read_weights(weights)
  if (!is.null(offset)) y <- y - as_column(offset, "offset", NROW(y))
  check_observed(take_rows(y, present_rows(relative) %||% TRUE), offset)
  unit <- function(package) {
    switch(package,
      ridgecv = 1,
      glmnet = glmnet_unit(y, relative, intercept),
      MASS = mass_unit(y, relative),
      sklearn = if (is.null(weights)) NROW(y) else sum(weights)
    )
  }
  values * (unit(to) / unit(from))
}

# Where glmnet does not scale the response, its penalty is ours.
penalty_scale <- function(package, argument, family) {
  check_choice(package, argument, c("ridgecv", "glmnet", "MASS", "sklearn"))
  if (package != "glmnet") return(package)
  if (is.function(family) || inherits(family, "family")) return("ridgecv")
  families <- c("gaussian", "mgaussian", "binomial", "multinomial", "poisson")
  if (check_choice(family, "family", families) == "gaussian") "glmnet" else "ridgecv"
}

check_observed <- function(y, offset) {
  if (all(is.finite(y))) return(invisible())
  fail(c(
    "{.arg {if (is.null(offset)) 'y' else 'y - offset'}} must be finite, but
     it holds {format(y[!is.finite(y)][1])}.",
    i = "Give only the rows that are fitted."
  ))
}

# glmnet divides the response by this before it fits, and multiplies the coefficients back.
glmnet_unit <- function(y, weights, intercept) {
  if (NCOL(y) > 1) {
    fail(c(
      "glmnet's penalty depends on the response, and {.arg y} has {NCOL(y)} columns.",
      i = "Convert for one response at a time, or give {.code family = \"mgaussian\"}."
    ))
  }
  present <- present_rows(weights) %||% TRUE
  y <- as.vector(y)[present]
  weights <- weights[present]
  if (all(y == if (intercept) y[1] else 0)) {
    fail("{.arg y} is constant, so glmnet cannot scale it and has no matching penalty.")
  }
  root_mean_square(if (intercept) deviations(y, weights) else y, weights)
}

mass_unit <- function(y, weights) {
  if (!is.null(weights)) {
    fail(c("{.fn MASS::lm.ridge} has no {.arg weights}.", i = "Leave them out."))
  }
  NROW(y)
}
