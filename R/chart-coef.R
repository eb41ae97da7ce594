# The chart of the largest coefficients, with their intervals.

coef_chart <- function(object, response = NULL, lambda = NULL, labels = 15, standardized = TRUE) {
  fit <- check_linear(shown_fit(object, response, lambda), "A plot of coefficients")
  check_one_penalty(fit, "coef")
  names <- fit$inputs$blueprint$names
  shown <- tagged_columns(labels, names, largest_columns(fit))
  if (length(shown) == 0) {
    fail("There are no coefficients to plot: that needs a predictor, and {.arg labels} above 0.")
  }
  units <- slope_units(fit, check_flag(standardized, "standardized"))
  estimate <- (fit$solution$slopes[, 1] * units)[shown]
  half <- (slope_margins(fit) * units)[shown]
  data <- data.frame(
    term = names[shown], estimate = estimate, lower = estimate - half, upper = estimate + half
  )
  at <- rev(seq_along(shown))
  title <- paste0(slope_title(standardized), if (!all(is.na(half))) ", with 95% interval")
  x <- chart_axis(for_response(title, object, response), c(0, unlist(data[-1])))
  layers <- list(
    lines_layer(x$limits, rbind(at, at), colour = ink$wash, lwd = 0.7),
    chart_layer("mark", 0, colour = ink$dark, lty = "dotted", lwd = 1),
    chart_layer("line", rbind(data$lower, data$upper), rbind(at, at), group = rep(at, each = 2)),
    chart_layer("point", estimate, at, main = TRUE)
  )
  count <- count_of(length(names), "coefficient")
  if (length(shown) < length(names)) count <- paste(length(shown), "of", count)
  new_chart(
    data, x, chart_axis("", c(0.5, max(at) + 0.5), ticks = no_ticks), layers,
    tags = data.frame(x = x$limits[1], y = at, text = shorten(data$term, 25), colour = ink$dark),
    note = paste(count, "at", penalty_label(fit$lambda))
  )
}

# Half the width of each slope's 95% interval. NA if the fit is slim, bounded or too large.
slope_margins <- function(fit) {
  if (!has_residual_sums(fit) || is_bounded(fit)) return(NA)
  fit <- exact_if_possible(fit)
  if (fit$df_estimated) return(NA)
  utils::tail(standard_errors(fit), nrow(fit$solution$slopes)) * t_quantile(fit, 0.95)
}
