#include "features/sequences.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "features/network_family.h"
#include "nn/activation.h"

namespace chainsift {
namespace {

constexpr uint32_t kStepWidth = 3;  // Amount, interval and direction.
constexpr float kLogScale = 0.25F;

// Amounts are logged in units of a hundredth of a typical one, so that any asset gives the network
// numbers of the same size.
double amount_unit(const Graph& graph, std::span<const AccountId> accounts) {
  std::vector<double> amounts;
  for (const AccountId account : accounts) {
    const std::span<const Event> history = graph.history(account);
    for (size_t i = 0; i < history.size(); i += 1 + history.size() / 8) {
      if (history[i].amount > 0) amounts.push_back(history[i].amount);
    }
  }
  if (amounts.empty()) return 1;
  const auto middle = amounts.begin() + amounts.size() / 2;
  std::ranges::nth_element(amounts, middle);
  return *middle / 100;
}

class SequenceNetwork : public NetworkFamily {
 public:
  SequenceNetwork(const EncoderShape& shape, Fitting& fitting)
      : NetworkFamily(shape, fitting.random),
        length_(fitting.settings.sequence_length),
        unit_(amount_unit(fitting.workspace.graph(), fitting.training.accounts)) {}

  explicit SequenceNetwork(Reader& reader)
      : NetworkFamily(reader), length_(reader.value<uint32_t>()), unit_(reader.value<double>()) {
    Reader::expect(shape().inputs == kStepWidth && length_ > 0 && unit_ > 0 &&
                   shape().architecture <= Architecture::kAttentionGru);
  }

  void save(Writer& writer) const override {
    NetworkFamily::save(writer);
    writer.value(length_);
    writer.value(unit_);
  }

  std::vector<Feature> features() const override {
    const char* stem = by_pair()                                     ? "t2gat"
                       : shape().architecture == Architecture::kLstm ? "lstm"
                                                                     : "attention_gru";
    return numbered_features(stem, shape().outputs,
                             "a learned summary of the order, size and pace of its transfers");
  }

  int reach() const override { return 0; }

 private:
  bool by_pair() const { return shape().architecture == Architecture::kT2gat; }

  Gather gatherer(Workspace& workspace, std::span<const AccountId> /*accounts*/) const override {
    return [this, &graph = workspace.graph()](AccountId account, size_t most, Samples& samples) {
      const size_t first = samples.rows.values().size();
      if (by_pair() && graph.neighbours(account).size() + graph.degree(account).to_self > 1) {
        add_pairs(graph.history(account), most, samples);
      } else {
        add_latest(graph.history(account), samples);
      }
      samples.end_sample();
      const std::span<float> added = samples.rows.values().subspan(first);
      signed_log(added);
      for (float& value : added) value *= kLogScale;
    };
  }

  // Before the logarithm, which turns the direction into +1 or -1.
  void write_step(const Event& event, Time previous, std::span<float> row) const {
    static const float kUnit = std::expm1(1 / kLogScale);
    row[0] = event.has_amount() ? static_cast<float>(std::min(event.amount / unit_, 1e12)) : 0;
    row[1] = event.has_time() ? static_cast<float>(event.time - previous) / 60 : 0;
    row[2] = event.sent ? -kUnit : kUnit;
  }

  void add_latest(std::span<const Event> history, Samples& samples) const {
    for (size_t i = history.size() - std::min<size_t>(history.size(), length_); i < history.size();
         ++i) {
      write_step(history[i], history[i > 0 ? i - 1 : 0].time, samples.add_row());
    }
    samples.end_sequence();
  }

  // Pairs stand in the order of their first transfers, which does not depend on their names.
  void add_pairs(std::span<const Event> history, size_t most, Samples& samples) const {
    struct Pair {
      uint32_t left = 0;  // Transfers not yet passed.
      uint32_t kept = 0;
      uint32_t end_row = 0;
      Time previous = 0;
    };
    std::vector<Pair> pairs;
    std::vector<uint32_t> pair_of(history.size());
    absl::flat_hash_map<AccountId, uint32_t> numbers;
    for (size_t i = 0; i < history.size(); ++i) {
      const auto [entry, added] = numbers.try_emplace(AccountId{history[i].other}, pairs.size());
      if (added) pairs.push_back({.previous = history[i].time});
      pair_of[i] = entry->second;
      ++pairs[entry->second].left;
    }
    uint32_t rows = samples.rows.rows();
    for (size_t p = 0; p < pairs.size(); ++p) {
      if (!evenly_chosen(p, pairs.size(), most)) continue;
      pairs[p].kept = std::min(pairs[p].left, length_);
      pairs[p].end_row = rows += pairs[p].kept;
      samples.sequence_starts.push_back(rows);
    }
    samples.rows.resize(rows, kStepWidth);
    for (size_t i = 0; i < history.size(); ++i) {
      Pair& pair = pairs[pair_of[i]];
      if (pair.left <= pair.kept) {
        write_step(history[i], pair.previous, samples.rows.row(pair.end_row - pair.left));
      }
      pair.previous = history[i].time;
      --pair.left;
    }
  }

  uint32_t length_;
  double unit_;
};

FamilyPtr fit(Fitting& fitting, Architecture architecture, int outputs, const std::string& title) {
  const FeatureSettings& settings = fitting.settings;
  const auto family = std::make_shared<SequenceNetwork>(
      EncoderShape{architecture, kStepWidth, static_cast<uint32_t>(settings.embedding_size),
                   static_cast<uint32_t>(outputs), static_cast<uint32_t>(settings.heads),
                   settings.gate == "prelu" ? Cell::kPreluGru : Cell::kGru},
      fitting);
  family->learn_labels(fitting, title);
  return family;
}

}  // namespace

FamilyPtr fit_t2gat(Fitting& fitting) {
  return fit(fitting, Architecture::kT2gat, fitting.settings.attention_size, "T2GAT");
}

FamilyPtr fit_lstm(Fitting& fitting) {
  return fit(fitting, Architecture::kLstm, fitting.settings.embedding_size, "the LSTM");
}

FamilyPtr fit_attention_gru(Fitting& fitting) {
  return fit(fitting, Architecture::kAttentionGru, fitting.settings.embedding_size,
             "the attention GRU");
}

FamilyPtr load_sequence_network(Reader& reader) {
  return std::make_shared<SequenceNetwork>(reader);
}

}  // namespace chainsift
