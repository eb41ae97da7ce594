# The columns of the data that other arguments use, and that `.` therefore leaves out.

# A value named after the column that it may be: `w`, `d$w`, `d[["w"]]` and `factor(w)` all give
# "w". A fold scheme has noted its own.
column_role <- function(expression, value) {
  if (inherits(value, "ridgecv_folds")) return(value$roles)
  if (operator_of(expression) %in% c("factor", "as.factor")) expression <- expression[[2]]
  if (operator_of(expression) %in% c("$", "[[")) expression <- expression[[3]]
  if (is.name(expression) || rlang::is_string(expression)) {
    stats::setNames(list(value), as.character(expression))
  }
}

# `given` holds the values of the `quosures`.
columns_in_roles <- function(quosures, given, formula, data) {
  exposure <- logged_column(quosures$offset, names(data))
  own <- intersect(c("weights", "offset"), names(quosures))
  quosures <- c(quosures[own], quosures$folds)
  values <- unname(c(given[own], given$folds))
  role <- function(k) column_role(rlang::quo_squash(quosures[[k]]), values[[k]])
  roles <- unlist(lapply(seq_along(values), role), recursive = FALSE)
  if ("." %in% all.vars(formula[-2])) {
    roles <- c(roles, strata_of_response(given$folds, formula, data))
  }
  if (length(roles) == 0) return(exposure)
  is_same <- function(column, value) {
    identical(read_column(column), read_column(value)) ||
      (is.factor(value) && identical(as.character(column), as.character(value)))
  }
  roles <- roles[names(roles) %in% names(data)]
  union(names(roles)[as.logical(Map(is_same, .subset(data, names(roles)), roles))], exposure)
}

# The column in `offset = log(exposure)`.
logged_column <- function(quosure, columns) {
  expression <- if (!is.null(quosure)) rlang::quo_squash(quosure)
  if (operator_of(expression) != "log") return(character())
  intersect(as.character(names(column_role(expression[[2]], NULL))), columns)
}

# Strata are predictors like any other, unless they were made from the response and would leak it.
strata_of_response <- function(schemes, formula, data) {
  strata <- lapply(unname(schemes), function(x) if (inherits(x, "ridgecv_folds")) x$strata_role)
  strata <- unlist(strata, recursive = FALSE)
  if (length(strata) == 0) return(NULL)
  y <- formula_value(formula[[2]], data, formula)
  if (is_text(y)) y <- as.integer(factor(y))
  y <- as.matrix(read_response(y, variable_label(formula[[2]])))
  is_made_from_y <- function(x) length(x) == nrow(y) && any(apply(y, 2, is_sorted_by, x))
  Filter(is_made_from_y, lapply(strata, read_column))
}

# Whether each of the `labels` has a range of `y` to itself.
is_sorted_by <- function(y, labels) {
  known <- !is.na(y) & !is.na(labels)
  y <- y[known]
  labels <- labels[known]
  group <- by_appearance(labels)
  count <- max(group, 0)
  if (count < 2) return(FALSE)
  # A label for each row has a range to itself anyway, so there the order must be that of `y`.
  if (count > length(y) / 2) {
    rising <- xtfrm(labels)
    return(!is.unsorted(y[order(rising, y)]) || !is.unsorted(y[order(-rising, y)]))
  }
  ranges <- vapply(split(y, group), range, numeric(2))
  ranges <- ranges[, order(ranges[1, ], ranges[2, ])]
  # Bins of equal size cut through ties. That does not make one class of `y` a range.
  !is.unsorted(ranges) && (length(unique(y)) > count || all(ranges[1, ] == ranges[2, ]))
}
