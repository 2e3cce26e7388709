// What only several rows or files together decide.

#include <algorithm>

#include "base/random.h"
#include "ingest/reading.h"

namespace chainsift {
namespace {

const std::string kTransactions =
    "hash,nonce,block_number,transaction_index,from_address,to_address,value\n";
const std::string kTraces =
    "block_number,transaction_hash,transaction_index,from_address,to_address,value,trace_type,"
    "call_type,trace_address,error\n";
const std::string kTokenTransfers =
    "token_address,from_address,to_address,value,transaction_hash,log_index,block_number\n";
const std::string kTokenExport =
    "Txhash,UnixTimestamp,From,To,TokenValue,ContractAddress,TokenName,TokenSymbol\n";

TEST_F(Reading, JoinsBlocksAndReceipts) {
  const std::string transactions =
      kTransactions + "@1,0,7,0,@a,@b,1e18\n@2,1,7,1,@a,@b,2e18\n@3,2,7,2,@a,,3e18\n";
  EXPECT_EQ(read({transactions}), (Texts{"@a>@b 1", "@a>@b 2"}));
  EXPECT_EQ(skipped(), (Skipped{{"no receiver", 1}}));
  EXPECT_THAT(notes(), says("add the receipts", "add the export of their blocks"));

  const std::string receipts =
      "transaction_hash,cumulative_gas_used,contract_address,status\n@1,1,,\n@2,2,,0\n@3,3,@c,1\n";
  EXPECT_EQ(read({receipts, transactions, "number,parent_hash,timestamp\n7,@9,1600000000\n"}),
            (Texts{"@a>@b 1 t1600000000", "@a>@c 3 t1600000000"}));
  EXPECT_EQ(notes(), "");
}

TEST_F(Reading, MovesNothingBeneathARevertedCall) {
  EXPECT_EQ(read({kTraces + "7,@1,0,@a,@b,1e18,call,call,,\n"
                            "7,@1,0,@b,@c,2e18,call,call,1,Reverted\n"
                            "7,@1,0,@c,@d,3e18,call,call,\"1,0\",\n"
                            "7,@1,0,@c,@d,4e18,call,call,\"10,0\",\n"
                            "7,@2,1,@a,@b,5e18,call,call,,Out of gas\n"
                            "7,@2,1,@b,@c,6e18,call,call,0,\n",
                  kTransactions + "@2,0,7,1,@a,@b,5e18\n"}),
            (Texts{"@a>@b 1", "@c>@d 4"}));
  EXPECT_EQ(skipped(), (Skipped{{"failed", 3}, {"beneath a failed call", 2}}));
}

TEST_F(Reading, CountsATransactionAndItsTraceOnce) {
  for (const std::string hash : {"@1", ""}) {
    EXPECT_EQ(read({kTransactions + "@1,0,7,4,@a,@b,1e18\n",
                    kTraces + fmt::format("7,{0},4,@a,@b,1e18,call,call,,\n"
                                          "7,{0},4,@b,@c,1e18,call,delegatecall,0,\n"
                                          "7,{0},4,@b,@d,1e18,call,call,\"0,0\",\n",
                                          hash)}),
              (Texts{"@a>@b 1", "@b>@d 1"}));
  }
}

TEST_F(Reading, KeepsEqualTransfersOfOneTransactionAndDropsThoseOfAnOverlap) {
  const std::string row = "@1,1600000000,@a,@b,5,@c,Token,T\n";
  const Texts two(2, "@a>@b 5 @c t1600000000");
  EXPECT_EQ(read({kTokenExport + row + row}), two);
  EXPECT_EQ(read({kTokenExport + row, kTokenExport + row + row, kTokenExport + row + row}), two);
  EXPECT_EQ(skipped(), (Skipped{{"repeated", 3}}));
  EXPECT_EQ(read({kTokenTransfers + "@c,@a,@b,5,@1,0,7\n@c,@a,@b,5,@1,0,7\n",
                  kTokenTransfers + "@c,@a,@b,5,@1,1,7\n"}),
            Texts(2, "@a>@b 5 @c(raw)"));
}

TEST_F(Reading, KeepsEveryRowOfAQueryThatBorrowsAnExportsNames) {
  EXPECT_EQ(read({"transaction_hash,block_number,from_address,to_address,value\n"
                  "@1,7,@a,@b,1e18\n@1,7,@a,@b,1e18\n@1,7,@a,@b,2e18\n"}),
            (Texts{"@a>@b 1", "@a>@b 1", "@a>@b 2"}));
}

TEST_F(Reading, BelievesTheMoreExactOfTwoExports) {
  const std::string api = R"([{"blockNumber":"7","timeStamp":"1600000001","hash":"0x1","from":"@a",
      "to":"@b","value":"1234567890123456789","isError":"0"}])";
  EXPECT_EQ(read({kEtherscanHeader + etherscan_row(1, "@a", "@b", "0", "1.23456789"), api}),
            Texts{"@a>@b 1.234567890123456789 t1600000001"});
}

TEST_F(Reading, MatchesRowsWithoutHashesOnlyAcrossTablesAndByTime) {
  const std::string timed = "from,to,value,time\na,b,1,1600000000\na,b,1,1600000000\n";
  EXPECT_EQ(read({timed, timed}).size(), 2);
  EXPECT_EQ(read({timed, timed}, {.keep_repeats = true}).size(), 4);
  EXPECT_EQ(read({"from,to\na,b\n", "from,to\na,b\n"}).size(), 2);
  EXPECT_EQ(read_paths({write("t/part-0.csv", timed), write("t/part-1.csv", timed)}).size(), 4);
}

TEST_F(Reading, GivesTheUnionOfAnyOverlappingExports) {
  Random random(3);
  for (int round = 0; round < 20; ++round) {
    // Few accounts and amounts, so that equal transfers within a transaction are common.
    std::vector<std::string> transactions(30);
    for (size_t t = 0; t < transactions.size(); ++t) {
      for (size_t n = 1 + random.below(5); n > 0; --n) {
        transactions[t] += fmt::format("0x{},{},@a,@{},{},@d,Token,T\n", t, 1600000000 + t,
                                       "bc"[random.below(2)], 1 + random.below(2));
      }
    }
    std::string whole = kTokenExport;
    Texts parts(3, kTokenExport);
    for (const std::string& rows : transactions) {
      whole += rows;
      const size_t holders = 1 + random.below(7);
      for (size_t p = 0; p < parts.size(); ++p) parts[p] += (holders >> p & 1) != 0 ? rows : "";
    }
    const Texts expected = read({whole});
    ASSERT_EQ(expected.size(), std::ranges::count(whole, '\n') - 1);
    EXPECT_EQ(read(parts), expected);
  }
}

TEST_F(Reading, ScalesTokensAndSetsNftsApartWhenAnotherFileSaysWhichTheyAre) {
  EXPECT_EQ(read({kTokenTransfers + "@c,@a,@b,2500000,@1,0,7\n@d,@a,@b,4711,@1,1,7\n",
                  "address,symbol,name,decimals,total_supply\n@c,USDT,Tether,6,1\n",
                  "address,is_erc20,is_erc721\n@d,False,True\n"}),
            (Texts{"@a>@b 2.5 @c", "@a>@b @d"}));
  EXPECT_EQ(read({"from,to,value,contract,token_standard\n@a,@b,4711,@d,erc721\n"}),
            Texts{"@a>@b @d"});
  EXPECT_EQ(read({"from,to,value,token,token_id\n@a,@b,1,@D,7\n@a,@b,2,,\n"}),
            (Texts{"@a>@b 2", "@a>@b @d"}));
}

TEST_F(Reading, TellsAFakeTokenFromTheRealOneAndFromTheCoin) {
  EXPECT_EQ(read({"from,to,value,symbol,token_address\n@a,@b,1,USDT,@c\n@a,@b,2,USDT,@d\n"
                  "@a,@b,3,ETH,@f\n@a,@b,4,ETH,\n"}),
            (Texts{"@a>@b 1 @c", "@a>@b 2 @d", "@a>@b 3 @f", "@a>@b 4"}));
}

TEST_F(Reading, HasOneNameForAnAccount) {
  EXPECT_EQ(
      read({"from,to\n41A614F803B6FD780986A42C78EC9C7F77E6DED13C,@A\n",
            "from,to\n@a,TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t\n"}),
      (Texts{"@a>TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t", "TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t>@a"}));
  EXPECT_EQ(read({"from,to\n895.0,\\x" + std::string(40, 'A') + "\nv1.0,895\n"}),
            (Texts{"895>@a", "v1.0>895"}));
  read({"from,to\n1BoatSLRHtKNngkdXEeobR76b53LETtpyT,1boatslrhtknngkdxeeobr76b53lettpyt\n"});
  EXPECT_EQ(loaded.ledger.account_count(), 2);
}

TEST_F(Reading, RefusesTwoChainsByName) {
  const std::string bsc = "Txhash,From,To,Value_IN(BNB),Value_OUT(BNB)\n@1,@a,@b,1,0\n";
  EXPECT_THAT(refusal({kEtherscanHeader, bsc}), says("ethereum", "bsc", "file1", "file2"));
  EXPECT_THAT(refusal({bsc}, {.chain = "ethereum"}), says("ethereum", "bsc"));
  const std::string mixed = "from,to,blockchain\na,b,ethereum\nc,d,base\n";
  EXPECT_THAT(refusal({mixed}), says("ethereum", "base", "--chain"));
  EXPECT_EQ(read({mixed}, {.chain = "8453"}), Texts{"c>d"});
  read({kEtherscanHeader}, {.chain = "arbitrum"});
  EXPECT_EQ(loaded.ledger.chain(), "arbitrum");
}

class Subjects : public Reading {
 protected:
  History history(const std::string& who) const {
    return loaded.ledger.history(loaded.ledger.find(spelt_out(who)).value());
  }
  const std::string normal = kEtherscanHeader + etherscan_row(1, "@b", "@a", "2", "0") +
                             etherscan_row(2, "@a", "@c", "0", "1");
};

TEST_F(Subjects, AreWholeAndTheirCounterpartiesFragments) {
  read({normal, kTokenExport + "@1,1600000000,@a,@b,5,@f,Token,T\n"});
  ASSERT_EQ(loaded.ledger.subjects().size(), 1);
  EXPECT_EQ(history("@a"), History::kWhole);
  EXPECT_EQ(history("@b"), History::kFragment);
  EXPECT_EQ(loaded.ledger.subject(loaded.ledger.subjects()[0])->covered,
            (std::array{true, false, true}));
  read({"from,to\n@a,@b\n@a,@c\n"});
  EXPECT_EQ(history("@a"), History::kUnknown);
  read({normal, "from,to\n@e,@f\n"});
  EXPECT_THAT(notes(), says("file2 is not one account's export"));
}

TEST_F(Subjects, AreToldByTheFilesNameWhenTwoAccountsAreInEveryRow) {
  const std::string text = "TxHash,BlockHeight,TimeStamp,From,To,Value\n@1,7,1600000000,@a,@b,1\n";
  read({text});
  EXPECT_EQ(history("@b"), History::kPartial);
  read_paths({write("@B.csv", text)});
  EXPECT_EQ(history("@b"), History::kWhole);
  EXPECT_EQ(history("@a"), History::kFragment);
}

TEST_F(Subjects, LackInternalTransfersWhenTheySpendFarMoreThanTheyReceive) {
  const std::string spender = normal + etherscan_row(3, "@a", "@c", "0", "50");
  read({spender});
  EXPECT_EQ(history("@a"), History::kPartial);
  EXPECT_THAT(notes(), says("add the export of its internal transactions"));
  const std::string internal = "Txhash,ParentTxFrom,From,TxTo,Value_IN(ETH),Value_OUT(ETH)\n";
  read({spender, internal + "@9,@e,@d,@a,49,0\n"});
  EXPECT_EQ(history("@a"), History::kWhole);
  read_paths({write("normal", normal), write("export-internal-@a.csv", internal)});
  EXPECT_TRUE(loaded.ledger.subject(loaded.ledger.subjects()[0])->covers(TransferKind::kInternal));
}

TEST_F(Subjects, AreCutShortByARowCapOrAPage) {
  std::string capped = kEtherscanHeader;
  for (int i = 0; i < 5000; ++i) capped += etherscan_row(i, "@b", "@a", "1", "0");
  read({capped});
  EXPECT_EQ(history("@a"), History::kPartial);
  EXPECT_THAT(notes(), says("row limit", "export the remaining"));
  read({capped, kEtherscanHeader + etherscan_row(5001, "@b", "@a", "1", "0")});
  EXPECT_EQ(history("@a"), History::kWhole);

  read(
      {"Transaction Hash,From,From_Nametag,To,To_Nametag,Amount,Txn Fee\n"
       "@1,@b,,@a,,1 ETH,0\n@2,@c,,@a,,1 ETH,0\n"});
  EXPECT_EQ(history("@a"), History::kPartial);
  EXPECT_THAT(notes(), says("full CSV export"));
}

using Legs = std::vector<std::pair<std::string, uint64_t>>;

std::string spend(const std::string& id, const Legs& inputs, const Legs& outputs) {
  const auto list = [](const Legs& legs) {
    std::string text;
    for (const auto& [address, units] : legs) {
      text += fmt::format(R"({}{{"addresses":["{}"],"value":{}}})", text.empty() ? "" : ",",
                          address, units);
    }
    return text;
  };
  return fmt::format(R"({{"hash":"{}","is_coinbase":{},"inputs":[{}],"outputs":[{}]}})"
                     "\n",
                     id, inputs.empty(), list(inputs), list(outputs));
}

TEST_F(Reading, SharesABitcoinPaymentAmongItsPayersWithoutTheChange) {
  constexpr uint64_t kCoin = 100'000'000;
  const std::string text = spend("t1", {{"A", 7 * kCoin}, {"B", 2 * kCoin}},
                                 {{"C", 3 * kCoin}, {"A", kCoin}, {"D", kCoin}, {"", 0}}) +
                           spend("t2", {}, {{"M", 50 * kCoin}});
  const Texts expected = {"(mint)>M 50", "A>C 3", "B>D 1"};
  EXPECT_EQ(read({text}), expected);
  EXPECT_EQ(skipped(), (Skipped{{"change", 1}, {"no receiver", 1}}));
  EXPECT_EQ(read({text, text}), expected);
}

TEST_F(Reading, ReadsEsploraAndSaysWhenInputsAreUnknown) {
  EXPECT_EQ(read({R"({"txid":"t1","status":{"confirmed":true,"block_time":1600000000},
      "vin":[{"prevout":{"scriptpubkey_address":"A","value":900}}],
      "vout":[{"scriptpubkey_address":"B","value":500},{"scriptpubkey_address":"A","value":300},
              {"value":0}]})"}),
            Texts{"A>B 0.000005 t1600000000"});
  EXPECT_EQ(read({R"({"hash":"t1","is_coinbase":false,"inputs":[{"addresses":[],"value":null}],
      "outputs":[{"addresses":["B"],"value":5}]})"}),
            Texts{});
  EXPECT_THAT(notes(), says("enrich_transactions"));
  // Without the inputs' values, change would pass for a payment.
  EXPECT_EQ(read({R"({"hash":"t1","inputs":[{"addresses":["A"]}],
      "outputs":[{"addresses":["A"],"value":5}]})"}),
            Texts{});
}

TEST_F(Reading, JoinsBlockchairsInputsAndOutputs) {
  EXPECT_EQ(read({"transaction_hash\tindex\ttime\tvalue\trecipient\tis_from_coinbase\n"
                  "t2\t0\t1600000000\t500\tB\t0\nt2\t1\t1600000000\t0\td-1f\t0\n",
                  "transaction_hash\tindex\tvalue\trecipient\tis_from_coinbase\t"
                  "spending_transaction_hash\tspending_index\nt1\t3\t900\tA\t1\tt2\t0\n"}),
            Texts{"A>B 0.000005 t1600000000"});
}

TEST_F(Reading, PairsAnyBitcoinTransactionExactlyAndInLinearSize) {
  Random random(5);
  for (const size_t most : {2, 3, 5, 5, 10, 10, 30, 30, 3000}) {
    Legs inputs(1 + random.below(most));
    Legs outputs(1 + random.below(most));
    std::map<std::string, int64_t> put_in;
    std::map<std::string, int64_t> owed;
    for (auto& [address, units] : inputs) {
      address = fmt::format("n{}", random.below(2 * most));
      put_in[address] += units = 1 + random.below(1'000'000 * outputs.size());
    }
    for (auto& [address, units] : outputs) {
      address = fmt::format("n{}", random.below(2 * most));
      owed[address] += units = 1 + random.below(1000);
    }
    read({spend("t", inputs, outputs)});
    const Segment& segment = loaded.ledger.segments()[0];
    EXPECT_LT(segment.size(), inputs.size() + outputs.size());
    for (auto& [address, units] : owed) units = std::max<int64_t>(units - put_in[address], 0);
    for (size_t row = 0; row < segment.size(); ++row) {
      const Transfer t = segment.transfer(row);
      owed[std::string(loaded.ledger.address(t.to))] -= t.amount->scaled(8).to_integer().value();
      EXPECT_GT(put_in[std::string(loaded.ledger.address(t.from))], 0);
    }
    for (const auto& [address, units] : owed) EXPECT_EQ(units, 0) << address;
  }
}

}  // namespace
}  // namespace chainsift
