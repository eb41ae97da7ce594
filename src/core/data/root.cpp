#include "core/data/root.h"

#include "core/linalg/pivoted_qr.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

// Takes the predictor that has the largest share of its squares left, each time. Rounding errors
// then never grow, and what remains at the end is noise in every column.
class PivotedCholesky {
 public:
  explicit PivotedCholesky(const ExtendedMoments& moments)
      : moments_(moments),
        order_(index_range(0, moments.width())),
        left_(moments.predictors()),
        factor_(padded(moments.width()), std::min(moments.predictors(), moments.count)) {
    for (Index j = 0; j < moments.predictors(); ++j) left_[j] = moments.product(j, j);
  }

  Matrix rows() && {
    // Above the moments' rounding, and under anything that the stable route would keep.
    const double tolerance = rank_tolerance(moments_.count, moments_.predictors()) / 16;
    const double noise = std::max(1e-27, tolerance * tolerance);
    Index rank = 0;
    while (rank < factor_.high.cols() && choose_pivot(rank) > noise) add_column(rank++);
    Matrix rows(rank, moments_.width());
    for (Index i = 0; i < rows.cols(); ++i) rows.col(order_[i]) = factor_.high.row(i).head(rank);
    return rows;
  }

 private:
  double share_left(Index column) const {
    return moments_.squares[column] > 0 ? left_[column].high / moments_.squares[column] : 0;
  }

  double choose_pivot(Index k) {
    const auto less_left = [&](Index a, Index b) { return share_left(a) < share_left(b); };
    const auto begin = order_.begin();
    const Index best = std::max_element(begin + k, begin + size_of(left_), less_left) - begin;
    std::swap(order_[k], order_[best]);
    for (Matrix* part : {&factor_.high, &factor_.low}) {
      part->row(k).head(k).swap(part->row(best).head(k));
    }
    return share_left(order_[k]);
  }

  void add_column(Index k) {
    checkpoint();
    for (Index i = k; i < size_of(order_); ++i) {
      factor_.set(i, k, moments_.product(order_[i], order_[k]));
    }
    const Index top = k / kPanel * kPanel;
    if (k > 0) subtract_earlier_columns(k, top);
    for (Index i = top; i < k; ++i) factor_.set(i, k, 0);
    const Extended inverse = 1 / square_root(left_[order_[k]]);
    for (Index i = k; i < size_of(order_); ++i) {
      const Extended entry = factor_(i, k) * inverse;
      factor_.set(i, k, entry);
      if (i < size_of(left_)) left_[order_[i]] = left_[order_[i]] - entry * entry;
    }
  }

  void subtract_earlier_columns(Index k, Index top) {
    Vector high = -factor_.high.row(k).head(k);
    Vector low = -factor_.low.row(k).head(k);
    const Index height = factor_.high.rows() - top;
    const auto earlier = [&](const Matrix& part) {
      return View(part.block(top, 0, height, k)).block();
    };
    const simd::Routines& fast = simd::active();
    fast.add_times_vector_extended(earlier(factor_.high), {high.data(), low.data()},
                                   factor_.from(top, k));
    fast.add_times_vector(earlier(factor_.low), high.data(), 1, &factor_.low(top, k));
  }

  const ExtendedMoments& moments_;
  Indices order_;               // The column that each row of the factor stands for.
  std::vector<Extended> left_;  // Of each predictor's squares, beside the pivots so far.
  ExtendedMatrix factor_;
};

}  // namespace

Root root_of_moments(const ExtendedMoments& moments) {
  return {moments, PivotedCholesky(moments).rows()};
}

Root root_of_few_rows(const Data& data, RowSpan rows) {
  const Vector weights = data.weights_of(rows);
  const Vector root_weights = weights.cwiseSqrt();
  Root root{{rows.size, weights.sum(), Mean::zero(data.width()), Vector(data.width())},
            Matrix(rows.size, data.width())};
  const Vector shares = weights / root.weight;
  const RowReader reader(data, rows);
  Vector scratch;
  for (Index j = 0; j < data.width(); ++j) {
    reader.read(j, 0, 0, root.rows.col(j).data());
    const Spread spread = centre_in_place(root.rows.col(j), shares, scratch);
    root.rows.col(j).array() *= root_weights.array();
    root.mean.high[j] = spread.high;
    root.mean.low[j] = spread.low;
    root.squares[j] = spread.variance * root.weight;
  }
  return root;
}

}  // namespace ridgecv
