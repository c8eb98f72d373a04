// Saved models. The same file serves C++, Python and the command line.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <variant>

#include "subspacenet/classifier.hpp"
#include "subspacenet/decomposition.hpp"
#include "subspacenet/matching.hpp"
#include "subspacenet/network.hpp"

namespace subspacenet {

struct SavedModel {
  std::variant<Network, Classifier, Decomposition, Matcher, Descriptors> model;
  std::string notes;  ///< Kept as given. Python stores the estimator's parameters here, as JSON.
};

std::string encode_model(const Network& model, std::string_view notes = {});
std::string encode_model(const Classifier& model, std::string_view notes = {});
std::string encode_model(const Decomposition& model, std::string_view notes = {});
std::string encode_model(const Matcher& model, std::string_view notes = {});
std::string encode_model(const Descriptors& model, std::string_view notes = {});

/// Throws `Error` if the bytes are not a whole, unaltered model of a version that it knows.
SavedModel decode_model(std::string_view bytes);

/// Replaces the file with all of the bytes, or throws `std::filesystem::filesystem_error` and
/// leaves it as it was.
void write_atomically(const std::filesystem::path& path, std::string_view bytes);

template <class Model>
void save_model(const std::filesystem::path& path, const Model& model,
                std::string_view notes = {}) {
  write_atomically(path, encode_model(model, notes));
}

SavedModel load_model(const std::filesystem::path& path);

/// Throws `Error` if the file holds another kind of model.
Classifier load_classifier(const std::filesystem::path& path);

}  // namespace subspacenet
