#' @export
print.ridgecv_fit <- function(x, digits = 4, ...) {
  x <- upgrade(x)
  writeLines(c(model_title(x), data_line(x)))
  if (length(x$lambda) == 1) {
    values <- c(format(x$lambda, digits = digits), round(x$df, 2))
    writeLines(paste(c("lambda =", "df ="), values, collapse = ", "))
  } else {
    cat("\n")
    print_table(cbind(lambda = x$lambda, df = round(x$df, 2)), digits, names(x$lambda))
  }
  if (!is_kernel_fit(x) && length(x$solution$level) <= 6) {
    targets <- length(x$solution$level)
    table <- matrix(coef(x), ncol = targets, dimnames = list(term_names(x), target_names(x)))
    per_sd <- rowSums(abs(matrix(coef(x, standardized = TRUE), ncol = targets)))
    print_coefficients(table, per_sd, seq_along(per_sd) <= x$problem$intercept, digits, most = 10)
  }
  invisible(x)
}

#' @export
print.ridgecv_cv <- function(x, digits = 4, ...) {
  x <- upgrade(x)
  writeLines(c(cv_heading(x), ""))
  print_choices(choice_table(x), choice_notes(x), digits)
  print_groups(x, digits)
  invisible(x)
}

#' @export
print.ridgecv_assessment <- function(x, digits = 4, ...) {
  x <- upgrade(x)
  writeLines(c(
    paste("Nested cross-validation of ridge regression:", loss_label(x$loss)),
    paste("Outer splits:", x$scheme), ""
  ))
  table <- with_rmse(data.frame(error = x$error, se = x$se), x$loss)
  table$inner_error <- rowMeans(matrix(x$folds$inner_error, length(x$error)))
  print_table(table, digits, names(x$error))
  cat("\nerror is for the whole procedure; inner_error is what its tuning promised.\n")
  invisible(x)
}

print_groups <- function(cv, digits) {
  groups <- group_table(cv)
  if (!is.null(groups)) {
    cat("\nPenalty groups:\n")
    print_table(replace(groups, "df", round(groups$df, 2))[-1], digits, groups$group, most = 20)
  }
  variances <- cv[["variances"]]
  if (!is.vector(variances)) return(invisible())
  if (!is.null(groups)) variances <- utils::tail(variances, 1)
  values <- vapply(variances, format, "", digits = digits)
  writeLines(c("", paste("Variance:", paste(names(variances), "=", values, collapse = ", "))))
}

# A heading for each column of coefficients.
target_names <- function(fit) {
  responses <- output_names(fit)
  if (length(fit$lambda) == 1 || fit$by_response) {
    return(if (length(responses) > 1) responses else "Estimate")
  }
  at <- rep(paste0("lambda=", signif(fit$lambda, 3)), each = length(responses))
  if (length(responses) > 1) paste0(responses, ",", at) else at
}

model_title <- function(fit) {
  kind <- switch(family_name(fit),
    binomial = "logistic", multinomial = "multinomial", poisson = "Poisson"
  )
  words <- c(if (is_kernel_fit(fit)) "kernel", kind, "ridge regression")
  title <- capitalised(paste(words, collapse = " "))
  landmarks <- length(fit$problem$landmarks)
  landmarks <- if (landmarks > 0) paste(", on", count_of(landmarks, "landmark"))
  c(
    paste0(title, formula_suffix(fit$inputs$blueprint$formula)),
    if (is_kernel_fit(fit)) paste0("Kernel: ", format(kernel_as_fitted(fit)), landmarks)
  )
}

formula_suffix <- function(formula) {
  if (is.null(formula)) return(NULL)
  text <- deparse1(formula)
  if (nchar(text) <= 55) return(paste0(": ", text))
  whole_terms <- sub("^(.*[+] ).*", "\\1", substring(text, 1, 52))
  paste0(": ", whole_terms, "...")
}

# With the gamma that the data gave, where the caller left it open.
kernel_as_fitted <- function(fit) {
  kernel <- fit$inputs$kernel
  used <- kernel_factors(fit$problem)
  for (k in seq_along(used)) {
    found <- used[[k]][intersect(c("gamma", "unit"), names(used[[k]]))]
    kernel$basics[[unlist(kernel$products)[k]]]$parameters[names(found)] <- found
  }
  kernel
}

data_line <- function(fit) {
  dropped <- fit$inputs$dropped %||% length(fit$inputs$na_action)
  trials <- fit$problem$observations
  weighted <- fit$inputs$summarised$weighted %||% (!is.null(fit$problem$weights) && is.null(trials))
  responses <- length(fit$inputs$responses)
  left_out <- fit$inputs$blueprint$left_out
  sizes <- paste0(
    rows_phrase(fit$problem$present, weighted, dropped),
    if (!is.null(trials)) paste(" with", count_of(trials, "trial")),
    ", ", count_of(length(fit$inputs$blueprint$names), "column"),
    if (responses > 1) paste0(", ", count_of(responses, "response")),
    if (is.null(trials)) classes_phrase(fit$problem$family),
    if (!fit$problem$intercept) ", no intercept",
    if (fit$df_estimated) "; df is an estimate"
  )
  c(sizes, bounds_line(fit), if (length(left_out) > 0) {
    paste("Used for weights or folds, so not as a predictor:", toString(left_out))
  })
}

classes_phrase <- function(family) {
  if (is.null(family$classes)) return(NULL)
  if (family$name == "multinomial") return(paste0(", ", length(family$classes), " classes"))
  paste(", event", dQuote(family$classes[2], FALSE))
}

rows_phrase <- function(rows, weighted, dropped) {
  paste0(
    count_of(rows, if (weighted) "weighted row" else "row"),
    if (dropped > 0) paste0(" (", big_number(dropped), " dropped for missing values)")
  )
}

cv_heading <- function(cv) {
  candidates <- count_of(nrow(cv$curve) / length(cv$lambda_min), "candidate")
  best <- vapply(names(cv$best), function(name) best_value(cv, name), "")
  c(
    model_title(cv$fit), data_line(cv$fit),
    paste("Tuned by", cv$scheme),
    paste0(
      candidates, ", scored by ", loss_label(cv$loss),
      if (isTRUE(cv$df_estimated) && !cv$fit$df_estimated) "; their df is an estimate"
    ),
    if (length(best) > 0) paste("Best", paste(best, collapse = ", ")),
    if (isTRUE(cv$best_1se$degree < cv$best$degree)) simpler_line(cv$best_1se)
  )
}

simpler_line <- function(choice) {
  choice <- choice[lengths(choice) == 1] # Several responses have a penalty each.
  values <- paste(names(choice), "=", vapply(choice, format, "", digits = 4), collapse = ", ")
  paste("Simpler, and within one standard error (best_1se):", values)
}

best_value <- function(cv, name) {
  value <- cv$best[[name]]
  can_fall <- value > as.numeric(startsWith(name, "degree"))
  end <- c("largest", "smallest")[value == rev(range(cv$curve[[name]])) & c(TRUE, can_fall)]
  paste0(name, " = ", format(value, digits = 4), if (length(end) > 0) paste0(" (", end, " tried)"))
}

unpenalised_name <- function(fit) if (is_gaussian(fit)) "least squares" else "maximum likelihood"
