#' An honest error for a tuned model
#'
#' Use this for the error that you report, or to compare two ways of modelling the data. The least
#' error that [ridge_cv()] prints is too hopeful, because the same held-out rows both chose the
#' penalty and scored it. The gap grows when rows are few, or when more is tuned.
#'
#' `ridge_assess()` uses nested cross-validation. It sets some rows aside, runs the whole of
#' `ridge_cv()` on the rest, and scores the chosen model on the rows set aside. It repeats that for
#' each `outer` fold, so it takes about that many times as long.
#'
#' Give it the arguments that you gave `ridge_cv()`. It returns no model: the one to use is still
#' that of `ridge_cv()` on all rows. To compare two models, give both the same `outer` labels.
#'
#' @inheritParams ridge_cv
#' @param x A numeric vector, a matrix, a sparse `Matrix` or a data frame of predictors. A data
#'   frame may also be followed by a formula.
#' @param data A data frame that holds the variables of `formula`. The rows must be in memory.
#' @param outer The outer splits, in any form from [folds] except `"gcv"` and `"reml"`.
#'   `"loo"` is the literal loop.
#' @param folds The inner splits, as in [ridge_cv()]. Labels, groups and strata have one value for
#'   each row of the whole data. A list of splits has no meaning here, because the rows differ
#'   between outer training sets. Copies of a row in an outer training set stay together.
#' @param ... For a formula, the other arguments below. Anything else is an error.
#' @return A list of class `ridgecv_assessment`:
#'   * `error`, `se`: the error on the outer folds and its standard error, one for each response.
#'     They are averaged as in [ridgecv-results].
#'   * `folds`: a data frame with each outer fold's `error`, the `lambda` and other parameters
#'     chosen there, and the `inner_error` that the choice promised.
#' @examples
#' set.seed(1)
#' assessed <- ridge_assess(mpg ~ ., mtcars, outer = 5, folds = "loo")
#' assessed
#' assessed$folds
#' @export
ridge_assess <- function(x, ...) {
  if (any(...names() == "formula", na.rm = TRUE)) UseMethod("ridge_assess", ~1)
  UseMethod("ridge_assess")
}

#' @rdname ridge_assess
#' @export
ridge_assess.formula <- function(formula, data = NULL, ...) ridge_assess.default(formula, data, ...)

#' @rdname ridge_assess
#' @export
ridge_assess.default <- function(x, y = NULL, outer = 10, ..., lambda = NULL, folds = 10, df = NULL,
                                 loss = NULL, family = NULL, weights = NULL, intercept = TRUE,
                                 standardize = TRUE,
                                 penalty_factor = NULL, degree = 1, kernel = NULL, landmarks = NULL,
                                 offset = NULL, target = NULL, lower = NULL, upper = NULL,
                                 impute = FALSE, subset = NULL,
                                 na.action = NULL, # nolint: object_name_linter. As in lm().
                                 contrasts = NULL, penalty_groups = NULL, threads = NULL) {
  check_no_dots(...)
  if (inherits(x, c("ridgecv_cv", "ridgecv_fit"))) {
    fail("{.fn ridge_assess} tunes afresh, so give it the data as you would to {.fn ridge_cv}.")
  }
  request <- read_request(lambda, df)
  verb <- environment()
  inputs <- read_inputs(x, y, verb, c("outer", "folds"))
  check_nesting(inputs$folds$outer, inputs$folds$folds)
  scheme <- read_folds(inputs$folds$outer, inputs, "outer")
  scored <- read_loss(loss, inputs$family)
  if (scheme$kind == "loo" && is_score(scored$name)) fail_pooled()
  note <- paste(
    "The inner {.arg folds} split each training set that {.arg outer} leaves of the",
    paste0(count_of(inputs$given_rows, "row"), "."), absent_rows_note(inputs)
  )
  choose_within <- function(train) {
    own <- restrict_inputs(inputs, train)
    if (!is.null(own$family) && !has_fit(own)) return(NULL)
    inner <- read_folds(inputs$folds$folds, own, "folds", note)
    validation <- new_validation(inner, loss, FALSE, own$family)
    choose_model(candidate_models(own, verb), request, validation, threads)
  }
  makers <- split_makers(scheme, row_map(inputs))
  assessment <- warning_once({
    outcomes <- in_parts(length(makers), function(k) {
      split <- makers[[k]]()
      assess_split(choose_within(split$train), split$test, inputs, scored)
    })
    new_assessment(outcomes, scheme, inputs, scored)
  })
  # A likelihood promises no error.
  if (identical(inputs$folds$folds, "reml")) assessment$folds$inner_error <- NA_real_
  assessment
}

check_nesting <- function(outer, inner) {
  if (holds_out_none(outer)) {
    fail(c(
      "{.arg outer} must hold rows out, and {toupper(outer)} does not.",
      i = "Use a number or {.val loo}."
    ))
  }
  if (is_collection(inner) && !inherits(inner, "ridgecv_folds")) {
    fail(c(
      "The inner {.arg folds} cannot be fixed splits: each outer training set has other rows.",
      i = "Use a number, labels, or a scheme such as {.fn folds_kfold}."
    ))
  }
}

# Rows outside the training set get weight 0, which makes them absent without copying the data.
restrict_inputs <- function(inputs, train) {
  rows <- inputs$design$rows
  inputs["weights"] <- list(read_weights(tabulate(train, rows) * (inputs$weights %||% 1)))
  if (!identical(inputs$family$name, "multinomial")) return(inputs)
  seen <- sort(unique(inputs$y[train]))
  inputs$y <- match(inputs$y, seen) - 1
  inputs$family$classes <- inputs$family$classes[seen + 1]
  inputs
}

# NULL if there is no fit, or no row of a class that it has seen.
assess_split <- function(cv, test, inputs, loss) {
  if (is.null(cv)) return(NULL)
  family <- cv$fit$problem$family
  if (is_multinomial(cv$fit)) {
    seen <- match(family$classes, inputs$family$classes)
    is_seen <- (inputs$y[test] + 1) %in% seen
    if (!all(is_seen)) warn_left_out(unique(inputs$family$classes[inputs$y[test[!is_seen]] + 1]), 0)
    test <- test[is_seen]
    if (length(test) == 0) return(NULL)
  }
  values <- predict_design(cv$fit, design_rows(cv$fit$problem$design, test), inputs$offset[test])
  check_held_out(list(rows = test, values = values), inputs)
  values <- inverse_link(values, family)
  if (is_multinomial(cv$fit)) values <- values %*% diag(length(inputs$family$classes))[seen, ]
  list(
    rows = test, values = values, error = score_rows(test, values, loss, inputs)["error", ],
    share = mean(inputs$weights[test] %||% 1) / mean(inputs$trials[test] %||% 1),
    choice = c(list(
      inner_error = cv$curve$error[rows_at(cv, cv$lambda_min)], lambda = unname(cv$lambda_min)
    ), cv$best)
  )
}

# `values` has a column for each response or class.
score_rows <- function(rows, values, loss, inputs, pooled = FALSE) {
  values <- matrix(values, ncol = length(inputs$responses))
  score_predictions(list(rows = rows, values = values), loss, inputs, TRUE, pooled)
}

# The core has checked the training rows only.
check_held_out <- function(predictions, inputs) {
  y <- as.matrix(take_rows(inputs$y, predictions$rows))
  bad <- which(rowSums(!is.finite(cbind(predictions$values, y))) > 0)
  if (length(bad) == 0) return(invisible())
  row <- predictions$rows[bad[1]]
  values <- c(dense_matrix(design_rows(inputs$design, row)), y[bad[1], ])
  if (!all(is.finite(values))) fail_not_finite(inputs, row, which(!is.finite(values))[1])
}

new_assessment <- function(outcomes, scheme, inputs, loss) {
  is_scored <- vapply(outcomes, function(own) !is.null(own) && !anyNA(own$error), NA)
  if (!any(is_scored)) fail_unscored(inputs$family)
  if (!all(is_scored)) warn_left_out(NULL, sum(!is_scored))
  field <- function(name) lapply(outcomes[is_scored], `[[`, name)
  errors <- do.call(cbind, field("error"))
  summary <- if (scheme$kind == "loo" || scheme$count == 1) {
    values <- do.call(rbind, field("values"))
    scores <- score_rows(unlist(field("rows")), values, loss, inputs, scheme$kind == "loo")
    list(error = scores["error", ], se = replace(scores["se", ], is.nan(scores["se", ]), NA))
  } else {
    from_core(core_average_splits(errors, unlist(field("share")), scheme$repeats[is_scored]))
  }
  names <- (scheme$names %||% as.character(seq_along(outcomes)))[is_scored]
  responses <- inputs$responses
  several <- length(responses) > 1
  summary <- lapply(summary, stats::setNames, if (several) responses)
  folds <- data.frame(
    fold = rep(names, each = length(responses)),
    error = as.vector(errors), do.call(rbind, lapply(field("choice"), as.data.frame))
  )
  if (several) folds$response <- responses
  about <- list(scheme = scheme$label, loss = loss$name, format_version = format_version)
  structure(c(summary, list(folds = folds), about), class = "ridgecv_assessment")
}
