library(testthat)
library(ridgecv)

test_check("ridgecv")
