// From a classifier's input to one member's features and scores.
#include <algorithm>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "image/pixels.hpp"
#include "image/preparation.hpp"
#include "linear/products.hpp"
#include "network/forward.hpp"
#include "subspacenet/classifier.hpp"

namespace subspacenet {
namespace {

struct Worker {
  ForwardPass pass;
  Entries entries;
  std::vector<Index> starts;   ///< Where each map's entries start.
  std::vector<double> by_map;  ///< (maps, padded outputs)

  explicit Worker(const ForwardPlan& plan) : pass(plan) {}
};

/// Adds the head's scores, without its bias, as the forward pass makes each map's features.
void add_network_scores(const Network& network, const LinearHead& head, const ImageView& images,
                        const Execution& run, std::vector<double>& scores) {
  const ForwardPlan plan(network, images);
  require(head.features() == plan.features(), "The images do not fit the member's network.");
  const Index width = padded_outputs(head.outputs());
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
        double* row = &scores[(first + map) / plan.maps * head.outputs()];
        for (Index k = 0; k < head.outputs(); ++k) row[k] += worker.by_map[map * width + k];
      }
    });
  });
}

/// Calls `use` on each copy of the images whose features add up to the member's.
template <class Use>
void for_each_copy(const Member& member, const ImageView& images, const Execution& run, Use use) {
  const Images prepared = prepare(images, member.input(), member.preparation, run);
  use(prepared.view);
  if (member.preparation.mirrored) use(mirrored(prepared.view));
}

}  // namespace

Shape Member::input() const {
  return std::visit([](const auto& own) { return own.input; }, extractor);
}

Index Member::feature_count() const {
  return std::visit([](const auto& own) { return own.feature_count(); }, extractor);
}

Features Member::features(const ImageView& images, const Execution& run) const {
  check_images(images);
  Features features{images.count, feature_count()};
  if (const auto* descriptors = std::get_if<Descriptors>(&extractor)) {
    features.dense = descriptors->transform(preparation, images, run);
  } else if (const auto* brightness = std::get_if<Brightness>(&extractor)) {
    features.dense = brightness->transform(images, run);
  } else {
    for_each_copy(*this, images, run, [&](const ImageView& copy) {
      features.sparse.push_back(std::get<Network>(extractor).transform(copy, run));
    });
  }
  return features;
}

std::vector<double> Member::scores(const ImageView& images, const Execution& run) const {
  check_images(images);
  require(head.features() == feature_count() && head.outputs() > 0 &&
              length(head.bias) == head.outputs(),
          "A member's weights do not fit its features.");
  std::vector<double> scores;
  for (Index i = 0; i < images.count; ++i)
    scores.insert(scores.end(), head.bias.begin(), head.bias.end());
  if (const auto* network = std::get_if<Network>(&extractor)) {
    for_each_copy(*this, images, run, [&](const ImageView& copy) {
      add_network_scores(*network, head, copy, run, scores);
    });
  } else {
    add_dense_scores(features(images, run), head, scores.data(), run);
  }
  return scores;
}

}  // namespace subspacenet
