// The HNND paper's Table 3 (baselines), Figure 4 (ablations) and Figures 5 and 6 (sweeps).
#include <algorithm>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "evaluate/evaluation.h"
#include "evaluate/reproduce/protocol.h"
#include "evaluate/reproduce/subgraph.h"

namespace chainsift {
namespace {

constexpr size_t kLargestSubgraph = 40'000;

// A table, and the recipe of each of its rows.
struct Experiment {
  ResultTable table;
  std::vector<std::pair<std::string, Recipe>> rows;
};

Experiment comparison(ResultTable table, const std::vector<std::string>& names,
                      const ReproduceSettings& settings) {
  Experiment experiment{std::move(table)};
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (std::find(names.begin(), name, *name) != name) continue;
    experiment.rows.emplace_back(*name, settings.recipe_of(*name));
  }
  return experiment;
}

Experiment sweep(ResultTable table, const std::string& option, const std::vector<int>& values,
                 const ReproduceSettings& settings) {
  table.is_sweep = true;
  Experiment experiment{std::move(table)};
  for (const int value : values) {
    const std::string text = std::to_string(value);
    experiment.rows.emplace_back(text, settings.recipe_of("hnnd", {{option, text}}));
  }
  return experiment;
}

std::vector<Experiment> plan(const ReproduceSettings& settings) {
  std::vector<std::string> rivals = {"original", "statistical", "node2vec", "e-gcn",
                                     "gat",      "scsguard",    "lstm",     "hnnd"};
  rivals.insert(rivals.end(), settings.more_methods.begin(), settings.more_methods.end());
  std::vector<Experiment> all = {
      comparison({"baselines", "Baselines", "Method"}, rivals, settings),
      comparison({"ablations", "Ablations", "Method"},
                 {"hnnd-no-t2gat", "hnnd-no-gcn", "hnnd-no-sda", "hnnd"}, settings)};
  if (settings.skip_sweeps) return all;
  all.push_back(sweep({"sequence_length", "Sweep of the sequence length", "Sequence length"},
                      "sequence-length", {1, 5, 10, 15, 30}, settings));
  all.push_back(sweep({"attention_size", "Sweep of the attention size", "Attention size"},
                      "attention-size", {2, 4, 8, 16}, settings));
  return all;
}

// A half, three quarters and all of the largest; those that the ledger cannot fill become one.
std::vector<size_t> subgraph_sizes(const Ledger& ledger, const ReproduceSettings& settings) {
  const size_t largest = settings.size > 0 ? settings.size : kLargestSubgraph;
  std::vector<size_t> sizes;
  for (const size_t quarters : {2, 3, 4}) {
    sizes.push_back(std::min(largest * quarters / 4, ledger.account_count()));
  }
  sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
  return sizes;
}

// The paper's cleaning. An account that it leaves out is still a counterparty of the others.
std::vector<LabelledAccount> cleaned(const Ledger& ledger, const Labels& labels,
                                     const ReproduceSettings& settings) {
  const Graph graph(ledger, {});
  std::vector<LabelledAccount> accounts = with_unlabelled_as_normal(ledger, labels);
  std::erase_if(accounts, [&](const LabelledAccount& one) {
    const Degree& degree = graph.degree(one.account);
    const int64_t transfers = degree.total() - degree.to_self;
    return transfers < settings.min_transfers || transfers > settings.max_transfers;
  });
  return accounts;
}

void run(std::span<Experiment> experiments, Trainer& trainer, const Split& split,
         const std::string& column) {
  // HNND as it stands is a row of every table.
  std::map<Flags, Metrics> measured;
  for (Experiment& experiment : experiments) {
    for (auto& [row, recipe] : experiment.rows) {
      const auto [entry, is_new] = measured.try_emplace(values_of(recipe.options()));
      if (is_new) {
        const Model model = trainer.train(recipe, split.train, accounts_of(split.test));
        entry->second = measure(predict(model, trainer.workspace(), split.test), 0, 0);
      }
      experiment.table.add(row, column, entry->second);
    }
  }
}

}  // namespace

Reproduction reproduce_hnnd(const Ledger& ledger, const Labels& labels,
                            const ReproduceSettings& settings) {
  const Graph graph(ledger, {});
  const Basis basis =
      choose_basis(ledger, accounts_of(match_labels(labels, ledger)), settings.asset);
  const std::vector<size_t> sizes = subgraph_sizes(ledger, settings);
  std::vector<Experiment> experiments = plan(settings);
  Reproduction result{"HNND"};
  result.remarks = {
      fmt::format("Subgraphs are drawn by random walks. Accounts with {} to {} transfers in one "
                  "are kept, and those with no label count as normal. Amounts: {}.",
                  with_commas(settings.min_transfers), with_commas(settings.max_transfers),
                  basis.describe_asset()),
      kReadingRemark};

  Progress progress("Running experiments", sizes.size() * settings.runs);
  for (const size_t size : sizes) {
    const std::string column = counted(size, "account");
    // Each step of a sweep trains T2GAT anew, so only the largest subgraphs are swept.
    const auto chosen = std::span(experiments).first(size == sizes.back() ? experiments.size() : 2);
    size_t done = 0, kept = 0, abnormal = 0;
    for (int number = 0; number < settings.runs; ++number, progress.advance()) {
      Random random(settings.seed, size * 100 + number);
      const Ledger subgraph = walk_subgraph(ledger, graph, size, random);
      const std::vector<LabelledAccount> accounts = cleaned(subgraph, labels, settings);
      const std::optional<Split> split = split_80_20(accounts, random.bits());
      if (!split) continue;
      Trainer trainer(subgraph, basis, random.bits());
      run(chosen, trainer, *split, column);
      ++done;
      kept += accounts.size();
      abnormal += count_abnormal(accounts);
    }
    std::string remark = fmt::format("{}{}: {}.", column,
                                     size == ledger.account_count() ? " (the whole ledger)" : "",
                                     counted(done, "run"));
    if (done > 0) {
      remark += fmt::format(" The cleaning kept {} on average, {} of them abnormal.",
                            with_commas(kept / done), with_commas(abnormal / done));
    }
    if (const size_t dropped = settings.runs - done; dropped > 0) {
      remark += fmt::format(" Left out {} with fewer than {} accounts of a class.",
                            counted(dropped, "sample"), kFewestOfAClass);
    }
    note(remark);
    result.remarks.push_back(remark);
  }

  for (Experiment& experiment : experiments) {
    if (!experiment.table.rows.empty()) result.tables.push_back(std::move(experiment.table));
  }
  if (result.tables.empty()) {
    fail(
        "no subgraph has {0} abnormal and {0} normal accounts with {1} to {2} transfers. Lower "
        "--min-transfers, raise --size or give more labels",
        kFewestOfAClass, settings.min_transfers, settings.max_transfers);
  }
  return result;
}

}  // namespace chainsift
