is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.na(x)

check_flag <- function(x, name) {
  if (!isTRUE(x) && !isFALSE(x)) fail("{.arg {name}} must be TRUE or FALSE, not {describe(x)}.")
  x
}

check_count <- function(x, name, least = 1) {
  if (!is_number(x) || x < least || x != round(x) || x > .Machine$integer.max) {
    fail("{.arg {name}} must be a whole number, {least} or more, not {describe(x)}.")
  }
  as.integer(x)
}

check_share <- function(x, name) {
  if (!is_number(x) || x <= 0 || x >= 1) {
    fail("{.arg {name}} must be a number between 0 and 1, not {describe(x)}.")
  }
  x
}

check_choice <- function(x, name, choices) {
  if (!is.character(x) || length(x) != 1 || !x %in% choices) {
    fail("{.arg {name}} must be {.or {.val {choices}}}, not {describe(x)}.")
  }
  x
}

# One or more numbers for which `valid` holds; `rule` says what that means.
check_numbers <- function(x, name, valid, rule, hint = NULL) {
  if (length(x) == 0 || !(is.numeric(x) || (is.logical(x) && all(is.na(x))))) {
    fail("{.arg {name}} must be one or more numbers, not {describe(x)}.")
  }
  ok <- valid(x)
  if (anyNA(ok) || !all(ok)) {
    bad <- which(is.na(ok) | !ok)[1]
    where <- if (length(x) == 1) "it" else paste0(name, "[", bad, "]")
    fail(c(paste("{.arg {name}} must be {rule}, but", where, "is {format(x[[bad]])}."), i = hint))
  }
  as.double(x)
}

check_positive <- function(x, name) {
  check_numbers(x, name, function(x) x > 0 & x < Inf, "finite and above 0")
}

check_not_negative <- function(x, name, hint = NULL) {
  check_numbers(x, name, function(x) x >= 0 & x < Inf, "finite and 0 or above", hint)
}

check_degrees <- function(x, name) {
  whole <- function(x) x >= 1 & x <= 1000 & x == round(x)
  as.integer(check_numbers(x, name, whole, "a whole number from 1 to 1000"))
}

check_lambda <- function(lambda) {
  if (is.character(lambda) || is.list(lambda)) {
    fail(c(
      "{.arg lambda} must be one or more numbers, not {describe(lambda)}.",
      i = "For the penalty that {.fn ridge_cv} chose, use its {.code lambda_min} or {.code fit}."
    ))
  }
  check_not_negative(lambda, "lambda", hint = if (any(lambda < 0, na.rm = TRUE)) {
    "A negative penalty would reward large coefficients. Use 0 for least squares."
  } else {
    "Give a number such as 0.1. To force a coefficient to 0, use {.code penalty_factor = Inf}."
  })
}

check_one_per_row <- function(x, name, rows) {
  if (NROW(x) != rows) {
    fail(c(
      "{.arg {name}} has {count_of(NROW(x), 'value')}, but the data have {count_of(rows, 'row')}.",
      i = "Give one for each row."
    ))
  }
  x
}

# What people type when they come from another package, or from the other verb.
argument_hints <- c(
  alpha = "ridgecv fits ridge only (glmnet's {.code alpha = 0}), so leave it out. The penalty,
           scikit-learn's {.arg alpha}, is {.arg lambda}.",
  nfolds = "Use {.arg folds}, as in {.code ridge_cv(x, y, folds = 10)}.",
  foldid = "Give the labels as {.arg folds} in {.fn ridge_cv}.",
  folds = "Cross-validation is {.fn ridge_cv}.",
  nlambda = "Give the penalties themselves as {.arg lambda}, or leave it out of {.fn ridge_cv}.",
  type.measure = "Use {.arg loss} in {.fn ridge_cv}.",
  family = "ridgecv fits squared error only (the Gaussian family), so leave it out.",
  offset = "Put {.code offset()} in the formula.",
  data = "It needs a formula first, as in {.code ridge_cv(y ~ ., data)}.",
  newx = "Use {.arg newdata}.",
  type = "Use {.fn coef} for coefficients, and {.fn predict} for predictions.",
  se.fit = "Use {.arg interval}.",
  s = "Use {.arg lambda}.",
  max_sq_norm = "It belongs to {.fn ridge_fit}: the penalty that it stands for depends on the
                 responses, so it would let the held-out ones into training."
)

# Refuses whatever fell into the caller's `...`.
check_no_dots <- function(...) {
  if (...length() == 0) return(invisible())
  name <- c(...names(), "")[1]
  if (is.na(name) || name == "") {
    fail(c(
      "There is an unnamed argument too many.",
      i = "Name the arguments after the first three."
    ))
  }
  known <- setdiff(names(formals(sys.function(-1))), "...")
  distance <- utils::adist(name, known, ignore.case = TRUE)
  nearest <- known[which.min(distance)]
  hint <- if (name %in% names(argument_hints)) {
    argument_hints[[name]]
  } else if (min(distance) <= max(1, nchar(name) / 3) || startsWith(nearest, name)) {
    "Did you mean {.arg {nearest}}?"
  } else {
    "The arguments are {.arg {known}}."
  }
  fail(c("There is no argument {.arg {name}}.", i = hint))
}
