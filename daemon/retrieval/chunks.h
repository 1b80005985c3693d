#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tenon/v1/retrieval.pb.h"

namespace tenon::retrieval {

inline constexpr size_t kMaxDocumentBytes = size_t{8} << 20;
inline constexpr size_t kDefaultChunkSize = 1000;

struct Chunk {
  std::string heading;
  std::string text;
};

// A document that has been checked and read.
struct ParsedDocument {
  // The id, the title and the metadata, with those of the front matter.
  v1::DocumentInfo info;
  // Without byte order mark or front matter, and with "\n" line ends.
  std::string body;
  std::vector<Chunk> chunks;
};

bool IsMarkdownName(const std::string& name);

// Cuts documents into chunks of at most `chunk_size` bytes that never cross a heading, and end at a
// paragraph, line, sentence or word where they can. InvalidArgument names the document.
absl::StatusOr<std::vector<ParsedDocument>> ParseDocuments(
    const std::vector<v1::Document>& documents, size_t chunk_size);

// What is indexed and embedded for a chunk: its text, under its document's title and its headings.
std::string SearchText(const v1::DocumentInfo& document, const Chunk& chunk);

v1::Passage MakePassage(const v1::DocumentInfo& document, Chunk chunk, double score);

}  // namespace tenon::retrieval
