#include "detect/calibration.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/error.h"

namespace chainsift {
namespace {

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double logit(double p) { return std::log(p / (1 - p)); }

// Newton's method on the cross-entropy, with Platt's softened targets, which keep the slope finite
// when the classes do not overlap.
void fit_platt(std::span<const float> raw, std::span<const uint8_t> abnormal, Calibration& result) {
  const auto count = static_cast<double>(raw.size());
  const double positives = result.base_rate * count;
  const double targets[] = {1 / (count - positives + 2), (positives + 1) / (positives + 2)};
  const double mean = std::accumulate(raw.begin(), raw.end(), 0.0) / count;
  double variance = 0;
  for (const float x : raw) variance += (x - mean) * (x - mean) / count;
  const double spread = variance > 0 ? std::sqrt(variance) : 1;
  const auto loss = [&](double a, double b) {
    double sum = 0;
    for (size_t i = 0; i < raw.size(); ++i) {
      const double z = a * (raw[i] - mean) / spread + b;
      sum += std::max(z, 0.0) + std::log1p(std::exp(-std::abs(z))) - targets[abnormal[i]] * z;
    }
    return sum;
  };

  // An output that tells nothing, or points the wrong way, gets scores close to the base rate.
  constexpr double kLeastSlope = 0.01;
  double a = kLeastSlope;
  double b = logit(result.base_rate);
  double best = loss(a, b);
  for (int round = 0; round < 100; ++round) {
    double ga = 0, gb = 0, haa = 1e-9, hab = 0, hbb = 1e-9;
    for (size_t i = 0; i < raw.size(); ++i) {
      const double x = (raw[i] - mean) / spread;
      const double p = sigmoid(a * x + b);
      ga += (p - targets[abnormal[i]]) * x;
      gb += p - targets[abnormal[i]];
      haa += p * (1 - p) * x * x;
      hab += p * (1 - p) * x;
      hbb += p * (1 - p);
    }
    const double da = (hbb * ga - hab * gb) / (haa * hbb - hab * hab);
    const double db = (haa * gb - hab * ga) / (haa * hbb - hab * hab);
    const auto improves = [&](double step) {
      return a - step * da >= kLeastSlope && loss(a - step * da, b - step * db) < best - 1e-9;
    };
    double step = 1;
    while (step > 1e-6 && !improves(step)) {
      step /= 2;
    }
    if (step <= 1e-6) break;
    a -= step * da;
    b -= step * db;
    best = loss(a, b);
  }
  result.slope = a / spread;
  result.intercept = b - a * mean / spread;
}

double threshold_for_best_f1(std::span<const float> raw, std::span<const uint8_t> abnormal) {
  std::vector<uint32_t> order(raw.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](uint32_t i) { return raw[i]; });
  const double positives = std::accumulate(abnormal.begin(), abnormal.end(), 0.0);
  // Flagging everyone is never chosen, even where nothing does better.
  double threshold = raw[order.front()];
  double best = 0;
  double found = 0;
  for (size_t i = 0; i + 1 < order.size(); ++i) {
    found += abnormal[order[i]];
    const double f1 = 2 * found / (static_cast<double>(i + 1) + positives);
    if (raw[order[i]] == raw[order[i + 1]] || f1 <= best) continue;
    best = f1;
    threshold = (double{raw[order[i]]} + raw[order[i + 1]]) / 2;
  }
  return threshold;
}

}  // namespace

double Calibration::score(float raw) const {
  if (ranks.empty()) return sigmoid(slope * raw + intercept);
  const auto above = std::ranges::lower_bound(ranks, raw);
  if (above == ranks.begin()) return 0;
  if (above == ranks.end()) return 1;
  const double part = (double{raw} - above[-1]) / (double{*above} - above[-1]);
  return (static_cast<double>(above - ranks.begin() - 1) + part) /
         static_cast<double>(ranks.size() - 1);
}

Calibration Calibration::at_base_rate(double rate) const {
  if (!ranks.empty()) {
    fail("--base-rate needs a model trained with labels: this one's scores are ranks");
  }
  Calibration rescaled = *this;
  rescaled.intercept += logit(rate) - logit(base_rate);
  rescaled.base_rate = rate;
  return rescaled;
}

void Calibration::save(Writer& writer) const {
  for (const double number : {slope, intercept, threshold, base_rate}) writer.value(number);
  writer.array(ranks);
}

Calibration Calibration::load(Reader& reader) {
  Calibration loaded{reader.value<double>(), reader.value<double>(), reader.value<double>(),
                     reader.value<double>(), reader.array<float>()};
  Reader::expect(loaded.slope > 0 && std::isfinite(loaded.slope + loaded.intercept) &&
                 std::ranges::is_sorted(loaded.ranks));
  return loaded;
}

double threshold_for_share(std::vector<float> values, double share) {
  const auto allowed = static_cast<size_t>(share * static_cast<double>(values.size()));
  if (allowed >= values.size()) return -HUGE_VAL;
  std::ranges::nth_element(values, values.begin() + allowed, std::greater());
  return values[allowed];
}

Calibration calibrate(std::span<const float> raw, std::span<const uint8_t> abnormal,
                      double false_alarm_rate) {
  Calibration result;
  std::vector<float> normal;
  for (size_t i = 0; i < raw.size(); ++i) {
    if (abnormal[i] == 0) normal.push_back(raw[i]);
  }
  result.base_rate = 1 - static_cast<double>(normal.size()) / static_cast<double>(raw.size());
  fit_platt(raw, abnormal, result);
  result.threshold = false_alarm_rate > 0 ? threshold_for_share(std::move(normal), false_alarm_rate)
                                          : threshold_for_best_f1(raw, abnormal);
  return result;
}

double threshold_among_presumed(std::span<const float> raw, std::span<const uint8_t> abnormal,
                                double false_alarm_rate) {
  std::array<std::vector<float>, 2> classes;
  for (size_t i = 0; i < raw.size(); ++i) classes[abnormal[i]].push_back(raw[i]);
  for (std::vector<float>& values : classes) std::ranges::sort(values, std::greater());
  const auto& [presumed, listed] = classes;
  const auto count_from = [](const std::vector<float>& values, float least) -> double {
    return std::ranges::upper_bound(values, least, std::greater()) - values.begin();
  };
  // Unlisted abnormal accounts score as listed ones do, and few normal ones reach the top quarter
  // of those. The estimate errs low, and is capped because a weak model would inflate it.
  const float top = listed[listed.size() / 4];
  const double reached = count_from(presumed, top);
  const double unlisted_for_each =
      std::min(0.5, std::max(0.0, reached - 1.5 * std::sqrt(reached)) / count_from(listed, top));
  const double allowed = false_alarm_rate * static_cast<double>(presumed.size());
  for (size_t flagged = 1; flagged <= presumed.size(); ++flagged) {
    const float value = presumed[flagged - 1];
    if (static_cast<double>(flagged) - unlisted_for_each * count_from(listed, value) > allowed) {
      return value;
    }
  }
  return -HUGE_VAL;
}

Calibration calibrate_by_rank(std::vector<float> raw, double flagged_share) {
  constexpr size_t kSteps = 1000;
  Calibration result{.threshold = threshold_for_share(raw, flagged_share)};
  std::ranges::sort(raw);
  for (size_t i = 0; i <= kSteps; ++i) result.ranks.push_back(raw[i * (raw.size() - 1) / kSteps]);
  return result;
}

}  // namespace chainsift
