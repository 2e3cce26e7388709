#include "ledger/store.h"

#include <thread>

#include "ledger/extend.h"
#include "ledger/graph.h"
#include "support/files.h"
#include "support/ledgers.h"

namespace chainsift {
namespace {

std::map<std::string, std::string> histories(const Ledger& ledger) {
  const Graph graph(ledger, {kNativeAsset});
  std::map<std::string, std::string> all;
  for (AccountId account = 0; account < ledger.account_count(); ++account) {
    std::string& text = all[std::string(ledger.address(account))];
    for (const Event& event : graph.history(account)) {
      text += fmt::format("{} {} {} {};", bool{event.sent != 0}, ledger.address(event.other),
                          event.amount, event.time);
    }
    text += std::to_string(graph.neighbours(account).size());
  }
  return all;
}

size_t add(const std::string& store, Ledger more, const std::string& memo = "") {
  StoreWriter writer(store);
  Ledger ledger = writer.snapshot().ledger;
  const size_t held = extend(ledger, std::move(more));
  writer.commit(std::move(ledger), memo);
  return held;
}

TEST(Store, GrowsUnderAReaderIntoWhatOneReadingGives) {
  const Scratch scratch;
  Random random(1);
  const std::vector<Payment> payments = random_payments(150, 2000, random);
  add(scratch.path("s"), ledger_of({payments.front()}), "1");
  std::jthread reader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const Snapshot seen = open_store(scratch.path("s"));
      ASSERT_EQ(std::to_string(seen.ledger.transfer_count()), seen.memo);
    }
  });
  for (size_t done = 1; done < payments.size();) {
    const size_t first = random.below(done);
    const size_t end = std::min(payments.size(), done + random.below(150));
    const Ledger more = ledger_of({payments.begin() + first, payments.begin() + end});
    ASSERT_EQ(add(scratch.path("s"), more, std::to_string(end)), done - first);
    done = end;
  }
  const Ledger grown = open_store(scratch.path("s")).ledger;
  EXPECT_LE(grown.segments().size(), 6);
  EXPECT_EQ(histories(grown), histories(ledger_of(payments)));
}

TEST(Store, JoinsWhatExportsOfOneAccountCover) {
  const Scratch scratch;
  const auto after = [&](const std::vector<Payment>& payments, TransferKind kind, Gap gap) {
    Ledger more = ledger_of(payments);
    Subject subject{.account = *more.find("me"), .gap = gap};
    subject.covered[static_cast<size_t>(kind)] = true;
    more.set_subjects({subject});
    add(scratch.path("s"), std::move(more));
    const Ledger ledger = open_store(scratch.path("s")).ledger;
    EXPECT_EQ(ledger.history(*ledger.find("shop")), History::kFragment);
    return ledger.subject(*ledger.find("me"))->gap;
  };
  const std::vector<Payment> spending = {{"me", "shop", 5, 200}, {"me", "shop", 1, 300}};
  EXPECT_EQ(after(spending, TransferKind::kTransaction, Gap::kPage), Gap::kPage);
  EXPECT_EQ(after(spending, TransferKind::kTransaction, Gap::kNone), Gap::kOverspent);
  EXPECT_EQ(after({{"pool", "me", 9, 100}}, TransferKind::kInternal, Gap::kNoTransactions),
            Gap::kNone);
  EXPECT_EQ(after({{"me", "shop", 1, 400, "token"}}, TransferKind::kToken, Gap::kRowCap),
            Gap::kRowCap);
}

}  // namespace
}  // namespace chainsift
