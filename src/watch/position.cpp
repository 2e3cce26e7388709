#include "watch/position.h"

#include <nlohmann/json.hpp>

#include "ingest/services/memo.h"

namespace chainsift {

using nlohmann::json;

Position Position::in(const std::string& memo) {
  const json own = memo_part(memo, "watch");
  if (own.empty()) return {};
  Position position{.first_block = own.at("first_block"),
                    .time = own.at("time"),
                    .alert_bytes = own.at("alert_bytes"),
                    .waiting = own.at("waiting"),
                    .vouched = own.at("vouched")};
  for (const json& block : own.at("recent")) position.recent.push_back({block.at(0), block.at(1)});
  return position;
}

std::string Position::written_into(const std::string& memo) const {
  json blocks = json::array();
  for (const auto& [number, hash] : recent) blocks.push_back({number, hash});
  const json own = {
      {"first_block", first_block}, {"recent", std::move(blocks)}, {"time", time},
      {"alert_bytes", alert_bytes}, {"waiting", waiting},          {"vouched", vouched}};
  return with_memo_part(memo, "watch", own);
}

}  // namespace chainsift
