#pragma once

#include <map>

#include "distribute/post.h"
#include "ingest/formats.h"
#include "ingest/read_ledger.h"

// A piece of the input is read with no sight of the others, yet must mean what it would among them.
namespace chainsift::distribute {

// Throws Error for a piece whose rows can only be understood together with the others'.
LoadedLedger read_piece(const std::string& input, const ReadSettings& settings);

// The piece's transactions, with those that failed. Another piece may hold one with no status.
Ledger read_with_failures(const std::string& input, ReadSettings settings);

const Format& format_named(std::string_view name);
bool reads(const FormatReport& report, Field field);

void report_piece(const LoadedLedger& loaded, Packer& out);

// On the driver: what the pieces' reports add up to.
class Pieces {
 public:
  // Throws Error when they name different chains.
  explicit Pieces(std::span<const Letter> reports);

  const std::string& chain() const { return chain_; }
  uint64_t transfers() const { return transfers_; }
  // Gives the notes, once it is known how many transfers the homes kept. Throws Error for none.
  void conclude(uint64_t kept);

 private:
  struct Note {
    std::string text;
    uint64_t pieces = 0;
  };

  std::string chain_;
  uint64_t transfers_ = 0;
  std::map<std::string, uint64_t> skipped_;
  std::map<std::string, Note> notes_;  // By kind.
};

}  // namespace chainsift::distribute
