// The whole public API. Every function reports bad input by throwing subspacenet::Error.
#pragma once

#include "subspacenet/classifier.hpp"
#include "subspacenet/decomposition.hpp"
#include "subspacenet/descriptors.hpp"
#include "subspacenet/error.hpp"
#include "subspacenet/matching.hpp"
#include "subspacenet/model_file.hpp"
#include "subspacenet/network.hpp"
#include "subspacenet/tuning.hpp"
