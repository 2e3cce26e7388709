#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/options.h"
#include "ledger/ledger.h"

namespace chainsift {

struct ReadSettings {
  Options options();
};

// What was read, and what was left out and why.
struct ReadReport {
  uint64_t rows = 0;
  std::map<std::string, uint64_t> skipped;  // Rows by reason.
  std::vector<std::string> notes;
};

struct LoadedLedger {
  Ledger ledger;
  ReadReport report;
};

// Reads files, folders and "-" (standard input) into one ledger.
LoadedLedger read_ledger(const std::vector<std::string>& inputs, const ReadSettings& settings = {});

}  // namespace chainsift
