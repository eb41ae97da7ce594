# One progress bar per job, however many calls to the core the job makes.

job <- new.env(parent = emptyenv())

# Returns TRUE if this starts the outermost job, which must then call end_job().
start_job <- function() {
  if (!is.null(job$span)) return(FALSE)
  job$from <- 0
  job$span <- 1
  TRUE
}

end_job <- function() {
  job$span <- NULL
  if (is.null(job$bar)) return(invisible())
  on.exit(job$bar <- NULL)
  cli::cli_progress_done(id = job$bar)
}

# Like lapply(seq_len(count), f), with each call an equal part of the job.
in_parts <- function(count, f) {
  if (count == 1) return(list(f(1L)))
  if (start_job()) on.exit(end_job())
  from <- job$from
  span <- job$span
  results <- lapply(seq_len(count), function(k) {
    job$from <- from + span * (k - 1) / count
    job$span <- span / count
    show_progress(0)
    f(k)
  })
  job$from <- from
  job$span <- span
  results
}

# The core calls this ten times a second. cli draws nothing in the first two seconds.
show_progress <- function(fraction) {
  if (is.null(job$span) || !rlang::is_interactive()) return(invisible())
  if (is.null(job$bar)) {
    job$bar <- cli::cli_progress_bar("ridgecv", total = 1000, current = FALSE, .auto_close = FALSE)
    job$shown <- 0
  }
  job$shown <- max(job$shown, min(999, 1000 * (job$from + job$span * fraction)))
  cli::cli_progress_update(id = job$bar, set = job$shown)
}
