#pragma once

#include <map>
#include <string_view>

#include "base/random.h"
#include "features/settings.h"
#include "features/workspace.h"

namespace chainsift {

// The accounts that a model learns from, with their classes and weights.
struct TrainingAccounts {
  std::vector<AccountId> accounts;
  std::vector<uint8_t> abnormal;
  std::vector<float> weights;
  size_t presumed = 0;  // So many at the end have no label, and are only presumed normal.

  void add(AccountId account, bool is_abnormal, double weight) {
    accounts.push_back(account);
    abnormal.push_back(is_abnormal);
    weights.push_back(static_cast<float>(weight));
  }
};

struct NamedFamily {
  std::string name;
  FamilyPtr family;

  // Also records the family's version, and refuses one that this build does not compute.
  void save(Writer& writer) const;
  static NamedFamily load(Reader& reader);
};

// Fits families by name. One that needs no labels is fitted once, and serves every fold.
class FamilyFitter {
 public:
  FamilyFitter(Workspace& workspace, FeatureSettings settings, uint64_t seed);

  NamedFamily fit(const std::string& name, const TrainingAccounts& training = {});

  Workspace& workspace() const { return workspace_; }
  const FeatureSettings& settings() const { return settings_; }

 private:
  Workspace& workspace_;
  FeatureSettings settings_;
  uint64_t seed_;
  std::map<std::string, FamilyPtr> label_free_;
};

// All that a family may learn from. One that is not declared to use labels is given none.
struct Fitting {
  FamilyFitter& fitter;
  Workspace& workspace;
  const FeatureSettings& settings;
  const TrainingAccounts& training;
  Random random;
};

struct FamilyKind {
  std::string_view name;
  uint32_t version;  // Raised whenever the same saved state would give other values.
  bool uses_labels;
  FamilyPtr (*fit)(Fitting&);
  FamilyPtr (*load)(Reader&);
};

std::span<const FamilyKind> family_kinds();
const FamilyKind& family_kind(std::string_view name);

}  // namespace chainsift
