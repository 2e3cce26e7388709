#pragma once

#include "features/catalogue.h"
#include "features/label_spread.h"
#include "ledger/labels.h"

namespace chainsift {

class AddressList;

// How near an account is to known abnormal and normal ones. It remembers the labels that it was
// trained with. An account's own label never comes back to it.
class NearbyLabels : public Family {
 public:
  // Whether each canonical address is abnormal.
  using Classes = std::vector<std::pair<std::string, bool>>;

  explicit NearbyLabels(Classes classes);
  NearbyLabels(const NearbyLabels&) = delete;
  NearbyLabels& operator=(const NearbyLabels&) = delete;

  std::vector<Feature> features() const override;
  int reach() const override;
  Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const override;
  void remark_on(Workspace& workspace) const override;
  bool reads_amounts_or_times() const override { return false; }
  void save(Writer& writer) const override;

  const Classes& classes() const { return classes_; }
  // The same with more labels, which overrule those that it has.
  FamilyPtr with(const Labels& fresh) const;
  const KnownLabels& known(Workspace& workspace) const;

  // The row of an account with no label anywhere near.
  static std::span<const float> blank_row();

 private:
  struct State;
  State& state(Workspace& workspace) const;

  Classes classes_;  // In order of address.
  std::shared_ptr<const AddressList> addresses_;
};

// The family's rows, from spreads that are prepared for these accounts.
Matrix nearby_label_rows(const Graph& graph, const KnownLabels& known,
                         const LabelSpread<1>& for_unlabelled,
                         const LabelSpread<KnownLabels::kLanes>& for_labelled,
                         std::span<const AccountId> accounts);

FamilyPtr fit_nearby_labels(Fitting& fitting);
FamilyPtr load_nearby_labels(Reader& reader);

}  // namespace chainsift
