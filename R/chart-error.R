# The chart of a cross-validation's error against the penalty.

error_chart <- function(object, response = NULL, train = FALSE, folds = FALSE) {
  has_extras <- check_flag(train, "train") | check_flag(folds, "folds")
  if (!has_extras) {
    if (length(object$lambda_min) > 1 && is.null(response)) return(responses_chart(object))
    if (!is.null(object$best[["degree"]])) {
      return(as_score_chart(degrees_chart(object, response), object$loss))
    }
  }
  as_score_chart(one_curve_chart(object, response, train, folds), object$loss)
}

one_curve_chart <- function(object, response, train, folds) {
  r <- shown_response(object, response)
  rows <- chosen_rows(object, r)
  curve <- object$curve[rows, ]
  at <- penalty_positions(curve$lambda)
  fold_errors <- if (folds) fold_curves(object, rows)
  title <- error_title(object, response, TRUE)
  y <- error_axis(title, curve, c(fold_errors, if (train) curve$train_error))
  marks <- chosen_penalties(object, r)
  marks[] <- at[match(marks, curve$lambda)]
  layers <- c(
    if (folds) {
      list(lines_layer(at, fold_errors, colour = ink$faint, lwd = 0.8, label = "Each fold"))
    },
    error_layers(at, curve, y, if (object$loss == "reml") "REML" else "Cross-validation"),
    if (train) error_line(at, curve$train_error, colour = ink$second, label = "Training"),
    mark_layers(marks)
  )
  new_chart(curve, penalty_axis(curve$lambda), y, layers, top = error_top(object, at, curve$df))
}

fold_curves <- function(cv, rows) {
  if (is.null(cv$fold_errors)) {
    fail(c(
      "{.code folds = TRUE} needs each fold's errors, and {cv$scheme} has none.",
      i = "Leave it out, or use K-fold."
    ))
  }
  cv$fold_errors[rows, , drop = FALSE]
}

loss_title <- function(loss, as_score = FALSE) {
  capitalised(paste0(if (is_score(loss) && !as_score) "one minus the ", loss_label(loss)))
}

error_title <- function(cv, response, as_score = FALSE) {
  for_response(loss_title(cv$loss, as_score), cv, response, cv$fit$inputs$responses)
}

# An area or a correlation is shown as itself, and not as 1 minus it.
as_score_chart <- function(chart, loss) {
  if (!is_score(loss)) return(chart)
  chart$y[c("limits", "log")] <- list(1 - rev(chart$y$limits), FALSE)
  chart$layers <- lapply(chart$layers, function(layer) replace(layer, "y", list(1 - layer$y)))
  chart
}

error_top <- function(cv, at, df) {
  top <- df_axis(at, df, cv$df_estimated %||% cv$fit$df_estimated)
  if (!is.null(cv$best)) {
    best <- paste(names(cv$best), "=", short_number(unlist(cv$best)), collapse = ", ")
    top$title <- paste(top$title, "at", best)
  }
  top
}

# Near interpolation the error can be thousands of times that of predicting a constant, which would
# flatten the part that matters. The largest penalty comes first, and stands for that constant.
error_axis <- function(title, curve, others = NULL) {
  se <- replace(curve$se, !is.finite(curve$se), 0)
  finite <- curve$error[is.finite(curve$error)]
  if (length(finite) == 0) fail("No penalty has a finite error, so there is no curve to plot.")
  least <- min(finite)
  cap <- max(finite[1] + 2 * abs(finite[1]), least + 2 * se[which.min(curve$error)])
  values <- c(curve$error + se, (curve$error - se)[curve$error <= cap], finite, others)
  values <- pmin(values[is.finite(values)], cap)
  is_log <- least > 0 && max(values) > 20 * least
  lowest <- if (is_log) least / 4 else if (least >= 0) 0 else -Inf
  chart_axis(title, pmax(values, lowest), log = is_log)
}

error_layers <- function(at, curve, axis, label = NULL) {
  has_se <- is.finite(curve$error + curve$se)
  lower <- (curve$error - curve$se)[has_se]
  upper <- (curve$error + curve$se)[has_se]
  spread <- if (length(at) == 1) {
    chart_layer("line", rep(at[has_se], 2), c(lower, upper))
  } else {
    band_layer(at[has_se], lower, upper, colour = ink$band, lwd = 0, label = "One standard error")
  }
  beyond <- at[which(curve$error > axis$limits[2])]
  edge <- rep(axis$limits[2], length(beyond))
  c(
    list(spread),
    error_line(at, curve$error, label = label, main = TRUE),
    list(chart_layer("point", beyond, edge, pch = 2, cex = 0.5, label = "Off the scale"))
  )
}

# Penalties that lie far apart show as dots, since nothing is known between them.
error_line <- function(at, error, label, ...) {
  is_alone <- length(at) == 1
  is_wide <- abs(diff(log(at))) > diff(log(range(at))) / 25
  dots <- c(is_wide, is_alone) | c(FALSE, is_wide)
  list(
    if (!is_alone) chart_layer("line", at, error, lwd = 2, label = label, ...),
    chart_layer("point", at[dots], error[dots], cex = 0.8, label = if (is_alone) label, ...)
  )
}

# Responses have their own units, so each error is relative to its least.
responses_chart <- function(cv) {
  names <- make.unique(cv$fit$inputs$responses)
  first <- chosen_rows(cv, 1)
  rows <- outer(first, (seq_along(names) - 1) * nrow(cv$curve) / length(names), "+")
  errors <- matrix(cv$curve$error[rows], nrow(rows))
  least <- rep(apply(errors, 2, min), each = nrow(rows))
  relative <- 1 + (errors - least) / (abs(least) + (least == 0))
  lambda <- cv$curve$lambda[first]
  at <- penalty_positions(lambda)
  few <- length(names) <= 10
  colours <- if (few) distinct_colours(length(names)) else "#0072B240"
  lines <- if (few) {
    lapply(seq_along(names), function(r) {
      chart_layer("line", at, relative[, r], colours[r], label = names[r], main = TRUE, lwd = 2)
    })
  } else {
    list(lines_layer(at, relative, colour = colours, main = TRUE, lwd = 1, label = "Each response"))
  }
  minima <- chart_layer(
    "point", at[match(cv$lambda_min, lambda)], rep(1, length(names)), colours, seq_along(names)
  )
  outline <- list(error = c(max(relative[1, ]), relative), se = numeric(length(relative) + 1))
  new_chart(
    cbind(cv$curve[rows, ], relative_error = as.vector(relative)), penalty_axis(lambda),
    error_axis(paste(loss_title(cv$loss), "over its least"), outline), c(lines, list(minima)),
    top = error_top(cv, at, cv$curve$df[first])
  )
}

# One curve for each degree, at the best values of any other parameters.
degrees_chart <- function(cv, response) {
  r <- shown_response(cv, response)
  any_degree <- replace(cv, "best", list(cv$best[names(cv$best) != "degree"]))
  curve <- cv$curve[chosen_rows(any_degree, r), ]
  at <- penalty_positions(curve$lambda)
  is_best <- curve$degree == cv$best$degree
  y <- error_axis(error_title(cv, response, TRUE), curve[is_best, ], curve$error)
  degrees <- unique(curve$degree)
  lines <- Map(function(degree, colour, in_legend) {
    own <- curve$degree == degree
    chart_layer(
      if (sum(own) > 1) "line" else "point", at[own], curve$error[own], colour,
      label = if (in_legend) paste("degree =", degree), main = TRUE,
      lwd = if (degree == cv$best$degree) 3.5 else 1.5
    )
  }, degrees, ordered_colours(degrees), is_listed(degrees, 12) | degrees == cv$best$degree)
  band <- error_layers(at[is_best], curve[is_best, ], y)[1]
  choice <- function(label, degree, lambda, pch) {
    k <- which(curve$degree == degree & curve$lambda == lambda[[r]])
    chart_layer("point", at[k], curve$error[k], "black", label = label, pch = pch, cex = 1.2)
  }
  choices <- list(
    choice("best", cv$best$degree, cv$lambda_min, 19),
    choice("best_1se", cv$best_1se$degree, cv$best_1se$lambda, 17)
  )
  new_chart(curve, penalty_axis(curve$lambda), y, c(band, lines, choices), is_full = TRUE)
}
