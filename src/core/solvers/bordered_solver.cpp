#include "core/solvers/bordered_solver.h"

#include "core/linalg/cholesky.h"

namespace ridgecv {
namespace {

Matrix solve_small(const Matrix& a, Matrix rhs) {
  Symmetric matrix(a.rows());
  matrix.lower() = a;
  const Cholesky factor(std::move(matrix));
  if (!factor.dependent().empty()) throw NotConverged();
  factor.solve(rhs);
  return rhs;
}

class BorderedSolver : public Solver {
 public:
  BorderedSolver(KrylovSystem system, Border border)
      : Solver(std::min(system.rows, system.rhs.rows()), Matrix(system.rhs.rows(), 0)),
        whole_(system),
        border_(std::move(border)) {
    const double trace = system.diagonal.sum();
    bounds_ = {trace, trace, trace};
    eliminate(system);
    rest_ = std::make_unique<KrylovSolver>(system);
    for (Index j = 0; j < count(); ++j) {
      system.rhs = regression_.col(j);
      // An error here reaches the solution times the length of the right-hand side.
      system.tolerance = std::min(kLooseError, whole_.tolerance / system.rhs.norm());
      corrections_.emplace_back(system);
    }
  }

  Matrix solve(const Targets& targets) const override {
    Matrix x = rest_->solve(targets);
    Targets shared = targets;
    for (Target& target : shared) target.response = 0;
    const Matrix own = solve_border(targets, shared, product(transposed(regression_), x));
    const Matrix weights = penalties_of(targets).asDiagonal() * own.transpose();
    for (Index j = 0; j < count(); ++j) {
      x += corrections_[j].solve(shared) * weights.col(j).asDiagonal();
    }
    const Matrix on_border = product(border_.directions, own);
    for (Index i = 0; i < on_border.rows(); ++i) x.row(border_.columns[i]) = on_border.row(i);
    return x;
  }

  Matrix solve_for(const Matrix& rhs, const Vector& shifts) const override {
    KrylovSystem system = whole_;
    system.rhs = rhs;
    return BorderedSolver(std::move(system), border_).solve(paired_targets(shifts));
  }

  // The two parts barely interact, and this is an estimate anyway.
  Vector df(const Vector& shifts) const override {
    Vector df = rest_->df(shifts);
    for (Index j = 0; j < count(); ++j) df.array() += 1 / (1 + shifts.array() * inverse_(j, j));
    return df.cwiseMin(to_double(rank()));
  }

  double least_useful_shift() const override { return rest_->least_useful_shift(); }
  double least_cheap_shift() const override { return rest_->least_cheap_shift(); }

 private:
  Index count() const { return border_.directions.cols(); }

  // Moves x's rows on the border into the result, as coordinates along the directions.
  Matrix take_border(Eigen::Ref<Matrix> x) const {
    const Matrix taken = select_rows(x, border_.columns);
    for (const Index i : border_.columns) x.row(i).setZero();
    return product(transposed(border_.directions), taken);
  }

  void eliminate(KrylovSystem& system) {
    const Index size = system.rhs.rows();
    Matrix overlap(size, count());
    Vector image(padded(size));
    for (Index j = 0; j < count(); ++j) {
      system.multiply(spread_rows(border_.directions.col(j), border_.columns, image.size()), image);
      overlap.col(j) = image.head(size);
    }
    inverse_ = solve_small(take_border(overlap), Matrix::Identity(count(), count()));
    regression_ = product(overlap, inverse_);
    unshifted_ = product(inverse_, take_border(system.rhs));
    add_product(system.rhs, -1, overlap, unshifted_);
    take_border(system.diagonal);
    system.multiply = [this, overlap, size](Vector x, Vector& y) {
      for (const Index i : border_.columns) x[i] = 0;
      whole_.multiply(x, y);
      for (const Index i : border_.columns) y[i] = 0;
      add_product(y.head(size), -1, overlap, product(transposed(regression_), x.head(size)));
    };
  }

  // `explained` is R times the rest's solution before its correction.
  Matrix solve_border(const Targets& targets, const Targets& shared, Matrix explained) const {
    std::vector<Matrix> couplings;
    for (const KrylovSolver& correction : corrections_) {
      couplings.push_back(product(transposed(regression_), correction.solve(shared)));
    }
    for (Index k = 0; k < size_of(targets); ++k) {
      Matrix a = inverse_;
      for (Index j = 0; j < count(); ++j) a.col(j) += couplings[j].col(k);
      explained.col(k) = solve_small(Matrix::Identity(count(), count()) + targets[k].lambda * a,
                                     unshifted_.col(targets[k].response) - explained.col(k));
    }
    return explained;
  }

  KrylovSystem whole_;
  Border border_;
  Matrix inverse_;     // Of the border's own matrix.
  Matrix regression_;  // R'
  Matrix unshifted_;   // Each response's solution on the border alone.
  std::unique_ptr<KrylovSolver> rest_;
  std::vector<KrylovSolver> corrections_;  // One for each column of R'.
};

}  // namespace

std::unique_ptr<Solver> solve_bordered(KrylovSystem system, Border border) {
  if (border.columns.empty()) return std::make_unique<KrylovSolver>(std::move(system));
  return std::make_unique<BorderedSolver>(std::move(system), std::move(border));
}

}  // namespace ridgecv
