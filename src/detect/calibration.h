#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/archive.h"

namespace chainsift {

// From a pipeline's raw output to a score and a flag. It never changes the order of accounts.
struct Calibration {
  double slope = 1;
  double intercept = 0;
  double threshold = 0;  // Raw outputs above it are flagged.
  double base_rate = 0;  // The share of abnormal accounts that scores assume; 0 for a rank.
  // With no labels there is no probability, and a score is the rank among these outputs.
  std::vector<float> ranks;

  double score(float raw) const;
  bool flags(float raw) const { return raw > threshold; }
  // Scores as they would be where this share of accounts is abnormal. Flags stay.
  Calibration at_base_rate(double rate) const;

  void save(Writer& writer) const;
  static Calibration load(Reader& reader);
};

// The lowest threshold that no more than `share` of the values pass.
double threshold_for_share(std::vector<float> values, double share);

// Platt's scaling, from outputs for accounts that the pipeline did not learn from. The threshold
// gives the best F1, or at most `false_alarm_rate` where that is above 0.
Calibration calibrate(std::span<const float> raw, std::span<const uint8_t> abnormal,
                      double false_alarm_rate);

// The threshold for a false-alarm rate where the normal class is only presumed, and holds abnormal
// accounts that no list has caught. Flagging those is no false alarm.
double threshold_among_presumed(std::span<const float> raw, std::span<const uint8_t> abnormal,
                                double false_alarm_rate);

// For an anomaly score with no labels: flags the top `flagged_share`.
Calibration calibrate_by_rank(std::vector<float> raw, double flagged_share);

}  // namespace chainsift
