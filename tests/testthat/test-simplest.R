curved_data <- function() {
  withr::with_seed(3, {
    x <- runif(200, -2, 2)
    data.frame(x, square = x^2 + rnorm(200), cube = x^3 - 2 * x + rnorm(200))
  })
}

# The rows of the curve within one standard error of their response's least error.
close_rows <- function(curve) {
  best <- which.min(curve$error)
  curve[curve$error <= curve$error[best] + curve$se[best], ]
}

test_that("best_1se is the lowest degree within one standard error, at its largest penalty", {
  cv <- ridge_cv(square ~ x, curved_data(), folds = rep(1:5, 40), degree = 1:8)
  close <- close_rows(cv$curve)
  expect_equal(cv$best_1se, list(degree = 2L, lambda = max(close$lambda[close$degree == 2])))
  expect_gt(cv$best$degree, 2)
  expect_output(print(cv), "best_1se): degree = 2, lambda = ", fixed = TRUE)
  expect_output(print(summary(cv)), "best_1se): degree = 2", fixed = TRUE)
})

test_that("every response must come within its own standard error", {
  cv <- ridge_cv(cbind(square, cube) ~ x, curved_data(), folds = "loo", degree = 1:6)
  close <- lapply(split(cv$curve, cv$curve$response)[c("square", "cube")], close_rows)
  lambda <- vapply(close, function(rows) max(rows$lambda[rows$degree == 3]), 0)
  expect_equal(cv$best_1se, list(degree = 3L, lambda = lambda))
})

test_that("best_1se takes the best of the other parameters at its degree", {
  kernel <- kernel_poly(1:5, offset = c(0.1, 1, 10))
  cv <- ridge_cv(square ~ x, curved_data(), 10^(1:-4), rep(1:5, 40), kernel = kernel)
  close <- close_rows(cv$curve)
  close <- close[close$degree == min(close$degree), ]
  close <- close[close$offset == close$offset[which.min(close$error)], ]
  expect_equal(cv$best_1se, as.list(close[1, c("degree", "offset", "lambda")]))
})

test_that("with no standard error or no tuned degree, nothing is simpler", {
  gcv <- ridge_cv(square ~ x, curved_data(), folds = "gcv", degree = 1:4)
  expect_equal(gcv$best_1se, c(gcv$best, lambda = NA_real_))
  expect_false(any(grepl("best_1se", capture.output(gcv))))
  plain <- ridge_cv(square ~ x, curved_data(), folds = "loo")
  expect_null(plain$best_1se)
  expect_null(plain$best)
})

test_that("glmnet's names give the same penalties", {
  cv <- ridge_cv(mpg ~ ., mtcars, folds = "loo")
  expect_identical(cv$lambda.min, cv$lambda_min)
  expect_equal(coef(cv, lambda = cv$lambda.1se), coef(cv, lambda = "1se"))
})
