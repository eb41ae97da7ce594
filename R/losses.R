# The losses that `loss` can name. A new one needs only an entry here: the core sums the two that
# are marked `in_core`, and returns the held-out predictions for any other.
named_losses <- list(
  mse = list(
    label = "mean squared error", of = function(y, prediction) (y - prediction)^2, in_core = TRUE
  ),
  mae = list(
    label = "mean absolute error", of = function(y, prediction) abs(y - prediction), in_core = TRUE
  )
)

# Returns an entry like those above, with its `name`.
read_loss <- function(loss) {
  if (is.function(loss)) return(list(name = "custom", of = loss))
  if (is.character(loss) && length(loss) == 1 && loss %in% names(named_losses)) {
    return(c(named_losses[[loss]], name = loss))
  }
  fail(c(
    "{.arg loss} must be {toString(dQuote(names(named_losses), FALSE))} or a function, not
     {describe(loss)}.",
    i = if (identical(loss, "rmse")) "Use {.val mse}: it chooses the same, and prints its root."
  ))
}

loss_label <- function(name) named_losses[[name]]$label %||% "mean loss"

# The weighted mean loss, and its standard error if wanted, for each column of predictions.
score_predictions <- function(predictions, loss, inputs, se = TRUE) {
  y <- as.matrix(take_rows(inputs$y, predictions$rows))
  responses <- lapply(seq_len(ncol(y)), function(k) y[, k])
  shares <- inputs$weights[predictions$rows] %||% rep(1, nrow(y))
  shares <- shares / sum(shares)
  spare_rows <- 1 / sum(shares^2) - 1
  values <- predictions$values
  response <- rep(seq_along(responses), each = ncol(values) / ncol(y))
  scores <- vapply(seq_along(response), function(k) {
    losses <- check_losses(loss(responses[[response[k]]], values[, k]), length(shares))
    error <- drop(shares %*% as.vector(losses))
    c(error, if (se) column_norms(cbind(losses - error), shares) / sqrt(spare_rows) else NA)
  }, numeric(2))
  matrix(scores, 2, dimnames = list(c("error", "se"), NULL))
}

check_losses <- function(losses, rows) {
  if (!is_plain_number(losses) || length(losses) != rows) {
    fail(c(
      "{.arg loss} must return one number for each of the {rows} rows, not {describe(losses)}.",
      i = "Return each row's loss, not their mean: {.code function(y, p) abs(y - p)}."
    ))
  }
  if (has_missing(losses)) {
    fail(c(
      "{.arg loss} returned {format(losses[is.na(losses)][1])}.",
      i = "It must be defined for any prediction, a negative one too."
    ))
  }
  losses
}
