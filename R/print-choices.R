# What print() and summary() say about the penalties that a cross-validation chose.

print_choices <- function(choices, notes, digits) {
  choices$df <- round(choices$df, 2)
  if (!is.null(choices$cv_r_squared)) choices$cv_r_squared <- round(choices$cv_r_squared, digits)
  print_table(choices[colSums(!is.na(choices)) > 0], digits, row.names(choices))
  if (length(notes) > 0) writeLines(c("", strwrap(notes, getOption("width"))))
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
  at_end <- function(end) paste("The minimum is at the", end, "end of the grid")
  c(
    empty_notes(cv, is_empty(cv$lambda_min), is_empty(cv$lambda_1se), any(factors == 0)),
    choice_note(is_unshrunk, "No penalty is needed", paste(unpenalised_name(cv$fit), "does best")),
    choice_note(is_open & cv$lambda_min == max(tried), at_end("upper"), "try larger penalties"),
    choice_note(
      is_open & cv$lambda_min == min(tried), at_end("lower"), "a smaller penalty may do as well"
    )
  )
}

# For the responses whose penalised slopes are as good as gone `at_min`, or `at_1se`.
empty_notes <- function(cv, at_min, at_1se, has_free) {
  has_target <- !is.null(cv$fit$problem$target)
  if (is_score(cv$loss) && !has_target) {
    return(choice_note(
      at_min, "The chosen fit is shrunk almost to nothing",
      "this score ignores the size of the slopes, so use the default loss for more than a ranking"
    ))
  }
  what <- if (has_free) "penalised predictor" else "predictor"
  without <- if (has_target) "keeping the target" else paste("using no", what)
  subject <- if (has_target) "These rows" else paste0("The ", what, "s")
  c(
    choice_note(at_min, paste(subject, "do not help"), paste(without, "does best")),
    choice_note(
      at_1se & !at_min, paste(subject, "may not help"),
      paste(without, "is within one standard error of the best")
    )
  )
}

choice_note <- function(applies, finding, meaning) {
  whose <- if (length(applies) > 1) paste(" for", count_of(sum(applies), "response"))
  if (any(applies)) paste0(finding, whose, ": ", meaning, ".")
}
