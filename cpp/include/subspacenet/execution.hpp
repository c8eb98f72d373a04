// How the engine runs a job: threads, progress, cancellation and the instruction set.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace subspacenet {

/// Settings that every long call takes. They never change a result.
struct Execution {
  /// The most threads to use. Zero means `default_threads()`.
  int threads = 0;
  /// Called often, on the calling thread only, with the finished share of the job (0 to 1).
  /// Some calls only offer a chance to cancel, and give less than before: show the largest so far.
  /// Throw from it to cancel: the exception comes out of the engine call.
  std::function<void(double)> progress;
};

/// The cores that this process may use, after its affinity mask, its container's quota and
/// `OMP_NUM_THREADS`, which joblib and Dask set in their workers.
int default_threads();

/// The instruction sets that both this build and this CPU have, slowest first.
std::vector<std::string> instruction_sets();

/// The set in use: the fastest, unless the environment variable `SUBSPACENET_ISA` names another.
std::string instruction_set();

/// Switches the whole process to one of `instruction_sets()`. No job may be running.
void use_instruction_set(const std::string& name);

}  // namespace subspacenet
