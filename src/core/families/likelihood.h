// Half the mean deviance of one training set, plus half the penalty, as a function of the
// coefficients on its coordinates.
#pragma once

#include "core/families/coordinates.h"
#include "core/linalg/cholesky.h"

namespace ridgecv {

// The coefficients at one penalty, and what the last pass over the rows found there.
struct Iterate {
  double shift;       // The penalty in the coordinates' units.
  Vector z;           // Every coordinate for the first linear predictor, then for the second.
  Index absent = -1;  // The position of a training row to leave out.

  double deviance = 0;
  double curvature = 0;          // The mean over rows and directions.
  double weakest_curvature = 0;  // The mean over rows, each in its flattest direction.
  double least_curvature = kInfinity;
  // With one linear predictor: the mean curvature times the fitted part of it, and times its
  // square.
  double first_moment = 0;
  double second_moment = 0;
  double drift = 0;  // How far any linear predictor is from an anchor's.
  Vector gradient{};
};

class Likelihood {
 public:
  Likelihood(const Trained& trained, Family family, Rows rows, bool must_store);

  const Family& family() const { return family_; }
  const Coordinates& coordinates() const { return coordinates_; }
  const Sample& sample() const { return sample_; }
  bool bounded() const { return problem_.bounded(); }
  double shift(double lambda) const { return problem_.shift(lambda); }

  // These have an entry for each coefficient. The second is 1 or 0.
  const Vector& variances() const { return variances_; }
  const Vector& penalised() const { return penalised_; }
  Index size() const { return variances_.size(); }
  Vector null_model() const;
  double null_deviance() const { return null_deviance_; }
  // Its diagonal, if every row had this curvature.
  Vector diagonal(double curvature, double shift) const {
    return curvature * variances_ + shift * penalised_;
  }

  // In one pass over the rows. The anchor may be null.
  void evaluate(std::vector<Iterate>& iterates, const Iterate* anchor) const;
  // A column for each linear predictor of each of the iterates, and a padded row for each of the
  // rows.
  Matrix predict(const Sample& rows, const std::vector<const Iterate*>& iterates) const;

  bool affords_hessian() const { return affords_hessian_; }
  Cholesky hessian(const Iterate& at) const;

  // How many iterates to take at a time, so that their coefficients stay in cache.
  Index batch() const { return std::clamp<Index>(16384 / (size() + 1), 1, 16) * kPanel; }
  // A column for each linear predictor of each.
  Matrix stacked(const std::vector<const Iterate*>& iterates) const;

 private:
  const Problem& problem_;
  Family family_;
  Coordinates coordinates_;
  Sample sample_;
  Vector variances_;
  Vector penalised_;
  bool affords_hessian_;
  double null_deviance_;
};

}  // namespace ridgecv
