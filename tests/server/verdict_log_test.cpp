#include "server/verdict_log.h"

#include <filesystem>

#include "base/file.h"
#include "ingest/read_labels.h"
#include "support/files.h"

namespace chainsift {
namespace {

std::vector<std::string> told(const Labels& labels) {
  std::vector<std::string> lines;
  lines.reserve(labels.size());
  for (const Label& l : labels) {
    lines.push_back(fmt::format("{} {} {} {}", l.address, l.abnormal, l.category, l.source));
  }
  return lines;
}

TEST(VerdictLog, MeansWhatTheLabelReaderMakesOfIt) {
  const Scratch scratch;
  const std::string given = scratch.write(
      "given.csv", "address,label,category\na,1,phishing\nb,1,phishing\nc,1,sanctions\nd,0,shop\n");
  VerdictLog log(scratch.path("verdicts.csv"));
  EXPECT_FALSE(std::filesystem::exists(log.path()));
  log.append("a", Review{true});
  log.append("b", Review{true, "", "first"});
  log.append("b", Review{false, "", "=1+1, \"really\"\n<b>"});
  log.append("c", Review{true, "hack"});
  log.append("d", Review{true});
  log.append("d", std::nullopt);
  log.append("-e", Review{true, "ponzi"});

  const auto expected = told(read_labels({given, log.path()}));
  EXPECT_EQ(told(log.applied_to(read_labels({given}))), expected);
  const VerdictLog reopened(log.path());
  EXPECT_EQ(told(reopened.applied_to(read_labels({given}))), expected);
  EXPECT_EQ(reopened.reviews().at("b").note, "=1+1, \"really\" <b>");
  EXPECT_EQ(reopened.reviews().at("b").time, log.reviews().at("b").time);
  EXPECT_FALSE(reopened.reviews().contains("d"));
}

TEST(VerdictLog, KeepsEveryWholeVerdictWhereverACrashCutsIt) {
  const Scratch scratch;
  VerdictLog log(scratch.path("whole.csv"));
  log.append("a", Review{true, "", "one, \"two\""});
  const size_t first = read_file(log.path()).size();
  log.append("b", Review{false, "", "three, four"});
  const std::string text = read_file(log.path());
  for (size_t size = 0; size <= text.size(); ++size) {
    SCOPED_TRACE(text.substr(0, size));
    const std::string path = scratch.write("cut.csv", text.substr(0, size));
    VerdictLog(path).append("c", Review{true});
    const Reviews kept = VerdictLog(path).reviews();
    EXPECT_EQ(kept.contains("a"), size >= first - 1);
    EXPECT_EQ(kept.contains("b"), size >= text.size() - 1);
    EXPECT_TRUE(kept.contains("c"));
  }
}

TEST(VerdictLog, LeavesOtherFilesAloneAndSaysWhenItCannotWrite) {
  const Scratch scratch;
  EXPECT_THAT([&] { VerdictLog(scratch.write("l.csv", "address,label\na,1\n")); },
              fails_with("not a file of verdicts"));
  EXPECT_THAT([&] { VerdictLog(scratch.path("no/v.csv")); }, fails_with("folder does not exist"));
  VerdictLog log(scratch.path("v.csv"));
  std::filesystem::create_directory(log.path());
  EXPECT_THAT([&] { log.append("a", Review{true}); }, fails_with("cannot write"));
  EXPECT_TRUE(log.reviews().empty());
}

TEST(VerdictLog, KeepsANoteThatLooksLikeAMarkedCell) {
  const Scratch scratch;
  VerdictLog log(scratch.path("v.csv"));
  for (const std::string note : {"=x", "'=x", "''=x", "'0xab", "=\"x\"", "'", "'a=b"}) {
    log.append("a", Review{true, "", note});
    EXPECT_EQ(VerdictLog(log.path()).reviews().at("a").note, note);
  }
}

}  // namespace
}  // namespace chainsift
