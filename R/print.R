#' @export
print.ridgecv_fit <- function(x, digits = 4, ...) {
  check_format(x)
  cat(model_title(x), data_line(x), "", sep = "\n")
  if (length(x$lambda) == 1) {
    cat("lambda = ", format(x$lambda, digits = digits), ", df = ", format(x$df, digits = digits), "\n", sep = "")
  } else {
    print_head(data.frame(lambda = x$lambda, df = x$df), digits, row_names = x$by_response)
  }
  if (length(x$solution$level) <= 6 && !is_kernel_fit(x)) {
    cat("\nCoefficients:\n")
    coefficients <- coef(x)
    if (length(dim(coefficients)) == 3) cat("see coef()\n") else print_head(coefficients, digits)
  }
  invisible(x)
}

#' @export
print.ridgecv_cv <- function(x, digits = 4, ...) {
  check_format(x)
  cat(cv_heading(x), "", sep = "\n")
  print_head(choice_table(x), digits, row_names = TRUE)
  writeLines(edge_notes(x))
  invisible(x)
}

#' @export
print.ridgecv_assessment <- function(x, digits = 4, ...) {
  check_format(x)
  cat("Nested cross-validation of ridge regression\n")
  cat("Outer: ", x$scheme, "; ", loss_label(x$loss), "\n\n", sep = "")
  inner <- rowMeans(matrix(x$folds$inner_error, length(x$error)))
  table <- data.frame(error = x$error, se = x$se, inner_error = inner)
  print_head(table, digits, row_names = length(x$error) > 1)
  cat("\ninner_error is what the inner curves' minima promised.\n")
  invisible(x)
}

model_title <- function(fit) {
  title <- if (is_kernel_fit(fit)) "Kernel ridge regression" else "Ridge regression"
  formula <- fit$inputs$blueprint$formula
  c(
    paste0(title, if (!is.null(formula)) paste0(": ", cli::ansi_strtrim(deparse1(formula), 60))),
    if (is_kernel_fit(fit)) paste("Kernel:", format(fit$inputs$kernel))
  )
}

data_line <- function(fit) {
  dropped <- length(fit$inputs$na_action)
  responses <- length(fit$inputs$responses)
  paste0(
    count_of(nobs(fit), if (is.null(fit$problem$weights)) "row" else "weighted row"),
    if (dropped > 0) paste0(" (", format(dropped, big.mark = ","), " dropped for missing values)"),
    ", ", count_of(length(fit$inputs$blueprint$names), "column"),
    if (responses > 1) paste0(", ", count_of(responses, "response")),
    if (!fit$problem$intercept) ", no intercept"
  )
}

loss_label <- function(loss) {
  c(mse = "mean squared error", mae = "mean absolute error", custom = "mean loss")[[loss]]
}

cv_heading <- function(cv) {
  models <- nrow(cv$curve) / length(cv$lambda_min)
  best <- vapply(cv$best, format, "", digits = 4)
  c(
    model_title(cv$fit), data_line(cv$fit),
    paste0(
      "Chosen from ", count_of(models, "candidate"), " by ", cv$scheme, " (", loss_label(cv$loss), ")"
    ),
    if (length(best) > 0) paste("Best", paste(names(best), "=", best, collapse = ", "))
  )
}

choice_table <- function(cv) {
  fields <- c("lambda", "df", "error", "se")
  if (length(cv$lambda_min) > 1) {
    table <- cbind(cv$curve[rows_at(cv, cv$lambda_min), fields], lambda_1se = cv$lambda_1se)
    names(table)[1] <- "lambda_min"
    row.names(table) <- make.unique(names(cv$lambda_min))
    return(table)
  }
  rows <- c(lambda_min = rows_at(cv, cv$lambda_min), lambda_1se = rows_at(cv, cv$lambda_1se))
  rows <- rows[!is.na(rows)]
  table <- cv$curve[rows, fields]
  row.names(table) <- names(rows)
  table
}

# A minimum at an end of the grid may not be the true one.
edge_notes <- function(cv) {
  grid <- cv$curve$lambda[chosen_rows(cv)]
  note <- function(at_end, end, meaning) {
    if (length(grid) == 1 || !any(at_end)) return(NULL)
    whose <- if (length(at_end) > 1) paste(" for", count_of(sum(at_end), "response"))
    paste0("The minimum is at the ", end, " end of the grid", whose, ": ", meaning, ".")
  }
  notes <- c(
    note(cv$lambda_min == max(grid), "upper", "a larger penalty may do as well or better"),
    note(cv$lambda_min == min(grid), "lower", if (min(grid) > 0) {
      "a smaller penalty may do as well or better"
    } else {
      "least squares does best"
    })
  )
  as.character(if (length(notes) > 0) c("", notes))
}

print_head <- function(x, digits, row_names = TRUE, most = 12) {
  shown <- take_rows(x, seq_len(min(NROW(x), most)))
  if (is.data.frame(x)) print(shown, digits = digits, row.names = row_names) else print(shown, digits = digits)
  if (NROW(x) > most) cat("... and", format(NROW(x) - most, big.mark = ","), "more\n")
}
