#include "detect/pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/parallel.h"
#include "base/progress.h"
#include "base/side_by_side.h"
#include "features/nearby_labels.h"
#include "features/neighbourhood.h"

namespace chainsift {
namespace {

// The first column and the number of them, which is 0 when the pipeline lacks the family.
std::pair<size_t, size_t> columns_of(const Pipeline& pipeline, const Family* family) {
  size_t first = 0;
  for (const NamedFamily& named : pipeline.families) {
    const size_t width = named.family->features().size();
    if (named.family.get() == family) return {first, width};
    first += width;
  }
  return {0, 0};
}

// Years later, or in another ledger, few labels are near. The model must then fall back on the
// rest, and only learns to if some examples make it. What is known of counterparties there is not
// to be trusted either, since it depends on who was crawled, so each copy gets another example's.
void repeat_without_labels(double share, uint64_t seed, Prepared& prepared) {
  auto& [pipeline, examples] = prepared;
  if (pipeline.nearby_labels() == nullptr || pipeline.families.size() == 1) return;
  Random random(seed, 1);
  const size_t count = examples.rows.rows();
  std::vector<uint32_t> chosen;
  for (uint32_t r = 0; r < count; ++r) {
    if (!random.chance(share)) continue;
    chosen.push_back(r);
    examples.abnormal.push_back(examples.abnormal[r]);
    examples.weights.push_back(examples.weights[r]);
  }
  Matrix copies = take_rows(examples.rows, chosen);
  pipeline.blank_label_columns(copies);
  const auto [first, width] = columns_of(pipeline, neighbourhood_family().get());
  for (size_t r = 0; r < copies.rows(); ++r) {
    std::ranges::copy(examples.rows.row(random.below(count)).subspan(first, width),
                      copies.row(r).begin() + first);
  }
  examples.rows.resize(count + chosen.size(), copies.cols());
  std::ranges::copy(copies.values(), examples.rows.data() + count * copies.cols());
}

void balance_examples(const Recipe& recipe, uint64_t seed, Prepared& prepared) {
  Balanced balanced = balance(recipe.balancer, std::move(prepared.examples), seed);
  prepared.examples = std::move(balanced.examples);
  prepared.pipeline.gan_check = balanced.gan_check;
}

Prepared describe_examples(const Recipe& recipe, FamilyFitter& fitter,
                           const TrainingAccounts& training, uint64_t seed) {
  Prepared prepared;
  auto& [pipeline, examples] = prepared;
  for (const std::string& name : recipe.families) {
    pipeline.families.push_back(fitter.fit(name, training));
  }
  if (recipe.is_anomaly_score()) return prepared;
  // The next fold or method will mostly ask for the same rows.
  for (const NamedFamily& named : pipeline.families) {
    const bool small = training.accounts.size() * named.family->features().size() < (1 << 25);
    if (small && !family_kind(named.name).uses_labels)
      fitter.workspace().keep(named.family, training.accounts);
  }
  examples = {pipeline.rows(fitter.workspace(), training.accounts), training.abnormal,
              training.weights};
  // Where the labels spread to is large, and few of those accounts will be asked about again.
  if (const Family* labels = pipeline.nearby_labels()) fitter.workspace().forget_state_of(*labels);
  repeat_without_labels(recipe.label_dropout, seed, prepared);
  return prepared;
}

// It leaves the workspace alone, so several can run at once.
void fuse_and_balance(const Recipe& recipe, uint64_t seed, Prepared& prepared) {
  auto& [pipeline, examples] = prepared;
  if (recipe.balance_first) balance_examples(recipe, seed, prepared);
  pipeline.fusion = fit_fusion(recipe.fusion, examples.rows, seed);
  if (pipeline.fusion) examples.rows = pipeline.fusion->apply(std::move(examples.rows));
  if (!recipe.balance_first) balance_examples(recipe, seed, prepared);
}

}  // namespace

std::vector<Feature> Pipeline::features() const {
  std::vector<Feature> all;
  for (const NamedFamily& named : families) {
    std::ranges::move(named.family->features(), std::back_inserter(all));
  }
  return all;
}

bool Pipeline::reads_amounts_or_times() const {
  return std::ranges::any_of(
      families, [](const NamedFamily& named) { return named.family->reads_amounts_or_times(); });
}

bool Pipeline::knows(Workspace& workspace, AccountId account) const {
  return workspace.graph().degree(account).total() > 0 &&
         std::ranges::all_of(families, [&](const NamedFamily& named) {
           return named.family->knows(workspace, account);
         });
}

const NearbyLabels* Pipeline::nearby_labels() const {
  for (const NamedFamily& named : families) {
    if (const auto* labels = dynamic_cast<const NearbyLabels*>(named.family.get())) return labels;
  }
  return nullptr;
}

void Pipeline::take_labels(const Labels& fresh) {
  const NearbyLabels* const labels = nearby_labels();
  for (NamedFamily& named : families) {
    if (named.family.get() == labels) named.family = labels->with(fresh);
  }
}

void Pipeline::blank_label_columns(Matrix& rows) const {
  const auto [first, width] = columns_of(*this, nearby_labels());
  for (size_t r = 0; r < rows.rows(); ++r) {
    std::ranges::copy(NearbyLabels::blank_row().first(width), rows.row(r).begin() + first);
  }
}

Matrix Pipeline::rows(Workspace& workspace, std::span<const AccountId> accounts) const {
  // Later families may keep the rows of earlier ones, which then need no second computing.
  std::vector<Matrix> parts(families.size());
  for (size_t f = families.size(); f-- > 0;)
    parts[f] = workspace.rows(families[f].family, accounts);
  return parts.size() == 1 ? std::move(parts.front()) : join_columns(parts);
}

void Pipeline::for_each_block(
    Workspace& workspace, std::span<const AccountId> accounts,
    const std::function<void(std::span<const AccountId> block, Matrix rows)>& use) const {
  const size_t size = std::clamp<size_t>((1 << 21) / features().size(), 512, 1 << 15);
  workspace.expect(accounts.size());
  Progress progress("Describing accounts", accounts.size());
  for (size_t first = 0; first < accounts.size(); first += size) {
    const auto block = accounts.subspan(first, std::min(size, accounts.size() - first));
    use(block, rows(workspace, block));
    progress.advance(block.size());
  }
  workspace.expect(0);
}

std::vector<float> Pipeline::log_odds(Workspace& workspace, std::span<const AccountId> accounts,
                                      LabelColumns labels) const {
  // A hub among ordinary accounts would keep the other threads waiting, so hubs go together.
  constexpr uint64_t kHubTransfers = 5000;
  const auto is_hub = [&](AccountId account) {
    return workspace.graph().degree(account).total() > kHubTransfers;
  };
  std::array<std::vector<AccountId>, 2> groups;
  groups[0].reserve(accounts.size());
  for (const AccountId account : accounts) groups[is_hub(account)].push_back(account);
  std::array results{std::vector<float>(groups[0].size()), std::vector<float>(groups[1].size())};
  const auto judge = [&](size_t group, std::span<const AccountId> block, Matrix rows) {
    if (labels == LabelColumns::kBlank) blank_label_columns(rows);
    std::ranges::copy(log_odds_of(std::move(rows)),
                      &results[group][block.data() - groups[group].data()]);
  };

  workspace.expect(accounts.size());
  if (workspace.expects_all()) {
    // A tile's rows go from the families to the classifier without leaving the cache.
    constexpr size_t kTile = 512;
    const size_t hubs = groups[1].size();
    rows(workspace, accounts.first(1));
    Progress progress("Describing accounts", accounts.size());
    parallel_tasks(hubs + piece_count(groups[0].size(), kTile), [&](size_t task) {
      const std::span<const AccountId> rest =
          task < hubs ? std::span(groups[1]).subspan(task, 1)
                      : std::span(groups[0]).subspan((task - hubs) * kTile);
      const auto tile = rest.first(std::min(kTile, rest.size()));
      judge(task < hubs, tile, rows(workspace, tile));
      progress.advance(tile.size());
    });
    workspace.expect(0);
  } else {
    for (const size_t group : {0, 1}) {
      for_each_block(workspace, groups[group], [&](std::span<const AccountId> block, Matrix rows) {
        judge(group, block, std::move(rows));
      });
    }
  }

  std::vector<float> all(accounts.size());
  std::array<size_t, 2> next{};
  for (size_t i = 0; i < accounts.size(); ++i) {
    const bool hub = is_hub(accounts[i]);
    all[i] = results[hub][next[hub]++];
  }
  return all;
}

std::vector<float> Pipeline::log_odds_of(Matrix rows) const {
  if (fusion) rows = fusion->apply(std::move(rows));
  if (classifier) return classifier->log_odds(rows);
  return {rows.values().begin(), rows.values().end()};
}

void Pipeline::save(Writer& writer) const {
  writer.value<uint32_t>(families.size());
  for (const NamedFamily& named : families) named.save(writer);
  save_fusion(fusion.get(), writer);
  writer.value<uint8_t>(classifier != nullptr);
  if (classifier) classifier->save(writer);
}

Pipeline Pipeline::load(Reader& reader) {
  Pipeline pipeline;
  for (auto left = reader.value<uint32_t>(); left > 0; --left) {
    pipeline.families.push_back(NamedFamily::load(reader));
  }
  pipeline.fusion = load_fusion(reader);
  if (reader.value<uint8_t>() != 0) pipeline.classifier = load_classifier(reader);
  size_t width = pipeline.features().size();
  Reader::expect(width > 0 && (!pipeline.fusion || pipeline.fusion->inputs() == width));
  if (pipeline.fusion) width = pipeline.fusion->outputs();
  Reader::expect(width == (pipeline.classifier ? pipeline.classifier->input_width() : 1));
  return pipeline;
}

std::string describe_gan_check(double share_told_apart) {
  return fmt::format(
      "A fresh discriminator tells {:.0f}% of real and generated rows apart (50% is a perfect "
      "GAN).",
      100 * share_told_apart);
}

Prepared prepare(const Recipe& recipe, FamilyFitter& fitter, const TrainingAccounts& training,
                 uint64_t seed) {
  Prepared prepared = describe_examples(recipe, fitter, training, seed);
  if (!recipe.is_anomaly_score()) fuse_and_balance(recipe, seed, prepared);
  return prepared;
}

std::vector<Pipeline> fit_pipelines(const Recipe& recipe, FamilyFitter& fitter,
                                    std::span<const TrainingAccounts* const> sets, uint64_t seed) {
  std::vector<Pipeline> pipelines;
  while (pipelines.size() < sets.size()) {
    const size_t at_once = std::min<size_t>(thread_count(), sets.size() - pipelines.size());
    std::vector<Prepared> wave;
    for (const TrainingAccounts* set : sets.subspan(pipelines.size(), at_once)) {
      wave.push_back(describe_examples(recipe, fitter, *set, seed));
    }
    side_by_side(recipe.is_anomaly_score() ? 0 : at_once, [&](size_t i) {
      fuse_and_balance(recipe, seed, wave[i]);
      wave[i].pipeline.classifier = fit_classifier(recipe.classifier, wave[i].examples, seed);
    });
    for (Prepared& prepared : wave) pipelines.push_back(std::move(prepared.pipeline));
  }
  return pipelines;
}

}  // namespace chainsift
