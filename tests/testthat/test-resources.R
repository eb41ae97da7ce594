test_that("the memory quota is the least of the enclosing control groups", {
  root <- withr::local_tempdir()
  put <- function(path, ...) {
    dir.create(dirname(file.path(root, path)), showWarnings = FALSE, recursive = TRUE)
    writeLines(c(...), file.path(root, path))
  }
  quota <- function() memory_quota(file.path(root, "membership"), root)
  expect_identical(quota(), Inf)
  put("membership", "0::/cluster/job")
  put("cluster/job/memory.max", "max")
  expect_identical(quota(), Inf)
  put("cluster/memory.max", "8000000000")
  put("other/memory.max", "1000")
  expect_identical(quota(), 8e9)
  put("membership", "5:cpu:/other", "4:memory:/container")
  put("memory/memory.limit_in_bytes", "3000000000")
  expect_identical(quota(), 3e9)
})

test_that("R's own failure to allocate a result leaves no thread behind", {
  skip_on_os(c("windows", "mac", "solaris"))
  # The core has its 160 MB of slopes, and has used its threads, when R refuses to hold a copy.
  outcome <- in_new_process(function() {
    thread_total <- function() length(dir("/proc/self/task"))
    x <- matrix(sin(seq_len(20 * 20000)^2), 20)
    fit <- function(count) ridgecv::ridge_fit(x, x[, 1], seq_len(count), threads = 2)$solution
    expected <- fit(2)
    before <- thread_total()
    mem.maxVSize(120)
    error <- tryCatch(fit(1000), error = conditionMessage)
    list(error = error, leaked = thread_total() - before, recovered = identical(fit(2), expected))
  })
  expect_type(outcome$error, "character")
  expect_identical(outcome[-1], list(leaked = 0L, recovered = TRUE))
})

test_that("a job that is short of memory is right or an error, and never a crash", {
  skip_on_cran()
  skip_on_os(c("windows", "mac", "solaris"))
  skip_if_not(nzchar(Sys.which("prlimit")), "prlimit is not installed")
  skip_if(grepl("asan", Sys.getenv("LD_PRELOAD")), "AddressSanitizer needs unlimited addresses")
  withr::local_envvar(MALLOC_MMAP_THRESHOLD_ = 65536) # So that no freed memory stays at hand.
  outcomes <- in_new_process(
    function(sweep, jobs) sweep(jobs(), c(1, 6, 20, 75, 1000)),
    rlang::set_env(sweep_memory, globalenv()), rlang::set_env(hungry_jobs, globalenv())
  )
  expect_setequal(outcomes, c("error", "right"))
  expect_setequal(outcomes[nrow(outcomes), ], "right")
})

test_that("a job that no machine could hold is refused before it starts", {
  x <- sin(seq_len(2e6))
  too_large <- function(code) expect_error(code, "would need about", class = "ridgecv_error")
  too_large(ridge_fit(x, -x, 1, kernel = kernel_rbf(1)))
  too_large(ridge_fit(x, -x, 1, kernel = kernel_rbf(1), landmarks = 1e6))
  too_large(kernel_matrix(kernel_rbf(1), x))
  too_large(ridge_cv(x, -x, lambda = 1:1e6, folds = "loo", keep = TRUE))
  too_large(ridge_fit(matrix(x, ncol = 100), -x[1:20000], 1, degree = 8))
})

test_that("under a limit, a job is refused at once if it cannot fit, and runs if it can", {
  skip_on_cran()
  skip_on_os(c("windows", "mac", "solaris"))
  skip_if_not(nzchar(Sys.which("prlimit")), "prlimit is not installed")
  skip_if(grepl("asan", Sys.getenv("LD_PRELOAD")), "AddressSanitizer needs unlimited addresses")
  outcomes <- in_new_process(function(sweep) {
    set.seed(1)
    x <- matrix(stats::rnorm(1250 * 1000), 1250)
    y <- matrix(stats::rnorm(1250 * 1000), 1250)
    unless_refused <- function(code) {
      tryCatch(code, error = function(error) {
        if (grepl("would need about", conditionMessage(error))) stop(error) else "failed later"
      })
    }
    # Each takes 110 to 130 MB: the first for its folds' summaries, the second for its coefficients.
    sweep(list(
      function() unless_refused(ridgecv::ridge_cv(x, y[, 1], lambda = 9, threads = 1)$lambda_min),
      function() unless_refused(ridgecv::ridge_fit(x[, 1:50], y, 1:100, threads = 1)$df)
    ), c(80, 170))
  }, rlang::set_env(sweep_memory, globalenv()))
  expect_identical(outcomes, matrix(c("error", "right"), 2, 2))
})
