#include "network/forward.hpp"

#include <algorithm>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "image/pixels.hpp"
#include "network/checks.hpp"

namespace subspacenet {
namespace {

Shape checked_shape(const Network& network, const ImageView& images) {
  check_network(network);
  check_images(images);
  const Shape shape = images.shape;
  if (shape == network.input) return shape;
  require(!network.encoder.pyramid.empty() && shape.channels == network.input.channels &&
              (shape.height == 1) == (network.input.height == 1),
          "The images are ", shape,
          ", but the network was fitted on images of another size: ", network.input, ".");
  check_network({shape, network.stages, network.encoder, network.views});
  return shape;
}

}  // namespace

ForwardPlan::ForwardPlan(const Network& network, const ImageView& images)
    : cascade(checked_shape(network, images), network.stages, network.views),
      grid(network, images.shape.size()),
      maps(cascade.maps_after(length(network.stages) - 1)) {}

ForwardPass::ForwardPass(const ForwardPlan& plan)
    : plan_(plan),
      runner_(plan.cascade),
      codes_(plan.cascade.layout, 1),
      histograms_(plan.grid, plan.cascade.layout.pitch) {}

void ForwardPass::for_each_code_map(const ImageView& images, Index image, Index first, Index last,
                                    const std::function<void(Index, const std::int32_t*)>& use) {
  const double scale = safe_scale(images.slice(image, 1));
  runner_.descend(images, image, scale, first, last, [this, &use](Index number, const float* map) {
    runner_.hash(map, codes_.data());
    use(number, codes_.data());
  });
}

void ForwardPass::encode(const ImageView& images, Index first, Index count, const Execution& run,
                         Entries& out, std::vector<Index>& starts) {
  const auto pool = [&](Index number, const std::int32_t* codes) {
    histograms_.append(codes, number * plan_.grid.features(), run, out);
    starts.push_back(out.size);
  };
  out.size = 0;
  starts.assign(1, 0);
  for (Index image = first / plan_.maps; image * plan_.maps < first + count; ++image) {
    const Index skipped = first - image * plan_.maps;
    for_each_code_map(images, image, std::max<Index>(skipped, 0),
                      std::min(skipped + count, plan_.maps), std::ref(pool));
  }
}

MapTasks::MapTasks(const ForwardPlan& plan, Index images, int threads) : total(images * plan.maps) {
  constexpr Index task_pixels = 1 << 16;   // A task's output stays in the L2 cache.
  constexpr Index least_pixels = 1 << 13;  // Less is not worth waking a thread for.
  const Index span = plan.cascade.layout.span;
  const Index whole_images = std::max<Index>(1, task_pixels / (plan.maps * span)) * plan.maps;
  per_task = std::min(whole_images, std::max(divide_up(total, threads), least_pixels / span));
}

}  // namespace subspacenet
