# The chart of a diagnosis: the eigenvalues of X'X, falling.

spectrum_chart <- function(diagnosis) {
  diagnosis <- upgrade(diagnosis)
  values <- diagnosis$eigenvalues
  rank <- diagnosis$rank
  # The thousands of zeros of wide data would crowd out the rest.
  index <- seq_len(min(length(values), rank + max(10, rank %/% 4)))
  at <- penalty_positions(values[index])
  is_zero <- index > rank
  size <- if (length(index) > 60) 0.4 else 1
  whole <- unique(pmax(1, round(pretty(index))))
  new_chart(
    data.frame(direction = seq_along(values), eigenvalue = values),
    chart_axis("Direction", range(index) + c(-0.2, 0.2), ticks = list(at = whole, text = whole)),
    chart_axis("Eigenvalue of X'X", at, log = TRUE, zero_at = if (any(is_zero)) min(at)),
    list(
      if (rank > 1) chart_layer("line", index[!is_zero], at[!is_zero], ink$faint),
      chart_layer("point", index[!is_zero], at[!is_zero], main = TRUE, cex = size),
      chart_layer(
        "point", index[is_zero], at[is_zero], ink$accent,
        pch = 4, cex = size, label = count_of(length(values) - rank, "flat direction")
      )
    ),
    note = paste0(
      "Rank ", big_number(rank), " of ", big_number(diagnosis$columns), "; condition number ",
      short_number(diagnosis$condition_number, 4)
    )
  )
}
