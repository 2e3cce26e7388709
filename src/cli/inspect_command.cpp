#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/command.h"
#include "cli/common.h"
#include "ingest/read_labels.h"
#include "ledger/address.h"
#include "output/text_table.h"

namespace chainsift {
namespace {

using Json = nlohmann::ordered_json;
using Lines = std::vector<std::vector<std::string>>;

constexpr size_t kMostShown = 10;

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json describe_assets(const Ledger& ledger, const std::vector<Total>& totals) {
  std::vector<uint64_t> transfers(ledger.assets().size());
  for (const Segment& segment : ledger.segments()) {
    for (const AssetId asset : segment.asset) ++transfers[asset];
  }
  std::vector<AssetId> used;
  for (AssetId a = 0; a < transfers.size(); ++a) {
    if (transfers[a] > 0) used.push_back(a);
  }
  std::ranges::stable_sort(used, std::greater(), [&](AssetId a) { return transfers[a]; });
  Json assets = Json::array();
  for (const AssetId a : used) {
    const Asset& asset = ledger.assets()[a];
    assets.push_back({{"id", asset.id},
                      {"symbol", asset.symbol},
                      {"transfers", transfers[a]},
                      {"total", totals[a].to_string()},
                      {"base_units", asset.base_units}});
  }
  return assets;
}

Json describe_subjects(const Ledger& ledger) {
  constexpr std::array kKinds = {"transactions", "internal", "tokens"};
  Json subjects = Json::array();
  for (const AccountId account : ledger.subjects()) {
    const Subject& subject = *ledger.subject(account);
    const bool evm = is_evm_address(ledger.address(account));
    const std::array exported = {true, evm, evm || ledger.chain() == "tron"};
    Json covers = Json::array();
    Json lacks = Json::array();
    for (size_t kind = 0; kind < kKinds.size(); ++kind) {
      if (subject.covered[kind]) covers.push_back(kKinds[kind]);
      if (!subject.covered[kind] && exported[kind]) lacks.push_back(kKinds[kind]);
    }
    subjects.push_back({{"address", ledger.address(account)},
                        {"partial", subject.gap != Gap::kNone},
                        {"covers", covers},
                        {"lacks", lacks},
                        {"advice", text_or_null(gap_advice(subject.gap))}});
  }
  return subjects;
}

Json describe_labels(const std::vector<std::string>& paths, const Ledger& ledger) {
  LabelReport report;
  const Labels labels = read_labels(paths, "", &report);
  const std::vector<LabelledAccount> matched = match_labels(labels, ledger);
  std::map<std::string, uint64_t> categories;
  size_t matched_abnormal = 0;
  for (const auto& [account, label] : matched) {
    matched_abnormal += label->abnormal;
    if (!label->category.empty()) ++categories[label->category];
  }
  const size_t abnormal = std::ranges::count(labels, true, &Label::abnormal);
  return {{"rows", report.rows},
          {"undecided", report.undecided},
          {"accounts", labels.size()},
          {"abnormal", abnormal},
          {"normal", labels.size() - abnormal},
          {"matched", matched.size()},
          {"matched_abnormal", matched_abnormal},
          {"matched_normal", matched.size() - matched_abnormal},
          {"matched_categories", categories},
          {"conflicts", report.conflicts}};
}

Json describe(const Ledger& ledger, const ReadReport& report) {
  Time first = kNoTime;
  Time last = 0;
  for (const Segment& segment : ledger.segments()) {
    for (const Time time : segment.time) {
      first = std::min(first, time);
      if (time != kNoTime) last = std::max(last, time);
    }
  }
  Json formats = Json::array();
  for (const auto& [name, format] : report.formats) {
    formats.push_back({{"name", name},
                       {"files", format.files},
                       {"rows", format.rows},
                       {"columns", format.columns}});
  }
  const size_t placeholders = ledger.find(kMint).has_value() + ledger.find(kUnnamed).has_value();
  const std::vector<Total> totals = ledger.totals();
  return {{"files", report.files},
          {"rows", report.rows},
          {"transfers", ledger.transfer_count()},
          {"accounts", ledger.account_count() - placeholders},
          {"first", first == kNoTime ? Json() : Json(format_time(first))},
          {"last", first == kNoTime ? Json() : Json(format_time(last))},
          {"native_total", totals[kNativeAsset].to_string()},
          {"skipped", report.skipped},
          {"chain", text_or_null(ledger.chain())},
          {"formats", formats},
          {"assets", describe_assets(ledger, totals)},
          {"subjects", describe_subjects(ledger)},
          {"notes", report.notes}};
}

std::string cell(const Json& value) {
  if (value.is_number()) return with_commas(value);
  if (value.is_array()) return absl::StrJoin(value.get<std::vector<std::string>>(), ", ");
  return value.is_null() ? "-" : value.get<std::string>();
}

// The first items of a list as a table, whose first heading names them.
template <class Line>
std::string section(const Json& items, std::vector<std::string> headings, Line line) {
  if (items.empty()) return "";
  Lines lines = {std::move(headings)};
  for (const auto& item : items.items()) {
    if (lines.size() <= kMostShown) lines.push_back(line(item.key(), item.value()));
  }
  const size_t more = items.size() + 1 - lines.size();
  return "\n" + align_columns(lines) +
         (more > 0 ? fmt::format("and {} more; --json lists all\n", with_commas(more)) : "");
}

std::string label_lines(const Json& labels) {
  std::string text = fmt::format(
      "\nLabels: {} ({} abnormal, {} normal); {} in the ledger ({} abnormal, {} normal).\n",
      counted(labels["accounts"], "account"), cell(labels["abnormal"]), cell(labels["normal"]),
      cell(labels["matched"]), cell(labels["matched_abnormal"]), cell(labels["matched_normal"]));
  text +=
      section(labels["matched_categories"], {"Category", "Matched"},
              [](const std::string& name, const Json& n) { return std::vector{name, cell(n)}; });
  return text + section(labels["conflicts"], {"Called both abnormal and normal"},
                        [](const std::string&, const Json& one) { return std::vector{cell(one)}; });
}

std::string as_text(const Json& facts) {
  std::string text =
      fmt::format("{} among {}, from {} in {}.\n", counted(facts["transfers"], "transfer"),
                  counted(facts["accounts"], "account"), counted(facts["rows"], "row"),
                  counted(facts["files"], "file"));
  text += fmt::format("Chain: {}\n",
                      facts["chain"].is_null() ? "not stated" : printable(cell(facts["chain"])));
  if (!facts["first"].is_null()) {
    text += fmt::format("Time: {} to {}\n", cell(facts["first"]), cell(facts["last"]));
  }
  text += section(facts["formats"], {"Format", "Files", "Rows", "Columns read"},
                  [](const std::string&, const Json& format) {
                    return std::vector{cell(format["name"]), cell(format["files"]),
                                       cell(format["rows"]), cell(format["columns"])};
                  });
  text += section(facts["skipped"], {"Left out", "Rows"},
                  [](const std::string& why, const Json& n) { return std::vector{why, cell(n)}; });
  text += section(facts["assets"], {"Asset", "Symbol", "Transfers", "Total"},
                  [](const std::string&, const Json& asset) {
                    return std::vector{
                        cell(asset["id"]), cell(asset["symbol"]), cell(asset["transfers"]),
                        cell(asset["total"]) + (asset["base_units"] ? " base units" : "")};
                  });
  text += section(facts["subjects"], {"Exported for", "History", "Covers", "Lacks"},
                  [](const std::string&, const Json& subject) {
                    return std::vector<std::string>{
                        cell(subject["address"]), subject["partial"] ? "partial" : "no known gap",
                        cell(subject["covers"]), cell(subject["lacks"])};
                  });
  if (facts.contains("labels")) text += label_lines(facts["labels"]);
  if (!facts["notes"].empty()) text += "\n";
  for (const Json& note : facts["notes"]) text += fmt::format("Note: {}.\n", cell(note));
  return text;
}

class Inspect : public Command {
 public:
  CommandInfo info() const override {
    return {"inspect",
            "Say what was read, what was left out and why",
            {"inspect exports/", "inspect transfers.parquet --labels blocklist.txt --json",
             "inspect payments.csv --columns from=Payer,to=Payee --unit wei --date-format dmy"}};
  }

  Syntax syntax() override {
    return {input_.positionals(),
            Options{labels_option(label_paths_, "Labels to check against the ledger"),
                    json_option(json_)} +
                input_.settings.options()};
  }

  void run() override {
    const LoadedLedger loaded = read_ledger(input_.paths, input_.settings);
    Json facts = describe(loaded.ledger, loaded.report);
    if (!label_paths_.empty()) facts["labels"] = describe_labels(label_paths_, loaded.ledger);
    print(json_ ? facts.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"
                : as_text(facts));
  }

 private:
  Input input_;
  std::vector<std::string> label_paths_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> inspect_command() { return std::make_unique<Inspect>(); }

}  // namespace chainsift
