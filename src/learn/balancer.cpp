#include "learn/balancer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/multiply.h"
#include "base/random.h"
#include "learn/points.h"

namespace chainsift {
namespace {

std::vector<uint32_t> first_numbers(size_t count) {
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// The lighter class whole, and random examples of the other until they weigh as much.
Balanced under_sample(const Examples& examples, const ExampleClass& light,
                      const ExampleClass& heavy, Random& random) {
  Balanced balanced{.kept = light.rows};
  double weight = 0;
  for (const uint32_t r : random.sample(heavy.rows, heavy.rows.size())) {
    if (weight >= light.weight) break;
    balanced.kept.push_back(r);
    weight += examples.weights[r];
  }
  std::ranges::sort(balanced.kept);
  balanced.examples.rows = take_rows(examples.rows, balanced.kept);
  for (const uint32_t r : balanced.kept) {
    balanced.examples.abnormal.push_back(examples.abnormal[r]);
    balanced.examples.weights.push_back(examples.weights[r]);
  }
  return balanced;
}

Matrix over_sample(const Matrix& real, size_t count, Random& random) {
  std::vector<uint32_t> chosen(count);
  for (uint32_t& r : chosen) r = random.below(real.rows());
  return take_rows(real, chosen);
}

// Chawla et al.: random places on the lines from rows to their nearest neighbours.
Matrix smote(const Matrix& real, size_t count, size_t neighbour_count, Random& random) {
  std::vector<std::vector<uint32_t>> neighbours(real.rows());
  const uint64_t seed = random.bits();
  Points(to_sparse(real))
      .measure(real, first_numbers(real.rows()), [&](size_t r, std::span<const float> distances) {
        std::vector<uint32_t> found = nearest(distances, neighbour_count + 1);
        if (found.size() > 1) std::erase(found, r);
        Random(seed, r).shuffle(found);  // Ties fall by chance, not by position.
        std::ranges::stable_sort(found, {}, [&](uint32_t i) { return distances[i]; });
        neighbours[r].assign(found.begin(),
                             found.begin() + std::min(found.size(), neighbour_count));
      });
  Matrix made(count, real.cols());
  for (size_t r = 0; r < count; ++r) {
    const size_t from = random.below(real.rows());
    const size_t to = neighbours[from][random.below(neighbours[from].size())];
    const double share = random.uniform();
    for (size_t c = 0; c < real.cols(); ++c) {
      made(r, c) = real(from, c) + share * (double{real(to, c)} - real(from, c));
    }
  }
  return made;
}

// A column goes into 0..1 by rank, since a straight line would squeeze all but a few values of a
// singular vector into a point. Sparse counts keep the line: ranks would leave room only for zero.
bool is_mostly_least(std::span<const float> sorted) {
  return sorted[sorted.size() / 2] == sorted.front();
}

float to_unit(std::span<const float> sorted, float value) {
  if (is_mostly_least(sorted)) {
    return (double{value} - sorted.front()) / (double{sorted.back()} - sorted.front());
  }
  const auto equal = std::ranges::equal_range(sorted, value);
  return (equal.begin() - sorted.begin() + equal.size() / 2.0) / sorted.size();
}

// Always a value that the column had, so counts stay counts.
float from_unit(std::span<const float> sorted, float unit) {
  if (!is_mostly_least(sorted)) {
    return sorted[std::min<size_t>(unit * sorted.size(), sorted.size() - 1)];
  }
  const double value = sorted.front() + unit * (double{sorted.back()} - sorted.front());
  const auto above = std::lower_bound(sorted.begin() + 1, sorted.end() - 1, value);
  return *above - value < value - above[-1] ? *above : above[-1];
}

// Maps the columns that vary into 0..1, where the generator's sigmoid lives, and back.
class UnitScale {
 public:
  explicit UnitScale(const Matrix& real) {
    transpose(real, sorted_);
    for (size_t c = 0; c < real.cols(); ++c) {
      const std::span<float> values = sorted_.row(c);
      std::ranges::sort(values);
      if (values.front() != values.back()) varying_.push_back(c);
    }
  }

  Matrix shrink(const Matrix& rows) const {
    Matrix unit(rows.rows(), varying_.size());
    for (size_t c = 0; c < varying_.size(); ++c) {
      for (size_t r = 0; r < rows.rows(); ++r) {
        unit(r, c) = to_unit(sorted_.row(varying_[c]), rows(r, varying_[c]));
      }
    }
    return unit;
  }

  Matrix restore(const Matrix& unit) const {
    Matrix rows(unit.rows(), sorted_.rows());
    for (size_t r = 0; r < rows.rows(); ++r) {
      for (size_t c = 0; c < rows.cols(); ++c) rows(r, c) = sorted_(c, 0);
      for (size_t c = 0; c < varying_.size(); ++c) {
        rows(r, varying_[c]) = from_unit(sorted_.row(varying_[c]), unit(r, c));
      }
    }
    return rows;
  }

 private:
  Matrix sorted_;  // A row for each column.
  std::vector<size_t> varying_;
};

Matrix imitate(const GanSettings& settings, const Matrix& real, size_t count, Random& random,
               std::optional<double>& check) {
  const UnitScale scale(real);
  const Matrix unit = scale.shrink(real);
  const std::vector<uint32_t> order = random.sample(first_numbers(real.rows()), real.rows());
  const size_t held_out = real.rows() >= 20 ? std::min<size_t>(real.rows() / 5, 500) : 0;
  const Matrix seen = take_rows(unit, std::span(order).subspan(held_out));
  Gan gan(settings, seen, random);
  Matrix made = scale.restore(gan.generate(count, random));
  if (held_out > 0) {
    const auto fakes = [&](size_t n) {
      return scale.shrink(scale.restore(gan.generate(n, random)));
    };
    const Matrix training_fakes = fakes(seen.rows());
    const Matrix test_fakes = fakes(held_out);
    check = discriminator_accuracy(settings, seen, training_fakes,
                                   take_rows(unit, std::span(order).first(held_out)), test_fakes,
                                   random);
  }
  return made;
}

}  // namespace

Options BalancerSettings::options() {
  return Options{
             {"balancer",
              &kind,
              "How the training classes are made equal",
              0,
              0,
              {"none", "under", "over", "smote", "gan"}},
             {"smote-neighbours", &smote_neighbours, "Neighbours that SMOTE mixes a row with", 1,
              1000},
         } +
         gan.options();
}

Balanced balance(const BalancerSettings& settings, Examples examples, uint64_t seed) {
  Balanced balanced{.kept = first_numbers(examples.rows.rows())};
  if (settings.kind == "none") return {std::move(examples), std::move(balanced.kept)};
  check_examples(examples);
  const auto classes = split_classes(examples);
  const bool rare = classes[1].weight < classes[0].weight;
  const ExampleClass& light = classes[rare];
  const ExampleClass& heavy = classes[!rare];
  Random random(seed);
  if (settings.kind == "under") return under_sample(examples, light, heavy, random);

  const double missing = heavy.weight - light.weight;
  const size_t count =
      std::min<double>(std::round(missing / light.weight * light.rows.size()), heavy.rows.size());
  const Matrix real = take_rows(examples.rows, light.rows);
  Matrix made;
  if (settings.kind == "over") {
    made = over_sample(real, count, random);
  } else if (settings.kind == "smote") {
    made = smote(real, count, settings.smote_neighbours, random);
  } else if (settings.kind == "gan") {
    made = imitate(settings.gan, real, count, random, balanced.gan_check);
  } else {
    fail<UsageError>("there is no balancer named '{}'", settings.kind);
  }
  const size_t given = examples.rows.rows();
  examples.rows.resize(given + count, real.cols());
  std::ranges::copy(made.values(), examples.rows.data() + given * real.cols());
  examples.abnormal.resize(given + count, rare);
  examples.weights.resize(given + count, missing / std::max<size_t>(count, 1));
  balanced.examples = std::move(examples);
  return balanced;
}

}  // namespace chainsift
