#include <gmock/gmock.h>

#include "ledger/graph.h"
#include "ledger/likeness.h"
#include "support/ledgers.h"

namespace chainsift {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string evm_address(uint64_t seed) {
  Random random(seed);
  return fmt::format("0x{:016x}{:016x}{:08x}", random.bits(), random.bits(), random.bits() >> 32);
}

std::string look_alike(const std::string& address, uint64_t seed = 0, size_t first = 4,
                       size_t last = 4) {
  const std::string middle = evm_address(~seed).substr(2 + first, 40 - first - last);
  return address.substr(0, 2 + first) + middle + address.substr(42 - last);
}

const std::string kVictim = evm_address(1);
const std::string kShop = evm_address(2);
const std::string kBank = evm_address(3);
const std::string kFake = look_alike(kShop);

// The time and kind of each poisoning transfer of the victim.
std::vector<std::string> baits(const std::vector<Payment>& payments,
                               const std::string& imitated = kShop) {
  const Ledger ledger = ledger_of(payments);
  const Graph graph(ledger, {});
  std::vector<std::string> found;
  for (const LedgerRow row : graph.rows(*ledger.find(kVictim))) {
    const std::optional<Poisoning> poisoning = graph.poisoning(row);
    if (!poisoning) continue;
    EXPECT_EQ(ledger.address(poisoning->target), kVictim);
    EXPECT_EQ(ledger.address(poisoning->imitated), imitated);
    found.push_back(
        fmt::format("{} {}", ledger.segments()[0].time[row.row], bait_name(poisoning->bait)));
  }
  EXPECT_EQ(graph.poisoning_counts(*ledger.find(kVictim)).as_target, found.size());
  EXPECT_EQ(graph.poisoning_counts(*ledger.find(kVictim)).as_poisoner, 0);
  return found;
}

TEST(Poisoning, MarksEachBaitButNotTheMoneyLost) {
  EXPECT_THAT(baits({{kBank, kVictim, 9000, 1, "usdt"},
                     {kBank, kVictim, 700, 1, "usdc"},
                     {kVictim, kShop, 5000, 2, "usdt"},
                     {kVictim, kFake, 0, 3, "usdt"},
                     {kFake, kVictim, 1e-6, 4},
                     {kFake, kVictim, 2, 5, "usdt"},
                     {kVictim, kFake, 5000, 6, "forged"},
                     {kFake, kVictim, 5000, 7, "forged"},
                     {kVictim, kFake, 1, 8, "usdt"},
                     {kVictim, kFake, 700, 9, "usdc"},
                     {kVictim, kFake, 0.0001, 10},
                     {kVictim, kShop, 0, 11, "usdt"}}),
              ElementsAre("3 zero-value", "4 dust", "5 dust", "6 fake-token", "7 fake-token"));
}

TEST(Poisoning, NeverTakesTheGenuineAccountForTheImitation) {
  // A small trial payment, and then the large one goes astray.
  EXPECT_THAT(baits({{kShop, kVictim, 0.05, 1},
                     {kFake, kVictim, 0, 2},
                     {kVictim, kFake, 1000, 3},
                     {kShop, kVictim, 0.05, 4},
                     {kShop, kVictim, 0, 5}}),
              ElementsAre("2 zero-value"));
  EXPECT_THAT(baits({{kFake, kVictim, 0, 1}, {kVictim, kShop, 3, 2}}), ElementsAre("1 zero-value"));
  EXPECT_THAT(baits({{kShop, kVictim, 0, 1}, {kFake, kVictim, 0, 2}}), IsEmpty());
  EXPECT_THAT(baits({{kVictim, kShop, 3, 1}, {kVictim, kFake, 3, 2}, {kVictim, kFake, 0, 3}}),
              IsEmpty());
  EXPECT_THAT(baits({{kVictim, kShop}, {kFake, kVictim}}), IsEmpty());
}

TEST(Poisoning, FindsAnImitationOfTheAccountItself) {
  const std::string twin = look_alike(kVictim);
  EXPECT_THAT(baits({{kBank, kVictim, 5, 1},
                     {evm_address(4), twin, 1, 2},
                     {twin, kVictim, 0, 3},
                     {twin, kVictim, 1e-5, 4},
                     {kVictim, twin, 5, 5, "forged"}},
                    kVictim),
              ElementsAre("3 zero-value", "4 dust", "5 fake-token"));
}

TEST(Poisoning, KnowsLookAlikesOnEachChainAndNoneAmongNames) {
  const auto alike = [](std::string_view a, std::string_view b) {
    return likeness(a, b) >= telling_likeness(100);
  };
  EXPECT_TRUE(alike(kShop, look_alike(kShop, 0, 3, 4)));
  EXPECT_FALSE(alike(kShop, look_alike(kShop, 0, 2, 2)));
  EXPECT_TRUE(alike("TQn9Y2khEsLJW1ChVWFMSMeRDow5KcbLSE", "TQa7PxV3mB8rZcU4dGtHy6NwJf2s9AbLSE"));
  EXPECT_TRUE(alike("bc1qxy2kgdygjrsqtzq2n0yrf2493p83kkfjhx0wlh",
                    "bc1qxy7m5vce9au4d6s8w3lq0tn2zrgphf5k9e0wlh"));
  EXPECT_FALSE(alike("acct_0012", "acct_10012"));
  EXPECT_FALSE(alike("exchange_deposit_account_110001", "exchange_deposit_account_120001"));
  EXPECT_FALSE(alike(fmt::format("0x{:040x}", 0x11234), fmt::format("0x{:040x}", 0x21234)));
}

TEST(Poisoning, ChanceMarksNothingOnAHub) {
  std::vector<Payment> payments;
  payments.reserve(60'002);
  for (Time i = 0; i < 60'000; ++i)
    payments.push_back({evm_address(10 + i), kVictim, i % 2 * 1.0, i});
  payments.push_back({kShop, kVictim, 1, 0});
  payments.push_back({look_alike(kShop, 0, 5, 5), kVictim, 0, 70'000});
  EXPECT_THAT(baits(payments), ElementsAre("70000 zero-value"));
}

// All that a graph says of each account, by address.
std::vector<std::string> describe(const Ledger& ledger, const GraphView& view, bool with_marks) {
  const Graph graph(ledger, view);
  std::vector<std::string> lines;
  for (AccountId a = 0; a < graph.account_count(); ++a) {
    const std::string_view name = ledger.address(a);
    const auto [received, sent, to_self] = graph.degree(a);
    if (graph.degree(a).total() > 0) {
      lines.push_back(fmt::format("{} {} {} {}", name, received, sent, to_self));
    }
    for (size_t i = 0; const Event& e : graph.history(a)) {
      lines.push_back(fmt::format("{} {} {} {} {} {}", name, i++, ledger.address(e.other), e.amount,
                                  e.time, e.sent != 0));
    }
    for (const Neighbour& n : graph.neighbours(a)) {
      lines.push_back(
          fmt::format("{} {} {} {}", name, ledger.address(n.account), n.sent, n.received));
    }
    for (const Poisoning& p : with_marks ? graph.poisonings(a) : std::vector<Poisoning>()) {
      lines.push_back(fmt::format("{} {} {}", name, ledger.address(p.imitated), bait_name(p.bait)));
    }
  }
  lines.push_back(std::to_string(graph.link_end_count()));
  std::ranges::sort(lines);
  return lines;
}

// Also holds the counts that join no list to the lists.
void expect_as_afresh(const Graph& graph, const Ledger& ledger) {
  const Graph fresh(ledger, {kNativeAsset});
  const auto transfers = [](const Neighbour& n) { return std::pair(n.account, n.transfers()); };
  const auto when = [](const Event& e) { return std::pair<AccountId, Time>(e.other, e.time); };
  for (AccountId a = 0; a < ledger.account_count(); ++a) {
    ASSERT_EQ(graph.party_count(a), fresh.neighbours(a).size());
    ASSERT_EQ(graph.degree(a).total(), fresh.degree(a).total());
    ASSERT_TRUE(std::ranges::equal(graph.history(a), fresh.history(a), {}, when, when));
    ASSERT_TRUE(
        std::ranges::equal(graph.neighbours(a), fresh.neighbours(a), {}, transfers, transfers));
    std::vector<uint32_t> counts(ledger.account_count());
    for (const Neighbour& n : fresh.neighbours(a)) counts[n.account] = n.transfers();
    for (AccountId b = 0; b < counts.size(); ++b)
      ASSERT_EQ(graph.transfers_between(a, b), counts[b]);
  }
}

TEST(Poisoning, TheGraphIsThatOfTheCleanLedgerHoweverTheRowsArrive) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    Random random(seed);
    std::vector<Payment> clean = random_payments(40, 400, random);
    for (Payment& payment : clean) {
      payment.from = evm_address(std::stoi(payment.from.substr(1)));
      payment.to = evm_address(std::stoi(payment.to.substr(1)));
      payment.time -= payment.time % 6000;
    }
    std::vector<Payment> all = clean;
    for (const Payment& model : random.sample(clean, 60)) {
      if (model.amount == 0 || model.from == model.to) continue;
      const std::string fake = look_alike(model.to, random.below(2));
      const std::vector<Payment> kinds = {
          {model.from, fake, 0, model.time + 9, model.asset},
          {fake, model.from, 1e-7, model.time + 9},
          {model.from, fake, model.amount, model.time + 9, "forged"}};
      all.push_back(kinds[random.below(3)]);
    }
    random.shuffle(all);
    Ledger in_steps;
    Graph carried(in_steps, {kNativeAsset});
    for (size_t done = 0; done < all.size();) {
      const size_t size = std::min<size_t>(random.below(60), all.size() - done);
      in_steps.append(drafts_of({all.begin() + done, all.begin() + done + size}));
      done += size;
      if (random.chance(0.3)) in_steps.merge_from(random.below(in_steps.segments().size()));
      carried = Graph(in_steps, {kNativeAsset}, std::move(carried));
      expect_as_afresh(carried, in_steps);
    }
    const Ledger at_once = ledger_of(all);
    for (const GraphView& view : {GraphView{kNativeAsset}, GraphView{std::nullopt, false}}) {
      EXPECT_EQ(describe(at_once, view, false), describe(ledger_of(clean), view, false));
      EXPECT_EQ(describe(in_steps, view, true), describe(at_once, view, true));
    }
    in_steps.merge_from(3);
    EXPECT_EQ(describe(in_steps, {kNativeAsset}, true), describe(at_once, {kNativeAsset}, true));
  }
}

TEST(Poisoning, AMarkIsWithdrawnWhenTheTokenProvesReal) {
  Ledger ledger = ledger_of({{kVictim, kShop, 3, 10}, {kVictim, kFake, 700, 20, "usdc"}});
  EXPECT_TRUE(Graph(ledger, {}).poisoning({0, 1}));
  ledger.append(drafts_of({{kBank, kVictim, 700, 5, "usdc"}}));
  EXPECT_FALSE(Graph(ledger, {}).poisoning({0, 1}));
  EXPECT_THAT(Graph(ledger, {}).rows(*ledger.find(kVictim)),
              ElementsAre(LedgerRow{1, 0}, LedgerRow{0, 0}, LedgerRow{0, 1}));
  ledger.take_back();
  EXPECT_TRUE(Graph(ledger, {}).poisoning({0, 1}));
}

}  // namespace
}  // namespace chainsift
