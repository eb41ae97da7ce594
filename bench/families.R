# Classes and counts against cv.glmnet and scikit-learn's LogisticRegressionCV, on the same 10 folds
# and 100 penalties. At full size the peers take about half an hour.
#
#   Rscript bench/families.R [SHARE_OF_ROWS [SHAPE ...]]
#
# scikit-learn runs if RIDGECV_PYTHON names a Python that has it. It gets scaled columns, outside
# its timing, and has no such search for counts.

library(ridgecv)
source("bench/measure.R")
arguments <- commandArgs(trailingOnly = TRUE)
share <- as.numeric(c(arguments, 1)[1])

shapes <- data.frame(
  shape = c("small", "tall", "square", "wide", "sparse", "counts", "five classes"),
  rows = round(share * c(200, 1e5, 1e4, 500, 5e4, 1e5, 2e4)),
  columns = c(10, 100, 1000, 2e4, 2e4, 100, 100),
  family = c(rep("binomial", 5), "poisson", "multinomial"),
  highest = c(2, 2, 2, 3, 2, 2, 2), lowest = c(-4, -4, -4, -1, -2, -4, -4)
)

draw_columns <- function(case) {
  if (case$shape == "sparse") {
    words <- sample(case$columns, 40 * case$rows, TRUE, 1 / seq_len(case$columns))
    return(Matrix::sparseMatrix(rep(seq_len(case$rows), 40), words, x = 1))
  }
  x <- matrix(rnorm(case$rows * case$columns), case$rows)
  for (j in seq_len(case$columns)[-1]) x[, j] <- 0.7 * x[, j - 1] + sqrt(1 - 0.7^2) * x[, j]
  x
}

draw_outcome <- function(x, family) {
  signal <- function() drop(scale(as.vector(x %*% rnorm(ncol(x)))))
  switch(family,
    binomial = factor(rbinom(nrow(x), 1, plogis(2 * signal() - 0.5))),
    poisson = rpois(nrow(x), exp(0.5 + 0.7 * signal())),
    multinomial = factor(max.col(replicate(5, 1.5 * signal() - log(rexp(nrow(x))))))
  )
}

sklearn_seconds <- function(x, y, fold, lambda) {
  python <- Sys.getenv("RIDGECV_PYTHON")
  if (!nzchar(python) || !is.factor(y)) return(NA)
  folder <- withr::local_tempdir()
  parts <- list(y = y, fold = fold, lambda = lambda)
  parts <- c(parts, if (is.matrix(x)) list(x = x) else Matrix::mat2triplet(x))
  for (name in names(parts)) writeBin(as.double(parts[[name]]), file.path(folder, name))
  as.numeric(system2(python, shQuote(c("bench/families.py", folder)), stdout = TRUE))
}

compare <- function(case) {
  set.seed(1)
  x <- draw_columns(case)
  y <- draw_outcome(x, case$family)
  fold <- sample(rep_len(1:10, case$rows))
  lambda <- 10^seq(case$highest, case$lowest, length.out = 100)
  report(cbind(
    case[c("shape", "rows", "columns")],
    given = best_seconds(function() ridge_cv(x, y, lambda, fold, family = case$family)),
    search = best_seconds(function() ridge_cv(x, y, NULL, fold, family = case$family)),
    sklearn = sklearn_seconds(x, y, fold, lambda),
    glmnet = best_seconds(function() {
      glmnet::cv.glmnet(x, y, lambda = lambda, foldid = fold, family = case$family, alpha = 0)
    })
  ))
}

chosen <- if (length(arguments) > 1) match(arguments[-1], shapes$shape) else seq_len(nrow(shapes))
results <- do.call(rbind, lapply(chosen, function(k) compare(shapes[k, ])))
if (length(arguments) < 2) write.csv(results, "vignettes/results/families.csv", row.names = FALSE)
