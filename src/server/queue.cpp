#include "server/queue.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <bit>

#include "base/parallel.h"
#include "ledger/address.h"
#include "output/escape.h"

namespace chainsift {
namespace {

using Test = std::function<bool(AccountId)>;

const Review* review_of(const Standing& standing, AccountId account) {
  if (standing.known->find(account) == nullptr) return nullptr;
  const auto found = standing.reviews.find(account);
  return found == standing.reviews.end() ? nullptr : &found->second;
}

Test view_test(const Standing& now, std::string_view view) {
  if (view == "open") return [&now](AccountId a) { return is_open(now.scores[a]); };
  if (view == "reviewed") return [&now](AccountId a) { return review_of(now, a) != nullptr; };
  if (view == "listed") return [&now](AccountId a) { return now.known->listed(a); };
  return [](AccountId) { return true; };
}

Test search_test(const Ledger& ledger, const Standing& now, std::string_view typed) {
  const std::string exact = canonical_address(absl::StripAsciiWhitespace(typed));
  if (exact.empty()) return [](AccountId) { return true; };
  return [&ledger, &now, exact, lower = absl::AsciiStrToLower(exact)](AccountId account) {
    const std::string_view address = ledger.address(account);
    if (absl::StrContains(address, exact) ||
        (lower != exact && absl::StrContains(address, lower))) {
      return true;
    }
    const Known* known = now.known->find(account);
    if (known == nullptr) return false;
    const Review* review = review_of(now, account);
    return absl::StrContainsIgnoreCase(known->category(), exact) ||
           absl::StrContainsIgnoreCase(known->label->source, exact) ||
           (review != nullptr && absl::StrContainsIgnoreCase(review->note, exact));
  };
}

// Zero where there is no value.
std::function<uint32_t(AccountId)> sort_key(const Graph& graph, const Standing& now,
                                            std::string_view sort) {
  if (sort == "transfers") {
    return
        [&graph](AccountId a) { return std::min<uint64_t>(graph.degree(a).total(), UINT32_MAX); };
  }
  if (sort == "counterparties") return [&graph](AccountId a) { return graph.neighbours(a).size(); };
  if (sort == "last") return [&graph](AccountId a) { return last_time(graph, a) + 1; };
  if (sort == "reviewed") {
    return [&now](AccountId a) { return review_of(now, a) ? review_of(now, a)->time + 1 : 0; };
  }
  return [&now](AccountId a) {
    const float score = now.scores[a].score;
    return std::isnan(score) ? 0 : std::bit_cast<uint32_t>(score) + 1;
  };
}

}  // namespace

Options QueueQuery::options() {
  return {
      {.name = "view", .field = &view, .choices = {"open", "reviewed", "listed", "all"}},
      {"search", &search},
      {"min-score", &min_score, "", 0, 1},
      {.name = "sort",
       .field = &sort,
       .choices = {"score", "transfers", "counterparties", "last", "reviewed"}},
      {"ascending", &ascending},
      {"offset", &offset, "", 0, 2e9},
      {"limit", &limit, "", 1, 100'000},
  };
}

Time last_time(const Graph& graph, AccountId account) {
  const std::span<const Event> history = graph.history(account);
  if (history.empty() || !history.front().has_time()) return kNoTime;
  return std::prev(std::ranges::lower_bound(history, kNoTime, {}, &Event::time))->time;
}

QueuePage find_alerts(const Scene& scene, const Standing& standing, const QueueQuery& query) {
  constexpr size_t kGrain = 1 << 17;
  const Test in_view = view_test(standing, query.view);
  const Test found = search_test(scene.ledger(), standing, query.search);
  const auto key = sort_key(scene.usual_graph(), standing, query.sort);
  const size_t wanted = static_cast<size_t>(query.offset) + query.limit;
  const auto keep_first = [](std::vector<uint64_t>& places, size_t count) {
    if (places.size() <= count) return;
    std::ranges::nth_element(places, places.begin() + count);
    places.resize(count);
  };

  QueuePage page;
  std::vector<uint64_t> first;
  std::mutex mutex;
  parallel_for(standing.scores.size(), kGrain, [&](size_t begin, size_t end) {
    std::vector<uint64_t> places;
    for (AccountId account = begin; account < end; ++account) {
      if (query.min_score > 0 && !(standing.scores[account].score >= query.min_score)) continue;
      if (!in_view(account) || !found(account)) continue;
      places.push_back(uint64_t{query.ascending ? key(account) - 1 : ~key(account)} << 32 |
                       account);
    }
    const size_t count = places.size();
    keep_first(places, wanted);
    const std::scoped_lock lock(mutex);
    page.total += count;
    first.insert(first.end(), places.begin(), places.end());
  });
  keep_first(first, wanted);
  if (first.size() <= static_cast<size_t>(query.offset)) return page;
  const auto start = first.begin() + query.offset;
  std::ranges::nth_element(first, start);
  std::sort(start, first.end());
  page.accounts.assign(start, first.end());  // The low halves.
  return page;
}

std::string alerts_csv(const Scene& scene, const Standing& standing,
                       std::span<const AccountId> accounts) {
  const Graph& graph = scene.usual_graph();
  std::string csv =
      "address,score,flagged,status,transfers,counterparties,last,label_category,label_source,"
      "note\n";
  for (const AccountId account : accounts) {
    const Verdict& verdict = standing.scores[account];
    const Known* known = standing.known->find(account);
    const Review* review = review_of(standing, account);
    const Time last = last_time(graph, account);
    append_csv_text(csv, scene.ledger().address(account));
    csv += fmt::format(",{},{},{},{},{},{}",
                       std::isnan(verdict.score) ? "" : fmt::format("{}", verdict.score),
                       verdict.flagged, status_name(verdict.status), graph.degree(account).total(),
                       graph.neighbours(account).size(), last == kNoTime ? "" : format_time(last));
    for (const std::string* text :
         {known ? &known->label->category : nullptr, known ? &known->label->source : nullptr,
          review ? &review->note : nullptr}) {
      csv += ',';
      if (text != nullptr) append_csv_text(csv, *text);
    }
    csv += '\n';
  }
  return csv;
}

}  // namespace chainsift
