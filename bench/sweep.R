# Looks for cliffs. Each row times the default call on an input and on its easy neighbour, which
# differs in one respect, and `cv.glmnet` where it can do the same job.
#
#   Rscript bench/sweep.R [PATTERN]
#
# A whole run rewrites the performance vignette's table.

library(ridgecv)
for (file in c("data.R", "measure.R")) source(file.path("bench", file))

# Changes to a call's arguments, each a function of them.
changes <- list(
  `a near copy of a column` = function(a) list(x = cbind(a$x, a$x[, 1] + 1e-6 * a$x[, 2]^2)),
  `an exact copy of a column` = function(a) list(x = cbind(a$x, a$x[, 1])),
  `units over 6 decades, unscaled` = function(a) {
    units <- 10^seq(-3, 3, length.out = ncol(a$x))
    list(x = a$x * rep(units, each = nrow(a$x)), standardize = FALSE)
  },
  `almost no noise` = function(a) list(y = as.vector(a$x %*% rnorm(ncol(a$x))) + 1e-4 * a$y),
  `no signal` = function(a) list(y = rnorm(length(a$y))),
  `integer storage` = function(a) list(x = `storage.mode<-`(100 * a$x, "integer")),
  `a data frame` = function(a) list(x = as.data.frame(a$x)),
  weights = function(a) list(weights = rexp(length(a$y))),
  `10 unpenalised columns` = function(a) list(penalty_factor = +(seq_len(ncol(a$x)) > 10)),
  `penalty factors over 6 decades` = function(a) list(penalty_factor = 10^runif(ncol(a$x), -3, 3)),
  `10 responses` = function(a) list(y = a$y + matrix(rnorm(10 * length(a$y)), ncol = 10)),
  `leave-one-out` = function(a) list(folds = "loo"),
  REML = function(a) list(folds = "reml"),
  `absolute loss` = function(a) list(loss = "mae"),
  `a loss function` = function(a) list(loss = function(y, prediction) abs(y - prediction))
)

shapes <- list(
  `30,000 x 100` = function() dense_data(30000, 100),
  `2,000 x 500` = function() dense_data(2000, 500),
  `300 x 5,000` = function() dense_data(300, 5000)
)

as_arguments <- function(d) list(x = d$x, y = d$y, folds = d$fold)

tf_idf <- function(d) {
  x <- d$x %*% Matrix::Diagonal(x = log(nrow(d$x) / (1 + diff(d$x@p))))
  list(x = x / sqrt(Matrix::rowSums(x^2)))
}

sweep_case <- function(shape, change, data, alter) as.list(environment())

cases <- c(
  do.call(c, lapply(names(shapes), function(shape) {
    unname(Map(sweep_case, shape, names(changes), shapes[shape], changes))
  })),
  list(
    sweep_case("5,000 x 30", "950 rolling windows of 250", function() dense_data(5000, 30),
               function(a) list(folds = folds_rolling(250, 5, window = 250))),
    sweep_case("5,000 x 8, degree 4", "degree 1 to 4", function() dense_data(5000, 8),
               function(a) list(degree = 1:4)),
    sweep_case("sparse, 10,000 x 660,000", "tf-idf", function() text_data(10000, 660000), tf_idf)
  )
)

glmnet_seconds <- function(a) {
  same <- c(x = "x", y = "y", folds = "foldid", weights = "weights", standardize = "standardize",
            penalty_factor = "penalty.factor")
  if (!all(names(a) %in% names(same)) || !is.numeric(a$folds) || is.matrix(a$y)) return(NA)
  if (is.data.frame(a$x)) a$x <- as.matrix(a$x)
  system.time(do.call(glmnet::cv.glmnet, c(setNames(a, same[names(a)]), alpha = 0)))[["elapsed"]]
}

time_case <- function(case, with_glmnet) {
  set.seed(1)
  easy <- as_arguments(case$data())
  if (grepl("degree", case$shape)) easy$degree <- 4
  changed <- modifyList(easy, case$alter(easy))
  cost <- function(a) {
    measure(function() suppressWarnings(rlang::inject(ridge_cv(a$x, a$y, !!!a[-(1:2)]))), 0.1)
  }
  report(data.frame(
    case[c("shape", "change")], easy = cost(easy), changed = cost(changed),
    glmnet = if (with_glmnet) glmnet_seconds(changed) else NA
  ))
}

pattern <- commandArgs(trailingOnly = TRUE)
whole <- length(pattern) == 0
cases <- Filter(function(case) whole || grepl(pattern, paste(case$shape, case$change)), cases)
results <- do.call(rbind, lapply(cases, time_case, whole))
if (whole) save_table(results, "sweep")
