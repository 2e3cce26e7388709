#include "distribute/tally.h"

#include <absl/strings/match.h>

#include "base/error.h"
#include "base/text.h"
#include "distribute/dealing.h"
#include "ledger/address.h"

namespace chainsift::distribute {
namespace {

constexpr Time kDay = 86400;

bool may_be_meant(const Asset& asset, const std::optional<std::string>& asked) {
  return asked &&
         (asset.id == canonical_address(*asked) || absl::EqualsIgnoreCase(asset.id, *asked) ||
          absl::EqualsIgnoreCase(asset.symbol, *asked));
}

}  // namespace

void report_tally(Post& post, const Orders& orders, const Ledger& ledger,
                  std::span<const AccountId> own) {
  Packer& out = post.report();
  std::vector<bool> is_own(ledger.account_count()), labelled(ledger.account_count());
  for (const AccountId account : own) is_own[account] = true;
  std::vector<std::array<uint64_t, 2>> found;
  for (size_t i = 0; i < orders.labels.size(); ++i) {
    const std::optional<AccountId> account = ledger.find(orders.labels[i].address);
    if (!account) continue;
    labelled[*account] = orders.training;
    const size_t rank = std::ranges::lower_bound(own, *account) - own.begin();
    if (is_own[*account]) found.push_back({i, post.id(post.here(), rank)});
  }
  out.array(found);

  struct Counts {
    uint64_t rows, amounts, moved;
  };
  std::vector<Counts> counts(ledger.assets().size());
  bool times = false, exact_times = false;
  uint64_t transfers = 0;
  const Segment& segment = ledger.segments().front();
  for (size_t row = 0; row < segment.size(); ++row) {
    if (!is_own[segment.from[row]]) continue;
    ++transfers;
    Counts& count = counts[segment.asset[row]];
    ++count.rows;
    count.amounts += !std::isnan(segment.amount[row]);
    count.moved +=
        segment.amount[row] > 0 && (labelled[segment.from[row]] || labelled[segment.to[row]]);
    times |= segment.time[row] != kNoTime;
    exact_times |= segment.time[row] % kDay != 0;
  }
  out.number(transfers);
  out.number(own.size());
  out.number(std::ranges::count_if(
      own, [&](AccountId account) { return is_evm_address(ledger.address(account)); }));
  out.number(times);
  out.number(exact_times);
  size_t in_use = 0, with_amounts = 0;
  for (AssetId id = 0; id < counts.size(); ++id) {
    const Counts& count = counts[id];
    if (count.rows == 0) continue;
    ++in_use;
    with_amounts += count.amounts > 0;
    const bool among_first = in_use <= 2 || (count.amounts > 0 && with_amounts <= 2);
    if (!among_first && count.moved == 0 && !may_be_meant(ledger.assets()[id], orders.asset))
      continue;
    out.asset(ledger.assets()[id]);
    out.number(count.amounts);
    out.number(count.moved);
  }
}

Tally::Tally(std::string_view chain_name, size_t labels, std::span<const Letter> reports)
    : chain(chain_name), found(labels) {
  for (const Letter& report : reports) {
    Unpacker in(report.bytes);
    for (const auto& [label, id] : in.array<std::array<uint64_t, 2>>()) found.at(label) = id;
    for (uint64_t* count : {&transfers, &accounts, &evm_accounts}) *count += in.number();
    for (bool* flag : {&times, &exact_times}) *flag |= in.number() != 0;
    while (in.more()) {
      const Asset asset = in.asset();
      Use& use = assets.try_emplace(asset.id, Use{asset}).first->second;
      if (use.asset.base_units != asset.base_units) refuse_mixed_units(asset);
      use.asset.offer_symbol(asset.symbol);
      use.has_amounts |= in.number() != 0;
      use.moved += in.number();
    }
  }
}

Ledger Tally::specimen(std::span<const std::string> addresses) const {
  std::vector<Draft> drafts(1);
  Draft& draft = drafts.front();
  const auto add = [&](std::string_view address, const Use& use) {
    const AccountId account = draft.account(address);
    draft.add({.from = account,
               .to = account,
               .asset = draft.asset(use.asset),
               .amount = use.has_amounts ? std::optional(Amount(1)) : std::nullopt,
               .time = times ? kDay + Time{exact_times} : kNoTime});
  };
  for (const auto& [id, use] : assets) add(addresses.empty() ? kUnnamed : addresses.front(), use);
  for (const std::string& address : addresses) add(address, assets.begin()->second);
  Ledger ledger;
  ledger.set_chain(chain);
  ledger.append(std::move(drafts));
  return ledger;
}

std::string Tally::most_moved_asset() const {
  std::vector<const Use*> uses;
  for (const auto& [id, use] : assets) {
    if (use.has_amounts) uses.push_back(&use);
  }
  std::ranges::stable_sort(uses, std::greater(), &Use::moved);
  if (uses.size() > 1 && uses[0]->moved == uses[1]->moved) {
    fail("the labelled accounts move {} and {} equally often. Choose with `asset`",
         printable(uses[0]->asset.id), printable(uses[1]->asset.id));
  }
  return uses.empty() ? "" : uses[0]->asset.id;
}

}  // namespace chainsift::distribute
