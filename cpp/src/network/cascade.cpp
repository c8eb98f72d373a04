#include "network/cascade.hpp"

#include <algorithm>

#include "core/index.hpp"
#include "image/pixels.hpp"

namespace subspacenet {
namespace {

Size largest_window(const std::vector<FilterBank>& banks, Size window) {
  for (const FilterBank& bank : banks) {
    window = {std::max(window.height, bank.shape.height), std::max(window.width, bank.shape.width)};
  }
  return window;
}

Index most_scratch(const Cascade& cascade) {
  Index planes = 0;
  for (const auto& stage : cascade.stages) {
    for (const FilterProgram& program : stage) planes = std::max(planes, program.scratch_planes());
  }
  return planes;
}

}  // namespace

Cascade::Cascade(Shape image, const std::vector<FilterBank>& banks, Index view_count, Size window)
    : input(image),
      layout(image.size(), largest_window(banks, window)),
      inside(mask_of(layout, image.size())),
      views(view_count) {
  for (const FilterBank& bank : banks) {
    std::vector<FilterProgram>& programs = stages.emplace_back();
    const Index size = length(bank.weights) / views;
    for (auto own = bank.weights.begin(); own != bank.weights.end(); own += size) {
      programs.emplace_back(FilterBank{bank.shape, {own, own + size}}, layout);
    }
  }
}

Index Cascade::maps_after(Index depth) const {
  Index maps = views;
  for (Index stage = 0; stage < depth; ++stage) maps *= stages[stage][0].filters();
  return maps;
}

CascadeRunner::CascadeRunner(const Cascade& cascade)
    : cascade_(cascade), scratch_(cascade.layout, most_scratch(cascade)) {
  for (Index stage = 0; stage < length(cascade.stages); ++stage) {
    inputs_.emplace_back(cascade.layout, stage == 0 ? cascade.input.channels
                                                    : cascade.stages[stage - 1][0].filters());
  }
}

void CascadeRunner::descend(const ImageView& images, Index image, double scale, Index first,
                            Index last, const std::function<void(Index, const float*)>& use) {
  const Layout& layout = cascade_.layout;
  const Index depth = length(cascade_.stages) - 1;
  const Index maps = cascade_.maps_after(depth);
  read_planes(images, image, scale, inputs_[0].data(), layout.pitch, layout.stride);
  for (Index number = first; number < last; ++number) {
    // The digits of `number` are the view and the filters on the way to the map. A stage runs again
    // only when a digit before its own has changed.
    Index below = maps / cascade_.views;
    view_ = number / below;
    const float* map =
        inputs_[0].data() + view_ * cascade_.input.channels / cascade_.views * layout.stride;
    for (Index stage = 0; stage < depth; ++stage) {
      const FilterProgram& program = cascade_.stages[stage][view_];
      float* out = inputs_[stage + 1].data();
      const Index within = number % below;
      if (within == 0 || number == first) {
        program.respond(map, scratch_.data(), cascade_.inside.data(), out, layout.stride);
      }
      below /= program.filters();
      map = out + within / below * layout.stride;
    }
    use(number, map);
  }
}

void CascadeRunner::respond(const float* map, float* out, Index out_stride) {
  cascade_.stages.back()[view_].respond(map, scratch_.data(), cascade_.inside.data(), out,
                                        out_stride);
}

void CascadeRunner::hash(const float* map, std::int32_t* codes) {
  cascade_.stages.back()[view_].hash(map, scratch_.data(), codes);
}

}  // namespace subspacenet
