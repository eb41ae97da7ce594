# The chart of the coefficients against the penalty.

path_chart <- function(object, response = NULL, lambda = NULL, labels = 12, standardized = NULL) {
  fit <- shown_fit(object, response, lambda)
  check_linear(fit, "A plot of paths")
  names <- fit$inputs$blueprint$names
  if (length(names) == 0) fail("The model has no predictors, so there are no paths to plot.")
  marks <- if (inherits(object, "ridgecv_cv") && is.null(lambda)) {
    own <- if (!is_multinomial(fit)) response
    chosen_penalties(object, shown_response(object, own))
  } else {
    stats::setNames(fit$lambda, penalty_label(fit$lambda))
  }
  is_own_grid <- length(marks) > 10
  path <- if (is_own_grid) {
    fit
  } else if (is_slim(fit)) { # Its summaries are of all responses together.
    select_response(whole_path(fit_at(object, NULL), marks), response %||% 1)
  } else {
    whole_path(fit, marks)
  }
  standardized <- shows_standardized(fit, standardized)
  falling <- order(path$lambda, decreasing = TRUE)
  slopes <- t(path$solution$slopes * slope_units(fit, standardized))[falling, , drop = FALSE]
  lambda <- path$lambda[falling]
  at <- penalty_positions(lambda)
  largest <- largest_columns(fit)
  named <- tagged_columns(labels, names, largest)
  colours <- distinct_colours(length(named))
  layers <- c(
    background_paths(at, slopes, setdiff(largest, named), main = length(named) == 0),
    list(lines_layer(at, slopes[, named, drop = FALSE], colour = colours, main = TRUE)),
    if (!is_own_grid) path_marks(pmax(marks, min(at)))
  )
  data <- list2DF(list(
    term = rep(names, each = length(at)), lambda = rep(lambda, length(names)),
    df = rep(path$df[falling], length(names)), estimate = as.vector(slopes)
  ))
  title <- for_response(slope_title(standardized), object, response)
  new_chart(
    data, penalty_axis(lambda), chart_axis(title, range(0, slopes)), layers,
    top = df_axis(at, path$df[falling], path$df_estimated),
    tags = if (length(named) > 0) {
      data.frame(
        x = min(at), y = slopes[length(at), named], text = shorten(names[named], 25),
        colour = colours
      )
    }
  )
}

# The fit on the default grid, widened if need be to take in the `marks`.
whole_path <- function(fit, marks) {
  path <- solve_fit(fit, read_request(NULL))
  if (all(marks >= min(path$lambda) & marks <= max(path$lambda))) return(path)
  ends <- log(range(setdiff(c(path$lambda, marks), 0)))
  grid <- c(exp(seq(ends[2], ends[1], length.out = 100)), if (any(marks == 0)) 0)
  solve_fit(path, read_request(grid))
}

shows_standardized <- function(fit, standardized) {
  check_flag(standardized %||% any(fit$problem$standardize), "standardized")
}

slope_title <- function(standardized) if (standardized) "Coefficient per SD" else "Coefficient"

# What each slope is multiplied by for display.
slope_units <- function(fit, standardized) {
  if (standardized) fit$solution$scale else rep(1, length(fit$solution$scale))
}

# The columns by how far they move the prediction at the fit's penalties, the furthest first.
largest_columns <- function(fit) {
  order(rowSums(abs(fit$solution$slopes)) * fit$solution$scale, decreasing = TRUE)
}

tagged_columns <- function(labels, names, largest) {
  if (is.character(labels)) return(column_positions(labels, names, "labels"))
  utils::head(largest, check_count(labels, "labels", least = 0))
}

column_positions <- function(wanted, names, argument) {
  positions <- match(wanted, if (is.numeric(wanted)) seq_along(names) else names)
  if (anyNA(positions)) {
    fail(c(
      "{.arg {argument}} has {.val {wanted[is.na(positions)][1]}}, which is not a column.",
      i = "The columns are {.field {names}}."
    ))
  }
  unique(positions)
}

# Thousands of lines would be slow and say no more than the band that they fill.
background_paths <- function(at, slopes, columns, main, most = 200) {
  columns <- columns[order(apply(abs(slopes[, columns, drop = FALSE]), 2, max), decreasing = TRUE)]
  rest <- columns[-seq_len(most)]
  drawn <- slopes[, utils::head(columns, most), drop = FALSE]
  list(
    if (length(rest) > 0) {
      limits <- apply(slopes[, rest, drop = FALSE], 1, range)
      label <- count_of(length(rest), "smaller path")
      band_layer(at, limits[1, ], limits[2, ], colour = ink$wash, label = label)
    },
    lines_layer(at, drawn, colour = ink$faint, lwd = 0.7, main = main)
  )
}

path_marks <- function(at) {
  if (length(at) <= 2) return(mark_layers(at[!duplicated(names(at))]))
  label <- "Fitted penalties"
  list(chart_layer("mark", at, colour = ink$accent, label = label, lty = "dashed", lwd = 1))
}
