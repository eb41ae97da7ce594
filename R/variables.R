# A variable is one column of a data frame or one expression of a formula. It becomes numbers, or
# level codes: integers with a "levels" attribute, where 0 is a level not seen in training.

# Returns the training `values` as numbers or codes, and the `blueprint` with what they are.
code_variables <- function(inputs, values, options) {
  present <- present_rows(inputs$weights)
  blueprint <- describe_variables(inputs$blueprint, values)
  for (v in two_column_logicals(blueprint)) {
    values[[v]] <- structure(factor(values[[v]], c(FALSE, TRUE)), contrasts = "contr.treatment")
    blueprint$kinds[v] <- "text"
  }
  for (v in which(!vapply(values, is_plain_column, NA))) {
    x <- values[[v]]
    label <- blueprint$labels[v]
    if (blueprint$kinds[v] != "text") {
      warn_if_labelled(x, label)
      values[[v]] <- as_numbers(x, label)
      blueprint$column_names[v] <- list(colnames(values[[v]]))
      next
    }
    if (NCOL(x) != 1) fail_not_numbers(x, label)
    blueprint$own_contrasts <- c(blueprint$own_contrasts, attached_contrasts(x, label))
    if (!is.null(options$impute)) x <- addNA(x, ifany = TRUE)
    check_text(x, label, present, inputs$kept, blueprint)
    blueprint$levels[[v]] <- used_levels(x, present)
    values[[v]] <- as_codes(x, blueprint$levels[[v]])
    if (!options$is_chunk) next
    count <- length(present %||% x)
    blueprint$texts[[as.character(v)]] <- describe_text(x, values[[v]], present, count)
  }
  list(blueprint = blueprint, values = values)
}

describe_variables <- function(blueprint, values) {
  blueprint$kinds <- rep("numbers", length(values))
  other <- which(are_special(values))
  blueprint$kinds[other] <- vapply(values[other], kind_of, "")
  blueprint$is_logical <- vapply(values, is.logical, NA)
  blueprint$is_logical[blueprint$is_logical] <- vapply(values[blueprint$is_logical], NCOL, 0L) == 1
  blueprint$levels <- blueprint$column_names <- vector("list", length(values))
  blueprint
}

# A logical counts by value, except where a formula has no other column to stand for FALSE, as in
# `y ~ 0 + flag` and `y ~ x:flag`. There it is a factor, as in lm().
two_column_logicals <- function(blueprint) {
  if (is.null(blueprint$formula) || !any(blueprint$is_logical)) return(integer())
  logicals <- which(blueprint$is_logical & blueprint$kinds != "text")
  blueprint$kinds[logicals] <- "text"
  contrasted <- unlist(full_first_factor(blueprint)$contrasted)
  intersect(logicals, unlist(blueprint$members)[!as.logical(contrasted)])
}

check_text <- function(x, label, present, kept, blueprint) {
  if (!has_missing(x)) return(invisible())
  rows <- intersect(which(is.na(x)), present %||% seq_along(x))
  if (length(rows) == 0) return(invisible())
  fail_cell(if (is.null(blueprint$formula)) "x" else "data", NA, kept[rows[1]] %||% rows[1], label)
}

# The levels that the rows of positive weight use.
used_levels <- function(x, present) {
  if (is.factor(x)) return(levels(x)[level_counts(x, present) > 0])
  sort(unique(as.vector(if (is.null(present)) x else x[present])))
}

level_counts <- function(x, present) tabulate(if (is.null(present)) x else x[present], nlevels(x))

as_codes <- function(x, levels) {
  if (is.factor(x) && identical(levels(x), levels)) return(x)
  codes <- if (is.factor(x)) {
    match_levels(levels(x), levels)[x]
  } else {
    match_levels(as.character(x), levels)
  }
  if (!is.factor(x) && !anyNA(levels) && has_missing(x)) codes[is.na(x)] <- NA
  attr(codes, "levels") <- levels
  codes
}

match_levels <- function(labels, levels) {
  codes <- match(labels, levels, nomatch = 0L)
  unseen <- which(codes == 0L)
  if (length(unseen) > 0) codes[unseen] <- match(in_digits(labels[unseen]), in_digits(levels), 0L)
  codes
}

# R labels 100000 "1e+05" if it is stored as a double, and files and databases change the storage.
in_digits <- function(labels) {
  short <- which(grepl("^-?[0-9]([.][0-9]+)?e[+][0-9]{2}$", labels, useBytes = TRUE))
  replace(labels, short, sprintf("%.0f", as.numeric(labels[short])))
}

is_codes <- function(x) !is.null(attr(x, "levels"))

# Rows of `coding` by level. An unseen level gets zeros.
expand_codes <- function(codes, coding = NULL) {
  positions <- as.integer(codes)
  if (!is.null(coding)) return(rbind(0, unname(coding))[positions + 1L, , drop = FALSE])
  out <- matrix(0, length(positions), length(attr(codes, "levels")))
  seen <- which(positions > 0)
  out[cbind(seen, positions[seen])] <- 1
  out[is.na(positions), ] <- NA
  out
}

# Checks a variable of `newdata` against what training saw, and encodes it.
encode_new <- function(x, label, kind, levels, width) {
  if (kind == "text" && is_coded_logical(x, levels)) return(codes_of_new(x == 1, label, levels))
  has_kind <- kind_of(x) == kind || (kind == "text" && names_levels(x, levels))
  if (!has_kind && !is_untyped_missing(x)) {
    fail(c(
      paste0(
        "{.field {label}} has {kind_of(x)} in {.arg newdata}, ",
        if (is_text(x)) "such as {.val {least_numeric(x)}}, ",
        "but had {kind} in training."
      ),
      i = "Convert it to the type that it had.",
      i = if (is.factor(x)) "Start from {.fn as.character}, which gives a factor's labels."
    ))
  }
  if (kind != "text") x <- as_numbers(x, label)
  if (NCOL(x) != width) {
    fail("{.field {label}} has {count_of(NCOL(x), 'column')} in {.arg newdata}, but had {width}.")
  }
  if (kind == "text") codes_of_new(x, label, levels) else x
}

# The value that most likely made a column of numbers into text.
least_numeric <- function(x) {
  text <- as.character(x[!is.na(x)])
  c(text[!reads_as_number(text)], text)[1]
}

# A logical that got a column for each value; see two_column_logicals().
is_coded_logical <- function(x, levels) {
  all(levels %in% c("FALSE", "TRUE", NA)) && is_plain_column(x) && all(x %in% c(0, 1, NA))
}

# Level names such as "4" come back as numbers from a file.
names_levels <- function(x, levels) {
  all(is.na(x) | in_digits(as.character(x)) %in% in_digits(levels))
}

codes_of_new <- function(x, label, levels) {
  codes <- as_codes(x, levels)
  if (is.factor(codes)) return(codes) # It has the very levels of training.
  unseen <- unique(as.character(x[which(unclass(codes) == 0L)]))
  if (length(unseen) > 0) {
    caution(c(
      "{.field {label}} has {cli::qty(length(unseen))}{?a level/levels} not seen in training:
       {.val {unseen}}.",
      i = "All of its columns are 0 in those rows."
    ))
  }
  codes
}
