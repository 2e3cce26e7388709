#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/common.h"
#include "detect/trainer.h"

namespace chainsift {
namespace {

void add_columns(const std::vector<Feature>& features, const Matrix& rows, Table& table) {
  Matrix columns;
  transpose(rows, columns);
  for (size_t c = 0; c < features.size(); ++c) {
    table.push_back({features[c].name, std::vector(columns.row(c).begin(), columns.row(c).end())});
  }
}

class Features : public Command {
 public:
  CommandInfo info() const override {
    return {"features",
            "Write each account's features and embeddings, for your own work",
            {"features transfers.parquet -o features.parquet",
             "features transfers.parquet --model my.model -o embeddings.parquet",
             "features transfers.csv --features original,gcn-autoencoder --describe"}};
  }

  Syntax syntax() override {
    std::vector<std::string> label_free;
    for (const FamilyKind& kind : family_kinds()) {
      if (!kind.uses_labels) label_free.emplace_back(kind.name);
    }
    return {
        input_.positionals(),
        Options{model_option(model_path_, "Write what this model reads, and its fused embedding"),
                {.name = "features",
                 .field = &families_,
                 .help = "With no model, the families to write (statistical unless told)",
                 .choices = label_free},
                {"describe", &describe_, "Write each column's name and meaning instead"},
                output_option(output_, "The .csv, .parquet or .jsonl file to write"),
                asset_option(asset_),
                seed_option(seed_),
                json_option(json_)} +
            input_.settings.options()};
  }

  void run() override {
    if (!model_path_.empty() && (!families_.empty() || !asset_.empty())) {
      fail<UsageError>(
          "--model fixes the features and the asset: leave out --features and --asset");
    }
    const TableFormat format = output_format(output_, json_);
    check_output(output_, {input_.paths, {model_path_}});
    Model model = model_path_.empty() ? Model() : load_model(model_path_);
    const Ledger ledger = input_.read();
    if (model_path_.empty()) model.basis = choose_basis(ledger, {}, asset_);
    note(fmt::format("Asset: {}.", model.basis.describe_asset()));
    Workspace workspace(ledger, model.basis.view_of(ledger));
    if (model_path_.empty()) {
      FamilyFitter fitter(workspace, {}, seed_);
      if (families_.empty()) families_ = {"statistical"};
      for (const std::string& name : families_) model.pipeline.families.push_back(fitter.fit(name));
    }

    TableWriter writer(output_, format);
    describe_ ? write_meanings(model.pipeline, writer)
              : write_values(model.pipeline, workspace, writer);
    writer.commit();
  }

 private:
  static std::vector<Feature> fused_features(const Pipeline& pipeline) {
    return numbered_features("fused", pipeline.fusion ? pipeline.fusion->outputs() : 0,
                             "what the classifier reads");
  }

  static void write_meanings(const Pipeline& pipeline, TableWriter& writer) {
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

  static void write_values(const Pipeline& pipeline, Workspace& workspace, TableWriter& writer) {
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

  Input input_;
  std::vector<std::string> families_;
  std::string model_path_, asset_;
  std::string output_ = "-";
  uint64_t seed_ = 1;
  bool describe_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> features_command() { return std::make_unique<Features>(); }

}  // namespace chainsift
