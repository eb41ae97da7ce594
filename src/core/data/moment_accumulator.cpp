#include "core/data/accumulators.h"

namespace ridgecv {
namespace {

constexpr Index kPanelsPerPiece = 24;  // These rows of the products stream from the second cache.
constexpr Index kDepthBlock = 320;

double& lower_entry(Matrix& products, Index i, Index j) {
  return products(std::max(i, j), std::min(i, j));
}

// The centred indicators of a factor sum to zero. That gives the commonest level's products without
// the cancellation that its raw counts suffer, and exact zeros if it is the only level.
void derive_commonest_level(const Categorical& variable, Moments& moments) {
  Index common = 0;
  moments.mean.high.segment(variable.first_column, variable.levels).maxCoeff(&common);
  common += variable.first_column;
  const auto sum_of_others = [&](auto value) {
    double sum = 0;
    for (Index j = variable.first_column; j < variable.first_column + variable.levels; ++j) {
      if (j != common) sum += value(j);
    }
    return sum;
  };
  const auto derive = [&](Index i) {
    lower_entry(moments.products, i, common) =
        -sum_of_others([&](Index j) { return lower_entry(moments.products, i, j); });
  };
  const double rest = sum_of_others([&](Index j) { return moments.mean.high[j]; });
  moments.mean.high[common] = 1 - rest;
  moments.mean.low[common] = (1 - moments.mean.high[common]) - rest;
  if (rest > 0.1) return;
  for (Index i = 0; i < moments.products.rows(); ++i) {
    if (i != common) derive(i);
  }
  derive(common);
}

}  // namespace

Indices packed_columns(const Data& data) {
  Indices columns = data.sparse->dense_columns();
  for (Index j = data.predictors; j < data.width(); ++j) columns.push_back(j);
  return columns;
}

MomentAccumulator::MomentAccumulator(const Data& data, const Indices& columns)
    : data_(&data),
      columns_(&columns),
      products_(padded(1 + size_of(columns)), padded(1 + size_of(columns) - data.responses())),
      response_tiles_(Matrix::Zero(kPanel, products_.rows() - products_.cols())),
      sparse_sums_(Matrix::Zero(products_.rows(), data.sparse->count())),
      sparse_products_(data.sparse->count(), data.sparse->count()) {
  for (Index j = 0; j < products_.cols(); ++j) {
    products_.col(j).tail(products_.rows() - j / kPanel * kPanel).setZero();
  }
  sparse_products_.triangularView<Eigen::Lower>().setZero();
}

Index MomentAccumulator::product_pieces() const {
  return ceil_div(products_.rows() / kPanel, kPanelsPerPiece);
}

Index MomentAccumulator::pieces() const {
  return product_pieces() + (sparse_sums_.cols() > 0 ? 1 : 0);
}

void MomentAccumulator::add(const PackedRun& run, Index piece) {
  if (piece < product_pieces()) {
    add_products(run, piece);
  } else {
    add_sparse(run);
  }
}

void MomentAccumulator::add_products(const PackedRun& run, Index piece) {
  const Panels& panels = *run.panels;
  const Index end = panels.count() - piece * kPanelsPerPiece;  // The largest piece comes first.
  const Index begin = std::max<Index>(0, end - kPanelsPerPiece);
  const Index full_panels = products_.cols() / kPanel;
  const Index step = ceil_div(run.rows.size, ceil_div(run.rows.size, kDepthBlock));
  for (Index done = 0; done < run.rows.size; done += step) {
    const Index offset = (run.first + done) * kPanel;
    const auto multiply = [&](Index top, Index bottom, Index p, double* c, Index c_step) {
      simd::active().multiply_panel({panels.panel(top) + offset, panels.step(), kPanel,
                                     panels.panel(p) + offset, c, c_step, (bottom - top) * kPanel,
                                     kPanel, std::min(step, run.rows.size - done), 1, true});
    };
    for (Index p = 0; p < std::min(end, full_panels); ++p) {
      const Index top = std::max(p, begin);
      multiply(top, end, p, &products_(top * kPanel, p * kPanel), products_.rows());
    }
    for (Index p = std::max(begin, full_panels); p < end; ++p) {
      multiply(p, p + 1, p, &response_tiles_(0, (p - full_panels) * kPanel), kPanel);
    }
  }
}

void MomentAccumulator::add_sparse(const PackedRun& run) {
  using PanelRow = Eigen::Matrix<double, kPanel, 1>;
  const Panels& panels = *run.panels;
  for_each_sparse_row(*data_->sparse, run, [&](const double* packed, const SparseRow& row) {
    for (Index a = 0; a < row.count; ++a) {
      const double value = row.values[a];
      double* sums = &sparse_sums_(0, row.positions[a]);
      for (Index p = 0; p < panels.count(); ++p) {
        Eigen::Map<PanelRow>(sums + p * kPanel) +=
            value * Eigen::Map<const PanelRow>(packed + p * panels.step());
      }
      double* products = &sparse_products_(0, row.positions[a]);
      for (Index b = a; b < row.count; ++b) products[row.positions[b]] += value * row.values[b];
    }
  });
}

void MomentAccumulator::absorb(const MomentAccumulator& other) {
  for (Index j = 0; j < products_.cols(); ++j) {
    const Index count = products_.rows() - j;
    simd::active().add_scaled(&other.products_(j, j), 1, &products_(j, j), count);
  }
  response_tiles_ += other.response_tiles_;
  sparse_sums_ += other.sparse_sums_;
  sparse_products_.triangularView<Eigen::Lower>() += other.sparse_products_;
}

Moments MomentAccumulator::finish(const Vector& origin) const {
  Moments moments(Marginals(0, products_(0, 0), data_->width()), data_->predictors);
  finish_numeric(origin, moments);
  finish_sparse(moments);
  for (const Categorical& variable : data_->categoricals) derive_commonest_level(variable, moments);
  moments.squares.head(data_->predictors) = moments.products.diagonal();
  return moments;
}

void MomentAccumulator::finish_numeric(const Vector& origin, Moments& moments) const {
  const Indices& columns = *columns_;
  const Index count = size_of(columns);
  const Vector sums = products_.col(0).segment(1, count);
  const Vector offsets = sums / moments.weight;
  const Mean mean = Mean::of_sum(origin, offsets);
  for (Index a = 0; a < count; ++a) {
    const Index j = columns[a];
    moments.mean.high[j] = mean.high[a];
    moments.mean.low[j] = mean.low[a];
    const Index beyond = 1 + a - products_.cols();
    const double square =
        beyond < 0 ? products_(1 + a, 1 + a) : response_tiles_(beyond % kPanel, beyond);
    moments.squares[j] = square - sums[a] * offsets[a];
    if (j >= data_->predictors) continue;
    for (Index b = a; b < count; ++b) {
      moments.products(columns[b], j) = products_(1 + b, 1 + a) - sums[b] * offsets[a];
    }
  }
}

void MomentAccumulator::finish_sparse(Moments& moments) const {
  const Indices& dense = *columns_;
  const Indices& sparse = data_->sparse->columns();
  const Vector sums = sparse_sums_.row(0);
  for (Index p = 0; p < size_of(sparse); ++p) {
    const double mean = moments.mean.high[sparse[p]] = sums[p] / moments.weight;
    for (Index a = 0; a < size_of(dense); ++a) {
      lower_entry(moments.products, dense[a], sparse[p]) =
          sparse_sums_(1 + a, p) - mean * products_(1 + a, 0);
    }
    for (Index q = p; q < size_of(sparse); ++q) {
      lower_entry(moments.products, sparse[q], sparse[p]) = sparse_products_(q, p) - mean * sums[q];
    }
  }
}

}  // namespace ridgecv
