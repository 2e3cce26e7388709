// Users' own tables, as people and spreadsheets save them.

#include <algorithm>

#include "base/random.h"
#include "ingest/reading.h"

namespace chainsift {
namespace {

using namespace std::string_literals;

TEST_F(Reading, KeepsAmountsExact) {
  const std::string largest =
      "115792089237316195423570985008687907853269984665640564039457584007913129639935";
  EXPECT_EQ(read({"from,to,value\na,b,33066915805160912602\na,c,9.63E+20\na,d," + largest},
                 {.unit = "wei"}),
            (Texts{"a>b 33.066915805160912602", "a>c 963",
                   "a>d " + largest.substr(0, 60) + "." + largest.substr(60)}));
  EXPECT_THAT(refusal({"from,to,value\na,b,1\na,b," + largest + "1\n"}), says("row 3", "256 bits"));
  EXPECT_THAT(refusal({"from,to,value\na,b,-1\n"}), says("row 2", "\"value\"", "negative"));
  EXPECT_THAT(refusal({"from,to,value\na,b,#REF!\n"}), says("row 2", "#REF!"));
  EXPECT_EQ(read({"from,to,value\na,b,NaN\na,c,\n"}), (Texts{"a>b", "a>c"}));
  EXPECT_THAT(notes(), says("no amount in 2 rows"));
}

TEST_F(Reading, ReadsASavedFileLikeTheCleanOne) {
  const Texts clean = {"a>b 1234.5 t1618760812", "c>b 0.25 t1618760812"};
  const std::string rows = "a,b,1234.5,1618760812\nc,b,0.25,1618760812\n";
  const std::string table = "from,to,value,timestamp\n" + rows;
  std::string utf16 = "\xff\xfe";
  for (const char c : table) utf16 += {c == ',' ? '\t' : c, '\0'};
  std::string mac = table;
  std::ranges::replace(mac, '\n', '\r');
  for (
      const std::string& text : {
          table,
          "\xef\xbb\xbf" + table,
          utf16,
          mac,
          "Report for April\n\nExported by: Ann, 2021\n" + table + "\n,,,\n  \n",
          "sep=,\n" + table + "Total,,1234.75,\n",
          "```csv\n" + table + "```\n",
          "from,to,value\uff08ETH\uff09,date\uff08UTC\uff09\n" + rows,
          "chain,from,to,value,time\nbase,a,b,1234.5,1618760812\nbase,c,b,.25,1618760812\nTotal,,,1,\n"s,
          "SENDER , Recipient,Amount (ETH), Date\n" + rows,
          "from,to,value,timestamp\n\na,b,1234.5,1618760812,\"\"\r\nc,b,0.25,1618760812"s,
          "from,to,value,timestamp\n=\"a\", \"b\" ,\"1,234.5\",1618760812000\n"
          "from,to,value,timestamp\nc\u00a0,b,2.5E-01,2021-04-18T17:46:52+02:00\n"s,
          "from;to;value;date\na;b;1.234,5;18.04.2021 15:46:52\nc;b;0,25;18.04.2021 15:46:52\n"s,
          "from|to|value|date|time\na|b|1 234.5|4/18/2021|3:46:52 PM\nc|b|.25|4/18/21|15:46:52\n"s,
          "from,to,value,Date (UTC+2)\na,b,1234.5,2021-04-18 17:46:52\nc,b,0.25,1618760812\n"s,
          "from,to,value,date\na,b,1234.5,44304.6575462963\nc,b,0.25,44304.6575462963\n"s,
          "input,from,to,value,time\n0x" + std::string(5'000'000, '0') +
              ",a,b,1234.5,2021-04-18 15:46:52 UTC\n\"x\ny\",c,b,0.25,1618760812\n",
          "```json\n"
          R"([{"from":"a","to":"b","value":1234.5,"time":1618760812},
               {"time":"1618760812","value":"0.25","to":"b","from":"c"}])"
          "\n```"s,
      }) {
    EXPECT_EQ(read({text}), clean) << text.substr(0, 200);
  }
}

TEST_F(Reading, SplitsCellsAfterANul) {
  const std::string long_cell(100, 'x');
  std::string text = "note,from,to\n";
  for (size_t i = 0; i < 20'000; ++i) text += long_cell.substr(i % 8) + "\0,a,b\n"s;
  EXPECT_TRUE(read({text}) == Texts(20'000, "a>b"));
}

TEST_F(Reading, NeverMakesAnAccountOfNothing) {
  EXPECT_EQ(read({"from,to\na,\na,null\na,None\na,<nil>\n,b\na,b\n"}), Texts{"a>b"});
  EXPECT_EQ(skipped(), (Skipped{{"no receiver", 4}, {"no sender", 1}}));
}

TEST_F(Reading, TakesABlankStatusForSuccess) {
  EXPECT_EQ(read({"from,to,status\na,b,\na,c,0\na,d,Failed\na,e,SUCCESS\n"}),
            (Texts{"a>b", "a>e"}));
  EXPECT_THAT(refusal({"from,to,status\na,b,gold\n"}), says("gold", "--columns status="));
  EXPECT_THAT(refusal({"Status,From,From_Nametag,To,To_Nametag,Txn Fee\nErfolg,@a,,@b,,0\n"}),
              says("Erfolg"));
  EXPECT_EQ(read({"from,to,status\na,b,gold\n"}, {.columns = {"status="}}), Texts{"a>b"});
}

TEST_F(Reading, TakesColumnsByAnyName) {
  const std::string text = "Wer,Wem,Summe,Wann\na,b,5,20210418-1546\n";
  EXPECT_THAT(refusal({text}), says("Wer,Wem", "--columns"));
  EXPECT_EQ(read({text}, {.columns = {"from=wer", "to=Wem", "amount=Summe", "time=Wann"},
                          .unit = "satoshi",
                          .date_format = "%Y%m%d-%H%M"}),
            Texts{"a>b 0.00000005 t1618760760"});
  read({text}, {.columns = {"from=Wer", "to=Wem"}});
  EXPECT_THAT(notes(), says("Summe", "--columns value=NAME"));
  EXPECT_THAT(refusal({"from,to\na,b\n"}, {.columns = {"value=Sum"}}), says("Sum", "no input"));
  EXPECT_THAT(refusal({"from,to,to\na,b,c\n"}), says("two columns"));
}

TEST_F(Reading, StopsAtAnAmbiguousUnit) {
  const std::string huge = "from,to,value\n@a,@b,2000000000000000000\n";
  EXPECT_THAT(refusal({huge}), says("wei or whole coins", "--unit"));
  EXPECT_THAT(refusal({"from,to,value\n@a,@b,0x19\n"}), says("--unit"));
  EXPECT_EQ(read({huge}, {.unit = "wei"}), Texts{"@a>@b 2"});
  EXPECT_EQ(read({"from,to,value_wei\n@a,@b,2000000000000000000\n"}), Texts{"@a>@b 2"});
  EXPECT_THAT(refusal({huge, "from,to,value\n@a,@b,0.5\n"}, {.unit = "wei"}),
              says("file2", "fraction"));

  const std::string names = "from_address,to_address,value,block_number";
  EXPECT_THAT(refusal({names + "\n@a,@b,0.5,7\n"}), says("--unit coin"));
  read({names + "\n@a,@b,5,7\n"});
  EXPECT_THAT(notes(), says("read as wei", "--unit coin"));
  const std::string tokens = names + ",contract_address\n@a,@b,5,7,@c\n";
  EXPECT_THAT(refusal({tokens}), says("--columns token=NAME"));
  EXPECT_EQ(read({tokens}, {.columns = {"token=contract_address"}}), Texts{"@a>@b 5 @c"});
}

TEST_F(Reading, AppliesTheUnitToAnExportOnlyIfItWasConverted) {
  const std::string api = "blockNumber,timeStamp,hash,from,to,isError,value\n7,,";
  const std::string converted = api + "@1,@a,@b,0,0.5\n";
  EXPECT_THAT(refusal({converted}), says("fractions", "--unit coin"));
  EXPECT_EQ(read({converted, api + "@2,@a,@b,0,2000000000000000000\n"}, {.unit = "coin"}),
            (Texts{"@a>@b 0.5", "@a>@b 2"}));
  read({"from_address,to_address,value,block_number\n@a,@b,2000000000000000000,7\n"},
       {.unit = "coin"});
  EXPECT_THAT(notes(), says("look like wei"));
}

TEST_F(Reading, StopsAtAnAmbiguousDateOrNumber) {
  const std::string dates = "from,to,date\na,b,01/02/2021\n";
  EXPECT_THAT(refusal({dates}), says("row 2", "01/02/2021", "--date-format dmy"));
  EXPECT_EQ(read({dates}, {.date_format = "mdy"}), Texts{"a>b t1609545600"});
  const std::string numbers = "from,to,value\na,b,\"1,234\"\n";
  EXPECT_THAT(refusal({numbers}), says("1,234", "--decimal-mark"));
  EXPECT_EQ(read({numbers}, {.decimal_mark = "comma"}), Texts{"a>b 1.234"});
  read({"from,to,time\na,b,1.61876E+12\n"});
  EXPECT_THAT(notes(), says("rounded its times"));
  EXPECT_THAT(refusal({"from,to,timestamp,DateTime\na,b,1.61876E+09,2021-04-18 15:33:21\n"}),
              says("rounded its times", "timestamp=DateTime"));

  // The row that settles it may come long after the first chunk.
  std::string late = dates;
  for (int i = 0; i < 80'000; ++i) late += "a,b,01/02/2021\n";
  EXPECT_EQ(read({late + "a,c,13/02/2021\n"}).front(), "a>b t1612137600");
}

TEST_F(Reading, RefusesACutOrRaggedText) {
  EXPECT_THAT(refusal({"from,to,note\na,b,\"x\na,b,y\n"}), says("row 2", "never closed"));
  EXPECT_THAT(refusal({"from,to,value,time\na,b,1,5\na,b"}), says("row 3", "cut off"));
  EXPECT_THAT(refusal({"from,to,value\na,b,1,234\n"}), says("row 2", "4 cells"));
  EXPECT_THAT(refusal({R"([{"from":"a","to":"b"},{"from":"a")"}), says("cut off"));
  EXPECT_THAT(refusal({"{\"from\":\"a\",\"to\":\"b\"}\n{\"from\":\"a\",\"to"}), says("cut off"));
  EXPECT_THAT(refusal({"[\n{\"from\":\"a\",\"to\":\"b\"},\n{\"from\":\"a\" \"to\":1}]"}),
              says("line 3"));
  EXPECT_THAT(refusal({""}), says("empty"));
  EXPECT_THAT(refusal({"PK\3\4..."}), says("save it as CSV"));
}

TEST_F(Reading, StatesItsLimits) {
  EXPECT_THAT(refusal({std::string(500, '[') + std::string(500, ']')}), says("limit of 64"));
  EXPECT_THAT(refusal({std::string(1'000'000, '[')}), says("JSON"));
  EXPECT_THAT(refusal({"from,to," + std::string(70'000, 'x') + ",y,z\na,b\n"}), says("no header"));
  EXPECT_THAT(refusal({"from,to\na," + std::string(2000, 'b')}), says("limit of 1024 bytes"));
  const std::string path =
      scratch.write("long", "from,to,input\na,b," + std::string(65 << 20, '0'));
  EXPECT_THAT(refusal_of_paths({path}), says("row 2", "limit of 64 MB"));
}

TEST_F(Reading, OpensFoldersAndPassesOverWhatIsNoLedger) {
  write("in/2021/a.csv", "from,to\na,b\n");
  write("in/b.json", R"([{"from":"b","to":"c"}])");
  write("in/.hidden.csv", "from,to\nx,y\n");
  write("in/README.md", "Exports\n");
  EXPECT_EQ(read_paths({scratch.path("in"), scratch.path("in/b.json")}), (Texts{"a>b", "b>c"}));
  EXPECT_THAT(notes(), says("passed over 1 file", "README.md"));
  EXPECT_THAT(refusal_of_paths({scratch.path("missing.csv")}), says("missing.csv", "No such"));
}

TEST_F(Reading, ReadsRandomTablesInAnyDialectAndAcrossChunks) {
  Random random(7);
  for (int round = 0; round < 40; ++round) {
    const char delimiter = ",;\t|"[random.below(4)];
    const bool decimal_comma = delimiter == ';' && random.chance(0.7);
    const std::string line_end = random.chance(0.5) ? "\n" : "\r\n";
    std::vector<size_t> order = {0, 1, 2, 3, 4};
    random.shuffle(order);
    std::string text = random.chance(0.3) ? "Title" + line_end : "";
    const auto add_row = [&](const Texts& cells) {
      for (const size_t column : order) {
        const bool quoted = column == 4 || random.chance(0.3);
        text += (quoted ? "\"" + cells[column] + "\"" : cells[column]) + delimiter;
      }
      if (random.chance(0.9)) text.pop_back();
      text += line_end + (random.chance(0.05) ? line_end : "");
    };
    add_row({"From", "TO", "amount", "time", "note"});
    Texts expected;
    for (size_t n = round < 2 ? 25'000 : 1 + random.below(30); n > 0; --n) {
      const std::string from = fmt::format("a{}", random.below(50));
      const std::string to = fmt::format("b{}", random.below(50));
      std::string amount = fmt::format("{}.{:04}7", random.below(5000), random.below(10'000));
      const Time time = 1'500'000'000 + random.below(200'000'000);
      expected.push_back(fmt::format("{}>{} {} t{}", from, to, amount, time));
      if (decimal_comma) std::ranges::replace(amount, '.', ',');
      const Texts times = {format_time(time), std::to_string(time), std::to_string(time) + "123"};
      const Texts notes = {"", "a,b;c|d\te", R"(said ""x"")", "two\nlines", std::string(200, '\n')};
      add_row({from, to, amount, times[random.below(3)], notes[random.below(5)]});
    }
    std::ranges::sort(expected);
    ASSERT_TRUE(read({text}) == expected) << text.substr(0, 1000);
  }
}

}  // namespace
}  // namespace chainsift
