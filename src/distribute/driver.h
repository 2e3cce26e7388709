#pragma once

#include "detect/basis.h"
#include "distribute/tally.h"

namespace chainsift::distribute {

// Throws UsageError, naming it, for a family that cannot be computed in partitions.
void check_families(std::string_view method, std::span<const std::string> families);

// The steps that scoring and training share.
class Driver {
 public:
  Driver(Cluster& cluster, bool training);

  // Reads the input, and looks for these labels and this asset in it.
  Tally gather(const Labels& labels, const std::optional<std::string>& asset);
  // Orders for the later steps to start from.
  void settle(const Basis& basis);
  Orders orders(Stage stage, uint32_t round = 0) const;
  // The tasks' reports, in order of partition.
  std::vector<Letter> run(const Orders& orders);

 private:
  Cluster& cluster_;
  Orders orders_;
};

KnownAccount known_account(GlobalId id, std::string_view address, bool abnormal);

}  // namespace chainsift::distribute
