#' Kernels, for curves and interactions
#'
#' A kernel lets ridge regression fit a smooth curve or surface, without your naming its terms. The
#' kernel `k(x, z)` measures how alike two rows are, and a new row is predicted from the training
#' rows that are like it. Give one as the `kernel` of [ridge_cv()] or [ridge_fit()].
#'
#' `kernel_rbf()` is the usual first choice. A larger `gamma` lets its curve bend faster. Give
#' `ridge_cv()` several values of any parameter, and it tunes them with the penalty. If it chooses
#' a small `gamma` with a tiny penalty, such as 1e-15, the curve may be wild just outside the data.
#' A larger `gamma` often fits as well, and is tamer.
#'
#' | Function | `k(x, z)` | Fits |
#' |---|---|---|
#' | `kernel_rbf()` | `exp(-gamma * sum((x - z)^2))` | a smooth surface |
#' | `kernel_laplace()` | `exp(-gamma * sum(abs(x - z)))` | a surface that may have kinks |
#' | `kernel_poly()` | `(scale * x'z + offset)^degree` | a polynomial |
#' | `kernel_linear()` | `x'z` | plain ridge, with its slopes as coefficients |
#' | `kernel_custom()` | your function | |
#' | `kernel_precomputed()` | your matrix | |
#'
#' With `kernel_precomputed()`, `x` is the kernel matrix itself, and `newdata` has the kernel's
#' values for new rows by training rows. A custom or precomputed kernel is refused unless it is
#' symmetric and positive semi-definite on the data. Kernels can be added and multiplied, with each
#' other and with positive numbers.
#'
#' @section The model:
#' The fit is `f(x) = b + sum(a * k(x, rows))`, with a free intercept `b` and a *dual weight* in `a`
#' for each training row. `coef()` gives these; there are no slopes. It is ridge regression on the
#' features whose inner product is `k`, which are never built, with the penalty `lambda * |f|^2`.
#' `vignette("constraints-and-kernels", "ridgecv")` derives it.
#'
#' `standardize` scales the inputs, and with an intercept centres them too. A level of a factor that
#' a fold's training rows lack counts as none of the levels, as in new data. `folds = "loo"` and
#' `landmarks` take their scales from all rows, so there it keeps its column.
#'
#' @section Many rows:
#' An exact kernel takes memory in the square of the rows and time in their cube, which suits up to
#' about 10,000 rows. For more, give a number of `landmarks`, such as 500. The kernel is then
#' approximated on that many random rows (the Nystrom method), so that time grows in step with the
#' rows, and memory hardly at all.
#'
#' The landmarks are drawn from R's generator. They and the scales come from all rows, and never see
#' `y`. A landmark that the others determine to rounding gets the weight 0. A polynomial kernel with
#' few monomials needs no landmarks: it is solved on those monomials.
#'
#' @section Small penalties:
#' Below about 1e-8 of the kernel's values, a built-in kernel is evaluated to 30 digits, which takes
#' longer. Penalties under 1e-18 of its values are refused (a polynomial goes lower), or about
#' 1e-10 for a custom or precomputed kernel; `vignette("accuracy", "ridgecv")` says why. At small
#' penalties the dual weights are huge and cancel, so use `predict()` and not their sum.
#'
#' @param degree A vector of whole numbers.
#' @param scale A vector of positive numbers.
#' @param offset A vector of numbers, 0 or above.
#' @param gamma A vector of positive numbers. `NULL` takes 1 over the sum of the inputs' variances
#'   (their SDs for `kernel_laplace()`), which is 1 over the number of standardised columns.
#' @param f A `function(x, z)` of two matrices of rows, which returns the matrix of kernel values
#'   with one row per row of `x` and one column per row of `z`.
#' @return A list of class `ridgecv_kernel`.
#' @seealso [kernel_matrix()] and [kernel_check()].
#' @examples
#' set.seed(1)
#' cv <- ridge_cv(eruptions ~ waiting, faithful, kernel = kernel_rbf(gamma = c(0.1, 1, 10)))
#' cv
#' plot(cv, type = "curve")
#'
#' # x'z + (x'z)^2
#' kernel_linear() + kernel_poly(2, offset = 0)
#'
#' # A kernel of your own
#' cauchy <- kernel_custom(function(x, z) 1 / (1 + outer(x[, 1], z[, 1], "-")^2))
#' ridge_fit(dist ~ speed, cars, lambda = 0.01, kernel = cauchy)
#' @name kernels
NULL

#' @rdname kernels
#' @export
kernel_linear <- function() basic_kernel("linear")

#' @rdname kernels
#' @export
kernel_poly <- function(degree = 2, scale = 1, offset = 1) {
  basic_kernel(
    "poly",
    degree = check_degrees(degree, "degree"), scale = check_positive(scale, "scale"),
    offset = check_not_negative(offset, "offset", "A negative offset does not give a valid kernel.")
  )
}

#' @rdname kernels
#' @export
kernel_rbf <- function(gamma = NULL) {
  basic_kernel("rbf", gamma = read_gamma(gamma), distance_power = 2)
}

#' @rdname kernels
#' @export
kernel_laplace <- function(gamma = NULL) {
  basic_kernel("laplace", gamma = read_gamma(gamma), distance_power = 1)
}

#' @rdname kernels
#' @export
kernel_custom <- function(f) {
  if (!is.function(f)) fail("{.arg f} must be a {.code function(x, z)}, not {describe(f)}.")
  basic_kernel("custom", f = f)
}

#' @rdname kernels
#' @export
kernel_precomputed <- function() basic_kernel("precomputed")

read_gamma <- function(gamma) if (is.null(gamma)) NA_real_ else check_positive(gamma, "gamma")

# A kernel is a sum of terms, each a coefficient times a product of `basics` (by position).
new_kernel <- function(basics, coefficients, products) {
  structure(
    list(basics = basics, coefficients = coefficients, products = products),
    class = "ridgecv_kernel"
  )
}

# `...` are its parameters, each of which can be tuned. `f(x, z, ...)` gives its values for two
# matrices of rows; without it, the core must have a formula for this `kind`. A `gamma` that may be
# left open needs `distance_power`: the power of the columns' units in the distance that it scales.
basic_kernel <- function(kind, ..., f = NULL, distance_power = NULL) {
  basic <- list(kind = kind, parameters = lapply(list(...), unique))
  basic$f <- f
  basic$distance_power <- distance_power
  new_kernel(list(basic), 1, list(1L))
}

is_precomputed <- function(kernel) identical(kernel$basics[[1]]$kind, "precomputed")

#' @export
Ops.ridgecv_kernel <- function(e1, e2) {
  operator <- .Generic # nolint: object_usage_linter. Dispatch defines it.
  if (missing(e2) || !operator %in% c("+", "*")) {
    fail("Kernels can be added and multiplied, but {.code {operator}} may not give a valid kernel.")
  }
  a <- as_operand(e1)
  b <- as_operand(e2)
  basics <- c(a$basics, b$basics)
  b$products <- lapply(b$products, `+`, length(a$basics))
  if (operator == "+") {
    return(new_kernel(basics, c(a$coefficients, b$coefficients), c(a$products, b$products)))
  }
  i <- rep(seq_along(a$products), each = length(b$products))
  j <- rep(seq_along(b$products), length(a$products))
  new_kernel(basics, a$coefficients[i] * b$coefficients[j], Map(c, a$products[i], b$products[j]))
}

as_operand <- function(x) {
  if (inherits(x, "ridgecv_kernel")) {
    if (is_precomputed(x)) {
      fail("A precomputed kernel cannot be combined: add or multiply the matrices themselves.")
    }
    return(x)
  }
  if (!is_number(x) || x <= 0 || x == Inf) {
    fail("A kernel combines with another kernel or a positive number, not {describe(x)}.")
  }
  new_kernel(list(), x, list(integer()))
}

#' @export
format.ridgecv_kernel <- function(x, ...) {
  basics <- vapply(x$basics, function(basic) {
    values <- vapply(Filter(Negate(anyNA), basic$parameters), format_values, "")
    paste0(basic$kind, "(", paste(sprintf("%s = %s", names(values), values), collapse = ", "), ")")
  }, "")
  terms <- mapply(function(coefficient, product) {
    shown <- coefficient != 1 || length(product) == 0
    paste(c(if (shown) signif(coefficient, 4), basics[product]), collapse = " * ")
  }, x$coefficients, x$products)
  paste(terms, collapse = " + ")
}

format_values <- function(x) deparse1(signif(as.double(x), 4))

#' @export
print.ridgecv_kernel <- function(x, ...) {
  cat("<kernel> ", format(x), "\n", sep = "")
  invisible(x)
}

check_kernel <- function(kernel) {
  if (!inherits(kernel, "ridgecv_kernel")) {
    fail(c(
      "{.arg kernel} must be a kernel such as {.code kernel_rbf()}, not {describe(kernel)}.",
      i = if (is.function(kernel)) "Add the brackets, or wrap your own in {.fn kernel_custom}."
    ))
  }
  kernel
}

# NULL for a linear model.
read_kernel <- function(kernel) {
  if (is.null(kernel) || identical(check_kernel(kernel), kernel_linear())) NULL else kernel
}

# The parameters that have several values, as a named list.
tuned_parameters <- function(kernel) {
  all <- unlist(lapply(kernel$basics, `[[`, "parameters"), recursive = FALSE)
  all[lengths(all) > 1]
}

# Gives each tuned parameter its value from `values`, in the order of tuned_parameters().
set_parameters <- function(kernel, values) {
  for (b in seq_along(kernel$basics)) {
    tuned <- which(lengths(kernel$basics[[b]]$parameters) > 1)
    kernel$basics[[b]]$parameters[tuned] <- values[seq_along(tuned)]
    values <- values[seq_along(values) > length(tuned)]
  }
  kernel
}
