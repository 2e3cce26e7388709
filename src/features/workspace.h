#pragma once

#include <array>
#include <functional>
#include <map>

#include "base/buffer.h"
#include "features/family.h"
#include "ledger/graph.h"

namespace chainsift {

// One family's rows by account, filled in as they are asked for.
class KeptRows {
 public:
  KeptRows(size_t accounts, size_t width, bool for_all);

  size_t width() const { return width_; }
  std::span<const float> row(AccountId account) const {
    return {values_.data() + (places_.empty() ? account : places_[account]) * width_, width_};
  }

 private:
  friend class Workspace;

  size_t width_;
  Buffer<float> values_;
  Buffer<uint32_t> places_;  // Packs the rows of some accounts together. Empty if all will be kept.
  std::vector<bool> filled_;
  size_t count_ = 0;
};

// What is worked out elsewhere for a graph that is only a part of its ledger's (see distribute/).
// Whatever is left empty comes from the graph.
struct Elsewhere {
  // Stands in for Family::compute.
  std::function<Matrix(const FamilyPtr&, std::span<const AccountId>)> rows;
  // By account: how many counterparties it has, the transfers among them, and its trails' lengths.
  std::span<const uint32_t> parties;
  std::span<const uint64_t> triangles;
  std::span<const std::array<uint8_t, 4>> trails;
};

// A graph, and the rows that families read from their neighbours. Keeping those is what stops a
// hub from being described again for each of its counterparties. For one caller at a time.
class Workspace {
 public:
  // The ledger must outlive it.
  Workspace(const Ledger& ledger, const GraphView& view, Elsewhere elsewhere = {});
  // With a graph of that ledger in that view.
  Workspace(const Ledger& ledger, const GraphView& view, Graph graph)
      : ledger_(ledger), view_(view), graph_(std::move(graph)) {}

  const Ledger& ledger() const { return ledger_; }
  const GraphView& view() const { return view_; }
  const Graph& graph() const { return graph_; }
  const Elsewhere& elsewhere() const { return elsewhere_; }
  // For a counterparty, whose own list a part of a graph may lack.
  size_t parties(AccountId account) const {
    return elsewhere_.parties.empty() ? graph_.party_count(account) : elsewhere_.parties[account];
  }

  // Says that so many accounts are about to be asked for. If that is most, what families share
  // between accounts is worked out for all at once, which reads the graph in order. After its first
  // rows, a family then only reads the workspace, and many threads may ask it for more.
  void expect(size_t accounts) {
    expects_all_ = !elsewhere_.rows && 2 * accounts > graph_.account_count();
  }
  bool expects_all() const { return expects_all_; }

  // What family->compute gives, taken from its kept rows if it has them all.
  Matrix rows(const FamilyPtr& family, std::span<const AccountId> accounts);

  const KeptRows& keep(const FamilyPtr& family, std::span<const AccountId> accounts);
  const KeptRows& keep_with_neighbours(const FamilyPtr& family,
                                       std::span<const AccountId> accounts);

  // Whatever else a family works out about this graph: State(workspace, arguments...), made once.
  template <class State, class... Arguments>
  State& state_of(const Family& family, const Arguments&... arguments) {
    auto found = states_.find(family.weak_from_this());
    if (found == states_.end()) {
      std::erase_if(states_, [](const auto& entry) { return entry.first.expired(); });
      found = states_.emplace(family.weak_from_this(), std::make_shared<State>(*this, arguments...))
                  .first;
    }
    return *static_cast<State*>(found->second.get());
  }
  void forget_state_of(const Family& family) { states_.erase(family.weak_from_this()); }

 private:
  Matrix compute(const FamilyPtr& family, std::span<const AccountId> accounts);
  const KeptRows& fill(const FamilyPtr& family, std::span<const AccountId> accounts,
                       bool with_neighbours);

  const Ledger& ledger_;
  GraphView view_;
  Graph graph_;
  Elsewhere elsewhere_;
  bool expects_all_ = false;
  std::map<std::weak_ptr<const Family>, KeptRows, std::owner_less<>> kept_;
  std::map<std::weak_ptr<const Family>, std::shared_ptr<void>, std::owner_less<>> states_;
};

}  // namespace chainsift
