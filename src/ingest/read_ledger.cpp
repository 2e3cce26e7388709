#include "ingest/read_ledger.h"

#include <absl/strings/ascii.h>
#include <tbb/enumerable_thread_specific.h>

#include <filesystem>

#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "ingest/chains.h"
#include "ingest/habits.h"
#include "ingest/reconcile.h"
#include "ingest/transfer_file.h"
#include "ledger/extend.h"
#include "ledger/store.h"

namespace chainsift {
namespace {

using Sources = std::span<const Source* const>;

// Spark, DuckDB, Arrow and BigQuery write one table as numbered parts, which do not overlap.
std::string table_of(const std::string& path) {
  const std::filesystem::path file(path);
  const std::string name = file.filename();
  if (name.starts_with("part-") || name.starts_with("data_")) return file.parent_path() / "part-";
  const std::string_view stem = std::string_view(name).substr(0, name.find('.'));
  const size_t number =
      stem.size() < 12 ? std::string_view::npos : stem.find("000000", stem.size() - 12);
  return number == stem.size() - 12 && stem.size() >= 12
             ? (file.parent_path() / stem.substr(0, number)).string()
             : path;
}

std::vector<TransferFile> read_files(const std::vector<std::string>& inputs,
                                     const ReadContext& context, std::vector<std::string>& notes) {
  const std::vector<InputPath> paths = list_files(inputs);
  if (paths.empty()) fail("there is no file to read{}", inputs.empty() ? "" : " in " + inputs[0]);
  std::vector<TransferFile> files(paths.size());
  std::map<std::string, uint32_t> tables;
  for (size_t i = 0; i < files.size(); ++i) {
    files[i].path = paths[i].path;
    files[i].table = tables.try_emplace(table_of(paths[i].path), tables.size()).first->second;
  }

  const auto refuse = [](std::string_view problem) {
    fail("{}{}", problem,
         problem.ends_with('"') ? "; name its columns with --columns from=NAME,to=NAME" : "");
  };
  std::vector<std::string> unknown(files.size());
  Progress progress("Reading", files.size());
  parallel_for(files.size(), 1, [&](size_t i, size_t) {
    try {
      read_transfer_file(files[i], context);
    } catch (const Unrecognised& error) {
      if (!paths[i].in_folder) refuse(error.what());
      unknown[i] = error.what();
      files[i].path.clear();
    }
    progress.advance();
  });
  std::erase(unknown, "");
  if (unknown.size() == files.size()) refuse(unknown[0]);
  if (!unknown.empty()) {
    notes.push_back(fmt::format("passed over {} with no transfers ({})",
                                counted(unknown.size(), "file"), unknown[0]));
  }
  return files;
}

void count_rows(const std::vector<TransferFile>& files, std::span<const Harvest> harvests,
                ReadReport& report) {
  std::array<uint64_t, kSkipCount> skipped{};
  for (const TransferFile& file : files) {
    report.files += !file.path.empty();
    report.rows += file.remarks.other_records;
    skipped[kNotATransfer] += file.remarks.other_records;
    for (const Source& source : file.sources) {
      FormatReport& format = report.formats[std::string(source.format->name)];
      if (format.files++ == 0) format.columns = source.columns;
      format.rows += source.rows;
      report.rows += source.rows;
    }
  }
  for (const Harvest& harvest : harvests) {
    report.extra_rows += harvest.extra_rows;
    for (size_t reason = 0; reason < kSkipCount; ++reason)
      skipped[reason] += harvest.skipped[reason];
  }
  for (size_t reason = 0; reason < kSkipCount; ++reason) {
    if (skipped[reason] > 0) report.skipped.emplace(kSkipReasons[reason], skipped[reason]);
  }
}

void note_files(const std::vector<TransferFile>& files, Sources sources, ReadReport& report) {
  constexpr size_t kMostNotes = 4;
  uint64_t null_replies = 0;
  for (const TransferFile& file : files) {
    null_replies += file.remarks.null_replies;
    for (const std::string& note : file.notes) {
      if (report.notes.size() < kMostNotes) report.notes.push_back(note);
    }
  }
  if (null_replies > 0) {
    report.notes.push_back(
        fmt::format("the node had no answer (null) for {}; fetch what is missing again",
                    counted(null_replies, "saved request")));
  }
  const auto tells_failures = [](const Source* s) {
    return s->format->role == Role::kReceipt || (s->format->has(kTraces) && s->has_status);
  };
  const auto hiding = std::ranges::find_if(sources, [](const Source* s) {
    return s->format->has(kHidesFailures) && !s->has_status && s->rows > 0;
  });
  if (hiding != sources.end() && std::ranges::none_of(sources, tells_failures)) {
    report.notes.push_back(
        fmt::format("{} does not say which rows failed, so all count; add the receipts or traces "
                    "to leave failures out",
                    printable((*hiding)->file)));
  }
  if (report.skipped.contains(std::string(kSkipReasons[kUnnamedInputs]))) {
    report.notes.emplace_back(
        "some transactions' inputs have no address or value, so their payers and change are "
        "unknown; "
        "use bitcoin-etl's enrich_transactions, or add Blockchair's inputs");
  }
}

void note_ledger(const Ledger& ledger, Sources sources, uint64_t without_amount,
                 std::vector<std::string>& notes) {
  size_t timeless = 0;
  size_t in_blocks = 0;
  for (const Segment& segment : ledger.segments()) {
    for (size_t row = 0; row < segment.size(); ++row) {
      if (segment.time[row] != kNoTime) continue;
      ++timeless;
      in_blocks += !segment.block.empty() && segment.block[row] != kNoBlock;
    }
  }
  if (in_blocks > 0 || (timeless > 0 && timeless < ledger.transfer_count())) {
    notes.push_back(fmt::format("there is no time for {}{}", counted(timeless, "transfer"),
                                in_blocks > 0 ? "; add the export of their blocks" : ""));
  }
  if (without_amount > 0)
    notes.push_back(fmt::format("there is no amount in {}", counted(without_amount, "row")));
  if (const size_t raw = std::ranges::count_if(ledger.assets(), &Asset::base_units); raw > 0) {
    const bool nfts =
        std::ranges::any_of(sources, [](const Source* s) { return s->format->has(kMixesNfts); });
    notes.push_back(fmt::format(
        "the decimals of {} are unknown, so their values are in base units{}; add a table of "
        "tokens (ethereum-etl's tokens.csv{})",
        counted(raw, "token"), nfts ? " or are the ids of NFTs" : "",
        nfts ? " and contracts.csv" : ""));
  }
}

LoadedLedger ledger_of_files(const std::vector<std::string>& inputs, const ReadSettings& settings) {
  const ColumnChoices choices(settings.columns);
  tbb::enumerable_thread_specific<Harvest> by_thread;
  const ReadContext context{settings, choices,
                            settings.chain.empty() ? "" : chain_name(settings.chain),
                            [&]() -> Harvest& { return by_thread.local(); }};
  LoadedLedger loaded;
  ReadReport& report = loaded.report;
  const std::vector<TransferFile> files = read_files(inputs, context, report.notes);
  choices.check_all_found();
  std::vector<const Source*> sources;
  for (const TransferFile& file : files) {
    for (const Source& source : file.sources) sources.push_back(&source);
  }
  std::string chain = settle_chain(sources, context.chain);

  std::vector<Harvest> harvests(std::move_iterator(by_thread.begin()),
                                std::move_iterator(by_thread.end()));
  apply_lookups(harvests);
  find_native_coin(harvests, chain);
  apply_token_facts(harvests);
  drop_repeats(harvests, !settings.keep_repeats);
  apply_token_facts(harvests);
  harvests.push_back(pair_legs(harvests));
  count_rows(files, harvests, report);

  uint64_t without_amount = 0;
  std::vector<Draft> drafts;
  for (Harvest& harvest : harvests) {
    without_amount += harvest.without_amount;
    drafts.push_back(std::move(harvest.draft));
  }
  harvests.clear();
  loaded.ledger.set_chain(chain);
  loaded.ledger.append(std::move(drafts));
  note_files(files, sources, report);
  note_ledger(loaded.ledger, sources, without_amount, report.notes);
  record_subjects(sources, loaded.ledger, report.notes);
  return loaded;
}

}  // namespace

Options ReadSettings::options() {
  return {
      {"columns", &columns,
       "Which column holds what, as in from=Payer,to=Payee,value=Sum,timestamp=When"},
      {"unit", &unit,
       "What a table's amounts count: coin, wei, gwei, satoshi, sun, or a number of decimals"},
      {"date-format", &date_format,
       "How dates are written: dmy, mdy, unix, excel, or a pattern such as '%d/%m/%Y %H:%M'"},
      {.name = "decimal-mark",
       .field = &decimal_mark,
       .help = "The decimal mark, where a number such as 1,234 leaves it in doubt",
       .choices = {"point", "comma"}},
      {"chain", &chain,
       "The chain, by name or number, where the files do not say; rows that name another are left "
       "out"},
      {"token", &token, "The contract of the token in a file that does not name it"},
      {"keep-repeats", &keep_repeats,
       "Keep equal rows of different files that have no transaction hash"},
  };
}

LoadedLedger read_ledger(const std::vector<std::string>& inputs, const ReadSettings& settings,
                         Ledger held) {
  Habits::check(settings);
  std::vector<std::string> files;
  std::vector<std::string> stores;
  for (const std::string& input : inputs) (is_store(input) ? stores : files).push_back(input);
  LoadedLedger loaded;
  if (!files.empty() || stores.empty()) loaded = ledger_of_files(files, settings);

  ReadReport& report = loaded.report;
  size_t repeats = 0;
  bool mixes_kinds = false;
  const auto join = [&](Ledger more) {
    mixes_kinds |= held.transfer_count() > 0 && more.transfer_count() > 0 &&
                   held.subjects().empty() != more.subjects().empty();
    repeats += extend(held, std::move(more), settings.keep_repeats);
  };
  for (const std::string& store : stores) {
    Ledger stored = open_store(store).ledger;
    if (!settings.chain.empty()) stored.set_chain(chain_name(settings.chain));
    ++report.files;
    report.rows += stored.transfer_count();
    ++report.formats["store"].files;
    report.formats["store"].rows += stored.transfer_count();
    join(std::move(stored));
  }
  join(std::move(loaded.ledger));
  if (mixes_kinds) {
    report.notes.emplace_back(
        "only a part of the input is of particular accounts, so all others count as having partial "
        "histories; read the rest apart if they are whole");
  }
  if (repeats > 0) report.skipped["already in the store"] = repeats;
  loaded.ledger = std::move(held);
  note_gaps(loaded.ledger, report.notes);
  return loaded;
}

}  // namespace chainsift
