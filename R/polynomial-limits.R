# What doubles can hold of a column's powers.

# Powers are stored as doubles, so they must fit. Returns far_column() for each column.
check_powers <- function(inputs, columns, degree) {
  present <- present_rows(inputs$weights) %||% TRUE
  lapply(columns, function(j) {
    x <- design_columns(inputs$design, j)[present]
    limits <- range(x)
    if (!all(is.finite(limits))) return(NULL) # The fit names the row.
    size <- max(abs(limits))
    if (abs(log10(size)) * degree > 300) {
      fail(c(
        "{.field {inputs$blueprint$names[j]}} to the power {degree} is beyond R's numbers.",
        i = paste("Rescale it: its values reach", format(size, digits = 3))
      ))
    }
    far_column(j, limits, length(unique(x)), degree)
  })
}

# A summary keeps no value of a column, so its range is taken to be that of evenly spread ones.
check_summarised_powers <- function(inputs, columns, degree) {
  moments <- inputs$moments
  if (is.null(moments)) return(NULL) # One chunk cannot tell.
  sums <- model_sums(inputs, by_fold = FALSE)
  all <- sums$cells[[1]]
  lapply(columns, function(j) {
    limits <- all$mean[j] + c(-1, 1) * sqrt(3 * all$squares[j] / all$weight)
    far_column(j, limits / sums$units[j], moments$rows, degree)
  })
}

# NULL unless the column is so far from 0 that its powers differ by little more than rounding. Each
# further one adds about the share `novelty` of something new, while `distinct` values remain.
far_column <- function(column, limits, distinct, degree) {
  size <- max(abs(limits))
  novelty <- diff(limits) / size / 4
  blurred <- floor(log(1e-10) / log(novelty)) + 1
  if (blurred <= degree && blurred < distinct) {
    list(column = column, size = size, middle = mean(limits), novelty = novelty, blurred = blurred)
  }
}

# The least penalty that keeps the rounding of such powers out of the fit's first six digits.
powers_floor <- function(inputs, penalty_factor, standardize) {
  monomials <- inputs$blueprint$monomials
  added <- length(penalty_factor) - NROW(monomials$powers)
  least <- vapply(inputs$far_columns, function(far) {
    own <- monomials$powers[, match(far$column, monomials$columns)]
    factors <- penalty_factor[c(far$column, added + which(own == rowSums(monomials$powers)))]
    powers <- which(factors < Inf)
    if (length(powers) < far$blurred) return(0)
    # It takes that many powers to make a blurred combination, and the fit uses the cheapest.
    size <- if (standardize[far$column]) 1 / far$novelty else far$size^powers
    least <- (1e-11 * size)^2 / factors[powers]
    sort(least, decreasing = TRUE)[far$blurred]
  }, 0)
  max(least, 0)
}

fail_blurred_powers <- function(least, inputs) {
  far <- join_fields(inputs$far_columns)
  far$name <- inputs$blueprint$names[far$column]
  fail(c(
    paste(
      "{.field {far$name}} {?is/are} so far from 0 that rounding blurs the powers up to",
      inputs$degree, "and would decide the fit",
      if (least < Inf) "at a {.arg lambda} under {signif(1.1 * least, 2)}." else "at any penalty."
    ),
    i = "Subtract a round number first, near {signif(far$middle, 4)}."
  ), class = "ridgecv_unresolved", least = least)
}
