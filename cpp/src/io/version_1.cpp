// Version 1 has no tags: its fields come in a fixed order, and a list is a count and its items.
#include "io/version_1.hpp"

#include "core/index.hpp"
#include "io/bytes.hpp"

namespace subspacenet {
namespace {

template <class List>
List read_list(Bytes& in) {
  return in.list<List>(in.number<std::uint64_t>());
}

template <class Read>
auto read_each(Bytes& in, Read read) {
  std::vector<decltype(read(in))> items;
  for (auto count = in.number<std::uint64_t>(); count > 0; --count) items.push_back(read(in));
  return items;
}

Index read_integer(Bytes& in) { return in.integer(); }
bool read_flag(Bytes& in) { return in.number<std::uint8_t>() != 0; }

// Braces evaluate from left to right.
Shape read_shape(Bytes& in) { return {in.integer(), in.integer(), in.integer()}; }
FilterBank read_bank(Bytes& in) { return {read_shape(in), read_list<std::vector<double>>(in)}; }

Network read_network(Bytes& in) {
  return {read_shape(in),
          read_each(in, read_bank),
          {{in.integer(), in.integer()},
           in.number<double>(),
           in.number<Normalization>(),
           read_each(in, read_integer)},
          in.integer()};
}

/// Each feature's weights were padded to a multiple of eight outputs.
LinearHead read_head(Bytes& in) {
  const Index features = in.integer();
  const auto padded = read_list<Buffer<float>>(in);
  const auto bias = read_list<std::vector<double>>(in);
  const Index pitch = round_up(length(bias), 8);
  require(pitch > 0 && padded.size() % pitch == 0 && padded.size() / pitch == features,
          "A head's weights do not fit its features.");
  LinearHead head(features, length(bias));
  head.bias = bias;
  for (Index j = 0; j < features; ++j)
    std::copy_n(&padded[j * pitch], head.outputs(), head.weights_of(j));
  return head;
}

Member read_member(Bytes& in) {
  return {{read_flag(in), in.number<double>(), read_flag(in)}, read_network(in), read_head(in)};
}

Classifier read_classifier(Bytes& in) {
  Classifier classifier{read_shape(in),
                        in.number<Aspect>(),
                        read_each(in, read_member),
                        read_each(in, read_list<std::string>),
                        {in.number<double>(), in.number<double>(), read_flag(in)}};
  // The kind of head was not stored. A ridge regression gave every member the same bias.
  const std::vector<Member>& members = classifier.members;
  if (!members.empty() && members.front().preparation.normalised &&
      members.front().head.bias == members.back().head.bias) {
    classifier.head = Head::ridge;
  }
  return classifier;
}

Decomposition read_decomposition(Bytes& in) {
  return {read_list<std::vector<double>>(in), read_list<std::vector<double>>(in),
          read_list<std::vector<std::uint8_t>>(in)};
}

}  // namespace

SavedModel read_version_1(std::string_view body) {
  Bytes in(body);
  const auto kind = in.number<std::uint8_t>();
  SavedModel saved{{}, read_list<std::string>(in)};
  switch (kind) {
    case 0: saved.model = read_network(in); break;
    case 1: saved.model = read_classifier(in); break;
    case 2: saved.model = read_decomposition(in); break;
    default: fail("It holds an unknown kind of model.");
  }
  require(in.left() == 0, "There are bytes after the model.");
  return saved;
}

}  // namespace subspacenet
