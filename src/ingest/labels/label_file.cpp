#include "ingest/labels/label_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <filesystem>

#include "base/progress.h"
#include "base/text.h"
#include "ingest/cells.h"
#include "ledger/address.h"

namespace chainsift {
namespace {

constexpr size_t kMaxListBytes = size_t{1} << 30;
constexpr size_t kSniffBytes = size_t{16} << 20;
constexpr std::string_view kSanctionsMark = "Digital Currency Address - ";
constexpr std::string_view kReviewHeader = "addresslabelcategorysourcenotetime";

std::string_view unquoted(std::string_view cell) {
  for (const std::string_view quote : {"\"", "'"})
    cell = absl::StripSuffix(absl::StripPrefix(trimmed(cell), quote), quote);
  return trimmed(cell);
}

// OFAC's extracts are often kept as ofac/ETH.txt.
bool named_for_sanctions(const std::filesystem::path& file, std::string_view stem) {
  const bool ticker = stem.size() <= 5 && std::ranges::all_of(stem, absl::ascii_isupper);
  return means_sanctions(ticker ? file.parent_path().filename().string() + " " + std::string(stem)
                                : std::string(stem));
}

}  // namespace

LabelFile::LabelFile(const std::string& path, std::string group_column, bool addresses_only,
                     const MemoryTables& tables)
    : input_(path, tables),
      base_name_(std::filesystem::path(name()).filename()),
      stem_(base_name_.substr(0, base_name_.find('.'))),
      name_verdict_(stem_.size() > 2 ? verdict_of_words(stem_) : Meaning::kUnknownWord),
      name_says_sanctions_(named_for_sanctions(name(), stem_)),
      name_says_victims_(names_victims(stem_)),
      group_column_(std::move(group_column)),
      addresses_only_(addresses_only) {
  if (name_says_sanctions_) name_verdict_ = Meaning::kAbnormal;
  const std::string_view head = input_.is_parquet() ? "" : input_.peek(kSniffBytes);
  if (input_.is_json()) {
    read_json();
  } else if (column_key(head.substr(0, std::min<size_t>(head.find('\n'), 200))) == kReviewHeader) {
    read_review();
  } else if (head.starts_with("tags:") || absl::StrContains(head, "\ntags:")) {
    read_tagpack();
  } else if (head.starts_with("<?xml")) {
    fail("{} is XML, which is not read; for OFAC's list, give SDN.CSV or a list of addresses",
         name());
  } else {
    try {
      read_table();
    } catch (const Unrecognised& error) {
      if (input_.is_parquet() || input_.table())
        fail("{}; it needs one named address", error.what());
      const std::string_view start = input_.peek(kSniffBytes);
      if (trimmed(start).empty() || start.starts_with("PK\3\4")) throw;
      absl::StrContains(start, kSanctionsMark) ? read_sanctions_remarks() : read_plain_list();
    }
  }
  settle_directory();
}

void LabelFile::add(std::string_view address, Meaning verdict, Authority authority,
                    std::string_view category, std::string_view source, std::string_view group) {
  address = name_in(trimmed(address));
  if (verdict == Meaning::kAbnormal && means_sanctions(category)) {
    category = "sanctions";
    authority = Authority::kSanctions;
  }
  entries_.push_back(
      {{canonical_address(address), verdict == Meaning::kAbnormal, std::string(category),
        std::string(source.empty() ? base_name_ : source), std::string(group)},
       !is_null(address) && (addresses_only_ || verdict >= Meaning::kNormal),
       authority});
}

void LabelFile::add_listed(std::string_view address, std::string_view category,
                           std::string_view source) {
  if (name_verdict_ == Meaning::kNormal && !addresses_only_ && lists_honest_accounts(stem_)) {
    if (entries_.empty()) {
      note(fmt::format("By its name, {} lists normal accounts.", printable(name())));
    }
    return add(address, Meaning::kNormal, Authority::kTag, category.empty() ? stem_ : category,
               source);
  }
  if (!name_says_sanctions_ && (names_victims(category) || name_says_victims_)) {
    return add(address, Meaning::kNeither, Authority::kTag, category, source);
  }
  if (category.empty() && name_verdict_ == Meaning::kAbnormal) category = stem_;
  if (name_says_sanctions_) category = "sanctions";
  add(address, Meaning::kAbnormal, Authority::kList, category, source);
}

void LabelFile::add_named(std::string_view address, std::string_view name) {
  const Meaning own = verdict_of_words(name);
  const Meaning verdict = std::max(own, name_verdict_);
  if (verdict == Meaning::kUnknownWord) only_named_.push_back(entries_.size());
  if (verdict == Meaning::kAbnormal || verdict == Meaning::kUnknownWord) {
    add_listed(address, name_verdict_ == Meaning::kAbnormal ? "" : name);
  } else {
    add(address, verdict, Authority::kTag, name_verdict_ == verdict ? stem_ : name);
  }
}

// In a list of offenders, "Garantex exchange" says who the account is, and does not clear it.
bool LabelFile::is_only_a_name(std::string_view words, Meaning verdict) const {
  return name_says_sanctions_ || (name_verdict_ == Meaning::kAbnormal && lists_offenders(stem_) &&
                                  verdict != Meaning::kAbnormal && means_service(words, false));
}

// A name such as "Aave: Pool" accuses nobody, unless the directory is plainly one of offenders.
void LabelFile::settle_directory() {
  const auto is_named = [&](size_t entry) { return !entries_[entry].label.category.empty(); };
  const auto named = std::ranges::count_if(only_named_, is_named);
  const auto accused =
      std::ranges::count_if(entries_, [](const LabelEntry& e) { return e.label.abnormal; }) -
      std::ssize(only_named_);
  const auto others = std::ssize(entries_) - std::ssize(only_named_) - accused;
  if (addresses_only_ || accused >= named + others) return;
  for (const size_t entry : only_named_) entries_[entry].decided = false;
}

// The file that a review appends to: the last row for an address stands, and one with no label
// takes the verdict back.
void LabelFile::read_review() {
  const std::string_view text = input_.peek(kMaxListBytes);
  size_t whole = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    quoted ^= text[at] == '"';
    if (text[at] == '\n' && !quoted) whole = at + 1;
  }
  // An editor may drop the last line end, but then the row's time is whole.
  const std::string_view tail = text.substr(whole);
  const std::string_view time = tail.substr(tail.rfind(',') + 1);
  const bool ends_well = !quoted && std::ranges::count(tail, ',') >= 5 && time.ends_with('Z') &&
                         parse_time(time).has_value();
  // Rows that look whole after an open quote are no torn line, and the reader will say so.
  const bool hides_rows =
      quoted && (absl::StrContains(tail, "Z\n") || absl::StrContains(tail, "Z\r"));
  if (whole > 0 && !trimmed(tail).empty() && !ends_well && !hides_rows) {
    note(fmt::format("{}: ignored the last line, which was cut off: {}", printable(name()),
                     quoted_cell(tail)));
    input_.truncate(whole);
  }
  read_table();
  std::ranges::sort(entries_, std::greater(),
                    [](const LabelEntry& e) { return std::tie(e.label.address, e.row); });
  const auto address = [](const LabelEntry& e) -> const std::string& { return e.label.address; };
  entries_.erase(std::ranges::unique(entries_, {}, address).begin(), entries_.end());
  std::erase_if(entries_, std::not_fn(&LabelEntry::decided));
  for (LabelEntry& entry : entries_) entry.authority = Authority::kReview;
}

void LabelFile::read_plain_list() {
  const std::string text = input_.read_all(kMaxListBytes, "write it as a table of address,label");
  size_t number = 0;
  size_t titles = 0;
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    line = trimmed(line.substr(0, std::min(line.find('#'), line.find("//"))));
    if (line.empty()) continue;
    const auto refuse = [&](std::string_view problem) {
      fail("{}, row {}: {} {}; give one address a line, or a table with the header address,label",
           name(), number, quoted_cell(line), problem);
    };
    if (line.find('\0') != std::string_view::npos) refuse("is not text");
    std::vector<std::string_view> cells =
        absl::StrSplit(line, absl::ByAnyChar(",;\t| "), absl::SkipEmpty());
    std::erase_if(cells, [](std::string_view cell) { return cell == "-" || cell == "*"; });
    for (std::string_view& cell : cells) cell = unquoted(cell);
    if (cells.empty()) continue;
    if (entries_.empty() && column_key(line) == "label") refuse("is the only column");
    if (cells.size() == 1 && entries_.empty() && line.ends_with(':')) continue;
    if (cells.size() == 1 || std::ranges::all_of(cells, looks_like_address)) {
      for (const std::string_view address : cells) add_listed(address);
      continue;
    }
    const std::string_view rest = unquoted(line.substr(cells[1].data() - line.data()));
    const Meaning flag = verdict_of_flag(cells[1]);
    const Meaning verdict = flag != Meaning::kUnknownWord ? flag : verdict_of_words(rest);
    if (!looks_like_address(cells[0]) && (flag == Meaning::kUnknownWord || cells.size() > 2)) {
      if (!entries_.empty() || line.find_first_of(",;\t") != std::string_view::npos)
        refuse("is not an address");
      ++titles;
    } else if (flag != Meaning::kUnknownWord ||
               (verdict != Meaning::kUnknownWord && !is_only_a_name(rest, verdict))) {
      add(cells[0], verdict,
          flag == verdict                 ? Authority::kTable
          : verdict == Meaning::kAbnormal ? Authority::kList
                                          : Authority::kTag,
          flag == verdict ? "" : rest);
    } else if (parse_count(cells[1]) || looks_like_address(cells[1])) {
      refuse("is not an address and a label");
    } else {
      add_listed(cells[0], rest);
    }
  }
  if (titles > 0 && entries_.empty()) fail("{} holds no addresses; give one a line", name());
}

// OFAC's SDN.CSV keeps addresses in its remarks, which are sometimes cut short.
void LabelFile::read_sanctions_remarks() {
  const std::string text = input_.read_all(kMaxListBytes, "give a list of addresses");
  for (size_t at = 0; (at = text.find(kSanctionsMark, at)) != std::string::npos;) {
    at += kSanctionsMark.size();
    const std::string_view rest = std::string_view(text).substr(at, 200);
    const size_t start = rest.find(' ') + 1;
    const size_t end = rest.find_first_of(";.\"\n", start);
    const std::string_view address = rest.substr(start, end - start);
    const bool whole =
        end < rest.size() && rest[end] != '"' && rest[end] != '\n' && looks_like_address(address);
    add(address, whole ? Meaning::kAbnormal : Meaning::kNeither, Authority::kList, "sanctions");
  }
}

void LabelFile::read_tagpack() {
  try {
    const YAML::Node pack = YAML::Load(input_.read_all(kMaxListBytes, "split it"));
    const auto text = [](const YAML::Node& map, const char* key, const std::string& otherwise) {
      const YAML::Node value = map[key];
      return !value.IsDefined() ? otherwise : value.IsScalar() ? value.Scalar() : "";
    };
    const std::string pack_abuse = text(pack, "abuse", "");
    const std::string pack_category = text(pack, "category", "");
    const std::string pack_source = text(pack, "source", "");
    for (const YAML::Node& tag : pack["tags"]) {
      const std::string abuse = text(tag, "abuse", pack_abuse);
      const std::string category = text(tag, "category", pack_category);
      const Meaning verdict = abuse.empty() ? verdict_of_words(category) : Meaning::kAbnormal;
      add(text(tag, "address", ""), verdict,
          verdict == Meaning::kAbnormal ? Authority::kList : Authority::kTag,
          abuse.empty() ? category : abuse, text(tag, "source", pack_source));
    }
  } catch (const YAML::Exception& error) {
    fail("{} is not a whole TagPack ({}); save it again", name(), printable(error.what()));
  }
}

}  // namespace chainsift
