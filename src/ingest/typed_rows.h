#pragma once

#include "ingest/row_reader.h"

namespace chainsift {

// Whether a table is only senders, receivers, whole coins and times.
bool is_bare_table(const TableContext& table);

// The fast twin of read_rows for a bare table in Parquet: no number passes through text, and each
// address in a dictionary is looked up once. False, with no row added, when a cell needs more care.
bool read_typed_rows(const TableContext& table, const TypedBatch& batch, Harvest& harvest);

}  // namespace chainsift
