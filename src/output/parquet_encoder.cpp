#include <arrow/io/interfaces.h>
#include <arrow/result.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <list>

#include "base/parallel.h"
#include "output/encoder.h"
#include "output/escape.h"

namespace chainsift {
namespace {

// A row group waits in memory until it is whole, so wide tables get shorter ones.
constexpr size_t kMaxGroupRows = 1 << 19;
constexpr size_t kMaxGroupCells = 1 << 24;
constexpr size_t kBatchRows = 1024;

template <class Cell>
constexpr auto kTypeOf = std::is_same_v<Cell, std::string_view> ? parquet::Type::BYTE_ARRAY
                         : std::is_same_v<Cell, float>          ? parquet::Type::FLOAT
                         : std::is_same_v<Cell, double>         ? parquet::Type::DOUBLE
                         : std::is_same_v<Cell, int64_t>        ? parquet::Type::INT64
                                                                : parquet::Type::BOOLEAN;

class Sink : public arrow::io::OutputStream {
 public:
  explicit Sink(OutputFile& file) : file_(file) {}

  arrow::Status Write(const void* bytes, int64_t size) override {
    if (!closed_) file_.write({static_cast<const char*>(bytes), static_cast<size_t>(size)});
    position_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override {
    closed_ = true;
    return arrow::Status::OK();
  }
  bool closed() const override { return closed_; }

 private:
  OutputFile& file_;
  int64_t position_ = 0;
  bool closed_ = false;
};

template <class Cell>
void write_cells(parquet::ColumnWriter& writer, const std::vector<Cell>& cells, size_t begin,
                 size_t end) {
  using Writer = parquet::TypedColumnWriter<parquet::PhysicalType<kTypeOf<Cell>>>;
  std::array<typename Writer::T, kBatchRows> values;
  std::array<int16_t, kBatchRows> present;
  for (; begin < end; begin += kBatchRows) {
    const size_t rows = std::min(kBatchRows, end - begin);
    std::list<std::string> mended;
    size_t count = 0;
    for (size_t row = 0; row < rows; ++row) {
      Cell cell = cells[begin + row];
      present[row] = 1;
      if constexpr (std::is_floating_point_v<Cell>) {
        present[row] = !std::isnan(cell);
      } else if constexpr (std::is_same_v<Cell, std::string_view>) {
        // Sorted rows point to texts all over memory.
        const Cell ahead = cells[std::min(begin + row + 16, end - 1)];
        __builtin_prefetch(ahead.data());
        __builtin_prefetch(ahead.data() + ahead.size());
        if (!is_ascii(cell)) cell = mended.emplace_back(valid_utf8(cell));
      }
      values[count] = cell;
      count += present[row];
    }
    static_cast<Writer&>(writer).WriteBatch(rows, present.data(), nullptr, values.data());
  }
}

class ParquetEncoder : public TableEncoder {
 public:
  ParquetEncoder(OutputFile& file, const Table& columns) : sink_(std::make_shared<Sink>(file)) {
    using parquet::LogicalType;
    parquet::WriterProperties::Builder properties;
    properties.compression(parquet::Compression::SNAPPY)->disable_dictionary();
    parquet::schema::NodeVector fields;
    for (const TableColumn& column : columns) {
      const auto type = std::visit(
          []<class Cell>(const std::vector<Cell>&) { return kTypeOf<Cell>; }, column.values);
      const bool text = type == parquet::Type::BYTE_ARRAY;
      const std::string name = valid_utf8(column.name);
      if (text) properties.enable_dictionary(name);
      fields.push_back(parquet::schema::PrimitiveNode::Make(
          name, parquet::Repetition::OPTIONAL, text ? LogicalType::String() : LogicalType::None(),
          type));
    }
    const auto schema =
        parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, fields);
    writer_ = parquet::ParquetFileWriter::Open(
        sink_, std::static_pointer_cast<parquet::schema::GroupNode>(schema), properties.build());
  }

  // The library's destructor adds a footer, which would make an abandoned stream look whole.
  ~ParquetEncoder() override { static_cast<void>(sink_->Close()); }

  void write(const Table& block) override {
    for (size_t begin = 0; begin < block[0].size();) {
      if (room_ == 0) {
        group_ = writer_->AppendBufferedRowGroup();
        room_ = std::min(kMaxGroupRows, piece_count(kMaxGroupCells, block.size()));
      }
      const size_t end = std::min(block[0].size(), begin + room_);
      parallel_for(block.size(), 1, [&](size_t column, size_t) {
        parquet::ColumnWriter& writer = *group_->column(static_cast<int>(column));
        std::visit([&](const auto& cells) { write_cells(writer, cells, begin, end); },
                   block[column].values);
      });
      room_ -= end - begin;
      begin = end;
    }
  }

  void finish() override { writer_->Close(); }

 private:
  std::shared_ptr<Sink> sink_;
  std::unique_ptr<parquet::ParquetFileWriter> writer_;
  parquet::RowGroupWriter* group_ = nullptr;
  size_t room_ = 0;
};

}  // namespace

std::unique_ptr<TableEncoder> parquet_encoder(OutputFile& file, const Table& columns) {
  return std::make_unique<ParquetEncoder>(file, columns);
}

}  // namespace chainsift
