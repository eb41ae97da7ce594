# SQLite lets any cell hold any type. Its driver guesses a column's from the first rows, and forces
# the others into it, so that text becomes 0. So SQLite is first asked what each column holds.

sqlite_reader <- function(connection, query, columns, rows, envir) {
  values <- as.character(DBI::dbQuoteIdentifier(connection, columns))
  # With `extended_types`, the driver reads dates and times by their declared type, as it should.
  header <- DBI::dbGetQuery(connection, paste(select_from(values, query), "LIMIT 0"))
  untyped <- which(!vapply(header, is.object, NA))
  modes <- sqlite_modes(connection, query, values[untyped], columns[untyped])
  # A unary plus changes no value, but hides the declared type, such as DATE for text.
  templates <- c("+%s", "CAST(%s AS REAL)")[1 + (modes == "double")]
  values[untyped] <- sprintf(templates, values[untyped])
  reader <- result_reader(connection, select_from(values, query), rows, envir)
  list(read = function() {
    chunk <- reader$read()
    # A chunk of NULLs has no type.
    if (!is.null(chunk)) chunk[untyped] <- Map(as_mode, chunk[untyped], modes)
    chunk
  })
}

as_mode <- function(x, mode) if (mode == "integer64") bit64::as.integer64(x) else as.vector(x, mode)

# The one mode that holds every value of each column. R's integers have 32 bits.
sqlite_modes <- function(connection, query, quoted, columns) {
  if (length(columns) == 0) return(character())
  types <- "GROUP_CONCAT(DISTINCT IIF(typeof(%1$s) = 'integer' AND
    %1$s NOT BETWEEN -2147483647 AND 2147483647, 'long', typeof(%1$s)))"
  found <- DBI::dbGetQuery(connection, select_from(sprintf(types, quoted), query))
  modes <- c(
    blob = "any", text = "character", real = "double", long = "integer64", integer = "integer"
  )
  vapply(seq_along(columns), function(j) {
    held <- modes[names(modes) %in% strsplit(as.character(found[[j]]), ",")[[1]]]
    is_mixed <- length(held) > 1 && names(held)[1] %in% c("blob", "text")
    if (is_mixed) fail_mixed(connection, query, quoted[j], columns[j])
    c(held, "any")[[1]]
  }, "")
}

# SQLite sorts numbers before text, and text before blobs.
fail_mixed <- function(connection, query, quoted, column) {
  ends <- DBI::dbGetQuery(connection, select_from(sprintf(c("MIN(%s)", "MAX(%s)"), quoted), query))
  odd <- list(value = ends[[2]], column = deparse1(as.name(column), backtick = TRUE))
  fail(c(
    "Column {.field {column}} of {.arg data} mixes types, such as {describe(ends[[1]])} and
     {describe(odd$value)}.",
    i = if (is.character(odd$value)) {
      "If that text stands for a missing value, use
       {.code mutate({odd$column} = na_if({odd$column}, {describe(odd$value)}))}."
    },
    i = "Otherwise correct those cells. A cast would read them as 0."
  ))
}
