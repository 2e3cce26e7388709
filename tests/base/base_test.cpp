#include <filesystem>

#include "base/archive.h"
#include "base/file.h"
#include "base/multiply.h"
#include "base/options.h"
#include "base/random.h"
#include "base/text.h"
#include "support/files.h"
#include "support/gradient_check.h"

namespace chainsift {
namespace {

TEST(Multiply, MatchesPlainLoopsAndIgnoresOtherRows) {
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const Matrix a = random_matrix(1 + random.below(11), 1 + random.below(30), random);
    const Matrix b = random_matrix(a.cols(), 1 + random.below(130), random);
    const Matrix product = multiply(a, b);
    for (uint32_t r = 0; r < a.rows(); ++r) {
      const Matrix alone = multiply(take_rows(a, {&r, 1}), b);
      for (size_t c = 0; c < b.cols(); ++c) {
        double sum = 0;
        for (size_t k = 0; k < a.cols(); ++k) sum += a(r, k) * b(k, c);
        ASSERT_NEAR(product(r, c), sum, 1e-4);
        ASSERT_EQ(product(r, c), alone(0, c));
      }
    }
    Matrix flipped;
    transpose(a, flipped);
    Matrix again(a.rows(), b.cols());
    multiply_add(factor(flipped).transposed(), b.data(), b.cols(), again.data());
    ASSERT_EQ(again, product);
  }
}

TEST(OutputFile, LeavesTheOldFileUntilCommitted) {
  const Scratch scratch;
  const std::string path = scratch.write("result", "old");
  OutputFile(path).write("abandoned");
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
  write_file(path, "new");
  EXPECT_EQ(read_file(path), "new");
  EXPECT_THAT([&] { write_file(scratch.path("no/such"), ""); }, fails_with("no/such"));
}

TEST(OutputFile, WritesThroughALink) {
  const Scratch scratch;
  const std::string target = scratch.write("target", "old");
  std::filesystem::create_symlink(target, scratch.path("link"));
  write_file(scratch.path("link"), "new");
  EXPECT_EQ(read_file(target), "new");
}

TEST(Archive, ReadsBackAndRefusesEveryTruncation) {
  Random random(2);
  const Matrix matrix = random_matrix(3, 2, random);
  Writer writer;
  writer.text("name");
  writer.array(std::vector<int32_t>{1, -2});
  writer.matrix(matrix);
  const auto read = [&](std::string_view bytes) {
    Reader reader(bytes);
    EXPECT_EQ(reader.text(), "name");
    EXPECT_THAT(reader.array<int32_t>(), testing::ElementsAre(1, -2));
    EXPECT_EQ(reader.matrix(), matrix);
  };
  read(writer.bytes());
  for (size_t size = 0; size < writer.bytes().size(); ++size) {
    EXPECT_THROW(read(writer.bytes().substr(0, size)), Error);
  }
}

TEST(Option, KeepsToItsBoundsAndChoices) {
  int count = 3;
  const Option number{"count", &count, "", 1, 9};
  number.set("9");
  EXPECT_EQ(number.get(), "9");
  for (const char* wrong : {"10", "0", "2.5", "", "x"}) EXPECT_THROW(number.set(wrong), UsageError);

  std::vector<std::string> words;
  const Option list{.name = "words", .field = &words, .choices = {"a", "b"}};
  list.set("B, a");
  EXPECT_EQ(list.get(), "b,a");
  EXPECT_THAT([&] { list.set("c"); }, fails_with("one of a, b"));
}

TEST(Text, CountsAndEscapes) {
  EXPECT_EQ(counted(1, "row"), "1 row");
  EXPECT_EQ(counted(1234567, "row"), "1,234,567 rows");
  EXPECT_EQ(printable("\u009b£"), "\\x9b£");
  EXPECT_EQ(printable("a\x1b[2J"), "a\\x1b[2J");
}

}  // namespace
}  // namespace chainsift
