#include <fmt/format.h>

#include <cmath>

#include "base/random.h"
#include "ledger/address.h"
#include "ledger/amount.h"
#include "ledger/time.h"
#include "support/files.h"

namespace chainsift {
namespace {

const std::string kLargest =
    "115792089237316195423570985008687907853269984665640564039457584007913129639935";

TEST(Address, HasOneSpelling) {
  const std::string evm = "0xdac17f958d2ee523a2206206994597c13d831ec7";
  EXPECT_EQ(canonical_address("0xdAC17F958D2ee523a2206206994597C13D831ec7"), evm);
  EXPECT_EQ(canonical_address("0XDAC17F958D2EE523A2206206994597C13D831EC7"), evm);
  EXPECT_EQ(canonical_address("BC1QW508D6QEJXTDG4Y5R3ZARVARY0C5XW7KV8F3T4"),
            "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4");
  EXPECT_EQ(canonical_address("ABCDEF1QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7LMQQQXW"),
            "abcdef1qpzry9x8gf2tvdw0s3jn54khce6mua7lmqqqxw");
  EXPECT_EQ(canonical_address("41a614f803b6fd780986a42c78ec9c7f77e6ded13c"),
            "TR7NHqjeKQxGTCi8q8ZY4pL8otSzgjLj6t");
  for (const char* kept : {"1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa", "Alice", "0xNotHexAtAllNotHex"}) {
    EXPECT_EQ(canonical_address(kept), kept);
  }
}

TEST(Amount, IsExactUpTo256Bits) {
  EXPECT_EQ(Amount::parse("33066915805160912602")->scaled(-18).to_string(),
            "33.066915805160912602");
  EXPECT_EQ(Amount::parse(kLargest)->to_string(), kLargest);
  EXPECT_EQ(Amount::parse("0x" + std::string(64, 'f')), Amount::parse(kLargest));
  EXPECT_EQ(Amount::parse("9.63E+20"), Amount(963, 18));
  EXPECT_EQ(Amount::parse("0x56bc75e2d63100000"), Amount(1, 20));
  EXPECT_EQ(Amount::parse("0.000"), Amount(0, 5));
  EXPECT_EQ(Amount::parse("12.9")->to_integer(), 12);
  EXPECT_FALSE(Amount::parse("2e19")->to_integer());
  EXPECT_FALSE(Amount::parse(kLargest.substr(0, 77) + "6"));
  for (const char* wrong : {"", ".", "-1", "1e", "1e99", "1.2.3", "0x", "0xg", "1 ", "nan"}) {
    EXPECT_FALSE(Amount::parse(wrong)) << wrong;
  }
}

TEST(Amount, KeepsAnyDouble) {
  Random random(1);
  std::vector<Amount> wide;
  for (int trial = 0; trial < 20000; ++trial) {
    const double value = std::exp(random.uniform(-120, 120));
    const auto amount = Amount::parse(fmt::format("{}", value));
    ASSERT_EQ(amount->to_double(), value);
    ASSERT_EQ(Amount::parse(amount->to_string()), amount);
    const uint64_t word = Amount::pack(amount, wide);
    ASSERT_EQ(Amount::unpack(word, wide), amount);
  }
}

TEST(Total, MatchesIntegerArithmetic) {
  Random random(2);
  Total total;
  __uint128_t plain = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const __uint128_t value = (__uint128_t{random.bits()} << 50) >> random.below(110);
    plain += value;
    total.add(Amount::parse(fmt::format("{}", value))->scaled(-18));
    ASSERT_EQ(total.to_string(), Amount::parse(fmt::format("{}e-18", plain))->to_string());
  }
}

TEST(Total, DoesNotWrapAround) {
  Total total;
  EXPECT_EQ(total.to_string(), "0");
  total.add(*Amount::parse(kLargest));
  total.add(Amount(15, -1));
  EXPECT_EQ(total.to_string(), kLargest.substr(0, 77) + "6.5");
}

TEST(Time, ReadsEverySpellingOfAnInstant) {
  for (const char* text : {"1617896812",
                           "1617896812999",
                           "1617896812000000",
                           "1617896812000000000",
                           "1617896812.5",
                           "1.617896812E9",
                           "0x606f256c",
                           "2021-04-08T15:46:52Z",
                           "2021-04-08 15:46:52.000 UTC",
                           "2021-04-08T17:46:52+02:00",
                           "2021-04-08 10:16:52-0530",
                           "2021-04-08 15:46:52+00",
                           "20210408T154652Z",
                           "20210408154652",
                           "2021/4/8 15:46:52",
                           "08.04.2021 15:46:52",
                           "Apr-08-2021 03:46:52 PM +UTC",
                           "Thu, 08 Apr 2021 15:46:52 GMT",
                           "April 8th, 2021 at 3:46:52\u202fpm",
                           "8-Apr-21 15:46:52"}) {
    EXPECT_EQ(parse_time(text), 1617896812) << text;
  }
  EXPECT_EQ(parse_time("2020"), parse_time("2020-01-01"));
  EXPECT_EQ(parse_time("13/1/2020 12:00 AM"), parse_time("1/13/2020"));
  EXPECT_EQ(parse_time("1/2/2020", DateOrder::kDayFirst), parse_time("2020-02"));
  for (const char* wrong : {"", "1/2/2020", "2021-02-30", "2021-04-08 25:00", "1969-12-31", "-5",
                            "2021-04-08 15:46 CST", "2200-01-01", "9999999999", "soon"}) {
    EXPECT_FALSE(parse_time(wrong)) << wrong;
  }
}

TEST(Time, ReadsWhatItWrites) {
  Random random(3);
  for (int trial = 0; trial < 5000; ++trial) {
    const Time time = random.below(kNoTime);
    ASSERT_EQ(parse_time(format_time(time)), time);
  }
}

}  // namespace
}  // namespace chainsift
