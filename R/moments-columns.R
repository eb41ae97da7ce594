# Which columns a summary has. A chunk gives every level that it saw a column, and leaves the rest
# to the verb: contrasts, whether text is an ID, and which columns get powers. Its `outline` is a
# blueprint before code_terms(), and a linear map takes its sums to any later choice.

# The blueprint that the sums follow.
summarised_columns <- function(moments) {
  inputs <- rowless_inputs(code_outline(moments$outline))
  with_all_powers(inputs, moments$degree)$blueprint
}

code_outline <- function(outline, contrasts = NULL, is_left_out = overflowed(outline)) {
  if (is.null(outline$members)) return(outline)
  code_terms(outline[names(outline) != "texts"], contrasts, is_left_out)
}

same_columns <- function(a, b) identical(a$levels, b$levels) && identical(a$cells, b$cells)

# A design with the blueprint's columns and no rows.
rowless_inputs <- function(blueprint) {
  widths <- blueprint$term_widths %||% length(blueprint$names)
  blocks <- lapply(widths, function(width) matrix(0, 0, width))
  for (t in text_terms(blueprint)) {
    if (!is_pure_factor(blueprint, t)) next
    blocks[[t]] <- structure(integer(), levels = seq_len(widths[t]))
  }
  list(blueprint = blueprint, design = new_design(blocks, 0L))
}

text_terms <- function(blueprint) {
  if (!"text" %in% blueprint$kinds) return(integer())
  which(vapply(blueprint$members, function(v) "text" %in% blueprint$kinds[v], NA))
}

unite_outlines <- function(outlines, rows) {
  united <- outlines[[1]]
  for (key in names(united$texts)) {
    v <- as.integer(key)
    text <- unite_texts(lapply(outlines, function(outline) outline$texts[[key]]))
    used <- unique(unlist(lapply(outlines, function(outline) outline$levels[[v]])))
    text$overflowed <- text$overflowed || overflows(text, length(used), rows)
    united$levels[v] <- list(order_levels(as.character(used), text))
    united$texts[[key]] <- text
  }
  united <- without_overflow(united)
  for (t in which(lengths(united$cells) > 0)) {
    cells <- lapply(outlines, function(outline) combined_codes(term_basis(outline, t, united)))
    united$cells[[t]] <- sort(unique(unlist(cells)))
  }
  united
}

# Values of a term's variables, coded by the levels of `new`, with one row for each of the term's
# columns in `old`: the row that makes that column 1 and the others 0.
term_basis <- function(old, t, new) {
  members <- old$members[[t]]
  is_text <- old$kinds[members] == "text"
  sizes <- ifelse(is_text, lengths(old$levels[members]), old$widths[members])
  positions <- cell_positions(old$cells[[t]], sizes)
  lapply(seq_along(members), function(k) {
    v <- members[k]
    if (!is_text[k]) return(diag(sizes[k])[positions[, k], , drop = FALSE])
    as_codes(old$levels[[v]][positions[, k]], new$levels[[v]])
  })
}

# The new column `to` is the sum of `factor` times the old columns `from`.
new_map <- function(from, to, factor = rep(1, length(from))) {
  list(from = as.integer(from), to = as.integer(to), factor = as.double(factor))
}

join_maps <- function(maps) do.call(Map, c(list(c, new_map(NULL, NULL)), maps))

column_map <- function(old, new) {
  if (is.null(old$members)) {
    linear <- seq_len(old$matrix_width)
    return(join_maps(list(new_map(linear, linear), monomial_map(old, new))))
  }
  old_term <- match(new$members, old$members)
  old_start <- cumsum(c(0, old$term_widths))[old_term]
  new_start <- cumsum(c(0, new$term_widths))[seq_along(old_term)]
  coded <- text_terms(new)
  widths <- replace(new$term_widths, coded, 0L)
  plain <- new_map(sequence(widths, old_start + 1), sequence(widths, new_start + 1))
  join_maps(c(list(plain, monomial_map(old, new)), lapply(coded, function(t) {
    map <- block_map(term_block(new, t, term_basis(old, old_term[t], new)))
    new_map(old_start[t] + map$from, new_start[t] + map$to, map$factor)
  })))
}

# The entries of a design block, as a map from its rows to its columns.
block_map <- function(block) {
  if (is_codes(block)) return(new_map(seq_along(block), block))
  if (isS4(block)) return(do.call(new_map, unname(as.list(Matrix::summary(block)))))
  at <- which(block != 0, arr.ind = TRUE)
  new_map(at[, 1], at[, 2], block[at])
}

# Every numeric column gets its powers, because it may have more values in another chunk.
with_all_powers <- function(inputs, degree) {
  if (degree == 1) return(inputs)
  blueprint <- inputs$blueprint
  for (t in text_terms(blueprint)) {
    if (all(blueprint$kinds[blueprint$members[[t]]] == "text")) next
    fail(c(
      "Summaries cannot take {.arg degree} with {.field {term_labels(blueprint)[t]}}, whose columns
       depend on the levels in all of the data.",
      i = "Write the powers in the formula, as in {.code poly(x, 2, raw = TRUE) * group}."
    ))
  }
  inputs$varied <- which(!blueprint$is_level)
  with_degree(inputs, degree)
}

# Up to three different values of each column that has powers: enough to tell if it needs them.
first_values <- function(inputs) {
  present <- present_rows(inputs$weights) %||% TRUE
  values <- lapply(inputs$varied, function(j) {
    column <- design_columns(inputs$design, j)[present]
    early <- unique(utils::head(column, 50))
    if (length(early) >= 3) early else unique(column)
  })
  unite_values(list(values))
}

# A column with three values is marked by NA, so that a summary keeps none of them.
unite_values <- function(parts) {
  if (length(parts[[1]]) == 0) return(NULL)
  lapply(join_fields(parts), function(values) {
    values <- unique(values)
    if (anyNA(values) || length(values) > 2) NA_real_ else sort(values)
  })
}

monomial_map <- function(old, new) {
  if (is.null(new$monomials)) return(new_map(NULL, NULL))
  keys <- function(blueprint) {
    powers <- matrix(0L, nrow(blueprint$monomials$powers), length(old$monomials$columns))
    among_numeric <- cumsum(!blueprint$is_level)[blueprint$monomials$columns]
    powers[, among_numeric] <- blueprint$monomials$powers
    do.call(paste, as.data.frame(powers))
  }
  start <- function(blueprint) length(blueprint$names) - nrow(blueprint$monomials$powers)
  from <- match(keys(new), keys(old))
  new_map(start(old) + from, start(new) + seq_along(from))
}
