# A blueprint says how data become the columns of the design, so that new rows get those of
# training. Variables make terms, and terms make columns. A field is NULL until it has been learnt,
# and where the form of input has no use for it.
new_blueprint <- function(
    intercept = TRUE,
    units = NULL, # by name, of the columns of the data that have one; see units.R
    response_unit = NULL,
    takes_offset = NULL, # TRUE if there was an `offset` argument, which predict() then needs
    imputation = NULL, # see impute.R

    # A formula
    formula = NULL,
    response = NULL, # its left side
    offsets = NULL, # its offset() calls, frozen
    written = NULL, # its `variables`, `offsets` and `intercept`, as the caller wrote them
    has_dot = NULL,
    left_out = NULL, # the columns that `.` omits for their role, such as the weights
    removed = NULL, # the names after a minus, until they have been found
    needs = NULL, # the columns that the `expressions` and `offsets` read

    # A matrix, which has no variables or terms
    matrix_width = NULL,
    given_names = NULL,

    # For each variable
    labels = NULL,
    sources = NULL, # its position in the training data, until they have been read; NA if computed
    keys = NULL, # its name in new data; NA if computed
    expressions = NULL, # the frozen call that computes it
    source_means = NULL, # what `impute` puts in the columns that this call reads
    is_optional = NULL, # whether it came unasked, with `.` or a whole data frame
    kinds = NULL, # see kind_of()
    is_logical = NULL,
    levels = NULL, # of text
    widths = NULL, # of numbers, which may be a matrix ...
    column_names = NULL, # ... with these names
    codings = NULL, # the contrast matrix, if it does not get a column for every level
    own_contrasts = NULL, # by label, for the factors that carry their own

    # For each term
    members = NULL, # the positions of its variables
    contrasted = NULL, # for which of them lm() would leave out a level
    cells = NULL, # the combinations of levels that occur, if it crosses factors
    term_widths = NULL,

    # For each column
    names = NULL,
    term_of = NULL, # the label of its term
    redundant = NULL, # whether treatment coding would do without it
    is_level = NULL, # whether it comes from factors alone
    monomials = NULL) { # the last columns: the `powers` of earlier `columns`
  as.list.environment(environment())
}

# Returns a finished blueprint, if its parallel fields line up.
validate_blueprint <- function(blueprint) {
  agree <- function(...) length(unique(lengths(blueprint[c(...)]))) == 1
  members <- unlist(blueprint$members)
  widths <- c(
    blueprint$matrix_width, blueprint$term_widths, lengths(blueprint$imputation$flagged),
    NROW(blueprint$monomials$powers)
  )
  check_intact("columns", c(
    agree("labels", "keys", "kinds", "widths", "column_names", "codings"),
    agree("members", "contrasted", "cells", "term_widths"),
    agree("names", "term_of", "redundant", "is_level"),
    members >= 1 & members <= length(blueprint$labels),
    sum(widths) == length(blueprint$names)
  ))
  blueprint
}

check_intact <- function(part, facts) {
  if (isTRUE(all(facts))) return(invisible())
  fail(c(
    "The model's record of its {part} does not add up.",
    i = "It has been changed since it was made. Fit it again."
  ))
}

# Appends columns that are each a term of their own.
with_extra_columns <- function(blueprint, names) {
  none <- logical(length(names))
  blueprint[c("names", "term_of", "redundant", "is_level")] <- list(
    c(blueprint[["names"]], names), c(blueprint[["term_of"]], names),
    c(blueprint[["redundant"]], none), c(blueprint[["is_level"]], none)
  )
  blueprint
}

# Drops the terms that have a variable which `is_left_out`.
without_terms <- function(blueprint, is_left_out) {
  if (!any(is_left_out)) return(blueprint)
  stays <- !vapply(blueprint$members, function(members) any(is_left_out[members]), NA)
  fields <- c("members", "contrasted", "cells")
  replace(blueprint, fields, lapply(blueprint[fields], `[`, stays))
}

# For each variable, whether a term has it.
is_in_use <- function(blueprint) seq_along(blueprint$labels) %in% unlist(blueprint$members)
