#include "native/arrow_data.h"

#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/table.h>

#include "base/error.h"
#include "native/call.h"

namespace chainsift {
namespace {

constexpr const char* kCapsuleName = "arrow_array_stream";

void check(const arrow::Status& status) {
  if (!status.ok()) fail("cannot pass the table: {}", status.message());
}

void drop_stream(void* pointer) noexcept {
  const std::unique_ptr<ArrowArrayStream> stream(static_cast<ArrowArrayStream*>(pointer));
  if (stream->release != nullptr) stream->release(stream.get());
}

}  // namespace

std::shared_ptr<ArrowArrayStream> take_stream(nb::handle table) {
  const nb::object capsule = table.attr("__arrow_c_stream__")();
  auto* theirs = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kCapsuleName));
  if (theirs == nullptr) throw nb::python_error();
  std::shared_ptr<ArrowArrayStream> ours(new ArrowArrayStream(*theirs), drop_stream);
  theirs->release = nullptr;
  return ours;
}

std::shared_ptr<arrow::Table> take_table(nb::handle table) {
  const std::shared_ptr<ArrowArrayStream> stream = take_stream(table);
  return released([&] {
    const auto reader = arrow::ImportRecordBatchReader(stream.get());
    check(reader.status());
    const auto whole = (*reader)->ToTable();
    check(whole.status());
    return *whole;
  });
}

nb::object give_table(const std::shared_ptr<arrow::Table>& table) {
  auto* stream = new ArrowArrayStream{};
  const nb::capsule capsule(stream, kCapsuleName, drop_stream);
  check(arrow::ExportRecordBatchReader(std::make_shared<arrow::TableBatchReader>(table), stream));
  return nb::module_::import_("chainsift._tables").attr("from_capsule")(capsule);
}

}  // namespace chainsift
