#include "ingest/services/reply_tables.h"

#include <numeric>

#include "ingest/reconcile.h"
#include "ingest/transfer_file.h"

namespace chainsift {
namespace {

void feed(const ReplyTable& table, TableSink& sink) {
  const size_t width = table.keys.size();
  Batch batch{.row_numbers = std::vector<uint64_t>(table.cells.size() / width)};
  std::iota(batch.row_numbers.begin(), batch.row_numbers.end(), 1);
  for (const size_t column : sink.wanted) {
    std::vector<std::string_view>& cells = batch.columns.emplace_back(batch.size());
    for (size_t row = 0; row < cells.size(); ++row) cells[row] = table.cells[row * width + column];
  }
  // No preview: a service's units and times are known.
  sink.take(batch);
}

}  // namespace

Draft read_replies(std::span<const ReplyTable> tables, const Endpoint& from, TokenScales& scales,
                   const SettleTokens& settle, SkippedRows& skipped) {
  Harvest harvest;
  const ReadSettings settings;
  const ColumnChoices choices({});
  const ReadContext context{settings, choices, "", [&]() -> Harvest& { return harvest; }};
  std::deque<TransferFile> files;
  try {
    for (const ReplyTable& table : tables) {
      if (table.cells.empty()) continue;
      TransferFile& file = files.emplace_back("", static_cast<uint32_t>(files.size()));
      feed(table, *open_transfer_table({table.keys, 0, true}, "its reply", file, context));
    }
  } catch (const Error& error) {
    fail("{} sent what cannot be read: {}", from.name(), from.quote(error.what()));
  }

  const std::span harvests(&harvest, 1);
  apply_lookups(harvests);
  std::vector<std::string> unsettled;
  for (const Asset& asset : harvest.draft.assets()) {
    if (asset.base_units && !scales.is_settled(asset.id)) unsettled.push_back(asset.id);
  }
  if (!unsettled.empty()) settle(unsettled);
  scales.impose(harvest);
  apply_token_facts(harvests);
  drop_repeats(harvests, false);
  for (const Skip reason : {kFailed, kBeneathFailure, kMovesNothing, kNoSender, kNoReceiver}) {
    if (harvest.skipped[reason] == 0) continue;
    skipped[std::string(kSkipReasons[reason])] += harvest.skipped[reason];
  }
  return std::move(harvest.draft);
}

}  // namespace chainsift
