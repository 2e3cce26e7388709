#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/files/table.h"
#include "ingest/labels/words.h"
#include "ledger/labels.h"

namespace chainsift {

// In a conflict, the higher wins.
enum class Authority {
  kTag,        // Someone's note of what an account is.
  kList,       // A list of abnormal accounts.
  kTable,      // A table with a label column: the user's own.
  kReview,     // The verdicts of a review, which correct all of those.
  kSanctions,  // A fact of law, which no opinion clears.
};

struct LabelEntry {
  Label label;
  bool decided = true;
  Authority authority = Authority::kList;
  uint64_t row = 0;  // In a table.
};

// The entries of one file.
class LabelFile {
 public:
  // With `addresses_only`, labels are not looked at.
  LabelFile(const std::string& path, std::string group_column, bool addresses_only,
            const MemoryTables& tables);

  const std::string& name() const { return input_.name(); }
  std::vector<LabelEntry>& entries() { return entries_; }
  bool has_groups() const { return has_groups_; }

 private:
  class TableReader;
  class JsonReader;

  void add(std::string_view address, Meaning verdict, Authority authority,
           std::string_view category = "", std::string_view source = "",
           std::string_view group = "");
  void add_listed(std::string_view address, std::string_view category = "",
                  std::string_view source = "");
  // For directories of named accounts, which hold honest ones too.
  void add_named(std::string_view address, std::string_view name);

  bool is_only_a_name(std::string_view words, Meaning verdict) const;
  void settle_directory();

  void read_table();
  void read_review();
  void read_plain_list();
  void read_json();
  void read_tagpack();
  void read_sanctions_remarks();

  InputFile input_;
  std::string base_name_;
  std::string stem_;
  Meaning name_verdict_;
  bool name_says_sanctions_;
  bool name_says_victims_;
  std::string group_column_;
  bool addresses_only_;
  bool has_groups_ = false;
  std::mutex mutex_;  // Tables arrive on several threads.
  std::vector<LabelEntry> entries_;
  std::vector<size_t> only_named_;  // Entries of a directory whose names say nothing.
};

}  // namespace chainsift
