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
#' Sparse data and large factors stay sparse. Up to 2,000 rows or columns they get a *direct solve*,
#' which factors a square matrix of that size. With more of both they are solved by iteration, to a
#' proven relative error of under 1e-8 in the coefficients. A fit's `df` is then an estimate, whose
#' standard error is at most its own square root, and `df_estimated` is `TRUE`.
#'
#' Some things still need a direct solve: leave-one-out, GCV, a penalty given as `df`, standard
#' errors, and a penalty too small for that proof. Such data get one if they have at most 10,000
#' rows or at most 10,000 columns, and are refused otherwise. So do REML and penalty groups, unless
#' the response is numeric and one penalised factor holds most of the columns. That factor may then
#' have any number of levels, beside up to 5,000 other columns.
#'
#' @section Memory:
#' Beyond the data, for `n` rows and `p` columns:
#'
#' | Job | Bytes, roughly | 1 GB holds |
#' |---|---|---|
#' | A linear fit | `32 * min(n, p)^2` | 5,500 columns, or as many rows |
#' | Cross-validation with `n > p` | `8 * p^2` more per fold | 2,900 columns |
#' | Very collinear columns | `104 * p^2`, or `64 * n * p` if `n <= p` | 3,100 columns |
#' | Large sparse data | `1600 * p`, and 12 per non-zero value | 600,000 columns |
#' | An exact kernel | `24 * n * (n + p)` | 6,400 rows |
#' | A kernel at the least penalties | Up to `88 * n^2` | 3,300 rows |
#' | `m` landmarks | `48 * m^2`, and `8 * m^2` per fold | 2,800 landmarks |
#' | The coefficients | `24 * p` per penalty and response | 400,000 columns |
#' | `keep = TRUE`, or a `loss` function | `24 * n` per penalty and response | 400,000 rows |
#' | [ridge_moments()], or a table | `48 * p^2` per fold | 1,400 columns |
#'
#' The last column assumes 100 penalties and 10 folds. Leave-one-out and standard errors take about
#' twice as much as a fit. Each thread solves a fold of its own, which takes as much as a fit, so a
#' job uses fewer threads if they would not all fit. Estimates are usually within a factor of 2.
#'
#' A job is refused before it starts if this estimate exceeds the machine's memory, the process's
#' limit (`ulimit -v`), or on Linux that of its container. A slower method is weighed in the same
#' way when the data turn out to need it. If an allocation fails later, on any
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
