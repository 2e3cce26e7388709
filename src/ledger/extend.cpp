#include "ledger/extend.h"

#include <absl/container/flat_hash_map.h>

#include "base/error.h"
#include "base/parallel.h"
#include "base/runs.h"
#include "base/sort.h"
#include "ledger/address_kind.h"
#include "ledger/chain.h"
#include "ledger/ledger_index.h"
#include "ledger/rewrite.h"
#include "ledger/subjects.h"

namespace chainsift {
namespace {

constexpr AccountId kUnknown = UINT32_MAX;
// Exports may disagree on the time of one transaction by a time zone.
constexpr Time kClockDoubt = 24 * 60 * 60;
// And they round its amount.
constexpr double kRounding = 1e-5;

// A new transfer, or a held one that it may repeat.
struct Candidate {
  uint32_t other;  // The counterparty and the direction.
  uint32_t asset;  // The same in base units and in whole tokens.
  uint64_t when;   // Time and block, where there is no hash.
  const TransactionHash* hash;
  double amount;  // -1 for none.
  uint32_t row;
  bool is_new;
  bool base_units;
  bool whole_transaction;

  auto identity() const { return std::tie(other, when, asset, *hash); }
};

constexpr TransactionHash kNoHash{};

const TransactionHash* hash_of(const Segment& segment, size_t row) {
  return segment.hash.empty() || segment.hash[row] == kNoHash ? &kNoHash : &segment.hash[row];
}

void prefetch(const Segment& segment, size_t row) {
  for (const void* cell :
       std::initializer_list<const void*>{&segment.from[row], &segment.to[row], &segment.asset[row],
                                          &segment.time[row], &segment.amount[row]}) {
    __builtin_prefetch(cell);
  }
}

// Finds the rows of a segment that the ledger holds. Each is looked for in the history of its
// quieter end, around its time.
class Matcher {
 public:
  Matcher(const Ledger& ledger, const Ledger& more, bool keep_unhashed)
      : ledger_(ledger),
        index_(ledger.segments()),
        more_(more),
        rows_(more.segments().front()),
        keep_unhashed_(keep_unhashed),
        accounts_(more.account_count(), kUnknown),
        held_(rows_.size()) {
    absl::flat_hash_map<std::string_view, uint32_t> numbers;
    for (const bool is_new : {false, true}) {
      for (const Asset& asset : (is_new ? more : ledger).assets()) {
        assets_[is_new].push_back(numbers.try_emplace(asset.id, numbers.size()).first->second);
      }
    }
  }

  std::vector<uint8_t> run() && {
    const std::vector<uint64_t> probes = sorted_probes();
    const auto starts_run = [&](size_t i) {
      return i == 0 || i == probes.size() || probes[i] >> 32 != probes[i - 1] >> 32;
    };
    parallel_for(probes.size(), 1024, [&](size_t begin, size_t end) {
      for (const uint32_t row : std::span(probes).subspan(begin, end - begin)) prefetch(rows_, row);
      std::vector<Candidate> candidates;
      for (size_t first = begin; first < end; ++first) {
        if (!starts_run(first)) continue;
        size_t last = first + 1;
        while (!starts_run(last)) ++last;
        gather(std::span(probes).subspan(first, last - first), candidates);
        mark_held(candidates);
      }
    });
    return std::move(held_);
  }

 private:
  // For each row whose two ends the ledger knows: the quieter one, and then the row.
  std::vector<uint64_t> sorted_probes() {
    std::vector<uint64_t> degrees(accounts_.size());
    parallel_for(accounts_.size(), 1024, [&](size_t begin, size_t end) {
      for (size_t a = begin; a < end; ++a) {
        if (const auto known = ledger_.find(more_.address(a))) {
          accounts_[a] = *known;
          degrees[a] = index_.degree(*known).total();
        }
      }
    });
    std::vector<uint64_t> probes;
    for (size_t row = 0; row < rows_.size(); ++row) {
      const auto [first, second] = std::minmax(rows_.from[row], rows_.to[row]);
      if (degrees[first] == 0 || degrees[second] == 0) continue;
      if (keep_unhashed_ && hash_of(rows_, row) == &kNoHash) continue;
      const uint64_t quieter = accounts_[degrees[first] <= degrees[second] ? first : second];
      probes.push_back(quieter << 32 | row);
    }
    sort_keys(probes);
    return probes;
  }

  Candidate candidate(const Segment& segment, uint32_t row, uint32_t other, bool is_new) const {
    const TransactionHash* hash = hash_of(segment, row);
    const Block block = segment.block.empty() ? kNoBlock : segment.block[row];
    const AssetId asset = segment.asset[row];
    return {other,
            assets_[is_new][asset],
            hash == &kNoHash ? uint64_t{segment.time[row]} << 32 | block : 0,
            hash,
            std::isnan(segment.amount[row]) ? -1 : segment.amount[row],
            row,
            is_new,
            (is_new ? more_ : ledger_).assets()[asset].base_units,
            !segment.index.empty() && segment.index[row] != kNoIndex &&
                (segment.kind.empty() || segment.kind[row] == TransferKind::kTransaction)};
  }

  void gather(std::span<const uint64_t> probes, std::vector<Candidate>& candidates) const {
    const AccountId account = probes.front() >> 32;
    candidates.clear();
    std::vector<uint32_t> others;
    Time first = kNoTime;
    Time last = 0;
    for (const uint32_t row : probes) {
      const bool sent = accounts_[rows_.from[row]] == account;
      others.push_back(accounts_[sent ? rows_.to[row] : rows_.from[row]] << 1 | sent);
      candidates.push_back(candidate(rows_, row, others.back(), true));
      const Time time = rows_.time[row];
      const Time doubt = candidates.back().hash == &kNoHash ? 0
                         : time == kNoTime                  ? kNoTime
                                                            : kClockDoubt;
      first = std::min(first, time - std::min(time, doubt));
      last = std::max(last, time + std::min(kNoTime - time, doubt));
    }
    sort_keys(others);
    index_.each_slot(account, [&](uint32_t number, const SegmentIndex& index, size_t slot) {
      const auto history =
          index.events.subspan(index.event_starts[slot], index.degrees[slot].total());
      const auto add = [&](Time from, Time to) {
        for (auto at = std::ranges::lower_bound(history, from, {}, &Event::time);
             at != history.end() && at->time <= to; ++at) {
          const uint32_t other = uint32_t{at->other} << 1 | at->sent;
          if (!std::ranges::binary_search(others, other)) continue;
          const uint32_t row = index.event_rows[&*at - index.events.data()];
          candidates.push_back(candidate(index_.segment(number), row, other, false));
        }
      };
      add(first, last);
      if (last != kNoTime) add(kNoTime, kNoTime);
    });
  }

  void mark_held(std::span<Candidate> candidates) {
    std::ranges::sort(candidates, [](const Candidate& a, const Candidate& b) {
      const auto order = a.identity() <=> b.identity();
      return order != 0 ? order < 0 : a.amount < b.amount;
    });
    const auto same = [](const Candidate& a, const Candidate& b) {
      return a.identity() == b.identity();
    };
    each_run(candidates, same, [&](std::span<Candidate> alike) {
      const bool hashed = alike.front().hash != &kNoHash;
      const auto other_units = [&](const Candidate& c) {
        return c.base_units != alike.front().base_units;
      };
      const bool any_amount =
          hashed && (alike.front().amount < 0 || std::ranges::any_of(alike, other_units) ||
                     std::ranges::all_of(alike, &Candidate::whole_transaction));
      const auto same_amount = [&](const Candidate& a, const Candidate& b) {
        return any_amount || b.amount - a.amount <= (hashed ? kRounding * b.amount : 0);
      };
      // Of equal transfers, there were as many as the side with more of them says.
      each_run(alike, same_amount, [&](std::span<Candidate> equal) {
        auto held = std::ranges::count(equal, false, &Candidate::is_new);
        for (const Candidate& one : equal) {
          if (one.is_new && held-- > 0) held_[one.row] = 1;
        }
      });
    });
  }

  const Ledger& ledger_;
  const LedgerIndex index_;
  const Ledger& more_;
  const Segment& rows_;
  bool keep_unhashed_;
  std::vector<AccountId> accounts_;              // The ledger's numbers, by those of `more`.
  std::array<std::vector<uint32_t>, 2> assets_;  // Of the ledger, and of `more`.
  std::vector<uint8_t> held_;
};

// The subjects of `more`, with what the ledger knew of them.
std::vector<Subject> joined_subjects(const Ledger& ledger, const Ledger& more) {
  std::vector<Subject> subjects;
  for (const AccountId theirs : more.subjects()) {
    Subject& subject = subjects.emplace_back(*more.subject(theirs));
    subject.account = *ledger.find(more.address(theirs));
    if (const Subject* before = ledger.subject(subject.account)) subject = joined(*before, subject);
  }
  find_missing_funds(ledger, subjects);
  std::erase_if(subjects, [&](const Subject& subject) {
    const Subject* before = ledger.subject(subject.account);
    return before != nullptr && before->covered == subject.covered && before->gap == subject.gap;
  });
  for (const Subject& theirs : more.segments().front().subjects) {
    if (theirs.gap != Gap::kMetLate) continue;
    const AccountId account = *ledger.find(more.address(theirs.account));
    if (ledger.subject(account) == nullptr && ledger.history(account) != History::kPartial) {
      subjects.push_back({.account = account, .gap = Gap::kMetLate});
    }
  }
  return subjects;
}

void check_addresses_fit(const Ledger& named, const Ledger& other) {
  const Chain* chain = find_chain(named.chain());
  if (chain != nullptr && chain->family != ChainFamily::kEvm && other.chain().empty() &&
      has_evm_addresses(other)) {
    fail("a ledger holds one chain, and cannot join {} to an EVM chain's addresses", chain->name);
  }
}

}  // namespace

size_t extend(Ledger& ledger, Ledger more, bool keep_unhashed) {
  check_addresses_fit(ledger, more);
  check_addresses_fit(more, ledger);
  ledger.set_chain(more.chain());
  if (more.transfer_count() == 0) return 0;
  if (ledger.transfer_count() == 0) {
    more.set_chain(ledger.chain());
    ledger = std::move(more);
    return 0;
  }
  more.merge_from(0);
  const std::vector<uint8_t> held = Matcher(ledger, more, keep_unhashed).run();
  ledger.append(redraft(more, 0, [&](const Segment&, size_t row) { return held[row] == 0; }));
  ledger.set_subjects(joined_subjects(ledger, more));
  if (const Segment& added = ledger.segments().back(); added.size() + added.subjects.size() == 0) {
    ledger.take_back();
  }
  return std::ranges::count(held, 1);
}

}  // namespace chainsift
