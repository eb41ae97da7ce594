#include "core/families/held_out.h"

#include <cmath>

#include "core/parallel.h"
#include "core/progress.h"

namespace ridgecv {
namespace {

Score blank_score(const Family& family, const Rows& rows, Index fits, bool keep) {
  const Index height = keep ? size_of(rows) * family.outcome().columns() : 0;
  return {Vector(fits), Vector(fits), keep ? rows : Rows(), Matrix::Zero(height, keep ? fits : 0)};
}

// Takes in one fit's terms for the rows from `first` on.
void record(const Family& family, const Terms& terms, const Vector& shares, Index first, Index fit,
            Tally& tally, Matrix& predictions) {
  tally.add((shares.array() == 0).select(0, terms.deviance), shares, fit);
  const Index rows = predictions.rows() / family.outcome().columns();
  const Index count = std::min(shares.size(), rows - first);
  for (Index k = 0; rows > 0 && k < terms.mean.cols(); ++k) {
    const Index column = terms.mean.cols() == 1 ? 0 : family.seen()[k];
    predictions.col(fit).segment(column * rows + first, count) = terms.mean.col(k).head(count);
  }
}

// The routes' response is all 0, so it has no unit to convert.
void finish(const Likelihood& likelihood, Tally& tally, const Vector& shares, Score& score) {
  tally.add_weights(shares);
  tally.finish(likelihood.coordinates().model().problem().data, {}, score);
}

// Solves a small system for every row at once.
// Column a * width + b of `systems` holds entry (a, b).
void solve_by_rows(Matrix& systems, Matrix& x) {
  const Index width = x.cols();
  for (Index pivot = 0; pivot < width; ++pivot) {
    for (Index a = 0; a < width; ++a) {
      if (a == pivot) continue;
      const Vector ratio =
          systems.col(a * width + pivot).cwiseQuotient(systems.col(pivot * width + pivot));
      systems.middleCols(a * width, width) -=
          ratio.asDiagonal() * systems.middleCols(pivot * width, width);
      x.col(a) -= ratio.cwiseProduct(x.col(pivot));
    }
  }
  for (Index a = 0; a < width; ++a) x.col(a).array() /= systems.col(a * width + a).array();
}

// How one Newton step moves each row's linear predictors, once the row and its share s of the
// penalty are gone. With Q = x' H^-1 x and the row's curvature h, it solves (I - s Q h) step = s x'
// H^-1 g.
Matrix first_steps(const Likelihood& likelihood, const Hessian& hessian, const Terms& terms) {
  const Sample& sample = likelihood.sample();
  const Matrix& x = sample.stored;
  const Index width = likelihood.family().width();
  Matrix inverse = Matrix::Identity(likelihood.size(), likelihood.size());
  hessian.factor.solve(inverse);
  const Matrix pull = product(
      inverse, Vector(hessian.at.shift * hessian.at.z.cwiseProduct(likelihood.penalised())));
  Matrix steps = product(x, Matrix::Map(pull.data(), x.cols(), width));
  Matrix curvatures(x.rows(), width * width);
  for (Index k = 0; k < width * width; ++k) {
    curvatures.col(k) = likelihood.family().second_derivatives(terms, k / width, k % width);
  }
  Matrix systems = Matrix::Zero(x.rows(), width * width);
  for (Index a = 0; a < width; ++a) {
    systems.col(a * width + a).setOnes();
    for (Index b = 0; b < width; ++b) {
      const Matrix half = product(x, inverse.block(a * x.cols(), b * x.cols(), x.cols(), x.cols()));
      Vector q = Vector::Zero(x.rows());
      simd::active().add_row_dots(View(x).block(), half.data(), q.data());
      steps.col(a) += q.cwiseProduct(terms.residual.col(b));
      systems.middleCols(a * width, width) -=
          q.cwiseProduct(sample.shares).asDiagonal() * curvatures.middleCols(b * width, width);
    }
  }
  steps.array().colwise() *= sample.shares.array();
  solve_by_rows(systems, steps);
  return steps;
}

// A step of length t is off by about t^2. These are the rows to refit, so that what this could do
// to the deviance of the others is a small share of the whole.
Indices doubtful_rows(const Likelihood& likelihood, const Matrix& eta, const Matrix& steps,
                      const Vector& shares) {
  const auto deviances = [&](const Vector& lengths) -> Vector {
    Terms terms;
    likelihood.family().evaluate(Matrix(eta + lengths.asDiagonal() * steps),
                                 likelihood.sample().y.data(), terms);
    return (shares.array() == 0).select(0, shares.cwiseProduct(terms.deviance));
  };
  const Vector stepped = deviances(Vector::Ones(eta.rows()));
  const Vector further = deviances(1 + steps.rowwise().norm().array());
  const Vector doubts = (further - stepped).unaryExpr([](double x) {
    return std::isnan(x) ? kInfinity : std::abs(x);
  });
  Indices order = index_range(0, likelihood.sample().size());
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return doubts[a] < doubts[b]; });
  double allowed = kLeaveOneOutDoubt * deviances(Vector::Zero(eta.rows())).sum();
  auto first = order.begin();
  while (first != order.end() && (allowed -= doubts[*first]) >= 0) ++first;
  return {first, order.end()};
}

Matrix left_out_predictors(const Likelihood& likelihood, const Iterate& fit, const Vector& shares) {
  const Sample& sample = likelihood.sample();
  const Matrix eta = likelihood.predict(sample, {&fit});
  Terms terms;
  likelihood.family().evaluate(eta, sample.y.data(), terms);
  const Hessian hessian{fit, likelihood.hessian(fit)};
  Matrix steps = first_steps(likelihood, hessian, terms);
  const Indices doubtful = doubtful_rows(likelihood, eta, steps, shares);
  constexpr Index kBatch = 63;
  for (Index first = 0; first < size_of(doubtful); first += kBatch) {
    std::vector<Iterate> refits;
    for (Index k = first; k < std::min(first + kBatch, size_of(doubtful)); ++k) {
      refits.push_back({fit.shift * (1 - sample.shares[doubtful[k]]), fit.z, doubtful[k]});
    }
    Newton newton(likelihood, kRefitError, &hessian);
    for (Iterate& own : refits) newton.add(own);
    newton.minimise();
    for (const Iterate& own : refits) {
      const Matrix change = own.z - fit.z;
      steps.row(own.absent) = product(sample.stored.row(own.absent),
                                      Matrix::Map(change.data(), sample.stored.cols(), eta.cols()));
    }
  }
  return eta + steps;
}

}  // namespace

Score score_fits(const Likelihood& likelihood, const std::vector<const Iterate*>& fits, Rows rows,
                 bool keep) {
  const Family& family = likelihood.family();
  Score score = blank_score(family, rows, size_of(fits), keep);
  const Sample sample = likelihood.coordinates().sample(family, std::move(rows));
  std::vector<Tally> tallies(Coordinates::kMostStripes, Tally(size_of(fits), true));
  for (Index done = 0; done < size_of(fits); done += likelihood.batch()) {
    const Index count = std::min(likelihood.batch(), size_of(fits) - done);
    const auto add_block = [&](Index stripe, Index first, const Matrix& eta) {
      const Vector shares = sample.shares.segment(first, eta.rows());
      Terms terms;
      for (Index k = 0; k < count; ++k) {
        family.evaluate(eta.middleCols(k * family.width(), family.width()), &sample.y[first],
                        terms);
        record(family, terms, shares, first, done + k, tallies[stripe], score.predictions);
      }
    };
    likelihood.coordinates().sweep(sample, likelihood.stacked({&fits[done], &fits[done] + count}),
                                   false, add_block);
  }
  for (Index stripe = 1; stripe < size_of(tallies); ++stripe) tallies[0].add(tallies[stripe]);
  finish(likelihood, tallies[0], sample.shares, score);
  return score;
}

Score score_left_out(const Likelihood& likelihood, const std::vector<const Iterate*>& fits,
                     bool keep) {
  const Family& family = likelihood.family();
  const Sample& sample = likelihood.sample();
  Score score = blank_score(family, sample.rows, size_of(fits), keep);
  Vector shares = sample.shares;
  for (Index i = 0; i < sample.size(); ++i) shares[i] *= family.hinges_on(sample.rows[i]) ? 0 : 1;
  shares /= shares.sum();
  Tally tally(size_of(fits), true);
  Progress progress(0.9);
  parallel_for(size_of(fits), kInfinity, [&](Index k) {
    const Progress own(progress, 1 / to_double(fits.size()));
    Terms terms;
    family.evaluate(left_out_predictors(likelihood, *fits[k], shares), sample.y.data(), terms);
    record(family, terms, shares, 0, k, tally, score.predictions);
  });
  finish(likelihood, tally, shares, score);
  return score;
}

}  // namespace ridgecv
