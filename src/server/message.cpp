#include "server/message.h"

#include "output/escape.h"

namespace chainsift {

Response error_response(int status, std::string_view message) {
  std::string body = "{\"error\":";
  append_json_text(body, message);
  return {status, body + "}"};
}

}  // namespace chainsift
