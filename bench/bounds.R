# Bounds against cv.glmnet with the same limits and 10 folds: on the same 100 penalties, and with
# each package's default call. It prints seconds, and how many times as fast ridgecv is.
#
#   Rscript bench/bounds.R [CASE ...]

library(ridgecv)
source("bench/measure.R")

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
  x <- matrix(rnorm(case$rows * case$columns), case$rows)
  for (j in seq_len(case$columns)[-1]) {
    x[, j] <- case$correlation * x[, j - 1] + sqrt(1 - case$correlation^2) * x[, j]
  }
  signal <- drop(scale(x %*% rnorm(case$columns)))
  numbers <- case$family == "gaussian"
  y <- if (numbers) signal + rnorm(case$rows) else rbinom(case$rows, 1, plogis(2 * signal))
  fold <- sample(rep_len(1:10, case$rows))
  lambda <- 10^seq(2, -4, length.out = 100)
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
  report(cbind(
    case[c("case", "rows", "columns")], seconds,
    given_ratio = seconds$glmnet_given / seconds$given,
    default_ratio = seconds$glmnet_default / seconds$default
  ))
}

chosen <- commandArgs(trailingOnly = TRUE)
if (length(chosen) > 0) cases <- cases[match(chosen, cases$case, 0), ]
results <- do.call(rbind, lapply(seq_len(nrow(cases)), function(k) compare(cases[k, ])))
print(results, digits = 3, row.names = FALSE, width = 120)
