#include "watch/watch.h"

#include "detect/builtin.h"
#include "support/services/anvil.h"
#include "support/services/loopback.h"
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

// Watches five blocks through a gateway that refuses this often after the first one's alert.
size_t alerts_despite(const Anvil& node, int refusals, Seconds longest_refusal) {
  const Scratch scratch;
  HttpClient client(Endpoint("the node", node.url()), Patience());
  std::atomic<size_t> alerts = 0;
  const LoopbackServer gateway([&](const LoopbackRequest& request) {
    if (alerts > 0 && refusals-- > 0) return LoopbackReply{"no route", 404};
    return LoopbackReply{client.post(request.body).body};
  });
  const WatchSettings settings{.store = scratch.path("store"),
                               .node = {.url = gateway.url()},
                               .follower = {.confirmations = 0,
                                            .from_block = 1,
                                            .until_block = 5,
                                            .poll = 0.001,
                                            .stride = 1},
                               .label_paths = {scratch.write("list.txt", test_address(100) + "\n")},
                               .longest_refusal = longest_refusal};
  Watch(
      settings, [](const std::string&) { return std::nullopt; },
      [&](std::string_view) { ++alerts; })
      .run();
  return alerts;
}

TEST(Watch, OutlastsARefusalByANodeThatHasServedButNotALastingOne) {
  Anvil node;
  for (uint64_t i = 1; i <= 5; ++i) node.send(test_address(100), test_address(i), 1);
  EXPECT_EQ(alerts_despite(node, 3, Seconds(300)), 5);
  EXPECT_THAT([&] { alerts_despite(node, 1000, Seconds(0.02)); }, fails_with("HTTP 404"));
}

TEST_F(Watched, PassesOverAnAlertThatTheWebhookRejectsOnlyIfItTakesALaterOne) {
  std::mutex mutex;
  std::vector<std::string> taken;
  std::atomic<bool> misconfigured = true;
  const LoopbackServer receiver([&](const LoopbackRequest& request) {
    const std::string address = nlohmann::json::parse(request.body)["address"];
    if (misconfigured || address.starts_with("bad")) return LoopbackReply{"no", 400};
    const std::scoped_lock lock(mutex);
    taken.push_back(address);
    return LoopbackReply{};
  });
  scratch.write("store/alerts.posted", "0\n");
  watcher->set_labels({{"blocked", true}});
  Block block = 0;
  for (const char* payer : {"ann", "bad1", "bad2", "bob", "bad3", "cy"}) {
    watcher->add(block_of(++block, {{payer, "blocked", 1, 1}}));
  }
  const uint64_t end = watcher->position().alert_bytes;
  const auto posts_all = [&] {
    Webhook webhook(Endpoint("the webhook", receiver.url()), store, end, metrics);
    return webhook.flush();
  };
  EXPECT_FALSE(posts_all());
  EXPECT_EQ(metrics.webhook_rejected, 0);
  misconfigured = false;
  EXPECT_TRUE(posts_all());
  EXPECT_EQ(metrics.webhook_rejected, 3);
  const std::scoped_lock lock(mutex);
  EXPECT_THAT(taken, testing::ElementsAre("ann", "bob", "cy"));
}

}  // namespace
}  // namespace chainsift
