#pragma once

#include <gmock/gmock.h>

#include <map>

#include "investigate/explanation.h"
#include "support/ledgers.h"

namespace chainsift {

// A small ledger with labels, asked about by address.
struct Inquiry {
  explicit Inquiry(const std::vector<Payment>& payments, Labels labels = {})
      : Inquiry(ledger_of(payments), std::move(labels)) {}
  Inquiry(Ledger whole, Labels labels)
      : ledger(std::move(whole)), scene(ledger, std::nullopt), known(std::move(labels), ledger) {}

  Trace trace(const std::string& address, const TraceSettings& settings = {}) const {
    return trace_funds(scene, known, ledger.find(address).value(), settings);
  }

  Explanation explain(const std::string& address,
                      const FollowSettings& settings = exposure_settings()) const {
    Workspace workspace(ledger, {scene.usual_asset()});
    return explain_account(
        scene, known, assess(nullptr, workspace, known, ledger.find(address).value()), settings);
  }

  // By "address ending", rounded to nine places.
  std::map<std::string, double> ends(const std::string& address,
                                     const TraceSettings& settings = {}) const {
    const Trace found = trace(address, settings);
    std::map<std::string, double> sums;
    for (const End& end : found.ends) {
      sums[fmt::format("{} {}", ledger.address(end.account),
                       ending_name(end.ending, found.direction))] += end.amount;
    }
    for (auto& [name, sum] : sums) sum = std::round(sum * 1e9) / 1e9;
    return sums;
  }

  Ledger ledger;
  Scene scene;
  KnownAccounts known;
};

}  // namespace chainsift
