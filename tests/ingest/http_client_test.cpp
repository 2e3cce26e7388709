#include "ingest/services/http_client.h"

#include <future>
#include <nlohmann/json.hpp>
#include <set>

#include "base/random.h"
#include "ingest/reading.h"
#include "ingest/services/memo.h"
#include "support/services/loopback.h"

namespace chainsift {
namespace {

TEST(Endpoint, TakesOnlyHttp) {
  for (const std::string url :
       {"file:///KEY", "ws://127.0.0.1/KEY", "127.0.0.1/KEY", "http://a b/KEY"}) {
    EXPECT_THAT([&] { Endpoint("the node", url); },
                testing::ThrowsMessage<UsageError>(testing::Not(testing::HasSubstr("KEY"))));
  }
}

TEST(Endpoint, HidesEveryPieceOfAKey) {
  Endpoint endpoint(
      "the node", "https://me:pa%24sw0rd@own-name.example.invalid/v2/Zk3PqX81LmNvB7?t=Q9W8E7R6T5");
  endpoint.add_secret("J4+H5/G6F7D8");
  for (const std::string echo :
       {"Zk3PqX81LmNvB7", "zk3pqx81lmnvb7", "Zk3PqX", "LmNvB7", "Q9W8E7R6T5", "pa$sw0rd",
        "bWU6cGEkc3cwcmQ=", "own-name", "J4+H5/G6F7D8", "J4%2BH5%2FG6F7D8",
        "https://other.invalid/?key=1"}) {
    EXPECT_EQ(endpoint.quote("bad key " + echo + " for v2\x1b"), "bad key [hidden] for v2\\x1b");
  }
}

TEST(HttpClient, KeepsTheUrlsOwnParameters) {
  const LoopbackServer server([](const LoopbackRequest& request) {
    return LoopbackReply{request.target + " " + request.body};
  });
  HttpClient client({"the hook", server.url() + "/api?a=1#part"}, {});
  EXPECT_EQ(client.post("{}").body, "/api?a=1 {}");
  EXPECT_EQ(client.get({{"a", "2"}, {"b", "x&y"}}).body, "/api?a=1&b=x%26y ");
}

TEST(HttpClient, RefusesWhatIsTooLargeAndPassesOnTheWaitThatIsAsked) {
  const LoopbackServer server([](const LoopbackRequest& request) {
    return LoopbackReply{request.body, 429, {{"Retry-After", "7"}}};
  });
  HttpClient client({"the hook", server.url()}, {}, 100);
  const HttpReply large = client.post(std::string(101, 'x'));
  EXPECT_TRUE(large.too_large && !large.may_pass && !large.ok());
  const HttpReply busy = client.post("wait");
  EXPECT_EQ(busy.retry_after, Seconds(7));
  EXPECT_THROW(busy.check(), Unavailable);
}

TEST(HttpClient, ASilentServerTimesOutOrIsLeftOnRequest) {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  std::stop_source stop;
  const LoopbackServer server([&](const LoopbackRequest&) {
    stop.request_stop();
    released.wait();
    return LoopbackReply{};
  });
  EXPECT_THROW(HttpClient({"the hook", server.url()}, {.stop = stop.get_token()}).get({}),
               Cancelled);
  const HttpReply late = HttpClient({"the hook", server.url()}, {.timeout = 0.05}).get({});
  release.set_value();
  EXPECT_TRUE(late.may_pass);
  EXPECT_THAT(late.problem, says("the hook did not answer", "Timeout"));
}

TEST(Memo, KeepsTheOtherWritersPart) {
  const std::string memo =
      with_memo_part(with_memo_part("", "watch", {{"at", 7}}), "fetch", {{"a", 1}});
  EXPECT_EQ(memo_part(memo, "watch")["at"], 7);
  EXPECT_THAT([] { memo_part("[]", "fetch"); }, fails_with("something else"));
}

TEST(BlockSpans, AgreeWithASetOfBlocks) {
  Random random(1);
  const auto any_span = [&] {
    const auto first = static_cast<Block>(random.below(60));
    return BlockSpans::Span(first, first + random.below(6));
  };
  for (int trial = 0; trial < 200; ++trial) {
    BlockSpans spans;
    std::set<Block> held;
    for (int i = 0; i < 12; ++i) {
      const auto [first, last] = any_span();
      spans.add({first, last});
      for (Block block = first; block <= last; ++block) held.insert(block);
    }
    const BlockSpans::Span wanted(random.below(30), 30 + random.below(40));
    std::vector<BlockSpans::Span> expected;
    for (Block block = wanted.first; block <= wanted.second; ++block) {
      if (held.contains(block)) continue;
      if (expected.empty() || expected.back().second + 1 < block)
        expected.emplace_back(block, block);
      expected.back().second = block;
    }
    ASSERT_EQ(spans.lacking(wanted), expected);
  }
}

}  // namespace
}  // namespace chainsift
