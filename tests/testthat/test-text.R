mixed <- mixed_data()
text_ways <- only(every_interface(), "^(fit|cv|assess).(frame|formula|merged_formula)")

with_text <- function(text) data.frame(a = mixed$a, odd = rep_len(text, 48), y = mixed$y)
days <- as.Date("2020-01-01") + 20 * 1:12

test_that("numbers and dates that were read as text are refused, by the value at fault", {
  prices <- as.character(round(100 * mixed$b, 1))
  columns <- list(
    "?" = c("?", prices), "n/a" = c("n/a", 4, 6, 8), "<0.1" = c(prices[1:10], "<0.1"),
    "0,5" = c("0,5", "1", "2"), "1,200" = c("900", "1,200", "3,400"), "10%" = paste0(10:20, "%"),
    "$1.50" = paste0("$", 1:9, ".50"), "#DIV/0!" = c(1:3, "#DIV/0!"), "90+" = c(50:89, "90+"),
    "10 kg" = paste(10:20, "kg"), " " = c(" ", 1:5),
    "0.5" = as.character(1:9 - 0.5), "NA" = c(50001:50047, "NA"),
    "2020-01-21" = format(days), "01/21/20" = format(days[1:3], "%m/%d/%y"),
    "01.03.2020" = format(days, "%d.%m.%Y"), "1-Mar-20" = c("1-Mar-20", "2-Mar-20"),
    "May 1, 2020" = paste0("May ", 1:9, ", 2020"), "2020-01-21 10:00" = paste(days, "10:00")
  )
  for (value in names(columns)) {
    data <- with_text(columns[[value]])
    expect_refused(ridge_fit(y ~ ., data, 1), paste0('such as "', value, '"'))
    expect_length(coef(quietly(ridge_fit(y ~ factor(odd), data, 1))), 1 + length(unique(data$odd)))
  }
  for_each(text_ways, function(run) expect_refused(run(with_text(columns$`n/a`)), "as.numeric()"))
  expect_refused(ridge_fit(with_text(columns$`?`)$odd, mixed$y, 1), "read as text")
  expect_refused(predict(ridge_fit(y ~ a, mixed, 1), data.frame(a = c("1", "?"))), '"?"')
})

test_that("categories that look like numbers are factors", {
  columns <- list(
    c(1:3, "4+"), c(1:22, "X", "Y"), c("0.5", "1", "2"), c("02134", "10115", "n/a"),
    c(90210:90220, "?"), c(1:3, "none"), c("1-2", "3-5", "6-10"), c("2020-01", "2020-02"),
    c("1.2.10", "1.2.11"), c("1,2,3", "1,3,4", "2,3,4"), c("caf\xe9", "th\xe9")
  )
  for (values in columns) {
    expect_silent(fit <- ridge_fit(y ~ odd, with_text(values), 1))
    expect_length(coef(fit), 1 + length(values))
  }
})

test_that("values that differ only in case or spaces are named", {
  data <- with_text(c("Paris", "paris", "Paris ", "Rome"))
  for_each(text_ways, function(run) {
    message <- message_of(run(data), "ridgecv_warning")
    for (value in c('"Paris"', '"paris"', '"Paris "')) expect_match(message, value, fixed = TRUE)
    expect_no_match(message, "Rome")
  })
  expect_silent(ridge_fit(y ~ factor(odd), data, 1))
  expect_length(coef(expect_silent(ridge_fit(y ~ tolower(trimws(odd)), data, 1))), 3)
})
