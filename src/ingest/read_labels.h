#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ingest/files/memory_table.h"
#include "ledger/labels.h"

namespace chainsift {

struct LabelReport {
  uint64_t rows = 0;
  uint64_t undecided = 0;              // Rows that say neither abnormal nor normal.
  std::vector<std::string> conflicts;  // Addresses that are called both.
};

// Reads and merges label files and folders, noting conflicts. The labels are in order of address.
// `group_column`, when named, fills Label::group.
Labels read_labels(const std::vector<std::string>& paths, const std::string& group_column = "",
                   LabelReport* report = nullptr, const MemoryTables& tables = {});

struct LabelsAndServices {
  Labels labels;
  // Mixers, casinos and the like that a file calls neither abnormal nor normal. Nothing may learn
  // from them, or list or clear them. An address may stand more than once.
  Labels services;
};
LabelsAndServices read_labels_and_services(const std::vector<std::string>& paths,
                                           const MemoryTables& tables = {});

// The canonical addresses of a list or of a table's address column, each once.
std::vector<std::string> read_addresses(const std::string& path, const MemoryTables& tables = {});

}  // namespace chainsift
