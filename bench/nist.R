#!/usr/bin/env Rscript
# Correct digits of ridgecv, lm and glmnet on NIST's certified least-squares problems.
#
#   Rscript bench/nist.R FOLDER [OUTPUT]
#
# OUTPUT defaults to vignettes/nist-digits.csv, which the accuracy vignette reads. FOLDER holds the
# linear regression sets of NIST's Statistical Reference Datasets as CSV files:
#
#   NAME.csv       `y`, then the predictors. A lone `x` stands for its powers up to `degree`.
#   certified.csv  `dataset` (NAME), `degree`, `intercept` (TRUE or FALSE) and `estimate`: one row
#                  per coefficient, the intercept first.

args <- commandArgs(trailingOnly = TRUE)
if (length(args) == 0) stop("Usage: Rscript bench/nist.R FOLDER [OUTPUT]", call. = FALSE)
folder <- args[1]
output <- c(args[-1], "vignettes/nist-digits.csv")[1]

# glmnet refuses a single column, so it gets a column of zeros too, which it leaves out.
glmnet_coef <- function(x, y, intercept, ...) {
  fit <- glmnet::glmnet(cbind(x, 0), y, alpha = 0, lambda = 0, intercept = intercept, ...)
  as.vector(coef(fit))[c(intercept, rep(TRUE, ncol(x)), FALSE)]
}

solvers <- list(
  ridgecv = function(x, y, intercept) coef(ridgecv::ridge_fit(x, y, 0, intercept = intercept)),
  lm = function(x, y, intercept) coef(lm.fit(cbind(if (intercept) 1, x), y)),
  glmnet = glmnet_coef,
  glmnet_tight = function(...) glmnet_coef(..., thresh = 1e-20, maxit = 1e8)
)

# Of the worst coefficient. One that is missing has none, and the certified values have 15.
correct_digits <- function(value, certified) {
  if (anyNA(value)) return(0)
  round(min(15, max(0, -log10(max(abs(value / certified - 1))))), 1)
}

measure <- function(known) {
  data <- read.csv(file.path(folder, paste0(known$dataset[1], ".csv")))
  x <- if (ncol(data) == 2) outer(data$x, seq_len(known$degree[1]), "^") else as.matrix(data[-1])
  digits <- lapply(solvers, function(solve) {
    correct_digits(solve(x, data$y, known$intercept[1]), known$estimate)
  })
  data.frame(dataset = known$dataset[1], rows = nrow(x), coefficients = nrow(known), digits)
}

certified <- read.csv(file.path(folder, "certified.csv"))
results <- lapply(split(certified, factor(certified$dataset, unique(certified$dataset))), measure)
results <- do.call(rbind, results)
print(results, row.names = FALSE)

versions <- sprintf(
  "# ridgecv %s, glmnet %s and R %s on %s",
  packageVersion("ridgecv"), packageVersion("glmnet"), getRversion(), R.version$platform
)
table <- capture.output(write.csv(results, quote = FALSE, row.names = FALSE))
writeLines(c(versions, table), output)
