#' Classes and counts
#'
#' [ridge_fit()] and [ridge_cv()] also fit logistic, multinomial and Poisson regression with a ridge
#' penalty. A factor as the response is enough for classes. For counts, or for classes coded as 0
#' and 1, give `family` as you would to [glm()].
#'
#' | `family` | Response | Notes |
#' |---|---|---|
#' | `NULL` | Any | A factor or text gives classes; numbers and logicals give `"gaussian"` |
#' | `"binomial"` | Two classes, 0/1, or `cbind(successes, failures)` | Last level is the event |
#' | `"multinomial"` | Classes | Each class has coefficients, which sum to 0 across the classes |
#' | `"poisson"` | Numbers from 0 up | Give an exposure as `offset = log(exposure)` |
#'
#' `binomial` and `binomial()` work too, with their default links. These families need their rows in
#' memory, and have no `"gcv"` or `"reml"`. `vignette("classes-and-counts", "ridgecv")` has an
#' example of each.
#'
#' @section Using the model:
#' As for `glm()`, [predict()][predict.ridgecv_fit] gives the linear predictor, such as the log
#' odds. Ask for `type = "response"` to get probabilities or expected counts, or `type = "class"`
#' for the likeliest class. `fitted()` gives probabilities or expected counts. A multinomial's
#' results have a column for each class, and the argument `response` picks one.
#'
#' `df`, `vcov()`, `logLik()` and the (Wald) intervals come from the curvature of the penalised
#' likelihood. At `lambda = 0` and without `weights`, they equal those of `glm()`. A row of several
#' trials acts as that many rows in the fit, the loss, `deviance()` and `nobs()`, but stays in one
#' fold.
#'
#' @section Cross-validation:
#' The error is the mean deviance, unless you ask for [another loss][ridgecv-losses]. Given a number
#' of `folds`, each fold gets an equal share of every class.
#'
#' `"loo"` is approximate, and comes within 2% of refitting without each row. It takes one Newton
#' step from the fit on all rows, and refits the rows for which that step is too long to trust.
#' `folds = n` is the literal loop.
#'
#' A very rare class may be absent from a training set. It then has probability 0 at every penalty,
#' so its held-out rows are left out of that fold's score, with a warning. A whole fold is left out
#' if it has no fit (one class or only zeros to train on) or no score (one class under `"auc"`).
#'
#' An exact `df` is costly here, so on large data `curve$df` is interpolated to 1%, and the result's
#' `df_estimated` is `TRUE`. On large sparse data it is a rougher estimate; see [ridgecv-limits].
#'
#' @section Separated classes:
#' When the predictors tell the classes apart perfectly, `glm()` runs off toward infinite
#' coefficients. Ridge has a finite fit at any positive penalty, and `lambda = 0` is an error. The
#' default search ends once the held-out deviance is under 0.001 of that with no predictors.
#'
#' Where only some rows are separated, such as those of one level, rounding decides the fit at
#' penalties under about 1e-10, and those are refused.
#'
#' @section The objective:
#' The deviance takes the place of the squared error in [ridgecv-penalty]:
#'
#' ```
#' sum(w * deviance(y, b + X theta)) / sum(w)  +  lambda * sum(p * (s * theta)^2)
#' ```
#'
#' For these families, `lambda` equals glmnet's. Every fit, in each fold too, is solved by Newton's
#' method to 8 digits.
#' @examples
#' set.seed(1)
#' cv <- ridge_cv(Species ~ ., iris)
#' cv
#' predict(cv, iris[c(1, 51, 101), ], type = "response")
#'
#' fit <- ridge_fit(breaks ~ wool + tension, warpbreaks, lambda = 0.1, family = "poisson")
#' summary(fit)
#' @name ridgecv-families
NULL

# The inputs of a model for classes or counts have a `family`: its `name`, the `classes` that occur,
# and the response's `levels`. Their `y` is the share of successes, the class from 0, or the count.

family_links <- c(gaussian = "identity", binomial = "logit", multinomial = "", poisson = "log")

# Returns the family's name, or NULL if the response is to decide.
read_family <- function(family) {
  if (is.null(family)) return(NULL)
  if (is.function(family)) family <- tryCatch(family(), error = function(error) family)
  name <- if (inherits(family, "family")) family$family else family
  check_choice(name, "family", names(family_links))
  if (inherits(family, "family") && family$link != family_links[[name]]) {
    fail(c(
      "The {name} family has only the {family_links[[name]]} link here, not {.val {family$link}}.",
      i = "Use {.code family = \"{name}\"}."
    ))
  }
  name
}

# Settles the family, once the rows are known.
with_family <- function(inputs, name) {
  y <- inputs$y
  if (!inherits(y, "factor") && (is.null(name) || name == "gaussian")) return(inputs)
  if (NCOL(y) == 2 && name == "binomial") return(with_trials(inputs))
  if (NCOL(y) > 1) {
    fail(c(
      "The {name} family takes one response, and there are {NCOL(y)}.",
      i = "Fit them one at a time."
    ))
  }
  inputs$y <- if (is.factor(y)) y else as.vector(y)
  if (identical(name, "poisson")) {
    check_response(inputs, y >= 0 & y < Inf, "counts from 0 up")
    inputs$y <- as.double(y)
    inputs$family <- list(name = name)
  } else {
    inputs <- with_classes(inputs, name)
  }
  check_has_fit(inputs)
}

with_classes <- function(inputs, name) {
  y <- inputs$y
  if (is.numeric(y) && name == "binomial") {
    check_response(inputs, y %in% 0:1, "0 or 1", "Use {.fn factor} for other codes, or
                                                  {.code cbind(successes, failures)} for shares.")
    y <- factor(y, 0:1)
  }
  check_response(inputs, !is.na(y), "a class")
  if (!is.factor(y)) y <- read_classes(y, inputs$responses, name)
  classes <- used_levels(y, present_rows(inputs$weights))
  name <- name %||% if (length(classes) > 2) "multinomial" else "binomial"
  if (name == "binomial" && length(classes) > 2) {
    fail(c(
      "The response {.field {inputs$responses}} has {length(classes)} classes, and the binomial
       family takes two.",
      i = "Use {.code family = \"multinomial\"}."
    ))
  }
  inputs$y <- match(levels(y), classes)[y] - 1
  inputs$family <- list(name = name, classes = classes, levels = levels(y), ordered = is.ordered(y))
  inputs
}

# A row's weight counts its trials.
with_trials <- function(inputs) {
  y <- inputs$y
  check_response(inputs, y >= 0 & y < Inf & y == round(y), "whole numbers from 0 up")
  trials <- as.double(rowSums(y))
  if (!is.null(inputs$weights)) trials[inputs$weights == 0] <- 0
  if (all(trials == 0)) fail("The response has no trials: its successes and failures are all 0.")
  inputs["weights"] <- list(read_weights((inputs$weights %||% 1) * trials))
  inputs$y <- as.vector(y[, 1] / trials)
  inputs$trials <- trials
  inputs$responses <- inputs$responses[1]
  classes <- c("failure", "success")
  inputs$family <- list(name = "binomial", classes = classes, levels = classes, ordered = FALSE)
  check_has_fit(inputs)
}

# `valid` has an entry for each value of the response.
check_response <- function(inputs, valid, rule, remedy = "Correct that row, or remove it.") {
  if (isTRUE(all(valid))) return(invisible())
  bad <- which(!valid %in% TRUE & (inputs$weights %||% 1) > 0)[1]
  if (is.na(bad)) return(invisible())
  row <- (bad - 1) %% NROW(inputs$y) + 1
  if (!is.null(inputs$kept)) row <- inputs$kept[row]
  fail(c(
    paste0(
      "The response {.field {inputs$responses[1]}} must be {rule}, but has {format(inputs$y[bad])}
       in row ", row_label(row), "."
    ),
    i = if (is.na(inputs$y[bad])) "Remove that row, or give it a weight of 0." else remedy
  ))
}

has_fit <- function(inputs) {
  y <- inputs$y[present_rows(inputs$weights) %||% TRUE]
  switch(inputs$family$name,
    poisson = max(y) > 0, binomial = max(y) > 0 && min(y) < 1, multinomial = min(y) < max(y)
  )
}

check_has_fit <- function(inputs) {
  if (has_fit(inputs)) return(inputs)
  fail(c(
    "The response {.field {inputs$responses}} has only
     {if (inputs$family$name == 'poisson') 'zeros' else 'one class'}, so no fit is finite.",
    i = "Give rows in which it varies."
  ))
}

# The core's part of the problem.
with_likelihood <- function(problem, inputs) {
  if (!is.null(inputs$offset)) check_not_multinomial(inputs$family, "An offset")
  problem$y <- inputs$y
  problem$family <- inputs$family
  problem$offset <- if (!is.null(inputs$offset)) as.double(inputs$offset)
  problem$trials <- inputs$trials
  if (!is.null(inputs$trials)) problem$observations <- sum(inputs$trials[inputs$trials > 0])
  problem
}

check_not_multinomial <- function(family, what) {
  if (!identical(family$name, "multinomial")) return(invisible())
  fail(c(
    paste(what, "has no meaning for the multinomial family: shared by every class, it cancels."),
    i = "Leave it out."
  ))
}

family_name <- function(fit) .subset2(fit, "problem")$family$name %||% "gaussian"

is_gaussian <- function(fit) is.null(.subset2(fit, "problem")$family)

is_multinomial <- function(fit) family_name(fit) == "multinomial"

# The linear predictors that are free to vary, for each response.
predictor_count <- function(fit) max(length(fit$problem$family$classes) - 1, 1)

# From linear predictors to probabilities or counts. A multinomial has a column for each class at
# the first penalty, then at the second.
inverse_link <- function(eta, family) {
  switch(family$name %||% "gaussian",
    gaussian = eta, binomial = replace(eta, TRUE, stats::plogis(eta)), poisson = exp(eta),
    multinomial = by_penalty(eta, family, function(own) {
      odds <- exp(own - own[cbind(seq_len(nrow(own)), max.col(own, "first"))])
      odds / rowSums(odds)
    })
  )
}

by_penalty <- function(eta, family, f) {
  penalty <- (seq_len(ncol(eta)) - 1) %/% length(family$classes)
  do.call(cbind, lapply(unique(penalty), function(l) f(eta[, penalty == l, drop = FALSE])))
}

# Codes from 0, as a factor with the response's own levels.
as_classes <- function(codes, family) {
  factor(family$classes[codes + 1], family$levels, ordered = family$ordered)
}

# The training response in the form that the verbs take.
observed_response <- function(inputs) {
  if (!is.null(inputs$trials)) return(round(inputs$trials * cbind(inputs$y, 1 - inputs$y)))
  if (is.null(inputs$family$classes)) inputs$y else as_classes(inputs$y, inputs$family)
}
