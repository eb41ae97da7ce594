#include "core/data/accumulators.h"

namespace ridgecv {
namespace {

constexpr Index kTilesPerPiece = 8;
constexpr Index kTileDepth = 256;

// A level has the value 1, and needs no exact product.
Extended times(Extended a, double value) { return value == 1 ? a : a * value; }

void clear_column(ExtendedMoments& moments, Index column) {
  for (Index other = 0; other < moments.width(); ++other) {
    moments.set_product(std::max(column, other), std::min(column, other), 0);
  }
}

}  // namespace

ExtendedAccumulator::ExtendedAccumulator(const Data& data, const Indices& columns)
    : data_(&data),
      columns_(&columns),
      products_(padded(1 + size_of(columns)), padded(1 + size_of(columns) - data.responses())),
      response_tiles_(kPanel, products_.high.rows() - products_.high.cols()),
      sparse_sums_(products_.high.rows(), data.sparse->count()),
      sparse_products_(data.sparse->count(), data.sparse->count()) {}

// The sparse columns are the first piece, which may have nothing to do.
Index ExtendedAccumulator::pieces() const {
  return 1 + ceil_div(products_.high.rows() / kPanel, kTilesPerPiece);
}

void ExtendedAccumulator::add(const PackedRun& run, Index piece) {
  if (piece == 0) {
    if (data_->sparse->count() > 0) add_sparse(run);
    return;
  }
  const Index step = ceil_div(run.rows.size, ceil_div(run.rows.size, kTileDepth));
  for (Index done = 0; done < run.rows.size; done += step) {
    add_products({run.panels, run.first + done, run.rows.slice(done, step)}, piece - 1);
  }
}

void ExtendedAccumulator::add_products(const PackedRun& run, Index piece) {
  const Index end = run.panels->count() - piece * kTilesPerPiece;  // The largest comes first.
  const Index begin = std::max<Index>(0, end - kTilesPerPiece);
  const Index full_panels = products_.high.cols() / kPanel;
  const auto rows_of = [&](Index p) { return run.panels->panel(p) + run.first * kPanel; };
  Eigen::Matrix<double, kPanel, Eigen::Dynamic> lengths(kPanel, end);
  const Vector weights = data_->weights_of(run.rows);
  const double* unequal = data_->weights == nullptr ? nullptr : weights.data();
  const auto multiply = [&](Index p, Index q, simd::ExtendedSpan sums, Index step) {
    simd::active().multiply_tile_extended({rows_of(p), rows_of(q), unequal, &lengths(0, p),
                                           &lengths(0, q), run.rows.size, sums, step});
  };
  for (Index p = 0; p < end; ++p) {
    if (p >= full_panels && p < begin) continue;
    Eigen::Array<double, kPanel, 1> squares = Eigen::Array<double, kPanel, 1>::Zero();
    for (Index i = 0; i < run.rows.size; ++i) {
      squares += decltype(squares)::Map(rows_of(p) + i * kPanel).square() * weights[i];
    }
    lengths.col(p) = squares.sqrt();
  }
  for (Index q = 0; q < std::min(end, full_panels); ++q) {
    for (Index p = std::max(q, begin); p < end; ++p) {
      multiply(p, q, products_.from(p * kPanel, q * kPanel), products_.high.rows());
    }
  }
  for (Index p = std::max(begin, full_panels); p < end; ++p) {
    multiply(p, p, response_tiles_.from(0, (p - full_panels) * kPanel), kPanel);
  }
}

void ExtendedAccumulator::add_sparse(const PackedRun& run) {
  const Panels& panels = *run.panels;
  const simd::Routines& fast = simd::active();
  Vector dense(sparse_sums_.high.rows());
  for_each_sparse_row(*data_->sparse, run, [&](const double* packed, const SparseRow& row) {
    for (Index p = 0; p < panels.count(); ++p) {
      std::copy_n(packed + p * panels.step(), kPanel, &dense[p * kPanel]);
    }
    for (Index a = 0; a < row.count; ++a) {
      const Extended value = times(data_->weight(row.number), row.values[a]);
      const simd::ExtendedSpan sums = sparse_sums_.from(0, row.positions[a]);
      fast.add_scaled_extended(dense.data(), value.high, sums, dense.size());
      if (value.low != 0) fast.add_scaled(dense.data(), value.low, sums.low, dense.size());
      for (Index b = a; b < row.count; ++b) {
        sparse_products_.add(row.positions[b], row.positions[a], times(value, row.values[b]));
      }
    }
  });
}

void ExtendedAccumulator::absorb(const ExtendedAccumulator& other) {
  products_.add(other.products_);
  response_tiles_.add(other.response_tiles_);
  sparse_sums_.add(other.sparse_sums_);
  sparse_products_.add(other.sparse_products_);
}

Extended ExtendedAccumulator::sum_at(Index a, Index b) const {
  if (a < b) std::swap(a, b);
  const Index packed = 1 + size_of(*columns_);
  if (b >= packed) return sparse_products_(a - packed, b - packed);
  if (a >= packed) return sparse_sums_(b, a - packed);
  const Index beyond = b - products_.high.cols();
  return beyond < 0 ? products_(a, b) : response_tiles_(beyond % kPanel, beyond);
}

ExtendedMoments ExtendedAccumulator::finish(const Vector& origin) const {
  Indices position(data_->width());
  Index next = 1;
  for (const Index j : *columns_) position[j] = next++;
  for (const Index j : data_->sparse->columns()) position[j] = next++;

  ExtendedMoments moments(data_->width(), data_->predictors);
  moments.set_weight(sum_at(0, 0));
  std::vector<Extended> sums(position.size());
  std::vector<Extended> offsets(position.size());
  for (Index j = 0; j < data_->width(); ++j) {
    sums[j] = sum_at(position[j], 0);
    offsets[j] = sums[j] / moments.total_weight();
    moments.set_mean(j, offsets[j] + (position[j] <= origin.size() ? origin[position[j] - 1] : 0));
  }
  moments.for_each_pair([&](Index i, Index j) {
    moments.set_product(i, j, sum_at(position[i], position[j]) - sums[i] * offsets[j]);
  });
  for (Index j = 0; j < data_->width(); ++j) {
    const double uncentred = sum_at(position[j], position[j]).high;
    if (uncentred > 0 && moments.squares[j] < kConstantShare * uncentred) clear_column(moments, j);
  }
  return moments;
}

}  // namespace ridgecv
