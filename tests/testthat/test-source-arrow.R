skip_if_not_installed("arrow")
skip_if_not_installed("dplyr")

test_that("files keep their order, in every format", {
  local_chunk_rows(20)
  data <- numbered_rows(300)
  for (format in c("parquet", "csv", "feather")) {
    expect_equal(rows_of(local_dataset(split(data, (0:299) %/% 50), format)), data)
  }
})

test_that("types do not depend on the chunk", {
  local_chunk_rows(2)
  time <- as.POSIXct("2020-01-01 10:00", tz = "Asia/Tokyo") + 1:4
  table <- arrow::arrow_table(
    nested = data.frame(a = 1:4, b = 5:8),
    big = arrow::Array$create(c(1, NA, 3, 2^40))$cast(arrow::int64()),
    unsigned = arrow::Array$create(c(1, NA, 3, 2^31))$cast(arrow::uint32()),
    money = arrow::Array$create(c(1.25, NA, 3, 4))$cast(arrow::decimal128(10, 2)),
    nothing = arrow::Array$create(rep(NA, 4), arrow::null()),
    level = factor(c("z", "a", NA, "z"), c("z", "unused", "a")),
    day = as.Date("2020-01-01") + 1:4, time = time, text = c("", NA, "a", "b")
  )
  chunks <- chunks_of(local_dataset(list(table)), names(table)[-1])
  expect_identical(lapply(chunks[[1]], class), lapply(chunks[[2]], class))
  expect_equal(do.call(rbind, chunks), data.frame(
    big = c(1, NA, 3, 2^40), unsigned = c(1, NA, 3, 2^31), money = c(1.25, NA, 3, 4),
    nothing = NA, level = as.vector(table$level), day = as.Date("2020-01-01") + 1:4, time = time,
    text = c("", NA, "a", "b")
  ))
})

test_that("files may differ in their columns, types and levels", {
  pieces <- list(
    data.frame(x = 1:2, g = factor("b")),
    data.frame(g = factor(c("c", "a")), late = 7:8, x = c(0.5, 1.5)),
    data.frame(x = 9)
  )
  schema <- arrow::schema(x = double(), g = arrow::dictionary(), late = arrow::int32())
  expect_identical(rows_of(local_dataset(pieces, schema = schema)), data.frame(
    x = c(1, 2, 0.5, 1.5, 9), g = factor(c("b", "b", "c", "a", NA), c("b", "a", "c")),
    late = c(NA, NA, 7:8, NA)
  ))
})

test_that("partition columns come with their files", {
  local_chunk_rows(10)
  data <- data.frame(id = 1:48, `the key` = c("a b", "c/d", NA), k = 1:2, check.names = FALSE)
  by_id <- function(rows) as.list(rows[order(rows$id), ])
  for (format in c("parquet", "csv")) {
    folder <- withr::local_tempdir()
    arrow::write_dataset(data, folder, format, c("the key", "k"), max_rows_per_file = 5)
    dataset <- arrow::open_dataset(folder, format = format)
    expect_equal(by_id(rows_of(dataset)), as.list(data))
    expect_identical(sort(rows_of(dataset, "k")$k), sort(data$k))
    query <- dplyr::filter(dataset, k == 2, id > 40)
    expect_equal(by_id(rows_of(query)), by_id(data[data$k == 2 & data$id > 40, ]))
  }
  folder <- withr::local_tempdir()
  arrow::write_dataset(data, folder, partitioning = "k", hive_style = FALSE)
  expect_equal(by_id(rows_of(arrow::open_dataset(folder, partitioning = "k"))), as.list(data))
})

test_that("a file that is cut short or deleted is an error", {
  local_chunk_rows(10)
  for (format in c("parquet", "csv")) {
    dataset <- local_source(numbered_rows(), format)
    file <- dataset$files[4]
    writeBin(readBin(file, "raw", file.size(file) - 8), file)
    expect_error(chunks_of(dataset), "could not be read", class = "ridgecv_error")
    unlink(file)
    expect_error(chunks_of(dataset), "004", class = "ridgecv_error")
  }
})

test_that("a partition column counts whether or not a file stores it too", {
  local_chunk_rows(10)
  for (stores in list(4, 6, c(4, 8))) {
    folder <- withr::local_tempdir()
    for (cyl in c(4L, 6L, 8L)) {
      rows <- mtcars[mtcars$cyl == cyl, c("mpg", "wt")]
      if (cyl %in% stores) rows$cyl <- cyl
      dir.create(file.path(folder, paste0("cyl=", cyl)))
      arrow::write_parquet(rows, file.path(folder, paste0("cyl=", cyl), "part.parquet"))
    }
    fit <- function(data) coef(ridge_fit(mpg ~ wt + cyl, data, 0.1))
    expect_equal(fit(arrow::open_dataset(folder)), fit(mtcars), tolerance = 1e-9)
  }
})

test_that("columns keep their attributes, and a query may take a struct apart", {
  skip_if_not_installed("arrow", "25.0.0") # In older ones, select() itself warns of named columns.
  local_chunk_rows(4)
  data <- dplyr::tibble(
    named = stats::setNames(1:8 + 0.5, letters[1:8]), noted = structure(1:8, note = "kept"),
    point = data.frame(a = 8:1, b = 2), g = rep(1:2, 4)
  )
  dataset <- local_dataset(list(dplyr::group_by(data, g)))
  expect_silent(chunk <- chunks_of(dataset, c("named", "noted", "point"))[[1]])
  expect_identical(chunk$noted, structure(1:4, note = "kept"))
  expect_equal(chunk$point, data$point[1:4, ], ignore_attr = "class")
  expect_identical(rows_of(dplyr::mutate(dataset, a = point$a), "a")$a, 8:1)
})

test_that("tables, batches, unions and datasets in memory are sources", {
  local_chunk_rows(30)
  data <- numbered_rows()
  table <- arrow::arrow_table(data)
  halves <- c(local_dataset(list(data[1:50, ])), local_dataset(list(data[51:100, ])))
  sources <- list(
    table, arrow::record_batch(data), arrow::InMemoryDataset$create(table), halves,
    dplyr::filter(table, id > 0), dplyr::filter(halves, id > 0)
  )
  for (source in sources) expect_identical(rows_of(source), data)
  expect_identical(rows_of(dplyr::mutate(halves, one = 1), "one")$one, rep(1, 100))
  expect_null(chunks_of(table$Slice(0, 0)))
})

test_that("a query that is not row by row is refused, with the remedy", {
  dataset <- local_source(numbered_rows(), "parquet")
  queries <- list(
    dplyr::count(dataset, g), head(dplyr::filter(dataset, x > 1)),
    dplyr::left_join(dataset, data.frame(g = "a", z = 1), "g"), dplyr::union_all(dataset, dataset),
    dplyr::filter(arrow::as_record_batch_reader(numbered_rows()), x > 1),
    arrow::as_record_batch_reader(numbered_rows())
  )
  if (packageVersion("arrow") >= "18.1.0") queries$window <- dplyr::mutate(dataset, x = x - mean(x))
  for (query in queries) expect_error(chunks_of(query), "write_dataset", class = "ridgecv_error")
})

test_that("a CSV column whose type was guessed wrongly is an error, with the remedy", {
  pieces <- list(data.frame(x = 1:2), data.frame(x = 0.5))
  expect_error(chunks_of(local_dataset(pieces, "csv")), "col_types", class = "ridgecv_error")
  typed <- local_dataset(pieces, "csv", col_types = arrow::schema(x = double()))
  expect_identical(rows_of(typed)$x, c(1, 2, 0.5))
})

test_that("arrow's memory does not grow with the data, however slow the reader", {
  # A file of 64 MB in 40 row groups, many times over.
  file <- withr::local_tempfile()
  rows <- as.data.frame(matrix(1:8e6 + 0.5, ncol = 20))
  arrow::write_parquet(rows, file, 1e4, compression = "uncompressed", use_dictionary = FALSE)
  dataset <- arrow::open_dataset(rep(file, 16))
  local_chunk_rows(5e4)
  pool <- arrow::default_memory_pool()
  most_held <- function(total, chunk, part) {
    if (is.null(total)) Sys.sleep(0.5)
    max(total, pool$bytes_allocated)
  }
  for (source in list(dataset, dplyr::filter(dataset, V1 > 3e5))) {
    gc()
    before <- pool$bytes_allocated
    expect_lt(scan_chunks(source, names(dataset), most_held) - before, 4e8)
  }
})
