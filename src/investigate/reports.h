#pragma once

#include "investigate/explanation.h"
#include "output/table.h"

namespace chainsift {

inline Flags operator+(Flags first, const Flags& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string explanation_text(const Scene& scene, const KnownAccounts& known,
                             const Explanation& explanation);
// One self-contained HTML page. `record` says what it was made from.
std::string case_file(const Scene& scene, const KnownAccounts& known,
                      const Explanation& explanation, const Flags& record);
std::string explanation_json(const Scene& scene, const KnownAccounts& known,
                             const Explanation& explanation, const Flags& record);

// What became of the money, in one sentence.
std::string trace_summary(const Scene& scene, const Trace& trace);
// The summary, and the largest ends and steps.
std::string trace_text(const Scene& scene, const KnownAccounts& known, const Trace& trace);
std::string trace_json(const Scene& scene, const KnownAccounts& known, const Trace& trace,
                       const Flags& record);
// A row for each step.
void write_steps(const Scene& scene, const KnownAccounts& known, const Trace& trace,
                 TableWriter& writer);
// A node for each account, and an edge for each step.
std::string trace_graphml(const Scene& scene, const KnownAccounts& known, const Trace& trace);

}  // namespace chainsift
