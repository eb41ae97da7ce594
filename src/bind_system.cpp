// What the machine offers.
#include <Rcpp.h>
#include <unistd.h>

#include "core/resources.h"
#include "core/simd/simd.h"
#include "core/types.h"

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
