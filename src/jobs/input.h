#pragma once

#include <optional>

#include "ingest/read_ledger.h"
#include "ledger/labels.h"

namespace chainsift {

// The transfers that a job works on.
struct Input {
  std::vector<std::string> paths;
  ReadSettings settings;
  std::optional<Ledger> ledger;  // One that was read before, in place of the paths.

  Options positionals();
  // Says what was read and what was left out. An input with no transfers is an error.
  Ledger read() const;
};

// A job is what a command does, apart from how it is asked for and where its result goes. Each has
// `options()`, for all that is not an input.
struct Job {
  Input input;
  std::vector<std::string> label_paths;  // These too may name the input's tables in memory.
};

void note_report(const ReadReport& report);

// Before the work starts: the output's folder exists, and it is none of the files to be read.
void check_output(const std::string& output, const std::vector<std::vector<std::string>>& inputs);

// Says how many labels matched. For learning, it is an error when none does.
enum class LabelUse : uint8_t { kLearning, kScreening };
std::vector<LabelledAccount> match_and_note(const Labels& labels, const Ledger& ledger,
                                            LabelUse use);

}  // namespace chainsift
