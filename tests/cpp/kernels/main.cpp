// Runs every twin on every instruction set, and fails if an entry of the table is null or has none.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <subspacenet/execution.hpp>

#include "twins.hpp"

namespace subspacenet::kernels {
namespace {

std::vector<Twin>& twins() {
  static std::vector<Twin> all;
  return all;
}

const char* current_kernel = "";
std::vector<std::pair<const char*, Index>> current_case;
std::uint64_t random_state = 0;

/// After `name` and `lanes`, a table holds nothing but pointers to functions.
bool is_complete(const Table& table) {
  using Entry = void (*)();
  constexpr std::size_t first = offsetof(Table, lanes) + sizeof(Table::lanes);
  bool complete = true;
  const char* previous = "lanes";
  for (std::size_t offset = first; offset < sizeof(Table); offset += sizeof(Entry)) {
    const auto twin = std::find_if(twins().begin(), twins().end(),
                                   [&](const Twin& other) { return other.offset == offset; });
    if (twin == twins().end()) {
      std::fprintf(stderr, "The entry after Table::%s has no twin. See twins.hpp.\n", previous);
      return false;
    }
    previous = twin->name;
    Entry entry = nullptr;
    std::memcpy(&entry, reinterpret_cast<const char*>(&table) + offset, sizeof(entry));
    if (entry == nullptr) {
      std::fprintf(stderr, "Table::%s is null on %s. See target.cpp.\n", twin->name, table.name);
      complete = false;
    }
  }
  return complete;
}

int run_twins() {
  for (const std::string& name : instruction_sets()) {
    use_instruction_set(name);
    if (!is_complete(active())) return EXIT_FAILURE;
    for (const Twin& twin : twins()) {
      current_kernel = twin.name;
      current_case.clear();
      random_state = 1;
      twin.test(active());
    }
    std::printf("%s: %zu kernels match their twins.\n", active().name, twins().size());
  }
  return EXIT_SUCCESS;
}

}  // namespace

bool add_twin(const Twin& twin) {
  twins().push_back(twin);
  return true;
}

void in_case(std::initializer_list<std::pair<const char*, Index>> parameters) {
  current_case = parameters;
}

void expect_near(double actual, double expected, double tolerance, Check check) {
  if (std::abs(actual - expected) <= tolerance) return;
  std::fprintf(stderr, "%s:%d: %s on %s", check.file, check.line, current_kernel, active().name);
  for (const auto& [name, value] : current_case) std::fprintf(stderr, ", %s = %td", name, value);
  std::fprintf(stderr, ": %s", check.text);
  if (check.index >= 0) std::fprintf(stderr, "[%td]", check.index);
  std::fprintf(stderr, " is %.17g, not %.17g.\n", actual, expected);
  std::exit(EXIT_FAILURE);
}

// A linear congruential generator, since the standard distributions differ between libraries.
Index pick(Index low, Index high) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return low + static_cast<Index>((random_state >> 32) * (high - low + 1) >> 32);
}

}  // namespace subspacenet::kernels

int main() { return subspacenet::kernels::run_twins(); }
