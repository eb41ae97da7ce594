# Fills in missing predictors, in training and in new data alike. What it learns is a list of
#   means     for each variable, the weighted mean of each of its columns; NULL for text
#   flagged   for each variable, which of its columns get a 0/1 column for "was missing"
# A matrix is one variable. The columns that a formula's calls read are filled before the calls are
# made, from the blueprint's `source_means`, so that `poly(x, 2)` stays a polynomial in `x`.

read_impute <- function(impute) {
  if (identical(impute, FALSE) || is.null(impute)) return(NULL)
  if (rlang::is_string(impute, c("mean", "flag"))) return(impute)
  fail("{.arg impute} must be FALSE, {.val mean} or {.val flag}, not {describe(impute)}.")
}

learn_imputation <- function(values, weights, impute) {
  weights <- weights %||% rep(1, NROW(values[1][[1]]))
  flagged <- function(x) {
    if (impute != "flag" || is_codes(x) || !has_missing(x)) return(integer())
    which(as.vector(weights %*% is.na(x)) > 0)
  }
  list(
    means = lapply(values, function(x) if (!is_codes(x)) column_means(x, weights)),
    flagged = lapply(values, flagged)
  )
}

column_means <- function(x, weights) {
  if (is.null(dim(x))) return(known_mean(x, weights))
  means <- as.vector((weights / sum(weights)) %*% x)
  for (j in which(!is.finite(means))) means[j] <- known_mean(x[, j], weights)
  means
}

# Measured from one of the values, so that a constant column stays constant to the last digit.
known_mean <- function(x, weights) {
  known <- is.finite(x) & weights > 0
  if (!any(known)) return(0)
  x <- as.double(x[known])
  x[1] + weighted_mean(x - x[1], weights[known])
}

# Returns the filled `values`, and the blocks of their `flags`.
apply_imputation <- function(imputation, values) {
  if (is.null(imputation)) return(list(values = values))
  flag <- function(x, columns) {
    if (is.null(dim(x))) return(is.na(x))
    is_missing <- is.na(x[, columns, drop = FALSE])
    if (isS4(x)) from_matrix_package(is_missing) else is_missing
  }
  fill <- function(x, means) if (is_codes(x)) fill_codes(x) else fill_numbers(x, means)
  has_flags <- lengths(imputation$flagged) > 0
  list(
    values = Map(fill, values, imputation$means),
    flags = Map(flag, values[has_flags], imputation$flagged[has_flags])
  )
}

# For the inputs of a matrix.
with_imputed_matrix <- function(inputs, impute) {
  blueprint <- inputs$blueprint
  blueprint$imputation <- learn_imputation(inputs$design$blocks, inputs$weights, impute)
  inputs$blueprint <- with_flag_columns(blueprint, list(blueprint$names))
  inputs$design <- imputed_design(blueprint$imputation, inputs$design)
  inputs
}

imputed_design <- function(imputation, design) {
  blocks <- if (length(design$blocks) == 1) design$blocks else list(dense_matrix(design))
  filled <- apply_imputation(imputation, blocks)
  new_design(c(filled$values, filled$flags), design$rows)
}

# `names` has the names of each variable's columns.
with_flag_columns <- function(blueprint, names) {
  flagged <- unlist(Map(`[`, names, blueprint$imputation$flagged))
  with_extra_columns(blueprint, paste0(flagged, "_missing", recycle0 = TRUE))
}

fill_numbers <- function(x, means) {
  if (!has_missing(x)) return(x)
  if (isS4(x)) {
    lost <- which(is.na(x@x))
    x@x[lost] <- means[findInterval(lost - 1, x@p)]
    return(x)
  }
  values <- unclass(x)
  lost <- which(is.na(values))
  values[lost] <- means[(lost - 1) %/% NROW(x) + 1]
  `oldClass<-`(values, oldClass(x))
}

# If training had no missing value, then one is like any other level that it did not see.
fill_codes <- function(codes) {
  if (!has_missing(codes)) return(codes)
  codes <- unclass(codes)
  replace(codes, is.na(codes), match(NA, attr(codes, "levels"), 0L))
}

# For each variable, the means of the numbers that its call reads, by name. They are over the `rows`
# that have their `extras`.
learn_source_means <- function(blueprint, data, rows, extras) {
  rows <- rows %||% seq_len(NROW(extras$y))
  rows <- rows[!Reduce(`|`, lapply(extras, missing_by_row))[rows]]
  weights <- extras$weights[rows] %||% rep(1, length(rows))
  is_numbers <- function(x) {
    typeof(x) %in% c("double", "integer") && !is.factor(x) && NROW(x) == NROW(extras$y)
  }
  lapply(blueprint$expressions, function(expression) {
    if (!reads_filled(expression)) return(NULL)
    columns <- sapply(all.vars(expression), source_column, data, blueprint, simplify = FALSE)
    lapply(Filter(is_numbers, columns), function(x) column_means(take_rows(bare(x), rows), weights))
  })
}

source_column <- function(name, data, blueprint) {
  env <- environment(blueprint$formula)
  read_column(if (name %in% names(data)) data[[name]] else get0(name, env))
}

# A call that looks for missing values must see them, and one that makes levels gives them a level.
reads_filled <- function(expression) {
  own_business <- c("is.na", "complete.cases", "coalesce", "replace_na", "cut", label_makers)
  is.call(expression) && !any(all.names(expression) %in% own_business)
}

# The data as the call of the v-th variable sees them.
data_for <- function(v, data, blueprint) {
  means <- blueprint$source_means[[v]]
  if (length(means) == 0) return(data)
  data <- as.list(data)
  for (name in names(means)) {
    data[[name]] <- fill_numbers(source_column(name, data, blueprint), means[[name]])
  }
  data
}

# A column that only calls read becomes a variable in no term, so that it can be flagged.
with_source_variables <- function(blueprint, values, data) {
  in_use <- is_in_use(blueprint)
  read <- as.character(unlist(lapply(blueprint$source_means[in_use], names)))
  names <- setdiff(read, blueprint$keys[in_use])
  none <- vector("list", length(names))
  added <- list(labels = names, keys = names, is_optional = logical(length(names)))
  blueprint[names(added)] <- Map(c, blueprint[names(added)], added)
  blueprint$expressions <- c(blueprint$expressions, none)
  blueprint$written$variables <- c(blueprint$written$variables, none)
  list(blueprint = blueprint, values = c(values, lapply(names, source_column, data, blueprint)))
}
