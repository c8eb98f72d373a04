// The weights are a sum of basis rows. Up to a few thousand images, those are the images' own
// features, and the fit is exact. Beyond that they are the means of small groups of classmates, and
// the images pass by twice in batches, so that memory does not grow with their number.
#include "classifier/head.hpp"

#include <algorithm>

#include "classifier/input.hpp"
#include "core/index.hpp"
#include "core/parallel.hpp"
#include "linear/products.hpp"

namespace subspacenet {
namespace {

constexpr Index most_basis_rows = 3000;
constexpr Index batch_rows = 1008;

/// One member's part of the regression.
struct Term {
  Eigen::RowVectorXf origin;  ///< Taken off dense features, so that float products do not cancel.
  double scale;               ///< Multiplies the products of its features.
  Features basis;
};

/// Starts the terms with these images as the basis, and returns their weighted Gram matrix.
Matrix start_terms(const Classifier& classifier, const std::vector<double>& shares,
                   const ImageView& images, std::vector<Term>& terms, const Execution& run) {
  const Images seen = members_input(classifier, images, run);
  Matrix sum = Matrix::Zero(images.count, images.count);
  for (const Member& member : classifier.members) {
    Features features = member.features(seen.view, run);
    const Eigen::RowVectorXf origin = dense_mean(features);
    subtract_from_dense(features, origin);
    const Matrix gram = gram_matrix(features, run);
    const double scale = shares[terms.size()] / std::max(spread_of(gram), 1e-9);
    sum += scale * gram;
    terms.push_back({origin, scale, std::move(features)});
  }
  return sum;
}

/// Each image's basis row, and the number of those. A class has them in proportion to its size.
std::pair<std::vector<Index>, Index> groups_of(const Targets& targets) {
  const Vector sizes = targets.class_sizes();
  std::vector<Index> firsts{0};
  for (const double size : sizes) {
    const auto own = static_cast<Index>(size * most_basis_rows / sizes.sum());
    firsts.push_back(firsts.back() + std::max<Index>(own, 1));
  }
  std::vector<Index> seen(targets.classes);
  std::vector<Index> groups;
  groups.reserve(targets.labels.size());
  for (const Index k : targets.labels)
    groups.push_back(firsts[k] + seen[k]++ % (firsts[k + 1] - firsts[k]));
  return {groups, firsts.back()};
}

RidgeFit fit_in_batches(const Classifier& classifier, const ImageView& images,
                        const Targets& targets, const std::vector<Index>& probes,
                        std::vector<Term>& terms, const Execution& run) {
  // Calls `use(first image, term, features)` for each batch and member, and `done` after a batch.
  const auto pass = [&](const Execution& whole, auto use, auto done) {
    for (Index first = 0; first < images.count; first += batch_rows) {
      const Execution step = progress_held_at(whole, share_of(first, images.count));
      const Images seen = members_input(
          classifier, images.slice(first, std::min(batch_rows, images.count - first)), step);
      for (Index m = 0; m < length(terms); ++m) {
        Features features = classifier.members[m].features(seen.view, step);
        subtract_from_dense(features, terms[m].origin);
        use(first, terms[m], features, step);
      }
      done(first, step);
    }
  };
  const auto [groups, size] = groups_of(targets);
  std::vector<float> group_sizes(size);
  for (const Index group : groups) ++group_sizes[group];
  for (Term& term : terms) {
    const Index width = term.basis.width;
    term.basis = {size, width, {}, Buffer<float>(size * width)};
  }
  pass(
      progress_between(run, 0, 0.3),
      [&, &group_of = groups](Index first, Term& term, const Features& features, const Execution&) {
        const FeatureView rows(features);
        for (Index i = 0; i < rows.rows; ++i) {
          const Index group = group_of[first + i];
          add_row(rows, i, 1 / group_sizes[group], &term.basis.dense[group * rows.width]);
        }
      },
      [](Index, const Execution&) {});

  Matrix gram = Matrix::Zero(size, size);
  for (const Term& term : terms) gram += term.scale * gram_matrix(term.basis, progress_muted(run));
  BasisRidge ridge(std::move(gram), targets, probes);
  Matrix sum;
  pass(
      progress_between(run, 0.3, 0.95),
      [&](Index, const Term& term, const Features& features, const Execution& step) {
        Matrix products = Matrix::Zero(term.basis.rows, features.rows);
        dense_products(term.basis, features, products.data(), step);
        sum = sum.size() == 0 ? Matrix(term.scale * products) : sum + term.scale * products;
      },
      [&](Index first, const Execution& step) { ridge.add(first, std::exchange(sum, {}), step); });
  return std::move(ridge).solve(progress_held_at(run, 0.95));
}

/// Two classes have one output, the second's. The first's would be its negative.
Matrix outputs_only(const Matrix& by_class) {
  return by_class.rows() == 2 ? Matrix(by_class.bottomRows(1)) : by_class;
}

}  // namespace

Matrix train_heads(Classifier& classifier, const std::vector<double>& shares,
                   const ImageView& images, const Targets& targets,
                   const std::vector<Index>& probes, const Execution& run) {
  const bool exact = images.count <= most_basis_rows;
  const Execution early = progress_muted(run);
  std::vector<Term> terms;
  Matrix gram =
      start_terms(classifier, shares, exact ? images : evenly_spaced(images, 256), terms, early);
  const RidgeFit fit = exact ? fit_ridge(std::move(gram), targets, probes, early)
                             : fit_in_batches(classifier, images, targets, probes, terms, run);
  const Matrix coefficients = outputs_only(fit.coefficients);
  for (Index m = 0; m < length(terms); ++m) {
    const auto& [origin, scale, basis] = terms[m];
    LinearHead head = combine_rows(basis, scale * coefficients, progress_held_at(run, 1));
    Vector bias = outputs_only(fit.bias) / static_cast<double>(terms.size());
    for (Index j = 0; j < origin.size(); ++j)
      bias -= origin[j] * Eigen::VectorXf::Map(head.weights_of(j), bias.size()).cast<double>();
    head.bias = flatten(bias);
    classifier.members[m].head = std::move(head);
  }
  return fit.held_out;
}

}  // namespace subspacenet
