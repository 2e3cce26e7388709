#include "output/table.h"

#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include <bit>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>

#include "base/file.h"
#include "base/random.h"
#include "output/text_table.h"
#include "support/files.h"

namespace chainsift {
namespace {

using testing::ElementsAre;
using Texts = std::vector<std::string_view>;

Table sample() {
  return {{"address", Texts{"0xab", "=1+1"}},
          {"score", std::vector<float>{0.1F, NAN}},
          {"total", std::vector<double>{0.1 + 0.2, INFINITY}},
          {"count", std::vector<int64_t>{INT64_MIN, 7}},
          {"flagged", std::vector<bool>{true, false}}};
}

std::string written(std::string_view name, const Table& table) {
  const Scratch scratch;
  write_table(scratch.path(name), table);
  return read_file(scratch.path(name));
}

std::string owned(parquet::ByteArray text) { return parquet::ByteArrayToString(text); }
auto owned(auto number) { return number; }

template <class Reader, class Cell = Reader::T>
std::vector<std::optional<Cell>> read_parquet(const std::string& path, int column) {
  std::vector<std::optional<Cell>> cells;
  const auto file = parquet::ParquetFileReader::OpenFile(path);
  for (int group = 0; group < file->metadata()->num_row_groups(); ++group) {
    const auto reader = std::static_pointer_cast<Reader>(file->RowGroup(group)->Column(column));
    while (reader->HasNext()) {
      typename Reader::T value{};
      int16_t level = 0;
      int64_t present = 0;
      reader->ReadBatch(1, &level, nullptr, &value, &present);
      cells.push_back(present != 0 ? std::optional(owned(value)) : std::nullopt);
    }
  }
  return cells;
}

TEST(Table, WritesEveryTypeAsText) {
  EXPECT_EQ(written("a.CSV", sample()),
            "address,score,total,count,flagged\n"
            "0xab,0.1,0.30000000000000004,-9223372036854775808,true\n"
            "'=1+1,,inf,7,false\n");
  EXPECT_EQ(written("a.JsonL", sample()),
            R"({"address":"0xab","score":0.1,"total":0.30000000000000004,)"
            R"("count":-9223372036854775808,"flagged":true})"
            "\n"
            R"({"address":"=1+1","score":null,"total":null,"count":7,"flagged":false})"
            "\n");
}

TEST(Table, WritesEveryTypeAsParquet) {
  const Scratch scratch;
  const std::string path = scratch.path("a.Parquet");
  write_table(path, sample());
  EXPECT_THAT((read_parquet<parquet::ByteArrayReader, std::string>(path, 0)),
              ElementsAre("0xab", "=1+1"));
  EXPECT_THAT(read_parquet<parquet::FloatReader>(path, 1), ElementsAre(0.1F, std::nullopt));
  EXPECT_THAT(read_parquet<parquet::DoubleReader>(path, 2), ElementsAre(0.1 + 0.2, INFINITY));
  EXPECT_THAT(read_parquet<parquet::Int64Reader>(path, 3), ElementsAre(INT64_MIN, 7));
  EXPECT_THAT(read_parquet<parquet::BoolReader>(path, 4), ElementsAre(true, false));
}

TEST(Table, KeepsTextFromRunningInASpreadsheet) {
  const Texts cells = {"+1",  "-1",  "@a",   "\t=1", "\r=1", " =1",
                       "a-b", "a,b", "a;=1", "a\nb", "=\"",  ""};
  EXPECT_EQ(written("a.csv", {{"=name", cells}}),
            "'=name\n'+1\n'-1\n'@a\n\"'\t=1\"\n\"'\r=1\"\n' =1\n"
            "a-b\n\"a,b\"\n\"a;=1\"\n\"a\nb\"\n\"'=\"\"\"\n\"\"\n");
}

TEST(Table, StaysValidForAnyBytes) {
  std::vector<std::string> texts = {"é€😀", "a\xff", std::string("\0\"\\\n", 4), ""};
  Random random(1);
  while (texts.size() < 3000) {
    for (char& c : texts.emplace_back(random.below(6), ' ')) c = static_cast<char>(random.bits());
  }
  const Table table = {{"\"\xff", Texts(texts.begin(), texts.end())}};
  std::vector<std::optional<std::string>> cells;
  std::istringstream lines(written("a.jsonl", table));
  for (std::string line; std::getline(lines, line);) {
    cells.emplace_back(nlohmann::json::parse(line).at("\"\uFFFD").get<std::string>());
  }
  ASSERT_EQ(cells.size(), texts.size());
  EXPECT_THAT(std::span(cells).first(4), ElementsAre(texts[0], "a\uFFFD", texts[2], ""));
  const Scratch scratch;
  write_table(scratch.path("a.parquet"), table);
  EXPECT_EQ((read_parquet<parquet::ByteArrayReader, std::string>(scratch.path("a.parquet"), 0)),
            cells);
}

TEST(Table, KeepsNumbersExactAndInOrderAcrossBlocks) {
  const Scratch scratch;
  Random random(2);
  std::vector<std::optional<double>> all;
  TableWriter csv(scratch.path("a.csv"), TableFormat::kCsv);
  TableWriter parquet(scratch.path("a.parquet"), TableFormat::kParquet);
  for (const size_t rows : {0, 3, 530000, 1000}) {
    std::vector<double> values(rows);
    for (double& value : values) value = std::bit_cast<double>(random.bits() & ~(1ULL << 52));
    all.insert(all.end(), values.begin(), values.end());
    csv.write({{"x", values}});
    parquet.write({{"x", values}});
  }
  csv.commit();
  parquet.commit();
  EXPECT_TRUE(read_parquet<parquet::DoubleReader>(scratch.path("a.parquet"), 0) == all);
  std::vector<std::optional<double>> parsed;
  std::istringstream lines(read_file(scratch.path("a.csv")).substr(2));
  for (std::string line; std::getline(lines, line);) {
    parsed.emplace_back(std::strtod(line.c_str(), nullptr));
  }
  EXPECT_TRUE(parsed == all);
}

TEST(Table, WithNoRowsStillHasItsColumns) {
  const Table empty = {{"a", Texts{}}, {"b", std::vector<float>{}}};
  EXPECT_EQ(written("a.csv", empty), "a,b\n");
  EXPECT_EQ(written("a.jsonl", empty), "");
  const Scratch scratch;
  write_table(scratch.path("a.parquet"), empty);
  const auto file = parquet::ParquetFileReader::OpenFile(scratch.path("a.parquet"));
  EXPECT_EQ(file->metadata()->num_columns(), 2);
}

TEST(Table, LeavesNoFileWhenItFails) {
  const Scratch scratch;
  EXPECT_THROW(write_table(scratch.path("a.xlsx"), sample()), UsageError);
  for (const auto format : {TableFormat::kCsv, TableFormat::kJsonLines, TableFormat::kParquet}) {
    TableWriter writer(scratch.path("a"), format);
    writer.write(sample());
    EXPECT_THAT([&] { writer.write({sample()[0]}); }, fails_with("differ in their columns"));
    EXPECT_THAT([&] { writer.write({sample()[0], {"b", Texts{}}}); }, fails_with("0 rows, not 2"));
  }
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

TEST(AlignColumns, PutsNumbersToTheRightAndEscapesControls) {
  EXPECT_EQ(align_columns({{"name", "count", "address"},
                           {"é日本", "1,200,300", "0x12"},
                           {"a\x1b", "-", "0x3"},
                           {"b", "-4.5%"}}),
            "name       count  address\n"
            "é日本  1,200,300  0x12\n"
            "a\\x1b          -  0x3\n"
            "b          -4.5%\n");
  EXPECT_EQ(align_columns({}), "");
}

}  // namespace
}  // namespace chainsift
