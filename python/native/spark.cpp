#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "base/caller.h"
#include "base/error.h"
#include "distribute/dealing.h"
#include "distribute/scores.h"
#include "distribute/training.h"
#include "ingest/read_labels.h"
#include "jobs/score.h"
#include "jobs/train.h"
#include "native/call.h"
#include "native/request.h"
#include "native/results.h"

namespace chainsift {
namespace {

using distribute::Letter;
using Letters = std::vector<Letter>;
using PythonLetter = std::tuple<int32_t, uint32_t, uint64_t, nb::bytes>;

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
nb::bytes bytes_of(std::string_view text) { return nb::bytes(text.data(), text.size()); }

// Both take one letter at a time, so that the letters are never all in memory twice.
Letters take_letters(nb::handle iterable) {
  Letters letters;
  for (const nb::handle item : iterable) {
    const auto [to, kind, from, bytes] = nb::cast<PythonLetter>(item);
    letters.push_back({to, kind, from, std::string(view_of(bytes))});
  }
  return letters;
}

nb::list give_letters(Letters letters) {
  nb::list list;
  for (Letter& letter : letters) {
    const std::string bytes = std::move(letter.bytes);
    list.append(nb::make_tuple(letter.to, letter.kind, letter.from, bytes_of(bytes)));
  }
  return list;
}

// A job's driver stays on the Python thread, whose job group and Ctrl-C then hold for Spark's work.
class PythonCluster : public distribute::Cluster, public Caller {
 public:
  explicit PythonCluster(nb::handle cluster) : cluster_(cluster) {}

  template <class Work>
  auto drive(Work work, int threads) {
    std::invoke_result_t<Work> result;
    const nb::gil_scoped_release release;
    const WorkingFor working(this);
    with_threads(threads, [&] { result = work(); });
    return result;
  }

  uint32_t partitions() const override {
    const nb::gil_scoped_acquire acquire;
    return nb::cast<uint32_t>(cluster_.attr("partitions"));
  }
  Letters read(const distribute::Step& step) override {
    const nb::gil_scoped_acquire acquire;
    return take_letters(cluster_.attr("read")(step.name, step.writes));
  }
  Letters run(const distribute::Step& step) override {
    const nb::gil_scoped_acquire acquire;
    return take_letters(
        cluster_.attr("run")(step.name, bytes_of(step.orders), step.reads, step.writes));
  }
  void hear(std::string_view text, bool narration) override {
    const nb::gil_scoped_acquire acquire;
    nb::module_::import_("chainsift._errors").attr("log")(python_text(text), narration);
  }

 private:
  nb::handle cluster_;
};

Model train(const Request& request, nb::handle carrier, size_t pool) {
  TrainJob job;
  const int threads = request.configure(job, job.options(), &job.recipe);
  PythonCluster cluster(carrier);
  const auto work = [&] {
    const Recipe recipe = job.checked_recipe();
    const Labels labels = read_labels(job.label_paths, job.group_column, nullptr, request.tables);
    return distribute::train(cluster, {recipe, labels, job.asset, job.seed, pool});
  };
  return cluster.drive(work, threads);
}

nb::bytes score(const Request& request, nb::handle carrier) {
  ScoreJob job;
  const int threads = request.configure(job, job.options());
  PythonCluster cluster(carrier);
  const auto work = [&] {
    std::optional<Labels> labels;
    if (!job.label_paths.empty())
      labels = read_labels(job.label_paths, "", nullptr, request.tables);
    return distribute::score(cluster, {request.model, std::move(labels), job.base_rate,
                                       static_cast<uint64_t>(job.reasons)});
  };
  return bytes_of(cluster.drive(work, threads));
}

nb::list deal(const Request& request, uint32_t partitions, uint64_t piece, int threads) {
  Job job;
  request.configure(job, {});
  const ReadSettings& settings = job.input.settings;
  const auto work = [&] {
    return distribute::deal_transfers(job.input.paths.at(0), settings, partitions, piece);
  };
  return give_letters(released(work, threads));
}

nb::list run_task(const nb::bytes& orders, uint32_t partition, nb::handle letters, int threads) {
  Letters inbox = take_letters(letters);
  const std::string_view view = view_of(orders);
  return give_letters(
      released([&] { return distribute::run_task(view, partition, std::move(inbox)); }, threads));
}

nb::object open_scores(const nb::bytes& outcome, const nb::bytes& letter, int threads) {
  const std::string_view last = view_of(outcome), blocks = view_of(letter);
  const auto work = [&](const OpenWriter& open) {
    TableWriter writer = open();
    distribute::open_scores(last, blocks, [&](const Table& block) { writer.write(block); });
  };
  return written_table(work, threads);
}

nb::object score_columns(bool with_labels) {
  return written_table(
      [&](const OpenWriter& open) { open().write(distribute::score_columns(with_labels)); });
}

}  // namespace

void bind_spark(nb::module_& module) {
  module.attr("most_partitions") = distribute::kMostPartitions;
  module.attr("usual_pool") = distribute::TrainRequest().pool;
  module.attr("scores_kind") = static_cast<int>(distribute::kScores);
  module.def("train_on_cluster", train);
  module.def("score_on_cluster", score);
  module.def("deal_piece", deal);
  module.def("run_task", run_task);
  module.def("open_scores", open_scores);
  module.def("score_columns", score_columns);
}

}  // namespace chainsift
