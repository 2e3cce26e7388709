#include "ledger/graph.h"

#include <gmock/gmock.h>

#include "support/ledgers.h"

namespace chainsift {
namespace {

std::vector<std::string> history_of(const Ledger& ledger, const GraphView& view, const char* name) {
  const Graph graph(ledger, view);
  std::vector<std::string> events;
  for (const Event& event : graph.history(*ledger.find(name))) {
    events.push_back(fmt::format("{} {} {}", event.sent ? "to" : "from",
                                 ledger.address(event.other), event.amount));
  }
  return events;
}

TEST(Graph, OrdersAHistoryByTimeAndThenByContent) {
  std::vector<Payment> payments = {{"b", "a", 9, 100}, {"c", "a", 1, 200},      {"b", "a", 2, 200},
                                   {"a", "c", 1, 200}, {"a", "b", 5, 300, "x"}, {"c", "a", 7}};
  Random random(1);
  for (int trial = 0; trial < 10; ++trial) {
    random.shuffle(payments);
    EXPECT_THAT(
        history_of(ledger_of(payments), {kNativeAsset}, "a"),
        testing::ElementsAre("from b 9", "from c 1", "from b 2", "to c 1", "to b nan", "from c 7"));
  }
}

TEST(Graph, CountsPairsAndKeepsOneselfOutOfTheNeighbours) {
  const Ledger ledger = ledger_of({{"a", "b"}, {"a", "b"}, {"b", "a"}, {"a", "a"}, {"c", "b"}});
  const Graph graph(ledger, {});
  const AccountId a = *ledger.find("a");
  ASSERT_EQ(graph.neighbours(a).size(), 1);
  EXPECT_THAT(graph.neighbours(a)[0], testing::FieldsAre(*ledger.find("b"), 2, 1));
  EXPECT_THAT(graph.degree(a), testing::FieldsAre(2, 3, 1));
  EXPECT_FALSE(graph.linked(a, *ledger.find("c")));
  ASSERT_EQ(graph.link_end_count(), 4);
  for (size_t end = 0; end < 4; ++end) {
    const auto [first, second] = graph.link_end(end);
    EXPECT_TRUE(graph.linked(first, second));
  }
}

}  // namespace
}  // namespace chainsift
