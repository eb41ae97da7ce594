#include "core/groups/group_search.h"

#include <cmath>

#include "core/parallel.h"
#include "core/progress.h"

namespace ridgecv {
namespace {

// Geometric means over the responses.
double typical_penalty(const Curve& curve) {
  return std::exp(select_rows(curve.lambda, curve.best()).array().log().mean());
}

double typical_error(const Curve& curve) {
  const auto errors =
      Matrix::Map(curve.overall.error.data(), curve.lambda.size(), curve.responses());
  return std::exp(errors.colwise().minCoeff().array().max(kLeastPenalty).log().mean());
}

struct GroupPenalties {
  double lambda;  // The least of them, apart from 0.
  Vector ratios;  // Each over that one. They may be 0 or infinite.
};

class GroupSearch {
 public:
  GroupSearch(GroupedError& error, const Groups& groups, Index rows, bool reml)
      : error_(error),
        descent_(error.descent()),
        rows_(to_double(rows)),
        sizes_(groups.sums(Vector::Ones(size_of(groups.of_column))).cwiseMin(rows_)),
        reml_(reml) {}

  GroupPenalties run(double shared) const {
    const Progress progress(0.7);
    Minimum first = descent_.evaluate(criterion(), error_.guess(shared));
    Minimum second = descent_.evaluate(criterion(), Vector::Constant(sizes_.size(), shared));
    if (second.at.value < first.at.value) std::swap(first, second);
    first = descend(first);
    if (std::pow(std::min(rows_, sizes_.sum()), 3) < kNegligibleWork) {
      second = descend(second);  // The error may have several minima.
      if (second.at.value < first.at.value - descent_.tolerance) first = second;
    }
    return as_ratios(reml_ ? first.lambda : with_zeros(first));  // To REML, 0 is another model.
  }

  Vector df(const GroupPenalties& penalties) const {
    const auto off = penalties.ratios.array() == kInfinity;
    const Vector lambda =
        off.select(descent_.traces / kEpsilon, penalties.lambda * penalties.ratios);
    return off.select(0, df_or_nan(lambda.cwiseMax(descent_.least_share * descent_.traces)));
  }

 private:
  Vector most_df() const { return error_.df_per_column() * sizes_; }

  Criterion criterion() const {
    return [this](const Vector& lambda) {
      const Progress step(0.05);
      checkpoint();
      return error_.at(lambda);
    };
  }

  Vector df_or_nan(const Vector& lambda) const {
    try {
      return error_.df(lambda);
    } catch (const Declined&) {
      return Vector::Constant(lambda.size(), kNaN);
    }
  }

  // What it is near the minimum if each group's eigenvalues are equal.
  Vector curvature(const Vector& lambda) const {
    const Vector df = df_or_nan(lambda);
    const Vector kept = df.cwiseQuotient(most_df());
    const Vector own = df.cwiseProduct(kept) / rows_;
    if (std::isnan(own.sum())) return Vector::Zero(own.size());
    return reml_ ? own : Vector(2 * own.array() * (1 - kept.array()));
  }

  Minimum descend(const Minimum& start) const {
    return descent_.minimise(criterion(), start, curvature(start.lambda));
  }

  // A group that is all but unshrunk, and still wants a smaller penalty, gets none.
  Vector with_zeros(const Minimum& best) const {
    const Vector spare = most_df() - df_or_nan(best.lambda);
    Vector lambda =
        (spare.array() < kDfMargin && best.at.gradient.array() > 0).select(0, best.lambda);
    const bool worse =
        lambda != best.lambda && descent_.evaluate(criterion(), lambda).at.value > best.at.value;
    return worse ? best.lambda : lambda;
  }

  GroupPenalties as_ratios(Vector lambda) const {
    double least = kInfinity;
    for (Index g = 0; g < lambda.size(); ++g) {
      if (counts_as_infinite(lambda[g], descent_.traces[g])) lambda[g] = kInfinity;
      if (lambda[g] > 0) least = std::min(least, lambda[g]);
    }
    if (least == kInfinity) return {1, lambda};
    return {least, lambda / least};
  }

  GroupedError& error_;
  Descent descent_;
  double rows_;
  Vector sizes_;  // The highest rank that each group can have.
  bool reml_;
};

}  // namespace

Matrix Groups::sums(const Matrix& x) const {
  Matrix found = Matrix::Zero(count, x.cols());
  for (Index j = 0; j < x.rows(); ++j) {
    if (of_column[j] >= 0) found.row(of_column[j]) += x.row(j);
  }
  return found;
}

Vector Groups::scaled_factors(Vector factors, const Vector& ratios) const {
  for (Index j = 0; j < factors.size(); ++j) {
    if (of_column[j] >= 0) factors[j] *= ratios[of_column[j]];
  }
  return factors;
}

SlopedErrors SlopedErrors::weighted_sum(const std::vector<SlopedErrors>& parts,
                                        const Vector& shares) {
  SlopedErrors total{0 * parts[0].errors, 0 * parts[0].slopes};
  for (Index s = 0; s < size_of(parts); ++s) {
    total.errors += shares[s] * parts[s].errors;
    total.slopes += shares[s] * parts[s].slopes;
  }
  return total;
}

// One penalty for all groups is both a start, and the error to beat.
CrossValidation search_groups(Groupable& subject, const Validation& validation) {
  CrossValidation result;
  {
    const Progress first(0.2);
    result = subject.search_penalty({});
  }
  const Groups groups(validation.groups);
  result.group_ratios = Vector::Ones(groups.count);
  if (result.curve.overall.error.hasNaN()) return result;  // No split has a score.

  const bool reml = validation.scheme == Validation::kReml;
  const std::unique_ptr<GroupedError> error = subject.grouped_error(groups);
  const GroupSearch search(*error, groups, subject.planner().rows(), reml);
  const GroupPenalties found = search.run(typical_penalty(result.curve));

  const Vector given = subject.planner().specification().objective.penalty_factor;
  subject.set_penalty_factor(groups.scaled_factors(given, found.ratios));
  CrossValidation tuned = subject.search_penalty(Vector::Constant(1, found.lambda));
  if (typical_error(tuned.curve) <= typical_error(result.curve)) {
    result = std::move(tuned);
    result.group_ratios = found.ratios;
  } else {
    subject.set_penalty_factor(given);
  }
  result.group_df = search.df({typical_penalty(result.curve), result.group_ratios});
  return result;
}

}  // namespace ridgecv
