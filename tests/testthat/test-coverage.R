# What intervals mean: how often they hold the truth, over seeded draws of a model.

covers <- function(limits, truth) mean(limits[, "lwr"] <= truth & truth <= limits[, "upr"])

# `draw()` gives one or more rates of cover at the level 0.9.
expect_coverage <- function(draws, draw, most = 0.94) {
  rates <- rowMeans(rbind(withr::with_seed(1, replicate(draws, draw()))))
  expect_gte(min(rates), 0.86)
  expect_lte(max(rates), most)
}

unseen_limits <- function(fit, new, interval = "prediction") {
  quietly(predict(fit, new, interval = interval, level = 0.9))
}

test_that("intervals cover at their level when the coefficients are as the penalty expects", {
  expect_coverage(120, function() {
    d <- data.frame(g = gl(8, 1, 80), x = I(matrix(rnorm(400), 80)))
    effects <- rnorm(8, sd = 0.5)
    slopes <- rnorm(5, sd = 0.5)
    truth <- effects[d$g] + drop(d$x %*% slopes)
    d$y <- truth + rnorm(80)
    fit <- ridge_fit(y ~ g + x, d[1:40, ], 1 / (40 * 0.5^2), standardize = FALSE)
    limits <- `colnames<-`(confint(fit, level = 0.9), c("lwr", "upr"))
    c(
      covers(limits[2:9, ], effects - mean(effects)), covers(limits[10:14, ], slopes),
      covers(predict(fit, d[41:80, ], interval = "confidence", level = 0.9), truth[41:80]),
      covers(predict(fit, d[41:80, ], interval = "prediction", level = 0.9), d$y[41:80])
    )
  })
})

test_that("intervals cover an unseen level, however many levels there are and whatever they do", {
  cases <- list(
    list(y ~ g + x, levels = 20, sd = 10), list(y ~ g + x, levels = 4, sd = 10),
    list(y ~ g + x, levels = 30, sd = 0.5), list(y ~ g * x, levels = 12, sd = 5),
    list(y ~ g * h + x, levels = 12, sd = 5), list(y ~ g + g:h + x, levels = 12, sd = 5)
  )
  for (case in cases) {
    expect_coverage(60, most = 0.97, function() {
      count <- case$levels + 20
      d <- data.frame(g = gl(count, 6), h = gl(2, 1, 6 * count), x = rnorm(6 * count, 2))
      effect <- function(f) rnorm(nlevels(f), sd = case$sd)[f]
      terms <- labels(terms(case[[1]]))
      d$y <- d$x + effect(d$g) + ("g:x" %in% terms) * effect(d$g) * (d$x - 2) +
        ("g:h" %in% terms) * effect(d$g:d$h) + rnorm(nrow(d))
      is_new <- as.integer(d$g) > case$levels
      cv <- ridge_cv(case[[1]], d[!is_new, ], folds = "loo")
      covers(unseen_limits(cv, transform(d[is_new, ], g = "new")), d$y[is_new])
    })
  }
})

test_that("an unseen level's interval is that of a new draw from the levels, at any penalty", {
  set.seed(1)
  d <- data.frame(g = gl(20, 50))
  effects <- rnorm(20, sd = 10)
  d$y <- effects[d$g] + rnorm(1000, sd = 0.01)
  expected <- mean(effects) + c(-1, 1) * qt(0.95, 19) * sd(effects) * sqrt(1 + 1 / 20)
  new <- data.frame(g = c("new", "1", NA))
  fits <- list(
    ridge_fit(y ~ g, d, 0), ridge_fit(y ~ g, d, 1e-6), ridge_fit(ridge_moments(y ~ g, d), 0),
    ridge_fit(y ~ g, d, 1, penalty_factor = c(g = 0)),
    ridge_fit(y ~ g, d, 0, contrasts = list(g = "contr.sum"))
  )
  for (fit in fits) {
    limits <- unseen_limits(fit, new)
    expect_close(limits[1, -1], expected, 1e-3)
    expect_equal(limits[2, ], unseen_limits(fit, new[2, , drop = FALSE])[1, ])
    expect_true(all(is.na(limits[3, ])))
  }
  huge <- ridge_fit(y * 1e200 ~ g, d, 0)
  expect_close(unseen_limits(huge, new)[1, -1], 1e200 * expected, 1e-3)
  kernel <- ridge_fit(y ~ g, d[c(TRUE, logical(9)), ], 1e-3, kernel = kernel_poly(1))
  expect_close(unseen_limits(kernel, new)[1, -1], expected, 0.05)
})

test_that("an unseen combination of seen levels has the spread of the combinations", {
  expect_coverage(60, most = 0.97, function() {
    d <- expand.grid(copy = 1:3, g = gl(6, 1), h = gl(6, 1))
    d$y <- rnorm(36, sd = 5)[d$g:d$h] + rnorm(108)
    is_new <- d$g == d$h
    covers(unseen_limits(ridge_fit(y ~ g:h, d[!is_new, ], 1e-3), d[is_new, ]), d$y[is_new])
  })
})

test_that("a kernel's intervals cover a draw of its Gaussian process", {
  expect_coverage(100, function() {
    x <- cbind(c(runif(30), runif(20, -0.5, 1.5)))
    truth <- drop(rnorm(50) %*% chol(kernel_matrix(kernel_rbf(8), x) + diag(1e-9, 50)))
    y <- truth + rnorm(50, sd = 0.3)
    fit <- ridge_fit(x[1:30], y[1:30], 0.3^2 / 30, kernel = kernel_rbf(8), standardize = FALSE)
    c(
      covers(predict(fit, x[31:50], interval = "confidence", level = 0.9), truth[31:50]),
      covers(predict(fit, x[31:50], interval = "prediction", level = 0.9), y[31:50])
    )
  })
})
