#pragma once

#include "investigate/explanation.h"
#include "jobs/inquiry.h"

namespace chainsift {

struct ExplainJob : Job {
  std::string address;
  ModelChoice model;
  FollowSettings settings = exposure_settings();

  Options options() { return settings.options(); }
};

// Does the job, and keeps what its reports need.
class ExplainedAccount {
 public:
  explicit ExplainedAccount(ExplainJob job);

  std::string text() const;
  std::string json() const;
  std::string html() const;
  // In the form that the path's ending names, or else as text.
  void save(const std::string& path, bool as_json = false) const;

 private:
  std::optional<Case> case_;
  std::optional<Scene> scene_;
  Explanation explanation_;
  std::function<Flags()> record_;
};

}  // namespace chainsift
