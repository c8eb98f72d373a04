#include "network/checks.hpp"

#include <algorithm>
#include <cmath>

#include "core/index.hpp"
#include "core/require.hpp"
#include "image/pixels.hpp"

namespace subspacenet {

void check_window(const char* name, Size window, Shape image) {
  require(window.height > 0 && window.width > 0, "The ", name, " size must be positive, not ",
          window, ".");
  require(window.height <= image.height && window.width <= image.width, "The ", name, " size ",
          window, " is larger than the images, which are ", image, ".");
}

void check_banks(const std::vector<FilterBank>& banks, Shape image, Index views) {
  require(views == 1 || (views == 2 && image.channels % 2 == 0),
          "There may be one view, or two with half of the channels each, but there are ", views,
          " and the images are ", image, ". Stack the views along the channel axis.");
  Index channels = image.channels / views;
  for (const FilterBank& bank : banks) {
    check_window("patch", bank.shape.size(), image);
    require(bank.shape.channels == channels, "A stage's filters have ", bank.shape.channels,
            " channels, but its input has ", channels, ".");
    require(!bank.weights.empty() && length(bank.weights) % (views * bank.shape.values()) == 0,
            "A stage must have a whole number of filters, and at least one.");
    require(std::all_of(bank.weights.begin(), bank.weights.end(),
                        [](double weight) { return std::abs(weight) < 1e6; }),
            "The filters contain NaN, infinity or weights above 1e6.");
    channels = 1;
  }
}

void check_structure(const std::vector<Index>& filters, const Encoder& encoder, Shape image) {
  constexpr Index most_stages = 8;
  constexpr Index most_bits = 16;
  constexpr Index most_maps = 1 << 16;
  check_shape(image);
  require(!filters.empty() && length(filters) <= most_stages, "A network has 1 to ", most_stages,
          " stages, not ", filters.size(), ".");
  Index maps = 1;
  for (Index stage = 0; stage < length(filters); ++stage) {
    require(filters[stage] > 0, "Every stage needs at least one filter: check n_filters.");
    if (stage + 1 < length(filters)) maps *= std::min(filters[stage], most_maps + 1);
    require(maps <= most_maps, "Too many filters: an image may have up to ", most_maps, " maps.");
  }
  require(filters.back() <= most_bits, "The last stage's filters are the bits of the hash, so it ",
          "may have up to ", most_bits, " filters, not ", filters.back(), ".");
  require(encoder.normalization <= Normalization::tied_rank, "The normalization is unknown.");
  require(encoder.pyramid.size() <= 16, "A pyramid may have up to 16 levels.");
  for (const Index level : encoder.pyramid) {
    require(level > 0 && level <= 256, "A pyramid's levels must be from 1 to 256, not ", level,
            ".");
    check_window("pyramid level", {image.height == 1 ? 1 : level, level}, image);
  }
  if (!encoder.pyramid.empty()) return;
  check_window("block", encoder.block, image);
  require(encoder.overlap >= 0 && encoder.overlap < 1,
          "The block overlap must be at least 0 and below 1, not ", encoder.overlap, ".");
}

void check_network(const Network& network) {
  check_shape(network.input);
  check_banks(network.stages, network.input, network.views);
  std::vector<Index> filters;
  filters.reserve(network.stages.size());
  for (const FilterBank& bank : network.stages) filters.push_back(bank.count() / network.views);
  check_structure(filters, network.encoder, network.input);
}

}  // namespace subspacenet
