#include "subspace/gram.hpp"

#include <algorithm>
#include <tuple>

#include "core/index.hpp"
#include "core/parallel.hpp"

namespace subspacenet {

template <class T>
void add_lower_gram(kernels::Rows<T> rows, Index depth, Matrix& sum, const Execution& run) {
  constexpr Index band = 24;
  const kernels::Table& kernel = kernels::active();
  const auto dots = std::get<sizeof(T) / 8>(std::tuple(kernel.dots_f32, kernel.dots_f64));
  parallel_for(divide_up(rows.count, band), run, [&](const Task& task) {
    const Index left = task.index * band;
    const Index below = rows.count - left;
    for (Index k = 0; k < depth; k += gram_depth<T>) {
      const T* first = rows.data + left * rows.pitch + k;
      dots({first, below, rows.pitch}, {first, std::min(band, below), rows.pitch},
           std::min(gram_depth<T>, depth - k), &sum(left, left), sum.cols());
    }
  });
}

template void add_lower_gram(kernels::Rows<float>, Index, Matrix&, const Execution&);
template void add_lower_gram(kernels::Rows<double>, Index, Matrix&, const Execution&);

}  // namespace subspacenet
