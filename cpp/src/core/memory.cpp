#include "core/memory.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

#include "core/require.hpp"
#include "subspacenet/buffer.hpp"

#ifdef _WIN32
#define NOMINMAX
#include <windows.h>
#else
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace subspacenet {
namespace {

#ifdef __linux__
/// The number after the word `key` in a file, or its first word if there is no key.
double read_number(const char* path, const std::string& key, double otherwise) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && word != key && file >> word;) {
  }
  double number = 0;
  return file >> number ? number : otherwise;
}

double free_bytes() {
  const double machine = 1024 * read_number("/proc/meminfo", "MemAvailable:", HUGE_VAL);
  const double container = read_number("/sys/fs/cgroup/memory.max", "", HUGE_VAL) -
                           read_number("/sys/fs/cgroup/memory.stat", "anon", 0);
  rlimit cap{};
  getrlimit(RLIMIT_AS, &cap);
  const double process =
      static_cast<double>(cap.rlim_cur) - 1024 * read_number("/proc/self/status", "VmSize:", 0);
  return std::max(0.0, std::min({machine, container, process}));
}
#elif defined(_WIN32)
double free_bytes() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof(status);
  GlobalMemoryStatusEx(&status);
  return static_cast<double>(status.ullAvailPageFile);
}
#else
double free_bytes() {
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}
#endif

}  // namespace

bool fits_in_memory(double bytes) {
  constexpr double not_worth_asking = 64 << 20;
  return bytes < not_worth_asking || bytes < free_bytes();
}

void require_memory(double bytes, const char* what) {
  if (fits_in_memory(bytes)) return;
  const auto gigabytes = [](double size) { return std::ceil(size / 1e8) / 10; };
  fail(what, " is too large for memory: it needs about ", gigabytes(bytes), " GB, and ",
       gigabytes(free_bytes()), " GB are free. Use fewer or smaller images at a time, fewer ",
       "filters or larger blocks.");
}

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 4096;
  if (bytes >= (std::size_t{4} << 20) && std::align(page, page, memory, bytes) != nullptr) {
    madvise(memory, bytes, MADV_HUGEPAGE);
  }
#endif
}

void* detail::allocate_zeros(Index count, Index item_bytes) {
  require_memory(static_cast<double>(count) * static_cast<double>(item_bytes), "The result");
  const std::size_t bytes = std::max<Index>(count, 1) * item_bytes;
  void* memory = std::calloc(bytes, 1);
  if (memory == nullptr) throw std::bad_alloc();
  prefer_huge_pages(memory, bytes);
  return memory;
}

SparseView SparseRows::view() const {
  require(wide_columns.size() == 0, "There are ", width, " features, and the limit here is 2^31.");
  return {rows, width, offsets.data(), columns.data(), values.data()};
}

}  // namespace subspacenet
