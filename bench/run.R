# Benchmarks the installed ridgecv, and writes the tables that vignettes/performance.Rmd shows.
#
#   Rscript bench/run.R [peers] [features] [scaling] [only=PATTERN]
#
# Run it from the package's folder, on Linux, with nothing else running; all of it takes about a
# quarter of an hour. The peers run in a conda-forge environment on OpenBLAS, which micromamba
# creates in RIDGECV_PEERS (by default, R's cache folder) if it is not there. `only=` measures just
# the shapes, features or cases that match, and keeps the tables' other rows.

library(ridgecv)
for (file in c("data.R", "measure.R", "features.R", "peers.R")) source(file.path("bench", file))

arguments <- commandArgs(trailingOnly = TRUE)
only <- sub("^only=", "", grep("^only=", arguments, value = TRUE))
sections <- list(peers = race_peers, features = time_features, scaling = time_scaling)
if (any(arguments %in% names(sections))) sections <- sections[names(sections) %in% arguments]

for (name in names(sections)) {
  table <- sections[[name]](c(only, "")[1])
  if (!is.null(table)) save_table(table, name, partial = length(only) > 0)
}
save_table(describe_machine(), "machine")
