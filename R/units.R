# Columns that carry a unit: durations, and the quantities of the units package. A blueprint notes
# the unit that each had in training, and new data are converted to it.

# Text for a duration, an object for a quantity, and NULL for a bare number.
unit_of <- function(x) {
  if (inherits(x, "difftime")) return(attr(x, "units"))
  if (!inherits(x, "units")) return(NULL)
  rlang::check_installed("units", "to read columns that have units.")
  units(x)
}

# The units of those `columns` that have one, by name. A duration that is a variable as it stands
# counts in days, and one that is `in_terms` is seen there as it is.
learn_units <- function(columns, in_terms = FALSE) {
  columns <- columns[vapply(columns, is.object, NA)]
  units <- lapply(columns, function(x) {
    unit <- unit_of(read_column(x))
    if (is.character(unit) && !in_terms) "days" else unit
  })
  units[lengths(units) > 0]
}

# NULL if `x` cannot be converted.
in_unit <- function(x, unit) {
  own <- unit_of(x)
  if (identical(own, unit)) return(x)
  if (is.null(own) || is.null(unit) || is.character(own) != is.character(unit)) return(NULL)
  if (is.character(own)) x <- .difftime(bare(x), own) # An hms is always in seconds.
  tryCatch(`units<-`(x, unit), error = function(error) NULL)
}

# Converts the named `columns` of new data. `units` is NULL for a fit of format 1, which noted none.
in_training_units <- function(columns, units) {
  if (is.null(units)) return(columns)
  for (k in which(vapply(columns, is.object, NA) | names(columns) %in% names(units))) {
    name <- names(columns)[k]
    if (is.null(units[[name]]) && is.null(unit_of(read_column(columns[[k]])))) next
    columns[[k]] <- in_training_unit(columns[[k]], units[[name]], name)
  }
  columns
}

in_training_unit <- function(x, unit, label) {
  x <- read_column(x)
  if (is_untyped_missing(x)) return(x)
  in_unit(x, unit) %||% fail(c(
    "{.field {label}} has {unit_phrase(unit_of(x))} in {.arg newdata}, but had {unit_phrase(unit)}
     in training.",
    i = if (is.null(unit)) {
      "Give plain numbers, on the scale of the training data."
    } else {
      "Give it its unit with {.fn {if (is.character(unit)) 'as.difftime' else 'units::set_units'}}."
    }
  ))
}

unit_phrase <- function(unit) {
  if (is.null(unit)) return("no unit")
  if (is.character(unit)) "durations" else paste("the unit", as.character(unit))
}
