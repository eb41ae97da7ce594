# Tells parsnip about the engine in parsnip.R.

# The function of dials that describes each parameter. These two ranges are powers of ten.
tuning_ranges <- list(
  penalty = list(fun = "penalty", range = c(-5, 4)),
  gamma = list(fun = "rbf_sigma", range = c(-4, 1)),
  mixture = list(fun = "mixture"), degree = list(fun = "degree_int"), df = list(fun = "deg_free")
)

# parsnip's models, and the family of each.
engine_families <- c(
  linear_reg = "gaussian", logistic_reg = "binomial", multinom_reg = "multinomial",
  poisson_reg = "poisson"
)

register_engine <- function(...) {
  # Older versions lack parts of this interface, which must not stop either package from loading.
  if (package_version(getNamespaceVersion("parsnip")) < "1.3.0") return(invisible())
  for (model in names(engine_families)) register_model(model, engine_families[[model]])
  register_engine_methods(asNamespace("parsnip"))
}

register_model <- function(model, family) {
  mode <- if (family %in% c("gaussian", "poisson")) "regression" else "classification"
  engine <- function(setter, ...) setter(model = model, eng = "ridgecv", ...)
  engine(parsnip::set_model_engine, mode = mode)
  engine(parsnip::set_dependency, pkg = "ridgecv", mode = mode)
  for (name in names(tuning_ranges)) {
    # set_engine() refuses an `original` name, so the engine's own arguments get one that is unused.
    engine(
      parsnip::set_model_arg,
      parsnip = name, original = if (name %in% c("penalty", "mixture")) name else paste0(".", name),
      func = c(pkg = "dials", tuning_ranges[[name]]), has_submodel = name == "penalty"
    )
  }
  # With any other interface, parsnip would drop a formula's interactions and offsets.
  engine(parsnip::set_fit, mode = mode, value = list(
    interface = "formula", protect = c("formula", "data", "weights"),
    func = c(pkg = "ridgecv", fun = "ridge_parsnip"),
    defaults = if (family != "gaussian") list(family = family) else list()
  ))
  engine(parsnip::set_encoding, mode = mode, options = list(
    predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE,
    allow_sparse_x = TRUE
  ))
  types <- if (mode == "regression") c("numeric", "conf_int") else c("class", "prob")
  for (type in c(types, if (family == "gaussian") "pred_int", "raw")) {
    engine(parsnip::set_pred, mode = mode, type = type, value = prediction_module(type))
  }
}

register_engine_methods <- function(parsnip) {
  registerS3method("multi_predict", "_ridgecv_fit", multi_predict_engine, parsnip)
  registerS3method("tidy", "_ridgecv_fit", tidy_engine, asNamespace("generics"))
  for (model in names(engine_families)) {
    registerS3method("tune_args", model, tune_args_engine, asNamespace("generics"))
  }
  for (name in paste0("predict_", c("numeric", "confint", "predint", "raw"))) {
    method <- with_plain_columns(getExportedValue(parsnip, name))
    registerS3method(name, "_ridgecv_fit", method, parsnip)
  }
}

# tune (up to 2.1.0 at least) fails on a linear_reg() whose argument with submodels is not tuned. It
# asks what is tuned before it plans, so the penalty has submodels just when it is among those.
tune_args_engine <- function(object, ...) {
  tuned <- NextMethod()
  if (identical(object$engine, "ridgecv")) {
    table <- paste0(intersect(class(object), names(engine_families)), "_args")
    known <- parsnip::get_from_env(table)
    own <- known$engine == "ridgecv" & known$parsnip == "penalty"
    known$has_submodel[own] <- "penalty" %in% tuned$name[tuned$tunable]
    parsnip::set_env_val(table, unique(known))
  }
  tuned
}

prediction_module <- function(type) {
  interval <- switch(type, conf_int = "confidence", pred_int = "prediction")
  list(
    pre = NULL, func = c(fun = "predict"),
    post = if (type == "prob") probability_table else if (!is.null(interval)) interval_table,
    args = c(
      list(object = quote(object$fit), newdata = quote(new_data)),
      if (type != "raw") list(type = if (type == "class") "class" else "response"),
      if (!is.null(interval)) list(interval = interval, level = quote(level))
    )
  )
}

# Loading ridgecv never loads parsnip, so the engine is registered by whichever comes second.
.onLoad <- function(libname, pkgname) {
  setHook(packageEvent("parsnip", "onLoad"), register_engine)
  if (isNamespaceLoaded("parsnip")) register_engine()
}
