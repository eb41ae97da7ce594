# Turns any form of `folds` into plans for the core. A plan is one of
#   list(cell, cells, held_out)  each present row's cell; the first `held_out` are tested in turn
#   list(period, ends)           each present row's period; per split, the first and last to train
#                                on, and the first and last to test on
#   list(train, test)            the row numbers of one split

new_scheme <- function(label, plans, names, repeats = NULL, kind = "splits",
                       count = length(names)) {
  list(label = label, plans = plans, names = names, repeats = repeats, kind = kind, count = count)
}

# For `folds`, or a scheme's kind.
holds_out_none <- function(folds) identical(folds, "gcv") || identical(folds, "reml")

# `note` says why there are fewer rows than the caller gave, for the errors that count them.
read_folds <- function(folds, inputs, argument, note = absent_rows_note(inputs)) {
  if (!is.null(inputs$moments)) return(moments_scheme(folds, inputs$moments))
  rows <- row_map(inputs, note)
  if (rows$count < 2) {
    fail(c(
      "Validation needs at least 2 rows, and there is 1.",
      i = note, i = "Give it more rows. {.fn ridge_fit} needs only one."
    ))
  }
  scheme <- if (is_collection(folds)) {
    list_scheme(folds, rows, argument)
  } else if (length(folds) > 1) {
    cell_scheme(as_cells(labels_of(folds, rows, argument)), argument)
  } else {
    named_scheme(folds, rows, argument)
  }
  if (scheme$count == rows$count) warn_if_centring_leaks(inputs, rows)
  scheme
}

# Date-times may be stored as a list, and are labels all the same.
is_collection <- function(x) is.list(x) && !inherits(x, "POSIXlt")

list_scheme <- function(folds, rows, argument) {
  if (inherits(folds, "ridgecv_folds")) return(make_splits(folds, rows, argument))
  if (is_rset(folds)) return(rset_scheme(folds, rows, argument))
  if (is.object(folds)) fail_not_labels(folds, argument)
  is_held_out <- length(folds) > 0 && all(vapply(folds, is.numeric, NA)) &&
    !any(c("train", "test") %in% names(folds))
  if (is_held_out) held_out_scheme(folds, rows, argument) else listed_scheme(folds, rows, argument)
}

absent_rows_note <- function(inputs) {
  used <- inputs$design$rows
  if (is.null(inputs$weights) && identical(inputs$given_rows, used)) return(NULL)
  missing <- length(inputs$na_action)
  absent <- c(
    "dropped for missing values" = missing,
    "outside the subset" = inputs$given_rows - used - missing,
    "of weight 0" = sum(inputs$weights == 0)
  )
  absent <- absent[absent > 0]
  if (length(absent) == 0) return(NULL)
  reasons <- toString(paste(vapply(absent, big_number, ""), names(absent)))
  paste0("The data have ", count_of(inputs$given_rows, "row"), ", with ", reasons, ".")
}

kfold_of <- function(k, argument) folds_kfold(check_count(k, argument, 2))

# A number of folds, or the name of a closed form.
named_scheme <- function(folds, rows, argument) {
  if (is.numeric(folds)) {
    folds <- kfold_of(folds, argument)
    folds$classes <- rows$classes
    return(make_splits(folds, rows, argument))
  }
  if (identical(folds, "gcv")) {
    return(new_scheme("generalised cross-validation", list(), NULL, kind = "gcv", count = 1))
  }
  if (identical(folds, "reml")) return(new_scheme("REML", list(), NULL, kind = "reml", count = 1))
  if (identical(folds, "loo")) {
    is_approximate <- !is.null(rows$family) && argument == "folds"
    label <- paste0(if (is_approximate) "approximate ", "leave-one-out cross-validation")
    return(new_scheme(label, list(), NULL, kind = "loo", count = rows$count))
  }
  fail(c(
    "{.arg {argument}} cannot be {describe(folds)}.",
    i = if (is.character(folds)) "With a formula, name a column of labels without quotes.",
    i = "Give a number, one label per row, {.val loo}, {.val gcv}, {.val reml}, a list of splits,
         or a scheme such as {.fn folds_kfold}."
  ))
}

# The rows that count: their positions in the design (`present`) and in the caller's data (`given`).
# Each is NULL if that is all of them.
row_map <- function(inputs, note = NULL) {
  present <- present_rows(inputs$weights)
  given <- inputs$kept
  if (!is.null(present)) given <- if (is.null(given)) present else given[present]
  list(
    count = if (is.null(given)) inputs$given_rows else length(given), given = given,
    given_count = inputs$given_rows, present = present, note = note, family = inputs$family,
    classes = if (!is.null(inputs$family$classes)) inputs$y[present %||% TRUE]
  )
}

labels_of <- function(labels, rows, argument) {
  is_table <- !is.null(dim(labels)) && NCOL(labels) != 1
  if (is_table || is_collection(labels)) fail_not_labels(labels, argument)
  check_one_per_row(labels, argument, rows$given_count)
  if (is.object(labels)) labels <- read_labels(labels)
  if (inherits(labels, "integer64")) labels <- as.character(labels)
  if (!is.null(rows$given)) labels <- labels[rows$given]
  if (any(is.na(labels))) { # See has_missing().
    row <- (rows$given %||% seq_along(labels))[which(is.na(labels))[1]]
    fail(c(
      paste0("{.arg {argument}} is NA in row ", row_label(row), "."),
      i = "Give every row a label, or drop the row."
    ))
  }
  labels
}

fail_not_labels <- function(x, argument) {
  fail("{.arg {argument}} must be a vector with one value per row, not {describe(x)}.")
}

# Numbers the labels in their sorted order.
as_cells <- function(labels) {
  if (are_positions(labels, length(labels))) {
    used <- tabulate(labels, max(labels)) > 0
    cell <- if (all(used)) labels else cumsum(used)[labels]
    return(list(cell = cell, names = seq_along(used)[used]))
  }
  sorted <- sort(unique(labels))
  list(cell = match(labels, sorted), names = sorted)
}

# Integers from 1 to `most`, found without a copy.
are_positions <- function(x, most) {
  if (!is.integer(x) || is.object(x) || length(x) == 0) return(FALSE)
  !anyNA(x) && min(x) >= 1 && max(x) <= most
}

# `cells` comes from as_cells().
cell_scheme <- function(cells, argument) {
  count <- length(cells$names)
  if (count < 2) {
    fail(c(
      "{.arg {argument}} has only the label {.val {format(cells$names)}}, which leaves nothing to
       train on.",
      i = "Use at least 2 different labels."
    ))
  }
  plan <- list(cell = cells$cell, cells = count, held_out = count)
  new_scheme(paste0(count, "-fold cross-validation"), list(plan), as.character(cells$names))
}

# A list of each fold's held-out rows, as from caret::createFolds(). Any others always train.
held_out_scheme <- function(folds, rows, argument) {
  where <- sprintf("%s[[%d]]", argument, seq_along(folds))
  held <- Map(row_numbers, folds, rows$given_count, where)
  all <- unlist(held, use.names = FALSE)
  is_partition <- identical(names(folds), "Resample1") # From caret::createDataPartition().
  if (anyDuplicated(all) > 0 || is_partition) {
    fail(c(
      "{.arg {argument}} looks like rows to train on, and not rows to hold out.",
      x = if (!is_partition) "It has row {all[anyDuplicated(all)]} more than once.",
      i = "Give each split as {.code list(train =, test =)}."
    ))
  }
  rest <- length(folds) + 1L
  fold <- replace(rep(rest, rows$given_count), all, rep(seq_along(held), lengths(held)))
  cells <- as_cells(fold[rows$given %||% TRUE])
  tested <- setdiff(cells$names, rest)
  if (length(cells$names) < 2) {
    fail(c(
      "{.arg {argument}} leaves no rows to {if (length(tested) > 0) 'train' else 'test'} on.",
      i = rows$note, i = "Hold out some of the rows in each fold."
    ))
  }
  plan <- list(cell = cells$cell, cells = length(cells$names), held_out = length(tested))
  names <- filled_names(names(folds) %||% character(length(folds)), length(folds), "")[tested]
  new_scheme(count_of(length(tested), "given fold"), list(plan), names)
}

listed_scheme <- function(splits, rows, argument, repeats = NULL) {
  if (all(c("train", "test") %in% names(splits)) && !is.list(splits$train)) splits <- list(splits)
  if (length(splits) == 0) fail("{.arg {argument}} is an empty list: give at least one split.")
  # From the caller's rows to the design's. Those that do not count drop out.
  to_design <- if (!is.null(rows$given)) {
    replace(rep(NA_integer_, rows$given_count), rows$given, rows$present %||% seq_len(rows$count))
  }
  plans <- lapply(seq_along(splits), function(k) {
    read_side <- function(side) {
      where <- sprintf("%s[[%d]]$%s", argument, k, side)
      chosen <- row_numbers(if (is.list(splits[[k]])) splits[[k]][[side]], rows$given_count, where)
      if (!is.null(to_design)) chosen <- to_design[chosen][!is.na(to_design[chosen])]
      if (length(chosen) == 0) {
        fail(c("{.code {where}} has no rows to {side} on.", i = "Give it rows, or drop the split."))
      }
      chosen
    }
    list(train = read_side("train"), test = read_side("test"))
  })
  names <- names(splits) %||% as.character(seq_along(splits))
  new_scheme(count_of(length(splits), "given split"), plans, names, repeats)
}

row_numbers <- function(x, rows, where) {
  if (is.null(x)) {
    fail(c("{.code {where}} is missing.", i = "Each split must be {.code list(train =, test =)}."))
  }
  if (is.logical(x) && !anyNA(x)) return(which(check_one_per_row(x, where, rows)))
  if (length(x) == 0) return(integer())
  if (are_positions(x, rows)) return(x)
  valid <- function(x) x >= 1 & x <= rows & x == round(x)
  as.integer(check_numbers(x, where, valid, paste("row numbers from 1 to", rows)))
}

# Some of an rset's rows lose its class, and are splits all the same.
is_rset <- function(x) {
  inherits(x, "rsplit") || (is.data.frame(x) && inherits(x[["splits"]][1][[1]], "rsplit"))
}

rset_scheme <- function(rset, rows, argument) {
  rlang::check_installed("rsample", "to read its splits.")
  if (inherits(rset, "rsplit")) rset <- list(splits = list(rset), id = "1")
  made_for <- nrow(rset$splits[[1]]$data)
  if (made_for != rows$given_count) {
    fail(c(
      "{.arg {argument}} was made for {count_of(made_for, 'row')}, but the data have
       {rows$given_count}.",
      i = "Make it from the same data."
    ))
  }
  splits <- lapply(rset$splits, function(split) {
    lapply(c(train = "analysis", test = "assessment"), function(side) as.integer(split, side))
  })
  repeated <- "id2" %in% names(rset)
  names(splits) <- if (repeated) paste(rset$id, rset$id2, sep = ".") else rset$id
  # The "apparent" split tests on its own training rows.
  is_real <- !vapply(splits, function(split) identical(split$train, split$test), NA)
  if (!any(is_real)) {
    fail(c("{.arg {argument}} tests only on its training rows.", i = "Hold some rows out."))
  }
  listed_scheme(splits[is_real], rows, argument, if (repeated) as_cells(rset$id[is_real])$cell)
}

# A scheme's splits as row numbers of the design, each behind a function so that only one is held.
split_makers <- function(scheme, rows) {
  present <- rows$present %||% seq_len(rows$count)
  plans <- scheme$plans
  if (scheme$kind == "loo") plans <- list(list(cell = seq_along(present), held_out = rows$count))
  unlist(lapply(plans, function(plan) {
    if (!is.null(plan$train)) return(list(function() plan))
    lapply(seq_len(plan$held_out %||% nrow(plan$ends)), function(k) {
      function() {
        if (is.null(plan$ends)) {
          return(list(train = present[plan$cell != k], test = present[plan$cell == k]))
        }
        between <- function(ends) present[plan$period >= ends[1] & plan$period <= ends[2]]
        list(train = between(plan$ends[k, 1:2]), test = between(plan$ends[k, 3:4]))
      }
    })
  }))
}
