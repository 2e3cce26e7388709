#include "distribute/sampling.h"

#include <numeric>

#include "ledger/address.h"

namespace chainsift::distribute {
namespace {

// The kinds of account that are counted and sampled: all, the hubs, and each stratum.
enum Group : uint16_t {
  kAll,
  kHubs,
  kFirstStratum,
  kGroups = kFirstStratum + Strata::kActivities * Strata::kPeriods
};

size_t stratum_group(size_t activity, size_t period) {
  return kFirstStratum + activity * Strata::kPeriods + period;
}

void write_account(std::string_view address, const Stature& stature, bool even, Packer& out) {
  out.clear();
  out.address(address);
  out.value(stature.first_seen);
  out.number(stature.activity << 2 | stature.hub << 1 | even);
}

SampledAccount read_account(GlobalId id, Unpacker& in) {
  SampledAccount account{std::string(in.address()), id, {in.value<Time>()}};
  const uint64_t word = in.number();
  account.stature.activity = word >> 2;
  account.stature.hub = (word & 2) != 0;
  account.even = (word & 1) != 0;
  return account;
}

// Calls visit(account, its groups).
template <class Visit>
void each_unlabelled(Post& post, const Orders& orders, Visit visit) {
  const auto strata = orders.listed.empty() ? std::nullopt : std::optional(Strata(orders.listed));
  std::vector<size_t> groups;
  post.read_entries(kStatures, [&](GlobalId id, Unpacker& in) {
    const SampledAccount account = read_account(id, in);
    const Stature& stature = account.stature;
    groups = {kAll};
    if (stature.hub) groups.push_back(kHubs);
    if (strata)
      groups.push_back(stratum_group(stature.activity, strata->period(stature.first_seen)));
    visit(account, groups);
  });
}

// A share that gives at least `wanted` of `count`, unless chance strays by five deviations.
double share_for(size_t wanted, uint64_t count) {
  if (wanted == 0 || count == 0) return 0;
  const auto mean = static_cast<double>(wanted);
  return (mean + 5 * std::sqrt(mean) + 25) / static_cast<double>(count);
}

}  // namespace

void note_statures(Post& post, const Orders& orders, const Shard& shard,
                   const Workspace& workspace) {
  Packer content;
  for (uint32_t rank = 0; rank < shard.own().size(); ++rank) {
    const AccountId account = shard.own()[rank];
    const bool labelled = std::ranges::binary_search(orders.accounts, shard.id(account));
    if (!labelled && shard.graph().degree(account).total() == 0) continue;
    write_account(shard.ledger().address(account), stature_of(workspace, account), false, content);
    (labelled ? post.report() : post.keep(kStatures)).entry(rank, content);
  }
}

void count_unlabelled(Post& post, const Orders& orders) {
  std::vector<uint64_t> counts(kGroups);
  each_unlabelled(post, orders, [&](const SampledAccount&, std::span<const size_t> groups) {
    for (const size_t group : groups) ++counts[group];
  });
  for (const uint64_t count : counts) post.report().number(count);
}

void report_sample(Post& post, const Orders& orders) {
  Packer content;
  each_unlabelled(post, orders, [&](const SampledAccount& account, std::span<const size_t> groups) {
    const double lot = Random(orders.seed, address_key(account.address)).uniform();
    const auto wins = [&](size_t group) { return lot < orders.shares[group]; };
    if (std::ranges::none_of(groups, wins)) return;
    write_account(account.address, account.stature, wins(kAll), content);
    post.report().entry(post.rank(account.id), content);
  });
}

std::vector<SampledAccount> read_sampled(std::span<const Letter> reports, uint32_t partitions) {
  std::vector<SampledAccount> accounts;
  Post(partitions, 0, {reports.begin(), reports.end()})
      .read_entries(kReport,
                    [&](GlobalId id, Unpacker& in) { accounts.push_back(read_account(id, in)); });
  return accounts;
}

Sample sample_unlabelled(Driver& driver, size_t even, size_t hubs, std::vector<Stature> listed,
                         uint64_t seed) {
  Orders orders = driver.orders(Stage::kCensus);
  orders.listed = std::move(listed);
  orders.seed = seed;
  std::vector<uint64_t> counts(kGroups);
  for (const Letter& report : driver.run(orders)) {
    Unpacker in(report.bytes);
    for (uint64_t& count : counts) count += in.number();
  }

  orders.stage = Stage::kSample;
  orders.shares.resize(kGroups);
  orders.shares[kAll] = share_for(even, counts[kAll]);
  orders.shares[kHubs] = share_for(hubs, counts[kHubs]);
  if (!orders.listed.empty()) {
    const Strata strata(orders.listed);
    for (size_t activity = 0; activity < Strata::kActivities; ++activity) {
      const Strata::ByPeriod& wanted = strata.wanted(activity);
      const size_t first = stratum_group(activity, 0);
      const auto there = std::span(counts).subspan(first, Strata::kPeriods);
      // What a period cannot supply comes from the others.
      const double of_any_period = share_for(std::reduce(wanted.begin(), wanted.end()),
                                             std::reduce(there.begin(), there.end()));
      for (size_t period = 0; period < Strata::kPeriods; ++period) {
        orders.shares[first + period] =
            std::max(of_any_period, share_for(wanted[period], there[period]));
      }
    }
  }
  return {read_sampled(driver.run(orders), orders.partitions), counts[kAll]};
}

}  // namespace chainsift::distribute
