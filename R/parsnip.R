#' Ridge regression for tidymodels
#'
#' To use ridgecv in tidymodels, load it and write `set_engine("ridgecv")`. That works for parsnip's
#' `linear_reg()`, `logistic_reg()`, `multinom_reg()` and `poisson_reg()`, in parsnip 1.3.0 and
#' later. parsnip then calls `ridge_parsnip()` for you. `vignette("other-packages", "ridgecv")` has
#' a tuning example.
#'
#' * `penalty` is the `lambda` of [ridge_fit()], unconverted. For `linear_reg()` it is not on the
#'   scale of the glmnet engine's: see [convert_lambda()].
#' * A grid that tune makes runs from 1e-5 to 1e4. If you make your own, give such a range:
#'   `dials::penalty()` stops at 1, which is too low for wide data.
#' * `tune::tune_grid()` makes one fit per resample for all penalties, through
#'   `parsnip::multi_predict()`, which is exact at each of them.
#' * Factors arrive as factors and columns are standardised within the fit, so a recipe needs
#'   neither `step_dummy()` nor `step_normalize()`.
#' * Case weights work. Sparse matrices and sparse tibbles stay sparse, unless they have missing
#'   values or columns that are not numeric.
#' * `predict()` has the types `"numeric"`, `"conf_int"`, `"pred_int"` and `"raw"`. The intervals
#'   are those of [uncertainty], and counts have no `"pred_int"`. For classes the types are
#'   `"class"`, `"prob"` and `"raw"`. `tidy()` takes any `penalty`.
#' * Engine arguments can be tuned, with the penalty or without it, as in
#'   `set_engine("ridgecv", degree = tune())`. `degree`, `df` and `gamma` have default ranges. For
#'   the others, give values in the `grid`.
#' * A workflow's own formula cannot have an interaction with a factor. Give that to the model:
#'   `add_variables(y, c(x, g)) |> add_model(spec, formula = y ~ x * g)`.
#'
#' @inheritParams ridge_fit
#' @param data A data frame that holds the variables of `formula`.
#' @param penalty A number, 0 or above. It may be `NULL` if `df` or `max_sq_norm` is given.
#' @param mixture `NULL` or 0, because ridgecv has no lasso penalty.
#' @param gamma A positive number: the `gamma` of `kernel`, which is then [kernel_rbf()] by default.
#'   Use `gamma = tune()`, since tune cannot reach inside a kernel.
#' @param ... The engine arguments of `parsnip::set_engine()`: other arguments of [ridge_fit()],
#'   such as `standardize`, `penalty_factor`, `degree`, `kernel` and `threads`.
#' @return A result of [ridge_fit()].
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' \donttest{
#' library(parsnip)
#' model <- linear_reg(penalty = 0.5) |>
#'   set_engine("ridgecv", penalty_factor = c(wt = 0)) |>
#'   fit(mpg ~ ., mtcars)
#' predict(model, mtcars[1:3, ], type = "pred_int")
#' multi_predict(model, mtcars[1, ], penalty = c(0.1, 1))$.pred
#' }
#' @export
ridge_parsnip <- function(formula, data, weights = NULL, penalty = NULL, mixture = NULL, ...,
                          gamma = NULL) {
  check_engine_penalty(penalty, mixture, ...names())
  x <- sparse_predictors(formula, data)
  settings <- c(list(lambda = penalty), engine_settings(data, ...))
  settings$kernel <- engine_kernel(settings[["kernel"]], gamma)
  fit <- if (is.null(x)) {
    self_contained_fit(list(data = data, weights = weights), c(formula = formula, settings))
  } else {
    y <- evaluate_in(formula[[2]], data, environment(formula), "data")
    self_contained_fit(list(x = x, y = y, weights = weights), settings)
  }
  if (length(fit$lambda) > 1 && !fit$by_response) {
    fail(c(
      "A parsnip model has one penalty, but this one has {length(fit$lambda)}.",
      i = "Fit at one, and use {.fn multi_predict} for the others."
    ))
  }
  fit
}

engine_settings <- function(data, ..., subset = NULL) {
  settings <- list(...)
  settings$subset <- rlang::eval_tidy(rlang::enquo(subset), data)
  settings
}

engine_kernel <- function(kernel, gamma) {
  if (is.numeric(kernel)) { # This is what tune makes of `kernel_rbf(gamma = tune())`.
    fail(c(
      "{.arg kernel} must be a kernel, not a number.",
      i = "To tune its {.arg gamma}, give {.code gamma = tune()} to {.fn set_engine} itself."
    ))
  }
  if (is.null(gamma)) return(kernel)
  kernel <- check_kernel(kernel %||% kernel_rbf())
  with_gamma <- which(vapply(kernel$basics, function(basic) !is.null(basic$parameters$gamma), NA))
  if (length(with_gamma) == 0) {
    fail(c("The kernel has no {.arg gamma}.", i = "Use {.fn kernel_rbf} or {.fn kernel_laplace}."))
  }
  for (b in with_gamma) kernel$basics[[b]]$parameters$gamma <- read_gamma(gamma)
  kernel
}

check_engine_penalty <- function(penalty, mixture, engine_arguments) {
  if (!is.null(mixture) && !(is_number(mixture) && mixture == 0)) {
    fail(c(
      "The {.val ridgecv} engine fits ridge only, so {.arg mixture} must be 0, not
       {describe(mixture)}.",
      i = "Leave it out, or use the {.val glmnet} engine for the lasso and the elastic net."
    ))
  }
  has_penalty <- !is.null(penalty) || any(c("df", "max_sq_norm") %in% engine_arguments)
  if (!has_penalty || "lambda" %in% engine_arguments) {
    fail(c(
      "The {.val ridgecv} engine needs a {.arg penalty}, which is its {.arg lambda}.",
      i = "Use {.code linear_reg(penalty = 0.1)}, or choose it with {.code penalty = tune()}."
    ))
  }
}

# parsnip hands over a sparse matrix as `y ~ .` and a data frame of sparse vectors. NULL otherwise.
sparse_predictors <- function(formula, data) {
  if (!identical(formula[[length(formula)]], quote(.)) || !has_sparse_columns(data)) return(NULL)
  x <- data[!names(data) %in% all.vars(formula[[2]])]
  lacks_values <- function(x) if (sparsevctrs::is_sparse_vector(x)) anyNA(x) else has_missing(x)
  is_complete <- !any(vapply(data, lacks_values, NA))
  is_numeric <- all(vapply(x, function(column) is.numeric(column) && is.null(dim(column)), NA))
  if (is_complete && is_numeric) sparsevctrs::coerce_to_sparse_matrix(x)
}

# Only a loaded sparsevctrs can have made such columns.
has_sparse_columns <- function(data) {
  is.data.frame(data) && isNamespaceLoaded("sparsevctrs") && sparsevctrs::has_sparse_elements(data)
}

# One row per row of `new_data`, each holding a table of `penalty` and its predictions.
multi_predict_engine <- function(object, new_data, type = NULL, penalty = NULL, ...) {
  check_no_dots(...)
  types <- if (object$spec$mode == "regression") "numeric" else c("class", "prob")
  type <- check_choice(type %||% types[1], "type", types)
  penalty <- sort(unique(check_not_negative(penalty %||% object$fit$lambda, "penalty")))
  options <- list(lambda = penalty, type = if (type == "class") "class" else "response")
  object$spec$method$pred$raw$args[names(options)] <- options # parsnip would drop this `type`.
  values <- predict(object, new_data, type = "raw")
  rows <- NROW(values)
  columns <- if (type == "class") {
    list(.pred_class = do.call(c, unname(as.list(data.frame(values)))))
  } else {
    outputs <- output_names(object$fit)
    dim(values) <- c(rows, length(outputs), length(penalty))
    by_output <- matrix(aperm(values, c(1, 3, 2)), ncol = length(outputs))
    if (type == "prob") by_output <- level_probabilities(by_output, object$fit)
    names <- if (type == "prob") colnames(by_output) else outputs
    split_columns(by_output, if (length(names) == 1) ".pred" else paste0(".pred_", names))
  }
  tibble::tibble(.pred = lapply(seq_len(rows), function(row) {
    own <- lapply(columns, function(x) unname(x[row + rows * (seq_along(penalty) - 1)]))
    tibble::new_tibble(c(list(penalty = penalty), own), nrow = length(penalty))
  }))
}

probability_table <- function(probabilities, object) {
  tibble::as_tibble(level_probabilities(probabilities, object$fit))
}

# As for parsnip's own penalised engines, `lambda` goes by the name `penalty`.
tidy_engine <- function(x, penalty = NULL, ...) {
  table <- tidy.ridgecv_fit(x$fit, ..., lambda = penalty)
  stats::setNames(table, replace(names(table), names(table) == "lambda", "penalty"))
}

# parsnip turns new data with any sparse column into a sparse matrix, which cannot hold factors. A
# fit that read a data frame gets ordinary columns instead.
with_plain_columns <- function(generic) {
  force(generic)
  function(object, new_data, ...) {
    if (!is.null(object$fit$inputs$blueprint$formula) && has_sparse_columns(new_data)) {
      new_data[] <- lapply(new_data, function(x) if (sparsevctrs::is_sparse_vector(x)) x[] else x)
    }
    class(object) <- setdiff(class(object), "_ridgecv_fit")
    generic(object, new_data, ...)
  }
}

interval_table <- function(limits, object) {
  table <- tibble::as_tibble(split_columns(unname(limits), c("fit", ".pred_lower", ".pred_upper")))
  request <- object$spec$method$pred$conf_int$extras
  if (isTRUE(request$std_error)) {
    link <- if (is_gaussian(object$fit)) identity else log
    half <- link(table$.pred_upper) - link(table$fit)
    table$.std_error <- half / t_quantile(object$fit, request$level)
  }
  table[-1]
}
