#include "core/tasks/score.h"

#include <cmath>

#include "core/data/combination.h"
#include "core/data/sparse_columns.h"
#include "core/parallel.h"
#include "core/progress.h"

namespace ridgecv {
namespace {

constexpr Index kMostStripes = 64;

Score score_batch(const Model& model, const Rows& rows, const Targets& targets,
                  const Scoring& scoring) {
  const Data& data = model.problem().data;
  const Mean& centre = model.scaling().centre;
  const Predictor predict = model.predictor(targets);
  const Index count = size_of(targets);
  Score result;
  if (scoring.keep) result.predictions.resize(size_of(rows), count);
  const auto add_block = [&](Index first, Index size, Tally& tally) {
    const RowSpan block = RowSpan(rows).slice(first, size);
    const RowReader reader(data, block);
    Matrix values = predict(block);
    Vector observed(size);
    for (Index k = 0; k < count; ++k) {
      const Index y = data.predictors + targets[k].response;
      if (k == 0 || targets[k].response != targets[k - 1].response) {
        reader.read(y, centre, observed.data());
      }
      if (scoring.keep) {
        result.predictions.col(k).segment(first, size) =
            (values.col(k).array() + centre.low[y] + centre.high[y]) / data.units[y];
      }
      simd::active().add_scaled(observed.data(), -1, values.col(k).data(), size);
    }
    const Vector weights = data.weights_of(block);
    tally.add_weights(weights);
    tally.add(values, weights);
  };
  tally_blocks(size_of(rows), rows_per_block(size_of(data.sparse->dense_columns()) + count),
               product_of(2, rows.size(), row_cost(data) + 8, count + 16),
               Tally(count, scoring.absolute), add_block)
      .finish(data, targets, result);
  return result;
}

Score score_rows(const Model& model, Rows rows, const Targets& targets, const Scoring& scoring) {
  const Index count = size_of(targets);
  Score result{Vector(count), Vector(count), {}, {}};
  in_batches(targets, [&](Index first, const Targets& batch) {
    Score part = score_batch(model, rows, batch, scoring);
    result.error.segment(first, size_of(batch)) = part.error;
    result.se.segment(first, size_of(batch)) = part.se;
    if (size_of(batch) == count) {
      result.predictions = std::move(part.predictions);
    } else if (scoring.keep) {
      result.predictions.resize(size_of(rows), count);
      result.predictions.middleCols(first, size_of(batch)) = part.predictions;
    }
  });
  if (scoring.keep) result.rows = std::move(rows);
  return result;
}

// From the summary where that is safe, and from the rows for the rest.
Vector squared_errors(const Model& model, const std::function<Rows()>& test_rows,
                      const Grid& grid) {
  const Data& data = model.problem().data;
  Vector errors = model.summary_errors(grid, test_rows);
  for (Index y = 0; y < data.responses(); ++y) {
    const double inverse_unit = 1 / data.response_unit(y);
    auto own = errors.segment(y * grid.size(), grid.size());
    own = (own * inverse_unit) * inverse_unit;
  }
  Indices missing;
  Targets targets;
  for (Index k = 0; k < errors.size(); ++k) {
    if (!std::isnan(errors[k])) continue;
    missing.push_back(k);
    targets.push_back(target_at(grid, k));
  }
  if (missing.empty()) return errors;
  const Vector direct = score_rows(model, test_rows(), targets, {}).error;
  for (Index k = 0; k < direct.size(); ++k) errors[missing[k]] = direct[k];
  return errors;
}

}  // namespace

void Tally::add_weights(const Vector& weights) {
  weight_ += weights.sum();
  square_weight_ += weights.squaredNorm();
}

void Tally::add(const Matrix& residuals, const Vector& weights, Index first_target) {
  for (Index k = 0; k < residuals.cols(); ++k) {
    simd::active().tally_losses(residuals.col(k).data(), weights.data(), weights.size(), absolute_,
                                sums_.col(first_target + k).data());
  }
}

void Tally::add(const Tally& other) {
  sums_ += other.sums_;
  weight_ += other.weight_;
  square_weight_ += other.square_weight_;
}

void Tally::finish(const Data& data, const Targets& targets, Score& score) const {
  score.error = sums_.row(0) / weight_;
  const Vector variance =
      (sums_.row(1).transpose() / weight_ - score.error.cwiseAbs2()).cwiseMax(0);
  const double effective_rows = weight_ * weight_ / square_weight_;
  score.se = (variance / (effective_rows - 1)).cwiseSqrt();
  for (Index k = 0; k < size_of(targets); ++k) {
    for (int power = 0; power < (absolute_ ? 1 : 2); ++power) {
      score.error[k] /= data.response_unit(targets[k].response);
      score.se[k] /= data.response_unit(targets[k].response);
    }
  }
}

Tally tally_blocks(Index rows, Index block, double flops, const Tally& empty,
                   const std::function<void(Index, Index, Tally&)>& visit) {
  const Index stripe = block * ceil_div(ceil_div(rows, block), kMostStripes);
  std::vector<Tally> tallies(ceil_div(rows, stripe), empty);
  Progress progress(0.9);
  parallel_chunks(rows, stripe, flops, [&](Index begin, Index size) {
    for (Index first = begin; first < begin + size; first += block) {
      progress.advance(to_double(std::min(block, rows - first)) / to_double(rows));
      visit(first, std::min(block, rows - first), tallies[begin / stripe]);
    }
  });
  Tally total = empty;
  for (const Tally& tally : tallies) total.add(tally);
  return total;
}

Score score(const Model& model, const std::function<Rows()>& test_rows, const Grid& grid,
            const Scoring& scoring) {
  if (!scoring.needs_rows()) return {squared_errors(model, test_rows, grid), {}, {}, {}};
  return score_rows(model, test_rows(), all_targets(grid, model.problem().data.responses()),
                    scoring);
}

std::vector<Score> score_splits(Planner& planner, const SharedLayout& layout, const Grid& grid,
                                const Scoring& scoring) {
  std::vector<Score> scores(layout->splits.size());
  planner.on_splits(layout, grid, [&](Index s, const Trained& trained) {
    scores[s] = score(*trained.model, trained.test_rows, grid, scoring);
  });
  return scores;
}

}  // namespace ridgecv
