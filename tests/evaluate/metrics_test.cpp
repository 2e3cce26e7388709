#include "evaluate/metrics.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/parallel.h"
#include "base/random.h"
#include "support/files.h"

namespace chainsift {
namespace {

// A third are abnormal, and score higher on average. Few `levels` make many ties.
std::vector<Prediction> random_predictions(size_t count, double levels, Random& random) {
  std::vector<Prediction> predictions;
  for (size_t i = 0; i < count; ++i) {
    const bool abnormal = i % 3 == 0;
    const double raw = (random.normal() + (abnormal ? 1 : 0)) / 8 + 0.5;
    predictions.push_back({static_cast<float>(std::round(raw * levels) / levels),
                           raw + random.normal() / 20 > 0.6, abnormal});
  }
  return predictions;
}

double count_reaching(const std::vector<Prediction>& predictions, float threshold, bool abnormal) {
  return std::ranges::count_if(predictions, [&](const Prediction& p) {
    return p.score >= threshold && p.abnormal == abnormal;
  });
}

// Each figure straight from its definition, in the order of kMetricFields.
std::array<double, 7> plain_figures(const std::vector<Prediction>& predictions) {
  const double positives = count_reaching(predictions, -INFINITY, true);
  const double negatives = count_reaching(predictions, -INFINITY, false);
  double auc = 0, average_precision = 0, recall_at_1_percent = 0, hits = 0, alarms = 0;
  for (const Prediction& p : predictions) {
    const double found = count_reaching(predictions, p.score, true);
    const double wrong = count_reaching(predictions, p.score, false);
    if (wrong / negatives <= 0.01) {
      recall_at_1_percent = std::max(recall_at_1_percent, found / positives);
    }
    (p.abnormal ? hits : alarms) += p.flagged;
    if (!p.abnormal) continue;
    average_precision += found / (found + wrong) / positives;
    for (const Prediction& q : predictions) {
      if (!q.abnormal) auc += p.score > q.score ? 1 : p.score == q.score ? 0.5 : 0;
    }
  }
  const double precision = hits / (hits + alarms);
  const double recall = hits / positives;
  return {auc / positives / negatives,
          average_precision,
          precision,
          recall,
          2 * precision * recall / (precision + recall),
          recall_at_1_percent,
          alarms / negatives};
}

TEST(Metrics, MatchTheirDefinitionsWithAndWithoutTies) {
  Random random(1);
  for (const double levels : {3.0, 10.0, 100.0, 1e6}) {
    for (const size_t count : {40, 150, 300, 777}) {
      const auto predictions = random_predictions(count, levels, random);
      const Metrics metrics = measure(predictions, 0, 0);
      const auto expected = plain_figures(predictions);
      for (size_t i = 0; i < expected.size(); ++i) {
        EXPECT_NEAR((metrics.*kMetricFields[i].member).value, expected[i], 1e-12)
            << kMetricFields[i].key;
      }
    }
  }
}

TEST(Metrics, MatchAWorkedExample) {
  const std::vector<Prediction> predictions = {
      {0.9F, true, true},  {0.5F, true, true},   {0.5F, true, false},  {0.5F, true, false},
      {0.2F, false, true}, {0.1F, false, false}, {0.1F, false, false}, {0.1F, false, false}};
  const Metrics metrics = measure(predictions, 0, 0);
  EXPECT_DOUBLE_EQ(metrics.roc_auc.value, 0.8);
  EXPECT_DOUBLE_EQ(metrics.average_precision.value, 0.7);
  EXPECT_TRUE(std::isnan(metrics.roc_auc.low));
  EXPECT_THAT(std::tuple(metrics.true_positives, metrics.false_positives, metrics.false_negatives,
                         metrics.true_negatives),
              testing::FieldsAre(2, 2, 1, 3));
}

TEST(Metrics, IntervalsMatchAPlainBootstrap) {
  Random random(2);
  const auto predictions = random_predictions(240, 50, random);
  std::array<std::vector<Prediction>, 2> classes;
  for (const Prediction& p : predictions) classes[p.abnormal].push_back(p);
  std::array<std::vector<double>, 7> values;
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<Prediction> sample;
    for (const auto& members : classes) {
      for (size_t i = 0; i < members.size(); ++i) {
        sample.push_back(members[random.below(members.size())]);
      }
    }
    const Metrics metrics = measure(sample, 0, 0);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i].push_back((metrics.*kMetricFields[i].member).value);
    }
  }
  const Metrics metrics = measure(predictions, 4000, 7);
  for (size_t i = 0; i < values.size(); ++i) {
    std::ranges::sort(values[i]);
    const Estimate estimate = metrics.*kMetricFields[i].member;
    const double tolerance = 0.07 * (values[i][975] - values[i][25]);
    EXPECT_NEAR(estimate.low, values[i][25], tolerance) << kMetricFields[i].key;
    EXPECT_NEAR(estimate.high, values[i][975], tolerance) << kMetricFields[i].key;
  }
}

TEST(Metrics, IgnoreOrderAndThreads) {
  Random random(3);
  auto predictions = random_predictions(500, 20, random);
  const Metrics first = measure(predictions, 200, 5);
  random.shuffle(predictions);
  set_thread_count(1);
  const Metrics second = measure(predictions, 200, 5);
  set_thread_count(0);
  for (const MetricField& field : kMetricFields) {
    const auto [value, low, high] = first.*field.member;
    EXPECT_THAT(second.*field.member, testing::FieldsAre(value, low, high));
  }
}

TEST(Metrics, AreNotANumberWhereUndefined) {
  const Metrics nothing = measure({}, 10, 0);
  for (const MetricField& field : kMetricFields) {
    EXPECT_THAT(nothing.*field.member,
                testing::FieldsAre(testing::IsNan(), testing::IsNan(), testing::IsNan()));
  }
  const std::vector<Prediction> unflagged = {{0.4F, false, true}, {0.1F, false, false}};
  EXPECT_TRUE(std::isnan(measure(unflagged, 10, 0).precision.value));
  EXPECT_EQ(measure(unflagged, 10, 0).f1.value, 0);
  const Metrics one_class = measure(std::span(unflagged).first(1), 10, 0);
  EXPECT_TRUE(std::isnan(one_class.roc_auc.value));
  EXPECT_TRUE(std::isnan(one_class.recall_at_1_percent.value));
  EXPECT_THAT([] { measure({{{NAN, false, true}}}, 0, 0); }, fails_with("not a number"));
}

TEST(PrecisionRecallCurve, HasTruePointsAndKeepsItsEndsWhenThinned) {
  Random random(4);
  const auto predictions = random_predictions(1500, 2000, random);
  std::set<float> scores;
  for (const Prediction& p : predictions) scores.insert(p.score);
  EXPECT_EQ(precision_recall_curve(predictions, 5000).size(), scores.size());
  const auto curve = precision_recall_curve(predictions, 100);
  EXPECT_THAT(curve.size(), testing::AllOf(testing::Gt(50), testing::Le(100)));
  EXPECT_EQ(curve.front().threshold, *scores.rbegin());
  EXPECT_EQ(curve.back().threshold, *scores.begin());
  for (const auto& [threshold, recall, precision] : curve) {
    const double found = count_reaching(predictions, threshold, true);
    EXPECT_DOUBLE_EQ(recall, found / 500);
    EXPECT_DOUBLE_EQ(precision, found / (found + count_reaching(predictions, threshold, false)));
  }
  EXPECT_TRUE(precision_recall_curve({{{0.5F, true, false}}}).empty());
}

TEST(CalibrationCurve, AveragesEachBinThatHoldsAScore) {
  const std::vector<Prediction> predictions = {
      {1, true, true}, {0, false, false}, {0.75F, true, false}, {0.125F, false, false}};
  const auto curve = calibration_curve(predictions, 4);
  ASSERT_EQ(curve.size(), 2);
  EXPECT_EQ(curve[0].mean_score, 0.0625);
  EXPECT_THAT(curve[0].abnormal_share,
              testing::FieldsAre(0, 0, testing::DoubleNear(0.65762, 1e-5)));
  EXPECT_EQ(curve[1].mean_score, 0.875);
  EXPECT_EQ(curve[1].abnormal_share.value, 0.5);
  EXPECT_NEAR(curve[1].abnormal_share.low, 0.09453, 1e-5);
  EXPECT_EQ(curve[1].count, 2);
}

}  // namespace
}  // namespace chainsift
