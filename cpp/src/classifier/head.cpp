// The weights are a sum of basis rows. Up to a few thousand images, those are the images' own
// features, and the fit is exact. Beyond that they are the means of small groups of classmates, and
// the images pass by twice in batches, so that their features are never all in memory.
#include "classifier/head.hpp"

#include <algorithm>

#include "classifier/frames.hpp"
#include "classifier/input.hpp"
#include "core/index.hpp"
#include "core/memory.hpp"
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

/// Takes the members' features of the training images, and notes what else is needed of those.
class Reader {
 public:
  Reader(const Classifier& classifier, const ImageView& images, Sketches& sketches)
      : classifier_(classifier), images_(images), sketches_(sketches) {}

  /// Calls `use(member, features)` on `count` images from `first` on, or on every `step`-th.
  template <class Use>
  void read(Index first, Index count, Index step, const Execution& run, Use use) {
    const Images seen = members_input(classifier_, images_.slice(first, count, step), run);
    const bool unseen = step == 1 && first == length(signs);
    if (unseen) {
      for (const FrameSigns& one : signs_of_each(seen.view, run)) signs.push_back(one);
    }
    for (Index m = 0; m < length(classifier_.members); ++m) {
      Features features = classifier_.members[m].features(seen.view, run);
      if (unseen) add_to_sketches(features, m, first, sketches_);
      use(m, features);
    }
  }

  std::vector<FrameSigns> signs;  ///< Of the images that have been read in order so far.

 private:
  const Classifier& classifier_;
  const ImageView& images_;
  Sketches& sketches_;
};

/// Each image's basis row. A class has them in proportion to its size.
std::vector<Index> basis_rows_of(const Targets& targets) {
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
  return groups;
}

RidgeFit fit_in_batches(Reader& reader, const Targets& targets, std::vector<Term>& terms,
                        const Execution& run) {
  const Index count = length(targets.labels);
  // Calls `use(term, features)` for each member, on the batch that starts at `first`.
  const auto read_batch = [&](Index first, const Execution& step, auto use) {
    reader.read(first, std::min(batch_rows, count - first), 1, step,
                [&](Index m, Features& features) {
                  subtract_from_dense(features, terms[m].origin);
                  use(terms[m], features);
                });
  };
  const std::vector<Index> basis_rows = basis_rows_of(targets);
  const Index size = 1 + *std::max_element(basis_rows.begin(), basis_rows.end());
  std::vector<float> members(size);
  for (const Index row : basis_rows) ++members[row];
  for (Term& term : terms)
    term.basis = {size, term.basis.width, {}, Buffer<float>(size * term.basis.width)};
  for (Index first = 0; first < count; first += batch_rows) {
    read_batch(first, progress_held_at(run, 0.3 * share_of(first, count)),
               [&](Term& term, const FeatureView& x) {
                 for (Index i = 0; i < x.rows; ++i) {
                   const Index row = basis_rows[first + i];
                   add_row(x, i, 1 / members[row], &term.basis.dense[row * x.width]);
                 }
               });
  }

  Matrix gram = Matrix::Zero(size, size);
  for (const Term& term : terms) gram += term.scale * gram_matrix(term.basis, progress_muted(run));
  BasisRidge ridge(std::move(gram), targets);
  for (Index first = 0; first < count; first += batch_rows) {
    const Execution step = progress_held_at(run, 0.3 + 0.6 * share_of(first, count));
    Matrix sum = Matrix::Zero(size, std::min(batch_rows, count - first));
    read_batch(first, step, [&](const Term& term, const FeatureView& x) {
      Matrix products = Matrix::Zero(size, x.rows);
      dense_products(term.basis, x, products.data(), step);
      sum += term.scale * products;
    });
    ridge.add(first, sum, step);
  }
  return std::move(ridge).solve(progress_held_at(run, 0.9));
}

/// Two classes have one output, half of the second's lead. A row for the negatives comes last, and
/// is moved as the classes' scores are.
Matrix outputs_of(const Matrix& by_class, const Classifier& classifier) {
  if (classifier.labels.size() > 2) return by_class;
  Matrix outputs = by_class.bottomRows(by_class.rows() - 1);
  return outputs.rowwise() - (by_class.row(0) + by_class.row(1)) / 2;
}

}  // namespace

HeadFit train_heads(Classifier& classifier, const std::vector<double>& shares,
                    const ImageView& images, const Targets& targets,
                    const std::vector<Index>& distinct, const Execution& run) {
  require_memory(static_cast<double>(images.count) *
                     static_cast<double>(4 * Gallery::width + 24 * targets.classes),
                 "The regression");
  HeadFit fit{{}, Sketches::Zero(images.count, Gallery::width), 0};
  Reader reader(classifier, images, fit.sketches);
  // With many images, a few set each member's origin and scale.
  const bool exact = images.count <= most_basis_rows;
  const Index step = exact ? 1 : images.count / 256;
  const Index count = divide_up(images.count, step);
  const Execution early = progress_muted(run);
  std::vector<Term> terms;
  Matrix sum = Matrix::Zero(count, count);
  reader.read(0, count, step, early, [&](Index m, Features& features) {
    const Eigen::RowVectorXf origin = dense_mean(features);
    subtract_from_dense(features, origin);
    const Matrix gram = gram_matrix(features, early);
    if (features.sparse.empty()) fit.dense_share += shares[m];
    terms.push_back({origin, shares[m] / std::max(spread_of(gram), 1e-9), std::move(features)});
    sum += terms.back().scale * gram;
  });
  fit.ridge = exact ? fit_ridge(std::move(sum), targets, early)
                    : fit_in_batches(reader, targets, terms, run);
  classifier.frames =
      limits_of(reader.signs, targets.labels, length(classifier.labels), images.type);
  even_out(fit.ridge, targets.select(distinct).class_sizes());

  const Matrix coefficients = outputs_of(fit.ridge.coefficients, classifier);
  for (Index m = 0; m < length(terms); ++m) {
    const auto& [origin, scale, basis] = terms[m];
    LinearHead head = combine_rows(basis, scale * coefficients, progress_held_at(run, 1));
    Vector bias = outputs_of(fit.ridge.bias, classifier) / static_cast<double>(terms.size());
    for (Index j = 0; j < origin.size(); ++j)
      bias -= origin[j] * Eigen::VectorXf::Map(head.weights_of(j), bias.size()).cast<double>();
    head.bias = flatten(bias);
    classifier.members[m].head = std::move(head);
  }
  if (classifier.labels.size() == 2) {  // As prediction will see them.
    Matrix& held_out = fit.ridge.held_out;
    held_out.colwise() -= held_out.leftCols(2).rowwise().mean().eval();
  }
  return fit;
}

}  // namespace subspacenet
