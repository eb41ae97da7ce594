// Runs every route of the core without R, and prints each answer as: name, digits, value. It fails
// if the number of threads changes a bit, or if a job does not stop when it should.
#include <atomic>
#include <cstdio>
#include <thread>

#include "core/parallel.h"
#include "core/progress.h"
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
    print_answers(example, jobs_for(example), example.digits);
    print_answers(example, group_searches_for(example), 4);
  }
}

}  // namespace
}  // namespace driver

int main() { return driver::run_program(driver::run); }
