# Every feature through every interface, and how the cost grows.

# Each returns a verb that already has its data, and the rows as `newdata`.
interfaces <- list(
  matrix = function(d) list(on = function(verb, ...) verb(d$x, d$y, ...), newdata = d$x),
  `data frame` = function(d) {
    frame <- as.data.frame(d$x)
    list(on = function(verb, ...) verb(frame, d$y, ...), newdata = frame)
  },
  formula = function(d) {
    frame <- data.frame(d$x, y = d$y)
    list(on = function(verb, ...) verb(y ~ ., frame, ...), newdata = frame)
  }
)

# Evaluated with `on`, `newdata`, `fit`, `cv`, `w`, `group`, `splits` and `n` defined.
linear_features <- alist(
  `one fit` = on(ridge_fit, lambda = 0.1),
  `least squares` = on(ridge_fit, lambda = 0),
  df = on(ridge_fit, df = 5),
  max_sq_norm = on(ridge_fit, max_sq_norm = 0.1),
  `10-fold, given grid` = on(ridge_cv, lambda = penalties()),
  `10-fold, default grid` = on(ridge_cv),
  weights = on(ridge_cv, weights = w),
  penalty_factor = on(ridge_cv, penalty_factor = c(x1 = 0, x2 = Inf, x3 = 4)),
  `no standardising` = on(ridge_cv, standardize = FALSE),
  `leave-one-out` = on(ridge_cv, folds = "loo"),
  `leave-one-out, weights` = on(ridge_cv, folds = "loo", weights = w),
  GCV = on(ridge_cv, folds = "gcv"),
  `5 repeats` = on(ridge_cv, folds = folds_kfold(repeats = 5)),
  grouped = on(ridge_cv, folds = folds_kfold(groups = group)),
  stratified = on(ridge_cv, folds = folds_kfold(strata = w)),
  `hold-out` = on(ridge_cv, folds = folds_holdout(0.2)),
  `100 rolling splits` = on(ridge_cv, folds = folds_rolling(n / 2, n / 200)),
  `10 listed splits` = on(ridge_cv, folds = splits),
  `absolute loss` = on(ridge_cv, loss = "mae"),
  `loss function` = on(ridge_cv, loss = function(y, prediction) abs(y - prediction)),
  `held-out predictions` = on(ridge_cv, keep = TRUE),
  `nested, 10 by 10` = on(ridge_assess),
  `coef, new penalty` = coef(fit, lambda = 0.3),
  predict = predict(fit, newdata),
  `predict, new penalty` = predict(fit, newdata, lambda = 0.3),
  intervals = predict(fit, newdata, interval = "prediction"),
  hatvalues = hatvalues(fit),
  summary = summary(fit),
  diagnosis = on(ridge_diagnose),
  `plot of a CV result` = plot(cv),
  `plot of a fit` = plot(fit)
)

kernel_features <- alist(
  `degree 1 to 3` = on(ridge_cv, degree = 1:3),
  `RBF kernel` = on(ridge_cv, kernel = kernel_rbf()),
  `RBF kernel, leave-one-out` = on(ridge_cv, folds = "loo", kernel = kernel_rbf()),
  `Laplace kernel` = on(ridge_cv, kernel = kernel_laplace()),
  `polynomial kernel` = on(ridge_cv, kernel = kernel_poly(3)),
  `custom kernel` = on(ridge_cv, kernel = kernel_custom(function(x, z) exp(tcrossprod(x, z) / 8))),
  `200 landmarks` = on(ridge_cv, kernel = kernel_rbf(), landmarks = 200)
)

feature_sets <- list(
  list(features = linear_features, rows = 400, columns = 15),
  list(features = linear_features, rows = 150000, columns = 130),
  list(features = kernel_features, rows = 300, columns = 4),
  list(features = kernel_features, rows = 1700, columns = 8)
)

feature_scope <- function(d, interface) {
  scope <- interface(d)
  n <- length(d$y)
  c(scope, list(
    n = n, w = rexp(n), group = sample(n / 10, n, TRUE),
    splits = lapply(1:10, function(k) list(train = which(d$fold != k), test = which(d$fold == k))),
    fit = scope$on(ridge_fit, lambda = 0.1), cv = scope$on(ridge_cv)
  ))
}

time_feature_set <- function(set, only) {
  set.seed(1)
  d <- dense_data(set$rows, set$columns)
  chosen <- grep(only, names(set$features), value = TRUE)
  rows <- lapply(names(interfaces), function(interface) {
    scope <- list2env(feature_scope(d, interfaces[[interface]]), parent = globalenv())
    lapply(chosen, function(feature) {
      cost <- measure(function() eval(set$features[[feature]], scope))
      report(data.frame(feature, interface, rows = set$rows, columns = set$columns, cost))
    })
  })
  do.call(rbind, unlist(rows, recursive = FALSE))
}

time_features <- function(only) {
  pdf(NULL)
  on.exit(dev.off())
  do.call(rbind, lapply(feature_sets, time_feature_set, only))
}

# Each case runs at k = 1 and k = 10. `needs` is how much the method's own work grows between them.
scaling_case <- function(name, needs, data, run) as.list(environment())

plain_cv <- function(d, k) ridge_cv(d$x, d$y, penalties(), d$fold)

scaling_cases <- list(
  scaling_case("rows, from 150,000 x 60", 10, function(k) dense_data(150000 * k, 60), plain_cv),
  scaling_case("columns, from 30,000 x 130", 100, function(k) dense_data(30000, 130 * k), plain_cv),
  scaling_case("columns, from 300 x 8,000", 10, function(k) dense_data(300, 8000 * k), plain_cv),
  scaling_case("rows, from 120 x 15,000", 100, function(k) dense_data(120 * k, 15000), plain_cv),
  scaling_case(
    "folds, from 10", 10, function(k) dense_data(150000, 130),
    function(d, k) ridge_cv(d$x, d$y, penalties(), 10 * k)
  ),
  scaling_case(
    "penalties, from 100", 10, function(k) dense_data(150000, 130),
    function(d, k) ridge_cv(d$x, d$y, penalties(100 * k), d$fold)
  ),
  scaling_case("responses, from 200", 10, function(k) dense_data(4000, 300, 200 * k), plain_cv),
  scaling_case(
    "sparse rows, from 30,000 x 8,000", 10, function(k) text_data(30000 * k, 8000),
    function(d, k) ridge_cv(d$x, d$y, folds = d$fold)
  ),
  scaling_case(
    "factor levels, from 500", 10, function(k) factor_data(200000, c(500 * k, 20)),
    function(d, k) ridge_cv(y ~ ., d$frame, folds = d$fold)
  ),
  scaling_case(
    "rows on 300 landmarks, from 30,000", 10, function(k) curved_data(30000 * k, 8),
    function(d, k) ridge_cv(d$x, d$y, folds = d$fold, kernel = kernel_rbf(), landmarks = 300)
  )
)

time_scaling <- function(only) {
  cases <- Filter(function(case) grepl(only, case$name), scaling_cases)
  do.call(rbind, lapply(cases, function(case) {
    costs <- lapply(c(1, 10), function(k) {
      set.seed(1)
      d <- case$data(k)
      measure(function() case$run(d, k))
    })
    report(data.frame(case[c("name", "needs")], base = costs[[1]], tenfold = costs[[2]]))
  }))
}
