#include "ledger/poisoning_rules.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "base/sort.h"
#include "ledger/likeness.h"

namespace chainsift {
namespace {

// So much received is dust in any case, in whole coins and in whole tokens.
constexpr double kCoinDust = 0.001;
constexpr double kTokenDust = 0.1;
// So is this share of the most that the imitated account has moved before.
constexpr double kDustShare = 0.01;
// Each address is compared with this many that share its look, which bounds the cost of a crowd.
constexpr size_t kMostCompared = 16;

// A transfer as the target sees it.
struct Dealing {
  LedgerRow row;
  AccountId other;
  bool sent;
  AssetId asset;
  double amount;
  Time time;

  bool is_trifle() const { return chainsift::is_trifle(amount, asset, sent); }
};

// One of several accounts with the same look.
struct Member {
  AccountId account;
  std::vector<Dealing> dealings;  // In time order. For the target, those with all but its likes.
  std::optional<Time> first_real;
  // For each asset, the times at which the largest amount so far rose.
  absl::flat_hash_map<AssetId, std::vector<std::pair<Time, double>>> records;

  double largest_until(AssetId asset, Time time) const {
    const auto found = records.find(asset);
    if (found == records.end()) return 0;
    const auto after = std::ranges::upper_bound(found->second, std::pair(time, HUGE_VAL));
    return after == found->second.begin() ? 0 : std::prev(after)->second;
  }
};

using Group = std::vector<Member>;

class Judge {
 public:
  Judge(const LedgerIndex& ledger, AccountId target)
      : ledger_(ledger),
        target_(target),
        telling_(telling_likeness(ledger.degree(target).total())) {}

  std::vector<Poisoning> run() {
    find_groups();
    if (groups_.empty()) return {};
    read_history();
    for (const Group& group : groups_) trust_first_dealings(group);
    for (Group& group : groups_) judge(group);
    std::ranges::sort(found_);
    return std::move(found_);
  }

 private:
  int alike(AccountId first, AccountId second) const {
    const int bits = likeness(ledger_.address(first), ledger_.address(second));
    return bits >= telling_ ? bits : 0;
  }

  void find_groups() {
    std::vector<uint64_t> looks;
    const auto add = [&](AccountId account) {
      const uint64_t look = look_of(ledger_.address(account));
      if (look != 0) looks.push_back(look << 32 | account);
    };
    add(target_);
    const std::vector<Neighbour> neighbours = ledger_.neighbours(target_);
    for (size_t i = 0; i < neighbours.size(); ++i) {
      if (i + 16 < neighbours.size()) {
        const std::string_view ahead = ledger_.address(neighbours[i + 16].account);
        __builtin_prefetch(ahead.data());
        __builtin_prefetch(ahead.data() + ahead.size());
      }
      add(neighbours[i].account);
    }
    sort_keys(looks);
    for (size_t first = 0, end = 0; first < looks.size(); first = end) {
      while (end < looks.size() && looks[end] >> 32 == looks[first] >> 32) ++end;
      bool telling = end - first > kMostCompared;
      for (size_t i = first; i < end && !telling; ++i) {
        for (size_t j = first; j < i && !telling; ++j) telling = alike(looks[i], looks[j]) > 0;
      }
      if (!telling) continue;
      Group& group = groups_.emplace_back();
      for (size_t i = first; i < end; ++i) group.push_back({static_cast<AccountId>(looks[i])});
    }
  }

  void read_history() {
    absl::flat_hash_map<AccountId, std::pair<Group*, Member*>> members;
    for (Group& group : groups_) {
      for (Member& member : group) members[member.account] = {&group, &member};
    }
    const auto self = members.find(target_);
    for (const LedgerRow row : ledger_.rows(target_)) {
      const Segment& segment = ledger_.segment(row.segment);
      const bool sent = segment.from[row.row] == target_;
      const Dealing dealing{row,
                            sent ? segment.to[row.row] : segment.from[row.row],
                            sent,
                            segment.asset[row.row],
                            segment.amount[row.row],
                            segment.time[row.row]};
      if (dealing.other == target_) continue;
      const auto found = members.find(dealing.other);
      if (found != members.end()) {
        found->second.second->dealings.push_back(dealing);
      } else if (!dealing.is_trifle()) {
        real_assets_.insert(dealing.asset);
      }
      if (self != members.end() &&
          (found == members.end() || found->second.first != self->second.first)) {
        self->second.second->dealings.push_back(dealing);
      }
    }
  }

  // An imitation comes after its model, so what was first moved with any of a group is real.
  void trust_first_dealings(const Group& group) {
    if (std::ranges::count(group, target_, &Member::account) > 0) return;
    const auto first_time = [](const Member& member) -> uint64_t {
      const auto found = std::ranges::find_if_not(member.dealings, &Dealing::is_trifle);
      return found == member.dealings.end() ? UINT64_MAX : found->time;
    };
    const uint64_t earliest = first_time(*std::ranges::min_element(group, {}, first_time));
    for (const Member& member : group) {
      if (first_time(member) != earliest) continue;
      for (const Dealing& dealing : member.dealings) {
        if (!dealing.is_trifle()) real_assets_.insert(dealing.asset);
      }
    }
  }

  // What the dealing would be if its other end imitates `model`, or whoever it imitates.
  std::optional<Bait> bait_in(const Dealing& dealing, const Member* model = nullptr) const {
    if (dealing.amount == 0) return Bait::kZeroValue;
    if (!real_assets_.contains(dealing.asset)) return Bait::kFakeToken;
    if (dealing.is_trifle()) return Bait::kDust;
    if (model == nullptr || dealing.sent) return std::nullopt;
    const double usual = model->largest_until(dealing.asset, dealing.time);
    return dealing.amount <= kDustShare * usual ? std::optional(Bait::kDust) : std::nullopt;
  }

  bool imitates(const Member& member, const Member& model) const {
    // Each of two look-alikes that deal with each other could pass for the other's imitation.
    if (model.account == target_) {
      const auto standing = [&](AccountId account) {
        return std::pair(ledger_.first_time(account), ~ledger_.degree(account).total());
      };
      if (standing(target_) >= standing(member.account)) return false;
    }
    const auto is_bait = [&](const Dealing& d) { return bait_in(d, &model).has_value(); };
    const auto bait = std::ranges::find_if(member.dealings, is_bait);
    const auto real = std::ranges::find_if_not(member.dealings, is_bait);
    if (bait == member.dealings.end()) return false;
    // A fooled victim pays after the bait, and after dealing with the model.
    return real == member.dealings.end() ||
           (real->time >= bait->time && real->time > *model.first_real);
  }

  void judge(Group& group) {
    for (Member& member : group) {
      for (const Dealing& dealing : member.dealings) {
        if (bait_in(dealing)) continue;
        if (!member.first_real) member.first_real = dealing.time;
        if (dealing.amount > member.largest_until(dealing.asset, kNoTime)) {
          member.records[dealing.asset].emplace_back(dealing.time, dealing.amount);
        }
      }
    }
    // Where times do not say who came first, amounts do.
    const auto largest = [](const Member& member) {
      double most = 0;
      for (const auto& [asset, rises] : member.records) most = std::max(most, rises.back().second);
      return most;
    };
    std::ranges::sort(group, {}, [&](const Member& member) {
      return std::tuple(!member.first_real, member.account != target_, member.first_real,
                        -largest(member), ledger_.key(member.account));
    });
    std::vector<const Member*> models;
    for (const Member& member : group) {
      const Member* best = nullptr;
      int best_likeness = 0;
      for (const Member* model : models) {
        const int bits = member.account == target_ ? 0 : alike(member.account, model->account);
        if (bits <= best_likeness || !imitates(member, *model)) continue;
        best = model;
        best_likeness = bits;
      }
      if (best == nullptr) {
        if (member.first_real && models.size() < kMostCompared) models.push_back(&member);
        continue;
      }
      for (const Dealing& dealing : member.dealings) {
        if (const auto bait = bait_in(dealing, best)) {
          found_.push_back({dealing.row, target_, member.account, best->account, *bait});
        }
      }
    }
  }

  const LedgerIndex& ledger_;
  AccountId target_;
  int telling_;
  std::vector<Group> groups_;
  absl::flat_hash_set<AssetId> real_assets_{kNativeAsset};
  std::vector<Poisoning> found_;
};

}  // namespace

bool is_trifle(double amount, AssetId asset, bool sent) {
  return amount == 0 || (!sent && amount <= (asset == kNativeAsset ? kCoinDust : kTokenDust));
}

std::vector<Poisoning> poisoning_of(const LedgerIndex& ledger, AccountId target) {
  return Judge(ledger, target).run();
}

}  // namespace chainsift
