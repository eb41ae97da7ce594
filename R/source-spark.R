# sparklyr's tables. Each executor totals its partitions, and only the totals reach the driver.

scan_spark <- function(data, columns, step, merge) {
  check_versions(c("arrow", "jsonlite", "sparklyr"))
  connection <- sparklyr::spark_connection(data)
  views <- paste0(basename(tempfile("ridgecv_")), c("_rows", "_totals"))
  on.exit(try(drop_views(connection, views), silent = TRUE))
  rows <- on_spark(sparklyr::sdf_register(plain_spark_frame(data, columns), views[1]))
  job <- list(step = step, columns = columns, rows = chunk_rows(columns))
  outcomes <- on_spark(run_on_executors(rows, job, views[2]))
  index <- on_spark(select_outcomes(outcomes, "true", c("part", "rows", "stopped", "bytes")))
  index <- index[order(index$part), ]
  fetch <- function(parts) on_spark(fetch_outcomes(outcomes, parts))
  if (any(index$stopped)) resignal(fetch(index$part[index$stopped][1])[[1]]$stopped)
  check_all_rows_read(sum(index$rows), on_spark(sparklyr::sdf_nrow(rows)))
  merge_outcomes(split(index$part, cumsum(index$bytes) %/% scan_limits$total_bytes), fetch, merge)
}

# Spark's errors come with pages of Java's call stack.
on_spark <- function(code) {
  withCallingHandlers(code, error = function(error) {
    if (inherits(error, "ridgecv_error")) return()
    reason <- sub("\n\\s*at .*", "", cli::ansi_strip(conditionMessage(error)))
    fail(c(
      "Spark could not read {.arg data}.",
      x = "{reason}",
      i = if (grepl("rscript|memory|Overflow", reason, ignore.case = TRUE)) {
        "Each executor needs R with arrow and ridgecv, and the memory for a whole partition.
         See {.fn sparklyr::spark_log} and {.fn sparklyr::sdf_repartition}."
      }
    ))
  })
}

drop_views <- function(connection, views) {
  catalog <- sparklyr::invoke(sparklyr::spark_session(connection), "catalog")
  for (view in rev(views)) sparklyr::invoke(catalog, "dropTempView", view)
}

# Columns are picked by position, under plain names, since sparklyr rewrites unusual ones.
plain_spark_frame <- function(data, columns) {
  frame <- sparklyr::spark_dataframe(dplyr::ungroup(data))
  available <- source_columns(data)
  aliases <- paste0("column", seq_along(available))
  frame <- sparklyr::invoke(frame, "toDF", as.list(aliases))
  frame <- sparklyr::invoke(frame, "selectExpr", as.list(aliases[match(columns, available)]))
  # R would get a 64-bit integer as one type or another, by the values in the partition.
  types <- vapply(sparklyr::sdf_schema(frame), `[[`, "", "type")
  templates <- ifelse(types == "LongType", "CAST(%1$s AS DOUBLE) AS %1$s", "%s")
  sparklyr::invoke(frame, "selectExpr", as.list(sprintf(templates, names(types))))
}

# One row for each partition that has rows, kept on the cluster.
run_on_executors <- function(rows, job, name) {
  settings <- sparklyr::connection_config(sparklyr::spark_connection(rows), "sparklyr.")
  use_arrow(settings, environment())
  context <- list(
    job = serialize(job, NULL), libraries = driver_libraries(),
    version = getNamespaceVersion("ridgecv")[[1]]
  )
  outcomes <- sparklyr::spark_apply(
    rows, rlang::set_env(start_executor, baseenv()),
    columns = list(part = "integer", rows = "double", stopped = "logical", outcome = "character"),
    context = context, name = name, memory = TRUE, partition_index_param = "part",
    packages = settings[["apply.packages"]] %||% FALSE,
    # sparklyr holds a whole partition anyway, and would call once per batch, with a total for each.
    arrow_max_records_per_batch = .Machine$integer.max
  )
  sparklyr::spark_dataframe(outcomes)
}

# sparklyr uses arrow while it is attached. Otherwise it would send R the cells one by one, and lose
# the missing values.
use_arrow <- function(settings, envir) {
  if (!as.logical(settings[["arrow"]] %||% TRUE)) {
    fail(c(
      "A Spark table is read through arrow, which this connection has turned off.",
      i = "Connect without the setting {.code sparklyr.arrow}."
    ))
  }
  if ("package:arrow" %in% search()) return(invisible())
  suppressPackageStartupMessages(attachNamespace("arrow"))
  when_done(detach("package:arrow"), envir)
}

# Executors on this machine, or on a shared disk, find ridgecv where the driver did.
driver_libraries <- function() c(dirname(getNamespaceInfo("ridgecv", "path")), .libPaths())

# Runs on an executor before ridgecv is loaded there, so it may call none of our functions.
start_executor <- function(partition, context, part) {
  .libPaths(c(.libPaths(), context$libraries))
  found <- tryCatch(getNamespaceVersion(loadNamespace("ridgecv"))[[1]], error = function(e) "none")
  outcome <- if (found == context$version) {
    getNamespace("ridgecv")$total_partition(partition, unserialize(context$job), part)
  } else {
    problem <- sprintf(
      "ridgecv %s must be installed on every Spark executor. The version on %s is: %s.",
      context$version, Sys.info()[["nodename"]], found
    )
    list(stopped = errorCondition(problem, class = "ridgecv_error"))
  }
  data.frame(
    part = as.integer(part), rows = as.double(nrow(partition)), stopped = !is.null(outcome$stopped),
    outcome = jsonlite::base64_enc(serialize(outcome, NULL))
  )
}

# Conditions travel as values. Spark would bury an error in a log, and run the task again.
total_partition <- function(partition, job, part) {
  warnings <- list()
  keep_warning <- function(warning) {
    warnings[[conditionMessage(warning)]] <<- portable_condition(warning)
    tryInvokeRestart("muffleWarning")
  }
  stop_if_ours <- function(condition) {
    if (inherits(condition, c("warning", "message"))) return()
    if (inherits(condition, "error") || any(startsWith(class(condition), "ridgecv_"))) {
      invokeRestart("stop_partition", condition)
    }
  }
  withRestarts(
    withCallingHandlers(
      list(total = total_chunks(partition, job, as.integer(part)), warnings = warnings),
      warning = keep_warning, condition = stop_if_ours
    ),
    stop_partition = function(condition) list(stopped = portable_condition(condition))
  )
}

total_chunks <- function(partition, job, part) {
  count <- nrow(partition)
  total <- NULL
  for (first in seq(1, count, by = job$rows)) {
    rows <- first:min(count, first + job$rows - 1)
    total <- job$step(total, plain_frame(take_rows(partition, rows), job$columns), part)
  }
  total
}

# Calls can hold the rows that they were given.
portable_condition <- function(condition) {
  condition[c("call", "trace", "parent")] <- NULL
  condition
}

resignal <- function(condition) {
  if (inherits(condition, "error")) stop(condition)
  signalCondition(condition)
  fail("The scan of {.arg data} was stopped before its end.")
}

select_outcomes <- function(outcomes, condition, columns) {
  columns[columns == "bytes"] <- "CAST(length(outcome) AS DOUBLE) AS bytes"
  chosen <- sparklyr::invoke(outcomes, "where", condition)
  sparklyr::sdf_collect(sparklyr::invoke(chosen, "selectExpr", as.list(columns)))
}

fetch_outcomes <- function(outcomes, parts) {
  range <- sprintf("part BETWEEN %d AND %d", min(parts), max(parts))
  fetched <- select_outcomes(outcomes, range, c("part", "outcome"))
  if (!identical(sort(fetched$part), parts)) stop("The totals of some partitions were lost.")
  lapply(fetched$outcome[order(fetched$part)], function(x) unserialize(jsonlite::base64_dec(x)))
}

# To Spark, an R process that ends quietly has simply returned no rows.
check_all_rows_read <- function(read, expected) {
  if (read == expected) return()
  fail(c(
    "{.arg data} has {count_of(expected, 'row')}, but the executors read {count_of(read, 'row')}.",
    i = "A worker was lost, or the table changed meanwhile. See {.fn sparklyr::spark_log}."
  ))
}

# A few partitions at a time, in their order, so that the result repeats to the last bit.
merge_outcomes <- function(groups, fetch, merge) {
  merged <- list()
  warnings <- list()
  for (parts in groups) {
    outcomes <- fetch(parts)
    for (outcome in outcomes) warnings[names(outcome$warnings)] <- outcome$warnings
    totals <- Filter(Negate(is.null), c(merged, lapply(outcomes, `[[`, "total")))
    if (length(totals) > 0) merged <- list(merge(totals))
  }
  for (condition in warnings) warning(condition)
  if (length(merged) > 0) merged[[1]]
}
