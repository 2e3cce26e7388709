#include "learn/logistic.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "learn/sparse.h"

namespace chainsift {
namespace {

using Vector = std::vector<double>;

constexpr int kMostSteps = 100;
constexpr double kTolerance = 1e-4;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Vector plus(Vector a, double scale, const Vector& b) {
  for (size_t i = 0; i < a.size(); ++i) a[i] += scale * b[i];
  return a;
}

// The examples' weighted log loss plus |w|^2 / 2C, minimised by Newton's method. The intercept is
// the weight of a last feature that is always 1.
class Problem {
 public:
  Problem(const Examples& examples, double c)
      : examples_(examples), rows_(to_sparse(examples.rows)), penalty_(1 / c) {}

  Vector solve() const {
    Vector weights(rows_.cols + 1);
    for (int step = 0; step < kMostSteps; ++step) {
      Vector slopes = margins(weights);
      Vector curvatures(slopes.size());
      for (size_t r = 0; r < slopes.size(); ++r) {
        const double chance = 1 / (1 + std::exp(-slopes[r]));
        slopes[r] = examples_.weights[r] * (chance - examples_.abnormal[r]);
        curvatures[r] = examples_.weights[r] * std::max(chance * (1 - chance), 1e-12);
      }
      const Vector gradient = gather(slopes, weights, std::identity());
      const Vector move = newton_step(gradient, curvatures);
      const double promised = dot(gradient, move);
      const double before = loss(weights);
      double length = 1;
      while (!(loss(plus(weights, -length, move)) <= before - 1e-4 * length * promised)) {
        length /= 2;
        if (length < 1e-9) return weights;
      }
      weights = plus(weights, -length, move);
      if (promised < kTolerance * kTolerance * before) break;
    }
    return weights;
  }

 private:
  Vector margins(const Vector& weights) const {
    Vector sums(rows_.rows());
    parallel_for(sums.size(), 4096, [&](size_t begin, size_t end) {
      for (size_t r = begin; r < end; ++r) {
        double sum = weights.back();
        for (size_t i = rows_.starts[r]; i < rows_.starts[r + 1]; ++i) {
          sum += weights[rows_.columns[i]] * rows_.values[i];
        }
        sums[r] = sum;
      }
    });
    return sums;
  }

  // For each feature, the sum of by_row * term(value), plus the penalty times `penalised`.
  template <class Term>
  Vector gather(const Vector& by_row, const Vector& penalised, Term term) const {
    Vector sums = plus(Vector(penalised.size()), penalty_, penalised);
    for (size_t r = 0; r < rows_.rows(); ++r) {
      const double scale = by_row[r];
      for (size_t i = rows_.starts[r]; i < rows_.starts[r + 1]; ++i) {
        sums[rows_.columns[i]] += scale * term(rows_.values[i]);
      }
    }
    sums.back() = std::accumulate(by_row.begin(), by_row.end(), 0.0);
    return sums;
  }

  double loss(const Vector& weights) const {
    const Vector sums = margins(weights);
    double total =
        penalty_ / 2 * std::inner_product(weights.begin(), weights.end() - 1, weights.begin(), 0.0);
    for (size_t r = 0; r < sums.size(); ++r) {
      const double wrong = examples_.abnormal[r] != 0 ? -sums[r] : sums[r];
      total +=
          examples_.weights[r] * (std::max(wrong, 0.0) + std::log1p(std::exp(-std::abs(wrong))));
    }
    return total;
  }

  // Solves Hessian * step = gradient roughly, by conjugate gradients. Dividing by the Hessian's
  // diagonal makes the features' units irrelevant.
  Vector newton_step(Vector residual, const Vector& curvatures) const {
    const size_t size = residual.size();
    const Vector diagonal = gather(curvatures, Vector(size, 1), [](double x) { return x * x; });
    Vector step(size);
    Vector direction(size);
    Vector scaled(size);
    double first = 0;
    double last = 1;
    for (int round = 0; round < 100; ++round) {
      std::ranges::transform(residual, diagonal, scaled.begin(), std::divides());
      const double left = dot(residual, scaled);
      if (round == 0) first = left;
      if (left <= 1e-3 * first) break;
      direction = plus(scaled, left / last, direction);
      last = left;
      Vector by_row = margins(direction);
      std::ranges::transform(by_row, curvatures, by_row.begin(), std::multiplies());
      const Vector bent = gather(by_row, direction, std::identity());
      const double length = left / dot(direction, bent);
      step = plus(step, length, direction);
      residual = plus(residual, -length, bent);
    }
    return step;
  }

  const Examples& examples_;
  SparseMatrix rows_;
  double penalty_;
};

}  // namespace

std::unique_ptr<Classifier> Logistic::fit(const ClassifierSettings& settings,
                                          const Examples& examples, uint64_t /*seed*/) {
  const Vector weights = Problem(examples, settings.logistic_c).solve();
  return std::make_unique<Logistic>(std::vector<float>(weights.begin(), weights.end()));
}

std::unique_ptr<Classifier> Logistic::load(Reader& reader) {
  auto weights = reader.array<float>();
  Reader::expect(!weights.empty() && all_finite(weights));
  return std::make_unique<Logistic>(std::move(weights));
}

void Logistic::save(Writer& writer) const {
  writer.text(kTag);
  writer.array(weights_);
}

std::vector<float> Logistic::log_odds(const Matrix& rows) const {
  check_width(rows);
  std::vector<float> results(rows.rows());
  parallel_for(rows.rows(), 1024, [&](size_t begin, size_t end) {
    for (size_t r = begin; r < end; ++r) {
      double sum = weights_.back();
      for (size_t c = 0; c < rows.cols(); ++c) sum += double{weights_[c]} * rows(r, c);
      results[r] = finite_log_odds(sum);
    }
  });
  return results;
}

}  // namespace chainsift
