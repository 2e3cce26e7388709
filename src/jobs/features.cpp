#include "jobs/features.h"

#include "base/caller.h"
#include "base/error.h"
#include "detect/trainer.h"
#include "jobs/options.h"

namespace chainsift {
namespace {

void add_columns(const std::vector<Feature>& features, const Matrix& rows, Table& table) {
  Matrix columns;
  transpose(rows, columns);
  for (size_t c = 0; c < features.size(); ++c) {
    table.push_back({features[c].name, std::vector(columns.row(c).begin(), columns.row(c).end())});
  }
}

std::vector<Feature> fused_features(const Pipeline& pipeline) {
  return numbered_features("fused", pipeline.fusion ? pipeline.fusion->outputs() : 0,
                           "what the classifier reads");
}

void write_meanings(const Pipeline& pipeline, TableWriter& writer) {
  const std::vector<Feature> parts[] = {pipeline.features(), fused_features(pipeline)};
  std::vector<std::string_view> names, sentences;
  for (const std::vector<Feature>& features : parts) {
    for (const Feature& feature : features) {
      names.emplace_back(feature.name);
      sentences.emplace_back(feature.sentence);
    }
  }
  writer.write({{"feature", names}, {"meaning", sentences}});
}

void write_values(const Pipeline& pipeline, Workspace& workspace, TableWriter& writer) {
  const std::vector<Feature> features = pipeline.features();
  pipeline.for_each_block(workspace, all_accounts(workspace.ledger()),
                          [&](std::span<const AccountId> block, Matrix rows) {
                            std::vector<std::string_view> addresses;
                            for (const AccountId account : block)
                              addresses.push_back(workspace.ledger().address(account));
                            Table table = {{"address", std::move(addresses)}};
                            add_columns(features, rows, table);
                            if (pipeline.fusion)
                              add_columns(fused_features(pipeline),
                                          pipeline.fusion->apply(std::move(rows)), table);
                            writer.write(table);
                          });
}

}  // namespace

Options FeaturesJob::options() {
  std::vector<std::string> label_free;
  for (const FamilyKind& kind : family_kinds()) {
    if (!kind.uses_labels) label_free.emplace_back(kind.name);
  }
  return {{.name = "features",
           .field = &families,
           .help = "With no model, the families to write (statistical unless told)",
           .choices = label_free},
          {"describe", &describe, "Write each column's name and meaning instead"},
          asset_option(asset),
          seed_option(seed)};
}

void FeaturesJob::run(const OpenWriter& open) const {
  const bool has_model = given_model || !model_path.empty();
  if (has_model && (!families.empty() || !asset.empty())) {
    fail<UsageError>("--model fixes the features and the asset: leave out --features and --asset");
  }
  Model model = model_path.empty() ? given_model.value_or(Model()) : load_model(model_path);
  const Ledger ledger = input.read();
  if (!has_model) model.basis = choose_basis(ledger, {}, asset);
  narrate(fmt::format("Asset: {}.", model.basis.describe_asset()));
  Workspace workspace(ledger, model.basis.view_of(ledger));
  if (!has_model) {
    FamilyFitter fitter(workspace, {}, seed);
    for (const std::string& name : families) model.pipeline.families.push_back(fitter.fit(name));
    if (families.empty()) model.pipeline.families.push_back(fitter.fit("statistical"));
  }

  TableWriter writer = open();
  describe ? write_meanings(model.pipeline, writer)
           : write_values(model.pipeline, workspace, writer);
  writer.commit();
}

}  // namespace chainsift
