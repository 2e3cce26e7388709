#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// sift on a ledger that no one machine holds. Each account is at home in one partition, which has
// all of its transfers. A job is a few steps; in each, every partition reads letters from earlier
// steps and writes new ones. What carries the letters, Spark or a test, knows nothing else.
namespace chainsift::distribute {

constexpr int32_t kDriver = -1;
constexpr uint32_t kMostPartitions = 1 << 16;

struct Letter {
  int32_t to;  // A partition, or kDriver.
  uint32_t kind;
  uint64_t from;  // A partition, or a number that no other piece of the input has.
  std::string bytes;
};

struct Step {
  std::string name;
  std::string orders;
  // Kinds of letter. A step reads those of the latest step that wrote that kind.
  std::vector<uint32_t> reads, writes;
};

// Both calls give the letters to the driver, in any order.
class Cluster {
 public:
  virtual ~Cluster() = default;
  virtual uint32_t partitions() const = 0;
  // Calls deal_transfers (dealing.h) on each piece of the input.
  virtual std::vector<Letter> read(const Step& step) = 0;
  // Calls run_task for each partition that has letters to read.
  virtual std::vector<Letter> run(const Step& step) = 0;
};

// The same letters, in any order, always lead to the same result, so a task may be run again.
std::vector<Letter> run_task(std::string_view orders, uint32_t partition,
                             std::vector<Letter> inbox);

}  // namespace chainsift::distribute
