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

// The rest's right-hand sides are the responses', and then the columns of R'.
class BorderedSolver : public IterativeSolver {
 public:
  explicit BorderedSolver(IterativeSystem system)
      : IterativeSolver(system), border_(system_.border), responses_(system.rhs.cols()) {
    eliminate(system);
    system.border = {};
    system.rhs.conservativeResize(Eigen::NoChange, responses_ + count());
    system.rhs.rightCols(count()) = regression_;
    // An error there reaches the solution times the length of the right-hand side.
    system.tolerances.setConstant(system.rhs.cols(), kProvenError);
    system.tolerances.tail(count()) =
        (kProvenError / regression_.colwise().norm().array()).min(kLooseError);
    rest_ = std::move(solve_iteratively({std::move(system)}, {})[0]);
  }

  Matrix solve(const Targets& targets) const override {
    const Index size = size_of(targets);
    Targets all = targets;
    for (Index j = 0; j < count(); ++j) {
      for (const Target& target : targets)
        all.push_back({target.lambda, responses_ + j, target.exact});
    }
    Matrix x = rest_->solve(all);
    const Matrix own = solve_border(targets, product(transposed(regression_), x));
    const Matrix on_border = product(border_.directions, own);
    for (Index k = 0; k < size; ++k) {
      for (Index j = 0; j < count(); ++j) {
        simd::active().add_scaled(&x(0, (1 + j) * size + k), targets[k].lambda * own(j, k),
                                  &x(0, k), x.rows());
      }
      for (Index i = 0; i < on_border.rows(); ++i) x(border_.columns[i], k) = on_border(i, k);
    }
    x.conservativeResize(Eigen::NoChange, size);
    return x;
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

  void eliminate(IterativeSystem& system) {
    const Index size = system.rhs.rows();
    Matrix overlap(size, count());
    Vector image(padded(size));
    for (Index j = 0; j < count(); ++j) {
      const Vector direction =
          spread_rows(border_.directions.col(j), border_.columns, image.size());
      system.multiply({{system.matrix, &direction, &image}});
      overlap.col(j) = image.head(size);
    }
    inverse_ = solve_small(take_border(overlap), Matrix::Identity(count(), count()));
    regression_ = product(overlap, inverse_);
    unshifted_ = product(inverse_, take_border(system.rhs));
    add_product(system.rhs, -1, overlap, unshifted_);
    take_border(system.diagonal);
    system.multiply = [this, overlap, size](std::vector<Multiplication> jobs) {
      std::vector<Vector> inner(jobs.size());
      for (Index k = 0; k < size_of(jobs); ++k) {
        jobs[k].x = &(inner[k] = *jobs[k].x);
        for (const Index i : border_.columns) inner[k][i] = 0;
      }
      system_.multiply(jobs);
      for (const Multiplication& job : jobs) {
        for (const Index i : border_.columns) (*job.y)[i] = 0;
        add_product(job.y->head(size), -1, overlap,
                    product(transposed(regression_), job.x->head(size)));
      }
    };
  }

  // `explained` is R times each of the rest's solutions.
  Matrix solve_border(const Targets& targets, const Matrix& explained) const {
    Matrix own(count(), size_of(targets));
    for (Index k = 0; k < own.cols(); ++k) {
      Matrix a = inverse_;
      for (Index j = 0; j < count(); ++j) a.col(j) += explained.col((1 + j) * own.cols() + k);
      own.col(k) = solve_small(Matrix::Identity(count(), count()) + targets[k].lambda * a,
                               unshifted_.col(targets[k].response) - explained.col(k));
    }
    return own;
  }

  const Border& border_;
  Index responses_;
  Matrix inverse_;     // Of the border's own matrix.
  Matrix regression_;  // R'
  Matrix unshifted_;   // Each response's solution on the border alone.
  std::unique_ptr<Solver> rest_;
};

}  // namespace

std::unique_ptr<Solver> solve_bordered(IterativeSystem system) {
  return std::make_unique<BorderedSolver>(std::move(system));
}

}  // namespace ridgecv
