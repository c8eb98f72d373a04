// The records of each kind of model, as docs/model-file.md lists them.
//
// A list of `Index` goes through `each`, since only single integers have one width on all machines.
#pragma once

#include <array>

#include "core/index.hpp"
#include "io/records.hpp"
#include "linear/products.hpp"
#include "subspacenet/model_file.hpp"

namespace subspacenet {

template <class Io>
void fields(Io& io, Field<Io, Size> size) {
  io("height", size.height);
  io("width", size.width);
}

template <class Io>
void fields(Io& io, Field<Io, Shape> shape) {
  io("height", shape.height);
  io("width", shape.width);
  io("channels", shape.channels);
}

template <class Io>
void fields(Io& io, Field<Io, Box> box) {
  io("top", box.top);
  io("left", box.left);
  io("height", box.height);
  io("width", box.width);
}

template <class Io>
void fields(Io& io, Field<Io, FilterBank> bank) {
  io("shape", bank.shape);
  io("weights", bank.weights);
}

template <class Io>
void fields(Io& io, Field<Io, Network> network) {
  io("input", network.input);
  io("views", network.views);
  io.each("stage", network.stages);
  io("block", network.encoder.block);
  io("overlap", network.encoder.overlap);
  io("normalization", network.encoder.normalization);
  io.each("pyramid level", network.encoder.pyramid);
}

template <class Io>
void fields(Io& io, Field<Io, Projection> projection) {
  io("traits", projection.traits);
  io("weights", projection.weights);
}

template <class Io>
void fields(Io& io, Field<Io, Gaussian> gaussian) {
  io("mean", gaussian.mean);
  io("precision", gaussian.precision);
  io("log determinant", gaussian.log_determinant);
}

template <class Io>
void fields(Io& io, Field<Io, FeatureBlock> block) {
  io("traits", block.traits);
  io("pooling", block.pooling);
  io("scale", block.scale);
}

template <class Io>
void fields(Io& io, Field<Io, Descriptors> descriptors) {
  io("input", descriptors.input);
  io("cell", descriptors.cell);
  io("colour mix", descriptors.colour_mix);
  io.each("projection", descriptors.projections);
  io.each("gaussian", descriptors.centre_and_border);
  io.each("block", descriptors.blocks);
}

template <class Io>
void fields(Io& io, Field<Io, Brightness> brightness) {
  io("input", brightness.input);
  io("of contrast", brightness.of_contrast);
}

template <class Io>
void fields(Io& io, Field<Io, FrameLimits> limits) {
  io("pixel type", limits.type);
  io("least mean", limits.least_mean);
  io("least contrast", limits.least_contrast);
  io("most roughness", limits.most_roughness);
  io("least tint", limits.least_tint);
}

template <class Io>
void fields(Io& io, Field<Io, Gallery> gallery) {
  io("weight", gallery.weight);
  io("labels", gallery.labels);
  io("sketches", gallery.sketches);
  io("allowances", gallery.allowances);
}

template <class Io>
void fields(Io& io, Field<Io, Preparation> preparation) {
  io("normalised", preparation.normalised);
  io("log knee", preparation.log_knee);
  io("mirrored", preparation.mirrored);
  io("framing", preparation.framing);
}

template <class Io>
void fields(Io& io, Field<Io, LinearHead> head) {
  Index features = head.features();
  std::vector<double> bias = head.bias;
  io("features", features);
  io("bias", bias);
  const Index outputs = length(bias);
  if constexpr (!Io::writes) {
    require(
        outputs > 0 && static_cast<std::size_t>(features) <= io.left() / sizeof(float) / outputs,
        "A head has fewer weights than it claims.");
    head = LinearHead(features, outputs);
    head.bias = std::move(bias);
  }
  using Float = std::remove_pointer_t<decltype(head.weights_of(0))>;
  io("weights", PackedRows<Float>{head.weights_of(0), features, outputs, padded_outputs(outputs)});
}

template <class Io>
void fields(Io& io, Field<Io, Member> member) {
  io("preparation", member.preparation);
  if constexpr (!Io::writes) {
    if (io.next_is("descriptors")) member.extractor = Descriptors();
    if (io.next_is("brightness")) member.extractor = Brightness();
  }
  const char* kind = std::array{"network", "descriptors", "brightness"}[member.extractor.index()];
  std::visit([&](auto& extractor) { io(kind, extractor); }, member.extractor);
  io("head", member.head);
}

template <class Io>
void fields(Io& io, Field<Io, Classifier> classifier) {
  io("input", classifier.input);
  io("aspect", classifier.aspect);
  io.maybe("region", classifier.region);
  io("working size", classifier.working_size);
  io("mends pixels", classifier.mends_pixels);
  io.maybe("frame limits", classifier.frames);
  io("head kind", classifier.head);
  io.each("label", classifier.labels);
  io("sharpness", classifier.calibration.sharpness);
  io("novelty threshold", classifier.calibration.novelty_threshold);
  io("calibrated", classifier.calibration.measured);
  io("knows negatives", classifier.knows_negatives);
  io("gallery", classifier.gallery);
  io.each("member", classifier.members);
}

template <class Io>
void fields(Io& io, Field<Io, Decomposition> decomposition) {
  io.each("side", decomposition.shape);
  io("channel axis", decomposition.channel_axis);
  io("mean", decomposition.mean);
  io("components", decomposition.components);
  io("mask", decomposition.mask);
}

template <class Io>
void fields(Io& io, Field<Io, SparseRows> rows) {
  io("rows", rows.rows);
  io("width", rows.width);
  io("offsets", rows.offsets);
  io("columns", rows.columns);
  io("values", rows.values);
}

template <class Io>
void fields(Io& io, Field<Io, Whitening> whitening) {
  io("samples", whitening.samples);
  io("weights", whitening.weights);
  io("offset", whitening.offset);
}

template <class Io>
void fields(Io& io, Field<Io, Matcher> matcher) {
  io("network", matcher.network);
  io.maybe("whitening", matcher.whitening);
  io("metric", matcher.metric);
  io("gallery", matcher.gallery);
  io.each("label", matcher.labels.names);
  io("row labels", matcher.labels.indices);
}

}  // namespace subspacenet
