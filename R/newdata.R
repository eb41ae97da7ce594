# Builds the training columns for new rows. Returns list(design, offset, row_names), and for a
# model of variables also their `values`.
read_newdata <- function(blueprint, newdata) {
  new <- if (is.null(blueprint$matrix_width)) {
    frame_newdata(blueprint, newdata)
  } else {
    matrix_newdata(blueprint, newdata)
  }
  if (!is.null(blueprint$monomials)) new$design <- add_monomials(new$design, blueprint$monomials)
  new
}

matrix_newdata <- function(blueprint, newdata) {
  width <- blueprint$matrix_width
  if (!is.list(newdata) && !is.null(blueprint$units)) {
    newdata <- in_training_units(list(x = newdata), blueprint$units)$x
  }
  if (!is.matrix(newdata)) newdata <- vector_as_row(newdata, blueprint)
  if (is.list(newdata)) newdata <- as.data.frame(newdata, optional = TRUE)
  newdata <- match_by_name(blueprint, newdata)
  if (NCOL(newdata) != width) {
    fail(c(
      "{.arg newdata} has {count_of(NCOL(newdata), 'column')}, but the fit has {width}.",
      i = "Without names on both sides, columns are matched by position."
    ))
  }
  design <- new_design(matrix_blocks(newdata, blueprint), NROW(newdata))
  if (!is.null(blueprint$imputation)) design <- imputed_design(blueprint$imputation, design)
  list(design = design, row_names = own_row_names(newdata))
}

matrix_blocks <- function(newdata, blueprint) {
  if (is.matrix(newdata) && is_plain_number(newdata)) return(list(newdata))
  if (is.data.frame(newdata)) {
    return(unname(Map(encode_by_value, newdata, names(newdata), list(blueprint$units$x))))
  }
  if (is.character(newdata) && is.matrix(newdata)) fail_not_numbers(newdata, "newdata")
  list(encode_new(newdata, "x", "numbers", NULL, blueprint$matrix_width))
}

# To a model of a matrix with several columns, a vector is one row.
vector_as_row <- function(newdata, blueprint) {
  is_vector <- is.null(dim(newdata)) && !is.list(newdata)
  if (is_vector && isTRUE(blueprint$matrix_width > 1)) t(newdata) else newdata
}

# A matrix has no kinds of column, so dates count by value.
encode_by_value <- function(x, label, unit) {
  if (!is.null(unit)) x <- in_training_unit(x, unit, label)
  if (is_plain_column(x)) return(x)
  encode_new(x, label, if (is_text(x)) "numbers" else kind_of(x), NULL, 1)
}

match_by_name <- function(blueprint, newdata) {
  given <- if (length(dim(newdata)) == 2) colnames(newdata)
  if (is.null(given) || identical(given, blueprint$given_names)) return(newdata)
  wanted <- blueprint$names[seq_len(blueprint$matrix_width)] # Monomials come after them.
  if (is.null(blueprint$given_names) && !all(wanted %in% given)) return(newdata)
  keys <- make.unique(filled_names(given, length(given), "x"))
  select_columns(newdata, find_columns(make.unique(wanted), keys))
}

select_columns <- function(x, columns) {
  if (is.data.frame(x)) as.data.frame(x)[columns] else x[, columns, drop = FALSE]
}

find_columns <- function(wanted, available) {
  positions <- match(wanted, available)
  lacking <- unique(wanted[is.na(positions)])
  if (length(lacking) > 0) {
    fail(c(
      "{.arg newdata} lacks {cli::qty(length(lacking))}the column{?s} {.field {lacking}}.",
      i = if (length(available) > 0) "It has {.field {available}}.",
      i = "It needs every column that the fit used, under the same name."
    ))
  }
  positions
}

frame_newdata <- function(blueprint, newdata) {
  used <- sort(union(unlist(blueprint$members), which(lengths(blueprint$imputation$flagged) > 0)))
  plain <- used[!is.na(blueprint$keys[used])]
  needs <- c(blueprint$keys[plain], blueprint$needs)
  frame <- as_new_frame(newdata, unique(needs), blueprint)
  rows <- frame_rows(frame)
  check_columns_named(blueprint, frame)
  positions <- find_columns(needs, make.unique(frame_names(frame)))
  values <- vector("list", length(blueprint$labels))
  columns <- stats::setNames(.subset(frame, positions), needs)
  values[plain] <- read_columns(in_training_units(columns[seq_along(plain)], blueprint$units))
  # Any other column could hide a constant of the formula, such as the k of poly(x, k).
  sources <- in_training_units(columns[blueprint$needs], blueprint$units)
  for (v in setdiff(used, plain)) values[[v]] <- compute_new(blueprint, v, sources, rows)
  ready <- vapply(values, is_plain_column, NA) & blueprint$kinds == "numbers" &
    lengths(values) == rows & blueprint$widths == 1
  for (v in used[!ready[used]]) {
    values[[v]] <- encode_new(
      check_one_per_row(values[[v]], blueprint$labels[v], rows), blueprint$labels[v],
      blueprint$kinds[v], blueprint$levels[[v]], blueprint$widths[v]
    )
  }
  filled <- apply_imputation(blueprint$imputation, values)
  list(
    design = new_design(c(term_blocks(blueprint, filled$values), filled$flags), rows),
    offset = sum_offsets(blueprint, sources, "newdata", rows), values = filled$values,
    row_names = if (is.null(blueprint$formula)) own_row_names(frame) else attr(frame, "row.names")
  )
}

# `y ~ d$x` reads the data frame `d`, whatever the new data are.
check_columns_named <- function(blueprint, frame) {
  if (all(blueprint$needs %in% names(frame))) return(invisible())
  label <- Find(function(label) matches(label, "[$]"), blueprint$labels[is.na(blueprint$keys)])
  if (is.null(label)) return(invisible())
  fail(c(
    "The formula has {.code {label}}, which cannot be looked up in {.arg newdata}.",
    i = "Fit it with bare column names, and give their data frame as {.arg data}."
  ))
}

as_new_frame <- function(newdata, needs, blueprint) {
  if (is.data.frame(newdata)) return(newdata)
  if (!is.atomic(newdata) && !inherits(newdata, c("Matrix", "POSIXlt"))) {
    return(as_frame(newdata, "newdata"))
  }
  # A bare vector or matrix will do for a model of one variable.
  if (length(needs) == 1 && !needs %in% colnames(newdata)) {
    return(stats::setNames(list(newdata), needs))
  }
  # A formula's columns have no order that the caller could rely on.
  frame_of_matrix(newdata, if (is.null(blueprint$formula)) needs)
}

# A vector is one row. Unnamed columns get `names`, if that fits.
frame_of_matrix <- function(x, names) {
  x <- if (is.null(dim(x))) t(x) else as.matrix(x)
  if (is.null(colnames(x)) && ncol(x) == length(names)) colnames(x) <- names
  as.data.frame(x)
}

compute_new <- function(blueprint, v, sources, rows) {
  recipe <- blueprint$expressions[[v]]
  width <- blueprint$widths[v]
  sources <- data_for(v, sources[names(sources) %in% all.vars(recipe)], blueprint)
  compute <- function(data) {
    evaluate_in(recipe, data, environment(blueprint$formula), "newdata", blueprint$labels[v])
  }
  if (rows == 0 || lacks_points(recipe, sources)) return(matrix(NA, rows, width))
  # poly(a, b) takes a single value of b for its degree.
  if (rows == 1 && width > 1) return(take_rows(compute(lapply(sources, take_rows, c(1, 1))), 1))
  compute(sources)
}
