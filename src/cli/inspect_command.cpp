#include <fmt/format.h>

#include "cli/command.h"
#include "cli/common.h"

namespace chainsift {
namespace {

class Inspect : public Command {
 public:
  CommandInfo info() const override {
    return {"inspect", "Say what was read, what was left out and why", {"inspect transfers.csv"}};
  }

  Syntax syntax() override { return {input_.positionals(), input_.settings.options()}; }

  void run() override {
    const auto [ledger, report] = read_ledger(input_.paths, input_.settings);
    print(fmt::format("{} rows, {} transfers, {} accounts\n", report.rows, ledger.transfer_count(),
                      ledger.account_count()));
  }

 private:
  Input input_;
};

}  // namespace

std::unique_ptr<Command> inspect_command() { return std::make_unique<Inspect>(); }

}  // namespace chainsift
