# Whether a column of text holds categories. A factor does, because someone chose to make it one.

# Says whether to leave out a column that has these `levels` in so many `rows`.
review_text <- function(is_factor, label, levels, rows) {
  if (!is_factor) check_not_misread(label, levels, rows)
  if (!mostly_different(length(levels), rows)) {
    if (!is_factor) warn_if_spelt_twice(label, levels)
    return(FALSE)
  }
  caution(c(
    paste(
      "{.field {label}} is text with {count_of(length(levels), 'different value')} in
       {count_of(rows, 'row')},",
      if (is_factor) "and each gets a column." else "so it is left out."
    ),
    i = "{likely_cause(levels, is_factor, rows)}"
  ))
  !is_factor
}

mostly_different <- function(values, rows) values >= 8 && values > rows / 2

likely_cause <- function(levels, is_factor, rows) {
  misread <- misread_text(levels, rows)
  if (!is.null(misread)) {
    paste0(
      "It looks like ", misread$kind, " that were read as text, such as ", describe(misread$value),
      ". If so, start from as.character() of it. ", misread$remedy
    )
  } else if (is_factor) {
    "It looks like an ID, which says nothing about new rows. If so, remove it."
  } else if (all(reads_as_number(levels))) {
    "It looks like an ID, or numbers stored as text. Remove it, or convert it to numbers."
  } else {
    "It looks like an ID. Remove it, or make it a factor if every value should have a coefficient."
  }
}

check_not_misread <- function(label, levels, rows) {
  misread <- misread_text(levels, rows)
  if (is.null(misread)) return(invisible())
  fail(c(
    "{.field {label}} looks like {misread$kind} that were read as text, such as
     {.val {misread$value}}.",
    i = "{misread$remedy}",
    i = "If its values are categories, say so with {.fn factor}."
  ), class = "ridgecv_misread")
}

# NULL, or the `kind` that the text stands for, a `value` that shows the trouble, and the `remedy`.
misread_text <- function(values, rows) {
  if (sum(matches(values, "[0-9]")) < max(2, length(values) / 2)) return(NULL)
  dates <- values[matches(values, date_pattern)]
  if (length(dates) > length(values) / 2) {
    remedy <- "Convert it with as.Date() or as.POSIXct(), and give them its `format`."
    return(list(kind = "dates", value = dates[1], remedy = remedy))
  }
  is_number <- reads_as_number(gsub(number_marks, "", values, perl = TRUE, useBytes = TRUE))
  numbers <- values[is_number]
  strays <- values[!is_number]
  if (!are_measurements(numbers, strays, rows)) return(NULL)
  marked <- numbers[!reads_as_number(numbers)]
  remedy <- if (length(marked) == 0) {
    paste0("Convert it with as.numeric()", if (length(strays) > 0) ", which makes that NA", ".")
  } else {
    paste(
      "Read the file with `dec = \",\"` if its commas are decimal.",
      "Remove other marks with gsub(), and then use as.numeric()."
    )
  }
  list(kind = "numbers", value = c(marked, strays, numbers)[1], remedy = remedy)
}

matches <- function(text, pattern) {
  grepl(pattern, text, ignore.case = TRUE, perl = TRUE, useBytes = TRUE)
}

# 2020-01-31, 1/31/20, 31.01.2020, 31-Jan-20 or January 31, 2020, and then perhaps a time.
date_pattern <- local({
  month <- paste0("(", paste(month.abb, collapse = "|"), ")[a-z]*[.]?")
  forms <- c(
    "(1[6-9]|2[01])\\d\\d([-/.]\\d\\d?){2}", "(\\d\\d?[-/]){2}\\d\\d(\\d\\d)?",
    "(\\d\\d?[.]){2}\\d{4}", paste0("\\d\\d?[- ]?", month, "[- ]?\\d{2,4}"),
    paste0(month, " \\d\\d?,? \\d{4}")
  )
  paste0("^\\s*(", paste(forms, collapse = "|"), ")([ T,]|$)")
})

# Commas for thousands or decimals, a unit, and the signs for per cent, dollar, euro, pound and yen.
number_marks <- ",(?=\\d{3}|\\d+\\D*$)| [a-z]{1,3}$|[%$]|\\xe2\\x82\\xac|\\xc2[\\xa3\\xa5]"

# A blank, punctuation alone, a spreadsheet's error, or a usual word for a missing value.
missing_marks <- "^\\s*([[:punct:]]*|#.*|n[./]?[ad][.]?|null|missing)\\s*$"

# Tells numbers from categories that look like them: "1", "2", "3+", doses, postcodes, tickets.
# `strays` are the column's other values.
are_measurements <- function(numbers, strays, rows) {
  count <- length(numbers)
  if (count < 2 || length(strays) > max(min(3, count), count / 10)) return(FALSE)
  is_marked <- length(strays) > 0 && all(matches(strays, missing_marks))
  if (!all(matches(numbers, "^\\s*\\d+\\s*$"))) {
    return(any(is_marked, count >= 8, matches(numbers, ",")))
  }
  is_varied <- mostly_different(count, rows)
  length(strays) > 0 && !are_postcodes(numbers, is_varied) && any(is_marked, is_varied, count >= 30)
}

are_postcodes <- function(digits, is_varied) {
  widths <- unique(nchar(digits))
  any(matches(digits, "^0\\d")) || (!is_varied && length(widths) == 1 && widths >= 5)
}

warn_if_spelt_twice <- function(label, levels) {
  levels <- levels[validEnc(levels) & Encoding(levels) != "bytes"]
  plain <- tolower(gsub("^[\\h\\v]+|[\\h\\v]+$|\\h(?=\\h)", "", levels, perl = TRUE))
  if (anyDuplicated(plain) == 0) return(invisible())
  twins <- levels[order(plain)][sort(plain) %in% plain[duplicated(plain)]]
  warn_spelt_twice(label, toString(encodeString(twins, quote = "\""), 200))
}

warn_spelt_twice <- function(label, twins) {
  caution(c(
    "{.field {label}} has values that differ only in case or spaces, and each gets a column:
     {twins}.",
    i = "Merge them: {.code tolower(trimws(x))} does for case and plain outer spaces.",
    i = "If they do differ, say so with {.fn factor}."
  ))
}
