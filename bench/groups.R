# Penalty groups against one penalty, and REML against the mixed-model packages. It rewrites the
# performance vignette's table. Run it in an R on OpenBLAS, which those packages need.
#
#   Rscript bench/groups.R

library(ridgecv)
for (file in c("data.R", "measure.R")) source(file.path("bench", file))
# Or a slow first call, with the loading in it, is the only one.
for (peer in c("lme4", "mgcv", "rrBLUP")) loadNamespace(peer)

# Five groups of columns, whose effects halve from one to the next.
banded_data <- function(rows, columns) {
  x <- dense_data(rows, columns)$x
  group <- sort(rep_len(1:5, columns))
  c(add_response(x, signal = x * rep(0.5^group, each = rows)), list(group = group))
}

five_groups <- function(rows, columns) {
  d <- banded_data(rows, columns)
  list(
    against = "one penalty",
    ours = function() ridge_cv(d$x, d$y, folds = d$fold, penalty_groups = d$group),
    other = function() ridge_cv(d$x, d$y, folds = d$fold)
  )
}

reml <- function(...) ridge_cv(..., folds = "reml", standardize = FALSE)

markers <- function(rows, columns) {
  d <- add_response(matrix(as.double(rbinom(rows * columns, 2, 0.4)), rows))
  list(
    against = "rrBLUP", ours = function() reml(d$x, d$y),
    other = function() rrBLUP::mixed.solve(d$y, d$x)
  )
}

components <- function(rows, columns) {
  d <- banded_data(rows, columns)
  blocks <- lapply(1:5, function(g) diag(+(d$group == g)))
  list(
    against = "mgcv::bam", ours = function() reml(d$x, d$y, penalty_groups = d$group),
    other = function() mgcv::bam(y ~ x, data = d[c("x", "y")], paraPen = list(x = blocks))
  )
}

crossed <- function(rows, levels) {
  frame <- factor_data(rows, levels, numeric_columns = 1)$frame
  list(
    against = "lme4",
    ours = function() reml(y ~ ., frame, penalty_groups = "terms", penalty_factor = c(x1 = 0)),
    other = function() lme4::lmer(y ~ x1 + (1 | f1) + (1 | f2), frame)
  )
}

jobs <- alist(
  `5 groups, 200,000 x 100` = five_groups(200000, 100),
  `5 groups, 10,000 x 800` = five_groups(10000, 800),
  `5 groups, 400 x 20,000` = five_groups(400, 20000),
  `REML, 1,500 x 10,000` = markers(1500, 10000),
  `REML, 5 groups, 20,000 x 250` = components(20000, 250),
  `REML, 300 by 100 levels, 50,000 rows` = crossed(50000, c(300, 100)),
  `REML, 2,000 by 500 levels, 50,000 rows` = crossed(50000, c(2000, 500))
)

compare <- function(row) {
  set.seed(1)
  job <- eval(jobs[[row$job]])
  report(cbind(
    row,
    seconds = best_seconds(job$ours), against = job$against, other = best_seconds(job$other)
  ))
}

save_table(for_each_row(data.frame(job = names(jobs)), compare), "groups")
