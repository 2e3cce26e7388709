#include "learn/svm.h"

#include <svm.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include "base/caller.h"
#include "base/error.h"
#include "base/progress.h"
#include "base/random.h"
#include "base/text.h"

namespace chainsift {
namespace {

// libsvm weighs classes, not examples, and its time grows with the square of their number. So an
// example is kept with a chance in proportion to its weight, and its class makes up for the rest.
std::vector<uint32_t> sample_class(const Examples& examples, const ExampleClass& own, size_t most,
                                   Random& random) {
  const auto weight = [&](uint32_t r) { return examples.weights[r]; };
  const double heaviest = weight(std::ranges::max(own.rows, {}, weight));
  std::vector<uint32_t> kept;
  for (const uint32_t r : own.rows) {
    if (random.chance(weight(r) / heaviest)) kept.push_back(r);
  }
  if (kept.size() <= most) return kept;
  note(fmt::format("The SVM trains on a sample of {} examples of one class (see --svm-examples).",
                   with_commas(most)));
  return random.sample(std::move(kept), most);
}

}  // namespace

Svm::Svm(float gamma, float offset, SparseMatrix vectors, std::vector<float> coefficients)
    : gamma_(gamma),
      offset_(offset),
      vectors_(std::move(vectors)),
      coefficients_(std::move(coefficients)) {}

std::unique_ptr<Classifier> Svm::fit(const ClassifierSettings& settings, const Examples& examples,
                                     uint64_t seed) {
  const auto classes = split_classes(examples);
  const size_t most = settings.svm_examples;
  Random random(seed);
  std::vector<uint32_t> chosen;
  std::vector<double> signs;
  std::array<int, 2> class_signs{-1, 1};
  std::array<double, 2> class_weights{};
  for (const int c : {1, 0}) {  // libsvm's margin is positive for the class that it meets first.
    const size_t room = most - std::min(most / 2, classes[1 - c].rows.size());
    const std::vector<uint32_t> kept = sample_class(examples, classes[c], room, random);
    chosen.insert(chosen.end(), kept.begin(), kept.end());
    signs.resize(chosen.size(), class_signs[c]);
    class_weights[c] = classes[c].weight / kept.size();
  }
  const Matrix rows = take_rows(examples.rows, chosen);
  std::vector<std::vector<svm_node>> cells(rows.rows());
  std::vector<svm_node*> starts;
  for (size_t r = 0; r < rows.rows(); ++r) {
    for (size_t c = 0; c < rows.cols(); ++c) {
      if (rows(r, c) != 0) cells[r].emplace_back(c + 1, rows(r, c));
    }
    cells[r].emplace_back(-1, 0);
    starts.push_back(cells[r].data());
  }

  const svm_problem problem{static_cast<int>(rows.rows()), signs.data(), starts.data()};
  const svm_parameter parameter{.svm_type = C_SVC,
                                .kernel_type = RBF,
                                .gamma = settings.svm_gamma,
                                .cache_size = 200,
                                .eps = 1e-3,
                                .C = settings.svm_c,
                                .nr_weight = 2,
                                .weight_label = class_signs.data(),
                                .weight = class_weights.data(),
                                .shrinking = 1};
  if (const char* fault = svm_check_parameter(&problem, &parameter)) fail("libsvm: {}", fault);
  // It prints as it goes, which is the only chance to stop it.
  static std::once_flag silenced;
  std::call_once(silenced,
                 [] { svm_set_print_string_function([](const char*) { stop_if_interrupted(); }); });
  const auto destroy = [](svm_model* model) { svm_free_and_destroy_model(&model); };
  const std::unique_ptr<svm_model, decltype(destroy)> model(svm_train(&problem, &parameter));

  std::vector<uint32_t> support(model->sv_indices, model->sv_indices + model->l);
  for (uint32_t& r : support) --r;
  const Matrix vectors = take_rows(rows, support);
  const DistinctRows distinct = distinct_rows(vectors);
  std::vector<double> merged(distinct.firsts.size());
  for (size_t i = 0; i < support.size(); ++i) merged[distinct.groups[i]] += model->sv_coef[0][i];
  return std::make_unique<Svm>(settings.svm_gamma, -model->rho[0],
                               to_sparse(take_rows(vectors, distinct.firsts)),
                               std::vector<float>(merged.begin(), merged.end()));
}

std::unique_ptr<Classifier> Svm::load(Reader& reader) {
  const auto gamma = reader.value<float>();
  const auto offset = reader.value<float>();
  SparseMatrix vectors = SparseMatrix::load(reader);
  auto coefficients = reader.array<float>();
  Reader::expect(std::isfinite(gamma + offset) && gamma > 0 &&
                 coefficients.size() == vectors.rows() &&
                 std::ranges::all_of(coefficients, [](float c) { return std::abs(c) < 1e30F; }));
  return std::make_unique<Svm>(gamma, offset, std::move(vectors), std::move(coefficients));
}

void Svm::save(Writer& writer) const {
  writer.text(kTag);
  writer.value(gamma_);
  writer.value(offset_);
  vectors_.rows().save(writer);
  writer.array(coefficients_);
}

std::vector<float> Svm::log_odds(const Matrix& rows) const {
  check_width(rows);
  // The coefficients add up to zero, so taking 1 from every kernel value changes nothing.
  return vectors_.summarise(rows, [&](std::span<const float> distances) {
    return finite_log_odds(offset_ + radial_sum(distances, coefficients_, gamma_));
  });
}

}  // namespace chainsift
