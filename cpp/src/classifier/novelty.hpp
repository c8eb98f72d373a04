// How unlike every class an image is.
#pragma once

#include <vector>

#include "linear/ridge.hpp"
#include "subspacenet/classifier.hpp"

namespace subspacenet {

/// One image's dense features in each row, folded to `Gallery::width` numbers.
using Sketches = Eigen::Matrix<float, Eigen::Dynamic, Gallery::width, Eigen::RowMajor>;

/// Adds one member's features to the sketches from row `first` on. Sparse features add nothing.
void add_to_sketches(const Features& features, Index member, Index first, Sketches& sketches);

/// `scores` has one for each class.
double novelty_of(const Gallery& gallery, const float* sketch, const Vector& scores);

/// Makes the gallery from the `distinct` training images, and sets the threshold. `dense_share` is
/// how much of the classifier the sketches stand for, and `held_out` is (probes, classes).
void fit_novelty(Classifier& classifier, const Sketches& sketches, double dense_share,
                 const Targets& targets, const std::vector<Index>& distinct,
                 const std::vector<Index>& probes, const Matrix& held_out, double reject_rate,
                 const Execution& run);

/// The value that about `rate` of new images will pass, from a few that were held out.
double upper_bound_of(std::vector<double> values, double rate, double prior_deviation);

}  // namespace subspacenet
