#include "run.hpp"

#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>

namespace subspacenet::bindings {
namespace {

namespace py = pybind11;

/// An exiting interpreter ends a daemon thread that asks for the GIL by unwinding its stack, which
/// aborts the process at the first destructor. So such a thread waits here for the process to end,
/// as it does in Python itself from 3.14 on. `step` is a plain call of Python's C API.
template <class Step>
auto or_wait_for_exit(Step step) noexcept {
  try {
    return step();
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

void take_gil(PyThreadState* state) {
  or_wait_for_exit([=] { PyEval_RestoreThread(state); });
}

}  // namespace

Unlocked::~Unlocked() { take_gil(state_); }

void Unlocked::locked(const std::function<void()>& step) const {
  take_gil(state_);
  const std::unique_ptr<PyThreadState, void (*)(PyThreadState*)> release(state_,
                                                                         PyEval_ReleaseThread);
  step();
}

void Unlocked::call(py::handle function, const std::function<py::object()>& argument,
                    const std::function<void(py::object)>& use) const {
  locked([&] {
    const py::object given = argument();
    auto result = py::reinterpret_steal<py::object>(
        or_wait_for_exit([&] { return PyObject_CallOneArg(function.ptr(), given.ptr()); }));
    if (!result) throw py::error_already_set();
    if (use) use(std::move(result));
  });
}

void Unlocked::check_signals() const {
  locked([] {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
}

Execution Run::execution(const Unlocked& unlocked) const {
  using Clock = std::chrono::steady_clock;
  static constexpr auto interval = std::chrono::milliseconds(50);  // Taking the GIL can be slow.
  struct State {
    Clock::time_point due = Clock::now() + interval;
    double finished = 0;
  };
  return {threads > 0 ? threads : default_threads(),
          [this, &unlocked, state = std::make_shared<State>()](double finished) {
            state->finished = std::max(state->finished, finished);
            if (Clock::now() < state->due) return;
            unlocked.check_signals();
            if (!progress.is_none())
              unlocked.call(progress, [&] { return py::float_(state->finished); });
            state->due = Clock::now() + interval;
          }};
}

}  // namespace subspacenet::bindings
