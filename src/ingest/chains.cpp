#include "ingest/chains.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace chainsift {
namespace {

std::string_view family_name(ChainFamily family) {
  if (family == ChainFamily::kEvm) return "an EVM chain such as ethereum";
  return family == ChainFamily::kTron ? "tron" : "bitcoin or its kin";
}

// Something that a file, or --chain, says of the chain.
struct Claim {
  std::string by;
  std::string chain;
  bool coin_only = false;

  std::string describe() const {
    const Chain* known = find_chain(chain);
    return printable(known == nullptr ? chain : fmt::format("{} ({})", chain, known->coin));
  }
  bool allows(const Claim& firmer) const {
    const Chain* own = find_chain(chain);
    const Chain* other = find_chain(firmer.chain);
    // A coin says nothing against a chain whose coin we do not know.
    if (!coin_only || chain == firmer.chain) return chain == firmer.chain;
    return other == nullptr ? !firmer.coin_only : own != nullptr && own->coin == other->coin;
  }
};

[[noreturn]] void refuse(std::string_view by, std::string_view chain, std::string_view other_by,
                         std::string_view other_chain) {
  if (by == other_by) {
    fail("{} has rows of both {} and {}; a ledger holds one chain, so choose with --chain", by,
         chain, other_chain);
  }
  fail("{} is of {}, but {} is of {}; a ledger holds one chain, so read them apart", by, chain,
       other_by, other_chain);
}

}  // namespace

std::string chain_name(std::string_view word) {
  const auto number = Amount::parse(word);
  const std::string plain = number ? number->to_string() : absl::AsciiStrToLower(word);
  const Chain* known = find_chain(plain);
  return known != nullptr ? std::string(known->name) : number ? "chain " + plain : plain;
}

std::string_view chain_of_address(std::string_view address) {
  static constexpr std::pair<std::string_view, std::string_view> kPrefixes[] = {
      {"bc1", "bitcoin"}, {"1", "bitcoin"}, {"ltc1", "litecoin"}, {"L", "litecoin"},
      {"D", "dogecoin"},  {"X", "dash"},    {"t1", "zcash"},      {"bitcoincash:", "bitcoin-cash"}};
  for (const auto& [prefix, chain] : kPrefixes) {
    if (address.size() >= 26 && address.starts_with(prefix) &&
        std::ranges::all_of(address.substr(prefix.size()), absl::ascii_isalnum)) {
      return chain;
    }
  }
  return "";
}

std::string settle_chain(std::span<const Source* const> sources, const std::string& chosen) {
  std::vector<Claim> claims;
  if (!chosen.empty()) claims.push_back({"--chain", chosen});
  for (const Source* source : sources) {
    for (const std::string& chain : source->chains) claims.push_back({source->file, chain});
    if (source->format->family == ChainFamily::kTron) claims.push_back({source->file, "tron"});
  }
  for (const Source* source : sources) {
    for (const std::string& coin : source->coins)
      claims.push_back({source->file, chain_name(coin), true});
  }
  for (const Claim& claim : claims) {
    if (!claim.allows(claims[0]))
      refuse(claims[0].by, claims[0].describe(), claim.by, claim.describe());
  }

  const Chain* known = claims.empty() ? nullptr : find_chain(claims[0].chain);
  const Source* first = nullptr;
  for (const Source* source : sources) {
    const auto family = source->format->family;
    if (!family) continue;
    if (known != nullptr && known->family != family) {
      refuse(claims[0].by, claims[0].describe(), source->file, family_name(*family));
    }
    if (first == nullptr) first = source;
    if (first->format->family != family) {
      refuse(first->file, family_name(*first->format->family), source->file, family_name(*family));
    }
  }
  return claims.empty() ? "" : claims[0].chain;
}

}  // namespace chainsift
