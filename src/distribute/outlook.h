#pragma once

#include "distribute/following.h"
#include "distribute/spreading.h"

namespace chainsift::distribute {

// A shard after the last round. Its workspace gives each own account the rows that it would have in
// the whole ledger, with the labels of the orders.
class Outlook {
 public:
  Outlook(Post& post, const Orders& orders);
  Outlook(const Outlook&) = delete;
  Outlook& operator=(const Outlook&) = delete;

  const Shard& shard() const { return shard_; }
  Workspace& workspace() { return workspace_; }

 private:
  Matrix rows(const FamilyPtr& family, std::span<const AccountId> accounts);

  Shard shard_;
  Roll roll_;
  Matrix profiles_;
  std::vector<uint64_t> triangles_;
  std::vector<TrailLengths> trails_;
  Ledger two_hops_;
  Workspace wider_;
  HeardSpread spread_;
  Workspace workspace_;
};

}  // namespace chainsift::distribute
