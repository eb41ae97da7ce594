# Expands the operators of a formula by the rules of terms(), which overflows its stack on thousands
# of columns. A term is a sorted vector of positions in the reader's list of variables.

# Collects the variables in the order in which they appear. `dot` holds positions in `data`.
new_reader <- function(data, dot) {
  list2env(list(
    data = data, dot = dot, ids = new.env(parent = emptyenv()), count = 0L, intercept = TRUE,
    variables = new.env(parent = emptyenv()), has_dot = FALSE
  ))
}

# One term for each variable: an expression, or the position of a column that `.` stands for.
single_terms <- function(reader, keys, variables) {
  ids <- as.integer(mget(keys, reader$ids, ifnotfound = list(NA)))
  new <- which(is.na(ids))
  ids[new] <- reader$count + seq_along(new)
  reader$count <- reader$count + length(new)
  list2env(stats::setNames(as.list(ids[new]), keys[new]), reader$ids)
  list2env(stats::setNames(variables[new], ids[new]), reader$variables)
  as.list(ids)
}

reader_variables <- function(reader) {
  unname(mget(as.character(seq_len(reader$count)), reader$variables))
}

expand_terms <- function(expression, reader, adding = TRUE) {
  if (is.null(expression)) return(list())
  if (is.name(expression)) {
    if (identical(expression, quote(.))) return(dot_terms(reader))
    return(single_terms(reader, paste0("`", as.character(expression)), list(expression)))
  }
  if (!is.call(expression)) return(set_intercept(expression, reader, adding))
  side <- function(k) expand_terms(expression[[k]], reader, adding)
  switch(operator_of(expression),
    "(" = side(2),
    "+" = ,
    "-" = expand_sum(expression, reader, adding),
    "^" = raise_terms(side(2), expression, reader),
    ":" = ,
    "*" = ,
    "/" = ,
    "%in%" = join_terms(operator_of(expression), side(2), side(3), reader),
    "|" = ,
    "~" = fail_term(expression, "Join terms with {.code +}, and put arithmetic inside {.fn I}."),
    single_terms(reader, deparse1(expression), list(expression))
  )
}

operator_of <- function(expression) {
  if (is.call(expression) && is.name(expression[[1]])) as.character(expression[[1]]) else ""
}

fail_term <- function(expression, hint) {
  fail(c("{.arg formula} cannot use {.code {deparse1(expression)}} as a term.", i = hint))
}

dot_terms <- function(reader) {
  if (is.null(names(reader$data))) {
    fail(c("{.arg formula} has {.code .}, so it needs {.arg data}.", i = "Give a data frame."))
  }
  reader$has_dot <- TRUE
  names <- names(reader$data)[reader$dot]
  # A name in the formula means the first column that has it.
  keys <- paste0(ifelse(duplicated(names), reader$dot, ""), "`", names, recycle0 = TRUE)
  single_terms(reader, keys, as.list(reader$dot))
}

set_intercept <- function(constant, reader, adding) {
  if (!is_number(constant) || !constant %in% 0:1) {
    fail_term(constant, "Write names without quotes, and put arithmetic inside {.fn I}.")
  }
  reader$intercept <- (constant == 1) == adding
  list()
}

# A long sum is a deep tree, so this walks down its left edge in a loop.
expand_sum <- function(expression, reader, adding) {
  operands <- list()
  signs <- character()
  while (operator_of(expression) %in% c("+", "-")) {
    signs[length(signs) + 1] <- operator_of(expression)
    operands[length(signs)] <- list(expression[[length(expression)]])
    expression <- if (length(expression) == 3) expression[[2]]
  }
  added <- c(TRUE, rev(signs) == "+")
  parts <- Map(expand_terms, c(list(expression), rev(operands)), list(reader), added == adding)
  runs <- rle(added)
  parts <- split(parts, rep(seq_along(runs$values), runs$lengths))
  terms <- list()
  for (k in seq_along(parts)) {
    run <- unlist(parts[[k]], recursive = FALSE)
    terms <- if (runs$values[k]) unique(c(terms, run)) else terms[!is_among(terms, run)]
  }
  terms
}

# `terms` must hold no repeats.
is_among <- function(terms, others) duplicated(c(others, terms))[length(others) + seq_along(terms)]

join_terms <- function(operator, left, right, reader) {
  force(left) # The left side's variables come first.
  whole <- function(terms) list(unlist(terms))
  unique(switch(operator,
    ":" = cross_terms(left, right, reader),
    "*" = c(left, right, cross_terms(left, right, reader)),
    "/" = c(left, cross_terms(whole(left), right, reader)),
    "%in%" = cross_terms(left, whole(right), reader)
  ))
}

raise_terms <- function(terms, expression, reader) {
  power <- expression[[3]]
  if (!is_number(power) || power < 1 || power != round(power)) {
    fail_term(expression, "A power of terms is a whole number. Put arithmetic inside {.fn I}.")
  }
  raised <- terms
  for (k in seq_len(min(power, max(1, length(terms))) - 1)) {
    raised <- unique(cross_terms(terms, raised, reader))
  }
  raised
}

# The union of each left term with each right one.
cross_terms <- function(left, right, reader) {
  count <- as.double(length(left)) * length(right)
  if (count == 0) return(list())
  check_memory(
    count * (500 + 4 * NROW(if (length(reader$data) > 0) reader$data[[1]])),
    "Crossing so many terms in the formula",
    "Cross fewer columns, or use {.code kernel = kernel_poly(2)}, which never builds the products."
  )
  sides <- c(rep(left, each = length(right)), rep(right, length(left)))
  term <- rep(rep(seq_len(count), 2), lengths(sides))
  variable <- unlist(sides)
  sorted <- order(term, variable)
  sorted <- sorted[c(TRUE, diff(term[sorted]) != 0 | diff(variable[sorted]) != 0)]
  unname(split(variable[sorted], term[sorted]))
}

# For each variable of each term: does an earlier term hold the rest of it? If so, lm() gives a
# factor there one column less.
contrasted_members <- function(terms) {
  contrasted <- rep(list(TRUE), length(terms))
  crossed <- which(lengths(terms) > 1)
  if (length(crossed) == 0) return(contrasted)
  variable <- unlist(terms)
  holders <- split(rep(seq_along(terms), lengths(terms)), factor(variable, seq_len(max(variable))))
  for (t in crossed) {
    is_held_earlier <- function(k) Reduce(intersect, holders[terms[[t]][-k]])[1] < t
    contrasted[[t]] <- vapply(seq_along(terms[[t]]), is_held_earlier, NA)
  }
  contrasted
}
