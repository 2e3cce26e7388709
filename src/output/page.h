#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "output/chart.h"

namespace chainsift {

// A report as one HTML file with no scripts and nothing to fetch. Parts appear in the order in
// which they are added, and all text is shown as it is, never as markup.
class Page {
 public:
  explicit Page(std::string_view title);

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  // The first row is the header. Columns of numbers go to the right.
  void table(const std::vector<std::vector<std::string>>& rows, std::string_view caption = "");
  // Charts that follow each other share a grid.
  void chart(const LineChart& chart);
  void chart(const BarChart& chart);

  std::string html() const;

 private:
  void add(std::string_view markup, bool in_grid = false);

  std::string title_;
  std::string body_;
  bool in_grid_ = false;
};

}  // namespace chainsift
