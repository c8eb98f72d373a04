#pragma once

#include <cstddef>
#include <new>
#include <vector>

#include "subspacenet/image.hpp"

namespace subspacenet {

/// Whether the process can have this many more bytes, under the machine's, its container's and
/// its own limits. Sizes are doubles so that products of hostile sizes cannot overflow.
bool fits_in_memory(double bytes);

/// Throws an `Error` that names `what` if it cannot.
void require_memory(double bytes, const char* what);

/// For a large allocation, where faulting in 4 KB pages would cost more than filling them.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Starts a vector on a cache line, so that no aligned load straddles two.
template <class T>
struct CacheAligned {
  using value_type = T;
  static constexpr std::align_val_t line{64};

  CacheAligned() = default;
  template <class U>
  CacheAligned(const CacheAligned<U>& /*other*/) {}
  T* allocate(std::size_t count) {
    require_memory(static_cast<double>(count) * sizeof(T), "The working space");
    void* memory = ::operator new(count * sizeof(T), line);
    prefer_huge_pages(memory, count * sizeof(T));
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, line); }
  bool operator==(const CacheAligned& /*other*/) const { return true; }
  bool operator!=(const CacheAligned& /*other*/) const { return false; }
};

template <class T>
using AlignedVector = std::vector<T, CacheAligned<T>>;

}  // namespace subspacenet
