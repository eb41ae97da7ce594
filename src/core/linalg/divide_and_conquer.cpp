// The eigenvalues and vectors of a tridiagonal matrix, by divide and conquer (Cuppen, 1981). Nearly
// all of its work is matrix products, and repeated eigenvalues, as factors give, make it faster.
#include <cmath>
#include <stdexcept>

#include "core/linalg/product.h"
#include "core/linalg/tridiagonal.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

struct Decomposition {
  Vector values;
  Matrix vectors;  // All of their rows, or only the first and the last.
};

// The eigenvalues of diag(poles) + z z' are the roots of 1 + sum(z^2 / (poles - x)). The poles
// rise.
class SecularEquation {
 public:
  SecularEquation(Vector poles, Vector z) : poles_(std::move(poles)), z_(std::move(z)) {}

  Decomposition solve() const {
    const Index n = z_.size();
    Decomposition found{Vector(n), Matrix(n, n)};
    Matrix& gaps = found.vectors;
    parallel_chunks(n, 16, product_of(200, n, n), [&](Index first, Index count) {
      for (Index k = first; k < first + count; ++k) found.values[k] = root(k, gaps.col(k));
    });
    // The z of which these roots are exact makes the vectors orthogonal (Gu and Eisenstat, 1995).
    Vector squares = gaps.diagonal();
    Vector between(n);
    for (Index k = 0; k < n; ++k) {
      between = poles_.array() - poles_[k];
      between[k] = gaps(k, k);
      squares.array() *= gaps.col(k).array() / between.array();
    }
    const Vector z = squares.cwiseAbs().cwiseSqrt().cwiseProduct(z_.cwiseSign());
    for (Index k = 0; k < n; ++k) {
      gaps.col(k) = z.cwiseQuotient(gaps.col(k));
      gaps.col(k) *= 1 / gaps.col(k).norm();
    }
    return found;
  }

 private:
  // The root above pole k. It is measured from the nearer pole, which gives each of the `gaps`,
  // poles - root, all of its digits.
  double root(Index k, Eigen::Ref<Vector> gaps) const {
    constexpr int kMostRootSteps = 200;  // Four are usual.
    const Index above = z_.size() - k - 1;
    double low = 0;
    double high = above > 0 ? poles_[k + 1] - poles_[k] : 2 * z_.squaredNorm();
    double origin = poles_[k];
    double x = high / 2;
    Vector ratios(z_.size());
    for (int step = 0; step < kMostRootSteps; ++step) {
      gaps = (poles_.array() - origin) - x;
      ratios = z_.cwiseQuotient(gaps);
      const double left = ratios.head(k + 1).dot(z_.head(k + 1));
      const double right = ratios.tail(above).dot(z_.tail(above));
      const Side below{gaps[k], ratios.head(k + 1).squaredNorm()};
      const Side beyond{above > 0 ? gaps[k + 1] : 0, ratios.tail(above).squaredNorm()};
      const double value = 1 + left + right;
      const double noise = 8 * (1 + right - left) + std::abs(x) * (below.slope + beyond.slope);
      if (std::abs(value) <= kEpsilon * noise) break;
      (value < 0 ? low : high) = x;
      if (step == 0 && value < 0 && above > 0) {
        std::tie(origin, x, low, high) = std::tuple(poles_[k + 1], -x, -x, 0.0);
      }
      const double next = x + rational_step(value, below, beyond);
      x = next > low && next < high ? next : (low + high) / 2;
    }
    return poles_[k] - gaps[k];
  }

  // The terms on one side of a root: the gap to their nearest pole, and their derivative.
  struct Side {
    double gap;
    double slope;
  };

  // To the root of a model with one pole on each side: the "middle way" of Li (1994).
  static double rational_step(double value, Side below, Side beyond) {
    const double c = value - below.gap * below.slope - beyond.gap * beyond.slope;
    if (beyond.gap == 0) return below.gap * value / c;
    const double both = below.gap * beyond.gap;
    const double a = (below.gap + beyond.gap) * value - both * (below.slope + beyond.slope);
    const double root = std::sqrt(std::abs(a * a - 4 * both * value * c));
    return a <= 0 ? (a - root) / (2 * c) : 2 * both * value / (a + root);
  }

  Vector poles_;
  Vector z_;
};

Indices rising_order(const Vector& values) {
  Indices order = index_range(0, values.size());
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return values[a] < values[b]; });
  return order;
}

// Returns, by rising value, the pairs that z z' changes. Of two with nearly equal values, one is
// rotated out of its way. The whole matrix has a size near 1.
Indices deflate(Decomposition& both, Vector& z) {
  Vector& d = both.values;
  const double length = z.norm();
  const double noise =
      4 * kEpsilon * std::max({d.cwiseAbs().maxCoeff(), length * length, kEpsilon});
  Indices changed;
  for (const Index i : rising_order(d)) {
    if (length * std::abs(z[i]) <= noise) continue;
    if (!changed.empty()) {
      const Index j = changed.back();
      const double joint = std::sqrt(z[i] * z[i] + z[j] * z[j]);
      const double c = z[i] / joint;
      const double s = z[j] / joint;
      if (std::abs((d[i] - d[j]) * c * s) <= noise) {
        const Vector old = both.vectors.col(j);
        both.vectors.col(j) = c * old - s * both.vectors.col(i);
        both.vectors.col(i) = s * old + c * both.vectors.col(i);
        std::tie(d[j], d[i]) = std::pair(c * c * d[j] + s * s * d[i], s * s * d[j] + c * c * d[i]);
        z[i] = joint;
        changed.pop_back();
      }
    }
    changed.push_back(i);
  }
  return changed;
}

// Mixes the `changed` columns of these rows. Half of them are zero here, and cost nothing.
void mix_columns(Output rows, const Indices& changed, const Matrix& mixture) {
  Indices used;
  Matrix before(rows.rows(), size_of(changed));
  for (Index k = 0; k < size_of(changed); ++k) {
    if (rows.col(changed[k]).isZero(0)) continue;
    before.col(size_of(used)) = rows.col(changed[k]);
    used.push_back(k);
  }
  const Matrix after = product(before.leftCols(size_of(used)), select_rows(mixture, used));
  for (Index k = 0; k < size_of(changed); ++k) rows.col(changed[k]) = after.col(k);
}

// Of the rows from `first` on, less their coupling to the others, which the caller adds back.
Decomposition decompose(const Tridiagonal& t, Index first, Index size, bool all_rows) {
  if (size == 1) {
    const double next = first + 1 < t.size() ? t.off_diagonal[first + 1] : 0;
    const double value = t.diagonal[first] - std::abs(t.off_diagonal[first]) - std::abs(next);
    return {Vector::Constant(1, value), Matrix::Ones(1, 1)};
  }
  const Index half = size / 2;
  const Decomposition top = decompose(t, first, half, all_rows);
  const Decomposition bottom = decompose(t, first + half, size - half, all_rows);
  const double coupling = t.off_diagonal[first + half];
  Vector z(size);
  z << top.vectors.bottomRows(1).transpose(),
      std::copysign(1, coupling) * bottom.vectors.row(0).transpose();
  z *= std::sqrt(std::abs(coupling));

  const Index upper = all_rows ? half : 1;
  const Index lower = all_rows ? size - half : 1;
  Decomposition both{Vector(size), Matrix::Zero(upper + lower, size)};
  both.values << top.values, bottom.values;
  both.vectors.topLeftCorner(upper, half) = top.vectors.topRows(upper);
  both.vectors.bottomRightCorner(lower, size - half) = bottom.vectors.bottomRows(lower);
  const Indices changed = deflate(both, z);
  const Decomposition mixture =
      SecularEquation(select_rows(both.values, changed), select_rows(z, changed)).solve();
  for (Index k = 0; k < size_of(changed); ++k) both.values[changed[k]] = mixture.values[k];
  mix_columns(both.vectors.topRows(upper), changed, mixture.vectors);
  mix_columns(both.vectors.bottomRows(lower), changed, mixture.vectors);
  return both;
}

}  // namespace

Vector Tridiagonal::eigenvalues(Matrix* vectors) const {
  if (size() == 0) {
    if (vectors != nullptr) vectors->resize(0, 0);
    return {};
  }
  const double largest = diagonal.cwiseAbs().sum() + off_diagonal.cwiseAbs().sum();
  if (!std::isfinite(largest)) throw std::runtime_error("The eigendecomposition did not converge.");
  const double unit = largest > 0 ? std::ldexp(1.0, std::ilogb(largest)) : 1;
  const Decomposition all =
      decompose({diagonal / unit, off_diagonal / unit}, 0, size(), vectors != nullptr);
  const Indices order = rising_order(all.values);
  if (vectors != nullptr) *vectors = select_columns(all.vectors, order);
  return unit * select_rows(all.values, order);
}

}  // namespace ridgecv
