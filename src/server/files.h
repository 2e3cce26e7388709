#pragma once

#include <optional>

#include "server/message.h"

namespace chainsift {

// The page's files and the API's description, which are part of the binary.
std::optional<Response> embedded_file(const std::vector<std::string>& path);

}  // namespace chainsift
