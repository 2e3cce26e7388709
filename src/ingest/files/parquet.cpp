#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>
#include <parquet/exception.h>

#include <algorithm>

#include "base/parallel.h"
#include "ingest/files/arrow_check.h"
#include "ingest/files/arrow_rows.h"

namespace chainsift {
namespace {

class ParquetReader {
 public:
  ParquetReader(InputFile& input, const OpenTable& open)
      : name_(input.name()),
        file_(input.seekable()),
        metadata_(open_file(nullptr)->parquet_reader()->metadata()),
        rows_(name_, names(), metadata_->num_rows(), open) {
    const parquet::SchemaDescriptor& schema = *metadata_->schema();
    for (int leaf = 0; leaf < schema.num_columns(); ++leaf) {
      const size_t column = schema.group_node()->FieldIndex(*schema.GetColumnRoot(leaf));
      if (rows_.nested() || std::ranges::count(rows_.sink().wanted, column) > 0)
        leaves_.push_back(leaf);
    }
    choose_batches();
  }

  void read() {
    std::vector<uint64_t> first_rows{1};
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      first_rows.push_back(first_rows.back() + metadata_->RowGroup(group)->num_rows());
    }
    // The first group waits with its first batch, which the sink must see before any other.
    std::vector<Group> groups(first_rows.size() - 1);
    for (size_t g = 0; g < groups.size() && !rows_.nested(); ++g) {
      if (!advance(groups[g], g)) continue;
      rows_.preview(*groups[g].rows, first_rows[g]);
      break;
    }
    parallel_for(groups.size(), 1, [&](size_t g, size_t) {
      Group group = std::move(groups[g]);
      uint64_t row = first_rows[g];
      run_jobs([&]() -> std::function<void()> {
        if (!group.rows && !advance(group, g)) return nullptr;
        const uint64_t first = std::exchange(row, row + group.rows->num_rows());
        return [this, first, rows = std::move(group.rows)] { rows_.take(*rows, first); };
      });
    });
  }

 private:
  struct Group {
    std::unique_ptr<parquet::arrow::FileReader> file;
    std::unique_ptr<arrow::RecordBatchReader> batches;
    std::shared_ptr<arrow::RecordBatch> rows;
  };

  std::vector<std::string> names() const {
    const parquet::schema::GroupNode& columns = *metadata_->schema()->group_node();
    std::vector<std::string> names(columns.field_count());
    for (int i = 0; i < columns.field_count(); ++i) names[i] = columns.field(i)->name();
    return names;
  }

  void choose_batches() {
    bool coded = false;
    std::shared_ptr<arrow::Schema> schema;
    checked(name_, open_file(metadata_)->GetSchema(&schema));
    for (const size_t column : rows_.sink().wanted) {
      coded |= schema->field(static_cast<int>(column))->type()->id() == arrow::Type::DICTIONARY;
    }
    for (const int leaf : leaves_) {
      if (!rows_.sink().takes_types || metadata_->num_row_groups() == 0) break;
      // Writers give up on a dictionary that grows large, and then Arrow would have to build one.
      constexpr int64_t kMostBytesEach = 24;
      const auto chunk = metadata_->RowGroup(0)->ColumnChunk(leaf);
      const auto is_plain = [](const parquet::PageEncodingStats& pages) {
        return pages.page_type != parquet::PageType::DICTIONARY_PAGE &&
               pages.encoding == parquet::Encoding::PLAIN;
      };
      if (chunk->type() == parquet::Type::BYTE_ARRAY &&
          std::ranges::none_of(chunk->encoding_stats(), is_plain) &&
          chunk->total_uncompressed_size() / kMostBytesEach < chunk->num_values()) {
        columns_.set_read_dictionary(leaf, true);
        coded = true;
      }
    }
    columns_.set_pre_buffer(false);
    columns_.set_batch_size(rows_.batch_size(coded));
  }

  std::unique_ptr<parquet::arrow::FileReader> open_file(
      const std::shared_ptr<parquet::FileMetaData>& known) const {
    parquet::ReaderProperties bytes(arrow::system_memory_pool());
    bytes.enable_buffered_stream();
    bytes.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    checked(name_, builder.Open(file_, bytes, known));
    return checked(name_,
                   builder.memory_pool(arrow::system_memory_pool())->properties(columns_)->Build());
  }

  bool advance(Group& group, size_t number) const {
    if (!group.file) {
      group.file = open_file(metadata_);
      group.batches =
          checked(name_, group.file->GetRecordBatchReader({static_cast<int>(number)}, leaves_));
    }
    group.rows = checked(name_, group.batches->Next());
    if (group.rows) checked(name_, group.rows->Validate());
    return group.rows != nullptr;
  }

  const std::string& name_;
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  parquet::ArrowReaderProperties columns_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  ArrowRows rows_;
  std::vector<int> leaves_;
};

}  // namespace

void read_parquet(InputFile& input, const OpenTable& open) {
  try {
    ParquetReader(input, open).read();
  } catch (const parquet::ParquetException& error) {
    fail_damaged(input.name(), error.what());
  }
}

}  // namespace chainsift
