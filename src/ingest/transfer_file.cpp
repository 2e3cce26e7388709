#include "ingest/transfer_file.h"

#include <absl/strings/str_join.h>

#include <filesystem>

#include "base/text.h"
#include "ingest/cells.h"
#include "ingest/typed_rows.h"

namespace chainsift {
namespace {

constexpr size_t kRowsToObserve = 2000;

void observe(const Layout& layout, const Batch& batch, size_t count, Habits& habits) {
  const Rows rows(layout, batch);
  for (size_t row = 0; row < std::min(count, rows.size()); ++row) {
    for (const Field field : {kValue, kValueOut, kTokenValue}) {
      if (!rows.at(field, row).empty()) habits.observe_amount(rows.at(field, row));
    }
    habits.observe_time(rows.at(kTimestamp, row), rows.at(kBlock, row));
  }
}

// Reads a whole table only to learn its habits, when its first rows leave them in doubt.
class Survey : public TableSink {
 public:
  Survey(const Layout& layout, Habits& habits) : layout_(layout), habits_(habits) {}

  void take(const Batch& batch) override {
    const std::scoped_lock lock(mutex_);
    observe(layout_, batch, SIZE_MAX, habits_);
  }

 private:
  const Layout& layout_;
  Habits& habits_;
  std::mutex mutex_;
};

// The contract in a name such as export-token-0x....csv. Failing that, the file's name keeps
// the tokens of different files apart.
std::string token_of_file(const std::string& file) {
  const std::string name = std::filesystem::path(file).filename();
  const std::string contract = evm_address_in(name);
  return contract.empty() ? "token of " + name.substr(0, name.find('.')) : contract;
}

class TransferSink : public TableSink {
 public:
  TransferSink(Layout layout, const Header& header, Source& source, const TransferFile& file,
               const ReadContext& context)
      : layout_(std::move(layout)),
        habits_(layout_, header.delimiter, context.settings),
        source_(source),
        file_(file),
        context_(context) {
    const Format& format = *layout_.format;
    for (const int column : layout_.column) {
      if (column != Layout::kAbsent) wanted.push_back(column);
    }
    for (const Field field : {kFrom, kTo, kValue, kValueOut, kTimestamp}) {
      fewest_cells = std::max<size_t>(fewest_cells, layout_.column[field] + 1);
    }
    for (const std::string_view list : format.lists) {
      if (!list.empty() && std::ranges::count(header.names, list) > 0) lists.push_back(list);
    }
    allows_extra_numbers = !format.has(kLoose);
    const bool names_none =
        &format == &plain_table() && !layout_.has(kToken) && !layout_.has(kSymbol);
    if (format.kind == TransferKind::kToken || names_none) token_ = context.settings.token;
    if (token_.empty() && format.kind == TransferKind::kToken) {
      token_ = token_of_file(source.file);
    }
    takes_types = is_bare_table(table());
  }

  void preview(const Batch& batch) override {
    observe(layout_, batch, kRowsToObserve, habits_);
    if (habits_.undecided()) observe(layout_, batch, SIZE_MAX, habits_);
    if (habits_.undecided() && !batch.whole_table && !layout_.sparse &&
        (std::filesystem::is_regular_file(file_.path) ||
         context_.settings.tables.contains(file_.path))) {
      InputFile again(file_.path, context_.settings.tables);
      read_tables(again, [&](const Header& header) -> std::unique_ptr<TableSink> {
        if (!find_layout(header, context_.choices, source_.file)) return nullptr;
        auto survey = std::make_unique<Survey>(layout_, habits_);
        survey->wanted = wanted;
        return survey;
      });
    }
    const Rows rows(layout_, batch);
    bool evm = false;
    for (size_t row = 0; row < rows.size() && !evm; ++row)
      evm = rows.at(kFrom, row).starts_with("0x") && rows.at(kFrom, row).size() == 42;
    if (const auto problem = habits_.settle_unit(evm && !layout_.has(kNftId))) {
      fail("{}, column {}: {}", source_.file, quoted_cell(layout_.names[kValue]), *problem);
    }
    if (const auto problem = habits_.time_problem()) {
      fail("{}, column {}: {}", source_.file, quoted_cell(layout_.names[kTimestamp]), *problem);
    }
    const std::scoped_lock lock(source_.mutex);
    if (source_.doubt.empty()) source_.doubt = habits_.doubt();
  }

  void take(const Batch& batch) override { read_rows(table(), batch, context_.harvest()); }
  bool take_typed(const TypedBatch& batch) override {
    return read_typed_rows(table(), batch, context_.harvest());
  }

 private:
  TableContext table() const { return {layout_, habits_, source_, context_.chain, token_}; }

  const Layout layout_;
  Habits habits_;
  Source& source_;
  const TransferFile& file_;
  const ReadContext& context_;
  std::string token_;
};

Source& source_for(const Layout& layout, const std::string& name, TransferFile& file) {
  const auto same = [&](const Source& source) {
    return source.format->name == layout.format->name;
  };
  const auto found = std::ranges::find_if(file.sources, same);
  Source& source = found != file.sources.end() ? *found : file.sources.emplace_back();
  const std::scoped_lock lock(source.mutex);
  if (source.format == nullptr || source.format->role == Role::kOther) {
    if (source.file.empty()) source.file = name;
    source.format = layout.format;
    source.table = file.table;
    source.columns = layout.describe();
  }
  source.has_status |= layout.has(kStatus) || layout.has(kFailure);
  source.has_positions |= layout.has(kPosition);
  if (layout.has(kValueOut) && !layout.unit.empty()) source.coins.insert(layout.unit);
  return source;
}

// A user's table may hold its amounts or times under a name that we do not know.
void note_unread(const Layout& layout, const Header& header, const std::string& name,
                 TransferFile& file) {
  if (layout.format != &plain_table() || header.sparse) return;
  std::vector<std::string> unread;
  for (int column = 0; column < std::ssize(header.names); ++column) {
    if (std::ranges::count(layout.column, column) == 0 && !header.names[column].empty()) {
      unread.push_back(header.names[column]);
    }
  }
  for (const Field field : {kValue, kTimestamp}) {
    if (layout.has(field) || unread.empty()) continue;
    file.notes.push_back(fmt::format(
        "{} has no {} column; if it is one of {}, name it with --columns {}=NAME", printable(name),
        kFieldNames[field], quoted_cell(absl::StrJoin(unread, ", ")), kFieldNames[field]));
  }
}

}  // namespace

std::unique_ptr<TableSink> open_transfer_table(const Header& header, const std::string& name,
                                               TransferFile& file, const ReadContext& context) {
  auto layout = find_layout(header, context.choices, name);
  if (!layout) return nullptr;
  note_unread(*layout, header, name, file);
  Source& source = source_for(*layout, name, file);
  return std::make_unique<TransferSink>(std::move(*layout), header, source, file, context);
}

void read_transfer_file(TransferFile& file, const ReadContext& context) {
  InputFile input(file.path, context.settings.tables);
  file.remarks = read_tables(input, [&](const Header& header) {
    return open_transfer_table(header, input.name(), file, context);
  });
  if (file.remarks.bare_items > 0) {
    file.notes.push_back(printable(input.name()) +
                         " has only the hashes of its transactions; "
                         "ask for whole ones, as with eth_getBlockByNumber(number, true)");
  }
  for (Source& source : file.sources) {
    source.more_pages = file.remarks.more_pages;
    if (!source.doubt.empty()) file.notes.push_back(printable(source.file) + ": " + source.doubt);
  }
}

}  // namespace chainsift
