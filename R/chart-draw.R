# Renders a chart with base graphics. It sets no par(): tags and legends get their room inside the
# plot region, so the user can add to the plot and arrange several on a page.

small_text <- 0.8

draw_chart <- function(chart, settings, legend) {
  check_settings(settings)
  check_legend(legend)
  chart <- restyle(reframe(chart, settings), settings)
  style <- settings[!names(settings) %in% c(frame_settings, names(layer_settings))]
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush())
  graphics::plot.new()
  legend_beside <- isTRUE(legend) && chart$is_full
  open_window(chart, legend_beside, style)
  if (!is.null(chart$tags)) clip_from(chart$x$limits[1])
  for (layer in chart$layers) draw_layer(layer, chart)
  if (!is.null(chart$tags)) draw_tags(chart)
  if (!isFALSE(legend)) draw_legend(chart, if (legend_beside) "right" else legend)
  if (!isFALSE(settings[["axes"]])) draw_axes(chart, style)
  draw_titles(chart, settings, style)
  invisible(chart$data)
}

frame_settings <- c("main", "sub", "xlab", "ylab", "xlim", "ylim", "log", "asp", "axes")

layer_settings <- c(col = "colour", lty = "lty", lwd = "lwd", pch = "pch", cex = "cex")

check_settings <- function(settings) {
  unknown <- setdiff(rlang::names2(settings), c(frame_settings, names(graphics::par())))
  if (length(unknown) == 0) return(invisible())
  if (unknown[1] == "") fail("Name the arguments after {.arg type}.")
  fail(c(
    "There is no argument {.arg {unknown[1]}}.",
    i = "See {.code ?plot.ridgecv_fit} for the plot's options, and {.code ?par} for its style."
  ))
}

reframe <- function(chart, settings) {
  for (side in c("x", "y")) {
    axis <- chart[[side]]
    axis$title <- settings[[paste0(side, "lab")]] %||% axis$title
    axis$limits <- settings[[paste0(side, "lim")]] %||% axis$limits
    if (!is.null(settings[["log"]])) axis$log <- grepl(side, settings[["log"]], fixed = TRUE)
    if (axis$log && min(axis$limits) <= 0) {
      fail(c(
        "The {side} axis is logarithmic, so it cannot reach {signif(min(axis$limits), 3)}.",
        i = "Give a positive {.arg {side}lim}, or change {.arg log}."
      ))
    }
    chart[[side]] <- axis
  }
  chart$asp <- settings[["asp"]] %||% if (chart$equal) 1 else NA
  chart
}

# Colours are dealt out over the lines of all main layers, and other styles over the layers.
restyle <- function(chart, settings) {
  main <- which(layer_field(chart$layers, "main"))
  for (name in intersect(names(layer_settings), names(settings))) {
    counts <- vapply(chart$layers[main], function(l) if (name == "col") max(l$group) else 1, 0)
    values <- split(rep_len(settings[[name]], sum(counts)), rep(seq_along(main), counts))
    for (k in seq_along(main)) chart$layers[[main[k]]][[layer_settings[[name]]]] <- values[[k]]
  }
  if (!is.null(chart$tags) && !is.null(settings[["col"]])) {
    chart$tags$colour <- rep_len(settings[["col"]], nrow(chart$tags))
  }
  chart
}

text_inches <- function(text) {
  max(0, graphics::strwidth(as.character(text), "inches", cex = small_text))
}

open_window <- function(chart, legend_beside, style) {
  left <- text_inches(chart$tags$text)
  right <- if (legend_beside) text_inches(layer_field(chart$layers, "label")) else 0
  shares <- c(left, right + (right > 0) * 2.5 * graphics::par("csi")) / graphics::par("pin")[1]
  xlim <- with_room(chart$x, pmin(shares + c(0.03 * (left > 0), 0), 0.55))
  log <- paste(c("x", "y")[c(chart$x$log, chart$y$log)], collapse = "")
  do.call(graphics::plot.window, c(list(xlim, chart$y$limits, log, chart$asp), style))
}

draw_layer <- function(layer, chart) {
  x <- within_reach(layer$x, chart$x)
  if (layer$kind == "mark") {
    return(graphics::abline(v = x, col = layer$colour, lty = layer$lty, lwd = layer$lwd))
  }
  y <- within_reach(layer$y, chart$y)
  colours <- group_colours(layer)
  if (layer$kind == "point") {
    return(graphics::points(x, y, col = colours[layer$group], pch = layer$pch, cex = layer$cex))
  }
  for (own in split(seq_along(x), layer$group)) {
    colour <- colours[layer$group[own[1]]]
    if (layer$kind == "area") {
      graphics::polygon(x[own], y[own], col = colour, border = if (layer$lwd > 0) colour else NA)
    } else {
      graphics::lines(x[own], y[own], col = colour, lty = layer$lty, lwd = layer$lwd)
    }
  }
}

# Keeps drawing to the right of `x`, less a hair for the width of a line.
clip_from <- function(x) {
  left <- max(0, graphics::grconvertX(x, "user", "npc") - 0.003)
  across <- graphics::grconvertX(c(left, 1), "npc")
  up <- graphics::grconvertY(0:1, "npc")
  graphics::clip(across[1], across[2], up[1], up[2])
}

draw_tags <- function(chart) {
  clip_from(graphics::grconvertX(0, "npc"))
  tags <- place_tags(chart, small_text * graphics::par("csi") / graphics::par("pin")[2])
  graphics::segments(tags$text_x, tags$text_y, tags$x, tags$y, col = tags$colour, lwd = 0.5)
  text <- paste0(tags$text, " ")
  room <- graphics::grconvertX(tags$text_x[1], "user", "npc") * graphics::par("pin")[1]
  size <- small_text * if (room > 0) min(1, room / text_inches(text)) else 1
  graphics::text(tags$text_x, tags$text_y, text, adj = c(1, 0.5), col = tags$colour, cex = size)
}

draw_axes <- function(chart, style) {
  axis <- function(side, ticks, ...) {
    own <- list(side = side, at = ticks$at, labels = ticks$text, ...)
    if (length(ticks$at) > 0) do.call(graphics::axis, utils::modifyList(own, style))
  }
  if (!is.na(chart$asp)) { # The window is wider than was asked for.
    chart$x$limits <- graphics::grconvertX(0:1, "npc")
    chart$y$limits <- graphics::grconvertY(0:1, "npc")
  }
  axis(1, axis_ticks(chart$x))
  ticks <- axis_ticks(chart$y)
  axis(2, ticks, las = if (max(0, nchar(as.character(ticks$text))) <= 4) 1 else 0)
  if (!is.null(chart$top)) {
    axis(3, chart$top, mgp = c(3, 0.45, 0), tcl = -0.3, cex.axis = small_text)
    small_print(chart$top$title, 1.4)
  }
  do.call(graphics::box, style)
}

small_print <- function(text, line) {
  graphics::mtext(text, side = 3, line = line, cex = small_text * graphics::par("cex"))
}

draw_titles <- function(chart, settings, style) {
  title <- function(...) do.call(graphics::title, c(list(...), style), quote = TRUE)
  title(xlab = chart$x$title, ylab = chart$y$title, sub = settings[["sub"]])
  title(main = settings[["main"]], line = if (is.null(chart$top)) NA else 2.7)
  if (!is.null(chart$note)) small_print(chart$note, 0.3)
}
