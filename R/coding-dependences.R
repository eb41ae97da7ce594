# A column for every level makes columns depend on each other: a factor's add up to 1, and those of
# `g:x` add up to `x`. These dependences follow from the terms alone, whatever the data.

# Combinations of the centred columns that are 0 in every row, as the columns of a matrix.
coding_dependences <- function(blueprint) {
  if (!any(blueprint$redundant)) return(matrix(0, length(blueprint$names), 0))
  # Terms with a factor, and those that they can add up to.
  with_factor <- Filter(function(v) "text" %in% blueprint$kinds[v], blueprint$members)
  involved <- seq_along(blueprint$kinds) %in% unlist(with_factor)
  terms <- which(vapply(blueprint$members, function(v) all(involved[v]), NA))
  sums <- do.call(rbind, lapply(terms, term_margins, blueprint))
  # Two terms that add up to the same margin give a dependence. Centring makes the constant 0.
  id <- paste(sums$term, sums$margin)
  first <- id[match(sums$margin, sums$margin)]
  is_constant <- blueprint$intercept & sums$margin == ""
  later <- unique(id[id != first | is_constant])
  used <- union(later, first[match(later, id)])
  weights <- matrix(0, length(blueprint$names), length(used), dimnames = list(NULL, used))
  own <- id %in% used
  weights[cbind(sums$column, match(id, used))[own, , drop = FALSE]] <- sums$weight[own]
  at <- match(later, id)
  subtracted <- weights[, first[at], drop = FALSE] * rep(!is_constant[at], each = nrow(weights))
  unname(weights[, later, drop = FALSE] - subtracted)
}

# Every way to add up a term's columns over some of its factors. Each row gives one `column` its
# `weight` in a `margin`, which is named after what is left of each variable.
term_margins <- function(t, blueprint) {
  members <- blueprint$members[[t]]
  positions <- term_positions(blueprint, t)
  codings <- term_codings(blueprint, t)
  sums <- data.frame(term = t, column = seq_len(nrow(positions)), margin = "", weight = 1)
  for (k in order(members)) {
    position <- positions[sums$column, k]
    way <- function(name, weight = 1) {
      replace(sums, c("margin", "weight"), list(paste0(sums$margin, name), sums$weight * weight))
    }
    label <- function(kind, j) paste0(" ", members[k], kind, j)
    has_levels <- blueprint$kinds[members[k]] == "text" && is.null(codings[[k]])
    contrasts <- blueprint$codings[[members[k]]] %||% matrix(0, 0, 0)
    sums <- do.call(rbind, c(
      list(way(label(if (has_levels) "=" else "#", position))),
      if (has_levels) list(way("")),
      if (has_levels) {
        lapply(seq_len(ncol(contrasts)), function(j) way(label("#", j), contrasts[position, j]))
      }
    ))
  }
  sums$column <- sums$column + sum(blueprint$term_widths[seq_len(t - 1)])
  sums
}

# A row for each column of a term, with the level or column of each member that it stands for.
term_positions <- function(blueprint, t) {
  members <- blueprint$members[[t]]
  parts <- Map(variable_columns, members, term_codings(blueprint, t), list(blueprint))
  cell_positions(blueprint$cells[[t]], lengths(parts))
}
