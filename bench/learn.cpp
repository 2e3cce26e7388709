// Usage: bench_learn JOB FOLDER [OPTION=VALUE...]
// Runs one part of src/learn on arrays that a learn_*.py script has left in FOLDER, leaves its
// results there, and prints a line "NAME NUMBER" for each time or figure.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/file.h"
#include "learn/forest.h"
#include "learn/gan.h"
#include "learn/lightgbm.h"
#include "learn/node2vec.h"
#include "learn/svd.h"

namespace chainsift {
namespace {

template <class Work>
auto timed(const char* name, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  fmt::print("{} {}\n", name, taken.count());
  return result;
}

double largest_gap(std::span<const float> ours, std::span<const double> theirs) {
  double gap = 0;
  for (size_t i = 0; i < ours.size(); ++i) gap = std::max(gap, std::abs(ours[i] - theirs[i]));
  return gap;
}

struct Bench {
  std::string folder;
  ClassifierSettings classifier;
  GanSettings networks;
  Node2VecSettings walks;
  int rank = 64;
  uint64_t seed = 1;

  Options options() {
    return classifier.options() + networks.options() + walks.options() +
           Options{{"rank", &rank}, {"seed", &seed}};
  }

  SparseMatrix sparse(const std::string& name) const {
    const std::string bytes = read_file(folder + "/" + name);
    Reader reader(bytes);
    return SparseMatrix::load(reader);
  }

  Matrix dense(const std::string& name) const { return to_dense(sparse(name)); }

  Examples examples() const {
    const Matrix labels = dense("labels");
    return {dense("train"), std::vector<uint8_t>(labels.values().begin(), labels.values().end()),
            std::vector<float>(labels.values().size(), 1)};
  }

  void leave(const std::string& name, std::span<const float> values) const {
    write_file(folder + "/" + name,
               {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }

  void svd() const {
    const SparseMatrix matrix = sparse("matrix");
    const Svd result = timed("seconds", [&] { return truncated_svd(matrix, rank, seed); });
    leave("values", result.values);
    leave("vectors", result.vectors.values());
  }

  void classify() const {
    const Examples given = examples();
    const Matrix rows = dense("test");
    const auto model = timed("fit", [&] { return fit_classifier(classifier, given, seed); });
    leave("scores", timed("score", [&] { return model->log_odds(rows); }));
  }

  void gan() const {
    const Matrix real = dense("train");
    Random random(seed);
    Gan trained = timed("seconds", [&] { return Gan(networks, real, random); });
    leave("rows", trained.generate(real.rows(), random).values());
  }

  void embed() const {
    const SparseMatrix graph = sparse("matrix");
    leave("embeddings", timed("seconds", [&] { return node2vec(graph, walks, seed); }).values());
  }

  // The same trees, scored and explained by us and by LightGBM.
  void forest() const {
    Matrix rows = dense("test");
    const LightGbm library(classifier, examples(), seed);
    const Forest ours(rows.cols(), Forest::Sum::kLogOdds, library.nodes());
    const auto scores = timed("score", [&] { return ours.log_odds(rows); });
    const auto their_scores = timed("library_score", [&] { return library.log_odds(rows); });
    fmt::print("score_gap {}\n", largest_gap(scores, their_scores));

    rows.resize(std::min<size_t>(rows.rows(), 500), rows.cols());
    const Matrix shares = timed("explain", [&] { return ours.contributions(rows); })->values;
    const auto theirs = timed("library_explain", [&] { return library.contributions(rows); });
    double gap = 0;
    for (size_t r = 0; r < rows.rows(); ++r) {
      gap = std::max(gap,
                     largest_gap(shares.row(r), std::span(theirs).subspan(r * (rows.cols() + 1))));
    }
    fmt::print("explain_gap {}\n", gap);

    rows.resize(1, rows.cols());
    timed("score_one", [&] { return ours.log_odds(rows); });
    timed("explain_one", [&] { return ours.contributions(rows); });
  }
};

void run(const std::vector<std::string>& words) {
  const std::map<std::string, void (Bench::*)() const> jobs{{"svd", &Bench::svd},
                                                            {"classify", &Bench::classify},
                                                            {"gan", &Bench::gan},
                                                            {"node2vec", &Bench::embed},
                                                            {"forest", &Bench::forest}};
  if (words.size() < 2 || !jobs.contains(words[0])) fail("give a job and a folder");
  Bench bench{words[1]};
  const Options options = bench.options();
  for (const std::string& word : std::span(words).subspan(2)) {
    const std::string name = word.substr(0, word.find('='));
    const auto option = std::ranges::find(options, name, &Option::name);
    if (option == options.end()) fail("there is no option {}", name);
    option->set(word.substr(name.size() + 1));
  }
  (bench.*jobs.at(words[0]))();
}

}  // namespace
}  // namespace chainsift

int main(int count, char** words) try {
  chainsift::run({words + 1, words + count});
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_learn: %s\n", error.what());
  return 1;
}
