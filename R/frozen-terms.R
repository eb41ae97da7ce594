# A frozen expression of a formula, or "recipe", has what it learnt from the training data written
# into it, so that a new row's value never depends on the other new rows.

# Also notes what new data must supply: the blueprint's `keys` and `needs`.
freeze_terms <- function(blueprint, values, data, rows) {
  computed <- which(is.na(blueprint$sources))
  blueprint$keys <- make.unique(frame_names(data))[blueprint$sources]
  blueprint$units <- learn_units(stats::setNames(values, blueprint$keys)[!is.na(blueprint$keys)])
  blueprint[c("sources", "removed")] <- list(NULL)
  if (length(computed) + length(blueprint$offsets) == 0) return(blueprint)

  env <- environment(blueprint$formula)
  evaluate <- function(part, seen = data) suppressWarnings(evaluate_in(part, seen, env, "data"))
  recipes <- lapply(computed, function(v) {
    seen <- data_for(v, data, blueprint)
    expression <- without_contrasts(blueprint$expressions[[v]], values[[v]])
    freeze(expression, function(part) evaluate(part, seen), values[[v]])
  })
  blueprint$expressions[computed] <- recipes
  blueprint$offsets <- lapply(blueprint$offsets, freeze, evaluate)

  mentioned <- unique(unlist(lapply(c(recipes, blueprint$offsets), all.vars)))
  is_per_row <- function(name) rows > 1 && NROW(get0(name, env)) == rows
  needed <- mentioned %in% names(data)
  needed[!needed] <- vapply(mentioned[!needed], is_per_row, NA)
  blueprint$needs <- mentioned[needed]
  sources <- sapply(blueprint$needs, function(name) evaluate(as.name(name)), simplify = FALSE)
  units <- learn_units(sources, in_terms = TRUE)
  blueprint$units[names(units)] <- units
  blueprint
}

# The blueprint keeps the contrasts, which C() could not set on the few levels of new data.
without_contrasts <- function(expression, value) {
  sets_contrasts <- is.factor(value) && rlang::is_call(expression, "C", ns = c("", "stats"))
  if (sets_contrasts) match.call(stats::C, expression)$object else expression
}

# Splines refuse to be evaluated at no points, which may be all that is left without NA.
lacks_points <- function(recipe, data) {
  if (!any(c("ns", "bs") %in% all.names(recipe))) return(FALSE)
  used <- .subset(data, intersect(all.vars(recipe), names(data)))
  any(vapply(used, function(x) all(is.na(x)), NA))
}

column_summaries <- c("mean", "median", "sd", "var", "min", "max", "range", "quantile", "sum")

learning_terms <- c("scale", "poly", "ns", "bs")

# Names mean something else inside the others.
is_open_call <- function(x) is.call(x) && !operator_of(x) %in% c("function", "~", "with")

# lm() freezes the outermost call only, and so predicts I(scale(x)^2) and I(x - mean(x)) wrongly.
# `value` is the call's own, if it is known.
freeze <- function(expression, evaluate, value = NULL) {
  if (!is_open_call(expression)) return(expression)
  name <- rlang::call_name(expression) %||% ""
  if (name %in% column_summaries) return(evaluate(expression))
  if (name %in% learning_terms) value <- value %||% evaluate(expression)
  expression <- switch(name,
    `-` = , difftime = with_time_unit(expression, evaluate),
    as.numeric = , as.double = , as.integer = with_factor_levels(expression, evaluate),
    cut = with_breaks(expression, evaluate),
    expression
  )
  for (k in which(vapply(expression, is.call, NA)[-1]) + 1) {
    expression[[k]] <- freeze(expression[[k]], evaluate)
  }
  if (name == "scale") return(frozen_scale(expression, value))
  if (is.null(value)) expression else stats::makepredictcall(value, expression)
}

# makepredictcall() misses base::scale(), and arguments given by position.
frozen_scale <- function(expression, value) {
  expression <- match.call(scale, expression)
  expression$center <- attr(value, "scaled:center") %||% FALSE
  expression$scale <- attr(value, "scaled:scale") %||% FALSE
  expression
}

# R picks the unit of a difference of date-times by the least of them.
with_time_unit <- function(expression, evaluate) {
  is_minus <- operator_of(expression) == "-"
  if (is_minus && length(expression) != 3) return(expression)
  if (is_minus && !inherits(attempt(expression[[2]], evaluate), "POSIXt")) return(expression)
  value <- attempt(expression, evaluate)
  if (!inherits(value, "difftime")) return(expression)
  if (is_minus) expression[[1]] <- quote(difftime)
  expression <- match.call(difftime, expression)
  expression$units <- units(value)
  expression
}

# A part of a call may mean nothing on its own.
attempt <- function(part, evaluate) tryCatch(evaluate(part), ridgecv_error = function(error) NULL)

# A factor's numbers are positions among its levels, which new data need not all have.
with_factor_levels <- function(expression, evaluate) {
  x <- if (length(expression) == 2) attempt(expression[[2]], evaluate)
  if (is.factor(x)) expression[[2]] <- call("factor", expression[[2]], levels = levels(x))
  expression
}

# cut(x, 3) divides the range that it is given. The outer intervals also take what lies beyond it.
with_breaks <- function(expression, evaluate) {
  call <- match.call(cut.default, expression)
  count <- attempt(call$breaks, evaluate)
  x <- attempt(call$x, evaluate)
  if (!is_number(count) || !is_plain_number(x)) return(expression)
  limits <- range(x, na.rm = TRUE)
  if (limits[1] == limits[2]) return(expression)
  call$labels <- levels(evaluate(expression)) %||% FALSE
  call$breaks <- c(-Inf, seq(limits[1], limits[2], length.out = count + 1)[2:count], Inf)
  call
}
