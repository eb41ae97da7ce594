# A formula on a table in another engine. The formula is read once, on the table's names, and every
# chunk is then summarised by that one plan:
#   columns          the names to read
#   blueprint, terms its inlined recipes, in the order of recipes_of()
#   rows             inlined recipes for the row_arguments() and fold `labels`, where given
#   k, seed          how to deal the folds, if there are no labels
#   written          the computed recipes, named as the caller wrote them
#   learnt           the names of those that learnt from whole columns
#   degree, na_action, threads

streamed_inputs <- function(formula, data, quosures, verb) {
  check_needs_no_rows(verb, names(quosures$folds))
  degree <- max(check_degrees(verb$degree, "degree"))
  folds <- if (length(quosures$folds) > 0) "own"
  if (!is.null(folds) && !is_from_columns(quosures$folds$folds, source_columns(data))) {
    value <- look_up(quosures$folds$folds, NULL, "folds")
    if (is.null(value)) fail_scheme(value)
    if (holds_out_none(value)) folds <- value
    quosures$folds$folds <- rlang::new_quosure(if (folds == "own") value, emptyenv())
  }
  total <- scan_table(formula, data, quosures, degree, verb$na.action, verb$threads, verb$intercept)
  inputs <- advising_formula(moments_inputs(total$moments, folds, verb, total$missing))
  environment(inputs$blueprint$formula) <- environment(formula) # For update().
  inputs
}

is_from_columns <- function(quosure, columns) mentions(rlang::quo_squash(quosure), columns)

# An engine's cast need not convert text as R does.
advising_formula <- function(code) {
  withCallingHandlers(code, ridgecv_misread = function(error) {
    advice <- "Do that in the formula, and not in the query: SQLite, for one, casts any word to 0."
    error$body <- c(error$body, i = advice)
    stop(error)
  })
}

# Returns the total of chunk_step().
scan_table <- function(formula, data, quosures, degree, na_action, threads, intercept = TRUE) {
  na_action <- read_na_action(na_action)
  if (!is.null(threads)) check_count(threads, "threads")
  plan <- plan_scan(formula, data, quosures)
  plan$blueprint$intercept <- plan$blueprint$intercept && intercept
  plan[c("degree", "na_action")] <- list(degree, slim_function(na_action))
  # Spark already runs one task on each core.
  plan$threads <- threads %||% if (is_distributed(data)) 1L
  total <- scan_plan(data, plan)
  if (total$moments$rows > 0 && length(plan$learnt) > 0) {
    total$moments$outline$unmergeable <- sprintf("`%s` has learnt from one table", plan$learnt[1])
  }
  total
}

scan_plan <- function(data, plan) {
  total <- warning_once(scan_chunks(data, plan$columns, chunk_step(plan), join_totals))
  if (is.null(total)) return(list(moments = empty_moments()))
  is_left_out <- advising_formula(leave_out_costly(plan, total))
  if (!any(is_left_out)) return(total)
  plan$blueprint <- without_terms(plan$blueprint, is_left_out)
  scan_plan(data, plan)
}

plan_scan <- function(formula, data, quosures) {
  names <- source_columns(data)
  dealing <- plan_dealing(quosures$folds$folds, names)
  labels <- if (is.null(dealing)) quosures$folds$folds
  rows <- c(quosures[names(quosures) != "folds"], labels = labels)
  rows <- rows[as.logical(Map(is_given_by_columns, rows, names(rows), list(names)))]
  blueprint <- read_table_formula(formula, names, rows)

  terms <- seq_along(recipes_of(blueprint))
  written <- c(recipes_of(blueprint), lapply(rows, rlang::quo_squash))
  envs <- c(rep(list(environment(formula)), length(terms)), lapply(rows, rlang::quo_get_env))
  recipes <- Map(inlined, written, list(names), envs)
  is_used <- names %in% unlist(lapply(recipes, all.vars)) | seq_along(names) %in% blueprint$sources
  columns <- names[is_used]
  blueprint$sources <- match(names[blueprint$sources], columns)
  labels <- vapply(written, variable_label, "")
  learning <- which(vapply(recipes, learns_from, NA, columns))
  recipes[learning] <- learn_recipes(recipes[learning], labels[learning], data, columns)

  plan <- c(dealing, list(
    columns = columns, terms = unname(recipes[terms]), rows = recipes[-terms],
    learnt = labels[learning],
    written = stats::setNames(recipes, labels)[vapply(written, is.call, NA)]
  ))
  plan$blueprint <- with_recipes(blueprint, plan$terms)
  check_by_row(plan)
  plan
}

# Returns list(k, seed) to deal the rows, list() for no folds, or NULL for labels from the columns.
plan_dealing <- function(quosure, columns) {
  if (is.null(quosure)) return(list())
  if (is_from_columns(quosure, columns)) {
    scheme <- rlang::quo_squash(quosure)
    is_scheme <- is.call(scheme) && startsWith(rlang::call_name(scheme) %||% "", "folds_")
    return(if (is_scheme) fail_scheme(scheme))
  }
  folds <- look_up(quosure, NULL, "folds")
  if (is.null(folds)) return(list())
  list(k = folds_to_deal(folds) %||% fail_scheme(folds), seed = random_seed())
}

is_given_by_columns <- function(quosure, argument, columns) {
  if (is_from_columns(quosure, columns)) return(TRUE)
  if (is.null(look_up(quosure, NULL, argument))) return(FALSE)
  fail(c(
    "{.arg {argument}} must come from the columns of {.arg data}, whose rows have no numbers here.",
    i = "Add it to the table as a column, and name that without quotes."
  ))
}

read_table_formula <- function(formula, names, rows) {
  role <- function(quosure) names(column_role(rlang::quo_squash(quosure), NULL))
  left_out <- intersect(unlist(lapply(rows[names(rows) != "subset"], role)), names)
  left_out <- union(left_out, logged_column(rows$offset, names))
  header <- stats::setNames(rep(list(logical()), length(names)), names)
  blueprint <- read_formula(formula, header, left_out)
  for (name in c(blueprint$removed, Filter(is.name, recipes_of(blueprint)))) {
    if (!as.character(name) %in% names) fail_not_found(name)
  }
  blueprint
}

# Terms such as poly() and ns() must see their columns whole, which takes one more scan of those.
learn_recipes <- function(recipes, labels, data, columns) {
  if (length(recipes) == 0) return(recipes)
  if (is_distributed(data)) {
    fail(c(
      "{.code {labels[1]}} must see whole columns, which never leave the cluster.",
      i = by_row_remedy
    ))
  }
  size <- 0
  keep <- function(chunks, chunk, part) {
    size <<- size + prod(dim(chunk))
    check_memory(64 * size, paste("Learning", labels[1], "from whole columns"), by_row_remedy)
    c(chunks, list(chunk))
  }
  chunks <- scan_chunks(data, intersect(columns, unlist(lapply(recipes, all.vars))), keep, NULL)
  check_some_rows(length(chunks), "data")
  whole <- join_fields(chunks)
  rm(chunks)
  Map(function(recipe, label) {
    evaluate <- function(part) suppressWarnings(evaluate_in(part, whole, baseenv(), "data", label))
    freeze(recipe, evaluate)
  }, recipes, labels)
}

check_by_row <- function(plan, chunk = NULL) {
  for (label in names(plan$written)) {
    reason <- why_not_by_row(plan$written[[label]], label, plan$columns, chunk)
    if (length(reason) == 0) next
    fail(c("{.arg data} is read a chunk at a time, and {reason}.", i = by_row_remedy))
  }
}

# A total has the `moments`, the rows `read`, and how many values are `missing` in each column. The
# closure goes to the executors, so it holds the plan and nothing else.
chunk_step <- function(plan) {
  force(plan)
  function(total, chunk, part) {
    rows_before$count <- total$read %||% 0
    on.exit(rows_before$count <- 0)
    moments <- or_empty(summarise_chunk(plan, chunk, part, total$moments$rows %||% 0))
    own <- list(moments = moments, read = nrow(chunk), missing = count_missing(chunk, moments))
    join_totals(list(total, own), plan$threads)
  }
}

join_totals <- function(totals, threads = NULL) {
  field <- function(name) lapply(totals[lengths(totals) > 0], `[[`, name)
  list(
    moments = merge_moments(field("moments"), threads),
    read = Reduce(`+`, field("read"), 0), missing = Reduce(`+`, field("missing"))
  )
}

# `dealt` counts the rows of this part that earlier chunks dealt into folds.
summarise_chunk <- function(plan, chunk, part, dealt) {
  given <- Map(function(recipe, role) {
    read <- if (role %in% c("labels", "subset")) read_labels else read_column
    evaluate_in(recipe, chunk, baseenv(), "data", read = read)
  }, plan$rows, names(plan$rows))
  if (!is.null(given$subset) && !is.logical(given$subset)) {
    fail("{.arg subset} must be a condition on the columns, since the rows have no numbers here.")
  }
  options <- read_options(list(na.action = plan$na_action, threads = plan$threads), TRUE)
  inputs <- blueprint_inputs(plan$blueprint, chunk, given, options)
  check_by_row(plan, chunk)
  inputs$outline <- with_sort_keys(with_recipes(inputs$outline, plan$terms), chunk)
  folds <- if (!is.null(plan$k)) {
    dealt_folds(plan$k, plan$seed + 2^31 * part, dealt, row_map(inputs)$count)
  } else if (!is.null(given$labels)) {
    labelled_folds(given$labels, inputs)
  }
  summarise_rows(inputs, folds, plan$degree, plan$threads)
}
