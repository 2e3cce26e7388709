#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>

#include "base/error.h"

namespace chainsift {

// A folder that is removed with the test.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string path(std::string_view name = "") const;
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::string folder_;
};

std::string project_path(std::string_view name);

// A path in the `shared` folder beside the checkout, or empty when it is not there.
std::string shared_path(std::string_view name);

// For EXPECT_THAT([&] { ... }, fails_with("part of the message")).
inline auto fails_with(const std::string& part) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(part));
}

}  // namespace chainsift
