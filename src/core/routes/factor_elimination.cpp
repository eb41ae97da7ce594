#include "core/routes/factor_elimination.h"

#include <utility>

#include "core/data/sparse_columns.h"
#include "core/parallel.h"
#include "core/routes/factor_gram.h"

namespace ridgecv {
namespace {

using PerLane = Eigen::Array<double, kPanel, 1>;

// In each lane by itself, until its residual is within the goal. `scales` is the preconditioner.
template <class Multiply>
Interleaved conjugate_gradients(Multiply multiply, const Interleaved& scales, Interleaved residual,
                                const PerLane& goals) {
  Interleaved x = Interleaved::Zero(kPanel, residual.cols());
  Interleaved direction = x;
  PerLane before = PerLane::Ones();
  Eigen::Array<bool, kPanel, 1> running = goals >= 0;
  for (Index step = 0; step < kMostUnevenSteps; ++step) {
    checkpoint();
    const PerLane energy = (scales * residual.square()).rowwise().sum();
    running = running && energy > 0 && residual.square().rowwise().sum() > goals.square();
    if (!running.any()) break;
    const PerLane kept = running.select(energy / before, 0);
    direction = scales * residual + direction.colwise() * kept;
    const Interleaved image = multiply(direction);
    const PerLane curvature = (direction * image).rowwise().sum();
    running = running && curvature > 0;
    const PerLane length = running.select(energy / curvature, 0);
    x += direction.colwise() * length;
    residual -= image.colwise() * length;
    before = energy;
  }
  return x;
}

// The intercept and the free columns are unknowns too, with no shift.
class FactorElimination {
 public:
  FactorElimination(FactorGram gram, const Scaling& scaling, const Indices& border,
                    std::vector<DeflatedNull> nulls)
      : gram_(std::move(gram)), squares_(gram_.cross), nulls_(std::move(nulls)) {
    for (double& value : squares_.values) value *= value;
    Indices place_of(scaling.divisor.size());
    for (Index k = 0; k < size_of(gram_.columns); ++k) {
      if (gram_.columns[k] != kOnes) place_of[gram_.columns[k]] = k;
    }
    for (const Index j : scaling.penalised) places_.push_back(place_of[j]);
    shifted_ = spread_rows(Vector::Ones(size_of(places_)), places_, size_of(gram_.columns));
    for (const Index k : border) shifted_[places_[k]] = 0;
  }

  // Shifts of like size share a panel, since they take about as many steps.
  Matrix operator()(const Vector& rhs, const Vector& shifts, const Vector& residuals) const {
    Vector rest = rhs;
    const Vector along = take_nulls(rest);
    const Vector b = spread_rows(rest, places_, shifted_.size()).cwiseProduct(shifted_);
    Indices order = index_range(0, shifts.size());
    std::stable_sort(order.begin(), order.end(),
                     [&](Index i, Index j) { return shifts[i] < shifts[j]; });
    Matrix x(rhs.size(), shifts.size());
    const double flops = product_of(200, shifts.size(), gram_.cross.entries());
    parallel_chunks(shifts.size(), kPanel, flops, [&](Index first, Index count) {
      const auto lanes = [&](const Vector& all) -> PerLane {
        return PerLane::NullaryExpr([&](Index k) { return all[order[first + k % count]]; });
      };
      const SideBySide found = solve_panel(b, lanes(shifts), lanes(residuals));
      for (Index k = 0; k < count; ++k) {
        auto own = x.col(order[first + k]);
        for (Index i = 0; i < own.size(); ++i) own[i] = shifted_[places_[i]] * found(places_[i], k);
        set_nulls(along, shifts[order[first + k]], own);
      }
    });
    return x;
  }

 private:
  // With the Schur complement B - C' D^-1 C, and its own diagonal as the preconditioner.
  SideBySide solve_panel(const Vector& b, const PerLane& shifts, const PerLane& residuals) const {
    const Index others = gram_.others;
    const Index levels = gram_.levels();
    const CompressedRows& cross = gram_.cross;
    SideBySide all(b.size(), kPanel);
    for (Index k = 0; k < kPanel; ++k) all.col(k) = gram_.diagonal + shifts[k] * shifted_;
    const Interleaved diagonal = all.topRows(others).transpose();
    const SideBySide ratios = -all.bottomRows(levels).inverse();
    Interleaved scales = diagonal;
    squares_.add_transposed_times(ratios, scales);
    scales = (scales > kEigenvalueNoise * diagonal).select(scales.inverse(), 0);
    const SideBySide alone = ratios.colwise() * b.tail(levels).array();
    Interleaved rhs = b.head(others).transpose().replicate<kPanel, 1>();
    cross.add_transposed_times(alone, rhs);
    const auto multiply = [&](const Interleaved& x) {
      Interleaved y = diagonal * x + gram_.own.times(x).transpose();
      gram_.own.add_transposed_times(x.transpose(), y);
      cross.add_transposed_times(ratios * cross.times(x), y);
      add_deflation(x, y);
      return y;
    };
    const Interleaved x = conjugate_gradients(multiply, scales, std::move(rhs), residuals);
    all.topRows(others) = x.transpose();
    all.bottomRows(levels) = ratios * cross.times(x) - alone;
    return all;
  }

  // Without this, each other factor would add a tiny eigenvalue. The solution stays the same.
  void add_deflation(const Interleaved& x, Interleaved& y) const {
    for (const auto& [first, entries, eigenvalue] : nulls_) {
      const Index place = places_[first];
      const Index count = entries.size();
      if (place >= gram_.others) continue;
      const double size = entries.cwiseAbs2().dot(gram_.diagonal.segment(place, count));
      const PerLane along =
          size *
          (x.middleCols(place, count).rowwise() * entries.transpose().array()).rowwise().sum();
      for (Index k = 0; k < count; ++k) y.col(place + k) += entries[k] * along;
    }
  }

  // The parts along the deflated nulls are solved apart, since a tiny shift would magnify them.
  Vector take_nulls(Eigen::Ref<Vector> x) const {
    Vector along(size_of(nulls_));
    for (Index k = 0; k < along.size(); ++k) {
      auto own = x.segment(nulls_[k].first, nulls_[k].entries.size());
      along[k] = nulls_[k].entries.dot(own);
      own -= along[k] * nulls_[k].entries;
    }
    return along;
  }

  void set_nulls(const Vector& along, double shift, Eigen::Ref<Vector> x) const {
    take_nulls(x);
    for (Index k = 0; k < along.size(); ++k) {
      const auto& [first, entries, eigenvalue] = nulls_[k];
      x.segment(first, entries.size()) += along[k] / (eigenvalue + shift) * entries;
    }
  }

  FactorGram gram_;
  CompressedRows squares_;  // Of C's entries.
  std::vector<DeflatedNull> nulls_;
  Indices places_;  // Of the penalised columns.
  Vector shifted_;  // 1 or 0, by place.
};

}  // namespace

Approximator eliminate_largest_factor(const Problem& problem, const ImplicitGram& implicit,
                                      const Scaling& scaling, const Indices& border) {
  const Data& data = problem.data;
  const double entries =
      1 + data.sparse->entries_per_row() + to_double(data.sparse->dense_columns().size());
  if (entries > kMostEntriesToSum) return nullptr;
  Rows trained;
  for (int row = 0; row < data.rows; ++row) {
    if (implicit.shares[row] > 0) trained.push_back(row);
  }
  DualRows rows(data, trained, {});
  rows.shares = select_rows(implicit.shares, {trained.begin(), trained.end()});  // Rows may repeat.
  const auto fewer = [](const Categorical& a, const Categorical& b) { return a.levels < b.levels; };
  FactorGram gram(problem, scaling.free_then_penalised(),
                  *std::max_element(data.categoricals.begin(), data.categoricals.end(), fewer));
  if (!gram.sum(problem, rows, scaling, product_of(kMostSummedShare, trained.size(), entries)))
    return nullptr;
  return FactorElimination(std::move(gram), scaling, border, implicit.nulls);
}

}  // namespace ridgecv
