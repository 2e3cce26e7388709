#include "distribute/wedges.h"

#include <absl/container/flat_hash_map.h>

namespace chainsift::distribute {
namespace {

struct Link {
  GlobalId id;
  uint64_t transfers;
};

void write_links(std::span<const Link> links, Packer& out) {
  out.clear();
  for (const Link& link : links) {
    out.number(2 * link.id + (link.transfers > 1));
    if (link.transfers > 1) out.number(link.transfers);
  }
}

void read_links(Unpacker& in, std::vector<Link>& links) {
  while (in.more()) {
    const uint64_t word = in.number();
    links.push_back({word / 2, word % 2 != 0 ? in.number() : 1});
  }
}

}  // namespace

void send_wedges(Post& post, const Shard& shard, std::span<const uint32_t> parties) {
  const auto height = [&](AccountId account) {
    return std::pair(parties[account], shard.id(account));
  };
  std::vector<Neighbour> above;
  std::vector<Link> links;
  Packer content;
  for (uint32_t rank = 0; rank < shard.own().size(); ++rank) {
    const AccountId account = shard.own()[rank];
    if (parties[account] < 2) continue;
    above.clear();
    std::ranges::copy_if(
        shard.graph().neighbours(account), std::back_inserter(above),
        [&](const Neighbour& party) { return height(party.account) > height(account); });
    if (above.empty()) continue;
    std::ranges::sort(above, {}, [&](const Neighbour& party) { return height(party.account); });
    links.clear();
    for (const Neighbour& party : above)
      links.push_back({shard.id(party.account), party.transfers()});
    // A link between two of them is among the lower one's upward links.
    for (size_t i = 0; i + 1 < links.size(); ++i) {
      Packer& out = post.to(kWedges, post.home(links[i].id));
      if (out.has_entry(rank)) continue;
      write_links(std::span(links).subspan(i), content);
      out.entry(rank, content);
    }
    std::ranges::sort(links, {}, &Link::id);
    write_links(links, content);
    post.keep(kUpwardLinks).entry(rank, content);
  }
}

void close_wedges(Post& post) {
  std::vector<Link> upward;
  std::vector<size_t> starts;  // By rank.
  post.read_entries(kUpwardLinks, [&](GlobalId id, Unpacker& in) {
    starts.resize(post.rank(id) + 1, upward.size());
    read_links(in, upward);
  });
  starts.push_back(upward.size());

  absl::flat_hash_map<GlobalId, uint64_t> sums;
  std::vector<Link> links;
  post.read_entries(kWedges, [&](GlobalId lowest, Unpacker& in) {
    links.clear();
    read_links(in, links);
    for (size_t i = 0; i + 1 < links.size(); ++i) {
      const Link& middle = links[i];
      const size_t rank = post.rank(middle.id);
      if (post.home(middle.id) != post.here() || rank + 1 >= starts.size()) continue;
      const auto own = std::span(upward).subspan(starts[rank], starts[rank + 1] - starts[rank]);
      for (const Link& top : std::span(links).subspan(i + 1)) {
        const auto closing = std::ranges::lower_bound(own, top.id, {}, &Link::id);
        if (closing == own.end() || closing->id != top.id) continue;
        sums[lowest] += closing->transfers;
        sums[middle.id] += top.transfers;
        sums[top.id] += middle.transfers;
      }
    }
  });
  std::vector<std::pair<GlobalId, uint64_t>> sorted(sums.begin(), sums.end());
  std::ranges::sort(sorted);
  for (const auto& [id, transfers] : sorted) {
    Packer& out = post.to(kTriangles, post.home(id));
    out.number(post.rank(id));
    out.number(transfers);
  }
}

std::vector<uint64_t> read_triangles(Post& post, const Shard& shard) {
  std::vector<uint64_t> sums(shard.ledger().account_count());
  post.read(kTriangles, [&](uint32_t /*sender*/, Unpacker& in) {
    while (in.more()) {
      uint64_t& sum = sums[shard.own()[in.number()]];
      sum += in.number();
    }
  });
  return sums;
}

}  // namespace chainsift::distribute
