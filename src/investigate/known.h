#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ingest/labels/words.h"
#include "ledger/labels.h"

namespace chainsift {

// What a label's class and category make of an account.
enum class Nature : uint8_t {
  kOrdinary,
  kUnspecified,  // Listed with no word of why, so those who pay it may be its victims.
  kScam,         // Those who pay it are its victims.
  kIllicit,      // Markets, mixers, laundering, and any other category of abnormal account.
  kSanctioned,
};
std::string_view nature_name(Nature nature);

struct Known {
  const Label* label;
  Nature nature;
  bool service;  // It pools its customers' money, so funds cannot be followed through it.
  Scheme scheme = Scheme::kNone;  // Of a scam.
  bool decided = true;            // False for a service that is neither listed nor cleared.

  // "abnormal" or "normal" where the label names none.
  std::string_view category() const;
  // "listed as phishing, by reports.csv"
  std::string words() const;
};

Known classify(const Label& label);

// Null for an address with none. `labels` are in order of address.
const Label* label_of(const Labels& labels, std::string_view typed_address);
// For an address that the ledger lacks: whoever screens it must still hear of its label.
std::string words_for_absent(const Label& label);

// Labels, by the accounts of one ledger.
class KnownAccounts {
 public:
  // `services` are those of read_labels_and_services, and are not among labels() or labelled().
  KnownAccounts(Labels labels, const Ledger& ledger, Labels services = {});
  KnownAccounts(const KnownAccounts&) = delete;
  KnownAccounts& operator=(const KnownAccounts&) = delete;

  const Labels& labels() const { return labels_; }
  bool empty() const { return labels_.empty() && services_.empty(); }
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
  Labels services_;
  std::vector<LabelledAccount> labelled_;
  std::vector<Known> known_;
  std::vector<uint32_t> places_;  // By account, counting from 1.
};

}  // namespace chainsift
