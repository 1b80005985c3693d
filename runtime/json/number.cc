#include "runtime/json/number.h"

#include <algorithm>
#include <cstdint>

#include "absl/hash/hash.h"

namespace tenon::json {
namespace {

// sign × digits × 10^exponent. The digits have no zero at either end, so zero has none.
struct Decimal {
  explicit Decimal(std::string_view number);

  // The place of the leading digit.
  int64_t magnitude() const { return exponent + std::ssize(digits); }

  int sign = 1;
  std::string digits;
  int64_t exponent = 0;
};

// The parser refuses longer exponents; this only keeps the arithmetic defined.
constexpr int64_t kLargestExponent = 1'000'000'000'000'000;

Decimal::Decimal(std::string_view number) {
  size_t at = 0;
  for (bool in_fraction = false; at < number.size() && (number[at] | 0x20) != 'e'; ++at) {
    if (number[at] == '-') {
      sign = -1;
    } else if (number[at] == '.') {
      in_fraction = true;
    } else {
      if (number[at] != '0' || !digits.empty()) digits += number[at];
      exponent -= in_fraction;
    }
  }
  int64_t written = 0;
  bool negative = false;
  for (++at; at < number.size(); ++at) {
    negative |= number[at] == '-';
    if (number[at] >= '0') written = std::min(written * 10 + (number[at] - '0'), kLargestExponent);
  }
  exponent += negative ? -written : written;
  for (; digits.ends_with('0'); digits.pop_back()) ++exponent;
  if (digits.empty()) exponent = sign = 0;
}

bool IsPlain(std::string_view number) {
  return std::ranges::none_of(number, [](char c) { return c == '.' || c > '9'; });
}

// Compares whole numbers without leading zeros.
int CompareDigits(std::string_view a, std::string_view b) {
  return a.size() == b.size() ? a.compare(b) : a.size() < b.size() ? -1 : 1;
}

// One step of long division: remainder = (10 × remainder + digit) mod divisor. Zero is empty.
void BringDown(char digit, std::string_view divisor, std::string& remainder) {
  if (digit != '0' || !remainder.empty()) remainder += digit;
  while (CompareDigits(remainder, divisor) >= 0) {
    int borrow = 0;
    for (size_t place = 1; place <= remainder.size(); ++place) {
      char& own = remainder[remainder.size() - place];
      const int taken = place <= divisor.size() ? divisor[divisor.size() - place] - '0' : 0;
      const int difference = own - '0' - taken - borrow;
      borrow = difference < 0;
      own = static_cast<char>('0' + difference + 10 * borrow);
    }
    remainder.erase(0, remainder.find_first_not_of('0'));
  }
}

}  // namespace

int CompareNumbers(std::string_view a, std::string_view b) {
  if (!a.starts_with('-') && !b.starts_with('-') && IsPlain(a) && IsPlain(b)) {
    return CompareDigits(a, b);
  }
  const Decimal x(a), y(b);
  if (x.sign != y.sign) return x.sign - y.sign;
  if (x.magnitude() != y.magnitude()) return x.magnitude() < y.magnitude() ? -x.sign : x.sign;
  return x.sign * std::clamp(x.digits.compare(y.digits), -1, 1);
}

bool IsInteger(std::string_view number) { return IsPlain(number) || Decimal(number).exponent >= 0; }

bool IsMultipleOf(std::string_view number, std::string_view divisor) {
  const Decimal x(number), y(divisor);
  if (x.sign == 0) return true;
  if (y.sign == 0 || x.exponent < y.exponent) return false;
  if (y.digits == "1") return true;
  // Trailing zeros only supply twos and fives, and the divisor has under four of those a digit.
  const int64_t zeros = std::min(x.exponent - y.exponent, 4 * std::ssize(y.digits));
  std::string remainder;
  for (const char digit : x.digits) BringDown(digit, y.digits, remainder);
  for (int64_t i = 0; i < zeros && !remainder.empty(); ++i) BringDown('0', y.digits, remainder);
  return remainder.empty();
}

std::optional<std::string> PlainInteger(std::string_view number) {
  if (IsPlain(number) && number != "-0") return std::string(number);
  const Decimal x(number);
  if (x.sign == 0) return "0";
  if (x.exponent < 0 || x.exponent > kMaxExpandedZeros) return std::nullopt;
  return (x.sign < 0 ? "-" : "") + x.digits + std::string(x.exponent, '0');
}

size_t HashNumber(std::string_view number) {
  const Decimal x(number);
  return absl::HashOf(x.sign, x.digits, x.exponent);
}

}  // namespace tenon::json
