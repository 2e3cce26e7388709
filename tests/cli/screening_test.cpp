#include "cli/program.h"
#include "support/exports.h"

namespace chainsift {
namespace {

using testing::HasSubstr;

// An export for @a, which @b and @d paid, and which paid @c twice.
class Screening : public Program {
 protected:
  void SetUp() override {
    write("export.csv", kEtherscanHeader + etherscan_row(1, "@b", "@a", "9", "0") +
                            etherscan_row(2, "@a", "@c", "0", "1.5") +
                            etherscan_row(3, "@a", "@c", "0", "2") +
                            etherscan_row(4, "@d", "@a", "0.25", "0"));
  }
  void write(const std::string& name, const std::string& text) const {
    scratch.write(name, spelt_out(text));
  }
  // By the letter of the address.
  std::map<char, Record> score(const std::string& options) const {
    std::map<char, Record> rows;
    for (const Record& row : records_of(ok("score export.csv " + options).out)) {
      rows[row.at("address").back()] = row;
    }
    return rows;
  }
  static std::string verdict(const Record& row) {
    return row.at("status") + " " + row.at("flagged");
  }
};

TEST_F(Screening, ScoresSubjectsAndNeverLetsTheModelFlagAFragment) {
  simulate();
  ok("train sim/transfers.csv --labels sim/labels.csv -o m" + kQuick);
  auto rows = score("--model m");
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows['a'].at("status"), "scored");

  rows = score("--model m --all");
  ASSERT_EQ(rows.size(), 4);
  for (const char fragment : {'b', 'c', 'd'}) {
    EXPECT_EQ(verdict(rows[fragment]), "partial-history false");
  }

  write("tokens.csv",
        "Txhash,Blockno,UnixTimestamp,DateTime,From,To,TokenValue,ContractAddress,TokenSymbol\n"
        "@8,7,1600000008,,@b,@c,5,@f,TKN\n@9,7,1600000009,,@d,@b,5,@f,TKN\n");
  rows = score("tokens.csv --model m");
  EXPECT_EQ(rows['a'].at("status"), "scored");
  EXPECT_EQ(verdict(rows['b']), "partial-history false");

  write("export.csv", read("export.csv") + etherscan_row(5, "@a", "@c", "0", "500"));
  EXPECT_EQ(verdict(score("--model m")['a']), "partial-history false");
  EXPECT_THAT(ok("score export.csv --model m").err, HasSubstr("internal transactions"));
}

TEST_F(Screening, ShowsListedAccountsAndDealingsWithThem) {
  write("ofac.txt", "@C\n@d\n@f\n");
  auto rows = score("--labels ofac.txt");
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(verdict(rows['c']), "listed true");
  EXPECT_EQ(rows['c'].at("label_category"), "sanctions");
  EXPECT_EQ(rows['c'].at("label_source"), "ofac.txt");
  EXPECT_THAT(rows['a'], testing::IsSupersetOf(Record{{"flagged", "false"},
                                                      {"listed_counterparties", "2"},
                                                      {"transfers_to_listed", "2"},
                                                      {"amount_to_listed", "3.5"},
                                                      {"transfers_from_listed", "1"},
                                                      {"amount_from_listed", "0.25"}}));
}

TEST_F(Screening, ClearsWhomTheUserClearsUnlessSanctioned) {
  write("scams.txt", "@b\n");
  write("sanctions.txt", "@c\n");
  write("own.csv", "address,label\n@b,0\n@c,0\n");
  const std::string options = "--all --labels own.csv --labels scams.txt --labels sanctions.txt";
  auto rows = score(options);
  EXPECT_EQ(verdict(rows['b']), "cleared false");
  EXPECT_EQ(verdict(rows['c']), "listed true");
  EXPECT_THAT(ok("score export.csv " + options).err, HasSubstr("conflict for 2 accounts"));
}

TEST_F(Screening, TakesNoMatchForAResultButNotForTraining) {
  write("own.csv", "address,label\n@e,0\n@f,1\n");
  auto rows = score("--labels own.csv");
  EXPECT_EQ(rows['a'].at("flagged"), "false");
  EXPECT_EQ(rows['a'].at("listed_counterparties"), "0");
  refused("train export.csv --labels own.csv -o m", 1, "none of the 2 labels matches");
  EXPECT_FALSE(exists("m"));
}

TEST_F(Screening, WritesNoFileFromACutInput) {
  write("list.txt", "@c\n");
  write("cut.csv", "from,to\n@a,@b\n\"@a\",\"0xcc");
  scratch.write("cut.gz", std::string("\x1f\x8b\x08\0\0\0\0\0\0\3\x4b\x2b", 12));
  write("cut.parquet", "PAR1 and no footer");
  for (const std::string name : {"cut.csv", "cut.gz", "cut.parquet"}) {
    refused("score " + name + " --labels list.txt -o out.csv", 1, "cut off");
    EXPECT_FALSE(exists("out.csv"));
  }
}

TEST_F(Screening, KeepsAFormulaAsText) {
  write("export.csv", "from,to,value,symbol\n=1+1,b,1,=2+2\n");
  write("own.csv", "address,label,category,source\n=1+1,1,=3+3,+4\n");
  const std::vector<Record> rows = records_of(ok("score export.csv --labels own.csv -o -").out);
  EXPECT_EQ(rows.at(0).at("address"), "'=1+1");
  EXPECT_EQ(rows.at(0).at("label_source"), "'+4");
  for (const Record& row : rows) {
    for (const auto& [column, cell] : row) EXPECT_FALSE(cell.starts_with('=')) << column;
  }
  // What was written reads back as the same account.
  ok("score export.csv --labels own.csv -o scores.csv");
  const std::string again = ok("score export.csv --labels own.csv --accounts scores.csv").out;
  EXPECT_EQ(again, read("scores.csv"));
}

}  // namespace
}  // namespace chainsift
