#include "ingest/reading.h"

#include <algorithm>

namespace chainsift {
namespace {

std::string shortened(std::string_view address) {
  const std::string mark = address.size() == 42 ? std::string{'@', address[2]} : "";
  return spelt_out(mark) == address ? mark : std::string(address);
}

}  // namespace

Texts transfers_of(const Ledger& ledger) {
  Texts lines;
  for (const Segment& segment : ledger.segments()) {
    for (size_t row = 0; row < segment.size(); ++row) {
      const Transfer t = segment.transfer(row);
      const Asset& asset = ledger.assets()[t.asset];
      std::string line = shortened(ledger.address(t.from)) + ">" + shortened(ledger.address(t.to));
      if (t.amount) line += " " + t.amount->to_string();
      if (t.asset != kNativeAsset) line += " " + shortened(asset.id);
      if (asset.base_units) line += "(raw)";
      if (t.time != kNoTime) line += " t" + std::to_string(t.time);
      lines.push_back(line);
    }
  }
  std::ranges::sort(lines);
  return lines;
}

std::string Reading::write(const std::string& name, const std::string& content) const {
  return scratch.write(spelt_out(name), spelt_out(content));
}

Texts Reading::write_all(const Texts& contents) const {
  Texts paths;
  for (const std::string& text : contents) {
    paths.push_back(write("file" + std::to_string(paths.size() + 1), text));
  }
  return paths;
}

Texts Reading::read_paths(const Texts& paths, const ReadSettings& settings) {
  loaded = read_ledger(paths, settings);
  uint64_t outcomes = loaded.ledger.transfer_count();
  for (const auto& [reason, rows] : skipped()) outcomes += rows;
  EXPECT_EQ(loaded.report.rows + loaded.report.extra_rows, outcomes);
  EXPECT_FALSE(loaded.ledger.find(""));
  return transfers_of(loaded.ledger);
}

Texts Reading::read(const Texts& contents, const ReadSettings& settings) {
  return read_paths(write_all(contents), settings);
}

std::string Reading::refusal_of_paths(const Texts& paths, const ReadSettings& settings) {
  try {
    return "it was read as " + testing::PrintToString(read_paths(paths, settings));
  } catch (const Error& error) {
    return error.what();
  }
}

std::string Reading::refusal(const Texts& contents, const ReadSettings& settings) {
  return refusal_of_paths(write_all(contents), settings);
}

std::string Reading::notes() const {
  std::string all;
  for (const std::string& note : loaded.report.notes) all += note + "\n";
  return all;
}

}  // namespace chainsift
