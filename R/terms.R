# A term is one variable or an interaction of several. Each becomes one block of the design.

# Finishes the inputs' blueprint, and builds their design from the `values` of its variables.
learn_terms <- function(inputs, values, options) {
  coded <- code_variables(inputs, values, options)
  blueprint <- coded$blueprint
  blueprint$widths <- vapply(coded$values, NCOL, 0L)
  if (!is.null(options$impute)) {
    blueprint$imputation <- learn_imputation(coded$values, inputs$weights, options$impute)
  }
  filled <- apply_imputation(blueprint$imputation, coded$values)
  blueprint$cells <- used_cells(blueprint, filled$values, present_rows(inputs$weights))
  if (options$is_chunk) {
    inputs$outline <- without_overflow(blueprint)
    blueprint <- code_outline(inputs$outline)
  } else {
    blueprint <- code_terms(blueprint, all_contrasts(blueprint, options$contrasts))
  }
  if (length(filled$flags) > 0) {
    names <- lapply(seq_along(values), variable_columns, NULL, blueprint)
    blueprint <- with_flag_columns(blueprint, names)
  }
  blocks <- c(term_blocks(blueprint, filled$values), filled$flags)
  replace(inputs, c("blueprint", "design"), list(blueprint, new_design(blocks, NROW(inputs$y))))
}

# For each interaction of factors, the combinations of levels that occur.
used_cells <- function(blueprint, values, present) {
  cells <- vector("list", length(blueprint$members))
  for (t in which(lengths(blueprint$members) > 1)) {
    members <- blueprint$members[[t]]
    if (any(blueprint$kinds[members] != "text")) next
    cells[[t]] <- sort(unique(combined_codes(values[members])[present %||% TRUE]))
  }
  cells
}

# A row for each of the `cells`, or for every combination, with its position in each member.
cell_positions <- function(cells, sizes) arrayInd(cells %||% seq_len(prod(sizes)), sizes)

# Settles each term's columns, and drops the terms that have a variable which `is_left_out`.
code_terms <- function(blueprint, contrasts, is_left_out = FALSE) {
  blueprint$codings <- learn_codings(blueprint, contrasts)
  name_columns(full_first_factor(without_terms(blueprint, is_left_out)))
}

# With no intercept, lm() lets the first factor keep all of its levels.
full_first_factor <- function(blueprint) {
  if (blueprint$intercept || !"text" %in% blueprint$kinds) return(blueprint)
  for (t in seq_along(blueprint$members)) {
    first <- match("text", blueprint$kinds[blueprint$members[[t]]])
    if (is.na(first)) next
    blueprint$contrasted[[t]][first] <- FALSE
    break
  }
  blueprint
}

# The contrast matrices that the variables of a term use; NULL stands for all levels, or numbers.
term_codings <- function(blueprint, t) {
  codings <- blueprint$codings[blueprint$members[[t]]]
  codings[!blueprint$contrasted[[t]]] <- list(NULL)
  codings
}

is_pure_factor <- function(blueprint, t) {
  all(blueprint$kinds[blueprint$members[[t]]] == "text", lengths(term_codings(blueprint, t)) == 0)
}

# Terms that are one numeric column, which is nearly all of them in wide data.
is_simple_term <- function(blueprint) {
  first <- vapply(blueprint$members, `[`, 0L, 1L)
  lengths(blueprint$members) == 1 & blueprint$kinds[first] != "text" & blueprint$widths[first] == 1
}

term_labels <- function(blueprint) {
  if (all(lengths(blueprint$members) == 1)) return(blueprint$labels[unlist(blueprint$members)])
  vapply(blueprint$members, function(v) paste(blueprint$labels[v], collapse = ":"), "")
}

name_columns <- function(blueprint) {
  labels <- term_labels(blueprint)
  names <- as.list(labels)
  redundant <- is_level <- as.list(logical(length(labels)))
  for (t in which(!is_simple_term(blueprint))) {
    members <- blueprint$members[[t]]
    codings <- term_codings(blueprint, t)
    parts <- Map(variable_columns, members, codings, list(blueprint))
    if (any(lengths(codings) > 0)) blueprint$cells[t] <- list(NULL)
    positions <- cell_positions(blueprint$cells[[t]], lengths(parts))
    pieces <- lapply(seq_along(parts), function(k) parts[[k]][positions[, k]])
    names[[t]] <- do.call(paste, c(pieces, sep = ":"))
    redundant[[t]] <- is_redundant(blueprint, t, positions)
    is_level[[t]] <- rep(all(blueprint$kinds[members] == "text"), nrow(positions))
  }
  blueprint$names <- as.character(unlist(names))
  blueprint$term_widths <- lengths(names)
  blueprint$term_of <- rep(labels, lengths(names))
  blueprint$redundant <- as.logical(unlist(redundant))
  blueprint$is_level <- as.logical(unlist(is_level))
  blueprint
}

# Marks the columns that we keep beyond what treatment coding needs. `positions` has a row for each
# column of the term, and its level of each member.
is_redundant <- function(blueprint, t, positions) {
  members <- blueprint$members[[t]]
  is_text <- blueprint$kinds[members] == "text"
  spare <- is_text & blueprint$contrasted[[t]] & lengths(blueprint$codings[members]) == 0
  redundant <- rowSums(positions[, spare, drop = FALSE] == 1) > 0
  # The cells of a lone `a:b` add up to the constant, which the model may already have.
  if (adds_up_to_one(t, blueprint)) {
    earlier <- vapply(seq_len(t - 1), adds_up_to_one, NA, blueprint)
    redundant[1] <- blueprint$intercept || any(earlier)
  }
  redundant
}

adds_up_to_one <- function(t, blueprint) {
  !any(blueprint$contrasted[[t]]) && all(blueprint$kinds[blueprint$members[[t]]] == "text")
}

variable_columns <- function(v, coding, blueprint) {
  label <- blueprint$labels[v]
  width <- blueprint$widths[v]
  if (!is.null(coding)) return(paste0(label, colnames(coding) %||% seq_len(ncol(coding))))
  if (blueprint$kinds[v] == "text") return(paste0(label, blueprint$levels[[v]]))
  if (width == 1) label else paste0(label, blueprint$column_names[[v]] %||% seq_len(width))
}
