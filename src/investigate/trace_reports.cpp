#include <fmt/ranges.h>

#include <map>

#include "base/text.h"
#include "investigate/reports.h"
#include "output/escape.h"
#include "output/text_table.h"

namespace chainsift {
namespace {

std::string_view category_of(const KnownAccounts& known, AccountId account) {
  return known.find(account) != nullptr ? known.find(account)->category() : "";
}

std::string time_text(Time time) { return time == kNoTime ? "" : format_time(time); }

// XML has no way to write most control characters.
std::string xml_text(std::string_view text) { return html_text(printable(text)); }

}  // namespace

std::string trace_summary(const Scene& scene, const Trace& trace) {
  const bool forward = trace.direction == Direction::kForward;
  const std::string unit = printable(scene.unit(trace.asset));
  std::string period = trace.since == 0 ? "" : " since " + format_time(trace.since);
  if (trace.until != kNoTime) {
    period += (period.empty() ? " before " : " and before ") + format_time(trace.until);
  }
  if (trace.steps.empty()) {
    return fmt::format("It {} no {} to trace{}.", forward ? "sent" : "received", unit, period);
  }
  std::vector<std::string> parts;
  const auto sums = trace.by_ending();
  for (size_t i = 0; i < kEndings; ++i) {
    if (sums[i] == 0) continue;
    parts.push_back(fmt::format("{} {}", format_share(sums[i], trace.total),
                                ending_words(static_cast<Ending>(i), trace.direction)));
  }
  return fmt::format("Of the {} {} that it {}{}: {}.{}", format_amount(trace.total), unit,
                     forward ? "sent" : "received", period, fmt::join(parts, "; "),
                     trace.untimed ? fmt::format(" {}", kUntimedWords) : "");
}

std::string trace_text(const Scene& scene, const KnownAccounts& known, const Trace& trace) {
  constexpr size_t kMostRows = 25;
  const auto address = [&](AccountId id) { return std::string(scene.ledger().address(id)); };
  std::string head =
      fmt::format("{}\n{}\n", printable(address(trace.origin)), trace_summary(scene, trace));
  if (trace.steps.empty()) return head;

  std::vector<std::vector<std::string>> ends = {
      {"Address", "Label", "Hop", "Amount", "Share", "Outcome"}};
  for (const End& end : trace.largest_ends(kMostRows)) {
    ends.push_back({address(end.account), std::string(category_of(known, end.account)),
                    with_commas(trace.steps[end.step].hop), format_amount(end.amount),
                    format_share(end.amount, trace.total),
                    std::string(ending_words(end.ending, trace.direction))});
  }
  std::vector<std::vector<std::string>> steps = {{"Hop", "From", "To", "Time", "Traced", "Of"}};
  for (const Step& step : trace.largest_steps(kMostRows)) {
    steps.push_back({with_commas(step.hop), address(step.sender(trace.direction)),
                     address(step.receiver(trace.direction)), time_text(step.time),
                     format_amount(step.traced), format_amount(step.amount)});
  }
  const auto shown = [&](size_t count) {
    if (count <= kMostRows) return std::string();
    return fmt::format(" (the largest {} of {}; -o writes all)", kMostRows, with_commas(count));
  };
  return fmt::format("{}\nWhere the trace ends{}\n\n{}\nTransfers followed{}\n\n{}", head,
                     shown(trace.ends.size()), align_columns(ends), shown(trace.steps.size()),
                     align_columns(steps));
}

void write_steps(const Scene& scene, const KnownAccounts& known, const Trace& trace,
                 TableWriter& writer) {
  std::vector<int64_t> hop;
  std::vector<std::string> times;
  std::vector<std::string_view> from, to, from_label, to_label;
  std::vector<double> amount, traced;
  for (const Step& step : trace.largest_steps(trace.steps.size())) {
    hop.push_back(step.hop);
    from.push_back(scene.ledger().address(step.sender(trace.direction)));
    to.push_back(scene.ledger().address(step.receiver(trace.direction)));
    times.push_back(time_text(step.time));
    amount.push_back(step.amount);
    traced.push_back(step.traced);
    from_label.push_back(category_of(known, step.sender(trace.direction)));
    to_label.push_back(category_of(known, step.receiver(trace.direction)));
  }
  writer.write({{"hop", std::move(hop)},
                {"from", std::move(from)},
                {"to", std::move(to)},
                {"time", std::vector<std::string_view>(times.begin(), times.end())},
                {"amount", std::move(amount)},
                {"traced", std::move(traced)},
                {"from_label", std::move(from_label)},
                {"to_label", std::move(to_label)}});
}

std::string trace_graphml(const Scene& scene, const KnownAccounts& known, const Trace& trace) {
  std::string xml =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
  const auto key = [&](std::string_view owner, std::string_view name, std::string_view type) {
    xml += fmt::format("<key id=\"{1}\" for=\"{0}\" attr.name=\"{1}\" attr.type=\"{2}\"/>\n", owner,
                       name, type);
  };
  const auto data = [&](std::string_view name, const auto& value) {
    xml += fmt::format("<data key=\"{}\">{}</data>", name, value);
  };
  const auto ending = [&](size_t i) {
    return ending_name(static_cast<Ending>(i), trace.direction);
  };
  key("graph", "summary", "string");
  for (const char* name : {"label", "category", "label-source"}) key("node", name, "string");
  for (size_t i = 0; i < kEndings; ++i) key("node", ending(i), "double");
  key("edge", "hop", "int");
  key("edge", "time", "string");
  for (const char* name : {"amount", "traced"}) key("edge", name, "double");
  xml += "<graph edgedefault=\"directed\">";
  data("summary", xml_text(trace_summary(scene, trace)));

  std::map<AccountId, std::array<double, kEndings>> nodes = {{trace.origin, {}}};
  for (const Step& step : trace.steps) nodes.try_emplace(step.far);
  for (const End& end : trace.ends)
    nodes[end.account][static_cast<size_t>(end.ending)] += end.amount;
  for (const auto& [account, ended] : nodes) {
    xml += fmt::format("\n<node id=\"n{}\">", account);
    data("label", xml_text(scene.ledger().address(account)));
    if (const Known* one = known.find(account)) {
      data("category", xml_text(one->category()));
      data("label-source", xml_text(one->label->source));
    }
    for (size_t i = 0; i < kEndings; ++i) {
      if (ended[i] > 0) data(ending(i), ended[i]);
    }
    xml += "</node>";
  }
  for (const Step& step : trace.steps) {
    xml += fmt::format("\n<edge source=\"n{}\" target=\"n{}\">", step.sender(trace.direction),
                       step.receiver(trace.direction));
    data("hop", step.hop);
    if (step.time != kNoTime) data("time", format_time(step.time));
    data("amount", step.amount);
    data("traced", step.traced);
    xml += "</edge>";
  }
  return xml + "\n</graph>\n</graphml>\n";
}

}  // namespace chainsift
