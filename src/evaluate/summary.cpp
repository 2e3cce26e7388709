#include "evaluate/summary.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "output/page.h"
#include "output/text_table.h"

namespace chainsift {
namespace {

constexpr const char* kEstimated =
    "These figures are estimates: no account is labelled normal, and the unlabelled ones that "
    "stand in may include abnormal ones.";

std::string figure(double value) {
  return std::isnan(value) ? "n/a" : fmt::format("{:.3f}", value);
}

std::string with_interval(const Estimate& estimate) {
  if (std::isnan(estimate.value)) return "n/a";
  return fmt::format("{:.3f} ({:.3f}-{:.3f})", estimate.value, estimate.low, estimate.high);
}

std::string tested_on(const Evaluation& evaluation) {
  const Metrics& counts = evaluation.methods.front().metrics;
  std::string remarks;
  for (const auto& [name, value] : evaluation.changes) {
    remarks += fmt::format("{} --{} {}", remarks.empty() ? "\nEvery method was changed by" : "",
                           name, value);
  }
  if (evaluation.estimated) remarks += std::string("\n") + kEstimated;
  return fmt::format("Tested on {}: {} abnormal and {}. Amounts: {}.{}", evaluation.split,
                     with_commas(counts.true_positives + counts.false_negatives),
                     counted(counts.true_negatives + counts.false_positives,
                             evaluation.estimated ? "unlabelled account" : "normal account"),
                     evaluation.asset, remarks);
}

std::vector<std::vector<std::string>> audit_rows(const Evaluation& evaluation) {
  std::vector<std::vector<std::string>> rows = {{"Audit", "ROC-AUC", "Average precision"}};
  const auto add = [&](std::string_view name, double roc_auc, double average_precision) {
    rows.push_back({std::string(name), figure(roc_auc), figure(average_precision)});
  };
  for (const MethodResult& result : evaluation.methods) {
    add(result.method, result.metrics.roc_auc.value, result.metrics.average_precision.value);
  }
  for (const Shortcut& one : evaluation.audit) add(one.title, one.roc_auc, one.average_precision);
  return rows;
}

std::vector<std::vector<std::string>> figure_rows(const Evaluation& evaluation) {
  std::vector<std::vector<std::string>> rows = {{"Method"}};
  for (const MetricField& field : kMetricFields) rows[0].emplace_back(field.title);
  for (const MethodResult& result : evaluation.methods) {
    rows.push_back({result.method});
    for (const MetricField& field : kMetricFields) {
      rows.back().push_back(with_interval(result.metrics.*field.member));
    }
  }
  return rows;
}

std::string audit_text(const Evaluation& evaluation) {
  std::string text = align_columns(audit_rows(evaluation));
  for (const std::string& warning : audit_warnings(evaluation.audit)) text += warning + "\n";
  return text;
}

LineChart precision_recall_chart(const Evaluation& evaluation) {
  LineChart chart{"Precision and recall", {"Recall", 0, 1}, {"Precision", 0, 1}};
  for (const MethodResult& result : evaluation.methods) {
    Series& series = chart.series.emplace_back(result.method);
    for (const PrecisionRecallPoint& point : precision_recall_curve(result.predictions)) {
      series.x.push_back(point.recall);
      series.y.push_back(point.precision);
    }
  }
  return chart;
}

LineChart calibration_chart(const Evaluation& evaluation) {
  LineChart chart{"Calibration", {"Score", 0, 1}, {"Share that is abnormal", 0, 1}, {}, true};
  for (const MethodResult& result : evaluation.methods) {
    Series series{.name = result.method, .markers = true};
    for (const CalibrationPoint& point : calibration_curve(result.predictions)) {
      series.x.push_back(point.mean_score);
      series.y.push_back(point.abnormal_share.value);
      series.low.push_back(point.abnormal_share.low);
      series.high.push_back(point.abnormal_share.high);
    }
    chart.series.push_back(std::move(series));
  }
  return chart;
}

}  // namespace

std::string evaluation_page(const Evaluation& evaluation) {
  Page page("chainsift evaluation");
  page.paragraph(tested_on(evaluation));
  page.table(figure_rows(evaluation), "Figures, with 95% bootstrap intervals");
  page.table(audit_rows(evaluation), "What plain facts achieve alone");
  for (const std::string& warning : audit_warnings(evaluation.audit)) page.paragraph(warning);
  page.chart(precision_recall_chart(evaluation));
  page.chart(calibration_chart(evaluation));
  return page.html();
}

std::string evaluation_text(const Evaluation& evaluation) {
  // A terminal is too narrow for a column for each figure, so methods stand side by side instead.
  constexpr size_t kAbreast = 3;
  const std::vector<std::vector<std::string>> rows = figure_rows(evaluation);
  std::string text = tested_on(evaluation) + "\n";
  for (size_t first = 1; first < rows.size(); first += kAbreast) {
    std::vector<std::vector<std::string>> table;
    for (size_t field = 0; field < rows[0].size(); ++field) {
      table.push_back({field == 0 ? "Figure (95% interval)" : rows[0][field]});
      for (size_t r = first; r < std::min(first + kAbreast, rows.size()); ++r) {
        table.back().push_back(rows[r][field]);
      }
    }
    text += "\n" + align_columns(table);
  }
  for (const MethodResult& result : evaluation.methods) {
    if (result.gan_check)
      text += fmt::format("\n{}: {}\n", result.method, describe_gan_check(*result.gan_check));
  }
  if (!evaluation.audit.empty()) text += "\n" + audit_text(evaluation);
  return text;
}

std::string held_out_text(const Evaluation& evaluation) {
  const Metrics& metrics = evaluation.methods.front().metrics;
  return fmt::format(
      "{}\nAt its threshold it finds {:.0f}% of the abnormal ones, and flags {:.1f}% of the "
      "others.\n{}",
      tested_on(evaluation), 100 * metrics.recall.value, 100 * metrics.false_alarm_rate.value,
      audit_text(evaluation));
}

std::string evaluation_json(const Evaluation& evaluation) {
  using Json = nlohmann::ordered_json;
  Json methods = Json::array();
  for (const MethodResult& result : evaluation.methods) {
    const Metrics& metrics = result.metrics;
    Json entry = {{"method", result.method}};
    Json intervals;
    for (const MetricField& field : kMetricFields) {
      const Estimate& estimate = metrics.*field.member;
      entry[field.key] = estimate.value;
      intervals[field.key] = {estimate.low, estimate.high};
    }
    entry["intervals"] = intervals;
    entry["true_positives"] = metrics.true_positives;
    entry["false_positives"] = metrics.false_positives;
    entry["false_negatives"] = metrics.false_negatives;
    entry["true_negatives"] = metrics.true_negatives;
    if (result.gan_check) entry["gan_check"] = *result.gan_check;
    entry["seconds"] = result.seconds;
    methods.push_back(entry);
  }
  Json audit = Json::object();
  for (const Shortcut& shortcut : evaluation.audit) {
    audit[shortcut.key] = {{"roc_auc", shortcut.roc_auc},
                           {"average_precision", shortcut.average_precision},
                           {"tells_apart", shortcut.tells_apart()}};
  }
  Json changes = Json::object();
  for (const auto& [name, value] : evaluation.changes) changes[name] = value;
  const Json all = {{"split", evaluation.split},  {"asset", evaluation.asset},
                    {"changed_options", changes}, {"estimated", evaluation.estimated},
                    {"methods", methods},         {"audit", audit}};
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace chainsift
