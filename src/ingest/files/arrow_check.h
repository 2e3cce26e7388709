#pragma once

#include <arrow/result.h>

#include <string>

#include "base/error.h"
#include "base/text.h"

namespace chainsift {

[[noreturn]] inline void fail_damaged(const std::string& file, std::string_view reason) {
  fail("{} is cut off or damaged ({}); copy or export it again", file, printable(reason));
}

inline void checked(const std::string& file, const arrow::Status& status) {
  if (!status.ok()) fail_damaged(file, status.message());
}

template <class T>
T checked(const std::string& file, arrow::Result<T> result) {
  checked(file, result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace chainsift
