// The objective on one design, and the scaling that it gives each training set.
#pragma once

#include "core/data/summary.h"
#include "core/routes/penalty_floor.h"

namespace ridgecv {

struct Scaling;

// Bounds on the slopes, in the caller's units. They are empty if there are none.
struct Box {
  Vector lower;
  Vector upper;
  Vector guess;  // If set, slopes near the minimum, in the core's units.
};

// How each column is penalised.
struct Objective {
  bool intercept = true;
  Vector penalty_factor;
  std::vector<bool> standardize;
  const Scaling* fixed_scaling = nullptr;  // If set, its SDs stand in for each training set's.
  PenaltyFloor floor;                      // Of columns that were computed, and then rounded.
  Box box{};

  bool bounded() const { return box.lower.size() > 0; }
};

struct Problem : Objective {
  const Data& data;
  // Columns in units near 1e150 would overflow a solver. It works on columns divided by this power
  // of two, so its shift is the penalty divided by the square.
  double gain = 1;

  Problem(const Data& inspected, Objective objective);

  double shift(double lambda) const {
    return std::min(lambda * (1 / gain) * (1 / gain), kMostPenalty);
  }
  double penalty(double shift) const { return shift * gain * gain; }

  // The SD of a column, or its root mean square with no intercept; 0 if it is constant to rounding.
  double spread(double mean, double variance) const;
  // Dividing by this makes a column's penalty the plain square of its coefficient, and makes free
  // columns comparable. 0 for a column whose coefficient must be 0.
  double divisor(Index column, double spread) const;
};

// A column's values in one training set are so far below its largest that their squares vanish.
struct SpanTooWide : std::exception {
  Index column;

  explicit SpanTooWide(Index bad_column) : column(bad_column) {}
  const char* what() const noexcept override { return "A column spans too many decades."; }
};

// The columns as one training set sees them.
struct Scaling {
  Mean centre;  // Of every column, responses too; zero with no intercept.
  Vector spread;
  Vector divisor;
  Indices free;
  Indices penalised;

  Scaling(const Problem& problem, const Marginals& marginals);

  Indices free_then_penalised() const;

  // Whether these mean squares of (x - centre) * slopes, on so many rows, may all be rounding.
  bool within_rounding(const Vector& mean_squares, const Matrix& slopes, Index rows) const;
};

// Rows `wanted` of x, each divided by its own divisor; and the reverse, which adds to `out`.
Matrix gather_scaled(const Matrix& x, const Indices& wanted, const Vector& divisor);
void scatter_scaled(const Matrix& x, const Indices& wanted, const Vector& divisor, Matrix& out);

// The slopes of scaled coefficients on these columns alone.
Matrix slopes_on(const Indices& columns, const Scaling& scaling, const Matrix& coefficients);

}  // namespace ridgecv
