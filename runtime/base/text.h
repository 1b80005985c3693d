#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/string_view.h"

namespace tenon {

// Debian's Abseil has a string_view of its own.
inline absl::string_view Absl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view Std(absl::string_view text) { return {text.data(), text.size()}; }

// Whether a byte of UTF-8 goes on with a character, rather than begins one.
inline bool IsContinuation(char c) { return (c & 0xC0) == 0x80; }

// The length of the longest prefix that is valid UTF-8.
size_t Utf8PrefixSize(std::string_view bytes);
inline bool IsUtf8(std::string_view bytes) { return Utf8PrefixSize(bytes) == bytes.size(); }

// Replaces each invalid byte with U+FFFD, so that the result may go into a protobuf string.
std::string ToUtf8(std::string_view bytes);

// At most `limit` bytes from one end of UTF-8 text, without cutting a character.
std::string_view Head(std::string_view text, size_t limit);
std::string_view Tail(std::string_view text, size_t limit);

// ` (did you mean "x"?)` for the candidate nearest to `word`; empty if none is near.
std::string DidYouMean(std::string_view word, std::span<const std::string_view> candidates);

// Sixteen hex digits that depend only on `bytes`, in every build. Not for security.
std::string Fingerprint(std::string_view bytes);

}  // namespace tenon
