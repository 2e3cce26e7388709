#pragma once

#include <string_view>

namespace chainsift {

enum class Meaning {
  kUnknownWord,
  kNeither,  // Unlabelled, or a service such as a mixer that is neither accused nor cleared.
  kNormal,
  kAbnormal,
};

// 0 and 1, true and false, yes and no; kUnknownWord for all else.
Meaning verdict_of_flag(std::string_view text);

// What a label, a tag or a file's name says: "phish-hack", "Exchange", "not fraud".
Meaning verdict_of_words(std::string_view text);

bool means_sanctions(std::string_view text);
// Whether a category is that of an account that pools its customers' money.
bool means_service(std::string_view text, bool abnormal);
// Whether those who pay an abnormal account of this category are its customers, not its victims.
bool means_willing_payers(std::string_view text);

// How the accounts of a category take their victims' money.
enum class Scheme {
  kNone,
  kDeceit,  // Phishing, extortion and the like, which send back at most a little bait.
  kPonzi,   // It pays some of it back.
  kTheft,   // A hack, whose payees hold stolen money.
};
Scheme scheme_of(std::string_view text);
// Whether a category says no more than that an account is abnormal: "", "blocklist", "suspicious".
bool is_generic(std::string_view text);

// Whether a file's name leaves no doubt that its accounts are honest: "allowlist", "exchanges".
bool lists_honest_accounts(std::string_view name);

// Whether it leaves no doubt that all are abnormal: "blocklist", but not "fraud study".
bool lists_offenders(std::string_view name);
// Whether a category or a file's name says that its accounts are victims: "phishing victims".
bool names_victims(std::string_view text);

// Long enough, and of the right characters, to be an address of some chain.
bool looks_like_address(std::string_view text);

}  // namespace chainsift
