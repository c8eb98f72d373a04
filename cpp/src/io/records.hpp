// Tagged records: a name, a length, and then numbers, text or more records.
//
// A struct's `fields(io, value)` names each of its records once, and serves both `RecordWriter`
// and `RecordReader`, so the two cannot disagree.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/bytes.hpp"

namespace subspacenet {

/// The writer takes its structs as const, and the reader does not.
template <class Io, class T>
using Field = std::conditional_t<Io::writes, const T, T>&;

/// `count` rows of `width` floats, `pitch` apart in memory and packed in the file.
template <class Float>
struct PackedRows {
  Float* data;
  Index count, width, pitch;
};

class RecordWriter {
 public:
  static constexpr bool writes = true;
  explicit RecordWriter(std::string& bytes) : bytes_(bytes) {}

  template <class T>
  void operator()(std::string_view name, const T& value) {
    append_number(bytes_, static_cast<std::uint8_t>(name.size()));
    bytes_ += name;
    append_number(bytes_, std::uint64_t{0});
    const std::size_t start = bytes_.size();
    write(value);
    const std::uint64_t size = bytes_.size() - start;
    std::memcpy(&bytes_[start - sizeof(size)], &size, sizeof(size));
  }
  /// One record for each item.
  template <class T>
  void each(std::string_view name, const std::vector<T>& items) {
    for (const T& item : items) (*this)(name, item);
  }
  template <class T>
  void maybe(std::string_view name, const std::optional<T>& item) {
    if (item) (*this)(name, *item);
  }

 private:
  template <class T>
  void write(const T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      append_number<double>(bytes_, value);
    } else if constexpr (std::is_scalar_v<T>) {
      append_number(bytes_, static_cast<std::int64_t>(value));
    } else {
      fields(*this, value);
    }
  }
  void write(std::string_view text) { bytes_ += text; }
  void write(const std::string& text) { bytes_ += text; }
  template <class T>
  void write(const std::vector<T>& items) {
    append_numbers(bytes_, items.data(), items.size());
  }
  template <class T>
  void write(const Buffer<T>& items) {
    append_numbers(bytes_, items.data(), items.size());
  }
  void write(const PackedRows<const float>& rows) {
    const std::size_t start = bytes_.size();
    const std::size_t row_bytes = rows.width * sizeof(float);
    bytes_.resize(start + rows.count * row_bytes);
    for (Index i = 0; i < rows.count; ++i)
      std::memcpy(&bytes_[start + i * row_bytes], rows.data + i * rows.pitch, row_bytes);
  }

  std::string& bytes_;
};

/// Takes records in the order that they were written.
class RecordReader {
 public:
  static constexpr bool writes = false;
  explicit RecordReader(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] std::size_t left() const { return bytes_.left(); }
  [[nodiscard]] bool next_is(std::string_view name) const {
    Bytes ahead = bytes_;
    return ahead.left() > 0 && ahead.take(ahead.number<std::uint8_t>()) == name;
  }

  template <class T>
  void operator()(std::string_view name, T&& value) {
    require(next_is(name), "The record '", name, "' is missing or out of place.");
    bytes_.take(1 + name.size());
    RecordReader inner(bytes_.take(bytes_.number<std::uint64_t>()));
    inner.read(value);
    require(inner.left() == 0, "The record '", name, "' holds more than this release knows.");
  }
  template <class T>
  void each(std::string_view name, std::vector<T>& items) {
    while (next_is(name)) (*this)(name, items.emplace_back());
  }
  template <class T>
  void maybe(std::string_view name, std::optional<T>& item) {
    if (next_is(name)) (*this)(name, item.emplace());
  }

 private:
  template <class T>
  void read(T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      value = bytes_.number<double>();
    } else if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(bytes_.integer<std::underlying_type_t<T>>());
    } else if constexpr (std::is_integral_v<T>) {
      value = bytes_.integer<T>();
    } else {
      fields(*this, value);
    }
  }
  void read(std::string& text) { text = bytes_.take(left()); }
  template <class T>
  void read(std::vector<T>& items) {
    items = bytes_.list<std::vector<T>>(left() / sizeof(T));
  }
  template <class T>
  void read(Buffer<T>& items) {
    items = bytes_.list<Buffer<T>>(left() / sizeof(T));
  }
  void read(PackedRows<float>& rows) {
    for (Index i = 0; i < rows.count; ++i) bytes_.numbers(rows.width, rows.data + i * rows.pitch);
  }

  Bytes bytes_;
};

}  // namespace subspacenet
