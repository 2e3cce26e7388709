#pragma once

#include "investigate/trace.h"
#include "jobs/inquiry.h"
#include "output/table.h"

namespace chainsift {

struct TraceJob : Job {
  std::string address;
  TraceSettings settings;

  Options options() { return settings.options(); }
};

// Does the job, and keeps what its reports need.
class TracedFunds {
 public:
  explicit TracedFunds(TraceJob job);

  std::string summary() const;
  std::string text() const;
  std::string json() const;
  // A row for each step.
  void write(const OpenWriter& open) const;
  // In the form that the path's ending names: a document, or else the table of steps.
  void save(const std::string& path) const;
  static bool is_document(const std::string& path);

 private:
  Case case_;
  Scene scene_;
  Trace trace_;
  std::function<Flags()> record_;
};

}  // namespace chainsift
