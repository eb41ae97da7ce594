#include "core/routes/summary_errors.h"

#include "core/routes/moment_residuals.h"

namespace ridgecv {
namespace {

// The square of the mean residual: what the test set's centred summary leaves out.
Vector squared_bias(const Model& model, const Marginals& test, const Matrix& slopes,
                    const Targets& targets) {
  const Vector gap = test.mean.minus(model.scaling().centre);
  Vector bias = product(transposed(slopes), gap.head(slopes.rows()));
  for (Index k = 0; k < bias.size(); ++k) bias[k] -= gap[slopes.rows() + targets[k].response];
  return bias.cwiseAbs2();
}

// x' S x for each column x, reading only the lower triangle of S.
Vector quadratic_forms(const Matrix& lower, const Matrix& x) {
  constexpr Index kBlock = 128;
  const Index size = x.rows();
  Vector forms = Vector::Zero(x.cols());
  for (Index first = 0; first < size; first += kBlock) {
    const Index width = std::min(kBlock, size - first);
    const Index rest = size - first - width;
    const Matrix tile = lower.block(first, first, width, width).selfadjointView<Eigen::Lower>();
    Matrix sums = product(tile, x.middleRows(first, width));
    add_product(sums, 2, transposed(lower.block(first + width, first, rest, width)),
                x.bottomRows(rest));
    forms += column_dots(sums, x.middleRows(first, width));
  }
  return forms;
}

CancellingSums by_slopes(const Model& model, const Moments& test, const Targets& targets) {
  const Matrix slopes = model.slopes(targets);
  const Index d = slopes.rows();
  const Vector forms = quadratic_forms(test.products, slopes);
  CancellingSums errors{squared_bias(model, test, slopes, targets), Vector(slopes.cols())};
  Vector cross;
  for (Index k = 0; k < slopes.cols(); ++k) {
    const Index y = d + targets[k].response;
    if (k == 0 || targets[k].response != targets[k - 1].response) cross = test.products.row(y);
    errors.sums[k] += (test.squares[y] - 2 * cross.dot(slopes.col(k)) + forms[k]) / test.weight;
    errors.terms[k] =
        (test.squares[y] + slopes.col(k).cwiseAbs2().dot(test.squares.head(d))) / test.weight;
  }
  return errors;
}

// The test set's mean products about the training centre, for the slopes of the solver's
// coordinates `basis` * z.
QuadraticForm in_basis(const LinearModel& model, const Moments& test, const Matrix& basis) {
  const Matrix slopes = model.slopes_of(basis);
  const Index d = slopes.rows();
  const Index responses = test.products.rows() - d;
  const Vector gap = test.mean.minus(model.scaling().centre);
  Matrix products(d + responses, d);
  products.topRows(d) = test.products.topRows(d).selfadjointView<Eigen::Lower>();
  products.bottomRows(responses) = test.products.bottomRows(responses);
  for (Index j = 0; j < d; ++j)
    products.col(j) = products.col(j) * (1 / test.weight) + gap[j] * gap;
  const Matrix half = product(products, slopes);
  const Vector squares =
      test.squares.tail(responses) / test.weight + gap.tail(responses).cwiseAbs2();
  QuadraticForm form{product(transposed(slopes), half.topRows(d)),
                     half.bottomRows(responses).transpose(),
                     squares,
                     squares,
                     {}};
  form.square_terms = Vector::Constant(basis.cols(), form.square.lpNorm<Eigen::Infinity>());
  const Indices& free = model.scaling().free;
  if (free.empty()) return form;

  // The free columns' own fit is a fixed part of each response's slopes.
  const Matrix own = select_rows(model.free_fit(), free);
  const Matrix with_free = select_columns(products, free);
  const Matrix among_free = select_rows(with_free, free);
  add_product(form.linear, -1, transposed(select_rows(half, free)), own);
  form.constant += column_dots(
      own, Matrix(product(among_free, own) - 2 * with_free.bottomRows(responses).transpose()));
  form.constant_terms +=
      product(transposed(Matrix(own.cwiseAbs2())), Vector(among_free.diagonal()));
  return form;
}

}  // namespace

Vector sound_errors(CancellingSums errors, const Grid& grid, double least) {
  for (Index first = 0; first < errors.sums.size(); first += grid.size()) {
    for (Index l = 0; l < grid.size(); ++l) {
      double& sum = errors.sums[first + l];
      const bool lost = sum < kLeastErrorShare * errors.terms[first + l] || grid.lambda[l] < least;
      if (lost && grid.lambda[l] >= grid.exact_from) sum = kNaN;
    }
  }
  return std::move(errors.sums);
}

CancellingSums errors_by_slopes(const Model& model, const Moments& test, const Grid& grid) {
  const Targets targets = all_targets(grid, model.problem().data.responses());
  CancellingSums errors{Vector(size_of(targets)), Vector(size_of(targets))};
  in_batches(targets, [&](Index first, const Targets& batch) {
    const CancellingSums part = by_slopes(model, test, batch);
    errors.sums.segment(first, size_of(batch)) = part.sums;
    errors.terms.segment(first, size_of(batch)) = part.terms;
  });
  return errors;
}

Vector squared_errors(const LinearModel& model, const Moments& test, const Grid& grid) {
  const Data& data = model.problem().data;
  const Index count = grid.size() * data.responses();
  // With far more targets than columns, it is cheaper to bring the test set to the solver once than
  // to bring each solution back. Such errors are never refined.
  std::optional<CancellingSums> errors;
  if (count >= 2 * data.predictors) {
    const auto form_in = [&](const Matrix& basis) { return in_basis(model, test, basis); };
    errors = model.solver().path_errors(form_in, model.shifts(grid.lambda));
  }
  // What is refined from the rows cancels here, so it is not worth refining twice.
  const double least = errors || model.refines() ? model.trusted_from() : 0;
  if (!errors) {
    errors =
        errors_by_slopes(model, test, {grid.lambda, model.refines() ? kInfinity : grid.exact_from});
  }
  return sound_errors(*std::move(errors), grid, least);
}

Vector extended_errors(const Model& model, const ExtendedMoments& test, const Grid& grid) {
  const Targets targets = all_targets(grid, model.problem().data.responses());
  Vector errors(size_of(targets));
  in_batches(targets, [&](Index first, const Targets& batch) {
    errors.segment(first, size_of(batch)) =
        mean_squares(test, model.scaling().centre, model.slopes(batch), batch);
  });
  return errors;
}

}  // namespace ridgecv
