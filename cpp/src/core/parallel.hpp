// Parallel loops on one small, fork-safe pool. Callers keep the order of every sum independent of
// the thread count, so that results are the same on any number of threads.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "subspacenet/execution.hpp"
#include "subspacenet/image.hpp"

namespace subspacenet {

struct Job;

struct Task {
  Index index;
  int thread;  ///< Below `thread_count(run)`, for picking scratch space.
  Job* job;

  /// Runs `step` after those of all lower tasks. Every task of the loop must call it once.
  void in_order(const std::function<void()>& step) const;
};

int thread_count(const Execution& run);

/// Runs `count` tasks and rethrows the first exception. A nested loop, or one that starts while
/// another thread's has the pool, runs on the calling thread alone.
void parallel_for(Index count, const Execution& run, const std::function<void(const Task&)>& body);

/// Cuts `count` items of `cost` values each into ranges that start at multiples of `step`, and
/// calls `body(first, size)` on each. A thread tends to get the same range in every call, and so
/// finds it in its own cache. The cuts depend on the threads, so no sum may cross items.
void share_out(Index count, Index cost, Index step, const Execution& run,
               const std::function<void(Index, Index)>& body);

/// Reports progress and throws if the job was cancelled. Long tasks call it as they go.
void checkpoint(const Execution& run, double finished = 0);

/// Settings for a step that takes `run`'s progress from `from` to `to`.
Execution progress_between(const Execution& run, double from, double to);

/// For a step that can be cancelled, but during which the whole job stays at one share.
inline Execution progress_held_at(const Execution& run, double finished) {
  return progress_between(run, finished, finished);
}

/// For a step that can be cancelled, but has no progress of its own to report.
inline Execution progress_muted(const Execution& run) { return progress_held_at(run, 0); }

/// Scratch space that each thread makes when it first needs it.
template <class T>
class PerThread {
 public:
  explicit PerThread(const Execution& run) : slots_(thread_count(run)) {}

  template <class... Arguments>
  T& get(const Task& task, const Arguments&... arguments) {
    // The default thread count could grow between making the slots and starting the loop.
    std::optional<T>& value = slots_.at(task.thread).value;
    return value ? *value : value.emplace(arguments...);
  }

 private:
  struct alignas(64) Slot {
    std::optional<T> value;
  };
  std::vector<Slot> slots_;
};

}  // namespace subspacenet
