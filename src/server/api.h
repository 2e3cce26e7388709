#pragma once

#include <semaphore>

#include "server/desk.h"
#include "server/message.h"

namespace chainsift {

// Answers the requests that openapi.json describes, and those for the page, from any thread.
class Api {
 public:
  // `record` says what the desk was made from.
  Api(Desk& desk, Flags record);

  Response answer(const Request& request);

 private:
  Desk& desk_;
  Flags record_;
  std::counting_semaphore<> heavy_turns_;  // Bounds the memory that traces take together.
};

}  // namespace chainsift
