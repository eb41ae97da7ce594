// A face of the box holds some coefficients at their bounds. What is left is plain ridge on the
// other columns and on what the held ones leave of the response, so the ordinary routes solve it.
#pragma once

#include "core/data/design.h"
#include "core/linalg/symmetric.h"
#include "core/routes/model.h"
#include "core/routes/row_gram.h"

namespace ridgecv {

// For each column: -1 if it is held at its lower bound, 1 at its upper, and else 0.
using Sides = std::vector<int>;

// One route's model of a problem without bounds. It may throw Declined.
using Trainer =
    std::function<std::unique_ptr<Model>(const Problem&, const RowSet&, const Requirements&)>;

// What all faces of one training set share.
class FacedSet {
 public:
  // The trainers are tried in turn.
  FacedSet(const Problem& problem, const Scaling& scaling, RowSet train,
           std::vector<Trainer> trainers, const Requirements& needs);

  // The mean of (x - centre) * residual, and the residuals' scale: that of the response.
  Vector correlations(const Vector& slopes, Index response, double& scale) const;

 private:
  friend class Faces;

  Vector residuals(const Vector& slopes, Index response) const;

  const Problem& problem_;
  const Scaling& scaling_;
  std::vector<Trainer> trainers_;
  Requirements needs_;
  RowSet train_;
  std::shared_ptr<const ExtendedMoments> extended_;
  std::shared_ptr<const Moments> moments_;  // Null if the route reads the rows.
  Symmetric products_;
  mutable std::once_flag listing_;
  mutable std::optional<DualRows> rows_;
};

// One response's faces, one at a time. It keeps the last one's model.
class Faces {
 public:
  // No penalty under `least_lambda` will be asked for.
  Faces(const FacedSet& set, Index response, double least_lambda);
  Faces(const Faces&) = delete;
  Faces& operator=(const Faces&) = delete;

  // In the core's units. They meet for a column that the data or the penalty do not let move.
  const Vector& lower() const { return lower_; }
  const Vector& upper() const { return upper_; }
  bool can_move(Index j) const { return lower_[j] < upper_[j]; }
  double bound(Index j, int side) const { return side < 0 ? lower_[j] : upper_[j]; }
  int side_beyond(Index j, double slope) const {
    return slope < lower_[j] ? -1 : static_cast<int>(slope > upper_[j]);
  }
  const Vector& spread() const { return set_.scaling_.spread; }

  // The slopes of least objective on a face, whether or not they are within the bounds.
  Vector minimum(const Sides& sides, double lambda);
  double df(const Sides& sides, double lambda);

  // Minus the objective's gradient, per SD of each column, and the size of the terms in it.
  Vector pull(const Vector& slopes, double lambda, double& scale) const;

 private:
  const Model* model_of(const Sides& sides, double lambda);  // Null if every column is held.
  void hold(const Sides& sides);
  RowSet remainder();
  std::shared_ptr<const ExtendedMoments> extended_remainder() const;
  void set_plain_remainder();

  const FacedSet& set_;
  Index response_;
  double least_lambda_;
  Vector lower_;
  Vector upper_;
  // Of the current face:
  Sides sides_;
  Vector held_;  // 0 for the columns that are not.
  Vector y_;
  Data data_;
  Problem problem_;
  std::shared_ptr<Moments> moments_;
  std::unique_ptr<Model> model_;
  Requirements needs_;
};

}  // namespace ridgecv
