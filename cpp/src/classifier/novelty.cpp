// An image is known if some class is both near it and gives it a high score. "Near" is relative to
// the class's reach.
#include "classifier/novelty.hpp"

#include <algorithm>
#include <cmath>

#include "classifier/held_out.hpp"
#include "classifier/reaches.hpp"
#include "core/index.hpp"
#include "core/parallel.hpp"

namespace subspacenet {
namespace {

constexpr Index most_sketches = 512;  // 2 MB, but each class has at least one.
/// Differences below this share of the features' spread are rounding or sensor noise.
constexpr double least_distance = 1e-3;
/// Puts the novelty of a known image near 0.35, where that of a score alone would be.
constexpr double log_scale = 1.25;

Vector log_distances(const Gallery& gallery, const float* sketch) {
  const auto known = Sketches::Map(gallery.sketches.data(), length(gallery.labels), Gallery::width);
  const Eigen::Matrix<float, 1, Gallery::width> own = Sketches::Map(sketch, 1, Gallery::width);
  Vector distances(known.rows());
  for (Index i = 0; i < known.rows(); ++i) distances[i] = (known.row(i) - own).squaredNorm();
  return (distances.array() + least_distance).log();
}

/// The logarithm of the novelty, from each class's nearest log distance and its allowance.
double log_novelty(double weight, const Vector& nearest, const Vector& allowances,
                   const Vector& scores) {
  Eigen::ArrayXd each = (1 - scores.array()) / 2 - allowances.array();
  if (weight > 0) each += weight * nearest.array();
  return each.minCoeff() - log_scale;
}

/// Each class's nearest, among the gallery's rows that `counts`.
template <class Counts>
Vector nearest_by_class(const Gallery& gallery, const Vector& distances, Counts counts) {
  Vector nearest = Vector::Constant(length(gallery.allowances), HUGE_VAL);
  for (Index i = 0; i < distances.size(); ++i) {
    if (counts(i)) nearest[gallery.labels[i]] = std::min(nearest[gallery.labels[i]], distances[i]);
  }
  return nearest;
}

/// As many rows of each class as the gallery has room for, evenly spaced.
std::vector<Index> gallery_rows(const Targets& targets, const std::vector<Index>& distinct,
                                Index classes) {
  std::vector<std::vector<Index>> by_class(targets.classes);
  for (const Index row : distinct) by_class[targets.labels[row]].push_back(row);
  const Index room = length(distinct) <= most_sketches
                         ? most_sketches
                         : std::max<Index>(1, most_sketches / classes);
  std::vector<Index> rows;
  for (Index k = 0; k < classes; ++k) {
    for (const Index row : thinned(by_class[k], room)) rows.push_back(row);
  }
  return rows;
}

std::vector<float> flatten_rows(const Sketches& sketches, const std::vector<Index>& rows) {
  std::vector<float> values;
  for (const Index row : rows)
    values.insert(values.end(), sketches.row(row).begin(), sketches.row(row).end());
  return values;
}

/// What a training image sees of the gallery, whose `rows` they are, without its own group.
Sighting sight(const Gallery& gallery, const std::vector<Index>& rows, const Targets& targets,
               const Sketches& sketches, Index row) {
  const Vector distances = log_distances(gallery, &sketches(row, 0));
  const auto counts = [&](Index i) { return targets.groups[rows[i]] != targets.groups[row]; };
  Sighting seen{targets.labels[row], nearest_by_class(gallery, distances, counts), 0, 0};
  for (Index i = 0; i < length(rows); ++i) {
    if (counts(i) && gallery.labels[i] == seen.label)
      seen.mean_classmate += (distances[i] - seen.mean_classmate) / ++seen.classmates;
  }
  return seen;
}

}  // namespace

// Features are added to a few sums with random signs, which keeps distances to within about 5%.
void add_to_sketches(const Features& features, Index member, Index first, Sketches& sketches) {
  if (!features.sparse.empty()) return;
  Eigen::RowVectorXf signs(features.width);
  for (Index j = 0; j < features.width; ++j) {
    auto hash = static_cast<std::uint32_t>(j + 1 + (member << 20)) * 0x9E3779B1U;
    hash = (hash ^ hash >> 15) * 0x85EBCA6BU;
    signs[j] = hash >> 31 != 0 ? 1 : -1;
  }
  for (Index i = 0; i < features.rows; ++i) {
    const auto row = Eigen::RowVectorXf::Map(&features.dense[i * features.width], features.width);
    for (Index j = 0; j < features.width; j += Gallery::width) {
      const Index count = std::min(Gallery::width, features.width - j);
      sketches.row(first + i).head(count) +=
          row.segment(j, count).cwiseProduct(signs.segment(j, count));
    }
  }
}

double novelty_of(const Gallery& gallery, const float* sketch, const Vector& scores) {
  if (gallery.allowances.empty()) return novelty_of(scores.maxCoeff());
  const Vector nearest =
      gallery.weight > 0
          ? nearest_by_class(gallery, log_distances(gallery, sketch), [](Index) { return true; })
          : Vector();
  const auto allowances = Vector::Map(gallery.allowances.data(), scores.size());
  return std::min(std::exp(log_novelty(gallery.weight, nearest, allowances, scores)),
                  certainly_unknown);
}

double upper_bound_of(std::vector<double> values, double rate, double prior_deviation) {
  const auto count = static_cast<double>(values.size());
  const auto all = Eigen::ArrayXd::Map(values.data(), length(values));
  const double variance =
      ((all - all.mean()).square().sum() + 2 * std::pow(prior_deviation, 2)) / (count + 1);
  // The logistic curve stands in for the normal one, with the slightly longer tail that is due.
  const double by_spread =
      all.mean() + std::log(1 / rate - 1) / 1.7 * std::sqrt(variance * (1 + 1 / count));
  std::sort(values.begin(), values.end());
  const double place = std::clamp((1 - rate) * (count + 1) - 1, 0.0, count - 1);
  const double by_rank =
      (values[std::lround(std::floor(place))] + values[std::lround(std::ceil(place))]) / 2;
  // Ranks say more, once several values lie beyond the bound.
  const double beyond = rate * count;
  return (beyond * by_rank + 2 * by_spread) / (beyond + 2);
}

void fit_novelty(Classifier& classifier, const Sketches& sketches, double dense_share,
                 const Targets& targets, const std::vector<Index>& distinct,
                 const std::vector<Index>& probes, const Matrix& held_out, double reject_rate,
                 const Execution& run) {
  const Index classes = length(classifier.labels);
  const std::vector<Index> rows = gallery_rows(targets, distinct, classes);
  const double weight = std::min(1.0, 2 * dense_share);
  Gallery& gallery = classifier.gallery;
  gallery = {weight, targets.select(rows).labels, flatten_rows(sketches, rows),
             std::vector<double>(classes)};
  const auto sight_each = [&](const std::vector<Index>& some) {
    std::vector<Sighting> sightings(some.size());
    parallel_for(length(some), run, [&](const Task& task) {
      sightings[task.index] = sight(gallery, rows, targets, sketches, some[task.index]);
    });
    return sightings;
  };
  const std::vector<Sighting> sightings = sight_each(probes);
  const double trust = trust_in(length(probes), length(distinct));
  const Reaches reaches(sightings, sight_each(thinned(rows, 64)), trust);

  // A class that is smaller than most gets the benefit of the doubt, since its scores vary more.
  const Eigen::ArrayXd log_sizes =
      targets.select(distinct).class_sizes().head(classes).array().log();
  const Vector benefit = 0.2 * (log_sizes.mean() - log_sizes).max(0).min(1.5);
  const Vector in_gallery = targets.select(rows).class_sizes();
  Vector allowances(classes);
  for (Index k = 0; k < classes; ++k)
    allowances[k] = weight * reaches.of(k, in_gallery[k]) + benefit[k];
  gallery.allowances = flatten(allowances);

  std::vector<double> values;
  for (Index i = 0; i < length(probes); ++i) {
    const Sighting& seen = sightings[i];
    if (seen.classmates == 0) continue;
    Vector without_it = allowances;
    without_it[seen.label] = weight * reaches.without(seen) + benefit[seen.label];
    values.push_back(log_novelty(weight, seen.nearest, without_it, held_out.row(i)));
  }
  double bound = weight * 0.25 + uncalibrated(classes).novelty_threshold - log_scale;
  if (!values.empty())
    bound += trust * (upper_bound_of(values, reject_rate, 0.1 + 0.25 * weight) - bound);
  // The members were scaled to these very images, which therefore lie nearer than new ones will.
  classifier.calibration.novelty_threshold =
      std::exp(bound + weight * 6 / std::pow(length(distinct), 2));
  if (weight == 0) gallery = {0, {}, {}, gallery.allowances};
}

}  // namespace subspacenet
