// A simulation as a ledger and labels, in memory or in files.

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/random.h"
#include "ledger/draft.h"
#include "simulate/simulation.h"

namespace chainsift {
namespace {

constexpr size_t kBlockRows = 1 << 18;
constexpr size_t kPieceRows = 1 << 13;

using AddressText = std::array<char, 42>;

// Its numbers are the address's digits. Regions draw from streams of the plain seed.
Random address_stream(const Simulation& simulation, uint32_t account) {
  return Random(~simulation.seed, account);
}

std::string_view spell(const Simulation& simulation, uint32_t account, AddressText& text) {
  Random random = address_stream(simulation, account);
  text[0] = '0';
  text[1] = 'x';
  for (size_t word = 2; word < text.size(); word += 8) {
    const uint64_t bits = random.bits();
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) text[word + i] = "0123456789abcdef"[(bits >> (60 - 4 * i)) & 15];
  }
  return {text.data(), text.size()};
}

// Accounts are numbered by role, which the order of the labels must not give away.
std::vector<uint32_t> labelled_by_address(const Simulation& simulation) {
  std::vector<uint64_t> keys;  // The first eight digits, then the account.
  for (uint32_t account = 0; account < simulation.accounts.size(); ++account) {
    if (!simulation.accounts[account].labelled) continue;
    keys.push_back((address_stream(simulation, account).bits() >> 32 << 32) | account);
  }
  std::ranges::sort(keys, [&](uint64_t a, uint64_t b) {
    return (a ^ b) >> 32 != 0 ? a < b : simulation.address(a) < simulation.address(b);
  });
  return {keys.begin(), keys.end()};
}

// The regions' transfers from `begin` until before `end`, in time order.
std::vector<SimulatedTransfer> between(const Simulation& simulation, Time begin, Time end) {
  std::vector<SimulatedTransfer> transfers;
  for (const auto& region : simulation.regions) {
    auto next = std::ranges::lower_bound(region, begin, {}, &SimulatedTransfer::time);
    for (; next != region.end() && next->time < end; ++next) transfers.push_back(*next);
  }
  std::ranges::stable_sort(transfers, {}, &SimulatedTransfer::time);
  return transfers;
}

void write_block(const Simulation& simulation, std::span<const SimulatedTransfer> transfers,
                 std::vector<AddressText>& texts, TableWriter& writer) {
  const size_t rows = transfers.size();
  texts.resize(std::max(texts.size(), 2 * rows));
  std::vector<std::string_view> from(rows), to(rows);
  std::vector<double> value(rows);
  std::vector<int64_t> time(rows);
  parallel_for(rows, kPieceRows, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) {
      from[row] = spell(simulation, transfers[row].from, texts[row]);
      to[row] = spell(simulation, transfers[row].to, texts[rows + row]);
      value[row] = transfers[row].units / kUnitsInCoin;
      time[row] = transfers[row].time;
    }
  });
  Table block;
  block.emplace_back("from", std::move(from));
  block.emplace_back("to", std::move(to));
  block.emplace_back("value", std::move(value));
  block.emplace_back("timestamp", std::move(time));
  writer.write(block);
}

void write_transfers(const Simulation& simulation, TableWriter& writer) {
  uint64_t span = 0;
  for (const auto& region : simulation.regions) {
    span = std::max<uint64_t>(span, region.back().time + 1 - kSimulationStart);
  }
  // Merge the regions a few slices of time at once, so that no second copy is ever held.
  std::array<std::vector<SimulatedTransfer>, 8> slices;
  const size_t rounds = piece_count(simulation.transfer_count(), kBlockRows * slices.size());
  const auto edge = [&](size_t slice) {
    return static_cast<Time>(kSimulationStart + span * slice / (rounds * slices.size()));
  };
  std::vector<AddressText> texts;
  Progress progress("Writing transfers", simulation.transfer_count());
  for (size_t first = 0; first < rounds * slices.size(); first += slices.size()) {
    parallel_for(slices.size(), 1, [&](size_t i, size_t) {
      slices[i] = between(simulation, edge(first + i), edge(first + i + 1));
    });
    for (const auto& slice : slices) {
      write_block(simulation, slice, texts, writer);
      progress.advance(slice.size());
    }
  }
}

void write_labels(const Simulation& simulation, TableWriter& writer) {
  const std::vector<uint32_t> accounts = labelled_by_address(simulation);
  for (size_t first = 0; first == 0 || first < accounts.size(); first += kBlockRows) {
    const size_t rows = std::min(kBlockRows, accounts.size() - first);
    std::vector<AddressText> texts(rows);
    std::vector<std::string_view> address(rows), category(rows);
    std::vector<int64_t> label(rows), fold(rows);
    for (size_t row = 0; row < rows; ++row) {
      const SimulatedAccount& account = simulation.accounts[accounts[first + row]];
      address[row] = spell(simulation, accounts[first + row], texts[row]);
      label[row] = is_abnormal(account.role);
      category[row] = role_name(account.role);
      fold[row] = account.fold;
    }
    writer.write({{"address", address}, {"label", label}, {"category", category}, {"fold", fold}});
  }
}

}  // namespace

std::string Simulation::address(uint32_t account) const {
  AddressText text;
  return std::string(spell(*this, account, text));
}

Ledger simulated_ledger(const Simulation& simulation) {
  const size_t grain = piece_count(simulation.regions.size(), thread_count());
  std::vector<Draft> drafts(piece_count(simulation.regions.size(), grain));
  parallel_for(simulation.regions.size(), grain, [&](size_t begin, size_t end) {
    Draft& draft = drafts[begin / grain];
    AddressText text;
    for (size_t region = begin; region < end; ++region) {
      for (const SimulatedTransfer& transfer : simulation.regions[region]) {
        draft.add({.from = draft.account(spell(simulation, transfer.from, text)),
                   .to = draft.account(spell(simulation, transfer.to, text)),
                   .amount = Amount(transfer.units, -kSimulatedDecimals),
                   .time = transfer.time});
      }
    }
  });
  Ledger ledger;
  ledger.append(std::move(drafts));
  return ledger;
}

Labels simulated_labels(const Simulation& simulation) {
  Labels labels;
  for (const uint32_t number : labelled_by_address(simulation)) {
    const SimulatedAccount& account = simulation.accounts[number];
    labels.push_back({.address = simulation.address(number),
                      .abnormal = is_abnormal(account.role),
                      .category = std::string(role_name(account.role)),
                      .source = "simulation",
                      .group = std::to_string(account.fold)});
  }
  return labels;
}

SimulationFiles write_simulation(const Simulation& simulation, const std::string& folder,
                                 TableFormat format) {
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem) fail("cannot create the folder {}: {}", folder, problem.message());
  const std::filesystem::path place = folder;
  const SimulationFiles files{place / (format == TableFormat::kCsv       ? "transfers.csv"
                                       : format == TableFormat::kParquet ? "transfers.parquet"
                                                                         : "transfers.jsonl"),
                              place / "labels.csv"};
  TableWriter transfers(files.transfers, format);
  TableWriter labels(files.labels, TableFormat::kCsv);
  write_transfers(simulation, transfers);
  write_labels(simulation, labels);
  transfers.commit();
  labels.commit();
  return files;
}

}  // namespace chainsift
