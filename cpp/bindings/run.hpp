// Running the engine without the GIL.
#pragma once

#include <pybind11/pybind11.h>

#include <functional>

#include "subspacenet/execution.hpp"

namespace subspacenet::bindings {

/// Gives up the GIL for as long as it lives. Unlike pybind11's guards, it is safe in a daemon
/// thread while the interpreter exits.
class Unlocked {
 public:
  Unlocked() : state_(PyEval_SaveThread()) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

  /// Calls `function(argument())` with the GIL, on the thread that gave it up, and hands the result
  /// to `use`.
  void call(pybind11::handle function, const std::function<pybind11::object()>& argument,
            const std::function<void(pybind11::object)>& use = {}) const;
  /// Runs Python's signal handlers, and throws what they raise.
  void check_signals() const;

 private:
  void locked(const std::function<void()>& step) const;

  PyThreadState* state_;
};

/// Python's side of an Execution. `progress` is None or takes the finished share.
struct Run {
  int threads;
  pybind11::object progress;

  /// Calls `job(execution)` without the GIL. Ctrl-C, or an error in `progress`, cancels it.
  template <class Job>
  auto operator()(Job job) const {
    const Unlocked unlocked;
    return job(execution(unlocked));
  }

  [[nodiscard]] Execution execution(const Unlocked& unlocked) const;
};

}  // namespace subspacenet::bindings
