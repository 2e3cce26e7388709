#pragma once

#include <span>
#include <string>
#include <vector>

#include "ingest/harvest.h"
#include "ledger/ledger.h"

namespace chainsift {

// The steps that need every file to have been read, in the order in which they run.

// Gives rows the times of their blocks and the contracts that they created, and drops those that
// receipts or traces show to have failed.
void apply_lookups(std::span<Harvest> harvests);

// Where tables name their assets, the chain's coin becomes the native one. With no chain known,
// the best known coin among them names it.
void find_native_coin(std::span<Harvest> harvests, std::string& chain);

// Scales tokens whose decimals some file gives, and takes the ids of NFTs out of the amounts.
void apply_token_facts(std::span<Harvest> harvests);

// Keeps once what several files, or a transaction and its trace, both hold. Where a token is there
// in base units and in whole ones, adds its decimals to the facts.
void drop_repeats(std::span<Harvest> harvests, bool also_without_hash);

// Turns the inputs and outputs of Bitcoin-like transactions into transfers.
Harvest pair_legs(std::span<Harvest> harvests);

// Records whose history the sources hold.
void record_subjects(std::span<const Source* const> sources, Ledger& ledger,
                     std::vector<std::string>& notes);

// Says what the subjects lack.
void note_gaps(const Ledger& ledger, std::vector<std::string>& notes);

}  // namespace chainsift
