#' @section Where to start:
#' [ridge_cv()] chooses the penalty and returns the model. [ridge_fit()] fits at a penalty that you
#' give, and its page defines the objective. `vignette("ridgecv", "ridgecv")` is a short tour.
#'
#' | To | See |
#' |---|---|
#' | get coefficients and predictions | [predict()][predict.ridgecv_fit] |
#' | get standard errors and intervals | [summary()][summary.ridgecv_fit], [uncertainty] |
#' | plot errors, paths and curves | [plot()][plot.ridgecv_fit], [autoplot()][autoplot.ridgecv] |
#' | model classes or counts | [ridgecv-families] |
#' | validate grouped or time-ordered rows | [folds] |
#' | estimate the error of the tuned model | [ridge_assess()] |
#' | know how factors, dates and missing values are read | [ridgecv-columns] |
#' | find dependent columns | [ridge_diagnose()] |
#' | fit curves | [poly_features()], [kernels] |
#' | fit data larger than memory | [ridge_moments()] |
#' | know how large a job may be | [ridgecv-limits] |
#' | save a model without its rows | [ridge_slim()], [ridgecv-objects] |
#' | match glmnet, MASS or scikit-learn | [convert_lambda()] |
#' | use broom, tidymodels or caret | [tidiers], [ridge_parsnip()], [ridge_caret()] |
#'
#' `browseVignettes("ridgecv")` lists the longer guides, on the theory, validation, large data,
#' other packages, accuracy and speed.
#'
#' @examples
#' set.seed(1)
#' cv <- ridge_cv(mpg ~ ., mtcars)
#' cv
#' predict(cv, mtcars[1:3, ])
#' @useDynLib ridgecv, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom rlang %||%
#' @importFrom stats coef fitted formula nobs predict residuals
"_PACKAGE"
