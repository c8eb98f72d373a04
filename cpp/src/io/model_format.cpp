// The frame of a model file: its header, its version and its checksum.
#include <cstring>

#include "classifier/checks.hpp"
#include "core/require.hpp"
#include "decomposition/checks.hpp"
#include "descriptors/checks.hpp"
#include "io/checksum.hpp"
#include "io/model_records.hpp"
#include "io/version_1.hpp"
#include "matching/checks.hpp"
#include "network/checks.hpp"

namespace subspacenet {
namespace {

// As in PNG, these bytes show a transfer that dropped the high bit or changed line ends.
constexpr std::string_view magic = "\x89SSN\r\n\x1a\n";
constexpr std::uint32_t format_version = 2;
constexpr std::size_t header_bytes = 8 + 4 + 8;
constexpr std::size_t checksum_bytes = 4;

void check(const Network& model) { check_network(model); }
void check(const Classifier& model) { check_classifier(model); }
void check(const Decomposition& model) { check_decomposition(model); }
void check(const Descriptors& model) { check_descriptors(model); }
void check(const Matcher& model) { check_matcher(model); }

template <class Model>
std::string encode(std::string_view kind, const Model& model, std::string_view notes) {
  check(model);
  std::string bytes(magic);
  append_number(bytes, format_version);
  append_number(bytes, std::uint64_t{0});
  RecordWriter write(bytes);
  write("notes", notes);
  write(kind, model);
  const std::uint64_t size = bytes.size() + checksum_bytes;
  std::memcpy(&bytes[header_bytes - sizeof(size)], &size, sizeof(size));
  append_number(bytes, crc32(bytes));
  return bytes;
}

SavedModel read_records(std::string_view body) {
  RecordReader read(body);
  SavedModel saved;
  read("notes", saved.notes);
  const auto read_if = [&](std::string_view kind, auto model) {
    if (!read.next_is(kind)) return false;
    read(kind, model);
    saved.model = std::move(model);
    return true;
  };
  require(read_if("network", Network()) || read_if("classifier", Classifier()) ||
              read_if("decomposition", Decomposition()) || read_if("matcher", Matcher()) ||
              read_if("descriptors", Descriptors()),
          "It holds an unknown kind of model.");
  require(read.left() == 0, "There are bytes after the model.");
  return saved;
}

}  // namespace

std::string encode_model(const Network& model, std::string_view notes) {
  return encode("network", model, notes);
}
std::string encode_model(const Classifier& model, std::string_view notes) {
  return encode("classifier", model, notes);
}
std::string encode_model(const Decomposition& model, std::string_view notes) {
  return encode("decomposition", model, notes);
}
std::string encode_model(const Matcher& model, std::string_view notes) {
  return encode("matcher", model, notes);
}
std::string encode_model(const Descriptors& model, std::string_view notes) {
  return encode("descriptors", model, notes);
}

SavedModel decode_model(std::string_view bytes) {
  require(bytes.substr(0, magic.size()) == magic.substr(0, bytes.size()),
          "This is not a subspacenet model file.");
  require(bytes.size() >= header_bytes + checksum_bytes, "The model file is truncated.");
  Bytes header(bytes.substr(magic.size()));
  const auto version = header.number<std::uint32_t>();
  require(version <= format_version, "The model file has format version ", version,
          ", which is newer than this release reads (", format_version, "). Upgrade subspacenet.");
  const auto size = header.number<std::uint64_t>();
  require(bytes.size() >= size, "The model file is truncated: it has ", bytes.size(), " of its ",
          size, " bytes.");
  const std::string_view content = bytes.substr(0, bytes.size() - checksum_bytes);
  require(bytes.size() == size &&
              crc32(content) == Bytes(bytes.substr(content.size())).number<std::uint32_t>(),
          "The model file is damaged or was altered: its checksum does not match.");
  try {
    const std::string_view body = content.substr(header_bytes);
    SavedModel saved = version == 1 ? read_version_1(body) : read_records(body);
    std::visit([](const auto& model) { check(model); }, saved.model);
    return saved;
  } catch (const Error& error) {
    fail("The model file is invalid. ", error.what());
  }
}

}  // namespace subspacenet
