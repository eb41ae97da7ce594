# The least of several runs, or of one if it is slow.
best_seconds <- function(run, budget = 0.5) {
  times <- numeric()
  while (length(times) < 200 && (sum(times) < budget || (length(times) < 3 && sum(times) < 1.5))) {
    start <- Sys.time()
    run()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  min(times)
}

megabytes_in <- function(file, field) {
  line <- grep(paste0("^", field), readLines(file.path("/proc/self", file)), value = TRUE)
  as.numeric(gsub("[^0-9]", "", line)) / 1024
}

# The peak of the memory that this process has written to and shares with no other.
peak_own_megabytes <- function() {
  freed <- megabytes_in("status", "VmHWM") - megabytes_in("status", "VmRSS")
  megabytes_in("smaps_rollup", "Private_Dirty") + freed
}

# In a child process, so that the memory it writes to is its own. That leaves out the caller's data,
# and counts any of R's heap that a garbage collection touches.
measure <- function(run, budget = 0.2) {
  gc()
  result <- parallel::mccollect(parallel::mcparallel({
    writeLines("5", "/proc/self/clear_refs")
    before <- peak_own_megabytes()
    first <- system.time(run(), gcFirst = FALSE)[["elapsed"]]
    megabytes <- peak_own_megabytes() - before
    data.frame(seconds = if (first > 2) first else best_seconds(run, budget), megabytes)
  }))[[1]]
  if (inherits(result, "try-error")) stop(result)
  result
}

report <- function(row) {
  cat(paste(vapply(row, format, "", digits = 3), collapse = " | "), "\n")
  row
}

# The columns that say what a row measured.
keys <- c("shape", "job", "feature", "interface", "rows", "name")

save_table <- function(table, name, partial = FALSE) {
  file <- file.path("vignettes", "results", paste0(name, ".csv"))
  measured <- vapply(table, is.double, NA) & !names(table) %in% keys
  table[measured] <- lapply(table[measured], signif, 3)
  if (partial) {
    old <- read.csv(file)
    key <- function(x) make.unique(do.call(paste, x[intersect(keys, names(x))]))
    old[match(key(table), key(old)), ] <- table
    table <- old
  }
  write.csv(table, file, row.names = FALSE)
}

for_each_row <- function(table, f) {
  do.call(rbind, lapply(seq_len(nrow(table)), function(k) f(table[k, , drop = FALSE])))
}

describe_machine <- function() {
  processor <- grep("^model name", readLines("/proc/cpuinfo"), value = TRUE)[1]
  data.frame(
    processor = sub(".*: ", "", processor), cores = as.integer(parallelly::availableCores()),
    instructions = getNamespace("ridgecv")$core_instruction_sets()[1], r = format(getRversion()),
    blas = basename(extSoftVersion()[["BLAS"]]), date = format(Sys.Date())
  )
}
