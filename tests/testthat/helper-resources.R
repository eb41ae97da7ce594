# Runs each job with each allowance of further megabytes of address space, in a forked process under
# the limit that `ulimit -v` sets. Returns "right", "error" or what went wrong. It needs Linux, and
# a new R process, whose heap holds no free space.
sweep_memory <- function(jobs, allowances) {
  threads <- function() length(dir("/proc/self/task"))
  limited <- function(job, allowance) {
    status <- readLines("/proc/self/status")
    used <- 1024 * as.double(gsub("\\D", "", grep("^VmSize", status, value = TRUE)))
    limit <- sprintf("--as=%.0f", used + 1e6 * allowance)
    stopifnot(system2("prlimit", c("--pid", Sys.getpid(), limit)) == 0)
    value <- tryCatch(job(), error = function(error) "error")
    gc()
    list(value = value, threads = threads())
  }
  forked <- function(...) {
    parallel::mccollect(parallel::mcparallel(limited(...), mc.set.seed = FALSE))[[1]]
  }
  # R's interpreter dies if its stack cannot grow, whatever it is running, so grow that first.
  descend <- function(depth) if (depth > 0) lapply(depth - 1, descend)
  descend(100)
  # Nor do its byte compiler and its loading of packages always survive.
  compiler::enableJIT(0)
  tryCatch(ridgecv::ridge_fit(1:3, 3:1, -1), error = conditionMessage)
  force(jobs)
  gc()
  vapply(jobs, function(job) {
    expected <- forked(job, 1e5)
    vapply(allowances, function(allowance) {
      found <- forked(job, allowance)
      if (!is.list(found)) return("crash")
      if (found$threads > expected$threads) return("leaked thread")
      if (identical(found$value, "error")) return("error")
      if (identical(found$value, expected$value)) "right" else "wrong"
    }, "")
  }, character(length(allowances)))
}

# One job for each route. Each needs tens of megabytes, and returns a few numbers.
hungry_jobs <- function() {
  set.seed(1)
  x <- matrix(stats::rnorm(8000 * 200), 8000)
  y <- x[, 1] + stats::rnorm(8000)
  wide <- t(x)
  collinear <- cbind(x[1:3000, ], x[1:3000, 1] + 1e-7 * y[1:3000])
  sparse <- Matrix::rsparsematrix(8000, 20000, 0.001)
  few <- x[1:800, 1:3]
  error <- function(x, ...) {
    ridgecv::ridge_cv(x, y[seq_len(nrow(x))], ..., threads = 3)$curve$error
  }
  thirds <- function(x, ...) error(x, folds = rep_len(1:3, nrow(x)), ...)
  rbf <- ridgecv::kernel_rbf(1)
  custom <- ridgecv::kernel_custom(function(x, z) outer(x[, 1], z[, 1], pmin) + 10)
  fit <- ridgecv::ridge_fit(x[, 1:20], y, 1:500, threads = 1)
  list(
    moments = function() thirds(x, keep = TRUE),
    stable = function() thirds(collinear, lambda = 0:1),
    dual = function() thirds(wide),
    leave_one_out = function() error(x, folds = "loo"),
    iterative = function() thirds(sparse, lambda = 1:20),
    kernel = function() thirds(few, kernel = rbf),
    custom_kernel = function() thirds(few, kernel = custom, lambda = 1),
    landmarks = function() thirds(x[, 1:5], kernel = rbf, landmarks = 200, lambda = 1),
    summaries = function() {
      moments <- ridgecv::ridge_moments(x, y, folds = rep_len(1:10, 8000), threads = 3)
      ridgecv::ridge_cv(c(moments, moments), threads = 3)$curve$error
    },
    predict = function() stats::predict(fit)[1, ]
  )
}
