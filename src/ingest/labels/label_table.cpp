// Labels in tables and in JSON.

#include <absl/container/flat_hash_map.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <mutex>

#include "ingest/cells.h"
#include "ingest/files/records.h"
#include "ingest/labels/label_file.h"
#include "ledger/address.h"

namespace chainsift {
namespace {

constexpr std::string_view kAddressKeys =
    "address addresses account accounts addr wallet walletaddress accountaddress ethaddress "
    "ethereumaddress btcaddress bitcoinaddress bannedaddress contractaddress contract accountid "
    "node nodeid txid id";
constexpr std::string_view kLabelKeys =
    "label verdict flag class abnormal isabnormal fraud isfraud scam isscam phishing isphishing "
    "isp ponzi isponzi illicit isillicit malicious ismalicious issar y labels";
constexpr std::string_view kCategoryKeys =
    "category abuse etherscanlabels contractcreatoretherscanlabel type reason wallettag comment "
    "tag";
// Columns of 0 and 1 that are known not to be labels.
constexpr std::string_view kOtherFlagKeys = " iscontract fold split index txncount balance count ";

constexpr int kAbsent = -1;

int find_column(const std::vector<std::string>& keys, std::string_view names) {
  for (const std::string_view name : absl::StrSplit(names, ' ', absl::SkipEmpty())) {
    const auto found = std::ranges::find(keys, name);
    if (found != keys.end()) return static_cast<int>(found - keys.begin());
  }
  return kAbsent;
}

}  // namespace

class LabelFile::TableReader : public TableSink {
 public:
  // Null for a table with no addresses.
  static std::unique_ptr<TableSink> open(LabelFile& file, const Header& header) {
    auto reader = std::make_unique<TableReader>(file, header);
    if (reader->address_ == kAbsent) return nullptr;
    file.has_groups_ |= reader->group_ != kAbsent;
    return reader;
  }

  TableReader(LabelFile& file, const Header& header) : file_(file), names_(header.names) {
    for (const std::string& name : names_) {
      wanted.push_back(keys_.size());
      keys_.push_back(column_key(name));
    }
    label_ = file.addresses_only_ ? kAbsent : find_column(keys_, kLabelKeys);
    group_ = find_column(keys_, column_key(file.group_column_));
    if (find_column(keys_, "tradeid") != kAbsent) {
      address_ = find_column(keys_, "source");
      counterparty_ = find_column(keys_, "target");
      if (counterparty_ == kAbsent || label_ == kAbsent) address_ = kAbsent;
      return;
    }
    // A table of transfers has ids too.
    if (find_column(keys_, "from fromaddress") != kAbsent &&
        find_column(keys_, "to toaddress") != kAbsent)
      return;
    address_ = find_column(keys_, kAddressKeys);
    category_ = find_column(keys_, kCategoryKeys);
    source_ = find_column(keys_, "source datasource");
    name_tag_ = find_column(keys_, "nametag");
    allows_extra_numbers = label_ == kAbsent && names_.size() > 1;
    fewest_cells = label_ + 1;
  }

  void preview(const Batch& batch) override {
    if (label_ != kAbsent || file_.addresses_only_) return;
    // Taking a table of both classes for a list would accuse its normal accounts.
    for (int column = 0; column < std::ssize(keys_); ++column) {
      if (column == address_ || column == group_ || keys_[column].empty() ||
          kOtherFlagKeys.find(" " + keys_[column] + " ") != std::string_view::npos) {
        continue;
      }
      size_t normal = 0;
      const bool all_labels =
          std::ranges::all_of(batch.columns[column], [&](std::string_view cell) {
            const Meaning verdict = verdict_of(cell);
            normal += verdict == Meaning::kNormal;
            return verdict != Meaning::kUnknownWord;
          });
      if (all_labels && normal > 0 && column != category_ && column != name_tag_) {
        fail(
            "{} has no label column, but {} looks like one; rename it to label, or remove it if "
            "every address is abnormal",
            file_.name(), quoted_cell(names_[column]));
      }
    }
  }

  void take(const Batch& batch) override {
    const std::scoped_lock lock(file_.mutex_);
    for (size_t row = 0; row < batch.size(); ++row) {
      const auto cell = [&](int column) {
        return column == kAbsent ? "" : batch.columns[column][row];
      };
      const std::string_view address = cell(address_);
      if (address == names_[address_] || address.starts_with('#')) continue;
      if (counterparty_ != kAbsent) {
        add_trade(address, cell(counterparty_), cell(label_));
      } else if (label_ != kAbsent) {
        const Meaning verdict = is_null(address) ? Meaning::kNeither : verdict_of(cell(label_));
        if (verdict == Meaning::kUnknownWord && !absl::EqualsIgnoreCase(address, "total")) {
          fail(
              "{}, row {}, column {}: {} says neither abnormal nor normal; write 1 or 0, and keep "
              "the word in a column named category",
              file_.name(), batch.row_numbers[row], quoted_cell(names_[label_]),
              quoted_cell(cell(label_)));
        }
        const bool is_word = verdict_of_flag(cell(label_)) == Meaning::kUnknownWord;
        // That it is a mixer must not be lost behind its name.
        const bool word_says_more = verdict == Meaning::kNeither &&
                                    means_service(cell(label_), false) &&
                                    !means_service(cell(category_), true);
        file_.add(
            address, absl::EqualsIgnoreCase(address, "total") ? Meaning::kNeither : verdict,
            Authority::kTable,
            (cell(category_).empty() && is_word) || word_says_more ? cell(label_) : cell(category_),
            cell(source_), cell(group_));
      } else if (name_tag_ != kAbsent) {
        file_.add_named(address, cell(name_tag_));
      } else if (is_directory() && verdict_of(cell(category_)) == Meaning::kNormal &&
                 !file_.is_only_a_name(cell(category_), Meaning::kNormal)) {
        file_.add(address, Meaning::kNormal, Authority::kTag, cell(category_), cell(source_));
      } else {
        file_.add_listed(address, cell(category_), cell(source_));
      }
      if (counterparty_ != kAbsent) continue;
      file_.entries_.back().label.group = cell(group_);
      file_.entries_.back().row = batch.row_numbers[row];
    }
  }

 private:
  bool is_directory() const {
    return category_ != kAbsent && (keys_[category_] == "category" || keys_[category_] == "type");
  }

  Meaning verdict_of(std::string_view cell) {
    if (is_null(cell)) return Meaning::kNeither;
    if (const auto found = verdicts_.find(cell); found != verdicts_.end()) return found->second;
    return verdicts_[cell] = verdict_of_words(cell);
  }

  // Mt.Gox's labels sit on trades. An account is abnormal if any of its trades has a label but 0.
  void add_trade(std::string_view seller, std::string_view buyer, std::string_view label) {
    if (is_null(label)) return;
    const bool abnormal = verdict_of(label) != Meaning::kNormal;
    for (const std::string_view account : {seller, buyer}) {
      const auto [at, added] = traders_.try_emplace(account, file_.entries_.size());
      if (added) file_.add(account, Meaning::kNormal, Authority::kTable);
      file_.entries_[at->second].label.abnormal |= abnormal;
    }
  }

  LabelFile& file_;
  std::vector<std::string> names_;
  std::vector<std::string> keys_;
  int address_ = kAbsent;
  int counterparty_ = kAbsent;
  int label_ = kAbsent;
  int category_ = kAbsent;
  int source_ = kAbsent;
  int name_tag_ = kAbsent;
  int group_ = kAbsent;
  absl::flat_hash_map<std::string, Meaning> verdicts_;
  absl::flat_hash_map<std::string, size_t> traders_;
};

// Lists of addresses and maps from them. Records go on to the reader of tables.
class LabelFile::JsonReader : public DocumentSink {
 public:
  JsonReader(LabelFile& file, DocumentSink& records) : file_(file), records_(records) {}

  void take(const Node& node) override {
    if (node.type == Node::kList) {
      for (const Node& item : node) take(item);
    } else if (node.type == Node::kScalar) {
      const std::scoped_lock lock(file_.mutex_);
      file_.add_listed(node.text);
    } else if (node.type == Node::kObject) {
      take_object(node);
    }
  }

  void finish() override { records_.finish(); }

 private:
  void take_object(const Node& object) {
    for (const Node& child : object) {
      if (find_column({column_key(child.key)}, kAddressKeys) == kAbsent) continue;
      if (child.type > Node::kScalar) return take(child);
      if (child.key != "id" || object.find("result") == nullptr) return records_.take(object);
    }
    bool all_flags = true;
    for (const Node& child : object)
      all_flags = all_flags && verdict_of_flag(child.text) != Meaning::kUnknownWord;
    for (const Node& child : object) {
      if (looks_like_address(child.key) || all_flags) {
        take_mapped(child);
      } else if (child.type == Node::kList && !absl::StrContains(child.key, '.') &&
                 verdict_of_words(child.key) == Meaning::kNormal) {
        const std::scoped_lock lock(file_.mutex_);
        for (const Node& item : child)
          file_.add(item.text, Meaning::kNormal, Authority::kTag, child.key);
      } else if (child.type > Node::kScalar) {
        take(child);
      }
    }
  }

  void take_mapped(const Node& entry) {
    const std::scoped_lock lock(file_.mutex_);
    const std::string_view text =
        entry.find("label") != nullptr ? entry.text_of("label") : entry.text;
    if (const Meaning flag = verdict_of_flag(text); flag != Meaning::kUnknownWord) {
      return file_.add(entry.key, flag, Authority::kTable);
    }
    const Node* tags = entry.type == Node::kList ? &entry : entry.find("labels");
    if (tags == nullptr)
      return file_.add_named(entry.key, text.empty() ? entry.text_of("name") : text);
    std::pair<Meaning, std::string_view> strongest{Meaning::kUnknownWord, ""};
    for (const Node& tag : *tags)
      strongest = std::max(strongest, {verdict_of_words(tag.text), tag.text});
    file_.add(entry.key, strongest.first,
              strongest.first == Meaning::kAbnormal ? Authority::kList : Authority::kTag,
              strongest.second);
  }

  LabelFile& file_;
  DocumentSink& records_;
};

void LabelFile::read_table() {
  read_tables(input_, [&](const Header& header) { return TableReader::open(*this, header); });
}

void LabelFile::read_json() {
  const OpenTable open = [&](const Header& header) { return TableReader::open(*this, header); };
  Records records(name(), open);
  read_documents(input_, [&](uint64_t first_row, const FeedDocuments& feed) {
    records.read(first_row, [&](DocumentSink& sink) {
      JsonReader reader(*this, sink);
      feed(reader);
    });
  });
  records.finish();
}

}  // namespace chainsift
