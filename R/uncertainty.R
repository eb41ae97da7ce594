#' Standard errors and intervals
#'
#' `confint()`, `vcov()`, `hatvalues()`, `logLik()` and `predict(interval =)` work on a ridge model
#' at one penalty. At `lambda = 0` they all equal those of [lm()] (for a factor's coefficients,
#' given the same `contrasts`). Above 0 they are a guide to how well the data determine the model,
#' and not tests of significance.
#'
#' @section What the intervals mean:
#' Ridge pulls its estimates toward 0 on purpose. An interval that allowed only for noise would
#' ignore that pull, and miss the truth too often. So the package reports Bayesian intervals, as
#' mgcv does. They read the penalty as a prior belief that the coefficients are small.
#'
#' A 95% interval holds the true value with probability 0.95 *if that belief is right*. It covers
#' about 95% on average over coefficients of the size that the penalty expects, and less for one
#' that is much larger. It also takes the penalty as given, though it may have been chosen from the
#' same data. For these reasons there are no p-values.
#'
#' `vcov(type = "sampling")` answers another question: how much the estimate would vary if the noise
#' were drawn again. It is smaller, because it leaves out the pull toward 0.
#'
#' At `lambda = 0` with dependent columns, the intervals describe the smallest of the many
#' solutions. The data alone put no limit on the coefficient of a column that others can replace, so
#' do not read those singly.
#'
#' @section Factors:
#' A factor has a column for every level, so a level's coefficient is its distance from the average
#' level, much as with [contr.sum()]. Its interval is for that distance.
#'
#' A new row may have a level that training did not see. That level is taken to be like the others,
#' so the row's interval includes their spread, with as many degrees of freedom as there are levels,
#' less one. With few levels it is therefore very wide, and with one it is `NaN`.
#'
#' @section Formulas:
#' * The covariance is `sigma^2 * solve(X'WX + n * lambda * P)`, where `P` holds the penalty of each
#'   coefficient.
#' * `sigma^2` is `RSS / (n - trace)`, where the trace is `df` plus 1 for the intercept. Intervals
#'   use the t distribution on `n - trace` degrees of freedom.
#' * `n` counts the rows of positive weight, and the weights are rescaled to a mean of 1. A
#'   prediction interval is for a row of weight 1.
#' * `logLik()` has `trace + 1` degrees of freedom, so [AIC()] and [BIC()] work. With several
#'   responses or penalties, choose one first: `AIC(logLik(fit, response = 1))`.
#'
#' For classes and counts, see [ridgecv-families]. A fit with [bounds][ridgecv-bounds] has no
#' standard errors, intervals or leverages.
#'
#' @section Kernels:
#' A kernel fit's intervals are those of the Gaussian process whose covariance is the kernel times
#' `sigma^2 / (n * lambda)`, so with [kernel_rbf()] they widen away from the data. It has no slopes,
#' and so no `vcov()` or `confint()`.
#'
#' @inheritParams predict.ridgecv_fit
#' @param object,model A result of [ridge_fit()] or [ridge_cv()].
#' @param lambda A number, or `NULL` for the fit's own penalty. For a [ridge_cv()] result, also
#'   `"min"` or `"1se"`.
#' @param response A name or a position: the response to use, if there are several.
#' @param parm A vector of names or positions of coefficients. The default is all.
#' @param type `"posterior"` or `"sampling"`.
#' @param complete A logical, for the packages that pass it. No coefficient is ever `NA`, so it has
#'   no effect.
#' @return `vcov()` and `confint()` return matrices, `hatvalues()` one leverage per row of positive
#'   weight, `sigma()` and `df.residual()` a number, and `logLik()` an object of class `logLik`.
#' @examples
#' fit <- ridge_fit(mpg ~ wt + hp + disp, mtcars, lambda = 0.1)
#' confint(fit)
#' predict(fit, mtcars[1:2, ], interval = "prediction")
#'
#' # Standard errors with the pull toward 0, and without it
#' sqrt(diag(vcov(fit)))
#' sqrt(diag(vcov(fit, type = "sampling")))
#'
#' head(hatvalues(fit))
#' AIC(fit)
#' @name uncertainty
#' @importFrom stats confint df.residual hatvalues logLik sigma vcov
NULL

#' @rdname uncertainty
#' @export
vcov.ridgecv_fit <- function(object, lambda = NULL, response = NULL, ..., type = "posterior",
                             complete = TRUE) {
  check_no_dots(...)
  sampling <- check_choice(type, "type", c("posterior", "sampling")) == "sampling"
  fit <- check_linear(fit_at(object, lambda), "{.fn vcov}")
  fit <- exact_target(fit, response, "{.fn vcov}", all_classes = TRUE)
  names <- coefficient_names(fit)
  remedy <- "Use {.fn confint} or {.fn summary}, which need only its diagonal."
  check_memory(32 * length(names)^2, "This covariance matrix", remedy)
  unit <- residual_sd(fit) / sqrt(nobs(fit))
  covariance <- if (output_count(fit) > 1) {
    multinomial_covariance(fit, sampling)
  } else {
    coefficient_covariance(posterior(fit, sampling), unit)
  }
  dimnames(covariance) <- list(names, names)
  covariance
}

#' @rdname uncertainty
#' @export
confint.ridgecv_fit <- function(object, parm = NULL, level = 0.95, lambda = NULL,
                                response = NULL, ...) {
  check_no_dots(...)
  fit <- check_linear(fit_at(object, lambda), "{.fn confint}")
  fit <- exact_target(fit, response, "{.fn confint}", all_classes = TRUE)
  limits <- as.vector(coef(fit)) + outer(standard_errors(fit), c(-1, 1) * t_quantile(fit, level))
  percent <- format(100 * (1 + c(-1, 1) * level) / 2, trim = TRUE, scientific = FALSE, digits = 3)
  dimnames(limits) <- list(coefficient_names(fit), paste(percent, "%"))
  if (is.factor(parm)) parm <- as.character(parm)
  known <- if (is.character(parm)) parm %in% rownames(limits) else abs(parm %||% 0) <= nrow(limits)
  if (!isTRUE(all(known))) fail("{.arg parm} names no coefficient: {.val {parm[!known]}}.")
  limits[parm %||% TRUE, , drop = FALSE]
}

#' @rdname uncertainty
#' @export
hatvalues.ridgecv_fit <- function(model, lambda = NULL, response = NULL, ...) {
  check_no_dots(...)
  fit <- fit_at(model, lambda)
  if (is_multinomial(fit)) fail("A multinomial row's leverage is a matrix, and not one value.")
  fit <- exact_target(fit, response, "{.fn hatvalues}")
  rows <- training_rows(fit)
  shares <- row_counts(fit) / nobs(fit)
  leverage <- shares * prediction_variances(fit, rows$design, FALSE)
  if (!is_gaussian(fit)) {
    leverage <- leverage * response_variance(training_link(fit)[, 1], fit$problem$family)
  }
  leverage <- restore_excluded(stats::setNames(leverage, rows$row_names), fit)
  # As in lm(), an excluded row has leverage 0, and a row of weight 0 is left out.
  shares <- restore_excluded(shares, fit)
  replace(leverage, is.na(shares), 0)[is.na(shares) | shares > 0]
}

#' @rdname uncertainty
#' @export
logLik.ridgecv_fit <- function(object, lambda = NULL, response = NULL, ...) {
  check_no_dots(...)
  fit <- exact_target(fit_at(object, lambda), response, "{.fn logLik}", all_classes = TRUE)
  if (!is_gaussian(fit)) return(family_log_likelihood(fit))
  n <- nobs(fit)
  weights <- fit$problem$weights %||% 1
  log_variance <- 2 * log(residual_norms(fit)) - log(n)
  log_weights <- fit$inputs$summarised$log_weights %||% sum(log(weights[weights > 0]))
  value <- (log_weights - n * (log(2 * pi) + log_variance + 1)) / 2
  structure(value, nall = n, nobs = n, df = hat_trace(fit) + 1, class = "logLik")
}

#' @rdname uncertainty
#' @export
sigma.ridgecv_fit <- function(object, lambda = NULL, response = NULL, ...) {
  check_no_dots(...)
  residual_sd(exact_target(fit_at(object, lambda), response, "{.fn sigma}", all_classes = TRUE))
}

#' @rdname uncertainty
#' @export
df.residual.ridgecv_fit <- function(object, lambda = NULL, response = NULL, ...) {
  check_no_dots(...)
  fit <- exact_target(fit_at(object, lambda), response, "{.fn df.residual}", all_classes = TRUE)
  nobs(fit) - hat_trace(fit)
}

#' @rdname uncertainty
#' @export
df.residual.ridgecv_cv <- df.residual.ridgecv_fit

#' @rdname uncertainty
#' @export
vcov.ridgecv_cv <- vcov.ridgecv_fit

#' @rdname uncertainty
#' @export
confint.ridgecv_cv <- confint.ridgecv_fit

#' @rdname uncertainty
#' @export
hatvalues.ridgecv_cv <- hatvalues.ridgecv_fit

#' @rdname uncertainty
#' @export
logLik.ridgecv_cv <- logLik.ridgecv_fit

#' @rdname uncertainty
#' @export
sigma.ridgecv_cv <- sigma.ridgecv_fit

# One target, with the exact df that `n - df` needs.
exact_target <- function(fit, response, what, all_classes = FALSE) {
  check_residual_sums(fit)
  exact_fit(one_target(fit, response, what, all_classes), cli::format_inline(what))
}

coefficient_names <- function(fit) {
  terms <- term_names(fit)
  if (output_count(fit) == 1) return(terms)
  paste0(rep(output_names(fit), each = length(terms)), ":", terms)
}

hat_trace <- function(fit) fit$df + fit$problem$intercept * predictor_count(fit)

# The difference would magnify the error of an estimated df.
residual_df <- function(fit) {
  spare <- nobs(fit) - hat_trace(fit)
  if (fit$df_estimated) return(spare + NA)
  replace(spare, spare < 1e-9, NaN)
}

# The root of each target's weighted sum of squared residuals.
residual_norms <- function(fit) {
  if (!is_slim(fit)) return(column_norms(residual_matrix(fit), fit$problem$weights))
  check_residual_sums(fit)
  sizes <- core_residual_sizes(fit$problem, fit$solution$slopes, thread_count(fit$threads))
  sqrt(nobs(fit)) * from_core(sizes)
}

# Other families have no dispersion to estimate.
residual_sd <- function(fit) {
  if (is_gaussian(fit)) residual_norms(fit) / sqrt(residual_df(fit)) else 1
}

dispersion_df <- function(fit) if (is_gaussian(fit)) residual_df(fit) else Inf

t_quantile <- function(fit, level) {
  stats::qt((1 + check_share(level, "level")) / 2, dispersion_df(fit))
}

standard_errors <- function(fit, sigma = residual_sd(fit)) {
  if (output_count(fit) == 1) return(sigma / sqrt(nobs(fit)) * coefficient_sds(posterior(fit)))
  parts <- joint_posterior(fit, FALSE)
  sds <- lapply(parts$outputs, function(own) coefficient_sds(c(own, parts$shared)))
  unlist(sds) / sqrt(nobs(fit))
}

# In units of sigma^2 / n.
prediction_variances <- function(fit, design, may_be_new, linear = posterior(fit)) {
  if (is_kernel_fit(fit)) return(kernel_variances(fit, design, may_be_new))
  row_variances(linear, design, may_be_new)
}

# Each row's `estimate`, with the `sd` and `df` of its t distribution.
predictive_distribution <- function(fit, new, with_noise) {
  linear <- if (!is_kernel_fit(fit)) posterior(fit)
  sigma <- residual_sd(fit)
  variances <- prediction_variances(fit, new$design, TRUE, linear) / nobs(fit) + with_noise
  own <- list(sd = sigma * sqrt(variances), df = dispersion_df(fit))
  total <- Reduce(add_spreads, unseen_level_spreads(fit, new, linear, sigma), own)
  c(list(estimate = predict_design(fit, new$design, new$offset)[, 1]), total)
}

# The sum of two independent errors, with Satterthwaite's (1946) degrees of freedom.
add_spreads <- function(a, b) {
  sd <- Mod(complex(real = a$sd, imaginary = b$sd)) # Squares could overflow.
  df <- 1 / ((a$sd / sd)^4 / a$df + (b$sd / sd)^4 / b$df)
  list(sd = sd, df = ifelse(b$sd == 0, a$df, df))
}

predict_interval <- function(fit, new, interval, level) {
  probability <- (1 + check_share(level, "level")) / 2
  row <- predictive_distribution(fit, new, interval == "prediction")
  half <- stats::qt(probability, row$df) * row$sd
  limits <- cbind(fit = row$estimate, lwr = row$estimate - half, upr = row$estimate + half)
  rownames(limits) <- new$row_names
  limits
}
