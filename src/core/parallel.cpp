#include "core/parallel.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "core/resources.h"

namespace ridgecv {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kPollInterval = std::chrono::milliseconds(100);
// Loops follow each other within microseconds, which is less than it takes to wake a thread.
constexpr auto kSpinTime = std::chrono::microseconds(500);

struct Cancelled {};

thread_local Pool* current_pool = nullptr;
thread_local bool inside_loop = false;

template <class Condition>
bool spin_until(Condition met) {
  const auto deadline = Clock::now() + kSpinTime;
  while (!met()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

}  // namespace

class Pool {
  struct Job {
    const std::function<void(Index)>* task = nullptr;
    Index count = 0;
    std::atomic<Index> next{0};
    std::atomic<Index> finished{0};
  };

 public:
  Pool(int threads, std::function<void()> poll) : threads_(threads), poll_(std::move(poll)) {}

  ~Pool() {
    publish(nullptr);
    for (std::thread& helper : helpers_) helper.join();
  }

  Index threads() const { return threads_; }

  bool worth_sharing(double flops) const {
    return threads_ > 1 && (!helpers_.empty() || flops >= kFlopsToStartThreads);
  }

  void run(Index count, const std::function<void(Index)>& task) {
    const auto job = std::make_shared<Job>();
    job->task = &task;
    job->count = count;
    const Index wanted = std::min(threads_, count) - 1;
    helpers_.reserve(wanted);  // Nothing may throw while a helper could be using `task`.
    publish(job);
    hire(wanted);
    work_on(*job);
    wait_for(*job);
    // The caller may catch this, and go on by another route.
    if (failed_.exchange(false)) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void checkpoint() {
    if (failed_) throw Cancelled{};
    if (std::this_thread::get_id() != owner_ || Clock::now() < next_poll_) return;
    next_poll_ = Clock::now() + kPollInterval;
    poll_();
  }

 private:
  // A null job sends the helpers home.
  void publish(std::shared_ptr<Job> job) {
    {
      const std::lock_guard<std::mutex> lock(mutex_);
      job_ = std::move(job);
      ++generation_;
    }
    job_posted_.notify_all();
  }

  void hire(Index wanted) {
    while (size_of(helpers_) < wanted) {
      std::thread helper = try_thread([this] { help(); });
      if (!helper.joinable()) {
        threads_ = size_of(helpers_) + 1;  // Fewer threads give the same answer.
        return;
      }
      helpers_.push_back(std::move(helper));
    }
  }

  void help() {
    current_pool = this;
    Index seen = 0;
    while (const std::shared_ptr<Job> job = next_job(seen)) work_on(*job);
  }

  std::shared_ptr<Job> next_job(Index& seen) {
    const auto posted = [&] { return generation_ != seen; };
    spin_until(posted);
    std::unique_lock<std::mutex> lock(mutex_, std::defer_lock);
    if (!spin_until([&] { return lock.try_lock(); })) lock.lock();
    job_posted_.wait(lock, posted);
    seen = generation_;
    return job_;
  }

  void work_on(Job& job) {
    inside_loop = true;
    for (Index i = job.next++; i < job.count; i = job.next++) {
      guarded([&] {
        checkpoint();
        (*job.task)(i);
      });
      ++job.finished;
    }
    inside_loop = false;
  }

  void wait_for(const Job& job) {
    const auto done = [&] { return job.finished == job.count; };
    if (spin_until(done)) return;
    while (!done()) {
      guarded([&] { checkpoint(); });
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

  template <class Action>
  void guarded(Action action) {
    if (failed_) return;
    try {
      action();
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex_);
      if (!failed_) failure_ = std::current_exception();
      failed_ = true;
    }
  }

  Index threads_;
  std::function<void()> poll_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point next_poll_ = Clock::now() + kPollInterval;
  std::vector<std::thread> helpers_;
  std::mutex mutex_;
  std::condition_variable job_posted_;
  std::shared_ptr<Job> job_;
  std::atomic<Index> generation_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

ThreadScope::ThreadScope(int threads, std::function<void()> poll)
    : pool_(std::make_unique<Pool>(threads, std::move(poll))), outer_pool_(current_pool) {
  current_pool = pool_.get();
}

ThreadScope::~ThreadScope() { current_pool = outer_pool_; }

void run_loop(Index count, double flops, const std::function<void(Index)>& task) {
  if (count > 1 && !inside_loop && current_pool != nullptr && current_pool->worth_sharing(flops)) {
    current_pool->run(count, task);
    return;
  }
  for (Index i = 0; i < count; ++i) {
    if (flops >= kFlopsToStartThreads || i % 64 == 63) checkpoint();
    task(i);
  }
}

Index thread_count() { return current_pool == nullptr ? 1 : current_pool->threads(); }

void checkpoint() {
  if (current_pool != nullptr) current_pool->checkpoint();
}

}  // namespace ridgecv
