# Tables of numbers for print(): short, aligned, and within the console's width.

print_table <- function(table, digits, row_names = NULL, most = 12) {
  shown <- seq_len(min(nrow(table), most))
  cells <- lapply(as.data.frame(table[shown, , drop = FALSE]), format_column, digits)
  cells <- matrix(unlist(cells), length(shown), dimnames = list(NULL, colnames(table)))
  used <- sum(apply(nchar(rbind(colnames(cells), cells), "width"), 2, max) + 1)
  room <- max(20, getOption("width") - used - 1)
  rownames(cells) <- shorten(row_names[shown] %||% character(length(shown)), room)
  print(cells, quote = FALSE, right = TRUE)
  if (nrow(table) > most) cat("... and ", count_of(nrow(table) - most, "more row"), "\n", sep = "")
}

# The start of a named vector.
print_head <- function(x, digits, most = 12) {
  print(utils::head(x, most), digits = digits)
  if (length(x) > most) cat("... and", big_number(length(x) - most), "more\n")
}

# The decimal points line up, unless that would bury the larger numbers in digits.
format_column <- function(x, digits) {
  if (!is.numeric(x)) return(x)
  cells <- format(x, digits = digits, scientific = FALSE, trim = TRUE)
  if (max(nchar(cells)) > digits + 5) cells <- vapply(x, format, "", digits = digits)
  replace(cells, is.na(x) & !is.nan(x), "")
}

# Of many terms, the first few say nothing, so this shows those that move the prediction most.
print_coefficients <- function(table, per_sd, is_intercept, digits, most) {
  slopes <- !is_intercept
  if (nrow(table) == 0) return(invisible())
  if (sum(slopes) <= most) {
    cat("\nCoefficients:\n")
  } else {
    cat(sprintf("\nThe %d largest coefficients per SD, of %s:\n", most, big_number(sum(slopes))))
    table <- table[order(slopes, -abs(per_sd))[seq_len(sum(is_intercept) + most)], , drop = FALSE]
  }
  print_table(table, digits, rownames(table), most = Inf)
}
