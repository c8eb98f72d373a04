// Reading files of format version 1.
#pragma once

#include "subspacenet/model_file.hpp"

namespace subspacenet {

/// `body` is what lies between the header and the checksum. The model is not yet checked.
SavedModel read_version_1(std::string_view body);

}  // namespace subspacenet
