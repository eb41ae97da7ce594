mixed <- mixed_data()
frame_ways <- except(every_interface(), "matrix|sparse")
# Tables, parsnip and caret do not carry these classes through.
own_ways <- except(frame_ways, optional_forms)
own_models <- only(own_ways, "^(fit|cv)")

with_column <- function(x) list2DF(list(x = x, y = mixed$y))

test_that("every term sees an integer64 as a double", {
  skip_if_not_installed("bit64")
  doubles <- data.frame(n = round(1e3 * mixed$b^3) - 2000, y = mixed$y)
  longs <- replace(doubles, "n", list(bit64::as.integer64(doubles$n)))
  formulas <- c(
    y ~ log1p(abs(n)), y ~ splines::ns(n, 3), y ~ I(n * 0.5), y ~ ifelse(n > 0, n, 0),
    y ~ poly(n, 2), y ~ I(n - mean(n)), y ~ offset(n * 0.001), cbind(y, n) ~ 1, y ~ factor(n %% 3)
  )
  for (formula in formulas) {
    expected <- ridge_fit(formula, doubles, 0.1, weights = pmax(n * 0.001, 0.5))
    fit <- ridge_fit(formula, longs, 0.1, weights = pmax(n * 0.001, 0.5))
    expect_equal(coef(fit), coef(expected))
    expect_equal(predict(expected, longs), fitted(expected))
  }
  expected <- fitted(ridge_fit(y ~ I(n * 0.5), doubles, 0.1))
  n <- longs$n
  expect_equal(fitted(ridge_fit(y ~ I(n * 0.5), doubles["y"], 0.1)), expected)
  expect_equal(fitted(ridge_fit(y ~ I(longs$n * 0.5), doubles["y"], 0.1)), expected)
  parts <- lapply(split(longs, mixed$h), function(part) ridge_moments(y ~ I(n * 0.5), part))
  expect_equal(predict(ridge_fit(do.call(c, parts), 0.1), longs), expected)
})

test_that("long and negative integer64 labels stay apart", {
  skip_if_not_installed("bit64")
  for (first in c("9007199254740992", "-9")) {
    data <- cbind(mixed, id = bit64::as.integer64(first) + mixed$k)
    fit <- ridge_fit(y ~ factor(id), data, 0.1)
    expect_equal(predict(fit, data), fitted(ridge_fit(y ~ factor(k), data, 0.1)))
    expect_equal(ridge_cv(y ~ a, data, 1, id)$curve, ridge_cv(y ~ a, data, 1, k)$curve)
    expect_equal(nobs(ridge_fit(y ~ a, data, 1, subset = id == id[1])), 12)
  }
})

test_that("durations of any class predict alike", {
  skip_if_not_installed("hms")
  skip_if_not_installed("lubridate")
  minutes <- round(100 * mixed$b)
  spans <- list(
    as.difftime(minutes, units = "mins"), as.difftime(minutes / 60, units = "hours"),
    hms::hms(minutes = minutes), lubridate::dminutes(minutes), lubridate::minutes(minutes),
    lubridate::interval(.POSIXct(0), .POSIXct(60 * minutes))
  )
  for (span in spans) {
    expect_read_as(own_models, with_column(span), cbind(x = minutes / 1440))
    fits <- lapply(c(y ~ x, y ~ log(as.numeric(x))), ridge_fit, with_column(span), 0.1)
    for (new in spans) {
      for (fit in fits) expect_silent(expect_equal(predict(fit, with_column(new)), fitted(fit)))
      direct <- ridge_fit(span, mixed$y, 0.1)
      expect_close(predict(direct, new), fitted(fits[[1]]))
    }
  }
})

test_that("a unit on one side only is refused", {
  spans <- with_column(as.difftime(mixed$b, units = "mins"))
  for_each(own_models, function(run) {
    expect_refused(predict(run(spans), with_column(mixed$b)), "but had durations")
    expect_refused(predict(run(with_column(mixed$b)), spans), "but had no unit")
    expect_equal(quietly(predicted(run(spans), data.frame(x = NA))), NA_real_)
  })
})

test_that("a difference of times keeps the unit that it had in training", {
  data <- data.frame(start = .POSIXct(0), end = .POSIXct(3600 * 2^(1:8)), y = sqrt(1:8))
  for (formula in c(y ~ as.numeric(end - start), y ~ log(as.numeric(difftime(end, start))))) {
    fit <- ridge_fit(formula, data, 0.1)
    expect_equal(predict(fit, data[7:8, ]), fitted(fit)[7:8])
  }
})

test_that("a duration as the response keeps its own unit, and so does its offset", {
  data <- data.frame(a = mixed$a, y = as.difftime(mixed$y, units = "mins"))
  expect_read_as(own_ways, data, mixed["a"], mixed$y)
  expect_close(fitted(ridge_fit(mixed$a, data["y"], 1)), fitted(ridge_fit(mixed$a, mixed$y, 1)))
  data$b <- as.difftime(mixed$b / 60, units = "hours")
  expect_equal(
    predict(ridge_fit(y ~ a + offset(b), data, 1), data),
    fitted(ridge_fit(y ~ a + offset(b), mixed, 1))
  )
  in_hours <- replace(data, "y", list(`units<-`(data$y, "hours")))
  expect_refused(c(ridge_moments(y ~ a, data), ridge_moments(y ~ a, in_hours)), "units differ")
})

test_that("quantities are converted to the unit of training", {
  skip_if_not_installed("units")
  metres <- with_column(units::set_units(mixed$b, "m"))
  in_km <- with_column(units::set_units(metres$x, "km"))
  for_each(own_models, function(run) {
    model <- run(metres)
    expect_close(predicted(model, in_km), predicted(model, metres))
    expect_refused(predict(model, with_column(units::set_units(mixed$b, "s"))), "had the unit m")
    expect_refused(predict(model, with_column(mixed$b)), "no unit")
  })
  fit <- ridge_fit(y ~ splines::ns(x, 2), metres, 1)
  expect_equal(predict(fit, in_km), fitted(fit))
  direct <- ridge_fit(metres$x, mixed$y, 1)
  for (new in list(in_km$x, in_km["x"])) expect_close(predict(direct, new), fitted(direct))
  expect_refused(c(ridge_moments(y ~ x, metres), ridge_moments(y ~ x, in_km)), "units differ")
})

test_that("SPSS's codes for missing values are missing", {
  skip_if_not_installed("haven")
  values <- replace(mixed$b, 3:4, c(999, -8))
  coded <- with_column(haven::labelled_spss(values, na_values = 999, na_range = c(-9, -1)))
  plain <- with_column(replace(values, 3:4, NA))
  for (formula in c(y ~ x, y ~ log(x), y ~ splines::ns(x, 2), x ~ y, y ~ offset(x))) {
    expected <- ridge_fit(formula, plain, 1)
    expect_equal(fitted(ridge_fit(formula, coded, 1)), fitted(expected))
    expect_equal(predict(expected, coded), predict(expected, plain))
  }
  for (x in list(coded$x, coded["x"])) {
    expect_refused(ridge_fit(x, mixed$y, 1), "NA in row 3")
    expect_equal(which(is.na(predict(ridge_fit(mixed$b, mixed$y, 1), x))), 3:4)
  }
  text <- with_column(haven::labelled_spss(replace(mixed$h, 1, "x"), na_values = "x"))
  expect_named(coef(ridge_fit(y ~ x, text, 1)), c("(Intercept)", "xu", "xv"))
})

test_that("what holds no numbers gets a remedy that suits it", {
  shapes <- with_column(structure(as.list(mixed$a), class = c("sfc_POINT", "sfc")))
  expect_refused(ridge_fit(y ~ ., shapes, 1), "st_drop_geometry")
  censored <- structure(cbind(time = mixed$b, status = 1), class = "Surv")
  expect_refused(ridge_fit(mixed$a, censored, 1), "censored")
})
