# Raised whenever the fields of a released object change; see test-saved.R.
format_version <- 2L

# The object in the current format. Every method that takes a saved object starts here.
upgrade <- function(object) {
  version <- .subset2(object, "format_version")
  if (version == format_version) return(object)
  if (version > format_version) {
    fail(c(
      "This object has format {version}, but this ridgecv reads up to format {format_version}.",
      i = "Update ridgecv."
    ))
  }
  step <- switch(grep("^ridgecv_", class(object), value = TRUE)[1],
    ridgecv_fit = fit_from_format_1, ridgecv_cv = cv_from_format_1, identity
  )
  fields <- step(unclass(object))
  fields$format_version <- format_version
  structure(fields, class = class(object))
}

# Each step takes and returns a bare list.

fit_from_format_1 <- function(fit) {
  inputs <- do.call(new_inputs, fit$inputs, quote = TRUE)
  inputs$blueprint <- do.call(new_blueprint, inputs$blueprint, quote = TRUE)
  inputs$design <- NULL # The problem holds it.
  fit$inputs <- validate_inputs(inputs, fit$problem$design)
  # The solver's own state, which a kernel fit held for its features.
  problem <- fit$problem
  problem$least_lambda <- problem$resolution
  problem$resolution <- problem$iterative <- problem$summaries$precise <- NULL
  if (!is.null(problem$kernel)) {
    attr(problem$kernel, "precise") <- NULL
    problem$summaries <- list()
  }
  fit$problem <- problem
  fit$route <- NA_character_
  validate_solution(fit)
}

cv_from_format_1 <- function(cv) {
  cv$fit <- upgrade(cv$fit)
  cv$routes <- NA_integer_
  cv$searched <- FALSE # Its default grid could miss the best penalty.
  c(cv, derived_choices(cv))
}
