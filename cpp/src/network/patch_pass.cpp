#include "network/patch_pass.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "core/index.hpp"
#include "image/pixels.hpp"
#include "kernels/kernels.hpp"

namespace subspacenet {
namespace {

/// Patches lose their mean anyway, so a sample may lose any constant. Without its brightness,
/// float sums of products do not cancel, and a flat sample is exactly zero.
void remove_level(float* sample, Index channels, const Cascade& cascade) {
  const Layout& layout = cascade.layout;
  constexpr Index probes = 4;
  double total = 0;
  for (Index c = 0; c < channels; ++c) {
    for (Index i = 0; i < probes; ++i) {
      const float* row = sample + c * layout.stride +
                         (2 * i + 1) * layout.size.height / (2 * probes) * layout.pitch;
      for (Index j = 0; j < probes; ++j)
        total += row[(2 * j + 1) * layout.size.width / (2 * probes)];
    }
  }
  const auto level = static_cast<float>(total / static_cast<double>(channels * probes * probes));
  for (Index c = 0; c < channels; ++c) {
    kernels::active().subtract(sample + c * layout.stride, cascade.inside.data(), layout.span,
                               level);
  }
}

}  // namespace

struct PatchPass::Worker {
  Planes<float> batch;
  std::optional<CascadeRunner> runner;
  std::vector<double> sums;

  Worker(const Cascade& cascade, Index planes) : batch(cascade.layout, planes) {
    if (!cascade.stages.empty()) runner.emplace(cascade);
  }
};

PatchPass::PatchPass(const ImageView& images, const Classes& classes, const PatchQuery& query,
                     const Execution& run)
    : images_(images),
      classes_(classes),
      query_(query),
      run_(progress_between(run, 0, 1)),
      cascade_(images.shape, query.earlier, query.views, query.patch),
      planes_(query.earlier.empty() ? images.shape.channels : query.views),
      maps_(cascade_.maps_after(length(query.earlier)) / query.views),
      // A second view's planes come only after all those of the first.
      group_(query.earlier.empty() || query.views > 1 ? maps_ : query.earlier.back().count()) {
  constexpr Index batch_values = 1 << 15;
  const Index groups = std::max<Index>(1, batch_values / (group_ * cascade_.layout.span));
  images_per_task_ = std::clamp<Index>(groups * group_ / maps_, 1, images.count);
  capacity_ = std::min(groups * group_, images_per_task_ * maps_);
}

std::vector<double> PatchPass::sum(Index size, const std::function<int(Index)>& degree,
                                   const Measure& measure) const {
  require_memory(8.0 * static_cast<double>(size) * (run_.threads + 3), "The patch covariance");
  std::vector<double> total(size);
  PerThread<Worker> workers(run_);
  parallel_for(divide_up(images_.count, images_per_task_), run_, [&](const Task& task) {
    const Index first = task.index * images_per_task_;
    const Index count = std::min(images_per_task_, images_.count - first);
    const double scale = safe_scale(images_.slice(first, count));
    Worker& worker = workers.get(task, cascade_, capacity_ * planes_);
    worker.sums.assign(size, 0);
    for_each_batch(first, count, scale, worker, [&](Index samples) {
      checkpoint(run_);
      measure(task, worker.batch.data(), samples, worker.sums.data());
    });
    std::array<double, 5> unscale{1};
    for (std::size_t power = 1; power < unscale.size(); ++power)
      unscale[power] = unscale[power - 1] / scale;
    for (Index i = 0; scale != 1 && i < size; ++i) worker.sums[i] *= unscale[degree(i)];
    task.in_order([&] { kernels::active().add_scaled(worker.sums.data(), 1, size, total.data()); });
  });
  return total;
}

void PatchPass::for_each_batch(Index first, Index count, double scale, Worker& worker,
                               const std::function<void(Index)>& use) const {
  const Index stride = layout().stride;
  const Index views = query_.views;
  Index filled = 0;
  const auto slot = [&](Index ahead) {
    return worker.batch.data() + (filled + ahead) * planes_ * stride;
  };
  const auto accept_group = [&] {
    for (Index i = 0; i < group_ * views; ++i)
      remove_level(slot(0) + i * planes_ / views * stride, planes_ / views, cascade_);
    filled += group_;
    if (filled == capacity_) use(std::exchange(filled, 0));
  };
  for (Index image = first; image < first + count; ++image) {
    const double weight =
        query_.class_weights.empty() ? 1 : query_.class_weights[classes_.of_images[image]];
    const double own_scale = scale * std::sqrt(weight);
    if (!worker.runner) {
      read_planes(images_, image, own_scale, slot(0), layout().pitch, stride);
      accept_group();
      continue;
    }
    const Index filters = query_.earlier.back().count() / views;
    worker.runner->descend(
        images_, image, own_scale, 0, views * maps_ / filters, [&](Index number, const float* map) {
          const Index view = number * filters / maps_;
          const Index place = number * filters % group_;
          worker.runner->respond(map, slot(place) + view * stride, planes_ * stride);
          if (view == views - 1 && place + filters == group_) accept_group();
        });
  }
  if (filled > 0) use(filled);
}

}  // namespace subspacenet
