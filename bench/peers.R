# ridgecv against other packages, one after the other on the same data and the same job.
#
# Accuracy is the number of correct digits in the coefficients (a kernel's fitted values) at one
# penalty, against a separate solve in bench/peer-side.R.

peer_shapes <- list(
  `small, 200 x 10` = list(
    data = function() dense_data(200, 10), jobs = c("fit", "10-fold", "loo", "gcv")
  ),
  `tall, 200,000 x 100` = list(
    data = function() dense_data(200000, 100), jobs = c("fit", "10-fold", "loo", "gcv")
  ),
  `square, 20,000 x 1,000` = list(
    data = function() dense_data(20000, 1000), jobs = c("fit", "10-fold", "loo", "gcv")
  ),
  `wide, 500 x 20,000` = list(
    data = function() dense_data(500, 20000), jobs = c("fit", "10-fold", "loo")
  ),
  `1,000 responses, 5,000 x 500` = list(
    data = function() dense_data(5000, 500, 1000), jobs = "loo"
  ),
  `5 factors, 200,000 rows` = list(
    data = function() factor_data(200000, rep(20, 5)), jobs = "defaults"
  ),
  `5,000 levels, 200,000 rows` = list(
    data = function() factor_data(200000, c(5000, 20)), jobs = "defaults"
  ),
  `sparse, 50,000 x 20,000` = list(data = function() text_data(50000, 20000), jobs = "defaults"),
  `RBF kernel, 2,000 x 10` = list(
    data = function() curved_data(2000, 10), jobs = c("kernel fit", "kernel 10-fold")
  ),
  `1,000 landmarks, 200,000 x 10` = list(
    data = function() curved_data(200000, 10), jobs = "landmarks"
  )
)

peers_of_job <- list(
  fit = "sklearn", `10-fold` = c("glmnet", "cvLM"), loo = c("sklearn", "cvLM"),
  gcv = c("MASS", "cvLM"), defaults = "glmnet", `kernel fit` = c("sklearn", "kernlab"),
  `kernel 10-fold` = "sklearn", landmarks = "sklearn"
)

# The settings that both sides use.
job_settings <- function(job, d) {
  few <- job %in% c("kernel 10-fold", "landmarks") || is.matrix(d$y)
  list(job = job, lambda = penalties(if (few) 20 else 100), checked_lambda = 0.01, gamma = 0.1)
}

our_job <- function(d, settings) {
  on <- function(verb, ...) if (is.null(d$frame)) verb(d$x, d$y, ...) else verb(y ~ ., d$frame, ...)
  lambda <- settings$lambda
  kernel <- kernel_rbf(settings$gamma)
  switch(settings$job,
    fit = on(ridge_fit, settings$checked_lambda),
    `10-fold` = on(ridge_cv, lambda, folds = d$fold),
    loo = on(ridge_cv, lambda, folds = "loo"),
    gcv = on(ridge_cv, lambda, folds = "gcv"),
    defaults = on(ridge_cv, folds = d$fold),
    `kernel fit` = on(ridge_fit, settings$checked_lambda, intercept = FALSE, kernel = kernel),
    `kernel 10-fold` = on(ridge_cv, lambda, folds = d$fold, intercept = FALSE, kernel = kernel),
    landmarks = on(ridge_cv, lambda, folds = "loo", kernel = kernel, landmarks = 1000)
  )
}

our_answer <- function(d, settings) {
  if (settings$job == "landmarks") return(NULL) # Each side draws its own landmarks.
  result <- our_job(d, settings)
  if (startsWith(settings$job, "kernel")) return(fitted(result, lambda = settings$checked_lambda))
  as.matrix(coef(result, lambda = settings$checked_lambda))[-1, 1]
}

peer_environment <- function() {
  prefix <- Sys.getenv("RIDGECV_PEERS", file.path(tools::R_user_dir("ridgecv", "cache"), "peers"))
  if (!dir.exists(file.path(prefix, "lib", "R", "library", "cvLM"))) {
    packages <- paste0("r-", c("glmnet", "mass", "kernlab", "rcpparmadillo", "rcppparallel"))
    system2("micromamba", c(
      "create -y -q --override-channels -c conda-forge -p", shQuote(prefix), packages,
      "r-rhpcblasctl scikit-learn"
    ))
    install <- sprintf("install.packages('cvLM', repos = '%s')", getOption("repos")[[1]])
    # That R must not see this one's libraries.
    system2("env", c(
      paste("-u", c("R_HOME", "R_LIBS", "R_LIBS_SITE", "R_LIBS_USER")), "micromamba run -p",
      shQuote(prefix), "Rscript -e", shQuote(install)
    ))
  }
  prefix
}

# In a clean environment, so that OpenBLAS picks its own best code and threads.
run_peer <- function(peer, folder) {
  rscript <- file.path(peer_environment(), "bin", "Rscript")
  call <- c("-i PATH=/usr/bin:/bin", shQuote(c(rscript, "bench/peer-side.R", peer, folder)))
  stopifnot(system2("env", call) == 0)
  readRDS(file.path(folder, "result.rds"))
}

correct_digits <- function(answer, exact) {
  if (length(answer) == 0) return(NA_real_)
  min(15, max(0, -log10(sqrt(sum((answer - exact)^2) / sum(exact^2)))))
}

race_job <- function(job, shape, d, folder) {
  settings <- job_settings(job, d)
  saveRDS(settings, file.path(folder, "settings.rds"))
  exact <- run_peer("exact", folder)$answer
  ours <- measure(function() our_job(d, settings), budget = 1)
  ours$digits <- correct_digits(our_answer(d, settings), exact)
  peers <- peers_of_job[[job]]
  if (is.matrix(d$y)) peers <- "sklearn" # The others take one response.
  do.call(rbind, lapply(peers, function(peer) {
    theirs <- run_peer(peer, folder)
    report(data.frame(
      shape, job, ours, peer = theirs$name, peer_seconds = theirs$seconds,
      peer_digits = correct_digits(theirs$answer, exact), ratio = theirs$seconds / ours$seconds
    ))
  }))
}

race_peers <- function(only) {
  folder <- tempfile()
  dir.create(folder)
  do.call(rbind, lapply(grep(only, names(peer_shapes), value = TRUE), function(shape) {
    set.seed(1)
    d <- peer_shapes[[shape]]$data()
    saveRDS(d, file.path(folder, "data.rds"), compress = FALSE)
    do.call(rbind, lapply(peer_shapes[[shape]]$jobs, race_job, shape, d, folder))
  }))
}
