// Little-endian numbers in a string of bytes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/require.hpp"
#include "subspacenet/buffer.hpp"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "Numbers are copied as they are in memory.");

namespace subspacenet {

template <class T>
void append_numbers(std::string& bytes, const T* numbers, std::size_t count) {
  bytes.append(reinterpret_cast<const char*>(numbers), count * sizeof(T));
}

template <class T>
void append_number(std::string& bytes, T number) {
  append_numbers(bytes, &number, 1);
}

/// Reads from the front. It allocates only for bytes that are there, whatever a length claims.
class Bytes {
 public:
  explicit Bytes(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::size_t left() const { return rest_.size(); }

  std::string_view take(std::uint64_t count, std::size_t item_bytes = 1) {
    require(count <= rest_.size() / item_bytes, "A length runs past the end.");
    const std::string_view taken = rest_.substr(0, static_cast<std::size_t>(count) * item_bytes);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class T>
  T number() {
    T value{};
    std::copy_n(take(sizeof(T)).begin(), sizeof(T), reinterpret_cast<char*>(&value));
    return value;
  }

  /// A signed 64-bit number, as the narrower or equal type that the engine counts in.
  template <class T = Index>
  T integer() {
    const auto wide = number<std::int64_t>();
    require(static_cast<T>(wide) == wide, "The number ", wide, " is too large.");
    return static_cast<T>(wide);
  }

  /// Copies `count` numbers, which must be finite.
  template <class T>
  void numbers(std::uint64_t count, T* out) {
    const std::string_view taken = take(count, sizeof(T));
    std::copy(taken.begin(), taken.end(), reinterpret_cast<char*>(out));
    if constexpr (std::is_floating_point_v<T>) {
      require(std::all_of(out, out + count, [](T item) { return std::isfinite(item); }),
              "A number is NaN or infinite.");
    }
  }

  /// The same into a new vector, string or Buffer.
  template <class List>
  List list(std::uint64_t count) {
    using Item = std::decay_t<decltype(*std::declval<List>().data())>;
    Bytes own(take(count, sizeof(Item)));
    List items;
    if constexpr (std::is_same_v<List, Buffer<Item>>) {
      items = List(static_cast<Index>(count));
    } else {
      items.resize(static_cast<std::size_t>(count));
    }
    own.numbers(count, items.data());
    return items;
  }

 private:
  std::string_view rest_;
};

}  // namespace subspacenet
