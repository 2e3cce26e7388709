#include "features/motifs.h"

#include <gtest/gtest.h>

#include <set>

#include "support/feature_rows.h"

namespace chainsift {
namespace {

// The patterns' definitions, by trying every combination of payments.
struct PlainTwin {
  std::vector<Payment> payments;
  std::string self;

  static bool follows(const Payment& a, const Payment& b) {
    return a.time <= b.time && b.time - a.time <= kMotifWindow;
  }
  static bool near(const Payment& a, const Payment& b) { return follows(a, b) || follows(b, a); }

  bool passable(const std::string& name) const {
    return name != self && std::ranges::count(payments, name, &Payment::from) +
                                   std::ranges::count(payments, name, &Payment::to) <=
                               static_cast<int>(kMotifTransfers);
  }

  std::vector<Payment> from(const std::string& name) const {
    std::vector<Payment> found;
    std::ranges::copy_if(payments, std::back_inserter(found),
                         [&](const Payment& p) { return p.from == name && p.to != name; });
    return found;
  }

  std::vector<Payment> after(const Payment& last) const {
    if (!passable(last.to)) return {};
    std::vector<Payment> found = from(last.to);
    std::erase_if(found, [&](const Payment& p) { return !follows(last, p); });
    return found;
  }

  size_t fan_out() const {
    size_t most = 0;
    const std::vector<Payment> sent = from(self);
    for (const Payment& first : sent) {
      std::set<std::string> recipients;
      for (const Payment& p : sent) {
        if (follows(first, p)) recipients.insert(p.to);
      }
      most = std::max(most, recipients.size());
    }
    return most;
  }

  std::map<std::string, double> paths() const {
    std::set<std::string> two, three, four;
    std::map<std::string, std::set<std::string>> vias;
    for (const Payment& a : from(self)) {
      for (const Payment& b : after(a)) {
        (b.to == self ? two : vias[b.to]).insert(a.to);
        for (const Payment& c : after(b)) {
          if (c.to == self) three.insert(a.to + " " + b.to);
          for (const Payment& d : after(c)) {
            if (d.to == self && c.to != a.to) four.insert(b.to);
          }
        }
      }
    }
    double widest = 0, meetings = 0;
    for (const auto& [end, set] : vias) {
      widest = std::max<double>(widest, set.size());
      meetings += set.size() > 1;
    }
    return {{"cycles_2", two.size()},  {"cycles_3", three.size()},
            {"cycles_4", four.size()}, {"two_hops_down", vias.size()},
            {"scatter_width", widest}, {"scatter_count", meetings}};
  }

  size_t siblings() const {
    std::set<std::string> found;
    for (const Payment& in : payments) {
      if (in.to != self || !passable(in.from)) continue;
      for (const Payment& beside : from(in.from)) {
        if (!near(in, beside)) continue;
        for (const Payment& on : after(beside)) {
          for (const Payment& out : from(self)) {
            if (out.to == on.to && on.to != in.from && near(out, on) && passable(on.to)) {
              found.insert(beside.to);
            }
          }
        }
      }
    }
    return found.size();
  }
};

TEST(Motifs, MatchTheirPlainTwinInBothDirections) {
  Random random(11);
  std::vector<Payment> payments = random_payments(40, 260, random);
  for (Payment& payment : payments) payment.time = 86400 * random.below(120);
  std::vector<Payment> mirrored = payments;
  for (Payment& p : mirrored) p = {p.to, p.from, p.amount, 86400 * 120 - p.time, p.asset};
  const FeatureRows rows("motifs", payments);
  const FeatureRows mirror("motifs", mirrored);
  std::map<std::string, double> totals;
  for (const std::string& address : rows.addresses()) {
    const PlainTwin twin{payments, address};
    std::map<std::string, double> expected = twin.paths();
    expected["fan_out"] = twin.fan_out();
    expected["go_between_siblings"] = twin.siblings();
    for (const auto& [name, value] : expected) {
      EXPECT_EQ(rows(address, name), value) << address << " " << name;
      totals[name] += value;
    }
    EXPECT_EQ(mirror(address, "fan_in"), expected["fan_out"]);
    EXPECT_EQ(mirror(address, "gather_width"), expected["scatter_width"]);
  }
  for (const auto& [name, total] : totals) EXPECT_GT(total, 0) << name << " never occurs";
}

TEST(Motifs, FollowAPeelChainOnlyForwardInTime) {
  std::vector<Payment> payments = {{"a", "b", 100, 10},
                                   {"b", "c", 95, 20},
                                   {"b", "shop", 5, 20},
                                   {"c", "d", 90, 30},
                                   {"d", "e", 10, 40}};
  EXPECT_EQ(FeatureRows("motifs", payments)("a", "peel_down"), 2);
  EXPECT_EQ(FeatureRows("motifs", payments)("d", "peel_up"), 2);
  EXPECT_EQ(FeatureRows("motifs", payments)("d", "single_file_up"), 3);
  payments[3].time = 15;
  EXPECT_EQ(FeatureRows("motifs", payments)("a", "peel_down"), 1);
}

}  // namespace
}  // namespace chainsift
