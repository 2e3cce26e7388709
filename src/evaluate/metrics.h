#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace chainsift {

struct Prediction {
  float score;  // Higher is riskier. Never NaN.
  bool flagged;
  bool abnormal;
};

// A figure and its 95% interval. NaN where undefined, such as precision with nothing flagged.
struct Estimate {
  double value, low, high;
};

struct Metrics {
  Estimate roc_auc, average_precision, precision, recall, f1, recall_at_1_percent, false_alarm_rate;
  size_t true_positives = 0, false_positives = 0, false_negatives = 0, true_negatives = 0;
};

struct MetricField {
  std::string_view key;  // For JSON.
  std::string_view title;
  Estimate Metrics::* member;
};

inline constexpr std::array<MetricField, 7> kMetricFields = {{
    {"roc_auc", "ROC-AUC", &Metrics::roc_auc},
    {"average_precision", "Average precision", &Metrics::average_precision},
    {"precision", "Precision", &Metrics::precision},
    {"recall", "Recall", &Metrics::recall},
    {"f1", "F1", &Metrics::f1},
    {"recall_at_1_percent", "Recall at 1% false alarms", &Metrics::recall_at_1_percent},
    {"false_alarm_rate", "False-alarm rate", &Metrics::false_alarm_rate},
}};

// Equal scores pass a threshold together and nothing is interpolated, as in scikit-learn.
// Intervals are percentiles of a bootstrap that resamples each class apart; with no resamples they
// are NaN. Nothing here depends on the order of the predictions.
Metrics measure(std::span<const Prediction> predictions, int resamples, uint64_t seed);

struct PrecisionRecallPoint {
  double threshold, recall, precision;  // Of the scores at or above the threshold.
};

// From the highest threshold down, thinned evenly along the curve, keeping both ends.
// Empty when nothing is abnormal.
std::vector<PrecisionRecallPoint> precision_recall_curve(std::span<const Prediction> predictions,
                                                         size_t max_points = 300);

struct CalibrationPoint {
  double mean_score;
  Estimate abnormal_share;  // With Wilson's interval, which stays honest in a bin of one class.
  size_t count;
};

// A point for each of the equal parts of 0..1 that holds a score.
std::vector<CalibrationPoint> calibration_curve(std::span<const Prediction> predictions,
                                                size_t bins = 10);

}  // namespace chainsift
