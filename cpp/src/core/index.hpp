#pragma once

#include <numeric>
#include <utility>
#include <vector>

#include "subspacenet/image.hpp"

namespace subspacenet {

template <class Container>
Index length(const Container& items) {
  return static_cast<Index>(items.size());
}

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index step) { return divide_up(value, step) * step; }

constexpr double share_of(Index part, Index whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

/// `count` numbers, from `first` up.
inline std::vector<Index> range(Index first, Index count) {
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

/// The places that hold their own number.
inline std::vector<Index> fixed_points(const std::vector<Index>& numbers) {
  std::vector<Index> places;
  for (Index i = 0; i < length(numbers); ++i) {
    if (numbers[i] == i) places.push_back(i);
  }
  return places;
}

/// Up to `most` of the items, evenly spaced.
inline std::vector<Index> thinned(const std::vector<Index>& items, Index most) {
  if (length(items) <= most) return items;
  std::vector<Index> kept(most);
  for (Index i = 0; i < most; ++i)
    kept[i] = items[static_cast<Index>(share_of(i, most) * length(items))];
  return kept;
}

/// Shuffles the first `count` items. std::shuffle differs between standard libraries.
template <class Random>
void shuffle(std::vector<Index>& items, Index count, Random& random) {
  for (Index i = count; i > 1; --i) std::swap(items[i - 1], items[random() % i]);
}

}  // namespace subspacenet
