#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "investigate/explanation.h"

namespace chainsift {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json, bool indented = false);
// Null for kNoTime.
Json time_json(Time time);

// Results as JSON, the same for the commands and the server. src/server/openapi.json describes it.
class JsonView {
 public:
  // Adds to the object of each account that is named.
  using Annotate = std::function<void(AccountId account, Json& object)>;

  JsonView(const Scene& scene, const KnownAccounts& known, Annotate annotate = {})
      : scene_(scene), known_(known), annotate_(std::move(annotate)) {}

  // Sets score, flagged and status, as a score file has them.
  static void add_verdict(const Verdict& verdict, Json& object);
  static Json label(const Known& known);

  Json account(AccountId account) const;
  Json asset(std::optional<AssetId> asset) const;
  Json counterparties(std::span<const Counterparty> parties) const;
  Json transfer(LedgerRow row, AccountId seen_by) const;
  Json explanation(const Explanation& all) const;
  // With the `most` largest of its steps and of its ends.
  Json trace(const Trace& trace, size_t most) const;

 private:
  Json step(const Step& step, Direction direction) const;
  Json exposure(const Exposure& exposure) const;

  const Scene& scene_;
  const KnownAccounts& known_;
  Annotate annotate_;
};

}  // namespace chainsift
