#include <numbers>

#include "features/behaviour/conduct.h"

namespace chainsift {
namespace {

constexpr Time kHour = 3600;
constexpr Time kDay = 24 * kHour;

double most_within(std::span<const Time> times, Time window) {
  // The run slides on when it no longer fits, and never shrinks, so it ends at its longest.
  size_t first = 0;
  for (const Time last : times) first += last - times[first] >= window;
  return times.size() - first;
}

struct Gaps {
  Moments all;
  double shortest = kMissing, median = kMissing, longest = kMissing;
  double ties = 0, days = 0;
};

Gaps measure_gaps(std::span<const Time> times, std::vector<double>& values) {
  Gaps gaps{.days = times.empty() ? kMissing : 1};
  if (times.size() < 2) return gaps;
  values.clear();
  for (size_t i = 1; i < times.size(); ++i) {
    gaps.all.add(values.emplace_back(times[i] - times[i - 1]));
    gaps.ties += times[i] == times[i - 1];
    gaps.days += times[i] / kDay != times[i - 1] / kDay;
  }
  gaps.shortest = std::ranges::min(values);
  gaps.longest = std::ranges::max(values);
  gaps.median = median(values);
  return gaps;
}

// 1 when all fall in the same hour of the day, and near 0 when they come around the clock.
double regularity_of_hours(std::span<const Time> times) {
  if (times.size() < 2) return kMissing;
  static const auto kClock = [] {
    std::array<std::pair<double, double>, 24> clock;
    for (int hour = 0; hour < 24; ++hour) {
      clock[hour] = {std::cos(hour * std::numbers::pi / 12),
                     std::sin(hour * std::numbers::pi / 12)};
    }
    return clock;
  }();
  double x = 0, y = 0;
  for (const Time time : times) {
    x += kClock[time / kHour % 24].first;
    y += kClock[time / kHour % 24].second;
  }
  return std::sqrt(x * x + y * y) / static_cast<double>(times.size());
}

void describe_side(std::span<const Time> times, std::vector<double>& values, Describer& out) {
  const Gaps gaps = measure_gaps(times, values);
  const double count = times.size();
  const bool several = count > 1;
  const double span = several ? times.back() - times.front() : kMissing;
  const double in_a_day = most_within(times, kDay);
  out.if_missing("it has no dated [receipts|payments]");
  out.add("[in|out]_days", "it [received|sent] on {} different day{s}", gaps.days);
  out.add("[in|out]_busiest_day", "it [received|sent] {} transfer{s} in its busiest day",
          times.empty() ? kMissing : in_a_day);
  out.if_missing("it has fewer than two dated [receipts|payments]");
  out.add("[in|out]_hour_share", "{%} of its [receipts|payments] fell within one hour",
          several ? most_within(times, kHour) / count : kMissing);
  out.add("[in|out]_day_share", "{%} of its [receipts|payments] fell within one day",
          several ? in_a_day / count : kMissing);
  out.add("[in|out]_week_share", "{%} of its [receipts|payments] fell within one week",
          several ? most_within(times, 7 * kDay) / count : kMissing);
  out.add("[in|out]_span", "its [receipts|payments] all lie within {t}", span);
  out.add("[in|out]_half_time", "half of its [receipts|payments] came within {t} of the first",
          several ? times[times.size() / 2] - times.front() : kMissing);
  out.add("[in|out]_gap_median", "its [receipts|payments] are typically {t} apart", gaps.median);
  out.add("[in|out]_gap_mean", "its [receipts|payments] are {t} apart on average", gaps.all.mean());
  out.add("[in|out]_gap_shortest", "its two closest [receipts|payments] are {t} apart",
          gaps.shortest);
  out.add("[in|out]_simultaneous",
          "{%} of its [receipts|payments] came at the same moment as the one before",
          ratio(gaps.ties, gaps.all.count()));
  out.add("[in|out]_hours", "its [receipts|payments] are {%} concentrated at one time of day",
          regularity_of_hours(times));
  out.if_missing("its [receipts|payments] have no rhythm to speak of");
  out.add("[in|out]_gap_variation",
          "the gaps between its [receipts|payments] vary by {%} of their mean",
          gaps.all.variation());
  out.add("[in|out]_gap_longest", "one pause takes up {%} of its time of [receiving|sending]",
          ratio(gaps.longest, span));
}

}  // namespace

void describe_timing(Conduct& conduct, Describer& out) {
  for (const size_t s : {0, 1}) {
    out.side(s);
    describe_side(conduct.times[s], conduct.values, out);
  }
  const std::span<const Event> events = conduct.timed_events();
  double weekend = 0, longest_pause = 0;
  for (size_t i = 0; i < events.size(); ++i) {
    weekend += (events[i].time / kDay + 3) % 7 >= 5;  // Day 0 was a Thursday.
    if (i > 0) longest_pause = std::max<double>(longest_pause, events[i].time - events[i - 1].time);
  }
  const double lifetime = conduct.lifetime();
  out.if_missing("it has no dated transfers");
  out.add("lifetime", "it was active for {t}", lifetime);
  out.add("per_day", "it made {} transfer{s} a day while active",
          events.empty() ? kMissing : static_cast<double>(events.size()) / (lifetime / kDay + 1));
  out.add("weekend", "{%} of its transfers fell on a weekend", ratio(weekend, events.size()));
  out.if_missing("it was active for one moment at most");
  out.add("idle", "one pause takes up {%} of its life", ratio(longest_pause, lifetime));
}

}  // namespace chainsift
