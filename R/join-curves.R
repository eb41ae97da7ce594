# The candidates' results, as one curve.

join_results <- function(results, settings, responses) {
  joined <- if (length(results) == 1) {
    curve_part(results[[1]], responses)
  } else {
    join_parts(lapply(results, curve_part, responses), settings, length(responses))
  }
  curve <- joined$curve
  attributes(curve) <- list(
    names = names(curve), class = "data.frame", row.names = c(NA, -length(curve$lambda))
  )
  joined$curve <- curve
  joined
}

curve_part <- function(result, responses) {
  count <- length(responses)
  curve <- list(
    lambda = rep(result$lambda, count), error = result$error, se = result$se,
    df = rep_len(result$df, length(result$error)), train_error = result$train_error
  )
  if (count > 1) curve$response <- rep(responses, each = length(result$lambda))
  part <- list(curve = curve, fold_errors = result$fold_errors)
  if (!is.null(result$held_out)) part$held_out <- result$held_out
  part
}

# Stacks the candidates, and brings each response's rows together.
join_parts <- function(parts, settings, responses) {
  gather <- function(...) lapply(parts, `[[`, c(...))
  sizes <- lengths(gather("curve", "lambda"))
  penalties <- rep(sizes / responses, each = responses)
  sorted <- order(rep(rep(seq_len(responses), length(sizes)), penalties))
  curve <- c(join_fields(gather("curve")), lapply(settings, rep, sizes))
  joined <- parts[[1]]
  joined$curve <- lapply(curve, `[`, sorted)
  if (!is.null(joined$fold_errors)) {
    joined$fold_errors <- do.call(rbind, gather("fold_errors"))[sorted, , drop = FALSE]
  }
  if (!is.null(joined$held_out)) {
    first <- joined$held_out$prediction
    all <- matrix(unlist(gather("held_out", "prediction")), nrow(first))
    joined$held_out$prediction <-
      if (is.matrix(first)) all[, sorted, drop = FALSE] else by_class(all, colnames(first))
  }
  joined
}

# From lists that have the same fields to one list, with each field joined end to end.
join_fields <- function(parts) do.call(Map, c(list(c), parts))
