#include "core/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <mutex>
#include <thread>

#include "core/index.hpp"

#ifndef _WIN32
#include <pthread.h>
#include <sched.h>
#endif

namespace subspacenet {
namespace {

using Clock = std::chrono::steady_clock;

/// Unwinds a task because another one threw.
struct Abandoned : std::exception {};

thread_local const Job* helping = nullptr;  // Set only on the pool's own threads.
thread_local bool in_loop = false;

/// Waits briefly without sleeping: iterative solvers start a loop every few microseconds.
template <class Ready>
bool spin_until(Ready ready) {
  const auto deadline = Clock::now() + std::chrono::microseconds(300);
  while (!ready()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

}  // namespace

struct Job {
  Index count;
  const Execution& run;
  const std::function<void(const Task&)>& body;
  std::atomic<Index> next{0};
  std::atomic<Index> turn{0};
  std::atomic<bool> failed{false};
  std::exception_ptr error = nullptr;

  template <class Step>
  void guard(Step step) noexcept {
    try {
      step();
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  }

  void work(int thread) noexcept {
    guard([&] {
      for (Index index = next++; index < count && !failed; index = next++) {
        checkpoint(run, static_cast<double>(index) / static_cast<double>(count));
        body(Task{index, thread, this});
      }
    });
  }
};

namespace {

class Pool {
 public:
  static Pool& instance() {
    static std::once_flag started;
    std::call_once(started, [] {
      renew();
#ifndef _WIN32
      pthread_atfork(nullptr, nullptr, renew);
#endif
    });
    return *current;
  }

  /// Runs `job`, with helpers if the pool is free. Other callers count against `threads`, so that
  /// many callers do not oversubscribe the cores.
  void run(Job& job, int threads) {
    const auto helpers = static_cast<int>(std::min<Index>(threads - ++callers_, job.count - 1));
    const bool shared = helpers > 0 && !busy_.exchange(true);
    if (shared) open(job, helpers);
    job.work(0);
    if (shared) {
      close(job);
      busy_ = false;
    }
    --callers_;
  }

 private:
  // A forked child has none of the threads, and may have copied a held lock, so it gets a new
  // pool. No pool is destroyed: joining threads at exit can deadlock in a loaded library.
  static void renew() { current = new Pool; }

  void open(Job& job, int helpers) {
    const std::scoped_lock lock(mutex_);
    try {
      for (; size_ < helpers; ++size_) std::thread(&Pool::serve, this).detach();
    } catch (const std::exception&) {
      helpers = size_;  // The system has no more threads to give.
    }
    job_ = &job;
    seats_ = helpers;
    wake_.notify_all();
  }

  void close(Job& job) {
    {
      const std::scoped_lock lock(mutex_);
      seats_ = 0;
    }
    const auto finished = [&] { return working_ == 0; };
    for (bool done = spin_until(finished); !done;) {
      if (!job.failed) job.guard([&] { checkpoint(job.run); });
      std::unique_lock lock(mutex_);
      done = idle_.wait_for(lock, std::chrono::milliseconds(20), finished);
    }
  }

  [[noreturn]] void serve() {
    const auto wanted = [&] { return seats_ > 0; };
    for (;;) {
      spin_until(wanted);
      std::unique_lock lock(mutex_);
      wake_.wait(lock, wanted);
      Job* job = job_;
      const int thread = seats_--;
      ++working_;
      lock.unlock();
      helping = job;
      job->work(thread);
      lock.lock();
      --working_;
      idle_.notify_one();
    }
  }

  static inline Pool* current = nullptr;
  std::mutex mutex_;
  std::condition_variable wake_, idle_;
  std::atomic<bool> busy_{false};
  std::atomic<int> callers_{0}, seats_{0}, working_{0};
  Job* job_ = nullptr;
  int size_ = 0;
};

int usable_cores() {
#ifdef __linux__
  static const double quota = [] {
    double allowed = 0;
    double period = 0;
    return std::ifstream("/sys/fs/cgroup/cpu.max") >> allowed >> period ? allowed / period : 1e6;
  }();
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof(mask), &mask) == 0) {
    return std::min(CPU_COUNT(&mask), static_cast<int>(quota + 0.999));
  }
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace

int default_threads() {
  const char* setting = std::getenv("OMP_NUM_THREADS");
  const long limit = setting != nullptr ? std::strtol(setting, nullptr, 10) : 0;
  const long cores = std::max(1, usable_cores());
  return static_cast<int>(limit > 0 ? std::min(limit, cores) : cores);
}

int thread_count(const Execution& run) {
  constexpr int most = 1024;
  return run.threads > 0 ? std::min(run.threads, most) : default_threads();
}

void parallel_for(Index count, const Execution& run, const std::function<void(const Task&)>& body) {
  Job job{count, run, body};
  if (count <= 1 || in_loop || helping != nullptr) {
    job.work(0);
  } else {
    in_loop = true;
    Pool::instance().run(job, thread_count(run));
    in_loop = false;
  }
  if (job.error) std::rethrow_exception(job.error);
}

void share_out(Index count, Index cost, Index step, const Execution& run,
               const std::function<void(Index, Index)>& body) {
  constexpr Index least = 1 << 15;  // Less is not worth waking a thread for.
  constexpr Index most = 1 << 22;   // More would delay cancellation, or wait on a slow core.
  const Index threads = std::clamp<Index>(count * cost / least, 1, thread_count(run));
  const Index size =
      round_up(divide_up(count, threads * (1 + count * cost / threads / most)), step);
  parallel_for(divide_up(count, size), run, [&](const Task& task) {
    body(task.index * size, std::min(size, count - task.index * size));
  });
}

void Task::in_order(const std::function<void()>& step) const {
  while (!spin_until([&] { return job->turn == index || job->failed; })) {
    checkpoint(job->run);
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  if (job->failed) throw Abandoned{};
  step();
  ++job->turn;
}

void checkpoint(const Execution& run, double finished) {
  if (helping != nullptr) {
    if (helping->failed) throw Abandoned{};
  } else if (run.progress) {
    run.progress(finished);
  }
}

Execution progress_between(const Execution& run, double from, double to) {
  Execution part{thread_count(run), {}};
  if (run.progress) {
    part.progress = [whole = run.progress, from, to](double share) {
      whole(from + share * (to - from));
    };
  }
  return part;
}

}  // namespace subspacenet
