#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ingest/read_ledger.h"
#include "ledger/labels.h"
#include "output/table.h"

namespace chainsift {

// The arguments of every command that reads a ledger.
struct Input {
  std::vector<std::string> paths;
  ReadSettings settings;

  Options positionals();
  // Says what was read and what was left out. An input with no transfers is an error.
  Ledger read() const;
};

void note_report(const ReadReport& report);

// Options that several commands have.
Option labels_option(std::vector<std::string>& paths, std::string help);
Option method_option(std::string& method);
Option model_option(std::string& path, std::string help);
Option asset_option(std::string& asset);
Option seed_option(uint64_t& seed);
Option json_option(bool& json);
Option output_option(std::string& path, std::string help);

// Says how many labels matched. For learning, it is an error when none does.
enum class LabelUse : uint8_t { kLearning, kScreening };
std::vector<LabelledAccount> match_and_note(const Labels& labels, const Ledger& ledger,
                                            LabelUse use);

// Before the work starts: the output's folder exists, and it is none of the files to be read.
void check_output(const std::string& output, const std::vector<std::vector<std::string>>& inputs);

// By the file's ending; on standard output CSV, or JSON lines with --json.
TableFormat output_format(const std::string& output, bool json);

void print(std::string_view text);

}  // namespace chainsift
