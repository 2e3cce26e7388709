#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <map>

#include "investigate/json.h"
#include "watch/plain_file.h"
#include "watch/position.h"

namespace chainsift {

// What an alert is about, as a number that is the same in every run and release. While one stands,
// no other is raised on its matter.
uint64_t matter_of(std::string_view words);

// Every alert of a store, a JSON line each, in a file beside its segments. Lines count once the
// store's position says so, which makes them as durable as the rows that they speak of.
class AlertLog {
 public:
  // Drops what a kill left beyond the position.
  AlertLog(const std::string& store, const Position& position);

  bool stands(uint64_t matter) const;
  // Gives it an id. It needs a `type`, an `address`, and the last `block` that it rests on.
  void raise(uint64_t matter, const Json& alert);
  // Those that rest on later blocks than this. Returns their addresses.
  std::vector<std::string> retract_after(Block block);

  // Puts the new lines on the disk, and the file's length into the position. Returns how many there
  // are of each type.
  std::map<std::string, uint64_t> save(Position& position);

 private:
  struct Recent {
    std::string id;
    std::string type;
    std::string address;
    Block block;
  };

  void add(const Json& line);
  void take_in(const Json& line);
  void forget_before(const Position& position);

  PlainFile file_;
  uint64_t saved_bytes_ = 0;
  std::string unsaved_;
  std::map<std::string, uint64_t> unsaved_counts_;
  // Alerts and retractions on each matter, which alternate.
  absl::flat_hash_map<uint64_t, uint32_t> turns_;
  std::deque<Recent> recent_;  // Standing ones that a reorganisation could still reach.
};

// How far one recipient has got through a store's alerts. That outlasts a restart.
class AlertCursor {
 public:
  // A recipient that the store has not had before begins at `end`.
  AlertCursor(const std::string& store, std::string_view recipient, uint64_t end);

  uint64_t place() const { return place_; }
  // Hands over each line up to `end`, with its line break, and stops at one that is not taken.
  void deliver(uint64_t end, const std::function<bool(std::string_view line)>& take);
  // The same from any line's start, and the recipient gets no further by it.
  void look_ahead(uint64_t start, uint64_t end,
                  const std::function<bool(std::string_view line)>& take) const;

 private:
  void move_to(uint64_t place);

  PlainFile alerts_;
  PlainFile mark_;
  uint64_t place_ = 0;
};

}  // namespace chainsift
