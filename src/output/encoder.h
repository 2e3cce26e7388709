#pragma once

#include <memory>

#include "base/file.h"
#include "output/table.h"

namespace chainsift {

// One format behind TableWriter, which has checked the blocks' shape.
class TableEncoder {
 public:
  virtual ~TableEncoder() = default;
  virtual void write(const Table& block) = 0;
  virtual void finish() {}
};

// `columns` gives names and types; its rows are not written.
std::unique_ptr<TableEncoder> csv_encoder(OutputFile& file, const Table& columns);
std::unique_ptr<TableEncoder> json_lines_encoder(OutputFile& file, const Table& columns);
std::unique_ptr<TableEncoder> parquet_encoder(OutputFile& file, const Table& columns);

}  // namespace chainsift
