#include "core/families/family.h"

#include <cmath>

namespace ridgecv {
namespace {

template <class Visit>
void for_each_class(const Outcome& outcome, int row, Visit visit) {
  const double y = outcome.y[row];
  if (outcome.kind == Outcome::kMultinomial) visit(static_cast<Index>(y));
  if (outcome.kind == Outcome::kPoisson && y > 0) visit(0);
  if (outcome.kind == Outcome::kBinomial && y < 1) visit(0);
  if (outcome.kind == Outcome::kBinomial && y > 0) visit(1);
}

// Helmert's: each class against those before it.
Matrix orthonormal_contrasts(Index classes) {
  Matrix contrasts = Matrix::Zero(classes - 1, classes);
  for (Index k = 1; k < classes; ++k) {
    contrasts.row(k - 1).head(k).setConstant(-1);
    contrasts(k - 1, k) = to_double(k);
  }
  return contrasts.rowwise().normalized();
}

}  // namespace

Family::Family(const Outcome& outcome, RowSpan rows, const Vector& weights)
    : outcome_(outcome), counts_(std::max<Index>(outcome.classes, 1), 0) {
  for (Index i = 0; i < rows.size; ++i) {
    for_each_class(outcome, rows[i], [&](Index k) { ++counts_[k]; });
  }
  for (Index k = 0; k < size_of(counts_); ++k) {
    positions_.push_back(counts_[k] > 0 ? size_of(seen_) : -1);
    if (counts_[k] > 0) seen_.push_back(k);
  }
  if (!has_fit()) return;
  if (outcome.kind == Outcome::kMultinomial) {
    contrasts_ = orthonormal_contrasts(size_of(seen_));
    to_classes_ = Panels(transposed(contrasts_));
    from_classes_ = Panels(contrasts_);
  }
  set_null_model(rows, weights / weights.sum());
}

void Family::set_null_model(RowSpan rows, const Vector& shares) {
  const auto gather = [&](const double* x) -> Vector {
    return Vector::NullaryExpr(rows.size, [&](Index i) { return x == nullptr ? 0 : x[rows[i]]; });
  };
  if (outcome_.kind == Outcome::kMultinomial) {
    Vector p = Vector::Zero(size_of(seen_));
    for (Index i = 0; i < rows.size; ++i) p[static_cast<Index>(code(rows[i]))] += shares[i];
    null_intercepts_ = product(contrasts_, Vector(p.array().log()));
    null_curvature_ = std::max(1 - p.squaredNorm(), kEpsilon) / to_double(width());
    return;
  }
  const Vector y = gather(outcome_.y);
  const Vector offset = gather(outcome_.offset);
  const double mean = shares.dot(y);
  const double top = offset.maxCoeff();
  const bool counts = outcome_.kind == Outcome::kPoisson;
  const double rest = counts ? shares.dot((offset.array() - top).exp().matrix())
                             : shares.dot((1 - y.array()).matrix());
  null_intercepts_.setConstant(1, std::log(mean / rest) - (counts ? top : shares.dot(offset)));
  null_curvature_ = counts ? mean : mean * rest;
}

bool Family::hinges_on(int row) const {
  bool alone = false;
  for_each_class(outcome_, row, [&](Index k) { alone = alone || counts_[k] == 1; });
  return alone;
}

double Family::code(int row) const {
  const double y = outcome_.y[row];
  return outcome_.kind == Outcome::kMultinomial ? to_double(positions_[static_cast<Index>(y)]) : y;
}

Matrix Family::contrasts() const {
  if (outcome_.kind != Outcome::kMultinomial) return contrasts_;
  return spread_rows(contrasts_.transpose(), seen_, outcome_.classes).transpose();
}

void Family::evaluate(const View& eta, const double* y, Terms& terms) const {
  const Index rows = eta.rows;
  const Index columns = contrasts_.cols();
  terms.mean.resize(rows, columns);
  terms.residual.resize(rows, width());
  for (Vector* own : {&terms.deviance, &terms.curvature, &terms.least_curvature}) own->resize(rows);
  simd::RowTerms to{rows,
                    columns,
                    y,
                    eta.data,
                    terms.mean.data(),
                    terms.residual.data(),
                    terms.deviance.data(),
                    terms.curvature.data(),
                    terms.least_curvature.data()};
  if (outcome_.kind == Outcome::kBinomial) simd::active().binomial_terms(to);
  if (outcome_.kind == Outcome::kPoisson) simd::active().poisson_terms(to);
  if (outcome_.kind != Outcome::kMultinomial) return;
  for (Matrix& own : terms.by_class) own.resize(rows, columns);
  assign_outer_product(terms.by_class[0], eta, to_classes_);
  to.eta = terms.by_class[0].data();
  to.residual = terms.by_class[1].data();
  simd::active().multinomial_terms(to);
  assign_outer_product(terms.residual, terms.by_class[1], from_classes_);
}

// A multinomial's is the covariance of two contrasts over the classes.
Vector Family::second_derivatives(const Terms& terms, Index a, Index b) const {
  if (outcome_.kind != Outcome::kMultinomial) return terms.curvature;
  const Vector mean_a = product(terms.mean, Vector(contrasts_.row(a)));
  const Vector mean_b = product(terms.mean, Vector(contrasts_.row(b)));
  Vector sum = Vector::Zero(terms.mean.rows());
  for (Index k = 0; k < contrasts_.cols(); ++k) {
    sum.array() += terms.mean.col(k).array() * (contrasts_(a, k) - mean_a.array()) *
                   (contrasts_(b, k) - mean_b.array());
  }
  return sum;
}

}  // namespace ridgecv
