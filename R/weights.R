# Row weights, and the statistics that use them. NULL stands for equal weights.

# Those of the rows in `kept`, rescaled to a mean of 1 over the rows that count. Equal weights are
# no weights.
read_weights <- function(weights, kept = NULL, dropped = 0) {
  if (is.null(weights)) return(NULL)
  given <- weights
  if (!is.null(kept)) weights <- weights[kept]
  limits <- c(min(weights), max(weights))
  if (has_missing(weights) || limits[1] < 0 || limits[2] == Inf) {
    if (!is.null(kept)) given[-kept] <- 0 # So that the message counts the caller's rows.
    check_not_negative(given, "weights", "Give a row the weight 0 to leave it out.")
  }
  if (limits[2] == 0) {
    fail_no_rows(c("All {.arg weights} are 0.", i = "Give some row a positive weight."), dropped)
  }
  if (limits[1] == limits[2]) return(NULL)
  weights <- weights / limits[2]
  weights * (sum(weights > 0) / sum(weights))
}

# NULL if all are.
present_rows <- function(weights) if (!is.null(weights) && min(weights) == 0) which(weights > 0)

present_among <- function(weights, rows) present_rows(weights) %||% seq_len(rows)

weighted_mean <- function(x, weights) {
  if (is.null(weights)) mean(x) else sum(weights * x) / sum(weights)
}

deviations <- function(x, weights) x - weighted_mean(x, weights)

root_mean_square <- function(x, weights) {
  column_norms(cbind(x), weights)[[1]] / sqrt(if (is.null(weights)) length(x) else sum(weights))
}

# Rows of weight 0 may hold anything.
centred_columns <- function(x, weights) {
  present <- present_rows(weights)
  counted <- if (is.null(present)) x else x[present, , drop = FALSE]
  if (!is.null(weights)) counted <- counted * weights[present %||% TRUE] # Their mean is 1.
  x - rep(colMeans(counted), each = nrow(x))
}

# LAPACK's norm rescales as it goes, so huge and tiny values survive being squared.
column_norms <- function(x, weights) {
  if (!is.null(weights)) x <- sqrt(weights[weights > 0]) * x[weights > 0, , drop = FALSE]
  vapply(seq_len(ncol(x)), function(k) norm(x[, k, drop = FALSE], "F"), 0)
}
