#' Fit a table in files, a database or Spark
#'
#' [ridge_cv()] and [ridge_fit()] take an arrow Dataset, a dbplyr table or a sparklyr table as
#' `data`, with a formula. The table is scanned once, for the columns in use, and is never held
#' whole. You get the model that its `dplyr::collect()` would give. A failed read or a lost worker
#' is an error, never a fit on part of the rows.
#'
#' The scan makes a summary, so [ridge_moments()] says what the model can do, and which terms a
#' formula may have. `vignette("large-data", "ridgecv")` shows each engine.
#'
#' @section Folds:
#' A column of fold labels gives the same result as in memory, and can keep groups together.
#'
#' A number of folds deals each run of that many rows at random, so a seed gives other folds than it
#' does in memory. They repeat as long as the rows keep their order and partitions, which most
#' databases promise only after `dplyr::arrange()`.
#'
#' @section Formulas:
#' * `weights`, `subset` and fold labels must be expressions in the table's columns.
#' * Terms that learn from their data, such as `poly(x, 2)`, are allowed, except on Spark. An
#'   earlier scan brings their columns, and no others, into memory.
#' * A column that turns out to be empty, or an ID with missing values, costs another scan.
#' * Spark's 64-bit integers are read as doubles, so IDs beyond 2^53 need a cast to text.
#'
#' @examplesIf all(vapply(c("RSQLite", "dbplyr"), requireNamespace, NA, quietly = TRUE))
#' \donttest{
#' connection <- DBI::dbConnect(RSQLite::SQLite())
#' DBI::dbWriteTable(connection, "cars", mtcars)
#' set.seed(1)
#' print(ridge_cv(mpg ~ wt + hp, dplyr::tbl(connection, "cars")))
#' DBI::dbDisconnect(connection)
#' }
#' @name ridgecv-tables
NULL

# Tables that stay in another engine. This file hides which, and source-*.R hold the engines.
#
# A reader is a list with `read()`, which gives the next data frame or NULL after the last, and
# perhaps `count()`, for a cheap number of rows. It leaves what it opens to when_done().

arrow_classes <- c("Dataset", "arrow_dplyr_query", "ArrowTabular", "RecordBatchReader")
source_classes <- c(arrow_classes, "tbl_sql", "tbl_spark")

is_source <- function(data) inherits(data, source_classes)

is_distributed <- function(data) inherits(data, "tbl_spark")

source_columns <- function(data) {
  reading(if (inherits(data, arrow_classes)) names(data) else as.character(dplyr::tbl_vars(data)))
}

# The sizes that bound memory. Tests lower them.
scan_limits <- list2env(parent = emptyenv(), list(
  rows = 2.5e5, # in a chunk
  cells = 5e6, # in a chunk
  total_bytes = 64e6 # of Spark's totals on the driver at once
))

chunk_rows <- function(columns) {
  min(scan_limits$rows, max(1000, scan_limits$cells %/% length(columns)))
}

# Reads `columns`, and returns their total, or NULL if there are no rows. Each part of the data runs
# `total <- step(total, chunk, part)` from NULL, and `merge()` joins a list of the parts' totals.
scan_chunks <- function(data, columns, step, merge) {
  absent <- setdiff(columns, source_columns(data))
  if (length(absent) > 0) fail("{.arg data} has no column{?s} {.val {absent}}.")
  if (is_distributed(data)) return(scan_spark(data, columns, step, merge))
  rows <- chunk_rows(columns)
  scan <- environment()
  reader <- reading(if (inherits(data, arrow_classes)) {
    arrow_reader(data, columns, rows)
  } else {
    database_reader(data, columns, rows, scan)
  })
  advance <- scan_progress(reader)
  total <- NULL
  while (!is.null(chunk <- reading(reader$read()))) {
    total <- step(total, plain_frame(chunk, columns), 0L)
    advance(nrow(chunk))
    # Garbage is quick to collect here. Inside `read()`, R would age the frames that hold the next
    # chunk, and only a full collection would free that.
    cells <- prod(dim(chunk))
    chunk <- NULL
    if (cells > 1e5) gc(full = FALSE)
  }
  total
}

# Engines rename columns, and give their frames other classes. read_column() reads the values later.
plain_frame <- function(chunk, columns) {
  values <- stats::setNames(lapply(chunk, identity), columns)
  structure(values, class = "data.frame", row.names = c(NA, -nrow(chunk)))
}

# Runs `code` as the frame `envir` ends, the latest first. What has failed may fail to close too,
# and the first error is the one to show.
when_done <- function(code, envir) {
  close <- function() suppressWarnings(try(code, silent = TRUE))
  do.call(on.exit, list(as.call(list(close)), add = TRUE, after = FALSE), envir = envir)
}

# Holds `packages` to the least versions in our DESCRIPTION.
check_versions <- function(packages) {
  listed <- gsub("\\s+", " ", utils::packageDescription("ridgecv", fields = "Suggests"))
  suggested <- strsplit(listed, ", ", fixed = TRUE)[[1]]
  needed <- suggested[sub(" .*", "", suggested) %in% packages]
  rlang::check_installed(needed, "to read a table a chunk at a time.", call = NULL)
}

# Turns an engine's error into ours.
reading <- function(code) {
  withCallingHandlers(code, error = function(error) {
    if (inherits(error, "ridgecv_error")) return()
    reason <- conditionMessage(error)
    remedy <- if (grepl("CSV conversion error", reason, fixed = TRUE)) {
      "arrow guesses types from the first rows. Give {.arg col_types} when you open the dataset."
    }
    fail(c("{.arg data} could not be read.", x = "{reason}", i = remedy))
  })
}

# Returns a function that counts rows as read. The bar ends with the caller.
scan_progress <- function(reader, envir = parent.frame()) {
  if (!rlang::is_interactive()) return(function(rows) NULL)
  count <- if (is.null(reader$count)) NA else reading(reader$count())
  bar <- cli::cli_progress_bar(
    "Reading rows", total = count, current = FALSE, auto_terminate = FALSE, .envir = envir
  )
  function(rows) cli::cli_progress_update(rows, id = bar)
}
