# What people type when they come from another package, or from the other verb.
argument_hints <- c(
  alpha = "ridgecv fits ridge only (glmnet's {.code alpha = 0}), so leave it out. The penalty,
           scikit-learn's {.arg alpha}, is {.arg lambda}.",
  nfolds = "Use {.arg folds}, as in {.code ridge_cv(x, y, folds = 10)}.",
  k = "Use {.arg folds}, as in {.code ridge_cv(x, y, folds = 10)}.",
  foldid = "Give the labels as {.arg folds} in {.fn ridge_cv}.",
  folds = "Cross-validation is {.fn ridge_cv}.",
  penalty_groups = "Their penalties are tuned by {.fn ridge_cv}. Fix them with
                    {.arg penalty_factor}.",
  nlambda = "Give the penalties themselves as {.arg lambda}, or leave it out of {.fn ridge_cv}.",
  type.measure = "Use {.arg loss} in {.fn ridge_cv}.",
  lower.limits = "Use {.arg lower}.",
  upper.limits = "Use {.arg upper}.",
  family = "It belongs to {.fn ridge_fit}, {.fn ridge_cv} and {.fn ridge_assess}.",
  offset = "Put {.code offset()} in the formula, or subtract it from {.arg y}.",
  data = "It needs a formula first, as in {.code ridge_cv(y ~ ., data)}.",
  newx = "Use {.arg newdata}.",
  type = "Use {.fn coef} for coefficients, and {.fn predict} for predictions.",
  se.fit = "Use {.arg interval}.",
  s = "Use {.arg lambda}.",
  max_sq_norm = "It belongs to {.fn ridge_fit}: the penalty that it stands for depends on the
                 responses, so it would let the held-out ones into training."
)

# Refuses whatever fell into the caller's `...`.
check_no_dots <- function(...) {
  if (...length() == 0) return(invisible())
  name <- c(...names(), "")[1]
  arguments <- names(formals(sys.function(-1)))
  if (is.na(name) || name == "") {
    fail(c(
      "There is an unnamed argument too many.",
      i = "Name the arguments after {.arg {arguments[match('...', arguments) - 1]}}."
    ))
  }
  known <- setdiff(arguments, "...")
  meant <- likely_argument(name, known)
  hint <- if (name %in% names(argument_hints) && !identical(meant, "newdata")) {
    argument_hints[[name]]
  } else if (!is.null(meant)) {
    "Did you mean {.arg {meant}}?"
  } else {
    "The function takes {.arg {known}}."
  }
  fail(c("There is no argument {.arg {name}}.", i = hint))
}

# The one of `known` that `name` misspells or shortens, or NULL.
likely_argument <- function(name, known) {
  twin <- c(data = "newdata", newdata = "data")[name]
  if (twin %in% known) return(unname(twin))
  distance <- utils::adist(name, known, ignore.case = TRUE)
  # Any one letter is a single change from any other.
  allowed <- if (nchar(name) > 2) nchar(name) / 3 else 0
  if (min(distance) <= allowed) return(known[which.min(distance)])
  Find(function(full) startsWith(full, name), known)
}
