#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>

#include "base/caller.h"
#include "base/progress.h"
#include "evaluate/summary.h"
#include "jobs/evaluate.h"
#include "jobs/explain.h"
#include "jobs/features.h"
#include "jobs/options.h"
#include "jobs/score.h"
#include "jobs/trace.h"
#include "jobs/train.h"
#include "native/call.h"
#include "native/request.h"
#include "native/results.h"

namespace chainsift {
namespace {

// Each option's name, default and help.
template <class Settings>
nb::list options_of() {
  Settings defaults;
  nb::list list;
  for (const Option& option : defaults.options()) {
    const auto cast = []<class T>(const T* value) -> nb::object {
      if constexpr (std::is_arithmetic_v<T>) return nb::cast(*value);
      return nb::none();
    };
    nb::object value = std::visit(cast, option.field);
    if (value.is_none() && !option.get().empty()) value = python_text(option.get());
    list.append(nb::make_tuple(option.name, value, explain(option)));
  }
  return list;
}

struct Everywhere {
  int threads = 0;
  Options options() { return {threads_option(threads)}; }
};

nb::dict option_groups() {
  nb::dict groups;
  groups["train"] = options_of<TrainJob>();
  groups["score"] = options_of<ScoreJob>();
  groups["evaluate"] = options_of<EvaluateJob>();
  groups["features"] = options_of<FeaturesJob>();
  groups["explain"] = options_of<ExplainJob>();
  groups["trace"] = options_of<TraceJob>();
  groups["recipe"] = options_of<Recipe>();
  groups["reading"] = options_of<ReadSettings>();
  groups["everywhere"] = options_of<Everywhere>();
  return groups;
}

void choose_model(const Request& request, ModelChoice& choice) {
  request.model ? choice.give(*request.model) : choice.option().set(request.model_path);
}

nb::tuple train(const Request& request) {
  TrainJob job;
  const int threads = request.configure(job, job.options(), &job.recipe);
  TrainedModel trained = released([&] { return job.run(); }, threads);
  return nb::make_tuple(std::move(trained.model),
                        trained.held_out ? evaluation_json(*trained.held_out) : "");
}

nb::object score(const Request& request) {
  ScoreJob job;
  const int threads = request.configure(job, job.options());
  job.accounts_path = request.accounts_path;
  choose_model(request, job.model);
  return written_table([&](const OpenWriter& open) { job.run(open); }, threads);
}

std::string evaluate_methods(const Request& request) {
  EvaluateJob job;
  const int threads = request.configure(job, job.options(), &job.recipe);
  const auto work = [&] {
    const Evaluation evaluation = job.run();
    narrate(evaluation_text(evaluation));
    for (const std::string& warning : audit_warnings(evaluation.audit)) note(warning);
    return evaluation_json(evaluation);
  };
  return released(work, threads);
}

nb::object features(const Request& request) {
  FeaturesJob job;
  const int threads = request.configure(job, job.options());
  job.model_path = request.model_path;
  job.given_model = request.model;
  return written_table([&](const OpenWriter& open) { job.run(open); }, threads);
}

std::unique_ptr<ExplainedAccount> explain_address(const std::string& address,
                                                  const Request& request) {
  ExplainJob job;
  const int threads = request.configure(job, job.options());
  job.address = address;
  choose_model(request, job.model);
  return released([&] { return std::make_unique<ExplainedAccount>(std::move(job)); }, threads);
}

std::unique_ptr<TracedFunds> trace_address(const std::string& address, const Request& request) {
  TraceJob job;
  const int threads = request.configure(job, job.options());
  job.address = address;
  return released([&] { return std::make_unique<TracedFunds>(std::move(job)); }, threads);
}

template <class Result>
auto report(std::string (Result::*make)() const) {
  return [make](const Result& result) {
    return python_text(released([&] { return (result.*make)(); }));
  };
}

template <class Result>
void save(const Result& result, const std::string& path) {
  released([&] { result.save(path); });
}

}  // namespace

void bind_jobs(nb::module_& module) {
  nb::class_<ExplainedAccount>(module, "ExplainedAccount")
      .def("text", report(&ExplainedAccount::text))
      .def("json", report(&ExplainedAccount::json))
      .def("html", report(&ExplainedAccount::html))
      .def("save", save<ExplainedAccount>);
  nb::class_<TracedFunds>(module, "TracedFunds")
      .def("summary", report(&TracedFunds::summary))
      .def("text", report(&TracedFunds::text))
      .def("json", report(&TracedFunds::json))
      .def("save", save<TracedFunds>)
      .def("steps", [](const TracedFunds& traced) {
        return written_table([&](const OpenWriter& open) { traced.write(open); });
      });
  module.def("option_groups", option_groups);
  module.def("threshold_score", threshold_score);
  module.def("train", train);
  module.def("score", score);
  module.def("evaluate", evaluate_methods);
  module.def("features", features);
  module.def("explain", explain_address);
  module.def("trace", trace_address);
}

}  // namespace chainsift
