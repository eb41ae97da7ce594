# How a cross-validation's model does on held-out rows. Their predictions are made on demand, from
# the splits that it used.

check_has_splits <- function(object) {
  if (!inherits(object, "ridgecv_cv")) {
    fail(c(
      "{.code held_out = TRUE} needs a result of {.fn ridge_cv}, and this is a single fit.",
      i = "Give {.fn ridge_cv} this {.arg lambda}."
    ))
  }
  training_rows(object$fit)
  if (is.null(object$splits)) {
    fail(c("This result is from ridgecv 0.1.0, which kept no splits.", i = "Run it again."))
  }
  if (holds_out_none(object$splits$kind)) {
    fail(c(
      "{toupper(object$splits$kind)} holds out no row.",
      i = "Use {.code folds = \"loo\"} or K-fold."
    ))
  }
}

# Rows by targets: the mean over the splits that held a row out, or NA if none did.
held_out_matrix <- function(fit, splits) {
  if (!is_gaussian(fit)) return(held_out_means(fit, splits))
  lambda <- per_target(fit, fit$lambda)
  response <- rep_len(seq_along(fit$inputs$responses), length(lambda))
  values <- matrix(NA_real_, training_rows(fit)$design$rows, length(lambda))
  # The fold loop predicts every response at every penalty, so it gets a few penalties at a time.
  for (own in split(seq_along(lambda), (match(lambda, unique(lambda)) - 1) %/% 5)) {
    responses <- sort(unique(response[own]))
    result <- run_splits(slice_fit(fit, responses), unique(lambda[own]), splits)
    column <- match(lambda[own], result$lambda) +
      length(result$lambda) * (match(response[own], responses) - 1)
    predictions <- result$held_out$prediction[, column, drop = FALSE]
    values[, own] <- mean_by_row(predictions, result$held_out$row, nrow(values))
  }
  values
}

held_out_means <- function(fit, splits) {
  result <- suppressWarnings(run_splits(fit, fit$lambda, splits), "ridgecv_warning")
  all <- matrix(result$held_out$prediction, length(result$held_out$row))
  count <- output_count(with_all_classes(fit))
  before <- count * (match(fit$lambda, result$lambda) - 1)
  columns <- outer(fit[["class"]] %||% seq_len(count), before, "+")
  scored <- !is.na(all[, 1])
  rows <- result$held_out$row[scored]
  mean_by_row(all[scored, columns, drop = FALSE], rows, fit$problem$design$rows)
}

# NA for those of the `count` rows that have no prediction.
mean_by_row <- function(predictions, rows, count) {
  times <- tabulate(rows, count)
  means <- matrix(NA_real_, count, ncol(predictions))
  means[times > 0, ] <- rowsum(predictions, rows) / times[times > 0]
  means
}

run_splits <- function(fit, lambda, splits) {
  model <- list(inputs = training_inputs(fit), problem = fit$problem)
  model$inputs$kept <- NULL # So that rows are numbered as in the design.
  validation <- new_validation(splits, if (is_gaussian(fit)) "mae", TRUE, fit$problem$family)
  validate_model(model, read_request(lambda), validation, fit$threads, refit = FALSE)
}

# One minus each of the curve's squared errors at `rows`, over the variance of its response.
held_out_r_squared <- function(cv, rows) {
  if (cv$loss != "mse" || !is_gaussian(cv$fit)) return(NULL)
  variances <- cv$response_variances %||% response_variances(cv$fit)
  1 - cv$curve$error[rows] / replace(variances, variances == 0, NA)
}

response_variances <- function(fit) {
  if (!is_gaussian(fit)) return(NULL)
  if (!is_slim(fit)) return(response_spread(fit$inputs)$variance)
  if (!has_residual_sums(fit)) return(NA_real_)
  # The core's sums are of the response less any offset.
  has_offset <- length(fit$inputs$blueprint$offsets) + length(fit$inputs$blueprint$takes_offset) > 0
  if (has_offset) return(fit$inputs$summarised$variance %||% NA_real_)
  fit$problem$intercept <- TRUE
  (response_norms(fit) / sqrt(nobs(fit)))^2
}

# The weighted mean and population variance of each response.
response_spread <- function(inputs) {
  y <- as.matrix(inputs$y)
  centred <- centred_columns(y, inputs$weights)
  rows <- present_among(inputs$weights, nrow(y))
  list(
    mean = y[rows[1], ] - centred[rows[1], ],
    variance = (column_norms(centred, inputs$weights) / sqrt(length(rows)))^2
  )
}

# That of all the rows of several chunks. NULL unless each has its own.
pooled_spread <- function(spreads, weights) {
  if (any(lengths(spreads) == 0)) return(NULL)
  average <- function(of) Reduce(`+`, Map(`*`, lapply(spreads, of), weights / sum(weights)))
  mean <- average(function(part) part$mean)
  list(mean = mean, variance = average(function(part) part$variance + (part$mean - mean)^2))
}
