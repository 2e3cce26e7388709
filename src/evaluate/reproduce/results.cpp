#include "evaluate/reproduce/results.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "output/page.h"
#include "output/text_table.h"

namespace chainsift {
namespace {

// The papers' three figures, and one that no threshold sways. The JSON has all.
constexpr std::array kShown = {kMetricFields[2], kMetricFields[3], kMetricFields[4],
                               kMetricFields[1]};

struct Grid {
  std::string caption;
  std::vector<std::vector<std::string>> cells;
};

Grid grid_of(const ResultTable& table, std::span<const MetricField> fields) {
  const bool by_field = table.columns.size() == 1;
  Grid grid{by_field ? table.columns.front() : std::string(fields.front().title),
            {{table.row_title}}};
  for (const std::string& row : table.rows) grid.cells.push_back({row});
  for (const std::string& column : table.columns) {
    for (const MetricField& field : fields) {
      grid.cells.front().emplace_back(by_field ? field.title : column);
      for (size_t r = 0; r < table.rows.size(); ++r) {
        const double mean = table.figure(table.rows[r], column, field.member).value;
        grid.cells[r + 1].push_back(std::isnan(mean) ? "n/a" : fmt::format("{:.3f}", mean));
      }
    }
  }
  return grid;
}

// A grid for each figure, or with one column, the figures side by side.
std::vector<Grid> grids_of(const ResultTable& table) {
  if (table.columns.size() == 1) return {grid_of(table, kShown)};
  std::vector<Grid> grids;
  grids.reserve(kShown.size());
  for (const MetricField& field : kShown) grids.push_back(grid_of(table, {&field, 1}));
  return grids;
}

Series series_of(const ResultTable& table, const std::string& column, const MetricField& field) {
  Series series{.name = table.columns.size() == 1 ? std::string(field.title) : column,
                .markers = true};
  for (const std::string& row : table.rows) {
    const Estimate figure = table.figure(row, column, field.member);
    if (table.is_sweep) series.x.push_back(std::stod(row));
    series.y.push_back(figure.value);
    series.low.push_back(figure.low);
    series.high.push_back(figure.high);
  }
  return series;
}

void plot(Page& page, const ResultTable& table, const std::string& title,
          std::span<const MetricField> fields) {
  std::vector<Series> all;
  for (const std::string& column : table.columns) {
    for (const MetricField& field : fields) all.push_back(series_of(table, column, field));
  }
  if (table.is_sweep) {
    page.chart(LineChart{title, {table.row_title}, {"", 0, 1}, all});
  } else {
    page.chart(BarChart{title, {"", 0, 1}, table.rows, all});
  }
}

std::string title_of(const Reproduction& reproduction) {
  return fmt::format("The {} paper's experiments, on this ledger", reproduction.paper);
}

}  // namespace

void ResultTable::add(const std::string& row, const std::string& column, const Metrics& run) {
  if (std::ranges::count(rows, row) == 0) rows.push_back(row);
  if (std::ranges::count(columns, column) == 0) columns.push_back(column);
  runs[{row, column}].push_back(run);
}

Estimate ResultTable::figure(const std::string& row, const std::string& column,
                             Estimate Metrics::* member) const {
  Estimate all{0, NAN, NAN};
  double count = 0;
  for (const Metrics& run : runs.at({row, column})) {
    const double value = (run.*member).value;
    if (std::isnan(value)) continue;
    all = {all.value + value, std::fmin(all.low, value), std::fmax(all.high, value)};
    ++count;
  }
  all.value = count > 0 ? all.value / count : NAN;
  return all;
}

std::string reproduction_text(const Reproduction& reproduction) {
  std::string text =
      fmt::format("{}\n\n{}\n", title_of(reproduction), fmt::join(reproduction.remarks, "\n"));
  for (const ResultTable& table : reproduction.tables) {
    for (const Grid& grid : grids_of(table)) {
      text += fmt::format("\n{}. {}\n{}", table.title, grid.caption, align_columns(grid.cells));
    }
  }
  return text;
}

std::string reproduction_page(const Reproduction& reproduction) {
  Page page(title_of(reproduction));
  for (const std::string& remark : reproduction.remarks) page.paragraph(remark);
  page.paragraph("Whiskers and bands reach from the lowest run to the highest.");
  for (const ResultTable& table : reproduction.tables) {
    page.heading(table.title);
    if (table.columns.size() == 1) {
      plot(page, table, "Precision and recall", std::span(kShown).first(2));
      plot(page, table, "F1 and average precision", std::span(kShown).last(2));
    } else {
      for (const MetricField& field : kShown) {
        plot(page, table, std::string(field.title), {&field, 1});
      }
    }
    for (const Grid& grid : grids_of(table)) page.table(grid.cells, grid.caption);
  }
  return page.html();
}

std::string reproduction_json(const Reproduction& reproduction) {
  using Json = nlohmann::ordered_json;
  Json all = {{"paper", reproduction.paper}, {"remarks", reproduction.remarks}};
  if (reproduction.gan_check) all["gan_check"] = *reproduction.gan_check;
  for (const ResultTable& table : reproduction.tables) {
    Json cells = Json::array();
    for (const std::string& row : table.rows) {
      for (const std::string& column : table.columns) {
        Json cell = {{"row", row}, {"column", column}};
        for (const MetricField& field : kMetricFields) {
          cell[field.key] = table.figure(row, column, field.member).value;
        }
        for (const Metrics& metrics : table.runs.at({row, column})) {
          Json run = {{"abnormal", metrics.true_positives + metrics.false_negatives},
                      {"normal", metrics.true_negatives + metrics.false_positives}};
          for (const MetricField& field : kMetricFields) {
            run[field.key] = (metrics.*field.member).value;
          }
          cell["runs"].push_back(run);
        }
        cells.push_back(cell);
      }
    }
    all["tables"][table.key] = cells;
  }
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace chainsift
