#include "detect/reference.h"

#include <algorithm>
#include <array>

#include "base/random.h"
#include "features/workspace.h"
#include "ledger/ledger.h"

namespace chainsift {
namespace {

constexpr size_t kSample = 1000;
constexpr size_t kLeastSample = 100;

Deciles deciles_of(std::span<float> values) {
  std::ranges::sort(values);
  Deciles deciles;
  for (size_t tenth = 1; tenth < 10; ++tenth) {
    const float edge = values[tenth * values.size() / 10];
    if (deciles.edges.empty() || edge > deciles.edges.back()) deciles.edges.push_back(edge);
  }
  deciles.shares.resize(deciles.edges.size() + 1);
  for (const float value : values) ++deciles.shares[deciles.bin_of(value)];
  for (float& share : deciles.shares) share /= static_cast<float>(values.size());
  return deciles;
}

// Each account is as likely as its number of transfers, whatever the order of the rows.
std::vector<AccountId> draw_ends(const Pipeline& pipeline, Workspace& workspace, uint64_t seed) {
  const Graph& graph = workspace.graph();
  Random random(seed, 2);
  std::vector<AccountId> drawn;
  for (size_t tries = 4 * kSample * kQuietTransfers; tries > 0 && drawn.size() < kSample; --tries) {
    const AccountId account = random.below(graph.account_count());
    if (random.below(kQuietTransfers) < graph.degree(account).total() &&
        is_comparable(pipeline, workspace, account)) {
      drawn.push_back(account);
    }
  }
  return drawn;
}

}  // namespace

size_t Deciles::bin_of(float value) const {
  return std::ranges::lower_bound(edges, value) - edges.begin();
}

void Reference::save(Writer& writer) const {
  writer.value<uint32_t>(columns.size());
  for (const Deciles& column : columns) {
    writer.array(column.edges);
    writer.array(column.shares);
  }
}

Reference Reference::load(Reader& reader, const Pipeline& pipeline) {
  Reference reference;
  const auto count = reader.value<uint32_t>();
  Reader::expect(count == 0 || count == pipeline.features().size() + 1);
  reference.columns.resize(count);
  for (Deciles& column : reference.columns) {
    column = {reader.array<float>(), reader.array<float>()};
    Reader::expect(column.shares.size() == column.edges.size() + 1);
  }
  return reference;
}

bool is_comparable(const Pipeline& pipeline, Workspace& workspace, AccountId account) {
  const History history = workspace.ledger().history(account);
  return history != History::kPartial && history != History::kFragment &&
         workspace.graph().degree(account).total() <= kQuietTransfers &&
         pipeline.knows(workspace, account);
}

Matrix reference_rows(const Pipeline& pipeline, Workspace& workspace,
                      std::span<const AccountId> accounts) {
  std::array<Matrix, 2> parts = {pipeline.rows(workspace, accounts), Matrix(accounts.size(), 1)};
  std::ranges::copy(pipeline.log_odds_of(parts[0]), parts[1].data());
  return join_columns(parts);
}

Reference make_reference(const Pipeline& pipeline, Workspace& workspace, uint64_t seed) {
  const std::vector<AccountId> accounts = draw_ends(pipeline, workspace, seed);
  Reference reference;
  if (accounts.size() < kLeastSample) return reference;
  Matrix columns;
  transpose(reference_rows(pipeline, workspace, accounts), columns);
  for (size_t c = 0; c < columns.rows(); ++c)
    reference.columns.push_back(deciles_of(columns.row(c)));
  return reference;
}

}  // namespace chainsift
