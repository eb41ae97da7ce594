# Runs the fold loop for one model.

new_validation <- function(scheme, loss, keep, family) {
  loss <- read_loss(loss, family)
  if (scheme$kind == "loo" && !is.null(loss$of_fold)) fail_pooled()
  if (!is.null(family) && scheme$kind %in% c("gcv", "reml")) {
    fail(c(
      "{toupper(scheme$kind)} rests on squared error and a fit that is linear in the response, and
       the {family$name} family has neither.",
      i = "Use {.code folds = \"loo\"} or K-fold."
    ))
  }
  if (scheme$kind == "gcv" && (keep || loss$name != "mse")) {
    fail(c(
      "GCV holds out no row and estimates squared error only, so {.arg loss} and {.arg keep} have
       no meaning with it.",
      i = "Use {.code folds = \"loo\"}."
    ))
  }
  if (scheme$kind == "reml") check_reml_options(loss, keep)
  list(scheme = scheme, keep = keep, loss = loss)
}

# Vectors in the result run through the penalties for one response after another. With `refit`, it
# also has the solution on all rows at each response's best penalty.
validate_model <- function(model, request, validation, threads, refit) {
  inputs <- model$inputs
  problem <- model$problem
  scheme <- validation$scheme
  loss <- validation$loss
  if (!is.null(problem$bounds)) {
    check_bounded_request(problem, request)
    check_bounded_validation(model, scheme)
  }
  in_core <- is_summed_in_core(loss, scheme, inputs)
  if (validation$keep || !in_core) check_prediction_memory(model, request, scheme)
  if (!is.null(problem$target)) problem <- shifted_problem(problem, threads)
  if (!is.null(problem$shift)) inputs$offset <- problem$shift + (inputs$offset %||% 0)
  offset <- if (is.null(inputs$family)) inputs$offset # Else the core has added it.
  for_core <- list(
    kind = scheme$kind, plans = scheme$plans, repeats = scheme$repeats, names = scheme$names,
    keep = validation$keep, absolute = loss$name == "mae", stepped = !is.null(loss$stepped),
    refit = refit, groups = if (!is.null(model$groups)) group_numbers(model, request, scheme),
    scorer = if (!in_core) {
      function(predictions, se) {
        score_predictions(add_offset(predictions, offset), loss, inputs, se, scheme$kind == "loo")
      }
    }
  )
  result <- from_core(
    core_cross_validate(problem, request, for_core, thread_count(threads, problem)),
    inputs, why_exact(model, request, scheme)
  )
  if (validation$keep) {
    result$held_out <- stack_held_out(lapply(result$held_out, add_offset, offset), scheme, inputs)
  }
  reviewed_curve(result, loss, inputs)
}

# What rules out iteration, or NULL.
why_exact <- function(model, request, scheme) {
  if (!is.null(model$groups)) return("`penalty_groups`")
  if (scheme$kind == "splits") request$exact_for else scheme$label
}

# The core's standard error over rows knows nothing of trials.
is_summed_in_core <- function(loss, scheme, inputs) {
  if (is.null(inputs$family)) return(loss$name == "mse" || loss$name == "mae")
  over_rows <- scheme$kind == "loo" || scheme$count == 1
  loss$name == "deviance" && !(over_rows && !is.null(inputs$trials))
}

# Says where the curve falls short, and which rows and folds had no score.
reviewed_curve <- function(result, loss, inputs) {
  if (loss$name == "mse") check_squares_fit(result$summaries$units, inputs$responses)
  if (anyNA(result$se)) result$se[is.nan(result$se)] <- NA
  iterated <- result$df_estimated && (is.null(inputs$family) || !is.na(result$routes["iteration"]))
  if (result$cut_short && iterated) warn_search_cut(result$lambda)
  if (is.null(inputs$family) && is.null(loss$of_fold)) return(result)
  if (anyNA(result$error)) fail_unscored(inputs$family)
  unscored <- sum(is.na(result$fold_errors[1, ]))
  if (length(result$lacked) + unscored > 0) {
    warn_left_out(inputs$family$classes[result$lacked], unscored)
  }
  if (anyNA(result$fold_errors)) result$fold_errors[is.nan(result$fold_errors)] <- NA
  result
}

fail_unscored <- function(family) {
  fail(c(
    paste(
      if (is.null(family)) "A fold has no score, because its response is constant." else
        "No fold has both a fit and a score: the response does not vary in its training rows, or
         in those that it holds out."
    ),
    i = "Use fewer folds, or {.code folds_kfold(strata =)}."
  ))
}

warn_left_out <- function(lacked, folds) {
  caution(c(
    if (length(lacked) > 0) {
      "Some training sets lack the class{?es} {.val {lacked}}, whose held-out rows are left out of
       the error."
    } else {
      "Some held-out rows are left out of the error."
    },
    i = if (folds > 0) {
      "{count_of(folds, 'whole fold')} had no fit or no score, because the response did not vary."
    }
  ))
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
    24 * model$problem$present * max(scheme$repeats, 1) * penalties * output_count(model),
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
  classes <- if (identical(inputs$family$name, "multinomial")) inputs$family$classes
  prediction <- do.call(rbind, lapply(parts, function(part) {
    if (is.null(classes)) part$values else matrix(part$values, length(part$rows))
  }))
  if (is.unsorted(row)) prediction <- prediction[sorted, , drop = FALSE]
  if (!is.null(inputs$family)) prediction[is.nan(prediction)] <- NA
  if (!is.null(classes)) prediction <- by_class(prediction, classes)
  list(row = row[sorted], fold = fold[sorted], prediction = prediction)
}

by_class <- function(x, classes) {
  array(x, c(nrow(x), length(classes), ncol(x) / length(classes)), list(NULL, classes, NULL))
}
