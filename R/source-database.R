# dbplyr's tables, as chunks. dbplyr writes the query, with the driver's quotes around each name.

database_reader <- function(data, columns, rows, envir) {
  connection <- dbplyr::remote_con(data)
  if (inherits(connection, "Pool")) connection <- borrowed_connection(connection, envir)
  check_versions(c("DBI", "dbplyr", "dplyr", attr(class(connection), "package")))
  data <- dplyr::ungroup(data)
  query <- dbplyr::sql_render(dplyr::select(data, dplyr::all_of(columns)))
  if (inherits(connection, "duckdb_connection")) {
    return(duckdb_reader(connection, query, data, columns, rows, envir))
  }
  if (inherits(connection, "SQLiteConnection")) {
    return(sqlite_reader(connection, query, columns, rows, envir))
  }
  is_postgres <- inherits(connection, "PqConnection") && !inherits(connection, "RedshiftConnection")
  if (is_postgres) protect_transaction(connection, envir)
  result_reader(connection, query, rows, envir)
}

# A result, like a temporary table, belongs to one connection.
borrowed_connection <- function(pool, envir) {
  check_versions("pool")
  connection <- pool::poolCheckout(pool)
  when_done(pool::poolReturn(connection), envir)
  connection
}

# Clearing a result early cancels its query, and PostgreSQL then aborts the caller's transaction.
# Outside a transaction, the savepoint is refused and not needed.
protect_transaction <- function(connection, envir) {
  run <- function(command) DBI::dbExecute(connection, paste(command, "SAVEPOINT ridgecv_scan"))
  if (inherits(try(run(""), silent = TRUE), "try-error")) return(invisible())
  when_done(lapply(c("ROLLBACK TO", "RELEASE"), run), envir)
}

result_reader <- function(connection, query, rows, envir) {
  result <- DBI::dbSendQuery(connection, query)
  when_done(DBI::dbClearResult(result), envir)
  list(read = function() {
    if (DBI::dbHasCompleted(result)) return(NULL)
    chunk <- DBI::dbFetch(result, rows)
    if (nrow(chunk) > 0) return(chunk)
    if (!DBI::dbHasCompleted(result)) stop("The database sent no more rows, but did not finish.")
  })
}

select_from <- function(values, query) paste0("SELECT ", toString(values), " FROM (", query, ")")
