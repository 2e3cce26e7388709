#include "detect/score_file.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/progress.h"
#include "detect/dealings.h"
#include "detect/reasons.h"
#include "ledger/ledger.h"

namespace chainsift {
namespace {

struct Row {
  std::string_view address;
  Verdict verdict;
  const Label* label = nullptr;
  const Dealings* dealings = nullptr;
  std::string_view reasons;
  PoisoningCounts poisonings{};
};

template <class Value, class Get>
TableColumn column(const char* name, std::span<const Row> rows, Get get) {
  std::vector<Value> values(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) values[i] = get(rows[i]);
  return {name, std::move(values)};
}

Table verdict_columns(std::span<const Row> rows) {
  using Text = std::string_view;
  return {column<Text>("address", rows, [](const Row& r) { return r.address; }),
          column<float>("score", rows, [](const Row& r) { return r.verdict.score; }),
          column<bool>("flagged", rows, [](const Row& r) { return r.verdict.flagged; }),
          column<Text>("status", rows, [](const Row& r) { return status_name(r.verdict.status); }),
          column<Text>("reasons", rows, [](const Row& r) { return r.reasons; }),
          column<int64_t>("poisonings_received", rows,
                          [](const Row& r) { return r.poisonings.as_target; }),
          column<int64_t>("poisonings_sent", rows,
                          [](const Row& r) { return r.poisonings.as_poisoner; })};
}

void add_screening_columns(std::span<const Row> rows, const Workspace& workspace, Table& table) {
  using Text = std::string_view;
  for (const auto& [name, field] :
       {std::pair{"label_category", &Label::category}, {"label_source", &Label::source}}) {
    table.push_back(column<Text>(name, rows, [field](const Row& r) {
      return r.label != nullptr ? Text(r.label->*field) : "";
    }));
  }
  table.push_back(column<int64_t>("listed_counterparties", rows, [](const Row& r) {
    return r.dealings != nullptr ? r.dealings->counterparties : 0;
  }));
  for (const size_t sent : {0, 1}) {
    table.push_back(column<int64_t>(
        sent != 0 ? "transfers_to_listed" : "transfers_from_listed", rows,
        [&](const Row& r) { return r.dealings != nullptr ? r.dealings->transfers[sent] : 0; }));
  }
  for (const size_t sent : {0, 1}) {
    table.push_back(column<double>(sent != 0 ? "amount_to_listed" : "amount_from_listed", rows,
                                   [&](const Row& r) -> double {
                                     if (!workspace.view().asset) return NAN;
                                     return r.dealings != nullptr ? r.dealings->amounts[sent] : 0;
                                   }));
  }
  table.push_back(column<Text>("main_listed_counterparty", rows, [&](const Row& r) {
    return r.dealings != nullptr ? workspace.ledger().address(r.dealings->main_counterparty) : "";
  }));
}

std::vector<Row> absent_rows(std::span<const std::string> absent, const Labels* labels) {
  std::unordered_map<std::string_view, const Label*> by_address;
  if (labels != nullptr && !absent.empty()) {
    for (const Label& label : *labels) by_address[label.address] = &label;
  }
  std::vector<Row> rows;
  for (const std::string& address : absent) {
    const Label* label = by_address[address];
    rows.push_back({address,
                    label != nullptr ? verdict_of_label(0, *label)
                                     : Verdict{0, NAN, false, Status::kTooLittleHistory},
                    label});
  }
  std::ranges::stable_sort(rows, {}, [](const Row& row) { return row.verdict.status; });
  return rows;
}

}  // namespace

ReasonTexts reasons_for_flags(const Model& model, Workspace& workspace,
                              std::span<const Verdict> verdicts, size_t count) {
  std::vector<AccountId> accounts;
  for (const Verdict& verdict : verdicts) {
    if (accounts.size() == count) break;
    if (verdict.flagged && verdict.status == Status::kScored) accounts.push_back(verdict.account);
  }
  const auto found = find_reasons(model.pipeline, workspace, accounts, 3);
  ReasonTexts texts;
  for (size_t i = 0; i < accounts.size(); ++i) {
    std::string& text = texts[accounts[i]];
    for (const Reason& reason : found[i]) text += (text.empty() ? "" : "; ") + reason.words;
  }
  return texts;
}

size_t write_scores(TableWriter& writer, const Workspace& workspace,
                    std::span<const Verdict> verdicts, const ReasonTexts& reasons,
                    const Labels* labels, std::span<const std::string> absent) {
  const Ledger& ledger = workspace.ledger();
  const auto labelled =
      labels != nullptr ? match_labels(*labels, ledger) : std::vector<LabelledAccount>();
  const auto dealings = dealings_with_listed(workspace.graph(), labelled);
  std::vector<bool> screened(ledger.account_count());  // Spares most accounts both searches.
  for (const LabelledAccount& one : labelled) screened[one.account] = true;
  for (const auto& [account, own] : dealings) screened[account] = true;
  const auto write = [&](std::span<const Row> rows) {
    Table table = verdict_columns(rows);
    if (labels != nullptr) add_screening_columns(rows, workspace, table);
    writer.write(table);
  };

  const std::vector<Row> others = absent_rows(absent, labels);
  const size_t listed =
      std::ranges::count(others, true, [](const Row& r) { return r.verdict.flagged; });
  write(std::span(others).first(listed));
  constexpr size_t kBlock = 1 << 17;
  Progress progress("Writing scores", verdicts.size());
  for (size_t first = 0; first < verdicts.size(); first += kBlock) {
    std::vector<Row> rows(std::min(kBlock, verdicts.size() - first));
    parallel_for(rows.size(), 4096, [&](size_t begin, size_t end) {
      // In a loop of their own, the waits for addresses overlap.
      for (size_t i = begin; i < end; ++i)
        rows[i].address = ledger.address(verdicts[first + i].account);
      for (size_t i = begin; i < end; ++i) {
        const Verdict& verdict = verdicts[first + i];
        const bool known = screened[verdict.account];
        const auto found = known ? dealings.find(verdict.account) : dealings.end();
        rows[i] = {rows[i].address,
                   verdict,
                   known ? find_label(labelled, verdict.account) : nullptr,
                   found != dealings.end() ? &found->second : nullptr,
                   verdict.flagged && reasons.contains(verdict.account)
                       ? std::string_view(reasons.at(verdict.account))
                       : shield_words(verdict.shield),
                   workspace.graph().poisoning_counts(verdict.account)};
      }
    });
    write(rows);
    progress.advance(rows.size());
  }
  write(std::span(others).subspan(listed));
  return listed;
}

}  // namespace chainsift
