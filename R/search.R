#' Which penalties are tried
#'
#' Unless you give `lambda` or `df`, [ridge_cv()] searches for the best penalty, so there is no grid
#' to choose or to widen. It finds a penalty whose error is within 0.5% of the least that any
#' penalty gives, 0 included. It does so for each response, degree and kernel parameter.
#'
#' This matters most for precise or strongly correlated data, such as spectra. Their best penalty
#' may be a millionth of what a usual grid reaches.
#'
#' @section Where the search goes:
#' It starts at a penalty so large that the model predicts little more than the mean (`df` under
#' 0.01), and works down. It does not stop while the error is still falling. Nor does it stop at the
#' first rise, if the columns could give a second, lower minimum further on. It ends at 0 if least
#' squares has one solution and costs nothing extra.
#'
#' The result's `curve` has about 100 penalties, and every error in it is exact. They are not evenly
#' spaced: they lie closer together around a narrow minimum, and a stretch that cannot win may be
#' left out.
#'
#' The losses `"class"` and `"auc"` move in steps, so the 0.5% does not hold for them. They take the
#' best of the penalties that a search by deviance tries.
#'
#' @section Your own penalties:
#' Give `lambda` to compare models on the same grid, or `df` to try models of given sizes. `print()`
#' then says if the best lies at an end of your grid. You need no grid to look at another penalty
#' afterwards, since `coef()` and `predict()` solve for any `lambda` exactly.
#'
#' @section Tuning more than the penalty:
#' Give several values of `degree`, or of a parameter of one of the [kernels]. Each value gets a
#' search of its own on the same folds, and the best pair wins.
#'
#' @examples
#' # Six economic series that rise together: the search goes far down
#' cv <- ridge_cv(Employed ~ ., longley, folds = "loo")
#' cv
#' plot(cv)
#'
#' # A grid that stops too soon
#' ridge_cv(Employed ~ ., longley, lambda = c(10, 1, 0.1), folds = "loo")
#'
#' # The degree of a polynomial, with the penalty
#' ridge_cv(dist ~ speed, cars, degree = 1:4, folds = "loo")
#' @name ridgecv-search
NULL
