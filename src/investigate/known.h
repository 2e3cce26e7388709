#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ledger/labels.h"

namespace chainsift {

// What a label's class and category make of an account.
enum class Nature : uint8_t {
  kOrdinary,
  kScam,     // Those who pay it are its victims. Any abnormal account that is not one of the next.
  kIllicit,  // Those who pay it do so knowingly: markets, mixers, laundering.
  kSanctioned,
};
std::string_view nature_name(Nature nature);

struct Known {
  const Label* label;
  Nature nature;
  bool service;  // It pools its customers' money, so funds cannot be followed through it.

  // "abnormal" or "normal" where the label names none.
  std::string_view category() const;
};

Known classify(const Label& label);

// Labels, by the accounts of one ledger.
class KnownAccounts {
 public:
  KnownAccounts(Labels labels, const Ledger& ledger);
  KnownAccounts(const KnownAccounts&) = delete;
  KnownAccounts& operator=(const KnownAccounts&) = delete;

  const Labels& labels() const { return labels_; }
  std::span<const LabelledAccount> labelled() const { return labelled_; }

  // Null for an account with no label.
  const Known* find(AccountId account) const {
    return places_[account] == 0 ? nullptr : &known_[places_[account] - 1];
  }
  bool listed(AccountId account) const {
    return places_[account] != 0 && find(account)->label->abnormal;
  }

 private:
  Labels labels_;
  std::vector<LabelledAccount> labelled_;
  std::vector<Known> known_;
  std::vector<uint32_t> places_;  // By account, counting from 1.
};

}  // namespace chainsift
