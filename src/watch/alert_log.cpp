#include "watch/alert_log.h"

#include <absl/strings/numbers.h>
#include <openssl/sha.h>

#include <array>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/progress.h"

namespace chainsift {
namespace {

std::string alerts_path(const std::string& store) { return store + "/alerts.jsonl"; }

// Stops at the first line that is not taken.
void each_line(const PlainFile& file, uint64_t start, uint64_t end,
               const std::function<bool(std::string_view)>& take) {
  for (uint64_t most = 1 << 16; start < end;) {
    const std::string piece = file.read(start, std::min(most, end - start));
    std::string_view rest = piece;
    for (size_t size = 0; (size = rest.find('\n') + 1) != 0; rest.remove_prefix(size)) {
      if (!take(rest.substr(0, size))) return;
      start += size;
    }
    if (rest.size() < piece.size()) continue;
    if (piece.size() < most) fail("{} has been cut short or changed", file.path());
    most *= 2;
  }
}

}  // namespace

uint64_t matter_of(std::string_view words) {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const uint8_t*>(words.data()), words.size(), digest.data());
  uint64_t matter = 0;
  for (size_t i = 0; i < sizeof matter; ++i) matter = matter << 8 | digest[i];
  return matter;
}

AlertLog::AlertLog(const std::string& store, const Position& position)
    : file_(alerts_path(store)), saved_bytes_(position.alert_bytes) {
  if (saved_bytes_ > 0 && file_.size() == 0) {
    note(fmt::format("{} was removed, so accounts may be alerted again.", file_.path()));
    saved_bytes_ = 0;
  }
  try {
    each_line(file_, 0, saved_bytes_, [&](std::string_view line) {
      take_in(Json::parse(line));
      forget_before(position);
      return true;
    });
  } catch (const std::exception&) {
    fail("{} is damaged. Copy it again, or remove it to have accounts alerted anew", file_.path());
  }
  file_.cut_to(saved_bytes_);
}

bool AlertLog::stands(uint64_t matter) const {
  const auto found = turns_.find(matter);
  return found != turns_.end() && found->second % 2 == 1;
}

void AlertLog::raise(uint64_t matter, const Json& alert) {
  Json line = {{"id", fmt::format("{:016x}-{}", matter, turns_[matter] / 2 + 1)}};
  line.update(alert);
  add(line);
}

std::vector<std::string> AlertLog::retract_after(Block block) {
  std::vector<std::string> addresses;
  for (const Recent& alert : std::deque(recent_)) {
    if (alert.block <= block) continue;
    addresses.push_back(alert.address);
    add({{"id", alert.id + "-retracted"},
         {"type", "retraction"},
         {"address", alert.address},
         {"block", alert.block},
         {"retracts", alert.id},
         {"summary", fmt::format("Block {} has left the chain, and with it the {} alert on {}.",
                                 alert.block, alert.type, alert.address)}});
  }
  return addresses;
}

void AlertLog::add(const Json& line) {
  take_in(line);
  unsaved_ += json_text(line) + "\n";
  ++unsaved_counts_[line.at("type")];
}

void AlertLog::take_in(const Json& line) {
  const std::string id = line.at("id");
  ++turns_[std::stoull(id, nullptr, 16)];
  if (!line.contains("retracts")) {
    recent_.push_back({id, line.at("type"), line.at("address"), line.at("block")});
    return;
  }
  const auto found =
      std::ranges::find(recent_, line.at("retracts").get<std::string>(), &Recent::id);
  if (found != recent_.end()) recent_.erase(found);
}

void AlertLog::forget_before(const Position& position) {
  if (position.recent.empty()) return;
  while (!recent_.empty() && recent_.front().block <= position.recent.front().number) {
    recent_.pop_front();
  }
}

std::map<std::string, uint64_t> AlertLog::save(Position& position) {
  if (!unsaved_.empty()) {
    file_.write(saved_bytes_, unsaved_);
    file_.sync();
    saved_bytes_ += std::exchange(unsaved_, {}).size();
  }
  position.alert_bytes = saved_bytes_;
  forget_before(position);
  return std::exchange(unsaved_counts_, {});
}

AlertCursor::AlertCursor(const std::string& store, std::string_view recipient, uint64_t end)
    : alerts_(alerts_path(store)), mark_(fmt::format("{}/alerts.{}", store, recipient)) {
  const bool known = absl::SimpleAtoi(mark_.read(0, 64), &place_);
  move_to(known ? std::min(place_, end) : end);
  mark_.sync();
}

// A mark that a power cut loses only makes for repeats, so it is not synced.
void AlertCursor::move_to(uint64_t place) {
  mark_.write(0, fmt::format("{:020}\n", place));
  place_ = place;
}

void AlertCursor::look_ahead(uint64_t start, uint64_t end,
                             const std::function<bool(std::string_view)>& take) const {
  each_line(alerts_, start, end, take);
}

void AlertCursor::deliver(uint64_t end, const std::function<bool(std::string_view)>& take) {
  each_line(alerts_, place_, end, [&](std::string_view line) {
    if (!take(line)) return false;
    move_to(place_ + line.size());
    return true;
  });
}

}  // namespace chainsift
