#include "ingest/services/crawl.h"

#include <ctime>
#include <fstream>

#include "base/random.h"
#include "ingest/reading.h"
#include "ingest/services/fetched_store.h"
#include "support/services/anvil.h"
#include "support/services/stand_in_explorer.h"

namespace chainsift {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

const std::string kAnn = spelt_out("@a");
const std::string kBob = spelt_out("@b");
const std::string kCat = spelt_out("@c");
const std::string kCoin = spelt_out("@d");
const std::string kEther = "1000000000000000000";
const std::array<std::string, 3> kActions = {"txlist", "txlistinternal", "tokentx"};

class CrawlTest : public testing::Test {
 protected:
  CrawlReport fetch(const Texts& addresses = {kAnn}) {
    FetchedStore store(scratch.path(name));
    Explorer client({explorer.url(), "1", 10000, page_rows}, {.retries = retries}, "");
    return crawl(addresses, settings, recent, client, store);
  }

  Ledger stored() const { return open_store(scratch.path(name)).ledger; }
  History history(const std::string& address) const {
    const Ledger ledger = stored();
    return ledger.history(ledger.find(address).value());
  }
  // What importing whole saved replies gives.
  Texts imported(const Texts& addresses = {kAnn}) const {
    Texts paths;
    for (const std::string& address : addresses) {
      for (const std::string& action : kActions) {
        paths.push_back(scratch.write(action + address, explorer.whole_list(action, address)));
      }
    }
    return transfers_of(read_ledger(paths).ledger);
  }

  void pay(uint32_t block, const std::string& from, const std::string& to, int count = 1) {
    for (int i = 0; i < count; ++i)
      explorer.transfers.push_back({"txlist", block, from, to, kEther});
  }

  Scratch scratch;
  StandInExplorer explorer;
  std::string name = "store";
  CrawlSettings settings;
  int page_rows = 1000;
  int retries = 1;
  bool recent = false;
};

TEST_F(CrawlTest, GivesWhatAnImportGivesHoweverPagesFall) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    name = std::to_string(seed);
    explorer.blockscout = seed % 2 == 1;
    explorer.cap = 1 + random.below(9);
    explorer.widest = seed % 3 == 0 ? 200'000'000 : UINT32_MAX;
    page_rows = static_cast<int>(seed % 4 < 2 ? 1000 : 1 + random.below(9));
    explorer.transfers.clear();
    pay(0, kCat, kAnn, 30);
    pay(0, kCat, kBob, 30);
    for (uint32_t block = 1; block < 40; block += random.below(3) == 0 ? 1 + random.below(5) : 0) {
      const std::string& action = kActions[random.below(3)];
      const std::array ends = {kAnn, kBob, kCat};
      const ListedTransfer transfer{action,
                                    block,
                                    ends[random.below(3)],
                                    ends[random.below(3)],
                                    std::to_string(1 + random.below(3)),
                                    action == "txlist" ? 0 : block,
                                    action != "tokentx" && random.below(6) == 0,
                                    action == "tokentx" ? kCoin : ""};
      // Equal token transfers of one transaction are all real.
      explorer.transfers.insert(explorer.transfers.end(),
                                action == "tokentx" ? 1 + random.below(3) : 1, transfer);
    }
    EXPECT_THAT(fetch({kAnn, kBob}).fetched, ElementsAre(kAnn, kBob));
    ASSERT_EQ(transfers_of(stored()), imported({kAnn, kBob})) << "seed " << seed;
    EXPECT_EQ(history(kAnn), History::kWhole);
    EXPECT_EQ(history(kCat), History::kFragment);
  }
}

TEST_F(CrawlTest, ReadsTheRealRepliesAsImportDoes) {
  if (shared_path("formats").empty())
    GTEST_SKIP() << "the real exports are not beside the checkout";
  std::map<std::string, std::string> replies;
  Texts files;
  for (const std::string& action : kActions) {
    files.push_back(list_files({shared_path("formats/etherscan-api-" + action)}).front().path);
    nlohmann::json rows = nlohmann::json::parse(std::ifstream(files.back()));
    if (rows.is_object()) rows = rows["result"];
    std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) {
      return std::stoul(a["blockNumber"].template get<std::string>()) <
             std::stoul(b["blockNumber"].template get<std::string>());
    });
    replies[action] = rows.dump();
  }
  explorer.on_request = [&](const LoopbackRequest& request) {
    nlohmann::json rows = nlohmann::json::array();
    for (const auto& row : nlohmann::json::parse(replies[request.query.at("action")])) {
      if (request.query.at("page") == "1" && std::stoul(row["blockNumber"].get<std::string>()) >=
                                                 std::stoul(request.query.at("startblock"))) {
        rows.push_back(row);
      }
    }
    return LoopbackReply{nlohmann::json{{"status", "1"}, {"result", rows}}.dump()};
  };
  fetch();
  EXPECT_EQ(transfers_of(stored()), transfers_of(read_ledger(files).ledger));
}

TEST_F(CrawlTest, FetchingAgainAsksOnlyForWhatIsNew) {
  pay(5, kBob, kAnn, 3);
  fetch();
  explorer.take_requests();
  explorer.transfers.push_back({"txlistinternal", 9, kCat, kAnn, kEther});
  fetch();
  EXPECT_EQ(transfers_of(stored()), imported());
  for (const LoopbackRequest& request : explorer.take_requests()) {
    EXPECT_EQ(request.query.at("startblock"), "6");
  }
}

TEST_F(CrawlTest, RecentRowsWaitUnlessAskedFor) {
  pay(5, kBob, kAnn);
  pay(7, kBob, kAnn);
  explorer.transfers.back().time = std::time(nullptr) - 60;
  EXPECT_EQ(fetch().recent_rows, 1);
  EXPECT_EQ(stored().transfer_count(), 1);
  recent = true;
  fetch();
  EXPECT_EQ(stored().transfer_count(), 2);
  // A row of a recent block that is indexed late is still found.
  explorer.transfers.push_back({.action = "txlistinternal",
                                .block = 6,
                                .from = kCat,
                                .to = kAnn,
                                .value = kEther,
                                .time = std::time(nullptr) - 70});
  fetch();
  EXPECT_EQ(transfers_of(stored()), imported());
}

TEST_F(CrawlTest, RecentRowsThatWereUndoneAreTakenBack) {
  const auto recently = [&](uint32_t block, const std::string& from, uint64_t transaction) {
    const auto time = static_cast<uint32_t>(std::time(nullptr) - 600 + block);
    return ListedTransfer{"txlist", block, from, kAnn, kEther, transaction, false, "", "", time};
  };
  page_rows = 2;
  pay(1, kBob, kAnn);
  auto& rows = explorer.transfers;
  rows.insert(rows.end(), {recently(5, kBob, 1), recently(6, kBob, 2), recently(7, kBob, 3),
                           recently(8, kBob, 4), recently(9, kCat, 5), recently(10, kBob, 6)});
  recent = true;
  fetch();
  recent = false;
  fetch();
  EXPECT_EQ(stored().transfer_count(), 7);

  // One is gone, one moves to a later block, and one to an earlier.
  rows[1] = recently(9, kBob, 1);
  rows[5] = recently(5, kBob, 6);
  rows.pop_back();
  fetch();
  EXPECT_EQ(transfers_of(stored()), imported());
  EXPECT_EQ(stored().find(kCat), std::nullopt);
  EXPECT_EQ(history(kAnn), History::kWhole);

  name = "all undone";
  recent = true;
  rows = {recently(5, kBob, 1)};
  fetch();
  rows.clear();
  fetch();
  EXPECT_EQ(stored().transfer_count(), 0);
}

TEST_F(CrawlTest, CallsThatShareATraceIdAreAllKept) {
  // The first fails. The last is deeper, and beneath another.
  for (int call = 0; call < 4; ++call) {
    explorer.transfers.push_back({"txlistinternal", 3, kBob, kAnn, kEther, 7, call == 0});
  }
  fetch();
  EXPECT_EQ(stored().transfer_count(), 3);
  EXPECT_EQ(transfers_of(stored()), imported());
}

TEST_F(CrawlTest, AWebPageAmongAnswersIsAPassingFault) {
  pay(1, kBob, kAnn);
  explorer.on_request = [count = 0](const LoopbackRequest&) mutable {
    return ++count == 2 ? std::optional(LoopbackReply{"<html>Just a moment"}) : std::nullopt;
  };
  EXPECT_THAT(fetch().fetched, ElementsAre(kAnn));
}

TEST(ExplorerKey, OfEtherscanGoesToNoOtherService) {
  ::setenv("ETHERSCAN_API_KEY", "first", 1);
  EXPECT_EQ(explorer_key(ExplorerSettings().url), "first");
  for (const char* url : {"https://blockscout.invalid/api", "https://api.etherscan.io.invalid/api",
                          "https://api.etherscan.io@other.invalid/api"}) {
    EXPECT_EQ(explorer_key(url), "") << url;
  }
  ::setenv("CHAINSIFT_EXPLORER_KEY", "second", 1);
  EXPECT_EQ(explorer_key("https://blockscout.invalid/api"), "second");
  EXPECT_EQ(explorer_key(ExplorerSettings().url), "first");
  ::unsetenv("ETHERSCAN_API_KEY");
  ::unsetenv("CHAINSIFT_EXPLORER_KEY");
}

TEST_F(CrawlTest, UnindexedBlocksLeaveAHistoryPartialUntilTheyCome) {
  explorer.blockscout = true;
  pay(1, kBob, kAnn);
  explorer.transfers.push_back({"txlistinternal", 3, kCat, kAnn, kEther});
  explorer.transfers.push_back({"txlistinternal", 8, kCat, kAnn, kEther});
  pay(9, kBob, kAnn);
  explorer.indexed = 5;
  EXPECT_THAT(fetch().unfinished, ElementsAre(kAnn));
  EXPECT_EQ(history(kAnn), History::kPartial);
  EXPECT_EQ(stored().transfer_count(), 3);
  explorer.indexed = 9;  // The tip is still ahead.
  EXPECT_THAT(fetch().fetched, ElementsAre(kAnn));
  EXPECT_EQ(history(kAnn), History::kWhole);
  EXPECT_EQ(transfers_of(stored()), imported());
}

TEST_F(CrawlTest, SpendingFromNowhereIsAGap) {
  pay(1, kAnn, kBob);
  EXPECT_THAT(fetch().overspent, ElementsAre(kAnn));
  EXPECT_EQ(history(kAnn), History::kPartial);
}

TEST_F(CrawlTest, ABlockBeyondTheWindowIsAGap) {
  pay(1, kBob, kAnn, 10'001);
  pay(2, kCat, kAnn);
  EXPECT_THAT(fetch().unfinished, ElementsAre(kAnn));
  EXPECT_EQ(stored().transfer_count(), 10'001);
  EXPECT_EQ(history(kAnn), History::kPartial);
}

TEST_F(CrawlTest, AGivenHubIsFetchedInStretchesAndNotCrawledThrough) {
  for (uint32_t block = 1; block <= 50; ++block) pay(block, test_address(block), kAnn);
  page_rows = 10;
  settings = {.hops = 1, .max_rows = 30};
  const CrawlReport report = fetch();
  EXPECT_THAT(report.unfinished, ElementsAre(kAnn));
  EXPECT_THAT(report.fetched, IsEmpty());
  EXPECT_EQ(history(kAnn), History::kPartial);
  settings.hops = 0;
  fetch();
  EXPECT_EQ(history(kAnn), History::kWhole);
  EXPECT_EQ(transfers_of(stored()), imported());

  for (uint32_t block = 51; block <= 100; ++block) pay(block, kBob, kAnn);
  fetch();
  EXPECT_EQ(history(kAnn), History::kPartial);
}

TEST_F(CrawlTest, FollowsRealDealingsAndNoHub) {
  const std::string payer = test_address(1);
  const std::string payee = test_address(2);
  const std::string hub = test_address(3);
  const std::string far = test_address(4);
  const std::string look_alike = payer.substr(0, 8) + std::string(28, '7') + payer.substr(36);
  pay(1, far, payer, 9);
  pay(2, payer, kAnn, 9);
  pay(3, kAnn, hub, 2);
  for (uint32_t block = 10; block < 60; ++block) pay(block, hub, test_address(block));
  auto& rows = explorer.transfers;
  rows.push_back({"txlist", 4, kAnn, kCoin, "0", 77});
  rows.push_back({"tokentx", 4, kAnn, payee, "5000000", 77, false, kCoin});
  rows.push_back({"txlist", 5, look_alike, kAnn, "5000000000000000"});
  rows.push_back({"txlist", 5, kBob, kAnn, "1000"});
  rows.push_back({"tokentx", 6, kAnn, kCat, "0", 0, false, kCoin});
  rows.push_back({"tokentx", 6, kAnn, kCat, "9000000", 0, false, test_address(5)});
  rows.push_back({"tokentx", 7, kBob, kAnn, "9000000", 0, false, test_address(6)});
  page_rows = 20;
  settings = {.hops = 1, .max_accounts = 2, .hub_rows = 30};
  CrawlReport report = fetch();
  EXPECT_THAT(report.fetched, ElementsAre(kAnn, payee, payer));
  EXPECT_EQ(report.passed_over, 1);

  settings.hops = 2;
  settings.max_accounts = 100;
  report = fetch();
  EXPECT_THAT(report.fetched, ElementsAre(kAnn, payee, payer, far));
  EXPECT_THAT(report.hubs, ElementsAre(hub));
  EXPECT_EQ(history(hub), History::kFragment);
  EXPECT_EQ(transfers_of(stored()), imported(report.fetched));

  explorer.take_requests();
  EXPECT_THAT(fetch().hubs, ElementsAre(hub));
  for (const LoopbackRequest& request : explorer.take_requests()) {
    EXPECT_NE(request.query.at("address"), hub);
  }
}

TEST_F(CrawlTest, ATokenKeepsItsFirstScale) {
  const std::string unnamed = spelt_out("@f");
  const auto send = [&](uint32_t block, const std::string& token, const std::string& decimals) {
    explorer.transfers.push_back(
        {"tokentx", block, kBob, kAnn, "3000000", 0, false, token, decimals, 9});
  };
  send(1, kCoin, "6");
  send(1, unnamed, "");
  fetch();
  send(2, kCoin, "1");
  send(3, kCoin, "");
  send(2, unnamed, "6");
  fetch();
  EXPECT_THAT(transfers_of(stored()),
              UnorderedElementsAre("@b>@a 3 @d t9", "@b>@a 3 @d t9", "@b>@a 3 @d t9",
                                   "@b>@a 3000000 @f(raw) t9", "@b>@a 3000000 @f(raw) t9"));
}

TEST_F(CrawlTest, RetriesOnlyWhatCanSucceed) {
  pay(1, kBob, kAnn);
  const auto first_reply = [&](const LoopbackReply& reply) {
    explorer.take_requests();
    explorer.on_request = [reply, sent = false](const LoopbackRequest&) mutable {
      return std::exchange(sent, true) ? std::nullopt : std::optional(reply);
    };
  };
  for (const LoopbackReply& passing :
       {StandInExplorer::refusal("Max calls per sec rate limit reached (3/sec)"),
        LoopbackReply{R"({"status":"0","message":"Server busy","result":[]})"},
        LoopbackReply{"<html>", 502}, LoopbackReply{R"({"status":"1","result":[{"bl)"},
        LoopbackReply{R"({"message":"Too Many Requests","result":null})", 429}}) {
    name += "x";
    first_reply(passing);
    fetch();
    EXPECT_EQ(transfers_of(stored()), imported()) << passing.body;
  }
  for (const std::string reason :
       {"Invalid API Key", "Too many invalid api key attempts, please try again later",
        "Free API access is not supported for this chain", "Max daily rate limit reached",
        "Missing or unsupported chainid parameter"}) {
    first_reply(StandInExplorer::refusal(reason));
    EXPECT_THAT([&] { fetch(); }, fails_with(reason));
    EXPECT_EQ(explorer.take_requests().size(), 1);
  }
  first_reply({"<!doctype html>"});
  EXPECT_THAT([&] { fetch(); }, fails_with("ends in /api"));
  first_reply({"", 302, {{"Location", explorer.url()}}});
  EXPECT_THAT([&] { fetch(); }, fails_with("redirect"));
  first_reply({explorer.whole_list("txlist", kAnn)});
  EXPECT_THAT([&] { fetch(); }, fails_with("does not keep to the blocks"));
}

}  // namespace
}  // namespace chainsift
