#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/segment.h"

namespace chainsift {

class Draft;

// How much of an account's history a ledger is known to hold.
enum class History : uint8_t {
  kUnknown,   // The input does not say, as with a plain table.
  kWhole,     // The subject of an export, with no sign of anything missing.
  kPartial,   // The subject of an export that is known to lack something.
  kFragment,  // Seen only as a counterparty in others' exports.
};

// The transfers of one chain, in segments. Copies share them.
class Ledger {
 public:
  // "ethereum", "bitcoin" and so on; empty when the input does not say.
  const std::string& chain() const;

  // Adds one segment. Accounts that are already known keep their numbers.
  void append(std::vector<Draft> drafts);
  // Undoes the last append.
  void take_back();
  std::span<const Segment> segments() const;

  size_t transfer_count() const;
  size_t account_count() const;
  std::string_view address(AccountId account) const;
  uint64_t key(AccountId account) const;
  std::optional<AccountId> find(std::string_view typed_address) const;

  // The first is always the native coin.
  std::span<const Asset> assets() const;

  History history(AccountId account) const;
  // The accounts that the input was exported for, in order of number.
  std::vector<AccountId> subjects() const;

  // A new ledger of the chosen transfers, holding only the accounts that they name.
  Ledger filtered(const std::function<bool(const Segment&, size_t row)>& keep) const;
};

}  // namespace chainsift
