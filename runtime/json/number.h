#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Exact arithmetic on JSON numbers, given as they were written (Value::digits).
namespace tenon::json {

// The parser refuses a longer exponent.
inline constexpr int kMaxExponentDigits = 15;

// Negative, zero or positive as `a` is less than, equal to or greater than `b`.
int CompareNumbers(std::string_view a, std::string_view b);

// True for 3, 3.0 and 3e2.
bool IsInteger(std::string_view number);

// `divisor` must be positive. Takes time proportional to the product of their lengths.
bool IsMultipleOf(std::string_view number, std::string_view divisor);

// The most zeros that PlainInteger writes out for an exponent.
inline constexpr int kMaxExpandedZeros = 308;

// An integer without fraction or exponent: 3.0 is 3, 1e2 is 100 and -0.0 is 0. Nothing for a
// number that is no integer, or whose exponent stands for more than kMaxExpandedZeros.
std::optional<std::string> PlainInteger(std::string_view number);

// The same for equal numbers, within one process.
size_t HashNumber(std::string_view number);

}  // namespace tenon::json
