#include "distribute/driver.h"

#include <fmt/ranges.h>

#include "base/caller.h"
#include "base/error.h"
#include "base/text.h"
#include "distribute/piece.h"
#include "features/label_spread.h"
#include "ledger/address.h"

namespace chainsift::distribute {
namespace {

std::vector<Letter> in_order(std::vector<Letter> letters) {
  std::ranges::sort(letters, {}, &Letter::from);
  return letters;
}

}  // namespace

void check_families(std::string_view method, std::span<const std::string> families) {
  constexpr std::array<std::string_view, 4> kDistributed = {"behaviour", "neighbourhood", "motifs",
                                                            "nearby-labels"};
  for (const std::string& family : families) {
    if (std::ranges::count(kDistributed, family) > 0) continue;
    fail<UsageError>("the method {} cannot be distributed with the feature family {}. Only {} can",
                     printable(method), family, fmt::join(kDistributed, ", "));
  }
}

Driver::Driver(Cluster& cluster, bool training)
    : cluster_(cluster), orders_{.partitions = cluster.partitions(), .training = training} {
  if (orders_.partitions < 1 || orders_.partitions > kMostPartitions) {
    fail<UsageError>("`partitions` must be from 1 to {}", kMostPartitions);
  }
}

Tally Driver::gather(const Labels& labels, const std::optional<std::string>& asset) {
  Pieces pieces(in_order(cluster_.read(orders(Stage::kRead).step())));
  if (pieces.transfers() == 0) pieces.conclude(0);
  Orders gathering = orders(Stage::kGather);
  gathering.asset = asset;
  for (const Label& label : labels) gathering.labels.push_back({label.address});
  Tally tally(pieces.chain(), labels.size(), run(gathering));
  pieces.conclude(tally.transfers);
  narrate(fmt::format("Read {} among {}.", counted(tally.transfers, "transfer"),
                      counted(tally.accounts, "account")));
  return tally;
}

void Driver::settle(const Basis& basis) {
  if (basis.asset) orders_.asset = basis.asset->id;
  orders_.times = basis.times;
  narrate(fmt::format("Asset: {}.", basis.describe_asset()));
}

Orders Driver::orders(Stage stage, uint32_t round) const {
  Orders orders = orders_;
  orders.stage = stage;
  orders.round = round;
  return orders;
}

std::vector<Letter> Driver::run(const Orders& orders) {
  return in_order(cluster_.run(orders.step()));
}

KnownAccount known_account(GlobalId id, std::string_view address, bool abnormal) {
  return {id, abnormal, static_cast<uint32_t>(KnownLabels::lane_of(address_key(address)))};
}

}  // namespace chainsift::distribute
