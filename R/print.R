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

print_choices <- function(choices, notes, digits) {
  choices$df <- round(choices$df, 2)
  if (!is.null(choices$cv_r_squared)) choices$cv_r_squared <- round(choices$cv_r_squared, digits)
  print_table(choices[colSums(!is.na(choices)) > 0], digits, row.names(choices))
  if (length(notes) > 0) writeLines(c("", strwrap(notes, getOption("width"))))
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

capitalised <- function(text) paste0(toupper(substring(text, 1, 1)), substring(text, 2))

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
  used <- unlist(lapply(fit$problem$kernel, `[[`, "factors"), recursive = FALSE)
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

choice_table <- function(cv) {
  at <- function(rows) {
    table <- with_rmse(cv$curve[rows, c("lambda", "df", "error", "se")], cv$loss)
    table$cv_r_squared <- held_out_r_squared(cv, rows)
    table
  }
  if (length(cv$lambda_min) > 1) {
    table <- cbind(at(rows_at(cv, cv$lambda_min)), lambda_1se = cv$lambda_1se)
    names(table)[1] <- "lambda_min"
    row.names(table) <- make.unique(names(cv$lambda_min))
    return(table)
  }
  rows <- c(lambda_min = rows_at(cv, cv$lambda_min), lambda_1se = rows_at(cv, cv$lambda_1se))
  rows <- rows[!is.na(rows)]
  table <- at(rows)
  row.names(table) <- names(rows)
  table
}

# The root is in the response's own units, and a score is shown as itself.
with_rmse <- function(table, loss) {
  if (is_score(loss)) table[[loss]] <- 1 - table$error
  if (loss == "mse") table$rmse <- sqrt(table$error)
  table
}

# Says when an extreme does best, and when a minimum at an end of the grid may not be the true one.
choice_notes <- function(cv) {
  tried <- cv$curve$lambda[chosen_rows(cv)]
  factors <- cv$fit$problem$penalty_factor[own_columns(cv$fit)]
  if (length(tried) == 1 || (all(factors == 0) && is.null(cv[["penalty_factor"]]))) return(NULL)
  df_at <- function(lambda) cv$curve$df[rows_at(cv, lambda)]
  most_df <- min(spare_rows(cv$fit$problem), if (!is_kernel_fit(cv$fit)) length(factors))
  most_df <- most_df * predictor_count(cv$fit)
  least_df <- sum(factors == 0) * predictor_count(cv$fit)
  is_unshrunk <- cv$lambda_min == 0 | df_at(cv$lambda_min) > most_df - 0.01
  can_be_empty <- !is_unshrunk & least_df_is_empty(cv$fit$problem)
  is_empty <- function(lambda) (df_at(lambda) < least_df + 0.01) %in% TRUE & can_be_empty
  is_open <- !cv$searched & !is_empty(cv$lambda_min) & !is_unshrunk
  note <- function(applies, finding, meaning) {
    whose <- if (length(applies) > 1) paste(" for", count_of(sum(applies), "response"))
    if (any(applies)) paste0(finding, whose, ": ", meaning, ".")
  }
  what <- if (any(factors == 0)) "penalised predictor" else "predictor"
  has_target <- !is.null(cv$fit$problem$target)
  without <- if (has_target) "keeping the target" else paste("using no", what)
  subject <- if (has_target) "These rows" else paste0("The ", what, "s")
  help <- function(how) paste(subject, how, "help")
  at_end <- function(end) paste("The minimum is at the", end, "end of the grid")
  c(
    note(is_empty(cv$lambda_min), help("do not"), paste(without, "does best")),
    note(
      is_empty(cv$lambda_1se) & !is_empty(cv$lambda_min), help("may not"),
      paste(without, "is within one standard error of the best")
    ),
    note(is_unshrunk, "No penalty is needed", paste(unpenalised_name(cv$fit), "does best")),
    note(is_open & cv$lambda_min == max(tried), at_end("upper"), "try larger penalties"),
    note(is_open & cv$lambda_min == min(tried), at_end("lower"), "a smaller penalty may do as well")
  )
}

unpenalised_name <- function(fit) if (is_gaussian(fit)) "least squares" else "maximum likelihood"
