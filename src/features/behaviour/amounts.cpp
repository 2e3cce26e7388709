#include <bit>
#include <numbers>

#include "base/runs.h"
#include "base/sort.h"
#include "features/behaviour/conduct.h"

namespace chainsift {
namespace {

constexpr int kMostDigits = 8;

// How many digits it takes to write the amount: 1 for 500 and 0.02, 3 for 1.25.
int significant_digits(double amount, double log) {
  constexpr int kRange = 100;
  static const auto kPowers = [] {
    std::array<double, 2 * kRange + 1> powers{};
    for (int i = -kRange; i <= kRange; ++i) powers[i + kRange] = std::pow(10.0, i);
    return powers;
  }();
  const int exponent = static_cast<int>(log * std::numbers::log10e + 1e-12 + 1000) - 1000;
  const int shift = kMostDigits + 2 - exponent;
  if (std::abs(shift) > kRange) return kMostDigits;
  const uint64_t whole = static_cast<int64_t>(amount * kPowers[shift + kRange] + 0.25);
  // No branch, since round and other amounts come in no order that a processor could guess.
  return [whole]<uint64_t... kTens> {
    return kMostDigits - (int{whole % kTens == 0} + ...);
  }.operator()<10'000, 100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000,
               10'000'000'000>();
}

struct Summary {
  Moments plain, logs;
  double digits = 0, round = 0, long_ones = 0;
  double distinct = 0, most_repeated = 0;
  double smallest = kMissing, median = kMissing, largest = kMissing;
  double later_half = kMissing;
};

Summary summarise(std::span<const double> amounts, std::vector<uint64_t>& keys) {
  Summary summary;
  if (amounts.empty()) return summary;
  keys.clear();
  summary.later_half = 0;
  for (const double amount : amounts) {
    const double log = std::log(amount);
    const int digits = significant_digits(amount, log);
    summary.plain.add(amount);
    summary.logs.add(log);
    summary.digits += digits;
    summary.round += digits <= 2;
    summary.long_ones += digits == kMostDigits;
    if (2 * keys.size() >= amounts.size()) summary.later_half += amount;
    keys.push_back(std::bit_cast<uint64_t>(amount));  // Positive doubles sort as their bits do.
  }
  if (keys.size() > 1) sort_keys(keys);
  summary.smallest = std::bit_cast<double>(keys.front());
  summary.median = std::bit_cast<double>(keys[keys.size() / 2]);
  summary.largest = std::bit_cast<double>(keys.back());
  each_run(std::span(keys), std::equal_to(), [&](std::span<uint64_t> equal) {
    ++summary.distinct;
    summary.most_repeated = std::max<double>(summary.most_repeated, equal.size());
  });
  return summary;
}

}  // namespace

void describe_amounts(Conduct& conduct, Describer& out) {
  std::array<Summary, 2> sides;
  for (const size_t s : {0, 1}) {
    const std::vector<double>& amounts = conduct.amounts[s];
    const Summary& side = sides[s] = summarise(amounts, conduct.keys);
    const double count = amounts.size();
    const double sum = conduct.sums[s];
    const bool several = count > 1;
    const bool ordered = several && conduct.times[s].size() > 1;
    out.side(s);
    out.if_missing("it has no known [receipts|payments] of the asset");
    out.add("[in|out]_round", "{%} of the amounts that it [received|sent] are round numbers",
            ratio(side.round, count));
    out.add("[in|out]_long", "{%} of the amounts that it [received|sent] have 8 digits or more",
            ratio(side.long_ones, count));
    out.add("[in|out]_digits", "the amounts that it [received|sent] have {} digit{s} on average",
            ratio(side.digits, count));
    out.if_missing("it has fewer than two [receipts|payments] of the asset");
    const auto of_several = [&](double value) { return several ? value : kMissing; };
    out.add("[in|out]_distinct", "{%} of the amounts that it [received|sent] are distinct",
            of_several(side.distinct / count));
    out.add("[in|out]_most_repeated", "one same amount stands in {} of its [receipts|payments]",
            of_several(side.most_repeated));
    out.add("[in|out]_largest",
            "its largest [receipt|payment] is {%} of all that it [received|sent]",
            of_several(side.largest / sum));
    out.add("[in|out]_variation", "the amounts that it [received|sent] vary by {%} of their mean",
            side.plain.variation());
    out.add("[in|out]_spread",
            "the amounts that it [received|sent] spread over {} powers of ten around their middle",
            of_several(side.logs.deviation() * std::numbers::log10e));
    out.add("[in|out]_median", "its middle [receipt|payment] is {%} of its mean one",
            of_several(side.median * count / sum));
    out.add("[in|out]_smallest", "its smallest [receipt|payment] is {%} of its middle one",
            of_several(side.smallest / side.median));
    out.if_missing("it has fewer than two dated [receipts|payments] of the asset");
    out.add("[in|out]_first", "its first [receipt|payment] is {%} of its mean one",
            ordered ? amounts.front() * count / sum : kMissing);
    out.add("[in|out]_last", "its last [receipt|payment] is {%} of its mean one",
            ordered ? amounts.back() * count / sum : kMissing);
    out.add("[in|out]_trend", "the later half of its [receipts|payments] holds {%} of their sum",
            ordered ? side.later_half / sum : kMissing);
  }
  const auto& [received, sent] = sides;
  const bool both = received.plain.count() > 0 && sent.plain.count() > 0;
  const auto of_both = [&](double part, double whole) {
    return both ? coarse(part / whole) : kMissing;
  };
  out.if_missing("it did not both receive and send the asset");
  out.add("sent_on", "it sent {%} of what it received", of_both(conduct.sums[1], conduct.sums[0]));
  out.add("size_ratio", "its mean payment is {x} its mean receipt",
          of_both(sent.plain.mean(), received.plain.mean()));
  out.add("middle_ratio", "its middle payment is {x} its middle receipt",
          of_both(sent.median, received.median));
  out.add("largest_ratio", "its largest payment is {x} its largest receipt",
          of_both(sent.largest, received.largest));
  out.if_missing("it has no known transfers of the asset");
  const double smallest = both ? std::min(received.smallest, sent.smallest)
                               : std::max(received.smallest, sent.smallest);
  out.add("smallest_ratio", "its smallest transfer is {%} of its largest",
          ratio(smallest, std::max(received.largest, sent.largest)));
}

}  // namespace chainsift
