# A chart says what a plot shows, and draw_chart() and ggplot_chart() only render it.
#   data        the numbers behind it, for the user
#   x, y        from chart_axis()
#   layers      from chart_layer(), the lowest first
#   top         a second x axis: list(title, at, text)
#   tags        names at the left: x, y, text and colour, the most important first. They follow the
#               lines of the main layer, if there is one.
#   note        a line of small print
#   equal       whether the axes share one scale
#   is_full     whether the layers leave no corner for the legend

new_chart <- function(data, x, y, layers, ..., equal = FALSE, is_full = FALSE) {
  layers <- Filter(function(layer) length(layer$x) > 0, layers)
  list(data = data, x = x, y = y, layers = layers, ..., equal = equal, is_full = is_full)
}

# `ticks` is list(at, text), or NULL for the usual ones. A log axis shows 0 at `zero_at`.
chart_axis <- function(title, values, log = FALSE, ticks = NULL, zero_at = NULL) {
  limits <- range(values, finite = TRUE)
  if (limits[1] == limits[2]) {
    limits <- if (limits[1] == 0) c(-1, 1) else sort(limits * c(0.5, 2))
  }
  list(title = title, limits = limits, log = log, ticks = ticks, zero_at = zero_at)
}

no_ticks <- list(at = numeric(), text = character())

# `kind` is "line", "point", "area" or "mark" (vertical lines). `group` numbers the separate lines
# or areas from 1, and `colour` is recycled over them. A `label` puts the layer in the legend. The
# user's `col`, `lwd` and so on apply to the `main` layers.
chart_layer <- function(kind, x, y = x, colour = ink$main, group = 1L, label = NULL, main = FALSE,
                        lty = "solid", lwd = 1.5, pch = 19, cex = 1) {
  list(
    kind = kind, x = as.vector(x), y = as.vector(y), group = rep_len(as.vector(group), length(x)),
    colour = colour, label = label, main = main, lty = lty, lwd = lwd, pch = pch, cex = cex
  )
}

# One line for each column of `y`.
lines_layer <- function(x, y, ...) {
  y <- as.matrix(y)
  chart_layer("line", rep(x, ncol(y)), y, group = col(y), ...)
}

band_layer <- function(x, lower, upper, ...) {
  chart_layer("area", c(x, rev(x)), c(lower, rev(upper)), ...)
}

group_colours <- function(layer) rep_len(layer$colour, max(layer$group))

legend_layers <- function(chart) Filter(function(layer) !is.null(layer$label), chart$layers)

layer_field <- function(layers, name) unlist(lapply(layers, `[[`, name))

# Colours that stay apart for colour-blind readers.
ink <- list(
  main = "#0072B2", band = "#0072B22E", accent = "#D55E00", second = "#009E73", dark = "grey20",
  faint = "grey72", wash = "grey90"
)

distinct_colours <- function(count) {
  safe <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255")
  rep_len(c(safe, "#999933", "grey20"), count)
}

# One for each value. A long sequence is shaded in order.
ordered_colours <- function(values) {
  count <- length(values)
  if (count <= 6) return(distinct_colours(count))
  grDevices::hcl.colors(count + 1, "viridis")[rank(values, ties.method = "first")]
}

# Which values of a long sequence go in the legend.
is_listed <- function(values, most) {
  rank(values, ties.method = "first") %in% round(seq(1, length(values), length.out = most))
}

# Where each penalty goes on a log axis, which has no place for 0 but a little left of the rest.
penalty_positions <- function(lambda) {
  if (all(lambda > 0)) return(lambda)
  positive <- if (any(lambda > 0)) range(lambda[lambda > 0]) else c(1, 1)
  pmax(lambda, positive[1] / max(3, (positive[2] / positive[1])^0.1))
}

penalty_axis <- function(lambda, shown = penalty_positions(lambda)) {
  zero_at <- if (any(lambda == 0)) min(penalty_positions(lambda))
  chart_axis("Penalty (lambda)", shown, log = TRUE, zero_at = zero_at)
}

# Labels penalties that were solved for, so no df is interpolated.
df_axis <- function(at, df, is_estimate) {
  wanted <- seq(log(min(at)), log(max(at)), length.out = 9)
  chosen <- unique(vapply(wanted, function(w) which.min(abs(log(at) - w)), 0L))
  text <- as.character(round(df[chosen], ifelse(df[chosen] < 1, 2, df[chosen] < 100)))
  title <- paste0("Degrees of freedom", if (is_estimate) " (estimated)")
  list(title = title, at = at[chosen], text = text)
}

# Vertical lines at named penalties.
mark_layers <- function(at) {
  at <- at[!is.na(at)]
  Map(function(x, label, colour, lty) {
    chart_layer("mark", x, label = label, colour = colour, lty = lty, lwd = 1.2)
  }, at, names(at), c(ink$accent, ink$dark)[seq_along(at)], c("dashed", "dotted")[seq_along(at)])
}

axis_ticks <- function(axis) {
  if (!is.null(axis$ticks)) return(axis$ticks)
  limits <- sort(axis$limits)
  if (!axis$log) {
    at <- pretty(limits)
    return(list(at = at, text = format(at, trim = TRUE, digits = 15)))
  }
  at <- grDevices::axisTicks(log10(limits) + c(-0.01, 0.01), log = TRUE, nint = 6)
  is_decade <- abs(log10(at) - round(log10(at))) < 1e-9
  at <- at[(is_decade | sum(is_decade) < 3) & at >= 2.9 * (axis$zero_at %||% 0)]
  at <- c(axis$zero_at, at)
  text <- sub("e[+]?(-?)0*", "e\\1", short_number(at, 6))
  list(at = at, text = replace(text, at == axis$zero_at, "0"))
}

# Devices drop or garble what is infinite or very far off, and a log axis what is not positive.
within_reach <- function(values, axis) {
  limits <- sort(axis$limits)
  reach <- if (axis$log) limits * c(1e-6, 1e6) else limits + c(-100, 100) * diff(limits)
  pmin(pmax(values, reach[1]), reach[2])
}

# Widens an axis so that these shares of its length are free, below and above.
with_room <- function(axis, shares) {
  ends <- if (axis$log) log(axis$limits) else axis$limits
  ends <- ends + c(-1, 1) * shares * diff(ends) / (1 - sum(shares))
  if (axis$log) exp(ends) else ends
}

# Moves the tags to where their lines enter the window, which the user may have changed.
tags_at_edge <- function(chart) {
  tags <- chart$tags
  edge <- chart$x$limits[1]
  tags$x <- pmax(tags$x, edge)
  for (layer in Filter(function(layer) layer$main && layer$kind == "line", chart$layers)) {
    tags$y <- vapply(split(seq_along(layer$x), layer$group), function(own) {
      layer$y[own][which.min(abs(log(layer$x[own] / max(edge, min(layer$x)))))]
    }, 0, USE.NAMES = FALSE)
  }
  tags
}

# Keeps as many tags as fit, each `gap` high (a share of the y axis), and gives them the position
# `text_x`, `text_y`. Isotonic regression finds the least movement that leaves no overlap.
place_tags <- function(chart, gap) {
  limits <- sort(chart$y$limits)
  tags <- utils::head(tags_at_edge(chart), 1 + floor(1 / gap))
  tags <- tags[order(tags$y), ]
  steps <- gap * (seq_len(nrow(tags)) - 1)
  wanted <- (tags$y - limits[1]) / diff(limits)
  base <- pmin(pmax(stats::isoreg(wanted - steps)$yf, 0), 1 - max(steps))
  tags$text_y <- limits[1] + (base + steps) * diff(limits)
  tags$text_x <- with_room(chart$x, c(0.04, 0))[1]
  tags
}
