machine <- new.env(parent = emptyenv())

# Counting the cores takes milliseconds, longer than a small fit, so it happens once.
thread_count <- function(threads, problem = NULL) {
  if (is.null(threads)) {
    if (is.null(machine$cores)) machine$cores <- as.integer(parallelly::availableCores())
    count <- machine$cores
  } else {
    count <- check_count(threads, "threads")
  }
  # Worker threads compute the landmarks' features, and must not call R.
  if (!is.null(problem$landmarks) && has_custom_kernel(problem)) 1L else count
}

has_memory <- function(bytes) bytes < 1e8 || (core_has_memory(bytes) && bytes < memory_quota())

# The least limit of the Linux control groups around this process. Containers and clusters grant
# memory beyond it, and then kill the process for using it.
memory_quota <- function(membership = "/proc/self/cgroup", root = "/sys/fs/cgroup") {
  read <- function(file) if (file.access(file, 4) == 0) readLines(file, warn = FALSE)
  groups <- sub("^[^/]*", "", grep("^[0-9]+:(memory)?:", read(membership), value = TRUE))
  folders <- unlist(lapply(strsplit(groups, "/"), Reduce, f = file.path, accumulate = TRUE))
  files <- c(
    file.path(root, folders, "memory.max"),
    file.path(root, "memory", folders, "memory.limit_in_bytes")
  )
  min(Inf, as.double(grep("^[0-9]+$", unlist(lapply(files, read)), value = TRUE)))
}

check_memory <- function(bytes, job, remedy) {
  if (!has_memory(bytes)) fail_memory(bytes, job, remedy)
}

fail_memory <- function(bytes, job, remedy) {
  size <- format(structure(bytes, class = "object_size"), units = "auto", standard = "SI")
  fail(c(paste("{job} would need about", size, "of memory, more than there is."), i = remedy))
}
