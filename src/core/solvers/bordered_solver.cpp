#include "core/solvers/bordered_solver.h"

#include <map>
#include <utility>

#include "core/linalg/cholesky.h"
#include "core/parallel.h"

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

// What the elimination of one system's border leaves behind.
struct Elimination {
  Border border;
  Matrix overlap;     // Of the other columns with its directions.
  Matrix inverse;     // Of its own matrix.
  Matrix regression;  // R'
  Matrix unshifted;   // Each response's solution on it alone.

  // The system becomes the rest's, with the columns of R' as further right-hand sides.
  explicit Elimination(IterativeSystem& system)
      : border(std::exchange(system.border, {})), overlap(images_of_directions(system)) {
    inverse = solve_small(take_border(overlap), Matrix::Identity(count(), count()));
    regression = product(overlap, inverse);
    unshifted = product(inverse, take_border(system.rhs));
    add_product(system.rhs, -1, overlap, unshifted);
    take_border(system.diagonal);
    for (Index j = 0; j < std::min(count(), simd::kTogether - 1); ++j)
      system.first_wanted.push_back(system.rhs.cols() + j);
    system.rhs.conservativeResize(Eigen::NoChange, system.rhs.cols() + count());
    system.rhs.rightCols(count()) = regression;
    // Such a column's error reaches the solution as its residual times a part of that solution.
    system.enough.setZero(system.rhs.cols());
    system.enough.tail(count()).setConstant(kProvenError / to_double(count()));
  }

  Index count() const { return border.directions.cols(); }

  Matrix images_of_directions(const IterativeSystem& system) const {
    const Index size = system.rhs.rows();
    std::vector<Vector> vectors(2 * count(), Vector(padded(size)));
    std::vector<Multiplication> jobs;
    for (Index j = 0; j < count(); ++j) {
      vectors[count() + j] = spread_rows(border.directions.col(j), border.columns, padded(size));
      jobs.push_back({system.matrix, &vectors[count() + j], &vectors[j]});
    }
    system.multiply(jobs);
    return Matrix::NullaryExpr(size, count(), [&](Index i, Index j) { return vectors[j][i]; });
  }

  void clear_border(Eigen::Ref<Matrix> x) const {
    for (const Index i : border.columns) x.row(i).setZero();
  }

  // Moves x's rows on the border into the result, as coordinates along the directions.
  Matrix take_border(const Eigen::Ref<Matrix>& x) const {
    const Matrix taken = select_rows(x, border.columns);
    clear_border(x);
    return product(transposed(border.directions), taken);
  }
};
using Eliminations = std::map<Index, std::shared_ptr<const Elimination>>;  // By matrix.

// Multiplies by P, for the matrices that have one.
Multiplier on_complements(Multiplier multiply, Eliminations all) {
  return [multiply = std::move(multiply), all = std::move(all)](std::vector<Multiplication> jobs) {
    std::vector<Vector> cleared(jobs.size());
    const auto on_bordered = [&](auto visit) {
      parallel_for(size_of(jobs), product_of(100, jobs.size(), jobs[0].x->size()), [&](Index k) {
        if (const Elimination* own = all.at(jobs[k].matrix).get()) visit(*own, jobs[k], cleared[k]);
      });
    };
    on_bordered([](const Elimination& own, Multiplication& job, Vector& x) {
      own.clear_border(x = *job.x);
      job.x = &x;
      job.ignored = &own.border.columns;
    });
    multiply(jobs);
    on_bordered([](const Elimination& own, const Multiplication& job, const Vector& x) {
      const Index size = own.overlap.rows();
      own.clear_border(*job.y);
      add_product(job.y->head(size), -1, own.overlap,
                  product(transposed(own.regression), x.head(size)));
    });
  };
}

class BorderedSolver : public IterativeSolver {
 public:
  BorderedSolver(IterativeSystem system, std::shared_ptr<const Elimination> parts,
                 std::unique_ptr<IterativeSolver> rest)
      : IterativeSolver(std::move(system)), parts_(std::move(parts)), rest_(std::move(rest)) {}

  Matrix solve(const Targets& targets) const override {
    Matrix x = rest_->solve(targets);
    const std::vector<Move> moves = moves_at(targets);
    const Matrix own = solve_border(targets, explained(x), moves);
    for (const auto& [column, basis, weights] : moves) {
      const Vector amounts = penalties_of(targets).cwiseProduct(own.row(column).transpose());
      add_product(x, 1, basis, transposed(Matrix(amounts.asDiagonal() * weights)));
    }
    const Matrix on_border = product(parts_->border.directions, own);
    for (Index i = 0; i < on_border.rows(); ++i)
      x.row(parts_->border.columns[i]) = on_border.row(i);
    return x;
  }

  // The two parts barely interact, and this is an estimate anyway.
  Vector df(const Vector& shifts) const override {
    Vector df = rest_->df(shifts);
    for (Index j = 0; j < count(); ++j)
      df.array() += 1 / (1 + shifts.array() * parts_->inverse(j, j));
    return df.cwiseMin(to_double(rank()));
  }

  double least_useful_shift() const override { return rest_->least_useful_shift(); }
  double least_cheap_shift() const override { return rest_->least_cheap_shift(); }

 private:
  // The rest's solutions for one column of R', as basis * weights'. That is far smaller than they.
  struct Move {
    Index column;
    Matrix basis;
    Matrix weights;
  };

  Index count() const { return parts_->count(); }

  std::vector<Move> moves_at(const Targets& targets) const {
    Targets all;
    for (Index j = 0; j < count(); ++j) {
      for (const Target& target : targets)
        all.push_back({target.lambda, system_.rhs.cols() + j, target.exact});
    }
    std::vector<Move> moves;
    rest_->in_bases(all, [&](const Indices& positions, const View& basis, const Matrix& weights) {
      const Eigen::OuterStride<> step(basis.column_step);
      moves.push_back({positions[0] / size_of(targets),
                       Matrix::Map(basis.data, basis.rows, basis.columns, step), weights});
    });
    return moves;
  }

  // R x. Its rows are too few to repay packing x.
  Matrix explained(const Matrix& x) const {
    Matrix found(count(), x.cols());
    for (Index j = 0; j < count(); ++j)
      found.row(j) = product(transposed(x), parts_->regression.col(j)).transpose();
    return found;
  }

  Matrix solve_border(const Targets& targets, const Matrix& of_responses,
                      const std::vector<Move>& moves) const {
    std::vector<Matrix> of_columns(count(), Matrix::Zero(count(), size_of(targets)));
    for (const Move& move : moves)
      of_columns[move.column] = product(explained(move.basis), transposed(move.weights));
    Matrix own(count(), size_of(targets));
    for (Index k = 0; k < own.cols(); ++k) {
      Matrix a = parts_->inverse;
      for (Index j = 0; j < count(); ++j) a.col(j) += of_columns[j].col(k);
      own.col(k) = solve_small(Matrix::Identity(count(), count()) + targets[k].lambda * a,
                               parts_->unshifted.col(targets[k].response) - of_responses.col(k));
    }
    return own;
  }

  std::shared_ptr<const Elimination> parts_;
  std::unique_ptr<IterativeSolver> rest_;
};

}  // namespace

IterativeSolvers solve_bordered(std::vector<IterativeSystem> systems, const Grid& grid) {
  std::vector<IterativeSystem> rests = systems;
  Eliminations parts;
  for (const IterativeSystem& system : systems) parts[system.matrix] = nullptr;
  parallel_for(size_of(rests), product_of(100, rests.size(), rests[0].rows), [&](Index k) {
    if (!rests[k].border.columns.empty())
      parts.at(rests[k].matrix) = std::make_shared<const Elimination>(rests[k]);
  });
  const Multiplier multiply = on_complements(systems[0].multiply, parts);
  for (IterativeSystem& rest : rests) rest.multiply = multiply;
  IterativeSolvers solvers = solve_iteratively(std::move(rests), grid);
  for (Index k = 0; k < size_of(systems); ++k) {
    if (auto own = parts.at(systems[k].matrix)) {
      solvers[k] = std::make_unique<BorderedSolver>(std::move(systems[k]), std::move(own),
                                                    std::move(solvers[k]));
    }
  }
  return solvers;
}

}  // namespace ridgecv
