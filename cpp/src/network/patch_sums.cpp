// Answers each kind of query about patches.
#include <algorithm>

#include "core/index.hpp"
#include "core/require.hpp"
#include "image/pixels.hpp"
#include "kernels/kernels.hpp"
#include "network/checks.hpp"
#include "network/moments.hpp"
#include "network/patch_pass.hpp"

namespace subspacenet {
namespace {

std::vector<double> moments(const PatchPass& pass, Size size) {
  const Shape patch{size.height, size.width, pass.planes()};
  const PatchMoments plan(pass.layout(), patch, pass.capacity());
  const Execution step = progress_muted(pass.run());
  return pass.sum(
      PatchMoments::result_size(patch),
      [&](Index i) { return i == 0                ? 0
                            : i <= patch.values() ? 1
                                                  : 2; },
      [&](const Task& /*task*/, const float* samples, Index count, double* sums) {
        plan.add(samples, count, sums, step);
      });
}

/// One view's patches, as the queries that filter them see them.
struct Patches {
  Shape shape;
  Index first_plane;           ///< From a sample's start.
  Index centre;                ///< From a patch's corner to where a filter program anchors it.
  Planes<std::int32_t> whole;  ///< The corners of the patches that lie inside the map.

  Patches(const PatchPass& pass, const PatchQuery& query)
      : shape{query.patch.height, query.patch.width, pass.planes() / query.views},
        first_plane(query.view * shape.channels * pass.layout().stride),
        centre((shape.height - 1) / 2 * pass.layout().pitch + (shape.width - 1) / 2),
        whole(mask_of(pass.layout(), {pass.layout().size.height - shape.height + 1,
                                      pass.layout().size.width - shape.width + 1})) {}
};

std::vector<Index> offsets_of(Shape window, const Layout& layout) {
  std::vector<Index> offsets;
  for (Index i = 0; i < window.values(); ++i) {
    const Index pixel = i / window.channels;
    offsets.push_back(i % window.channels * layout.stride + pixel / window.width * layout.pitch +
                      pixel % window.width);
  }
  return offsets;
}

/// A sample for PCA-L1 is a `part` of a patch, at any place where it fits in the patch.
std::vector<double> signs(const PatchPass& pass, const Patches& patches, Shape part,
                          const std::vector<double>& direction) {
  require(length(direction) == part.values(), "The query's direction has the wrong length.");
  const Layout& layout = pass.layout();
  const Shape patch = patches.shape;
  const std::vector<Index> offsets = offsets_of(part, layout);
  const std::vector<Index> shifts =
      offsets_of({patch.height - part.height + 1, patch.width - part.width + 1}, layout);
  const std::vector<float> weights(direction.begin(), direction.end());
  const double share = 1 / static_cast<double>(patch.values());
  const FilterProgram average({patch, std::vector<double>(patch.values(), share)}, layout);
  PerThread<Planes<float>> scratch(pass.run());
  const auto measure = [&](const Task& task, const float* samples, Index count, double* sums) {
    float* means = scratch.get(task, layout, 1 + average.scratch_planes()).data();
    for (Index i = 0; i < count; ++i) {
      const float* sample = samples + i * pass.planes() * layout.stride + patches.first_plane;
      average.respond(sample, means + layout.stride, nullptr, means, 0);
      for (Index c = 0; c + part.channels <= patch.channels; ++c) {
        kernels::active().sign_sums(sample + c * layout.stride,
                                    {offsets.data(), weights.data(), length(offsets), 1},
                                    means + patches.centre, patches.whole.data(), shifts.data(),
                                    length(shifts), layout.span, sums);
      }
    }
  };
  return pass.sum(part.values(), [](Index) { return 1; }, measure);
}

/// The upper triangle of the Gram matrix of all products of two responses.
std::vector<double> fourth_moments(const PatchPass& pass, const Patches& patches,
                                   const std::vector<double>& directions) {
  constexpr Index tile = 512;
  constexpr Index pitch = tile + kernels::max_lanes;
  constexpr Index band = 12;
  const Layout& layout = pass.layout();
  const FilterBank bank{patches.shape, directions};
  check_banks({bank}, {layout.size.height, layout.size.width, patches.shape.channels}, 1);
  const FilterProgram program(bank, layout);
  const Index filters = bank.count();
  const Index pairs = filters * (filters + 1) / 2;
  const Index end =
      round_up((layout.size.height - patches.shape.height + 1) * layout.pitch, kernels::max_lanes);
  PerThread<Planes<float>> scratch(pass.run());
  PerThread<AlignedVector<float>> tiles(pass.run());
  const auto measure = [&](const Task& task, const float* samples, Index count, double* sums) {
    const kernels::Table& kernel = kernels::active();
    float* responses = scratch.get(task, layout, filters + program.scratch_planes()).data();
    float* products = tiles.get(task, pairs * pitch).data();
    for (Index s = 0; s < count; ++s) {
      program.respond(samples + s * pass.planes() * layout.stride + patches.first_plane,
                      responses + filters * layout.stride, patches.whole.data() - patches.centre,
                      responses, layout.stride);
      for (Index first = 0; first < end; first += tile) {
        checkpoint(pass.run());
        const Index size = std::min(tile, end - first);
        const float* from = responses + patches.centre + first;
        for (Index i = 0, pair = 0; i < filters; ++i) {
          for (Index j = 0; j <= i; ++j, ++pair) {
            kernel.multiply(from + i * layout.stride, from + j * layout.stride, size,
                            products + pair * pitch);
          }
        }
        for (Index left = 0; left < pairs; left += band) {
          const Index width = std::min(band, pairs - left);
          kernel.dots_f32({products, left + width, pitch}, {products + left * pitch, width, pitch},
                          size, sums + left, pairs);
        }
      }
    }
  };
  return pass.sum(pairs * pairs, [](Index) { return 4; }, measure);
}

std::vector<double> class_sums(const ImageView& images, const Classes& classes,
                               const Execution& run) {
  const Shape shape = images.shape;
  const Index width = 1 + shape.values();
  require_memory(24.0 * static_cast<double>(classes.count) * static_cast<double>(width),
                 "The classes' mean images");
  std::vector<double> sums(classes.count * width);
  for (Index image = 0; image < images.count; ++image) {
    if (image % 64 == 0) checkpoint(run);
    safe_scale(images.slice(image, 1));
    double* sum = &sums[classes.of_images[image] * width];
    ++*sum;
    for_each_pixel(images, image, [=](Index y, Index x, Index c, auto value) {
      sum[1 + (y * shape.width + x) * shape.channels + c] += static_cast<double>(value);
    });
  }
  return sums;
}

}  // namespace

std::vector<double> patch_sums(const ImageView& images, const Classes& classes,
                               const PatchQuery& query, const Execution& run) {
  using Kind = PatchQuery::Kind;
  check_images(images);
  check_banks(query.earlier, images.shape, query.views);
  check_window("patch", query.patch, images.shape);
  require(query.view >= 0 && query.view < query.views, "The query's view does not exist.");
  if (query.kind == Kind::class_sums || !query.class_weights.empty()) {
    const Index count =
        query.kind == Kind::class_sums ? classes.count : length(query.class_weights);
    const auto known = [&](Index label) { return label >= 0 && label < count; };
    require(length(classes.of_images) == images.count &&
                std::all_of(classes.of_images.begin(), classes.of_images.end(), known),
            "LDA needs a class label for each image.");
  }
  if (query.kind == Kind::class_sums) return class_sums(images, classes, run);
  const PatchPass pass(images, classes, query, run);
  if (query.kind == Kind::moments) return moments(pass, query.patch);
  const Patches patches(pass, query);
  switch (query.kind) {
    case Kind::row_signs: return signs(pass, patches, {1, query.patch.width}, query.directions);
    case Kind::column_signs: return signs(pass, patches, {query.patch.height, 1}, query.directions);
    case Kind::patch_signs: return signs(pass, patches, patches.shape, query.directions);
    default: return fourth_moments(pass, patches, query.directions);
  }
}

}  // namespace subspacenet
