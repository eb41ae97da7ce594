// Runs every route of the core without R, and prints each answer as: name, digits, value. It fails
// if the number of threads changes a bit, or if a job does not stop when it should.
#include <Eigen/Eigenvalues>
#include <atomic>
#include <cstdio>
#include <map>
#include <thread>

#include "core/linalg/tridiagonal.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "core/tasks/cross_validate.h"
#include "core/tasks/describe.h"
#include "core/tasks/predict.h"
#include "core/tasks/summarise.h"
#include "examples.h"

namespace driver {
namespace {

constexpr int kThreads = 3;
constexpr int kFolds = 4;

using Answers = std::map<std::string, Matrix>;

void require(bool holds, const std::string& claim) {
  if (!holds) throw std::logic_error("It is not true that " + claim + ".");
}

// Stands in for R's LAPACK.
bool eigensolver(int size, double* diagonal, double* off_diagonal, double* values,
                 double* vectors) {
  Eigen::SelfAdjointEigenSolver<Matrix> solver;
  solver.computeFromTridiagonal(
      Vector::Map(diagonal, size), Vector::Map(off_diagonal, size - 1),
      vectors == nullptr ? Eigen::EigenvaluesOnly : Eigen::ComputeEigenvectors);
  Vector::Map(values, size) = solver.eigenvalues();
  if (vectors != nullptr) Matrix::Map(vectors, size, size) = solver.eigenvectors();
  return solver.info() == Eigen::Success;
}

std::vector<int> folds_of(const Rows& rows) { return deal_rows(1, 0, size_of(rows), kFolds); }

Layout k_folds(const Rows& rows) {
  std::vector<Split> splits(kFolds);
  for (int k = 0; k < kFolds; ++k) splits[k] = leave_out_cell(k, kFolds);
  return layout_of_cells(rows, folds_of(rows), splits);
}

Matrix errors_of(Problem problem, const Validation& validation, const PenaltyRequest& request,
                 Knowledge knowledge = {}) {
  const CrossValidation result = cross_validate(problem, knowledge, validation, request);
  Matrix errors(result.training.error.size(), size_of(result.splits));
  for (Index s = 0; s < errors.cols(); ++s) errors.col(s) = result.splits[s].error;
  return errors;
}

// As if the rows had come in two equal chunks, and were gone.
Matrix errors_from_summaries(Problem problem, const PenaltyRequest& request) {
  const Rows rows = problem.data.present_rows();
  const std::vector<ExtendedMoments> chunk =
      summarise_groups(problem.data, {rows, folds_of(rows), kFolds});
  std::vector<std::vector<Addend>> sums(kFolds);
  for (int k = 0; k < kFolds; ++k) sums[k].assign(2, {&chunk[k], nullptr, 1});
  Knowledge knowledge;
  knowledge.inspected = true;
  for (const ExtendedMoments& cell : add_up(sums)) {
    knowledge.cells.push_back(std::make_shared<ExtendedMoments>(cell));
  }
  problem.data.rows = 0;
  problem.data.weights = nullptr;
  const Rows cells(rows.begin(), rows.begin() + kFolds);
  return errors_of(problem, {{k_folds(cells)}, false, {}}, request, knowledge);
}

Matrix predictions(const Example& example, const Fit& fit) {
  Data data = example.problem().data;
  data.columns.resize(data.predictors);
  const Coefficients& found = fit.coefficients;
  Matrix out(data.rows, found.level.size());
  if (example.kernel.terms.empty()) {
    predict_linear(data, fit.centre, found.weights, found.level, out);
  } else {
    Data support = data;
    if (!example.landmarks.empty()) support.rows = size_of(example.landmarks);
    predict_kernel(data, example.kernel, fit, support, out);
  }
  return out;
}

Answers run_tasks(const Example& example) {
  Problem problem = example.problem();
  std::optional<Landmarks> landmarks;
  if (!example.landmarks.empty()) {
    problem = landmarks.emplace(problem, example.landmarks).linear_problem();
  }
  const PenaltyRequest request{
      example.lambda.size() > 0 ? PenaltyRequest::kLambda : PenaltyRequest::kDefaultGrid,
      example.lambda};
  const Rows rows = problem.data.present_rows();
  Answers answers;
  answers["squared errors"] = errors_of(problem, {{k_folds(rows)}, false, {}}, request);
  answers["absolute errors"] = errors_of(problem, {{k_folds(rows)}, false, {true}}, request);
  if (!example.iterative) {
    answers["leave-one-out"] = errors_of(problem, {{Layout{rows, {}}}, true, {}}, request);
  }
  Knowledge knowledge;
  Fit result = fit(problem, knowledge, request);
  require(knowledge.needed_stable_route == example.needs_stable_route,
          example.name + " takes its route");
  if (!example.iterative && example.kernel.terms.empty()) {
    Vector values = spectrum(problem, knowledge, 0).directions.values;
    std::sort(values.data(), values.data() + values.size());  // Rounding decides their order.
    answers["spectrum"] = values;
    if (example.x.rows() > example.x.cols()) {
      answers["errors from summaries"] = errors_from_summaries(problem, request);
    }
  }
  if (landmarks) restate(*landmarks, result);
  answers["df"] = result.df;
  answers["coefficients"] = result.coefficients.weights;
  answers["predictions"] = predictions(example, result).topRows(100);
  return answers;
}

Answers answers_on(int threads, const Example& example) {
  const Progress progress;
  const ThreadScope scope(threads, [&] { require(progress.done() >= 0, "progress is a share"); });
  return run_tasks(example);
}

template <class Expected, class Job>
void require_throw(const std::string& claim, Job job) {
  try {
    job();
  } catch (const Expected&) {
    return;
  }
  require(false, claim);
}

void check_interrupt(const Example& example) {
  struct Interrupt {};
  require_throw<Interrupt>("an interrupt stops " + example.name, [&] {
    const ThreadScope scope(kThreads, [] { throw Interrupt(); });
    for (int round = 0; round < 1000; ++round) run_tasks(example);
  });
}

void check_failing_helper() {
  require_throw<std::bad_alloc>("a helper's failure reaches the caller", [] {
    const ThreadScope scope(kThreads, [] {});
    const std::thread::id caller = std::this_thread::get_id();
    std::atomic<bool> failing{false};
    parallel_for(kThreads, kInfinity, [&](Index) {
      while (std::this_thread::get_id() == caller && !failing) std::this_thread::yield();
      if (std::this_thread::get_id() == caller) return;
      failing = true;
      throw std::bad_alloc();
    });
  });
}

void print(const Example& example, const Answers& answers) {
  for (const auto& [name, values] : answers) {
    for (Index i = 0; i < values.size(); ++i) {
      std::printf("%s: %s\t%g\t%.17g\n", example.name.c_str(), name.c_str(), example.digits,
                  values(i));
    }
  }
}

void run() {
  set_tridiagonal_eigensolver(eigensolver);
  check_failing_helper();
  for (const Example& example : examples()) {
    check_interrupt(example);
    const Answers answers = answers_on(kThreads, example);
    require(answers == answers_on(1, example), example.name + " is the same on one thread");
    print(example, answers);
  }
}

}  // namespace
}  // namespace driver

int main() {
  try {
    driver::run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
