// Feeds the model parser mutated files whose header and checksum are right, so that they reach the
// fields. A small model that loads is then run.
#include <cstring>

#include "support.hpp"

namespace {

std::string repaired(std::string bytes) {
  const std::uint64_t size = bytes.size();
  const char version = bytes[8] == 1 ? 1 : 2;
  std::memcpy(bytes.data(), "\x89SSN\r\n\x1a\n\0\0\0\0", 12);
  bytes[8] = version;
  std::memcpy(&bytes[12], &size, 8);
  std::uint32_t crc = ~0U;
  for (std::size_t i = 0; i + 4 < size; ++i) {
    crc ^= static_cast<unsigned char>(bytes[i]);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
  }
  crc = ~crc;
  std::memcpy(&bytes[size - 4], &crc, 4);
  return bytes;
}

bool is_small(const Network& network) {
  return network.input.values() <= 1024 && network.feature_count() <= 100000;
}

void use(const Network& network) {
  if (is_small(network))
    CHECK(network.transform(Stripes(1, network.input).view(), {1, {}}).rows == 1);
}

void use(const Classifier& classifier) {
  for (const Member& member : classifier.members) {
    if (member.input().values() > 4096 || member.feature_count() > 100000) return;
  }
  if (classifier.input.values() > 1024 || classifier.working_size.area() > 1024) return;
  CHECK(classifier.predict(Stripes(1, {9, 7, 1}).view(), {1, {}}).size() == 1);
}

void use(const Descriptors& descriptors) {
  if (descriptors.input.values() > 4096) return;
  const Stripes image(1, descriptors.input);
  CHECK(descriptors.transform(image.view(), {1, {}}).size() == descriptors.feature_count());
}

void use(const Matcher& matcher) {
  if (is_small(matcher.network))
    CHECK(matcher.nearest(Stripes(1, matcher.network.input).view(), 1, {1, {}}).rows.size() == 1);
}

void use(const Decomposition& pca) {
  const Stripes image(1, {1, static_cast<Index>(pca.mean.size()), 1});
  CHECK(pca.reconstruct(pca.transform(image.view(), {1, {}}), {1, {}}).size() == pca.mean.size());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  const std::string bytes(data, size);
  std::visit([](const auto& model) { use(model); },
             decode_model(size < 24 ? bytes : repaired(bytes)).model);
  return 0;
} catch (const Error&) {
  return 0;
}
