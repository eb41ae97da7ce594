# Whether an inlined expression gives a row the same value in any chunk. Trying it on a few rows
# cannot show that, so only functions that are known to work row by row pass.

# Any argument may vary by row, and a constant one must be a single value.
elementwise_functions <- c(
  "(", "I", "offset", "+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "!",
  "&", "|", "xor", "abs", "sign", "sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "sin",
  "cos", "tan", "sinpi", "cospi", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh",
  "acosh", "atanh", "gamma", "lgamma", "floor", "ceiling", "trunc", "round", "signif", "pmin",
  "pmax", "plogis", "qlogis", "pnorm", "qnorm", "dnorm", "ifelse", "if_else", "coalesce", "between",
  "is.na", "is.nan", "is.finite", "as.numeric", "as.double", "as.integer", "as.logical",
  "as.character", "as.Date", "difftime", "weekdays", "months", "quarters", "year", "quarter",
  "month", "day", "yday", "wday", "hour", "minute", "paste", "paste0", "tolower", "toupper",
  "trimws", "nchar", "substr", "startsWith", "endsWith", "grepl", "sub", "gsub", "cbind",
  "interaction"
)

# Of those, these take their length from one argument, which must vary, and some others' first row.
leading_arguments <- c(ifelse = "test", substr = "x", grepl = "x", sub = "x", gsub = "x")
single_arguments <- c("pattern", "replacement", "sep", "na.rm", "tz")

# Only the first argument may vary, and some need their constants; see is_spelt_out().
first_argument_functions <- c(
  "factor", "as.factor", "ordered", "addNA", "droplevels", "relevel", "%in%", "match", "cut",
  "findInterval", "format", "strftime", "scale", "ns", "bs"
)

# The others would see a factor's codes, which differ between chunks.
label_functions <- c(
  "(", "I", "==", "!=", "%in%", "match", "is.na", "as.character", "paste", "paste0", "tolower",
  "toupper", "trimws", "substr", "grepl", "sub", "gsub", "interaction", "factor", "as.factor",
  "ordered", "addNA", "droplevels", "relevel"
)

# These read text as a date or a time, in the first format that suits the rows at hand.
date_functions <- c("as.Date", "year", "quarter", "month", "day", "yday", "wday")
clock_functions <- c("hour", "minute", "difftime", "strftime")

# The name of the first function that may look at other rows, or NULL if there is none. Given a
# `chunk`, this judges the types of the arguments too.
by_row_fault <- function(expression, columns, chunk = NULL) {
  if (!is.call(expression) || !mentions(expression, columns)) return(NULL)
  name <- rlang::call_name(expression) %||% "function"
  arguments <- as.list(expression)[-1]
  varies <- vapply(arguments, mentions, NA, columns)
  if (!has_row_form(name, arguments, varies)) return(name)
  inner <- unlist(lapply(arguments[varies], by_row_fault, columns, chunk), use.names = FALSE)
  if (length(inner) > 0 || is.null(chunk)) return(inner[1])
  values <- lapply(Filter(Negate(rlang::is_missing), arguments), function(argument) {
    suppressWarnings(evaluate_in(argument, chunk, baseenv(), "data"))
  })
  varying <- values[varies[!vapply(arguments, rlang::is_missing, NA)]]
  is_safe <- Map(has_row_type, varying, arguments[varies], list(expression), list(values))
  if (!all(unlist(is_safe))) name
}

has_row_form <- function(name, arguments, varies) {
  if (name %in% elementwise_functions) {
    constants <- lapply(arguments[!varies], eval, baseenv())
    return(all(lengths(constants) <= 1) && varies_in_place(name, varies))
  }
  if (name == "[") return(is_row_lookup(arguments, varies))
  in_place <- name == "poly" || (name %in% first_argument_functions && !any(varies[-1]))
  in_place && is_spelt_out(name, arguments)
}

varies_in_place <- function(name, varies) {
  if (any(c("collapse", "tryFormats") %in% names(varies))) return(FALSE)
  leading <- leading_arguments[name]
  if (!is.na(leading)) varies <- unlist(matched_arguments(get(name, baseenv()), as.list(varies)))
  (is.na(leading) || isTRUE(varies[leading])) && !any(varies[names(varies) %in% single_arguments])
}

matched_arguments <- function(f, arguments) {
  as.list(match.call(f, as.call(c(quote(f), arguments))))[-1]
}

# `table[key]`, or `matrix[, column]`.
is_row_lookup <- function(arguments, varies) {
  if (length(varies) == 2) return(!varies[1])
  length(varies) == 3 && rlang::is_missing(arguments[[2]]) && !varies[3]
}

# Whether the call has the constants that it would otherwise take from the data.
is_spelt_out <- function(name, arguments) {
  given <- function(f) matched_arguments(f, arguments)
  is_format <- function(x) is.character(x) && nzchar(x[1])
  is_fixed <- function(x) !is.null(x) && !isTRUE(x)
  switch(name,
    scale = is_fixed(given(scale)[["center"]]) && is_fixed(given(scale)[["scale"]]),
    poly = !is.null(arguments[["coefs"]]) || isTRUE(arguments[["raw"]]),
    ns = ,
    bs = !is.null(arguments[["Boundary.knots"]]) && !places_knots(arguments),
    cut = length(eval(given(cut.default)[["breaks"]], baseenv())) > 1,
    format = is_format(given(format.POSIXct)[["format"]]),
    strftime = is_format(given(strftime)[["format"]]),
    factor = ,
    ordered = is.null(given(factor)[["labels"]]) || !is.null(given(factor)[["levels"]]),
    TRUE
  )
}

places_knots <- function(arguments) {
  has_df <- "df" %in% names(arguments) || sum(names(arguments) == "") > 1
  has_df && is.null(arguments[["knots"]])
}

# `value` is that of `argument`, and `values` are those of all the arguments of `call`.
has_row_type <- function(value, argument, call, values) {
  name <- rlang::call_name(call)
  if (is.factor(value)) return(name %in% label_functions)
  if (name == "format") return(inherits(value, c("Date", "POSIXt"))) # It pads others to one width.
  if (is.character(value)) return(has_plain_times(value, name, values))
  if (inherits(value, "difftime") && !has_fixed_unit(value, argument, call)) return(FALSE)
  makes_text <- name %in% setdiff(label_functions, c("(", "I", "==", "!=", "is.na"))
  !makes_text || !is_written_together(value)
}

# R picks the unit of a difference of date-times by the least of them.
has_fixed_unit <- function(value, argument, call) {
  picks_unit <- is.call(argument) && units(value) != "days" && !"units" %in% names(argument)
  !picks_unit || rlang::call_name(call) %in% c("(", "I") || "units" %in% names(call)
}

# Text that is read as times must be in the format that R tries first, or come with its own.
has_plain_times <- function(text, name, values) {
  if (name == "as.Date" && !is.null(matched_arguments(as.Date.character, values)[["format"]])) {
    return(TRUE)
  }
  meets <- function(class) !startsWith(name, "paste") && any(vapply(values, inherits, NA, class))
  has_clock <- name %in% clock_functions || meets("POSIXt")
  if (!has_clock && !name %in% date_functions && !meets("Date")) return(TRUE)
  text <- setdiff(text, c(NA, ""))
  !anyNA(strptime(text, if (has_clock) "%Y-%m-%d %H:%M:%OS" else "%Y-%m-%d", "UTC"))
}

# Whether as.character() picks one layout for all of the rows.
is_written_together <- function(value) {
  inherits(value, "hms") || (inherits(value, "POSIXt") && getRversion() < "4.3.0")
}

# Whether freeze() would take anything from the columns.
learns_from <- function(expression, columns) {
  if (!is_open_call(expression) || !mentions(expression, columns)) return(FALSE)
  name <- rlang::call_name(expression) %||% ""
  arguments <- as.list(expression)[-1]
  name %in% column_summaries || (name %in% learning_terms && !is_spelt_out(name, arguments)) ||
    any(vapply(arguments, learns_from, NA, columns))
}

# Why the term that the caller wrote as `label` cannot be computed a chunk at a time, or NULL.
why_not_by_row <- function(recipe, label, columns, chunk = NULL) {
  if (!mentions(recipe, columns)) return(sprintf("`%s` does not come from the columns", label))
  if (!is.null(chunk) && lacks_points(recipe, chunk)) return(NULL)
  fault <- by_row_fault(recipe, columns, chunk)
  if (is.null(fault)) return(NULL)
  through <- if (make.names(fault) == fault) sprintf(", through %s()", fault) else ""
  sprintf("`%s` may depend on the other rows of its chunk%s", label, through)
}

by_row_remedy <- "Make it a column of the data first. Or spell out its constants, as in
  {.code scale(x, 10, 2)}, {.code poly(x, 2, raw = TRUE)}, {.code as.Date(x, '%d/%m/%Y')} and
  {.code format(x, '%F %T')}."

# The response, the variables (NULL for a plain column) and the offsets, as one list.
recipes_of <- function(blueprint) {
  c(list(blueprint$response), blueprint$written$variables, blueprint$written$offsets)
}

# The reverse, for inlined recipes. The blueprint then needs nothing of its formula's environment.
with_recipes <- function(blueprint, recipes) {
  variables <- 1 + seq_along(blueprint$expressions)
  blueprint$response <- recipes[[1]]
  blueprint$expressions <- recipes[variables]
  blueprint$offsets <- recipes[-c(1, variables)]
  blueprint$needs <- unique(as.character(unlist(lapply(recipes[-1], all.vars))))
  environment(blueprint$formula) <- baseenv()
  blueprint
}
