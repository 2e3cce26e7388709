#include "cli/program.h"

#include <sys/wait.h>

#include <filesystem>
#include <sstream>

#include "base/file.h"

namespace chainsift {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') {
      quoted = !quoted;
      if (quoted && i > 0 && line[i - 1] == '"') cells.back() += '"';
    } else if (line[i] == ',' && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[i];
    }
  }
  return cells;
}

}  // namespace

Outcome Program::run(const std::string& arguments) const {
  const std::string line = fmt::format("cd '{}' && '{}' </dev/null >.out 2>.err {}", scratch.path(),
                                       CHAINSIFT_BINARY, arguments);
  const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

Outcome Program::ok(const std::string& arguments) const {
  Outcome outcome = run(arguments);
  if (outcome.status != 0) fail("`{}` gave status {}: {}", arguments, outcome.status, outcome.err);
  return outcome;
}

void Program::refused(const std::string& arguments, int status, const std::string& message) const {
  const Outcome outcome = run(arguments);
  EXPECT_EQ(outcome.status, status) << arguments;
  EXPECT_THAT(outcome.err, testing::HasSubstr(message)) << arguments;
}

void Program::simulate(const std::string& more) const {
  ok("simulate --accounts 1200 --abnormal-share 0.12 -o sim " + more);
}

std::string Program::read(const std::string& name) const { return read_file(scratch.path(name)); }

bool Program::exists(const std::string& name) const {
  return std::filesystem::exists(scratch.path(name));
}

std::vector<std::string> lines_of(const std::string& text) { return split(text, '\n'); }

std::vector<Record> records_of(const std::string& csv) {
  const std::vector<std::string> lines = lines_of(csv);
  const std::vector<std::string> names = split(lines.at(0), ',');
  std::vector<Record> records(lines.size() - 1);
  for (size_t r = 0; r < records.size(); ++r) {
    const std::vector<std::string> cells = cells_of(lines[r + 1]);
    for (size_t c = 0; c < names.size(); ++c) records[r][names[c]] = cells.at(c);
  }
  return records;
}

std::map<std::string, Record> by_address(const std::string& csv) {
  std::map<std::string, Record> records;
  for (const Record& record : records_of(csv)) records[record.at("address")] = record;
  return records;
}

}  // namespace chainsift
