# Reads a formula into variables and terms. terms() sees only what the formula spells out: the columns
# that `.` stands for bypass it, because thousands of them overflow its stack.

read_formula <- function(formula, data, left_out) {
  if (length(formula) != 3) {
    fail(c("{.arg formula} has no response.", i = "Write it as {.code y ~ x}."))
  }
  dot <- which(!names(data) %in% c(all.vars(formula[[2]]), left_out))
  has_dot <- "." %in% all.vars(formula[[3]])
  if (has_dot && is.null(data)) fail("{.arg formula} has {.code .}, so it needs {.arg data}.")
  runs <- if (has_dot) dot_runs(names(data), dot, all.vars(formula[[3]]))
  terms <- terms_with_dot(formula, runs)
  if (has_dot && interacts(terms, names(runs)[vapply(runs, is.numeric, NA)])) {
    runs <- lapply(names(data)[dot], as.name)
    terms <- terms_with_dot(formula, runs)
  }
  blueprint <- expand_runs(terms, Filter(is.numeric, runs), names(data))
  c(blueprint, list(
    formula = formula, intercept = attr(terms, "intercept") == 1, left_out = if (has_dot) left_out
  ))
}

# Cuts `.` into the columns that the formula names elsewhere, as symbols, and the runs between them,
# as positions under a stand-in name.
dot_runs <- function(names, dot, mentioned) {
  named <- names[dot] %in% mentioned & !duplicated(names)[dot]
  runs <- split(dot, cumsum(named | c(TRUE, named[-length(named)])[seq_along(named)]))
  names(runs) <- sprintf(".ridgecv_run_%d", seq_along(runs))
  lapply(runs, function(run) if (run[1] %in% dot[named]) as.name(names[run]) else run)
}

sum_call <- function(parts) Reduce(function(a, b) call("+", a, b), parts)

terms_with_dot <- function(formula, runs) {
  if ("." %in% all.vars(formula[[3]])) {
    parts <- lapply(seq_along(runs), function(k) {
      if (is.name(runs[[k]])) runs[[k]] else as.name(names(runs)[k])
    })
    # terms() ignores NULL, which is what `.` comes to when there is no other column.
    formula[[3]] <- do.call(substitute, list(formula[[3]], list(. = call("(", sum_call(parts)))))
  }
  stats::terms(formula)
}

term_variables <- function(terms) as.list(attr(terms, "variables"))[-1]

run_of_variables <- function(terms, stand_ins) {
  match(vapply(term_variables(terms), variable_label, ""), stand_ins)
}

interacts <- function(terms, stand_ins) {
  pattern <- attr(terms, "factors")
  length(pattern) > 0 &&
    any(pattern[!is.na(run_of_variables(terms, stand_ins)), attr(terms, "order") > 1] > 0)
}

variable_label <- function(expression) {
  if (is.name(expression)) as.character(expression) else deparse1(expression)
}

# A variable is an expression, or the column of the data at a position (`sources`).
expand_runs <- function(terms, runs, names) {
  written <- term_variables(terms)
  run <- run_of_variables(terms, names(runs))
  sources <- lapply(run, function(r) if (is.na(r)) NA_integer_ else runs[[r]])
  pattern <- attr(terms, "factors")
  if (length(pattern) == 0) pattern <- matrix(0L, length(written), 0)
  pattern <- pattern[, pattern[1, ] == 0, drop = FALSE] # The response cannot explain itself.
  sources[rowSums(pattern) == 0] <- list(integer())
  positions <- split(seq_len(sum(lengths(sources))), factor(rep(seq_along(sources), lengths(sources)), seq_along(sources)))
  members <- contrasted <- list()
  for (t in seq_len(ncol(pattern))) {
    used <- which(pattern[, t] > 0)
    own <- unlist(positions[used], use.names = FALSE)
    own <- if (length(used) == 1) as.list(own) else list(own)
    members <- c(members, own)
    contrasted <- c(contrasted, rep(list(unname(pattern[used, t] == 1)), length(own)))
  }
  source <- as.integer(unlist(sources))
  expressions <- rep(written, lengths(sources))
  expressions[!is.na(source)] <- list(NULL)
  labels <- as.character(names)[source]
  labels[is.na(source)] <- vapply(expressions[is.na(source)], variable_label, "")
  list(
    labels = labels, expressions = expressions, sources = source, members = members,
    contrasted = contrasted, offsets = written[attr(terms, "offset")]
  )
}

# The formula with `.` written out, as update() needs it.
explicit_formula <- function(blueprint) {
  formula <- blueprint$formula
  if (!"." %in% all.vars(formula[[3]])) return(formula)
  variables <- Map(function(e, label) e %||% as.name(label), blueprint$written, blueprint$labels)
  terms <- lapply(blueprint$members, function(v) Reduce(function(a, b) call(":", a, b), variables[v]))
  formula[[3]] <- sum_call(c(terms, blueprint$offsets, if (!blueprint$intercept) 0)) %||% 1
  formula
}

evaluate_in <- function(expression, data, env, argument) {
  tryCatch(eval(expression, data, env), error = function(error) {
    fail(c(
      "Could not find or compute {.code {variable_label(expression)}} from {.arg {argument}}.",
      x = "{conditionMessage(error)}"
    ))
  })
}

sum_offsets <- function(blueprint, data, argument) {
  if (length(blueprint$offsets) == 0) return(NULL)
  Reduce(`+`, lapply(blueprint$offsets, function(offset) {
    value <- evaluate_in(offset[[2]], data, environment(blueprint$formula), argument)
    as.double(as_numbers(value, variable_label(offset)))
  }))
}
