# Summaries in place of data: inputs with no rows, and a problem that carries the sums.

given_moments_inputs <- function(moments, y, verb, schemes) {
  moments <- upgrade(moments)
  if (!is.null(y)) fail("{.arg x} is a summary, which has its own formula or response.")
  if (!is.null(substitute(offset, verb)) && "offset" %in% names(verb)) {
    fail(c(
      "{.arg offset} applies to rows, and {.arg x} is a summary.",
      i = "Put {.fn offset} in the formula of {.fn ridge_moments}."
    ))
  }
  is_given <- function(name) !eval(call("missing", as.name(name)), verb)
  fixed <- c(Filter(is_given, c("weights", "subset")), if (!is.null(verb$na.action)) "na.action")
  if (length(fixed) > 0) {
    fail(c(
      "{.arg {fixed[1]}} applies to rows, and {.arg x} is a summary.",
      i = "Give it to {.fn ridge_moments}."
    ))
  }
  check_needs_no_rows(verb, schemes)
  folds <- if ("folds" %in% schemes) verb$folds %||% "own"
  moments_inputs(moments, folds, verb)
}

# Runs before any scan, so that a refusal costs nothing.
check_needs_no_rows <- function(verb, schemes) {
  refuse <- function(what, remedy) {
    fail(c(paste(what, "needs the rows in memory, and here there are only summaries."), i = remedy))
  }
  if ("outer" %in% schemes) {
    refuse("{.fn ridge_assess}", "With many rows, the least error of {.fn ridge_cv} is as good.")
  }
  if (!is.null(verb$landmarks) || !is.null(read_kernel(verb$kernel))) {
    refuse("A {.arg kernel}", "Use {.arg degree} or splines, or fit the kernel to a sample.")
  }
  family <- read_family(verb$family) %||% "gaussian"
  if (family != "gaussian") fail_needs_rows(paste("The", family, "family"))
  if (read_loss(verb$loss)$name != "mse") {
    refuse("This {.arg loss}", "Use {.val mse}, the one loss that follows from the sums.")
  }
  if (!is.null(read_impute(verb$impute))) {
    refuse("{.arg impute}", "Fill in the missing values before the rows are summarised.")
  }
  if (!is.null(verb$target)) {
    refuse("{.arg target}", "Write its prediction in {.fn offset}, and add it to the coefficients.")
  }
  if (isTRUE(verb$keep)) refuse("{.arg keep}", "Use {.fn predict} on the rows that you want.")
}

fail_needs_rows <- function(what) {
  fail(c(
    "{what} needs the rows in memory: each of Newton's steps weighs them anew, so no summary can
     stand in for them.",
    i = "Bring the rows, or a sample of them, into a data frame."
  ))
}

# `folds` is "own" for the summary's, and NULL for a verb that has none. A scan has also counted
# what is `missing` in each column.
moments_inputs <- function(moments, folds, verb, missing = NULL) {
  if (moments$rows == 0) {
    fail(c("The data have no rows to fit.", x = if (!is.null(moments$reason)) "{moments$reason}"))
  }
  degree <- max(check_degrees(verb$degree, "degree"))
  if (degree > moments$degree) {
    fail(c(
      "{.arg degree} is {degree}, but the summary has powers up to {moments$degree}.",
      i = "Give {.code degree = {degree}} to {.fn ridge_moments}."
    ))
  }
  outline <- moments$outline
  outline$intercept <- outline$intercept && verb$intercept
  if (is.null(outline$members) && !is.null(verb$contrasts)) fail_no_factors()
  check_logicals_coded(outline)
  contrasts <- all_contrasts(outline, verb$contrasts)
  check_level_order(outline, contrasts)
  given_rows <- moments$dropped + moments$rows
  warn_if_mostly_dropped(moments$dropped, given_rows, missing, can_impute = FALSE)
  blueprint <- slim_blueprint(code_outline(outline, contrasts, identifiers(outline, moments$rows)))
  new_inputs(
    blueprint, rowless_inputs(blueprint)$design,
    y = matrix(0, 0, length(moments$responses)), responses = moments$responses,
    varied = which(!blueprint$is_level)[vapply(moments$values, anyNA, NA)],
    moments = moments, folds = list(folds = folds), threads = verb$threads,
    dropped = moments$dropped, summarised = c(weight_facts(moments), moments$spread)
  )
}

check_logicals_coded <- function(outline) {
  label <- outline$labels[two_column_logicals(outline)]
  if (length(label) == 0) return(invisible())
  fail(c(
    "With no intercept, {.field {label}} needs a column for FALSE, which was not summarised.",
    i = "Write {.code - 1} in the formula, or make it a factor or a number."
  ))
}

# In the summary's `weight_unit`.
total_weight <- function(moments) sum(vapply(moments$cells, `[[`, 0, "weight"))

# For the weights rescaled to a mean of 1.
weight_facts <- function(moments) {
  mean <- total_weight(moments) / moments$rows
  log_mean <- log(mean) + log(moments$weight_unit)
  list(
    weighted = moments$weighted,
    log_weights = if (moments$weighted) moments$log_weights - moments$rows * log_mean else 0
  )
}

# The summary's `cells` and `units` on the model's columns, by fold or all in one.
model_sums <- function(inputs, by_fold) {
  moments <- inputs$moments
  into <- if (by_fold) seq_along(moments$cells) else rep(1L, length(moments$cells))
  map <- column_map(summarised_columns(moments), inputs$blueprint)
  width <- length(c(inputs$blueprint$names, moments$responses))
  add_cells(list(moments), list(map), list(into), width, inputs$threads)
}

# Gives the problem its sums, by fold if they are to be held out.
with_moments <- function(problem, inputs) {
  by_fold <- !is.null(inputs$folds$folds) && !holds_out_none(inputs$folds$folds)
  sums <- model_sums(inputs, by_fold)
  rows <- inputs$moments$rows
  problem$present <- if (rows > .Machine$integer.max) rows else as.integer(rows)
  problem$summaries <- list(
    units = sums$units, moments = NULL, doubled = if (!by_fold) sums$cells[[1]],
    null_slopes = matrix(0, 0, 0)
  )
  if (by_fold) problem$summaries$cells <- sums$cells
  problem
}

# A rowless problem's summaries, cut down to its r-th response.
summaries_of_response <- function(problem, r) {
  summaries <- problem$summaries
  if (is.null(summaries$doubled)) return(list())
  predictors <- length(problem$penalty_factor)
  kept <- c(seq_len(predictors), predictors + r)
  part <- list(
    cells = list(summaries$doubled), width = length(summaries$units), predictors = predictors,
    into = 1L, weight_factor = 1,
    map = c(new_map(kept, seq_along(kept)), predictors = predictors, width = length(kept))
  )
  summaries$doubled <- from_core(core_add_moments(list(part), 1L, 1L))[[1]]
  summaries["moments"] <- list(NULL)
  summaries$units <- summaries$units[kept]
  summaries
}
