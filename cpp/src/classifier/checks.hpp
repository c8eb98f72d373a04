// What makes a classifier's parts agree. Each function throws an Error that names the cause.
#pragma once

#include "subspacenet/classifier.hpp"

namespace subspacenet {

void check_labels(const Labels& labels, const std::vector<double>& weights, Index images);
void check_tuning_spec(const TuningSpec& spec, Index images);
void check_classifier(const Classifier& classifier);

}  // namespace subspacenet
