#include "features/behaviour.h"

#include "base/progress.h"
#include "features/behaviour/conduct.h"
#include "features/row_by_row.h"
#include "ledger/ledger.h"

namespace chainsift {
namespace {

void describe(Conduct& conduct, Describer out) {
  describe_counterparties(conduct, out);
  describe_amounts(conduct, out);
  describe_timing(conduct, out);
  describe_flow(conduct, out);
}

class Behaviour : public Family {
 public:
  Behaviour(bool amounts_only, uint32_t least_transfers)
      : amounts_only_(amounts_only), least_transfers_(least_transfers) {
    Conduct none;
    describe(none, Describer(features_));
  }

  std::vector<Feature> features() const override { return features_; }
  int reach() const override { return 0; }

  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override {
    return row_by_row(accounts, features_.size(), [&](AccountId account, std::span<float> row) {
      thread_local Conduct conduct;
      gather(workspace.graph(), account, conduct);
      describe(conduct, Describer(row));
    });
  }

  bool knows(Workspace& workspace, AccountId account) const override {
    uint32_t wanted = least_transfers_;
    for (const Event& event : workspace.graph().history(account)) {
      if (wanted == 0) break;
      wanted -= reads(account, event);
    }
    return wanted == 0;
  }

  void remark_on(Workspace& workspace) const override {
    const auto whole_days = [](const Segment& segment) {
      return std::ranges::all_of(segment.time, [](Time time) { return time % 86400 == 0; });
    };
    if (workspace.view().times && std::ranges::all_of(workspace.ledger().segments(), whole_days)) {
      note(
          "The times are whole days, so shorter intervals read as 0 seconds. A model that was "
          "trained on exact times will misjudge them.");
    }
  }

  void save(Writer& writer) const override {
    writer.value<uint8_t>(amounts_only_);
    writer.value(least_transfers_);
  }

 private:
  // Anyone can send an account nothing, and a transfer to oneself moves nothing.
  bool reads(AccountId account, const Event& event) const {
    return event.other != account && (event.has_amount() ? event.amount > 0 : !amounts_only_);
  }

  void gather(const Graph& graph, AccountId account, Conduct& conduct) const {
    conduct.events.clear();
    conduct.timed = 0;
    conduct.sums = {};
    conduct.counts = {};
    for (const size_t side : {0, 1}) {
      conduct.amounts[side].clear();
      conduct.times[side].clear();
    }
    for (const Event& event : graph.history(account)) {
      if (!reads(account, event)) continue;
      conduct.events.push_back(event);
      ++conduct.counts[event.sent];
      if (event.has_amount()) {
        conduct.amounts[event.sent].push_back(event.amount);
        conduct.sums[event.sent] += event.amount;
      }
      if (event.has_time()) {
        conduct.times[event.sent].push_back(event.time);
        ++conduct.timed;
      }
    }
  }

  bool amounts_only_;  // Training saw no transfers of other assets, so none are read.
  uint32_t least_transfers_;
  std::vector<Feature> features_;
};

}  // namespace

FamilyPtr fit_behaviour(Fitting& fitting) {
  const Workspace& workspace = fitting.workspace;
  const bool one_asset =
      std::ranges::all_of(workspace.ledger().segments(), [&](const Segment& segment) {
        return std::ranges::all_of(segment.asset,
                                   [&](AssetId asset) { return asset == workspace.view().asset; });
      });
  return std::make_shared<Behaviour>(one_asset, fitting.settings.least_transfers);
}

FamilyPtr load_behaviour(Reader& reader) {
  const bool amounts_only = reader.value<uint8_t>() != 0;
  return std::make_shared<Behaviour>(amounts_only, reader.value<uint32_t>());
}

}  // namespace chainsift
