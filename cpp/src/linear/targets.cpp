#include "linear/targets.hpp"

#include <algorithm>
#include <map>

#include "core/index.hpp"

namespace subspacenet {

Targets Targets::select(const std::vector<Index>& rows) const {
  Targets some{{}, classes, weights(rows), {}};
  for (const Index row : rows) {
    some.labels.push_back(labels[row]);
    some.groups.push_back(groups[row]);
  }
  return some;
}

Targets Targets::renumbered() const {
  std::vector<std::int32_t> numbers(classes, -1);
  Targets same{labels, 0, weights, groups};
  for (std::int32_t& label : same.labels) {
    if (numbers[label] < 0) numbers[label] = static_cast<std::int32_t>(same.classes++);
    label = numbers[label];
  }
  return same;
}

Vector Targets::class_sizes() const {
  Vector sizes = Vector::Zero(classes);
  for (const Index label : labels) ++sizes[label];
  return sizes;
}

std::vector<std::vector<Index>> Targets::grouped() const {
  std::map<Index, Index> places;
  std::vector<std::vector<Index>> rows;
  for (Index row = 0; row < length(groups); ++row) {
    const auto [entry, added] = places.try_emplace(groups[row], length(rows));
    (added ? rows.emplace_back() : rows[entry->second]).push_back(row);
  }
  return rows;
}

std::vector<Index> rows_to_hold_out(const Targets& targets, std::vector<Index> rows) {
  std::vector<Index> first_group(targets.classes, -1);
  std::vector<bool> has_several(targets.classes);
  for (Index row = 0; row < length(targets.labels); ++row) {
    const Index label = targets.labels[row];
    if (first_group[label] < 0) first_group[label] = targets.groups[row];
    if (first_group[label] != targets.groups[row]) has_several[label] = true;
  }
  const auto alone = [&](Index row) { return !has_several[targets.labels[row]]; };
  rows.erase(std::remove_if(rows.begin(), rows.end(), alone), rows.end());
  return rows;
}

}  // namespace subspacenet
