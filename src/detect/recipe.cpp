#include "detect/recipe.h"

#include <algorithm>

#include "base/error.h"
#include "features/catalogue.h"

namespace chainsift {

Options Recipe::options() {
  std::vector<std::string> family_names;
  for (const FamilyKind& kind : family_kinds()) family_names.emplace_back(kind.name);
  return Options{{.name = "features",
                  .field = &families,
                  .help = "The feature families, with commas between",
                  .choices = family_names}} +
         features.options() + fusion.options() + balancer.options() +
         Options{
             {"balance-first", &balance_first, "Balance before the fusion rather than after it"}} +
         classifier.options() +
         Options{
             {"unlabelled-ratio", &unlabelled_ratio,
              "Unlabelled accounts to learn from as presumed normal, for each labelled one", 0,
              1000},
             {"unlabelled-weight", &unlabelled_weight,
              "The weight of such an account beside a labelled one", 0.001, 1},
             {"label-dropout", &label_dropout,
              "The share of examples shown again with no labels nearby, so that the model also "
              "works far from its labels",
              0, 1},
             {.name = "threshold",
              .field = &threshold,
              .help = "Calibrate and choose the threshold on held-out training labels, or keep "
                      "the classifier's own 0.5",
              .choices = {"held-out", "classifier"}},
             {"false-alarm-rate", &false_alarm_rate,
              "The share of normal accounts that may be flagged; 0 chooses by best F1", 0, 1},
         };
}

bool Recipe::is_anomaly_score() const {
  return families.size() == 1 && families.front() == "reconstruction-error";
}

std::span<const Method> methods() {
  // The SDA's columns are much alike, and trees that choose among all of them overfit.
  static const Flags::value_type few_features = {"tree-feature-share", "0.1"};
  static const std::vector<Method> all = {
      {"sift",
       "An account's behaviour, its neighbours, motifs and the labels nearby, in boosted trees",
       {{"features", "behaviour,neighbourhood,motifs,nearby-labels"},
        {"trees", "160"},
        {"tree-rate", "0.08"},
        {"tree-leaves", "31"},
        {"tree-bins", "63"},
        {"tree-feature-share", "0.3"},
        {"tree-l2", "1"}}},
      {"hnnd",
       "HNND: statistics, T2GAT and a graph autoencoder, fused by a denoising autoencoder",
       {{"features", "statistical,t2gat,gcn-autoencoder"}, {"fusion", "sda"}, few_features}},
      {"svd-gan",
       "SVD-GAN: singular vectors of the adjacency matrix, balanced by a GAN; needs no amounts or "
       "times",
       {{"features", "svd"},
        {"balancer", "gan"},
        {"classifier", "xgboost"},
        {"tree-feature-share", "0.125"}}},
      {"hnnd-no-t2gat",
       "HNND without T2GAT",
       {{"features", "statistical,gcn-autoencoder"}, {"fusion", "sda"}, few_features}},
      {"hnnd-no-gcn",
       "HNND without its graph autoencoder",
       {{"features", "statistical,t2gat"}, {"fusion", "sda"}, few_features}},
      {"hnnd-no-sda",
       "HNND without its denoising autoencoder",
       {{"features", "statistical,t2gat,gcn-autoencoder"}, few_features}},
      {"original", "8 counts and sums", {{"features", "original"}}},
      {"statistical", "HNND's 36 statistical features", {{"features", "statistical"}}},
      {"node2vec", "Embeddings learned from biased random walks", {{"features", "node2vec"}}},
      {"e-gcn",
       "The original features and a two-layer graph autoencoder over them",
       {{"features", "original,e-gcn"}}},
      {"gcn", "A two-layer GCN, trained on the labels", {{"features", "gcn"}}},
      {"gat", "A graph attention network, trained on the labels", {{"features", "gat"}}},
      {"lstm", "An LSTM over the account's latest transfers", {{"features", "lstm"}}},
      {"scsguard",
       "An attention GRU over the account's latest transfers",
       {{"features", "attention-gru"}}},
      {"xgb-graph",
       "GADBench's XGB-Graph: the statistical features with their one- and two-hop means",
       {{"features", "statistical,neighbour-means"},
        {"classifier", "xgboost"},
        {"trees", "300"},
        {"tree-depth", "8"},
        {"tree-rate", "0.05"},
        {"tree-feature-share", "0.25"}}},
      {"reconstruction-error",
       "How badly the graph autoencoder rebuilds an account's links; needs no labels",
       {{"features", "reconstruction-error"}}},
  };
  return all;
}

std::vector<std::string> method_names() {
  std::vector<std::string> names;
  for (const Method& method : methods()) names.push_back(method.name);
  return names;
}

Recipe make_recipe(std::string_view method, const Flags& changes) {
  Recipe recipe;
  Option{.name = "method", .field = &recipe.name, .choices = method_names()}.set(method);
  const Options options = recipe.options();
  for (const Flags* flags :
       {&std::ranges::find(methods(), recipe.name, &Method::name)->flags, &changes}) {
    for (const auto& [name, value] : *flags) {
      const auto option = std::ranges::find(options, name, &Option::name);
      if (option == options.end()) fail<UsageError>("a recipe has no option --{}", name);
      option->set(value);
    }
  }
  if (recipe.families.empty()) fail<UsageError>("--features needs at least one family");
  for (const std::string& family : recipe.families) {
    if (std::ranges::count(recipe.families, family) > 1) {
      fail<UsageError>("--features names {} twice", family);
    }
  }
  if (recipe.threshold == "classifier" && recipe.false_alarm_rate > 0) {
    fail<UsageError>("--false-alarm-rate needs --threshold held-out");
  }
  return recipe;
}

}  // namespace chainsift
