#include "core/tasks/curve.h"

#include <cmath>
#include <map>

namespace ridgecv {
namespace {

// Where a penalty's results stand.
struct Source {
  Index part;
  Index position;
};

// The variance of the mean of these splits' errors, in units of `size` squared: squares of errors
// near 1e300 would overflow.
Vector variance_of_mean(const std::vector<const Vector*>& errors, const Vector& size) {
  const double count = to_double(errors.size());
  Vector mean = Vector::Zero(size.size());
  for (const Vector* own : errors) mean += *own / count;
  Vector squares = Vector::Zero(size.size());
  for (const Vector* own : errors) squares += (*own - mean).cwiseQuotient(size).cwiseAbs2();
  return squares / (count * (count - 1));
}

// Frees each part's predictions as it goes.
Score gather_scores(const std::vector<Score*>& parts, const std::vector<Source>& sources,
                    Index responses) {
  const Index count = size_of(sources) * responses;
  const Score& first = *parts[0];
  Score joined{Vector(count), Vector(first.se.size() > 0 ? count : 0), first.rows,
               Matrix(first.predictions.rows(), first.predictions.size() > 0 ? count : 0)};
  for (Index k = 0; k < count; ++k) {
    const Source source = sources[k % size_of(sources)];
    const Score& part = *parts[source.part];
    const Index from = k / size_of(sources) * (part.error.size() / responses) + source.position;
    joined.error[k] = part.error[from];
    if (joined.se.size() > 0) joined.se[k] = part.se[from];
    if (joined.predictions.size() > 0) joined.predictions.col(k) = part.predictions.col(from);
  }
  for (Score* part : parts) part->predictions = Matrix();
  return joined;
}

}  // namespace

Indices Curve::best() const {
  Indices found(responses(), 0);
  for (Index y = 0; y < size_of(found); ++y) {
    const double* errors = &overall.error[y * lambda.size()];
    for (Index l = 1; l < lambda.size(); ++l) {
      if (errors[l] < errors[found[y]] || std::isnan(errors[found[y]])) found[y] = l;
    }
  }
  return found;
}

Score average_splits(const std::vector<Score>& splits, const Vector& shares,
                     const std::vector<int>& repeat_of_split) {
  const double total = shares.sum();
  Vector mean = Vector::Zero(splits[0].error.size());
  std::map<int, std::vector<const Vector*>> repeats;
  for (Index s = 0; s < size_of(splits); ++s) {
    mean += splits[s].error * (shares[s] / total);
    repeats[repeat_of_split.empty() ? 0 : repeat_of_split[s]].push_back(&splits[s].error);
  }
  const Vector size = (mean.array() == 0).select(1, mean.cwiseAbs());
  Vector variance = Vector::Zero(mean.size());
  for (const auto& repeat : repeats) variance += variance_of_mean(repeat.second, size);
  return {mean, (variance / to_double(repeats.size())).cwiseSqrt().cwiseProduct(size), {}, {}};
}

Vector falling(Vector lambda) {
  double* first = lambda.data();
  std::sort(first, first + lambda.size(), std::greater<>());
  return lambda.head(std::unique(first, first + lambda.size()) - first);
}

Curve gather(std::vector<Curve> parts, const Vector& lambda) {
  std::map<double, Source> latest;
  for (Index p = 0; p < size_of(parts); ++p) {
    for (Index l = 0; l < parts[p].lambda.size(); ++l) latest[parts[p].lambda[l]] = {p, l};
  }
  std::vector<Source> sources;
  Matrix df(lambda.size(), parts[0].df.size() / parts[0].lambda.size());
  for (Index l = 0; l < lambda.size(); ++l) {
    const Source& source = sources.emplace_back(latest.at(lambda[l]));
    const Curve& part = parts[source.part];
    df.row(l) = Matrix::Map(part.df.data(), part.lambda.size(), df.cols()).row(source.position);
  }
  const auto gathered = [&](auto score_of) {
    std::vector<Score*> scores;
    scores.reserve(parts.size());
    for (Curve& part : parts) scores.push_back(&score_of(part));
    return gather_scores(scores, sources, parts[0].responses());
  };
  Curve curve{lambda,
              Vector::Map(df.data(), df.size()),
              gathered([](Curve& part) -> Score& { return part.training; }),
              gathered([](Curve& part) -> Score& { return part.overall; }),
              {}};
  for (Index s = 0; s < size_of(parts[0].splits); ++s) {
    curve.splits.push_back(gathered([s](Curve& part) -> Score& { return part.splits[s]; }));
  }
  return curve;
}

}  // namespace ridgecv
