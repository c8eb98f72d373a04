// What makes descriptors valid. Each function throws an Error that names the cause.
#pragma once

#include "subspacenet/descriptors.hpp"

namespace subspacenet {

void check_cells(Shape input, Index cell, const std::vector<FeatureBlock>& blocks);
void check_descriptors(const Descriptors& descriptors);

}  // namespace subspacenet
