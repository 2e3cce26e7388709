#pragma once

#include <optional>
#include <string>
#include <vector>

namespace chainsift {

struct Axis {
  std::string title;
  // Fitted to the data where not given. Data beyond a given limit is cut off.
  std::optional<double> min, max;
  bool logarithmic = false;  // Values at or below zero are then left out.
};

// A NaN leaves a gap in a line, or no bar.
struct Series {
  std::string name;       // For the legend, which is left out when no series has one.
  std::vector<double> x;  // Bars have none.
  std::vector<double> y;
  std::vector<double> low, high;  // Optional: a band around a line, or whiskers on bars.
  bool markers = false;
};

struct LineChart {
  std::string title;
  Axis x, y;
  std::vector<Series> series;
  bool diagonal = false;  // A dashed line where y equals x.
};

struct BarChart {
  std::string title;
  Axis y;
  std::vector<std::string> groups;  // Each series has a value for each.
  std::vector<Series> series;
};

// An HTML <figure> with inline SVG, which takes its colours from the page's style sheet.
std::string chart_figure(const LineChart& chart);
std::string chart_figure(const BarChart& chart);

}  // namespace chainsift
