#include "ingest/row_reader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "ingest/cells.h"
#include "ingest/chains.h"
#include "ingest/files/tree.h"
#include "ledger/address.h"

namespace chainsift {
namespace {

// Such as 1.152921504606847e+18. Different ids of this size become the same float.
bool is_rounded_number(std::string_view name) {
  if (name.size() < 5 || name[name.size() - 3] != '+') return false;
  return name.substr(name.size() - 2) >= "15" && Amount::parse(name);
}

// A data frame keeps a date as the Unix time of its midnight.
std::string as_date(std::string_view text) {
  constexpr Time kDay = 86'400;
  Time time = 0;
  const bool is_midnight = text.size() > 8 && absl::SimpleAtoi(text, &time) && time % kDay == 0;
  return is_midnight ? format_time(time).substr(0, 10) : std::string(text);
}

constexpr std::string_view kTransferTopic =
    "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef";
// Some explorers repeat the coin's transfers under this token.
constexpr std::string_view kEchoToken = "0xfffffffffffffffffffffffffffffffffffffffe";
constexpr size_t kHeldRows = 128;

bool is_zero_hex(std::string_view cell) {
  return cell.starts_with("0x") && cell.find_first_not_of('0', 2) == std::string_view::npos;
}

// What exporters put in a token column for the coin itself.
bool means_native(std::string_view token) {
  return token == "_" || absl::EqualsIgnoreCase(token, "native") || is_zero_hex(token) ||
         absl::EqualsIgnoreCase(token, "0xeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee");
}

class RowReader {
 public:
  RowReader(const TableContext& table, const Batch& batch, Harvest& harvest)
      : table_(table),
        layout_(table.layout),
        format_(*table.layout.format),
        batch_(batch),
        rows_(table.layout, batch),
        harvest_(harvest),
        plain_(&format_ == &plain_table()) {}

  void read() {
    harvest_.start_run(table_.source);
    try {
      for (row_ = 0; row_ < rows_.size(); ++row_) {
        if (repeats_header()) {
          ++headers_;
        } else if (const auto skip = read_row()) {
          ++harvest_.skipped[*skip];
        }
      }
    } catch (const BadCell& bad) {
      fail("{}, row {}, column {}: {} {}", table_.source.file, batch_.row_numbers[row_],
           quoted_cell(layout_.names[bad.field]), quoted_cell(cell(bad.field)), bad.problem);
    }
    add_held();
    report();
  }

 private:
  std::string_view cell(Field field) const { return rows_.at(field, row_); }
  std::string_view value(Field field) const { return is_null(cell(field)) ? "" : cell(field); }

  // As where exports were joined end to end.
  bool repeats_header() const {
    return layout_.has(kFrom) && cell(kFrom) == layout_.names[kFrom] &&
           cell(kTo) == layout_.names[kTo];
  }

  std::optional<Skip> read_row() {
    // A line of totals has no sender, and any word where the chain belongs.
    const bool is_footer =
        format_.role == Role::kTransfer && cell(kFrom).empty() && cell(kTo).empty();
    if (format_.role != Role::kOther && !is_footer && !in_chain()) return kOtherChain;
    switch (format_.role) {
      case Role::kTransfer:
        return read_transfer();
      case Role::kLog:
        return read_log();
      case Role::kBlock:
        harvest_.block_times.emplace_back(count(kBlock), time());
        return counts_itself() ? std::optional(kLookup) : std::nullopt;
      case Role::kReceipt:
        if (failed()) harvest_.failures.push_back({parse_hash(cell(kHash))});
        if (!value(kCreated).empty())
          harvest_.created.emplace_back(parse_hash(cell(kHash)), name(kCreated));
        return kLookup;
      case Role::kToken:
        harvest_.tokens.push_back({canonical_address(name(kToken)), std::string(symbol()),
                                   token_decimals(), is_true(cell(kIsNft))});
        return kLookup;
      case Role::kSpend:
        --harvest_.extra_rows;  // Its outputs are counted in its place.
        return std::nullopt;
      case Role::kInput:
      case Role::kOutput:
        read_leg();
        return format_.role == Role::kInput && !layout_.nested ? std::optional(kLookup)
                                                               : std::nullopt;
      case Role::kOther:
        break;
    }
    return kNotATransfer;
  }

  // A node's block is only the envelope of its transactions, which are the rows.
  bool counts_itself() const { return format_.role != Role::kBlock || format_.lists[0].empty(); }

  void report() {
    const auto rows = static_cast<int64_t>(rows_.size() - headers_);
    const bool is_part = layout_.nested && format_.role != Role::kTransfer;
    if (is_part && format_.role != Role::kInput) harvest_.extra_rows += rows;
    Source& source = table_.source;
    const std::scoped_lock lock(source.mutex);
    if (!is_part && counts_itself()) source.rows += rows;
    source.first = std::min(source.first, seen_.first);
    source.last = std::max(source.last, seen_.last);
    source.chains.merge(seen_.chains);
    source.coins.merge(seen_.coins);
    if (seen_.in_every_row) source.narrow(*seen_.in_every_row);
    if (source.owner.empty()) source.owner = seen_.owner;
  }

  bool in_chain() {
    if (!layout_.has(kChain) || value(kChain).empty()) return true;
    if (cell(kChain) != last_chain_) {
      last_chain_ = cell(kChain);
      const std::string chain = chain_name(name(kChain));
      last_chain_fits_ = table_.only_chain.empty() || chain == table_.only_chain;
      if (last_chain_fits_) seen_.chains.insert(chain);
    }
    return last_chain_fits_;
  }

  std::string_view name(Field field) {
    const std::string_view text = name_in(value(field));
    if (text.size() > kMaxNameBytes) {
      throw BadCell{field, fmt::format("is longer than the limit of {} bytes", kMaxNameBytes)};
    }
    if (is_rounded_number(text)) {
      throw BadCell{field,
                    "is an id that was stored as a float, which has lost its last digits; keep "
                    "the column as integers or text"};
    }
    // PostgreSQL, and Dune's first engine, write bytes after \x.
    const bool lacks_prefix =
        text.size() == 42 ? text.starts_with("\\x") : text.size() == 40 && format_.has(kBareHex);
    if (!lacks_prefix) return text;
    return made_.emplace_back(absl::StrCat("0x", text.substr(text.size() - 40)));
  }

  std::string_view symbol() const { return value(kSymbol).substr(0, kMaxNameBytes); }

  uint32_t count(Field field) const {
    if (is_null(cell(field))) return UINT32_MAX;
    if (const auto number = parse_count(cell(field))) return *number;
    throw BadCell{field, fmt::format("is not a whole number; correct it, or leave the column "
                                     "unread with --columns {}=",
                                     kFieldNames[field])};
  }

  std::optional<int> token_decimals() const {
    const auto decimals = is_null(cell(kDecimals)) ? std::nullopt : parse_count(cell(kDecimals));
    return decimals && *decimals <= UINT8_MAX ? std::optional<int>(*decimals) : std::nullopt;
  }

  Time time() {
    std::string_view text = value(kTimestamp);
    if (text.empty()) return kNoTime;
    const std::string_view clock = value(kClock);
    if (!clock.empty() || !layout_.zone.empty()) {
      const bool is_clock = clock.substr(0, 3).find(':') != std::string_view::npos;
      text = clock.empty() || is_clock ? text : clock;
      if (is_clock) text = made_.emplace_back(absl::StrCat(as_date(text), " ", clock));
      if (!layout_.zone.empty() && absl::StrContains(text, ':')) {
        text = made_.emplace_back(absl::StrCat(text, " ", layout_.zone));
      }
    }
    if (text != last_time_text_) {
      last_time_ = table_.habits.time(text);
      last_time_text_ = text;
      seen_.first = std::min(seen_.first, last_time_);
      seen_.last = std::max(seen_.last, last_time_);
    }
    return last_time_;
  }

  bool failed() const {
    if (!layout_.has(kStatus) && !layout_.has(kFailure)) return false;
    const Outcome status = status_outcome(cell(kStatus));
    if (status == Outcome::kUnknown && (format_.has(kLoose) || format_.has(kPage))) {
      throw BadCell{kStatus,
                    "says neither success nor failure; if the column means something "
                    "else, leave it unread with --columns status="};
    }
    const Outcome worst = std::max(status, error_outcome(cell(kFailure)));
    // An inner call's failure leaves its transaction standing, but not the call itself.
    return worst >=
           (format_.kind == TransferKind::kInternal ? Outcome::kInnerCallFailed : Outcome::kFailed);
  }

  std::optional<Skip> read_transfer() {
    RowType type = row_type(cell(kCallType));
    if (type == RowType::kOrdinary) type = row_type(cell(kType));
    std::string_view from = name(kFrom);
    std::string_view to = name(kTo);
    if (to.size() == 66 && is_zero_hex(to) && format_.has(kHidesFailures)) return kFailed;
    if (to.empty() || to == "Contract Creation") to = name(kCreated);
    if (format_.has(kLoose) && !value(kCreated).empty() &&
        !absl::EqualsIgnoreCase(to, name(kCreated))) {
      throw BadCell{kCreated,
                    "is not the row's receiver; if it is a token, say so with --columns "
                    "token=NAME, or leave the column unread with --columns created="};
    }
    if (from == "GENESIS" || (type == RowType::kMinted && (from.empty() || !plain_))) from = kMint;
    if (from.empty()) return kNoSender;
    // A plain table's line of totals has words where the numbers belong.
    if (to.empty() && !format_.has(kOnePerHash) && !format_.has(kTraces)) {
      return !plain_ && failed() ? kFailed : kNoReceiver;
    }

    Transfer transfer{.time = time(), .block = count(kBlock), .kind = format_.kind};
    const std::string path = layout_.has(kTracePath) ? trace_path(cell(kTracePath)) : "";
    const bool whole_transaction = identify(transfer, path, from == kMint);
    if (format_.has(kOfAccount)) watch_for_subject(from, to, type);
    if (failed()) {
      if (transfer.hash != TransactionHash{} && (whole_transaction || !path.empty())) {
        harvest_.failures.push_back({transfer.hash, path});
      }
      return kFailed;
    }
    if (type == RowType::kMovesNothing) return kMovesNothing;
    if (type == RowType::kNotATransfer) return kNotATransfer;
    if (to.empty() && transfer.hash == TransactionHash{}) return kNoReceiver;
    const std::string_view token = name(kToken);
    if (token == kEchoToken) return kRepeat;
    read_amount(transfer, type == RowType::kNative ? "native" : token, type);

    const size_t row = harvest_.draft.size() + held_.size();
    if (to.empty()) harvest_.creations.push_back(row);
    if (absl::StrContains(path, ',')) harvest_.deep_calls.emplace_back(row, path);
    hold(transfer, from, to);
    return std::nullopt;
  }

  // Sets the hash and the index. Returns whether the row is a whole transaction.
  bool identify(Transfer& transfer, const std::string& path, bool minted) {
    const bool whole = !minted && (format_.has(kOnePerHash) ||
                                   (format_.has(kTraces) && path.empty() && has_trace_paths()));
    if (layout_.has(kHash)) transfer.hash = parse_hash(cell(kHash));
    if (transfer.hash == TransactionHash{} && transfer.block != kNoBlock && !plain_ &&
        (minted || !value(kPosition).empty())) {
      transfer.hash = stand_in_hash(transfer.block, minted ? kNoIndex : count(kPosition));
      harvest_.has_stand_in_hashes |= !minted;
    }
    if (transfer.hash == TransactionHash{}) return whole;
    if (whole) {
      transfer.kind = TransferKind::kTransaction;
      transfer.index = value(kPosition).empty() ? 0 : count(kPosition);
    } else if (!path.empty()) {
      transfer.kind = TransferKind::kInternal;
      transfer.index = address_key(path) >> 33;
    } else {
      transfer.index = count(kIndex);
    }
    harvest_.has_indexes |= transfer.index != kNoIndex;
    return whole;
  }

  // BigQuery's JSON leaves the key out where the path is empty; a table without the column cannot
  // say.
  bool has_trace_paths() const { return layout_.has(kTracePath) || layout_.sparse; }

  void read_amount(Transfer& transfer, std::string_view token, RowType type) {
    // Some exporters give every fungible token the id 0.
    const bool fungible = type == RowType::kToken || (value(kNftId) == "0" && token_decimals() > 0);
    const bool is_nft = type == RowType::kNft || (!value(kNftId).empty() && !fungible);
    bool is_token = format_.kind == TransferKind::kToken || type == RowType::kToken || is_nft;
    const Habits& habits = table_.habits;
    std::string_view symbol = this->symbol();
    const bool in_token_column = !token.empty() && layout_.has(kTokenValue);
    const Field field = in_token_column ? kTokenValue : kValue;
    std::string_view unit;
    if (!is_nft && !is_null(cell(field))) transfer.amount = habits.amount(field, cell(field), unit);
    if (!is_null(cell(kValueOut))) {
      const Amount out = habits.amount(kValueOut, cell(kValueOut), unit);
      if (!transfer.amount || out.to_double() > transfer.amount->to_double()) transfer.amount = out;
    }
    harvest_.without_amount += !transfer.amount && !is_nft && layout_.has(field);

    std::optional<int> decimals;
    if (!unit.empty()) {
      decimals = unit_decimals(unit).value_or(0);
      const bool names_asset =
          decimals == 0 && (!unit_decimals(unit) || find_chain(unit) != nullptr);
      if (names_asset && plain_ && symbol.empty()) symbol = unit;
      if (format_.has(kPage) && !layout_.has(kSymbol) && find_chain(unit) != nullptr)
        is_token = false;
      if (names_asset && !plain_ && !is_token) seen_.coins.emplace(unit);
    }
    if (token.empty() && (plain_ || is_token)) {
      token = symbol.empty() ? table_.token : symbol;
      if (token.empty() && is_token) token = is_nft ? "unnamed NFT" : "unnamed token";
      // A token that is named like the coin is not the coin.
      const bool is_contract = plain_ && symbol.size() >= 20;
      if (is_token && !symbol.empty() && !is_contract)
        token = made_.emplace_back(absl::StrCat("token ", symbol));
    }
    const bool native = token.empty() || means_native(token);
    if (in_token_column) decimals = 0;
    if (!decimals && habits.tokens_in_base_units()) decimals = token_decimals();
    if (!decimals && (native || !habits.tokens_in_base_units())) decimals = habits.decimals();
    if (transfer.amount && decimals > 0) {
      if (!transfer.amount->is_integer() && unit.empty() && decimals != 9) {
        throw BadCell{field,
                      "has a fraction, but is read in base units; check --unit, and read "
                      "apart the files whose units differ"};
      }
      transfer.amount = transfer.amount->scaled(-*decimals);
    }
    if (native) return;
    transfer.kind = TransferKind::kToken;
    transfer.asset = asset(token, symbol, !decimals && !is_nft, is_nft);
  }

  AssetId asset(std::string_view token, std::string_view symbol, bool base_units, bool is_nft) {
    const auto [at, added] = assets_.try_emplace(std::tuple(token, symbol, base_units, is_nft));
    if (!added) return at->second;
    // A contract's name is exact, but people write a symbol in any case.
    const std::string id = token == symbol && token.size() < 20 ? absl::AsciiStrToUpper(token)
                                                                : canonical_address(token);
    const auto decimals = is_nft ? std::nullopt : token_decimals();
    if (decimals || is_nft) harvest_.tokens.push_back({id, std::string(symbol), decimals, is_nft});
    return at->second = harvest_.draft.asset({id, std::string(symbol), base_units});
  }

  std::optional<Skip> read_log() {
    const std::vector<std::string_view> topics = absl::StrSplit(cell(kTopics), ',');
    if (topics.size() < 3 || topics[0] != kTransferTopic || topics[1].size() != 66 ||
        topics[2].size() != 66) {
      return kNotATransfer;
    }
    const bool is_nft = topics.size() > 3;
    Transfer transfer{.time = time(), .block = count(kBlock), .kind = TransferKind::kToken};
    if (!is_nft) transfer.amount = Amount::parse(cell(kValue));
    if (!is_nft && !transfer.amount) return kNotATransfer;
    if (name(kToken).empty() || name(kToken) == kEchoToken) return kNotATransfer;
    identify(transfer, "", false);
    transfer.asset = asset(name(kToken), "", !is_nft, is_nft);
    const std::string_view from = made_.emplace_back(absl::StrCat("0x", topics[1].substr(26)));
    hold(transfer, from, made_.emplace_back(absl::StrCat("0x", topics[2].substr(26))));
    return std::nullopt;
  }

  void read_leg() {
    const bool is_output = format_.role == Role::kOutput;
    const std::string_view address = name(is_output ? kTo : kFrom);
    // Exporters make up names for scripts that have no address.
    const bool named =
        !address.empty() && !address.starts_with("nonstandard") && address.substr(1, 1) != "-";
    const uint64_t units = is_null(cell(kValue)) ? 0 : table_.habits.satoshi(cell(kValue));
    if (named && seen_.chains.empty() && table_.only_chain.empty()) {
      if (const std::string_view chain = chain_of_address(address); !chain.empty()) {
        seen_.chains.emplace(chain);
      }
    }
    harvest_.legs.push_back({parse_hash(cell(kHash)), is_output, is_true(cell(kCoinbase)),
                             count(kIndex),
                             named ? harvest_.draft.account(address) : Leg::kNoAccount, time(),
                             count(kBlock), units, &table_.source});
  }

  void watch_for_subject(std::string_view from, std::string_view to, RowType type) {
    if (seen_.in_every_row && seen_.in_every_row->empty()) return;
    from = canonical_address(from, scratch_[0]);
    to = canonical_address(to, scratch_[1]);
    if (!seen_.in_every_row) {
      seen_.in_every_row = {std::string(std::min(from, to)), std::string(std::max(from, to))};
    }
    std::erase_if(*seen_.in_every_row, [&](const std::string& candidate) {
      return candidate.empty() || candidate == kMint || (candidate != from && candidate != to);
    });
    if (!seen_.owner.empty()) return;
    const auto nonzero = [&](Field field) {
      return value(field).find_first_of("123456789") != std::string_view::npos;
    };
    if (type == RowType::kIncoming || (layout_.has(kValueOut) && nonzero(kValue))) seen_.owner = to;
    if (type == RowType::kOutgoing || nonzero(kValueOut)) seen_.owner = from;
  }

  // Rows wait so that their addresses are looked up together.
  void hold(const Transfer& transfer, std::string_view from, std::string_view to) {
    harvest_.lacks_times |= transfer.time == kNoTime && transfer.block != kNoBlock;
    held_.push_back(transfer);
    ends_.push_back(from);
    ends_.push_back(to);
    if (held_.size() == kHeldRows) add_held();
  }

  void add_held() {
    std::array<AccountId, 2 * kHeldRows> accounts{};
    harvest_.draft.accounts(ends_, accounts);
    for (size_t i = 0; i < held_.size(); ++i) {
      held_[i].from = accounts[2 * i];
      held_[i].to = accounts[2 * i + 1];
      harvest_.draft.add(held_[i]);
    }
    held_.clear();
    ends_.clear();
  }

  const TableContext& table_;
  const Layout& layout_;
  const Format& format_;
  const Batch& batch_;
  const Rows rows_;
  Harvest& harvest_;
  const bool plain_;

  size_t row_ = 0;
  size_t headers_ = 0;
  Source seen_;  // What this batch adds to its source.
  TextStore made_;
  std::array<std::string, 2> scratch_;
  std::vector<Transfer> held_;
  std::vector<std::string_view> ends_;
  absl::flat_hash_map<std::tuple<std::string_view, std::string_view, bool, bool>, AssetId> assets_;
  std::string_view last_time_text_;
  Time last_time_ = kNoTime;
  std::string_view last_chain_;
  bool last_chain_fits_ = true;
};

}  // namespace

void read_rows(const TableContext& table, const Batch& batch, Harvest& harvest) {
  RowReader(table, batch, harvest).read();
}

}  // namespace chainsift
