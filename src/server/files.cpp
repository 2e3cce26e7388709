#include "server/files.h"

#include <fmt/ranges.h>

#define CHAINSIFT_EMBED(name, path)                                                                \
  asm(".pushsection .rodata\n" #name "_begin: .incbin \"" path "\"\n" #name "_end:\n.popsection"); \
  extern "C" [[gnu::visibility("hidden")]] const char name##_begin[], name##_end[];

CHAINSIFT_EMBED(chainsift_html, CHAINSIFT_PAGE "/index.html")
CHAINSIFT_EMBED(chainsift_script, CHAINSIFT_PAGE "/app.js")
CHAINSIFT_EMBED(chainsift_style, CHAINSIFT_PAGE "/app.css")
CHAINSIFT_EMBED(chainsift_openapi, CHAINSIFT_OPENAPI)

namespace chainsift {

std::optional<Response> embedded_file(const std::vector<std::string>& path) {
  const std::string name = fmt::format("/{}", fmt::join(path, "/"));
  if (name == "/") {
    return Response{200, {chainsift_html_begin, chainsift_html_end}, "text/html; charset=utf-8"};
  }
  if (name == "/app.js") {
    return Response{200, {chainsift_script_begin, chainsift_script_end}, "text/javascript"};
  }
  if (name == "/app.css") {
    return Response{200, {chainsift_style_begin, chainsift_style_end}, "text/css"};
  }
  if (name == "/api/openapi.json") {
    return Response{200, {chainsift_openapi_begin, chainsift_openapi_end}};
  }
  return std::nullopt;
}

}  // namespace chainsift
