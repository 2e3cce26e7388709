#include "cli/program.h"

namespace chainsift {
namespace {

using testing::HasSubstr;

class Investigating : public Program {
 protected:
  void SetUp() override {
    scratch.write("t.csv",
                  "from,to,value,timestamp\n"
                  "employer,mule,30,2021-04-01\nthief,mule,10,2021-04-02\n"
                  "mule,shop,20,2021-04-03\nmule,bank,16,2021-04-04\nbank,other,16,2021-04-05\n");
    scratch.write("l.csv",
                  "address,label,category,source\nthief,1,hack,case 7\nbank,0,exchange,\n");
  }
};

TEST_F(Investigating, ExplainGivesTheScoreAndReasonsOfScore) {
  simulate("--labelled-share 0.6");
  ok("train sim/transfers.csv --labels sim/labels.csv --trees 25 -o m");
  const std::string given = " sim/transfers.csv --model m --labels sim/labels.csv --json";
  std::map<std::string, nlohmann::json> samples;
  for (const std::string& line : lines_of(ok("score" + given).out)) {
    const auto row = nlohmann::json::parse(line);
    samples.try_emplace(row["status"].dump() + row["flagged"].dump(), row);
  }
  ASSERT_GE(samples.size(), 4);
  for (const auto& [kind, row] : samples) {
    const auto explained = ok("explain " + row["address"].get<std::string>() + given).json();
    for (const char* key : {"score", "flagged", "status"}) EXPECT_EQ(explained[key], row[key]);
    if (row["reasons"].get<std::string>().empty()) continue;
    EXPECT_THAT(row["reasons"].get<std::string>(),
                testing::StartsWith(explained["reasons"].at(0)["words"].get<std::string>()));
  }
}

TEST_F(Investigating, ExplainWritesTextAndACaseFileThatSaysHowItWasMade) {
  EXPECT_THAT(ok("explain shop t.csv --labels l.csv").out, HasSubstr("25.0% of what it received"));
  EXPECT_THAT(ok("explain shop t.csv").out, HasSubstr("No labels were given"));
  ok("explain shop t.csv --labels l.csv --rule fifo --hops 2 -o case.html");
  for (const char* part : {"t.csv (", "l.csv (", "CRC-32C", "<td>rule</td><td>fifo", "<svg"}) {
    EXPECT_THAT(read("case.html"), HasSubstr(part));
  }
  refused("explain nobody t.csv", 1, "no transfer of nobody");
  refused("explain shop t.csv --asset gold", 1, "no asset 'gold'");
  refused("explain shop t.csv -o t.csv", 2, "also read");
}

TEST_F(Investigating, MixersAndCasinosStopMoneyButAreNeitherListedNorCleared) {
  scratch.write("m.csv", "address,label,category\nmule,mixer,Blender\n");
  scratch.write("m.yaml", "category: mixing_service\ntags:\n- address: mule\n");
  for (const std::string file : {"m.csv", "m.yaml"}) {
    const std::string given = " t.csv --labels " + file;
    EXPECT_THAT(ok("explain shop" + given).out,
                HasSubstr("100.0% of what it received came from mixers"));
    EXPECT_THAT(ok("trace thief" + given).out, HasSubstr("100.0% at a labelled service"));
    EXPECT_EQ(ok("explain mule --json" + given).json()["status"], "too-little-history");
  }
  scratch.write("g.csv", "address,label\nmule,gambling\n");
  const auto received =
      ok("explain shop t.csv --labels g.csv --json").json()["exposure"]["received"];
  EXPECT_EQ(received["categories"][0]["category"], "gambling");
  EXPECT_EQ(received["risk"], 0);
}

TEST_F(Investigating, SaysThatAnAddressWithNoTransferIsListed) {
  scratch.write("s.csv", "address,label,category,source\nabsent,1,sanctions,ofac\n");
  refused("explain absent t.csv --labels s.csv", 1, "absent is listed as sanctions, by ofac");
}

TEST_F(Investigating, TraceWritesATableJsonOrGraphMl) {
  const std::string trace = "trace thief t.csv --labels l.csv ";
  EXPECT_THAT(ok(trace).out, HasSubstr("40.0% at a labelled service; 60.0% not seen to move on"));
  EXPECT_THAT(ok(trace + "--hops 1 -o steps.csv").err,
              HasSubstr("100.0% cut off by the hop limit"));
  ok(trace + "-o steps.csv");
  EXPECT_EQ(lines_of(read("steps.csv")).back(), "2,mule,bank,2021-04-04T00:00:00Z,16,4,,exchange");
  const auto json = ok(trace + "--rule fifo --json").json();
  EXPECT_EQ(json["ends"][0]["account"]["address"], "bank");
  EXPECT_EQ(json["ends"][0]["amount"], 6);
  ok(trace + "-o trace.graphml");
  EXPECT_THAT(read("trace.graphml"), HasSubstr("<data key=\"labelled\">4</data>"));
  refused(trace + "--rule lifo", 2, "haircut, fifo");
}

}  // namespace
}  // namespace chainsift
