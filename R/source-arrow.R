# arrow's datasets, tables and queries, as chunks. Its Scanner keeps the order of the rows and waits
# for a slow reader, which its query plans do not.

arrow_reader <- function(data, columns, rows) {
  check_versions(c("arrow", "dplyr"))
  stored <- stored_data(data)
  metadata <- arrow_metadata(data, columns)
  batches <- arrow::as_record_batch_reader(arrow::Scanner$create(
    data, columns,
    batch_size = ceiling(rows / 16), # It reads 16 batches of a file ahead.
    # By default it would keep every byte that it has read of a file.
    fragment_scan_options = if (is_parquet(stored)) {
      arrow::FragmentScanOptions$create("parquet", pre_buffer = FALSE)
    }
  ))
  unsigned <- vapply(batches$schema$fields, is_unsigned, NA)
  collect_garbage <- arrow_collector()
  read <- function() {
    collect_garbage()
    table <- next_table(batches, rows)
    if (is.null(table)) return(NULL)
    table$metadata <- metadata
    arrow_frame(table, unsigned)
  }
  # Any other count would take a scan of its own.
  is_counted <- is_parquet(data) || inherits(data, "ArrowTabular")
  list(read = read, count = if (is_counted) function() nrow(data))
}

# The dataset or table behind a query, which print() tells arrow's users to find in `$.data`. The
# Scanner would first compute any other source whole, and a stream can be read only once.
stored_data <- function(data) {
  if (inherits(data, "arrow_dplyr_query")) data <- data$.data
  if (inherits(data, c("Dataset", "ArrowTabular"))) return(data)
  fail(c(
    "{.arg data} is an arrow query that cannot be read a chunk at a time, or a stream.",
    i = "A query may select, filter and mutate a dataset, but not join, summarise or slice it.",
    i = "Store its result first, with {.fn arrow::write_dataset} or {.fn dplyr::compute}."
  ))
}

is_parquet <- function(data) {
  if (inherits(data, "UnionDataset")) return(all(vapply(data$children, is_parquet, NA)))
  inherits(data, "FileSystemDataset") && inherits(data$format, "ParquetFileFormat")
}

is_unsigned <- function(field) field$type == arrow::uint32() || field$type == arrow::uint64()

# The attributes that collect() would give the columns, such as their units or labels. Names are
# for all of the rows, and would not fit a chunk.
arrow_metadata <- function(data, columns) {
  chosen <- dplyr::select(dplyr::ungroup(data), dplyr::all_of(columns))
  no_rows <- dplyr::compute(dplyr::filter(chosen, !!arrow::Expression$scalar(FALSE)))
  described <- no_rows$metadata$r$columns
  for (name in names(described)) described[[name]]$attributes$names <- NULL
  if (length(described) > 0) list(r = list(columns = described))
}

# Joins batches until they have `rows` rows. NULL after the last.
next_table <- function(batches, rows) {
  gathered <- list()
  while (rows > 0 && !is.null(batch <- batches$read_next_batch())) {
    count <- batch$num_rows
    if (count > 0) gathered[[length(gathered) + 1]] <- batch
    rows <- rows - count
  }
  if (length(gathered) > 0) do.call(arrow::arrow_table, gathered)
}

# R cannot see how much of arrow's memory its garbage holds, and would let gigabytes pile up.
arrow_collector <- function() {
  pool <- arrow::default_memory_pool()
  in_use <- pool$bytes_allocated
  function() {
    if (pool$bytes_allocated < in_use + 2e8) return()
    gc()
    in_use <<- pool$bytes_allocated
  }
}

# arrow would choose the type of a 64-bit or unsigned integer by the values in the chunk.
arrow_frame <- function(table, unsigned) {
  rlang::local_options(
    arrow.int64_downcast = FALSE,
    arrow.use_threads = FALSE # They are busy reading ahead, and this would wait its turn.
  )
  frame <- as.data.frame(table)
  frame[unsigned] <- lapply(frame[unsigned], as.double)
  frame
}
