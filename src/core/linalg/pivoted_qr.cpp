#include "core/linalg/pivoted_qr.h"

#include <cmath>
#include <utility>

#include "core/linalg/householder.h"
#include "core/parallel.h"
#include "core/thresholds.h"

namespace ridgecv {
namespace {

class PivotedQr {
 public:
  PivotedQr(const Matrix& a, const Pivoting& pivoting)
      : pivoting_(pivoting),
        candidates_(pivoting.noise.size()),
        most_rank_(std::min({a.rows(), candidates_, pivoting.most_rank})),
        work_(Matrix::Zero(padded(a.rows()), a.cols())),
        triangle_(most_rank_, most_rank_),
        open_(a.cols(), 1) {
    work_.topRows(a.rows()) = a;
    remainder_ = column_dots(work_, work_).cwiseSqrt();
    result_.r_transposed = Matrix::Zero(a.cols(), most_rank_);
  }

  RevealedRank run() && {
    eliminate_among(0, pivoting_.first_group);
    result_.first_group_rank = rank();
    eliminate_among(pivoting_.first_group, candidates_);
    result_.r_transposed.conservativeResize(Eigen::NoChange, rank());
    return std::move(result_);
  }

 private:
  Index rank() const { return size_of(result_.pivots); }
  bool in_order() const { return pivoting_.priority.size() == 0; }

  void eliminate_among(Index first, Index end) {
    while (rank() < most_rank_ || in_order()) {
      const Index j = next_pivot(first, end);
      if (j == end) return;
      open_[j] = 0;
      const Vector weights = weights_on_pivots(j);
      if (rank() < most_rank_ && remainder_[j] > noise_of(j, weights)) {
        eliminate(j);
      } else if (in_order()) {
        result_.dependences.push_back({j, weights});
      }
    }
  }

  Index next_pivot(Index first, Index end) const {
    Index best = end;
    double best_score = -1;
    for (Index j = first; j < end; ++j) {
      if (open_[j] == 0) continue;
      if (in_order()) return j;
      const double score = remainder_[j] * pivoting_.priority[j];
      if (score > best_score) {
        best = j;
        best_score = score;
      }
    }
    return best;
  }

  Vector weights_on_pivots(Index j) const {
    Vector weights = result_.r_transposed.row(j).head(rank());
    for (Index k = rank() - 1; k >= 0; --k) {
      weights[k] /= triangle_(k, k);
      simd::active().add_scaled(&triangle_(0, k), -weights[k], weights.data(), k);
    }
    return weights;
  }

  // A remainder carries its own column's noise and that of the pivots that were taken from it.
  double noise_of(Index j, const Vector& weights) const {
    double square = std::pow(pivoting_.noise[j], 2);
    for (Index k = 0; k < rank(); ++k) {
      square += std::pow(weights[k] * pivoting_.noise[result_.pivots[k]], 2);
    }
    return std::sqrt(square);
  }

  void eliminate(Index pivot) {
    checkpoint();
    const Index k = rank();
    const Index top = k / kPanel * kPanel;
    Index largest = 0;  // Swapping it up keeps rows of very different size apart.
    work_.col(pivot).tail(work_.rows() - k).cwiseAbs().maxCoeff(&largest);
    double* v = work_.col(pivot).data();
    std::swap(v[k], v[k + largest]);
    const Reflection h = make_reflection(v + k, work_.rows() - k);
    result_.r_transposed(pivot, k) = h.length;
    triangle_.col(k).head(k + 1) = result_.r_transposed.row(pivot).head(k + 1);
    result_.pivots.push_back(pivot);

    const Index rows = work_.rows() - top;
    parallel_chunks(
        work_.cols(), 64, product_of(12, rows, work_.cols()), [&](Index first, Index size) {
          const simd::Routines& fast = simd::active();
          for (Index j = first; j < first + size; ++j) {
            if (open_[j] == 0) continue;
            double* x = work_.col(j).data();
            std::swap(x[k], x[k + largest]);
            fast.add_scaled(v + top, -h.factor * fast.dot(v + top, x + top, rows), x + top, rows);
            result_.r_transposed(j, k) = std::exchange(x[k], 0.0);
            if (j < candidates_) update_remainder(j, std::sqrt(fast.dot(x + top, x + top, rows)));
          }
        });
  }

  // Noise must go at once: in the rows of smaller pivots it would pass for data.
  void update_remainder(Index j, double remainder) {
    const bool dropped = remainder < kSuspiciousDrop * remainder_[j];
    remainder_[j] = remainder;
    if (in_order() || rank() == most_rank_) return;
    if (remainder <= pivoting_.noise[j] ||
        (dropped && remainder <= noise_of(j, weights_on_pivots(j)))) {
      open_[j] = 0;
    }
  }

  const Pivoting& pivoting_;
  Index candidates_;
  Index most_rank_;
  Matrix work_;      // The remainders, zero in the rows that are finished.
  Matrix triangle_;  // R's pivot columns.
  std::vector<char> open_;
  Vector remainder_;
  RevealedRank result_;
};

}  // namespace

RevealedRank reveal_rank(const Matrix& a, const Pivoting& pivoting) {
  return PivotedQr(a, pivoting).run();
}

double rank_tolerance(Index rows, Index columns) {
  const auto damped = [](Index n) { return std::min(to_double(n), 32 * std::sqrt(to_double(n))); };
  return 4 * kEpsilon * damped(std::max({rows, columns, Index{8}}));
}

}  // namespace ridgecv
