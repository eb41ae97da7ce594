#' Ridge regression for caret
#'
#' Give `method = ridge_caret()` to `caret::train()`, to compare ridge with other models in caret.
#' It makes one fit per resample for all penalties. The tuning parameter `lambda` is that of
#' [ridge_fit()], unconverted. A factor as the outcome gives classification, with class
#' probabilities.
#'
#' Without a `tuneGrid`, there are `tuneLength` penalties, evenly spaced in the logarithm (or drawn
#' at random, for `search = "random"`) from about one degree of freedom to nearly all of them. They
#' depend on the predictors alone. caret's default of 3 is coarse, so ask for 30 or so. caret makes
#' the grid before its `preProcess` steps and without the weights. For sparse data that are large
#' enough to be solved by iteration, it stops short of the smallest penalties, which are slow.
#'
#' `train(x, y)` hands over a data frame's factors as they are, and sparse matrices stay sparse.
#' `train(formula, data)` first codes the factors itself, leaving out a reference level, which gives
#' a different fit from [ridge_fit()] with that formula.
#'
#' `caret::varImp()` gives the size of each slope per SD of its column. A kernel fit has no slopes,
#' so caret uses its model-free measure. `trainControl(trim = TRUE)` applies [ridge_slim()].
#'
#' @param ... Named arguments for [ridge_fit()], such as `standardize`, `penalty_factor`, `degree`,
#'   `kernel` and `threads`. `train()` passes on its own extra arguments too, but the default grid
#'   sees only those given here.
#' @return A list, for the `method` of `caret::train()`.
#' @examplesIf requireNamespace("caret", quietly = TRUE)
#' \donttest{
#' set.seed(1)
#' model <- caret::train(
#'   mtcars[-1], mtcars$mpg,
#'   method = ridge_caret(), tuneLength = 30, trControl = caret::trainControl("cv", 5)
#' )
#' model$bestTune
#' caret::varImp(model)
#' }
#' @export
ridge_caret <- function(...) {
  settings <- check_caret_settings(list(...))
  list(
    label = "Ridge Regression (ridgecv)", library = "ridgecv",
    type = c("Regression", "Classification"),
    parameters = data.frame(parameter = "lambda", class = "numeric", label = "Penalty"),
    grid = function(x, y, len = 3, search = "grid") caret_grid(x, y, len, search, settings),
    loop = caret_loop,
    fit = function(x, y, wts, param, ...) {
      extra <- list(...)
      extra <- extra[!names(extra) %in% c("lev", "last", "classProbs")]
      caret_fit(x, y, param$lambda, wts, check_caret_settings(c(settings, extra)))
    },
    predict = caret_predict, prob = caret_probabilities,
    levels = function(x) x$problem$family$levels,
    predictors = function(x, ...) used_terms(x), trim = ridge_slim,
    varImp = if (is.null(read_kernel(settings[["kernel"]]))) caret_importance,
    sort = function(x) x[order(x$lambda, decreasing = TRUE), , drop = FALSE], # Simplest first.
    tags = c(
      "Linear Regression", "Logistic Regression", "L2 Regularization", "Accepts Case Weights"
    )
  )
}

check_caret_settings <- function(settings) {
  if (length(settings) > 0 && !rlang::is_named(settings)) {
    fail("Name the arguments of {.fn ridge_caret}, as in {.code standardize = FALSE}.")
  }
  taken <- intersect(names(settings), c("lambda", "df", "max_sq_norm", "weights"))
  if (length(taken) > 0) {
    fail(c(
      "{.arg {taken}} cannot be set here, because caret sets the penalty and the weights.",
      i = "Give {.fn train} its {.arg weights}, or {.code tuneGrid = data.frame(lambda = ...)}."
    ))
  }
  settings
}

caret_fit <- function(x, y, lambda, weights, settings) {
  self_contained_fit(list(x = x, y = y, weights = weights), c(list(lambda = lambda), settings))
}

caret_grid <- function(x, y, count, search, settings) {
  if (has_missing(x)) { # caret imputes after it has made the grid.
    complete <- which(stats::complete.cases(x))
    x <- take_rows(x, complete)
    y <- y[complete]
  }
  path <- solve_fit(caret_fit(x, y, 1, NULL, settings), read_request(NULL))
  # Penalties that leave under one degree of freedom would crowd a short grid.
  least_df <- min(path$df) + min(1, diff(range(path$df)) / 4)
  ends <- log(range(path$lambda[path$df >= least_df & path$lambda > 0]))
  position <- if (search == "random") {
    stats::runif(count)
  } else if (count == 1) {
    0.5
  } else {
    seq(0, 1, length.out = count)
  }
  data.frame(lambda = unique(exp(ends[1] + position * diff(ends))))
}

caret_loop <- function(grid) {
  largest <- which.max(grid$lambda)
  list(loop = grid[largest, , drop = FALSE], submodels = list(grid[-largest, , drop = FALSE]))
}

# caret passes the fit as `modelFit`. With submodels it wants a list, the fit's own penalty first.
caret_predict <- function(..., newdata, submodels = NULL) {
  fit <- ..1
  type <- if (is.null(fit$problem$family$classes)) "response" else "class"
  if (is.null(submodels)) return(predict(fit, newdata, type = type))
  values <- predict(fit, newdata, lambda = c(fit$lambda, submodels$lambda), type = type)
  unname(as.list(data.frame(values, row.names = NULL)))
}

caret_probabilities <- function(..., newdata, submodels = NULL) {
  fit <- ..1
  lambda <- c(fit$lambda, submodels$lambda)
  values <- matrix(predict(fit, newdata, lambda = lambda, type = "response"), ncol = length(lambda))
  tables <- lapply(seq_along(lambda), function(k) {
    as.data.frame(level_probabilities(matrix(values[, k], ncol = output_count(fit)), fit))
  })
  if (is.null(submodels)) tables[[1]] else tables
}

used_terms <- function(fit) {
  unique(fit$inputs$blueprint$term_of[is.finite(fit$problem$penalty_factor)])
}

caret_importance <- function(object, lambda = NULL, ...) {
  slopes <- rowMeans(abs(as.matrix(coef(object, lambda = lambda, standardized = TRUE))))
  if (object$problem$intercept) slopes <- slopes[-1]
  data.frame(Overall = unname(slopes), row.names = make.unique(names(slopes)))
}
