# Adding summaries up. Each is restated on the total's columns, units and unit of weight.

merge_moments <- function(parts, threads = NULL) {
  parts <- unname(Filter(Negate(is.null), parts))
  parts <- lapply(parts, check_moments)
  dropped <- sum(vapply(parts, `[[`, 0, "dropped"))
  # As in memory, a weight is 0 if its ratio to the largest is beyond R's numbers.
  least_weight <- 1e-300 * max(0, unlist(lapply(parts, `[[`, "weight_unit")))
  filled <- Filter(function(part) part$rows > 0 && part$weight_unit > least_weight, parts)
  if (length(filled) == 0) {
    reasons <- lapply(parts, `[[`, "reason")
    return(empty_moments(dropped, reasons[[which.max(lapply(parts, `[[`, "dropped"))]]))
  }
  total <- if (length(filled) == 1) filled[[1]] else add_moments(filled, threads)
  total$dropped <- dropped
  total
}

check_moments <- function(x) {
  if (!inherits(x, "ridgecv_moments")) {
    fail("{.fn c} merges results of {.fn ridge_moments}, and got {describe(x)}.")
  }
  upgrade(x)
}

# c() looks for a method by its first argument alone, so c(NULL, summary) is a bare list.
check_not_loose_moments <- function(x) {
  if (!is.list(x) || length(x) == 0) return(invisible())
  if (inherits(x[[1]], "ridgecv_moments") || all(c("format_version", "cells") %in% names(x))) {
    fail(c(
      "{.arg x} holds summaries that have not been merged.",
      i = "Put them in a list and use {.code do.call(c, summaries)}. {.fn c} merges only if its
           first argument is a summary, and not NULL."
    ))
  }
}

add_moments <- function(parts, threads) {
  parts <- with_like_labels(parts)
  field <- function(name) lapply(parts, `[[`, name)
  total <- parts[[1]]
  check_mergeable(parts)
  total$rows <- sum(unlist(field("rows")))
  total$outline <- unite_outlines(field("outline"), total$rows)
  total["folds"] <- list(unite_labels(field("folds")))
  total$folds_asked <- c(stats::na.omit(unlist(field("folds_asked"))), NA)[1]
  total["values"] <- list(unite_values(field("values")))
  weight_units <- unlist(field("weight_unit"))
  total$weight_unit <- max(weight_units)
  total$weighted <- any(unlist(field("weighted")), weight_units != total$weight_unit)
  total$log_weights <- sum(unlist(field("log_weights")))
  shares <- vapply(parts, total_weight, 0) * (weight_units / total$weight_unit)
  total["spread"] <- list(pooled_spread(field("spread"), shares))

  delayedAssign("columns", summarised_columns(total))
  maps <- lapply(parts, function(part) {
    if (!same_columns(part$outline, total$outline)) column_map(summarised_columns(part), columns)
  })
  width <- length(if (is.null(maps[[1]])) total$units else c(columns$names, total$responses))
  into <- lapply(field("folds"), function(own) if (is.null(own)) 1L else match(own, total$folds))
  total[c("cells", "units")] <- add_cells(parts, maps, into, width, threads)
  total
}

# Adds each part's cells `into` their places, through its map of predictors unless that is NULL.
add_cells <- function(parts, maps, into, width, threads) {
  count <- max(unlist(into))
  check_moments_memory(width, count)
  predictors <- width - length(parts[[1]]$responses)
  weight_unit <- max(vapply(parts, `[[`, 0, "weight_unit"))
  units <- parts[[1]]$units
  is_same <- function(part) part$weight_unit == weight_unit && identical(part$units, units)
  if (any(lengths(maps) > 0) || !all(vapply(parts, is_same, NA))) {
    maps <- Map(with_responses, maps, parts, predictors)
    units <- shared_units(parts, maps, width)
    maps <- Map(in_units, maps, parts, list(units))
  }
  addends <- Map(function(part, map, into) {
    list(
      cells = part$cells, width = length(part$units), into = into, map = map,
      predictors = length(part$units) - length(part$responses),
      weight_factor = part$weight_unit / weight_unit
    )
  }, parts, maps, into)
  list(cells = from_core(core_add_moments(addends, count, thread_count(threads))), units = units)
}

# Leaves out the columns of zeros, whose unit says nothing about their size.
with_responses <- function(map, part, predictors) {
  responses <- seq_along(part$responses)
  own <- length(part$units) - length(responses)
  map <- join_maps(list(
    map %||% new_map(seq_len(own), seq_len(own)), new_map(own + responses, predictors + responses)
  ))
  is_used <- Reduce(`|`, lapply(part$cells, function(cell) cell$mean != 0 | cell$squares != 0))
  c(lapply(map, `[`, is_used[map$from]), predictors = predictors)
}

# A column's unit is 1 over its size if that is extreme, so the least of them suits every part.
shared_units <- function(parts, maps, width) {
  own <- unlist(Map(function(part, map) part$units[map$from], parts, maps))
  to <- unlist(lapply(maps, `[[`, "to"))
  falling <- order(own, decreasing = TRUE)
  replace(rep(1, width), to[falling], own[falling])
}

in_units <- function(map, part, units) {
  map$factor <- map$factor * (units[map$to] / part$units[map$from])
  c(map, width = length(units))
}

# 64-bit labels become text where a double would round them, which may be in some chunks only.
with_like_labels <- function(parts) {
  is_long <- function(part) is.character(part$folds) && any(matches(part$folds, "^-?\\d{16,}$"))
  if (!any(vapply(parts, is_long, NA))) return(parts)
  lapply(parts, function(part) {
    if (is.numeric(part$folds)) part$folds <- in_digits(as.character(part$folds))
    part
  })
}

unite_labels <- function(labels) {
  if (is.null(labels[[1]])) return(NULL)
  if (all(vapply(labels, is.factor, NA))) {
    declared <- lapply(labels, levels)
    seen <- unique(unlist(declared))
    longest <- agreed_levels(declared)
    labels <- lapply(labels, factor, if (all(seen %in% longest)) longest else natural_sort(seen))
  } else if (is_text(labels[[1]])) {
    labels <- lapply(labels, as.character)
  }
  sort(unique(do.call(c, labels)))
}

check_mergeable <- function(parts) {
  reasons <- unlist(lapply(parts, function(part) part$outline$unmergeable))
  if (length(reasons) > 0) fail(c("These summaries cannot merge: {reasons[1]}.", i = by_row_remedy))
  asked <- unique(stats::na.omit(unlist(lapply(parts, `[[`, "folds_asked"))))
  if (length(asked) > 1) {
    how <- ifelse(asked == 0, "labels", paste(asked, "dealt at random"))
    fail_settings(list(folds = how[1]), list(folds = how[2]))
  }
  # Format 1 noted no units, and counted durations in days.
  unnoted <- if (any(vapply(parts, function(part) is.null(part$outline$units), NA))) "days"
  settings <- unique(lapply(parts, function(part) {
    settings <- merge_settings(part)
    replace(settings, "units", list(settings$units[!settings$units %in% unnoted]))
  }))
  if (length(settings) > 1) fail_settings(settings[[1]], settings[[2]])
}

fail_settings <- function(ours, theirs) {
  name <- names(ours)[!mapply(identical, ours, theirs)][1]
  fail(c(
    paste("These summaries cannot merge, because their", name, "differ:"),
    `*` = "{difference(ours[[name]], theirs[[name]])}",
    `*` = "{difference(theirs[[name]], ours[[name]])}",
    i = "Summarise every chunk in the same way."
  ))
}

# What `x` has and `y` lacks, or else all of `x`.
difference <- function(x, y) toString(if (all(x %in% y)) x else setdiff(x, y), 60)

# What must be the same in every chunk, as text for a message.
merge_settings <- function(moments) {
  outline <- moments$outline
  is_matrix <- is.null(outline$members)
  spelt <- function(calls) vapply(calls, deparse1, "", control = c("niceNames", "digits17"))
  given <- function(is_given) if (is_given) "given" else "not given"
  settings <- list(
    forms = if (is_matrix) "matrix" else if (is.null(outline$formula)) "data frame" else "formula",
    responses = moments$responses,
    columns = if (is_matrix) outline$names else term_labels(outline),
    `types of column` = paste0(outline$labels, " (", outline$kinds, ")"),
    units = unlist(lapply(c(outline$units, list(outline$response_unit)), as.character)),
    `matrix columns` = as.character(c(outline$widths, unlist(outline$column_names))),
    offsets = if (length(outline$offsets) == 0) "none" else spelt(outline$offsets),
    `computed terms` = spelt(Filter(is.call, c(outline$response, outline$expressions))),
    contrasts = spelt(unname(outline$own_contrasts)),
    intercepts = given(outline$intercept), degrees = moments$degree,
    weights = given(moments$has_weights),
    folds = if (is.null(moments$folds)) "not given" else kind_of(moments$folds)
  )
  lapply(settings, as.character)
}
