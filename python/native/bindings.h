#pragma once

#include <nanobind/nanobind.h>

namespace chainsift {

namespace nb = nanobind;

// Each is in a file of its own, and is called from module.cpp.
void bind_model(nb::module_& module);
void bind_request(nb::module_& module);
void bind_jobs(nb::module_& module);
void bind_spark(nb::module_& module);

}  // namespace chainsift
