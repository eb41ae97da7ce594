fixtures <- list.files(test_path("fixtures"), "^format-[0-9]+[.]rds$", full.names = TRUE)

# What a user can get from a result, or the message that refuses it.
answers_of <- function(object) {
  new <- saved_data()[c(2, 7, 12), ]
  questions <- list(
    coef, nobs, residuals, summary, vcov, capture.output, function(x) predict(x, new),
    function(x) predict(x, new, lambda = 0.5), function(x) predict(ridge_slim(x), new),
    function(x) x[c("curve", "fold_errors", "lambda_min", "lambda_1se", "held_out")]
  )
  lapply(questions, function(ask) tryCatch(ask(object), ridgecv_error = conditionMessage))
}

test_that("every format so far has a fixture", {
  expect_setequal(basename(fixtures), sprintf("format-%d.rds", seq_len(format_version)))
})

for (file in fixtures) {
  test_that(paste("the results in", basename(file), "answer as new ones do"), {
    saved <- readRDS(file)
    fresh <- saved_objects()
    for (name in setdiff(names(saved), "moments")) {
      expect_type(predict(saved[[name]], saved_data()), "double")
      expect_equal(answers_of(saved[[name]]), answers_of(fresh[[name]]), tolerance = 1e-7)
    }
  })

  test_that(paste("the summary in", basename(file), "merges with a new one"), {
    data <- saved_data()
    merged <- c(readRDS(file)$moments, saved_objects()$moments)
    twice <- rbind(data, data)
    expected <- ridge_cv(y ~ log(b) + a + g, twice, folds = fold, weights = w, degree = 2)
    expect_same_cv(ridge_cv(merged), expected, data)
  })
}

test_that("a newer format is refused by every way in", {
  newer <- lapply(saved_objects(), replace, "format_version", format_version + 1L)
  uses <- list(
    fit = list(print, coef, predict, summary, plot, nobs, vcov, update, ridge_slim, ridge_diagnose),
    cv = list(print, coef, predict, summary, plot, ridge_slim),
    moments = list(print, c, ridge_cv, ridge_diagnose, function(x) ridge_fit(x, 1))
  )
  for (kind in names(uses)) {
    for (use in uses[[kind]]) {
      expect_error(use(newer[[kind]]), "Update ridgecv", class = "ridgecv_error")
    }
  }
})

test_that("a summary of format 1, which noted no units, merges with durations in days only", {
  d <- data.frame(x = as.difftime(1:6, units = "hours"), y = sin(1:6))
  as_old <- function(moments) {
    moments$outline[c("units", "response_unit")] <- NULL
    replace(moments, "format_version", 1L)
  }
  merged <- c(as_old(ridge_moments(y ~ x, d[1:3, ])), ridge_moments(y ~ x, d[4:6, ]))
  expect_equal(coef(ridge_fit(merged, 1)), coef(ridge_fit(y ~ x, d, 1)))
  expect_refused(c(as_old(ridge_moments(x ~ y, d)), ridge_moments(x ~ y, d)), "units differ")
})

test_that("the manual lists every field of a saved object", {
  pages <- tools::Rd_db("ridgecv")
  skip_if(length(pages) == 0, "The help is not installed")
  page <- paste(as.character(pages[["ridgecv-objects.Rd"]]), collapse = "")
  objects <- saved_objects()
  fields <- unique(unlist(lapply(c(objects, list(ridge_slim(objects$cv))), function(object) {
    c(names(object), names(object[["problem"]]), names(object[["solution"]]))
  })))
  is_listed <- vapply(sprintf("\\code{%s}", fields), grepl, NA, page, fixed = TRUE)
  expect_identical(fields[!is_listed], character())
})
