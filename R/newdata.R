# Builds the training columns for new rows. Returns list(design, offset, row_names).
read_newdata <- function(blueprint, newdata) {
  new <- if (is.null(blueprint$matrix_width)) {
    frame_newdata(blueprint, newdata)
  } else {
    matrix_newdata(blueprint, newdata)
  }
  new$design <- add_monomials(new$design, blueprint$monomials)
  new
}

matrix_newdata <- function(blueprint, newdata) {
  width <- blueprint$matrix_width
  if (is.null(dim(newdata)) && !is.list(newdata) && width > 1) newdata <- t(newdata) # One row.
  if (is.list(newdata)) newdata <- as.data.frame(newdata, optional = TRUE)
  given <- if (length(dim(newdata)) == 2) colnames(newdata)
  by_name <- !is.null(given) &&
    (!is.null(blueprint$given_names) || all(blueprint$names %in% given))
  if (by_name && !identical(given, blueprint$given_names)) {
    keys <- make.unique(filled_names(given, length(given), "x"))
    newdata <- select_columns(newdata, find_columns(make.unique(blueprint$names), keys))
  }
  if (NCOL(newdata) != width) {
    fail(c(
      "{.arg newdata} has {count_of(NCOL(newdata), 'column')}, but the fit has {width}.",
      i = "Without names on both sides, columns are matched by position."
    ))
  }
  blocks <- if (is.data.frame(newdata)) {
    Map(encode_new, newdata, names(newdata), "numbers", list(NULL), 1)
  } else {
    list(encode_new(newdata, "x", if (is_text(newdata)) "numbers" else kind_of(newdata), NULL, width))
  }
  list(design = new_design(unname(blocks), NROW(newdata)), row_names = own_row_names(newdata))
}

select_columns <- function(x, columns) {
  if (is.data.frame(x)) as.data.frame(x)[columns] else x[, columns, drop = FALSE]
}

find_columns <- function(wanted, available) {
  positions <- match(wanted, available)
  lacking <- wanted[is.na(positions)]
  if (length(lacking) > 0) {
    fail(c(
      "{.arg newdata} lacks {cli::qty(length(lacking))}the column{?s} {.field {lacking}}.",
      i = "It needs every column that the fit used, under the same name."
    ))
  }
  positions
}

frame_newdata <- function(blueprint, newdata) {
  used <- sort(unique(unlist(blueprint$members)))
  plain <- used[!is.na(blueprint$keys[used])]
  needs <- c(blueprint$keys[plain], blueprint$needs)
  frame <- as_new_frame(newdata, needs)
  rows <- if (is.data.frame(frame)) nrow(frame) else NROW(frame[[1]])
  positions <- find_columns(needs, make.unique(as.character(names(frame))))
  values <- vector("list", length(blueprint$labels))
  values[plain] <- .subset(frame, positions[seq_along(plain)])
  for (v in setdiff(used, plain)) values[[v]] <- compute_new(blueprint, v, frame, rows)
  ready <- vapply(values, is_plain_number, NA) & blueprint$kinds == "numbers" &
    lengths(values) == rows & blueprint$widths == 1
  for (v in used[!ready[used]]) {
    values[[v]] <- encode_new(
      check_one_per_row(values[[v]], blueprint$labels[v], rows), blueprint$labels[v],
      blueprint$kinds[v], blueprint$levels[[v]], blueprint$widths[v]
    )
  }
  offset <- sum_offsets(blueprint, frame, "newdata")
  if (!is.null(offset)) check_one_per_row(offset, "offset", rows)
  list(
    design = new_design(term_blocks(blueprint, values), rows), offset = offset,
    row_names = if (is.null(blueprint$formula)) own_row_names(frame) else attr(frame, "row.names")
  )
}

# A bare vector or matrix will do for a model of one variable.
as_new_frame <- function(newdata, needs) {
  if (is.data.frame(newdata)) return(newdata)
  if (is.atomic(newdata) && length(needs) == 1 && !needs %in% colnames(newdata)) {
    return(stats::setNames(list(newdata), needs))
  }
  as_frame(newdata, "newdata")
}

compute_new <- function(blueprint, v, frame, rows) {
  # Splines refuse to be evaluated at no points.
  if (rows == 0) return(matrix(NA, 0, blueprint$widths[v]))
  evaluate_in(blueprint$expressions[[v]], frame, environment(blueprint$formula), "newdata")
}
