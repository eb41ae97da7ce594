// One Lanczos run for each right-hand side serves every shift.
#pragma once

#include <map>

#include "core/linalg/lanczos.h"
#include "core/solvers/iterative_solver.h"

namespace ridgecv {

class KrylovSolver : public IterativeSolver {
 public:
  using IterativeSolver::IterativeSolver;

  Matrix solve(const Targets& targets) const override;
  void in_bases(const Targets& targets, const VisitBasis& visit) const override;
  Vector df(const Vector& shifts) const override;

  // Makes each solver's run for its first response. They must share a multiplier.
  static void start_together(const std::vector<const KrylovSolver*>& solvers, const Grid& grid);

 private:
  struct Run {
    const KrylovSolver* solver;
    Vector rhs;
    double least_shift;
    double relative_error;
    double enough = 0;                  // A residual, as a share of the right-hand side.
    std::optional<LanczosForm> form{};  // None if it failed.
    bool proven = false;
  };

  static void iterate(const std::vector<Run*>& runs);
  void plan_response(Index response, double shift, std::vector<Run*>& pending) const;
  void plan_probes(double shift, std::vector<Run*>& pending) const;
  Vector residual_of(const Run& run, Vector& x) const;
  void prove(Run& run) const;

  mutable std::map<Index, Run> responses_;  // The last few.
  mutable std::vector<Run> probes_;
};

}  // namespace ridgecv
