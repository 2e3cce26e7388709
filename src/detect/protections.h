#pragma once

#include "detect/model.h"

namespace chainsift {

// Why an account that the model would have flagged is not.
enum class Shield : uint8_t {
  kNone,
  kVictim,   // It lost money to known abnormal accounts.
  kService,  // It deals with anyone.
};
std::string_view shield_words(Shield shield);

struct Judgement {
  std::vector<float> raw;
  std::vector<Shield> shields;
};

// The pipeline's outputs, held under the threshold for the innocent. It goes by the labels that the
// model remembers, or by `labelled` for one that remembers none.
Judgement judge(const Model& model, Workspace& workspace, std::span<const AccountId> accounts,
                std::span<const LabelledAccount> labelled = {});

}  // namespace chainsift
