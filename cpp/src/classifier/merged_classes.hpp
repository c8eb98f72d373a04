// Members ignore things, such as mirroring, rotation, size and brightness, since that suits most
// classes. But two classes may differ in just that, as b and d do, and then they need one more.
#pragma once

#include <optional>
#include <vector>

#include "classifier/selection.hpp"

namespace subspacenet {

/// A few rows each of the pairs of classes that the fit confuses most. Empty if there are none.
std::vector<std::vector<Index>> confused_pairs(const RidgeFit& fit, const Targets& targets,
                                               const std::vector<Index>& distinct);

/// The trial that tells the classes of these rows apart far better than the selection's do, if
/// there is one. Rows and targets are those of the trials' sample.
std::optional<Index> trial_that_separates(const std::vector<Trial>& trials,
                                          const Selection& selection, const Targets& targets,
                                          const std::vector<Index>& rows);

}  // namespace subspacenet
