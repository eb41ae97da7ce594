#include "core/tasks/leave_one_out.h"

#include <cmath>
#include <set>
#include <utility>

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
ClosedForm by_leverage(const Model& model, const Directions& all, const Vector& shifts,
                       Index exact) {
  const Data& data = model.problem().data;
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

// The positions of the `doubtful` rows in which some penalised column differs from all other rows.
Indices singletons(const Model& model, const Rows& rows, const std::vector<char>& doubtful) {
  const RowReader reader(model.problem().data, rows);
  std::set<Index> found;
  Vector column(size_of(rows));
  for (const Index j : model.scaling().penalised) {
    reader.read(j, 0, 0, column.data());
    // Of any three rows, two hold the usual value.
    const double second = column[1] == column[column.size() - 1] ? column[1] : column[0];
    const double usual = model.problem().intercept ? second : 0;
    const auto differs = [&](double value) { return value != usual; };
    const double* end = column.data() + column.size();
    const double* odd = std::find_if(&std::as_const(column)[0], end, differs);
    if (odd == end || std::any_of(odd + 1, end, differs)) continue;
    if (doubtful[odd - column.data()] != 0) found.insert(odd - column.data());
  }
  return {found.begin(), found.end()};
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
    const Directions all = by_row ? Directions() : model_.directions();
    const ClosedForm closed_form = by_row ? by_cancelling(model_, *by_row, shifts, exact)
                                          : by_leverage(model_, all, shifts, exact);
    by_row.reset();
    const double flops =
        product_of(4, rows_.size(), model_.rank() + 8, data_.width() + size_of(targets_));
    Tally tally = tally_blocks(
        size_of(rows_), block_rows(), flops, Tally(size_of(targets_), scoring_.absolute),
        [&](Index first, Index count, Tally& part) { add_block(closed_form, first, count, part); });
    if (all.values.size() > 0) add_singletons(all, shifts, tally);
    refit(planner, all_rows, tally);
    tally.finish(data_, targets_, score_);
    if (scoring_.keep) score_.rows = std::move(rows_);
    return std::move(score_);
  }

 private:
  // Many responses have more factors than stay in cache, and each block reads them all.
  Index block_rows() const {
    const Index cached = rows_per_block(4 * (model_.rank() + grid_.size()) / 3);
    return product_of(model_.rank(), targets_.size()) > kCachedEntries
               ? std::max<Index>(cached, 144)
               : cached;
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
          data_.response_unit(response);
    });
  }

  Vector observed(RowSpan rows, Index response) const {
    Vector values(rows.size);
    RowReader(data_, rows).read(data_.predictors + response, 0, 0, values.data());
    return values;
  }

  // A row that has a column to itself, such as a level seen once, has a leverage of exactly 1 at a
  // penalty of 0. So here too the penalty cancels on paper.
  void add_singletons(const Directions& all, const Vector& shifts, Tally& tally) {
    const bool sound = model_.solver().bounds().least_shift(kTrustedCondition) == 0;
    if (!sound || data_.generate || std::count(refitted_.begin(), refitted_.end(), 1) == 0) return;
    const Indices positions = singletons(model_, rows_, refitted_);
    Rows rows;
    for (const Index i : positions) rows.push_back(rows_[i]);
    if (rows.empty()) return;
    const Vector weights = data_.weights_of(rows);
    const Index count = all.values.size() - all.free;
    const Vector inverse_roots = all.values.tail(count).cwiseSqrt().cwiseInverse();
    const Shrinkage shrinkage(all.values.tail(count),
                              inverse_roots.asDiagonal() * all.rhs.bottomRows(count), shifts,
                              equal_share(data_));
    Matrix scores = Matrix::Zero(padded(size_of(rows)), count);
    Combination(data_, model_.scaling().centre,
                all.directions.rightCols(count) * inverse_roots.asDiagonal())
        .assign(rows, scores.topRows(size_of(rows)));
    const Vector shares =
        spread_rows(weights / total_weight_, index_range(0, size_of(rows)), scores.rows());
    const Vector reach = shares.cwiseProduct(scores.rowwise().squaredNorm());
    for (Index i = 0; i < size_of(rows); ++i)
      refitted_[positions[i]] = static_cast<char>(reach[i] < least_slack_);
    Matrix fit;
    Matrix leverage;
    for (Index y = 0; y < data_.responses(); ++y) {
      shrinkage.sums(scores, shares, y, fit, leverage);
      const Vector truth = observed(rows, y);
      for (Index i = 0; i < size_of(rows); ++i) {
        fit.row(i).array() /= shares[i] * leverage.row(i).array();
        if (refitted_[positions[i]] != 0) fit.row(i).setZero();
        if (!scoring_.keep) continue;
        score_.predictions.row(positions[i]).segment(y * grid_.size(), grid_.size()) =
            (truth[i] - fit.row(i).array()) / data_.response_unit(y);
      }
      tally.add(fit, weights, y * grid_.size());
    }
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
      residuals(k) *= data_.response_unit(targets_[k].response);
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
  needs.leverages = true;
  needs.trusted_condition = kStrictCondition;
  needs.refinable_condition = 0;
  return needs;
}

Score leave_one_out(const Planner& planner, const Trained& all_rows, const Grid& grid,
                    const Scoring& scoring) {
  return LeaveOneOut(*all_rows.model, grid, scoring).run(planner, all_rows);
}

}  // namespace ridgecv
