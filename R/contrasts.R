# A factor gets one column for every level, unless the caller or the factor itself gives contrasts.

# What C() or `contrasts<-` left on a factor, as a list named by its `label`.
attached_contrasts <- function(x, label) {
  contrast <- attr(x, "contrasts", exact = TRUE)
  if (is.null(contrast)) return(NULL)
  if (!is.character(contrast)) contrast <- `rownames<-`(as.matrix(contrast), levels(x))
  stats::setNames(list(contrast), label)
}

# The caller's `contrasts`, and then those of the other factors that have their own.
all_contrasts <- function(blueprint, contrasts) {
  own <- blueprint$own_contrasts
  own <- own[!names(own) %in% names(contrasts)]
  if (length(own) == 0) return(contrasts)
  for (name in names(Filter(is.matrix, own))) { # Levels that do not occur have no row.
    levels <- blueprint$levels[[match(name, blueprint$labels)]]
    own[[name]] <- own[[name]][match(levels, rownames(own[[name]]), 0L), , drop = FALSE]
  }
  c(contrasts, own)
}

learn_codings <- function(blueprint, contrasts) {
  codings <- vector("list", length(blueprint$labels))
  if (length(contrasts) > 0) check_contrasts(contrasts, blueprint$labels[blueprint$kinds == "text"])
  for (name in names(contrasts)) {
    v <- match(name, blueprint$labels)
    levels <- blueprint$levels[[v]]
    if (length(levels) < 2) next
    code <- if (anyNA(levels) && !is.null(blueprint$imputation)) imputed_coding else contrast_matrix
    codings[[v]] <- code(contrasts[[name]], name, levels)
  }
  codings
}

check_contrasts <- function(contrasts, factors) {
  if (is.list(contrasts) && all((names(contrasts) %||% NA) %in% factors)) return(invisible())
  fail(c(
    "{.arg contrasts} must be a list named by factors, such as
     {.code list(group = \"contr.treatment\")}.",
    i = "The data have {length(factors)} factor{?s}{?./: /: }{.field {factors}}"
  ))
}

# The last level is that of the missing values. It is no part of the contrasts, and gets a column.
imputed_coding <- function(contrast, name, levels) {
  known <- utils::head(levels, -1)
  coding <- if (length(known) > 1) contrast_matrix(contrast, name, known) else matrix(0, 1, 0)
  names <- c(colnames(coding) %||% seq_len(ncol(coding)), "NA")
  `colnames<-`(cbind(rbind(coding, matrix(0, 1, ncol(coding))), is.na(levels)), names)
}

contrast_matrix <- function(contrast, name, levels) {
  if (rlang::is_string(contrast)) contrast <- as_function(contrast, "contrasts")
  if (is.function(contrast)) contrast <- contrast(levels)
  if (!is.numeric(contrast) || NROW(contrast) != length(levels)) {
    fail("The {.arg contrasts} of {.field {name}} need one row for each of its {length(levels)}
          levels, not {NROW(contrast)}.")
  }
  as.matrix(contrast)
}
