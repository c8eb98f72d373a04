#include "subspacenet/network.hpp"

#include "convert.hpp"

namespace subspacenet::bindings {
namespace {

FilterBank bank_of(const Packed<double>& filters) {
  if (filters.ndim() != 3 && filters.ndim() != 4) {
    throw py::value_error("Filters must be (count, height, width), with channels last if any.");
  }
  return {{filters.shape(1), filters.shape(2), filters.ndim() == 4 ? filters.shape(3) : 1},
          to_vector(filters)};
}

py::list filters_of(const Network& network) {
  py::list banks;
  for (const FilterBank& bank : network.stages) {
    std::vector<Index> shape{bank.count(), bank.shape.height, bank.shape.width};
    if (bank.shape.channels > 1) shape.push_back(bank.shape.channels);
    banks.append(to_array(bank.weights, shape));
  }
  return banks;
}

py::tuple transform(const Network& network, const py::array& images, const Run& run) {
  const ImageView view = view_of(images);
  return to_csr(run([&](const Execution& how) { return network.transform(view, how); }));
}

/// A query as plain data, which can be sent to another process.
py::tuple query_state(const PatchQuery& query) {
  return py::make_tuple(static_cast<int>(query.kind), filters_of({{}, query.earlier, {}}),
                        Pair(query.patch.height, query.patch.width), query.views, query.view,
                        query.directions, query.class_weights);
}

PatchQuery query_from(const py::tuple& state) {
  const auto [kind, banks, patch, views, view, directions, weights] =
      state.cast<std::tuple<int, std::vector<Packed<double>>, Pair, Index, Index,
                            std::vector<double>, std::vector<double>>>();
  PatchQuery query{static_cast<PatchQuery::Kind>(kind),
                   {},
                   {patch.first, patch.second},
                   views,
                   view,
                   directions,
                   weights};
  for (const auto& bank : banks) query.earlier.push_back(bank_of(bank));
  return query;
}

void bind_fitting(py::module_& module) {
  bind_class<PatchQuery>(module, "PatchQuery").def(py::pickle(&query_state, &query_from));
  module.def(
      "fit_network",
      [](const py::array& images, const Packed<std::int32_t>& labels, Index classes,
         const NetworkSpec& spec, const Run& run) {
        const ImageView view = view_of(images);
        const Classes known{classes, to_vector(labels)};
        return run([&](const Execution& how) { return fit_network(view, known, spec, how); });
      },
      "images"_a, "labels"_a, "classes"_a, "spec"_a, "run"_a);
  module.def(
      "patch_sums",
      [](const py::array& images, const Packed<std::int32_t>& labels, Index classes,
         const PatchQuery& query, const Run& run) {
        const ImageView view = view_of(images);
        const Classes known{classes, to_vector(labels)};
        return to_array(
            run([&](const Execution& how) { return patch_sums(view, known, query, how); }));
      },
      "images"_a, "labels"_a, "classes"_a, "query"_a, "run"_a);
  module.def(
      "fit_network_from",
      [](const py::function& answer, const Triple& input, const NetworkSpec& spec, const Run& run) {
        const Unlocked unlocked;
        const auto source = [&](const PatchQuery& query) {
          std::vector<double> sums;
          unlocked.call(
              answer, [&] { return py::cast(PatchQuery(query)); },
              [&](const py::object& result) { sums = to_vector(result.cast<Packed<double>>()); });
          return sums;
        };
        return fit_network(source, {input[0], input[1], input[2]}, spec, run.execution(unlocked));
      },
      "answer"_a, "input"_a, "spec"_a, "run"_a);
  module.def(
      "check_codes_vary",
      [](const Network& network, const py::array& images, const Run& run) {
        const ImageView view = view_of(images);
        run([&](const Execution& how) { check_codes_vary(network, view, how); });
      },
      "network"_a, "images"_a, "run"_a);
}

}  // namespace

void bind_network(py::module_& module) {
  bind_enum<Learner>(module, "Learner",
                     {{"pca", Learner::pca},
                      {"sparse_pca", Learner::sparse_pca},
                      {"2d2pca", Learner::two_d},
                      {"l1_2d2pca", Learner::l1_two_d},
                      {"sr_2d2pca", Learner::sparse_rows},
                      {"sc_2d2pca", Learner::sparse_columns},
                      {"src_2d2pca", Learner::sparse_rows_columns},
                      {"lda", Learner::lda},
                      {"sparse_lda", Learner::sparse_lda},
                      {"ica", Learner::ica},
                      {"sparse_ica", Learner::sparse_ica},
                      {"cca", Learner::cca},
                      {"sparse_cca", Learner::sparse_cca},
                      {"rsspca", Learner::rsspca},
                      {"dct", Learner::dct},
                      {"random", Learner::random},
                      {"mean", Learner::mean},
                      {"given", Learner::given}});

  module.def("is_sparse", is_sparse, "learner"_a);

  bind_class<StageSpec>(module, "StageSpec")
      .def(py::init([](Learner learner, Pair patch, Index filters, std::vector<Index> nonzeros,
                       std::vector<double> l1_penalties, double ridge,
                       std::pair<double, double> etas, double cca_ridge, std::uint32_t seed,
                       const Packed<double>& given) {
             return StageSpec{learner,
                              {patch.first, patch.second},
                              filters,
                              {std::move(nonzeros), std::move(l1_penalties), ridge},
                              {etas.first, etas.second},
                              cca_ridge,
                              seed,
                              to_vector(given)};
           }),
           "learner"_a, "patch"_a, "filters"_a, "nonzeros"_a, "l1_penalties"_a, "ridge"_a, "etas"_a,
           "cca_ridge"_a, "seed"_a, "given"_a);

  bind_enum<Normalization>(module, "Normalization",
                           {{"none", Normalization::none},
                            {"sqrt", Normalization::sqrt},
                            {"l2", Normalization::l2},
                            {"tied_rank", Normalization::tied_rank}});

  bind_class<Encoder>(module, "Encoder")
      .def(py::init([](Pair block, double overlap, Normalization normalization,
                       std::vector<Index> pyramid) {
             return Encoder{
                 {block.first, block.second}, overlap, normalization, std::move(pyramid)};
           }),
           "block"_a, "overlap"_a, "normalization"_a, "pyramid"_a)
      .def_property_readonly("arguments", [](const Encoder& self) {
        return py::make_tuple(Pair(self.block.height, self.block.width), self.overlap,
                              self.normalization, self.pyramid);
      });

  bind_class<NetworkSpec>(module, "NetworkSpec")
      .def(py::init<std::vector<StageSpec>, Encoder, Index>(), "stages"_a, "encoder"_a, "views"_a);

  bind_model<Network>(module, "Network")
      .def(py::init([](const Triple& input, const std::vector<Packed<double>>& filters,
                       const Encoder& encoder, Index views) {
             Network network{{input[0], input[1], input[2]}, {}, encoder, views};
             for (const auto& bank : filters) network.stages.push_back(bank_of(bank));
             return network;
           }),
           "input"_a, "filters"_a, "encoder"_a, "views"_a)
      .def_readonly("views", &Network::views)
      .def_property_readonly("filters", filters_of)
      .def_property_readonly("input", [](const Network& self) { return to_tuple(self.input); })
      .def_readonly("encoder", &Network::encoder)
      .def(
          "responses",
          [](const Network& self, const py::array& images, Index stage, const Run& run) {
            const ImageView view = view_of(images);
            return to_array(
                run([&](const Execution& how) { return self.responses(view, stage, how); }));
          },
          "images"_a, "stage"_a, "run"_a)
      .def(
          "codes",
          [](const Network& self, const py::array& images, const Run& run) {
            const ImageView view = view_of(images);
            return to_array(run([&](const Execution& how) { return self.codes(view, how); }));
          },
          "images"_a, "run"_a)
      .def("feature_count", &Network::feature_count)
      .def("transform", transform, "images"_a, "run"_a);

  bind_fitting(module);
}

}  // namespace subspacenet::bindings
