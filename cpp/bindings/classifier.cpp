#include "subspacenet/classifier.hpp"

#include "convert.hpp"
#include "image/preparation.hpp"
#include "subspacenet/tuning.hpp"

namespace subspacenet::bindings {
namespace {

py::array resize_array(const py::array& images, const Triple& shape, Aspect aspect) {
  const ImageView view = view_of(images);
  py::array out(images.dtype(), std::vector<Index>{view.count, shape[0], shape[1], shape[2]});
  void* pixels = out.mutable_data();
  {
    const Unlocked unlocked;
    resize(view, {shape[0], shape[1], shape[2]}, aspect, pixels);
  }
  return out;
}

/// Top, left, height and width.
using Region = std::optional<std::array<Index, 4>>;

std::optional<Box> box_of(const Region& region) {
  if (!region) return {};
  const auto [top, left, height, width] = *region;
  return Box{top, left, height, width};
}

py::tuple fit(const Network& network, const py::array& images, const Labels& labels,
              const SvmSpec& spec, const TuningSpec& tuning, const Run& run) {
  const ImageView view = view_of(images);
  ClassifierFit found = run([&](const Execution& how) {
    return fit_classifier(tuning, network, view, labels, spec, how);
  });
  return py::make_tuple(std::move(found.classifier), found.passes, found.converged);
}

py::dict method_record(const NetworkSpec& spec) {
  py::list learners;
  py::list filters;
  for (const StageSpec& stage : spec.stages) {
    learners.append(py::cast(stage.learner).attr("name"));
    filters.append(stage.filters);
  }
  const Size patch = spec.stages.front().patch;
  const Size block = spec.encoder.block;
  return py::dict("kind"_a = "network", "learner"_a = py::tuple(learners),
                  "patch_size"_a = Pair(patch.height, patch.width),
                  "n_filters"_a = py::tuple(filters),
                  "block_size"_a = Pair(block.height, block.width));
}

py::dict method_record(const FeatureBlock& block) {
  return py::dict("kind"_a = "descriptors", "traits"_a = py::cast(block.traits).attr("name"),
                  "pooling"_a = py::cast(block.pooling).attr("name"));
}

py::dict method_record(const Brightness& brightness) {
  return py::dict("kind"_a = brightness.of_contrast ? "contrast" : "brightness");
}

py::tuple tune(const py::array& images, const Labels& labels, const TuningSpec& spec,
               const Run& run) {
  const ImageView view = view_of(images);
  TunedFit found =
      run([&](const Execution& how) { return tune_classifier(spec, view, labels, how); });
  py::list candidates;
  for (const Candidate& one : found.candidates) {
    candidates.append(
        py::dict(**std::visit([](const auto& method) { return method_record(method); }, one.method),
                 "shape"_a = to_tuple(one.shape), "log_knee"_a = one.preparation.log_knee,
                 "mirrored"_a = one.preparation.mirrored,
                 "framing"_a = py::cast(one.preparation.framing).attr("name"),
                 "learned_colour_axis"_a = one.learned_colour_axis, "loss"_a = one.loss,
                 "accuracy"_a = one.accuracy, "weight"_a = one.weight, "member"_a = one.member));
  }
  return py::make_tuple(
      std::move(found.classifier), candidates, to_array(std::move(found.originals)),
      to_array(std::move(found.held_out), {view.count, static_cast<Index>(labels.names.size())}));
}

/// Each field of the predictions, as an array.
py::dict predict(const Classifier& classifier, const py::array& images, const Run& run) {
  const ImageView view = view_of(images);
  std::vector<Index> labels;
  std::vector<double> probabilities;
  std::vector<double> novelty;
  std::vector<std::uint8_t> unknown;
  std::vector<std::uint8_t> grey;
  for (const Prediction& one :
       run([&](const Execution& how) { return classifier.predict(view, how); })) {
    labels.push_back(one.label);
    probabilities.insert(probabilities.end(), one.probabilities.begin(), one.probabilities.end());
    novelty.push_back(one.novelty);
    unknown.push_back(static_cast<std::uint8_t>(one.unknown));
    grey.push_back(static_cast<std::uint8_t>(one.fault == FrameFault::grey));
  }
  const auto classes = static_cast<Index>(classifier.labels.size());
  return py::dict("label"_a = to_array(std::move(labels)),
                  "probabilities"_a = to_array(std::move(probabilities), {view.count, classes}),
                  "novelty"_a = to_array(std::move(novelty)),
                  "unknown"_a = to_array(std::move(unknown)).view("?"),
                  "grey"_a = to_array(std::move(grey)).view("?"));
}

/// For each member, its dense features or the sparse matrices that add up to them.
py::list features(const Classifier& classifier, const py::array& images, const Run& run) {
  const ImageView view = view_of(images);
  py::list members;
  for (Index m = 0; m < static_cast<Index>(classifier.members.size()); ++m) {
    Features found = run([&](const Execution& how) { return classifier.features(m, view, how); });
    py::list terms;
    for (SparseRows& term : found.sparse) terms.append(to_csr(std::move(term)));
    if (found.sparse.empty())
      terms.append(to_array(std::move(found.dense), {found.rows, found.width}));
    members.append(terms);
  }
  return members;
}

/// Each member's (features, outputs) weights, and its bias.
py::list heads(const Classifier& classifier) {
  py::list found;
  for (const Member& member : classifier.members) {
    const LinearHead& head = member.head;
    py::array_t<float> weights({head.features(), classifier.outputs()});
    for (Index j = 0; j < head.features(); ++j)
      std::copy_n(head.weights_of(j), classifier.outputs(), weights.mutable_data(j));
    found.append(py::make_tuple(weights, to_array(head.bias, {classifier.outputs()})));
  }
  return found;
}

}  // namespace

void bind_classifier(py::module_& module) {
  bind_enum<Aspect>(module, "Aspect", {{"stretch", Aspect::stretch}, {"crop", Aspect::crop}});
  module.def("resize", resize_array, "images"_a, "shape"_a, "aspect"_a);

  bind_enum<SvmRoute>(
      module, "SvmRoute",
      {{"auto", SvmRoute::automatic}, {"gram", SvmRoute::gram}, {"features", SvmRoute::features}});
  bind_class<SvmSpec>(module, "SvmSpec")
      .def(py::init<double, std::vector<double>, std::vector<double>, double, int, SvmRoute>(),
           "cost"_a, "class_weights"_a, "sample_weights"_a, "tolerance"_a, "most_passes"_a,
           "route"_a);
  bind_class<TuningSpec>(module, "TuningSpec")
      .def(py::init([](const Packed<double>& weights, const Region& region,
                       const Packed<std::int32_t>& groups, double reject_rate) {
             return TuningSpec{to_vector(weights), box_of(region), to_vector(groups), reject_rate};
           }),
           "weights"_a, "region"_a, "groups"_a, "reject_rate"_a);
  bind_class<Labels>(module, "Labels")
      .def(py::init([](std::vector<std::string> names, const Packed<std::int32_t>& indices) {
             return Labels{std::move(names), to_vector(indices)};
           }),
           "names"_a, "indices"_a);

  bind_enum<Framing>(module, "Framing",
                     {{"whole", Framing::whole},
                      {"part", Framing::part},
                      {"upright_part", Framing::upright_part},
                      {"padded", Framing::padded}});
  bind_enum<Head>(module, "Head", {{"svm", Head::svm}, {"ridge", Head::ridge}});
  bind_model<Classifier>(module, "Classifier")
      .def_property_readonly("input", [](const Classifier& self) { return to_tuple(self.input); })
      .def_readwrite("aspect", &Classifier::aspect)
      .def_readonly("head", &Classifier::head)
      .def_readonly("labels", &Classifier::labels)
      .def_property_readonly("heads", heads)
      .def_property_readonly(
          "extractors",
          [](const Classifier& self) {
            py::list copies;
            for (const Member& member : self.members)
              copies.append(py::cast(member.extractor, py::return_value_policy::copy));
            return copies;
          })
      .def_property_readonly("region",
                             [](const Classifier& self) -> py::object {
                               if (!self.region) return py::none();
                               const auto [top, left, height, width] = *self.region;
                               return py::make_tuple(top, left, height, width);
                             })
      .def(
          "scores",
          [](const Classifier& self, const py::array& images, const Run& run) {
            const ImageView view = view_of(images);
            return to_array(run([&](const Execution& how) { return self.scores(view, how); }),
                            {view.count, self.outputs()});
          },
          "images"_a, "run"_a)
      .def("predict", predict, "images"_a, "run"_a)
      .def(
          "network_input",
          [](const Classifier& self, Index member, const py::array& images, const Run& run) {
            const ImageView view = view_of(images);
            return to_array(
                run([&](const Execution& how) { return self.network_input(member, view, how); }));
          },
          "member"_a, "images"_a, "run"_a)
      .def("features", features, "images"_a, "run"_a)
      .def_property(
          "novelty_threshold",
          [](const Classifier& self) { return self.calibration.novelty_threshold; },
          [](Classifier& self, double threshold) {
            if (std::isnan(threshold)) throw py::value_error("The threshold must not be NaN.");
            self.calibration.novelty_threshold = threshold;
          })
      .def_property_readonly("calibrated",
                             [](const Classifier& self) { return self.calibration.measured; });
  module.def(
      "check_region",
      [](const Region& region, Pair frame) {
        if (const auto box = box_of(region)) check_region(*box, {frame.first, frame.second});
      },
      "region"_a, "frame"_a);
  module.def("tune_classifier", tune, "images"_a, "labels"_a, "spec"_a, "run"_a);
  module.def("fit_classifier", fit, "network"_a, "images"_a, "labels"_a, "spec"_a, "tuning"_a,
             "run"_a);
}

}  // namespace subspacenet::bindings
