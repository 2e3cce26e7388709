#include "support/services/stand_in_explorer.h"

#include <fmt/format.h>

#include <algorithm>

namespace chainsift {
namespace {

using nlohmann::json;

constexpr uint32_t kStart = 1'600'000'000;
constexpr uint32_t kBlockSeconds = 12;

LoopbackReply reply(const char* status, const std::string& message, const json& result) {
  return {json{{"status", status}, {"message", message}, {"result", result}}.dump()};
}

}  // namespace

LoopbackReply StandInExplorer::refusal(const std::string& reason) {
  return reply("0", "NOTOK", reason);
}

std::vector<LoopbackRequest> StandInExplorer::take_requests() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(requests_, {});
}

json StandInExplorer::row(size_t number) const {
  const ListedTransfer& t = transfers[number];
  const bool internal = t.action == "txlistinternal";
  json row = {{"blockNumber", std::to_string(t.block)},
              {"timeStamp", std::to_string(t.time.value_or(kStart + kBlockSeconds * t.block))},
              {internal && blockscout ? "transactionHash" : "hash",
               fmt::format("0x{:032x}{:032x}", t.transaction, t.transaction == 0 ? number + 1 : 0)},
              {"from", t.from},
              {"to", t.to},
              {"value", t.value},
              {"contractAddress", t.token},
              {"input", "0x"}};
  if (t.action == "tokentx") {
    row.update({{"tokenName", "Test"}, {"tokenSymbol", "TST"}, {"tokenDecimal", t.decimals}});
    if (blockscout) row["logIndex"] = std::to_string(number);
    return row;
  }
  row["isError"] = t.failed ? "1" : "0";
  if (!internal) {
    row.update({{"transactionIndex", "0"}, {"txreceipt_status", t.failed ? "0" : "1"}});
  } else if (blockscout) {
    row.update({{"type", "call"}, {"callType", "call"}, {"index", std::to_string(number + 1)}});
  } else {
    // Calls of one depth share it.
    row.update({{"type", "call"}, {"traceId", number % 4 == 3 ? "0_1_1" : "0_1"}});
  }
  return row;
}

json StandInExplorer::rows(const std::string& action, const std::string& address, uint32_t first,
                           uint32_t last, size_t skip, size_t count) const {
  std::vector<size_t> numbers;
  for (size_t i = 0; i < transfers.size(); ++i) {
    const ListedTransfer& t = transfers[i];
    if (t.block >= first && t.block <= last && t.action == action &&
        (t.from == address || t.to == address)) {
      numbers.push_back(i);
    }
  }
  std::ranges::stable_sort(numbers, {}, [&](size_t i) { return transfers[i].block; });
  json list = json::array();
  for (size_t i = skip; i < std::min(numbers.size(), skip + count); ++i)
    list.push_back(row(numbers[i]));
  return list;
}

std::string StandInExplorer::whole_list(const std::string& action,
                                        const std::string& address) const {
  return reply("1", "OK", rows(action, address, 0, UINT32_MAX, 0, transfers.size())).body;
}

LoopbackReply StandInExplorer::answer(const LoopbackRequest& request) {
  {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
  }
  if (const auto own = on_request ? on_request(request) : std::nullopt) return *own;
  auto query = request.query;
  const auto number = [&](const char* name) { return std::stoul(query[name]); };
  if (!key.empty() && query["apikey"] != key) return refusal("Invalid API Key (#err2)");
  if (query[blockscout ? "chain_id" : "chainid"].empty()) {
    return refusal("Missing or unsupported chainid parameter (required for v2 api)");
  }
  if (query["action"] == "getblocknobytime") {
    uint32_t block = 0;
    for (const ListedTransfer& t : transfers) {
      if (t.time.value_or(kStart) <= number("timestamp")) block = std::max(block, t.block);
    }
    const std::string text = std::to_string(block);
    return reply("1", "OK", blockscout ? json{{"blockNumber", text}} : json(text));
  }
  if (query["module"] != "account" || query["sort"] != "asc")
    return refusal("Error! Missing Or invalid Module name");
  if (number("page") * number("offset") > 10'000) {
    return reply(
        "0", "Result window is too large, PageNo x Offset size must be less than or equal to 10000",
        nullptr);
  }
  if (number("endblock") - number("startblock") > widest) {
    return reply("0", "Query Timeout occured. Please select a smaller result dataset", nullptr);
  }
  const bool behind = query["action"] == "txlistinternal" && number("endblock") > indexed;
  const size_t size = std::min(number("offset"), cap);
  const json list = rows(query["action"], query["address"], number("startblock"),
                         behind ? indexed : number("endblock"), (number("page") - 1) * size, size);
  if (behind) return reply("2", "Some internal transactions have not yet been processed", list);
  if (!list.empty()) return reply("1", "OK", list);
  return reply("0", blockscout ? "No token transfers found" : "No transactions found", list);
}

}  // namespace chainsift
