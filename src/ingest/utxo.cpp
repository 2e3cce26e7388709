// A Bitcoin-like transaction has inputs and outputs, but no pairs. The rule that makes them:
//  1. An output to an address among the inputs is change, up to what that address put in.
//  2. Each paying address owes a share of the other outputs, in proportion to what it has left.
//  3. The payers, in the order of their inputs, fill the outputs in theirs.
// So n inputs and m outputs give fewer than n + m transfers, which add up exactly to the payments.

#include <absl/container/flat_hash_map.h>
#include <tbb/parallel_sort.h>

#include "base/runs.h"
#include "ingest/reconcile.h"
#include "ledger/address.h"

namespace chainsift {
namespace {

struct NamedLeg {
  const Leg* leg;
  std::string_view address;  // Empty when it has none.

  uint64_t digest;  // Of its hash, so that sorting seldom has to fetch the leg.

  auto place() const { return std::tie(leg->hash, leg->is_output, leg->index); }
};

struct Share {
  std::string_view address;
  __uint128_t units;
};

class Pairer {
 public:
  explicit Pairer(Harvest& harvest) : harvest_(harvest) {}

  void pair(std::span<NamedLeg> legs) {
    watch_for_subject(legs);
    payers_.clear();
    payees_.clear();
    places_.clear();
    transfer_ = {.hash = legs[0].leg->hash, .index = 0};
    bool coinbase = false;
    bool inputs_known = true;
    bool funded = false;
    for (const NamedLeg& named : legs) {
      coinbase |= named.leg->coinbase;
      transfer_.time = std::min(transfer_.time, named.leg->time);
      transfer_.block = std::min(transfer_.block, named.leg->block);
    }
    const auto same_place = [](const NamedLeg& a, const NamedLeg& b) {
      return a.place() == b.place();
    };
    each_run(legs, same_place, [&](std::span<NamedLeg> copies) {
      const auto& [leg, address, digest] = copies.back();
      if (leg->is_output) {
        harvest_.skipped[kRepeat] += copies.size() - 1;
        add_output(address, leg->units, coinbase || (inputs_known && funded));
      } else if (!coinbase) {
        inputs_known &= !address.empty() || leg->units > 0;
        funded |= leg->units > 0;
        add_input(address.empty() ? kUnnamed : address, leg->units);
      }
    });
    if (coinbase) payers_.assign(1, {kMint, 1});
    if (!payees_.empty()) fill_outputs();
  }

 private:
  static void watch_for_subject(std::span<NamedLeg> legs) {
    std::vector<Source*> sources;
    for (const NamedLeg& named : legs) {
      Source* source = named.leg->source;
      const bool open = !source->in_every_row || !source->in_every_row->empty();
      if (source->format->has(kOfAccount) && source->rows > 1 && open) sources.push_back(source);
    }
    if (sources.empty()) return;
    std::set<std::string> addresses;
    for (const NamedLeg& named : legs) addresses.emplace(named.address);
    addresses.erase("");
    const std::vector<std::string> sorted(addresses.begin(), addresses.end());
    for (Source* source : std::set(sources.begin(), sources.end())) source->narrow(sorted);
  }

  void add_input(std::string_view address, uint64_t units) {
    const auto [at, added] = places_.try_emplace(address, payers_.size());
    if (added) payers_.push_back({address, 0});
    payers_[at->second].units += units;
  }

  void add_output(std::string_view address, uint64_t units, bool inputs_known) {
    if (address.empty() || !inputs_known) {
      ++harvest_.skipped[address.empty() ? kNoReceiver : kUnnamedInputs];
      return;
    }
    if (const auto found = places_.find(address); found != places_.end()) {
      __uint128_t& put_in = payers_[found->second].units;
      const auto change = static_cast<uint64_t>(std::min<__uint128_t>(units, put_in));
      put_in -= change;
      units -= change;
      if (units == 0) {
        ++harvest_.skipped[kChange];
        return;
      }
    }
    payees_.push_back({address, units});
  }

  void fill_outputs() {
    __uint128_t left = 0;
    __uint128_t owed = 0;
    for (const Share& payer : payers_) left += payer.units;
    for (const Share& payee : payees_) owed += payee.units;
    for (Share& payer : payers_) {
      const __uint128_t share = payer.units == left ? owed : owed * payer.units / left;
      left -= payer.units;
      owed -= share;
      payer.units = share;
    }
    harvest_.extra_rows -= std::ssize(payees_);
    size_t next = 0;
    for (Share& payee : payees_) {
      do {
        while (payers_[next].units == 0 && next + 1 < payers_.size()) ++next;
        Share& payer = payers_[next];
        const auto units = static_cast<uint64_t>(
            next + 1 == payers_.size() ? payee.units : std::min(payer.units, payee.units));
        payer.units -= units;
        payee.units -= units;
        transfer_.from = harvest_.draft.account(payer.address);
        transfer_.to = harvest_.draft.account(payee.address);
        transfer_.amount = Amount(units, -8);
        harvest_.draft.add(transfer_);
        ++transfer_.index;
        ++harvest_.extra_rows;
      } while (payee.units > 0);
    }
  }

  Harvest& harvest_;
  Transfer transfer_;
  std::vector<Share> payers_;
  std::vector<Share> payees_;
  absl::flat_hash_map<std::string_view, size_t> places_;  // In payers_.
};

}  // namespace

Harvest pair_legs(std::span<Harvest> harvests) {
  std::vector<NamedLeg> legs;
  for (const Harvest& harvest : harvests) {
    for (const Leg& leg : harvest.legs) {
      legs.push_back(
          {&leg, leg.account == Leg::kNoAccount ? "" : harvest.draft.address(leg.account),
           address_key({reinterpret_cast<const char*>(leg.hash.data()), leg.hash.size()})});
    }
  }
  // Of a leg's copies, the one that says most comes last.
  tbb::parallel_sort(legs, [](const NamedLeg& a, const NamedLeg& b) {
    if (a.digest != b.digest) return a.digest < b.digest;
    const auto order = a.place() <=> b.place();
    return order != 0 ? order < 0
                      : std::pair(a.address, a.leg->units) < std::pair(b.address, b.leg->units);
  });
  Harvest paired;
  Pairer pairer(paired);
  each_run(
      std::span(legs),
      [](const NamedLeg& a, const NamedLeg& b) { return a.leg->hash == b.leg->hash; },
      [&](std::span<NamedLeg> transaction) { pairer.pair(transaction); });
  return paired;
}

}  // namespace chainsift
