# Bounds against cv.glmnet with the same limits and 10 folds: on the same 100 penalties, and with
# each package's default call. It rewrites the performance vignette's table.
#
#   Rscript bench/bounds.R

library(ridgecv)
for (file in c("data.R", "measure.R")) source(file.path("bench", file))

# Neighbouring columns are correlated, and their effects have both signs.
cases <- data.frame(
  case = c("tall", "square", "correlated", "box", "wide", "classes"),
  rows = c(2e5, 5000, 5000, 5000, 200, 1e4),
  columns = c(100, 500, 500, 500, 2000, 50),
  correlation = c(0.5, 0, 0.9, 0.5, 0.5, 0.5),
  lower = c(0, 0, 0, -0.05, 0, 0), upper = c(Inf, Inf, Inf, 0.05, Inf, Inf),
  family = c(rep("gaussian", 5), "binomial")
)

compare <- function(case) {
  set.seed(1)
  x <- dense_data(case$rows, case$columns, rho = case$correlation)$x
  signal <- drop(scale(x %*% rnorm(case$columns)))
  numbers <- case$family == "gaussian"
  y <- if (numbers) signal + rnorm(case$rows) else rbinom(case$rows, 1, plogis(2 * signal))
  fold <- sample(rep_len(1:10, case$rows))
  lambda <- penalties()
  own <- function(lambda) {
    best_seconds(function() {
      ridge_cv(x, y, lambda, fold, family = case$family, lower = case$lower, upper = case$upper)
    })
  }
  peer <- function(lambda) {
    best_seconds(function() {
      glmnet::cv.glmnet(
        x, y,
        lambda = lambda, foldid = fold, family = case$family, alpha = 0,
        lower.limits = case$lower, upper.limits = case$upper
      )
    })
  }
  seconds <- data.frame(
    given = own(lambda),
    glmnet_given = peer(if (numbers) convert_lambda(lambda, "ridgecv", "glmnet", y) else lambda),
    default = own(NULL), glmnet_default = peer(NULL)
  )
  report(cbind(case[c("case", "rows", "columns")], seconds))
}

save_table(for_each_row(cases, compare), "bounds")
