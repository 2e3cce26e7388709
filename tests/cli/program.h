#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/files.h"

namespace chainsift {

struct Outcome {
  int status;
  std::string out;
  std::string err;

  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

// Runs the real binary in a folder of its own. Arguments are a line for the shell.
class Program : public testing::Test {
 protected:
  Outcome run(const std::string& arguments) const;
  // Fails the test unless the command succeeds.
  Outcome ok(const std::string& arguments) const;
  // Expects this status, and this text in the message.
  void refused(const std::string& arguments, int status, const std::string& message) const;

  // Writes sim/transfers.csv and sim/labels.csv.
  void simulate(const std::string& more = "") const;
  std::string read(const std::string& name) const;
  bool exists(const std::string& name) const;

  Scratch scratch;
};

std::vector<std::string> lines_of(const std::string& text);

// A CSV text with no line breaks in its cells, as cells by column name.
using Record = std::map<std::string, std::string>;
std::vector<Record> records_of(const std::string& csv);
std::map<std::string, Record> by_address(const std::string& csv);

// Recipe options that make any method train in a moment.
inline const std::string kQuick =
    " --trees 25 --epochs 2 --gcn-steps 5 --sda-steps 60 --gan-steps 30 --svd-rank 12 ";

}  // namespace chainsift
