#include "distribute/piece.h"

#include <absl/strings/match.h>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "ingest/cells.h"
#include "ingest/harvest.h"
#include "ingest/layout.h"

namespace chainsift::distribute {
namespace {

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
  // The unit would hold only for those pieces that begin with fractions.
  if (!settings.unit.empty() && !format.has(kLoose) && format.decimals > 0) {
    fail(
        "the format '{}' has a unit of its own. Leave `unit` out, or select only the columns from, "
        "to, value and timestamp",
        format.name);
  }
  if (settings.unit.empty() && format.has(kLoose) && format.decimals == 0 &&
      reads(report, kDecimals)) {
    fail(
        "a table with a column of decimals needs `unit` on a cluster: \"coin\" if its amounts are "
        "in whole tokens, or \"wei\" if they are in base units");
  }
}

// Beside 1,5 the amount 1.234 is over a thousand, but not in a piece that has no such neighbour.
class CommaCheck : public TableSink {
 public:
  explicit CommaCheck(const Layout& layout) {
    for (const Field field : {kValue, kTokenValue}) {
      if (layout.has(field)) wanted.push_back(layout.column[field]);
    }
    takes_types = true;
  }

  bool take_typed(const TypedBatch& batch) override {
    return std::ranges::all_of(batch.columns, [](const auto& one) { return one.words.empty(); });
  }
  void take(const Batch& batch) override {
    for (const auto& cells : batch.columns) {
      for (const std::string_view cell : cells) {
        if (!absl::StrContains(cell, ',') || decimal_mark(split_unit(cell).number) != ',') continue;
        fail("amounts such as {} need `decimal_mark` on a cluster: give \"comma\"",
             quoted_cell(cell));
      }
    }
  }
};

void check_decimal_marks(const std::string& input, const ReadSettings& settings) {
  const ColumnChoices choices(settings.columns);
  InputFile file(input, settings.tables);
  read_tables(file, [&](const Header& header) -> std::unique_ptr<TableSink> {
    const auto layout = find_layout(header, choices, file.name());
    return layout ? std::make_unique<CommaCheck>(*layout) : nullptr;
  });
}

// One machine would take such a row's time from any other row of its block.
void check_times(const Segment& segment) {
  for (size_t row = 0; row < segment.block.size(); ++row) {
    if (segment.time[row] != kNoTime || segment.block[row] == kNoBlock) continue;
    fail("a transfer of block {} has no time. Join the blocks' times to the rows first",
         segment.block[row]);
  }
}

// The pieces' notes of one kind differ only in their numbers and plurals.
std::string kind_of_note(std::string text) {
  std::erase_if(text, [](char c) { return c < 'a' || c > 'z' || c == 's'; });
  return text;
}

}  // namespace

// Formats that share a name are all refused, so any of them will do.
const Format& format_named(std::string_view name) {
  return *std::ranges::find(formats(), name, &Format::name);
}

bool reads(const FormatReport& report, Field field) {
  return absl::StrContains(", " + report.columns, fmt::format(", {}=", kFieldNames[field]));
}

LoadedLedger read_piece(const std::string& input, const ReadSettings& settings) {
  LoadedLedger loaded = read_ledger({input}, settings);
  for (const auto& [name, report] : loaded.report.formats) {
    check_format(format_named(name), report, settings);
    if (settings.decimal_mark.empty() && reads(report, kValue))
      check_decimal_marks(input, settings);
    if (loaded.ledger.transfer_count() == 0 || !reads(report, kTimestamp)) continue;
    const Segment& segment = loaded.ledger.segments().front();
    check_times(segment);
    // The reader takes it for an input without times, and says nothing.
    if (std::ranges::all_of(segment.time, [](Time time) { return time == kNoTime; }))
      loaded.report.notes.push_back("there is no time for " + counted(segment.size(), "transfer"));
  }
  return loaded;
}

Ledger read_with_failures(const std::string& input, ReadSettings settings) {
  settings.columns.insert(settings.columns.end(), {"status=", "error=", "value="});
  return read_ledger({input}, settings).ledger;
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

Pieces::Pieces(std::span<const Letter> reports) {
  for (const Letter& report : reports) {
    Unpacker in(report.bytes);
    const std::string_view named = in.text();
    if (!named.empty() && !chain_.empty() && named != chain_) {
      fail("the input has rows of both {} and {}. A ledger holds one chain, so choose with `chain`",
           printable(chain_), printable(named));
    }
    if (chain_.empty()) chain_ = named;
    transfers_ += in.number();
    for (uint64_t left = in.number(); left > 0; --left) {
      uint64_t& rows = skipped_[std::string(in.text())];
      rows += in.number();
    }
    while (in.more()) {
      const std::string text(in.text());
      ++notes_.try_emplace(kind_of_note(text), Note{text}).first->second.pieces;
    }
  }
}

void Pieces::conclude(uint64_t kept) {
  if (kept < transfers_) skipped_[std::string(kSkipReasons[kRepeat])] += transfers_ - kept;
  for (const auto& [reason, rows] : skipped_) {
    note(fmt::format("Left out {}: {}.", counted(rows, "row"), reason));
  }
  for (const auto& [kind, one] : notes_) {
    const std::string others =
        one.pieces > 1 ? fmt::format(" (likewise in {})", counted(one.pieces - 1, "other")) : "";
    note(fmt::format("In a piece of the input{}, {}", others, one.text));
  }
  if (kept == 0) fail("the input holds no transfers");
}

}  // namespace chainsift::distribute
