# Sourced by every step, so that each can also run alone.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Builds, libraries and logs go here, and never into the checkout.
if [[ -z "${CI_WORK:-}" ]]; then
  CI_WORK=$(mktemp -d)
  trap 'rm -rf "$CI_WORK"' EXIT
fi
mkdir -p "$CI_WORK/library"
export CI_WORK LANG=C.UTF-8 NOT_CRAN=true MAKEFLAGS=${MAKEFLAGS:--j$(nproc)}

# The test files that exercise the arithmetic of the core, as a filter for testthat.
NUMERICAL_TESTS='^(accuracy|kernels|landmarks|leave-one-out|lectures|moments|routes|sparse)$'

# Installs R, what the package and its tests need, and these Debian packages, unless all are there.
need_debian() {
  local packages=(ccache git r-base-dev r-cran-{cli,matrix,parallelly,rcpp,rcppeigen,rlang,testthat,withr} "$@")
  if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>&1 | sort -u) != installed ]]; then
    # Lanes take turns.
    flock "$CI_WORK/apt" apt-get update -qq
    DEBIAN_FRONTEND=noninteractive flock "$CI_WORK/apt" \
      apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
  fi
}

fail() {
  echo "$1" >&2
  exit 1
}

# A failed step does not stop the others, so that one run shows every finding.
run_steps() {
  local step start failed=()
  for step in "$@"; do
    echo "== $step"
    start=$SECONDS
    ".ci/$step" || failed+=("$step")
    echo "== $step took $((SECONDS - start)) s"
  done
  if ((${#failed[@]} > 0)); then
    echo "Failed: ${failed[*]}"
    return 1
  fi
  echo "Every step passed."
}

# Most steps use one core, so two lists of them run side by side.
run_lanes() {
  local status=0
  run_steps $2 >"$CI_WORK/second-lane" 2>&1 &
  local second=$!
  run_steps $1 || status=1
  wait "$second" || status=1
  cat "$CI_WORK/second-lane"
  return "$status"
}

# Copies the checkout, without what git ignores, to this new folder.
copy_checkout() {
  rm -rf "$1"
  mkdir -p "$1"
  git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents --target-directory="$1"
}

# Installs the package with R's own flags, once for all steps, and makes it the one that R finds.
use_plain_build() {
  export R_LIBS=$CI_WORK/library
  Rscript -e 'source("tools/install.R"); install_ridgecv(".")'
}

# use_special_build NAME LINE... does the same in a library of its own, with these lines of Makevars.
use_special_build() {
  local folder=$CI_WORK/$1
  shift
  copy_checkout "$folder/ridgecv"
  printf '%s\n' "$@" >"$folder/Makevars"
  export R_LIBS=$folder/library
  mkdir -p "$R_LIBS"
  R_MAKEVARS_USER=$folder/Makevars MAKEFLAGS="$MAKEFLAGS -s" \
    R CMD INSTALL --no-test-load --no-docs --library="$R_LIBS" "$folder/ridgecv"
}

# run_tests FILTER [COMMAND...] tests the installed package. COMMAND starts R.
run_tests() {
  local filter=$1
  shift
  "${@:-R}" --vanilla --no-echo --args "$filter" <<'R'
testthat::test_dir("tests/testthat", filter = commandArgs(TRUE), reporter = "check",
                   package = "ridgecv", load_package = "installed")
R
}

# build_driver NAME COMPILER FLAGS PROGRAM... compiles the core without R, into $CI_WORK/NAME. The
# programs are listed in driver/Makefile.
build_driver() {
  local folder=$CI_WORK/$1 programs=("${@:4}")
  make --silent --file .ci/driver/Makefile OUT="$folder" CXX="$2" CXXFLAGS="$3" \
    CPPFLAGS="$(package_defines) $(system_includes)" "${programs[@]/#/$folder/}"
}

# Runs one of them with Eigen's and the C++ library's assertions on. New matrices start as NaN, so
# that an entry shows if it is read before it is written.
run_with_assertions() {
  build_driver assertions g++ \
    '-O1 -UNDEBUG -D_GLIBCXX_ASSERTIONS -DEIGEN_INITIALIZE_MATRICES_BY_NAN' "$1" >&2
  "$CI_WORK/assertions/$1"
}

# Fails unless the driver's answers in this file agree with those on this machine.
compare_with_native() {
  run_with_assertions driver >"$CI_WORK/answers"
  Rscript .ci/compare-answers.R "$CI_WORK/answers" "$1"
}

# refuse_fma NM FILE... fails if they call the C library's fma(), which on Windows is not exact.
refuse_fma() {
  local imported
  imported=$("$@" --undefined-only)
  if grep -wE 'fma[fl]?' <<<"$imported"; then fail "Use two_product(), and not fma()."; fi
}

# The packages that DESCRIPTION names and that do not come with R, in lower case, one a line.
declared_packages() {
  Rscript -e 'source("tools/install.R")' \
    -e 'named <- names(declared_packages(".", c("Imports", "LinkingTo", "Suggests")))' \
    -e 'writeLines(tolower(setdiff(named, rownames(installed.packages(priority = "base")))))'
}

own_cpp_files() {
  find src .ci/driver \( -name '*.cpp' -o -name '*.h' \) ! -name RcppExports.cpp ! -path 'src/units/*' | sort
}

package_defines() {
  echo -DNDEBUG $(grep -o -- '-D[A-Z][^ ]*' src/Makevars)
}

# Compilers keep quiet about system headers, which leaves the findings in our own code.
system_includes() {
  Rscript -e 'linked <- file.path(find.package(c("Rcpp", "RcppEigen")), "include")' \
    -e 'cat(paste("-isystem", c(R.home("include"), linked)))'
}

# Building the vignettes and checking the package each compile it, so the second reuses the first.
use_cached_builds() {
  export R_MAKEVARS_USER=$CI_WORK/Makevars-cached CCACHE_DIR=$CI_WORK/ccache
  printf '%s\n' 'CXX17 := ccache $(CXX17)' 'CXX17FLAGS += -g0' >"$R_MAKEVARS_USER"
}

# tarball [R] builds the source package with its vignettes, once, and prints its path. R is the
# command that starts R.
tarball() {
  local root=$PWD
  if ! compgen -G "$CI_WORK/ridgecv_*.tar.gz" >/dev/null; then
    (use_cached_builds && cd "$CI_WORK" && ${1:-R} CMD build "$root" >&2) || return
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
