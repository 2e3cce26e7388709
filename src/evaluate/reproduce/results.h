#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "evaluate/metrics.h"

namespace chainsift {

// One of a paper's tables. Rows and columns stand in the order in which they were first named.
struct ResultTable {
  std::string key;  // For JSON.
  std::string title;
  std::string row_title;
  bool is_sweep = false;  // The rows are values of one option.
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  std::map<std::pair<std::string, std::string>, std::vector<Metrics>> runs;

  void add(const std::string& row, const std::string& column, const Metrics& run);
  // The mean, lowest and highest over the runs in which the figure is defined.
  Estimate figure(const std::string& row, const std::string& column,
                  Estimate Metrics::* member) const;
};

struct Reproduction {
  std::string paper;
  std::vector<std::string> remarks;  // What was done, on how much data.
  std::vector<ResultTable> tables;
  std::optional<double> gan_check;  // The mean over the runs. See Balanced.
};

std::string reproduction_text(const Reproduction& reproduction);
std::string reproduction_json(const Reproduction& reproduction);
std::string reproduction_page(const Reproduction& reproduction);

}  // namespace chainsift
