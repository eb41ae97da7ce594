// The penalised normal equations of data with one large factor. Eliminating its levels leaves a
// dense matrix of the other columns alone.
#pragma once

#include "core/linalg/cholesky.h"
#include "core/planner/plan.h"
#include "core/routes/factor_gram.h"

namespace ridgecv {

// The penalised factor that holds most of the columns, or null.
const Categorical* dominant_factor(const Data& data, const Vector& penalty_factor);

// Whether there is one, and the other columns are not too many.
bool can_eliminate_levels(const Specification& model);

class LevelElimination {
 public:
  LevelElimination(const Problem& problem, const Rows& train);

  const DualRows& rows() const { return rows_; }
  const Scaling& scaling() const { return scaling_; }
  Index free_rank() const { return free_rank_; }  // With the intercept.

  double largest_eigenvalue() const { return largest_eigenvalue_; }  // An upper bound.

  // Vectors here have an entry for each predictor, on the scale of its penalty.
  class Factorisation {
   public:
    // Throws Declined where rounding would decide it.
    Factorisation(const LevelElimination& system, Vector shifts);

    // Of I + A / shift, where A is what the unpenalised columns leave of the others.
    double log_determinant() const;
    // For right-hand sides of centred products.
    Matrix solve(const Matrix& rhs) const;
    Vector df() const;  // Each penalised column's.

   private:
    Symmetric complement() const;

    const LevelElimination& system_;
    Vector shifts_;
    Vector pivots_;  // Of the levels.
    Cholesky rest_;
  };

 private:
  struct Stretch {  // Of one level's entries, from one place on.
    Index level;
    Index first;
  };

  // Calls visit(place, level, first entry, end) for every entry of C. A place's entries come
  // together, on one thread, so that its column of a matrix stays in cache.
  template <class Visit>
  void by_places(Visit visit) const;
  FactorGram place_columns(const Problem& problem);
  Index level_column(Index level) const { return gram_.columns[gram_.others + level]; }

  DualRows rows_;
  Scaling scaling_;
  Index free_rank_ = 0;
  double free_log_determinant_ = 0;
  double largest_eigenvalue_ = 0;
  FactorGram gram_;  // The independent free columns come before the penalised.
  std::vector<std::vector<Stretch>> stretches_;  // By place.
};

}  // namespace ridgecv
