#include "cli/common.h"

#include "base/file.h"

namespace chainsift {

Option address_positional(std::string& address) { return {"ADDRESS", &address, "The account"}; }

Option json_option(bool& json) { return {"json", &json, "Print JSON"}; }

Option output_option(std::string& path, std::string help) {
  return {"output", &path, std::move(help)};
}

TableFormat output_format(const std::string& output, bool json) {
  if (output != "-" && !output.starts_with("/dev/")) return table_format(output);
  return json ? TableFormat::kJsonLines : TableFormat::kCsv;
}

void print(std::string_view text) { write_file("-", text); }

}  // namespace chainsift
