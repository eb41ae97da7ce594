# Installs the package from a checkout, with whatever it needs. Shared by demo.R and test.R.

# The packages that DESCRIPTION lists in `fields`, as least versions named by package.
declared_packages <- function(root, fields) {
  listed <- read.dcf(file.path(root, "DESCRIPTION"), fields)
  entries <- trimws(unlist(strsplit(listed[!is.na(listed)], ",")))
  versions <- ifelse(grepl(">=", entries), gsub(".*>=|[[:space:])]", "", entries), "0.0")
  stats::setNames(versions, sub("[[:space:](].*", "", entries))
}

# Puts a library that this user can write to first on the path, here and in child processes.
use_writable_library <- function() {
  folder <- .libPaths()[1]
  if (file.access(folder, 2) != 0) {
    folder <- path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1])
    dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  }
  if (file.access(folder, 2) != 0) {
    stop("No library is writable. Set R_LIBS_USER to a folder of your own.", call. = FALSE)
  }
  .libPaths(c(folder, .libPaths()))
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  folder
}

# R would ask for a mirror if none is set.
repositories <- function() {
  repos <- getOption("repos")
  if (length(repos) == 0) repos <- c(CRAN = "@CRAN@")
  replace(repos, repos == "@CRAN@", "https://cloud.r-project.org")
}

lacking_packages <- function(needed) {
  is_there <- function(name) {
    nzchar(system.file(package = name)) && utils::packageVersion(name) >= needed[[name]]
  }
  Filter(Negate(is_there), names(needed))
}

install_lacking <- function(needed, folder) {
  lacking <- lacking_packages(needed)
  if (length(lacking) == 0) return(invisible())
  message("Installing ", toString(lacking), " into ", folder)
  Sys.setenv(USE_BUNDLED_LIBUV = 1) # testthat needs fs, which otherwise wants the system's libuv.
  utils::install.packages(lacking, lib = folder, repos = repositories())
  # install.packages() only warns when it fails.
  failed <- lacking_packages(needed)
  if (length(failed) > 0) stop("Could not install ", toString(failed), ".", call. = FALSE)
}

# Leaves out what earlier builds put in src/: another R or a debug build may have made it.
source_files <- function(root) {
  inside <- function(folder) {
    file.path(folder, list.files(file.path(root, folder), recursive = TRUE))
  }
  files <- c("DESCRIPTION", "NAMESPACE", "LICENSE", unlist(lapply(c("R", "src", "man"), inside)))
  grep("[.](o|so|dll)$|symbols[.]rds$", c(files, inside("inst")), value = TRUE, invert = TRUE)
}

# Compiles a clean copy of the sources, unless the library already holds exactly those.
install_checkout <- function(root, folder) {
  files <- source_files(root)
  fingerprint <- c(R.version.string, paste(tools::md5sum(file.path(root, files)), files))
  stamp <- file.path(folder, "ridgecv", "sources.md5")
  if (file.exists(stamp) && setequal(readLines(stamp), fingerprint)) return(invisible())

  message("Compiling ridgecv into ", folder, ", which takes a few minutes")
  copy <- file.path(tempfile(), "ridgecv")
  for (path in unique(dirname(file.path(copy, files)))) dir.create(path, FALSE, recursive = TRUE)
  stopifnot(file.copy(file.path(root, files), file.path(copy, files)))
  arguments <- c("CMD", "INSTALL", shQuote(paste0("--library=", folder)), shQuote(copy))
  log <- tempfile()
  if (system2(file.path(R.home("bin"), "R"), arguments, stdout = log, stderr = log) != 0) {
    writeLines(readLines(log), stderr())
    stop("Could not install ridgecv. It needs a C++17 compiler.", call. = FALSE)
  }
  writeLines(fingerprint, stamp)
}

# `suggested` names the packages of Suggests that the caller cannot do without.
install_ridgecv <- function(root, suggested = character()) {
  if (Sys.getenv("MAKEFLAGS") == "") {
    cores <- max(1, parallel::detectCores(), na.rm = TRUE)
    Sys.setenv(MAKEFLAGS = paste0("-j", min(cores, 4))) # Each compiler may take a gigabyte.
  }
  folder <- use_writable_library()
  needed <- declared_packages(root, c("Imports", "LinkingTo"))
  needed <- c(needed, declared_packages(root, "Suggests")[suggested])
  install_lacking(needed[!duplicated(names(needed))], folder)
  install_checkout(root, folder)
}
