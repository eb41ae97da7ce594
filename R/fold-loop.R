# Runs the fold loop for one model.

new_validation <- function(scheme, loss, keep) {
  loss <- read_loss(loss)
  if (scheme$kind == "gcv" && (keep || loss$name != "mse")) {
    fail(c(
      "GCV holds out no row and estimates squared error only, so {.arg loss} and {.arg keep} have
       no meaning with it.",
      i = "Use {.code folds = \"loo\"}."
    ))
  }
  list(scheme = scheme, keep = keep, loss = loss)
}

# Vectors in the result run through the penalties for one response after another. With `refit`, it
# also has the solution on all rows at each response's best penalty.
validate_model <- function(model, request, validation, threads, refit) {
  inputs <- model$inputs
  scheme <- validation$scheme
  in_core <- !is.null(validation$loss$in_core)
  if (validation$keep || !in_core) check_prediction_memory(model, request, scheme)
  problem <- shifted_problem(model$problem, threads)
  if (!is.null(problem$shift)) inputs$offset <- problem$shift + (inputs$offset %||% 0)
  for_core <- list(
    kind = scheme$kind, plans = scheme$plans, repeats = scheme$repeats, keep = validation$keep,
    absolute = validation$loss$name == "mae", refit = refit,
    scorer = if (!in_core) {
      function(predictions, se) {
        score_predictions(add_offset(predictions, inputs$offset), validation$loss$of, inputs, se)
      }
    }
  )
  result <- from_core(
    core_cross_validate(problem, request, for_core, threads_for(problem, threads)),
    inputs, if (scheme$kind == "splits") request$exact_for else scheme$label
  )
  if (validation$loss$name == "mse") check_squares_fit(result$summaries$units, inputs$responses)
  if (result$cut_short && result$df_estimated) warn_search_cut(result$lambda)
  result$se[is.nan(result$se)] <- NA
  result$fold_errors <- if (scheme$kind == "splits") {
    `dimnames<-`(result$fold_errors, list(NULL, scheme$names))
  }
  result$held_out <- if (validation$keep) {
    stack_held_out(lapply(result$held_out, add_offset, inputs$offset), scheme, inputs)
  }
  result
}

warn_search_cut <- function(lambda) {
  caution(c(
    "The search stops at {signif(min(lambda), 3)}: iteration cannot reach 8 digits below that.",
    i = "The curve is exact as far as it goes, but a smaller penalty may do better."
  ))
}

# The core's unit for a response is 1 over its size, if that is extreme.
check_squares_fit <- function(units, responses) {
  if (all(units == 1)) return(invisible())
  beyond <- abs(log2(units[length(units) - length(responses) + seq_along(responses)])) > 508
  if (any(beyond)) {
    fail(c(
      "The response {.field {responses[beyond]}} is so large or small that its squared error is
       beyond R's numbers.",
      i = "Rescale it, or use {.code loss = \"mae\"}."
    ))
  }
}

check_prediction_memory <- function(model, request, scheme) {
  penalties <- if (request$kind == "default") 100 else length(request$values)
  check_memory(
    24 * model$problem$present * max(scheme$repeats, 1) * penalties * NCOL(model$problem$y),
    "The held-out predictions, which `keep` and a loss function need,",
    "Use fewer penalties, or {.code loss = \"mse\"} or {.val mae} without {.arg keep}."
  )
}

add_offset <- function(predictions, offset) {
  if (!is.null(offset)) predictions$values <- predictions$values + offset[predictions$rows]
  predictions
}

stack_held_out <- function(parts, scheme, inputs) {
  rows <- lapply(parts, `[[`, "rows")
  row <- unlist(rows)
  if (!is.null(inputs$kept)) row <- inputs$kept[row]
  fold <- if (scheme$kind == "loo") as.character(row) else rep(scheme$names, lengths(rows))
  sorted <- order(row)
  prediction <- do.call(rbind, lapply(parts, `[[`, "values"))
  if (is.unsorted(row)) prediction <- prediction[sorted, , drop = FALSE]
  list(row = row[sorted], fold = fold[sorted], prediction = prediction)
}
