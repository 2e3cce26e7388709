#pragma once

#include <array>

#include "base/sort.h"
#include "features/describer.h"
#include "ledger/graph.h"

namespace chainsift {

// The transfers of one account that its behaviour is read from, and room to work in.
struct Conduct {
  std::vector<Event> events;                   // In time order.
  size_t timed = 0;                            // How many of them, from the first, have a time.
  std::array<std::vector<double>, 2> amounts;  // Received, then sent.
  std::array<std::vector<Time>, 2> times;
  std::array<double, 2> sums{};
  std::array<size_t, 2> counts{};

  std::vector<double> values;
  std::vector<uint64_t> keys;

  std::span<const Event> timed_events() const { return std::span(events).first(timed); }
  double lifetime() const { return timed > 0 ? events[timed - 1].time - events[0].time : kMissing; }
};

// Reorders the values. Of an even count it takes the lower middle one.
inline double median(std::vector<double>& values) {
  if (values.size() < 2) return values.empty() ? kMissing : values.front();
  sort_keys(values);
  return values[(values.size() - 1) / 2];
}

// Fees take a little off every sum, and how much tells the year. Steps of 5% hide that.
inline double coarse(double share) { return share < 0 ? share : std::floor(share * 20 + 0.5) / 20; }

// The mean and deviation of some numbers. Equal ones have a deviation of exactly zero.
class Moments {
 public:
  void add(double value) {
    if (count_++ == 0) first_ = value;
    offsets_ += value - first_;
    squares_ += (value - first_) * (value - first_);
  }
  double count() const { return count_; }
  double mean() const { return count_ > 0 ? first_ + offsets_ / count_ : kMissing; }
  double deviation() const {
    if (count_ < 2) return kMissing;
    return std::sqrt(std::max(0.0, squares_ - offsets_ * offsets_ / count_) / count_);
  }
  double variation() const { return count_ < 2 ? kMissing : ratio(deviation(), mean()); }

 private:
  double count_ = 0, first_ = 0, offsets_ = 0, squares_ = 0;
};

void describe_counterparties(Conduct& conduct, Describer& out);
void describe_amounts(Conduct& conduct, Describer& out);
void describe_timing(Conduct& conduct, Describer& out);
void describe_flow(Conduct& conduct, Describer& out);

}  // namespace chainsift
