#pragma once

#include "investigate/profile.h"
#include "investigate/trace.h"

namespace chainsift {

// Money that reached one labelled account, or came from it, in a certain number of hops.
struct Route {
  AccountId account;
  double amount;
  std::vector<Step> path;  // The way that most of it took.
};

struct CategoryExposure {
  std::string category;
  Bearing bearing;
  double direct = 0;
  double indirect = 0;
  size_t accounts = 0;
  std::vector<Route> routes;  // The largest few.

  double amount() const { return direct + indirect; }
};

// Where all that an account received came from, or where all that it sent went. Each sum stops at
// the first labelled account, so none counts twice and an account known to be normal passes no
// risk on.
struct Exposure {
  AssetId asset;
  Direction direction;
  double total = 0;
  bool untimed = false;
  std::vector<CategoryExposure> categories;  // Risks, then losses, then the rest; each by amount.
  std::array<double, kEndings> by_ending{};

  double amount(Bearing bearing) const;
};

// Exposure looks less far than a trace does, and must answer at once.
inline FollowSettings exposure_settings() { return {.hops = 3, .work = 300'000}; }

// `dealings` are those of the account's Activity.
Exposure exposure_of(const Scene& scene, const KnownAccounts& known, AccountId account,
                     std::span<const Dealing> dealings, AssetId asset, Direction direction,
                     const FollowSettings& settings);

}  // namespace chainsift
