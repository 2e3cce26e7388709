#pragma once

#include <string>
#include <vector>

#include "ledger/labels.h"

namespace chainsift {

// Reads and merges label files, noting conflicts. `group_column`, when named, fills Label::group.
Labels read_labels(const std::vector<std::string>& paths, const std::string& group_column = "");

// The canonical addresses of a list or of a table's address column, each once.
std::vector<std::string> read_addresses(const std::string& path);

}  // namespace chainsift
