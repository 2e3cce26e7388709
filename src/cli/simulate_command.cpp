#include <fmt/format.h>

#include "base/progress.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/common.h"
#include "simulate/simulation.h"

namespace chainsift {
namespace {

class Simulate : public Command {
 public:
  CommandInfo info() const override {
    return {"simulate",
            "Write a seeded ledger of any size with planted schemes, and its labels",
            {"simulate -o simulated", "simulate --accounts 1000000 --format parquet -o large"}};
  }

  Syntax syntax() override {
    return {{},
            Options{output_option(folder_, "The folder for the transfers and labels.csv"),
                    {.name = "format",
                     .field = &format_,
                     .help = "The format of the transfers",
                     .choices = {"csv", "parquet", "jsonl"}}} +
                settings_.options() + Options{seed_option(seed_)},
            {"output"}};
  }

  void run() override {
    const Simulation simulation = simulate(settings_, seed_);
    const SimulationFiles files =
        write_simulation(simulation, folder_, table_format("transfers." + format_));
    note(fmt::format("Wrote {} among {} to {}, and their labels to {}.",
                     counted(simulation.transfer_count(), "simulated transfer"),
                     counted(simulation.accounts.size(), "account"), files.transfers,
                     files.labels));
  }

 private:
  SimulationSettings settings_;
  std::string folder_;
  std::string format_ = "csv";
  uint64_t seed_ = 1;
};

}  // namespace

std::unique_ptr<Command> simulate_command() { return std::make_unique<Simulate>(); }

}  // namespace chainsift
