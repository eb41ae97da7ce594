# Large enough that the core polls R many times, even on a fast machine.
long_job <- function(...) {
  x <- matrix(sin(seq_len(2400 * 4)^2), ncol = 4)
  ridge_cv(x, x[, 1]^2, folds = rep_len(1:10, 2400), kernel = kernel_rbf(), threads = 2, ...)
}

test_that("the bar follows the parts of a job, and is silent outside an interactive session", {
  skip_if_not_installed("withr")
  withr::local_options(cli.progress_show_after = 0, rlang_interactive = FALSE)
  report <- function() {
    in_parts(2, function(outer) {
      in_parts(2, function(inner) {
        show_progress(0.5)
        job$shown
      })
    })
  }
  expect_silent(report())
  withr::local_options(rlang_interactive = TRUE)
  expect_equal(unlist(suppressMessages(report())), c(125, 375, 625, 875))
  expect_null(job$bar)
  expect_null(job$span)
})

test_that("the core reports rising progress, and an interrupt leaves R usable", {
  skip_on_cran()
  skip_on_os("windows")
  seen <- numeric()
  # Reports come by the clock, so on a slow machine the first few are all 0.
  due <- function() which(seen > 0 & seq_along(seen) >= 3)
  note <- function(fraction) {
    seen <<- c(seen, fraction)
    if (length(due()) == 1) tools::pskill(Sys.getpid(), tools::SIGINT)
  }
  namespace <- asNamespace("ridgecv")
  tracer <- as.call(list(note, quote(fraction)))
  suppressMessages(trace("show_progress", tracer, where = namespace, print = FALSE))
  on.exit(suppressMessages(untrace("show_progress", where = namespace)))
  expect_identical(tryCatch(long_job(), interrupt = function(signal) "stopped"), "stopped")
  expect_identical(due(), length(seen))
  expect_true(all(diff(seen) >= 0) && max(seen) < 1)
  expect_null(job$span)
  expect_close(coef(ridge_fit(y ~ ., five, 0.2)), oracle_coef(five[1:2], five$y, 0.2))
})
