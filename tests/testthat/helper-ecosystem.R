# Numbers, a factor and a response that depends on both.
grouped_example <- function(rows = 60) {
  withr::local_seed(41)
  group <- factor(rep_len(c("u", "v", "w"), rows))
  a <- rnorm(rows)
  b <- 3 * a + rnorm(rows, 10)
  data.frame(a = a, b = b, group = group, y = a - b / 2 + as.integer(group) + rnorm(rows))
}

sparse_example <- function(rows = 50, columns = 8) {
  withr::local_seed(42)
  x <- Matrix::rsparsematrix(rows, columns, 0.3)
  colnames(x) <- paste0("v", seq_len(columns))
  list(x = x, y = as.vector(x %*% rnorm(columns)) + rnorm(rows))
}

# The number of times that `code` starts a fit. The fits still run as usual.
count_fits <- function(code) {
  count <- 0
  tracer <- as.call(list(function() count <<- count + 1))
  suppressMessages(trace("new_fit", tracer, where = asNamespace("ridgecv"), print = FALSE))
  on.exit(suppressMessages(untrace("new_fit", where = asNamespace("ridgecv"))))
  force(code)
  count
}

# Other processes load the installed package, which is not the one that load_all() is testing.
skip_unless_installed_copy <- function() {
  home <- getNamespaceInfo("ridgecv", "path")
  testthat::skip_if_not(dir.exists(file.path(home, "Meta")), "ridgecv is loaded from source")
}

# The value of `f(...)` in a new R process, where `f` sees only its arguments.
in_new_process <- function(f, ...) {
  skip_unless_installed_copy()
  job <- withr::local_tempfile()
  result <- withr::local_tempfile()
  script <- withr::local_tempfile()
  environment(f) <- globalenv()
  saveRDS(list(f = f, arguments = list(...)), job)
  writeLines(c(
    "files <- commandArgs(TRUE)", "job <- readRDS(files[1])",
    "saveRDS(do.call(job$f, job$arguments), files[2])"
  ), script)
  libraries <- c(dirname(getNamespaceInfo("ridgecv", "path")), .libPaths())
  withr::local_envvar(R_LIBS = paste(libraries, collapse = .Platform$path.sep), R_TESTS = "")
  output <- system2(
    file.path(R.home("bin"), "Rscript"), c("--vanilla", shQuote(c(script, job, result))),
    stdout = TRUE, stderr = TRUE, timeout = 300
  )
  if (!file.exists(result)) stop(paste(output, collapse = "\n"))
  readRDS(result)
}

# Each case is a model and rows to predict.
saved_cases <- function() {
  withr::local_seed(3)
  d <- grouped_example()
  x <- as.matrix(d[1:2])
  frame_models <- list(
    terms = ridge_fit(y ~ poly(a, 2) + splines::ns(b, 3) + scale(a):group + offset(a), d, 0.1),
    cv = ridge_cv(cbind(y, b) ~ a + group, d, degree = 1:2, weights = rep(0:3, 15)),
    kernel = ridge_cv(y ~ ., d, kernel = kernel_rbf(c(0.1, 1)) + kernel_poly(2)),
    landmarks = ridge_fit(y ~ ., d, 0.1, kernel = kernel_laplace(), landmarks = 10),
    custom = ridge_fit(y ~ ., d, 0.1, kernel = kernel_custom(function(x, z) tcrossprod(x, z)^2))
  )
  cases <- lapply(frame_models, function(model) list(model = model, newdata = d[3:9, ]))
  cases$matrix <- list(model = ridge_fit(x, d$y, c(1, 0.1)), newdata = x[3:9, ])
  if (requireNamespace("Matrix", quietly = TRUE)) {
    sparse <- sparse_example()
    cases$sparse <- list(model = ridge_cv(sparse$x, sparse$y), newdata = as.matrix(sparse$x[3:9, ]))
  }
  cases
}
