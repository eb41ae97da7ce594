#' Factors, dates and missing values
#'
#' How a table becomes the columns of a model. Most of it works as in [lm()]. The main differences
#' are that a factor keeps all of its levels, that suspicious text is caught, and that `impute` can
#' keep incomplete rows. [ridge_fit()], [ridge_cv()] and [predict()][predict.ridgecv_fit] all read
#' data in the same way, and `model.matrix(fit)` shows the result.
#'
#' @section Categories:
#' A factor or a character column gets one column for every level that occurs. `lm()` drops a
#' reference level, but under a penalty that would shrink the other levels toward it, and the
#' predictions would depend on which level came first. To code a factor in another way, give
#' `contrasts`, use [C()] in the formula, or set the factor's own [contrasts()].
#'
#' Text is often a mistake in reading a file, so it is checked. A factor is taken as meant.
#'
#' * Numbers that became text because of a `"?"` or a decimal comma, and dates that were never
#'   converted, are an error. Categories such as `"1", "2", "3+"` and postcodes are fine.
#' * Text with a different value in most rows is an ID. It is left out, with a warning.
#' * Values that differ only in case or spaces, such as `"Paris"` and `"paris "`, get a warning.
#'
#' @section Numbers:
#' * Dates count in days, date-times in seconds, and durations in days. A response that is a
#'   duration keeps its own unit. New data are converted to the units of training, those of the
#'   units package too.
#' * `integer64` is read as a double.
#' * A constant column gets the coefficient 0, if there is an intercept.
#' * A logical is one column of 0 and 1. As in [lm()], it gets a column for each value where a
#'   formula has nothing else to stand for `FALSE`, as in `y ~ 0 + flag` and `y ~ x:flag`.
#' * A labelled column from haven counts as its numbers, with a warning if every one of them has a
#'   label. SPSS's codes for missing values are missing.
#'
#' @section Missing values:
#' With a formula, a row with a missing value is dropped, and there is a warning if most rows are.
#' With `x` and `y` it is an error. A column that has no values at all is left out of `.` or of a
#' data frame `x`, with a warning.
#'
#' `impute` keeps the rows that lack a predictor, so that only a missing response, weight or offset
#' costs a row:
#'
#' * `"mean"` fills a missing number with the weighted mean of its column, and gives a factor's
#'   missing values a level of their own.
#' * `"flag"` also adds a 0/1 column, named like `age_missing`, for each numeric column that has
#'   missing values. Use it when being missing may itself say something about the response.
#'
#' The means come from all of the fitted rows, held-out ones too, since they never see the response.
#' `predict()` uses the same means, for any column. In a formula, `x` is filled before `log(x)` or
#' `poly(x, 2)` is computed, but `is.na(x)`, `factor(x)` and `cut(x, 3)` see it as it was.
#'
#' @section Formulas:
#' `weights`, `offset`, `subset` and `folds` are looked up in `data` first. In `y ~ .`, a column
#' that serves as the weights, offset, folds or groups is not also a predictor, whether you write
#' `w`, `data$w` or `offset = log(w)`. A column of times is still a predictor. So is one of strata,
#' unless it only sorts the response into ranges, as its deciles do.
#'
#' `offset()`, `poly()`, `ns()` and `scale()` work as in [lm()], and `y ~ x - 1` means
#' `intercept = FALSE`.
#'
#' Some terms learn from the data, such as the mean in `scale(x)`. New rows are given what was
#' learnt in training, so a row's prediction does not depend on the rows beside it. Unlike in
#' `lm()`, that also holds inside other calls, and for summaries such as `mean(x)`, the breaks of
#' `cut(x, 3)` and the levels behind `as.numeric(f)`. Other functions of a whole column, such as
#' `rank()`, see only the new rows when you predict.
#'
#' @examples
#' fit <- ridge_fit(len ~ supp + C(factor(dose), contr.poly, 1), ToothGrowth, lambda = 0.1)
#' head(model.matrix(fit), 3)
#'
#' # 153 rows, of which 7 lack the sunshine
#' coef(ridge_fit(Temp ~ Solar.R + Wind, airquality, lambda = 0.1, impute = "flag"))
#'
#' # One stray value has turned a column into text
#' cars <- transform(mtcars, hp = replace(hp, 5, "?"))
#' try(ridge_fit(mpg ~ wt + hp, cars, lambda = 0.1))
#' @name ridgecv-columns
NULL

# Reading one column. read_column() comes first, before any term is evaluated: for training, for
# new data and for each chunk of a table. as_numbers() then strips a term's value to what the core
# reads.

# The column in a type whose storage is its value, so that every function of it sees that value.
read_column <- function(x) {
  if (!is.object(x)) return(x)
  if (is.data.frame(x)) return(read_columns(x))
  if (inherits(x, "integer64")) return(integer64_as_double(x))
  if (inherits(x, "vctrs_unspecified")) return(rep(NA, length(x))) # Arrow's null type.
  if (inherits(x, "haven_labelled")) return(without_missing_codes(x))
  if (inherits(x, lubridate_spans)) .difftime(as.numeric(x), "secs") else x
}

lubridate_spans <- c("Duration", "Period", "Interval")

# A list or a data frame.
read_columns <- function(x) {
  classed <- which(vapply(x, is.object, NA))
  if (length(classed) == 0) return(x)
  class <- oldClass(x)
  x <- unclass(x)
  x[classed] <- lapply(x[classed], read_column)
  `oldClass<-`(x, class)
}

integer64_as_double <- function(x) {
  rlang::check_installed("bit64", "to read integer64 columns.")
  # Rounding beyond 2^53 is what a double of that size has anyway.
  structure(suppressWarnings(bit64::as.double.integer64(x)), dim = dim(x), dimnames = dimnames(x))
}

# SPSS declares that some values, or a range of them, mean "missing".
without_missing_codes <- function(x) {
  requireNamespace("haven", quietly = TRUE) # Its methods do arithmetic on the class.
  if (!inherits(x, "haven_labelled_spss")) return(x)
  values <- unclass(x)
  range <- attr(x, "na_range")
  is_code <- values %in% attr(x, "na_values")
  if (!is.null(range)) is_code <- is_code | (values >= range[1] & values <= range[2])
  values[is_code] <- NA
  class <- setdiff(class(x), "haven_labelled_spss")
  structure(values, na_values = NULL, na_range = NULL, class = class)
}

# For values that only tell rows apart. Long IDs keep the digits that a double would merge.
read_labels <- function(x) {
  values <- read_column(x)
  if (inherits(x, "integer64") && any(abs(values) >= 1e15, na.rm = TRUE)) x else values
}

is_text <- function(x) is.character(x) || is.factor(x)

# Which of a list of columns are text or have a class. Primitives are quick on thousands of them.
are_special <- function(columns) vapply(columns, is.object, NA) | vapply(columns, is.character, NA)

is_plain_number <- function(x) {
  !is.object(x) && (is.numeric(x) || is.logical(x)) && is.null(attr(x, "levels"))
}

is_plain_column <- function(x) is_plain_number(x) && is.null(dim(x))

# What `data.frame(x = NA)` holds, which stands for missing values of any type.
is_untyped_missing <- function(x) is.logical(x) && all(is.na(x))

# Dates and times are both numbers, but on different scales.
kind_of <- function(x) {
  if (is_text(x)) return("text")
  if (inherits(x, "Date")) return("dates")
  if (inherits(x, "POSIXt")) "date-times" else "numbers"
}

take_rows <- function(x, rows) {
  if (length(dim(x)) == 2) x[rows, , drop = FALSE] else x[rows]
}

# A plain vector or matrix, or a sparse matrix. Durations count in days, since R picks their units
# from their values.
as_numbers <- function(x, label) {
  if (inherits(x, "Matrix")) return(from_matrix_package(x))
  if (is.object(x)) x <- by_value(read_column(x))
  if (is.factor(x) || !typeof(x) %in% c("double", "integer", "logical") || length(dim(x)) > 2) {
    fail_not_numbers(x, label)
  }
  if (length(dim(x)) == 1) x <- c(x) # What tapply() and table() return.
  if (is.object(x) || is_codes(x)) bare(x) else x
}

by_value <- function(x) {
  if (inherits(x, "AsIs")) class(x) <- setdiff(class(x), "AsIs")
  if (is.data.frame(x)) return(do.call(cbind, Map(as_numbers, x, names(x))))
  if (inherits(x, "difftime")) return(in_unit(x, "days"))
  if (inherits(x, "POSIXlt")) as.POSIXct(x) else x
}

bare <- function(x) {
  attributes(x) <- attributes(x)[intersect(c("dim", "dimnames"), names(attributes(x)))]
  x
}

fail_not_numbers <- function(x, label) {
  if (is.character(x) && is.matrix(x) && length(x) > 0) fail_text_matrix(x, label)
  fail(c(
    "{.field {label}} must hold numbers, but it is {describe(x)}.",
    i = if (inherits(x, "sfc")) {
      "Leave it out with {.fn sf::st_drop_geometry}. {.fn sf::st_coordinates} gives numbers."
    } else if (is.list(x)) {
      "Make a column of numbers from it, or leave it out."
    } else if (is.factor(x)) {
      "If its labels are numbers, convert it with {.code as.numeric(as.character(x))}."
    } else {
      "Convert it with {.fn as.numeric}, or leave it out."
    }
  ))
}

fail_text_matrix <- function(x, label) {
  first <- c(which(!is.na(x) & !reads_as_number(x)), 1)[1]
  cell <- arrayInd(first, dim(x))
  cell <- list(value = x[first], row = cell[1], column = colnames(x)[cell[2]] %||% cell[2])
  fail(c(
    "{.field {label}} is a matrix of text, such as {.val {cell$value}} in row {cell$row} of column
     {.field {cell$column}}.",
    i = "Convert it to numbers. In a data frame of training data, text becomes a factor."
  ))
}

reads_as_number <- function(text) !is.na(suppressWarnings(as.numeric(text)))

# One plain number for each row.
as_column <- function(x, label, rows) {
  if (NCOL(x) != 1) fail("{.arg {label}} must be one column, not {NCOL(x)}.")
  as.double(as_numbers(check_one_per_row(x, label, rows), label))
}
