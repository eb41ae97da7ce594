# What the methods do differently for classes and counts.

# As predict_design(), on the scale of the response.
predicted_means <- function(fit, design, offset = NULL) {
  all <- with_all_classes(fit)
  means <- inverse_link(predict_design(all, design, offset), fit$problem$family)
  if (is.null(fit[["class"]])) return(means)
  means[, seq_len(output_count(all)) == fit[["class"]], drop = FALSE]
}

# A factor for one penalty, and else a data frame with one for each.
predicted_classes <- function(fit, new) {
  family <- fit$problem$family
  eta <- predict_design(fit, new$design, new$offset)
  if (is_multinomial(fit)) {
    codes <- by_penalty(eta, family, function(own) max.col(own, "first") - 1)
  } else {
    codes <- eta > 0
  }
  classes <- lapply(seq_len(ncol(codes)), function(l) as_classes(codes[, l], family))
  if (length(classes) == 1) return(stats::setNames(classes[[1]], new$row_names))
  table <- list2DF(stats::setNames(classes, signif(fit$lambda, 4)))
  if (!anyDuplicated(new$row_names)) row.names(table) <- new$row_names
  table
}

# Rows by all of the response's levels, as other packages want them.
level_probabilities <- function(probabilities, fit) {
  family <- fit$problem$family
  if (!is_multinomial(fit)) probabilities <- cbind(1 - probabilities, probabilities)
  all <- unname(probabilities) %*% outer(family$classes, family$levels, "==")
  `colnames<-`(all, family$levels)
}

check_has_classes <- function(fit, what) {
  if (!is.null(fit$problem$family$classes)) return(invisible())
  fail(c(
    paste(what, "needs a model of classes, and this one is {family_name(fit)}."),
    i = "Give the response as a factor, or use {.code family = \"binomial\"}."
  ))
}

training_link <- function(fit) {
  rows <- training_rows(fit)
  predict_design(fit, rows$design, rows$offset)
}

# Rows by penalties. Probabilities can round to 0 or 1, so this starts from the linear predictors.
row_deviances <- function(y, eta, family) {
  switch(family$name,
    poisson = 2 * (times_log(y, y) - y * eta - y + exp(eta)),
    binomial = 2 * (log1p(exp(-abs(eta))) + abs(eta * (y - (eta > 0)))),
    multinomial = by_penalty(eta, family, function(own) {
      own <- own - own[cbind(seq_along(y), max.col(own, "first"))]
      2 * (log(rowSums(exp(own))) - own[cbind(seq_along(y), y + 1)])
    })
  )
}

# x * log(y), which is 0 where x is.
times_log <- function(x, y) replace(x * log(y), x == 0, 0)

# What each row counts for: they sum to nobs().
row_counts <- function(fit) {
  problem <- fit$problem
  (problem$weights %||% rep(1, problem$design$rows)) * nobs(fit) / problem$present
}

# The sum over the rows of each column. Rows of weight 0 may hold anything.
counted_sums <- function(x, fit) {
  counts <- row_counts(fit)
  colSums(counts[counts > 0] * as.matrix(x)[counts > 0, , drop = FALSE])
}

# One for each penalty.
family_deviance <- function(fit) {
  fit <- with_all_classes(fit)
  counted_sums(row_deviances(fit$problem$y, training_link(fit), fit$problem$family), fit)
}

# That of the intercept and the offset alone.
null_deviance <- function(fit) {
  fit <- with_all_classes(fit)
  rows <- training_rows(fit)$design$rows
  fit$problem[c("design", "kernel", "landmarks", "summaries", "penalty_factor", "standardize")] <-
    list(new_design(list(numeric(rows)), rows), NULL, NULL, list(), 1, FALSE)
  fit$problem$least_lambda <- fit$problem$target <- fit$problem$bounds <- NULL
  family_deviance(solve_fit(fit, read_request(1)))
}

family_statistics <- function(fit) {
  deviance <- family_deviance(fit)
  data.frame(
    lambda = fit$lambda, df = fit$df, deviance = deviance,
    deviance_explained = 1 - deviance / null_deviance(fit)
  )
}

family_log_likelihood <- function(fit) {
  y <- fit$problem$y
  trials <- fit$problem$trials
  constant <- if (family_name(fit) == "poisson") {
    times_log(y, y) - y - lgamma(y + 1)
  } else if (!is.null(trials)) {
    lchoose(trials, round(y * trials)) / trials
  }
  value <- -family_deviance(fit) / 2 + if (is.null(constant)) 0 else counted_sums(constant, fit)
  structure(value, nall = nobs(fit), nobs = nobs(fit), df = hat_trace(fit), class = "logLik")
}

# The variance of a binomial or Poisson response, which is also the curvature of its likelihood.
response_variance <- function(eta, family) {
  if (family$name == "poisson") exp(eta) else stats::plogis(eta) * stats::plogis(-eta)
}

# Rows by targets, as for glm(). A multinomial's are indicators less probabilities.
family_residuals <- function(fit, type) {
  family <- fit$problem$family
  eta <- training_link(fit)
  y <- fit$problem$y
  if (is_multinomial(fit)) {
    if (!is.null(type) && type != "response") {
      fail("A multinomial has only the residuals of {.code type = \"response\"}.")
    }
    return(as.vector(class_indicators(y, family)) - inverse_link(eta, family))
  }
  raw <- y - inverse_link(eta, family)
  least <- if (family$name == "binomial") unit_deviances$binomial(y, y) else 0
  switch(type %||% "deviance",
    response = raw,
    pearson = raw * sqrt(row_counts(fit) / response_variance(eta, family)),
    deviance = sign(raw) * sqrt(row_counts(fit) * pmax(row_deviances(y, eta, family) - least, 0))
  )
}

class_indicators <- function(y, family) outer(y, seq_along(family$classes) - 1, "==") + 0
