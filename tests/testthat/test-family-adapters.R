flowers <- iris
flowers$is_virginica <- factor(iris$Species == "virginica", c(TRUE, FALSE), c("y", "n"))

test_that("parsnip's models of classes predict and tune as ridge_cv() does", {
  for (package in c("parsnip", "tune", "rsample", "yardstick")) skip_if_not_installed(package)
  set.seed(1)
  folds <- rsample::vfold_cv(flowers, 3)
  models <- list(
    list(parsnip::logistic_reg, is_virginica ~ Sepal.Length + Sepal.Width),
    list(parsnip::multinom_reg, Species ~ Sepal.Length + Sepal.Width)
  )
  for (model in models) {
    spec <- function(...) parsnip::set_engine(model[[1]](...), "ridgecv")
    fitted <- parsnip::fit(spec(penalty = 0.1), model[[2]], flowers)
    own <- ridge_fit(model[[2]], flowers, 0.1)
    expect_identical(predict(fitted, flowers)$.pred_class, unname(predict(own, type = "class")))
    p <- predict(fitted, flowers[1, ], type = "prob")
    expect_equal(p[[ncol(p)]], tail(cbind(fitted(own))[1, ], 1), ignore_attr = TRUE)
    several <- parsnip::multi_predict(fitted, flowers[1, ], type = "prob", penalty = c(0.1, 1))
    expect_equal(several$.pred[[1]][1, -1], p)
    tuned <- tune::tune_grid(
      spec(penalty = tune::tune()), model[[2]], folds,
      grid = data.frame(penalty = c(0.01, 1)),
      metrics = yardstick::metric_set(yardstick::accuracy, yardstick::roc_auc)
    )
    scores <- tune::collect_metrics(tuned)
    score <- function(loss) {
      rev(1 - ridge_cv(model[[2]], flowers, c(0.01, 1), folds, loss = loss)$curve$error)
    }
    expect_equal(scores$mean[scores$.metric == "accuracy"], score("class"))
    expect_equal(scores$mean[scores$.metric == "roc_auc"], score("auc"))
  }
})

test_that("parsnip's poisson_reg() predicts counts", {
  skip_if_not_installed("parsnip")
  spec <- parsnip::set_engine(parsnip::poisson_reg(penalty = 0.1), "ridgecv")
  fitted <- parsnip::fit(spec, breaks ~ ., warpbreaks)
  expected <- unname(fitted(ridge_fit(breaks ~ ., warpbreaks, c(0.1, 5), family = "poisson")))
  expect_equal(predict(fitted, warpbreaks)$.pred, expected[, 1])
  several <- parsnip::multi_predict(fitted, warpbreaks, penalty = c(0.1, 5))
  expect_equal(several$.pred[[30]]$.pred, expected[30, ])
})

test_that("caret classifies, with probabilities", {
  skip_if_not_installed("caret")
  set.seed(2)
  for (y in flowers[c("is_virginica", "Species")]) {
    held <- caret::createFolds(y, 3)
    control <- caret::trainControl(index = lapply(held, setdiff, x = 1:150), classProbs = TRUE)
    model <- caret::train(flowers[1:2], y, ridge_caret(), tuneLength = 4, trControl = control)
    cv <- ridge_cv(flowers[1:2], y, model$results$lambda, held, loss = "class")
    expect_equal(model$results$Accuracy[order(-model$results$lambda)], 1 - cv$curve$error)
    expected <- cbind(fitted(cv, lambda = model$bestTune$lambda))
    expect_equal(predict(model, flowers, "prob")[[nlevels(y)]], unname(expected[, ncol(expected)]))
    expect_identical(rownames(caret::varImp(model)$importance), names(flowers)[1:2])
  }
})
