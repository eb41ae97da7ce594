is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.na(x)

check_flag <- function(x, name) {
  if (is.logical(x) && length(x) == 1 && !is.na(x)) return(x)
  fail("{.arg {name}} must be TRUE or FALSE, not {describe(x)}.")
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
  if (!is.character(x) || length(x) != 1 || match(x, choices, 0L) == 0L) {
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
    where <- if (length(x) == 1) "it" else paste0(name, "[", row_label(bad), "]")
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
  check_not_negative(lambda, "lambda", hint = if (has_missing(lambda)) {
    "Give a number such as 0.1, or let {.fn ridge_cv} choose one."
  } else if (any(lambda < 0)) {
    "A negative penalty would reward large coefficients. Use 0 for least squares."
  } else {
    "Give a number such as 0.1. To force a coefficient to 0, use {.code penalty_factor = Inf}."
  })
}

check_one_per_row <- function(x, name, rows) {
  if (NROW(x) != rows) {
    fail(c(
      "{.arg {name}} has {count_of(NROW(x), 'value')}, but the data have {count_of(rows, 'row')}.",
      i = if (rlang::is_string(x)) {
        "Give the values themselves. With a formula, name the column without quotes."
      } else {
        "Give one for each row."
      }
    ))
  }
  x
}

# A function, which may be given by its name.
as_function <- function(f, argument) {
  is_name <- rlang::is_string(f) && nzchar(f)
  found <- if (is_name) get0(f, asNamespace("stats"), mode = "function") else f
  if (!is.function(found)) {
    fail("{.arg {argument}} must be a function or the name of one, not {describe(f)}.")
  }
  found
}
