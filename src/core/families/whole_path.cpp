#include "core/families/whole_path.h"

#include <cmath>
#include <utility>

namespace ridgecv {
namespace {

Family family_of_all(const Data& data, const Outcome& outcome) {
  const Rows rows = data.present_rows();
  Family family(outcome, rows, data.weights_of(rows));
  if (!family.has_fit()) throw Separated();
  return family;
}

Specification with_response(Specification model, const Vector& y) {
  model.data.columns.back() = {y.data()};
  return model;
}

Requirements needs_of_components(PenaltyRequest request, const Family& family, bool leverages) {
  request.values /= family.null_curvature();
  Requirements needs = request.needs();
  needs.output = Requirements::kWholePath;
  needs.linear_predictors = family.width();
  needs.leverages = leverages;
  needs.exact_df = needs.exact_df || leverages;
  return needs;
}

// Least squares weighs each row by 1, and not by its curvature, so its penalties are in other
// units.
template <class Job>
void in_own_units(double curvature, Job job) {
  try {
    job();
  } catch (BelowFloor& floor) {
    floor.least *= curvature;
    throw;
  }
}

// Newton's method refines as it goes, but only against the rows that the coordinates give it.
bool is_dual(const Trained& trained) {
  return trained.route.basis == Route::kKernelMatrix || trained.route_name == "dual";
}

}  // namespace

WholePath::WholePath(Specification model, const Outcome& outcome, SharedLayout layout,
                     const PenaltyRequest& request, bool for_leave_one_out)
    : zeros_(Vector::Zero(model.data.rows)),
      family_(family_of_all(model.data, outcome)),
      stores_(for_leave_one_out),
      planner_(with_response(std::move(model), zeros_), std::move(layout),
               needs_of_components(request, family_, for_leave_one_out)) {}

void WholePath::set_penalty_factor(const Vector& factors) {
  model_ = nullptr;
  path_ = nullptr;
  likelihood_ = nullptr;
  planner_.set_penalty_factor(factors);
}

void WholePath::require(const Trained& trained, const Vector& lambda) const {
  const Model& model = *trained.model;
  const PenaltyFloor floor =
      model.floor().with({is_dual(trained) ? model.trusted_from() : 0, false});
  floor.require(Grid{lambda / family_.null_curvature()});
}

void WholePath::on_all_rows(const Vector& lambda,
                            const std::function<void(const Trained&, Path&)>& use) {
  in_own_units(family_.null_curvature(), [&] {
    planner_.on_all_rows([&](const Trained& trained) {
      require(trained, lambda);
      if (std::exchange(model_, nullptr) != trained.model.get()) {
        likelihood_ =
            std::make_unique<Likelihood>(trained, family_, trained.training_rows(), stores_);
        path_ = std::make_unique<Path>(*likelihood_);
      }
      use(trained, *path_);
      model_ = trained.model.get();  // The planner keeps a model that has answered.
    });
  });
}

void WholePath::on_splits(const SharedLayout& layout, const Vector& lambda,
                          const std::function<void(Index, const Trained&)>& use) {
  in_own_units(family_.null_curvature(), [&] {
    planner_.on_splits(layout, {lambda / family_.null_curvature()},
                       [&](Index s, const Trained& trained) {
                         require(trained, lambda);
                         use(s, trained);
                       });
  });
}

PenaltyRange WholePath::range() {
  PenaltyRange range{};
  planner_.on_all_rows([&](const Trained& trained) {
    range = penalty_range(*trained.model);
    if (trained.route.method == Route::kIteration) {
      range.exact_from *= kDearerIteration;
    } else if (!is_dual(trained)) {
      range.exact_from = kFoldMargin * trained.model->floor().least;
    }
  });
  const double curvature = family_.null_curvature();
  const double end =
      curvature * std::max({range.lowest, range.exact_from, range.highest * kEpsilon});
  return {curvature * range.highest * to_double(family_.width()), end, end, end};
}

// For a quantity that falls with the penalty: by decades, and then by regula falsi in the
// logarithms (the Illinois method).
double WholePath::penalty_where(double goal,
                                const std::function<double(Path&, const Iterate&)>& quantity) {
  const auto excess = [&](double log_lambda) {
    const Vector lambda = Vector::Constant(1, std::exp(log_lambda));
    double value = 0;
    on_all_rows(lambda,
                [&](const Trained&, Path& path) { value = quantity(path, *path.at(lambda)[0]); });
    return std::log(std::max(value, kLeastPenalty) / goal);
  };
  const PenaltyRange known = range();
  double ends[2] = {std::log(known.highest), std::log(known.highest)};
  double values[2] = {excess(ends[0]), 0};
  const double stride = std::copysign(std::log(10), values[0]);
  while ((values[1] = excess(ends[1] += stride)) * stride > 0) {
    if (ends[1] < std::log(known.lowest) - kLongestTail * std::log(10)) return 0;
    ends[0] = ends[1];
    values[0] = values[1];
  }
  while (std::abs(values[1]) > kNewtonError / 10 && std::abs(ends[1] - ends[0]) > kNewtonError) {
    const double next = (ends[0] * values[1] - ends[1] * values[0]) / (values[1] - values[0]);
    const double value = excess(next);
    if (value * values[1] < 0) ends[0] = ends[1];
    values[0] = value * values[1] < 0 ? values[1] : values[0] / 2;
    ends[1] = next;
    values[1] = value;
  }
  return std::exp(ends[1]);
}

Vector WholePath::penalties(const PenaltyRequest& request) {
  if (request.kind == PenaltyRequest::kMaxSquaredNorm) {
    return request.values.unaryExpr([&](double bound) {
      return penalty_where(bound, [](Path& path, const Iterate& at) {
        return path.likelihood().shift(1) * at.z.cwiseAbs2().dot(path.likelihood().penalised());
      });
    });
  }
  if (request.kind == PenaltyRequest::kSearch) {
    const PenaltyRange all = range();
    return Vector::LinSpaced(kGridSize, std::log(all.highest), std::log(all.lowest)).array().exp();
  }
  if (request.kind != PenaltyRequest::kDf) return request.values;
  Index least = 0;
  Index most = 0;
  planner_.on_all_rows([&](const Trained& trained) {
    least = trained.model->free_rank() * family_.width();
    most = trained.model->rank() * family_.width();
  });
  return request.values.unaryExpr([&](double df) {
    if (df == to_double(most)) return 0.0;
    if (df <= to_double(least) || df > to_double(most)) throw DfOutOfRange(df, least, most);
    return penalty_where(df, [](Path& path, const Iterate& at) { return path.df(at); });
  });
}

Fit WholePath::fit(const Vector& lambda) {
  const Matrix contrasts = family_.contrasts();
  Fit result;
  result.lambda = lambda.replicate(contrasts.cols(), 1);
  on_all_rows(lambda, [&](const Trained& trained, Path& path) {
    const std::vector<const Iterate*> fits = path.at(lambda);
    const Coordinates& coordinates = path.likelihood().coordinates();
    Matrix z(coordinates.size(), result.lambda.size());
    Vector df(lambda.size());
    for (Index l = 0; l < lambda.size(); ++l) {
      const Matrix own =
          product(Matrix::Map(fits[l]->z.data(), z.rows(), contrasts.rows()), contrasts);
      for (Index k = 0; k < own.cols(); ++k) z.col(k * lambda.size() + l) = own.col(k);
      df[l] = path.df(*fits[l]);
    }
    result.df = df.replicate(contrasts.cols(), 1);
    result.coefficients = coordinates.coefficients(z);
    // At a penalty of 0 a kernel's dual weights come from the slopes alone, as they must here.
    describe_fit(trained, planner_.specification().kernel.has_value(), Targets(z.cols(), {0, 0}),
                 result);
  });
  result.df_estimated = !likelihood_->affords_hessian();
  return result;
}

}  // namespace ridgecv
