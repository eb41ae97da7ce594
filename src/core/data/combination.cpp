#include "core/data/combination.h"

namespace ridgecv {
namespace {

Matrix select_rows(const Matrix& x, const Indices& wanted) {
  Matrix out(size_of(wanted), x.cols());
  for (Index k = 0; k < x.cols(); ++k) {
    for (Index i = 0; i < out.rows(); ++i) out(i, k) = x(wanted[i], k);
  }
  return out;
}

}  // namespace

Combination::Combination(const Data& data, const Mean& centre, const Matrix& slopes)
    : data_(data),
      centre_(centre),
      numeric_(data.numeric_predictors()),
      numeric_slopes_(select_rows(slopes, numeric_)),
      packed_slopes_(slopes.cols() > 1 ? Panels(transposed(numeric_slopes_)) : Panels(0, 0)) {
  for (const Factor& factor : data.factors) {
    const auto own = slopes.middleRows(factor.first_column, factor.levels);
    Matrix effects = Matrix::Zero(slopes.cols(), 1 + factor.levels);
    effects.rightCols(factor.levels) = own.transpose();
    for (const Vector* part : {&centre.high, &centre.low}) {
      const Vector mean = product(transposed(own), part->segment(factor.first_column, own.rows()));
      effects.colwise() -= mean;
    }
    level_effects_.push_back(std::move(effects));
  }
}

Matrix Combination::operator()(RowSpan rows) const {
  Matrix out(rows.size, numeric_slopes_.cols());
  assign(rows, out);
  return out;
}

void Combination::assign(RowSpan rows, Output out) const {
  const RowReader reader(data_, rows);
  if (out.cols() > 1) {
    assign_outer_product(out, reader.read_padded(numeric_, centre_), packed_slopes_);
  } else {
    out.setZero();
    Vector column(rows.size);
    for (Index k = 0; k < numeric_slopes_.size(); ++k) {
      reader.read(numeric_[k], centre_, column.data());
      simd::active().add_scaled(column.data(), numeric_slopes_(k), out.data(), rows.size);
    }
  }
  if (!level_effects_.empty()) add_factors(rows, out);
}

void Combination::add_factors(RowSpan rows, Output& out) const {
  Matrix sums = Matrix::Zero(out.cols(), rows.size);
  for (Index f = 0; f < size_of(level_effects_); ++f) {
    const int* codes = data_.factors[f].codes;
    for (Index i = 0; i < rows.size; ++i) {
      const int code = codes[rows[i]];
      if (code == kMissingInteger) {
        sums.col(i).setConstant(kNaN);
      } else {
        sums.col(i) += level_effects_[f].col(code);
      }
    }
  }
  out += sums.transpose();
}

}  // namespace ridgecv
