// Runs every route of the core without R, and prints each answer as: name, digits, value. It fails
// if the number of threads changes a bit, or if a job does not stop when it should.
#include <atomic>
#include <cstdio>
#include <thread>

#include "core/data/design.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "core/routes/factor_elimination.h"
#include "jobs.h"

namespace driver {
namespace {

constexpr int kThreads = 3;

Matrix answer_on(int threads, const Job& job, const Example& example) {
  const Progress progress;
  const ThreadScope scope(threads, [&] { require(progress.done() >= 0, "progress is a share"); });
  return job.run(example);
}

template <class Expected, class Work>
void require_throw(const std::string& claim, Work work) {
  try {
    work();
  } catch (const Expected&) {
    return;
  }
  require(false, claim);
}

void check_interrupt(const Example& example) {
  struct Interrupt {};
  require_throw<Interrupt>("an interrupt stops " + example.name, [&] {
    const ThreadScope scope(kThreads, [] { throw Interrupt(); });
    for (int round = 0; round < 10000; ++round) jobs_for(example)[0].run(example);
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

// Poor ones would only cost time, so no answer can show them. Two more factors cross the example's.
void check_starting_points(const Example& example, bool intercept) {
  Specification model = example.specification();
  Data& data = model.data;
  constexpr int kLevels = 50;
  std::vector<int> codes(example.codes.rbegin(), example.codes.rend());
  for (int& code : codes) code = 1 + code % kLevels;
  std::vector<int> turned = codes;
  std::rotate(turned.begin(), turned.begin() + 1, turned.end());
  for (const int* own : {codes.data(), turned.data()}) {
    data.categoricals.push_back({own, data.predictors, kLevels});
    for (int level = 1; level <= kLevels; ++level)
      data.columns.insert(data.columns.begin() + data.predictors++, {nullptr, own, level});
  }
  data.units.setOnes(data.width());
  const Design design(data, {}, nullptr, kSparseShareToIterate);
  const Problem problem(
      design.data(),
      {intercept, Vector::Ones(data.predictors), std::vector<bool>(data.predictors), nullptr, {}});
  const DualRows rows(problem.data, data.present_rows(), {});
  const Scaling scaling(problem, measure(problem.data, rows));
  const auto gram = std::make_shared<const ImplicitGram>(problem.data, rows, scaling);
  const Vector rhs = random_signs(size_of(scaling.penalised), 1);
  const Eigen::Vector3d shifts(1e-3, 10, 1e-5);
  const Matrix starts =
      eliminate_largest_factor(problem, *gram, scaling, {})(rhs, shifts, Vector::Constant(3, 1e-8));
  for (Index k = 0; k < shifts.size(); ++k) {
    const Vector x = with_padding(starts.col(k));
    Vector image(x.size());
    joint_multiplier(problem.data, {gram})({{0, &x, &image}});
    require((image + shifts[k] * x - with_padding(rhs)).norm() < 1e-7, "a start solves its system");
  }
}

void print_answers(const Example& example, const std::vector<Job>& jobs, double digits) {
  for (const Job& job : jobs) {
    const std::string name = example.name + ": " + job.name;
    const Matrix answer = answer_on(kThreads, job, example);
    require(answer == answer_on(1, job, example), name + " is the same on one thread");
    for (Index i = 0; i < answer.size(); ++i) {
      std::printf("%s\t%g\t%.17g\n", name.c_str(), digits, answer(i));
    }
  }
}

void run() {
  check_failing_helper();
  for (const Example& example : examples(kMedium)) {
    check_interrupt(example);
    if (example.name == "uneven levels") {
      for (const bool intercept : {true, false}) check_starting_points(example, intercept);
    }
    print_answers(example, jobs_for(example), example.digits);
    print_answers(example, group_searches_for(example), 4);
  }
}

}  // namespace
}  // namespace driver

int main() { return driver::run_program(driver::run); }
