#include "io/checksum.hpp"

#include <array>
#include <cstring>

namespace subspacenet {

// Eight bytes at a time.
std::uint32_t crc32(std::string_view bytes) {
  static const auto tables = [] {
    std::array<std::array<std::uint32_t, 256>, 8> made{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t crc = byte;
      for (auto& table : made) {
        for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
        table[byte] = crc;
      }
    }
    return made;
  }();
  std::uint32_t crc = ~0U;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), 8);
    word ^= crc;
    crc = 0;
    for (int i = 0; i < 8; ++i) crc ^= tables[7 - i][word >> 8 * i & 255];
  }
  for (const char byte : bytes) crc = crc >> 8 ^ tables[0][(crc ^ byte) & 255];
  return ~crc;
}

}  // namespace subspacenet
