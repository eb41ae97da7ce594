#include "core/bounds/faces.h"

#include <cmath>

#include "core/data/combination.h"
#include "core/progress.h"

namespace ridgecv {
namespace {

Data with_one_response(Data data, Index response) {
  const Index d = data.predictors;
  data.columns[d] = data.columns[d + response];
  data.columns.resize(d + 1);
  data.units.conservativeResize(d + 1);
  data.units[d] = 1;
  return data;
}

// The response's own entries are left for each face to set.
std::shared_ptr<Moments> predictors_part(const Moments& all, Index d) {
  Marginals marginals(all.count, all.weight, d + 1);
  marginals.mean.high.head(d) = all.mean.high.head(d);
  marginals.mean.low.head(d) = all.mean.low.head(d);
  marginals.squares.head(d) = all.squares.head(d);
  auto part = std::make_shared<Moments>(std::move(marginals), d);
  part->products.topRows(d).triangularView<Eigen::Lower>() = all.products.topRows(d);
  return part;
}

}  // namespace

FacedSet::FacedSet(const Problem& problem, const Scaling& scaling, RowSet train,
                   std::vector<Trainer> trainers, const Requirements& needs)
    : problem_(problem),
      scaling_(scaling),
      trainers_(std::move(trainers)),
      needs_(needs),
      train_(std::move(train)),
      extended_(train_.extended ? train_.extended() : nullptr),
      moments_(extended_ || !train_.moments ? extended_ : train_.moments()),
      products_(moments_ ? problem.data.predictors : 0) {
  needs_.output = std::min(needs.output, Requirements::kDf);
  if (!moments_) return;
  products_.lower().triangularView<Eigen::Lower>() = moments_->products.topRows(products_.size());
  products_.mirror_diagonal_tiles();
}

// For each of rows_, which it lists on first use.
Vector FacedSet::residuals(const Vector& slopes, Index response) const {
  const Data& data = problem_.data;
  std::call_once(listing_, [&] { rows_.emplace(data, train_.rows(), Rows()); });
  const RowSpan rows = rows_.value().training_rows();
  Vector values(rows.size);
  RowReader(data, rows).read(data.predictors + response, scaling_.centre, values.data());
  if (!slopes.isZero(0)) values -= Combination(data, scaling_.centre, slopes)(rows);
  return values;
}

Vector FacedSet::correlations(const Vector& slopes, Index response, double& scale) const {
  const Index d = slopes.size();
  if (!moments_) {
    const Vector values = residuals(slopes, response);
    const Vector weighted = values.cwiseProduct(rows_.value().shares);
    scale = std::sqrt(weighted.dot(values));
    return centred_products(problem_, rows_.value(), scaling_.centre, weighted);
  }
  const Index y = d + response;
  const Vector means = moments_->mean.minus(scaling_.centre);
  scale = std::sqrt(moments_->variance(y) + means[y] * means[y]);
  return (moments_->products.row(y).transpose() - products_.times(slopes)) / moments_->weight +
         (means[y] - means.head(d).dot(slopes)) * means.head(d);
}

Faces::Faces(const FacedSet& set, Index response, double least_lambda)
    : set_(set),
      response_(response),
      least_lambda_(least_lambda),
      lower_(set.problem_.box.lower),
      upper_(set.problem_.box.upper),
      data_(with_one_response(set.problem_.data, response)),
      problem_(data_, set.problem_) {
  problem_.box = {};
  const Index d = data_.predictors;
  const Vector& units = set.problem_.data.units;
  for (Index j = 0; j < d; ++j) {
    lower_[j] = lower_[j] * units[d + response] / units[j];
    upper_[j] = upper_[j] * units[d + response] / units[j];
    if (set.scaling_.divisor[j] == 0) lower_[j] = upper_[j] = std::clamp(0.0, lower_[j], upper_[j]);
  }
}

Vector Faces::minimum(const Sides& sides, double lambda) {
  const Model* model = model_of(sides, lambda);
  return model == nullptr ? held_ : held_ + model->slopes({{lambda, 0}});
}

double Faces::df(const Sides& sides, double lambda) {
  const Progress none(0);
  const Model* model = model_of(sides, lambda);
  return model == nullptr ? 0 : model->df(Vector::Constant(1, lambda))[0];
}

Vector Faces::pull(const Vector& slopes, double lambda, double& scale) const {
  const Scaling& scaling = set_.scaling_;
  Vector all = set_.correlations(slopes, response_, scale);
  scale += slopes.cwiseProduct(scaling.spread).norm();
  const double shift = problem_.shift(lambda);
  for (const Index j : scaling.penalised) {
    all[j] -= slopes[j] * scaling.divisor[j] * scaling.divisor[j] * shift;
  }
  return (scaling.divisor.array() > 0).select(all.cwiseQuotient(scaling.spread), 0);
}

// Most faces last for one penalty, and one that lasts for two is solved for all the rest.
const Model* Faces::model_of(const Sides& sides, double lambda) {
  const double shift = problem_.shift(lambda);
  const bool same = sides == sides_ && model_;
  if (same && (needs_.one_lambda ? shift == needs_.least_lambda : shift >= needs_.least_lambda)) {
    return model_.get();
  }
  model_ = nullptr;
  hold(sides);
  if (std::count(sides.begin(), sides.end(), 0) == 0) return nullptr;
  const double least = same ? std::min(lambda, least_lambda_) : lambda;
  needs_ = set_.needs_;
  needs_.least_lambda = needs_.least_estimate = problem_.shift(least);
  needs_.one_lambda = !same;
  const Progress none(0);  // No one knows how many there will be.
  const RowSet train = remainder();
  for (const Trainer& trainer : set_.trainers_) {
    try {
      std::unique_ptr<Model> model = trainer(problem_, train, needs_);
      model->floor().require(Grid{Eigen::Vector2d(lambda, least)});
      model_ = std::move(model);
      break;
    } catch (const Declined&) {
      if (&trainer == &set_.trainers_.back()) throw;
    }
  }
  return model_.get();
}

void Faces::hold(const Sides& sides) {
  sides_ = sides;
  held_.setZero(size_of(sides));
  problem_.penalty_factor = set_.problem_.penalty_factor;
  for (Index j = 0; j < held_.size(); ++j) {
    if (sides[j] == 0) continue;
    held_[j] = bound(j, sides[j]);
    problem_.penalty_factor[j] = kInfinity;
  }
  y_.resize(0);
}

// The training set, with the centred response less the held columns' part. A route lists the rows
// before it reads any, so only then is that pass made.
RowSet Faces::remainder() {
  RowSet train{set_.train_.count, {}, {}, {}};
  train.rows = [this] {
    Rows rows = set_.train_.rows();
    if (y_.size() > 0) return rows;
    const Vector values = set_.residuals(held_, response_);
    y_.setZero(data_.rows);
    for (Index i = 0; i < values.size(); ++i) y_[set_.rows_.value().rows[i]] = values[i];
    data_.columns.back() = {y_.data()};
    return rows;
  };
  if (set_.extended_) {
    train.moments = train.extended = [own = extended_remainder()] { return own; };
  } else if (set_.moments_) {
    set_plain_remainder();
    train.moments = [this] { return moments_; };
  }
  return train;
}

std::shared_ptr<const ExtendedMoments> Faces::extended_remainder() const {
  const Index d = data_.predictors;
  ColumnMap map{{}, d};
  for (Index j = 0; j < d; ++j) map.sources.push_back({{j, 1}});
  map.sources.push_back({{d + response_, 1}});
  for (Index j = 0; j < d; ++j) {
    if (held_[j] != 0) map.sources[d].push_back({j, -held_[j]});
  }
  auto own = std::make_shared<ExtendedMoments>(restate(*set_.extended_, map, 1));
  if (problem_.intercept) own->set_mean(d, Extended());
  return own;
}

void Faces::set_plain_remainder() {
  const Moments& all = *set_.moments_;
  const Index d = data_.predictors;
  const Index y = d + response_;
  if (!moments_) moments_ = predictors_part(all, d);
  const Vector before = all.products.row(y);
  const Vector after = held_.isZero(0) ? before : before - set_.products_.times(held_);
  moments_->products.row(d) = after;
  moments_->squares[d] = std::max(0.0, all.squares[y] - held_.dot(before + after));
  if (!problem_.intercept) {
    moments_->mean.high[d] = all.mean.high[y] - held_.dot(all.mean.high.head(d));
  }
}

}  // namespace ridgecv
