#pragma once

#include <string>
#include <vector>

#include "ingest/read_ledger.h"
#include "support/exports.h"
#include "support/files.h"

namespace chainsift {

using Texts = std::vector<std::string>;
using Skipped = std::map<std::string, uint64_t>;

// A ledger's transfers in order, as "@a>@b 1.5 @c t1600000000". The asset is left out for the
// native coin, and followed by "(raw)" when in base units.
Texts transfers_of(const Ledger& ledger);

class Reading : public testing::Test {
 protected:
  // Writes each text as a file and reads them all, checking that every row is accounted for.
  Texts read(const Texts& contents, const ReadSettings& settings = {});
  Texts read_paths(const Texts& paths, const ReadSettings& settings = {});
  // The message with which they are refused.
  std::string refusal(const Texts& contents, const ReadSettings& settings = {});
  std::string refusal_of_paths(const Texts& paths, const ReadSettings& settings = {});

  std::string write(const std::string& name, const std::string& content) const;
  std::string notes() const;
  const Skipped& skipped() const { return loaded.report.skipped; }

  Scratch scratch;
  LoadedLedger loaded;

 private:
  Texts write_all(const Texts& contents) const;
};

// For EXPECT_THAT(message, says("row 3", "--unit")).
template <class... Parts>
testing::Matcher<std::string> says(const Parts&... parts) {
  return testing::AllOfArray(
      std::vector<testing::Matcher<std::string>>{testing::HasSubstr(std::string(parts))...});
}

}  // namespace chainsift
