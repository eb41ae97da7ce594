#include "core/bounds/bounded_newton.h"

#include <cmath>

#include "core/families/newton.h"
#include "core/parallel.h"
#include "core/progress.h"

namespace ridgecv {
namespace {

// A point, and what the rows say there. The slopes are kept apart from the coordinates, in which a
// bound would be rounded.
struct Position {
  double level;  // The prediction at the centre.
  Vector slopes;
  Vector eta{};
  Terms terms{};
  double penalty = 0;
  double objective = 0;
};

class ProximalNewton {
 public:
  ProximalNewton(const Likelihood& likelihood, double shift)
      : likelihood_(likelihood),
        coordinates_(likelihood.coordinates()),
        model_(coordinates_.model()),
        problem_(model_.problem()),
        sample_(likelihood.sample()),
        shift_(shift) {}

  Position start(const Vector& z, const Vector& neighbour) const {
    const auto units = problem_.data.units.head(problem_.data.predictors);
    const Vector lower = problem_.box.lower.cwiseQuotient(units);
    const Vector upper = problem_.box.upper.cwiseQuotient(units);
    Vector slopes = coordinates_.slopes(z);
    const Vector nearby = coordinates_.slopes(neighbour);
    for (Index j = 0; j < slopes.size(); ++j) {
      if (model_.scaling().divisor[j] == 0) slopes[j] = 0;
      slopes[j] = std::clamp(slopes[j], lower[j], upper[j]);
      for (const double bound : {lower[j], upper[j]}) {
        if (std::abs(nearby[j] - bound) <= 2 * kEpsilon * std::abs(nearby[j])) slopes[j] = bound;
      }
    }
    return evaluated({problem_.intercept ? z[0] : 0, std::move(slopes)});
  }

  void minimise(Position at, Iterate& result) const {
    for (int step = 0; step < kMostHessians && at.objective < kInfinity; ++step) {
      checkpoint();
      Position next = evaluated(newton_point(at));
      const double drift = (next.eta - at.eta).head(sample_.size()).lpNorm<Eigen::Infinity>();
      if (drift * std::max(drift, relative_change(at, next)) <= kProximalError) {
        result.z = coordinates_.of_slopes(next.level, next.slopes);
        result.curvature = next.terms.curvature.dot(sample_.shares);
        return;
      }
      // Rows' curvatures change by at most exp(drift), so a short step is sure to gain.
      for (double left = drift; left > kSureDrift && !(next.objective < at.objective); left /= 2) {
        if (left == kInfinity) throw Unsettled(lambda());
        next = evaluated({(at.level + next.level) / 2, (at.slopes + next.slopes) / 2});
      }
      if (step > kOrdinarySteps && drift > kSureDrift && runs_away(at, next)) throw Separated();
      at = std::move(next);
    }
    throw Unsettled(lambda());
  }

  double df(const Position& at) const {
    double found = 0;
    on_working_model(at, Requirements::kDf,
                     [&](const Model& model, const Targets& one) { found = model.df_of(one)[0]; });
    return found;
  }

 private:
  double lambda() const { return problem_.penalty(shift_); }

  Position evaluated(Position at) const {
    const Iterate iterate{shift_, coordinates_.of_slopes(at.level, at.slopes)};
    at.eta = likelihood_.predict(sample_, {&iterate});
    likelihood_.family().evaluate(at.eta, sample_.y.data(), at.terms);
    const Index rows = sample_.size();
    at.penalty = shift_ * iterate.z.cwiseAbs2().dot(likelihood_.penalised());
    at.objective = at.terms.deviance.head(rows).dot(sample_.shares.head(rows)) + at.penalty;
    return at;
  }

  double relative_change(const Position& from, const Position& to) const {
    const auto size = [&](const Vector& x) {
      return x.cwiseProduct(model_.scaling().spread).norm();
    };
    const double change = size(to.slopes - from.slopes);
    return change > 0 ? change / std::max(size(to.slopes), change) : 0;
  }

  // Long steps that cost no penalty, with some rows fitted perfectly.
  bool runs_away(const Position& from, const Position& to) const {
    const bool unpenalised = shift_ == 0 || !model_.scaling().free.empty();
    return unpenalised && to.penalty <= from.penalty &&
           to.terms.curvature.head(sample_.size()).minCoeff() <
               kSeparatedCurvature * likelihood_.family().null_curvature();
  }

  Position newton_point(const Position& at) const {
    Position next{0, {}};
    on_working_model(at, Requirements::kSolutions, [&](const Model& model, const Targets& one) {
      const Coefficients found = model.coefficients(one);
      const Index d = found.values.rows();
      const Vector gap = model_.scaling().centre.minus(model.scaling().centre).head(d);
      const double low = gap.dot(found.values.col(0)) +
                         model.scaling().centre.low.head(d).dot(found.values.col(0));
      next = {found.at_centre[0] + low, found.values};
    });
    return next;
  }

  // The weighted least squares whose objective agrees with this one to second order.
  void on_working_model(const Position& at, Requirements::Output output,
                        const std::function<void(const Model&, const Targets&)>& use) const {
    const Progress none(0);  // No one knows how many there will be.
    Vector weights = Vector::Zero(problem_.data.rows);
    Vector y = Vector::Zero(problem_.data.rows);
    for (Index i = 0; i < sample_.size(); ++i) {
      const double residual = at.terms.residual(i, 0);
      const double curvature = std::max(
          {at.terms.curvature[i], std::abs(residual) / kMostWorkingResidual, kLeastSafeValue});
      weights[sample_.rows[i]] += curvature * sample_.shares[i];
      y[sample_.rows[i]] =
          at.eta[i] - (sample_.offset.size() > 0 ? sample_.offset[i] : 0) - residual / curvature;
    }
    const double total = weights.sum();
    weights *= to_double(sample_.size()) / total;

    Specification working{
        problem_.data, problem_, {problem_.data.units, {}, {}, {}, {}}, {}, {}, {}};
    working.data.weights = weights.data();
    working.data.columns.back() = {y.data()};
    working.objective.fixed_scaling = &model_.scaling();
    working.objective.floor.least /= total;
    working.objective.box.guess = at.slopes;
    working.limits.has_memory = [](double /*bytes*/) { return true; };  // As the training set had.
    if (!likelihood_.affords_hessian()) working.limits.least_iterated_size = 0;
    const Grid grid{Vector::Constant(1, lambda() / total)};
    Requirements needs = Requirements::at(grid, output);
    needs.exact_df = likelihood_.affords_hessian();
    needs.refinable_condition = kRefinableCondition;
    try {
      Planner(std::move(working), nullptr, needs).on_all_rows([&](const Trained& trained) {
        trained.model->floor().require(grid);
        use(*trained.model, all_targets(grid, 1));
      });
    } catch (const Unsettled&) {
      throw Unsettled(lambda());  // Its own penalty is in the working weights' units.
    }
  }

  const Likelihood& likelihood_;
  const Coordinates& coordinates_;
  const Model& model_;
  const Problem& problem_;
  const Sample& sample_;
  double shift_;
};

}  // namespace

void minimise_within_bounds(const Likelihood& likelihood, Iterate& at, const Vector& neighbour) {
  const ProximalNewton newton(likelihood, at.shift);
  Position first = newton.start(at.z, neighbour);
  if (!(first.objective < kInfinity)) first = newton.start(neighbour, neighbour);
  newton.minimise(std::move(first), at);
}

double df_within_bounds(const Likelihood& likelihood, const Iterate& at) {
  const ProximalNewton newton(likelihood, at.shift);
  return newton.df(newton.start(at.z, at.z));
}

}  // namespace ridgecv
