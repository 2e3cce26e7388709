#include "investigate/json.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "investigate/reports.h"

namespace chainsift {
namespace {

template <class Items, class Convert>
Json list_of(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json with_turnover(Json object, const Turnover& turnover) {
  object["transfers_in"] = turnover.receipts;
  object["transfers_out"] = turnover.spends;
  object["received"] = turnover.received;
  object["sent"] = turnover.sent;
  return object;
}

// With the digits that a score file shows, not those of the nearest double.
Json shortest(float value) {
  if (std::isnan(value)) return nullptr;
  return Json::parse(fmt::format("{}", value));
}

Json endings_json(const std::array<double, kEndings>& sums, Direction direction) {
  Json list = Json::array();
  for (size_t i = 0; i < kEndings; ++i) {
    if (sums[i] == 0) continue;
    const auto ending = static_cast<Ending>(i);
    list.push_back({{"ending", ending_name(ending, direction)},
                    {"words", ending_words(ending, direction)},
                    {"cut_off", is_cut_off(ending)},
                    {"amount", sums[i]}});
  }
  return list;
}

std::string with_record(Json result, const Flags& record) {
  Json& written = result["record"];
  for (const auto& [name, value] : record) written[name] = value;
  return json_text(result, true) + "\n";
}

}  // namespace

std::string json_text(const Json& json, bool indented) {
  return json.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace);
}

Json time_json(Time time) { return time == kNoTime ? Json() : Json(format_time(time)); }

void JsonView::add_verdict(const Verdict& verdict, Json& object) {
  object["score"] = shortest(verdict.score);
  object["flagged"] = verdict.flagged;
  object["status"] = status_name(verdict.status);
}

Json JsonView::label(const Known& known) {
  return {{"abnormal", known.label->abnormal},
          {"category", known.category()},
          {"source", known.label->source},
          {"nature", nature_name(known.nature)},
          {"service", known.service}};
}

Json JsonView::account(AccountId account) const {
  Json object = {{"address", scene_.ledger().address(account)}};
  if (annotate_) annotate_(account, object);
  const Known* known = known_.find(account);
  object["label"] = known != nullptr ? label(*known) : Json();
  return object;
}

Json JsonView::asset(std::optional<AssetId> asset) const {
  if (!asset) return nullptr;
  return {{"id", scene_.ledger().assets()[*asset].id}, {"unit", scene_.unit(asset)}};
}

Json JsonView::counterparties(std::span<const Counterparty> parties) const {
  return list_of(parties, [&](const Counterparty& party) {
    return with_turnover({{"account", account(party.account)}}, party.turnover);
  });
}

Json JsonView::transfer(LedgerRow row, AccountId seen_by) const {
  const Transfer transfer = scene_.ledger().segments()[row.segment].transfer(row.row);
  const std::optional<Poisoning> poisoning = scene_.usual_graph().poisoning(row);
  const bool sent = transfer.from == seen_by;
  const bool hashed = transfer.hash != TransactionHash{};
  return {{"time", time_json(transfer.time)},
          {"sent", sent},
          {"counterparty", account(sent ? transfer.to : transfer.from)},
          {"amount", transfer.amount ? Json(transfer.amount->to_string()) : Json()},
          {"asset", asset(transfer.asset)},
          {"hash", hashed ? Json(fmt::format("{:02x}", fmt::join(transfer.hash, ""))) : Json()},
          {"poisoning", poisoning ? Json(bait_name(poisoning->bait)) : Json()}};
}

Json JsonView::step(const Step& step, Direction direction) const {
  return {{"hop", step.hop},
          {"from", scene_.ledger().address(step.sender(direction))},
          {"to", scene_.ledger().address(step.receiver(direction))},
          {"time", time_json(step.time)},
          {"amount", step.amount},
          {"traced", step.traced}};
}

Json JsonView::exposure(const Exposure& exposure) const {
  const auto route = [&](const Route& one) -> Json {
    return {
        {"account", account(one.account)},
        {"amount", one.amount},
        {"path", list_of(one.path, [&](const Step& s) { return step(s, exposure.direction); })}};
  };
  const auto category = [&](const CategoryExposure& one) -> Json {
    return {{"category", one.category},
            {"bearing", bearing_name(one.bearing)},
            {"share", one.amount() / exposure.total},
            {"direct", one.direct},
            {"indirect", one.indirect},
            {"accounts", one.accounts},
            {"routes", list_of(one.routes, route)}};
  };
  auto others = exposure.by_ending;
  others[static_cast<size_t>(Ending::kLabelled)] = 0;
  return {{"total", exposure.total},
          {"risk", exposure.amount(Bearing::kRisk)},
          {"categories", list_of(exposure.categories, category)},
          {"unlabelled", endings_json(others, exposure.direction)}};
}

Json JsonView::explanation(const Explanation& all) const {
  Json object = account(all.account);
  add_verdict(all.assessment.verdict, object);
  object["reasons"] = list_of(all.assessment.reasons, [](const Reason& reason) -> Json {
    return {{"words", reason.words}, {"log_odds", shortest(reason.log_odds)}};
  });
  object["findings"] = list_of(all.findings, [](const Finding& finding) -> Json {
    return {{"bearing", bearing_name(finding.bearing)}, {"words", finding.words}};
  });
  object["asset"] = asset(all.asset);
  object["history"] = with_turnover({{"first", time_json(all.first)},
                                     {"last", time_json(all.last)},
                                     {"counterparties", all.counterparty_count}},
                                    all.turnover);
  object["asset_count"] = all.asset_count;
  object["assets"] = list_of(all.assets, [&](const AssetUse& use) {
    return with_turnover(asset(use.asset), use.turnover);
  });
  object["timeline"] = list_of(all.timeline, [](const Period& period) {
    return with_turnover({{"time", time_json(period.time)}, {"balance", period.balance}},
                         period.turnover);
  });
  object["counterparties"] = counterparties(all.counterparties);
  object["dealing_count"] = all.dealing_count;
  object["dealings"] = list_of(all.dealings, [&](const Dealing& dealing) {
    return with_turnover({{"account", account(dealing.account)},
                          {"asset", asset(dealing.asset)},
                          {"bearing", bearing_name(dealing.bearing)}},
                         dealing.turnover);
  });
  object["lost"] = all.lost;
  Json& sides = object["exposure"];
  for (const Exposure& side : all.exposure) {
    sides[side.direction == Direction::kForward ? "sent" : "received"] = exposure(side);
  }
  const auto look_alike = [&](const LookAlike& one) -> Json {
    return {{"target", scene_.ledger().address(one.first.target)},
            {"poisoner", scene_.ledger().address(one.first.poisoner)},
            {"imitated", scene_.ledger().address(one.first.imitated)},
            {"bait", bait_name(one.first.bait)},
            {"transfers", one.baits},
            {"paid", one.paid}};
  };
  object["poisoning"] = {{"received", all.poisonings.as_target},
                         {"sent", all.poisonings.as_poisoner},
                         {"look_alikes", list_of(all.look_alikes, look_alike)}};
  return object;
}

Json JsonView::trace(const Trace& trace, size_t most) const {
  const auto end_json = [&](const End& end) -> Json {
    return {{"account", account(end.account)},
            {"hop", trace.steps[end.step].hop},
            {"ending", ending_name(end.ending, trace.direction)},
            {"amount", end.amount}};
  };
  return {{"address", scene_.ledger().address(trace.origin)},
          {"direction", direction_name(trace.direction)},
          {"asset", asset(trace.asset)},
          {"total", trace.total},
          {"untimed", trace.untimed},
          {"endings", endings_json(trace.by_ending(), trace.direction)},
          {"end_count", trace.ends.size()},
          {"ends", list_of(trace.largest_ends(most), end_json)},
          {"step_count", trace.steps.size()},
          {"steps", list_of(trace.largest_steps(most),
                            [&](const Step& one) { return step(one, trace.direction); })}};
}

std::string explanation_json(const Scene& scene, const KnownAccounts& known,
                             const Explanation& explanation, const Flags& record) {
  return with_record(JsonView(scene, known).explanation(explanation), record);
}

std::string trace_json(const Scene& scene, const KnownAccounts& known, const Trace& trace,
                       const Flags& record) {
  return with_record(JsonView(scene, known).trace(trace, SIZE_MAX), record);
}

}  // namespace chainsift
