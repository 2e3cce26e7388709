#pragma once

#include "native/bindings.h"
#include "output/table.h"

namespace chainsift {

// A pyarrow.Table of what `work` writes, with the columns that a Parquet file would have.
// `work` runs as `released` does.
nb::object written_table(const std::function<void(const OpenWriter&)>& work, int threads = 0);

}  // namespace chainsift
