# The chart of the error by penalty and tuned parameter, where each row has its own penalties.

heatmap_chart <- function(object, response = NULL) {
  if (is.null(object$best)) {
    fail(c(
      "A heat map needs a tuned parameter besides {.arg lambda}.",
      i = "Give {.fn ridge_cv} several values of {.arg degree}, or of a kernel's parameter."
    ))
  }
  r <- shown_response(object, response)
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
    tags = names$tags, note = error_title(object, response), is_full = TRUE
  )
}

# The rows' parameter values as axis `ticks`, or as `tags` if they are too long for the margin.
row_names_of <- function(settings, starts) {
  text <- do.call(paste, c(unname(lapply(settings, short_number)), sep = ", "))
  if (max(nchar(text)) <= 4) return(list(ticks = list(at = seq_along(text), text = text)))
  rows <- seq(1, length(text), by = ceiling(length(text) / 16))
  list(
    ticks = no_ticks,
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

# Each tile reaches half way to its neighbours in its own row. A stretch that the search left out,
# being wider than the usual step and than a decade, stays blank.
tile_layers <- function(at, row, classes) {
  steps <- lapply(split(log10(at), row), function(x) {
    gaps <- if (length(x) == 1) 0.5 else -diff(x)
    gaps <- pmin(gaps, max(1, stats::median(gaps)))
    c(gaps[1], gaps, gaps[length(gaps)])[seq_len(length(x) + 1)]
  })
  left <- at / 10^(unlist(lapply(steps, utils::tail, -1)) / 2)
  right <- at * 10^(unlist(lapply(steps, utils::head, -1)) / 2)
  colours <- grDevices::hcl.colors(nlevels(classes), "viridis", rev = TRUE)
  Map(function(k, label, colour) {
    x <- rbind(left[k], right[k], right[k], left[k])
    y <- outer(c(-0.5, -0.5, 0.5, 0.5), row[k], "+")
    chart_layer("area", x, y, colour, col(x), label)
  }, split(seq_along(at), classes), levels(classes), colours)
}
