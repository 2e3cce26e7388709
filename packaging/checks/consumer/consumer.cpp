// Usage: consumer TRANSFERS LABELS. Trains the default method, and prints the scores as CSV.

#include <cstdio>

#include "jobs/score.h"
#include "jobs/train.h"

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  chainsift::TrainJob train;
  train.input.paths = {argv[1]};
  train.label_paths = {argv[2]};

  chainsift::ScoreJob score;
  score.input = train.input;
  score.model.give(train.run().model);
  score.run([] { return chainsift::TableWriter("-", chainsift::TableFormat::kCsv); });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
