#include "jobs/trace.h"

#include <absl/strings/match.h>

#include "base/file.h"
#include "investigate/reports.h"

namespace chainsift {

TracedFunds::TracedFunds(TraceJob job)
    : case_(job, job.address),
      scene_(case_.ledger, std::nullopt),
      trace_(trace_funds(scene_, *case_.known, case_.account, job.settings)),
      record_(record_later(job, case_.ledger, values_of(job.options()))) {}

std::string TracedFunds::summary() const { return trace_summary(scene_, trace_); }

std::string TracedFunds::text() const { return trace_text(scene_, *case_.known, trace_); }

std::string TracedFunds::json() const {
  return trace_json(scene_, *case_.known, trace_, record_());
}

void TracedFunds::write(const OpenWriter& open) const {
  TableWriter writer = open();
  write_steps(scene_, *case_.known, trace_, writer);
  writer.commit();
}

bool TracedFunds::is_document(const std::string& path) {
  return absl::EndsWithIgnoreCase(path, ".json") || absl::EndsWithIgnoreCase(path, ".graphml");
}

void TracedFunds::save(const std::string& path) const {
  if (!is_document(path)) return write([&] { return TableWriter(path, table_format(path)); });
  write_file(path, absl::EndsWithIgnoreCase(path, ".json")
                       ? json()
                       : trace_graphml(scene_, *case_.known, trace_));
}

}  // namespace chainsift
