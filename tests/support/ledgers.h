#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>
#include <vector>

#include "base/random.h"
#include "ledger/ledger.h"

namespace chainsift {

// A transfer as a test writes it.
struct Payment {
  std::string from;
  std::string to;
  double amount = NAN;
  Time time = kNoTime;
  std::string asset = "native";
};

inline std::vector<Draft> drafts_of(const std::vector<Payment>& payments) {
  std::vector<Draft> drafts(1);
  Draft& draft = drafts.front();
  for (const Payment& payment : payments) {
    Transfer transfer{.from = draft.account(payment.from),
                      .to = draft.account(payment.to),
                      .asset = draft.asset({.id = payment.asset}),
                      .time = payment.time};
    if (!std::isnan(payment.amount))
      transfer.amount = Amount::parse(fmt::format("{}", payment.amount));
    draft.add(transfer);
  }
  return drafts;
}

inline Ledger ledger_of(const std::vector<Payment>& payments) {
  Ledger ledger;
  ledger.append(drafts_of(payments));
  return ledger;
}

// With hubs, repeated pairs, transfers to oneself, ties in time, zeros and a second asset.
inline std::vector<Payment> random_payments(size_t accounts, size_t count, Random& random) {
  const auto someone = [&] {
    return fmt::format(
        "a{}", static_cast<int>(std::pow(random.uniform(), 3) * static_cast<double>(accounts)));
  };
  std::vector<Payment> payments(count);
  for (Payment& payment : payments) {
    payment = {someone(), someone(), static_cast<double>(random.below(40)) / 8,
               static_cast<Time>(1'600'000'000 + 600 * random.below(count)),
               random.chance(0.1) ? "token" : "native"};
  }
  return payments;
}

}  // namespace chainsift
