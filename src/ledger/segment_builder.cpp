#include "ledger/segment_builder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "base/buffer.h"
#include "base/error.h"
#include "base/parallel.h"
#include "ledger/segment_index.h"

namespace chainsift {
namespace {

constexpr uint32_t kUnused = UINT32_MAX;

// One draft's mention of an account.
struct Mention {
  uint64_t key;
  uint32_t part;
  AccountId account;
};

template <class T>
void release(T& container) {
  T().swap(container);
}
template <class T>
void release(SparseColumn<T>& column) {
  release(column.values);
}

}  // namespace

Segment SegmentBuilder::build(std::vector<Draft> drafts, std::span<const Segment> earlier,
                              std::vector<Asset>& assets) {
  SegmentBuilder builder(std::move(drafts));
  builder.number_accounts(earlier);
  builder.number_assets(assets);
  builder.join_amounts();
  builder.join_rows();
  return std::move(builder.segment_);
}

SegmentBuilder::SegmentBuilder(std::vector<Draft> drafts) : parts_(drafts.size()) {
  parallel_for(parts_.size(), 1, [&](size_t p, size_t) {
    Part& part = parts_[p];
    Draft& draft = part.draft = std::move(drafts[p]);
    release(draft.slots_);
    part.accounts.assign(draft.account_count(), kUnused);
    part.assets.assign(draft.assets_.size(), kUnused);
    for (size_t row = 0; row < draft.size(); ++row) {
      if (draft.dropped(row)) continue;
      part.accounts[draft.from_[row]] = part.accounts[draft.to_[row]] = 0;
      part.assets[draft.asset_[row]] = 0;
      ++part.first_row;
    }
  });
  for (Part& part : parts_) rows_ += std::exchange(part.first_row, rows_);
  if (rows_ > kMaxSegmentRows) {
    fail("at most {} transfers can be read at once. Import them in several runs", kMaxSegmentRows);
  }
  segment_.index_slot = std::make_shared<IndexSlot>();
}

void SegmentBuilder::number_accounts(std::span<const Segment> earlier) {
  if (!earlier.empty()) {
    segment_.first_account = earlier.back().first_account + earlier.back().account_keys.size();
  }
  const auto each_mention = [&](auto visit) {
    for (uint32_t p = 0; p < parts_.size(); ++p) {
      for (AccountId a = 0; a < parts_[p].accounts.size(); ++a) {
        if (parts_[p].accounts[a] != kUnused) visit(Mention{parts_[p].draft.key(a), p, a});
      }
    }
  };
  const auto address = [&](const Mention& m) { return parts_[m.part].draft.address(m.account); };
  const auto number = [&](const Mention& m) -> AccountId& {
    return parts_[m.part].accounts[m.account];
  };

  const auto prefetch = [&](std::span<const Mention> bucket) {
    for (const Mention& m : bucket) __builtin_prefetch(&number(m));
    for (const Mention& m : bucket) {
      const Draft& draft = parts_[m.part].draft;
      const char* record = &draft.names_[draft.records_[m.account]];
      __builtin_prefetch(record);
      __builtin_prefetch(record + sizeof(Draft::Header) + 41);  // The end of an EVM address.
    }
  };

  // Keys are evenly spread, so their top bits cut the sort into small, equal buckets.
  size_t most = 0;
  for (const Part& part : parts_) most += part.accounts.size();
  const int bits = std::clamp(static_cast<int>(std::bit_width(most)) - 8, 1, 12);
  const size_t buckets = size_t{1} << bits;
  std::vector<size_t> starts(buckets + 2);
  each_mention([&](const Mention& m) { ++starts[(m.key >> (64 - bits)) + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const Buffer<Mention> mentions(starts.back());
  each_mention([&](const Mention& m) { mentions[starts[(m.key >> (64 - bits)) + 1]++] = m; });

  enum class Seen : uint8_t { kFirst, kAgain, kEarlier };
  std::vector<Seen> seen(mentions.size());
  std::vector<size_t> accounts_before(buckets + 1);
  std::vector<size_t> bytes_before(buckets + 1);
  parallel_for(buckets, 1, [&](size_t b, size_t) {
    const std::span bucket(mentions.begin() + starts[b], mentions.begin() + starts[b + 1]);
    prefetch(bucket);
    std::ranges::sort(bucket, [&](const Mention& x, const Mention& y) {
      return x.key != y.key ? x.key < y.key : address(x) < address(y);
    });
    size_t accounts = 0;
    size_t bytes = 0;
    for (size_t i = starts[b]; i < starts[b + 1]; ++i) {
      const Mention& m = mentions[i];
      if (i > starts[b] && m.key == mentions[i - 1].key && address(m) == address(mentions[i - 1])) {
        seen[i] = Seen::kAgain;
        continue;
      }
      for (const Segment& segment : earlier) {
        if (const auto known = segment.find(address(m), m.key)) {
          seen[i] = Seen::kEarlier;
          number(m) = *known;
          break;
        }
      }
      if (seen[i] != Seen::kFirst) continue;
      ++accounts;
      bytes += address(m).size();
    }
    accounts_before[b + 1] = accounts;
    bytes_before[b + 1] = bytes;
  });
  std::partial_sum(accounts_before.begin(), accounts_before.end(), accounts_before.begin());
  std::partial_sum(bytes_before.begin(), bytes_before.end(), bytes_before.begin());
  if (segment_.first_account + accounts_before.back() > kMaxAccounts) {
    fail("a ledger holds at most {} accounts", kMaxAccounts);
  }

  const Buffer<uint64_t> keys(accounts_before.back());
  const Buffer<uint64_t> ends(accounts_before.back());
  const Buffer<char> text(bytes_before.back());
  segment_.account_keys = keys.column();
  segment_.address_ends = ends.column();
  segment_.address_bytes = text.column();
  parallel_for(buckets, 1, [&](size_t b, size_t) {
    prefetch(mentions.subspan(starts[b], starts[b + 1] - starts[b]));
    size_t next = accounts_before[b];
    char* end = text.data() + bytes_before[b];
    for (size_t i = starts[b]; i < starts[b + 1]; ++i) {
      const Mention& m = mentions[i];
      if (seen[i] == Seen::kAgain) number(m) = number(mentions[i - 1]);
      if (seen[i] != Seen::kFirst) continue;
      end = std::ranges::copy(address(m), end).out;
      keys[next] = m.key;
      ends[next] = end - text.data();
      number(m) = segment_.first_account + next++;
    }
  });
  for (Part& part : parts_) {
    release(part.draft.names_);
    release(part.draft.records_);
    release(part.draft.keys_);
  }
}

void SegmentBuilder::number_assets(std::vector<Asset>& assets) {
  segment_.first_asset = assets.size();
  // Each asset's mentions, in order of id, so that numbers do not follow the rows.
  std::map<std::pair<std::string_view, bool>, std::vector<std::pair<Part*, AssetId>>> mentions;
  for (Part& part : parts_) {
    for (AssetId a = 0; a < part.assets.size(); ++a) {
      const Asset& asset = part.draft.assets_[a];
      if (part.assets[a] != kUnused) mentions[{asset.id, asset.base_units}].emplace_back(&part, a);
    }
  }
  for (AssetId known = 0; known < assets.size(); ++known) {
    const auto found = mentions.find({assets[known].id, assets[known].base_units});
    if (found == mentions.end()) continue;
    for (const auto& [part, a] : found->second) part->assets[a] = known;
    mentions.erase(found);
  }
  for (const auto& [identity, places] : mentions) {
    Asset& asset = assets.emplace_back(std::string(identity.first), "", identity.second);
    for (const auto& [part, a] : places) {
      part->assets[a] = assets.size() - 1;
      asset.offer_symbol(part->draft.assets_[a].symbol);
    }
  }
}

template <class T, class Source, class Convert>
Column<T> SegmentBuilder::join(Source Draft::* column, Convert convert) {
  const Buffer<T> joined(rows_);
  parallel_for(parts_.size(), 1, [&](size_t p, size_t) {
    Draft& draft = parts_[p].draft;
    T* next = joined.data() + parts_[p].first_row;
    for (size_t row = 0; row < draft.size(); ++row) {
      if (!draft.dropped(row)) *next++ = convert(parts_[p], (draft.*column)[row]);
    }
    release(draft.*column);
  });
  return joined.column();
}

template <class T>
Column<T> SegmentBuilder::join_cold(SparseColumn<T> Draft::* column) {
  const auto lacks_it = [&](const Part& part) { return (part.draft.*column).values.empty(); };
  if (std::ranges::all_of(parts_, lacks_it)) return {};
  return join<T>(column, [](const Part&, const T& value) { return value; });
}

void SegmentBuilder::join_amounts() {
  std::vector<Amount> wide;
  for (Part& part : parts_) {
    for (uint64_t& word : part.draft.amount_.values) {
      if (word >= Amount::kWide && word != Amount::kNone) word += wide.size();
    }
    wide.insert(wide.end(), part.draft.wide_amounts_.begin(), part.draft.wide_amounts_.end());
    release(part.draft.wide_amounts_);
  }
  segment_.wide_amounts = Column<Amount>(std::move(wide));
  segment_.exact_amount = join_cold(&Draft::amount_);

  const Buffer<double> rounded(rows_);
  segment_.amount = rounded.column();
  parallel_for(rows_, 1 << 16, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      const uint64_t word =
          segment_.exact_amount.empty() ? Amount::kNone : segment_.exact_amount[row];
      const auto exact = Amount::unpack(word, segment_.wide_amounts);
      rounded[row] = exact ? exact->to_double() : NAN;
    }
  });
}

void SegmentBuilder::join_rows() {
  const auto account = [](const Part& part, AccountId a) { return part.accounts[a]; };
  segment_.hash = join_cold(&Draft::hash_);
  segment_.block = join_cold(&Draft::block_);
  segment_.index = join_cold(&Draft::index_);
  segment_.kind = join_cold(&Draft::kind_);
  segment_.time = join<Time>(&Draft::time_, [](const Part&, Time time) { return time; });
  segment_.to = join<AccountId>(&Draft::to_, account);
  segment_.asset =
      join<AssetId>(&Draft::asset_, [](const Part& part, AssetId a) { return part.assets[a]; });
  // Last, since it marks the dropped rows.
  segment_.from = join<AccountId>(&Draft::from_, account);
}

}  // namespace chainsift
