// Picks the kernels for this CPU.
#include <atomic>
#include <cstdlib>

#include "core/require.hpp"
#include "kernels/kernels.hpp"
#include "subspacenet/execution.hpp"

namespace subspacenet {
namespace kernels {

extern const Table baseline, avx2, avx512;

namespace {

std::vector<const Table*> supported() {
  std::vector<const Table*> tables{&baseline};
#ifdef SUBSPACENET_X86
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi")) {
    return tables;
  }
  tables.push_back(&avx2);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    tables.push_back(&avx512);
  }
#endif
  return tables;
}

const Table* find(const std::string& name) {
  std::string names;
  for (const Table* table : supported()) {
    if (name == table->name) return table;
    names += std::string(" ") + table->name;
  }
  fail("The instruction set '", name, "' is not one of those that this CPU has:", names, ".");
}

std::atomic<const Table*>& chosen() {
  static std::atomic<const Table*> table = [] {
    const char* name = std::getenv("SUBSPACENET_ISA");
    return name != nullptr && *name != '\0' ? find(name) : supported().back();
  }();
  return table;
}

}  // namespace

const Table& active() { return *chosen(); }

}  // namespace kernels

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const kernels::Table* table : kernels::supported()) names.emplace_back(table->name);
  return names;
}

std::string instruction_set() { return kernels::active().name; }

void use_instruction_set(const std::string& name) { kernels::chosen() = kernels::find(name); }

}  // namespace subspacenet
