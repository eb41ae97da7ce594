saved_data <- function() {
  i <- seq_len(24)
  data.frame(
    a = sin(i), b = sqrt(i), g = rep(c("u", "v", "w"), 8), w = 1 + i %% 4, fold = i %% 2,
    y = cos(i) + i / 10, z = sin(3 * i)
  )
}

# One object of each kind that users save. tools/fixtures.R stores them for each format.
saved_objects <- function() {
  data <- saved_data()
  formulas <- lapply(
    list(
      terms = y ~ poly(a, 2) + b * g + offset(z), plain = y ~ a + b, chunked = y ~ log(b) + a + g,
      both = cbind(y, z) ~ a + b, classes = g ~ a + b, counts = w ~ a + g + offset(z)
    ),
    `environment<-`, globalenv()
  )
  moments <- ridge_moments(formulas$chunked, data, folds = data$fold, weights = data$w, degree = 2)
  withr::with_seed(1, list(
    fit = ridge_fit(formulas$terms, data, 0.1, weights = data$w),
    matrix_fit = ridge_fit(as.matrix(data[c("a", "b")]), data$y, 1e-12, degree = 6),
    slim_fit = ridge_slim(ridge_fit(formulas$plain, data, 0.1)),
    cv = ridge_cv(formulas$both, data, c(1, 0.01), data$fold, degree = 1:2, keep = TRUE),
    kernel_fit = ridge_fit(formulas$plain, data, 0.1, kernel = kernel_rbf(0.5) + kernel_poly(2)),
    precise_kernel_fit = ridge_fit(formulas$plain, data, 1e-11, kernel = kernel_poly(2)),
    landmark_fit = ridge_fit(formulas$plain, data, 0.1, kernel = kernel_laplace(1), landmarks = 30),
    moments = moments, moments_cv = ridge_cv(moments, c(1, 0.01)),
    classes_cv = ridge_cv(formulas$classes, data, c(1, 0.01), data$fold),
    counts_fit = ridge_fit(formulas$counts, data, 0.1, family = "poisson", impute = "flag"),
    bounded_fit = ridge_fit(formulas$plain, data, 0.1, upper = c(b = 0.2), target = c(a = 1))
  ))
}
