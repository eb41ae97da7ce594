# A level that training did not see is taken to be like those that it did. So the interval of a row
# that has one includes how far its prediction would move if it had each of them in turn.

# One list(sd, df) for each set of terms that has an unseen level or combination of levels. `sd` is
# 0 in the rows that do not. `posterior` is NULL for a kernel fit.
unseen_level_spreads <- function(fit, new, posterior, sigma) {
  blueprint <- fit$inputs$blueprint
  factors <- lapply(blueprint$members, function(v) v[blueprint$kinds[v] == "text"])
  terms <- if (!is.null(new$values)) which(lengths(factors) > 0)
  is_unseen <- lapply(terms, function(t) {
    codes <- c(new$values[factors[[t]]], if (!is.null(blueprint$cells[[t]])) new$design$blocks[t])
    Reduce(`|`, lapply(codes, function(x) as.integer(x) %in% 0L))
  })
  spreads <- list()
  # The effects of `g` and `g:h` are correlated, so a term moves together with those that it holds.
  for (k in order(-lengths(factors[terms]))) {
    rows <- which(is_unseen[[k]])
    held <- which(vapply(factors[terms], function(v) all(v %in% factors[[terms[k]]]), NA))
    for (alike in split(rows, do.call(paste, lapply(is_unseen[held], `[`, rows)))) {
      moving <- terms[held[vapply(is_unseen[held], `[`, NA, alike[1])]]
      seen <- lapply(moving, function(t) seen_levels(blueprint, t, factors[[t]]))
      count <- min(vapply(seen, nrow, 0L))
      # As in a normal sample, whose mean and variance are both estimates.
      move <- level_move(fit, new, moving, posterior, sigma, sqrt((count + 1) / (count - 1)))
      sd <- root_mean_move(move, blueprint, new, alike, moving, seen[[match(terms[k], moving)]])
      sd <- replace(numeric(new$design$rows), alike, sd)
      spreads <- c(spreads, list(list(sd = sd, df = count - 1)))
    }
    is_unseen[held] <- lapply(is_unseen[held], replace, rows, FALSE)
  }
  spreads
}

# The combinations of a term's factors that training saw, in columns named by the factors' numbers.
seen_levels <- function(blueprint, t, factors) {
  counts <- lengths(blueprint$levels[factors])
  `colnames<-`(cell_positions(blueprint$cells[[t]], counts), factors)
}

# `of(blocks, rows)` gives how far the predictions of those rows move when `terms` get these blocks.
# A linear fit adds the uncertainty of the effects, which makes up for their shrinkage.
level_move <- function(fit, new, terms, posterior, sigma, inflation) {
  blueprint <- fit$inputs$blueprint
  if (is_kernel_fit(fit)) {
    return(list(by_row = TRUE, of = function(blocks, rows) {
      before <- after <- design_rows(new$design, rows)
      after$blocks[terms] <- blocks
      inflation * (predict_design(fit, after) - predict_design(fit, before))
    }))
  }
  columns <- which(rep(seq_along(blueprint$members), blueprint$term_widths) %in% terms)
  effects <- inflation * fit$solution$slopes[columns, ]
  root <- cbind(effects, sigma / sqrt(nobs(fit)) * slope_root(posterior, columns))
  unit <- max(abs(root), .Machine$double.xmin) # Huge and tiny effects must survive being squared.
  list(
    by_row = any(blueprint$kinds[unlist(blueprint$members[terms])] != "text"),
    of = function(blocks, rows) {
      design <- new_design(blocks, length(rows))
      unit * sqrt(row_squares(design, numeric(length(columns)), root / unit, posterior$threads))
    }
  )
}

# For each of `rows`, over the `seen` levels. Rows go in batches, to bound the memory.
root_mean_move <- function(move, blueprint, new, rows, terms, seen) {
  if (!move$by_row) rows <- rows[1]
  used <- unique(unlist(blueprint$members[terms]))
  batches <- split(rows, (seq_along(rows) * as.double(nrow(seen))) %/% 1e5)
  unlist(lapply(batches, function(batch) {
    repeated <- rep(batch, each = nrow(seen))
    values <- new$values
    values[used] <- design_rows(new_design(values[used], new$design$rows), repeated)$blocks
    for (v in colnames(seen)) values[[as.integer(v)]][] <- seen[, v]
    blocks <- lapply(terms, function(t) term_block(blueprint, t, values[blueprint$members[[t]]]))
    column_norms(matrix(move$of(blocks, repeated), nrow(seen)), NULL) / sqrt(nrow(seen))
  }))
}
