// The columns' Gram matrices on several training sets, as products with vectors. One pass over the
// rows serves a few vectors, whichever sets they belong to.
#pragma once

#include "core/routes/row_gram.h"
#include "core/solvers/iterative_solver.h"

namespace ridgecv {

// A direction in which the scaled, penalised columns cancel, and the eigenvalue that it gets in
// place of 0. Otherwise a tiny penalty would magnify the rounding along it.
struct DeflatedNull {
  Index first;  // Of the entries that are not 0.
  Vector entries;
  double eigenvalue;
};

// One training set's matrix: that of its scaled, penalised columns, less overlap * regression for
// what the free columns explain.
struct ImplicitGram {
  struct Scaled {
    Index place;  // The sparse columns come first, then the dense.
    double multiplier;
    double mean;  // 0 for a dense column, which is centred as it is read.
  };

  ImplicitGram(const Data& data, const DualRows& rows, const Scaling& scaling);

  Vector shares;  // By row of the data.
  std::vector<Scaled> columns;
  Matrix dense_centres;  // The high parts above the low.
  Matrix overlap;
  Matrix regression;
  std::vector<DeflatedNull> nulls;
  mutable std::vector<Matrix> tables;  // Kept from one pass to the next, to spare the page faults.
};

// Any one set may be in use by one thread at a time.
Multiplier joint_multiplier(const Data& data,
                            std::vector<std::shared_ptr<const ImplicitGram>> grams);

}  // namespace ridgecv
