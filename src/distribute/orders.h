#pragma once

#include <optional>

#include "detect/presumed.h"
#include "distribute/post.h"
#include "ledger/labels.h"

namespace chainsift::distribute {

enum class Stage : uint8_t {
  kRead,
  kGather,
  kRound,
  kScore,
  // For training alone.
  kCensus,
  kSample,
  kSpread,  // A round of the labels' spread, and nothing else.
  kDescribe,
  kDescribeLabels,
};

struct KnownAccount {
  GlobalId id;
  uint32_t abnormal;
  uint32_t lane;
};

// What the driver tells every task of a step. A stage reads only some of it.
struct Orders {
  Stage stage = Stage::kRead;
  uint32_t round = 0;
  uint32_t partitions = 1;
  bool training = false;
  // The basis. Before it is settled, the asset is the one that was asked for, if any.
  std::optional<std::string> asset;
  bool times = false;

  Labels labels;
  std::vector<KnownAccount> known;  // The labels that spread.
  bool lanes = false;               // Some of those accounts will be described themselves.
  std::vector<GlobalId> accounts;   // The labelled ones in the rounds, or those to describe.

  std::vector<Stature> listed;  // Of a blocklist's accounts.
  std::vector<double> shares;   // Of each kind of account, to sample.
  uint64_t seed = 0;

  std::string model;
  bool screening = false;
  uint64_t reasons = 0;

  Step step() const;
  static Orders parse(std::string_view bytes);
};

}  // namespace chainsift::distribute
