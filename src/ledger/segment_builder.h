#pragma once

#include <span>
#include <vector>

#include "ledger/draft.h"
#include "ledger/segment.h"

namespace chainsift {

// Joins drafts into the segment that follows `earlier`. It frees the drafts column by column, so
// that the transfers are never in memory twice.
class SegmentBuilder {
 public:
  // New assets are added to `assets`.
  static Segment build(std::vector<Draft> drafts, std::span<const Segment> earlier,
                       std::vector<Asset>& assets);

 private:
  struct Part {
    Draft draft;
    size_t first_row = 0;
    std::vector<AccountId> accounts;  // The ledger's numbers, by the draft's.
    std::vector<AssetId> assets;
  };

  explicit SegmentBuilder(std::vector<Draft> drafts);
  void number_accounts(std::span<const Segment> earlier);
  void number_assets(std::vector<Asset>& assets);
  void join_amounts();
  void join_rows();
  template <class T, class Source, class Convert>
  Column<T> join(Source Draft::* column, Convert convert);
  template <class T>
  Column<T> join_cold(SparseColumn<T> Draft::* column);

  std::vector<Part> parts_;
  size_t rows_ = 0;
  Segment segment_;
};

}  // namespace chainsift
