// Each classifier against its definition, worked out plainly.
#include <gmock/gmock.h>

#include <numeric>

#include "learn/classifier.h"
#include "learn/points.h"
#include "learn/tables.h"

namespace chainsift {
namespace {

using testing::FloatNear;
using testing::Pointwise;

double chance_of(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

std::vector<double> plain_distances(std::span<const float> query, const Matrix& points) {
  std::vector<double> distances(points.rows());
  for (size_t p = 0; p < points.rows(); ++p) {
    for (size_t c = 0; c < query.size(); ++c) distances[p] += std::pow(query[c] - points(p, c), 2);
  }
  return distances;
}

// One feature, and a weight of 1 each.
Examples on_a_line(const std::vector<float>& places, std::vector<uint8_t> abnormal) {
  Examples examples{Matrix(places.size(), 1), std::move(abnormal),
                    std::vector<float>(places.size(), 1)};
  std::ranges::copy(places, examples.rows.data());
  return examples;
}

// Like adjacency rows: abnormal accounts, and few others, have dealt with the first columns.
Examples sparse_counts(size_t count, uint64_t seed) {
  Random random(seed);
  Examples examples{count_matrix(count, 120, 0.01, random), {}, std::vector<float>(count, 1)};
  for (size_t r = 0; r < count; ++r) {
    examples.abnormal.push_back(r % 3 == 0);
    if (r % 3 == 0) examples.rows(r, random.below(2)) = 3 + random.below(2);
  }
  return examples;
}

TEST(Points, MeasureDenseAndSparseRowsAsThePlainSumDoes) {
  Random random(1);
  for (const Matrix& points : {random_matrix(75, 9, random), count_matrix(75, 90, 0.02, random)}) {
    const Matrix queries = count_matrix(23, points.cols(), 0.3, random);
    std::vector<uint32_t> chosen(queries.rows());
    std::iota(chosen.begin(), chosen.end(), 0);
    Matrix found(queries.rows(), points.rows());
    Points(to_sparse(points)).measure(queries, chosen, [&](size_t r, auto distances) {
      std::ranges::copy(distances, found.row(r).begin());
    });
    for (const uint32_t r : chosen) {
      EXPECT_THAT(found.row(r),
                  Pointwise(FloatNear(1e-4), plain_distances(queries.row(r), points)));
    }
  }
}

TEST(Knn, GivesTheVoteOfTheSixNearest) {
  const Examples examples = two_clouds(150, 4, 1, 1);
  const Matrix rows = two_clouds(40, 4, 1, 2).rows;
  const std::vector<float> log_odds = fit_classifier({.kind = "knn"}, examples, 1)->log_odds(rows);
  for (size_t r = 0; r < rows.rows(); ++r) {
    const std::vector<double> distances = plain_distances(rows.row(r), examples.rows);
    std::vector<double> sorted = distances;
    std::ranges::sort(sorted);
    double votes = 0;
    for (size_t p = 0; p < distances.size(); ++p) {
      votes += distances[p] <= sorted[5] && examples.abnormal[p] != 0;
    }
    EXPECT_NEAR(chance_of(log_odds[r]), votes / 6, 2e-3);
  }
}

TEST(Knn, SharesTheLastPlacesAmongTies) {
  const Examples examples = on_a_line({0, 1, 1, -1, -1, 9}, {1, 1, 0, 0, 0, 1});
  const auto knn = fit_classifier({.kind = "knn", .knn_neighbours = 2}, examples, 1);
  EXPECT_NEAR(chance_of(knn->log_odds(Matrix(1, 1))[0]), (1 + 0.25) / 2, 1e-3);
}

TEST(Logistic, ReachesTheMinimumOfThePenalisedLossAtAnyScale) {
  constexpr double kC = 0.05;
  Examples examples = two_clouds(300, 4, 1, 1);
  for (size_t r = 0; r < 300; ++r) {
    examples.rows(r, 1) *= 1000;
    examples.weights[r] = 1 + r % 2;
  }
  const auto model = fit_classifier({.kind = "logistic", .logistic_c = kC}, examples, 1);
  Matrix units(5, 4);
  for (size_t c = 0; c < 4; ++c) units(c, c) = 1;
  const std::vector<float> at_units = model->log_odds(units);
  const std::vector<float> log_odds = model->log_odds(examples.rows);
  for (size_t c = 0; c < 5; ++c) {  // The last is the intercept, which has no penalty.
    double slope = (at_units[c] - at_units[4]) / kC;
    for (size_t r = 0; r < 300; ++r) {
      slope += examples.weights[r] * (chance_of(log_odds[r]) - examples.abnormal[r]) *
               (c < 4 ? examples.rows(r, c) : 1);
    }
    EXPECT_NEAR(slope, 0, c == 1 ? 10 : 0.01) << c;
  }
}

TEST(Svm, HasTheMarginsThatTwoPointsGiveOnPaper) {
  constexpr double kGamma = 0.5;
  const Matrix rows = on_a_line({0, 0.3, 1, 2, 5}, {}).rows;
  for (const double c : {0.1, 100.0}) {
    const auto svm = fit_classifier({.kind = "svm", .svm_c = c, .svm_gamma = kGamma},
                                    on_a_line({0, 2}, {0, 1}), 1);
    const auto kernel = [](double gap) { return std::exp(-kGamma * gap * gap); };
    const double coefficient = std::min(c, 1 / (1 - kernel(2)));
    std::vector<double> margins;
    for (const float x : rows.values())
      margins.push_back(coefficient * (kernel(x - 2) - kernel(x)));
    EXPECT_THAT(svm->log_odds(rows), Pointwise(FloatNear(1e-5), margins)) << c;
  }
}

TEST(DecisionTree, SeparatesEveryTrainingRowThatDiffers) {
  const Examples examples = two_clouds(300, 4, 0.5, 1);
  const auto log_odds = fit_classifier({.kind = "tree"}, examples, 1)->log_odds(examples.rows);
  for (size_t r = 0; r < 300; ++r) EXPECT_NEAR(chance_of(log_odds[r]), examples.abnormal[r], 2e-3);
}

TEST(AdaBoost, GivesItsFirstStumpTheSayThatItsErrorEarns) {
  const Examples examples = on_a_line({1, 2, 3, 4, 5, 6, 7, 8}, {0, 0, 0, 0, 1, 1, 1, 0});
  const auto fit = [&](int trees) {
    return fit_classifier({.kind = "adaboost", .trees = trees, .tree_rate = 1}, examples, 1)
        ->log_odds(examples.rows);
  };
  for (size_t r = 0; r < 8; ++r) EXPECT_NEAR(fit(1)[r], (r < 4 ? -1 : 1) * std::log(7), 1e-5);
  EXPECT_LT(fit(20)[7], 0) << "later stumps mend the first one's mistake";
}

TEST(XgBoost, TakesNewtonsStepFromThePrior) {
  std::vector<float> places(40, 1);
  std::vector<uint8_t> abnormal(40);
  std::fill_n(places.begin(), 10, 2);
  std::fill_n(abnormal.begin(), 10, 1);
  const auto model = fit_classifier({.kind = "xgboost", .trees = 1, .tree_rate = 0.5},
                                    on_a_line(places, abnormal), 1);
  const auto leaf = [](double count, double label) {
    return std::log(1.0 / 3) + 0.5 * count * (label - 0.25) / (count * 0.25 * 0.75 + 1);
  };
  EXPECT_THAT(model->log_odds(on_a_line({1, 2}, {}).rows),
              Pointwise(FloatNear(1e-5), {leaf(30, 0), leaf(10, 1)}));
}

TEST(Classifier, EveryKindLearnsFromSparseCounts) {
  const Examples unseen = sparse_counts(300, 2);
  const Options options = ClassifierSettings().options();
  for (const std::string& kind : options.front().choices) {
    const std::vector<float> log_odds =
        fit_classifier({.kind = kind, .trees = 30, .tree_rate = 0.3, .svm_gamma = 0.05},
                       sparse_counts(300, 1), 1)
            ->log_odds(unseen.rows);
    size_t right = 0;
    for (size_t r = 0; r < 300; ++r) right += (log_odds[r] > 0) == unseen.abnormal[r];
    EXPECT_GT(right, 280) << kind << ", where calling all normal gets 200";
  }
}

}  // namespace
}  // namespace chainsift
