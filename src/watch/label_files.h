#pragma once

#include <chrono>
#include <filesystem>
#include <set>

#include "ingest/read_labels.h"

namespace chainsift {

// Label files and folders that may change while they are in use.
class LabelFiles {
 public:
  enum class Change : uint8_t { kNone, kTaken, kRefused };

  // Reads them, and throws Error if it cannot, or none is of an EVM address. The file of verdicts,
  // if any, is passed over.
  LabelFiles(std::vector<std::string> paths, std::string verdicts_path,
             std::chrono::milliseconds settling = std::chrono::seconds(1));

  const LabelsAndServices& given() const { return given_; }
  // Reads them again once a change has been left alone for the settling time. One that looks broken
  // or unfinished leaves the labels as they were. Either outcome is noted.
  Change refresh();

 private:
  struct Stamp {
    std::string path;
    uintmax_t size;
    std::filesystem::file_time_type modified;

    bool operator==(const Stamp&) const = default;
  };

  std::vector<Stamp> stamps() const;
  LabelsAndServices read() const;
  void check_whole(const LabelsAndServices& fresh) const;
  std::set<std::string> check_addresses() const;

  std::vector<std::string> paths_;
  std::string verdicts_path_;
  std::chrono::milliseconds settling_;
  std::vector<Stamp> in_force_, tried_, seen_;
  std::chrono::steady_clock::time_point seen_at_;
  LabelsAndServices given_;
  std::set<std::string> evm_files_;  // Those in force that name an EVM address.
};

}  // namespace chainsift
