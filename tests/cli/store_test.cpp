#include "ledger/store.h"

#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>

#include "base/file.h"
#include "cli/program.h"

namespace chainsift {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Store : public Program {
 protected:
  // What `inspect` says of the ledger, and not of the files that it came from.
  nlohmann::json facts(const std::string& input) const {
    nlohmann::json all = ok("inspect --json " + input).json();
    for (const char* key : {"files", "rows", "skipped", "formats", "notes"}) all.erase(key);
    std::sort(all["assets"].begin(), all["assets"].end());
    return all;
  }

  std::map<std::string, std::string> files(const std::string& folder) const {
    std::map<std::string, std::string> all;
    for (const auto& entry : fs::directory_iterator(scratch.path(folder))) {
      all[entry.path().filename()] = read_file(entry.path());
    }
    return all;
  }

  // Writes these shares of the simulated transfers to a file.
  void slice(const std::string& name, double from, double to) const {
    const std::vector<std::string> lines = lines_of(read("sim/transfers.csv"));
    const auto row = [&](double share) {
      return 1 + static_cast<size_t>(share * (lines.size() - 1));
    };
    std::string text = lines.front() + "\n";
    for (size_t i = row(from); i < row(to); ++i) text += lines[i] + "\n";
    scratch.write(name, text);
  }

  int added(const std::string& csv, const std::string& options = "") const {
    scratch.write("more.csv", csv);
    return ok("import more.csv -o s --json " + options).json()["added"];
  }
};

TEST_F(Store, GivesEveryCommandWhatItsFilesGive) {
  simulate();
  ok("import sim/transfers.csv -o s");
  EXPECT_EQ(facts("s"), facts("sim/transfers.csv"));
  ok("train sim/transfers.csv --labels sim/labels.csv -o of-file" + kQuick);
  ok("train s --labels sim/labels.csv -o of-store" + kQuick);
  EXPECT_TRUE(read("of-file") == read("of-store"));
  EXPECT_TRUE(ok("score s --model of-file").out ==
              ok("score sim/transfers.csv --model of-file").out);
}

TEST_F(Store, GrowsFromOverlappingFilesIntoTheSameLedger) {
  simulate();
  ok("train sim/transfers.csv --labels sim/labels.csv -o m" + kQuick);
  slice("a.csv", 0, 0.7);
  slice("b.csv", 0.6, 0.9);
  slice("c.csv", 0.8, 1);
  ok("import a.csv -o s");
  const std::string first_segment = files("s").at("000001.rows");
  EXPECT_EQ(facts("s b.csv c.csv"), facts("sim/transfers.csv"));
  ok("import b.csv -o s");
  EXPECT_EQ(ok("import c.csv -o s --json").json()["segments"], 3);
  EXPECT_TRUE(files("s").at("000001.rows") == first_segment);
  EXPECT_EQ(facts("s"), facts("sim/transfers.csv"));

  const std::string at_once = ok("score sim/transfers.csv --model m").out;
  const auto grown = by_address(ok("score s --model m").out);
  for (const auto& [address, record] : by_address(at_once)) {
    ASSERT_NEAR(std::stod("0" + grown.at(address).at("score")), std::stod("0" + record.at("score")),
                1e-4);
  }
  EXPECT_EQ(ok("import s -o s --compact --verify --json").json()["segments"], 1);
  EXPECT_EQ(files("s").size(), 3);
  EXPECT_TRUE(ok("score s --model m").out == at_once);
}

TEST_F(Store, IsUnchangedByRowsThatItHolds) {
  simulate();
  ok("import sim -o sim/s");
  const auto before = files("sim/s");
  slice("a.csv", 0.2, 0.5);
  EXPECT_THAT(ok("import sim -o sim/s").err, HasSubstr("Added 0 transfers"));
  EXPECT_THAT(ok("import a.csv -o sim/s").err, HasSubstr("already in the store"));
  EXPECT_TRUE(files("sim/s") == before);
}

TEST_F(Store, CountsEqualRowsAsTheFileWithMostOfThemDoes) {
  const std::string header = "from,to,value,timestamp\n";
  const std::string row = "a,b,1,1600000000\n";
  EXPECT_EQ(added(header + row + row), 2);
  EXPECT_EQ(added(header + row + row + row), 1);
  EXPECT_EQ(added(header + "b,a,1,1600000000\na,b,2,1600000000\na,b,1,1600000001\n"), 3);
  EXPECT_EQ(added(header + row, "--keep-repeats"), 1);
  EXPECT_EQ(added("from,to\na,a\na,b\n"), 2);
  EXPECT_EQ(added("from,to\na,a\na,b\na,a\n"), 1);
}

TEST_F(Store, KnowsATransactionByItsHashThoughExportsDifferOnIt) {
  const auto table = [](char digit, const char* amount, const char* time) {
    return fmt::format("hash,from,to,value,timestamp\n0x{},a,b,{},{}\n", std::string(64, digit),
                       amount, time);
  };
  EXPECT_EQ(added(table('1', "0.123456789", "1600000000")), 1);
  EXPECT_EQ(added(table('1', "0.123457", "1600003600"), "--keep-repeats"), 0);
  EXPECT_EQ(added(table('1', "0.123457", "")), 0);
  EXPECT_EQ(added(table('2', "0.123456789", "1600000000")), 1);
  EXPECT_EQ(added(table('1', "0.5", "1600000000")), 1);
}

TEST_F(Store, KeepsItsLastStateWhenAnImportFails) {
  simulate();
  slice("a.csv", 0, 0.1);
  ok("import a.csv -o s --chain ethereum");
  const auto before = files("s");
  scratch.write("bad.csv", "from,to,value\na,b,1\na,b,much\n");
  refused("import bad.csv -o s", 1, "much");
  refused("import a.csv -o s --chain tron", 1, "one chain");
  // A limit on the size of files stands in for a full disk.
  for (const int blocks : {1, 100, 300}) {
    const std::string line =
        fmt::format("cd '{}' && ulimit -f {} && '{}' import sim/transfers.csv -o s 2>.err",
                    scratch.path(), blocks, CHAINSIFT_BINARY);
    const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
    EXPECT_EQ(WEXITSTATUS(status), 1);
    EXPECT_THAT(read(".err"), HasSubstr("cannot write"));
  }
  EXPECT_TRUE(files("s") == before);
  refused("import bad.csv -o fresh", 1, "much");
  EXPECT_FALSE(exists("fresh"));
  refused("import a.csv -o sim", 1, "neither a store nor empty");
  refused("import a.csv -o bad.csv", 1, "is a file");
}

TEST_F(Store, SurvivesAKillAtEachStepOfAWrite) {
  simulate();
  slice("a.csv", 0, 0.1);
  const nlohmann::json before = facts("a.csv");
  const nlohmann::json after = facts("sim/transfers.csv");
  std::string input = scratch.path("sim/transfers.csv");
  std::string store = scratch.path("s");
  std::string words[] = {CHAINSIFT_BINARY, "import", "-o"};
  char* const arguments[] = {words[0].data(), words[1].data(), input.data(),
                             words[2].data(), store.data(),    nullptr};
  for (const char* sign : {"000002.rows.", "000002.index.", "000002.index", "chainsift-store."}) {
    fs::remove_all(store);
    ok("import a.csv -o s");
    pid_t writer = 0;
    ASSERT_EQ(posix_spawn(&writer, arguments[0], nullptr, nullptr, arguments, environ), 0);
    const auto reached = [&] {
      return std::ranges::any_of(fs::directory_iterator(store), [&](const auto& entry) {
        const std::string name = entry.path().filename();
        return std::string_view(sign).ends_with('.') ? name.starts_with(sign) : name == sign;
      });
    };
    bool ended = false;
    while (!reached() && !ended) ended = waitpid(writer, nullptr, WNOHANG) != 0;
    if (!ended) {
      kill(writer, SIGKILL);
      waitpid(writer, nullptr, 0);
    }
    EXPECT_THAT(facts("s"), testing::AnyOf(before, after)) << sign;
    ok("import sim/transfers.csv -o s");
    EXPECT_EQ(facts("s"), after);
    EXPECT_EQ(files("s").size(), 3);
  }
}

TEST_F(Store, RefusesASecondWriterAndLeavesReadersAlone) {
  EXPECT_EQ(added("from,to,value\na,b,1\n"), 1);
  {
    const StoreWriter writer(scratch.path("s"));
    refused("import more.csv -o s", 1, "another process is writing");
    EXPECT_EQ(facts("s")["transfers"], 1);
  }
  const Ledger opened = open_store(scratch.path("s")).ledger;
  EXPECT_EQ(added("from,to,value\nc,d,2\nd,e,3\n"), 2);
  EXPECT_FALSE(exists("s/000001.rows"));
  EXPECT_EQ(opened.totals().front().to_string(), "1");
  EXPECT_EQ(opened.address(opened.segments().front().to[0]), "b");
}

TEST_F(Store, SaysWhenItIsDamagedOrNewer) {
  added("from,to,value\na,b,1\n");
  for (const auto& [name, bytes] : files("s")) {
    std::string changed = bytes;
    changed[changed.size() / 2] ^= 1;
    for (const std::string& damaged : {changed, bytes.substr(0, bytes.size() / 2)}) {
      scratch.write("s/" + name, damaged);
      refused("inspect s", 1, "damaged");
    }
    fs::remove(scratch.path("s/" + name));
    refused("import more.csv -o s", 1, name);
    scratch.write("s/" + name, bytes);
  }
  std::string manifest = read("s/chainsift-store");
  manifest[manifest.find('\n') + 1] = 99;
  scratch.write("s/chainsift-store", manifest);
  refused("inspect s", 1, "Upgrade");
}

// Never write this store again: it stands for those that users have.
TEST_F(Store, OpensAndExtendsFormatVersion1) {
  fs::copy(project_path("tests/fixtures/format-1"), scratch.path(), fs::copy_options::recursive);
  EXPECT_EQ(facts("store"), facts("transfers.csv"));
  const auto table = [&](const std::string& input) {
    return by_address(ok("features --features statistical -o - " + input).out);
  };
  EXPECT_TRUE(table("store") == table("transfers.csv"));
  EXPECT_EQ(ok("import transfers.csv -o store --json").json()["added"], 0);
  scratch.write("more.csv", "from,to,value\na,b,1\n");
  ok("import more.csv -o store");
  EXPECT_EQ(facts("store"), facts("transfers.csv more.csv"));
}

TEST_F(Store, DoesNotTakeBitcoinBesideEvmAddressesThatNameNoChain) {
  simulate();
  scratch.write("coins.csv", "from,to\nann,bob\n");
  ok("import sim/transfers.csv -o evm");
  refused("import coins.csv --chain bitcoin -o evm", 1, "one chain");
  ok("import coins.csv --chain bitcoin -o btc");
  refused("import sim/transfers.csv -o btc", 1, "one chain");
}

}  // namespace
}  // namespace chainsift
