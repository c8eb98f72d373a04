// Each pixel's responses and codes, for callers who want more than histograms.
#include "core/index.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "image/pixels.hpp"
#include "network/checks.hpp"
#include "network/forward.hpp"

namespace subspacenet {
namespace {

template <class T>
Buffer<T> room_for(const ImageView& images, Index maps) {
  const Index each = maps * images.shape.size().area();
  require_memory(static_cast<double>(images.count) * static_cast<double>(each) * sizeof(T),
                 "The output");
  return Buffer<T>(images.count * each);
}

template <class From, class To, class Convert>
void unpad(const From* plane, const Layout& layout, To* out, Convert convert) {
  for (Index y = 0; y < layout.size.height; ++y, plane += layout.pitch) {
    out = std::transform(plane, plane + layout.size.width, out, convert);
  }
}

}  // namespace

Buffer<float> Network::responses(const ImageView& images, Index stage, const Execution& run) const {
  const ForwardPlan plan(*this, images);
  require(stage >= 0 && stage < length(stages), "There is no stage ", stage, ".");
  const Cascade cascade(plan.cascade.input, {stages.begin(), stages.begin() + stage + 1}, views);
  const Layout& layout = cascade.layout;
  const Index maps = cascade.maps_after(stage);
  const Index filters = stages[stage].count() / views;
  Buffer<float> out = room_for<float>(images, maps * filters);
  PerThread<CascadeRunner> runners(run);
  PerThread<Planes<float>> results(run);
  parallel_for(images.count, run, [&](const Task& task) {
    CascadeRunner& runner = runners.get(task, cascade);
    float* planes = results.get(task, layout, filters).data();
    const double scale = safe_scale(images.slice(task.index, 1));
    runner.descend(images, task.index, scale, 0, maps, [&](Index number, const float* map) {
      checkpoint(run);
      runner.respond(map, planes, layout.stride);
      for (Index f = 0; f < filters; ++f) {
        unpad(planes + f * layout.stride, layout,
              &out[((task.index * maps + number) * filters + f) * layout.size.area()],
              [&](float value) { return static_cast<float>(value / scale); });
      }
    });
  });
  return out;
}

Buffer<std::uint16_t> Network::codes(const ImageView& images, const Execution& run) const {
  const ForwardPlan plan(*this, images);
  const Layout& layout = plan.cascade.layout;
  Buffer<std::uint16_t> out = room_for<std::uint16_t>(images, plan.maps);
  PerThread<ForwardPass> passes(run);
  parallel_for(images.count, run, [&](const Task& task) {
    passes.get(task, plan)
        .for_each_code_map(
            images, task.index, 0, plan.maps, [&](Index number, const std::int32_t* map) {
              checkpoint(run);
              unpad(map, layout, &out[(task.index * plan.maps + number) * layout.size.area()],
                    [](std::int32_t code) { return static_cast<std::uint16_t>(code); });
            });
  });
  return out;
}

}  // namespace subspacenet
