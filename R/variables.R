# A variable is one column of a data frame or one expression of a formula. It becomes numbers, or
# level codes: integers with a "levels" attribute, where 0 is a level not seen in training.

# The levels that the rows of positive weight use.
used_levels <- function(x, present) {
  if (!is.null(present)) x <- x[present]
  if (is.factor(x)) levels(x)[tabulate(x, nlevels(x)) > 0] else sort(unique(as.vector(x)))
}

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

# Warns about a text column with a different value in most rows, and says whether to leave it out.
# A factor stays, because someone chose to make it one.
is_identifier <- function(is_factor, label, levels, rows) {
  if (!mostly_different(length(levels), rows)) return(FALSE)
  caution(c(
    paste(
      "{.field {label}} is text with {count_of(length(levels), 'different value')} in
       {count_of(rows, 'row')},",
      if (is_factor) "and each gets a column." else "so it is left out."
    ),
    i = "{likely_cause(levels, is_factor)}"
  ))
  !is_factor
}

mostly_different <- function(values, rows) values >= 8 && values > rows / 2

likely_cause <- function(levels, is_factor) {
  unreadable <- levels[!reads_as_number(levels)]
  unmarked <- gsub("[,$% ]", "", levels, useBytes = TRUE)
  if (length(unreadable) > 0 && mean(reads_as_number(unmarked)) > 0.5) {
    paste0(
      "It looks like numbers read as text, because of values such as ", describe(unreadable[1]),
      ". Convert it, or read the file with the right `dec` and `na.strings`."
    )
  } else if (length(unreadable) == 0) {
    "It looks like an ID, or numbers stored as text. Remove it, or convert it to numbers."
  } else if (is_factor) {
    "It looks like an ID, which says nothing about new rows. If so, remove it."
  } else {
    "It looks like an ID. Remove it, or make it a factor if every value should have a coefficient."
  }
}

# Checks a variable of `newdata` against what training saw, and encodes it.
encode_new <- function(x, label, kind, levels, width) {
  # Level names such as "4" come back as numbers from a file.
  names_levels <- kind == "text" && !is_text(x) && all(is.na(x) | as.character(x) %in% levels)
  if (kind_of(x) != kind && !is_untyped_missing(x) && !names_levels) {
    fail(c(
      paste0(
        "{.field {label}} has {kind_of(x)} in {.arg newdata}, ",
        if (is_text(x)) "such as {.val {as.character(x[!is.na(x)][1])}}, ",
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
