five <- data.frame(a = 1:5, b = c(2, 1, 5, 3, 7), y = c(1, 3, 2, 5, 4))

# Neighbouring columns have the correlation `rho`; scales and means vary a little.
random_data <- function(rows, columns, rho = 0.5) {
  x <- matrix(rnorm(rows * columns), rows)
  for (j in seq_len(columns)[-1]) x[, j] <- rho * x[, j - 1] + sqrt(1 - rho^2) * x[, j]
  y <- drop(x %*% rnorm(columns)) / sqrt(columns) + rnorm(rows) + 2
  list(x = x * rep(exp(rnorm(columns) / 2), each = rows) + rep(rnorm(columns), each = rows), y = y)
}

# A random choice of the options that every route must support.
random_options <- function(rows, columns) {
  weights <- rexp(rows) + 0.05
  special <- head(c(0, Inf), columns)
  factors <- replace(runif(columns, 0.2, 3), sample(columns, length(special)), special)
  list(
    weights = sample(list(NULL, weights, replace(weights, sample(rows, rows %/% 8), 0)), 1)[[1]],
    intercept = runif(1) < 0.7, standardize = runif(1) < 0.6,
    penalty_factor = if (runif(1) < 0.4) factors
  )
}

# Every combination of weights, intercept and standardising.
option_grid <- function(rows) {
  both <- c(TRUE, FALSE)
  grid <- expand.grid(weighted = !both, intercept = both, standardize = both)
  lapply(seq_len(nrow(grid)), function(k) {
    list(
      weights = if (grid$weighted[k]) rexp(rows) + 0.05,
      intercept = grid$intercept[k], standardize = grid$standardize[k]
    )
  })
}

with_options <- function(f, options, ...) do.call(f, c(list(...), options))

# Runs `code` once for each instruction set that this processor has, the portable one included.
on_each_instruction_set <- function(code) {
  sets <- core_instruction_sets()
  on.exit(core_instruction_sets(sets[1]))
  for (set in sets) {
    stopifnot(core_instruction_sets(set)[1] == set)
    eval.parent(substitute(code))
  }
}

# The largest error, relative to the largest expected value.
expect_close <- function(actual, expected, tolerance = 1e-8) {
  expect_identical(length(actual), length(expected))
  expect_lte(max(abs(as.vector(actual) - as.vector(expected))), tolerance * max(abs(expected)))
}

# Every value, relative to itself.
expect_digits <- function(actual, expected, digits) {
  expect_identical(length(actual), length(expected))
  sizes <- ifelse(expected == 0, 1, abs(expected))
  expect_lte(max(abs(as.vector(actual) - expected) / sizes), 10^-digits)
}

indicators <- function(f) outer(as.integer(f), seq_len(nlevels(f)), "==") + 0

# Makes data of a size that the oracle can check take the iterative route.
local_iteration <- function(fallback = 10000, envir = parent.frame()) {
  original <- get("new_problem", asNamespace("ridgecv"))
  withr::defer(utils::assignInNamespace("new_problem", original, "ridgecv"), envir)
  limited <- function(...) replace(original(...), "sparse_limits", list(c(50, fallback)))
  utils::assignInNamespace("new_problem", limited, "ridgecv")
}
