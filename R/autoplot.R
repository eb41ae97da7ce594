#' Plots as ggplot2 objects
#'
#' `ggplot2::autoplot()` draws any plot of [plot()][plot.ridgecv_fit] or [ridge_diagnose()] with
#' ggplot2, from the same numbers. Use it to add titles, themes or layers with `+`, or to save a
#' plot with `ggplot2::ggsave()`.
#'
#' @param object A result of [ridge_fit()], [ridge_cv()] or [ridge_diagnose()].
#' @inheritParams plot.ridgecv_fit
#' @param ... The options of [plot.ridgecv_fit()] that choose what is shown, from `response` to
#'   `penalized`. For a diagnosis it must be empty.
#' @return A `ggplot` object, whose `data` is what [plot()][plot.ridgecv_fit] returns.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' cv <- ridge_cv(mpg ~ ., mtcars)
#' ggplot2::autoplot(cv, train = TRUE)
#' ggplot2::autoplot(cv, type = "path") + ggplot2::theme_minimal()
#' @name autoplot.ridgecv
NULL

autoplot_model <- function(object, type = NULL, ...) {
  ggplot_chart(model_chart(object, type, list(...)))
}

#' @rdname autoplot.ridgecv
#' @method autoplot ridgecv_fit
#' @rawNamespace S3method(ggplot2::autoplot, ridgecv_fit)
autoplot.ridgecv_fit <- autoplot_model

#' @rdname autoplot.ridgecv
#' @method autoplot ridgecv_cv
#' @rawNamespace S3method(ggplot2::autoplot, ridgecv_cv)
autoplot.ridgecv_cv <- autoplot_model

#' @rdname autoplot.ridgecv
#' @method autoplot ridgecv_diagnosis
#' @rawNamespace S3method(ggplot2::autoplot, ridgecv_diagnosis)
autoplot.ridgecv_diagnosis <- function(object, ...) {
  if (...length() > 0) fail("The plot of a diagnosis has no options, so {.arg ...} must be empty.")
  ggplot_chart(spectrum_chart(object))
}

ggplot_chart <- function(chart) {
  # A ggplot does not know its size yet, so the tags get the room that a small figure would need.
  room <- if (is.null(chart$tags)) 0 else min(0.5, 0.06 + 0.02 * max(nchar(chart$tags$text)))
  window <- list(xlim = with_room(chart$x, c(room, 0)), ylim = chart$y$limits)
  ggplot2::ggplot(chart$data) +
    lapply(unname(chart$layers), ggplot_layer, chart) +
    ggplot_tags(chart) +
    ggplot_legend(chart) +
    (if (room > 0.3) ggplot2::theme(legend.position = "bottom")) + # Long tags need the width.
    ggplot_scale(ggplot2::scale_x_continuous, ggplot2::scale_x_log10, chart$x, chart$top) +
    ggplot_scale(ggplot2::scale_y_continuous, ggplot2::scale_y_log10, chart$y) +
    do.call(if (chart$equal) ggplot2::coord_fixed else ggplot2::coord_cartesian, window) +
    ggplot2::labs(x = chart$x$title, y = chart$y$title, caption = chart$note)
}

# Maps each aesthetic to the column of that name, or of the name given.
columns_aes <- function(...) do.call(ggplot2::aes, lapply(c(...), as.name))

ggplot_layer <- function(layer, chart) {
  data <- data.frame(
    x = within_reach(layer$x, chart$x), y = within_reach(layer$y, chart$y), group = layer$group
  )
  data$key <- layer$label
  mapped <- if (layer$kind == "mark") c(xintercept = "x") else c(x = "x", y = "y", group = "group")
  style <- ggplot_style(layer)
  paint <- if (layer$kind == "area") "fill" else "colour"
  if (is.null(layer$label)) {
    style[[paint]] <- group_colours(layer)[data$group]
  } else {
    mapped[[paint]] <- "key"
  }
  geom <- switch(layer$kind,
    line = ggplot2::geom_path, point = ggplot2::geom_point, area = ggplot2::geom_polygon,
    mark = ggplot2::geom_vline
  )
  do.call(geom, c(list(mapping = columns_aes(mapped), data = data, na.rm = TRUE), style))
}

ggplot_style <- function(layer) {
  line <- list(linetype = layer$lty, linewidth = 0.4 * layer$lwd)
  switch(layer$kind,
    line = line,
    mark = c(line, key_glyph = "path"),
    point = list(shape = layer$pch, size = 1.8 * layer$cex),
    area = list(colour = if (layer$lwd > 0) layer$colour else NA, linewidth = 0.2)
  )
}

ggplot_tags <- function(chart) {
  if (is.null(chart$tags)) return(NULL)
  tags <- place_tags(chart, 0.055)
  tags$text <- paste0(tags$text, " ")
  list(
    ggplot2::geom_segment(
      columns_aes(x = "text_x", y = "text_y", xend = "x", yend = "y"), tags,
      colour = tags$colour, linewidth = 0.2
    ),
    ggplot2::geom_text(
      columns_aes(x = "text_x", y = "text_y", label = "text"), tags,
      colour = tags$colour, hjust = 1, size = 3
    )
  )
}

# ggplot2 draws every layer in every key, unless each key is told its own style.
ggplot_legend <- function(chart) {
  layers <- legend_layers(chart)
  is_area <- layer_field(layers, "kind") == "area"
  scale <- function(manual, layers, order, style) {
    if (length(layers) == 0) return(NULL)
    labels <- unname(layer_field(layers, "label"))
    manual(
      name = NULL, values = stats::setNames(layer_field(layers, "colour"), labels),
      limits = labels, guide = ggplot2::guide_legend(order = order, override.aes = style)
    )
  }
  others <- unname(layers[!is_area])
  is_point <- layer_field(others, "kind") == "point"
  list(
    scale(ggplot2::scale_colour_manual, others, 1, list(
      linetype = ifelse(is_point, "blank", layer_field(others, "lty")),
      shape = ifelse(is_point, layer_field(others, "pch"), NA)
    )),
    scale(ggplot2::scale_fill_manual, layers[is_area], 2, list(colour = NA))
  )
}

ggplot_scale <- function(linear, logarithmic, axis, top = NULL) {
  scale <- if (axis$log) logarithmic else linear
  guide <- ggplot2::guide_axis(check.overlap = TRUE)
  second <- if (is.null(top)) {
    ggplot2::waiver()
  } else {
    ggplot2::dup_axis(name = top$title, breaks = top$at, labels = top$text, guide = guide)
  }
  ticks <- axis_ticks(axis)
  scale(
    breaks = ticks$at, labels = ticks$text, minor_breaks = NULL, guide = guide, sec.axis = second
  )
}
