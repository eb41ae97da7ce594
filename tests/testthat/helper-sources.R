local_scan_limits <- function(..., envir = parent.frame()) {
  limits <- asNamespace("ridgecv")$scan_limits
  old <- as.list(limits)
  withr::defer(list2env(old, limits), envir)
  list2env(list(...), limits)
}

local_chunk_rows <- function(rows, envir = parent.frame()) {
  local_scan_limits(rows = rows, envir = envir)
}

chunks_of <- function(data, columns = source_columns(data)) {
  keep <- function(total, chunk, part) c(total, list(chunk))
  environment(keep) <- baseenv()
  chunks <- scan_chunks(data, columns, keep, function(totals) do.call(c, totals))
  if (!is.null(chunks)) lapply(chunks, read_columns)
}

rows_of <- function(data, ...) do.call(rbind, chunks_of(data, ...))

# A dataset with one file for each of the data frames or Tables in `pieces`.
local_dataset <- function(pieces, format = "parquet", ..., envir = parent.frame()) {
  skip_if_not_installed("arrow")
  skip_if_not_installed("dplyr")
  folder <- withr::local_tempdir(.local_envir = envir)
  write <- switch(format,
    parquet = function(piece, file) arrow::write_parquet(piece, file, chunk_size = 16),
    csv = arrow::write_csv_arrow,
    feather = arrow::write_feather
  )
  for (k in seq_along(pieces)) write(pieces[[k]], file.path(folder, sprintf("%03d.%s", k, format)))
  if (format == "csv") return(arrow::open_csv_dataset(folder, ...))
  arrow::open_dataset(folder, format = format, ...)
}

local_connection <- function(engine, ..., envir = parent.frame()) {
  skip_if_not_installed("dbplyr")
  skip_if_not_installed(engine)
  connection <- switch(engine,
    duckdb = DBI::dbConnect(duckdb::duckdb(config = list(threads = "2")), ...),
    RSQLite = DBI::dbConnect(RSQLite::SQLite(), ...),
    RPostgres = connect_to_postgres(...)
  )
  withr::defer(if (DBI::dbIsValid(connection)) DBI::dbDisconnect(connection), envir)
  connection
}

local_table <- function(data, engine, envir = parent.frame()) {
  connection <- local_connection(engine, envir = envir)
  DBI::dbWriteTable(connection, "the rows", data)
  dplyr::tbl(connection, "the rows")
}

# The table `t`, after these statements.
sql_table <- function(connection, ...) {
  force(connection) # It skips the test if DBI is absent.
  for (statement in c(...)) DBI::dbExecute(connection, statement)
  dplyr::tbl(connection, "t")
}

database_engines <- c("duckdb", "RSQLite", "RPostgres")
source_engines <- c("parquet", "csv", database_engines)

# `data` in one of `source_engines`. A dataset has three files of rows, and an empty one.
local_source <- function(data, engine, envir = parent.frame()) {
  if (engine %in% database_engines) return(local_table(data, engine, envir))
  file <- factor(c(1, 3, 4)[ceiling(3 * seq_len(nrow(data)) / nrow(data))], 1:4)
  local_dataset(split(data, file), engine, envir = envir)
}

numbered_rows <- function(n = 100) {
  data.frame(id = seq_len(n), x = seq_len(n) / 4 + 0.125, g = rep_len(c("b", "a", "c"), n))
}

odd_names <- c("a b", "it's", "say \"x\"", "a.b", "back`tick", "caf\u00e9", "x; DROP y", "{x}")

# Sorted by fold and level, so that most levels first appear in a late chunk. Rows 41 to 80 have no
# `x`, and rows 101 to 140 no `g`, which fills whole chunks.
awkward_rows <- function(n = 300) {
  withr::local_seed(1)
  data <- data.frame(
    x = sort(rnorm(n, 1000)), z = runif(n), g = rep(c("m", "z", "a"), each = n / 3),
    w = rexp(n) * (seq_len(n) %% 17 > 0), fold = rep(5:1, each = n / 5)
  )
  data$y <- data$x - 2 * data$z^2 + (data$g == "a") + rnorm(n)
  data$x[41:80] <- NA
  data$g[101:140] <- NA
  data
}
