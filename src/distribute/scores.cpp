#include "distribute/scores.h"

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "detect/builtin.h"
#include "detect/score_file.h"
#include "distribute/driver.h"
#include "distribute/outlook.h"
#include "features/nearby_labels.h"
#include "ledger/address.h"

namespace chainsift::distribute {
namespace {

using Texts = std::vector<std::string_view>;

// Where a flagged account stands in the whole ledger's score file.
using Place = std::array<uint64_t, 2>;
Place place_of(float score, uint64_t key) { return {~std::bit_cast<uint32_t>(score), key}; }

void write_block(const Table& block, Packer& out) {
  out.number(block.size());
  for (const TableColumn& column : block) {
    out.text(column.name);
    out.number(column.values.index());
    out.number(column.size());
    const auto write = [&]<class T>(const std::vector<T>& cells) {
      for (const T cell : cells) {
        if constexpr (std::is_same_v<T, std::string_view>) {
          out.text(cell);
        } else if constexpr (std::is_integral_v<T>) {
          out.number(cell);
        } else {
          out.value(cell);
        }
      }
    };
    std::visit(write, column.values);
  }
}

template <size_t kIndex = 0>
void read_cells(Unpacker& in, size_t type, TableColumn& column) {
  if constexpr (kIndex < std::variant_size_v<decltype(column.values)>) {
    if (type != kIndex) return read_cells<kIndex + 1>(in, type, column);
    auto& cells = column.values.emplace<kIndex>();
    using T = std::remove_reference_t<decltype(cells)>::value_type;
    for (uint64_t left = in.number(); left > 0; --left) {
      if constexpr (std::is_same_v<T, std::string_view>) {
        cells.push_back(in.text());
      } else if constexpr (std::is_integral_v<T>) {
        cells.push_back(static_cast<T>(in.number()));
      } else {
        cells.push_back(in.value<T>());
      }
    }
  }
}

template <class T>
std::vector<T>& cells_of(Table& block, std::string_view name) {
  return std::get<std::vector<T>>(std::ranges::find(block, name, &TableColumn::name)->values);
}

// Each partition gave reasons for its own riskiest, of which only some are the ledger's.
void drop_later_reasons(Table& block, const Place& last) {
  const Texts& addresses = cells_of<std::string_view>(block, "address");
  const std::vector<float>& scores = cells_of<float>(block, "score");
  const std::vector<bool>& flagged = cells_of<bool>(block, "flagged");
  Texts& reasons = cells_of<std::string_view>(block, "reasons");
  for (size_t i = 0; i < reasons.size(); ++i) {
    if (flagged[i] && place_of(scores[i], address_key(addresses[i])) > last) reasons[i] = "";
  }
}

std::string last_place_with_reasons(std::span<const Letter> reports, size_t count) {
  std::vector<Place> places;
  for (const Letter& report : reports) {
    for (Unpacker in(report.bytes); in.more();) places.push_back(in.value<Place>());
  }
  std::ranges::sort(places);
  Packer out;
  out.value(places.empty() ? Place{} : places[std::min(count, places.size()) - 1]);
  return std::move(out.bytes());
}

void check_builtin_fits(const Model& model, const Tally& tally) {
  if (tally.chain.empty() ? 2 * tally.evm_accounts < tally.accounts : tally.chain != "ethereum") {
    fail("the built-in model is not made for this chain ({}), only for Ethereum. Give a `model`",
         tally.chain.empty() ? "its addresses are not Ethereum's" : printable(tally.chain));
  }
  const Ledger specimen = tally.specimen({});
  if (!model.basis.is_in(specimen)) {
    fail(
        "the built-in model reads transfers of ether with amounts and times, and this input has "
        "none. Give a `model`");
  }
  note_use_of_builtin(specimen);
}

}  // namespace

std::string score(Cluster& cluster, ScoreRequest request) {
  const bool builtin = !request.model;
  Model model = builtin ? builtin_model() : std::move(*request.model);
  std::vector<std::string> families;
  families.reserve(model.pipeline.families.size());
  for (const NamedFamily& named : model.pipeline.families) families.push_back(named.name);
  check_families(model.method, families);
  if (request.labels) model.pipeline.take_labels(*request.labels);
  if (request.base_rate > 0) model.calibration = model.calibration.at_base_rate(request.base_rate);
  Labels spreading;
  if (const NearbyLabels* memory = model.pipeline.nearby_labels()) {
    for (const auto& [address, abnormal] : memory->classes())
      spreading.push_back({address, abnormal});
  }

  Driver driver(cluster, false);
  // Labels that do not spread are looked for all the same, to tell the user if none is there.
  const Labels& sought = spreading.empty() && request.labels ? *request.labels : spreading;
  const Tally tally = driver.gather(
      sought, model.basis.asset ? std::optional(model.basis.asset->id) : std::nullopt);
  if (builtin) check_builtin_fits(model, tally);
  std::set<std::string_view> given;
  if (request.labels) {
    for (const Label& label : *request.labels) given.insert(label.address);
  }
  std::vector<KnownAccount> known;
  std::vector<std::string> addresses;
  bool lanes = false;
  for (size_t i = 0; i < spreading.size(); ++i) {
    if (!tally.found[i]) continue;
    const Label& label = spreading[i];
    known.push_back(known_account(*tally.found[i], label.address, label.abnormal));
    addresses.push_back(label.address);
    // The others are listed or cleared without being described.
    lanes |= label.abnormal && !given.contains(label.address);
  }
  bool matched = false;
  for (size_t i = 0; i < sought.size(); ++i)
    matched |= tally.found[i] && given.contains(sought[i].address);
  if (request.labels && !matched) note("None of the labels matches an account of the ledger.");
  const Ledger specimen = tally.specimen(addresses);
  Workspace remarks(specimen, model.basis.view_of(specimen));
  for (const NamedFamily& named : model.pipeline.families) named.family->remark_on(remarks);
  driver.settle(model.basis);

  const auto orders = [&](Stage stage, uint32_t round) {
    Orders made = driver.orders(stage, round);
    made.known = known;
    made.lanes = lanes;
    return made;
  };
  for (uint32_t round = 0; round < kRounds; ++round) driver.run(orders(Stage::kRound, round));
  Orders last = orders(Stage::kScore, 0);
  last.model = model_bytes(model);
  last.screening = request.labels.has_value();
  if (request.labels) last.labels = *request.labels;
  last.reasons = request.reasons;
  return last_place_with_reasons(driver.run(last), request.reasons);
}

void score_shard(Post& post, const Orders& orders) {
  Outlook outlook(post, orders);
  Workspace& workspace = outlook.workspace();
  const Model model = parse_model(orders.model, "from the driver");
  const std::vector<Verdict> verdicts = score_accounts(
      &model, workspace, outlook.shard().own(), match_labels(orders.labels, workspace.ledger()));
  const ReasonTexts reasons = reasons_for_flags(model, workspace, verdicts, orders.reasons);
  for (const Verdict& verdict : verdicts) {
    if (!verdict.flagged || !reasons.contains(verdict.account)) continue;
    post.report().value(place_of(verdict.score, workspace.ledger().key(verdict.account)));
  }
  TableWriter writer([&](const Table& block) {
    if (block.front().size() > 0) write_block(block, post.keep(kScores));
  });
  write_scores(writer, workspace, verdicts, reasons, orders.screening ? &orders.labels : nullptr);
  writer.commit();
}

void open_scores(std::string_view outcome, std::string_view letter,
                 const std::function<void(const Table&)>& take) {
  const auto last = Unpacker(outcome).value<Place>();
  for (Unpacker in(letter); in.more();) {
    Table block(in.number());
    for (TableColumn& column : block) {
      column.name = in.text();
      read_cells(in, in.number(), column);
    }
    drop_later_reasons(block, last);
    take(block);
  }
}

Table score_columns(bool with_labels) {
  Table columns;
  TableWriter writer([&](const Table& block) { columns = block; });
  const Ledger none;
  const Labels labels;
  write_scores(writer, Workspace(none, {}), {}, {}, with_labels ? &labels : nullptr);
  return columns;
}

}  // namespace chainsift::distribute
