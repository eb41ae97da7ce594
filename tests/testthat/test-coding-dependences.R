factor_data <- function(rows) {
  draw <- function(levels) factor(sample(levels, rows, TRUE))
  data.frame(g = draw(3), h = draw(2), k = draw(2), x = rnorm(rows, 3), z = rnorm(rows))
}

# The posterior covariance of the slopes by its formula, given that they are at right angles to
# `dependences` in the penalty's metric.
constrained_covariance <- function(fit, dependences) {
  x <- model.matrix(fit)[, names(coef(fit)) != "(Intercept)"]
  x <- scale(x, fit$problem$intercept, FALSE)
  penalty <- fit$problem$penalty_factor * colMeans(x^2)
  allowed <- qr.Q(qr(penalty * dependences), complete = TRUE)[, -seq_len(ncol(dependences))]
  precision <- crossprod(x) + diag(nrow(x) * fit$lambda * penalty)
  sigma(fit)^2 * allowed %*% solve(t(allowed) %*% precision %*% allowed, t(allowed))
}

test_that("the coding's dependences are all that random data have, and leave the covariance", {
  set.seed(1)
  d <- factor_data(150)
  d$y <- rnorm(150)
  d$noise <- matrix(rnorm(150 * 160), 150)
  sum_coded <- list(contrasts = list(g = "contr.sum"))
  cases <- list(
    list(y ~ g), list(y ~ g + h + x), list(y ~ g * h * k), list(y ~ g * x), list(y ~ g:h),
    list(y ~ g / h), list(y ~ 0 + g + h), list(y ~ g:h + g:k), list(y ~ g * poly(x, 2) + h * z),
    list(y ~ g:x + h:x), list(y ~ g * h * x), c(y ~ g * h, sum_coded), c(y ~ g / h, sum_coded),
    list(y ~ g * h, subset = d$g != 1 | d$h != 2), list(y ~ g * x, penalty_factor = c(x = 0))
  )
  for (case in cases) {
    fit <- with_options(ridge_fit, case[-1], case[[1]], d, 0.2)
    slopes <- names(coef(fit)) != "(Intercept)"
    axes <- svd(scale(model.matrix(fit)[, slopes], fit$problem$intercept, FALSE))
    null <- axes$v[, axes$d < 1e-9, drop = FALSE]
    expect_close(vcov(fit)[slopes, slopes], constrained_covariance(fit, null))

    # Wide data have dependences of their own, which keep their prior variance.
    wide <- update(fit, . ~ . + noise)
    own <- match(names(coef(fit))[slopes], names(coef(wide))) - fit$problem$intercept
    padded <- matrix(0, sum(slopes) + 160, ncol(null))
    padded[own, ] <- null
    slopes <- names(coef(wide)) != "(Intercept)"
    expect_close(vcov(wide)[slopes, slopes], constrained_covariance(wide, padded))
    expect_close(coef(summary(wide))[, "Std. Error"], sqrt(diag(vcov(wide))))
  }
})

test_that("standard errors beside a factor tend to those at 0, which are those of sum contrasts", {
  at_zero <- confint(ridge_fit(len ~ supp + dose, ToothGrowth, 0))
  model <- lm(len ~ supp + dose, ToothGrowth, contrasts = list(supp = "contr.sum"))
  expect_close(at_zero[-3, ], confint(model))
  for (lambda in c(1e-8, 1e-30)) {
    expect_close(confint(ridge_fit(len ~ supp + dose, ToothGrowth, lambda)), at_zero, 1e-6)
  }
  cv <- ridge_cv(len ~ supp + dose, ToothGrowth, folds = "loo")
  expect_close(confint(cv)["suppOJ", ], at_zero["suppOJ", ], 0.05)
})

test_that("a level that is forced to 0 leaves the others no dependence", {
  fit <- ridge_fit(Sepal.Length ~ Species, iris, 0.1, penalty_factor = c(Speciessetosa = Inf))
  coded <- update(fit, penalty_factor = NULL, contrasts = list(Species = "contr.treatment"))
  expect_close(vcov(fit)[-2, -2], vcov(coded))
})
