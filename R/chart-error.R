# The charts of a cross-validation's errors.

error_chart <- function(object, response = NULL, train = FALSE, folds = FALSE) {
  check_flag(train, "train")
  if (check_flag(folds, "folds") && is.null(object$fold_errors)) {
    fail(c(
      "{.code folds = TRUE} needs each fold's errors, and {object$scheme} has none.",
      i = "Leave it out, or use K-fold."
    ))
  }
  if (length(object$lambda_min) > 1 && is.null(response) && !train && !folds) {
    return(responses_chart(object))
  }
  r <- response_position(object$fit$inputs$responses, response %||% 1)
  rows <- chosen_rows(object, r)
  curve <- object$curve[rows, ]
  at <- penalty_positions(curve$lambda)
  fold_errors <- if (folds) object$fold_errors[rows, , drop = FALSE]
  title <- for_response(error_title(object), object, response)
  y <- error_axis(title, curve, c(fold_errors, if (train) curve$train_error))
  marks <- chosen_penalties(object, r)
  marks[] <- at[match(marks, curve$lambda)]
  layers <- c(
    if (folds) {
      list(lines_layer(at, fold_errors, colour = ink$faint, lwd = 0.8, label = "Each fold"))
    },
    error_layers(at, curve, y),
    if (train) error_line(at, curve$train_error, colour = ink$second, label = "Training"),
    mark_layers(marks)
  )
  new_chart(curve, penalty_axis(curve$lambda), y, layers, top = error_top(object, at, curve$df))
}

error_title <- function(cv) sub("^m", "M", loss_label(cv$loss))

error_top <- function(cv, at, df) {
  top <- df_axis(at, df)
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

error_layers <- function(at, curve, axis) {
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
    error_line(at, curve$error, label = "Cross-validation", main = TRUE, dots = curve$lambda == 0),
    list(chart_layer("point", beyond, edge, pch = 2, cex = 0.5, label = "Off the scale"))
  )
}

# A short grid shows its points, since nothing is known between them.
error_line <- function(at, error, label, ..., dots = FALSE) {
  dots <- dots | length(at) <= 25
  is_alone <- length(at) == 1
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
    error_axis(paste(error_title(cv), "over its least"), outline), c(lines, list(minima)),
    top = error_top(cv, at, cv$curve$df[first])
  )
}

heatmap_chart <- function(object, response = NULL) {
  if (is.null(object$best)) {
    fail(c(
      "A heat map needs a tuned parameter besides {.arg lambda}.",
      i = "Give {.fn ridge_cv} several values of {.arg degree}, or of a kernel's parameter."
    ))
  }
  r <- response_position(object$fit$inputs$responses, response %||% 1)
  size <- nrow(object$curve) / length(object$lambda_min)
  before <- (r - 1) * size
  curve <- object$curve[before + seq_len(size), ]
  settings <- curve[names(object$best)]
  is_first <- !duplicated(settings)
  row <- cumsum(is_first)
  at <- penalty_positions(curve$lambda)
  tiles <- tile_layers(at, row, error_classes(curve$error, curve$error[is_first]))
  own <- chosen_rows(object, r) - before
  chosen <- own[match(chosen_penalties(object, r), curve$lambda[own])]
  marks <- Map(function(k, label, pch) {
    chart_layer("point", at[k], row[k], ink$accent, label = label, pch = pch, cex = 1.2)
  }, chosen, c("lambda_min", "lambda_1se")[seq_along(chosen)], c(19, 17)[seq_along(chosen)])
  names <- row_names_of(settings[is_first, , drop = FALSE], tapply(at, row, min))
  y <- chart_axis(toString(names(settings)), c(0.5, max(row) + 0.5), ticks = names$ticks)
  new_chart(
    curve, penalty_axis(curve$lambda, layer_field(tiles, "x")), y, c(tiles, marks),
    tags = names$tags, note = for_response(error_title(object), object, response), is_full = TRUE
  )
}

# The rows' parameter values as axis `ticks`, or as `tags` if they are too long for the margin.
row_names_of <- function(settings, starts) {
  text <- do.call(paste, c(unname(lapply(settings, short_number)), sep = ", "))
  if (max(nchar(text)) <= 4) return(list(ticks = list(at = seq_along(text), text = text)))
  rows <- seq(1, length(text), by = ceiling(length(text) / 16))
  list(
    ticks = list(at = numeric(), text = character()),
    tags = data.frame(x = as.vector(starts)[rows], y = rows, text = text[rows], colour = ink$dark)
  )
}

# Classes that widen from the least error to that of the largest penalties, then one for the rest.
error_classes <- function(error, at_largest) {
  least <- min(error, na.rm = TRUE)
  most <- stats::median(at_largest)
  if (!isTRUE(most > least && most < Inf)) most <- max(error[is.finite(error)])
  steps <- (1:8 / 8)^2
  breaks <- if (least > 0) least * (most / least)^steps else least + (most - least) * steps
  digits <- Find(function(d) !anyDuplicated(signif(c(least, breaks), d)), 3:8) %||% 3
  breaks <- unique(signif(breaks, digits))
  text <- short_number(breaks, digits)
  cut(error, c(-Inf, breaks, Inf), c(paste("up to", text), paste("over", text[length(text)])))
}

# Each tile reaches half way to its neighbours in its own row.
tile_layers <- function(at, row, classes) {
  edges <- lapply(split(log(at), row), function(x) {
    gaps <- if (length(x) == 1) -1 else diff(x)
    exp(c(x[1] - gaps[1] / 2, x + c(gaps, gaps[length(gaps)])[seq_along(x)] / 2))
  })
  left <- unlist(lapply(edges, utils::tail, -1))
  right <- unlist(lapply(edges, utils::head, -1))
  colours <- grDevices::hcl.colors(nlevels(classes), "viridis", rev = TRUE)
  Map(function(k, label, colour) {
    x <- rbind(left[k], right[k], right[k], left[k])
    y <- outer(c(-0.5, -0.5, 0.5, 0.5), row[k], "+")
    chart_layer("area", x, y, colour, col(x), label)
  }, split(seq_along(at), classes), levels(classes), colours)
}
