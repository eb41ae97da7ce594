# DuckDB's driver holds a whole result in R's memory, so each chunk is a query of its own, for a
# range of row numbers. OFFSET would read all the earlier rows again each time.

duckdb_reader <- function(connection, query, data, columns, rows, envir) {
  span <- stored_rows(connection, data)
  if (!is.null(span)) return(page_reader(connection, query, "rowid", span, rows))
  # A temporary table keeps every type as it is, and goes to disk beyond DuckDB's memory limit.
  copy <- basename(tempfile("ridgecv_"))
  aliases <- toString(paste0("column", seq_along(columns)))
  numbered <- select_from(c("*", "row_number() OVER () - 1 AS position"), query)
  create <- sprintf("CREATE TEMPORARY TABLE %s (%s, position) AS", copy, aliases)
  when_done(DBI::dbExecute(connection, paste("DROP TABLE IF EXISTS", copy)), envir)
  span <- DBI::dbExecute(connection, paste(create, numbered))
  page_reader(connection, paste("SELECT", aliases, "FROM", copy), "position", span, rows)
}

# How many row numbers a stored table spans, or NULL for a view or a query, which has none.
stored_rows <- function(connection, data) {
  if (is.null(dbplyr::remote_name(data)) || "rowid" %in% tolower(source_columns(data))) return(NULL)
  ask <- function(query) DBI::dbGetQuery(connection, query)[[1]]
  # An attached database of another kind may have row numbers, but cannot seek to them.
  if (!ask("SELECT bool_and(type = 'duckdb') FROM duckdb_databases()")) return(NULL)
  last_row <- dplyr::summarise(data, last = !!dbplyr::sql("CAST(MAX(rowid) AS DOUBLE)"))
  last <- tryCatch(ask(dbplyr::sql_render(last_row)), error = function(error) NULL)
  # Rows that are not yet committed have numbers beyond 2^54.
  if (!is.null(last) && !isTRUE(last > 2^50)) max(0, last + 1, na.rm = TRUE)
}

page_reader <- function(connection, query, row_number, span, rows) {
  template <- "WHERE %1$s >= %2$.0f AND %1$s < %3$.0f"
  in_order <- DBI::dbGetQuery(connection, "SELECT current_setting('preserve_insertion_order')")[[1]]
  if (!in_order) template <- paste(template, "ORDER BY %1$s")
  span <- as.double(span)
  first <- 0
  read <- function() {
    while (first < span) {
      range <- sprintf(template, row_number, first, first + rows)
      first <<- first + rows
      page <- DBI::dbGetQuery(connection, paste(query, range))
      if (nrow(page) > 0) return(page)
    }
  }
  list(read = read, count = function() span)
}
