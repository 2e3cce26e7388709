#include "ingest/services/explorer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <cstdlib>

#include "base/progress.h"
#include "base/text.h"
#include "ingest/cells.h"
#include "ingest/chains.h"
#include "ingest/services/wording.h"
#include "ledger/address.h"

namespace chainsift {
namespace {

constexpr std::array<const char*, 3> kActions = {"txlist", "txlistinternal", "tokentx"};
// Requests do not arrive as evenly as they leave.
constexpr double kRateMargin = 1.1;

constexpr const char* kName = "the explorer";
constexpr const char* kEtherscanKey = "ETHERSCAN_API_KEY";
constexpr const char* kOtherKey = "CHAINSIFT_EXPLORER_KEY";

std::string key_in(const char* variable) {
  const char* key = std::getenv(variable);
  return std::string(absl::StripAsciiWhitespace(key == nullptr ? "" : key));
}

// Whoever runs another explorer must not get the key of Etherscan.
const char* key_variable(const std::string& url) {
  if (url.starts_with("https://api.etherscan.io/")) return kEtherscanKey;
  const bool is_local = Endpoint(kName, url).is_loopback();
  return is_local && key_in(kOtherKey).empty() ? kEtherscanKey : kOtherKey;
}

Endpoint endpoint_of(const ExplorerSettings& settings) {
  const std::string key = explorer_key(settings.url);
  if (settings.url == ExplorerSettings().url && key.empty()) {
    fail<UsageError>(
        "Etherscan needs a key: make a free one at etherscan.io and put it in ETHERSCAN_API_KEY, "
        "or give a Blockscout instance with --api-url");
  }
  Endpoint endpoint(kName, settings.url);
  endpoint.add_secret(key);
  return endpoint;
}

std::string chosen_chain(const ExplorerSettings& settings, const Endpoint& endpoint,
                         const std::string& held) {
  std::string chain = settings.chain.empty() ? "" : chain_name(settings.chain);
  for (const std::string_view name : {"chainid", "chain_id"}) {
    const std::string id = endpoint.parameter(name);
    if (id.empty()) continue;
    if (!parse_count(id) || (!chain.empty() && chain != chain_name(id))) {
      fail<UsageError>("the {} in --api-url must be a number, and agree with --chain", name);
    }
    chain = chain_name(id);
  }
  if (!chain.empty() || !held.empty()) return chain.empty() ? held : chain;
  if (settings.url != ExplorerSettings().url) {
    note("The explorer is taken to be of Ethereum; name another chain with --chain.");
  }
  return "ethereum";
}

std::string id_of(const std::string& chain) {
  const Chain* known = find_chain(chain);
  const std::string_view id = known != nullptr ? known->id : absl::StripPrefix(chain, "chain ");
  if (id.empty() || !std::ranges::all_of(id, absl::ascii_isdigit)) {
    fail<UsageError>("fetch reads EVM chains, by name or number, and {} is none that it knows",
                     printable(without_urls(chain)));
  }
  return std::string(id);
}

// The reason is in `result` or in `message`, and Blockscout's gateway puts it in `error`.
std::string_view reason_in(const Node& reply) {
  for (const std::string_view key : {"result", "error", "message"}) {
    if (!reply.text_of(key).empty()) return reply.text_of(key);
  }
  return "no reason given";
}

bool holds_data(const Node& reply) {
  const Node* result = reply.find("result");
  if (result == nullptr || result->type == Node::kNull) return false;
  if (reply.text_of("status") != "0") return true;
  // An empty list has the status of an error, and must not hide one.
  return result->type == Node::kList && result->span == 1 &&
         mentions(reply.text_of("message"), {"found"});
}

ExplorerRow row_of(const std::shared_ptr<const Node>& reply, const Node& fields) {
  const auto block = parse_count(fields.text_of("blockNumber"));
  const auto names_account = [&](std::string_view key) {
    const std::string_view text = fields.text_of(key);
    return text.empty() || text == "GENESIS" || is_evm_address(text);
  };
  if (!block || !names_account("from") || !names_account("to") ||
      !names_account("contractAddress")) {
    fail("the explorer sent a row with no valid block or address");
  }
  return {*block, parse_count(fields.text_of("timeStamp")).value_or(0), {reply, &fields}};
}

}  // namespace

std::string explorer_key(const std::string& url) { return key_in(key_variable(url)); }

Options ExplorerSettings::options() {
  return {{"api-url", &url,
           "The API of Etherscan, whose key is ETHERSCAN_API_KEY, or of Blockscout, whose key if "
           "any is CHAINSIFT_EXPLORER_KEY"},
          {"chain", &chain, "The chain, by name or number; otherwise the store's, or Ethereum"},
          {"rate", &rate, "The most requests a second to the explorer", 0.01, 10000},
          {"page-rows", &page_rows, "Rows to ask the explorer for at a time", 1,
           Explorer::kWindowRows}};
}

Explorer::Explorer(const ExplorerSettings& settings, const Patience& patience,
                   const std::string& held_chain)
    : http_(endpoint_of(settings), patience),
      chain_(chosen_chain(settings, endpoint(), held_chain)),
      constants_{{"chainid", id_of(chain_)}, {"chain_id", id_of(chain_)}},
      page_rows_(settings.page_rows),
      interval_(kRateMargin / settings.rate) {
  const std::string key = explorer_key(settings.url);
  if (!key.empty()) constants_.emplace_back("apikey", key);
}

void Explorer::keep_to_rate() {
  pause_for(last_request_ + interval_ - std::chrono::steady_clock::now(), http_.patience().stop);
  last_request_ = std::chrono::steady_clock::now();
  ++requests_;
}

std::shared_ptr<const Node> Explorer::ask(UrlQuery query, bool can_narrow) {
  query.insert(query.end(), constants_.begin(), constants_.end());
  for (Backoff backoff(http_.patience());;) {
    keep_to_rate();
    const HttpReply reply = http_.get(query);
    auto root = parse_json(reply.body);
    if (reply.ok() && root && holds_data(*root)) {
      has_answered_ = true;
      return root;
    }
    if (!root) {
      if (!reply.may_pass) reply.check();
      // After an answer the URL is known to be right, and the page is a gateway's passing fault.
      if (reply.ok() && reply.body.starts_with('<') && !has_answered_) {
        fail("the explorer sent a web page; the URL of its API usually ends in /api");
      }
      backoff.wait(reply.ok() ? "the explorer sent a reply that is not whole JSON" : reply.problem,
                   reply.retry_after);
      continue;
    }
    const std::string_view reason = reason_in(*root);
    const std::string problem = "the explorer refused: " + endpoint().quote(reason);
    // Trying a wrong key again gets the machine's address blocked.
    if (mentions(reason, {"invalid api key"})) {
      fail("{}. Check {}", problem, key_variable(endpoint().url()));
    }
    if (mentions(reason, {"daily"})) throw Unavailable(problem);
    if (can_narrow && mentions(reason, {"query timeout"})) return nullptr;
    if (!reply.may_pass && !says_busy(reason)) throw Error(problem);
    if (reply.status == 429 || mentions(reason, {"rate limit"})) interval_ *= kRateMargin;
    backoff.wait(problem, reply.retry_after);
  }
}

std::optional<ExplorerPage> Explorer::page(const PageRequest& request) {
  const auto kind = static_cast<size_t>(request.kind);
  const auto reply = ask({{"module", "account"},
                          {"action", kActions[kind]},
                          {"address", request.address},
                          {"startblock", std::to_string(request.first)},
                          {"endblock", std::to_string(request.last)},
                          {"page", std::to_string(request.number)},
                          {"offset", std::to_string(request.size)},
                          {"sort", "asc"}},
                         request.number == 1 && request.first < request.last);
  if (!reply) return std::nullopt;
  const Node& result = *reply->find("result");
  if (result.type != Node::kList)
    fail("the explorer sent no list: {}", endpoint().quote(result.text));
  ExplorerPage page{.unindexed = reply->text_of("status") == "2"};
  for (const Node& fields : result) {
    const Block least = page.rows.empty() ? request.first : page.rows.back().block;
    const Block block = page.rows.emplace_back(row_of(reply, fields)).block;
    if (block < least || block > request.last) {
      fail("the explorer does not keep to the blocks and the order that it is asked for");
    }
  }
  // Services cut pages short without saying so. Only a page shorter than another shows the end.
  size_t& longest = longest_pages_[kind];
  longest = std::max(longest, page.rows.size());
  page.may_be_full = !page.rows.empty() && page.rows.size() >= std::min(longest, request.size);
  return page;
}

std::optional<Block> Explorer::block_before(Time time) {
  if (known_block_ && known_block_->first == time) return known_block_->second;
  const UrlQuery query = {{"module", "block"},
                          {"action", "getblocknobytime"},
                          {"timestamp", std::to_string(time)},
                          {"closest", "before"}};
  std::optional<Block> block;
  try {
    const auto reply = ask(query, false);
    const Node& result = *reply->find("result");
    block = parse_count(result.type == Node::kObject ? result.text_of("blockNumber") : result.text);
  } catch (const Unavailable&) {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    block.reset();
  }
  known_block_.emplace(time, block);
  return block;
}

}  // namespace chainsift
