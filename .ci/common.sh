# Sourced by every step, so that each can also run alone.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Builds, libraries and logs go here, and never into the checkout.
if [[ -z "${CI_WORK:-}" ]]; then
  CI_WORK=$(mktemp -d)
  trap 'rm -rf "$CI_WORK"' EXIT
fi
mkdir -p "$CI_WORK/library"
export CI_WORK LANG=C.UTF-8 NOT_CRAN=true MAKEFLAGS="-j$(nproc)"

# The packages that DESCRIPTION names and that do not come with R, in lower case, one a line.
declared_packages() {
  Rscript -e 'source("tools/install.R")' \
    -e 'named <- names(declared_packages(".", c("Imports", "LinkingTo", "Suggests")))' \
    -e 'writeLines(tolower(setdiff(named, rownames(installed.packages(priority = "base")))))'
}

own_cpp_files() {
  find src \( -name '*.cpp' -o -name '*.h' \) ! -name RcppExports.cpp | sort
}

# Compilers keep quiet about system headers, which leaves the findings in our own code.
system_includes() {
  Rscript -e 'linked <- file.path(find.package(c("Rcpp", "RcppEigen")), "include")' \
    -e 'cat(paste("-isystem", c(R.home("include"), linked)))'
}

# Builds the source package with its vignettes, once, and prints its path.
tarball() {
  local root=$PWD
  if ! compgen -G "$CI_WORK/ridgecv_*.tar.gz" >/dev/null; then
    (cd "$CI_WORK" && R CMD build "$root" >&2) || return
  fi
  echo "$CI_WORK"/ridgecv_*.tar.gz
}

# check_as_cran TARBALL FOLDER R [OPTION...] fails on an error or a warning. R is the command that
# starts R. An empty local repository stands in for CRAN, so that no check needs the network.
check_as_cran() {
  local package=$1 folder=$2 r=$3 offline=$CI_WORK/offline
  shift 3
  mkdir -p "$folder" "$offline/src/contrib" "$offline/web/packages"
  touch "$offline/src/contrib/PACKAGES"
  Rscript -e 'saveRDS(data.frame(Package = character(), Maintainer = character()), commandArgs(TRUE))' \
    "$offline/web/packages/packages.rds"
  echo "options(repos = sapply(c('CRAN', 'BioCsoft', 'BioCann', 'BioCexp'), \(x) 'file://$offline'))" \
    >"$offline/Rprofile"
  R_PROFILE_USER=$offline/Rprofile R_CRAN_WEB=file://$offline R_CRAN_SRC=file://$offline \
    _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false _R_CHECK_TESTS_NLINES_=0 \
    $r CMD check --as-cran --no-manual --output="$folder" "$@" "$package"
  grep '^Status:' "$folder/ridgecv.Rcheck/00check.log" | grep -v -E 'WARNING|ERROR'
}
