#pragma once

#include <array>

#include "distribute/cluster.h"
#include "distribute/packing.h"
#include "ledger/ledger.h"

namespace chainsift::distribute {

// Round 0 settles the partitions, and each later one reaches a hop further.
constexpr uint32_t kRounds = 5;

enum Kind : uint8_t {
  kReport,     // To the driver.
  kTransfers,  // From the input to the homes of both ends.

  // What a partition keeps for later steps.
  kRows,
  kShortHistories,  // Of the accounts that trails may run through.
  kFewLinks,        // Of the accounts that pass labels on in every round,
  kMoreLinks,       // and of those that do so only in the first ones.
  kUpwardLinks,
  kStatures,
  kScores,

  // What it tells the homes of its accounts' counterparties.
  kRanks,
  kMarks,
  kCards,
  kProfiles,
  kHistories,
  kWedges,
  kTriangles,
  // Of each of these there is a kind for each round.
  kPassed,
  kTrails = kPassed + kRounds,
  kTrailEnds = kTrails + kRounds,
  kKindCount = kTrailEnds + kRounds,
};

// An account anywhere: its home, and its rank among the accounts there.
using GlobalId = uint64_t;

// By account. Look-alike addresses share a home, since judging either takes the histories of both.
std::vector<uint32_t> find_homes(const Ledger& ledger, uint32_t partitions);

// One task's letters, in and out.
class Post {
 public:
  Post(uint32_t partitions, uint64_t sender, std::vector<Letter> inbox = {});

  uint32_t partitions() const { return partitions_; }
  uint32_t here() const { return sender_; }
  GlobalId id(uint32_t home, uint64_t rank) const { return rank * partitions_ + home; }
  uint32_t home(GlobalId id) const { return id % partitions_; }
  uint32_t rank(GlobalId id) const { return id / partitions_; }

  Packer& to(uint32_t kind, uint32_t home) {
    if (outbox_[kind].empty()) outbox_[kind].resize(partitions_ + 1);
    return outbox_[kind][home];
  }
  Packer& keep(uint32_t kind) { return to(kind, here()); }
  Packer& report() { return to(kReport, partitions_); }
  std::vector<Letter> close();

  // Calls visit(sender, Unpacker&) for each letter, also one that this task has just kept.
  template <class Visit>
  void read(uint32_t kind, Visit visit) {
    const auto open = [&](uint64_t sender, std::string_view bytes) {
      if (Unpacker in(bytes); in.more()) visit(sender, in);
    };
    for (const Letter& letter : inbox_[kind]) open(letter.from, letter.bytes);
    if (!outbox_[kind].empty()) open(sender_, keep(kind).bytes());
  }

  // Calls visit(GlobalId, Unpacker&) for each entry of those letters.
  template <class Visit>
  void read_entries(uint32_t kind, Visit visit) {
    read(kind, [&](uint32_t sender, Unpacker& in) {
      for (uint64_t rank = 0; in.more(); ++rank) {
        rank += in.number();
        Unpacker content(in.text());
        visit(id(sender, rank), content);
      }
    });
  }

  // Frees letters that have been read for the last time.
  void discard(uint32_t kind) { inbox_[kind].clear(); }

 private:
  uint32_t partitions_;
  uint64_t sender_;
  std::array<std::vector<Letter>, kKindCount> inbox_;
  std::array<std::vector<Packer>, kKindCount> outbox_;  // By home, and then for the driver.
};

}  // namespace chainsift::distribute
