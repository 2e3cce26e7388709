#include "watch/watcher.h"

#include <absl/container/flat_hash_set.h>
#include <malloc.h>

#include <bit>

#include "base/error.h"
#include "base/random.h"
#include "base/runs.h"
#include "base/sort.h"
#include "base/text.h"
#include "features/workspace.h"
#include "ledger/address.h"
#include "ledger/address_kind.h"
#include "ledger/extend.h"
#include "ledger/rewrite.h"
#include "watch/alerts.h"

namespace chainsift {
namespace {

std::optional<Block> highest_block_of(const Ledger& ledger) {
  Block past = 0;  // kNoBlock wraps to 0.
  for (const Segment& segment : ledger.segments()) {
    for (const Block block : segment.block) past = std::max(past, block + 1);
  }
  return past == 0 ? std::nullopt : std::optional(past - 1);
}

}  // namespace

bool is_due(uint64_t before, uint64_t after) {
  static_assert(std::has_single_bit(kQuietTransfers));
  const int ignored_bits = std::bit_width(before / kQuietTransfers);
  return after <= kQuietTransfers || before >> ignored_bits != after >> ignored_bits;
}

Watcher::Watcher(const std::string& store, WatchMetrics& metrics)
    : writer_(store),
      position_(Position::in(memo())),
      log_(store, position_),
      metrics_(metrics),
      highest_block_(highest_block_of(ledger())),
      chain_(ledger().chain()) {
  // The store is one from here on, whatever follows, since the file of alerts lies in it.
  writer_.stage(ledger());
  commit();
}

void Watcher::set_model(std::optional<Model> model) {
  if (model) metrics_.compare_with(*model);
  model_ = given_model_ = std::move(model);
}

void Watcher::set_chain(const std::string& chain) {
  if (!chain_.empty() && chain_ != chain) {
    fail<ChainMismatch>(
        "the store holds {}, and the node follows {}. Give a node of the store's chain",
        printable(chain_), chain);
  }
  if (chain_.empty() && ledger().account_count() > 0 && !has_evm_addresses(ledger())) {
    fail<ChainMismatch>(
        "the store's addresses are not those of an EVM chain, and the node follows {}", chain);
  }
  if (model_ && model_->basis.asset && !model_->basis.chain.empty() &&
      model_->basis.chain != chain) {
    fail<ChainMismatch>(
        "the model was trained on {}, and the node follows {}. Train a model for it",
        printable(model_->basis.chain), chain);
  }
  chain_ = chain;
}

void Watcher::set_labels(Labels labels) {
  labels_ = std::move(labels);
  std::vector<std::string_view> addresses;
  addresses.reserve(labels_.size());
  for (const Label& label : labels_) addresses.push_back(label.address);
  addresses_.emplace(std::move(addresses));
  model_ = given_model_;
  if (model_) model_->pipeline.take_labels(labels_);
  metrics_.labels = static_cast<double>(labels_.size());
}

// With one segment more, unless there is nothing to add.
Ledger Watcher::extended(BlockRange& range) {
  Ledger next = ledger();
  next.set_chain(chain_);
  const std::vector<std::string> late =
      find_late_accounts(next, range.nonces, position_.first_block, position_.vouched);
  if (highest_block_ && range.headers.front().number <= *highest_block_) {
    Ledger more;
    more.append(std::move(range.drafts));
    extend(next, std::move(more));
    if (next.segments().size() == ledger().segments().size()) next.append({});
  } else {
    next.append(std::move(range.drafts));
  }
  next.set_subjects(late_records(next, late));
  const Segment& added = next.segments().back();
  if (added.size() + added.subjects.size() == 0) next.take_back();
  drop_needless_vouchers(next, position_.vouched);
  return next;
}

// Those that an import or a fetch has stored already.
std::vector<LedgerRow> Watcher::held_rows(Block first, Block last) const {
  std::vector<LedgerRow> rows;
  if (!highest_block_ || first > *highest_block_) return rows;
  for (uint32_t number = 0; number < ledger().segments().size(); ++number) {
    const std::span<const Block> blocks = ledger().segments()[number].block;
    for (uint32_t row = 0; row < blocks.size(); ++row) {
      if (blocks[row] - first <= last - first) rows.push_back({number, row});
    }
  }
  return rows;
}

std::vector<Verdict> Watcher::add(BlockRange range) {
  const Stopwatch stopwatch(metrics_.block_seconds);
  const Block first = range.headers.front().number;
  if (position_.recent.empty()) {
    position_.first_block = first;
    if (first > 0) position_.recent.push_back({first - 1, range.headers.front().parent});
  }
  for (const BlockHeader& one : range.headers) position_.recent.push_back({one.number, one.hash});
  while (position_.recent.size() > kUndoBlocks + 1) position_.recent.pop_front();
  position_.time = range.headers.back().time;

  std::vector<LedgerRow> rows = held_rows(first, range.headers.back().number);
  const bool some_held = !rows.empty();
  const Ledger& next = writer_.stage(extended(range));
  const size_t added = next.transfer_count() - ledger().transfer_count();
  for (uint32_t row = 0; row < added; ++row) {
    rows.push_back({static_cast<uint32_t>(next.segments().size() - 1), row});
  }
  std::vector<Verdict> verdicts;
  if (!rows.empty()) {
    Workspace workspace = workspace_for(next);
    std::vector<AccountId> ends;
    ends.reserve(2 * rows.size());
    for (const auto [number, row] : rows) {
      const Segment& segment = next.segments()[number];
      ends.insert(ends.end(), {segment.from[row], segment.to[row]});
    }
    sort_keys(ends);
    std::vector<AccountId> quiet;
    std::vector<std::string> busy;
    each_run(std::span(ends), std::equal_to(), [&](std::span<AccountId> same) {
      const AccountId account = same.front();
      const uint64_t transfers = workspace.graph().degree(account).total();
      if (is_placeholder(next.address(account))) return;
      if (transfers <= kQuietTransfers) {
        quiet.push_back(account);
      } else if (some_held || is_due(transfers - std::min(transfers, same.size()), transfers)) {
        busy.emplace_back(next.address(account));
      }
    });
    queue(std::move(busy));
    const std::vector<LabelledAccount> labelled = labelled_in(next);
    raise_dealings(workspace, rows, labelled, log_);
    verdicts = score(workspace, quiet, labelled);
    if (added > 0) sample_drift(workspace);
  }
  commit();
  metrics_.blocks += static_cast<double>(range.headers.size());
  metrics_.transfers += static_cast<double>(added);
  return verdicts;
}

std::vector<Verdict> Watcher::score_waiting(uint64_t most_transfers) {
  std::vector<std::string>& waiting = position_.waiting;
  if (waiting.empty()) return {};
  const Stopwatch stopwatch(metrics_.waiting_seconds);
  std::optional<Workspace> workspace = workspace_for(writer_.stage(ledger()));
  std::vector<AccountId> accounts;
  uint64_t transfers = 0;
  auto next = waiting.begin();
  for (; next != waiting.end() && transfers < most_transfers; ++next) {
    const std::optional<AccountId> account = ledger().find(*next);
    if (!account) continue;
    accounts.push_back(*account);
    transfers += workspace->graph().degree(*account).total();
  }
  waiting.erase(waiting.begin(), next);
  const std::vector<Verdict> verdicts = score(*workspace, accounts, labelled_in(ledger()));
  commit();
  // Hubs' lists, and the heap that they took, would otherwise stay with the process.
  constexpr uint64_t kManyTransfers = 100'000;
  if (transfers >= kManyTransfers) {
    workspace.reset();
    workspace_for(ledger());
    malloc_trim(0);
  }
  return verdicts;
}

void Watcher::take_back_to(Block block) {
  const Block last = position_.recent.back().number;
  const auto falls = [&](Block one) { return block < one && one <= last; };
  const std::span<const Segment> segments = ledger().segments();
  const auto first = std::ranges::find_if(
      segments, [&](const Segment& segment) { return std::ranges::any_of(segment.block, falls); });

  std::vector<std::string> doubted = log_.retract_after(block);
  const Workspace workspace = workspace_for(ledger());
  for (const Segment& segment : std::span(first, segments.end())) {
    for (size_t row = 0; row < segment.block.size(); ++row) {
      if (!falls(segment.block[row])) continue;
      for (const AccountId end : {segment.from[row], segment.to[row]}) {
        if (workspace.graph().degree(end).total() <= 2 * kQuietTransfers) {
          doubted.emplace_back(ledger().address(end));
        }
      }
    }
  }
  queue(std::move(doubted));
  while (position_.recent.back().number > block) position_.recent.pop_back();
  const auto stays = [&](const Segment& segment, size_t row) {
    return segment.block.empty() || !falls(segment.block[row]);
  };
  writer_.stage(first == segments.end() ? ledger()
                                        : rewritten(ledger(), first - segments.begin(), stays));
  commit();
  metrics_.reorganisations += 1;
}

bool Watcher::merge() {
  const Stopwatch stopwatch(metrics_.merge_seconds);
  Ledger merged = ledger();
  merge_small_segments(merged);
  if (merged.segments().size() == ledger().segments().size()) return false;
  writer_.stage(std::move(merged));
  commit();
  return true;
}

std::vector<LabelledAccount> Watcher::labelled_in(const Ledger& ledger) const {
  std::vector<LabelledAccount> labelled;
  if (!addresses_) return labelled;
  for (const AddressList::Match& match : addresses_->matches_in(ledger)) {
    labelled.push_back({match.account, &labels_[match.place]});
  }
  return labelled;
}

// A new store may have none of the model's asset yet.
const Model* Watcher::model_for(const Ledger& ledger) const {
  return model_ && model_->basis.is_in(ledger) ? &*model_ : nullptr;
}

Workspace Watcher::workspace_for(const Ledger& ledger) {
  const Model* model = model_for(ledger);
  const GraphView view = model != nullptr ? model->basis.view_of(ledger) : GraphView{kNativeAsset};
  graph_ = graph_ ? Graph(ledger, view, *std::move(graph_)) : Graph(ledger, view);
  return {ledger, view, *graph_};
}

std::vector<Verdict> Watcher::score(Workspace& workspace, std::span<const AccountId> accounts,
                                    std::span<const LabelledAccount> labelled) {
  const Model* model = model_for(workspace.ledger());
  std::vector<Verdict> verdicts = score_accounts(model, workspace, accounts, labelled);
  if (model != nullptr) raise_flags(*model, workspace, verdicts, position_, log_);
  metrics_.accounts_scored += static_cast<double>(verdicts.size());
  return verdicts;
}

// Ends of the new transfers, drawn as the model's reference was from its ledger's.
void Watcher::sample_drift(Workspace& workspace) {
  constexpr size_t kLeastDraws = 64;
  constexpr size_t kMostDraws = 2048;
  const Model* model = model_for(workspace.ledger());
  if (model == nullptr || model->reference.columns.empty()) return;
  const Segment& segment = workspace.ledger().segments().back();
  Random random(position_.recent.back().number);
  const size_t draws =
      std::min(2 * segment.size(), std::clamp(segment.size() / 8, kLeastDraws, kMostDraws));
  std::vector<AccountId> accounts;
  for (size_t i = 0; i < draws; ++i) {
    const AccountId end = (i % 2 == 0 ? segment.from : segment.to)[random.below(segment.size())];
    if (is_comparable(model->pipeline, workspace, end)) accounts.push_back(end);
  }
  if (!accounts.empty()) {
    metrics_.add_drift_rows(reference_rows(model->pipeline, workspace, accounts));
  }
}

void Watcher::queue(std::vector<std::string> addresses) {
  absl::flat_hash_set<std::string> queued(position_.waiting.begin(), position_.waiting.end());
  for (std::string& address : addresses) {
    if (queued.insert(address).second) position_.waiting.push_back(std::move(address));
  }
}

void Watcher::commit() {
  const std::map<std::string, uint64_t> alerts = log_.save(position_);
  writer_.commit_staged(position_.written_into(memo()));
  metrics_.count_alerts(alerts);
  metrics_.accounts_waiting = static_cast<double>(position_.waiting.size());
  if (const std::optional<Block> last = position_.last_block()) {
    metrics_.block = *last;
    metrics_.block_time = position_.time;
  }
}

}  // namespace chainsift
