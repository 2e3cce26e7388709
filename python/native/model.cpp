#include "detect/model.h"

#include <nanobind/stl/string.h>

#include "detect/builtin.h"
#include "native/call.h"

namespace chainsift {

// A model never changes once Python has it, so any number of threads may use it.
void bind_model(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def_static("builtin", builtin_model)
      .def_static(
          "load",
          [](const std::string& path) { return released([&] { return load_model(path); }); })
      .def_static("from_bytes",
                  [](const nb::bytes& bytes) {
                    const std::string_view view(bytes.c_str(), bytes.size());
                    return released([&] { return parse_model(view, "the given data"); });
                  })
      .def("save", [](const Model& model,
                      const std::string& path) { released([&] { save_model(model, path); }); })
      .def("to_bytes",
           [](const Model& model) {
             const std::string bytes = released([&] { return model_bytes(model); });
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def_ro("method", &Model::method);
}

}  // namespace chainsift
