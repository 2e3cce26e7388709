#include "ingest/labels/words.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <string>
#include <vector>

#include "ledger/amount.h"

namespace chainsift {
namespace {

// A star stands for any ending.
constexpr std::string_view kAbnormalWords =
    "abnormal anomal* bad illicit illegal malicious malware fraud* scam* phish* ponzi pyramid hack "
    "hacks hacked hacker* heist* exploit exploits exploiter* sanction* ofac sdn launder* ransom* "
    "darknet darkweb darklist* theft thief stolen blacklist* blocklist* denylist* blocked banned "
    "suspicious rug rugpull* terror* drainer* extortion sextortion abuse fake attack* honeypot "
    "criminal perpetrator spam* positive* flagged";
constexpr std::string_view kNeitherWords =
    "unknown unlabel* unsure unclear mix* tumbler coinjoin tornado gambling casino market";
constexpr std::string_view kNormalWords =
    "normal licit legit* benign good clean clear cleared safe ok honest ordinary regular trusted "
    "negative whitelist* allowlist* lightlist* exchange* cex dex defi miner* mining pool wallet* "
    "bridge* "
    "merchant* shop payment* custod* charity donat* ico token* stablecoin* staking faucet user* "
    "organization binance coinbase kraken bitfinex huobi okx kucoin gemini bitstamp bybit uniswap";
constexpr std::string_view kMixerWords = "mix* tumbler coinjoin tornado";
constexpr std::string_view kServiceWords =
    "exchange* cex dex defi service* bridge* pool merchant* shop payment* custod* deposit* staking "
    "gambling casino market marketplace binance coinbase kraken bitfinex huobi okx kucoin gemini "
    "bitstamp bybit uniswap";
constexpr std::string_view kWillingPayerWords =
    "launder* darknet darkweb terror* peel* fan cycle mule* drug* weapon*";
constexpr std::string_view kPonziWords = "ponzi* pyramid* hyip investment* butchering";
constexpr std::string_view kTheftWords =
    "hack hacks hacked hacker* heist* exploit exploits exploiter* theft* thief stolen attack*";
constexpr std::string_view kDeceitWords =
    "phish* scam* fraud* drainer* ransom* extort* sextort* blackmail* fake rug rugpull* honeypot* "
    "impersonat* giveaway* poison* spoof* malware";
constexpr std::string_view kGenericWords =
    "abnormal anomal* bad illicit illegal malicious suspicious flagged positive* listed list "
    "account* address* wallet* label* other unknown";
constexpr std::string_view kNegations = "not non no";
constexpr std::string_view kAcquittals = "cleared acquitted exonerated";

bool has_any(const std::vector<std::string>& words, std::string_view vocabulary) {
  for (std::string_view known : absl::StrSplit(vocabulary, ' ')) {
    const bool any_ending = known.ends_with('*');
    known.remove_suffix(any_ending ? 1 : 0);
    for (const std::string& word : words) {
      if (any_ending ? word.starts_with(known) : word == known) return true;
    }
  }
  return false;
}

std::vector<std::string> words_of(std::string_view text) {
  std::string letters = absl::AsciiStrToLower(text);
  std::ranges::replace_if(letters, std::not_fn(absl::ascii_isalpha), ' ');
  absl::StrReplaceAll({{"black list", "blacklist"},
                       {"block list", "blocklist"},
                       {"white list", "whitelist"},
                       {"allow list", "allowlist"}},
                      &letters);
  return absl::StrSplit(letters, ' ', absl::SkipEmpty());
}

}  // namespace

Meaning verdict_of_flag(std::string_view text) {
  if (const auto number = text.starts_with("0x") ? std::nullopt : Amount::parse(text)) {
    if (*number == Amount(1)) return Meaning::kAbnormal;
    return *number == Amount() ? Meaning::kNormal : Meaning::kUnknownWord;
  }
  const std::vector<std::string> word = {absl::AsciiStrToLower(text)};
  if (has_any(word, "1,0 1,00 true t yes y")) return Meaning::kAbnormal;
  return has_any(word, "0,0 0,00 false f no n") ? Meaning::kNormal : Meaning::kUnknownWord;
}

Meaning verdict_of_words(std::string_view text) {
  if (const Meaning flag = verdict_of_flag(text); flag != Meaning::kUnknownWord) return flag;
  const std::vector<std::string> words = words_of(text);
  const bool negated =
      has_any(words, kNegations) || (has_any(words, "false") && has_any(words, "positive*"));
  if (has_any(words, "victim*")) return Meaning::kNeither;
  if (has_any(words, kAbnormalWords)) {
    return negated != has_any(words, kAcquittals) ? Meaning::kNormal : Meaning::kAbnormal;
  }
  if (text == "?" || has_any(words, kNeitherWords)) return Meaning::kNeither;
  return has_any(words, kNormalWords) && !negated ? Meaning::kNormal : Meaning::kUnknownWord;
}

bool means_sanctions(std::string_view text) {
  const std::vector<std::string> words = words_of(text);
  return has_any(words, "sanction* ofac sdn") && !has_any(words, kNegations);
}

bool means_service(std::string_view text, bool abnormal) {
  const std::vector<std::string> words = words_of(text);
  // "Fake exchange" and "Binance phishing" only pose as services.
  if (abnormal) return has_any(words, kMixerWords);
  return has_any(words, kMixerWords) || (has_any(words, kServiceWords) && !has_any(words, "maker"));
}

bool means_willing_payers(std::string_view text) {
  return has_any(words_of(text), kWillingPayerWords);
}

Scheme scheme_of(std::string_view text) {
  const std::vector<std::string> words = words_of(text);
  if (has_any(words, kPonziWords)) return Scheme::kPonzi;
  if (has_any(words, kDeceitWords)) return Scheme::kDeceit;
  return has_any(words, kTheftWords) ? Scheme::kTheft : Scheme::kNone;
}

bool is_generic(std::string_view text) {
  return lists_offenders(text) || std::ranges::all_of(words_of(text), [](const std::string& word) {
           return has_any({word}, kGenericWords);
         });
}

bool lists_honest_accounts(std::string_view name) {
  return verdict_of_words(name) == Meaning::kNormal &&
         has_any(words_of(name),
                 "whitelist* allowlist* lightlist* benign normal licit legit* exchange* false "
                 "cleared trusted good honest");
}

bool lists_offenders(std::string_view name) {
  return has_any(words_of(name), "blacklist* blocklist* denylist* darklist* blocked banned");
}

bool names_victims(std::string_view text) {
  const std::vector<std::string> words = words_of(text);
  // In a longer remark, such as "took 5 ETH from a victim", the word is about someone else.
  return words.size() <= 3 && has_any(words, "victim*") && !has_any(words, "by from");
}

bool looks_like_address(std::string_view text) {
  return text.size() >= 25 && text.size() <= 128 &&
         std::ranges::all_of(text, [](char c) { return absl::ascii_isalnum(c) || c == ':'; });
}

}  // namespace chainsift
