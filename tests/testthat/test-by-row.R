test_that("terms that work row by row merge, and predict as in memory", {
  skip_if_not_installed("splines")
  set.seed(1)
  data <- late_level_data()
  data$b[1:5] <- NA
  data$m <- cbind(p = rnorm(120), q = rnorm(120))
  data$start <- as.POSIXct("2020-01-01", tz = "UTC") + 3600 * seq_len(120)
  data$end <- data$start + seq_len(120)^2
  breaks <- c(-Inf, 4, 5, Inf) # As many as the last chunk has rows.
  options <- list(power = 3, raw = TRUE)
  scores <- c(m = 1, z = 5, k = 2, a = 0, q = 7)
  box_cox <- function(x, k = options$power / 2) {
    if (k == 0) {
      log(x)
    } else {
      raised <- x^k
      return((raised - 1) / k)
    }
  }
  formulas <- list(
    y ~ splines::ns(b, knots = 0.5, Boundary.knots = 0:1) + scale(a, 5, 2) + cut(a, breaks),
    y ~ splines::bs(b, Boundary.knots = 0:1) + poly(a, b, degree = 2, raw = options$raw),
    I(y - options$power) ~ box_cox(a) + box_cox(b, 0) + I(scores[g]) + m[, "q"] + offset(a / 2),
    y ~ ifelse(is.na(b), 0, b) + I(g %in% c("m", "k")) + interaction(h, flag) + format(day, "%m"),
    y ~ as.numeric(end - start, units = "mins") + as.numeric(day - as.Date("2020-01-01")),
    y ~ I(end - start) + log(as.numeric(difftime(end, start, units = "hours")))
  )
  for (formula in formulas) {
    moments <- do.call(c, moments_by_chunk(formula, data, c(5, 7, 60, 116), folds = fold))
    actual <- ridge_cv(moments)
    expected <- ridge_cv(formula, data, folds = fold)
    expect_equal(actual$curve, expected$curve, tolerance = 1e-9)
    expect_equal(predict(actual, data), predict(expected, data), tolerance = 1e-9)
  }
})

test_that("terms that may look at other rows do not merge", {
  skip_if_not_installed("splines")
  set.seed(2)
  data <- late_level_data()
  data$start <- as.POSIXct("2020-01-01", tz = "UTC")
  data$end <- data$start + seq_len(120)
  imputed <- function(x) ifelse(is.na(x), mean(x, na.rm = TRUE), x)
  looped <- function(x) {
    for (k in 1:2) x <- rev(x)
    x
  }
  passed_on <- function(...) rank(...)
  sqrt <- function(x) x - x[1]
  formulas <- list(
    y ~ poly(a, 2), y ~ splines::ns(a, 3), y ~ splines::bs(a, 5, Boundary.knots = c(0, 10)),
    y ~ scale(a), y ~ scale(a, 5), y ~ I(a / max(a)), y ~ rank(a), y ~ cumsum(a), y ~ cut(a, 3),
    y ~ imputed(a), y ~ looped(a), y ~ passed_on(a), y ~ sqrt(a), y ~ I(a * c(1, -1)),
    y ~ as.numeric(factor(g)), y ~ as.integer(h), y ~ I(c(1, 5, 7)[h]), y ~ I(g == g[1]),
    y ~ as.numeric(end - start), y ~ format(flag), y ~ factor(flag, labels = c("u", "v")),
    y ~ reorder(g, a), y ~ I(g %in% fold), scale(y) ~ a, y ~ g + offset(imputed(a))
  )
  expect_unmergeable <- function(parts) {
    expect_error(do.call(c, parts), "may depend on the other rows", class = "ridgecv_error")
  }
  for (formula in formulas) expect_unmergeable(moments_by_chunk(formula, data, 60))
  expect_unmergeable(moments_by_chunk(y ~ a, data, 60, weights = w / sum(w)))
  expect_unmergeable(moments_by_chunk(y ~ a, data, 60, subset = a > median(a)))

  alone <- ridge_fit(ridge_moments(y ~ poly(a, 2), data), lambda = 0.1)
  expect_equal(predict(alone, data[1:2, ]), fitted(ridge_fit(y ~ poly(a, 2), data, 0.1))[1:2])
})

test_that("text and times convert as in memory, or do not merge", {
  skip_if_not_installed("hms")
  set.seed(3)
  data <- data.frame(y = rnorm(40), a = rnorm(40), g = c("u", "v"), day = as.Date("2020-01-10"))
  data$time <- as.POSIXct("2020-01-01", tz = "UTC") + c(86400 * 0:19 %% 2, 43200 * 0:19 %% 4)
  data$clock <- hms::hms(rep(c(1, 2, 1, 1.5), each = 10))
  data$iso <- format(as.Date("2020-01-01") + 1:40)
  data$stamp <- paste(data$iso, "10:30:00")
  data$mixed <- c(data$iso[1:20], chartr("-", "/", data$iso[21:40]))
  data$partly <- c(data$iso[1:20], data$stamp[21:40])
  merged <- function(formula) do.call(c, moments_by_chunk(formula, data, 20))
  same <- list(
    y ~ as.Date(iso), y ~ as.Date(partly), y ~ I(iso > day), y ~ strftime(stamp, "%m"),
    y ~ as.Date(mixed, "%Y/%m/%d"), y ~ factor(format(time, "%F %T")), y ~ paste(g, day),
    y ~ as.numeric(difftime(stamp, time, units = "days")), y ~ sub("u", "w", g),
    y ~ ifelse(no = 0, a > 0, a)
  )
  refused <- list(
    y ~ as.Date(mixed), y ~ I(mixed > day), y ~ strftime(partly, "%H"), y ~ factor(clock),
    y ~ as.numeric(difftime(partly, time, units = "days")), y ~ format(time, ""),
    y ~ format(a > 0, format = "%d"), y ~ I(a + ifelse(TRUE, a, 0)), y ~ grepl(g, paste(g)),
    y ~ as.Date(iso, tryFormats = "%Y-%m-%d"), y ~ paste(g, substr("abc", 1, 2 + (a > 0)))
  )
  labels <- list(y ~ factor(time), y ~ paste(g, time), y ~ substr(time, 12, 13))
  if (getRversion() < "4.3.0") refused <- c(refused, labels) else same <- c(same, labels)
  for (formula in same) {
    expected <- coef(ridge_fit(formula, data, 0.1))
    expect_equal(coef(ridge_fit(merged(formula), lambda = 0.1)), expected, tolerance = 1e-9)
  }
  for (formula in refused) {
    expect_error(suppressWarnings(merged(formula)), "other rows", class = "ridgecv_error")
  }
})

test_that("the same words with other constants do not merge", {
  makers <- list(
    function(k) ridge_moments(I(y - k) ~ a, five),
    function(k) with(list(o = list(p = k)), ridge_moments(y ~ I(a^o$p), five)),
    function(k) with(list(table = k * 1:2000), ridge_moments(y ~ I(table[a]), five)),
    function(k) with(list(f = function(x) x^k), ridge_moments(y ~ f(a), five))
  )
  for (make in makers) {
    expect_identical(c(make(1), make(1))$rows, 10)
    expect_error(c(make(1), make(2)), "computed terms differ", class = "ridgecv_error")
  }
})

test_that("a summary takes nothing from the function that made it", {
  make <- function(size) {
    x <- numeric(size)
    square <- function(u) {
      x <- u^2
      x
    }
    ridge_moments(y ~ square(a), five)
  }
  expect_identical(serialize(make(1), NULL), serialize(make(1e4), NULL))
})
