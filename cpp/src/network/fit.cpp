// Learns a network stage by stage, and makes sure that it is of use.
#include <algorithm>
#include <array>

#include "core/index.hpp"
#include "core/parallel.hpp"
#include "core/require.hpp"
#include "image/pixels.hpp"
#include "network/checks.hpp"
#include "network/forward.hpp"
#include "network/learners/learners.hpp"

namespace subspacenet {
namespace {

Shape patch_of(const NetworkSpec& spec, Index stage, Shape input) {
  const Size patch = spec.stages[stage].patch;
  return {patch.height, patch.width, stage == 0 ? input.channels / spec.views : 1};
}

void check_spec(const NetworkSpec& spec, Shape input) {
  check_shape(input);
  check_banks({}, input, spec.views);
  std::vector<Index> filters;
  for (Index stage = 0; stage < length(spec.stages); ++stage) {
    check_window("patch", spec.stages[stage].patch, input);
    check_stage(spec.stages[stage], patch_of(spec, stage, input), spec.views);
    filters.push_back(spec.stages[stage].filters);
  }
  check_structure(filters, spec.encoder, input);
}

/// The share of two planes' pixels that differ.
template <class T>
double share_changed(const T* a, const T* b, Size size, Index pitch) {
  Index changed = 0;
  for (Index y = 0; y < size.height; ++y, a += pitch, b += pitch) {
    for (Index x = 0; x < size.width; ++x) changed += static_cast<Index>(a[x] != b[x]);
  }
  return static_cast<double>(changed) / static_cast<double>(size.area());
}

}  // namespace

Network fit_network(const PatchSource& source, Shape input, const NetworkSpec& spec,
                    const Execution& run) {
  check_spec(spec, input);
  const Execution quiet = progress_muted(run);
  Network network{input, {}, spec.encoder, spec.views};
  for (Index stage = 0; stage < length(spec.stages); ++stage) {
    const StagePatches patches(source, network, patch_of(spec, stage, input), quiet);
    FilterBank bank{patches.shape(), {}};
    for (Index view = 0; view < spec.views; ++view) {
      const Matrix filters =
          learn_filters(spec.stages[stage], view == 0 ? patches : patches.other_view(), quiet);
      bank.weights.insert(bank.weights.end(), filters.data(), filters.data() + filters.size());
    }
    network.stages.push_back(std::move(bank));
  }
  return network;
}

Network fit_network(const ImageView& images, const NetworkSpec& spec, const Execution& run) {
  return fit_network(images, {}, spec, run);
}

Network fit_network(const ImageView& images, const Classes& classes, const NetworkSpec& spec,
                    const Execution& run) {
  check_images(images);
  bool seen = false;
  const auto source = [&](const PatchQuery& query) {
    seen = true;
    // A stage's work grows with its maps, so the last stage is most of the job.
    const auto share = [&](Index stage) {
      return stage == 0 ? 0 : std::pow(4.0, static_cast<double>(stage - length(spec.stages)));
    };
    const Index stage = length(query.earlier);
    return patch_sums(images, classes, query,
                      progress_between(run, share(stage), share(stage + 1)));
  };
  Network network = fit_network(source, images.shape, spec, run);
  for (Index image = 0; !seen && image < images.count; ++image) {
    checkpoint(run);
    safe_scale(images.slice(image, 1));  // Fixed filters need no pass, but NaN is still refused.
  }
  check_codes_vary(network, images, run);
  return network;
}

void check_codes_vary(const Network& network, const ImageView& images, const Execution& run) {
  // Stray pixels, such as a few black ones under all-positive filters, do not make codes useful.
  constexpr double least_share = 0.01;
  const ForwardPlan plan(network, images);
  const Layout& layout = plan.cascade.layout;
  const Shape shape = images.shape;
  // The pixels whose code, and whose right neighbour's, owe nothing to the padding.
  Size inner{shape.height, shape.width - 1};
  Index corner = 0;
  for (const FilterBank& bank : network.stages) {
    inner = {inner.height - bank.shape.height + 1, inner.width - bank.shape.width + 1};
    corner += (bank.shape.height - 1) / 2 * layout.pitch + (bank.shape.width - 1) / 2;
  }
  ForwardPass one(plan);
  ForwardPass other(plan);
  AlignedVector<float> pixels(2 * shape.values());
  bool images_differ = false;
  for (Index image = 0; image + 1 < images.count; ++image) {
    const double scale = safe_scale(images.slice(image, 2));
    for (const Index i : {0, 1}) {
      read_planes(images, image + i, scale, &pixels[i * shape.values()], shape.width,
                  shape.size().area());
    }
    const double changed =
        share_changed(pixels.data(), &pixels[shape.values()], {1, shape.values()}, 0);
    images_differ = images_differ || changed > 0;
    for (Index map = plan.maps - 1; map >= 0 && changed > 0; --map) {
      checkpoint(run, 1);
      std::array<const std::int32_t*, 2> codes{};
      one.for_each_code_map(images, image, map, map + 1, [&](Index, auto* c) { codes[0] = c; });
      other.for_each_code_map(images, image + 1, map, map + 1,
                              [&](Index, auto* c) { codes[1] = c; });
      if (share_changed(codes[0], codes[1], layout.size, layout.pitch) > least_share * changed)
        return;
      // Near-duplicates, such as video frames, get much the same codes from a sound network too.
      if (inner.height > 0 && inner.width > 0 &&
          share_changed(codes[0] + corner, codes[0] + corner + 1, inner, layout.pitch) >
              least_share) {
        return;
      }
    }
  }
  require_enough(
      !images_differ, "The hash codes are all equal from one image to the next, so the ",
      "features are useless. This happens when filters are so sparse that every response has ",
      "one sign: make only the first stage sparse, raise n_nonzero, or centre the pixels.");
}

}  // namespace subspacenet
