# A case is one random combination of data and options. Its `variables` are a data frame, whatever
# `storage` the package is given them in, and `y` is a matrix.

pick <- function(...) list(...)[[sample.int(...length(), 1)]]

chance <- function(probability) runif(1) < probability

draw_case <- function() {
  storage <- pick("double", "integer", "logical", "sparse", "frame", "frame", "formula", "formula")
  model <- pick("linear", "linear", "linear", "linear", "degree", "kernel", "kernel")
  rows <- if (model != "kernel" && chance(0.15)) sample(100:700, 1) else sample(10:40, 1)
  columns <- if (model == "degree") sample(4, 1) else pick(1, sample(2:9, 1), sample(10:50, 1))
  variables <- draw_variables(rows, columns, storage)
  weights <- rexp(rows) + 0.05
  case <- c(
    list(
      storage = storage, variables = variables, y = draw_responses(variables, pick(1, 1, 2, 3)),
      weights = pick(NULL, weights, replace(weights, sample(rows, rows %/% 5), 0)),
      intercept = chance(0.7), standardize = pick(TRUE, TRUE, FALSE, FALSE, "numeric"),
      degree = if (model == "degree") sample(2:3, 1) else 1, threads = min(2, sample(4, 1)),
      lambda = c(rev(sort(10^runif(2, -3, 2))), if (model == "linear" && chance(0.2)) 0)
    ),
    if (model == "kernel") draw_kernel(columns) else draw_penalty_factor(variables)
  )
  # A formula with no intercept would code a logical as lm() does; see test-contrasts.R.
  is_coded <- storage == "formula" & !case$intercept & vapply(variables, is.logical, NA)
  case$variables[is_coded] <- lapply(variables[is_coded], as.integer)
  case
}

draw_variables <- function(rows, columns, storage) {
  kinds <- if (storage %in% c("frame", "formula")) {
    sample(c("double", "integer", "logical", "sparse", "factor"), columns, TRUE, c(4, 1, 1, 1, 2))
  } else {
    rep(storage, columns)
  }
  x <- random_data(rows, columns, pick(0, 0.5, 0.99))$x
  variables <- lapply(seq_len(columns), function(j) as_kind(x[, j], kinds[j]))
  if (columns > 2 && chance(0.15)) variables[[2]] <- variables[[1]]
  if (columns > 2 && chance(0.15)) variables[[3]] <- rep(variables[[3]][1], rows)
  list2DF(stats::setNames(variables, paste0("v", seq_len(columns))))
}

as_kind <- function(x, kind) {
  switch(kind,
    double = x,
    integer = as.integer(round(2 * x)),
    logical = x > stats::median(x),
    sparse = x * (runif(length(x)) < 0.3),
    factor = cut(x, sample(2:6, 1))
  )
}

draw_responses <- function(variables, count) {
  x <- data.matrix(variables)
  signal <- x %*% matrix(rnorm(ncol(x) * count), ncol(x)) / sqrt(ncol(x))
  `colnames<-`(signal + rnorm(length(signal), 2), paste0("y", seq_len(count)))
}

draw_penalty_factor <- function(variables) {
  if (chance(0.5)) return(NULL)
  named <- sample(names(variables), min(4, ncol(variables)))
  factors <- sample(c(0, Inf, runif(3, 0.2, 3)), length(named))
  list(penalty_factor = stats::setNames(factors, named))
}

# Each kernel comes with its definition, `gram`.
draw_kernel <- function(columns) {
  gamma <- runif(1, 0.1, 1) / columns
  quadratic <- function(x, z) (gamma * tcrossprod(x, z) + 1)^2
  pick(
    list(kernel = kernel_rbf(gamma), gram = rbf_gram(gamma)),
    list(kernel = kernel_laplace(gamma), gram = laplace_gram(gamma)),
    list(kernel = kernel_poly(2, gamma), gram = quadratic),
    list(kernel = kernel_custom(quadratic), gram = quadratic),
    list(
      kernel = 2 * kernel_linear() + kernel_rbf(gamma) * kernel_poly(2, gamma),
      gram = function(x, z) 2 * tcrossprod(x, z) + rbf_gram(gamma)(x, z) * quadratic(x, z)
    )
  )
}

# The package's side ------------------------------------------------------------------------------

stored <- function(case) {
  if (case$storage %in% c("frame", "formula")) return(case$variables)
  x <- as.matrix(case$variables)
  if (case$storage == "sparse") Matrix::Matrix(x, sparse = TRUE) else x
}

run_case <- function(verb, case, ...) {
  data <- if (case$storage == "formula") {
    list(y ~ ., `$<-`(case$variables, "y", case$y))
  } else {
    list(stored(case), case$y)
  }
  options <- c(
    "lambda", "weights", "intercept", "standardize", "penalty_factor", "degree", "kernel", "threads"
  )
  quietly(do.call(verb, c(data, case[intersect(options, names(case))], list(...))))
}

# What the fit to `case` predicts for the rows of `new`, as rows by responses by penalties.
predictions <- function(case, new = case) {
  values <- quietly(predict(run_case(ridge_fit, case), stored(new)))
  array(values, c(nrow(new$y), ncol(new$y), length(case$lambda)))
}

case_rows <- function(case, rows) {
  case$variables <- case$variables[rows, , drop = FALSE]
  case$y <- case$y[rows, , drop = FALSE]
  case$weights <- case$weights[rows]
  case
}

case_weights <- function(case) case$weights %||% rep(1, nrow(case$y))

# The oracle's side -------------------------------------------------------------------------------

# The columns `x`, and the options that the oracle takes for them.
oracle_options <- function(case) {
  is_factor <- vapply(case$variables, is.factor, NA)
  seen <- function(x) unique(x[case_weights(case) > 0])
  blocks <- lapply(case$variables, function(x) {
    if (is.factor(x)) outer(x, seen(x), "==") + 0 else cbind(x + 0)
  })
  is_varied <- function(x) length(seen(x)) > 2
  blocks$higher <- monomials(Filter(is_varied, case$variables[!is_factor]), case$degree)
  term <- rep(names(blocks), vapply(blocks, ncol, 0L))
  options <- list(
    x = do.call(cbind, blocks), weights = case$weights, intercept = case$intercept,
    standardize = isTRUE(case$standardize) |
      (case$standardize == "numeric" & !term %in% names(which(is_factor)))
  )
  factors <- case$penalty_factor
  if (!is.null(factors)) {
    options$penalty_factor <- ifelse(term %in% names(factors), factors[term], 1)
  }
  options$gram <- case$gram
  if (!is.null(case$gram)) options$is_level <- term %in% names(which(is_factor))
  options
}

monomials <- function(variables, degree) {
  if (degree == 1 || ncol(variables) == 0) return(NULL)
  powers <- expand.grid(rep(list(0:degree), ncol(variables)))
  powers <- powers[rowSums(powers) %in% 2:degree, , drop = FALSE]
  apply(powers, 1, function(power) Reduce(`*`, Map(`^`, variables, power)))
}

# The values of `oracle(y)` for each response, end to end.
by_response <- function(case, oracle) unlist(lapply(asplit(case$y, 2), function(y) oracle(c(y))))

oracle_errors <- function(oracle, case, ...) {
  options <- c(oracle_options(case), list(lambda = case$lambda, ...))
  by_response(case, function(y) with_options(oracle, options, y)$error)
}

# Running a property ------------------------------------------------------------------------------

must_match <- function(actual, expected, tolerance = 1e-7) {
  what <- deparse1(substitute(actual))
  if (length(actual) != length(expected)) stop(what, " has the wrong length")
  gap <- max(abs(as.vector(actual) - as.vector(expected)))
  size <- max(abs(expected), 1e-3)
  if (!isTRUE(gap <= tolerance * size)) stop(what, " is off by ", signif(gap / size, 2))
}

# `property` is a function of a case that stops if it does not hold. RIDGECV_PROPERTY_SCALE
# multiplies the number of cases, and RIDGECV_PROPERTY_SEED runs that one alone.
expect_property <- function(cases, property, draw = draw_case) {
  seeds <- seq_len(cases * as.numeric(Sys.getenv("RIDGECV_PROPERTY_SCALE", "1")))
  if (nzchar(Sys.getenv("RIDGECV_PROPERTY_SEED"))) seeds <- Sys.getenv("RIDGECV_PROPERTY_SEED")
  failures <- unlist(lapply(as.integer(seeds), function(seed) {
    withr::local_seed(seed)
    outcome <- tryCatch(property(draw()), error = identity, warning = identity)
    if (inherits(outcome, "condition")) {
      paste0("RIDGECV_PROPERTY_SEED=", seed, ": ", conditionMessage(outcome))
    }
  }))
  testthat::expect(is.null(failures), c("The property fails for", failures))
}
