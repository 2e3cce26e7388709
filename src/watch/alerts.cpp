#include "watch/alerts.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "detect/reasons.h"
#include "features/workspace.h"
#include "investigate/profile.h"
#include "ledger/address.h"

namespace chainsift {
namespace {

constexpr size_t kReasons = 3;
constexpr Time kDay = 24 * 60 * 60;

Json alert_on(const Ledger& ledger, std::string_view type, AccountId account, Block block,
              Time time) {
  return {{"type", type},
          {"chain", ledger.chain()},
          {"address", ledger.address(account)},
          {"block", block},
          {"time", time_json(time)}};
}

// A transfer with a listed account at one end.
struct Contact {
  Transfer transfer;
  const Label* label;
  bool sent;  // To the listed account.

  AccountId account() const { return sent ? transfer.from : transfer.to; }
  AccountId listed() const { return sent ? transfer.to : transfer.from; }
};

// All that has passed between the two in this asset has a say, as it has in an explanation.
Bearing bearing_in(const Workspace& workspace, const Contact& contact, const Known& known) {
  const Graph& graph = workspace.graph();
  Dealing dealing{.account = contact.listed(), .empty_receipts = false};
  if (known.nature >= Nature::kIllicit) return bearing_of(dealing, known, false);
  const auto transfers = [&](AccountId end) { return graph.degree(end).total(); };
  const AccountId quieter = std::ranges::min({contact.account(), contact.listed()}, {}, transfers);
  const AccountId busier = quieter == contact.account() ? contact.listed() : contact.account();
  const auto add = [&](bool sent_by_quieter, double amount) {
    dealing.turnover.add(sent_by_quieter == (quieter == contact.account()), amount);
  };
  if (contact.transfer.asset == workspace.view().asset) {
    for (const Event& event : graph.history(quieter)) {
      if (event.other == busier) add(event.sent, event.amount);
    }
  } else {
    for (const auto [number, row] : graph.rows(quieter)) {
      const Segment& segment = workspace.ledger().segments()[number];
      if (segment.asset[row] == contact.transfer.asset &&
          (segment.from[row] == busier || segment.to[row] == busier)) {
        add(segment.to[row] == busier, segment.amount[row]);
      }
    }
  }
  return bearing_of(dealing, known, false);
}

std::string_view caveat(Bearing bearing, bool sent) {
  if (bearing == Bearing::kLoss) return " It is probably a victim.";
  if (bearing == Bearing::kNeutral) return " It may be a victim.";
  return sent ? "" : " Nobody can refuse a transfer.";
}

Json dealing_alert(const Workspace& workspace, const Contact& contact) {
  const Ledger& ledger = workspace.ledger();
  const Transfer& transfer = contact.transfer;
  const Known known = classify(*contact.label);
  const Bearing bearing = bearing_in(workspace, contact, known);
  const std::string unit = unit_of(ledger, transfer.asset);
  const std::string reason =
      fmt::format("it {} {} {} {} {}, which is {}", contact.sent ? "sent" : "received",
                  format_amount(transfer.amount->to_double()), unit, contact.sent ? "to" : "from",
                  ledger.address(contact.listed()), known.words());
  Json alert = alert_on(ledger, "listed-dealing", contact.account(), transfer.block, transfer.time);
  alert.update(
      {{"bearing", bearing_name(bearing)},
       {"sent", contact.sent},
       {"counterparty",
        {{"address", ledger.address(contact.listed())}, {"label", JsonView::label(known)}}},
       {"amount", transfer.amount->to_string()},
       {"asset", {{"id", ledger.assets()[transfer.asset].id}, {"unit", unit}}},
       {"transaction", fmt::format("0x{:02x}", fmt::join(transfer.hash, ""))},
       {"reasons", Json::array({reason})},
       {"summary", fmt::format("{}{}.{}", ledger.address(contact.account()), reason.substr(2),
                               caveat(bearing, contact.sent))}});
  return alert;
}

}  // namespace

void raise_flags(const Model& model, Workspace& workspace, std::span<const Verdict> verdicts,
                 const Position& position, AlertLog& log) {
  const Ledger& ledger = workspace.ledger();
  std::vector<std::pair<uint64_t, const Verdict*>> fresh;
  std::vector<AccountId> accounts;
  for (const Verdict& verdict : verdicts) {
    if (!verdict.flagged || verdict.status != Status::kScored) continue;
    const uint64_t matter =
        matter_of(fmt::format("flagged {} {}", ledger.chain(), ledger.address(verdict.account)));
    if (log.stands(matter)) continue;
    fresh.emplace_back(matter, &verdict);
    accounts.push_back(verdict.account);
  }
  if (fresh.empty()) return;
  const auto reasons = find_reasons(model.pipeline, workspace, accounts, kReasons);
  for (size_t i = 0; i < fresh.size(); ++i) {
    const auto [matter, verdict] = fresh[i];
    std::vector<std::string> words;
    for (const Reason& reason : reasons[i]) words.push_back(reason.words);
    Json alert =
        alert_on(ledger, "flagged", accounts[i], position.recent.back().number, position.time);
    JsonView::add_verdict(*verdict, alert);
    alert["reasons"] = words;
    alert["summary"] =
        fmt::format("The model flags {} with a score of {:.2f}{}{}.", ledger.address(accounts[i]),
                    verdict->score, words.empty() ? "" : ": ", fmt::join(words, "; "));
    log.raise(matter, alert);
  }
}

void raise_dealings(const Workspace& workspace, std::span<const LedgerRow> rows,
                    std::span<const LabelledAccount> labelled, AlertLog& log) {
  const Ledger& ledger = workspace.ledger();
  const auto listing = [&](AccountId account) {
    const Label* label = find_label(labelled, account);
    return label != nullptr && label->abnormal ? label : nullptr;
  };
  std::vector<Contact> contacts;
  for (const auto [number, row] : rows) {
    const Segment& segment = ledger.segments()[number];
    if (!(segment.amount[row] > 0)) continue;
    const Label* sender = listing(segment.from[row]);
    const Label* recipient = listing(segment.to[row]);
    if ((sender == nullptr) == (recipient == nullptr)) continue;
    const Contact contact{segment.transfer(row), sender != nullptr ? sender : recipient,
                          sender == nullptr};
    if (!is_placeholder(ledger.address(contact.account())) &&
        !workspace.graph().poisoning({number, row})) {
      contacts.push_back(contact);
    }
  }
  std::ranges::stable_sort(contacts, {}, [](const Contact& one) { return one.transfer.block; });
  for (const Contact& contact : contacts) {
    const Transfer& transfer = contact.transfer;
    // With the asset and the size in it, neither a worthless token nor a trial payment can stand in
    // for the money that follows.
    const auto magnitude = static_cast<int>(std::floor(std::log10(transfer.amount->to_double())));
    const uint64_t matter =
        matter_of(fmt::format("listed-dealing {} {} {} {} {} {}", ledger.chain(),
                              ledger.address(transfer.from), ledger.address(transfer.to),
                              ledger.assets()[transfer.asset].id, transfer.time / kDay, magnitude));
    if (!log.stands(matter)) log.raise(matter, dealing_alert(workspace, contact));
  }
}

}  // namespace chainsift
