#include "base/runs.h"
#include "base/sort.h"
#include "features/behaviour/conduct.h"

namespace chainsift {
namespace {

struct Side {
  double parties = 0, one_off = 0, late = 0, most_transfers = 0, largest_sum = 0;
};

struct Parties {
  std::array<Side, 2> sides;
  double all = 0, both_ways = 0, paid_back = 0;
};

void add_party(const Conduct& conduct, std::span<const uint64_t> keys, Parties& parties) {
  std::array<double, 2> counts{}, sums{};
  std::array<Time, 2> first{kNoTime, kNoTime};
  for (const uint64_t key : keys) {
    const Event& event = conduct.events[static_cast<uint32_t>(key)];
    ++counts[event.sent];
    if (event.has_amount()) sums[event.sent] += event.amount;
    first[event.sent] = std::min(first[event.sent], event.time);
  }
  for (const size_t s : {0, 1}) {
    if (counts[s] == 0) continue;
    Side& side = parties.sides[s];
    const std::vector<Time>& times = conduct.times[s];
    ++side.parties;
    side.one_off += counts[s] == 1;
    side.late += first[s] != kNoTime && first[s] - times.front() > times.back() - first[s];
    side.most_transfers = std::max(side.most_transfers, counts[s]);
    side.largest_sum = std::max(side.largest_sum, sums[s]);
  }
  ++parties.all;
  parties.both_ways += counts[0] > 0 && counts[1] > 0;
  parties.paid_back += counts[0] > 0 && counts[1] > 0 && first[0] <= first[1];
}

Parties count_parties(Conduct& conduct) {
  std::vector<uint64_t>& keys = conduct.keys;
  keys.clear();
  for (const Event& event : conduct.events) {
    keys.push_back(uint64_t{event.other} << 32 | keys.size());
  }
  if (keys.size() > 1) sort_keys(keys);
  Parties parties;
  const auto same_party = [](uint64_t a, uint64_t b) { return a >> 32 == b >> 32; };
  each_run(std::span(keys), same_party,
           [&](std::span<uint64_t> party) { add_party(conduct, party, parties); });
  return parties;
}

}  // namespace

void describe_counterparties(Conduct& conduct, Describer& out) {
  const Parties parties = count_parties(conduct);
  for (const size_t s : {0, 1}) {
    const Side& side = parties.sides[s];
    const double count = conduct.counts[s];
    out.side(s);
    out.if_missing("it [received|sent] nothing");
    out.add("[in|out]_transfers", "it [received|sent] {} transfer{s}", count);
    out.add("[senders|recipients]", "it [was paid by|paid] {} account{s}", side.parties);
    out.add("[in|out]_one_off",
            "{of [senders|recipients]} [senders paid it|recipients were paid] only once",
            ratio(side.one_off, side.parties));
    out.add("[in|out]_per_party", "it had {} transfer{s} with each [sender|recipient] on average",
            ratio(count, side.parties));
    out.add("[in|out]_main_party",
            "its most frequent [sender|recipient] accounts for {of [in|out]_transfers} "
            "[receipts|payments]",
            ratio(side.most_transfers, count));
    out.if_missing("it has no known [receipts|payments] of the asset");
    out.add("[in|out]_main_party_amount",
            "{%} of what it [received came from one sender|sent went to one recipient]",
            coarse(ratio(side.largest_sum, conduct.sums[s])));
    out.if_missing("it has no dated [receipts|payments]");
    out.add("[in|out]_late_parties",
            "{of [senders|recipients]} [senders|recipients] first came in the later half of its "
            "time of [receiving|sending]",
            conduct.times[s].empty() ? kMissing : side.late / side.parties);
  }
  const double all = conduct.events.size();
  out.if_missing("it moved nothing");
  out.add("transfers", "it has {} transfer{s} in all", all);
  out.add("counterparties", "it dealt with {} account{s}", parties.all);
  out.add("in_share", "{of transfers} transfers were receipts", ratio(conduct.counts[0], all));
  out.add("sender_share", "{of counterparties} counterparties paid it",
          ratio(parties.sides[0].parties, parties.all));
  out.add("both_ways", "{of counterparties} counterparties both paid it and were paid",
          ratio(parties.both_ways, parties.all));
  out.if_missing("it received nothing");
  out.add("paid_back", "{of senders} senders were later paid by it",
          ratio(parties.paid_back, parties.sides[0].parties));
  out.if_missing("it sent nothing");
  out.add("paid_in_first", "{of recipients} recipients had paid it first",
          ratio(parties.paid_back, parties.sides[1].parties));
}

}  // namespace chainsift
