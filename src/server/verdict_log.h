#pragma once

#include <map>
#include <optional>
#include <string>

#include "ledger/labels.h"

namespace chainsift {

// An analyst's decision on one account.
struct Review {
  bool abnormal;
  std::string category;
  std::string note;
  Time time;
};

using Reviews = std::map<std::string, Review, std::less<>>;  // By address.

// No verdict changes such a label.
inline bool is_sanction(const Label& label) {
  return label.abnormal && label.category == "sanctions";
}

// The files of these files and folders. A verdict that was also read as a label could not be taken
// back, so the file of verdicts is left out.
std::vector<std::string> label_files_but(const std::string& verdicts_path,
                                         std::vector<std::string> paths);

// The label file that verdicts are appended to, a line each. It appears with the first of them.
class VerdictLog {
 public:
  // Throws Error for a file of anything else, and for a folder that does not exist.
  explicit VerdictLog(std::string path);

  const std::string& path() const { return path_; }
  const Reviews& reviews() const { return reviews_; }

  // Returns once it is on the disk. With no review, it takes back the verdict that stands.
  void append(const std::string& address, const std::optional<Review>& review);

  // The labels that reading this file after these would give. Both are in order of address.
  Labels applied_to(Labels labels) const;

 private:
  std::string path_;
  Reviews reviews_;
};

}  // namespace chainsift
