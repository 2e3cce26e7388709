// The parsers of one cell: amounts, times, addresses and trace paths.

#include "harness.h"
#include "ingest/cells.h"
#include "ledger/address.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace chainsift;
  if (size > 200) return -1;
  const std::string_view text = text_of(data, size);
  for (const auto& amount : {Amount::parse(text), parse_grouped(split_unit(text).number, ',')}) {
    if (!amount) continue;
    Total total;
    total.add(*amount);
    require(total.to_string() == amount->to_string());
    require(Amount::parse(amount->to_string()) == amount);
    require(amount->to_double() == std::strtod(amount->to_string().c_str(), nullptr));
  }
  if (const auto time = parse_time(text)) require(parse_time(format_time(*time)) == time);
  const std::string address = canonical_address(text);
  require(canonical_address(address) == address);
  require(trace_path(trace_path(text)) == trace_path(text));
  parse_count(text);
  parse_hash(text);
  return 0;
}
