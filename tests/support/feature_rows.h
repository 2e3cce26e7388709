#pragma once

#include <map>
#include <numeric>

#include "features/catalogue.h"
#include "features/telling.h"
#include "support/ledgers.h"

namespace chainsift {

// One family's features of some payments, looked up by address and name.
class FeatureRows {
 public:
  FeatureRows(const std::string& family, const std::vector<Payment>& payments,
              const std::map<std::string, bool>& labels = {})
      : ledger_(ledger_of(payments)) {
    Workspace workspace(ledger_, {kNativeAsset});
    TrainingAccounts training;
    for (const auto& [address, abnormal] : labels)
      training.add(*ledger_.find(address), abnormal, 1);
    const FamilyPtr fitted = FamilyFitter(workspace, {}, 1).fit(family, training).family;
    std::vector<AccountId> accounts(ledger_.account_count());
    std::iota(accounts.begin(), accounts.end(), 0);
    features_ = fitted->features();
    rows_ = workspace.rows(fitted, accounts);
  }

  std::vector<std::string> addresses() const {
    std::vector<std::string> all;
    all.reserve(ledger_.account_count());
    for (AccountId a = 0; a < ledger_.account_count(); ++a) all.emplace_back(ledger_.address(a));
    return all;
  }
  std::vector<float> row(const std::string& address) const {
    const std::span<const float> values = rows_.row(*ledger_.find(address));
    return {values.begin(), values.end()};
  }
  double operator()(const std::string& address, const std::string& name) const {
    return row(address).at(column(name));
  }
  std::string told(const std::string& address, const std::string& name) const {
    return tell(features_, column(name), row(address));
  }
  const std::vector<Feature>& features() const { return features_; }

 private:
  size_t column(const std::string& name) const {
    return std::ranges::find(features_, name, &Feature::name) - features_.begin();
  }

  Ledger ledger_;
  std::vector<Feature> features_;
  Matrix rows_;
};

}  // namespace chainsift
