#include "ledger/segment_files.h"

#include <fmt/format.h>

#include "base/buffer.h"
#include "base/progress.h"
#include "ledger/ledger_index.h"

namespace chainsift {
namespace {

// These are saved as they lie in memory, so changing one changes the format.
static_assert(sizeof(Subject) == 8 && sizeof(Amount) == 40 && sizeof(Degree) == 12 &&
              sizeof(Event) == 16 && sizeof(Neighbour) == 12 && sizeof(Mark) == 28);

// The columns in their files' order. Before them comes one that holds all else.
auto columns_of(Segment& s) {
  return std::tie(s.account_keys, s.address_ends, s.address_bytes, s.subjects, s.from, s.to,
                  s.asset, s.amount, s.time, s.exact_amount, s.wide_amounts, s.block, s.hash,
                  s.index, s.kind);
}
auto columns_of(SegmentIndex& i) {
  return std::tie(i.known, i.degrees, i.event_starts, i.events, i.event_rows, i.neighbour_starts,
                  i.neighbours, i.looks, i.marks);
}

// Frees each column as it goes.
template <class Columns>
void write_columns(const Writer& head, Columns& columns, ColumnFileWriter& file,
                   ColumnFileWriter::After after) {
  Progress progress("Writing the store", std::tuple_size_v<decltype(columns_of(columns))>);
  file.add(std::span(head.bytes()));
  std::apply(
      [&](auto&... column) { ((file.add(column, after), column = {}, progress.advance()), ...); },
      columns_of(columns));
}

template <class Columns>
Reader map_columns(ColumnFileReader& file, Columns& columns) {
  Column<char> head;
  file.next(head);
  std::apply([&](auto&... column) { (file.next(column), ...); }, columns_of(columns));
  return Reader({head.data(), head.size()});
}

void write_rows(Segment segment, std::span<const Asset> new_assets, ColumnFileWriter& file) {
  Writer head;
  head.value<uint32_t>(new_assets.size());
  for (const Asset& asset : new_assets) {
    head.text(asset.id);
    head.text(asset.symbol);
    head.value<uint8_t>(asset.base_units);
  }
  if (std::ranges::all_of(segment.asset, [](AssetId a) { return a == kNativeAsset; })) {
    segment.asset = {};
  }
  write_columns(head, segment, file, ColumnFileWriter::After::kKeep);
}

void map_rows(ColumnFileReader& file, Ledger& ledger) {
  Segment segment{.first_account = static_cast<AccountId>(ledger.account_count()),
                  .first_asset = static_cast<AssetId>(ledger.assets().size()),
                  .index_slot = std::make_shared<IndexSlot>()};
  Reader head = map_columns(file, segment);
  std::vector<Asset> assets;
  for (auto left = head.value<uint32_t>(); left > 0; --left) {
    assets.push_back({head.text(), head.text(), head.value<uint8_t>() != 0});
  }
  if (segment.asset.empty()) segment.asset = Buffer<AssetId>(segment.size()).column();
  ledger.append(std::move(segment), assets);
}

constexpr AssetId kNoAsset = UINT32_MAX;

// No other may share the columns.
void write_index(SegmentIndex index, ColumnFileWriter& file) {
  Writer head;
  head.value(index.view.asset.value_or(kNoAsset));
  head.value<uint8_t>(index.view.times);
  write_columns(head, index, file, ColumnFileWriter::After::kDiscard);
}

SegmentIndex map_index(ColumnFileReader& file, const Segment& segment) {
  SegmentIndex index{.first_account = segment.first_account};
  Reader head = map_columns(file, index);
  if (const auto asset = head.value<AssetId>(); asset != kNoAsset) index.view.asset = asset;
  index.view.times = head.value<uint8_t>() != 0;
  Reader::expect(index.events.size() == 2 * segment.size() &&
                 index.degrees.size() == index.known.size() + segment.account_keys.size());
  return index;
}

}  // namespace

std::array<std::string, 2> segment_file_names(uint64_t number) {
  return {fmt::format("{:06}.rows", number), fmt::format("{:06}.index", number)};
}

void map_segment(const std::string& folder, StoredSegment& stored, Check check, Ledger& ledger) {
  const auto [rows_name, index_name] = segment_file_names(stored.number);
  ColumnFileReader rows(folder + "/" + rows_name, stored.rows, check);
  ColumnFileReader index(folder + "/" + index_name, stored.index, check);
  stored = {stored.number, rows.facts(), index.facts()};
  map_rows(rows, ledger);
  const Segment& segment = ledger.segments().back();
  IndexSlot& slot = *segment.index_slot;
  std::call_once(slot.filled, [&] { slot.index = map_index(index, segment); });
}

StoredSegment write_segment(const std::string& folder, uint64_t number, Segment segment,
                            std::span<const Asset> new_assets, Ledger& ledger) {
  const auto [rows_name, index_name] = segment_file_names(number);
  ColumnFileWriter rows(folder + "/" + rows_name);
  ColumnFileWriter index(folder + "/" + index_name);
  write_rows(std::move(segment), new_assets, rows);

  // The index is built from the mapped rows, so that the two are never both in memory.
  ColumnFileReader written(rows.written_path(), rows.facts(), Check::kIfInDoubt);
  map_rows(written, ledger);
  const std::span<const Segment> segments = ledger.segments();
  const std::optional<AssetId> asset =
      segments.size() > 1 ? segments.front().index_slot->index.view.asset : std::nullopt;
  const LedgerIndex indexed(segments, asset);
  SegmentIndex built = std::move(segments.back().index_slot->index);
  ledger.take_back();
  write_index(std::move(built), index);

  StoredSegment stored{number, rows.facts(), index.facts()};
  rows.commit();
  index.commit();
  map_segment(folder, stored, Check::kIfInDoubt, ledger);
  return stored;
}

}  // namespace chainsift
