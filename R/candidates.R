# The models to compare: every combination of `degree` and the kernel's parameters. Returns their
# `settings`, a data frame of what varies, and a function that builds the k-th. `verb` is the frame
# that holds the arguments.
candidate_models <- function(inputs, verb) {
  landmarks <- if (!is.null(verb$landmarks)) choose_landmarks(verb$landmarks, verb$kernel, inputs)
  kernel <- verb$kernel
  if (!is.null(kernel) && is.null(landmarks)) kernel <- read_kernel(kernel)
  degree <- if (identical(verb$degree, 1)) 1L else unique(check_degrees(verb$degree, "degree"))
  richest <- with_degree(inputs, max(degree))
  by_column <- read_column_options(verb, richest$blueprint, kernel)
  settings <- if (length(degree) > 1 || !is.null(kernel)) tuned_settings(degree, kernel)
  build <- function(k) {
    chosen <- if (!is.null(settings)) as.list(settings[k, , drop = FALSE])
    own <- richest
    if (length(degree) > 1) {
      if (chosen[[1]] < max(degree)) own <- with_degree(inputs, chosen[[1]])
      chosen <- chosen[-1]
    }
    if (!is.null(kernel)) own$kernel <- set_parameters(kernel, chosen)
    new_model(own, verb$standardize, by_column, landmarks)
  }
  list(settings = settings, count = if (is.null(settings)) 1L else nrow(settings), build = build)
}

# NULL if nothing varies.
tuned_settings <- function(degree, kernel) {
  choices <- c(if (length(degree) > 1) list(degree = degree), tuned_parameters(kernel))
  if (length(choices) == 0) return(NULL)
  names(choices) <- make.unique(names(choices), sep = "_")
  rev(expand.grid(rev(lapply(choices, sort)), KEEP.OUT.ATTRS = FALSE))
}

# The arguments that have a value for each column. Each is NULL unless it was given.
read_column_options <- function(verb, blueprint, kernel) {
  list(
    factors = if (!is.null(verb$penalty_factor)) {
      read_penalty_factor(verb$penalty_factor, blueprint, kernel)
    },
    target = if (!is.null(verb$target)) read_target(verb$target, blueprint, kernel),
    bounds = if (!is.null(verb$lower) || !is.null(verb$upper)) {
      read_bounds(verb$lower, verb$upper, blueprint, kernel)
    },
    groups = if (!is.null(verb$penalty_groups)) read_groups(verb$penalty_groups, blueprint, kernel)
  )
}

# Lower degrees come first, so a model's columns are the first of those in `by_column`.
new_model <- function(inputs, standardize, by_column, landmarks) {
  count <- length(inputs$blueprint$names)
  factors <- if (is.null(by_column$factors)) rep(1, count) else by_column$factors[seq_len(count)]
  problem <- new_problem(inputs, standardize, factors, inputs$kernel, landmarks)
  if (!is.null(by_column$target)) problem <- with_target(problem, by_column$target)
  if (!is.null(by_column$bounds)) {
    problem <- with_bounds(problem, by_column$bounds, inputs$blueprint)
  }
  list(
    inputs = inputs, problem = problem,
    groups = if (!is.null(by_column$groups)) tuned_groups(by_column$groups, factors)
  )
}
