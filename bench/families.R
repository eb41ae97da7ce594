# Classes and counts against cv.glmnet and scikit-learn's LogisticRegressionCV, on the same 10 folds
# and 100 penalties. It rewrites the performance vignette's table, in about five minutes.
#
#   RIDGECV_PYTHON=PYTHON Rscript bench/families.R
#
# scikit-learn gets scaled columns, outside its timing, and has no such search for counts.

library(ridgecv)
for (file in c("data.R", "measure.R")) source(file.path("bench", file))
invisible(loadNamespace("glmnet")) # Or a slow first call, with the loading in it, is the only one.

shapes <- data.frame(
  shape = c("small", "tall", "square", "wide", "sparse", "counts", "five classes"),
  rows = c(200, 40000, 4000, 300, 15000, 40000, 8000),
  columns = c(10, 100, 600, 8000, 8000, 100, 100),
  family = c(rep("binomial", 5), "poisson", "multinomial"),
  highest = c(2, 2, 2, 3, 2, 2, 2), lowest = c(-4, -4, -4, -1, -2, -4, -4)
)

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
  x <- (if (case$shape == "sparse") text_data else dense_data)(case$rows, case$columns)$x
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

save_table(for_each_row(shapes, compare), "families")
