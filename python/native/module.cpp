#include "base/caller.h"
#include "base/error.h"
#include "native/call.h"

namespace chainsift {
namespace {

// A message may quote bytes of the input that are not UTF-8.
void raise_as(const char* kind, std::string_view message) {
  const nb::object type = nb::module_::import_("chainsift._errors").attr(kind);
  PyErr_SetObject(type.ptr(), type.attr("from_core")(python_text(message)).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Interrupted&) {
    PyErr_SetNone(PyExc_SystemExit);  // Only stop_running_calls lets it get this far.
  } catch (const UsageError& error) {
    raise_as("UsageError", error.what());
  } catch (const Error& error) {
    raise_as("Error", error.what());
  }
}

}  // namespace
}  // namespace chainsift

NB_MODULE(_core, module) {  // NOLINT: the macro's names and copies are nanobind's.
  using namespace chainsift;
  // A daemon thread or a notebook may well hold a ledger until the process ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(stop_running_calls));
  module.attr("version") = CHAINSIFT_VERSION;
  bind_model(module);
  bind_request(module);
  bind_jobs(module);
  bind_spark(module);
}
