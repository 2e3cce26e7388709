#include "features/behaviour/conduct.h"

namespace chainsift {
namespace {

// How payments follow receipts in time, whatever their amounts.
void describe_turns(Conduct& conduct, Describer& out) {
  std::vector<double>& waits = conduct.values;
  waits.clear();
  Time last_receipt = kNoTime;
  double turns = 0, quick = 0, run = 0, receipts_before_paying = 0;
  std::array<double, 2> longest_run{};
  const std::span<const Event> events = conduct.timed_events();
  for (size_t i = 0; i < events.size(); ++i) {
    const Event& event = events[i];
    const bool turned = i > 0 && event.sent != events[i - 1].sent;
    turns += turned;
    run = turned ? 1 : run + 1;
    longest_run[event.sent] = std::max(longest_run[event.sent], run);
    if (!event.sent) {
      last_receipt = event.time;
      receipts_before_paying += longest_run[1] == 0;
    } else if (last_receipt != kNoTime) {
      quick += waits.emplace_back(event.time - last_receipt) <= 3600;
    }
  }
  out.if_missing("it has fewer than two dated transfers");
  out.add("alternation", "{%} of its transfers went the other way from the one before",
          ratio(turns, static_cast<double>(events.size()) - 1));
  out.if_missing("it has no dated transfers");
  const auto dated = [&](double value) { return events.empty() ? kMissing : value; };
  out.add("receipts_before_paying", "it received {} transfer{s} before it sent any",
          dated(receipts_before_paying));
  for (const size_t s : {0, 1}) {
    out.side(s);
    out.add("[in|out]_run", "it [received|sent] {} transfer{s} in a row", dated(longest_run[s]));
  }
  out.if_missing("it sent nothing after a receipt");
  out.add("quick", "{%} of its payments came within an hour of a receipt",
          ratio(quick, waits.size()));
  out.add("wait_shortest", "its quickest payment came {t} after a receipt",
          waits.empty() ? kMissing : std::ranges::min(waits));
  out.add("wait_median", "its payments typically came {t} after a receipt", median(waits));

  const auto& [in, sent] = conduct.times;
  const bool both = !in.empty() && !sent.empty();
  const auto after = [](Time later, Time earlier) {
    return later >= earlier ? later - earlier : kMissing;
  };
  out.if_missing("it did not begin by receiving and then send");
  out.add("first_wait", "its first payment came {t} after its first receipt",
          both ? after(sent.front(), in.front()) : kMissing);
  out.if_missing("it did not end with a payment after a receipt");
  out.add("last_wait", "its last payment came {t} after its last receipt",
          both ? after(sent.back(), in.back()) : kMissing);
  out.if_missing("it did not end with a receipt after a payment");
  out.add("receiving_after", "it still received {t} after its last payment",
          both ? after(in.back(), sent.back()) : kMissing);
}

// What happens to the balance. Coins leave in the order that they came.
void describe_balance(Conduct& conduct, Describer& out) {
  const std::span<const Event> events = conduct.timed_events();
  std::vector<double>& fractions = conduct.values;
  fractions.clear();
  double balance = 0, peak = 0, received = 0, sweeps = 0, uncovered = 0, payments = 0;
  double coin_seconds = 0, coins_held = 0, spent_of_oldest = 0;
  size_t oldest = 0;
  for (size_t i = 0; i < events.size(); ++i) {
    const Event& event = events[i];
    if (!event.has_amount()) continue;
    if (!event.sent) {
      received += event.amount;
      peak = std::max(peak, balance += event.amount);
      continue;
    }
    ++payments;
    if (event.amount > 1.05 * balance) {
      ++uncovered;
    } else {
      sweeps += fractions.emplace_back(coarse(event.amount / balance)) >= 0.95;
    }
    balance = std::max(0.0, balance - event.amount);
    for (double left = event.amount; left > 0 && oldest < i;) {
      const Event& lot = events[oldest];
      const double rest = lot.sent || !lot.has_amount() ? 0 : lot.amount - spent_of_oldest;
      const double taken = std::min(left, rest);
      coin_seconds += taken * (event.time - lot.time);
      coins_held += taken;
      left -= taken;
      spent_of_oldest = taken < rest ? spent_of_oldest + taken : 0;
      oldest += taken >= rest;
    }
  }
  out.if_missing("it has no dated payments of the asset");
  out.add("sweeps", "{%} of its payments emptied it", ratio(sweeps, payments));
  out.add("uncovered", "{%} of its payments exceed what it is known to have received",
          ratio(uncovered, payments));
  out.if_missing("it sent on nothing that it is known to have received");
  out.add("payment_fraction", "a payment typically took {%} of its balance", median(fractions));
  out.add("holding_time", "it held coins for {t} on average", ratio(coin_seconds, coins_held));
  out.if_missing("it has no dated receipts of the asset");
  out.add("peak_balance", "its highest balance was {%} of all that it received",
          coarse(ratio(peak, received)));
  out.add("final_balance", "it kept {%} of its highest balance", coarse(ratio(balance, peak)));
}

}  // namespace

void describe_flow(Conduct& conduct, Describer& out) {
  describe_turns(conduct, out);
  describe_balance(conduct, out);
}

}  // namespace chainsift
