# What a summary knows of each text variable, in its outline's `texts`, by the variable's position:
#   is_factor   whether it is a factor in every chunk
#   declared    the longest of a factor's lists of levels, unless two of them disagree on an order
#   sorts_as    "text" or "numbers" if the levels of all rows would be sorted so
#   sample      the first few values in sorted order, and the rows that have each
#   overflowed  whether it looked so like an ID, with so many values, that it got no columns

most_id_levels <- 2000
id_sample_size <- 200

describe_text <- function(x, codes, present, rows) {
  if (is.factor(x)) return(list(is_factor = TRUE, declared = levels(x), overflowed = FALSE))
  values <- utils::head(levels(codes), id_sample_size)
  counts <- tabulate(codes[present %||% TRUE], length(values))
  sample <- list(values = values, counts = as.double(counts))
  text <- list(is_factor = FALSE, sorts_as = "text", sample = sample)
  text$overflowed <- overflows(text, nlevels(codes), rows)
  text
}

overflows <- function(text, values, rows) {
  !text$is_factor && values > most_id_levels && mostly_different(values, rows)
}

overflowed <- function(outline) {
  flags <- vapply(outline$texts, `[[`, NA, "overflowed")
  seq_along(outline$labels) %in% as.integer(names(outline$texts)[flags])
}

without_overflow <- function(outline) {
  is_lost <- overflowed(outline)
  if (!any(is_lost)) return(outline)
  outline$levels[is_lost] <- list(NULL)
  outline$cells[vapply(outline$members, function(v) any(is_lost[v]), NA)] <- list(NULL)
  outline
}

# A chunk's factor(x) has that chunk's levels alone, but x tells how all of them would be ordered.
with_sort_keys <- function(outline, chunk) {
  for (key in names(outline$texts)) {
    recipe <- outline$expressions[[as.integer(key)]]
    if (length(recipe) != 2 || !operator_of(recipe) %in% c("factor", "as.factor", "ordered")) next
    x <- evaluate_in(recipe[[2]], chunk, baseenv(), "data")
    if (is.factor(x)) {
      outline$texts[[key]]$declared <- levels(x)
    } else {
      outline$texts[[key]]$sorts_as <- if (is.numeric(x)) "numbers" else "text"
    }
  }
  outline
}

unite_texts <- function(texts) {
  field <- function(name) lapply(texts, `[[`, name)
  text <- list(
    is_factor = all(unlist(field("is_factor"))), declared = agreed_levels(field("declared")),
    sorts_as = if (length(unique(field("sorts_as"))) == 1) texts[[1]]$sorts_as,
    overflowed = any(unlist(field("overflowed")))
  )
  if (text$is_factor) return(text)
  values <- unlist(lapply(field("sample"), `[[`, "values"))
  first <- utils::head(sort(unique(values)), id_sample_size)
  counts <- split(unlist(lapply(field("sample"), `[[`, "counts")), factor(values, first))
  c(text, list(sample = list(values = first, counts = unname(vapply(counts, sum, 0)))))
}

agreed_levels <- function(declared) {
  longest <- declared[[which.max(lengths(declared))]]
  agrees <- function(own) !is.null(own) && !is.unsorted(match(own, longest), na.rm = TRUE)
  if (all(vapply(declared, agrees, NA))) longest
}

natural_sort <- function(x) x[order(if (all(reads_as_number(x))) as.numeric(x) else x, x)]

# Where the chunks do not settle the order, it is at least the same for any order of merging.
order_levels <- function(used, text) {
  if (identical(text$sorts_as, "text")) return(sort(used))
  if (identical(text$sorts_as, "numbers")) used <- used[!duplicated(in_digits(used))]
  if (all(used %in% text$declared)) intersect(text$declared, used) else natural_sort(used)
}

check_level_order <- function(outline, contrasts) {
  for (v in which(outline$labels %in% names(contrasts) & outline$kinds == "text")) {
    text <- outline$texts[[as.character(v)]]
    if (!is.null(text$sorts_as) || all(outline$levels[[v]] %in% text$declared)) next
    fail(c(
      "{.arg contrasts} needs the order of the levels of {.field {outline$labels[v]}}, and the
       chunks do not agree on one.",
      i = "Give the order in the formula, as in {.code factor(x, levels = )}."
    ))
  }
}

# Which variables the fit leaves out, with the warnings that it would give in memory.
identifiers <- function(outline, rows, among = names(outline$texts)) {
  is_id <- logical(length(outline$labels))
  for (key in among) {
    v <- as.integer(key)
    text <- outline$texts[[key]]
    label <- outline$labels[v]
    if (text$overflowed) report_overflow(label, text$sample)
    is_id[v] <- text$overflowed || review_text(text$is_factor, label, outline$levels[[v]], rows)
  }
  is_id
}

report_overflow <- function(label, sample) {
  check_not_misread(label, sample$values, sum(sample$counts))
  what <- "{.field {label}} is text with over {count_of(most_id_levels, 'different value')}"
  if (!mostly_different(length(sample$values), sum(sample$counts))) {
    fail(c(
      paste(what, "that repeat, but seldom within a chunk, so it was taken for an ID."),
      i = "Remove it, or write it in {.fn factor} if every value should have a coefficient."
    ))
  }
  caution(c(
    paste(what, "that seldom repeat, so it is left out."),
    i = "{likely_cause(sample$values, FALSE, sum(sample$counts))}"
  ))
}
