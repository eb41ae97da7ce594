# A fit on a table equals the fit on its collect(), for random column types, missing values and
# chunk sizes. helper-random-cases.R says how to run more cases, or just one.

# Values of each kind as text, from which every engine makes its own types, and terms to use them.
column_kinds <- list(
  small = list(
    draw = function(n) sample(0:99, n, TRUE), terms = c("x", "I(x %/% 7)", "factor(x %% 3)")
  ),
  long = list(
    draw = function(n) sprintf("%.0f", sort(round(10^runif(n, 0, 12)))),
    terms = c("x", "log1p(x)", "I(x * 0.5)", "splines::ns(x, 2)")
  ),
  id = list( # Beyond 2^53, where a double merges neighbours.
    draw = function(n) paste0("900719925474099", sample(2:5, n, TRUE)), terms = "factor(x)"
  ),
  real = list(
    draw = function(n) sprintf("%.2f", sort(sample(-40:40, n, TRUE) / 4)),
    terms = c("x", "scale(x)", "pmax(x, 0)", "cut(x, c(-Inf, 0, Inf))")
  ),
  flag = list(draw = function(n) sample(0:1, n, TRUE), terms = c("x", "factor(x)", "x:z")),
  text = list(
    draw = function(n) sort(sample(c("b", "it's", "caf\u00e9", "a b"), n, TRUE), decreasing = TRUE),
    terms = c("x", "x:z", "nchar(as.character(x))")
  ),
  day = list(
    draw = function(n) format(as.Date("1969-12-28") + sample(6, n, TRUE)),
    terms = c("x", "factor(x)", "as.Date(x)")
  ),
  time = list(
    draw = function(n) sprintf("2020-03-%d %s:00:00", sample(28:29, n, TRUE), c("00", "13")),
    terms = "x"
  ),
  clock = list(draw = function(n) sprintf("%02d:30:00", sample(4, n, TRUE)), terms = "x"),
  span = list(
    draw = function(n) paste(sample(-2000:2000, n, TRUE), "hours"), terms = c("x", "abs(x)")
  )
)

sql_types <- list(
  duckdb = list(
    small = c("TINYINT", "UINTEGER"), long = c("BIGINT", "HUGEINT", "DECIMAL(18, 0)"),
    id = "BIGINT", real = c("FLOAT", "DOUBLE", "DECIMAL(9, 2)"), flag = "BOOLEAN",
    text = c("VARCHAR", "ENUM('it''s', 'unused', 'b', 'a b', 'caf\u00e9')"), day = "DATE",
    time = c("TIMESTAMP", "TIMESTAMP_MS"), clock = "TIME", span = "INTERVAL"
  ),
  RSQLite = list(
    small = c("INTEGER", "NUMERIC"), long = c("BIGINT", "DECIMAL", "REAL"), id = "INTEGER",
    real = c("REAL", "NUMERIC"), flag = "BOOLEAN", text = c("TEXT", "VARCHAR(9)", ""), day = "DATE",
    time = "TIMESTAMP", clock = "TIME"
  ),
  RPostgres = list(
    small = c("SMALLINT", "INTEGER"), long = c("BIGINT", "NUMERIC"), id = "BIGINT",
    real = c("REAL", "DOUBLE PRECISION", "NUMERIC(9, 2)"), flag = "BOOLEAN",
    text = c("TEXT", "VARCHAR(9)"), day = "DATE", time = c("TIMESTAMP", "TIMESTAMPTZ"),
    clock = "TIME"
  )
)

arrow_types <- function() {
  list(
    small = c(arrow::int8(), arrow::uint32()), long = c(arrow::int64(), arrow::uint64()),
    id = c(arrow::int64()), real = c(arrow::float32(), arrow::float64(), arrow::decimal128(9, 2)),
    flag = c(arrow::boolean()), text = c(arrow::utf8(), arrow::large_utf8(), arrow::dictionary()),
    day = c(arrow::date32()), clock = c(arrow::time32("ms")), span = c(arrow::duration("s")),
    time = c(arrow::timestamp("ms"), arrow::timestamp("us", "Asia/Tokyo"))
  )
}

arrow_column <- function(text, type) {
  values <- switch(class(type)[1],
    DictionaryType = return(arrow::Array$create(factor(text, rev(unique(text))))),
    Timestamp = as.POSIXct(text, "UTC"),
    Time32 = hms::as_hms(text),
    DurationType = as.difftime(as.numeric(sub(" hours", "", text)), units = "hours"),
    text
  )
  arrow::Array$create(values)$cast(type)
}

# A run of missing values fills whole chunks. Only floating-point types hold NaN.
with_gaps <- function(values, type) {
  rows <- pick(NULL, sample(length(values), 5), 1:12, length(values) - 0:11)
  is_float <- grepl("^(float|double)", if (is.character(type)) type else type$ToString(), TRUE)
  replace(as.character(values), rows, if (is_float && chance(0.5)) "NaN" else NA)
}

# `types` lists an engine's types by kind. The case has its `columns` as text, and their `types`.
draw_table <- function(types, rows = 80) {
  kinds <- sample(names(types), 3)
  label <- pick("small", "long", "text")
  roles <- c(stats::setNames(kinds, kinds), y = "real", z = "real", w = "small", fold = label)
  types <- lapply(roles, function(kind) sample(types[[kind]], 1)[[1]])
  columns <- lapply(roles, function(kind) column_kinds[[kind]]$draw(rows))
  columns$y <- sample(columns$y)
  columns$fold <- rep_len(sample(unique(columns$fold), 3), rows)
  gappy <- c(kinds, "y")
  columns[gappy] <- Map(with_gaps, columns[gappy], types[gappy])
  terms <- vapply(kinds, function(kind) {
    gsub("\\bx\\b", kind, sample(column_kinds[[kind]]$terms, 1))
  }, "")
  list(
    columns = lapply(columns, as.character), types = types, formula = reformulate(terms, "y"),
    chunk = pick(6, 11, 40, 1000), is_query = chance(0.5)
  )
}

must_match_collected <- function(table, case) {
  if (case$is_query) table <- dplyr::filter(table, !!quote(w > 5))
  local_chunk_rows(case$chunk)
  rows <- as.data.frame(dplyr::collect(table))
  call <- quote(ridge_cv(case$formula, data, c(1, 0.01), folds = fold, weights = w))
  run <- function(data) tryCatch(eval(call, list(data = data)), ridgecv_misread = function(e) NULL)
  expected <- run(rows)
  actual <- run(table)
  # SQLite gives dates as text unless asked, and both must then refuse them.
  if (is.null(expected) || is.null(actual)) return(stopifnot(identical(actual, expected)))
  used <- rows[names(fitted(expected)), ]
  outcome <- function(cv) list(cv$curve, cv$fold_errors, coef(cv), nobs(cv), predict(cv, used))
  gap <- all.equal(outcome(actual), outcome(expected), tolerance = 1e-8)
  if (!isTRUE(gap)) stop(deparse1(case$formula), ": ", gap[1])
}

test_that("a fit on arrow's data equals the fit on their collect()", {
  skip_if_not_installed("arrow")
  skip_if_not_installed("dplyr")
  skip_if_not_installed("hms")
  expect_property(15, draw = function() draw_table(arrow_types()), function(case) {
    table <- arrow::arrow_table(!!!Map(arrow_column, case$columns, case$types))
    format <- pick(NULL, "parquet", "feather")
    if (!is.null(format)) table <- local_dataset(list(table[1:30, ], table[31:80, ]), format)
    must_match_collected(table, case)
  })
})

for (engine in database_engines) {
  test_that(paste("a fit on a table of", engine, "equals the fit on its collect()"), {
    local_connection(engine) # It skips if the engine is absent.
    expect_property(15, draw = function() draw_table(sql_types[[engine]]), function(case) {
      connection <- switch(engine,
        duckdb = local_connection(engine, bigint = pick("numeric", "integer64")),
        RSQLite = local_connection(engine, extended_types = chance(0.5)),
        local_connection(engine)
      )
      names <- DBI::dbQuoteIdentifier(connection, names(case$types))
      cells <- lapply(case$columns, DBI::dbQuoteString, conn = connection)
      rows <- sprintf("(%s)", do.call(paste, c(cells, sep = ", ")))
      table <- sql_table(
        connection, sprintf("CREATE TABLE t (%s)", toString(paste(names, case$types))),
        paste("INSERT INTO t VALUES", toString(rows))
      )
      must_match_collected(table, case)
    })
  })
}
