// The dual form (Saunders, Gammerman and Vovk, 1998): one weight for each training row.
//
// With each row scaled by the root of its share, the fit is K a + F b, where F holds the intercept
// and the free columns. Projecting F out of K and y leaves (K + shift I) a = y.
#pragma once

#include "core/routes/model.h"
#include "core/routes/row_gram.h"
#include "core/solvers/gram_solver.h"

namespace ridgecv {

// It predicts for its split's rows only. A subclass knows where K came from, and so how to refine.
class DualModel : public Model {
 public:
  Predictor predictor(const Targets& targets) const override;
  Vector summary_errors(const Grid& grid, const std::function<Rows()>& test_rows) const override;
  Vector penalty_norms(const Targets& targets) const override;
  std::optional<RowDirections> row_directions() const override;
  Components components() const override;

 protected:
  DualModel(const Problem& problem, DualRows rows, Scaling scaling, Matrix cross);
  GramSystem system_of(Symmetric gram);

  // For all of the split's rows.
  virtual Matrix refined_predictions(const Targets& targets) const = 0;
  // From the weights a and the coefficients of F.
  virtual Coefficients complete(const Matrix& a, const Matrix& free,
                                const Targets& targets) const = 0;
  Matrix predictions(const Matrix& a, const Targets& targets) const;
  Matrix regress_on_free(const Matrix& weighted) const {
    return product(free_inverse_, product(transposed(free_basis_), weighted));
  }
  Matrix free_part(const Matrix& coefficients) const;  // For the other rows.
  Matrix fitted(const Matrix& a, const Targets& targets) const;
  Matrix free_coefficients(const Matrix& a, const Targets& targets) const;

  DualRows rows_;
  Vector roots_;
  Matrix responses_;  // Centred, and not weighted.

 private:
  void span_free_columns();
  void weigh(Symmetric& gram) const;
  void project_out_free(GramSystem& system);
  Matrix unreachable() const;
  Matrix unreachable_parts() const;
  CancellingSums training_errors(const Grid& grid) const;
  QuadraticForm held_out_form(const Rows& test, const Matrix& basis) const;

  Matrix cross_;
  Matrix free_columns_;  // F for all of the split's rows, not weighted.
  Matrix free_basis_;    // Q = weighted F * free_inverse_
  Matrix free_inverse_;
  Matrix gram_on_free_;       // K Q
  Matrix responses_on_free_;  // Q'y
};

}  // namespace ridgecv
