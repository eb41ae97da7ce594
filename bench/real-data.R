#!/usr/bin/env Rscript
# The held-out error of the default ridge_cv() against that of cv.glmnet(alpha = 0) at lambda.min,
# on real data and the same outer splits. It needs glmnet, MASS, pls and modeldata 1.2 or later.
#
#   Rscript bench/real-data.R [OUTPUT]
#
# OUTPUT defaults to vignettes/real-data.csv, which the accuracy vignette reads.

output <- c(commandArgs(trailingOnly = TRUE), "vignettes/real-data.csv")[1]
outer_folds <- 5
repeats <- 2

# Complete rows only, since glmnet takes no others.
task <- function(formula, data, family = "gaussian") {
  list(formula = formula, data = droplevels(na.omit(as.data.frame(data))), family = family)
}

tasks <- list(
  mtcars = task(mpg ~ ., mtcars),
  swiss = task(Fertility ~ ., swiss),
  longley = task(Employed ~ ., longley),
  airquality = task(Ozone ~ ., airquality),
  Boston = task(medv ~ ., MASS::Boston),
  UScrime = task(y ~ ., MASS::UScrime),
  cpus = task(log10(perf) ~ ., MASS::cpus[2:8]),
  concrete = task(compressive_strength ~ ., modeldata::concrete),
  ames = task(log10(Sale_Price) ~ ., modeldata::ames),
  car_prices = task(Price ~ ., modeldata::car_prices),
  chem_proc_yield = task(yield ~ ., modeldata::chem_proc_yield),
  permeability_qsar = task(permeability ~ ., modeldata::permeability_qsar),
  meats = task(fat ~ . - water - protein, modeldata::meats),
  gasoline = task(octane ~ NIR, pls::gasoline),
  Pima = task(type ~ ., rbind(MASS::Pima.tr, MASS::Pima.te), "binomial"),
  crabs = task(sex ~ FL + RW + CL + CW + BD, MASS::crabs, "binomial"),
  ad_data = task(Class ~ ., modeldata::ad_data, "binomial"),
  attrition = task(Attrition ~ ., modeldata::attrition, "binomial"),
  fgl = task(type ~ ., MASS::fgl, "multinomial"),
  quine = task(Days ~ ., MASS::quine, "poisson"),
  quakes = task(stations ~ ., quakes, "poisson")
)

# Each tunes on the `train` rows and predicts the others, on the scale of the response.
methods <- list(
  ridgecv = function(task, train) {
    cv <- ridgecv::ridge_cv(task$formula, task$data[train, ], family = task$family)
    predict(cv, task$data[!train, ], type = "response")
  },
  glmnet = function(task, train) {
    cv <- glmnet::cv.glmnet(task$x[train, ], task$y[train], alpha = 0, family = task$family)
    drop(predict(cv, task$x[!train, ], s = "lambda.min", type = "response"))
  }
)

deviances <- list(
  gaussian = function(y, mean) (y - mean)^2,
  binomial = function(y, p) -2 * log(ifelse(y == levels(y)[2], p, 1 - p)),
  multinomial = function(y, p) -2 * log(p[cbind(seq_along(y), match(y, colnames(p)))]),
  poisson = function(y, mean) poisson()$dev.resids(y, mean, 1)
)

# Each row's deviance, as a mean over the `splits`, which each hold a fold label for every row.
held_out_losses <- function(method, task, splits) {
  rowMeans(vapply(splits, function(labels) {
    unsplit(lapply(seq_len(outer_folds), function(fold) {
      # Both warn of small folds, rare classes and unseen levels.
      prediction <- suppressWarnings(method(task, labels != fold))
      unname(deviances[[task$family]](task$y[labels == fold], prediction))
    }), labels)
  }, numeric(length(task$y))))
}

compare <- function(name) {
  task <- tasks[[name]]
  frame <- model.frame(task$formula, task$data)
  task$x <- model.matrix(terms(frame), frame)[, -1]
  task$y <- unname(model.response(frame))
  set.seed(1)
  splits <- replicate(repeats, sample(rep_len(seq_len(outer_folds), nrow(frame))), simplify = FALSE)
  losses <- vapply(methods, held_out_losses, numeric(nrow(frame)), task, splits)
  power <- if (task$family == "gaussian") 1 / 2 else 1
  errors <- colMeans(losses)^power
  ratio <- errors[["ridgecv"]] / errors[["glmnet"]]
  # By the delta method, from the paired rows.
  relative <- sweep(losses, 2, colMeans(losses), "/")
  se <- power * ratio * sd(relative[, 1] - relative[, 2]) / sqrt(nrow(frame))
  data.frame(
    data = name, family = task$family, rows = nrow(frame), columns = ncol(task$x),
    as.list(signif(c(errors, ratio = ratio, se = se), 4))
  )
}

results <- do.call(rbind, lapply(names(tasks), compare))
print(results, row.names = FALSE)

versions <- sprintf(
  "# ridgecv %s, glmnet %s, modeldata %s and R %s",
  packageVersion("ridgecv"), packageVersion("glmnet"), packageVersion("modeldata"), getRversion()
)
table <- capture.output(write.csv(results, quote = FALSE, row.names = FALSE))
writeLines(c(versions, table), output)
