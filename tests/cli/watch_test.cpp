#include <sys/stat.h>

#include <filesystem>
#include <mutex>
#include <set>
#include <thread>

#include "base/file.h"
#include "base/random.h"
#include "cli/program.h"
#include "ingest/services/http_client.h"
#include "ledger/store.h"
#include "support/services/anvil.h"
#include "support/services/loopback.h"
#include "watch/position.h"

namespace chainsift {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const std::string kPhisher = test_address(1);
const std::string kMule = test_address(2);
const std::string kBlocked = test_address(3);
const std::string kShop = test_address(4);
const std::string kModel = project_path("models/ethereum.model");
const std::string kKey = "/v3/s3cr3tk3y0123456789";

std::string person(uint64_t number) { return test_address(100 + number); }

class Watching : public Program {
 protected:
  Watching() {
    scratch.write("list.csv", "address,label,category\n" + kBlocked + ",1,sanctions\n");
  }

  void start(std::vector<std::string> more = {"--confirmations", "0"}) {
    more.insert(more.begin(),
                {CHAINSIFT_BINARY, "watch", scratch.path("store"), "--rpc", node.url(), "--model",
                 kModel, "--labels", scratch.path("list.csv"), "--from-block", "1", "--poll",
                 "0.02", "--retries", "0", "--threads", "1"});
    process.emplace(more, scratch.path("out"), scratch.path("err"));
  }
  std::string once(const std::string& more) const {
    return fmt::format("watch store --rpc {} --labels list.csv --poll 0.02 {}", node.url(), more);
  }

  void await(const std::string& what, const std::function<bool()>& holds) {
    wait_until(what, [&] {
      if (!process->running()) fail("watch ended: {}", read("err"));
      return holds();
    });
  }
  void await_note(const std::string& words) {
    await(words, [&] { return read("err").find(words) != std::string::npos; });
  }
  // Until the store has the node's block, and its alerts are out.
  void await_block(uint32_t number) {
    const json block = node.call("eth_getBlockByNumber", {fmt::format("{:#x}", number), false});
    await("the block is stored", [&] {
      if (!exists("store/alerts.printed")) return false;
      const Position now = Position::in(open_store(scratch.path("store")).memo);
      return now.last_block() == number && now.recent.back().hash == block.value("hash", "") &&
             now.waiting.empty() && std::stoull(read("store/alerts.printed")) == now.alert_bytes;
    });
  }
  void catch_up() { await_block(node.latest()); }

  std::vector<json> alerts(const std::string& type = "") const {
    std::vector<json> all;
    for (const std::string& line : lines_of(read("out"))) {
      if (json alert = json::parse(line); type.empty() || alert["type"] == type)
        all.push_back(alert);
    }
    return all;
  }
  std::vector<std::string> alerted(const std::string& type) const {
    std::vector<std::string> addresses;
    for (const json& alert : alerts(type)) addresses.push_back(alert["address"]);
    return addresses;
  }
  size_t transfers() const { return open_store(scratch.path("store")).ledger.transfer_count(); }

  // Strangers pay odd sums within hours, and all is swept away.
  void phish() {
    Random random(1);
    double loot = 0;
    for (int victim = 0; victim < 14; ++victim) {
      const double coins = std::round(1e6 * std::exp(random.normal() - 1)) / 1e6;
      node.pass_time(60 + random.below(3000));
      node.send(person(50 + victim), kPhisher, coins);
      loot += coins;
      if (victim % 7 != 6) continue;
      node.pass_time(600);
      node.send(kPhisher, kMule, std::exchange(loot, 0) - 0.001);
    }
  }
  void ordinary_traffic() {
    for (uint64_t i = 0; i < 12; ++i) {
      node.pass_time(9 * 86400);
      node.send(kShop, person(i % 3), 2);
      node.send(person(i % 3), person((i + 1) % 3), 0.5);
    }
  }

  Anvil node;
  std::optional<Child> process;
};

TEST_F(Watching, AlertsOnAPhisherAmongOrdinaryTrafficAsABatchRunWould) {
  start();
  ordinary_traffic();
  phish();
  node.send(person(0), person(1), 1);
  catch_up();
  ASSERT_THAT(alerted(""), ElementsAre(kPhisher));
  EXPECT_EQ(alerts()[0]["type"], "flagged");
  EXPECT_EQ(alerts()[0]["reasons"].size(), 3);
  EXPECT_GT(alerts()[0]["score"], 0.9);
  const Record top = records_of(ok("score store --model " + kModel).out).front();
  EXPECT_EQ(top.at("address"), kPhisher);
  EXPECT_EQ(top.at("flagged"), "true");
}

TEST_F(Watching, DoesNotFlagWhomItMetInMidLife) {
  node.call("anvil_setNonce", {kPhisher, "0x40"});
  phish();
  start();
  catch_up();
  EXPECT_THAT(alerts(), IsEmpty());
  const auto scores = by_address(ok("score store --model " + kModel).out);
  EXPECT_EQ(scores.at(kPhisher).at("status"), "partial-history");
  EXPECT_GT(std::stod(scores.at(kPhisher).at("score")), 0.9);
  EXPECT_EQ(scores.at(kMule).at("status"), "scored");
}

TEST_F(Watching, SeesInternalAndTokenTransfersButNotRevertedOnes) {
  scratch.write("list.csv", read("list.csv") + Anvil::kReverter + ",1,sanctions\n");
  start();
  node.send_reverted(person(1), 3);
  const std::string hash = node.send_forwarded(person(1), kBlocked, 2);
  node.send_token(kBlocked, person(2), 7.5);
  catch_up();
  ASSERT_THAT(alerted("listed-dealing"), ElementsAre(Anvil::kForwarder, person(2)));
  EXPECT_EQ(alerts()[0]["transaction"], hash);
  EXPECT_EQ(alerts()[1]["amount"], "7.5");
  EXPECT_EQ(alerts()[1]["asset"]["unit"], "TST");
  EXPECT_EQ(transfers(), 4);
  EXPECT_NE(by_address(ok("score store --model " + kModel).out).at(person(1)).at("status"),
            "partial-history");
}

TEST_F(Watching, WaitsForFinalityByDefault) {
  node.send(person(1), kBlocked, 1);
  node.send(person(2), kBlocked, 1);
  node.mine(63);
  start({});
  await_block(1);
  EXPECT_THAT(alerted(""), ElementsAre(person(1)));
  node.mine();
  await_block(2);
  EXPECT_THAT(alerted(""), ElementsAre(person(1), person(2)));
}

TEST_F(Watching, RetractsWhatAReorganisationTakesAlsoWhileItIsDown) {
  start({"--confirmations", "1"});
  node.send(person(1), kBlocked, 1);
  phish();
  node.mine();
  await_block(node.latest() - 1);
  ASSERT_THAT(alerted(""), ElementsAre(person(1), kPhisher));
  node.reorg(node.latest() - 1);
  await_note("reorganised");
  await_block(node.latest() - 1);
  ASSERT_EQ(alerts().size(), 3);
  EXPECT_EQ(alerts()[2]["retracts"], alerts()[1]["id"]);
  EXPECT_EQ(transfers(), 1);

  node.send(person(2), kBlocked, 1);
  node.mine();
  await_block(node.latest() - 1);
  process->stop(SIGKILL);
  node.reorg(2);
  node.send(person(3), kBlocked, 1);
  start();
  catch_up();
  EXPECT_THAT(alerted("retraction"), ElementsAre(kPhisher, person(2)));
  EXPECT_THAT(alerted("listed-dealing"), ElementsAre(person(1), person(2), person(3)));
  EXPECT_EQ(transfers(), 2);
}

TEST_F(Watching, StopsAndLosesNothingAtAReorganisationTooDeepToUndo) {
  node.send(person(1), kShop, 1);
  const json before = node.call("evm_snapshot");
  node.send(person(1), kBlocked, 1);
  node.mine(kUndoBlocks);
  ok(once(fmt::format("--confirmations 0 --from-block 1 --until-block {}", node.latest())));
  const std::string manifest = read("store/chainsift-store");
  node.call("evm_revert", json::array({before}));
  node.mine(kUndoBlocks + 5);
  refused(once("--confirmations 0"), 1, "further back than watch can undo");
  EXPECT_EQ(read("store/chainsift-store"), manifest);
  EXPECT_EQ(transfers(), 2);
}

TEST_F(Watching, WaitsOutTheNode) {
  node.send(person(1), kBlocked, 1);
  node.stop();
  start();
  await_note("Waiting for the node");
  node.start();
  catch_up();
  node.stop();
  await("the second outage is told", [&] {
    return read("err").rfind("Waiting for the node") > read("err").rfind("answers again");
  });
  node.start();
  node.send(person(2), kBlocked, 1);
  catch_up();
  EXPECT_THAT(alerted(""), ElementsAre(person(1), person(2)));
}

TEST_F(Watching, LosesNoAlertAndNoRowToKills) {
  constexpr uint64_t kPayers = 60;
  for (uint64_t i = 0; i < kPayers; ++i) node.send(person(i), kBlocked, 1);
  Random random(1);
  for (size_t seen = 0; seen < kPayers; seen = lines_of(read("out")).size()) {
    start({"--confirmations", "0", "--stride", "1"});
    await("an alert comes", [&] { return lines_of(read("out")).size() > seen; });
    std::this_thread::sleep_for(std::chrono::microseconds(random.below(10'000)));
    process->stop(SIGKILL);
  }
  start();
  catch_up();
  EXPECT_EQ(transfers(), kPayers);
  // Repeats are the same to the byte, and the ids are those of a run that nobody disturbed.
  const std::vector<std::string> printed = lines_of(read("out"));
  process.reset();
  std::filesystem::remove_all(scratch.path("store"));
  const Outcome calm =
      ok(once(fmt::format("--confirmations 0 --from-block 1 --until-block {}", kPayers)));
  EXPECT_EQ(lines_of(calm.out).size(), kPayers);
  EXPECT_THAT(std::set(printed.begin(), printed.end()),
              testing::UnorderedElementsAreArray(lines_of(calm.out)));
}

TEST_F(Watching, KeepsAlertsForAWebhookThatIsDownAndTellsNoKey) {
  std::mutex mutex;
  std::string posted;
  std::atomic<bool> up = false;
  const LoopbackServer webhook([&](const LoopbackRequest& request) {
    if (!up) return LoopbackReply{"no such hook: " + request.target, 503};
    const std::scoped_lock lock(mutex);
    posted += request.body;
    return LoopbackReply{};
  });
  const std::vector<std::string> options = {"--confirmations", "0", "--webhook",
                                            webhook.url() + kKey};
  start(options);
  node.send(person(1), kBlocked, 1);
  await_note("kept for the webhook");
  node.send(person(2), kBlocked, 1);
  catch_up();
  process->stop(SIGKILL);
  start(options);
  node.send(person(3), kBlocked, 1);
  catch_up();
  up = true;
  await("all are posted", [&] {
    const std::scoped_lock lock(mutex);
    return posted == read("out");
  });
  EXPECT_EQ(alerts().size(), 3);

  process.reset();
  const LoopbackServer rude([](const LoopbackRequest& request) {
    return LoopbackReply{"bad key in " + request.target, 401};
  });
  const Outcome outcome = run("watch store --model none --rpc " + rude.url() + kKey);
  EXPECT_EQ(outcome.status, 1);
  std::string all = outcome.err + read("err") + read("out");
  for (const auto& file : std::filesystem::directory_iterator(scratch.path("store"))) {
    all += read_file(file.path());
  }
  EXPECT_THAT(all, Not(HasSubstr("s3cr3t")));
  EXPECT_THAT(all, Not(HasSubstr("127.0.0.1")));
}

TEST_F(Watching, TakesChangedLabelsWithoutARestart) {
  start();
  node.send(person(1), kShop, 1);
  catch_up();
  scratch.write("list.csv", "address,label\n" + kShop.substr(0, 20));
  await_note("The labels stay as they were");
  node.send(person(2), kBlocked, 1);
  catch_up();
  scratch.write("list.csv", "address,label\n" + kShop + ",1\n");
  await_note("The label files changed");
  node.send(person(3), kBlocked, 1);
  node.send(person(4), kShop, 1);
  catch_up();
  EXPECT_THAT(alerted(""), ElementsAre(person(2), person(4)));
}

TEST_F(Watching, ServesThePageAndMetricsOnTheLiveLedger) {
  const ReservedPort port;
  const auto client = [&](const std::string& path) {
    return std::make_unique<HttpClient>(Endpoint("the page", port.url() + path), Patience());
  };
  const auto get = [&](const std::string& path) { return client(path)->get({}); };
  const std::vector<std::string> options = {"--confirmations", "0",
                                            "--port",          std::to_string(port.number()),
                                            "--verdicts",      scratch.path("verdicts.csv")};
  start(options);
  await_note("The review page is at");
  EXPECT_THAT(get("/").body, HasSubstr("<title>"));
  EXPECT_EQ(get("/api/status").status, 503);
  const auto settled = [&](size_t count) {
    await("the page has it all", [&] {
      const json status = json::parse(get("/api/status").body);
      return status.value("transfers", size_t{0}) == count && status["rescoring"] == false;
    });
  };
  ordinary_traffic();
  settled(24);
  phish();
  settled(40);
  const json queue = json::parse(get("/api/alerts").body);
  ASSERT_EQ(queue["total"], 1);
  EXPECT_EQ(queue["alerts"][0]["account"]["address"], kPhisher);
  const auto batch = by_address(ok("score store --model " + kModel).out);
  for (const json& row :
       json::parse(get("/api/alerts?view=all").body).at("alerts").get<std::vector<json>>()) {
    const json& score = row["account"]["score"];
    EXPECT_EQ(score.is_null() ? "" : fmt::format("{}", score.get<float>()),
              batch.at(row["account"]["address"]).at("score"));
  }

  // A verdict lists the account for the watch too.
  ASSERT_TRUE(client("/api/verdicts")
                  ->post(json{{"address", kPhisher}, {"verdict", "confirm"}}.dump())
                  .ok());
  node.send(person(9), kPhisher, 1);
  settled(41);
  catch_up();
  EXPECT_THAT(alerted("listed-dealing"), ElementsAre(person(9)));
  EXPECT_EQ(json::parse(get("/api/accounts/" + kPhisher).body)["status"], "listed");
  for (const char* line : {"chainsift_lag_blocks 0\n", "chainsift_transfers_total 41\n",
                           "chainsift_alerts_total{type=\"flagged\"} 1\n"}) {
    await(line, [&] { return get("/api/metrics").body.find(line) != std::string::npos; });
  }

  process.reset();
  std::vector<std::string> guarded = options;
  guarded.insert(guarded.end(),
                 {"--access-token-file", scratch.write("token", std::string(20, 't'))});
  start(guarded);
  await("it refuses", [&] { return get("/api/metrics").status == 401; });
  EXPECT_EQ(get("/api/status").status, 401);
}

TEST_F(Watching, RetractsFetchedBlocksThatItHasPassed) {
  node.send(person(1), kBlocked, 1);
  node.send(person(2), kBlocked, 1);
  ok("fetch --blocks 1:2 --recent -o store --rpc " + node.url());
  start();
  catch_up();
  node.reorg(1);
  catch_up();
  process->stop(SIGKILL);
  node.mine();
  start();
  catch_up();
  EXPECT_THAT(alerted("listed-dealing"), ElementsAre(person(1), person(2)));
  EXPECT_THAT(alerted("retraction"), ElementsAre(person(2)));
  EXPECT_EQ(transfers(), 1);
}

TEST_F(Watching, TellsOfAGapAndKeepsAlertsThatItCannotPrint) {
  for (uint64_t i = 1; i <= 4; ++i) node.send(person(i), kBlocked, 1);
  ok("fetch --blocks 1:1 --recent -o store --rpc " + node.url());
  const std::string line = once("--confirmations 0 --from-block 4 --until-block 4");
  const Outcome closed = run(line + " >&-");
  EXPECT_EQ(closed.status, 1);
  EXPECT_THAT(closed.err, HasSubstr("will lack blocks 2 to 3"));
  EXPECT_THAT(closed.err, HasSubstr("cannot write standard output: Bad file descriptor"));

  ASSERT_EQ(mkfifo(scratch.path("pipe").c_str(), 0600), 0);
  refused(line + " 3<>pipe >pipe 3<&-", 1, "Broken pipe");
  EXPECT_EQ(ok(line).json()["address"], person(4));
}

TEST_F(Watching, GoesOnFromAnImportAndRefusesAnotherChain) {
  node.send(person(1), kBlocked, 1);
  node.send(person(2), kBlocked, 1);
  const std::string hash = node.send(person(3), kBlocked, 1);
  node.send(person(4), kBlocked, 1);
  const json block = node.call("eth_getBlockByNumber", {"0x3", false});
  scratch.write("old.csv",
                fmt::format("hash,block,timestamp,from,to,value\n{},3,{},{},{},1\n", hash,
                            std::stoul(block["timestamp"].get<std::string>(), nullptr, 16),
                            person(3), kBlocked));
  ok("import old.csv -o store");
  scratch.write("out", ok(once("--confirmations 0 --until-block 4")).out);
  EXPECT_THAT(alerted(""), ElementsAre(person(3), person(4)));
  EXPECT_THAT(ok(once("--from-block 1 --until-block 4")).err,
              HasSubstr("Going on from block 5. The first watch began at block 3"));
  EXPECT_EQ(transfers(), 2);
  refused(once("--from-block 9"), 1, "would leave a gap");
  refused("watch store --rpc " + node.url(), 1, "not made for this chain");

  std::filesystem::remove_all(scratch.path("store"));
  ok("import old.csv --chain ethereum -o store");
  refused(once(""), 1, "the store holds ethereum, and the node follows chain 31337");
  EXPECT_EQ(transfers(), 1);
}

}  // namespace
}  // namespace chainsift
