#include "core/families/coordinates.h"

#include "core/data/combination.h"
#include "core/data/sparse_columns.h"
#include "core/parallel.h"

namespace ridgecv {

Coordinates::Coordinates(const Trained& trained, bool must_store)
    : model_(*trained.model),
      data_(model_.problem().data),
      intercepts_(model_.problem().intercept ? 1 : 0),
      iterates_(trained.route.method == Route::kIteration || model_.problem().bounded()),
      order_(data_.sparse->dense_columns()) {
  order_.insert(order_.end(), data_.sparse->columns().begin(), data_.sparse->columns().end());
  const Scaling& scaling = model_.scaling();
  if (iterates_) {
    scaled_ = scaling.free_then_penalised();
    divisor_ = (scaling.divisor.array() > 0).select(scaling.divisor, 1);
    for (Index j = 0; model_.problem().bounded() && j < data_.predictors; ++j) {
      if (scaling.divisor[j] == 0) scaled_.push_back(j);  // Its bounds may keep it from 0.
    }
    components_.variances = gather_scaled(scaling.spread, scaled_, divisor_).cwiseAbs2();
    components_.free = size_of(scaling.free);
  } else {
    components_ = model_.components();
    Matrix& directions = components_.directions;
    if (!components_.scores)
      directions.conservativeResizeLike(Matrix::Zero(padded(directions.rows()), directions.cols()));
  }
  variances_.setOnes(intercepts_ + components_.variances.size());
  variances_.tail(components_.variances.size()) = components_.variances;
  sparse_means_ = select_rows(scaling.centre.high + scaling.centre.low, data_.sparse->columns());
  // Nearly dependent columns would round differently at each step, and features cost much to make.
  const bool costly = trained.route.method == Route::kQr || trained.route.basis != Route::kColumns;
  const bool small = product_of(data_.rows, size()) <= kMostStoredEntries &&
                     to_double(size()) <= 2 * row_cost(data_);
  stores_ = !iterates_ && (must_store || components_.scores || costly || small);
}

Sample Coordinates::sample(const Family& family, Rows rows) const {
  const Index count = size_of(rows);
  const auto gather = [&](auto value) -> Vector {
    return Vector::NullaryExpr(padded(count),
                               [&](Index i) { return i < count ? value(rows[i]) : 0; });
  };
  const double* offset = family.outcome().offset;
  Sample own;
  own.y = gather([&](int row) { return family.code(row); });
  own.shares = gather([&](int row) { return family.code(row) < 0 ? 0 : data_.weight(row); });
  own.shares /= own.shares.sum();
  if (offset != nullptr) own.offset = gather([&](int row) { return offset[row]; });
  if (stores_) {
    own.stored.setZero(padded(count), size());
    own.stored.topLeftCorner(count, intercepts_).setOnes();
    auto scores = own.stored.topRightCorner(count, size() - intercepts_);
    if (components_.scores) {
      scores = components_.scores(rows);
    } else {
      const Combination combination(data_, model_.scaling().centre,
                                    components_.directions.topRows(data_.predictors));
      parallel_chunks(count, rows_per_block(size()), product_of(2, scores.size(), row_cost(data_)),
                      [&](Index first, Index height) {
                        combination.assign(RowSpan(rows).slice(first, height),
                                           scores.middleRows(first, height));
                      });
    }
  }
  own.rows = std::move(rows);
  return own;
}

Matrix Coordinates::slopes(const Matrix& z) const {
  const auto own = z.bottomRows(size() - intercepts_);
  Matrix found = Matrix::Zero(data_.predictors, z.cols());
  if (iterates_) {
    scatter_scaled(own, scaled_, divisor_, found);
  } else {
    assign_outer_product(found, components_.directions, Panels(transposed(own)));
  }
  return found;
}

Vector Coordinates::of_slopes(double level, const Vector& slopes) const {
  Vector z = Vector::Constant(size(), level);
  z.tail(size_of(scaled_)) = select_rows(slopes.cwiseProduct(divisor_), scaled_);
  return z;
}

bool Coordinates::can_translate(const Coordinates& other) const {
  return &data_ == &other.data_ && !iterates_ && !components_.scores && !other.components_.scores;
}

// On the scaled columns of their own kind, the free and the penalised directions are orthonormal.
// The penalised come first, since they move the free columns too.
Matrix Coordinates::translate(const Coordinates& other, const Matrix& z) const {
  const Scaling& scaling = model_.scaling();
  const Matrix wanted = other.slopes(z);
  Matrix found = Matrix::Zero(size(), z.cols());
  if (intercepts_ > 0) {
    const Vector gap = scaling.centre.minus(other.model_.scaling().centre).head(data_.predictors);
    found.row(0) = z.row(0) + product(transposed(gap), wanted);
  }
  const auto project = [&](Matrix left, const Indices& skipped, Index first, Index count) {
    for (const Index j : skipped) left.row(j).setZero();
    left = scaling.divisor.asDiagonal() * (scaling.divisor.asDiagonal() * left);
    add_product(found.middleRows(intercepts_ + first, count), 1,
                transposed(components_.directions.block(0, first, left.rows(), count)), left);
  };
  project(wanted, scaling.free, components_.free, size() - free());
  if (components_.free > 0) project(wanted - slopes(found), scaling.penalised, 0, components_.free);
  return found;
}

Matrix Coordinates::to_columns(const Matrix& z) const {
  Matrix all = Matrix::Zero(1 + data_.predictors, z.cols());
  all.topRows(intercepts_) = z.topRows(intercepts_);
  all.bottomRows(data_.predictors) = select_rows(slopes(z), order_);
  return all;
}

Matrix Coordinates::from_columns(const Matrix& products) const {
  const Matrix own =
      spread_rows(products.bottomRows(data_.predictors), order_, padded(data_.predictors));
  Matrix all = Matrix::Zero(size(), products.cols());
  all.topRows(intercepts_) = products.topRows(intercepts_);
  if (iterates_) {
    all.bottomRows(size() - intercepts_) = gather_scaled(own, scaled_, divisor_);
  } else {
    constexpr Index kCachedColumns = 24;
    parallel_chunks(own.cols(), kCachedColumns, product_of(2, own.size(), size()),
                    [&](Index first, Index count) {
                      simd::active().add_column_dots(View(components_.directions).block(),
                                                     View(own.middleCols(first, count)).block(),
                                                     all.col(first).data() + intercepts_, size());
                    });
  }
  return all;
}

Matrix Coordinates::read(RowSpan rows, Index columns) const {
  Matrix block(padded(rows.size), columns);
  block.col(0).setOnes().tail(block.rows() - rows.size).setZero();
  RowReader(data_, rows).read(order_, model_.scaling().centre, block.rightCols(columns - 1));
  return block;
}

// The sparse columns are centred by way of the column of ones.
Matrix Coordinates::sweep(const Sample& sample, const Matrix& z, bool and_back,
                          const Visit& visit) const {
  Matrix all = stores_ ? z : to_columns(z);
  const Index sparse = stores_ ? 0 : sparse_means_.size();
  const Index dense = all.rows() - sparse;
  const Panels sparse_slopes(transposed(all.bottomRows(sparse)));
  if (sparse > 0)
    all.row(0) -= product(transposed(all.bottomRows(sparse)), sparse_means_).transpose();
  const Panels dense_slopes(transposed(all.topRows(dense)));

  const Index height = rows_per_block(dense + z.cols());
  const double entries =
      product_of(sample.size(), stores_ ? to_double(dense) : row_cost(data_) + 1);
  // Each stripe has sums of its own, which must cost little beside its rows.
  const Index stripes = entries > product_of(128 * kMostStripes, all.rows()) ? kMostStripes : 2;
  const Index stripe = height * ceil_div(sample.size(), height * stripes);
  struct Sums {
    Matrix dense;
    Panels sparse{0, 0};
  };
  std::vector<Sums> sums(ceil_div(sample.size(), stripe));
  parallel_chunks(
      sample.size(), stripe, product_of(4, entries, z.cols() + 8), [&](Index top, Index count) {
        Sums& own = sums[top / stripe];
        if (and_back) own = {Matrix::Zero(dense, z.cols()), Panels::zero(z.cols(), sparse)};
        Matrix block;
        Matrix eta;
        for (Index first = top; first < top + count; first += height) {
          const RowSpan rows = RowSpan(sample.rows).slice(first, height);
          if (!stores_) block = read(rows, dense);
          const View x =
              stores_ ? View(sample.stored.middleRows(first, padded(rows.size))) : View(block);
          eta.resize(x.rows, z.cols());
          assign_outer_product(eta, x, dense_slopes);
          if (sparse > 0) data_.sparse->add_product(rows, sparse_slopes, eta);
          if (sample.offset.size() > 0) eta.colwise() += sample.offset.segment(first, x.rows);
          visit(top / stripe, first, eta);
          if (!and_back) continue;
          simd::active().add_column_dots(x.block(), View(eta).block(), own.dense.data(), dense);
          if (sparse > 0) data_.sparse->add_transposed_product(rows, eta, own.sparse);
        }
      });
  if (!and_back) return {};
  for (Index s = 1; s < size_of(sums); ++s) {
    sums[0].dense += sums[s].dense;
    sums[0].sparse.add(sums[s].sparse);
  }
  if (stores_) return std::move(sums[0].dense);
  all.topRows(dense) = sums[0].dense;
  sums[0].sparse.unpack_transposed(all.bottomRows(sparse));
  add_product(all.bottomRows(sparse), -1, sparse_means_, sums[0].dense.topRows(1));
  return from_columns(all);
}

Matrix Coordinates::cross_products(const Sample& sample, const Vector& weights) const {
  constexpr Index kHeight = 256;
  const Index width = stores_ ? size() : 1 + data_.predictors;
  // A wide product is shared by its tiles, and a narrow one by stripes with sums of their own.
  const Index stripes =
      sample.size() > kMostStripes * std::max(kHeight, 8 * width) ? kMostStripes : 1;
  const Index stripe = kHeight * ceil_div(sample.size(), kHeight * stripes);
  std::vector<Matrix> sums(ceil_div(sample.size(), stripe), Matrix::Zero(width, width));
  const auto add_stripe = [&](Index top, Index count) {
    for (Index first = top; first < top + count; first += kHeight) {
      checkpoint();
      const RowSpan rows = RowSpan(sample.rows).slice(first, kHeight);
      const Matrix block = stores_ ? Matrix() : read(rows, width);
      const View x =
          stores_ ? View(sample.stored.middleRows(first, padded(rows.size))) : View(block);
      Matrix weighted(x.rows, width);
      for (Index j = 0; j < width; ++j) {
        simd::active().multiply_entries(x.data + j * x.column_step, &weights[first], 1,
                                        &weighted(0, j), x.rows);
      }
      add_product(sums[top / stripe], 1, transposed(x), weighted, Part::kLower);
    }
  };
  parallel_chunks(sample.size(), stripe, product_of(sample.size(), width, width), add_stripe);
  Matrix& sum = sums[0];
  for (Index s = 1; s < size_of(sums); ++s) sum += sums[s];
  sum.triangularView<Eigen::StrictlyUpper>() = sum.transpose();
  return stores_ ? sum : from_columns(from_columns(sum).transpose());
}

Coefficients Coordinates::coefficients(const Matrix& z) const {
  Coefficients found =
      components_.scores
          ? components_.coefficients(z.bottomRows(size() - intercepts_))
          : complete_slopes(slopes(z), Targets(z.cols(), {0, 0}), model_.scaling().centre);
  if (intercepts_ == 0) return found;
  found.at_centre += z.row(0);
  found.intercept += z.row(0);
  return found;
}

}  // namespace ridgecv
