#include "core/routes/embedding.h"

#include "core/parallel.h"
#include "core/routes/kernel.h"

namespace ridgecv {
namespace {

constexpr Index kColumnsAtOnce = 256;

// Reads columns, centres them on the training rows, and notes their marginals on the way.
class ColumnCentrer {
 public:
  ColumnCentrer(const Problem& problem, const DualRows& rows)
      : problem_(problem),
        rows_(rows),
        reader_(problem.data, rows.rows),
        marginals_{rows.trained(), 1, Mean::zero(problem.data.width()),
                   Vector(problem.data.width())} {}

  // Leaves the columns from `first` on in `block` as the penalty sees them, or zero if it does not.
  void read(Index first, Output block) {
    parallel_chunks(block.cols(), 32, volume(32, block.size()), [&](Index at, Index count) {
      Vector scratch;
      for (Index k = at; k < at + count; ++k) read_column(first + k, block.col(k), scratch);
    });
  }

  void skip(Index first, Index end) {
    Matrix block(size_of(rows_.rows), std::min(kColumnsAtOnce, end - first));
    for (; first < end; first += kColumnsAtOnce) {
      read(first, block.leftCols(std::min(kColumnsAtOnce, end - first)));
    }
  }

  Scaling scaling() const { return {problem_, marginals_}; }

 private:
  void read_column(Index j, Eigen::Ref<Vector> values, Vector& scratch) {
    reader_.read(j, 0, 0, values.data());
    const Spread found = centre_in_place(values, rows_.shares, scratch);
    marginals_.mean.high[j] = found.high;
    marginals_.mean.low[j] = found.low;
    marginals_.squares[j] = found.variance;
    if (j >= problem_.data.predictors) return;
    if (!problem_.intercept) reader_.read(j, 0, 0, values.data());
    const double divisor = problem_.divisor(j, problem_.spread(found.high, found.variance));
    const double factor = divisor > 0 && problem_.penalty_factor[j] > 0 ? 1 / divisor : 0;
    simd::active().centre(values.data(), values.size(), factor, 0, 0, values.data());
  }

  const Problem& problem_;
  const DualRows& rows_;
  RowReader reader_;
  Marginals marginals_;
};

Embedding embed_linear(const Problem& problem, const DualRows& rows) {
  const Index predictors = problem.data.predictors;
  ColumnCentrer centrer(problem, rows);
  Symmetric gram(rows.trained());
  Matrix cross = Matrix::Zero(rows.others(), rows.trained());
  Matrix buffer(padded(size_of(rows.rows)), std::min(kColumnsAtOnce, predictors));
  for (Index first = 0; first < predictors; first += kColumnsAtOnce) {
    checkpoint();
    auto block =
        buffer.topLeftCorner(size_of(rows.rows), std::min(kColumnsAtOnce, predictors - first));
    centrer.read(first, block);
    const Panels trained(block.topRows(rows.trained()));
    add_outer_product(gram.lower(), trained, trained, Part::kLower);
    add_outer_product(cross, Panels(block.bottomRows(rows.others())), trained);
  }
  centrer.skip(predictors, problem.data.width());
  return {centrer.scaling(), std::move(gram), std::move(cross)};
}

void copy_precomputed(const Data& data, const DualRows& rows, Embedding& embedding) {
  const RowReader reader(data, rows.rows);
  Vector column(size_of(rows.rows));
  for (Index j = 0; j < rows.trained(); ++j) {
    reader.read(rows.rows[j], 0, 0, column.data());
    column /= data.units[rows.rows[j]];
    embedding.gram.lower().col(j).tail(rows.trained() - j) = column.segment(j, rows.trained() - j);
    embedding.cross.col(j) = column.tail(rows.others());
  }
}

Embedding embed_kernel(const Problem& problem, const DualRows& rows) {
  ColumnCentrer centrer(problem, rows);
  centrer.skip(0, problem.data.width());
  Embedding embedding{centrer.scaling(), Symmetric(rows.trained()),
                      Matrix(rows.others(), rows.trained())};
  if (problem.kernel->precomputed()) {
    copy_precomputed(problem.data, rows, embedding);
    return embedding;
  }
  const Matrix inputs = KernelScaling(problem, embedding.scaling).inputs(problem.data, rows.rows);
  const Matrix trained = inputs.topRows(rows.trained());
  problem.kernel->evaluate(trained, trained, embedding.gram.lower(), Part::kLower);
  problem.kernel->evaluate(inputs.bottomRows(rows.others()), trained, embedding.cross);
  return embedding;
}

}  // namespace

DualRows::DualRows(const Data& data, const Rows& train, const Rows& test)
    : position(data.rows, -1) {
  Vector weights = Vector::Zero(data.rows);
  for (const int row : train) weights[row] += data.weight(row);
  const auto add = [&](int row) {
    position[row] = static_cast<int>(rows.size());
    rows.push_back(row);
  };
  for (int row = 0; row < data.rows; ++row) {
    if (weights[row] > 0) add(row);
  }
  shares.resize(size_of(rows));
  for (Index i = 0; i < shares.size(); ++i) shares[i] = weights[rows[i]];
  shares /= shares.sum();
  for (const int row : test) {
    if (position[row] < 0) add(row);
  }
}

Embedding embed(const Problem& problem, const DualRows& rows) {
  Embedding embedding =
      problem.kernel == nullptr ? embed_linear(problem, rows) : embed_kernel(problem, rows);
  embedding.gram.mirror_diagonal_tiles();
  return embedding;
}

KernelScaling::KernelScaling(const Problem& problem, const Scaling& scaling)
    : KernelScaling(Vector::Zero(scaling.spread.size()), Vector::Ones(scaling.spread.size())) {
  // A refit for leave-one-out must see the same kernel as the fit on all rows.
  if (problem.fixed_scaling != nullptr && &scaling != problem.fixed_scaling) {
    *this = KernelScaling(problem, *problem.fixed_scaling);
    return;
  }
  for (Index j = 0; j < scale.size(); ++j) {
    if (!problem.standardize[j]) continue;
    centre[j] = (scaling.centre.high[j] + scaling.centre.low[j]) / problem.data.units[j];
    scale[j] = scaling.spread[j] > 0 ? scaling.spread[j] / problem.data.units[j] : kInfinity;
  }
}

Matrix KernelScaling::inputs(const Data& data, RowSpan rows) const {
  const RowReader reader(data, rows);
  Matrix x(rows.size, scale.size());
  for (Index j = 0; j < x.cols(); ++j) {
    reader.read(j, centre[j] * data.units[j], 0, x.col(j).data());
    x.col(j) /= scale[j] * data.units[j];
  }
  return x;
}

Matrix centred_products(const Problem& problem, const DualRows& rows, const Mean& centre,
                        const Matrix& v) {
  const RowReader reader(problem.data, rows.training_rows());
  Matrix products = Matrix::Zero(problem.data.predictors, v.cols());
  const double flops = volume(products.rows(), v.rows(), 2 * v.cols() + 32);
  parallel_chunks(products.rows(), kColumnsAtOnce / 2, flops, [&](Index first, Index count) {
    const Matrix block = reader.read_padded(index_range(first, first + count), centre);
    add_product(products.middleRows(first, count), 1, transposed(block.topRows(v.rows())), v);
  });
  return products;
}

}  // namespace ridgecv
