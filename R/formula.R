# Reads a formula into the start of a blueprint. Each variable is the column of the data at a
# position (`sources`), or else an expression.
read_formula <- function(formula, data, left_out = NULL) {
  if (length(formula) != 3) {
    fail(c("{.arg formula} has no response.", i = "Write it as {.code y ~ x}."))
  }
  reader <- new_reader(data, which(!names(data) %in% c(all.vars(formula[[2]]), left_out)))
  terms <- expand_terms(formula[[3]], reader)
  variables <- reader_variables(reader)
  is_offset <- vapply(variables, is_offset_call, NA)
  is_response <- vapply(variables, identical, NA, formula[[2]])
  offsets <- variables[intersect(which(is_offset), unlist(terms))]
  if (any(which(is_response) %in% unlist(terms))) {
    caution("The response {.field {variable_label(formula[[2]])}} cannot explain itself, so it is
             left out of the right side of {.arg formula}.")
  }
  terms <- without_variables(terms, which(is_offset | is_response))
  if (is.unsorted(lengths(terms))) terms <- terms[order(lengths(terms))]

  used <- tabulate(as.integer(unlist(terms)), length(variables)) > 0
  position <- cumsum(used)
  located <- locate_variables(variables[used], frame_names(data))
  written <- list(variables = located$expressions, offsets = offsets, intercept = reader$intercept)
  new_blueprint(
    reader$intercept,
    formula = formula, response = formula[[2]], offsets = offsets, written = written,
    has_dot = reader$has_dot, left_out = if (reader$has_dot) left_out,
    removed = Filter(is.name, variables[!used]), labels = located$labels,
    sources = located$sources, expressions = located$expressions, is_optional = located$from_dot,
    members = if (all(used)) terms else lapply(terms, function(term) position[term]),
    contrasted = contrasted_members(terms)
  )
}

is_offset_call <- function(x) {
  is.call(x) && (identical(x[[1]], quote(offset)) || identical(x[[1]], quote(stats::offset)))
}

without_variables <- function(terms, variables) {
  if (length(variables) == 0) return(terms)
  terms[!vapply(terms, function(term) any(term %in% variables), NA)]
}

locate_variables <- function(variables, names) {
  from_dot <- vapply(variables, is.integer, NA)
  sources <- rep(NA_integer_, length(variables))
  sources[from_dot] <- as.integer(variables[from_dot])
  labels <- names[sources]
  labels[!from_dot] <- vapply(variables[!from_dot], variable_label, "")
  is_name <- vapply(variables, is.name, NA)
  sources[is_name] <- match(labels[is_name], names)
  variables[!is.na(sources)] <- list(NULL)
  list(labels = labels, expressions = variables, sources = sources, from_dot = from_dot)
}

variable_label <- function(expression) {
  if (is.name(expression)) as.character(expression) else deparse1(expression)
}

# The formula with one term after another, and no `.`.
explicit_formula <- function(blueprint) {
  written <- blueprint$written
  variables <- Map(function(e, label) e %||% as.name(label), written$variables, blueprint$labels)
  terms <- lapply(blueprint$members, function(v) chain_calls(":", variables[v]))
  right <- chain_calls("+", c(terms, written$offsets)) %||% 1
  if (!written$intercept) right <- call("-", right, 1)
  new_formula(blueprint$formula[[2]], right, environment(blueprint$formula))
}

# Long chains are built in groups, because R overflows its stack when it copies a very deep call.
chain_calls <- function(operator, parts) {
  if (length(parts) > 1000) {
    parts <- lapply(split(parts, (seq_along(parts) - 1) %/% 1000), chain_calls, operator = operator)
  }
  Reduce(function(a, b) call(operator, a, b), parts)
}

new_formula <- function(left, right, env) {
  structure(call("~", left, right), class = "formula", .Environment = env)
}

# As update.formula(), at any length.
changed_formula <- function(old, change) {
  if (!inherits(change, "formula")) {
    fail("The change must be a formula, such as {.code . ~ . - x}, not {describe(change)}.")
  }
  fill_dot <- function(side, value) do.call(substitute, list(side, list(. = value)))
  left <- if (length(change) == 3) fill_dot(change[[2]], old[[2]]) else old[[2]]
  right <- fill_dot(change[[length(change)]], old[[3]])
  explicit_formula(read_formula(new_formula(left, right, environment(old)), NULL))
}

# `label` is what the user wrote, where `expression` has since gained what it learnt in training.
# Each variable passes through `read` first.
evaluate_in <- function(expression, data, env, argument, label = variable_label(expression),
                        read = if (makes_labels(expression)) read_labels else read_column) {
  report <- function(error) {
    if (inherits(error, "ridgecv_error")) return()
    fail(c(
      "Could not find or compute {.code {label}} {if (endsWith(argument, 'data')) 'from' else 'for'}
       {.arg {argument}}.",
      x = "{conditionMessage(error)}",
      i = "{doubtful_column(expression, data)}"
    ))
  }
  withCallingHandlers(error = report, if (is.call(expression)) {
    eval(expression, data_mask(all.vars(expression), data, env, read))
  } else {
    read(eval(expression, data, env))
  })
}

# The likeliest reason why a call failed.
doubtful_column <- function(expression, data) {
  for (name in intersect(all.vars(expression), names(data))) {
    x <- data[[name]]
    if (is.character(x)) return(paste0(name, " is text, such as ", describe(least_numeric(x)), "."))
    if (is.atomic(x) && has_missing(x)) {
      return(paste(name, 'has missing values. Remove their rows first, or use `impute = "mean"`.'))
    }
  }
  "Check the spelling."
}

label_makers <- c("factor", "as.factor", "ordered", "as.character", "interaction")

makes_labels <- function(expression) operator_of(expression) %in% label_makers

# The variables are read when they are asked for, since a name in a call need not be one.
data_mask <- function(names, data, env, read) {
  columns <- environment(eval(quote(function() NULL), data, env))
  mask <- new.env(parent = columns)
  bind <- function(name) delayedAssign(name, read(eval(as.name(name), columns)), assign.env = mask)
  for (name in names[!startsWith(names, "..")]) bind(name)
  mask
}
