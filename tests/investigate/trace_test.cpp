#include <deque>

#include "investigate/inquiry.h"
#include "investigate/reports.h"
#include "support/files.h"

namespace chainsift {
namespace {

using Sums = std::map<std::string, double>;

const TraceSettings kFifo = {.follow = {.rule = "fifo"}};
const TraceSettings kBack = {.direction = "backward"};
const TraceSettings kFifoBack = {.follow = {.rule = "fifo"}, .direction = "backward"};

// The mule holds 30 of its own when the thief's 10 arrive.
const std::vector<Payment> kMixed = {{"employer", "mule", 30, 1},
                                     {"thief", "mule", 10, 2},
                                     {"mule", "shop", 20, 3},
                                     {"mule", "fence", 16, 4}};

TEST(Trace, HaircutTakesTheSameShareOfEverySpend) {
  EXPECT_EQ(Inquiry(kMixed).ends("thief"),
            (Sums{{"shop held", 5}, {"fence held", 4}, {"mule held", 1}}));
  EXPECT_EQ(Inquiry(kMixed).ends("fence", kBack),
            (Sums{{"employer unknown-origin", 12}, {"thief unknown-origin", 4}}));
}

TEST(Trace, FifoSpendsTheOldestMoneyFirst) {
  EXPECT_EQ(Inquiry(kMixed).ends("thief", kFifo), (Sums{{"fence held", 6}, {"mule held", 4}}));
  EXPECT_EQ(Inquiry(kMixed).ends("fence", kFifoBack),
            (Sums{{"employer unknown-origin", 10}, {"thief unknown-origin", 6}}));
}

TEST(Trace, MovesOnlyForwardInTimeAndStaysInItsAsset) {
  const Inquiry inquiry({{"mule", "earlier", 5, 1},
                         {"thief", "mule", 10, 2},
                         {"mule", "dex", 10, 3, "token"},
                         {"mule", "mule", 10, 3},
                         {"mule", "later", 4, 4}});
  for (const TraceSettings& settings : {TraceSettings(), kFifo}) {
    EXPECT_EQ(inquiry.ends("thief", settings), (Sums{{"later held", 4}, {"mule held", 6}}));
  }
  EXPECT_EQ(inquiry.ends("earlier", kBack), (Sums{{"mule unknown-origin", 5}}));
  EXPECT_EQ(inquiry.ends("mule", {.follow = {.asset = "token"}}), (Sums{{"dex held", 10}}));
  EXPECT_EQ(inquiry.ends("dex", kBack), (Sums{{"mule unknown-origin", 10}}));
}

TEST(Trace, NeverMovesMoneyToAnEarlierBlock) {
  for (const Time time : {kNoTime, Time{7}}) {
    std::vector<Draft> drafts(1);
    Draft& draft = drafts.front();
    const auto pay = [&](const char* from, const char* to, Block block) {
      Transfer transfer{.from = draft.account(from), .to = draft.account(to), .time = time};
      transfer.amount = Amount(10);
      transfer.block = block;
      draft.add(transfer);
    };
    pay("own", "mule", 1);
    pay("mule", "shop", 4);
    pay("mule", "shop", 2);
    pay("thief", "mule", 3);
    pay("shop", "early", 3);
    pay("shop", "late", 4);
    Ledger ledger;
    ledger.append(std::move(drafts));
    const Inquiry inquiry(std::move(ledger), {});
    for (const TraceSettings& settings : {TraceSettings(), kFifo}) {
      EXPECT_EQ(inquiry.ends("thief", settings), (Sums{{"late held", 10}}));
    }
    for (const TraceSettings& settings : {kBack, kFifoBack}) {
      EXPECT_EQ(inquiry.ends("early", settings), (Sums{{"own unknown-origin", 10}}));
    }
  }
}

TEST(Trace, DoesNotTraceWhatWasSpentBeyondKnownReceipts) {
  const Inquiry inquiry({{"thief", "mule", 2, 1}, {"mule", "shop", 10, 2}});
  EXPECT_EQ(inquiry.ends("thief"), (Sums{{"shop held", 2}}));
  for (const TraceSettings& settings : {kBack, kFifoBack}) {
    EXPECT_EQ(inquiry.ends("shop", settings),
              (Sums{{"thief unknown-origin", 2}, {"mule unknown-origin", 8}}));
  }
}

TEST(Trace, StopsAtServicesButNotAtOtherLabels) {
  const Inquiry inquiry(
      {{"thief", "friend", 8, 1},
       {"friend", "bank", 5, 2},
       {"friend", "blender", 2, 3},
       {"friend", "thief", 1, 4},
       {"bank", "customer", 5, 5},
       {"blender", "customer", 2, 5}},
      {{"friend", false, "user"}, {"bank", false, "Exchange"}, {"blender", true, "mixer"}});
  EXPECT_EQ(inquiry.ends("thief"),
            (Sums{{"bank labelled", 5}, {"blender labelled", 2}, {"thief returned", 1}}));
}

TEST(Trace, SaysWhatEachLimitCutOff) {
  const Inquiry inquiry({{"a", "b", 100, 1},
                         {"b", "c", 99, 2},
                         {"b", "crumb", 1, 3},
                         {"c", "d", 99, 4},
                         {"d", "e", 99, 5}});
  EXPECT_EQ(inquiry.ends("a", {.follow = {.hops = 2}}),
            (Sums{{"c hop-limit", 99}, {"crumb held", 1}}));
  EXPECT_EQ(inquiry.ends("a", {.follow = {.hub_size = 2}}), (Sums{{"b hub", 100}}));
  EXPECT_EQ(inquiry.ends("a", {.follow = {.min_share = 0.05}}),
            (Sums{{"e held", 99}, {"b too-small", 1}}));
  EXPECT_EQ(inquiry.ends("a", {.follow = {.work = 5}}),
            (Sums{{"d work-limit", 99}, {"crumb held", 1}}));
}

TEST(Trace, StartsFromTheTransfersOfAPeriod) {
  const Time day = *parse_time("2021-04-08");
  const Inquiry inquiry({{"a", "b", 1, day - 1}, {"a", "c", 2, day}, {"a", "d", 4, day + 86400}});
  EXPECT_EQ(inquiry.ends("a", {.since = "2021-04-08", .until = "2021-04-09"}),
            (Sums{{"c held", 2}}));
  EXPECT_THAT([&] { inquiry.trace("a", {.since = "soon"}); }, fails_with("--since takes a date"));
  EXPECT_THAT([&] { inquiry.trace("a", {.since = "2021-04-09", .until = "2021-04-08"}); },
              fails_with("--since must be before --until"));
  EXPECT_THAT(trace_summary(inquiry.scene, inquiry.trace("a", {.since = "2022-01-01"})),
              testing::HasSubstr("no coins to trace since 2022-01-01"));
}

TEST(Trace, NeedsAmountsAndOwnsUpToMissingTimes) {
  EXPECT_THAT([] { Inquiry({{"a", "b"}, {"b", "c"}}).trace("a"); }, fails_with("no amounts"));
  const Inquiry untimed({{"a", "b", 3}, {"b", "c", 1}});
  EXPECT_TRUE(untimed.trace("a").untimed);
  EXPECT_EQ(untimed.ends("a"), (Sums{{"b held", 2}, {"c held", 1}}));
}

TEST(Trace, NeverTracesMoreThanWasSent) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    std::vector<Payment> payments = random_payments(25, 300, random);
    // Twins, and rings within one second.
    for (size_t i = 0; i < 40; ++i) payments.push_back(payments[i % 20]);
    for (Payment& payment : payments) payment.time -= payment.time % (1 + seed % 3 * 40'000);
    Ledger ledger = ledger_of({payments.begin(), payments.begin() + 200});
    ledger.append(drafts_of({payments.begin() + 200, payments.end()}));
    const Inquiry inquiry(std::move(ledger), {{"a3", false, "exchange"}});
    const bool forward = seed % 2 == 0;
    const Trace trace = inquiry.trace(
        "a1", {{.rule = seed % 4 < 2 ? "fifo" : "haircut", .hops = 2 + static_cast<int>(seed % 9)},
               forward ? "forward" : "backward"});

    double moved = 0;
    for (const Payment& p : payments) {
      if ((forward ? p.from : p.to) == "a1" && p.from != p.to && p.asset == "native")
        moved += p.amount;
    }
    double ended = 0;
    for (const End& end : trace.ends) ended += end.amount;
    EXPECT_GT(moved, 0);
    EXPECT_EQ(trace.total, moved);
    EXPECT_NEAR(ended, moved, 1e-9);

    std::map<std::pair<AccountId, uint32_t>, double> by_transfer;
    for (const Step& step : trace.steps) {
      EXPECT_LE((by_transfer[{step.near, step.event}] += step.traced), step.amount + 1e-9);
      if (step.parent == Step::kFirst) continue;
      const Step& parent = trace.steps[step.parent];
      EXPECT_EQ(parent.far, step.near);
      EXPECT_TRUE(forward ? parent.time <= step.time : parent.time >= step.time);
    }
  }
}

// The plain twin: replays the whole ledger, and notes for each coin whether the origin last sent
// it.
Sums replay(const std::vector<Payment>& payments, const std::string& origin, bool fifo) {
  struct Lot {
    double amount, share;
  };
  std::map<std::string, std::deque<Lot>> held;
  for (const Payment& payment : payments) {
    std::deque<Lot>& lots = held[payment.from];
    double balance = 0, traced = 0, owed = payment.amount;
    for (const Lot& lot : lots) balance += lot.amount;
    for (Lot& lot : lots) {
      if (lot.amount == 0) continue;
      const double taken =
          fifo ? std::min(lot.amount, owed) : lot.amount * std::min(1.0, payment.amount / balance);
      lot.amount -= taken;
      owed -= taken;
      traced += taken * lot.share;
    }
    const double share = payment.from == origin ? 1 : traced / payment.amount;
    held[payment.to].push_back({payment.amount, share});
  }
  Sums sums;
  for (const auto& [account, lots] : held) {
    for (const Lot& lot : lots) sums[account] += lot.amount * lot.share;
  }
  return sums;
}

TEST(Trace, AgreesWithReplayingTheLedgerInBothDirections) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    std::vector<Payment> payments;
    for (const Payment& p : random_payments(12, 90, random)) {
      if (p.from == p.to || p.to == "a0" || p.amount == 0) continue;
      payments.push_back({p.from, p.to, p.amount, static_cast<Time>(payments.size())});
    }
    payments.push_back({"a1", "sink", 3, 1000});
    const Inquiry inquiry(payments);
    const bool fifo = seed % 2 == 0;
    const FollowSettings follow{.rule = fifo ? "fifo" : "haircut", .hops = 100, .min_share = 0};
    Sums forward = inquiry.ends("a0", {follow});
    Sums expected = replay(payments, "a0", fifo);
    for (const auto& [account, amount] : expected) {
      EXPECT_NEAR(forward[account + " held"], amount, 1e-7) << seed << account;
    }
    EXPECT_NEAR(inquiry.ends("sink", {follow, "backward"})["a0 unknown-origin"], expected["sink"],
                1e-7);
  }
}

}  // namespace
}  // namespace chainsift
