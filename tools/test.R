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
results <- as.data.frame(testthat::test_dir(
  file.path(root, "tests", "testthat"),
  filter = if (length(filter) > 0) filter[1], reporter = "summary",
  package = "ridgecv", load_package = "installed", stop_on_failure = FALSE
))

failed <- results$failed > 0 | results$error
skipped <- results$skipped & !failed
passed <- !failed & !skipped
cat(sprintf("%d passed, %d failed, %d skipped\n", sum(passed), sum(failed), sum(skipped)))
quit(status = as.integer(any(failed) || !any(passed)))
