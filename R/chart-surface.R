# The chart of the loss over two slopes. The loss, the penalty and their sum are all "bowls":
# list(curvature, bottom), whose height at t is (t - bottom)' curvature (t - bottom).

surface_chart <- function(object, response = NULL, lambda = NULL, terms = NULL,
                          standardized = NULL, penalized = FALSE) {
  fit <- shown_fit(object, response, lambda)
  check_linear(fit, "The loss surface")
  if (!is_gaussian(fit)) {
    fail(c(
      "The {.val surface} plot draws the ellipses of squared error, and a deviance has none.",
      i = "Use {.code type = \"path\"}."
    ))
  }
  if (is_bounded(fit)) {
    fail(c(
      "The {.val surface} plot shows where the loss touches the penalty, and a fit with {.arg lower}
       or {.arg upper} need not lie there.",
      i = "Use {.code type = \"path\"}."
    ))
  }
  check_one_penalty(fit, "surface")
  pair <- surface_columns(fit, terms)
  standardized <- shows_standardized(fit, standardized)
  units <- slope_units(fit, standardized)[pair]
  # Iteration cannot reach least squares, so there the path ends where the default grid does.
  whole <- whole_path(fit, c(fit$lambda, if (!fit$df_estimated) 0))
  target <- fit$problem$target$slopes[pair] %||% 0
  path <- t((whole$solution$slopes[pair, ] - target) * units)
  solution <- (fit$solution$slopes[pair, 1] - target) * units
  bowls <- surface_bowls(fit, pair, units, solution)
  window <- surface_window(bowls$penalty, solution, path)
  shown <- if (check_flag(penalized, "penalized")) bowls$objective else bowls$loss
  layers <- c(
    contour_layers(shown, window, if (penalized) "Loss + penalty" else "Loss"),
    if (!penalized && fit$lambda > 0) constraint_layers(bowls, solution, window),
    list(
      chart_layer("line", path[, 1], path[, 2], ink$dark, label = "Path of solutions", main = TRUE),
      chart_layer("point", 0, 0, ink$dark, pch = 3),
      chart_layer("point", solution[1], solution[2], ink$accent, label = penalty_label(fit$lambda))
    )
  )
  names <- fit$inputs$blueprint$names
  titles <- paste0(
    "Coefficient of ", names[pair], if (any(target != 0)) " less its target",
    if (standardized) " (per SD)"
  )
  note <- if (length(names) > 2) "Other coefficients held at their fitted values"
  new_chart(
    data.frame(lambda = whole$lambda, x = path[, 1], y = path[, 2]),
    chart_axis(titles[1], window$limits[, 1]),
    chart_axis(for_response(titles[2], object, response), window$limits[, 2]), layers,
    note = note, equal = window$equal, is_full = TRUE
  )
}

surface_columns <- function(fit, terms) {
  names <- fit$inputs$blueprint$names
  can_vary <- fit$solution$scale > 0 & fit$problem$penalty_factor < Inf
  pair <- if (is.null(terms)) {
    sort(utils::head(intersect(largest_columns(fit), which(can_vary)), 2))
  } else {
    column_positions(terms, names, "terms")
  }
  if (length(pair) != 2 || !all(can_vary[pair])) {
    fail(c(
      "The loss surface needs two different columns, neither constant nor forced to 0.",
      i = if (sum(can_vary) >= 2) "Give two of {.field {names[can_vary]}} as {.arg terms}."
    ))
  }
  pair
}

surface_bowls <- function(fit, pair, units, solution) {
  problem <- fit$problem
  rows <- present_rows(problem$weights) %||% TRUE
  x <- design_columns(training_rows(fit)$design, pair)[rows, , drop = FALSE]
  if (problem$intercept) x <- sweep(x, 2, fit$solution$centre[pair])
  x <- sweep(x, 2, units, "/") * sqrt((problem$weights[rows] %||% 1) / nrow(x))
  scales <- ifelse(problem$standardize[pair], fit$solution$scale[pair], 1)
  loss <- crossprod(x)
  penalty <- diag(problem$penalty_factor[pair] * (scales / units)^2)
  # At the solution the slope of the loss balances the penalty's, which locates the loss's bottom.
  axes <- principal_axes(loss)
  pull <- crossprod(axes$vectors, fit$lambda * penalty %*% solution / axes$size)
  step <- axes$vectors %*% ifelse(axes$values > 0, pull / axes$values, 0) / axes$size
  list(
    loss = list(curvature = loss, bottom = solution + drop(step)),
    penalty = list(curvature = penalty, bottom = c(0, 0)),
    objective = list(curvature = loss + fit$lambda * penalty, bottom = solution)
  )
}

# The eigensystem for coordinates multiplied by `size`. A curvature lost in rounding is 0.
principal_axes <- function(curvature, size = sqrt(diag(curvature))) {
  axes <- eigen(curvature / tcrossprod(size), symmetric = TRUE)
  axes$values[axes$values < 1e-14 * axes$values[1]] <- 0
  c(axes, list(size = size))
}

bowl_height <- function(bowl, point) {
  max(0, sum((point - bowl$bottom) * bowl$curvature %*% (point - bowl$bottom)))
}

# Takes in the ball, and as much of the path as leaves the ball visible.
surface_window <- function(penalty, solution, path) {
  weights <- diag(penalty$curvature)
  radii <- ifelse(weights > 0, sqrt(bowl_height(penalty, solution) / weights), abs(solution))
  radii[radii == 0] <- 1
  near <- path[abs(path[, 1]) <= 6 * radii[1] & abs(path[, 2]) <= 6 * radii[2], , drop = FALSE]
  limits <- apply(rbind(radii, -radii, near), 2, grDevices::extendrange, f = 0.2)
  equal <- weights[1] > 0 && isTRUE(all.equal(weights[1], weights[2]))
  if (equal) limits <- rep(colMeans(limits), each = 2) + c(-0.5, 0.5) * max(diff(limits))
  list(limits = matrix(limits, 2), equal = equal)
}

# The exact contour at a height. It is traced along the valley and cut off well outside the window,
# so a very long ellipse and a pair of parallel lines need no case of their own.
bowl_contour <- function(bowl, height, window, reach = 8) {
  axes <- principal_axes(bowl$curvature, 1 / apply(abs(window$limits), 2, max))
  bottom <- drop(crossprod(axes$vectors, bowl$bottom * axes$size))
  half_length <- if (axes$values[2] > 0) sqrt(height / axes$values[2]) else Inf
  ends <- pmin(pmax(bottom[2] + c(-1, 1) * half_length, -reach), reach)
  along <- mean(ends) + diff(ends) / 2 * cos(seq(0, pi, length.out = 150))
  across <- sqrt(pmax(0, height - axes$values[2] * (along - bottom[2])^2) / axes$values[1])
  points <- cbind(bottom[1] + c(across, -rev(across), across[1]), c(along, rev(along), along[1]))
  sweep(tcrossprod(points, axes$vectors), 2, axes$size, "/")
}

contour_layer <- function(kind, bowl, heights, window, ...) {
  contours <- lapply(heights, bowl_contour, bowl = bowl, window = window)
  points <- do.call(rbind, contours)
  group <- rep(seq_along(heights), each = nrow(contours[[1]]))
  chart_layer(kind, points[, 1], points[, 2], group = group, ...)
}

# Translucent contours pile up, so the lowest ground is darkest.
contour_layers <- function(bowl, window, label) {
  corners <- expand.grid(window$limits[, 1], window$limits[, 2])
  heights <- max(apply(corners, 1, bowl_height, bowl = bowl)) * ((9:1 - 0.5) / 10)^2
  is_flat <- principal_axes(bowl$curvature)$values[2] == 0
  list(
    contour_layer("area", bowl, heights, window, colour = "#0072B210", lwd = 0),
    contour_layer("line", bowl, heights, window, colour = "#5BA3CC", lwd = 0.7, label = label),
    if (is_flat) {
      contour_layer("line", bowl, 0, window, lwd = 3.5, label = "Flat floor")
    } else {
      chart_layer("point", bowl$bottom[1], bowl$bottom[2], pch = 4, cex = 1.6, label = "Bottom")
    }
  )
}

constraint_layers <- function(bowls, solution, window) {
  if (all(bowls$penalty$curvature == 0)) return(NULL)
  through_solution <- function(kind, bowl, ...) {
    contour_layer(kind, bowl, bowl_height(bowl, solution), window, ...)
  }
  list(
    through_solution("area", bowls$penalty, colour = "#D55E0026", lwd = 0),
    through_solution("line", bowls$penalty, colour = ink$accent, label = "Constraint ball"),
    through_solution("line", bowls$loss, label = "Touching contour")
  )
}
