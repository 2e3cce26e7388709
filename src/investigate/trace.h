#pragma once

#include <array>
#include <string>

#include "base/options.h"
#include "investigate/known.h"
#include "investigate/mixing.h"
#include "investigate/scene.h"

namespace chainsift {

// How money is followed, in a trace and for exposure alike.
struct FollowSettings {
  std::string asset;
  std::string rule = "haircut";
  int hops = 5;
  int hub_size = 1000;
  double min_share = 1e-6;
  uint64_t work = 20'000'000;

  Options options();
};

struct TraceSettings {
  FollowSettings follow;
  std::string direction = "forward";
  std::string since;
  std::string until;

  Options options();
};

std::string_view direction_name(Direction direction);

// The traced part of one transfer.
struct Step {
  static constexpr uint32_t kFirst = UINT32_MAX;

  AccountId near;  // The end that the trace reached first.
  AccountId far;
  uint32_t hop;
  uint32_t event;   // Its place in the near account's history.
  uint32_t parent;  // The step of the hop before that gave it most.
  Time time;
  double amount;
  double traced;

  AccountId sender(Direction way) const { return way == Direction::kForward ? near : far; }
  AccountId receiver(Direction way) const { return way == Direction::kForward ? far : near; }
};

enum class Ending : uint8_t {
  kLabelled,
  kReturned,
  kStays,  // Forward, it is still held. Backward, no known receipt paid for it.
  // The limits.
  kHub,
  kHopLimit,
  kTooSmall,
  kWorkLimit,
};
constexpr size_t kEndings = 7;
constexpr bool is_cut_off(Ending ending) { return ending >= Ending::kHub; }
std::string_view ending_name(Ending ending, Direction direction);
// "still held", "cut off at a hub"
std::string_view ending_words(Ending ending, Direction direction);

// Money that was followed no further than this account.
struct End {
  AccountId account;
  uint32_t step;  // The largest that reached it in that hop.
  Ending ending;
  double amount;
};

struct Trace {
  AccountId origin;
  AssetId asset;
  Direction direction;
  double total = 0;         // What the origin sent or received. The ends add up to it.
  bool untimed = false;     // It met transfers with no time, and took them to be last.
  std::vector<Step> steps;  // In order of hop.
  std::vector<End> ends;
  Time since = 0;  // It starts from the transfers of this period.
  Time until = kNoTime;

  std::array<double, kEndings> by_ending() const;
  std::vector<End> largest_ends(size_t most) const;
  // In order of hop, then time.
  std::vector<Step> largest_steps(size_t most) const;
  // The steps from the origin to this one, in the order in which the money moved.
  std::vector<Step> path_to(uint32_t step) const;
};

enum class StopAt : uint8_t { kServices, kAnyLabel };

// Throws Error for a ledger with no amounts.
Trace trace_funds(const Scene& scene, const KnownAccounts& known, AccountId origin,
                  const TraceSettings& settings, StopAt stop_at = StopAt::kServices);
// The same in `asset`, whatever the settings name.
Trace trace_funds(const Scene& scene, const KnownAccounts& known, AccountId origin, AssetId asset,
                  const TraceSettings& settings, StopAt stop_at);

constexpr std::string_view kUntimedWords =
    "Transfers with no time are taken to come last: in order of block, or else all at once.";

}  // namespace chainsift
