#include "ingest/services/memo.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace chainsift {
namespace {

nlohmann::json parsed(std::string_view memo) {
  if (memo.empty()) return nlohmann::json::object();
  nlohmann::json whole = nlohmann::json::parse(memo, nullptr, false);
  if (!whole.is_object()) fail("the store was written by something else; fetch into a new one");
  return whole;
}

}  // namespace

nlohmann::json memo_part(std::string_view memo, const std::string& writer) {
  return parsed(memo).value(writer, nlohmann::json::object());
}

std::string with_memo_part(std::string_view memo, const std::string& writer,
                           const nlohmann::json& part) {
  nlohmann::json whole = parsed(memo);
  whole[writer] = part;
  return whole.dump();
}

void BlockSpans::add(Span span) {
  std::erase_if(spans, [&](const Span& held) {
    if (held.second + 1 < span.first || span.second + 1 < held.first) return false;
    span = {std::min(span.first, held.first), std::max(span.second, held.second)};
    return true;
  });
  spans.insert(std::ranges::lower_bound(spans, span), span);
}

std::vector<BlockSpans::Span> BlockSpans::lacking(Span wanted) const {
  std::vector<Span> gaps;
  for (const auto& [first, last] : spans) {
    if (last < wanted.first || first > wanted.second) continue;
    if (first > wanted.first) gaps.emplace_back(wanted.first, first - 1);
    wanted.first = last + 1;
  }
  if (wanted.first <= wanted.second) gaps.push_back(wanted);
  return gaps;
}

BlockSpans fetched_blocks(std::string_view memo) {
  return {memo_part(memo, "fetch").value("blocks", std::vector<BlockSpans::Span>())};
}

}  // namespace chainsift
