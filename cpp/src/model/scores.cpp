// A linear head applied to features as the forward pass makes them.
#include <algorithm>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "model/sparse_products.hpp"
#include "network/forward.hpp"
#include "subspacenet/linear.hpp"

namespace subspacenet {
namespace {

struct Worker {
  ForwardPass pass;
  Entries entries;
  std::vector<Index> starts;   ///< Where each map's entries start.
  std::vector<double> by_map;  ///< (maps, padded outputs)

  explicit Worker(const ForwardPlan& plan) : pass(plan) {}
};

}  // namespace

std::vector<double> decision_scores(const Network& network, const LinearView& head,
                                    const ImageView& images, const Execution& run) {
  const ForwardPlan plan(network, images);
  require(head.features == plan.features(), "The classifier has ", head.features,
          " features, but the network gives ", plan.features(), ".");
  require(head.outputs > 0 && head.weights != nullptr && head.bias != nullptr,
          "The head is empty.");
  const Index width = padded_outputs(head.outputs);
  std::vector<double> scores(images.count * head.outputs);
  const MapTasks tasks(plan, images.count, thread_count(run));
  PerThread<Worker> workers(run);
  parallel_for(tasks.count(), run, [&](const Task& task) {
    Worker& worker = workers.get(task, plan);
    const Index first = task.index * tasks.per_task;
    const Index maps = std::min(tasks.per_task, tasks.total - first);
    worker.pass.encode(images, first, maps, run, worker.entries, worker.starts);
    worker.by_map.assign(maps * width, 0);
    const auto* columns = reinterpret_cast<const std::int32_t*>(worker.entries.columns.data());
    for (Index map = 0; map < maps; ++map) {
      const Index begin = worker.starts[map];
      add_scores(columns + begin, worker.entries.values.data() + begin,
                 worker.starts[map + 1] - begin, head, &worker.by_map[map * width]);
    }
    // Adding whole maps in order gives the same sums however the tasks were cut.
    task.in_order([&] {
      for (Index map = 0; map < maps; ++map) {
        double* row = &scores[(first + map) / plan.maps * head.outputs];
        if ((first + map) % plan.maps == 0) std::copy_n(head.bias, head.outputs, row);
        for (Index k = 0; k < head.outputs; ++k) row[k] += worker.by_map[map * width + k];
      }
    });
  });
  return scores;
}

}  // namespace subspacenet
