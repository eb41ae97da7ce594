#' Limits on size, memory and threads
#'
#' Memory is the practical limit. This page says how much a job takes, and what happens when there
#' is too little.
#'
#' @section Size:
#' A matrix may have up to 2^31 - 1 rows and as many columns, and more than 2^31 cells. A sparse
#' `Matrix` holds at most 2^31 - 1 non-zero values. Double, integer and logical matrices are read in
#' place, without a copy.
#'
#' @section Large sparse data:
#' Sparse data and large factors with over 2,000 rows and columns are solved by iteration, to a
#' proven relative error of under 1e-8 in the coefficients. A fit's `df` is then an estimate, within
#' about 1%.
#'
#' Leave-one-out, GCV, a penalty given as `df`, standard errors, and a penalty too small for that
#' proof need a direct solve. Such data get one if they have at most 10,000 rows or at most 10,000
#' columns, and are refused otherwise.
#'
#' @section Memory:
#' Beyond the data, for `n` rows and `p` columns:
#'
#' | Job | Bytes, roughly | 1 GB holds |
#' |---|---|---|
#' | A linear model | `24 * min(n, p)^2` | 6,400 columns, or as many rows |
#' | An exact kernel | `24 * n * (n + p)` | 6,400 rows |
#' | `m` landmarks | `64 * m^2` | 3,900 landmarks |
#' | `keep = TRUE`, or a `loss` function | `24 * n` per penalty and response | 400,000 rows |
#' | [ridge_moments()], or a table | `48 * p^2` per fold | 1,400 columns |
#'
#' The last two lines assume 100 penalties and 10 folds. Each thread solves a fold of its own, so
#' the first three count once for each thread, and a job uses fewer threads if they would not all
#' fit.
#'
#' A job is refused before it starts if this estimate exceeds the machine's memory, the process's
#' limit (`ulimit -v`), or on Linux that of its container. If an allocation fails later, on any
#' thread, the job stops with an R error and the session goes on. The estimate cannot know what
#' other programs will take, and a system that has promised more memory than it has may end R
#' instead of refusing. R itself can also fail when less than a megabyte is left for its stack.
#'
#' @section Threads:
#' Results are identical for every value of `threads`, so a job carries on with fewer if the system
#' cannot start them all. Under `ulimit -v` on Linux, each thread reserves about 70 MB of addresses,
#' so a job that runs out may fit with `threads = 1`.
#'
#' Threads end with the call, which makes forking safe.
#'
#' @examples
#' # Refused at once, with the remedy
#' x <- sin(1:1e6)
#' try(ridge_fit(x, x^2, lambda = 0.1, kernel = kernel_rbf(1)))
#' @name ridgecv-limits
NULL
