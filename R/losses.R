#' Ways to measure the error
#'
#' The `loss` of [ridge_cv()] and [ridge_assess()] says how predictions of held-out rows are scored,
#' as `type.measure` does in glmnet. It decides which penalty wins, and which error is reported. It
#' does not change how a model is fitted at a given penalty.
#'
#' | `loss` | A fold's error | For |
#' |---|---|---|
#' | `"deviance"`, the default | The mean deviance, which for numbers is `"mse"` | any |
#' | `"mse"` | The mean squared error; for classes, the Brier score | any |
#' | `"mae"` | The mean absolute error, which outliers sway less | any |
#' | `"class"` | The share of rows whose likeliest class is wrong | classes |
#' | `"auc"` | One minus the area under the ROC curve | classes |
#' | `"cor"` | One minus Pearson's correlation with the response | all but multinomial |
#'
#' Smaller is always better, which is why the last two are subtracted from one. `print()` and the
#' plots also show the area or the correlation itself. For several classes, the area is Hand and
#' Till's mean over pairs of classes, and `"mse"` and `"mae"` sum over the classes. For two classes,
#' `"mse"` is half of glmnet's.
#'
#' @section Which to tune by:
#' The default is usually best, even if you will report another. `"class"` and `"auc"` move in
#' steps, so their choice of penalty is noisier; see [ridgecv-search]. `"auc"` and `"cor"` ignore
#' the size of the predictions, so they may choose a model that is shrunk almost to a constant. It
#' ranks rows well, but its probabilities or values are of no use.
#'
#' `"auc"` and `"cor"` score a whole fold, so leave-one-out refuses them. One row has no such score,
#' and pooling the rows is biased, because leaving a row out moves the intercept away from it. Use
#' repeated K-fold, such as `folds_kfold(10, repeats = 5)`.
#'
#' @section Your own loss:
#' Give a `function(y, prediction)` that returns one loss for each row, or one number for the whole
#' fold. Leave-one-out takes only the first kind. Predictions are on the scale of the response:
#'
#' | Family | `y` | `prediction` |
#' |---|---|---|
#' | Gaussian, Poisson | numbers | numbers, or expected counts |
#' | binomial | 0 or 1 | the probability of the event |
#' | multinomial | a factor | a matrix of probabilities, with a column for each class |
#'
#' @examples
#' set.seed(1)
#' ridge_cv(mpg ~ ., mtcars, loss = "mae")
#' ridge_cv(factor(am) ~ mpg + hp, mtcars, folds = 4, loss = "auc")
#'
#' # The error as a percentage of the truth
#' percent <- function(y, prediction) 100 * abs(prediction / y - 1)
#' ridge_cv(mpg ~ ., mtcars, loss = percent)
#' @name ridgecv-losses
NULL

# The losses that `loss` can name. A new one needs only an entry here, with a `label` and one of
#   of(y, prediction)                 each row's loss
#   of_fold(y, prediction, weights)   a whole fold's score, or NaN; the loss is 1 minus that
# For a multinomial, both `y` and `prediction` have a column for each class. `families` lists those
# for which it has a meaning, and `stepped` says that it is not continuous.
named_losses <- list(
  mse = list(
    label = "mean squared error", of = function(y, prediction) row_totals((y - prediction)^2)
  ),
  mae = list(
    label = "mean absolute error", of = function(y, prediction) row_totals(abs(y - prediction))
  ),
  deviance = list(label = "mean deviance"), # See read_loss().
  class = list(
    label = "misclassification rate", families = c("binomial", "multinomial"), stepped = TRUE,
    of = function(y, prediction) {
      if (!is.matrix(y)) return(as.double(y != (prediction > 0.5)))
      1 - y[cbind(seq_len(nrow(y)), max.col(prediction, "first"))]
    }
  ),
  auc = list(
    label = "area under the ROC curve", families = c("binomial", "multinomial"), stepped = TRUE,
    of_fold = function(y, prediction, weights) {
      if (is.matrix(y)) pairwise_area(y, prediction, weights) else roc_area(y, prediction, weights)
    }
  ),
  cor = list(
    label = "correlation", families = c("gaussian", "binomial", "poisson"),
    of_fold = function(y, prediction, weights) correlation(y, prediction, weights)
  )
)

row_totals <- function(x) if (is.matrix(x)) rowSums(x) else x

# The chance that an event is ranked above a non-event, where a tie counts half.
roc_area <- function(y, prediction, weights) {
  sorted <- order(prediction)
  is_last <- c(diff(prediction[sorted]) != 0, TRUE)
  events <- cumsum((weights * y)[sorted])[is_last]
  others <- cumsum((weights * (1 - y))[sorted])[is_last]
  sum(diff(c(0, events)) * (others - diff(c(0, others)) / 2)) / (max(events) * max(others))
}

# Hand and Till (2001): the mean over the ordered pairs of classes that occur.
pairwise_area <- function(y, prediction, weights) {
  classes <- which(colSums(y) > 0)
  mean(as.double(unlist(lapply(classes, function(a) {
    lapply(setdiff(classes, a), function(b) {
      rows <- y[, a] + y[, b] > 0
      roc_area(y[rows, a], prediction[rows, a], weights[rows])
    })
  }))))
}

# A constant prediction scores 0.
correlation <- function(y, prediction, weights) {
  if (min(y) == max(y)) return(NaN)
  if (min(prediction) == max(prediction)) return(0)
  standard <- function(x) deviations(x, weights) / root_mean_square(deviations(x, weights), weights)
  weighted_mean(standard(y) * standard(prediction), weights)
}

# For a probability or an expected count.
unit_deviances <- list(
  binomial = function(y, p) -2 * (times_log(y, p) + times_log(1 - y, 1 - p)),
  multinomial = function(y, p) -2 * log(rowSums(y * p)),
  poisson = function(y, p) 2 * (times_log(y, y / p) - y + p)
)

# Returns an entry like those above, with its `name`.
read_loss <- function(loss, family = NULL) {
  if (is.function(loss)) return(list(name = "custom", of = loss))
  name <- loss %||% "deviance"
  if (!is.null(loss) && !rlang::is_string(loss, names(named_losses))) {
    fail(c(
      "{.arg loss} must be {toString(dQuote(names(named_losses), FALSE))} or a function, not
       {describe(loss)}.",
      i = if (identical(loss, "rmse")) "Use {.val mse}: it chooses the same, and prints its root."
    ))
  }
  if (is.null(family) && name == "deviance") name <- "mse"
  entry <- c(named_losses[[name]], name = name)
  own <- family$name %||% "gaussian"
  if (!is.null(entry$families) && !own %in% entry$families) {
    fail(c(
      "{.code loss = \"{name}\"} has no meaning for the {own} family.",
      i = "It needs the {.or {entry$families}} family."
    ))
  }
  if (name == "deviance") entry[["of"]] <- unit_deviances[[own]]
  entry
}

loss_label <- function(name) {
  if (name == "reml") return("minus twice the restricted log-likelihood")
  named_losses[[name]]$label %||% "mean loss"
}

# Such a loss is shown as its score, 1 minus the error.
is_score <- function(name) !is.null(named_losses[[name]]$of_fold)

# The weighted mean loss, and its standard error if wanted, for each column of predictions. A
# multinomial's have every row for the first class, then for the second. `pooled` rows come from
# leave-one-out.
score_predictions <- function(predictions, loss, inputs, se, pooled) {
  cases <- scored_cases(predictions$rows, inputs, loss$name == "custom")
  shares <- cases$weights / sum(cases$weights)
  spare_rows <- 1 / sum(shares^2 / cases$counts) - 1
  values <- predictions$values
  response <- rep(seq_along(cases$y), each = ncol(values) / length(cases$y))
  scores <- vapply(seq_along(response), function(k) {
    y <- cases$y[[response[k]]]
    prediction <- cases$shape(values[, k])
    if (!is.null(loss$of_fold)) return(c(1 - loss$of_fold(y, prediction, shares), NA))
    losses <- check_losses(loss[["of"]](y, prediction), length(shares), pooled)
    if (length(losses) < length(shares)) return(c(losses, NA))
    error <- drop(shares %*% as.vector(losses))
    c(error, if (se) column_norms(cbind(losses - error), shares) / sqrt(spare_rows) else NA)
  }, numeric(2))
  matrix(scores, 2, dimnames = list(c("error", "se"), NULL))
}

# The `y` of each response as a loss sees it, each case's `weights`, the `counts` of rows that it
# stands for, and a function to `shape` a column of predictions alike.
scored_cases <- function(rows, inputs, is_custom) {
  y <- take_rows(inputs$y, rows)
  weights <- inputs$weights[rows] %||% rep(1, length(rows))
  family <- inputs$family
  if (!is.null(inputs$trials)) {
    trials <- inputs$trials[rows]
    counts <- round(trials * c(y, 1 - y))
    case <- if (is_custom) rep(seq_along(counts), counts) else which(counts > 0)
    counts <- if (is_custom) 1 else counts[case]
    row <- (case - 1) %% length(rows) + 1
    return(list(
      y = list(as.double(case <= length(rows))), weights = (weights / trials)[row] * counts,
      counts = counts, shape = function(x) x[row]
    ))
  }
  if (identical(family$name, "multinomial")) {
    classes <- family$classes
    y <- if (is_custom) factor(classes[y + 1], classes) else class_indicators(y, family)
    shape <- function(x) matrix(x, length(rows), dimnames = list(NULL, classes))
    return(list(y = list(y), weights = weights, counts = 1, shape = shape))
  }
  y <- as.matrix(y)
  y <- lapply(seq_len(ncol(y)), function(k) y[, k])
  list(y = y, weights = weights, counts = 1, shape = identity)
}

check_losses <- function(losses, rows, pooled) {
  if (!is_plain_number(losses) || !length(losses) %in% c(1, rows)) {
    fail(c(
      "{.arg loss} must return one number for each of the {rows} rows, or one for them all, not
       {describe(losses)}.",
      i = "For example, {.code function(y, p) abs(y - p)}."
    ))
  }
  if (pooled && length(losses) < rows) fail_pooled()
  if (has_missing(losses)) {
    fail(c(
      "{.arg loss} returned {format(losses[is.na(losses)][1])}.",
      i = "It must be defined for any prediction, a negative one too."
    ))
  }
  losses
}

fail_pooled <- function() {
  fail(c(
    "Leave-one-out cannot use a {.arg loss} that scores a whole fold: one row has no such score, and
     pooling the rows is biased.",
    i = "Use repeated K-fold, such as {.code folds_kfold(10, repeats = 5)}."
  ))
}
