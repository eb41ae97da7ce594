separated <- am ~ mpg + disp + hp + drat + wt + qsec

test_that("a number of folds is stratified by class", {
  set.seed(1)
  y <- factor(rep(c("a", "b", "c"), c(40, 15, 5)))
  cv <- ridge_cv(rnorm(60), y, 1, 5, keep = TRUE)
  expect_true(all(table(cv$held_out$fold, y) == rep(c(8, 3, 1), each = 5)))
  expect_identical(dim(cv$held_out$prediction), c(60L, 3L, 1L))
  expect_equal(unname(fitted(cv, held_out = TRUE)), unname(cv$held_out$prediction[, , 1]))
})

test_that("a fold's long path has 8 digits, however far it lies from that of all rows", {
  set.seed(11)
  lambda <- c(10^seq(3, -6, length.out = 49), 0)
  checked <- c(2, 19, 26, 33, 47, 50)
  labels <- rep_len(1:2, 160)
  x <- random_data(160, 4, 0.8)$x
  odd <- cbind(x, rare = c(1, rep(0, 159)))
  odd[1, 1] <- 1e4
  for (family in all_families) {
    y <- draw_response(x, family)
    classes <- if (family == "multinomial") 3 else 1
    offset <- if (classes == 1) rnorm(160)
    agrees <- function(x, lambda, checked, offset = NULL, ...) {
      cv <- ridge_cv(x, y, lambda, labels, family = family, offset = offset, keep = TRUE, ...)
      found <- array(cv$held_out$prediction, c(160, classes, length(lambda)))
      train <- labels == 2
      ordinary <- which(!train)[-1]
      for (l in checked) {
        b <- oracle_glm(x[train, ], y[train], lambda[l], family, offset = offset[train], ...)
        eta <- cbind(1, x[ordinary, ]) %*% b + (offset[ordinary] %||% 0)
        expect_digits(found[ordinary, , l], oracle_means(eta, family), 8)
      }
    }
    agrees(x, lambda, checked, offset = offset, penalty_factor = c(0, 1, 5, 0.1))
    agrees(x, lambda, checked, intercept = FALSE)
    agrees(odd, lambda[1:30], checked[1:3], standardize = FALSE)
  }
})

test_that("many rows are scored in stripes, with the same result on any number of threads", {
  set.seed(12)
  x <- random_data(18000, 2)$x
  y <- draw_response(x, "multinomial")
  train <- seq_len(18000) <= 3000
  run <- function(threads) {
    split <- list(list(train = which(train), test = which(!train)))
    ridge_cv(x, y, 0.1, split, keep = TRUE, threads = threads)
  }
  cv <- run(2)
  expect_identical(run(1)$curve, cv$curve)
  eta <- cbind(1, x[!train, ]) %*% oracle_glm(x[train, ], y[train], 0.1, "multinomial")
  deviances <- oracle_deviances(indicators(y[!train]), eta, "multinomial")
  expect_digits(cv$curve$error, mean(deviances), 8)
  expect_digits(cv$curve$se, sd(deviances) / sqrt(15000), 8)
})

test_that("the default search finds the least deviance", {
  skip_if_not_installed("MASS")
  set.seed(2)
  crabs <- ridge_cv(sex ~ FL + RW + CL + CW + BD, MASS::crabs, folds = rep_len(1:10, 200))
  expect_equal(min(crabs$curve$error), 0.147, tolerance = 0.01)
  expect_lt(crabs$curve$df[1], 0.01)
  for (family in all_families) {
    for (columns in c(5, 80)) {
      x <- random_data(60, columns, 0.9)$x
      y <- draw_response(x, family, 4)
      least <- function(lambda) {
        min(ridge_cv(x, y, lambda, rep(1:4, 15), family = family)$curve$error)
      }
      expect_lte(least(NULL), 1.005 * least(10^seq(4, -8, by = -0.05)))
    }
  }
})

test_that("the search ends once the classes are told apart", {
  set.seed(3)
  error <- ridge_cv(c(1:10, 31:40), rep(c("a", "b"), each = 10), folds = 5)$curve$error
  expect_identical(which(error < 0.001 * error[1]), length(error))
})

test_that("leave-one-out is within 2% of refitting every row", {
  set.seed(4)
  lambda <- c(10, 0.1, 1e-3)
  for (family in all_families) {
    for (shape in list(c(90, 4), c(30, 50))) {
      x <- random_data(shape[1], shape[2])$x
      y <- draw_response(x, family, 2)
      w <- rexp(shape[1]) + 0.2
      run <- function(folds) {
        ridge_cv(x, y, lambda, folds, family = family, weights = w, standardize = FALSE)$curve$error
      }
      expect_digits(run("loo"), run(seq_along(y)), -log10(0.02))
    }
  }
  x <- scale(model.matrix(separated, mtcars)[, -1]) * sqrt(32 / 31)
  run <- function(folds) ridge_cv(x, factor(mtcars$am), 10^-(1:9), folds, standardize = FALSE)
  expect_digits(run("loo")$curve$error, run(1:32)$curve$error, -log10(0.02))
  expect_match(run("loo")$scheme, "approximate")
})

test_that("rows whose class a training set lacks are left out, with one warning", {
  set.seed(5)
  x <- rnorm(31)
  y <- factor(c("rare", rep(c("a", "b", "c"), 10)), c("a", "rare", "b", "c"))
  labels <- rep_len(1:2, 31)
  expect_warning(cv <- ridge_cv(x, y, 0.5, labels, keep = TRUE), "rare")
  p <- predict(ridge_fit(x[labels == 2], y[labels == 2], 0.5), x, type = "response")
  own <- p[cbind(2:31, match(y[-1], colnames(p)))][labels[-1] == 1]
  expect_equal(cv$fold_errors[[1]], mean(-2 * log(own)))
  expect_identical(cv$held_out$prediction[[1, "rare", 1]], 0)
  by_hand <- function(y, p) -2 * log(p[cbind(seq_along(y), y)])
  expect_warning(custom <- ridge_cv(x, y, 0.5, labels, loss = by_hand), "rare")
  expect_equal(custom$curve, cv$curve)
  expect_warning(loo <- ridge_cv(x, y, 0.5, "loo", standardize = FALSE), "rare")
  expect_warning(literal <- ridge_cv(x, y, 0.5, 1:31, standardize = FALSE), "rare")
  expect_equal(loo$curve$error, literal$curve$error, tolerance = 0.02)
})

test_that("a fold with no fit or no score is left out, unless none is left", {
  x <- c(1:12)
  labels <- rep(1:3, each = 4)
  y <- c(0, 1, 1, 0, rep(0, 8))
  for (family in c("binomial", "poisson")) {
    expect_warning(cv <- ridge_cv(x, y, folds = labels, family = family), "1 whole fold")
    expect_true(all(is.na(cv$fold_errors[, 1])))
    expect_equal(cv$curve$error, rowMeans(cv$fold_errors[, -1]))
  }
  expect_warning(ridge_cv(x, factor(replace(y, 6, 1)), 1, labels, loss = "auc"), "1 whole fold")
  expect_error(ridge_cv(x, factor(y), folds = labels, loss = "auc"), "No fold has")
})

test_that("each loss is what its definition says", {
  set.seed(6)
  x <- round(random_data(90, 2)$x)
  labels <- rep_len(1:3, 90)
  w <- sample(3, 90, TRUE)
  area <- function(event, p, w) {
    wins <- outer(p[event], p[!event], ">") + outer(p[event], p[!event], "==") / 2
    weighted.mean(wins, outer(w[event], w[!event]))
  }
  expect_loss <- function(y, loss, by_hand, ...) {
    cv <- ridge_cv(x, y, 0.1, labels, loss = loss, weights = w, keep = TRUE, ...)
    p <- matrix(cv$held_out$prediction, 90)
    expected <- vapply(split(1:90, labels), function(i) by_hand(y[i], p[i, ], w[i]), 0)
    expect_equal(cv$fold_errors[1, ], expected)
  }
  y <- draw_response(x, "binomial", 2)
  expect_loss(y, "mse", function(y, p, w) weighted.mean(((y == "yes") - p)^2, w))
  expect_loss(y, "class", function(y, p, w) weighted.mean((y == "yes") != (p > 0.5), w))
  expect_loss(y, "auc", function(y, p, w) 1 - area(y == "yes", p, w))
  y <- draw_response(x, "multinomial", 2)
  expect_loss(y, "class", function(y, p, w) weighted.mean(max.col(p) != as.integer(y), w))
  expect_loss(y, "auc", function(y, p, w) {
    pairs <- which(diag(3) == 0, arr.ind = TRUE)
    1 - mean(apply(pairs, 1, function(pair) {
      own <- as.integer(y) %in% pair
      area(as.integer(y[own]) == pair[1], p[own, pair[1]], w[own])
    }))
  })
  y <- draw_response(x, "poisson", 2)
  for (family in c("gaussian", "poisson")) {
    expect_loss(y, "cor", function(y, p, w) 1 - cor(rep(y, w), rep(p, w)), family = family)
    worst <- function(y, p, ...) max(abs(y - p))
    expect_loss(y, worst, worst, family = family)
    expect_error(ridge_cv(x, y, 1, "loo", loss = "cor", family = family), "repeated K-fold")
    expect_error(ridge_cv(x, y, 1, "loo", loss = worst, family = family), "repeated K-fold")
    expect_error(ridge_cv(x, y, loss = "auc", family = family), "no meaning")
  }
  expect_identical(ridge_cv(x, y, loss = "deviance")$loss, "mse")
})

test_that("a loss that moves in steps tries the deviance's penalties", {
  run <- function(loss) ridge_cv(Species ~ ., iris, folds = rep_len(1:3, 150), loss = loss)
  expect_identical(run("class")$curve$lambda, run("deviance")$curve$lambda)
})

test_that("degree is tuned with the penalty, and each degree keeps its predictions", {
  run <- function(degree) {
    ridge_cv(iris[1], iris$Species, c(1, 0.01), rep_len(1:3, 150), degree = degree, keep = TRUE)
  }
  expect_equal(run(1:2)$held_out$prediction[, , 3:4], run(2)$held_out$prediction)
  expect_equal(run(1:2)$curve$error[3:4], run(2)$curve$error)
})

test_that("an interpolated df is within 1%, and is marked", {
  set.seed(7)
  x <- random_data(1500, 120, 0.8)$x
  y <- draw_response(x, "binomial", 4)
  cv <- ridge_cv(x, y, 10^seq(3, -5, length.out = 100), folds_holdout())
  expect_true(cv$df_estimated)
  expect_false(cv$fit$df_estimated)
  some <- seq(2, 100, by = 4)
  expect_digits(cv$curve$df[some], ridge_fit(x, y, cv$curve$lambda[some])$df, 2)
})
