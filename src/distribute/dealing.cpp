#include "distribute/dealing.h"

#include <absl/container/flat_hash_set.h>

#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "distribute/piece.h"
#include "ingest/reconcile.h"
#include "ledger/address.h"

namespace chainsift::distribute {
namespace {

enum Content : uint8_t {
  kNarrow = 1,
  kWide = 2,
  kTimed = 4,
  kOfToken = 8,
  kIdentity = 16,
  kFailedRow = 32
};

// Stands for a hash between two accounts, so that both homes come to the same verdict on it.
uint64_t digest_of(const Ledger& ledger, const Transfer& t) {
  return address_key({reinterpret_cast<const char*>(t.hash.data()), t.hash.size()}) +
         mix(mix(ledger.key(t.from)) + ledger.key(t.to));
}

// Within one letter, a thing is spelt out when first named, and has a number from then on.
class Glossary {
 public:
  explicit Glossary(size_t things) : numbers_(things) {}

  template <class Spell>
  void name(uint32_t thing, Packer& out, Spell spell) {
    out.number(numbers_[thing]);
    if (numbers_[thing] != 0) return;
    named_.push_back(thing);
    numbers_[thing] = named_.size();
    spell();
  }
  void forget() {
    for (const uint32_t thing : named_) numbers_[thing] = 0;
    named_.clear();
  }

 private:
  std::vector<uint32_t> numbers_, named_;
};

template <class Learn>
uint32_t read_name(Unpacker& in, std::vector<uint32_t>& glossary, Learn learn) {
  const uint64_t number = in.number();
  return number == 0 ? glossary.emplace_back(learn()) : glossary.at(number - 1);
}

class Dealer {
 public:
  // `marks` are for each row that has a hash.
  Dealer(const Ledger& ledger, uint8_t marks)
      : ledger_(ledger),
        marks_(marks),
        accounts_(ledger.account_count()),
        assets_(ledger.assets().size()) {}

  template <class Wanted>
  void deal(std::string_view format, Post& post, Wanted wanted) {
    if (ledger_.transfer_count() == 0) return;
    const Segment& segment = ledger_.segments().front();
    const std::vector<uint32_t> homes = find_homes(ledger_, post.partitions());
    std::vector<std::vector<uint32_t>> rows(post.partitions());
    for (uint32_t row = 0; row < segment.size(); ++row) {
      if (!wanted(row)) continue;
      const uint32_t from = homes[segment.from[row]], to = homes[segment.to[row]];
      rows[from].push_back(row);
      if (to != from) rows[to].push_back(row);
    }
    for (uint32_t home = 0; home < rows.size(); ++home) {
      if (rows[home].empty()) continue;
      Packer& out = post.to(kTransfers, home);
      out.text(format);
      out.number(rows[home].size());
      for (const uint32_t row : rows[home]) write(segment.transfer(row), out);
      accounts_.forget();
      assets_.forget();
    }
  }

 private:
  void write(const Transfer& t, Packer& out) {
    wide_.clear();
    const uint64_t word = Amount::pack(t.amount, wide_);
    const uint8_t marks = t.hash != TransactionHash{} ? marks_ : 0;
    const Content size = wide_.empty() ? kNarrow : kWide;
    out.number((t.amount ? size : 0) | (t.time != kNoTime ? kTimed : 0) |
               (t.asset != kNativeAsset ? kOfToken : 0) | marks);
    for (const AccountId account : {t.from, t.to}) {
      accounts_.name(account, out, [&] { out.address(ledger_.address(account)); });
    }
    if (t.amount) size == kNarrow ? out.value(word) : out.value(*t.amount);
    if (t.time != kNoTime) out.value(t.time);
    if (t.asset != kNativeAsset)
      assets_.name(t.asset, out, [&] { out.asset(ledger_.assets()[t.asset]); });
    if ((marks & kIdentity) == 0) return;
    out.value(digest_of(ledger_, t));
    out.number(t.index + 1U);
    out.value(t.kind);
  }

  const Ledger& ledger_;
  uint8_t marks_;
  Glossary accounts_, assets_;
  std::vector<Amount> wide_;
};

void read_transfers(Unpacker& in, Harvest& harvest) {
  Draft& draft = harvest.draft;
  std::vector<uint32_t> accounts, assets;
  const auto account = [&] {
    return read_name(in, accounts, [&] { return draft.account(in.address()); });
  };
  for (uint64_t left = in.number(); left > 0; --left) {
    const uint64_t content = in.number();
    Transfer t{.from = account(), .to = account()};
    if ((content & kNarrow) != 0) t.amount = Amount::unpack(in.value<uint64_t>(), {});
    if ((content & kWide) != 0) t.amount = in.value<Amount>();
    if ((content & kTimed) != 0) t.time = in.value<Time>();
    if ((content & kOfToken) != 0)
      t.asset = read_name(in, assets, [&] { return draft.asset(in.asset()); });
    if ((content & kIdentity) != 0) {
      const auto digest = in.value<uint64_t>();
      t.hash.back() = 1;
      std::memcpy(t.hash.data(), &digest, sizeof digest);
      t.index = static_cast<uint32_t>(in.number()) - 1;
      t.kind = in.value<TransferKind>();
      harvest.has_indexes |= t.index != kNoIndex;
    }
    if ((content & kFailedRow) != 0) harvest.failures.push_back({t.hash});
    draft.add(t);
  }
}

void deal_failures(const Ledger& kept, const Ledger& all, std::string_view format, Post& post) {
  absl::flat_hash_set<uint64_t> succeeded;
  for (const Segment& segment : kept.segments()) {
    for (size_t row = 0; row < segment.size(); ++row)
      succeeded.insert(digest_of(kept, segment.transfer(row)));
  }
  Dealer(all, kIdentity | kFailedRow).deal(format, post, [&](uint32_t row) {
    const Transfer t = all.segments().front().transfer(row);
    return t.hash != TransactionHash{} && !succeeded.contains(digest_of(all, t));
  });
}

}  // namespace

std::vector<Letter> deal_transfers(const std::string& input, const ReadSettings& settings,
                                   uint32_t partitions, uint64_t piece) {
  const LoadedLedger loaded = read_piece(input, settings);
  Post post(partitions, piece);
  report_piece(loaded, post.report());
  if (loaded.report.formats.empty()) return post.close();

  const auto& [name, report] = *loaded.report.formats.begin();
  const bool transactions = format_named(name).has(kOnePerHash);
  // Only rows with an index can be repeats within one table.
  Dealer(loaded.ledger, transactions || reads(report, kIndex) ? kIdentity : 0)
      .deal(name, post, [](uint32_t /*row*/) { return true; });
  if (transactions && loaded.report.skipped.contains(std::string(kSkipReasons[kFailed])))
    deal_failures(loaded.ledger, read_with_failures(input, settings), name, post);
  return post.close();
}

// A transfer and its repeats have the same two accounts, so both homes drop the same ones.
Ledger gather_transfers(Post& post) {
  Source source;
  Harvest harvest;
  harvest.start_run(source);
  post.read(kTransfers, [&](uint64_t /*piece*/, Unpacker& in) {
    while (in.more()) {
      source.format = &format_named(in.text());
      read_transfers(in, harvest);
    }
  });
  post.discard(kTransfers);
  apply_lookups({&harvest, 1});
  drop_repeats({&harvest, 1}, false);
  std::vector<Draft> drafts;
  drafts.push_back(std::move(harvest.draft));
  Ledger ledger;
  ledger.append(std::move(drafts));
  const auto twice = std::ranges::adjacent_find(ledger.assets(), {}, &Asset::id);
  if (twice != ledger.assets().end()) refuse_mixed_units(*twice);
  return ledger;
}

void refuse_mixed_units(const Asset& asset) {
  fail("only some rows of the token {} give its decimals. Join them to all of its rows first",
       printable(asset.id));
}

}  // namespace chainsift::distribute
