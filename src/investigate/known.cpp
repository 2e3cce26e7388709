#include "investigate/known.h"

#include <array>
#include <map>

#include "ingest/labels/words.h"
#include "ledger/ledger.h"

namespace chainsift {

Known classify(const Label& label) {
  const bool service = means_service(label.category, label.abnormal);
  if (!label.abnormal) return {&label, Nature::kOrdinary, service};
  if (means_sanctions(label.category)) return {&label, Nature::kSanctioned, service};
  const bool willing = service || means_willing_payers(label.category);
  return {&label, willing ? Nature::kIllicit : Nature::kScam, service};
}

std::string_view nature_name(Nature nature) {
  constexpr std::array kNames = {"ordinary", "scam", "illicit", "sanctioned"};
  return kNames[static_cast<size_t>(nature)];
}

std::string_view Known::category() const {
  if (!label->category.empty()) return label->category;
  return label->abnormal ? "abnormal" : "normal";
}

KnownAccounts::KnownAccounts(Labels labels, const Ledger& ledger)
    : labels_(std::move(labels)),
      labelled_(match_labels(labels_, ledger)),
      places_(ledger.account_count()) {
  std::map<std::pair<bool, std::string_view>, Known> by_category;
  for (const auto& [account, label] : labelled_) {
    const auto [at, added] = by_category.try_emplace({label->abnormal, label->category});
    if (added) at->second = classify(*label);
    known_.emplace_back(at->second).label = label;
    places_[account] = known_.size();
  }
}

}  // namespace chainsift
