#include "ingest/files/arrow_rows.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/ree_util.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <numeric>

#include "ingest/files/arrow_check.h"

namespace chainsift {
namespace {

using Cells = std::vector<std::string_view>;

// Turns Arrow's columns into text, so that one reader of amounts and times serves every file.
// A float becomes the shortest decimal that gives it back.
class Texts {
 public:
  explicit Texts(const std::string& file) : file_(file) {}

  Cells of(const arrow::Array& array) {
    switch (array.type_id()) {
      case arrow::Type::STRING:
        return strings<arrow::StringArray>(array);
      case arrow::Type::LARGE_STRING:
        return strings<arrow::LargeStringArray>(array);
      case arrow::Type::STRING_VIEW:
        return strings<arrow::StringViewArray>(array);
      case arrow::Type::BINARY:
        return bytes<arrow::BinaryArray>(array);
      case arrow::Type::LARGE_BINARY:
        return bytes<arrow::LargeBinaryArray>(array);
      case arrow::Type::BINARY_VIEW:
        return bytes<arrow::BinaryViewArray>(array);
      case arrow::Type::FIXED_SIZE_BINARY:
        return bytes<arrow::FixedSizeBinaryArray>(array);
      case arrow::Type::INT32:
        return numbers<int32_t>(array);
      case arrow::Type::UINT32:
        return numbers<uint32_t>(array);
      case arrow::Type::INT64:
        return numbers<int64_t>(array);
      case arrow::Type::UINT64:
        return numbers<uint64_t>(array);
      case arrow::Type::FLOAT:
        return numbers<float>(array);
      case arrow::Type::DOUBLE:
        return numbers<double>(array);
      case arrow::Type::TIMESTAMP:
        return numbers(array, per_second(array));
      case arrow::Type::DURATION:
        return clocks(array);
      case arrow::Type::BOOL:
        return each(array,
                    [&](int64_t i) { return as<arrow::BooleanArray>(array).Value(i) ? "1" : "0"; });
      case arrow::Type::DECIMAL128:
        return each(array, [&](int64_t i) {
          return keep(as<arrow::Decimal128Array>(array).FormatValue(i));
        });
      case arrow::Type::DICTIONARY: {
        const auto& coded = as<arrow::DictionaryArray>(array);
        const Cells& words = words_of(coded);
        return each(array, [&](int64_t i) { return words[coded.GetValueIndex(i)]; });
      }
      case arrow::Type::LIST:
        return lists<arrow::ListArray>(array);
      case arrow::Type::LARGE_LIST:
        return lists<arrow::LargeListArray>(array);
      case arrow::Type::RUN_END_ENCODED: {
        const auto& runs = as<arrow::RunEndEncodedArray>(array);
        const Cells values = of(*runs.values());
        const arrow::ArraySpan span(*array.data());
        return each(array, [&](int64_t i) {
          return values[arrow::ree_util::FindPhysicalIndex(span, i, span.offset)];
        });
      }
      case arrow::Type::EXTENSION: {
        const auto& wrapped = as<arrow::ExtensionArray>(array);
        if (wrapped.extension_type()->extension_name() == "arrow.opaque") {
          fail("{} has a column of the type {}; cast it to text", file_,
               printable(array.type()->ToString()));
        }
        return of(*wrapped.storage());
      }
      default:
        return each(
            array, [&](int64_t i) { return keep(checked(file_, array.GetScalar(i))->ToString()); });
    }
  }

  TypedColumn typed(const arrow::Array& array) {
    if (array.null_count() != 0) return {};
    const auto size = static_cast<size_t>(array.length());
    const arrow::ArrayData& data = *array.data();
    switch (array.type_id()) {
      case arrow::Type::DOUBLE:
        return {.doubles = {data.GetValues<double>(1), size}};
      case arrow::Type::INT64:
        return {.integers = {data.GetValues<int64_t>(1), size}};
      case arrow::Type::TIMESTAMP:
        return {.integers = {data.GetValues<int64_t>(1), size}, .divisor = per_second(array)};
      case arrow::Type::DICTIONARY: {
        const auto& coded = as<arrow::DictionaryArray>(array);
        if (coded.indices()->type()->byte_width() != sizeof(uint32_t)) return {of(array)};
        return {of(*coded.dictionary()), {data.GetValues<uint32_t>(1), size}};
      }
      default:
        return {of(array)};
    }
  }

  // Frees all but the dictionaries, which the next slice of the same batch shares.
  void next_slice() { store_.clear(); }

  template <class T, class Base>
  static const T& as(const Base& base) {
    return static_cast<const T&>(base);
  }

 private:
  static int64_t per_second(const arrow::Array& times) {
    constexpr int64_t kPerSecond[] = {1, 1'000, 1'000'000, 1'000'000'000};
    const arrow::DataType& type = *times.type();
    return kPerSecond[type.id() == arrow::Type::DURATION ? as<arrow::DurationType>(type).unit()
                                                         : as<arrow::TimestampType>(type).unit()];
  }

  const Cells& words_of(const arrow::DictionaryArray& coded) {
    const auto [at, added] = dictionaries_.try_emplace(coded.data()->dictionary.get());
    if (added) {
      Texts lasting(file_);
      at->second.first = lasting.of(*coded.dictionary());
      at->second.second = std::move(lasting.store_);
    }
    return at->second.first;
  }

  std::string_view keep(std::string text) { return store_.emplace_back(std::move(text)); }

  template <class Text>
  static Cells each(const arrow::Array& array, Text text) {
    Cells cells(array.length());
    const bool has_nulls = array.null_count() != 0;
    for (int64_t i = 0; i < array.length(); ++i) {
      if (!has_nulls || array.IsValid(i)) cells[i] = text(i);
    }
    return cells;
  }

  template <class Array>
  static Cells strings(const arrow::Array& array) {
    return each(array, [&](int64_t i) { return trimmed(as<Array>(array).GetView(i)); });
  }

  // Addresses, hashes and 256-bit amounts come as raw bytes; some writers store text so too.
  template <class Array>
  Cells bytes(const arrow::Array& array) {
    Cells cells = each(array, [&](int64_t i) { return as<Array>(array).GetView(i); });
    size_t size = 0;
    for (const std::string_view raw : cells) size += 2 + 2 * raw.size();
    char* end = store_.emplace_back(size, '\0').data();
    for (std::string_view& cell : cells) {
      if (cell.size() != 20 && std::ranges::all_of(cell, absl::ascii_isprint)) {
        cell = trimmed(cell);
        continue;
      }
      char* start = end;
      end = std::copy_n("0x", 2, end);
      for (const uint8_t byte : cell) {
        *end++ = "0123456789abcdef"[byte >> 4];
        *end++ = "0123456789abcdef"[byte & 15];
      }
      cell = std::string_view(start, end);
    }
    return cells;
  }

  template <class T>
  Cells numbers(const arrow::Array& array, T divisor = 1) {
    constexpr size_t kLongest = 25;
    char* end = store_.emplace_back(array.length() * kLongest, '\0').data();
    const T* values = array.data()->GetValues<T>(1);
    return each(array, [&](int64_t i) {
      char* start = end;
      const T value = divisor == 1 ? values[i] : values[i] / divisor;
      end = write_number(start, start + kLongest, value);
      return std::string_view(start, end);
    });
  }

  // An id that a data frame stored as a float is 100000, not 1e+05. One that is too large for the
  // float keeps its exponent, which shows that it was rounded.
  template <class T>
  static char* write_number(char* start, char* limit, T value) {
    if constexpr (std::is_floating_point_v<T>) {
      if (value >= static_cast<T>(int64_t{1} << std::numeric_limits<T>::digits)) {
        return std::to_chars(start, limit, value, std::chars_format::scientific).ptr;
      }
      if (value > 0 && static_cast<T>(static_cast<int64_t>(value)) == value) {
        return std::to_chars(start, limit, static_cast<int64_t>(value)).ptr;
      }
    }
    return std::to_chars(start, limit, value).ptr;
  }

  // A duration is a time of day beside a date. As a bare count it would pass for a Unix time.
  Cells clocks(const arrow::Array& array) {
    return each(array, [&](int64_t i) {
      const int64_t seconds = as<arrow::DurationArray>(array).Value(i) / per_second(array);
      return keep(
          fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60));
    });
  }

  template <class Array>
  Cells lists(const arrow::Array& array) {
    const auto& list = as<Array>(array);
    if (list.value_type()->num_fields() > 0) return Cells(array.length());
    const Cells items = of(*list.values());
    return each(array, [&](int64_t i) {
      return keep(
          absl::StrJoin(std::span(items).subspan(list.value_offset(i), list.value_length(i)), ","));
    });
  }

  const std::string& file_;
  TextStore store_;
  std::map<const arrow::ArrayData*, std::pair<Cells, TextStore>> dictionaries_;
};

// A column whose rows become nodes, for tables such as Bitcoin's that hold lists of records.
class NestedColumn {
 public:
  NestedColumn(std::string_view name, std::shared_ptr<arrow::Array> array, Texts& texts)
      : name_(name), array_(std::move(array)) {
    const arrow::DataType& type = *array_->type();
    if (type.id() == arrow::Type::STRUCT) {
      for (int i = 0; i < type.num_fields(); ++i) {
        parts_.emplace_back(type.field(i)->name(), Texts::as<arrow::StructArray>(*array_).field(i),
                            texts);
      }
    } else if (type.id() == arrow::Type::LIST) {
      parts_.emplace_back("", Texts::as<arrow::ListArray>(*array_).values(), texts);
    } else if (type.id() == arrow::Type::LARGE_LIST) {
      parts_.emplace_back("", Texts::as<arrow::LargeListArray>(*array_).values(), texts);
    } else {
      cells_ = texts.of(*array_);
    }
  }

  void add(int64_t row, std::vector<Node>& nodes) const {
    const size_t at = nodes.size();
    if (parts_.empty()) return nodes.push_back({name_, cells_[row], 1, Node::kScalar});
    const auto add_items = [&](const auto& list) {
      for (int64_t i = list.value_offset(row); i < list.value_offset(row + 1); ++i) {
        parts_[0].add(i, nodes);
      }
    };
    const bool is_object = array_->type_id() == arrow::Type::STRUCT;
    nodes.push_back({.key = name_, .type = is_object ? Node::kObject : Node::kList});
    if (is_object) {
      for (const NestedColumn& part : parts_) part.add(row, nodes);
    } else if (array_->type_id() == arrow::Type::LIST) {
      add_items(Texts::as<arrow::ListArray>(*array_));
    } else {
      add_items(Texts::as<arrow::LargeListArray>(*array_));
    }
    nodes[at].span = nodes.size() - at;
  }

 private:
  std::string_view name_;
  std::shared_ptr<arrow::Array> array_;
  std::vector<NestedColumn> parts_;
  Cells cells_;
};

// One thread's way from Arrow's rows to the sink's.
struct Slicer {
  const arrow::Array& column_of(const arrow::RecordBatch& rows, size_t column) const {
    const auto array = rows.GetColumnByName(header.names[column]);
    if (!array) fail_damaged(name, "two columns have the same name");
    return *array;  // The batch keeps it.
  }

  Batch to_batch(const arrow::RecordBatch& rows, uint64_t first_row) {
    Batch batch;
    for (const size_t column : sink.wanted) {
      batch.columns.push_back(texts.of(column_of(rows, column)));
    }
    batch.row_numbers.resize(rows.num_rows());
    std::iota(batch.row_numbers.begin(), batch.row_numbers.end(), first_row);
    batch.whole_table = rows.num_rows() == row_count;
    return batch;
  }

  const std::string& name;
  const Header& header;
  const TableSink& sink;
  int64_t row_count;
  Texts texts{name};
};

}  // namespace

ArrowRows::ArrowRows(const std::string& name, std::vector<std::string> columns, int64_t row_count,
                     const OpenTable& open)
    : name_(name),
      header_{std::move(columns)},
      row_count_(row_count),
      records_(name, open),
      sink_(open(header_)) {
  if (!sink_) {
    fail<Unrecognised>("{} has no columns that are known: it has {}", name_,
                       quoted_cell(absl::StrJoin(header_.names, ", ")));
  }
}

int64_t ArrowRows::batch_size(bool coded) const {
  // Each batch has the whole dictionary, so those batches are large.
  return nested() ? kBatchRows / 16 : coded ? int64_t{1} << 20 : kBatchRows;
}

void ArrowRows::preview(const arrow::RecordBatch& rows, uint64_t first_row) {
  Slicer slicer{name_, header_, *sink_, row_count_};
  sink_->preview(slicer.to_batch(*rows.Slice(0, kBatchRows), first_row));
}

void ArrowRows::take(const arrow::RecordBatch& rows, uint64_t first_row) {
  Slicer slicer{name_, header_, *sink_, row_count_};
  Texts& texts = slicer.texts;
  if (sink_->takes_types) {
    TypedBatch batch{.rows = static_cast<size_t>(rows.num_rows())};
    for (const size_t column : sink_->wanted) {
      batch.columns.push_back(texts.typed(slicer.column_of(rows, column)));
    }
    if (sink_->take_typed(batch)) return;
  }
  if (!nested()) {
    for (int64_t row = 0; row < rows.num_rows(); row += kBatchRows, texts.next_slice()) {
      sink_->take(slicer.to_batch(*rows.Slice(row, kBatchRows), first_row + row));
    }
    return;
  }
  const NestedColumn table("", checked(name_, rows.ToStructArray()), texts);
  records_.read(first_row, [&](DocumentSink& sink) {
    std::vector<Node> nodes;
    for (int64_t row = 0; row < rows.num_rows(); ++row, nodes.clear()) {
      table.add(row, nodes);
      sink.take(nodes.front());
    }
    sink.finish();
  });
}

}  // namespace chainsift
