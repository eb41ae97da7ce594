# The charts of a fit's predictions beside the data.

curve_chart <- function(object, response = NULL, lambda = NULL) {
  fit <- shown_fit(object, response, lambda)
  rows <- shown_rows(fit)
  predictor <- single_predictor(fit)
  if (is.null(predictor)) {
    fail(c(
      "The {.val curve} plot needs the values of exactly one numeric predictor.",
      i = "Use {.code type = \"fitted\"}."
    ))
  }
  x <- predictor$values[rows]
  y <- if (is_gaussian(fit)) fit$problem$y[rows] else observed_values(fit, rows, TRUE)
  grid <- seq(min(x), max(x), length.out = 400)
  curves <- predicted_means(fit, predictor$design_at(grid))
  data <- data.frame(
    x = grid, lambda = rep(fit$lambda, each = length(grid)), fitted = as.vector(curves)
  )
  # A wild curve may leave the picture, so that the data stay readable.
  reach <- grDevices::extendrange(y, f = 0.5)
  less <- if (is_gaussian(fit)) " less the offset" else " at an offset of 0"
  title <- paste0(observed_title(fit), if (!is.null(fit$inputs$offset)) less)
  new_chart(
    data, chart_axis(predictor$name, x, ticks = time_ticks(x, predictor$kind)),
    chart_axis(title, c(y, pmin(pmax(curves, reach[1]), reach[2]))),
    c(list(rows_layer(x, y)), curve_layers(grid, curves, fit$lambda))
  )
}

curve_layers <- function(grid, curves, lambda) {
  labels <- penalty_label(lambda)
  colours <- ordered_colours(lambda)
  listed <- is_listed(lambda, 6) & !duplicated(labels)
  lapply(seq_along(lambda), function(k) {
    label <- if (listed[k]) labels[k]
    chart_layer("line", grid, curves[, k], colours[k], label = label, main = TRUE, lwd = 2)
  })
}

fitted_chart <- function(object, response = NULL, lambda = NULL) {
  fit <- shown_fit(object, response, lambda)
  check_one_penalty(fit, "fitted")
  training <- training_rows(fit)
  rows <- shown_rows(fit)
  fitted <- predicted_means(fit, design_rows(training$design, rows), training$offset[rows])[, 1]
  observed_chart(data.frame(fitted = fitted), fit, rows, "Fitted")
}

# A single fit, GCV and REML hold out no row, so they show leave-one-out.
residuals_chart <- function(object, response = NULL, lambda = NULL) {
  fit <- shown_fit(object, response, lambda)
  check_one_penalty(fit, "residuals")
  splits <- object[["splits"]]
  if (is.null(splits) || holds_out_none(splits$kind)) {
    training_rows(fit)
    splits <- read_folds(stand_in_folds(fit), training_inputs(fit), "folds")
  }
  held_out <- held_out_matrix(fit, splits)[, 1]
  rows <- thinned(which(!is.na(held_out)))
  chart <- observed_chart(data.frame(held_out = held_out[rows]), fit, rows, "Held-out prediction")
  chart$data$residual <- chart$data$observed - chart$data$held_out
  replace(chart, "note", paste("From", splits$label))
}

# Bounds rule out leave-one-out. The rows are dealt in turn, since a plot must not use the RNG.
stand_in_folds <- function(fit) {
  if (is_bounded(fit)) rep_len(1:10, fit$inputs$given_rows) else "loo"
}

# `data` has the predictions for the `rows`. A perfect fit would lie on the diagonal.
observed_chart <- function(data, fit, rows, title) {
  data$observed <- observed_values(fit, rows)
  limits <- range(data)
  has_classes <- !is.null(fit$problem$family$classes)
  layers <- list(
    chart_layer("line", limits, limits, ink$accent, lty = "dashed"),
    rows_layer(data[[1]], data$observed, main = !has_classes)
  )
  if (has_classes) {
    data$bin <- probability_bins(data[[1]])
    layers <- c(layers, calibration_layers(data, fit$problem$weights[rows] %||% 1))
  }
  new_chart(
    data, chart_axis(paste(title, "at", penalty_label(fit$lambda)), limits),
    chart_axis(observed_title(fit), limits), layers
  )
}

# Up to 10 bins of about as many rows, in rising order. Equal probabilities stay together.
probability_bins <- function(probability) {
  rows <- length(probability)
  bins <- ceiling(rank(probability) * min(10, ceiling(sqrt(rows) / 2)) / rows)
  match(bins, sort(unique(bins)))
}

# A row's class is 0 or 1, so only the share in a bin can be compared with a probability.
calibration_layers <- function(data, weights) {
  sums <- rowsum(weights * cbind(1, data[[1]], data$observed), data$bin)
  means <- unname(sums[, 2:3, drop = FALSE] / sums[, 1])
  list(
    chart_layer("line", means[, 1], means[, 2], label = "Share in each bin", main = TRUE),
    chart_layer("point", means[, 1], means[, 2], main = TRUE)
  )
}

observed_values <- function(fit, rows, per_exposure = FALSE) {
  y <- fit$inputs$y[rows]
  if (is_multinomial(fit)) return(as.double(y == fit[["class"]] - 1))
  if (per_exposure && family_name(fit) == "poisson") y / exp(fit$inputs$offset[rows] %||% 0) else y
}

observed_title <- function(fit) {
  class <- if (is.null(fit$problem$trials)) fit$problem$family$classes[fit[["class"]] %||% 2]
  paste(c(fit$inputs$responses, class), collapse = " = ")
}

shown_rows <- function(fit) {
  thinned(present_among(fit$problem$weights, training_rows(fit)$design$rows))
}

thinned <- function(rows, most = 10000) {
  rows[round(seq(1, length(rows), length.out = min(length(rows), most)))]
}

rows_layer <- function(x, y, ...) {
  crowded <- length(x) > 500
  colour <- if (crowded) "#33333340" else "#333333A6"
  chart_layer("point", x, y, colour, pch = 16, cex = if (crowded) 0.5 else 0.9, ...)
}

time_ticks <- function(x, kind) {
  if (!isTRUE(kind %in% c("dates", "date-times"))) return(NULL)
  at <- pretty(if (kind == "dates") .Date(range(x)) else .POSIXct(range(x)))
  list(at = as.double(at), text = attr(at, "labels"))
}

# The model's only predictor, or NULL: its `name`, `kind` and training `values`, and a function
# `design_at` that builds the columns for other values.
single_predictor <- function(fit) {
  blueprint <- fit$inputs$blueprint
  columns <- length(blueprint$names) - NROW(blueprint$monomials$powers)
  if (is_precomputed_fit(fit) || is_slim(fit) || "text" %in% blueprint$kinds) return(NULL)
  if (columns != 1) return(transformed_predictor(fit))
  list(
    name = blueprint$names[1], kind = blueprint$kinds[1],
    values = design_columns(training_rows(fit)$design, 1)[, 1],
    design_at = function(x) add_monomials(new_design(list(x), length(x)), blueprint$monomials)
  )
}

# For formulas such as y ~ x + I(x^2) and y ~ ns(x, 4), whose columns come from one variable.
transformed_predictor <- function(fit) {
  blueprint <- fit$inputs$blueprint
  name <- unique(c(blueprint$keys[!is.na(blueprint$keys)], blueprint$needs))
  if (length(name) != 1 || length(blueprint$needs) == 0) return(NULL)
  design_at <- function(x) read_newdata(blueprint, stats::setNames(list2DF(list(x)), name))$design
  design <- training_rows(fit)$design
  column <- match(name, blueprint$names)
  # The variable may be gone, or changed since the fit, so it must still give the fit's columns.
  tryCatch(
    {
      values <- if (is.na(column)) variable_of_call(fit, name) else design_columns(design, column)
      values <- fill_numbers(values, unlist(blueprint$source_means))
      same <- all.equal(dense_matrix(design_at(drop(values))), dense_matrix(design))
      if (isTRUE(same) && is_plain_number(values) && NCOL(values) == 1) {
        list(name = name, values = drop(values), design_at = design_at)
      }
    },
    error = function(error) NULL
  )
}

# Only looks up names: a call that made the data is never run again.
variable_of_call <- function(fit, name) {
  env <- environment(fit$inputs$blueprint$formula)
  data <- if (is.name(fit$call$data)) eval(fit$call$data, env)
  eval(as.name(name), data, env)[fit$inputs$kept %||% TRUE]
}
