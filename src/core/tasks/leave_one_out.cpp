#include "core/tasks/leave_one_out.h"

#include <cmath>

#include "core/data/combination.h"
#include "core/tasks/shrinkage.h"

namespace ridgecv {
namespace {

// Dividing by the slack multiplies the leverage's error. Where that is already large and refits are
// cheap, many more rows are worth one.
double least_slack(const Model& model, double lambda, bool interpolates) {
  const Data& data = model.problem().data;
  const bool cheap =
      !data.generate && product_of(data.rows, data.predictors, data.predictors) < kNegligibleWork;
  const bool mild = model.solver().bounds().least_shift(kQrCondition) <= model.shift(lambda);
  return cheap && !mild && !interpolates ? kLeastDoubtfulSlack : kLeastSlack;
}

// One block of rows; every vector and matrix has a padded number of them.
struct RowBlock {
  Index first;
  RowSpan rows;
  Vector shares;
  Matrix observed;  // The centred responses.
  Vector slack;  // How far each row is from deciding its own fit. Too little, and it is refitted.
};

// Receives one response's deleted residuals, rows by penalties, once the slack is known.
using Emit = std::function<void(Index, Matrix&)>;
using ClosedForm = std::function<void(RowBlock&, const Emit&)>;

double equal_share(const Data& data) {
  return data.weights == nullptr ? 1 / to_double(data.rows) : 0;
}

// The usual case, in which the columns leave the rows room to differ from their fit.
ClosedForm by_leverage(const Model& model, const Vector& shifts, Index exact) {
  const Data& data = model.problem().data;
  const Directions all = model.directions();
  const Index count = all.values.size() - all.free;
  const auto shrinkage = std::make_shared<const Shrinkage>(
      all.values.tail(count), all.rhs.bottomRows(count), shifts, equal_share(data));
  const Combination combination(data, model.scaling().centre, all.directions);
  const Vector free_inverse = all.values.head(all.free).cwiseInverse();
  const Matrix free_fit = free_inverse.asDiagonal() * all.rhs.topRows(all.free);
  const double intercept = model.problem().intercept ? 1 : 0;
  return [=](RowBlock& block, const Emit& emit) {
    const Index rows = block.shares.size();
    Matrix scores(rows, free_inverse.size() + count);
    scores.bottomRows(rows - block.rows.size).setZero();
    combination.assign(block.rows, scores.topRows(block.rows.size));
    const auto free = scores.leftCols(free_inverse.size());
    const Vector free_leverage = product(Matrix(free.cwiseAbs2()), free_inverse);
    const Vector base = 1 - block.shares.array() * (intercept + free_leverage.array());
    const Matrix unexplained = block.observed - product(free, free_fit);
    Matrix fit;
    Matrix leverage;
    Vector unheeded = block.slack;  // An estimate is not worth a refit.
    for (Index y = 0; y < unexplained.cols(); ++y) {
      shrinkage->sums(scores.rightCols(count), block.shares, y, fit, leverage);
      for (Index l = 0; l < fit.cols(); ++l) {
        simd::active().deleted_residuals(
            unexplained.col(y).data(), base.data(), block.shares.data(), leverage.col(l).data(),
            fit.col(l).data(), (l < exact ? block.slack : unheeded).data(), rows);
      }
      emit(y, fit);
    }
  };
}

// When the columns can fit every row, residual and 1 - leverage both vanish with the penalty. Here
// each is a sum over the directions, and the penalty cancels on paper.
ClosedForm by_cancelling(const Model& model, const RowDirections& all, const Vector& shifts,
                         Index exact) {
  const auto shrinkage = std::make_shared<const Shrinkage>(
      all.penalised.values, all.penalised.rhs, shifts, equal_share(model.problem().data));
  const Vector null_share = all.nulls.rowwise().squaredNorm();
  const Matrix null_part = product(all.nulls, all.null_parts);
  const Matrix vectors = all.penalised.vectors;
  // A row far below the mean leverage lives on entries that are small beside their rounding.
  const Index last = exact - 1;
  const double total_leverage = (all.penalised.values.array() + shifts[last]).inverse().sum();
  const double least_leverage = all.refits_do_better ? kLeastLeverageShare * total_leverage : 0;
  return [=](RowBlock& block, const Emit& emit) {
    const Index rows = block.rows.size;
    Matrix scores = Matrix::Zero(block.shares.size(), vectors.cols());
    scores.topRows(rows) = vectors.middleRows(block.first, rows);
    block.slack.head(rows) =
        scores.topRows(rows).rowwise().squaredNorm() + null_share.segment(block.first, rows);
    Matrix fit;
    Matrix leverage;
    for (Index y = 0; y < null_part.cols(); ++y) {
      shrinkage->sums(scores, block.shares, y, fit, leverage);
      for (Index i = 0; i < rows; ++i) {
        const Index row = block.first + i;
        const auto mu = (1 - block.shares[i]) * shifts.transpose().array();
        auto residual = fit.row(i).array();
        if (null_share[row] < kNullShareNoise) {
          if (leverage(i, last) < least_leverage) block.slack[i] = 0;
          residual /= leverage.row(i).array();
        } else {
          residual = (null_part(row, y) + mu * residual) /
                     (null_share[row] + mu * leverage.row(i).array());
        }
        residual /= std::sqrt(block.shares[i]);
      }
      emit(y, fit);
    }
  };
}

class LeaveOneOut {
 public:
  LeaveOneOut(const Model& model, const Grid& grid, const Scoring& scoring)
      : model_(model),
        data_(model.problem().data),
        grid_(grid),
        scoring_(scoring),
        targets_(all_targets(grid, data_.responses())),
        rows_(data_.present_rows()),
        total_weight_(data_.weights_of(rows_).sum()),
        refitted_(rows_.size(), 0) {
    if (scoring.keep) score_.predictions.resize(size_of(rows_), size_of(targets_));
  }

  Score run(const Planner& planner, const Trained& all_rows) && {
    const Vector shifts = model_.shifts(grid_.lambda);
    const Index exact = (grid_.lambda.array() >= grid_.exact_from).count();
    std::optional<RowDirections> by_row = model_.row_directions();
    least_slack_ = least_slack(model_, grid_.lambda[exact - 1], by_row.has_value());
    const ClosedForm closed_form =
        by_row ? by_cancelling(model_, *by_row, shifts, exact) : by_leverage(model_, shifts, exact);
    by_row.reset();
    const double flops =
        product_of(4, rows_.size(), model_.rank() + 8, data_.width() + size_of(targets_));
    Tally tally = tally_blocks(
        size_of(rows_), block_rows(), flops, Tally(size_of(targets_), scoring_.absolute),
        [&](Index first, Index count, Tally& part) { add_block(closed_form, first, count, part); });
    refit(planner, all_rows, tally);
    tally.finish(data_, targets_, score_);
    if (scoring_.keep) score_.rows = std::move(rows_);
    return std::move(score_);
  }

 private:
  // Many responses have more factors than stay in cache, and each block reads them all.
  Index block_rows() const {
    const Index cached = rows_per_block(4 * (model_.rank() + grid_.size()) / 3);
    return product_of(model_.rank(), targets_.size()) > 1e6 ? std::max<Index>(cached, 144) : cached;
  }

  void add_block(const ClosedForm& closed_form, Index first, Index count, Tally& tally) {
    const RowSpan rows = RowSpan(rows_).slice(first, count);
    const Vector weights = data_.weights_of(rows);
    RowBlock block{
        first, rows, Vector::Zero(padded(count)),
        RowReader(data_, rows)
            .read_padded(index_range(data_.predictors, data_.width()), model_.scaling().centre),
        Vector::Ones(padded(count))};
    block.shares.head(count) = weights / total_weight_;
    tally.add_weights(weights);
    closed_form(block, [&](Index response, Matrix& residuals) {
      for (Index i = 0; i < count; ++i) {
        if (block.slack[i] >= least_slack_) continue;
        refitted_[first + i] = 1;
        residuals.row(i).setZero();
      }
      tally.add(residuals, weights, response * grid_.size());
      if (!scoring_.keep) return;
      score_.predictions.block(first, response * grid_.size(), count, grid_.size()) =
          ((-residuals.topRows(count)).colwise() + observed(rows, response)) /
          data_.units[data_.predictors + response];
    });
  }

  Vector observed(RowSpan rows, Index response) const {
    Vector values(rows.size);
    RowReader(data_, rows).read(data_.predictors + response, 0, 0, values.data());
    return values;
  }

  // Sends the rows that the closed form cannot serve through the fold loop.
  void refit(const Planner& planner, const Trained& all_rows, Tally& tally) {
    Indices positions;
    std::vector<int> cells(rows_.size(), 0);
    for (Index i = 0; i < size_of(rows_); ++i) {
      if (refitted_[i] == 0) continue;
      cells[i] = static_cast<int>(positions.size());
      positions.push_back(i);
    }
    const Index count = size_of(positions);
    if (count == 0) return;
    for (Index i = 0; i < size_of(rows_); ++i) {
      if (refitted_[i] == 0) cells[i] = static_cast<int>(count);
    }
    const Index cell_count = std::min(count + 1, size_of(rows_));
    std::vector<Split> splits(count);
    for (Index k = 0; k < count; ++k) splits[k] = leave_out_cell(k, cell_count);
    const auto layout =
        std::make_shared<const Layout>(layout_of_cells(rows_, cells, std::move(splits)));
    Planner refitter = planner.refitter(all_rows, layout);
    const std::vector<Score> scores = score_splits(refitter, layout, grid_, {true, false, true});
    for (Index k = 0; k < count; ++k) add_refit(positions[k], scores[k], tally);
  }

  // The absolute error of a single row is the size of its residual.
  void add_refit(Index position, const Score& refit, Tally& tally) {
    Matrix residuals = refit.error.transpose();
    for (Index k = 0; k < residuals.size(); ++k) {
      residuals(k) *= data_.units[data_.predictors + targets_[k].response];
    }
    tally.add(residuals, data_.weights_of(refit.rows));
    if (scoring_.keep) score_.predictions.row(position) = refit.predictions;
  }

  const Model& model_;
  const Data& data_;
  const Grid& grid_;
  Scoring scoring_;
  Targets targets_;
  Rows rows_;
  double total_weight_;
  double least_slack_ = 0;
  std::vector<char> refitted_;
  Score score_;
};

}  // namespace

Requirements for_leave_one_out(Requirements needs) {
  needs.output = Requirements::kWholePath;
  needs.trusted_condition = kStrictCondition;
  needs.refinable_condition = 0;
  return needs;
}

Score leave_one_out(const Planner& planner, const Trained& all_rows, const Grid& grid,
                    const Scoring& scoring) {
  return LeaveOneOut(*all_rows.model, grid, scoring).run(planner, all_rows);
}

}  // namespace ridgecv
