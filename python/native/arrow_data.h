#pragma once

#include <memory>

#include "native/bindings.h"

struct ArrowArrayStream;
namespace arrow {
class Table;
}

namespace chainsift {

// Tables cross as C structs, without a copy: the user's PyArrow may be another build of Arrow than
// ours. All of these need the GIL.

// The stream of any object with __arrow_c_stream__. Read it without the GIL.
std::shared_ptr<ArrowArrayStream> take_stream(nb::handle table);

// All of that stream.
std::shared_ptr<arrow::Table> take_table(nb::handle table);

// A pyarrow.Table.
nb::object give_table(const std::shared_ptr<arrow::Table>& table);

}  // namespace chainsift
