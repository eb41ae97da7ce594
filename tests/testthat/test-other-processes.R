predict_cases <- function(cases, lambda = NULL) {
  loadNamespace("ridgecv")
  lapply(cases, function(case) stats::predict(case$model, case$newdata, lambda = lambda))
}

test_that("a saved model predicts the same in a new process, at any penalty", {
  cases <- saved_cases()
  expect_identical(in_new_process(predict_cases, cases), predict_cases(cases))
  expect_identical(in_new_process(predict_cases, cases, 0.77), predict_cases(cases, 0.77))
})

test_that("a slim model predicts the same in a new process", {
  cases <- saved_cases()
  slim <- lapply(cases, function(case) list(model = ridge_slim(case$model), newdata = case$newdata))
  expect_identical(in_new_process(predict_cases, slim), predict_cases(cases))
})

# Large enough that the work is really shared among threads.
threaded_job <- function(seed) {
  set.seed(seed, kind = "Mersenne-Twister")
  x <- matrix(stats::rnorm(20000 * 40), 20000)
  y <- x[, 1] + stats::rnorm(20000)
  cv <- ridgecv::ridge_cv(x, y, threads = 2)
  list(cv$curve, stats::predict(cv, x))
}

test_that("forked children work after the parent has used threads", {
  skip_on_os("windows")
  fork_after_threads <- function(job) {
    in_parent <- lapply(1:2, job)
    list(in_parent, parallel::mclapply(1:2, job, mc.cores = 2), lapply(1:2, job))
  }
  # In a process of its own, a hang ends in a time-out and not in a check that never finishes.
  results <- in_new_process(fork_after_threads, rlang::set_env(threaded_job, globalenv()))
  expect_identical(results[[2]], results[[1]])
  expect_identical(results[[3]], results[[1]])
})

test_that("future workers fit, and predict from the parent's models", {
  skip_if_not_installed("future")
  skip_unless_installed_copy()
  withr::local_preserve_seed()
  job <- rlang::set_env(threaded_job, globalenv())
  expected <- job(1)
  model <- ridge_fit(as.matrix(five[1:2]), five$y, 1)
  previous <- future::plan()
  withr::defer(future::plan(previous))
  for (strategy in c("multisession", if (parallelly::supportsMulticore()) "multicore")) {
    future::plan(strategy, workers = 2)
    fitting <- future::future(job(1), seed = TRUE)
    predicting <- future::future(predict(model, lambda = 2), packages = "ridgecv")
    expect_identical(future::value(fitting), expected)
    expect_identical(future::value(predicting), predict(model, lambda = 2))
  }
})
