// An explanation for people to read. The text and the page have the same parts.

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "base/text.h"
#include "investigate/reports.h"
#include "output/page.h"
#include "output/text_table.h"

namespace chainsift {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr size_t kMostAssets = 12;

// What a Page offers, for a terminal.
struct PlainPage {
  std::string text;

  void heading(std::string_view words) { text += fmt::format("\n{}\n", printable(words)); }
  void paragraph(std::string_view words) { text += fmt::format("  {}\n", printable(words)); }
  void table(const Rows& rows) { text += "\n" + align_columns(rows); }
  void chart(const LineChart& /*chart*/) {}
};

std::string score_words(const Assessment& assessment) {
  const Verdict& verdict = assessment.verdict;
  if (verdict.status == Status::kCleared) return "Cleared: the model learned it as normal.";
  if (!assessment.has_model) return "No score: there is no model.";
  if (std::isnan(verdict.score)) return "No score: the input holds too little of its history.";
  if (verdict.status == Status::kPartialHistory) {
    return fmt::format("Score {:.3f}, never flagged: its history is partial.", verdict.score);
  }
  return fmt::format("Score {:.3f}, {}. A score is a lead to review, not proof.", verdict.score,
                     verdict.flagged ? "flagged" : "not flagged");
}

std::string verdict_words(const Assessment& assessment, const Known* known) {
  if (known == nullptr) return score_words(assessment);
  std::string words = known->words() + ".";
  words[0] = absl::ascii_toupper(words[0]);
  return known->decided ? words : words + " " + score_words(assessment);
}

template <class Out>
class CaseWriter {
 public:
  CaseWriter(const Scene& scene, const KnownAccounts& known, const Explanation& all, Out& out)
      : scene_(scene), known_(known), all_(all), out_(out) {}

  void write() {
    out_.paragraph(verdict_words(all_.assessment, known_.find(all_.account)));
    for (const Finding& finding : all_.findings) out_.paragraph(finding.words);
    write_reasons();
    write_history();
    write_counterparties();
    write_dealings();
    for (const Exposure& exposure : all_.exposure) write_exposure(exposure);
    write_poisoning();
  }

 private:
  std::string address(AccountId account) const {
    return std::string(scene_.ledger().address(account));
  }
  std::string category(AccountId account) const {
    const Known* known = known_.find(account);
    return std::string(known != nullptr ? known->category() : "");
  }
  std::string amount(double value) const { return all_.asset ? format_amount(value) : ""; }
  std::string asset_name(AssetId asset) const {
    const std::string unit = scene_.unit(asset);
    const std::string& id = scene_.ledger().assets()[asset].id;
    return asset == kNativeAsset || unit.ends_with(id) ? unit : fmt::format("{} ({})", unit, id);
  }

  // Adds a row that ends in the columns of a turnover, and their names to a header that lacks them.
  void add_row(Rows& rows, std::vector<std::string> cells, const Turnover& turnover) const {
    if (rows.size() == 1) rows[0].insert(rows[0].end(), {"In", "Received", "Out", "Sent"});
    cells.insert(cells.end(), {with_commas(turnover.receipts), amount(turnover.received),
                               with_commas(turnover.spends), amount(turnover.sent)});
    rows.push_back(std::move(cells));
  }

  void write_reasons() {
    if (all_.assessment.reasons.empty()) return;
    out_.heading(all_.assessment.verdict.flagged ? "Why it is flagged"
                                                 : "What raises its score, though not to a flag");
    Rows rows = {{"Reason", "Log-odds"}};
    for (const Reason& reason : all_.assessment.reasons) {
      rows.push_back({reason.words, fmt::format("{:.2f}", reason.log_odds)});
    }
    out_.table(rows);
  }

  void write_history() {
    out_.heading("History");
    out_.paragraph(fmt::format(
        "{} with {}{}.", counted(all_.turnover.transfers(), "transfer"),
        counted(all_.counterparty_count, "other account"),
        all_.first == kNoTime
            ? ""
            : fmt::format(", from {} to {}", format_time(all_.first), format_time(all_.last))));
    Rows rows = {{"Asset"}};
    for (const AssetUse& use :
         std::span(all_.assets).first(std::min(all_.assets.size(), kMostAssets))) {
      add_row(rows, {asset_name(use.asset)}, use.turnover);
    }
    if (all_.asset_count > kMostAssets)
      rows.push_back({fmt::format("and {} more", with_commas(all_.asset_count - kMostAssets))});
    if (rows.size() > 1) out_.table(rows);
    if (!all_.asset || all_.timeline.empty()) return;
    Series balance;
    for (const Period& period : all_.timeline) {
      const double day = (period.time - all_.first) / 86400.0;
      balance.x.insert(balance.x.end(), {day, day});
      balance.y.insert(balance.y.end(), {balance.y.empty() ? 0 : balance.y.back(), period.balance});
    }
    out_.chart(LineChart{"Received less sent",
                         {"Days since its first transfer"},
                         {scene_.unit(all_.asset)},
                         {std::move(balance)}});
  }

  void write_counterparties() {
    if (all_.counterparties.empty()) return;
    out_.heading("Main counterparties");
    if (all_.asset) out_.paragraph(fmt::format("Amounts are in {}.", asset_name(*all_.asset)));
    Rows rows = {{"Address", "Label"}};
    for (const Counterparty& party : all_.counterparties) {
      add_row(rows, {address(party.account), category(party.account)}, party.turnover);
    }
    out_.table(rows);
  }

  void write_dealings() {
    if (all_.dealings.empty()) return;
    out_.heading("Direct dealings with listed accounts");
    if (all_.dealing_count > all_.dealings.size()) {
      out_.paragraph(fmt::format("The weightiest of {}.", with_commas(all_.dealing_count)));
    }
    Rows rows = {{"Address", "Label", "Source", "Counts as", "Asset"}};
    for (const Dealing& one : all_.dealings) {
      add_row(rows,
              {address(one.account), category(one.account), known_.find(one.account)->label->source,
               std::string(bearing_name(one.bearing)), asset_name(one.asset)},
              one.turnover);
    }
    out_.table(rows);
  }

  void write_exposure(const Exposure& exposure) {
    if (exposure.total == 0) return;
    const bool sent = exposure.direction == Direction::kForward;
    out_.heading(fmt::format("Where the {} {} that it {}", amount(exposure.total),
                             scene_.unit(all_.asset), sent ? "sent went" : "received came from"));
    Rows rows = {{"Category", "Counts as", "Share", "Direct", "Indirect", "Accounts"}};
    for (const CategoryExposure& one : exposure.categories) {
      rows.push_back({one.category, std::string(bearing_name(one.bearing)),
                      format_share(one.amount(), exposure.total), amount(one.direct),
                      amount(one.indirect), with_commas(one.accounts)});
    }
    for (size_t i = 0; i < kEndings; ++i) {
      const auto ending = static_cast<Ending>(i);
      if (ending == Ending::kLabelled || exposure.by_ending[i] == 0) continue;
      rows.push_back({fmt::format("({})", ending_words(ending, exposure.direction)), "",
                      format_share(exposure.by_ending[i], exposure.total)});
    }
    out_.table(rows);
    write_routes(exposure);
  }

  void write_routes(const Exposure& exposure) {
    Rows rows = {{"Category", "Source", "Amount", "Largest path", "Time"}};
    for (const CategoryExposure& one : exposure.categories) {
      for (const Route& route : one.routes) {
        rows.push_back({one.category, known_.find(route.account)->label->source,
                        amount(route.amount), address(route.path[0].sender(exposure.direction))});
        for (const Step& step : route.path) {
          rows.push_back({"", "", "", "-> " + address(step.receiver(exposure.direction)),
                          step.time == kNoTime ? "" : format_time(step.time)});
        }
        if (one.bearing == Bearing::kNeutral) break;
      }
    }
    if (rows.size() > 1) out_.table(rows);
  }

  void write_poisoning() {
    if (all_.look_alikes.empty()) return;
    out_.heading("Address poisoning, which is left out of all the above");
    Rows rows = {{"Look-alike", "Imitates", "Target", "Bait", "Transfers", "Then paid"}};
    for (const auto& [first, baits, paid] : all_.look_alikes) {
      rows.push_back({address(first.poisoner), address(first.imitated),
                      first.target == all_.account ? "this account" : address(first.target),
                      std::string(bait_name(first.bait)), with_commas(baits), amount(paid)});
    }
    out_.table(rows);
  }

  const Scene& scene_;
  const KnownAccounts& known_;
  const Explanation& all_;
  Out& out_;
};

}  // namespace

std::string explanation_text(const Scene& scene, const KnownAccounts& known,
                             const Explanation& explanation) {
  PlainPage page{printable(scene.ledger().address(explanation.account)) + "\n"};
  CaseWriter(scene, known, explanation, page).write();
  return page.text;
}

std::string case_file(const Scene& scene, const KnownAccounts& known,
                      const Explanation& explanation, const Flags& record) {
  Page page(fmt::format("Case file: {}", scene.ledger().address(explanation.account)));
  CaseWriter(scene, known, explanation, page).write();
  page.heading("How this was made");
  Rows rows = {{"Item", "Value"}};
  for (const auto& [name, value] : record) {
    if (!value.empty()) rows.push_back({name, value});
  }
  page.table(rows);
  return page.html();
}

}  // namespace chainsift
