#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/archive.h"
#include "base/matrix.h"
#include "ledger/transfer.h"

namespace chainsift {

class Workspace;

struct Feature {
  std::string name;
  std::string sentence;
  // For reasons: the words that give one account's value (see telling.h), those for a missing
  // value, and the feature that speaks for this one. Each may be empty.
  std::string told;
  std::string if_missing;
  std::string told_by;
};

// A group of features, with whatever it has learned. It does not change once fitted.
class Family : public std::enable_shared_from_this<Family> {
 public:
  virtual ~Family() = default;

  virtual std::vector<Feature> features() const = 0;

  // How many hops away a changed history can change an account's row: 0 for its own alone.
  virtual int reach() const = 0;

  // A row of finite values for each account. A row does not depend on which others are asked for,
  // and the cost follows what lies within reach of them.
  virtual Matrix compute(Workspace& workspace, std::span<const AccountId> accounts) const = 0;

  // The family that this one is built on, if any. The next three follow it unless overridden.
  virtual const Family* source() const { return nullptr; }

  // False for an account that this family has no ground to describe.
  virtual bool knows(Workspace& workspace, AccountId account) const {
    return source() == nullptr || source()->knows(workspace, account);
  }

  // Gives a note if this ledger as a whole suits the family badly.
  virtual void remark_on(Workspace& workspace) const {
    if (source() != nullptr) source()->remark_on(workspace);
  }

  // False when it reads only who dealt with whom.
  virtual bool reads_amounts_or_times() const {
    return source() == nullptr || source()->reads_amounts_or_times();
  }

  virtual void save(Writer& /*writer*/) const {}
};

using FamilyPtr = std::shared_ptr<const Family>;

// `stem`_1, `stem`_2 and so on, for numbers that mean something only together.
std::vector<Feature> numbered_features(const std::string& stem, size_t count,
                                       const std::string& of_what);

}  // namespace chainsift
