# Rscript tools/test.R [FILTER]
# Installs what is missing and runs the tests, or the test files whose names match FILTER. A test
# that needs a suggested package is skipped if that package is absent.

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
script <- gsub("~+~", " ", c(script, "tools/test.R")[1], fixed = TRUE)
root <- dirname(dirname(normalizePath(script)))
source(file.path(root, "tools", "install.R"))
install_ridgecv(root, suggested = c("testthat", "withr"))

Sys.setenv(NOT_CRAN = "true") # Snapshot tests are skipped otherwise.
filter <- commandArgs(trailingOnly = TRUE)
# Unlike the result of test_dir(), a reporter also sees a whole file being skipped.
record <- testthat::SilentReporter$new()
testthat::test_dir(
  file.path(root, "tests", "testthat"),
  filter = if (length(filter) > 0) filter[1],
  reporter = testthat::MultiReporter$new(list(testthat::SummaryReporter$new(FALSE), record)),
  package = "ridgecv", load_package = "installed", stop_on_failure = FALSE
)

count <- function(...) {
  sum(vapply(record$expectations(), inherits, NA, paste0("expectation_", c(...))))
}
passed <- count("success")
failed <- count("failure", "error")
cat(sprintf("%d passed, %d failed, %d skipped\n", passed, failed, count("skip")))
quit(status = as.integer(failed > 0 || passed == 0))
