#include "ingest/services/node.h"

#include <numeric>
#include <thread>

#include "ingest/reading.h"
#include "ingest/services/http_client.h"
#include "support/services/anvil.h"
#include "support/services/loopback.h"

namespace chainsift {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAreArray;

const std::string kAnn = spelt_out("@a");
const std::string kBob = spelt_out("@b");
const std::string kCat = spelt_out("@c");
const std::string kCoin = spelt_out("@d");

Ledger ledger_of(BlockRange range) {
  Ledger ledger;
  ledger.append(std::move(range.drafts));
  return ledger;
}

Texts timeless(Texts transfers) {
  for (std::string& line : transfers) line.erase(line.rfind(" t"));
  return transfers;
}

// Code that calls an address with one coin (or, for the calls that take none, without).
std::string calling(const std::string& to, const std::string& opcode = "f1") {
  const bool pays = opcode == "f1" || opcode == "f2";
  return fmt::format("5f5f5f5f{}73{}5a{}50", pays ? "670de0b6b3a7640000" : "", to.substr(2),
                     opcode);
}

json error_for(const json& id, int code, const std::string& message) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", code}, {"message", message}}}};
}

// Anvil, behind a server that tests can give the faults of other nodes.
class NodeTest : public testing::Test {
 protected:
  // Either may answer in anvil's place.
  std::function<std::optional<LoopbackReply>(const json& request)> on_request;
  std::function<void(const json& call, json& answer)> on_call;

  void refuse(const std::string& method, int code, const std::string& message) {
    on_call = [=, earlier = on_call](const json& call, json& answer) {
      if (earlier) earlier(call, answer);
      if (call["method"] == method) answer = error_for(call["id"], code, message);
    };
  }

  NodeSettings settings(const std::string& traces = "auto") const {
    return {front.url(), traces, 100, {.retries = 2}};
  }

  Ledger fetch(const NodeSettings& chosen) {
    TokenScales scales;
    return ledger_of(ChainNode(chosen).blocks(0, anvil.latest(), scales));
  }
  Texts fetched(const std::string& traces = "auto") {
    return timeless(transfers_of(fetch(settings(traces))));
  }

  Texts send_one_of_each() {
    anvil.set_token(kCoin, 6);
    anvil.send(kAnn, kBob, 1.5);
    anvil.send_reverted(kAnn, 2);
    anvil.send_forwarded(kBob, kCat, 0.25);
    anvil.send_token(kAnn, kCat, 12.5, kCoin);
    Texts expected = {"@a>@b 1.5", "@b>" + Anvil::kForwarder + " 0.25",
                      Anvil::kForwarder + ">@c 0.25", "@a>@d 0", "@a>@c 12.5 @d"};
    std::ranges::sort(expected);
    return expected;
  }

  Anvil anvil;
  HttpClient to_anvil{Endpoint("anvil", anvil.url()), {}};
  LoopbackServer front{[this](const LoopbackRequest& raw) -> LoopbackReply {
    const json request = json::parse(raw.body);
    if (const auto reply = on_request ? on_request(request) : std::nullopt) return *reply;
    json answers = json::array();
    for (const json& call : request.is_array() ? request : json::array({request})) {
      json answer = json::parse(to_anvil.post(call.dump()).body);
      if (on_call) on_call(call, answer);
      // The order of a batch's answers is free.
      if (!answer.is_null()) answers.insert(answers.begin(), answer);
    }
    return {(request.is_array() || answers.empty() ? answers : answers[0]).dump()};
  }};
};

TEST_F(NodeTest, GivesHeadersNoncesAndTransfers) {
  const Texts expected = send_one_of_each();
  ChainNode node(settings());
  EXPECT_EQ(node.chain(), "chain 31337");
  TokenScales scales;
  const BlockRange range = node.blocks(1, 4, scales);
  ASSERT_EQ(range.headers.size(), 4);
  EXPECT_EQ(range.headers[3], node.head(BlockTag::kLatest));
  EXPECT_EQ(range.headers[0].parent, node.header(0)->hash);
  EXPECT_EQ(node.header(5), std::nullopt);
  Texts nonces;
  for (const SentNonce& sent : range.nonces) {
    nonces.push_back(fmt::format("{} {} {}", sent.sender[2], sent.nonce, sent.block));
  }
  EXPECT_THAT(nonces, ElementsAre("a 0 1", "a 1 2", "b 0 3", "a 2 4"));
  const Ledger ledger = ledger_of(range);
  EXPECT_EQ(timeless(transfers_of(ledger)), expected);
  EXPECT_THAT(transfers_of(ledger),
              testing::Contains(fmt::format("@a>@b 1.5 t{}", range.headers[0].time)));
  EXPECT_EQ(ledger.assets()[1].symbol, "TST");
}

TEST_F(NodeTest, BothTracersAndSavedRepliesAgreeOnEveryKindOfCall) {
  const std::string outer = spelt_out("@e");
  const std::string undone = test_address(1);
  const std::string doomed = test_address(2);
  const std::string nft = spelt_out("@f");
  anvil.set_code(undone, calling(kCat) + "5f5ffd");
  anvil.set_code(doomed, "73" + kBob.substr(2) + "ff");
  anvil.set_code(outer, calling(undone) + calling(kCat, "f4") + calling(kCat, "fa") +
                            calling(kCat, "f2") + calling(kBob) + calling(kBob) + calling(doomed) +
                            "5f5f671bc16d674ec80000f000");  // Creates a contract with two coins.
  anvil.set_code(
      nft, "600773" + kBob.substr(2) +
               "337fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef5f5fa400");
  anvil.send(kAnn, outer, 9);
  anvil.send(kAnn, undone, 3);
  anvil.send(kAnn, nft, 0);
  const std::string made =
      anvil.call("eth_getTransactionReceipt", {anvil.send(kAnn, "", 4, "0x00")})["contractAddress"];
  anvil.send(kAnn, "", 5, "0x5f5ffd");

  const std::string inner = anvil.call("trace_block", {"0x1"}).back()["result"]["address"];
  const Texts expected = {"@a>@e 9",          "@e>@b 1",
                          "@e>@b 1",          "@e>" + doomed + " 1",
                          doomed + ">@b 1",   "@e>" + inner + " 2",
                          "@a>@f 0",          "@a>@b @f",
                          "@a>" + made + " 4"};
  EXPECT_THAT(fetched("trace"), UnorderedElementsAreArray(expected));
  EXPECT_THAT(fetched("debug"), UnorderedElementsAreArray(expected));

  std::string saved;
  for (uint32_t block = 1; block <= anvil.latest(); ++block) {
    const std::string number = fmt::format("{:#x}", block);
    saved += anvil.call("eth_getBlockByNumber", {number, true}).dump() + "\n" +
             anvil.call("eth_getBlockReceipts", {number}).dump() + "\n" +
             anvil.call("trace_block", {number}).dump() + "\n";
  }
  const Scratch scratch;
  const std::string file = scratch.write("replies.json", saved);
  for (const std::string traces : {"trace", "debug"}) {
    const Ledger ledger = fetch(settings(traces));
    EXPECT_EQ(transfers_of(read_ledger({file}).ledger), transfers_of(ledger));
    EXPECT_EQ(read_ledger({file}, {}, ledger).ledger.transfer_count(), expected.size());
  }
}

TEST_F(NodeTest, ReadsADeepTreeOfCalls) {
  const std::string self = spelt_out("@e");
  anvil.set_code(self, calling(self));
  anvil.send(kAnn, self, 1);
  const Texts transfers = fetched("debug");
  EXPECT_GT(transfers.size(), 64);
  EXPECT_EQ(transfers, fetched("trace"));
}

TEST_F(NodeTest, FallsBackWhereMethodsAreWithheld) {
  Texts expected = send_one_of_each();
  refuse("eth_getBlockReceipts", -32601, "the method does not exist");
  refuse("trace_block", -32600, "trace_block is not available on the Free tier");
  EXPECT_EQ(fetched(), expected);
  EXPECT_THAT([&] { fetched("trace"); }, fails_with("Free tier; --traces none"));
  refuse("debug_traceBlockByHash", -32000, "required historical state unavailable");
  std::erase(expected, Anvil::kForwarder + ">@c 0.25");
  EXPECT_EQ(fetched(), expected);
}

TEST_F(NodeTest, TracesFromWhereAPrunedNodeCan) {
  anvil.send_forwarded(kAnn, kBob, 1);
  anvil.send_forwarded(kAnn, kBob, 1);
  refuse("trace_block", -32601, "no");
  const auto all_traced = on_call;
  refuse("debug_traceBlockByHash", -32000, "required historical state unavailable");
  ChainNode node(settings());
  TokenScales scales;
  EXPECT_EQ(ledger_of(node.blocks(1, 1, scales)).transfer_count(), 1);
  on_call = all_traced;
  EXPECT_EQ(ledger_of(node.blocks(2, 2, scales)).transfer_count(), 2);
}

TEST_F(NodeTest, ATokenThatAnImportScaledIsNeverInBaseUnits) {
  anvil.set_token(kCoin, std::nullopt);
  anvil.send_token(kAnn, kBob, 2, kCoin);
  const Scratch scratch;
  const std::string table = spelt_out("from,to,value,token_address\n@b,@c,1.5,@d\n");
  TokenScales scales(scratch.path(), read_ledger({scratch.write("t.csv", table)}).ledger);
  EXPECT_THAT(timeless(transfers_of(ledger_of(ChainNode(settings()).blocks(1, 1, scales)))),
              ElementsAre("@a>@b @d", "@a>@d 0"));
}

TEST_F(NodeTest, BatchesGrowAgainAfterAFault) {
  anvil.mine(200);
  std::vector<size_t> sizes;
  on_request = [&](const json& calls) {
    sizes.push_back(calls.is_array() ? calls.size() : 1);
    return sizes.size() <= 5 ? std::optional(LoopbackReply{"", 413}) : std::nullopt;
  };
  std::vector<Block> numbers(200);
  std::iota(numbers.begin(), numbers.end(), 0);
  EXPECT_EQ(ChainNode(settings()).headers(numbers).back()->number, 199);
  EXPECT_EQ(sizes[5], 3);
  EXPECT_LT(sizes.size(), 30);
}

TEST_F(NodeTest, FindsTheFinalBlockWithOrWithoutTheTag) {
  anvil.mine(70);
  EXPECT_EQ(ChainNode(settings()).head(BlockTag::kFinalized).number, 6);
  anvil.mine(1);
  on_call = [](const json& call, json& answer) {
    if (call["params"][0] == "finalized") answer = error_for(call["id"], -39001, "Unknown block");
  };
  EXPECT_EQ(ChainNode(settings()).head(BlockTag::kFinalized).number, 7);
}

TEST_F(NodeTest, ShrinksBatchesUntilTheyAreTaken) {
  const Texts expected = send_one_of_each();
  const std::vector<std::function<LoopbackReply(const json&)>> refusals = {
      [](const json& calls) {
        return LoopbackReply{
            json::array({error_for(calls[0]["id"], -32600, "batch too large")}).dump()};
      },
      [](const json&) { return LoopbackReply{error_for(nullptr, -32600, "no").dump(), 400}; },
      [](const json&) { return LoopbackReply{"<html>", 413}; }};
  for (const auto& refusal : refusals) {
    for (const size_t most : {0, 2}) {
      on_request = [&](const json& calls) {
        return calls.is_array() && calls.size() > most ? std::optional(refusal(calls))
                                                       : std::nullopt;
      };
      EXPECT_EQ(fetched(), expected);
    }
  }
  int answered = 0;
  on_request = [&](const json&) { return answered = 0, std::nullopt; };
  on_call = [&](const json& call, json& answer) {
    if (++answered > 1) answer = error_for(call["id"], -32003, "response too large");
  };
  EXPECT_EQ(fetched(), expected);
}

TEST_F(NodeTest, AsksAgainAfterPassingFaults) {
  const Texts expected = send_one_of_each();
  int requests = 0;
  on_request = [&](const json&) -> std::optional<LoopbackReply> {
    switch (++requests) {
      case 1:
        return LoopbackReply{"slow down", 429};
      case 3:
        return LoopbackReply{R"([{"id":0,"result":{"numb)"};
      case 5:
        return LoopbackReply{.body = std::string(100, ' '), .cut = true};
      default:
        return std::nullopt;
    }
  };
  std::map<std::string, int> seen;
  on_call = [&](const json& call, json& answer) {
    const std::string method = call["method"];
    const int turn = ++seen[method];
    if (method == "eth_getBlockReceipts" && turn == 1) answer = nullptr;
    if (method == "trace_block" && turn == 3) answer["result"] = json::array();
    if (method == "eth_call" && turn == 1) answer = error_for(call["id"], -32005, "limit exceeded");
  };
  EXPECT_EQ(fetched(), expected);
}

TEST_F(NodeTest, TellsWhatMayPassFromWhatWillNot) {
  anvil.send(kAnn, kBob, 1);
  NodeSettings hasty = settings();
  hasty.patience.retries = 0;
  TokenScales scales;
  const auto outcome = [&](Block last) -> std::string {
    try {
      return std::to_string(ChainNode(hasty).blocks(1, last, scales).headers.size());
    } catch (const Unavailable& error) {
      return std::string("later: ") + error.what();
    } catch (const Error& error) {
      return std::string("never: ") + error.what();
    }
  };
  EXPECT_EQ(outcome(2), "later: the node has no block 2");
  on_call = [](const json& call, json& answer) {
    if (call["method"] == "eth_getBlockReceipts") answer["result"] = json::array();
  };
  EXPECT_EQ(outcome(1), "later: the node lacks receipts of block 1");
  refuse("eth_getBlockByNumber", 4444, "pruned history unavailable");
  EXPECT_THAT(outcome(1), says("never: ", "archive node"));
  on_request = [](const json&) { return LoopbackReply{"bad key", 401}; };
  EXPECT_EQ(outcome(2), "never: the node answered HTTP 401: bad key");

  hasty.url = anvil.url();
  anvil.stop();
  EXPECT_THAT(outcome(1), HasSubstr("later: the node did not answer"));
  anvil.start();
  EXPECT_EQ(outcome(1), "1");
}

TEST_F(NodeTest, NeverMixesTwoForks) {
  for (const std::string method : {"eth_getBlockReceipts", "trace_block"}) {
    const Texts before = fetched();
    anvil.send_forwarded(kAnn, kBob, 1);
    bool forked = false;
    on_request = [&](const json& request) {
      if (!forked && request.dump().find(method) != std::string::npos) {
        forked = true;
        anvil.reorg(1);
      }
      return std::nullopt;
    };
    EXPECT_EQ(fetched("trace"), before) << method;
    EXPECT_TRUE(forked);
    on_request = nullptr;
  }
}

TEST_F(NodeTest, ATokenIsInBaseUnitsOnlyIfItGivesNoDecimals) {
  anvil.set_token(kCoin, std::nullopt);
  anvil.send_token(kAnn, kBob, 2, kCoin);
  const Texts raw = {"@a>@b 2000000 @d(raw)", "@a>@d 0"};
  EXPECT_EQ(fetched(), raw);
  anvil.set_code(kCoin, "fe");
  EXPECT_EQ(fetched(), raw);
  anvil.set_token(kCoin, 255);
  EXPECT_THAT(fetched()[0], testing::EndsWith("2 @d"));
  refuse("eth_call", 3, "execution reverted: rate limit");
  EXPECT_EQ(fetched(), raw);
  refuse("eth_call", -32000, "header for the state is lost");
  EXPECT_THROW(fetched(), Unavailable);
}

TEST(NodeWaits, EndAtOnceWhenStopped) {
  const ReservedPort closed;
  std::stop_source stop;
  ChainNode node({.url = closed.url(), .patience = {.retries = 1000, .stop = stop.get_token()}});
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    stop.request_stop();
  });
  EXPECT_THROW(node.chain_id(), Cancelled);
}

}  // namespace
}  // namespace chainsift
