// Watches every allocation that the core makes, by new or by malloc() as Eigen does. The linker's
// --wrap sends them here.
#pragma once

#include <cstdint>

namespace driver::heap {

std::int64_t bytes_in_use();

// The most bytes in use at once, since the last call.
std::int64_t take_peak();

// Lets this many allocations through, on all threads together, and refuses the next. If `for_good`,
// it refuses all after it too.
void refuse_after(std::int64_t allocations, bool for_good);

// Grants all again, and says whether any was refused.
bool relent();

}  // namespace driver::heap
