#include "ledger/poisoning.h"

#include <array>

#include "base/parallel.h"
#include "base/sort.h"
#include "ledger/likeness.h"
#include "ledger/poisoning_rules.h"

namespace chainsift {
namespace {

constexpr size_t kSlotsAPiece = 4096;

// Finds the few accounts whose poisoning the last segment may have changed.
class Screen {
 public:
  explicit Screen(const LedgerIndex& ledger)
      : ledger_(ledger), last_(ledger.index(ledger.size() - 1)), twinned_(ledger.account_count()) {
    const std::span<const uint64_t> looks = last_.looks;
    for (size_t i = 1; i < looks.size(); ++i) {
      if (looks[i] >> 32 == 0 || looks[i] >> 32 != looks[i - 1] >> 32) continue;
      twinned_[static_cast<AccountId>(looks[i])] = true;
      twinned_[static_cast<AccountId>(looks[i - 1])] = true;
    }
    if (last_.first_account == 0) return;
    std::vector<uint8_t> has_twin(last_.degrees.size());
    parallel_for(has_twin.size(), 256, [&](size_t begin, size_t end) {
      for (size_t slot = begin; slot < end; ++slot) {
        has_twin[slot] = any_twin(last_.account_in(slot), [](AccountId) { return true; });
      }
    });
    for (size_t slot = 0; slot < has_twin.size(); ++slot) {
      twinned_[last_.account_in(slot)] = has_twin[slot] != 0;
    }
  }

  void add_targets(size_t slot, std::vector<AccountId>& targets) const {
    const AccountId account = last_.account_in(slot);
    const bool known = slot < last_.known.size();
    std::vector<uint32_t> looks;
    if (twinned_[account]) looks.push_back(look(account));
    bool suspect = known && doubts_marks(slot);
    for (const Neighbour& neighbour : last_.neighbours_in(slot)) {
      if (!twinned_[neighbour.account]) continue;
      looks.push_back(look(neighbour.account));
      suspect = suspect || (known && any_twin(neighbour.account, [&](AccountId twin) {
                              return ledger_.linked(account, twin);
                            }));
    }
    sort_keys(looks);
    suspect = suspect || std::ranges::adjacent_find(looks) != looks.end();
    // Which of two linked look-alikes is the imitation rests on the histories of both.
    if (known && twinned_[account]) {
      any_twin(account, [&](AccountId twin) {
        if (ledger_.linked(account, twin)) targets.insert(targets.end(), {account, twin});
        return false;
      });
    }
    if (suspect) targets.push_back(account);
  }

 private:
  uint32_t look(AccountId account) const { return look_of(ledger_.address(account)); }

  template <class Test>
  bool any_twin(AccountId account, Test test) const {
    const uint64_t own = look(account);
    for (size_t number = 0; number < ledger_.size() && own != 0; ++number) {
      const Column<uint64_t>& looks = ledger_.index(number).looks;
      for (auto at = std::ranges::lower_bound(looks, own << 32);
           at != looks.end() && *at >> 32 == own; ++at) {
        const auto twin = static_cast<AccountId>(*at);
        if (twin != account && test(twin)) return true;
      }
    }
    return false;
  }

  // The account may have grown too busy for a likeness to tell, or used a token held to be fake.
  bool doubts_marks(size_t slot) const {
    const AccountId account = last_.account_in(slot);
    const std::vector<Poisoning> standing = ledger_.poisonings(account);
    if (standing.empty()) return false;
    const uint64_t transfers = ledger_.degree(account).total();
    if (telling_likeness(transfers) != telling_likeness(transfers - last_.degrees[slot].total())) {
      return true;
    }
    std::vector<AssetId> used;
    for (size_t i = last_.event_starts[slot]; i < last_.event_starts[slot + 1]; ++i) {
      used.push_back(ledger_.segment(ledger_.size() - 1).asset[last_.event_rows[i]]);
    }
    sort_keys(used);
    return std::ranges::any_of(standing, [&](const Poisoning& p) {
      return p.bait == Bait::kFakeToken &&
             std::ranges::binary_search(used, ledger_.segment(p.row.segment).asset[p.row.row]);
    });
  }

  const LedgerIndex& ledger_;
  const SegmentIndex& last_;
  std::vector<bool> twinned_;  // Of the last segment's accounts: some other has the same look.
};

template <class T>
std::vector<T> sorted_union(const std::vector<std::vector<T>>& pieces) {
  std::vector<T> all;
  for (const std::vector<T>& piece : pieces) all.insert(all.end(), piece.begin(), piece.end());
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

}  // namespace

std::string_view bait_name(Bait bait) {
  constexpr std::array kNames = {"zero-value", "dust", "fake-token"};
  return kNames[static_cast<size_t>(bait)];
}

std::vector<Mark> mark_poisoning(const LedgerIndex& ledger) {
  const Screen screen(ledger);
  const size_t slots = ledger.index(ledger.size() - 1).degrees.size();
  std::vector<std::vector<AccountId>> suspects(piece_count(slots, kSlotsAPiece));
  parallel_for(slots, kSlotsAPiece, [&](size_t begin, size_t end) {
    for (size_t s = begin; s < end; ++s) screen.add_targets(s, suspects[begin / kSlotsAPiece]);
  });
  const std::vector<AccountId> targets = sorted_union(suspects);

  std::vector<std::vector<Mark>> marks(targets.size());
  parallel_for(targets.size(), 1, [&](size_t i, size_t) {
    std::vector<Poisoning> before = ledger.poisonings(targets[i]);
    std::erase_if(before, [&](const Poisoning& p) { return p.target != targets[i]; });
    std::vector<Poisoning> changed;
    std::ranges::set_symmetric_difference(before, poisoning_of(ledger, targets[i]),
                                          std::back_inserter(changed));
    for (const Poisoning& p : changed)
      marks[i].insert(marks[i].end(), {{p.target, p}, {p.poisoner, p}});
  });
  return sorted_union(marks);
}

}  // namespace chainsift
