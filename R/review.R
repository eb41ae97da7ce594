# Looks for what would quietly give another model than the caller had in mind.

# Leaves out the empty columns and the IDs, before their missing values can cost a row. `rows` are
# those that may count. Returns the blueprint and the values, in which text has become factors.
review_variables <- function(blueprint, values, rows, options) {
  if (options$is_chunk) return(with_values_in_use(blueprint, values)) # See stream-missing.R.
  is_left_out <- blueprint$is_optional & are_empty(values, rows)
  if (any(is_left_out)) warn_empty(blueprint$labels[is_left_out])
  for (v in which(!is_left_out & are_special(values))) {
    x <- values[[v]]
    if (!is_text(x) || NCOL(x) != 1) next
    if (!is.factor(x)) values[[v]] <- `class<-`(as_codes(x, used_levels(x, NULL)), "factor")
    counts <- level_counts(values[[v]], rows)
    levels <- levels(values[[v]])[counts > 0]
    is_left_out[v] <- review_text(is.factor(x), blueprint$labels[v], levels, sum(counts))
  }
  with_values_in_use(without_terms(blueprint, is_left_out), values)
}

with_values_in_use <- function(blueprint, values) {
  is_idle <- !is_in_use(blueprint)
  if (any(is_idle)) values[is_idle] <- list(numeric(NROW(values[[1]])))
  list(blueprint = blueprint, values = values)
}

warn_empty <- function(labels) {
  caution("{.field {labels}} {?has/have} no values, so {?it is/they are} left out.")
}

# The first row settles it for nearly every column.
are_empty <- function(values, rows) {
  is_empty <- vapply(values, is.atomic, NA)
  is_empty[is_empty] <- is.na(lapply(values[is_empty], .subset, rows[1] %||% 1L))
  has_none <- function(x) all(is.na(take_rows(x, rows %||% TRUE)))
  replace(is_empty, is_empty, vapply(values[is_empty], has_none, NA))
}

# SPSS and Stata store categories as numbers with labels.
warn_if_labelled <- function(x, label) {
  codes <- attr(x, "labels", exact = TRUE)
  if (!is.numeric(x) || length(codes) < 3) return(invisible())
  values <- unique(bare(x)[!is.na(x)])
  if (length(values) < 3 || !all(values %in% codes)) return(invisible())
  caution(c(
    "{.field {label}} has a label for each of its {length(values)} values, but counts as one
     number.",
    i = "Use {.fn haven::as_factor} for categories, or {.fn haven::zap_labels} for a number."
  ))
}

# stats::lag() changes the time that is attached to a series, and not its values.
warn_if_unshifted <- function(expression, value, response) {
  if (is.null(attr(value, "tsp")) || !"lag" %in% all.names(expression)) return(invisible())
  if (identical(as.list(expression)[2], list(response))) return(invisible()) # See below.
  caution(c(
    "{.code {variable_label(expression)}} does not move any value to another row.",
    i = lag_remedy
  ))
}

lag_remedy <- "For the previous row's value, use {.fn dplyr::lag} or {.code c(NA, head(x, -1))}."

warn_if_response_repeated <- function(inputs) {
  y <- inputs$y
  rows <- present_rows(inputs$weights)
  first <- if (is.matrix(y)) y[, 1] else y
  # The extremes rule out nearly every column, a sparse one too.
  probes <- if (is.null(rows)) {
    c(which.max(first), which.min(first))
  } else {
    rows[c(which.max(first[rows]), which.min(first[rows]))]
  }
  if (length(probes) == 0 || probes[1] == probes[2]) return(invisible())
  # A constant response would match every empty column.
  if (is.matrix(y)) y <- y[, which(y[probes[1], ] != y[probes[2], ]), drop = FALSE]
  blocks <- inputs$design$blocks
  suspects <- if (length(blocks) == 1) 1L else blocks_that_may_hold(blocks, y, probes[1])
  for (k in suspects) {
    found <- columns_among(blocks[[k]], y, probes, rows)
    if (is.null(found)) next
    column <- sum(vapply(blocks[seq_len(k - 1)], block_width, 0L), found)
    return(warn_response_repeated(inputs$blueprint$names[column]))
  }
}

warn_response_repeated <- function(name) {
  caution(c(
    "The predictor {.field {name}} equals the response, so the fit is perfect and says nothing.",
    i = if (matches(name, "\\blag[(]")) lag_remedy else "Leave it out."
  ))
}

# A data frame may have thousands of blocks, so its vectors are ruled out together, by one row.
blocks_that_may_hold <- function(blocks, y, row) {
  is_vector <- lengths(lapply(blocks, dim)) == 0
  cells <- unlist(lapply(blocks[is_vector], .subset2, row))
  which(replace(!is_vector, is_vector, cells %in% take_rows(y, row)))
}

# The first column of a block that equals a column of `y` on `rows`, or NULL.
columns_among <- function(block, y, probes, rows) {
  if (length(block) == 0 || is_codes(block)) return(NULL)
  at <- function(x, i, j = TRUE) if (is.null(dim(x))) x[i] else x[i, j]
  is_suspect <- match(at(block, probes[1]), at(y, probes[1]), 0L) > 0L
  if (!any(is_suspect)) return(NULL)
  columns <- which(is_suspect)
  for (row in c(probes[2], utils::head(rows %||% seq_len(NROW(y)), 30))) {
    if (length(columns) > 0) columns <- columns[at(block, row, columns) %in% at(y, row)]
  }
  rows <- rows %||% TRUE
  is_response <- function(j) any(colSums(cbind(at(y, rows) != at(block, rows, j))) %in% 0)
  Find(is_response, columns)
}

# Centred rows add up to 0, so with no intercept the others give away the one that is held out.
warn_if_centring_leaks <- function(inputs, rows) {
  design <- inputs$design
  if (inputs$blueprint$intercept || length(inputs$blueprint$names) < rows$count - 1) return()
  if (any(vapply(design$blocks, is_codes, NA))) return()
  present <- rows$present %||% seq_len(design$rows)
  sums <- function(x) if (isS4(x)) Matrix::colSums(x) else colSums(as.matrix(x))
  if (!is.null(rows$present)) design <- design_rows(design, present)
  size <- function(x) norm(cbind(as.vector(x)), "F")
  total <- size(unlist(lapply(design$blocks, sums)))
  if (!isTRUE(total < 0.1 * size(dense_matrix(design_rows(design, 1L))))) return()
  caution(c(
    "The columns were centred on all rows, so each row is minus the sum of the others.
     Leave-one-out then sees the row that it holds out, and its error cannot be trusted.",
    i = "Use {.code intercept = TRUE}, which centres each training set on its own."
  ))
}

# `counts` holds the missing values of each column, by name.
most_missing <- function(counts) {
  counts <- sort(counts[counts > 0], decreasing = TRUE)
  shown <- paste0(names(counts), " (", vapply(counts, big_number, ""), ")")
  toString(c(utils::head(shown, 5), if (length(shown) > 5) paste(length(shown) - 5, "more")))
}

warn_if_mostly_dropped <- function(dropped, rows, counts, can_impute = TRUE) {
  if (dropped <= rows / 2) return(invisible())
  caution(c(
    "{big_number(dropped)} of {count_of(rows, 'row')} are dropped for missing values.",
    i = if (any(counts > 0)) "They are in {most_missing(counts)}.",
    i = if (can_impute) {
      'To keep the rows that only lack a predictor, fit with {.code impute = "mean"}.'
    } else {
      "Leave out the predictors that have the most, or fill them in."
    }
  ))
}

# `values` are the predictions for the rows `new`, which come from read_newdata().
warn_if_mostly_unpredicted <- function(values, new, blueprint) {
  lost <- sum(missing_by_row(matrix(unlist(values), NROW(values))))
  if (lost <= NROW(values) / 2) return(invisible())
  count <- function(x) sum(missing_by_row(x %||% 0))
  counts <- if (is.null(new$values)) {
    by_column <- function(x) as.vector(rep(1, NROW(x)) %*% is.na(x))
    counts <- stats::setNames(unlist(lapply(new$design$blocks, by_column)), blueprint$names)
    counts[seq_len(blueprint$matrix_width)]
  } else {
    stats::setNames(vapply(new$values, count, 0), blueprint$labels)
  }
  counts <- c(counts, `the offset` = count(new$offset))
  caution(c(
    "{big_number(lost)} of {count_of(NROW(values), 'prediction')} {cli::qty(lost)}{?is/are} NA.",
    i = if (any(counts > 0)) "{.arg newdata} has missing values in {most_missing(counts)}."
  ))
}
