# The chart of each group's degrees of freedom, named with its penalty.

groups_chart <- function(object, labels = 15) {
  groups <- object[["groups"]]
  if (is.null(groups)) {
    fail("{.code type = \"groups\"} needs a result of {.fn ridge_cv} with {.arg penalty_groups}.")
  }
  shown <- groups[utils::head(order(-groups$df), check_count(labels, "labels")), ]
  at <- rev(seq_len(nrow(shown)))
  x <- chart_axis("Degrees of freedom", c(0, shown$df))
  x$ticks <- axis_ticks(x)
  x$limits <- with_room(x, c(0.03, 0)) # For the points at 0.
  layers <- list(
    chart_layer("line", rbind(0, shown$df), rbind(at, at), group = rep(at, each = 2)),
    chart_layer("point", shown$df, at, main = TRUE)
  )
  text <- paste0(shorten(shown$group, 20), ", ", penalty_label(shown$lambda))
  new_chart(
    shown, x, chart_axis("", c(0.5, max(at) + 0.5), ticks = no_ticks), layers,
    tags = data.frame(x = x$limits[1], y = at, text = text, colour = ink$dark),
    note = if (nrow(shown) < nrow(groups)) paste(nrow(shown), "of", nrow(groups), "groups")
  )
}
