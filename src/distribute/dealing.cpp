#include "distribute/dealing.h"

#include <absl/strings/match.h>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "ingest/reconcile.h"
#include "ledger/address.h"

namespace chainsift::distribute {
namespace {

enum Content : uint8_t { kNarrow = 1, kWide = 2, kTimed = 4, kOfToken = 8, kIdentity = 16 };

// Formats that share a name are all refused, so any of them will do.
const Format& format_named(std::string_view name) {
  return *std::ranges::find(formats(), name, &Format::name);
}

bool reads(const FormatReport& report, Field field) {
  return absl::StrContains(", " + report.columns, fmt::format(", {}=", kFieldNames[field]));
}

void check_format(const Format& format, const FormatReport& report, const ReadSettings& settings) {
  const auto refuse = [&](std::string_view why) {
    fail(
        "the format '{}' cannot be distributed: {}. Select the transfers that count as the columns "
        "from, to, value and timestamp",
        format.name, why);
  };
  if (format.role != Role::kTransfer) refuse("its rows are not transfers by themselves");
  if (format.has(kOfAccount)) refuse("it is the export of one account");
  if (format.has(kTraces) || reads(report, kTracePath))
    refuse("whether a call counts depends on the rows of the calls above it");
  if (!settings.unit.empty() && !format.has(kLoose))
    refuse("whether `unit` holds for it depends on its first rows");
  if (settings.unit.empty() && format.has(kLoose) && format.decimals == 0 &&
      reads(report, kDecimals)) {
    fail(
        "a table with a column of decimals needs `unit` on a cluster: \"coin\" if its amounts are "
        "in whole tokens, or \"wei\" if they are in base units");
  }
}

// One machine would take such a row's time from any other row of its block.
void check_times(const Segment& segment) {
  for (size_t row = 0; row < segment.block.size(); ++row) {
    if (segment.time[row] != kNoTime || segment.block[row] == kNoBlock) continue;
    fail("a transfer of block {} has no time. Join the blocks' times to the rows first",
         segment.block[row]);
  }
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
  // Only rows with an index can be repeats within one table.
  Dealer(const Ledger& ledger, bool may_repeat)
      : ledger_(ledger),
        may_repeat_(may_repeat),
        accounts_(ledger.account_count()),
        assets_(ledger.assets().size()) {}

  void write(const Segment& segment, std::span<const uint32_t> rows, Packer& out) {
    for (const uint32_t row : rows) write(segment.transfer(row), out);
    accounts_.forget();
    assets_.forget();
  }

 private:
  void write(const Transfer& t, Packer& out) {
    wide_.clear();
    const uint64_t word = Amount::pack(t.amount, wide_);
    const bool identity = may_repeat_ && t.hash != TransactionHash{};
    const Content size = wide_.empty() ? kNarrow : kWide;
    out.number((t.amount ? size : 0) | (t.time != kNoTime ? kTimed : 0) |
               (t.asset != kNativeAsset ? kOfToken : 0) | (identity ? kIdentity : 0));
    for (const AccountId account : {t.from, t.to}) {
      accounts_.name(account, out, [&] { out.address(ledger_.address(account)); });
    }
    if (t.amount) size == kNarrow ? out.value(word) : out.value(*t.amount);
    if (t.time != kNoTime) out.value(t.time);
    if (t.asset != kNativeAsset)
      assets_.name(t.asset, out, [&] { out.asset(ledger_.assets()[t.asset]); });
    if (!identity) return;
    // Only transfers between the same two accounts are compared, so 64 bits tell hashes apart.
    out.value(address_key({reinterpret_cast<const char*>(t.hash.data()), t.hash.size()}));
    out.number(t.index + 1U);
    out.value(t.kind);
  }

  const Ledger& ledger_;
  bool may_repeat_;
  Glossary accounts_, assets_;
  std::vector<Amount> wide_;
};

void read_transfers(Unpacker& in, Harvest& harvest) {
  Draft& draft = harvest.draft;
  std::vector<uint32_t> accounts, assets;
  const auto account = [&] {
    return read_name(in, accounts, [&] { return draft.account(in.address()); });
  };
  while (in.more()) {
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
    draft.add(t);
  }
}

void report_piece(const LoadedLedger& loaded, Packer& out) {
  out.text(loaded.ledger.chain());
  out.number(loaded.ledger.transfer_count());
  out.number(loaded.report.skipped.size());
  for (const auto& [reason, rows] : loaded.report.skipped) {
    out.text(reason);
    out.number(rows);
  }
  for (const std::string& text : loaded.report.notes) out.text(text);
}

}  // namespace

std::vector<Letter> deal_transfers(const LoadedLedger& loaded, const ReadSettings& settings,
                                   uint32_t partitions, uint64_t piece) {
  const Ledger& ledger = loaded.ledger;
  for (const auto& [name, report] : loaded.report.formats) {
    check_format(format_named(name), report, settings);
  }
  Post post(partitions, piece);
  report_piece(loaded, post.report());
  if (ledger.transfer_count() == 0) return post.close();

  const auto& [name, report] = *loaded.report.formats.begin();
  const Segment& segment = ledger.segments().front();
  if (reads(report, kTimestamp)) check_times(segment);
  const std::vector<uint32_t> homes = find_homes(ledger, partitions);
  std::vector<std::vector<uint32_t>> rows(partitions);
  for (uint32_t row = 0; row < segment.size(); ++row) {
    const uint32_t from = homes[segment.from[row]], to = homes[segment.to[row]];
    rows[from].push_back(row);
    if (to != from) rows[to].push_back(row);
  }
  Dealer dealer(ledger, format_named(name).has(kOnePerHash) || reads(report, kIndex));
  for (uint32_t home = 0; home < partitions; ++home) {
    if (rows[home].empty()) continue;
    post.to(kTransfers, home).text(name);
    dealer.write(segment, rows[home], post.to(kTransfers, home));
  }
  return post.close();
}

std::string sum_up_pieces(std::span<const Letter> reports) {
  constexpr size_t kMostNotes = 4;
  std::string chain;
  uint64_t transfers = 0;
  std::map<std::string_view, uint64_t> skipped;
  std::set<std::string_view> notes;
  for (const Letter& report : reports) {
    Unpacker in(report.bytes);
    const std::string_view named = in.text();
    if (!named.empty() && !chain.empty() && named != chain) {
      fail("the input has rows of both {} and {}. A ledger holds one chain, so choose with `chain`",
           printable(chain), printable(named));
    }
    if (chain.empty()) chain = named;
    transfers += in.number();
    for (uint64_t left = in.number(); left > 0; --left) {
      uint64_t& rows = skipped[in.text()];
      rows += in.number();
    }
    while (in.more() && notes.size() < kMostNotes) notes.insert(in.text());
  }
  for (const auto& [reason, rows] : skipped) {
    note(fmt::format("Left out {}: {}.", counted(rows, "row"), reason));
  }
  for (const std::string_view text : notes) note(fmt::format("In a piece of the input, {}", text));
  if (transfers == 0) fail("the input holds no transfers");
  return chain;
}

// A transfer and its repeats have the same two accounts, so both homes drop the same ones.
Ledger gather_transfers(Post& post) {
  Source source;
  Harvest harvest;
  harvest.start_run(source);
  post.read(kTransfers, [&](uint64_t /*piece*/, Unpacker& in) {
    source.format = &format_named(in.text());
    read_transfers(in, harvest);
  });
  post.discard(kTransfers);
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
