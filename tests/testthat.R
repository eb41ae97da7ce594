library(testthat)
library(ridgecv)

test_check("ridgecv", filter = Sys.getenv("RIDGECV_TEST_FILTER", "."))
