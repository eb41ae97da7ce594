# Two numbers, two factors, weights `w`, fold labels `k` and a response.
mixed_data <- function(rows = 48) {
  set.seed(11)
  data <- data.frame(
    a = rnorm(rows), b = runif(rows) + 1, g = factor(rep_len(c("p", "q", "r"), rows)),
    h = rep(c("u", "v"), each = rows / 2), w = rexp(rows) + 0.1, k = rep_len(1:4, rows)
  )
  data$y <- data$a * data$b + as.integer(data$g) + rnorm(rows)
  data
}

# Each way to give `verb` a data frame whose response is `y`. An interface is a function of the data
# and the verb's other arguments.
interfaces <- function(verb, matrix = TRUE) {
  predictors <- function(data) `names<-`(data[names(data) != "y"], names(data)[names(data) != "y"])
  forms <- list(
    matrix = function(data, ...) verb(as.matrix(predictors(data)), data$y, ...),
    frame = function(data, ...) verb(predictors(data), data$y, ...),
    formula = function(data, ...) verb(y ~ ., data, ...),
    piped = function(data, ...) data |> verb(y ~ ., ...),
    named = function(data, ...) verb(data = data, formula = y ~ ., ...)
  )
  if (matrix) forms else forms[-1]
}

formula_interfaces <- function(verb) interfaces(verb)[c("formula", "piped", "named")]

with_cell <- function(data, column, row, value) {
  data[[column]][row] <- value
  data
}

# The message on one line, since versions of cli wrap it in different places.
message_of <- function(code, class = "ridgecv_error") {
  expectation <- if (class == "ridgecv_error") testthat::expect_error else testthat::expect_warning
  gsub("\\s+", " ", conditionMessage(expectation(code, class = class)))
}

# Snapshots each call with its error. Versions of testthat lay out conditions differently, so this
# writes plain text.
expect_refusals <- function(...) {
  messages <- vapply(seq_len(...length()), function(k) message_of(...elt(k)), "")
  calls <- vapply(as.list(substitute(list(...)))[-1], deparse1, "")
  testthat::expect_snapshot_output(writeLines(paste0(calls, "\n  ", messages)))
}

# Makes each call with every interface as `run`, and snapshots the errors with those that gave them.
expect_refused_by <- function(forms, ...) {
  calls <- as.list(substitute(list(...)))[-1]
  caller <- parent.frame()
  lines <- lapply(calls, function(call) {
    messages <- vapply(forms, function(form) message_of(eval(call, list(run = form), caller)), "")
    by_message <- split(names(forms), factor(messages, unique(messages)))
    who <- if (length(by_message) > 1) paste0(vapply(by_message, toString, ""), ": ")
    c(deparse1(call), paste0("  ", who, names(by_message)))
  })
  testthat::expect_snapshot_output(writeLines(unlist(lines)))
}

shares_memory <- function(a, b) identical(rlang::obj_address(a), rlang::obj_address(b))
