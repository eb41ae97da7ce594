#' A penalty for each group of columns
#'
#' One penalty treats all columns as equally likely to matter. If they are of different kinds, that
#' shrinks the useful kind too much and the other too little. With `penalty_groups`, [ridge_cv()]
#' tunes one penalty for each kind.
#'
#' @section When groups help:
#' They help where the kinds differ much in how much each column matters: a few clinical variables
#' beside thousands of genes, or a few teams beside hundreds of players. On ordinary tables they
#' gain little and take longer, so they are not the default.
#'
#' Each group is one more thing chosen on the held-out rows, so the tuned error flatters the model
#' more as groups are added. It is never above the error of one shared penalty, even when the groups
#' are useless. So do not compare the two printed errors. Compare the models with [ridge_assess()],
#' which repeats the whole search inside each of its training sets.
#'
#' @section Naming the groups:
#' `penalty_groups` is one of:
#'
#' * a named list of columns or terms, such as `list(size = c("wt", "disp"))`. The rest share the
#'   group `"other"`;
#' * a vector with one label for each column;
#' * `"terms"`. Each term of several columns, such as a factor or a spline, is then a group, and the
#'   single columns share one.
#'
#' A column whose `penalty_factor` is 0 or `Inf` keeps it. Other factors multiply their group's
#' penalty.
#'
#' @section The result:
#' `print()` and `plot()` show the groups, and the result has two more fields:
#'
#' * `groups`: a data frame of each `group`, its number of tuned `columns`, and its `lambda` and
#'   `df` in the final model. A useless group may get the penalty `Inf`, which drops it. One that
#'   needs no shrinking may get 0.
#' * `penalty_factor`: one value per column. [ridge_fit()] with these and `lambda_min` gives the
#'   same model.
#'
#' `curve` scales all the groups' penalties together, and its `lambda` is that of the least
#' penalised group.
#'
#' @section Method and limits:
#' The search follows the gradient of the scheme's own error: the squared error for numbers, the
#' deviance for classes and counts, or the likelihood of [REML][ridgecv-reml]. With another `loss`,
#' that still sets the ratios between the groups, and your loss then chooses the overall penalty.
#'
#' Classes and counts need a scheme that splits the rows, such as K-fold, and not `"loo"`. Groups
#' need a direct solve (see [ridgecv-limits]), and take no `lambda`, `df`, `kernel` or bounds.
#'
#' Several responses share the ratios between the groups. These are tuned at one scale for all, on
#' the geometric mean of the responses' errors. Each response then gets its own `lambda_min`, and
#' `groups` describes the geometric mean of those.
#'
#' @examples
#' # Three columns that matter, beside 100 that do not
#' set.seed(1)
#' x <- matrix(rnorm(80 * 103), 80)
#' y <- x[, 1] + x[, 2] - x[, 3] + rnorm(80)
#' kind <- rep(c("clinical", "genes"), c(3, 100))
#' ridge_cv(x, y, folds = 5, penalty_groups = kind)
#'
#' # A fair comparison, on the same outer folds
#' outer <- rep_len(1:4, 80)
#' ridge_assess(x, y, outer, folds = 5)$error
#' ridge_assess(x, y, outer, folds = 5, penalty_groups = kind)$error
#' @name ridgecv-groups
NULL

# A tuned penalty for each group of columns. The core finds the groups' ratios, and they become
# penalty factors.

# A factor with each column's group.
read_groups <- function(groups, blueprint, kernel) {
  check_no_kernel(
    kernel, "{.arg penalty_groups} has", "Leave out one of them, or use {.arg degree}."
  )
  if (identical(groups, "terms")) {
    terms <- blueprint$term_of
    several <- unique(terms[duplicated(terms)])
    return(with_other_group(match(terms, several), several))
  }
  if (is.list(groups)) listed_groups(groups, blueprint) else labelled_groups(groups, blueprint)
}

# The columns whose `position` among the `labels` is NA share one more group.
with_other_group <- function(position, labels) {
  labels <- make.unique(c(labels, "other"))
  factor(replace(position, is.na(position), length(labels)), seq_along(labels), labels)
}

labelled_groups <- function(groups, blueprint) {
  count <- length(blueprint$names)
  is_named <- !is.null(names(groups))
  if (!is.atomic(groups) || anyNA(groups) || (!is_named && length(groups) != count)) {
    fail(c(
      "{.arg penalty_groups} must have a label for each of the {count_of(count, 'column')}, and no
       NA, but it is {describe(groups)}.",
      i = "It can also be a named list of columns or terms, or {.val terms}."
    ))
  }
  cells <- as_cells(unname(groups))
  position <- per_column(cells$cell, names(groups), blueprint, "penalty_groups", NA)
  with_other_group(position, as.character(cells$names))
}

listed_groups <- function(groups, blueprint) {
  labels <- rlang::names2(groups)
  columns <- blueprint$names
  is_valid <- function(x) is.character(x) || (is.numeric(x) && all(x %in% seq_along(columns)))
  are_named <- length(labels) > 0 && all(nzchar(labels)) && !anyDuplicated(labels)
  if (!are_named || !all(vapply(groups, is_valid, NA))) {
    fail(c(
      "A list of {.arg penalty_groups} must give each group a name of its own, and its terms or
       columns.",
      i = "Write {.code list(size = c(\"wt\", \"disp\"))}, or number the columns from 1 to
           {length(columns)}."
    ))
  }
  group <- rep(seq_along(groups), lengths(groups))
  members <- lapply(groups, function(x) if (is.numeric(x)) columns[x] else x)
  given <- as.character(unlist(members, use.names = FALSE))
  with_other_group(per_column(group, given, blueprint, "penalty_groups", NA), labels)
}

# The groups of one model's columns. Those whose factor is 0 or Inf have none.
tuned_groups <- function(groups, factors) {
  groups <- droplevels(replace(groups[seq_along(factors)], !is_tunable(factors), NA))
  if (nlevels(groups) == 0) {
    fail(c(
      "{.arg penalty_groups} has nothing to tune, because no column is penalised.",
      i = "Give some columns a {.arg penalty_factor} other than 0 and Inf."
    ))
  }
  groups
}

is_tunable <- function(factors) factors > 0 & factors < Inf

# Each column's group, for the core, which ignores that of a column that has none.
group_numbers <- function(model, request, scheme) {
  groups <- model$groups
  if (request$kind != "default") {
    fail(c(
      "{.arg {request$kind}} has no meaning with {.arg penalty_groups}, whose search sets every
       penalty.",
      i = "Leave it out, or fix the groups' ratios with {.arg penalty_factor}."
    ))
  }
  if (!is.null(model$inputs$family) && scheme$kind == "loo") {
    fail(c(
      "{.arg penalty_groups} follows the gradient of the error, and leave-one-out for classes and
       counts is an approximation that has none.",
      i = "Use K-fold, such as {.code folds = 10}."
    ))
  }
  replace(as.integer(groups), is.na(groups), 1L)
}

# validate_model(), with the `penalty_factor` that groups or REML end on.
tune_model <- function(model, request, validation, threads, refit) {
  result <- validate_model(model, request, validation, threads, refit)
  is_reml <- validation$scheme$kind == "reml"
  if (is.null(model$groups) && !is_reml) return(result)
  result$penalty_factor <- tuned_factors(model, result$group_ratios)
  if (!is_reml) return(result)
  result$error <- reml_errors(result$error, model)
  if (request$kind != "default" || !wants_infinite_factors(model, result)) return(result)
  count <- nlevels(model$groups)
  model$groups <- NULL
  model$problem$penalty_factor[is_tunable(model$problem$penalty_factor)] <- Inf
  model$problem$summaries <- result$summaries
  result <- tune_model(model, request, validation, threads, refit)
  replace(result, c("group_ratios", "group_df"), list(rep(Inf, count), numeric(count)))
}

tuned_factors <- function(model, ratios) {
  if (is.null(model$groups)) return(model$problem$penalty_factor)
  ratios <- ratios[as.integer(model$groups)]
  model$problem$penalty_factor * replace(ratios, is.na(ratios), 1)
}

# What groups and REML add to a cross-validation.
group_fields <- function(model, result, lambda) {
  fields <- list()
  if (!is.null(model$groups)) {
    ratios <- result$group_ratios
    fields$groups <- data.frame(
      group = levels(model$groups), columns = tabulate(model$groups, length(ratios)),
      lambda = replace(ratios * typical_penalty(lambda), ratios == Inf, Inf), df = result$group_df
    )
  }
  if (is.null(model$problem$kernel)) {
    fields$penalty_factor <- model$problem$penalty_factor
    names(fields$penalty_factor) <- model$inputs$blueprint$names
  }
  if (length(result$variances) > 0) fields$variances <- reml_variances(model, result)
  fields
}

# With REML's variances, if there is one response.
group_table <- function(cv) {
  groups <- cv[["groups"]]
  if (!is.null(groups) && is.vector(cv$variances)) {
    groups$variance <- unname(cv$variances[seq_len(nrow(groups))])
  }
  groups
}

typical_penalty <- function(lambda) if (length(lambda) == 1) lambda else exp(mean(log(lambda)))
