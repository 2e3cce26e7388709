#include "evaluate/metrics.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "base/error.h"
#include "base/parallel.h"
#include "base/random.h"

namespace chainsift {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

double ratio(double part, double whole) { return whole > 0 ? part / whole : kUndefined; }

// Riskiest first, in an order that the input's own does not affect.
std::vector<Prediction> ranked(std::span<const Prediction> predictions) {
  std::vector<Prediction> sorted(predictions.begin(), predictions.end());
  if (std::ranges::any_of(sorted, [](const Prediction& p) { return std::isnan(p.score); })) {
    fail("cannot measure a score that is not a number");
  }
  std::ranges::sort(sorted, [](const Prediction& a, const Prediction& b) {
    return std::tie(a.score, a.flagged) > std::tie(b.score, b.flagged);
  });
  return sorted;
}

// The predictions of one class, riskiest first, as a sample holds them.
class Tally {
 public:
  // Each prediction once.
  explicit Tally(std::span<const uint8_t> flags) : flags_(flags), among_(flags.size() + 1, 1) {
    accumulate();
  }

  void resample(Random& random) {
    std::ranges::fill(among_, 0);
    for (size_t draw = 0; draw < size(); ++draw) ++among_[1 + random.below(size())];
    accumulate();
  }

  size_t size() const { return flags_.size(); }
  size_t flagged() const { return flagged_; }
  // How many of the sample are among the class's first `count`.
  double among(size_t count) const { return among_[count]; }

 private:
  void accumulate() {
    uint32_t all = among_[0] = 0;
    uint32_t flagged = 0;
    for (size_t i = 0; i < size(); ++i) {
      flagged += among_[i + 1] * flags_[i];
      among_[i + 1] = all += among_[i + 1];
    }
    flagged_ = flagged;
  }

  std::span<const uint8_t> flags_;
  std::vector<uint32_t> among_;
  size_t flagged_ = 0;
};

// A score that some abnormal account has. No figure gains anything at any other threshold.
struct Step {
  uint32_t abnormal_reached, normal_above, normal_reached;
};

Metrics figures(std::span<const Step> steps, const Tally& abnormal, const Tally& normal) {
  const double positives = abnormal.size();
  const double negatives = normal.size();
  double found = 0, pairs_won = 0, precision_sum = 0, found_at_1_percent = 0;
  for (const Step& step : steps) {
    const double gain = abnormal.among(step.abnormal_reached) - found;
    const double alarms = normal.among(step.normal_reached);
    found += gain;
    pairs_won += gain * (negatives - (normal.among(step.normal_above) + alarms) / 2);
    precision_sum += gain * found / std::max(found + alarms, 1.0);
    if (alarms * 100 <= negatives) found_at_1_percent = found;
  }
  const size_t hits = abnormal.flagged();
  const size_t alarms = normal.flagged();
  const auto alone = [](double value) { return Estimate{value, kUndefined, kUndefined}; };
  return {
      .roc_auc = alone(ratio(pairs_won, positives * negatives)),
      .average_precision = alone(ratio(precision_sum, positives)),
      .precision = alone(ratio(hits, hits + alarms)),
      .recall = alone(ratio(hits, positives)),
      .f1 = alone(ratio(2 * hits, positives + hits + alarms)),
      .recall_at_1_percent = alone(ratio(found_at_1_percent, negatives > 0 ? positives : 0)),
      .false_alarm_rate = alone(ratio(alarms, negatives)),
      .true_positives = hits,
      .false_positives = alarms,
      .false_negatives = abnormal.size() - hits,
      .true_negatives = normal.size() - alarms,
  };
}

double quantile(std::span<const double> sorted, double share) {
  if (sorted.empty()) return kUndefined;
  const double place = share * (sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - below);
}

bool ends_tie(std::span<const Prediction> sorted, size_t i) {
  return i + 1 == sorted.size() || sorted[i + 1].score != sorted[i].score;
}

Estimate wilson(double hits, double count) {
  constexpr double kZ = 1.959963984540054;
  const double centre = hits + kZ * kZ / 2;
  const double margin = kZ * std::sqrt(hits * (count - hits) / count + kZ * kZ / 4);
  const double scale = count + kZ * kZ;
  const double share = hits / count;
  return {share, std::clamp((centre - margin) / scale, 0.0, share),
          std::clamp((centre + margin) / scale, share, 1.0)};
}

}  // namespace

Metrics measure(std::span<const Prediction> predictions, int resamples, uint64_t seed) {
  const std::vector<Prediction> sorted = ranked(predictions);
  std::vector<uint8_t> abnormal_flags, normal_flags;
  std::vector<Step> steps;
  Step last{};
  for (size_t i = 0; i < sorted.size(); ++i) {
    (sorted[i].abnormal ? abnormal_flags : normal_flags).push_back(sorted[i].flagged);
    if (!ends_tie(sorted, i)) continue;
    const Step step{static_cast<uint32_t>(abnormal_flags.size()), last.normal_reached,
                    static_cast<uint32_t>(normal_flags.size())};
    if (step.abnormal_reached > last.abnormal_reached) steps.push_back(step);
    last = step;
  }
  Metrics metrics = figures(steps, Tally(abnormal_flags), Tally(normal_flags));

  std::vector<Metrics> samples(std::max(resamples, 0));
  parallel_for(samples.size(), 25, [&](size_t begin, size_t end) {
    Tally abnormal(abnormal_flags), normal(normal_flags);
    for (size_t sample = begin; sample < end; ++sample) {
      Random random(seed, sample);
      abnormal.resample(random);
      normal.resample(random);
      samples[sample] = figures(steps, abnormal, normal);
    }
  });
  for (const MetricField& field : kMetricFields) {
    std::vector<double> values;
    for (const Metrics& sample : samples) {
      const double value = (sample.*field.member).value;
      if (!std::isnan(value)) values.push_back(value);
    }
    std::ranges::sort(values);
    (metrics.*field.member).low = quantile(values, 0.025);
    (metrics.*field.member).high = quantile(values, 0.975);
  }
  return metrics;
}

std::vector<PrecisionRecallPoint> precision_recall_curve(std::span<const Prediction> predictions,
                                                         size_t max_points) {
  const std::vector<Prediction> sorted = ranked(predictions);
  const double positives = std::ranges::count(sorted, true, &Prediction::abnormal);
  if (positives == 0) return {};
  std::vector<PrecisionRecallPoint> curve;
  std::vector<double> travelled;
  double found = 0;
  for (size_t i = 0; i < sorted.size(); ++i) {
    found += sorted[i].abnormal;
    if (!ends_tie(sorted, i)) continue;
    const PrecisionRecallPoint point{sorted[i].score, found / positives, found / (i + 1)};
    travelled.push_back(curve.empty() ? 0
                                      : travelled.back() + (point.recall - curve.back().recall) +
                                            std::abs(point.precision - curve.back().precision));
    curve.push_back(point);
  }
  if (curve.size() <= max_points) return curve;

  const double stride = travelled.back() / (std::max<size_t>(max_points, 2) - 1);
  std::vector<PrecisionRecallPoint> thinned = {curve.front()};
  for (size_t i = 1; i + 1 < curve.size() && thinned.size() + 1 < max_points; ++i) {
    if (std::floor(travelled[i] / stride) > std::floor(travelled[i - 1] / stride)) {
      thinned.push_back(curve[i]);
    }
  }
  thinned.push_back(curve.back());
  return thinned;
}

std::vector<CalibrationPoint> calibration_curve(std::span<const Prediction> predictions,
                                                size_t bins) {
  struct Bin {
    double score_sum = 0;
    size_t abnormal = 0, count = 0;
  };
  std::vector<Bin> totals(std::max<size_t>(bins, 1));
  const double width = totals.size();
  for (const Prediction& prediction : ranked(predictions)) {
    Bin& bin = totals[static_cast<size_t>(std::clamp(prediction.score * width, 0.0, width - 1))];
    bin.score_sum += prediction.score;
    bin.abnormal += prediction.abnormal;
    ++bin.count;
  }
  std::vector<CalibrationPoint> curve;
  for (const Bin& bin : totals) {
    if (bin.count == 0) continue;
    curve.push_back({bin.score_sum / bin.count, wilson(bin.abnormal, bin.count), bin.count});
  }
  return curve;
}

}  // namespace chainsift
