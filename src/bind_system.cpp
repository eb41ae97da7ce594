// What the core borrows from R and the machine.
#define USE_FC_LEN_T
#include <Rcpp.h>
// Rcpp.h must come before any header of R's.
#include <R_ext/Lapack.h>
#include <unistd.h>

#include "core/linalg/tridiagonal.h"
#include "core/resources.h"
#include "core/simd/simd.h"

namespace {

// Runs on worker threads, which is safe: dstevr keeps no state, and valid arguments never call R.
bool lapack_eigensolver(int size, double* diagonal, double* off_diagonal, double* values,
                        double* vectors) {
  int work_size = 20 * size;
  int index_size = 10 * size;
  std::vector<double> work(work_size);
  std::vector<int> indices(index_size);
  std::vector<int> support(index_size);
  double unused = 0;
  int found = 0;
  int failure = 0;
  F77_CALL(dstevr)
  (vectors == nullptr ? "N" : "V", "A", &size, diagonal, off_diagonal, &unused, &unused, &size,
   &size, &unused, &found, values, vectors, &size, support.data(), work.data(), &work_size,
   indices.data(), &index_size, &failure FCONE FCONE);
  return failure == 0 && found == size;
}

}  // namespace

// [[Rcpp::init]]
void lend_lapack(DllInfo* /*library*/) { ridgecv::set_tridiagonal_eigensolver(lapack_eigensolver); }

// Switches to the named instruction set if this processor has it, and lists those that it has, with
// the one in use first.
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector core_instruction_sets(const std::string& wanted = "") {
  namespace simd = ridgecv::simd;
  Rcpp::CharacterVector names;
  for (const simd::Routines* const* set = simd::supported(); *set != nullptr; ++set) {
    if ((*set)->name == wanted) simd::activate(**set);
  }
  for (const simd::Routines* const* set = simd::supported(); *set != nullptr; ++set) {
    if (*set == &simd::active()) {
      names.push_front((*set)->name);
    } else {
      names.push_back((*set)->name);
    }
  }
  return names;
}

// A system may grant more memory than the machine has.
// [[Rcpp::export(rng = false)]]
bool core_has_memory(double bytes) {
#ifdef _SC_PHYS_PAGES
  if (bytes > ridgecv::product_of(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE))) return false;
#endif
  return ridgecv::has_room(bytes);
}
