#include <filesystem>
#include <future>

#include "base/file.h"
#include "cli/program.h"
#include "ingest/services/http_client.h"
#include "ingest/services/memo.h"
#include "ledger/store.h"
#include "support/services/anvil.h"
#include "support/services/stand_in_explorer.h"

namespace chainsift {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string kAnn = test_address(1001);
const std::string kBob = test_address(1002);
const std::string kCat = test_address(1003);
const std::string kKey = "K3Y9ZQ7XW5VB1NM8TR4";

// Holds a server's handler, so that a test can kill the program in the middle of a request.
class Trap {
 public:
  void spring() {
    if (!sprung_.exchange(true)) released_.get_future().wait();
  }

  void kill_when_sprung(Child& child) {
    wait_until("the request comes", [&] { return sprung_ || !child.running(); });
    EXPECT_EQ(child.stop(SIGKILL), 128 + SIGKILL);
    released_.set_value();
  }

 private:
  std::atomic<bool> sprung_ = false;
  std::promise<void> released_;
};

class Fetching : public Program {
 protected:
  Fetching() {
    ::setenv("ETHERSCAN_API_KEY", kKey.c_str(), 1);
    ::unsetenv("CHAINSIFT_RPC_URL");
  }
  ~Fetching() override {
    ::unsetenv("ETHERSCAN_API_KEY");
    ::unsetenv("CHAINSIFT_RPC_URL");
  }

  Child start(const std::string& arguments) const {
    const std::string line =
        fmt::format("cd '{}' && exec '{}' {}", scratch.path(), CHAINSIFT_BINARY, arguments);
    return {{"/bin/sh", "-c", line}, scratch.path("log"), scratch.path("log")};
  }

  void expect_no_key(const Outcome& outcome) const {
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr(kKey.substr(0, 6))));
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("127.0.0.1")));
    for (const auto& file : std::filesystem::recursive_directory_iterator(scratch.path())) {
      if (!file.is_regular_file()) continue;
      EXPECT_EQ(read_file(file.path()).find(kKey), std::string::npos) << file;
    }
  }

  Snapshot stored() const { return open_store(scratch.path("store")); }
};

class FetchAddresses : public Fetching {
 protected:
  FetchAddresses() { explorer.key = kKey; }

  std::string fetch(const std::string& arguments) const {
    return fmt::format("fetch --api-url {} -o store --json {}{}", explorer.url(),
                       arguments.find("--rate") == std::string::npos ? "--rate 10000 " : "",
                       arguments);
  }

  // Strangers pay once each, and it is swept away at once.
  void list_phishing(const std::string& phisher) {
    for (uint32_t i = 0; i < 30; ++i) {
      const std::string wei = fmt::format("{}0000000000000", 13579 * (1 + i * i % 17));
      explorer.transfers.push_back({"txlist", 100 + 40 * i, test_address(i), phisher, wei});
      explorer.transfers.push_back({"txlist", 110 + 40 * i, phisher, kCat, wei});
    }
  }

  StandInExplorer explorer;
};

TEST_F(FetchAddresses, LeadsFromAnAddressToAnAnswer) {
  list_phishing(kAnn);
  const Outcome fetched = ok(fetch(kAnn));
  EXPECT_EQ(fetched.json()["added"], 60);
  EXPECT_THAT(fetched.err, HasSubstr("Next: chainsift explain " + kAnn + " store"));
  EXPECT_THAT(ok("explain " + kAnn + " store").err, HasSubstr("built-in Ethereum model"));
  const std::vector<Record> scores = records_of(ok("score store").out);
  ASSERT_EQ(scores.size(), 1);
  EXPECT_EQ(scores[0].at("status"), "scored");

  scratch.write("saved.json", explorer.whole_list("txlist", kAnn));
  EXPECT_EQ(records_of(ok("score saved.json").out), scores);
  EXPECT_EQ(ok("import saved.json -o store --json").json()["added"], 0);
  EXPECT_EQ(ok(fetch(kAnn)).json()["added"], 0);
}

TEST_F(FetchAddresses, GoesOnAfterAKillWithoutRedoingWork) {
  list_phishing(kAnn);
  list_phishing(kBob);
  Trap trap;
  explorer.on_request = [&](const LoopbackRequest& request) {
    if (request.query.at("address") == kBob && std::stoi(request.query.at("startblock")) > 700) {
      trap.spring();
    }
    return std::nullopt;
  };
  const std::string command = fetch(kAnn + " " + kBob + " --page-rows 10");
  Child child = start(command);
  trap.kill_when_sprung(child);
  auto scores = by_address(ok("score store").out);
  EXPECT_EQ(scores[kAnn]["status"], "scored");
  EXPECT_EQ(scores[kBob]["status"], "partial-history");

  explorer.take_requests();
  EXPECT_EQ(ok(command).json()["transfers"], 120);
  for (const LoopbackRequest& request : explorer.take_requests()) {
    EXPECT_EQ(request.query.at("address"), kBob);
    EXPECT_GT(std::stoi(request.query.at("startblock")), 600);
  }
  EXPECT_EQ(by_address(ok("score store").out)[kBob]["status"], "scored");
}

TEST_F(FetchAddresses, KeepsToTheRate) {
  list_phishing(kAnn);
  const auto started = std::chrono::steady_clock::now();
  const int requests = ok(fetch(kAnn + " --page-rows 10 --rate 20")).json()["requests"];
  EXPECT_EQ(explorer.take_requests().size(), requests);
  EXPECT_GE(std::chrono::steady_clock::now() - started, Seconds((requests - 1) / 20.0));
}

TEST_F(FetchAddresses, NeverShowsOrStoresTheKey) {
  for (const int status : {200, 403, 503}) {
    for (const bool as_json : {true, false}) {
      explorer.on_request = [&](const LoopbackRequest& request) {
        const std::string echo = "cannot GET " + request.target;
        return LoopbackReply{as_json ? StandInExplorer::refusal(echo).body : echo, status};
      };
      const Outcome outcome = run(fetch(kAnn + " --retries 0"));
      EXPECT_EQ(outcome.status, 1);
      expect_no_key(outcome);
    }
  }
  explorer.on_request = nullptr;
  explorer.transfers = {{"tokentx", 1, kBob, kAnn, kKey, 0, false, kCat}};
  expect_no_key(run(fetch(kAnn)));
  explorer.transfers = {{"txlist", 1, kKey, kAnn, "1"}};
  expect_no_key(run(fetch(kAnn)));
  explorer.transfers.clear();
  list_phishing(kAnn);
  expect_no_key(ok(fetch(kAnn)));
  expect_no_key(run(fetch(kKey)));
  expect_no_key(run(fetch(kAnn + " --rcp=" + explorer.url() + "/" + kKey)));
  expect_no_key(run(fetch(kAnn + " --apikey=" + kKey)));
  expect_no_key(run("inspect store --api-key=" + kKey));
  expect_no_key(run("manual --api-key " + kKey));
  refused(fetch(kAnn + " --apikey " + kKey), 2, "no option --apikey");
}

TEST_F(FetchAddresses, NeverTurnAWholeLedgerIntoFragments) {
  list_phishing(kAnn);
  scratch.write("all.csv", fmt::format("from,to,value,time\n{},{},1.5,2020-01-01\n", kBob, kCat));
  scratch.write("saved.json", explorer.whole_list("txlist", kAnn));
  ok("import all.csv -o store");
  const std::string before = ok("score store").out;
  refused(fetch(kAnn), 1, "into a new store");
  refused("import saved.json -o store", 1, "into a new store");
  EXPECT_EQ(ok("score store").out, before);

  ok("import saved.json -o ann");
  const Outcome both = ok("score store ann");
  EXPECT_THAT(both.err, HasSubstr("all others count as having partial histories"));
  EXPECT_EQ(by_address(both.out)[kAnn]["status"], "scored");
}

TEST_F(FetchAddresses, SayWhenAllIsTooRecent) {
  explorer.transfers = {{"txlist", 1, kBob, kAnn, "1"}};
  explorer.transfers[0].time = std::time(nullptr);
  refused(fetch(kAnn), 1, "Give --recent");
}

TEST_F(FetchAddresses, RefusesWhatCannotBeMeant) {
  refused(fetch(""), 2, "either addresses");
  refused(fetch(kAnn.substr(0, 41)), 2, "41 characters");
  refused(fetch(kAnn + " --chain bitcoin"), 2, "EVM chains");
  refused(fetch(kAnn + " --hops 3"), 2, "from 0 to 2");
  refused(fetch(kAnn + " --traces none"), 2, "--traces goes with --blocks");
  EXPECT_THAT(explorer.take_requests(), testing::IsEmpty());
  refused(fetch(kAnn), 1, "nothing to store");
  EXPECT_FALSE(exists("store"));

  list_phishing(kAnn);
  ok(fetch(kAnn + " --chain polygon"));
  ok(fetch(kAnn));
  EXPECT_EQ(explorer.take_requests().back().query.at("chainid"), "137");
  refused(fetch(kAnn + " --chain 1"), 1, "one chain");
  explorer.key = "another";
  refused(fetch(kAnn), 1, "Check ETHERSCAN_API_KEY");
}

class FetchBlocks : public Fetching {
 protected:
  std::string fetch(const std::string& arguments) const {
    return fmt::format("fetch --rpc {}/v2/{} -o store --json {}", front.url(), kKey, arguments);
  }
  std::vector<BlockSpans::Span> held() const { return fetched_blocks(stored().memo).spans; }

  Anvil anvil;
  HttpClient to_anvil{Endpoint("anvil", anvil.url()), {}};
  std::function<std::optional<LoopbackReply>(const LoopbackRequest&)> on_request;
  LoopbackServer front{[this](const LoopbackRequest& request) {
    const auto own = on_request ? on_request(request) : std::nullopt;
    return own ? *own : LoopbackReply{to_anvil.post(request.body).body};
  }};
};

TEST_F(FetchBlocks, StoresFinalBlocksOnceAndAddsTracesLater) {
  anvil.send(kAnn, kBob, 1);
  anvil.send_reverted(kAnn, 2);
  anvil.send_forwarded(kAnn, kBob, 3);
  anvil.send_token(kAnn, kBob, 4);
  refused(fetch("--blocks 1:4"), 1, "--recent");
  refused(fetch("--blocks 9:"), 1, "latest block is 4");
  refused(fetch("--blocks 4:1"), 2, "--blocks takes");
  refused(fetch("--blocks 1:4 --hops 1"), 2, "--hops goes with addresses");
  anvil.mine(63);
  anvil.send(kAnn, kCat, 5);

  EXPECT_EQ(ok(fetch("--blocks 3:3 --traces none")).json()["added"], 1);
  const Outcome rest = ok(fetch("--blocks 1: --traces none"));
  EXPECT_EQ(rest.json()["blocks"], 3);
  EXPECT_THAT(rest.err, HasSubstr("Stopping at block 4"));
  EXPECT_EQ(ok(fetch("--blocks 1:4")).json()["added"], 1);
  EXPECT_EQ(ok(fetch("--blocks 1:4")).json()["blocks"], 0);

  ::setenv("CHAINSIFT_RPC_URL", anvil.url().c_str(), 1);
  EXPECT_EQ(ok("fetch --blocks 1: --recent -o store --json").json()["transfers"], 6);
  EXPECT_EQ(ok("inspect store --json").json()["native_total"], "12");
  EXPECT_THAT(held(), ElementsAre(BlockSpans::Span(1, 4)));
}

TEST_F(FetchBlocks, RecentBlocksThatWereUndoneAreReplaced) {
  anvil.send(kAnn, kBob, 1);
  anvil.send_forwarded(kAnn, kCat, 2);
  EXPECT_EQ(ok(fetch("--blocks 0: --recent")).json()["transfers"], 3);
  anvil.reorg(1);
  scratch.write("list.txt", kCat + "\n");
  const std::string watch =
      "watch store --labels list.txt --confirmations 0 --until-block 2 --rpc ";
  refused(watch + front.url(), 1, "--blocks 1:2");

  // Though the range that is asked for lies elsewhere.
  const json replaced = ok(fetch("--blocks 0:0")).json();
  EXPECT_EQ(replaced["taken_back"], 2);
  EXPECT_EQ(replaced["added"], 0);
  EXPECT_EQ(ok("inspect store --json").json()["native_total"], "1");
  ok(watch + front.url());

  anvil.mine(64);
  EXPECT_EQ(ok(fetch("--blocks 0:")).json()["transfers"], 1);
  EXPECT_FALSE(memo_part(stored().memo, "fetch").contains("recent-blocks"));
}

TEST_F(FetchBlocks, SendersWithEarlierTransactionsArePartial) {
  anvil.send(kAnn, kCat, 1);
  anvil.send(kAnn, kCat, 1);
  anvil.send_reverted(kBob, 1);
  anvil.send(kBob, kCat, 1);
  anvil.mine(64);
  ok(fetch("--blocks 2:3"));
  ok(fetch("--blocks 4:4"));
  const Ledger ledger = stored().ledger;
  EXPECT_EQ(ledger.history(ledger.find(kAnn).value()), History::kPartial);
  EXPECT_EQ(ledger.history(ledger.find(kBob).value()), History::kUnknown);
}

TEST_F(FetchBlocks, GoesOnAfterAKillAndKeepsTheWatchsMemo) {
  for (int i = 0; i < 20; ++i) anvil.send_token(kAnn, kBob, 1);
  anvil.mine(64);
  StoreWriter(scratch.path("store")).commit({}, R"({"watch":{"other":1}})");
  Trap trap;
  on_request = [&](const LoopbackRequest& request) {
    if (request.body.find(R"("0xf",true)") != std::string::npos) trap.spring();
    return std::nullopt;
  };
  Child child = start(fetch("--blocks 1:20"));
  trap.kill_when_sprung(child);
  const Block last = held().at(0).second;
  EXPECT_EQ(stored().ledger.transfer_count(), 2 * last);

  // The token's new decimals must not change its scale.
  anvil.set_token(Anvil::kToken, 2);
  EXPECT_EQ(ok(fetch("--blocks 1:20")).json()["blocks"], 20 - last);
  const Snapshot store = stored();
  ASSERT_EQ(store.ledger.assets().size(), 2);
  EXPECT_EQ(store.ledger.totals()[1].to_string(), "20");
  EXPECT_EQ(memo_part(store.memo, "watch")["other"], 1);
}

TEST_F(FetchBlocks, SaysOnceThatThereAreNoTracesAndNeverShowsTheUrl) {
  for (int i = 0; i < 10; ++i) anvil.send_forwarded(kAnn, kBob, 1);
  const auto refusal = [&](const LoopbackRequest& request) {
    const std::string message =
        "no such method at " + front.url() + request.target + " for " + kKey;
    return LoopbackReply{
        json{{"id", nullptr}, {"error", {{"code", -32000}, {"message", message}}}}.dump(), 400};
  };
  on_request = [&](const LoopbackRequest& request) {
    return request.body.find("trace") == std::string::npos ? std::nullopt
                                                           : std::optional(refusal(request));
  };
  const Outcome outcome = ok(fetch("--blocks 0: --recent"));
  EXPECT_EQ(outcome.json()["added"], 10);
  EXPECT_THAT(lines_of(outcome.err), testing::Contains(HasSubstr("no traces")).Times(1));
  expect_no_key(outcome);
  on_request = refusal;
  const Outcome failed = run(fetch("--blocks 0:"));
  EXPECT_EQ(failed.status, 1);
  expect_no_key(failed);
}

}  // namespace
}  // namespace chainsift
