// Parquet and compressed files.

#include <arrow/io/compressed.h>
#include <arrow/io/memory.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <arrow/util/compression.h>
#include <parquet/arrow/writer.h>

#include <cmath>

#include "base/random.h"
#include "ingest/reading.h"

namespace chainsift {
namespace {

struct JsonColumn {
  std::string name;
  std::shared_ptr<arrow::DataType> type;
  std::string cells;
};

class Binary : public Reading {
 protected:
  static std::string packed(const std::string& text, arrow::Compression::type type) {
    const auto codec = arrow::util::Codec::Create(type).ValueOrDie();
    const auto bytes = arrow::io::BufferOutputStream::Create().ValueOrDie();
    const auto stream = arrow::io::CompressedOutputStream::Make(codec.get(), bytes).ValueOrDie();
    EXPECT_TRUE(stream->Write(text.data(), std::ssize(text)).ok() && stream->Close().ok());
    return bytes->Finish().ValueOrDie()->ToString();
  }

  static std::string parquet_of(const std::vector<JsonColumn>& columns, int64_t group = 1000) {
    arrow::FieldVector fields;
    arrow::ArrayVector arrays;
    for (const auto& [name, type, cells] : columns) {
      fields.push_back(arrow::field(name, type));
      arrays.push_back(
          arrow::json::ArrayFromJSONString(type, "[" + spelt_out(cells) + "]").ValueOrDie());
    }
    const auto bytes = arrow::io::BufferOutputStream::Create().ValueOrDie();
    EXPECT_TRUE(parquet::arrow::WriteTable(
                    *arrow::Table::Make(arrow::schema(fields), arrays),
                    arrow::default_memory_pool(), bytes, group,
                    parquet::default_writer_properties(),
                    parquet::ArrowWriterProperties::Builder().store_schema()->build())
                    .ok());
    return bytes->Finish().ValueOrDie()->ToString();
  }

  Texts file(const std::string& bytes) const { return {scratch.write("file", bytes)}; }
};

TEST_F(Binary, ReadsCompressedTextAndRefusesEveryTruncation) {
  std::string text = "from,to,value\n";
  for (int i = 0; i < 300; ++i) text += fmt::format("a{},b,{}\n", i, i * i);
  const Texts expected = read({text});
  for (const auto type : {arrow::Compression::GZIP, arrow::Compression::ZSTD}) {
    const std::string bytes = packed(text, type);
    EXPECT_EQ(read_paths(file(bytes)), expected);
    for (size_t size = bytes.size() - 1; size > 20; size -= bytes.size() - size < 10 ? 1 : 17) {
      EXPECT_THAT(refusal_of_paths(file(bytes.substr(0, size))), says("cut off")) << size;
    }
  }
}

TEST_F(Binary, RefusesATruncatedParquetFile) {
  const std::string bytes =
      parquet_of({{"from", arrow::utf8(), R"("a")"}, {"to", arrow::utf8(), R"("b")"}});
  EXPECT_EQ(read_paths(file(bytes)), Texts{"a>b"});
  for (size_t size = 4; size < bytes.size(); size += 37) {
    EXPECT_THAT(refusal_of_paths(file(bytes.substr(0, size))), says("cut off")) << size;
  }
}

TEST_F(Binary, ReadsAwsAndBigQueryTypes) {
  for (const auto& [type, value] : {std::pair{arrow::float64(), "4.7e18, 1e18"},
                                    {arrow::decimal128(38, 0), R"("4700000000000000000", "1")"}}) {
    EXPECT_EQ(
        read_paths(file(parquet_of({{"hash", arrow::utf8(), R"("@1", "@2")"},
                                    {"from_address", arrow::utf8(), R"("@a", "@a")"},
                                    {"to_address", arrow::utf8(), R"("@b", null)"},
                                    {"value", type, value},
                                    {"block_timestamp", arrow::timestamp(arrow::TimeUnit::MICRO),
                                     "1600000000000000, 1600000000000000"}}))),
        Texts{"@a>@b 4.7 t1600000000"});
  }
}

TEST_F(Binary, ReadsIdsThatWereStoredAsFloats) {
  EXPECT_EQ(read_paths(file(
                parquet_of({{"from", arrow::float64(), "100000.0"}, {"to", arrow::int64(), "7"}}))),
            Texts{"100000>7"});
}

TEST_F(Binary, ReadsCryosRawBytes) {
  const auto raw = [](char c, size_t size) { return '"' + std::string(size, c) + '"'; };
  std::string value = "\"";
  for (int i = 0; i < 31; ++i) value += "\\u0000";
  EXPECT_EQ(
      read_paths(file(parquet_of({{"from_address", arrow::binary(), raw('3', 20)},
                                  {"to_address", arrow::large_binary(), raw('D', 20)},
                                  {"value_binary", arrow::binary(), value + "\\u0019\""},
                                  {"success", arrow::boolean(), "true"}}))),
      Texts{"0x" + std::string(40, '3') + ">0x" + std::string(40, '4') + " 0.000000000000000025"});
}

TEST_F(Binary, ReadsAwsBitcoinInCoins) {
  const auto legs = arrow::list(
      arrow::struct_({arrow::field("address", arrow::utf8()), field("value", arrow::float64())}));
  EXPECT_EQ(
      read_paths(file(parquet_of({{"hash", arrow::utf8(), R"("t1")"},
                                  {"is_coinbase", arrow::boolean(), "false"},
                                  {"inputs", legs, R"([["A", 1.0]])"},
                                  {"outputs", legs, R"([["B", 0.30000000000000004], ["A", 0.6]])"},
                                  {"date", arrow::utf8(), R"("2020-09-13")"}}))),
      Texts{"A>B 0.3"});
}

// A bare table takes the typed path, unless a batch has a cell that it leaves to the text path.
TEST_F(Binary, GivesTheSameLedgerAsTheTableInText) {
  Random random(9);
  for (int round = 0; round < 12; ++round) {
    const bool odd_cells = round % 4 == 3;
    std::string csv = "from,to,value,timestamp\n";
    std::vector<JsonColumn> columns = {
        {"from", round % 2 == 0 ? arrow::utf8() : dictionary(arrow::int32(), arrow::utf8())},
        {"to", arrow::large_utf8()},
        {"value", arrow::float64()},
        {"timestamp", round % 3 == 0 ? arrow::timestamp(arrow::TimeUnit::MILLI) : arrow::int64()}};
    for (int row = 0; row < (round == 3 ? 20'000 : 400); ++row) {
      const double amounts[] = {std::exp(random.uniform(-50, 20)), random.below(100'000) / 1e4, 0.0,
                                random.below(1000) / 1e15};
      Texts cells = {spelt_out(random.chance(0.5) ? "@A" : "@a"),
                     fmt::format("0x{:040X}", random.below(round < 6 ? 5 : 100'000)),
                     fmt::format("{:e}", amounts[random.below(4)]),
                     std::to_string(1'500'000'000'000 + random.below(100'000'000'000))};
      if (random.chance(0.5)) cells[2] = fmt::format("{:.17e}", amounts[0]);
      const std::string shortest = fmt::format("{}", std::stod(cells[2]));
      if (odd_cells && random.chance(0.01)) cells[1] = "None";
      csv += fmt::format("{},{},{},{}\n", cells[0], cells[1], shortest, cells[3]);
      for (size_t c = 0; c < cells.size(); ++c) {
        columns[c].cells += (row > 0 ? "," : "") + (c < 2 ? '"' + cells[c] + '"' : cells[c]);
      }
    }
    const Texts expected = read({csv});
    ASSERT_TRUE(read_paths(file(parquet_of(columns, round == 3 ? 20'000 : 150))) == expected)
        << round;
  }
}

}  // namespace
}  // namespace chainsift
