#include "native/request.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "base/error.h"
#include "jobs/options.h"
#include "native/arrow_data.h"
#include "native/call.h"

namespace chainsift {

int Request::configure(Job& job, const Options& options, Flags* recipe) const {
  job.input.paths = paths;
  job.input.ledger = ledger;
  job.input.settings.tables = tables;
  job.label_paths = label_paths;
  int threads = 0;
  const Options all = options + job.input.settings.options() + Options{threads_option(threads)};
  for (const auto& [name, value] : flags) {
    if (const auto option = std::ranges::find(all, name, &Option::name); option != all.end()) {
      option->set(value);
    } else if (recipe != nullptr) {
      recipe->emplace_back(name, value);
    } else {
      fail<UsageError>("there is no option --{}", name);
    }
  }
  return threads;
}

void bind_request(nb::module_& module) {
  nb::class_<Ledger>(module, "Ledger")
      .def_prop_ro("transfer_count", &Ledger::transfer_count)
      .def_prop_ro("account_count", &Ledger::account_count)
      .def_prop_ro("chain", [](const Ledger& ledger) { return python_text(ledger.chain()); })
      .def("holds", [](const Ledger& ledger, const std::string& address) {
        return released([&] { return ledger.find(address).has_value(); });
      });

  nb::class_<Request>(module, "Request")
      .def(nb::init<>())
      .def_rw("paths", &Request::paths)
      .def_rw("label_paths", &Request::label_paths)
      .def_rw("accounts_path", &Request::accounts_path)
      .def_rw("model_path", &Request::model_path)
      .def_rw("flags", &Request::flags)
      .def("set_ledger", [](Request& request, const Ledger& ledger) { request.ledger = ledger; })
      .def("set_model", [](Request& request, const Model& model) { request.model = model; })
      .def("add_table", [](Request& request, const std::string& name, nb::handle table) {
        request.tables[name] = take_table(table);
      });

  module.def("check_output", check_output);
  module.def("read", [](const Request& request) {
    Job job;
    const int threads = request.configure(job, {});
    return released([&] { return job.input.read(); }, threads);
  });
}

}  // namespace chainsift
