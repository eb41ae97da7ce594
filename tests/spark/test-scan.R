test_that("names, types and missing values reach the executors unchanged", {
  local_chunk_rows(2)
  table <- spark_range(6, 2, "
    IF(id < 3, NULL, CAST(id AS DOUBLE) / 7) AS `a b`, IF(id = 1, NULL, CAST(id AS INT)) AS `a.b`,
    element_at(array('NA', '', NULL, 'caf\u00e9', 'a', 'b'), CAST(id AS INT) + 1) AS `caf\u00e9`,
    IF(id = 5, 1099511627776, id) AS `big-one`, CAST(id / 4 AS DECIMAL(9, 2)) AS money,
    IF(id = 0, NULL, id > 2) AS flag, DATE '2020-01-01' AS day, id AS unused")
  expected <- data.frame(
    day = as.Date("2020-01-01"), flag = c(NA, 1:5 > 2), money = 0:5 / 4, c(0:4, 2^40),
    c("NA", "", NA, "caf\u00e9", "a", "b"), c(0L, NA, 2:5), c(NA, NA, NA, 3:5 / 7)
  )
  names(expected)[4:7] <- c("big-one", "caf\u00e9", "a.b", "a b")
  expect_true(is_source(table) && is_distributed(table))
  chunks <- chunks_of(dplyr::group_by(table, unused), names(expected))
  expect_identical(vapply(chunks, nrow, 0L), c(2L, 1L, 2L, 1L))
  expect_identical(do.call(rbind, chunks), expected)
  expect_type(chunks[[1]][["big-one"]], "double")
  expect_length(our_views(), 0)
})

test_that("arrow is attached only for the scan, and the caller may have attached it", {
  table <- spark_range(4, 2)
  expect_equal(rows_of(table)$id, 0:3)
  expect_false("package:arrow" %in% search())
  withr::local_package("arrow")
  expect_equal(rows_of(table)$id, 0:3)
  expect_true("package:arrow" %in% search())
  expect_error(use_arrow(list(arrow = FALSE)), "sparklyr.arrow", class = "ridgecv_error")
})

test_that("partitions are totalled elsewhere, and merged a few at a time, in order", {
  local_scan_limits(total_bytes = 1)
  # More rows than one of sparklyr's batches, and a total of many megabytes.
  table <- dplyr::filter(spark_range(100000, 4), id < 25000 | id >= 50000)
  step <- function(total, chunk, part) {
    warning("Only once.")
    list(list(part = part, sum = sum(chunk$id), process = Sys.getpid(), load = numeric(5e5)))
  }
  environment(step) <- baseenv()
  merged <- integer()
  merge <- function(totals) {
    merged <<- c(merged, length(totals))
    do.call(c, totals)
  }
  expect_identical(capture_warnings(totals <- scan_chunks(table, "id", step, merge)), "Only once.")
  field <- function(name) sapply(totals, `[[`, name)
  expect_identical(field("part"), c(0L, 2L, 3L))
  expect_identical(field("sum"), c(0, 2, 3) * 25000^2 + 25000 * 24999 / 2)
  expect_false(Sys.getpid() %in% field("process"))
  expect_identical(merged, c(1L, 2L, 2L))
  expect_null(chunks_of(dplyr::filter(table, id < 0)))
})

test_that("a step's conditions reach the driver as themselves", {
  table <- spark_range(4, 2)
  refuse <- function(total, chunk, part) if (part == 1) fail("Not {part}.", class = "mine") else 1
  expect_error(scan_with(table, refuse), "^Not 1.$", class = "mine")
  enough <- function(total, chunk, part) rlang::signal("", "ridgecv_enough", value = part)
  expect_identical(rlang::catch_cnd(scan_with(table, enough), "ridgecv_enough")$value, 0L)
  expect_length(our_views(), 0)
})

test_that("a worker that is killed, or that ends quietly, is an error", {
  table <- spark_range(4, 2)
  killed <- function(total, chunk, part) {
    if (part == 1) tools::pskill(Sys.getpid(), tools::SIGKILL) else 1
  }
  expect_error(scan_with(table, killed), "Spark could not read", class = "ridgecv_error")
  quiet <- function(total, chunk, part) if (part == 1) quit("no") else 1
  expect_error(scan_with(table, quiet), "has 4 rows, but", class = "ridgecv_error")
  expect_length(our_views(), 0)
  expect_true(sparklyr::connection_is_open(spark))
})

test_that("a file that was deleted is an error", {
  folder <- file.path(withr::local_tempdir(), "rows")
  sparklyr::spark_write_parquet(spark_range(4, 1), folder)
  table <- sparklyr::spark_read_parquet(spark, "deleted", folder, memory = FALSE)
  unlink(dir(folder, "parquet$", full.names = TRUE))
  expect_error(chunks_of(table), "Spark could not read", class = "ridgecv_error")
})

test_that("executors without ridgecv say so", {
  local_mocked_bindings(driver_libraries = character, .package = "ridgecv")
  expect_error(
    chunks_of(spark_range(4, 1)), "installed on every Spark executor", class = "ridgecv_error"
  )
})
