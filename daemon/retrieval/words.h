#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

// Turns text into index terms, which hold only a-z and 0-9 and so mean nothing to any query syntax.
// Terms are stored: a change to them needs a migration.
namespace tenon::retrieval {

struct Terms {
  absl::flat_hash_map<std::string, uint32_t> counts;
  // The sum of the counts.
  int64_t length = 0;
};

// Words are compared without case or accents, by their English stems. Scripts that are written
// without spaces give each character and each pair of characters.
Terms TermsOf(std::string_view text);

// Sorted and distinct, and without words such as "the" unless there are no others.
std::vector<std::string> QueryTerms(std::string_view query);

// The term of chunks whose document has this metadata. No word gives it.
std::string MetadataTerm(std::string_view key, std::string_view value);

// 32 hex digits of SHA-256.
std::string Digest(std::string_view bytes);

}  // namespace tenon::retrieval
