// The limit that the benchmarks compare with.
#pragma once

#include <chrono>
#include <numeric>
#include <vector>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "kernels/kernels.hpp"

namespace subspacenet {

/// The float multiply-adds a second that the threads can do with the instruction set in use.
inline double measure_multiply_add_peak(const Execution& run) {
  std::vector<double> done(Index{16} * thread_count(run));
  const auto start = std::chrono::steady_clock::now();
  parallel_for(length(done), run, [&](const Task& task) {
    done[task.index] = kernels::active().multiply_add_peak(1 << 20);
  });
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return std::accumulate(done.begin(), done.end(), 0.0) / elapsed.count();
}

}  // namespace subspacenet
