#include <absl/hash/hash.h>
#include <tbb/parallel_sort.h>

#include <cmath>

#include "base/parallel.h"
#include "base/runs.h"
#include "ingest/reconcile.h"

namespace chainsift {
namespace {

struct Place {
  uint64_t digest;
  uint64_t row : 48;
  uint64_t harvest : 16;
};

// A row that may be another's repeat.
struct Candidate {
  Candidate(Harvest& home, size_t place)
      : harvest(&home),
        row(place),
        transfer(home.draft.transfer(place)),
        source(&home.source_of(place)) {
    amount = transfer.amount ? transfer.amount->to_double() : -1;
  }

  bool has_hash() const { return transfer.hash != TransactionHash{}; }
  bool indexed() const { return transfer.index != kNoIndex; }
  const Asset& asset() const { return harvest->draft.assets()[transfer.asset]; }

  // Exports round amounts and number rows in ways of their own, so neither is part of this.
  auto identity() const {
    return std::tuple(transfer.hash, harvest->draft.address(transfer.from),
                      harvest->draft.address(transfer.to), std::string_view(asset().id),
                      has_hash() ? 0 : transfer.time, has_hash() ? 0 : transfer.block);
  }

  // Rows of one witness are all different transfers, save those with the same index. Indexes hold
  // across the files of a format; rows without them can be counted only within a table.
  auto witness() const {
    return std::pair(indexed() ? source->format->name : "", indexed() ? 0 : source->table);
  }

  // Between witnesses that hold as many rows, the more exact and complete one is believed.
  auto merit() const {
    return std::tuple(!asset().base_units, !source->format->has(kPage),
                      transfer.amount ? transfer.amount->to_string().size() : 0,
                      transfer.time != kNoTime, indexed(), amount, transfer.time, transfer.kind,
                      transfer.index);
  }

  Harvest* harvest;
  size_t row;
  Transfer transfer;
  const Source* source;
  double amount;
};

using Candidates = std::span<Candidate>;

// The rows are of equal transfers. The witness that holds most of them says how many there were.
void keep_best_witness(Candidates rows) {
  if (rows.size() == 1) return;
  std::ranges::sort(rows, [](const Candidate& a, const Candidate& b) {
    const auto first = std::pair(a.witness(), a.transfer.index);
    const auto second = std::pair(b.witness(), b.transfer.index);
    return first != second ? first < second : a.merit() > b.merit();
  });
  std::vector<Candidate*> best;
  std::vector<Candidate*> distinct;
  const auto same_witness = [](const Candidate& a, const Candidate& b) {
    return a.witness() == b.witness();
  };
  each_run(rows, same_witness, [&](Candidates run) {
    distinct.clear();
    for (Candidate& row : run) {
      if (distinct.empty() || !row.indexed() ||
          row.transfer.index != distinct.back()->transfer.index) {
        distinct.push_back(&row);
      }
    }
    if (distinct.size() > best.size() ||
        (distinct.size() == best.size() && distinct[0]->merit() > best[0]->merit())) {
      best = distinct;
    }
  });
  for (Candidate& row : rows) {
    if (!std::ranges::binary_search(best, &row)) row.harvest->drop(row.row, kRepeat);
  }
}

void learn_decimals(const Candidate& raw, const Candidate& whole) {
  if (raw.amount <= 0 || whole.amount <= 0) return;
  const double power = std::log10(raw.amount / whole.amount);
  if (power < -0.5 || power > UINT8_MAX || std::abs(power - std::round(power)) > 1e-6) return;
  raw.harvest->tokens.push_back({raw.asset().id, whole.asset().symbol, std::lround(power)});
}

// The rows have one identity.
void settle(Candidates rows) {
  const auto raw =
      std::ranges::count_if(rows, [](const Candidate& c) { return c.asset().base_units; });
  const bool mixed_units = raw > 0 && raw < std::ssize(rows);
  if (mixed_units && rows.size() == 2) {
    const bool first_is_raw = rows[0].asset().base_units;
    learn_decimals(rows[first_is_raw ? 0 : 1], rows[first_is_raw ? 1 : 0]);
  }
  const auto is_transaction = [](const Candidate& c) {
    return c.indexed() && c.transfer.kind == TransferKind::kTransaction &&
           c.source->format != &plain_table();
  };
  const bool hashed = rows[0].has_hash();
  if (hashed && (mixed_units || rows[0].amount < 0 || std::ranges::all_of(rows, is_transaction))) {
    // One transaction is one row, whatever place in the block each file gives it.
    for (Candidate& row : rows) {
      if (is_transaction(row)) row.transfer.index = 0;
    }
    return keep_best_witness(rows);
  }
  const auto same_amount = [&](const Candidate& a, const Candidate& b) {
    return hashed ? b.amount - a.amount <= 1e-5 * b.amount : a.amount == b.amount;
  };
  each_run(rows, same_amount, keep_best_witness);
}

}  // namespace

void drop_repeats(std::span<Harvest> harvests, bool also_without_hash) {
  std::set<uint32_t> tables;
  for (const Harvest& harvest : harvests) {
    for (const auto& [row, source] : harvest.runs) {
      if (source->format->role <= Role::kLog) tables.insert(source->table);
    }
  }
  if (tables.size() < 2 && std::ranges::none_of(harvests, &Harvest::has_indexes)) return;

  std::vector<size_t> starts{0};
  for (const Harvest& harvest : harvests) starts.push_back(starts.back() + harvest.draft.size());
  std::vector<Place> places(starts.back());
  parallel_for(harvests.size(), 1, [&](size_t h, size_t) {
    const Draft& draft = harvests[h].draft;
    std::vector<uint64_t> assets;
    for (const Asset& asset : draft.assets()) assets.push_back(absl::HashOf(asset.id));
    for (size_t row = 0; row < draft.size(); ++row) {
      if (draft.dropped(row)) continue;
      const Transfer t = draft.transfer(row);
      const bool hashed = t.hash != TransactionHash{};
      // With neither hash nor time, nothing says that two equal rows are one event.
      if (!hashed && (!also_without_hash || (t.time == kNoTime && t.block == kNoBlock))) continue;
      const uint64_t digest =
          absl::HashOf(t.hash, draft.key(t.from), draft.key(t.to), assets[t.asset],
                       hashed ? 0 : t.time, hashed ? 0 : t.block);
      places[starts[h] + row] = {digest | 1, row, h};
    }
  });
  std::erase_if(places, [](const Place& place) { return place.digest == 0; });
  tbb::parallel_sort(places, [](const Place& a, const Place& b) { return a.digest < b.digest; });

  std::vector<Candidate> rows;
  const auto same_digest = [](const Place& a, const Place& b) { return a.digest == b.digest; };
  each_run(std::span(places), same_digest, [&](std::span<Place> run) {
    if (run.size() == 1) return;
    rows.clear();
    for (const Place& place : run) rows.emplace_back(harvests[place.harvest], size_t{place.row});
    std::ranges::sort(rows, {},
                      [](const Candidate& c) { return std::pair(c.identity(), c.amount); });
    const auto same = [](const Candidate& a, const Candidate& b) {
      return a.identity() == b.identity();
    };
    each_run(std::span(rows), same, settle);
  });
}

}  // namespace chainsift
