#pragma once

#include <string>
#include <string_view>

namespace chainsift {

// Fixtures write @a to @f for EVM addresses (@A to @F in capitals), and @1 to @9 for hashes.
inline std::string spelt_out(std::string_view text) {
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    const char next = text[i] == '@' && i + 1 < text.size() ? text[i + 1] : ' ';
    const bool is_hash = next >= '1' && next <= '9';
    if (is_hash || ((next | 0x20) >= 'a' && (next | 0x20) <= 'f')) {
      out.append("0x").append(is_hash ? 64 : 40, text[++i]);
    } else {
      out += text[i];
    }
  }
  return out;
}

// The header of Etherscan's export of normal transactions, and a row of it.
inline const std::string kEtherscanHeader =
    "Txhash,Blockno,UnixTimestamp,DateTime,From,To,ContractAddress,Value_IN(ETH),Value_OUT(ETH),"
    "CurrentValue @ $1739.62/Eth,TxnFee(ETH),TxnFee(USD),Historical $Price/Eth,Status,ErrCode\n";

inline std::string etherscan_row(int number, const std::string& from, const std::string& to,
                                 const std::string& in, const std::string& out,
                                 const std::string& status = "") {
  return "0x" + std::to_string(number) + ",7," + std::to_string(1600000000 + number) + ",," + from +
         "," + to + ",," + in + "," + out + ",1,0.001,2,300," + status + ",,\"\"\n";
}

}  // namespace chainsift
