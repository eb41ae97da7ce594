#include "core/families/grouped_deviance.h"

#include "core/data/combination.h"
#include "core/families/whole_path.h"
#include "core/parallel.h"

namespace ridgecv {
namespace {

// For each group, the sum of u times that group's part of the linear predictors, over these rows.
Vector group_dots(const Model& model, const Groups& groups, const Matrix& slopes, RowSpan rows,
                  const Matrix& u) {
  const Data& data = model.problem().data;
  const Index height = rows_per_block(groups.count);
  Vector dots = Vector::Zero(groups.count);
  for (Index a = 0; a < slopes.cols(); ++a) {
    Matrix apart = Matrix::Zero(data.predictors, groups.count);
    for (const Index j : model.scaling().penalised) apart(j, groups.of_column[j]) = slopes(j, a);
    const Combination parts(data, model.scaling().centre, apart);
    for (Index first = 0; first < rows.size; first += height) {
      const RowSpan block = rows.slice(first, height);
      dots += product(transposed(parts(block)), u.block(first, a, block.size, 1));
    }
  }
  return dots;
}

// Each row's second derivatives, times how `change` moves its linear predictors.
Matrix residual_changes(const Likelihood& likelihood, const Iterate& fit, const Matrix& change) {
  const Family& family = likelihood.family();
  const Sample& sample = likelihood.sample();
  const Iterate changed{0, fit.z + change};
  const Matrix eta = likelihood.predict(sample, {&fit, &changed});
  const Matrix moves = eta.rightCols(family.width()) - eta.leftCols(family.width());
  Terms terms;
  family.evaluate(eta.leftCols(family.width()), sample.y.data(), terms);
  Matrix found = Matrix::Zero(moves.rows(), moves.cols());
  for (Index a = 0; a < family.width(); ++a) {
    for (Index b = 0; b < family.width(); ++b) {
      found.col(a) += family.second_derivatives(terms, a, b).cwiseProduct(moves.col(b));
    }
  }
  return found;
}

// By implicit differentiation. Let v be the inverse Hessian times the held-out gradient. The
// penalty times v is X'u, where u has the held-out residuals, and minus what v does to the training
// ones. That holds outside the span of the training rows too, where the coordinates do not reach.
SlopedErrors sloped_deviance(const Trained& trained, const Outcome& outcome, const Groups& groups) {
  const Model& model = *trained.model;
  const Rows rows = trained.training_rows();
  const Family family(outcome, rows, model.problem().data.weights_of(rows));
  const Likelihood likelihood(trained, family, rows, false);
  const Coordinates& coordinates = likelihood.coordinates();
  Path path(likelihood);
  const Iterate& fit = *path.at(Vector::Ones(1))[0];
  const Matrix z = Matrix::Map(fit.z.data(), coordinates.size(), family.width());

  const Sample test = coordinates.sample(family, trained.test_rows());
  Terms terms;
  family.evaluate(likelihood.predict(test, {&fit}), test.y.data(), terms);
  const Matrix held_out = test.shares.asDiagonal() * terms.residual;
  const Matrix gradient = coordinates.sweep(test, z, true, [&](Index, Index first, Matrix& eta) {
    eta = held_out.middleRows(first, eta.rows());
  });
  const Matrix v = likelihood.hessian(fit).solved(Vector::Map(gradient.data(), gradient.size()));
  const Matrix training =
      likelihood.sample().shares.asDiagonal() * residual_changes(likelihood, fit, v);

  const Matrix slopes = coordinates.coefficients(z).values;
  const double deviance = (test.shares.array() == 0).select(0, terms.deviance).dot(test.shares);
  return {Vector::Constant(1, deviance),
          2 * (group_dots(model, groups, slopes, likelihood.sample().rows, training) -
               group_dots(model, groups, slopes, test.rows, held_out))};
}

// Each column's share of df. On the penalised columns the coordinates are orthonormal.
Vector column_df(const Model& model, const Likelihood& likelihood, const Iterate& fit) {
  const Coordinates& coordinates = likelihood.coordinates();
  const Index size = coordinates.size();
  const Index count = size - coordinates.free();
  const Matrix inverse = likelihood.hessian(fit).inverse();
  Matrix kept = Matrix::Zero(count, count);
  for (Index first = coordinates.free(); first < inverse.rows(); first += size) {
    kept += Matrix::Identity(count, count) - fit.shift * inverse.block(first, first, count, count);
  }
  const Matrix axes =
      model.scaling().divisor.asDiagonal() *
      coordinates.coefficients(Matrix::Identity(size, size).rightCols(count)).values;
  return product(axes, kept).cwiseProduct(axes).rowwise().sum();
}

Specification with_summaries(const Planner& planner) {
  Specification model = planner.specification();
  model.known = planner.summaries();
  return model;
}

class GroupedDeviance : public GroupedError {
 public:
  GroupedDeviance(const Planner& planner, const Outcome& outcome, const Validation& validation,
                  const Groups& groups, Vector shares)
      : outcome_(outcome),
        layouts_(validation.layouts),
        groups_(groups),
        shares_(std::move(shares)),
        given_(planner.specification().objective.penalty_factor),
        whole_(with_summaries(planner), outcome, layouts_[0], {PenaltyRequest::kLambda, one_, true},
               false) {
    whole_.planner().on_all_rows([&](const Trained& trained) {
      const Scaling& scaling = trained.model->scaling();
      const Vector variances =
          (scaling.divisor.array() > 0).select(scaling.spread.cwiseQuotient(scaling.divisor), 0);
      traces_ = trained.model->problem().penalty(whole_.family().null_curvature()) *
                groups.sums(variances.cwiseAbs2()).cwiseMax(kLeastSquarable);
    });
  }

  Descent descent() const override {
    return {traces_, kLeastPenaltyShare, kGroupDevianceTolerance};
  }
  double df_per_column() const override { return to_double(whole_.family().width()); }

  Evaluation at(const Vector& lambda) override {
    whole_.set_penalty_factor(groups_.scaled_factors(given_, lambda));
    std::vector<SlopedErrors> parts(shares_.size(),
                                    {Vector::Zero(1), Matrix::Zero(groups_.count, 1)});
    Index first = 0;
    for (const SharedLayout& layout : layouts_) {
      whole_.on_splits(layout, one_, [&](Index s, const Trained& trained) {
        if (shares_[first + s] > 0) parts[first + s] = sloped_deviance(trained, outcome_, groups_);
      });
      first += size_of(layout->splits);
    }
    return SlopedErrors::weighted_sum(parts, shares_).mean_log();
  }

  Vector df(const Vector& lambda) override {
    whole_.set_penalty_factor(groups_.scaled_factors(given_, lambda));
    Vector found;
    whole_.on_all_rows(one_, [&](const Trained& trained, Path& path) {
      found = groups_.sums(column_df(*trained.model, path.likelihood(), *path.at(one_)[0]));
    });
    return found;
  }

  // Each group gets an equal part of the signal, however many columns it has.
  Vector guess(double shared) override { return traces_ * (shared / traces_.mean()); }

 private:
  const Vector one_ = Vector::Ones(1);
  const Outcome& outcome_;
  const std::vector<SharedLayout>& layouts_;
  const Groups& groups_;
  Vector shares_;
  Vector given_;
  WholePath whole_;
  Vector traces_;
};

}  // namespace

std::unique_ptr<GroupedError> grouped_deviance(const Planner& planner, const Outcome& outcome,
                                               const Validation& validation, const Groups& groups,
                                               const Vector& shares) {
  return std::make_unique<GroupedDeviance>(planner, outcome, validation, groups, shares);
}

}  // namespace ridgecv
