#include "core/linalg/pivoted_cholesky.h"

#include "core/parallel.h"

namespace ridgecv {
namespace {

class Factorization {
 public:
  explicit Factorization(const PivotedCholeskyPlan& plan)
      : plan_(plan),
        order_(index_range(0, plan.rows)),
        remainders_(plan.candidates),
        lower_(padded(plan.rows), 0) {
    for (Index i = 0; i < plan.candidates; ++i) remainders_[i] = plan.entry(i, i);
  }

  PivotedCholesky run() && {
    Index rank = 0;
    while (rank < plan_.most_rank && choose_pivot(rank)) add_column(rank++);
    return {std::move(order_), rank, std::move(lower_)};
  }

 private:
  double priority(Index row) const { return plan_.priority(row, remainders_[row].high); }

  bool choose_pivot(Index k) {
    Index best = 0;
    const auto priority_at = [&](Index i) { return priority(order_[k + i]); };
    if (!(Vector::NullaryExpr(plan_.candidates - k, priority_at).maxCoeff(&best) > 0)) return false;
    std::swap(order_[k], order_[k + best]);
    for (Matrix* part : {&lower_.high, &lower_.low}) {
      if (k == part->cols()) {
        part->conservativeResizeLike(
            Matrix::Zero(part->rows(), std::min(2 * k + 32, plan_.most_rank)));
      }
      part->row(k).head(k).swap(part->row(k + best).head(k));
    }
    return true;
  }

  void add_column(Index k) {
    constexpr Index kRowsAtOnce = 16 * kPanel;
    checkpoint();
    const Index top = k / kPanel * kPanel;
    const Index height = lower_.high.rows() - top;
    const ExtendedMatrix row = negated_row(lower_, k);
    const Extended inverse = 1 / square_root(remainders_[order_[k]]);
    parallel_chunks(height, kRowsAtOnce, product_of(20, height, k + 20), [&](Index at, Index n) {
      const Index end = std::min(top + at + n, plan_.rows);
      for (Index i = std::max(top + at, k); i < end; ++i) {
        lower_.set(i, k, plan_.entry(order_[i], order_[k]));
      }
      add_combination(lower_, row, lower_, k, top + at, n);
      for (Index i = top + at; i < end; ++i) {
        const Extended entry = i < k ? 0 : lower_(i, k) * inverse;
        lower_.set(i, k, entry);
        if (i < plan_.candidates) remainders_[order_[i]] = remainders_[order_[i]] - entry * entry;
      }
    });
  }

  const PivotedCholeskyPlan& plan_;
  Indices order_;
  std::vector<Extended> remainders_;
  ExtendedMatrix lower_;
};

}  // namespace

PivotedCholesky pivoted_cholesky(const PivotedCholeskyPlan& plan) {
  return Factorization(plan).run();
}

void add_combination(const ExtendedMatrix& a, ExtendedMatrix x, ExtendedMatrix& sum, Index column,
                     Index top, Index rows) {
  if (x.high.size() == 0) return;
  const auto block = [&](const Matrix& part) {
    return View(part.block(top, 0, std::min(rows, part.rows() - top), x.high.size())).block();
  };
  const simd::Routines& fast = simd::active();
  fast.add_times_vector_extended(block(a.high), x.from(), sum.from(top, column));
  fast.add_times_vector(block(a.low), x.high.data(), 1, &sum.low(top, column));
}

ExtendedMatrix negated_row(const ExtendedMatrix& lower, Index k) {
  ExtendedMatrix row(k, 1);
  row.high = -lower.high.row(k).head(k).transpose();
  row.low = -lower.low.row(k).head(k).transpose();
  return row;
}

}  // namespace ridgecv
