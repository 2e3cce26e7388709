#include <nlohmann/json.hpp>

#include "base/progress.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/common.h"
#include "ingest/services/block_fetch.h"
#include "ingest/services/crawl.h"
#include "ingest/services/fetched_store.h"

namespace chainsift {
namespace {

using Summary = nlohmann::ordered_json;

// Options of the other way to fetch must not pass in silence.
template <class Settings>
void refuse_changed(Settings& settings, std::string_view reason) {
  const Flags usual = values_of(Settings().options());
  Patience shared;
  for (const auto& flag : values_of(settings.options())) {
    if (std::ranges::count(usual, flag) == 0 &&
        std::ranges::count(shared.options(), flag.first, &Option::name) == 0) {
      fail<UsageError>("--{} goes with {}", flag.first, reason);
    }
  }
}

std::string first_and_others(const std::vector<std::string>& addresses) {
  return addresses.front() +
         (addresses.size() > 1 ? " and " + counted(addresses.size() - 1, "other") : "");
}

void note_crawl(const CrawlReport& report) {
  if (!report.empty.empty()) {
    note(fmt::format("Found no transfers to store for {}.", first_and_others(report.empty)));
  }
  if (!report.overspent.empty()) {
    note(fmt::format(
        "Marked as partial, for spending far more than the explorer shows coming in: {}. "
        "It lists no block rewards, staking withdrawals or deposits by some bridges.",
        first_and_others(report.overspent)));
  }
  if (!report.hubs.empty()) {
    note(fmt::format("Did not fetch or go through {} with more rows than --hub-rows.",
                     counted(report.hubs.size(), "hub")));
  }
  if (report.passed_over > 0) {
    note(fmt::format("Passed over {} beyond --max-accounts.",
                     counted(report.passed_over, "smaller account")));
  }
  if (report.recent_rows > 0) {
    note(
        "Left out the transfers of the last 20 minutes, which may yet be undone; --recent takes "
        "them.");
  }
  note(fmt::format(
      "Fetched {} to the end{}.", counted(report.fetched.size(), "account"),
      report.unfinished.empty() ? "" : fmt::format(", and {} in part", report.unfinished.size())));
}

class Fetch : public Command {
 public:
  CommandInfo info() const override {
    return {
        "fetch",
        "Store addresses' histories from an explorer, or blocks from a node",
        {"fetch 0xADDRESS -o my.store", "fetch 0xADDRESS --hops 1 --chain polygon -o polygon.store",
         "fetch --rpc http://localhost:8545 --blocks 20000000:20000100 -o my.store"}};
  }

  Syntax syntax() override {
    return {
        .positionals = {{"ADDRESS", &addresses_, "EVM addresses; none with --blocks"}},
        .options =
            Options{output_option(store_, "The store's folder"),
                    json_option(json_),
                    {"recent", &recent_,
                     "Also take what is not yet final; a later fetch takes back what was undone"}} +
            crawl_.options() + explorer_.options() +
            Options{{"blocks", &blocks_,
                     "The node's blocks to fetch: FIRST:LAST, or FIRST: for all from there"}} +
            node_.options(),
        .required = {"output"},
        .needs_positionals = false};
  }

  void run() override {
    if (store_ == "-") fail<UsageError>("a store is a folder: give its name with -o");
    if (addresses_.empty() == blocks_.empty()) {
      fail<UsageError>("give either addresses, or --blocks with a node's URL");
    }
    try {
      const Summary summary = blocks_.empty() ? from_explorer() : from_node();
      if (json_) print(summary.dump(2) + "\n");
    } catch (const Unavailable& error) {
      fail("{}. Run the same command later: it goes on from what is stored", error.what());
    }
  }

 private:
  Summary from_explorer() {
    refuse_changed(node_, "--blocks, not with addresses");
    const std::vector<std::string> addresses = checked_addresses(addresses_);
    FetchedStore store(store_);
    Explorer explorer(explorer_, node_.patience, store.ledger().chain());
    const CrawlReport report = crawl(addresses, crawl_, recent_, explorer, store);
    note_crawl(report);
    if (store.ledger().transfer_count() + store.taken_back() == 0) {
      if (report.recent_rows > 0) fail("there is nothing final to store. Give --recent");
      fail("there is nothing to store. Check the address, and that it is of {} (--chain)",
           explorer.chain());
    }
    Summary summary = summed_up(store);
    if (store.ledger().find(addresses.front())) {
      note(fmt::format("Next: chainsift explain {} {}", addresses.front(), store_));
    }
    summary.update({{"requests", explorer.requests()},
                    {"fetched", report.fetched},
                    {"unfinished", report.unfinished},
                    {"empty", report.empty},
                    {"hubs", report.hubs},
                    {"passed_over", report.passed_over}});
    return summary;
  }

  Summary from_node() {
    refuse_changed(crawl_, "addresses, not with --blocks");
    refuse_changed(explorer_, "addresses, not with --blocks");
    const BlockSpans::Span span = parse_block_span(blocks_);
    ChainNode node(node_);
    FetchedStore store(store_);
    const BlockFetchReport report = fetch_blocks(span, recent_, node, store);
    note(fmt::format("Fetched {} that the store lacked, from {} to {}.",
                     counted(report.blocks, "block"), report.span.first, report.span.second));
    Summary summary = summed_up(store);
    summary.update({{"blocks", report.blocks},
                    {"first_block", report.span.first},
                    {"last_block", report.span.second}});
    return summary;
  }

  Summary summed_up(FetchedStore& store) const {
    const Ledger& ledger = store.ledger();
    note_report({.skipped = store.skipped()});
    if (store.taken_back() > 0) {
      note(fmt::format("Took back {} that --recent had stored and the chain has since undone.",
                       counted(store.taken_back(), "transfer")));
    }
    note(fmt::format("Added {} to {}, which holds {} among {}.", counted(store.added(), "transfer"),
                     store_, with_commas(ledger.transfer_count()),
                     counted(ledger.account_count(), "account")));
    return {{"added", store.added()},
            {"taken_back", store.taken_back()},
            {"skipped", store.skipped()},
            {"transfers", ledger.transfer_count()},
            {"accounts", ledger.account_count()}};
  }

  std::vector<std::string> addresses_;
  std::string store_;
  std::string blocks_;
  bool recent_ = false;
  bool json_ = false;
  CrawlSettings crawl_;
  ExplorerSettings explorer_;
  NodeSettings node_;
};

}  // namespace

std::unique_ptr<Command> fetch_command() { return std::make_unique<Fetch>(); }

}  // namespace chainsift
