# Simulated data of each shape: list(x, y, fold).

add_response <- function(x, responses = 1, signal = x) {
  slopes <- matrix(rnorm(ncol(signal) * responses), ncol(signal))
  mean <- as.matrix(signal %*% slopes)
  y <- mean / sd(mean) + rnorm(length(mean))
  list(x = x, y = drop(y), fold = sample(rep_len(1:10, nrow(x))))
}

# Neighbouring columns have the correlation `rho`.
dense_data <- function(rows, columns, responses = 1, rho = 0.8) {
  x <- matrix(rnorm(rows * columns), rows, dimnames = list(NULL, paste0("x", seq_len(columns))))
  for (j in seq_len(columns)[-1]) x[, j] <- rho * x[, j - 1] + sqrt(1 - rho^2) * x[, j]
  add_response(x, responses)
}

curved_data <- function(rows, columns) {
  x <- dense_data(rows, columns)$x
  add_response(x, signal = sin(2 * x))
}

# Word counts: each row has `per_row` different words, drawn by Zipf's law.
text_data <- function(rows, columns, per_row = 40) {
  draws <- matrix(sample.int(columns, rows * per_row * 2, TRUE, 1 / seq_len(columns)), ncol = rows)
  words <- lapply(seq_len(rows), function(i) head(unique(draws[, i]), per_row))
  add_response(Matrix::sparseMatrix(
    rep(seq_len(rows), lengths(words)), unlist(words),
    x = 1 + rpois(sum(lengths(words)), 0.3), dims = c(rows, columns)
  ))
}

# `x` is the sparse matrix of what `frame` holds.
factor_data <- function(rows, levels, numeric_columns = 10) {
  frame <- as.data.frame(dense_data(rows, numeric_columns)$x)
  factors <- lapply(levels, function(count) factor(sample.int(count, rows, TRUE)))
  frame[paste0("f", seq_along(levels))] <- factors
  indicators <- lapply(factors, function(f) Matrix::t(Matrix::fac2sparse(f)))
  numbers <- as.matrix(frame[seq_len(numeric_columns)])
  d <- add_response(do.call(cbind, c(list(numbers), indicators)))
  c(d, list(frame = cbind(frame, y = d$y)))
}

penalties <- function(count = 100) 10^seq(2, -4, length.out = count)
