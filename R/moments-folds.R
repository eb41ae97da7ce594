# The folds of summarised rows: labels, or a number to deal. A chunk's are as_cells() of its rows'.

chunk_folds <- function(inputs) {
  folds <- inputs$folds$folds
  if (is.null(folds)) return(NULL)
  # One number for one row is a label, and also a fold that dealing might have given it.
  if (is_number(folds) && inputs$given_rows == 1) return(list(cell = 1L, names = folds, asked = NA))
  k <- folds_to_deal(folds)
  if (is.null(k)) return(labelled_folds(folds, inputs))
  dealt_folds(k, random_seed(), 0, row_map(inputs)$count)
}

# The number of folds, if `folds` asks for plain K-fold.
folds_to_deal <- function(folds) {
  if (is_number(folds)) folds <- kfold_of(folds, "folds")
  if (!inherits(folds, "ridgecv_kfold") || folds$repeats > 1) return(NULL)
  check_fold_count(folds$k)
  if (is.null(c(folds$groups, folds$strata))) folds$k
}

random_seed <- function() sample.int(.Machine$integer.max, 1)

dealt_folds <- function(k, seed, first, count) {
  dealt <- from_core(core_deal_rows(seed, first, count, k))
  has_every_fold <- count >= 2 * k
  c(if (has_every_fold) list(cell = dealt, names = seq_len(k)) else as_cells(dealt), asked = k)
}

labelled_folds <- function(folds, inputs) {
  if (is_collection(folds) || identical(folds, "loo") || holds_out_none(folds)) fail_scheme(folds)
  as_cells(labels_of(folds, row_map(inputs), "folds"))
}

fail_scheme <- function(folds) {
  is_scheme <- inherits(folds, c("ridgecv_folds", "call"))
  fail(c(
    paste(
      "{.arg folds} cannot be", if (is_scheme) "{format(folds)}" else "{describe(folds)}",
      "here: summaries hold each row in one fold, and not the rows."
    ),
    i = "Give a number, or name a column of labels without quotes. It can keep groups together.",
    i = if (identical(folds, "loo")) "On many rows, {.val gcv} in {.fn ridge_cv} is close to it."
  ))
}

most_summarised_folds <- 10000

check_fold_count <- function(count) {
  if (count <= most_summarised_folds) return(invisible())
  fail(c(
    "{.arg folds} makes over {count_of(most_summarised_folds, 'fold')}, each with its own summary.",
    i = "Use fewer labels, such as an ID modulo 10."
  ))
}

moments_scheme <- function(folds, moments) {
  if (holds_out_none(folds)) return(named_scheme(folds))
  check_fold_supply(max(0, moments$folds_asked, na.rm = TRUE), moments$rows, "row", "folds")
  count <- length(moments$folds)
  if (identical(folds, "loo")) fail_scheme(folds)
  if (count == 0 || !(identical(folds, "own") || (is_number(folds) && folds == count))) {
    fail(c(
      "This summary has {if (count == 0) 'no folds' else count_of(count, 'fold')}, and its rows
       cannot be dealt again.",
      i = paste0(
        "Give {.arg folds} to {.fn ridge_moments}, ", if (count > 0) "leave it out here, ",
        "or use {.code folds = \"gcv\"}."
      )
    ))
  }
  cell_scheme(list(cell = seq_len(count), names = moments$folds), "folds")
}
