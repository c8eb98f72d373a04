// Classifiers, decompositions and model files.
#include <filesystem>
#include <fstream>
#include <iterator>

#include "support.hpp"

namespace {

bool all_right(const Classifier& model, const Stripes& images) {
  const std::vector<Prediction> found = model.predict(images.view());
  return std::equal(found.begin(), found.end(), images.labels.indices.begin(),
                    [](const Prediction& one, Index label) { return one.label == label; });
}

void classifiers_learn_and_survive_saving() {
  const Stripes train(9, {24, 24, 1});
  const Stripes test(9, {26, 25, 3}, 2);
  const Network network = fit_network(train.view(), two_stages(Learner::sparse_rows));
  std::vector<Classifier> models{tune_classifier(train.view(), train.labels).classifier};
  for (const SvmRoute route : {SvmRoute::gram, SvmRoute::features}) {
    SvmSpec svm;
    svm.route = route;
    models.push_back(fit_classifier(network, train.view(), train.labels, svm).classifier);
  }
  NetworkSpec two_views = two_stages(Learner::cca);
  two_views.stages[1].learner = Learner::lda;
  two_views.views = 2;
  two_views.encoder = {{}, 0, Normalization::tied_rank, {1, 3}};
  const Stripes pairs(9, {20, 21, 2});
  const SparseRows rows =
      fit_network(pairs.view(), {3, pairs.labels.indices}, two_views).transform(pairs.view());
  const Buffer<double> distances = pairwise(rows.view(), rows.view(), Pairing::chi_square);
  CHECK(distances[0] < 1e-3 && distances[3] < distances[1]);
  for (const Classifier& model : models) {
    CHECK(all_right(model, test));
    save_model("stripes.ssn", model);
    CHECK(load_classifier("stripes.ssn").scores(test.view()) == model.scores(test.view()));
  }
  const std::string bytes = encode_model(models.back());
  CHECK(refuses([&] { return decode_model(bytes.substr(0, 999)); }, "truncated"));
  CHECK(refuses([&] { return tune_classifier(train.view(), {{"a", "b"}, {0, 1}}); }, "one label"));
}

void bad_arguments_throw() {
  const Stripes small(6, {16, 16, 1});
  const Stripes large(6, {20, 20, 1});
  NetworkSpec spec = two_stages(Learner::pca);
  spec.encoder.pyramid = {1, 2};
  const Network network = fit_network(small.view(), spec);
  CHECK(
      refuses([&] { return fit_classifier(network, large.view(), large.labels); }, "another size"));
  SparseRows rows = network.transform(large.view());
  rows.values[3] = NAN;
  CHECK(refuses([&] { return fit_svm(rows.view(), large.labels.indices); }, "NaN"));
  rows.values[3] = 1;
  rows.columns[0] = -1;
  CHECK(refuses([&] { return fit_svm(rows.view(), large.labels.indices); }, "CSR"));
  CHECK(refuses([&] { return resize(small.view(), {4, 4, 1}, Aspect::crop, nullptr); }, "nowhere"));
  CHECK(FilterBank().count() == 0);
  int calls = 0;
  const Execution cancel_once{1, [&](double) {
                                if (++calls == 9) throw Error("stop");
                              }};
  CHECK(refuses([&] { return tune_classifier(small.view(), small.labels, {}, cancel_once); },
                "stop"));
}

void reconstructions_keep_their_scores() {
  const Stripes images(20, {9, 11, 2});
  DecompositionSpec spec;
  spec.components = 4;
  const Decomposition pca = fit_decomposition(images.view(), {0.05, 3}, spec).decomposition;
  const std::vector<double> scores = pca.transform(images.view());
  const std::vector<double> rebuilt = pca.reconstruct(scores);
  const std::vector<double> again = pca.transform(ImageView::of(rebuilt.data(), 20, images.shape));
  for (std::size_t i = 0; i < scores.size(); ++i) CHECK(std::abs(again[i] - scores[i]) < 1e-8);
  save_model("pca.ssn", pca);
  CHECK(refuses([] { return load_classifier("pca.ssn"); }, "not a classifier"));
  const auto loaded = std::get<Decomposition>(load_model("pca.ssn").model);
  CHECK(loaded.transform(ImageView::of(images.pixels.data(), 20, {1, 198, 1})) == scores);
  CHECK(refuses([&] { return loaded.transform(Stripes(1, {11, 9, 2}).view()); }, "another shape"));
}

void the_engine_rejects() {
  const Stripes images(9, {24, 24, 1});
  Classifier model = tune_classifier(images.view(), images.labels).classifier;
  CHECK(model.head == Head::ridge);
  const double novelty = model.predict(images.view()).front().novelty;
  for (const double margin : {-0.01, 0.01}) {
    model.calibration.novelty_threshold = novelty + margin;
    CHECK(model.predict(images.view()).front().unknown == (margin < 0));
  }
}

/// The text files hold what Python found for the last five of its digits. This is the last one.
void a_saved_matcher_matches_as_in_python(const std::filesystem::path& stem) {
  const std::vector<std::uint8_t> digit{0, 0, 10, 14, 8,  1,  0, 0, 0, 2, 16, 14, 6,  1,  0, 0,
                                        0, 0, 15, 15, 8,  15, 0, 0, 0, 0, 5,  16, 16, 10, 0, 0,
                                        0, 0, 12, 15, 15, 12, 0, 0, 0, 4, 16, 6,  4,  16, 6, 0,
                                        0, 8, 16, 10, 8,  16, 8, 0, 0, 1, 8,  12, 14, 12, 1, 0};
  const auto matcher = std::get<Matcher>(load_model(stem.string() + ".ssn").model);
  const Nearest found = matcher.nearest(ImageView::of(digit.data(), 1, {8, 8, 1}), 3);
  std::ifstream text(stem.string() + ".txt");
  const std::vector<double> expected{std::istream_iterator<double>(text), {}};
  const double* last = &expected.at(expected.size() - 7);
  for (int k = 0; k < 3; ++k)
    CHECK(std::abs(found.distances[k] - last[k]) < 1e-3 && found.rows[k] == last[3 + k]);
}

void kept_files_open(const std::filesystem::path& folder) {
  int opened = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() != ".ssn") continue;
    CHECK(!load_model(file.path()).notes.empty());
    ++opened;
  }
  CHECK(opened >= 4);
}

}  // namespace

int main(int argc, char** argv) {
  CHECK(argc == 2);
  kept_files_open(argv[1]);
  for (const char* name : {"v2-matcher", "v2-whitened"})
    a_saved_matcher_matches_as_in_python(std::filesystem::path(argv[1]) / name);
  the_engine_rejects();
  bad_arguments_throw();
  classifiers_learn_and_survive_saving();
  for (const std::string& name : instruction_sets()) {
    use_instruction_set(name);
    reconstructions_keep_their_scores();
  }
}
