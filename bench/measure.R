# The least of several runs, or of one if it is slow.
best_seconds <- function(run, budget = 0.5) {
  times <- numeric()
  while (length(times) < 200 && (sum(times) < budget || (length(times) < 3 && sum(times) < 4))) {
    start <- Sys.time()
    run()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  min(times)
}

resident_megabytes <- function(field) {
  line <- grep(paste0("^", field), readLines("/proc/self/status"), value = TRUE)
  as.numeric(gsub("[^0-9]", "", line)) / 1024
}

# In a child process, so that one case's memory cannot serve or burden the next. `megabytes` is the
# rise in peak resident memory during one run, which leaves out the caller's data.
measure <- function(run, budget = 0.25) {
  gc()
  result <- parallel::mccollect(parallel::mcparallel({
    before <- resident_megabytes("VmRSS")
    writeLines("5", "/proc/self/clear_refs")
    first <- system.time(run(), gcFirst = FALSE)[["elapsed"]]
    megabytes <- resident_megabytes("VmHWM") - before
    data.frame(seconds = if (first > 2) first else best_seconds(run, budget), megabytes)
  }))[[1]]
  if (inherits(result, "try-error")) stop(result)
  result
}

report <- function(row) {
  cat(paste(vapply(row, format, "", digits = 3), collapse = " | "), "\n")
  row
}

describe_machine <- function() {
  processor <- grep("^model name", readLines("/proc/cpuinfo"), value = TRUE)[1]
  data.frame(
    processor = sub(".*: ", "", processor), cores = as.integer(parallelly::availableCores()),
    instructions = getNamespace("ridgecv")$core_instruction_sets()[1], r = format(getRversion()),
    blas = basename(extSoftVersion()[["BLAS"]]), date = format(Sys.Date())
  )
}
