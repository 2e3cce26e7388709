#include "features/neighbourhood.h"

#include "features/behaviour/conduct.h"
#include "features/row_by_row.h"

namespace chainsift {
namespace {

// Of a hub only the counts are read, so that no path runs through it.
constexpr uint64_t kHubTransfers = 10'000;

// What an account shows its neighbours. Counts and seconds are kept as log(1 + x).
enum Trait : uint8_t {
  kReceived,
  kSent,
  kParties,
  kLifetime,
  kAmountSpread,
  kSendersParties,
  kRecipientsParties,
  kTypicalAmount,  // The geometric mean. It is only ever compared with other amounts.
  kTraits
};

double log_count(uint64_t count) {
  static const auto kSmall = [] {
    std::array<float, 1024> logs{};
    for (size_t i = 0; i < logs.size(); ++i) logs[i] = std::log1p(static_cast<float>(i));
    return logs;
  }();
  return count < kSmall.size() ? kSmall[count] : std::log(static_cast<float>(count + 1));
}

class Profile : public Family {
 public:
  std::vector<Feature> features() const override {
    return numbered_features("profile", kTraits, "what it shows its neighbours");
  }
  int reach() const override { return 1; }

  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override {
    const Graph& graph = workspace.graph();
    return row_by_row(accounts, kTraits, [&](AccountId account, std::span<float> row) {
      const Degree& degree = graph.degree(account);
      std::ranges::fill(row, kMissing);
      row[kReceived] = log_count(degree.received);
      row[kSent] = log_count(degree.sent);
      row[kParties] = log_count(graph.party_count(account));
      if (degree.total() > kHubTransfers) return;
      const std::span<const Event> history = graph.history(account);
      Moments logs;
      Time last = kNoTime;
      for (const Event& event : history) {
        if (event.amount > 0) logs.add(std::log(event.amount));
        if (event.has_time()) last = event.time;
      }
      if (last != kNoTime) row[kLifetime] = log_count(last - history.front().time);
      row[kAmountSpread] = logs.deviation();
      if (logs.count() > 0) row[kTypicalAmount] = std::exp(std::min(logs.mean(), 85.0));
      std::array<double, 2> sums{}, counts{};
      for (const Neighbour& neighbour : graph.neighbours(account)) {
        const double parties = log_count(workspace.parties(neighbour.account));
        for (const size_t s : {0, 1}) {
          if ((s == 0 ? neighbour.received : neighbour.sent) == 0) continue;
          sums[s] += parties;
          ++counts[s];
        }
      }
      row[kSendersParties] = ratio(sums[0], counts[0]);
      row[kRecipientsParties] = ratio(sums[1], counts[1]);
    });
  }
};

// The profiles of an account's senders, or of its recipients.
struct Circle {
  std::array<double, kTraits> sums{}, counts{};
  double fewest_parties = HUGE_VAL, most_parties = kMissing, alone = 0;
  double relative_logs = 0, relatives = 0, least_relative = HUGE_VAL, most_relative = kMissing;

  void add(std::span<const float> profile) {
    for (size_t t = 0; t < kTraits; ++t) {
      sums[t] += std::max(profile[t], 0.0F);
      counts[t] += profile[t] >= 0;
    }
    fewest_parties = std::min<double>(fewest_parties, profile[kParties]);
    most_parties = std::max<double>(most_parties, profile[kParties]);
    alone += profile[kParties] < 1;
  }

  void add_relative_amount(double relative) {
    relative_logs += std::log(relative);
    ++relatives;
    least_relative = std::min(least_relative, relative);
    most_relative = std::max(most_relative, relative);
  }

  double mean(Trait trait) const { return ratio(sums[trait], counts[trait]); }
};

void describe(const std::array<Circle, 2>& circles, Describer out) {
  for (const size_t s : {0, 1}) {
    const Circle& circle = circles[s];
    const double members = circle.counts[kParties];
    out.side(s);
    out.if_missing("it [received|sent] nothing");
    out.add("all_[senders|recipients]", "it [received from|sent to] {} account{s} in any asset",
            members);
    out.add("[senders|recipients]_received",
            "its [senders|recipients] typically received {e} transfers", circle.mean(kReceived));
    out.add("[senders|recipients]_sent", "its [senders|recipients] typically sent {e} transfers",
            circle.mean(kSent));
    out.add("[senders|recipients]_parties",
            "its [senders|recipients] typically dealt with {e} accounts", circle.mean(kParties));
    out.add("[senders|recipients]_fewest",
            "its quietest [sender|recipient] dealt with {e} accounts",
            members > 0 ? circle.fewest_parties : kMissing);
    out.add("[senders|recipients]_most", "its busiest [sender|recipient] dealt with {e} accounts",
            circle.most_parties);
    out.add("[senders|recipients]_alone",
            "{of all_[senders|recipients]} [senders|recipients] dealt with no one else",
            ratio(circle.alone, members));
    out.if_missing("little is known of its [senders|recipients]");
    out.add("[senders|recipients]_lifetime",
            "its [senders|recipients] were typically active for {et}", circle.mean(kLifetime));
    out.add(
        "[senders|recipients]_spread",
        "the amounts of each of its [senders|recipients] typically vary by {e} times their size",
        circle.mean(kAmountSpread));
    out.add("[senders|recipients]_senders",
            "the senders of its [senders|recipients] typically dealt with {e} accounts",
            circle.mean(kSendersParties));
    out.add("[senders|recipients]_recipients",
            "the recipients of its [senders|recipients] typically dealt with {e} accounts",
            circle.mean(kRecipientsParties));
    const bool compared = circle.relatives > 0;
    out.add("[in|out]_relative",
            "its [receipts|payments] are typically {x} what is usual for the [sender|recipient]",
            compared ? std::exp(circle.relative_logs / circle.relatives) : kMissing);
    out.add("[in|out]_relative_least",
            "one of its [receipts|payments] is only {x} what is usual for the [sender|recipient]",
            compared ? circle.least_relative : kMissing);
    out.add("[in|out]_relative_most",
            "one of its [receipts|payments] reaches {x} what is usual for the [sender|recipient]",
            circle.most_relative);
  }
}

class Neighbourhood : public Family {
 public:
  Neighbourhood() { describe({}, Describer(features_)); }

  std::vector<Feature> features() const override { return features_; }
  int reach() const override { return profile_->reach() + 1; }

  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override {
    const Graph& graph = workspace.graph();
    const KeptRows& profiles = workspace.keep_with_neighbours(profile_, accounts);
    const auto prefetch = [&](AccountId party) { __builtin_prefetch(profiles.row(party).data()); };
    return row_by_row(
        graph, accounts, features_.size(),
        [&](AccountId account, std::span<float> row) {
          std::array<Circle, 2> circles;
          for (const Neighbour& neighbour : graph.neighbours(account)) {
            if (neighbour.received > 0) circles[0].add(profiles.row(neighbour.account));
            if (neighbour.sent > 0) circles[1].add(profiles.row(neighbour.account));
          }
          for (const Event& event : graph.history(account)) {
            const double usual = profiles.row(event.other)[kTypicalAmount];
            if (event.amount > 0 && usual > 0 && event.other != account) {
              circles[event.sent].add_relative_amount(event.amount / usual);
            }
          }
          describe(circles, Describer(row));
        },
        prefetch);
  }

 private:
  FamilyPtr profile_ = profile_family();
  std::vector<Feature> features_;
};

}  // namespace

FamilyPtr profile_family() {
  static const FamilyPtr family = std::make_shared<Profile>();
  return family;
}

FamilyPtr neighbourhood_family() {
  static const FamilyPtr family = std::make_shared<Neighbourhood>();
  return family;
}

}  // namespace chainsift
