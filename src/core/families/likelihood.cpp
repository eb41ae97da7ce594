#include "core/families/likelihood.h"

#include "core/progress.h"

namespace ridgecv {
namespace {

// Fold by fold, each pass would fetch every cache line several times.
Rows in_memory_order(Rows rows) {
  std::sort(rows.begin(), rows.end());
  return rows;
}

}  // namespace

Likelihood::Likelihood(const Trained& trained, Family family, Rows rows, bool must_store)
    : problem_(trained.model->problem()),
      family_(std::move(family)),
      coordinates_(trained, must_store),
      sample_(coordinates_.sample(family_, in_memory_order(std::move(rows)))),
      variances_(coordinates_.variances().replicate(family_.width(), 1)) {
  Vector own = Vector::Ones(coordinates_.size());
  own.head(coordinates_.free()).setZero();
  penalised_ = own.replicate(family_.width(), 1);
  affords_hessian_ = trained.route.method != Route::kIteration &&
                     (family_.width() == 1 || size() <= kMostJointHessianSize);
  Matrix eta = Matrix::Zero(sample_.y.size(), family_.width());
  if (coordinates_.intercepts() > 0) eta.rowwise() += family_.null_intercepts().transpose();
  if (sample_.offset.size() > 0) eta.colwise() += sample_.offset;
  Terms terms;
  family_.evaluate(eta, sample_.y.data(), terms);
  null_deviance_ = terms.deviance.head(sample_.size()).dot(sample_.shares.head(sample_.size()));
}

Vector Likelihood::null_model() const {
  Matrix z = Matrix::Zero(coordinates_.size(), family_.width());
  if (coordinates_.intercepts() > 0) z.row(0) = family_.null_intercepts();
  return Vector::Map(z.data(), z.size());
}

Matrix Likelihood::stacked(const std::vector<const Iterate*>& iterates) const {
  Matrix z(coordinates_.size(), family_.width() * size_of(iterates));
  for (Index k = 0; k < size_of(iterates); ++k)
    Vector::Map(z.data() + k * size(), size()) = iterates[k]->z;
  return z;
}

void Likelihood::evaluate(std::vector<Iterate>& iterates, const Iterate* anchor) const {
  struct Sums {
    double deviance = 0;
    double curvature = 0;
    double weakest = 0;
    double least = kInfinity;
    double first_moment = 0;
    double second_moment = 0;
    double drift = 0;
  };
  const Index width = family_.width();
  const Index count = size_of(iterates);
  std::vector<Sums> sums(count * Coordinates::kMostStripes);
  const simd::Routines& fast = simd::active();
  const auto add_block = [&](Index stripe, Index first, Matrix& eta) {
    const Index rows = std::min(eta.rows(), sample_.size() - first);
    Terms terms;
    Vector shares = sample_.shares.segment(first, eta.rows());
    for (Index k = 0; k < count; ++k) {
      Sums& own = sums[k * Coordinates::kMostStripes + stripe];
      auto columns = eta.middleCols(k * width, width);
      if (anchor != nullptr) {
        own.drift = std::max(own.drift, (columns - eta.rightCols(width)).cwiseAbs().maxCoeff());
      }
      const Index absent = iterates[k].absent - first;
      const bool lacks_one = absent >= 0 && absent < rows;
      if (lacks_one) shares[absent] = 0;
      family_.evaluate(columns, &sample_.y[first], terms);
      own.deviance += fast.dot(terms.deviance.data(), shares.data(), rows);
      own.curvature += fast.dot(terms.curvature.data(), shares.data(), rows);
      own.weakest += fast.dot(terms.least_curvature.data(), shares.data(), rows);
      own.least = std::min(own.least, terms.least_curvature.head(rows).minCoeff());
      if (width == 1) {
        double* fitted = columns.data();
        double* weighted = terms.curvature.data();
        if (sample_.offset.size() > 0) fast.add_scaled(&sample_.offset[first], -1, fitted, rows);
        fast.multiply_entries(weighted, fitted, 1, weighted, rows);
        own.first_moment += fast.dot(weighted, shares.data(), rows);
        fast.multiply_entries(weighted, fitted, 1, weighted, rows);
        own.second_moment += fast.dot(weighted, shares.data(), rows);
      }
      for (Index a = 0; a < width; ++a) {
        fast.multiply_entries(&terms.residual(0, a), shares.data(), 1, &columns(0, a), eta.rows());
      }
      if (lacks_one) shares[absent] = sample_.shares[first + absent];
    }
  };
  std::vector<const Iterate*> all;
  all.reserve(count + 1);
  for (const Iterate& iterate : iterates) all.push_back(&iterate);
  if (anchor != nullptr) all.push_back(anchor);
  const Matrix products = coordinates_.sweep(sample_, stacked(all), true, add_block);
  for (Index k = 0; k < count; ++k) {
    Iterate& at = iterates[k];
    at = {at.shift, std::move(at.z), at.absent};
    for (Index stripe = 0; stripe < Coordinates::kMostStripes; ++stripe) {
      const Sums& own = sums[k * Coordinates::kMostStripes + stripe];
      at.deviance += own.deviance;
      at.curvature += own.curvature;
      at.weakest_curvature += own.weakest;
      at.least_curvature = std::min(at.least_curvature, own.least);
      at.first_moment += own.first_moment;
      at.second_moment += own.second_moment;
      at.drift = std::max(at.drift, own.drift);
    }
    at.gradient = Vector::Map(products.data() + k * size(), size()) +
                  at.shift * penalised_.cwiseProduct(at.z);
  }
}

Matrix Likelihood::predict(const Sample& rows, const std::vector<const Iterate*>& iterates) const {
  Matrix all(rows.y.size(), family_.width() * size_of(iterates));
  coordinates_.sweep(rows, stacked(iterates), false, [&](Index, Index first, const Matrix& eta) {
    all.middleRows(first, eta.rows()) = eta;
  });
  return all;
}

Cholesky Likelihood::hessian(const Iterate& at) const {
  const Progress none(0);  // No one knows how many there will be.
  Terms terms;
  family_.evaluate(predict(sample_, {&at}), sample_.y.data(), terms);
  const Index side = coordinates_.size();
  Symmetric matrix(size());
  for (Index a = 0; a < family_.width(); ++a) {
    for (Index b = 0; b <= a; ++b) {
      Vector weights = sample_.shares.cwiseProduct(family_.second_derivatives(terms, a, b));
      if (at.absent >= 0) weights[at.absent] = 0;
      matrix.lower().block(a * side, b * side, side, side) =
          coordinates_.cross_products(sample_, weights);
    }
  }
  matrix.lower().diagonal() += at.shift * penalised_;
  matrix.mirror_diagonal_tiles();
  return Cholesky(std::move(matrix));
}

}  // namespace ridgecv
