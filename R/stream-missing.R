# In memory, empty columns and IDs are left out before their missing values can cost a row. A table
# shows which those are only at its end, so it must then be read again without them.

# By column. Most chunks drop no row, and need not be searched.
count_missing <- function(chunk, moments) {
  vapply(chunk, function(x) if (moments$dropped > 0) sum(missing_by_row(read_column(x))) else 0, 0)
}

# Warns of the variables that are to be left out and have cost rows, and says which they are.
leave_out_costly <- function(plan, total) {
  blueprint <- plan$blueprint
  moments <- total$moments
  if (moments$dropped == 0) return(FALSE)
  missing <- total$missing[blueprint$sources]
  is_empty <- is_in_use(blueprint) & blueprint$is_optional & missing %in% total$read
  if (any(is_empty)) warn_empty(blueprint$labels[is_empty])
  if (moments$rows == 0) return(is_empty)

  outline <- moments$outline
  is_costly_id <- function(key) {
    v <- as.integer(key)
    text <- outline$texts[[key]]
    gaps <- sum(missing[v], total$missing[all.vars(outline$expressions[[v]])], na.rm = TRUE)
    is_varied <- mostly_different(length(outline$levels[[v]]), moments$rows)
    gaps > 0 && !text$is_factor && (text$overflowed || is_varied)
  }
  identifiers(outline, moments$rows, Filter(is_costly_id, names(outline$texts)))
}
