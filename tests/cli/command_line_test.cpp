#include "base/file.h"
#include "cli/program.h"

namespace chainsift {
namespace {

using testing::HasSubstr;
using CommandLine = Program;

TEST_F(CommandLine, TellsAWrongCommandFromAFailedRun) {
  refused("", 2, "demo");
  refused("sift", 2, "--help");
  refused("train a.csv --labels b.csv", 2, "--output is required");
  refused("train a.csv --labels b.csv -o m --method magic", 2, "--method takes one of");
  refused("train a.csv --labels b.csv -o m --heads 0", 2, "from 1 to 32");
  refused("evaluate a.csv --labels b.csv --folds 3 --split-date 2020-01-01", 2, "only one of");
  refused("evaluate a.csv --labels b.csv --split-date soon", 2, "takes a date");
  refused("train a.csv --labels b.csv -o nowhere/m", 1, "folder does not exist");
  refused("inspect missing.csv", 1, "missing.csv");
}

TEST_F(CommandLine, ShowsExamplesInEveryHelp) {
  for (const std::string command : {"demo", "inspect", "train", "score", "evaluate", "features",
                                    "import", "fetch", "explain", "trace", "serve", "simulate"}) {
    EXPECT_THAT(ok(command + " --help").out, HasSubstr("Examples:\n  chainsift " + command));
  }
}

TEST_F(CommandLine, MatchesTheManual) {
  EXPECT_TRUE(ok("manual").out == read_file(project_path("docs/commands.md")))
      << "run: ./chainsift manual > docs/commands.md";
}

TEST_F(CommandLine, DemoSaysThatItIsSimulatedAndShowsFindings) {
  const std::string out = ok("demo").out;
  for (const char* part : {"simulated", "Average precision", "Simulated as"}) {
    EXPECT_THAT(out, HasSubstr(part));
  }
}

}  // namespace
}  // namespace chainsift
