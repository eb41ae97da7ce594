mixed <- mixed_data()

test_that("a record that does not add up is refused", {
  inputs <- direct_inputs(mixed[c("a", "g")], mixed$y, mixed$w)
  expect_identical(validate_inputs(inputs), inputs)
  for (field in c("y", "weights", "responses")) {
    expect_refused(validate_inputs(replace(inputs, field, list(1:2))), "its rows")
  }
  for (field in c("kinds", "term_widths", "names", "members")) {
    damaged <- replace(inputs$blueprint, field, list(c(3L, inputs$blueprint[[field]])))
    expect_refused(validate_blueprint(damaged), "its columns")
  }
})

test_that("every kind of fit is valid, and has only the fields that the constructors describe", {
  holed <- with_cell(mixed, "a", 1, NA)
  fits <- c(except(saved_objects(), "^moments$"), list(
    ridge_fit(y ~ exp(a) + C(g, sum), holed, 1, impute = "flag", offset = b, degree = 2),
    ridge_fit(holed$a, holed$y, 1, impute = "flag")
  ))
  for (fit in lapply(fits, fit_at, NULL)) {
    inputs <- validate_inputs(fit$inputs, fit$problem$design)
    expect_identical(setdiff(names(inputs), names(formals(new_inputs))), character())
    expect_identical(setdiff(names(inputs$blueprint), names(formals(new_blueprint))), character())
  }
})

test_that("a precomputed kernel may be a data frame, and have a missing response", {
  gram <- tcrossprod(as.matrix(mixed[c("a", "b")]))
  dimnames(gram) <- rep(list(paste0("line", 1:48)), 2)
  fit <- function(x, y = mixed$y, ...) ridge_fit(x, y, 1, kernel = kernel_precomputed(), ...)
  from_frame <- fit(as.data.frame(gram))
  expect_equal(coef(from_frame), coef(fit(gram)))
  expect_equal(predict(from_frame, rev(as.data.frame(gram))), fitted(fit(gram)))
  expect_refused(fit(data.frame(id = rownames(gram), gram)), "id must hold numbers")

  y <- replace(mixed$y, 3, NA)
  expect_refused(fit(gram, y), "weight of 0")
  expect_equal(coef(fit(gram, y, weights = !is.na(y))), coef(fit(gram[-3, -3], y[-3])))
})

test_that("one thread means one for every call of the core", {
  machine$cores <- NULL # Only a call that takes the default counts them again.
  linear <- kernel_custom(tcrossprod)
  fit <- ridge_fit(y ~ a + g, mixed, 1, threads = 1)
  predict(fit, mixed, type = "terms")
  ridge_cv(y ~ a + b, mixed, 1, k, kernel = linear, threads = 1)
  ridge_fit(diag(5), five$y, 1, kernel = kernel_precomputed(), threads = 1)
  ridge_assess(y ~ a, mixed, 2, threads = 1)
  ridge_moments(y ~ a, mixed, threads = 1)
  expect_null(machine$cores)
})
