# A variable is one column of a data frame or one expression of a formula. It becomes numbers, or
# level codes: integers with a "levels" attribute, where 0 is a level not seen in training.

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
  has_kind <- kind_of(x) == kind || (kind == "text" && names_levels(x, levels))
  if (!has_kind && !is_untyped_missing(x)) {
    fail(c(
      paste0(
        "{.field {label}} has {kind_of(x)} in {.arg newdata}, ",
        if (is_text(x)) "such as {.val {least_numeric(x)}}, ",
        "but had {kind} in training."
      ),
      i = "Convert it to the type that it had."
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

# Level names such as "4" come back as numbers from a file.
names_levels <- function(x, levels) {
  if (is.logical(x) && any(levels %in% c("FALSE", "TRUE"))) return(TRUE)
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
