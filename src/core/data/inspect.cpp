#include "core/data/inspect.h"

#include <cmath>

#include "core/data/sparse_columns.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

// A missing, infinite, huge or tiny value shows in the moments, so most columns need no second
// look.
Indices suspicious_columns(const Data& data, const Marginals& all) {
  Indices columns;
  for (Index j = 0; j < data.width(); ++j) {
    const double size = std::abs(all.mean.high[j]) + std::sqrt(std::abs(all.variance(j)));
    if (!safe_magnitude(size)) columns.push_back(j);
  }
  return columns;
}

}  // namespace

bool inspect_columns(Data& data, const Indices& columns) {
  if (columns.empty()) return false;
  const Rows present = data.present_rows();
  const Vector before = data.units;
  std::vector<std::optional<NotFinite>> faults(columns.size());
  parallel_chunks(size_of(columns), 16, product_of(8, columns.size(), data.rows),
                  [&](Index at, Index n) {
                    for (Index k = at; k < at + n; ++k)
                      faults[k] = data.inspect(columns[k], present);
                  });
  for (const std::optional<NotFinite>& fault : faults) {
    if (fault) throw NotFinite(*fault);
  }
  return data.units != before;
}

void inspect_by_scanning(Data& data, const std::function<Marginals()>& scan) {
  Indices sparse;  // Indexing them by row fixes their units.
  for (Index j = 0; j < data.width(); ++j) {
    if (data.columns[j].sparse_rows != nullptr) sparse.push_back(j);
  }
  inspect_columns(data, sparse);
  index_sparse_columns(data);
  if (inspect_columns(data, suspicious_columns(data, scan()))) scan();
}

}  // namespace ridgecv
