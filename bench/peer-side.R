# Runs one peer on the data and settings in a folder: Rscript bench/peer-side.R PEER FOLDER.
# Peers that do not standardise get standardised columns, outside the timing.

source("bench/measure.R")
arguments <- commandArgs(trailingOnly = TRUE)
in_folder <- function(name) file.path(arguments[2], name)
d <- readRDS(in_folder("data.rds"))
settings <- readRDS(in_folder("settings.rds"))
job <- settings$job
invisible(loadNamespace("Matrix"))
n <- nrow(d$x)
y <- as.matrix(d$y)[, 1]
is_kernel <- startsWith(job, "kernel")
centre <- Matrix::colMeans(d$x) * !is_kernel
spread <- sqrt(Matrix::colMeans(d$x^2) - centre^2)
z <- if (is.matrix(d$x)) scale(d$x, centre, spread)

# Conjugate gradients, run until the residual is rounding noise.
exact_slopes <- function(lambda) {
  factors <- ifelse(spread > 0, 1 / spread, 0)
  back <- function(u) as.vector(Matrix::crossprod(d$x, u - mean(u))) * factors / n
  residual <- direction <- back(y)
  goal <- 1e-34 * sum(residual^2)
  solution <- 0
  while ((square <- sum(residual^2)) > goal) {
    image <- back(as.vector(d$x %*% (direction * factors))) + lambda * direction
    step <- square / sum(direction * image)
    solution <- solution + step * direction
    residual <- residual - step * image
    direction <- residual + sum(residual^2) / square * direction
  }
  solution * factors
}

exact <- function() {
  if (job == "landmarks") return(list())
  if (!is_kernel) return(list(answer = exact_slopes(settings$checked_lambda)))
  gram <- exp(-settings$gamma * as.matrix(dist(z))^2)
  list(answer = gram %*% solve(gram + diag(n * settings$checked_lambda, n), y))
}

timed <- function(package, call, run, answer = NULL) {
  loadNamespace(package)
  name <- paste(call, utils::packageVersion(package))
  list(name = name, seconds = best_seconds(run), answer = answer)
}

run_glmnet <- function() {
  y_spread <- sqrt(mean((y - mean(y))^2))
  grid <- if (job != "defaults") settings$lambda * y_spread
  # Its coefficients at the end of a path, as cv.glmnet computes them.
  path <- c(settings$lambda[settings$lambda > settings$checked_lambda], settings$checked_lambda)
  slopes <- glmnet::glmnet(d$x, y, alpha = 0, lambda = path * y_spread)$beta[, length(path)]
  run <- function() glmnet::cv.glmnet(d$x, y, alpha = 0, lambda = grid, foldid = d$fold)
  timed("glmnet", "cv.glmnet", run, slopes)
}

run_mass <- function() {
  slopes <- coef(MASS::lm.ridge(y ~ d$x, lambda = n * settings$checked_lambda))[-1]
  run <- function() MASS::lm.ridge(y ~ d$x, lambda = n * settings$lambda)
  timed("MASS", "lm.ridge", run, slopes)
}

# It draws its own folds, has an evenly spaced grid, and returns no coefficients.
run_cvlm <- function() {
  runs <- lapply(1:2, function(threads) {
    timed("cvLM", "cvLM", function() {
      cvLM::grid.search(
        y ~ z, list(y = y, z = z),
        K = if (job == "loo") n else 10L, generalized = job == "gcv", n.threads = threads,
        max.lambda = n, precision = n / (length(settings$lambda) - 1)
      )
    })
  })
  runs[[which.min(vapply(runs, `[[`, 0, "seconds"))]]
}

run_kernlab <- function() {
  run <- function() {
    kernlab::gausspr(
      z, y,
      scaled = FALSE, kpar = list(sigma = settings$gamma), var = n * settings$checked_lambda,
      fit = FALSE
    )
  }
  timed("kernlab", "kernlab", run, kernlab::predict(run(), z))
}

run_sklearn <- function() {
  arrays <- list(x = z, y = d$y, fold = d$fold, lambda = settings$lambda)
  for (name in names(arrays)) writeBin(as.double(arrays[[name]]), in_folder(name))
  python <- file.path(R.home(), "..", "..", "bin", "python")
  call <- c("bench/peer-side.py", arguments[2], job, settings$checked_lambda, settings$gamma)
  lines <- system2(python, shQuote(call), stdout = TRUE)
  answer <- as.numeric(lines[-(1:2)])
  if (!is_kernel && length(answer) > 0) answer <- answer / spread
  list(name = paste("scikit-learn", lines[1]), seconds = as.numeric(lines[2]), answer = answer)
}

peers <- list(
  exact = exact, glmnet = run_glmnet, MASS = run_mass, cvLM = run_cvlm, kernlab = run_kernlab,
  sklearn = run_sklearn
)
saveRDS(peers[[arguments[1]]](), in_folder("result.rds"))
