#include "watch/watch.h"

#include "detect/builtin.h"
#include "support/services/anvil.h"
#include "watch/chain.h"

namespace chainsift {
namespace {

// The block of the alert on a busy account that the first of 30 blocks makes due.
Block scored_at(const Anvil& node, uint64_t longest_wait) {
  const Scratch scratch;
  WatchSettings settings{
      .store = scratch.path("store"),
      .node = {.url = node.url()},
      .follower = {.confirmations = 0, .from_block = 1, .until_block = 30, .stride = 1},
      .longest_wait = longest_wait};
  StoreWriter(settings.store)
      .commit(ledger_of(std::vector<Payment>(127, {test_address(9), test_address(1), 1, 5})), "");
  const auto flags_all = [](const std::string&) {
    Model model = builtin_model();
    model.calibration.threshold = -1e9;
    return model;
  };
  Block block = kNoBlock;
  Watch(settings, flags_all, [&](std::string_view line) {
    const nlohmann::json alert = nlohmann::json::parse(line);
    if (alert["address"] == test_address(1)) block = alert["block"];
  }).run();
  return block;
}

TEST(Watch, LeavesBusyAccountsUntilItHasCaughtUpButNotBeyondTheLongestWait) {
  Anvil node;
  for (uint64_t i = 1; i <= 30; ++i) node.send(test_address(100), test_address(i), 1);
  EXPECT_EQ(scored_at(node, 1000), 30);
  EXPECT_EQ(scored_at(node, 10), 10);
}

}  // namespace
}  // namespace chainsift
