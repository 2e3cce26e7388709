#include "investigate/known.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "ledger/address.h"
#include "ledger/ledger.h"

namespace chainsift {

Known classify(const Label& label) {
  const bool service = means_service(label.category, label.abnormal);
  if (!label.abnormal) return {&label, Nature::kOrdinary, service};
  if (means_sanctions(label.category)) return {&label, Nature::kSanctioned, service};
  if (service || means_willing_payers(label.category)) return {&label, Nature::kIllicit, service};
  const Scheme scheme = scheme_of(label.category);
  if (scheme != Scheme::kNone) return {&label, Nature::kScam, false, scheme};
  return {&label, is_generic(label.category) ? Nature::kUnspecified : Nature::kIllicit, false};
}

const Label* label_of(const Labels& labels, std::string_view typed_address) {
  const std::string address = canonical_address(typed_address);
  const auto found = std::ranges::lower_bound(labels, address, {}, &Label::address);
  return found != labels.end() && found->address == address ? &*found : nullptr;
}

std::string words_for_absent(const Label& label) {
  return printable(fmt::format("{} is {}, but the input has no transfer of it", label.address,
                               classify(label).words()));
}

std::string_view nature_name(Nature nature) {
  constexpr std::array kNames = {"ordinary", "unspecified", "scam", "illicit", "sanctioned"};
  return kNames[static_cast<size_t>(nature)];
}

std::string_view Known::category() const {
  if (!label->category.empty()) return label->category;
  return label->abnormal ? "abnormal" : "normal";
}

std::string Known::words() const {
  const std::string_view standing = label->abnormal ? "listed" : "cleared";
  return fmt::format("{} as {}{}", decided ? standing : "labelled", category(),
                     label->source.empty() ? "" : ", by " + label->source);
}

KnownAccounts::KnownAccounts(Labels labels, const Ledger& ledger, Labels services)
    : labels_(std::move(labels)),
      services_(std::move(services)),
      labelled_(match_labels(labels_, ledger)),
      places_(ledger.account_count()) {
  std::map<std::pair<bool, std::string_view>, Known> by_category;
  for (const auto& [account, label] : labelled_) {
    const auto [at, added] = by_category.try_emplace({label->abnormal, label->category});
    if (added) at->second = classify(*label);
    known_.emplace_back(at->second).label = label;
    places_[account] = known_.size();
  }
  for (const Label& label : services_) {
    const std::optional<AccountId> account = ledger.find(label.address);
    if (!account) continue;
    const bool mixer = means_service(label.category, true);
    const Known service{&label, mixer ? Nature::kIllicit : Nature::kOrdinary, true, Scheme::kNone,
                        false};
    if (places_[*account] == 0) {
      known_.push_back(service);
      places_[*account] = known_.size();
    }
    // A label that lists or clears it stands, but it still pools money.
    Known& known = known_[places_[*account] - 1];
    if (!known.decided && mixer) known = service;
    known.service = true;
  }
}

}  // namespace chainsift
