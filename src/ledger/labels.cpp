#include "ledger/labels.h"

#include <algorithm>

#include "ledger/ledger.h"

namespace chainsift {

std::vector<LabelledAccount> match_labels(const Labels& labels, const Ledger& ledger) {
  std::vector<LabelledAccount> matched;
  for (const Label& label : labels) {
    if (const auto account = ledger.find(label.address)) matched.push_back({*account, &label});
  }
  std::ranges::sort(matched, {}, &LabelledAccount::account);
  return matched;
}

}  // namespace chainsift
