#include "core/solvers/reduction.h"

namespace ridgecv {
namespace {

constexpr double kNoise = 32 * kEpsilon;  // Of an eigenvalue, relative to the scale.

}  // namespace

Reduction::Reduction(HouseholderForm form, const Matrix& rhs, const PlantedNulls& planted,
                     double scale)
    : Reduction(std::move(form.tridiagonal), Matrix(), Matrix(), planted, scale) {
  reflections_ = std::move(form.basis);
  rhs_ = reduce(rhs);
}

Reduction::Reduction(Tridiagonal t, Matrix basis, Matrix reduced_rhs, const PlantedNulls& planted,
                     double scale)
    : PathSolver(t.size() - planted.vectors.cols(), planted.vectors),
      t_(std::move(t)),
      basis_(std::move(basis)),
      rhs_(std::move(reduced_rhs)),
      planted_count_(planted.vectors.cols()),
      planted_eigenvalue_(planted.eigenvalue),
      scale_(std::max(scale, t_.largest_eigenvalue())) {}

Reduction::Reduction(Eigensystem system)
    : Reduction(Tridiagonal::from_diagonal(system.values), std::move(system.vectors),
                std::move(system.rhs), {}, 0) {}

Reduction::Reduction(Eigensystem system, Matrix nulls, const Reduction& source)
    : PathSolver(system.values.size() - source.planted_count_, std::move(nulls)),
      t_(Tridiagonal::from_diagonal(system.values)),
      basis_(std::move(system.vectors)),
      rhs_(std::move(system.rhs)),
      planted_count_(source.planted_count_),
      planted_eigenvalue_(source.planted_eigenvalue_),
      scale_(source.scale_),
      resolution_(source.resolution_) {}

Matrix Reduction::reduce(const Matrix& x) const {
  if (!reflections_) return product(transposed(basis_), x);
  Matrix reduced = x;
  project_out(nulls(), reduced);
  reflections_->apply_transposed(reduced);
  return reduced;
}

Matrix Reduction::expand(Matrix x) const {
  if (!reflections_) return product(basis_, x);
  reflections_->apply(x);
  return x;
}

Matrix Reduction::solve_reduced(const Matrix& rhs, const Targets& targets) const {
  Matrix rows = Matrix::Zero(padded(size_of(targets)), t_.size());
  Vector shifts = Vector::Constant(rows.rows(), shift(targets[0].lambda));
  for (Index k = 0; k < size_of(targets); ++k) {
    rows.row(k) = rhs.col(targets[k].response);
    shifts[k] = shift(targets[k].lambda);
  }
  t_.solve_rows(rows, shifts);
  return rows.topRows(size_of(targets)).transpose();
}

Matrix Reduction::solve(const Targets& targets) const {
  return expand(solve_reduced(rhs_, targets));
}

Matrix Reduction::solve_for(const Matrix& rhs, const Vector& lambda) const {
  return expand(solve_reduced(reduce(rhs), paired_targets(lambda)));
}

Vector Reduction::df(const Vector& lambda) const {
  const Vector shifts = lambda.cwiseMax(least_shift_);
  Vector df = t_.shrunk_counts(shifts);
  for (Index k = 0; k < df.size(); ++k) {
    df[k] -= to_double(planted_count_) * planted_eigenvalue_ / (planted_eigenvalue_ + shifts[k]);
    df[k] = shifts[k] == 0 ? to_double(rank()) : std::clamp(df[k], 0.0, to_double(rank()));
  }
  return df;
}

bool Reduction::conditioned_within(double limit, double lambda) const {
  return t_.eigenvalues_below((scale_ + lambda) / limit - lambda) == 0;
}

double Reduction::trace() const {
  return t_.diagonal.sum() - to_double(planted_count_) * planted_eigenvalue_;
}

// rank - df <= lambda * trace(inverse)
double Reduction::lowest_useful(double margin) const {
  const double planted = to_double(planted_count_) / (planted_eigenvalue_ + shift(0));
  return std::max(margin / (t_.inverse_trace(shift(0)) - planted), 2 * least_trusted_);
}

double Reduction::squared_norm(Target target) const {
  return solve_reduced(rhs_, {target}).squaredNorm();
}

double Reduction::energy(Target target) const {
  const Vector x = solve_reduced(rhs_, {target});
  double sum = 0;
  for (Index i = 0; i < x.size(); ++i) {
    sum += x[i] * (t_.diagonal[i] * x[i] + (i > 0 ? 2 * t_.off_diagonal[i] * x[i - 1] : 0));
  }
  return sum;
}

Eigensystem Reduction::eigensystem() const {
  if (!reflections_ && t_.off_diagonal.isZero(0)) return {basis_, t_.diagonal, rhs_};
  Matrix vectors;
  const Vector values = t_.eigenvalues(&vectors);
  Matrix rhs = product(transposed(vectors), rhs_);
  vectors = expand(std::move(vectors));
  project_out(nulls(), vectors);
  return {std::move(vectors), values, std::move(rhs)};
}

bool Reduction::indefinite() const { return t_.eigenvalues_below(-1e-10 * scale_) > 0; }

std::unique_ptr<Reduction> Reduction::limited_to(Limits limits,
                                                 std::unique_ptr<Reduction> reduction) {
  const double scale = reduction->scale_;
  const Index noisy = reduction->t_.eigenvalues_below(kNoise * scale);
  // Nulls rule out correcting, so they must leave room for a whole grid under the least eigenvalue.
  const double room = limits.correctable > limits.trusted ? 1e3 : 1;
  if (reduction->t_.eigenvalues_below(room * scale / limits.trusted) > noisy) {
    reduction->resolution_ = {scale / limits.correctable, false};
    reduction->least_shift_ = reduction->resolution_.least / 2;
    // A default grid first stops where correcting begins, unless that costs next to nothing.
    if (reduction->t_.size() > 200) reduction->least_trusted_ = scale / limits.trusted;
    return reduction;
  }
  reduction->resolution_ = {scale / limits.trusted, limits.trusts_nulls};
  const Eigensystem all = reduction->eigensystem();
  const Index kept = all.values.size() - noisy;
  Matrix nulls(all.vectors.rows(), reduction->nulls().cols() + noisy);
  nulls.leftCols(reduction->nulls().cols()) = reduction->nulls();
  nulls.rightCols(noisy) = all.vectors.leftCols(noisy);
  Eigensystem range{all.vectors.rightCols(kept), all.values.tail(kept), all.rhs.bottomRows(kept)};
  return std::unique_ptr<Reduction>(new Reduction(std::move(range), std::move(nulls), *reduction));
}

}  // namespace ridgecv
