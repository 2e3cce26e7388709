#pragma once

#include <string>
#include <vector>

#include "ingest/services/explorer.h"

namespace chainsift {

class FetchedStore;

struct CrawlSettings {
  int hops = 0;
  int max_accounts = 100;
  uint64_t hub_rows = 5000;
  uint64_t max_rows = 100'000;

  Options options();
};

struct CrawlReport {
  std::vector<std::string> fetched;     // To their ends.
  std::vector<std::string> unfinished;  // Stored in part, and marked so.
  std::vector<std::string> hubs;        // Not stored.
  std::vector<std::string> empty;
  std::vector<std::string> overspent;  // Fetched, but partial by their funds.
  size_t passed_over = 0;              // Counterparties beyond `max_accounts`.
  size_t recent_rows = 0;              // Left out.
};

// In their one spelling, without repeats. Throws UsageError for any that is no EVM address.
std::vector<std::string> checked_addresses(const std::vector<std::string>& typed);

// Stores the accounts' histories, and those of their counterparties up to `hops` away. The same
// call goes on where one that failed or was killed left off. Rows that are too recent to be final
// are taken only with `take_recent`, and are checked when their account is next fetched. Throws
// Error for a store that holds transfers and no subjects.
CrawlReport crawl(const std::vector<std::string>& addresses, const CrawlSettings& settings,
                  bool take_recent, Explorer& explorer, FetchedStore& store);

}  // namespace chainsift
