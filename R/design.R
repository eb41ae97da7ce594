# A design is list(blocks, rows): the columns as the core reads them, in the caller's own memory. A
# block is a vector, a matrix, a dgCMatrix, or level codes, which stand for one indicator column per
# level.

new_design <- function(blocks, rows) list(blocks = blocks, rows = rows)

block_width <- function(block) if (is_codes(block)) length(attr(block, "levels")) else NCOL(block)

design_rows <- function(design, rows) {
  blocks <- lapply(design$blocks, function(block) {
    if (!is_codes(block)) return(take_rows(block, rows))
    structure(take_rows(unclass(block), rows), levels = attr(block, "levels"))
  })
  new_design(blocks, length(rows))
}

# Only for a few rows or columns at a time, or where the user asks for the matrix.
dense_matrix <- function(design) {
  blocks <- lapply(design$blocks, function(x) {
    if (is_codes(x)) expand_codes(x) else if (isS4(x)) as.matrix(x) else x
  })
  values <- as.double(unlist(blocks, use.names = FALSE))
  matrix(values, design$rows, sum(vapply(blocks, NCOL, 0L)))
}

design_columns <- function(design, columns) {
  widths <- vapply(design$blocks, block_width, 0L)
  block_of <- rep(seq_along(widths), widths)
  within <- sequence(widths)
  out <- matrix(0, design$rows, length(columns))
  for (k in seq_along(columns)) {
    block <- design$blocks[[block_of[columns[k]]]]
    j <- within[columns[k]]
    if (is_codes(block)) block <- unclass(block) == j
    out[, k] <- if (length(dim(block)) == 2) block[, j] else block
  }
  out
}

# The core reads one sparse form, and dense matrices of the Matrix package as plain ones.
from_matrix_package <- function(x) {
  loadNamespace("Matrix")
  if (!inherits(x, "sparseMatrix")) return(as.matrix(x))
  for (class in c("dMatrix", "generalMatrix", "CsparseMatrix")) x <- methods::as(x, class)
  x
}

# (x - centre) %*% slopes, by the core.
centred_product <- function(design, centre, slopes, threads) {
  solution <- list(centre = centre, slopes = slopes, level = numeric(ncol(slopes)))
  from_core(core_predict_linear(design, solution, threads))
}

# The sum of squares of each of its rows.
row_squares <- function(design, centre, slopes, threads) {
  from_core(core_row_squares(design, centre, slopes, threads))
}

# Stock R's %*% is slow on large matrices.
fast_product <- function(a, b, threads) {
  centred_product(new_design(list(a), nrow(a)), numeric(ncol(a)), b, threads)
}
