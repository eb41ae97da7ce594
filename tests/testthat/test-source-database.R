for (engine in database_engines) {
  test_that(paste(engine, "gives 64-bit integers as doubles, and takes a chunk of NULLs"), {
    local_chunk_rows(2)
    table <- sql_table(
      local_connection(engine), "CREATE TABLE t (big BIGINT, g TEXT)",
      "INSERT INTO t VALUES (NULL, NULL), (NULL, NULL), (1, 'a'), (2, ''), (1099511627776, NULL)"
    )
    expected <- data.frame(big = c(NA, NA, 1, 2, 2^40), g = c(NA, NA, "a", "", NA))
    expect_identical(rows_of(table), expected)
    expect_identical(rows_of(dplyr::mutate(table, big = big + 0L, g = tolower(g))), expected)
    DBI::dbExecute(dbplyr::remote_con(table), "DELETE FROM t")
    expect_null(chunks_of(table))
  })

  test_that(paste(engine, "keeps the order that a query asks for"), {
    local_chunk_rows(30)
    table <- local_table(numbered_rows(), engine)
    expect_identical(rows_of(dplyr::arrange(table, desc(x)), "id")$id, 100:1)
    expect_identical(rows_of(head(table, 40), "id")$id, 1:40)
  })

  test_that(paste("a connection to", engine, "that drops is an error"), {
    local_chunk_rows(30)
    table <- local_table(numbered_rows(), engine)
    connection <- dbplyr::remote_con(table)
    drop <- function(total, chunk, part) {
      # SQLite would keep the connection alive for an open result, which another query ends.
      suppressWarnings(DBI::dbGetQuery(connection, "SELECT 1"))
      DBI::dbDisconnect(connection)
    }
    expect_error(scan_chunks(table, "x", drop), "could not be read", class = "ridgecv_error")
    expect_error(chunks_of(table), "could not be read", class = "ridgecv_error")
  })
}

test_that("text among SQLite's numbers is an error, whose remedy gives the right fit", {
  table <- sql_table(
    local_connection("RSQLite"), "CREATE TABLE t (`the x` REAL, y REAL)",
    "INSERT INTO t VALUES (1.5, 1), (2.5, 3), ('NA', 9), ('NA', 9)"
  )
  for (rows in 1:4) {
    local_chunk_rows(rows)
    error <- expect_error(ridge_fit(y ~ ., table, 0), "mixes types", class = "ridgecv_error")
  }
  expect_match(gsub("\\s+", " ", conditionMessage(error)), 'na_if(`the x`, "NA")', fixed = TRUE)
  mended <- dplyr::mutate(table, `the x` = na_if(`the x`, "NA"))
  expect_equal(unname(coef(ridge_fit(y ~ ., mended, 0))), c(-2, 2))
})

test_that("SQLite's columns get the type of all their values, and not of the first", {
  statements <- c(
    "CREATE TABLE t (money DECIMAL, day DATE, loose)",
    "INSERT INTO t VALUES (1, NULL, NULL), (3000000000, NULL, 1), (2.5, '2020-01-02', 0.5)"
  )
  expected <- data.frame(
    money = c(1, 3e9, 2.5), day = c(NA, NA, "2020-01-02"), loose = c(NA, 1, 0.5)
  )
  plain <- sql_table(local_connection("RSQLite"), statements)
  extended <- sql_table(local_connection("RSQLite", extended_types = TRUE), statements)
  for (rows in 1:3) {
    local_chunk_rows(rows)
    expect_identical(rows_of(plain), expected)
    expect_equal(rows_of(extended), transform(expected, day = as.Date(day)))
  }
})

test_that("a scan that stops early leaves the caller's transaction whole", {
  local_chunk_rows(10)
  for (engine in database_engines) {
    connection <- local_connection(engine)
    # Enough rows that PostgreSQL is still sending them.
    table <- sql_table(
      connection, "CREATE TABLE work (done INTEGER)",
      "CREATE TABLE t AS
       WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 300)
       SELECT a.i AS x, b.i AS y FROM r AS a, r AS b"
    )
    DBI::dbBegin(connection)
    DBI::dbExecute(connection, "INSERT INTO work VALUES (1)")
    for (source in list(table, dplyr::filter(table, y > 0))) {
      expect_error(ridge_fit(y ~ x, source, 1, weights = -x), "weights", class = "ridgecv_error")
      rlang::catch_cnd(scan_chunks(source, "x", function(...) rlang::signal("", "interrupt")))
    }
    expect_identical(nrow(rows_of(head(table, 25))), 25L)
    DBI::dbCommit(connection)
    expect_identical(DBI::dbGetQuery(connection, "SELECT done FROM work")$done, 1L)
  }
})

test_that("a pool lends one connection for the scan, and gets it back", {
  skip_if_not_installed("pool", "1.0.5")
  table <- local_table(numbered_rows(), "RSQLite")
  file <- withr::local_tempfile()
  RSQLite::sqliteCopyDatabase(dbplyr::remote_con(table), file)
  pool <- pool::dbPool(RSQLite::SQLite(), dbname = file, minSize = 1, maxSize = 1)
  withr::defer(pool::poolClose(pool))
  local_chunk_rows(30)
  table <- dplyr::tbl(pool, "the rows")
  expect_error(scan_chunks(table, "x", function(...) stop("Mine.")), "Mine")
  expect_identical(rows_of(table), numbered_rows())
})

test_that("a package that is too old is an error that names the least version", {
  table <- local_table(numbered_rows(), "RSQLite")
  skip_if_not_installed("testthat", "3.2.0")
  listed <- function(...) "DBI (>= 1.0),\nRSQLite (>=\n999.1), absent"
  local_mocked_bindings(packageDescription = listed, .package = "utils")
  expect_error(chunks_of(table), "RSQLite.*999.1", class = "ridgecv_error")
})

test_that("a query that fails on a late row is an error", {
  skip_if_not_installed("dbplyr")
  local_chunk_rows(10)
  overflow <- dbplyr::sql("CASE WHEN id = 90 THEN abs(-9223372036854775807 - id / 90) END")
  query <- dplyr::mutate(local_table(numbered_rows(), "RSQLite"), z = !!overflow)
  expect_error(chunks_of(query), "overflow", class = "ridgecv_error")
  query <- dplyr::mutate(local_table(numbered_rows(), "duckdb"), z = as.integer(g))
  expect_error(chunks_of(query), "Conversion", class = "ridgecv_error")
  expect_identical(DBI::dbListTables(dbplyr::remote_con(query)), "the rows")
})

test_that("DuckDB's tables and views give the types that collect() does", {
  local_chunk_rows(2)
  connection <- local_connection("duckdb")
  table <- sql_table(
    connection,
    "CREATE TABLE t AS SELECT CAST('a' AS ENUM('z', 'a')) AS level, CAST(i AS DECIMAL(9, 2)) AS x,
       DATE '2020-01-01' AS day, TIMESTAMP '2020-01-01 10:00:00' AS time, i > 1 AS flag,
       CAST(i AS HUGEINT) AS huge, i AS position, to_hours(1000 * (i - 2)) AS wait
     FROM range(5) AS r(i)",
    "CREATE VIEW v AS SELECT * FROM t"
  )
  expected <- as.data.frame(dplyr::collect(table))
  expect_identical(rows_of(table), expected)
  expect_identical(rows_of(dplyr::tbl(connection, "v")), expected)
  expect_setequal(DBI::dbListTables(connection), c("t", "v"))
})

test_that("DuckDB's row numbers may have gaps, be uncommitted, or be hidden by a column", {
  local_chunk_rows(10)
  connection <- local_connection("duckdb")
  table <- sql_table(
    connection, "CREATE TABLE t AS SELECT CAST(i AS INT) AS id FROM range(50) AS r(i)",
    "DELETE FROM t WHERE id BETWEEN 5 AND 34"
  )
  expect_identical(stored_rows(connection, table), 50)
  expect_identical(rows_of(table)$id, c(0:4, 35:49))
  DBI::dbBegin(connection)
  DBI::dbExecute(connection, "INSERT INTO t VALUES (99)")
  expect_identical(rows_of(table)$id, c(0:4, 35:49, 99L))
  DBI::dbExecute(connection, "CREATE VIEW v AS SELECT * FROM t")
  expect_identical(nrow(rows_of(dplyr::tbl(connection, "v"))), 21L)
  DBI::dbCommit(connection)
  data <- data.frame(RowId = c(-1, 0.5, 7))
  expect_identical(rows_of(local_table(data, "duckdb")), data)
})

test_that("DuckDB keeps the rows in order even if told that it need not", {
  local_chunk_rows(30)
  table <- local_table(numbered_rows()[100:1, ], "duckdb")
  DBI::dbExecute(dbplyr::remote_con(table), "SET preserve_insertion_order = false")
  expect_identical(rows_of(table, "id")$id, 100:1)
  expect_identical(rows_of(dplyr::arrange(table, id), "id")$id, 1:100)
})

test_that("a DuckDB that is opened read-only can run a query", {
  skip_if_not_installed("duckdb")
  skip_if_not_installed("dbplyr")
  file <- withr::local_tempfile()
  connection <- DBI::dbConnect(duckdb::duckdb(file))
  DBI::dbWriteTable(connection, "t", numbered_rows())
  DBI::dbDisconnect(connection)
  connection <- withr::local_db_connection(DBI::dbConnect(duckdb::duckdb(file, read_only = TRUE)))
  expect_identical(rows_of(dplyr::filter(dplyr::tbl(connection, "t"), id > 0)), numbered_rows())
})
