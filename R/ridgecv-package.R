#' @section Where to start:
#' `ridge_cv(y ~ ., data)` fits a ridge regression and chooses its penalty. `print()`, `plot()`,
#' `coef()` and `predict()` then work as you would expect. `vignette("ridgecv", "ridgecv")` is a
#' short tour, and `vignette("table-to-report", "ridgecv")` a whole analysis.
#'
#' | To | See |
#' |---|---|
#' | choose the penalty | [ridge_cv()], [ridgecv-results], [ridgecv-search] |
#' | fit at a penalty of your own | [ridge_fit()], [ridgecv-penalty] |
#' | know how factors, dates and missing values are read | [ridgecv-columns] |
#' | model classes or counts | [ridgecv-families] |
#' | validate grouped or time-ordered rows | [folds] |
#' | score by AUC, absolute error or your own measure | [ridgecv-losses] |
#' | report the error of the tuned model | [ridge_assess()] |
#' | get coefficients and predictions | [predict()][predict.ridgecv_fit] |
#' | get standard errors and intervals | [summary()][summary.ridgecv_fit], [uncertainty] |
#' | plot errors, coefficients and predictions | [plot()][plot.ridgecv_fit] |
#' | keep coefficients positive, or within limits | [ridgecv-bounds] |
#' | penalise kinds of columns differently | [ridgecv-groups] |
#' | estimate variance components | [ridgecv-reml] |
#' | find dependent columns | [ridge_diagnose()] |
#' | fit curves | [poly_features()], [kernels] |
#' | fit data larger than memory | [ridgecv-tables], [ridge_moments()] |
#' | know how large a job may be | [ridgecv-limits] |
#' | save a model without its rows | [ridge_slim()], [ridgecv-objects] |
#' | match glmnet, MASS or scikit-learn | [convert_lambda()] |
#' | use broom or ggplot2 | [tidiers], [autoplot()][autoplot.ridgecv] |
#' | use tidymodels or caret | [ridge_parsnip()], [ridge_caret()] |
#'
#' `browseVignettes("ridgecv")` lists the longer guides, on the theory, validation, classes and
#' counts, large data, other packages, accuracy and speed.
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
