#pragma once

#include <gtest/gtest.h>

#include <map>

#include "base/random.h"
#include "distribute/dealing.h"

namespace chainsift::distribute {

// Runs a job's tasks one after another, and delivers their letters in a random order. Each file is
// a piece of the input.
class LocalCluster : public Cluster {
 public:
  LocalCluster(std::vector<std::string> pieces, uint32_t partitions, ReadSettings settings = {})
      : pieces_(std::move(pieces)), partitions_(partitions), settings_(std::move(settings)) {}

  uint32_t partitions() const override { return partitions_; }

  std::vector<Letter> read(const Step& step) override {
    std::vector<Letter> sent;
    for (size_t piece = 0; piece < pieces_.size(); ++piece) {
      std::ranges::move(deal_transfers(pieces_[piece], settings_, partitions_, piece),
                        std::back_inserter(sent));
    }
    return deliver(step, std::move(sent));
  }

  std::vector<Letter> run(const Step& step) override {
    std::map<int32_t, std::vector<Letter>> inboxes;
    for (const uint32_t kind : step.reads) {
      for (const Letter& letter : letters.at(kind)) inboxes[letter.to].push_back(letter);
    }
    std::vector<Letter> sent;
    for (auto& [partition, inbox] : inboxes) {
      random_.shuffle(inbox);
      const std::vector<Letter> outbox = run_task(step.orders, partition, inbox);
      if (retries) {
        random_.shuffle(inbox);
        EXPECT_TRUE(std::ranges::equal(outbox, run_task(step.orders, partition, inbox), {},
                                       &Letter::bytes, &Letter::bytes))
            << step.name;
      }
      sent.insert(sent.end(), outbox.begin(), outbox.end());
    }
    return deliver(step, std::move(sent));
  }

  bool retries = false;                             // Runs each task twice, and compares.
  std::map<uint32_t, std::vector<Letter>> letters;  // By kind.
  size_t bytes_to_driver = 0;

 private:
  std::vector<Letter> deliver(const Step& step, std::vector<Letter> sent) {
    for (const uint32_t kind : step.writes) letters[kind].clear();
    random_.shuffle(sent);
    std::vector<Letter> reports;
    for (Letter& letter : sent) {
      if (letter.to == kDriver) {
        bytes_to_driver += letter.bytes.size();
        reports.push_back(std::move(letter));
      } else {
        EXPECT_EQ(std::ranges::count(step.writes, letter.kind), 1) << step.name;
        letters[letter.kind].push_back(std::move(letter));
      }
    }
    return reports;
  }

  std::vector<std::string> pieces_;
  uint32_t partitions_;
  ReadSettings settings_;
  Random random_{1};
};

}  // namespace chainsift::distribute
