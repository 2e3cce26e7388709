#include "ingest/services/crawl.h"

#include <absl/strings/str_join.h>

#include <ctime>
#include <set>

#include "base/progress.h"
#include "base/text.h"
#include "ingest/services/account_history.h"
#include "ingest/services/counterparties.h"
#include "ingest/services/fetched_store.h"
#include "ledger/address.h"
#include "ledger/subjects.h"

namespace chainsift {
namespace {

using nlohmann::json;

// Ethereum finalises a block within three epochs of 6.4 minutes.
constexpr Time kSecondsToFinality = 20 * 60;

constexpr size_t kRowsToMention = 10'000;

// How an account's fetch ended, as the memo has it.
constexpr const char* kWhole = "whole";
constexpr const char* kGapped = "gapped";
constexpr const char* kCut = "cut";
constexpr const char* kHub = "hub";

// The blocks and digests of an account's rows that were stored before they were final.
using RecentRows = std::set<std::pair<Block, uint64_t>>;

void add_recent_rows(const Draft& draft, Time final_until, RecentRows& recent) {
  for (size_t row = 0; row < draft.size(); ++row) {
    if (draft.dropped(row)) continue;
    const Transfer t = draft.transfer(row);
    if (t.time == kNoTime || t.time <= final_until) continue;
    recent.emplace(t.block, transfer_digest(t, draft.key(t.from), draft.key(t.to)));
  }
}

RowTest among(const RecentRows& recent, const Ledger& ledger) {
  if (recent.empty()) return nullptr;
  return [&](const Segment& segment, size_t row) {
    const Block block = segment.block[row];
    return block >= recent.begin()->first && block <= recent.rbegin()->first &&
           recent.contains({block, transfer_digest(ledger, segment, row)});
  };
}

// The memo has "accounts": {address: [next block, rows before it]}, "hubs": {address: rows seen},
// "recent-rows": {address: RecentRows}, and while a crawl is under way "crawl": {"of": its digest,
// "done": {address: how it ended}}.
class Crawler {
 public:
  Crawler(const CrawlSettings& settings, bool take_recent, Explorer& explorer, FetchedStore& store)
      : settings_(settings),
        final_until_(static_cast<Time>(std::time(nullptr)) - kSecondsToFinality),
        take_recent_(take_recent),
        explorer_(explorer),
        store_(store),
        memo_(store.progress()) {}

  CrawlReport run(std::vector<std::string> level) && {
    store_.set_chain(explorer_.chain());
    if (store_.ledger().transfer_count() > 0 && store_.ledger().subjects().empty()) {
      fail(
          "this store is not of particular addresses. With one fetched into it, all its other "
          "accounts would count as fragments, and never be flagged. Fetch into a new store: "
          "`explain` and `trace` can read both at once");
    }
    begin(level);
    std::set<std::string> met(level.begin(), level.end());
    for (int hop = 0;; ++hop) {
      const std::vector<std::string> sources = fetch_level(level, hop);
      if (hop == settings_.hops || sources.empty()) break;
      level = real_counterparties(store_.ledger(), sources);
      std::erase_if(level, [&](const std::string& address) { return !met.insert(address).second; });
      const size_t kept = std::min<size_t>(level.size(), settings_.max_accounts);
      report_.passed_over += level.size() - kept;
      level.resize(kept);
    }
    memo_.erase("crawl");
    commit();
    return std::move(report_);
  }

 private:
  void begin(const std::vector<std::string>& addresses) {
    const std::string digest = fmt::format(
        "{:x}", address_key(fmt::format("{} {} {} {}", absl::StrJoin(addresses, " "),
                                        settings_.hub_rows, settings_.max_rows, take_recent_)));
    if (memo_.contains("crawl") && memo_["crawl"]["of"] == digest) {
      note(fmt::format("Going on with an earlier fetch, which finished {}.",
                       counted(memo_["crawl"]["done"].size(), "account")));
    } else {
      memo_["crawl"] = {{"of", digest}, {"done", json::object()}};
    }
  }

  // Returns the accounts to go on from.
  std::vector<std::string> fetch_level(const std::vector<std::string>& level, int hop) {
    Progress progress(hop == 0 ? "Fetching" : fmt::format("Fetching hop {}", hop), level.size());
    std::vector<std::string> sources;
    for (const std::string& address : level) {
      if (!memo_["crawl"]["done"].contains(address)) {
        const char* end = fetch(address, hop == 0);
        memo_["crawl"]["done"][address] = end;
        commit();
      }
      const std::string end = memo_["crawl"]["done"][address];
      if (end == kWhole || end == kGapped) sources.push_back(address);
      if (end == kHub) {
        report_.hubs.push_back(address);
      } else if (end != kWhole) {
        report_.unfinished.push_back(address);
      } else {
        (store_.ledger().find(address) ? report_.fetched : report_.empty).push_back(address);
      }
      progress.advance();
    }
    return sources;
  }

  const char* fetch(const std::string& address, bool given) {
    const auto [first, rows_before] =
        memo_.emplace("accounts", json::object()).first->value(address, std::pair<Block, size_t>());
    const size_t rows_seen =
        memo_.emplace("hubs", json::object()).first->value(address, rows_before);
    if (!given && std::max(rows_before, rows_seen) > settings_.hub_rows) return kHub;

    json& recent_rows = *memo_.emplace("recent-rows", json::object()).first;
    RecentRows in_doubt = recent_rows.value(address, RecentRows());
    // Their blocks are read again, final or not, and stored in one piece.
    const Block doubt_end = in_doubt.empty() ? 0 : in_doubt.rbegin()->first + 1;
    AccountHistory history(explorer_, address, first,
                           {final_until_, take_recent_ ? kNoBlock : doubt_end});
    RecentRows recent;
    size_t taken = 0;
    const auto store_ready_rows = [&, before = rows_before] {
      taken += history.rows_ready();
      std::vector<Draft> drafts;
      drafts.push_back(history.take(store_.scales(), store_.skipped()));
      add_recent_rows(drafts.back(), final_until_, recent);
      store_.add(std::move(drafts), among(in_doubt, store_.ledger()));
      in_doubt.clear();
      recent_rows.erase(address);
      if (!recent.empty()) recent_rows[address] = recent;
      record(address, history.finished() && history.gap().empty());
      memo_["accounts"][address] = {history.next_block(), before + history.rows_settled()};
    };
    // A counterparty may yet turn out to be a hub, of which nothing is kept.
    const auto can_store_part = [&] { return given && history.frontier() >= doubt_end; };
    while (!history.finished() &&
           (!can_store_part() || taken + history.rows_ready() < settings_.max_rows)) {
      if (can_store_part() && 2 * history.rows_ready() >= explorer_.page_rows()) {
        store_ready_rows();
        commit();
        if (taken >= kRowsToMention) {
          note(fmt::format("Stored {} rows of {} so far.",
                           with_commas(taken / kRowsToMention * kRowsToMention), address));
        }
      }
      history.advance();
      if (!given && rows_before + history.rows_received() > settings_.hub_rows) {
        memo_["hubs"][address] = rows_before + history.rows_received();
        return kHub;
      }
    }
    store_ready_rows();
    report_.recent_rows += history.recent_rows();
    if (!history.finished()) {
      note(fmt::format(
          "Stopped {} after {}, and did not go on to its counterparties. It may be a hub, such as "
          "an exchange. Fetch it again for the next rows, or raise --max-rows.",
          address, counted(taken, "row")));
      return kCut;
    }
    if (history.gap().empty()) return kWhole;
    note(fmt::format("The history of {} is not whole: {}.", address, history.gap()));
    return kGapped;
  }

  void record(const std::string& address, bool whole) {
    const Ledger& ledger = store_.ledger();
    const std::optional<AccountId> account = ledger.find(address);
    if (!account) return;
    std::vector<Subject> subjects = {
        {*account, {true, true, true}, whole ? Gap::kNone : Gap::kRowCap}};
    if (whole) find_missing_funds(ledger, subjects);
    if (subjects[0].gap == Gap::kOverspent) report_.overspent.push_back(address);
    const Subject* before = ledger.subject(*account);
    if (before == nullptr || before->covered != subjects[0].covered ||
        before->gap != subjects[0].gap) {
      store_.record(std::move(subjects));
    }
  }

  // A fetch that finds nothing leaves no store.
  void commit() {
    if (store_.ledger().transfer_count() + store_.taken_back() > 0) store_.commit();
  }

  const CrawlSettings& settings_;
  const Time final_until_;
  const bool take_recent_;
  Explorer& explorer_;
  FetchedStore& store_;
  json& memo_;
  CrawlReport report_;
};

}  // namespace

Options CrawlSettings::options() {
  return {{"hops", &hops, "Also fetch counterparties, up to this far from the addresses", 0, 2},
          {"max-accounts", &max_accounts, "The most counterparties at each hop, largest first", 1,
           100'000},
          {"hub-rows", &hub_rows, "A counterparty with more rows is a hub, and is not fetched", 1,
           10'000'000},
          {"max-rows", &max_rows, "Stop a given address after about this many rows in one run", 1,
           1'000'000'000}};
}

std::vector<std::string> checked_addresses(const std::vector<std::string>& typed) {
  std::vector<std::string> addresses;
  std::set<std::string> met;
  for (size_t i = 0; i < typed.size(); ++i) {
    // Explorers answer a malformed one with an empty history. It is not shown, since it may be a
    // key.
    if (!is_evm_address(typed[i])) {
      fail<UsageError>("address {} of those given is not 0x and 40 hex digits: it has {}", i + 1,
                       counted(typed[i].size(), "character"));
    }
    const std::string address = canonical_address(typed[i]);
    if (met.insert(address).second) addresses.push_back(address);
  }
  return addresses;
}

CrawlReport crawl(const std::vector<std::string>& addresses, const CrawlSettings& settings,
                  bool take_recent, Explorer& explorer, FetchedStore& store) {
  return Crawler(settings, take_recent, explorer, store).run(addresses);
}

}  // namespace chainsift
