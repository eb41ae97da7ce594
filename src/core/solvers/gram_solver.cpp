#include "core/solvers/gram_solver.h"

#include "core/linalg/lanczos.h"
#include "core/solvers/cholesky_solver.h"
#include "core/solvers/tridiagonal_solver.h"

namespace ridgecv {
namespace {

class DeflatedGram {
 public:
  DeflatedGram(GramSystem system, const Requirements& needs)
      : system_(std::move(system)), a_(system_.matrix), needs_(needs) {
    a_.mirror_diagonal_tiles();
    const double largest = a_.size() == 0 ? 0 : a_.diagonal().maxCoeff();
    system_.scale = std::max(system_.scale, largest);
    if (system_.scale == 0) system_.scale = 1;
    deflation_ = {std::move(system_.nulls),
                  std::max(largest, kLeastDeflationShare * system_.scale)};
    deflate(deflation_.nulls);
  }

  std::unique_ptr<Solver> solver() {
    const bool small_shift = needs_.least_lambda * needs_.trusted_condition < a_.diagonal().sum();
    const bool look_first = system_.expects_nulls && small_shift;
    if (look_first) find_nulls();
    std::unique_ptr<Solver> solver = cheapest();
    if (!within(*solver, needs_.trusted_condition) && !look_first && find_nulls()) {
      solver = cheapest();
    }
    // Refinement solves for new right-hand sides, which Lanczos's basis does not hold, and that of
    // df needs eigenvectors.
    const bool suffices = within(*solver, iterated_ ? needs_.trusted_condition : kDfCondition);
    const bool hopeless = !within(*solver, needs_.refinable_condition);
    return reduced_ || suffices || hopeless ? std::move(solver) : reduce();
  }

  std::unique_ptr<Solver> truncating_solver(bool& truncated) {
    std::unique_ptr<Solver> solver = shortcut();
    if (solver && within(*solver, needs_.trusted_condition)) return solver;
    solver = reduce();
    const SpectrumBounds bounds = solver->bounds();
    if (needs_.least_lambda > 0 || within(*solver, needs_.trusted_condition)) return solver;
    const Eigensystem all = solver->eigensystem();
    const Index noisy = (all.values.array().abs() < kEigenvalueNoise * bounds.largest).count();
    truncated = (all.values.array() < bounds.largest / needs_.trusted_condition).count() == noisy;
    if (!truncated) return solver;
    extend_basis(deflation_.nulls, all.vectors.leftCols(noisy), 0);
    deflate(deflation_.nulls.rightCols(noisy));
    return reduce();
  }

 private:
  bool within(const Solver& solver, double condition) const {
    return condition > 0 && solver.bounds().least_shift(condition) <= needs_.least_lambda;
  }

  std::unique_ptr<Solver> cheapest() {
    std::unique_ptr<Solver> solver = shortcut();
    reduced_ = solver == nullptr;
    return reduced_ ? reduce() : std::move(solver);
  }

  std::unique_ptr<Solver> shortcut() {
    iterated_ = false;
    if (needs_.output == Requirements::kSolutions && system_.rhs.cols() == 1 &&
        a_.size() >= kLeastLanczosSize) {
      std::unique_ptr<Solver> solver = iterate();
      iterated_ = solver != nullptr;
      if (solver) return solver;
    }
    if (needs_.output <= Requirements::kDf && needs_.one_lambda &&
        a_.size() >= kLeastCholeskySize &&
        needs_.least_lambda < kMostCholeskyPenalty * system_.scale) {
      return std::make_unique<CholeskySolver>(a_, needs_.least_lambda, system_.rhs, deflation_,
                                              system_.scale);
    }
    return nullptr;
  }

  std::unique_ptr<Solver> iterate() const {
    Matrix rhs = system_.rhs;
    project_out(deflation_.nulls, rhs);
    const auto multiply = [&](const Vector& x, Vector& y) { a_.multiply(x.data(), y.data()); };
    const double rough = std::max(needs_.least_estimate, system_.scale / kRoughCondition);
    const double least = std::min(needs_.least_lambda, rough);
    // Past a third of the steps, reducing the whole matrix is cheaper.
    const std::optional<LanczosForm> form =
        lanczos(multiply, rhs, {least, kLanczosError, a_.size() / 3, true});
    if (!form) return nullptr;
    Matrix reduced = rhs.norm() * Vector::Unit(form->tridiagonal.size(), 0);
    return std::make_unique<TridiagonalSolver>(form->tridiagonal, form->basis(), std::move(reduced),
                                               deflation_, system_.scale);
  }

  std::unique_ptr<Solver> reduce() const {
    return std::make_unique<TridiagonalSolver>(tridiagonalize(a_), system_.rhs, deflation_,
                                               system_.scale);
  }

  void deflate(const View& nulls) { a_.add_outer_product(deflation_.eigenvalue, nulls, nulls); }

  bool find_nulls() {
    if (!system_.confirms_nulls) return false;
    const Cholesky factor(a_);
    if (factor.dependent().empty()) return false;
    Matrix all = deflation_.nulls;
    extend_basis(all, factor.null_vectors(), 0);
    const Matrix found = all.rightCols(all.cols() - deflation_.nulls.cols());
    if (!system_.confirms_nulls(found)) return false;
    deflation_.nulls = std::move(all);
    deflate(found);
    return true;
  }

  GramSystem system_;
  Symmetric& a_;
  const Requirements& needs_;
  Deflation deflation_;
  bool iterated_ = false;
  bool reduced_ = false;
};

}  // namespace

std::unique_ptr<Solver> solve_gram(GramSystem system, const Requirements& needs) {
  return DeflatedGram(std::move(system), needs).solver();
}

std::unique_ptr<Solver> solve_given_gram(GramSystem system, const Requirements& needs,
                                         bool& truncated) {
  return DeflatedGram(std::move(system), needs).truncating_solver(truncated);
}

}  // namespace ridgecv
