#include "heap.h"

#include <malloc.h>

#include <atomic>
#include <limits>
#include <new>

namespace driver::heap {
namespace {

constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

std::atomic<std::int64_t> in_use{0};
std::atomic<std::int64_t> peak{0};
std::atomic<std::int64_t> left_to_grant{kNever};
std::atomic<bool> stays_refused{false};

bool refused() {
  const std::int64_t left = left_to_grant--;
  return left == 0 || (left < 0 && stays_refused);
}

std::int64_t size_of(void* block) { return static_cast<std::int64_t>(malloc_usable_size(block)); }

void* counted(void* block) {
  const std::int64_t now = in_use += size_of(block);
  std::int64_t most = peak;
  while (most < now && !peak.compare_exchange_weak(most, now)) continue;
  return block;
}

}  // namespace

std::int64_t bytes_in_use() { return in_use; }
std::int64_t take_peak() { return peak.exchange(in_use); }

void refuse_after(std::int64_t allocations, bool for_good) {
  stays_refused = for_good;
  left_to_grant = allocations;
}

bool relent() { return left_to_grant.exchange(kNever) < 0; }

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
extern "C" {
void* __real_malloc(std::size_t bytes);
void* __real_calloc(std::size_t count, std::size_t bytes);
void* __real_realloc(void* block, std::size_t bytes);
void __real_free(void* block);

void* __wrap_malloc(std::size_t bytes) {
  return refused() ? nullptr : counted(__real_malloc(bytes));
}

void* __wrap_calloc(std::size_t count, std::size_t bytes) {
  return refused() ? nullptr : counted(__real_calloc(count, bytes));
}

void* __wrap_realloc(void* block, std::size_t bytes) {
  if (refused()) return nullptr;
  in_use -= size_of(block);
  return counted(__real_realloc(block, bytes));
}

void __wrap_free(void* block) {
  in_use -= size_of(block);
  __real_free(block);
}
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace driver::heap

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return driver::heap::__wrap_malloc(bytes);
}

void* operator new(std::size_t bytes) {
  if (void* block = driver::heap::__wrap_malloc(bytes)) return block;
  throw std::bad_alloc();
}

void* operator new[](std::size_t bytes) { return operator new(bytes); }
void operator delete(void* block) noexcept { driver::heap::__wrap_free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }
void operator delete[](void* block) noexcept { operator delete(block); }
void operator delete[](void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }
