#include "output/scale.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace chainsift {
namespace {

constexpr int kMostSteps = 6;
constexpr double kSlack = 1e-6;  // Of a step: 0.1F lies on the tick 0.1.

std::string tick_label(double value, int decimals) {
  if (decimals > 6 || std::abs(value) >= 1e9) return fmt::format("{:.6g}", value);
  if (decimals > 0) return fmt::format("{:.{}f}", value, decimals);
  return (value < 0 ? "-" : "") + with_commas(std::llround(std::abs(value)));
}

}  // namespace

Scale::Scale(const Axis& axis, std::vector<double> values) : logarithmic_(axis.logarithmic) {
  if ((axis.min && !can_show(*axis.min)) || (axis.max && !can_show(*axis.max)) ||
      (axis.min && axis.max && *axis.min >= *axis.max)) {
    fail("the axis '{}' has impossible limits", axis.title);
  }
  std::erase_if(values, [&](double value) { return !can_show(value); });
  if (values.empty()) values = {logarithmic_ ? 10.0 : 0.0, 1};
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  low_ = axis.min.value_or(std::min(values.front(), axis.max.value_or(INFINITY)));
  high_ = axis.max.value_or(std::max(values.back(), low_));
  if (high_ - low_ <= 1e-9 * std::abs(high_) + 1e-300) {
    const double margin = std::abs(high_) < 1e-290 && !logarithmic_ ? 1 : std::abs(high_) / 10;
    if (!axis.min) low_ -= margin;
    if (!axis.max || axis.min) high_ += margin;
  }
  if (logarithmic_) {
    fit_logarithmic(values);
  } else {
    const auto whole = [](double value) { return value == std::round(value); };
    fit_linear(axis, high_ - low_ >= 2 && std::ranges::all_of(values, whole));
  }
}

void Scale::fit_linear(const Axis& axis, bool whole_numbers) {
  const double least = std::max((high_ - low_) / kMostSteps, whole_numbers ? 1.0 : 0.0);
  const double power = std::pow(10, std::floor(std::log10(least)));
  double step = 10 * power;
  for (const int factor : {5, 2, 1}) {
    if (factor * power >= least * (1 - kSlack)) step = factor * power;
  }
  if (!axis.min) low_ = std::floor(low_ / step + kSlack) * step;
  if (!axis.max) high_ = std::ceil(high_ / step - kSlack) * step;
  const auto decimals = static_cast<int>(-std::floor(std::log10(step) + kSlack));
  for (auto i = std::llround(std::ceil(low_ / step - kSlack)); i <= high_ / step + kSlack; ++i) {
    ticks_.push_back({i * step, tick_label(i * step, decimals)});
  }
}

// A sweep over a few values is marked at those values; anything else at powers of ten.
void Scale::fit_logarithmic(const std::vector<double>& values) {
  const auto mark = [&](double value) {
    if (share(value) < -kSlack || share(value) > 1 + kSlack) return;
    if (!ticks_.empty() && share(value) - share(ticks_.back().value) < 0.11) return;
    ticks_.push_back({value, value >= 100 ? tick_label(value, 0) : fmt::format("{:.3g}", value)});
  };
  if (values.size() <= 10 || high_ < 100 * low_) {
    std::ranges::for_each(values, mark);
    return;
  }
  for (int power = std::floor(std::log10(low_)); power <= std::log10(high_) + kSlack; ++power) {
    mark(std::pow(10, power));
  }
}

bool Scale::can_show(double value) const {
  return std::abs(value) < 1e300 && (!logarithmic_ || value > 0);
}

double Scale::share(double value) const {
  if (!logarithmic_) return (value - low_) / (high_ - low_);
  return (std::log(value) - std::log(low_)) / (std::log(high_) - std::log(low_));
}

}  // namespace chainsift
