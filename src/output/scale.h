#pragma once

#include <string>
#include <vector>

#include "output/chart.h"

namespace chainsift {

struct Tick {
  double value;
  std::string label;
};

// An axis fitted to its data, with ticks at round numbers.
class Scale {
 public:
  Scale(const Axis& axis, std::vector<double> values);

  bool can_show(double value) const;
  // 0 at the low end and 1 at the high end.
  double share(double value) const;
  double low() const { return low_; }
  double high() const { return high_; }
  const std::vector<Tick>& ticks() const { return ticks_; }

 private:
  void fit_linear(const Axis& axis, bool whole_numbers);
  void fit_logarithmic(const std::vector<double>& values);

  bool logarithmic_;
  double low_ = 0, high_ = 0;
  std::vector<Tick> ticks_;
};

}  // namespace chainsift
