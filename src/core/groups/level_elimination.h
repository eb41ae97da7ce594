// The penalised normal equations of data with one large factor. Its levels share no row, so their
// block is diagonal, and eliminating it leaves a dense matrix of the other columns alone
// (Henderson, 1975, calls this absorption).
#pragma once

#include "core/linalg/cholesky.h"
#include "core/planner/plan.h"
#include "core/routes/row_gram.h"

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
  struct Entry {
    Index place;
    double value;
  };

  struct Stretch {  // Of one level's entries, from one place on.
    Index level;
    Index first;
  };

  // Calls visit(place, level, first entry, end) for every entry. A place's entries come together,
  // on one thread, so that its column of a matrix stays in cache.
  template <class Visit>
  void by_places(Visit visit) const;
  void place_columns(const Problem& problem, const Categorical& factor);
  // Calls visit(share, entries by rising place) for each of these rows.
  template <class Visit>
  void for_each_row(const Data& data, const Rows& rows, Visit visit) const;
  void add_own_products(const Data& data);
  void add_levels(const Data& data, const Categorical& factor);
  Index rest_size() const { return size_of(rest_); }

  DualRows rows_;
  Scaling scaling_;
  Indices rest_;    // The intercept (as -1), the independent free columns, then the penalised.
  Indices places_;  // Of each predictor among those, or -1.
  Index free_rank_ = 0;
  double free_log_determinant_ = 0;
  double largest_eigenvalue_ = 0;
  Indices levels_;
  Vector diagonal_;  // The levels' own products.
  Indices starts_;   // Of each level's products with the rest, by rising place.
  std::vector<Entry> overlap_;
  std::vector<std::vector<Stretch>> stretches_;  // By place.
  std::vector<std::vector<Entry>> products_;     // The rest's own, from the diagonal down.
};

}  // namespace ridgecv
