#pragma once

#include <map>
#include <memory>
#include <string>

namespace arrow {
class Table;
}

namespace chainsift {

// Tables in memory, by the names that stand for them among the paths of an input.
using MemoryTables = std::map<std::string, std::shared_ptr<arrow::Table>>;

}  // namespace chainsift
