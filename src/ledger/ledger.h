#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/draft.h"
#include "ledger/segment.h"

namespace chainsift {

// How much of an account's history a ledger is known to hold.
enum class History : uint8_t {
  kUnknown,   // The input does not say, as with a plain table.
  kWhole,     // The subject of an export, with no sign of anything missing.
  kPartial,   // It is known to lack something: by its exports, or by a node's nonces.
  kFragment,  // Seen only as a counterparty in others' exports.
};

// The transfers of one chain, in segments. Copies share them.
class Ledger {
 public:
  // "ethereum", "bitcoin" and so on; empty when the input does not say.
  const std::string& chain() const { return chain_; }
  // Throws Error when the ledger already holds another chain.
  void set_chain(std::string_view name);

  // Adds one segment. Accounts that are already known keep their numbers.
  void append(std::vector<Draft> drafts);
  // Adds a segment that was made to follow the present ones, and the assets first met in it.
  void append(Segment segment, std::span<const Asset> new_assets);
  // Joins the segments from `first` on into one, and renumbers the accounts and assets first met in
  // them. From 0, the ledger becomes what reading all its transfers at once would give.
  void merge_from(size_t first);
  // Undoes the last append.
  void take_back();
  std::span<const Segment> segments() const { return segments_; }

  size_t transfer_count() const;
  size_t account_count() const;
  std::string_view address(AccountId account) const;
  uint64_t key(AccountId account) const;
  std::optional<AccountId> find(std::string_view typed_address) const;

  // The first is always the native coin.
  std::span<const Asset> assets() const { return assets_; }
  // The exact sum of each asset's amounts.
  std::vector<Total> totals() const;

  History history(AccountId account) const;
  // The accounts that the input was exported for, in order of number.
  std::vector<AccountId> subjects() const;
  // What its exports cover and lack; null for an account that is not a subject.
  const Subject* subject(AccountId account) const;
  // Sets the subjects of the last append, with which they are taken back. Those with Gap::kMetLate
  // only become partial.
  void set_subjects(std::vector<Subject> subjects);

  // A new ledger of the chosen transfers, holding only the accounts that they name.
  Ledger filtered(const std::function<bool(const Segment&, size_t row)>& keep) const;

 private:
  const Segment& home_of(AccountId account) const;
  const Subject* record_of(AccountId account) const;

  std::string chain_;
  std::vector<Asset> assets_{Asset{}};
  std::vector<Segment> segments_;
  bool has_subjects_ = false;
};

}  // namespace chainsift
