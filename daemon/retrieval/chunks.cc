#include "daemon/retrieval/chunks.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "daemon/store/rows.h"
#include "providers/yaml/file.h"
#include "providers/yaml/parse.h"

namespace tenon::retrieval {
namespace {

constexpr size_t kMaxMetadataBytes = 16 << 10;
// Every chunk is indexed under its title and headings, so only this much of each counts.
constexpr size_t kMaxHeadingBytes = 200;
constexpr size_t kNone = std::string_view::npos;

std::string_view Trim(std::string_view text) { return Std(absl::StripAsciiWhitespace(Absl(text))); }

// Removes the first line from `text` and gives it, without its end.
std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

void Cut(std::string_view text, const std::string& heading, size_t size, std::vector<Chunk>& out) {
  for (text = Trim(text); !text.empty();) {
    std::string_view piece = Head(text, size);
    if (piece.size() < text.size()) {
      for (const std::string_view gap : {"\n\n", ".\n", ". ", "。", "\n", " "}) {
        if (const size_t at = piece.rfind(gap); at != kNone && at >= size / 3) {
          piece = piece.substr(0, at + gap.size());
          break;
        }
      }
    }
    out.push_back({heading, std::string(Trim(piece))});
    text = Trim(text.substr(piece.size()));
  }
}

// Moves YAML front matter from the start of `body` into the metadata.
absl::Status TakeFrontMatter(std::string& body, v1::DocumentInfo& info) {
  std::string_view rest = body;
  // A rule that is followed by an empty line opens no front matter.
  if (Trim(TakeLine(rest)) != "---" || rest.starts_with('\n')) return absl::OkStatus();
  while (!rest.empty()) {
    const size_t end = body.size() - rest.size();
    const std::string_view line = Std(absl::StripTrailingAsciiWhitespace(Absl(TakeLine(rest))));
    if (line != "---" && line != "...") continue;
    const auto matter = yaml::Parse(std::string_view(body).substr(0, end), "front matter");
    if (!matter.ok()) return matter.status();
    if (!matter->is_map() && !matter->is_null()) break;
    for (const yaml::Entry& entry : matter->entries) {
      if (entry.value.is_null() || info.metadata().contains(entry.key)) continue;
      TENON_ASSIGN_OR_RETURN((*info.mutable_metadata())[entry.key],
                             entry.value.is_scalar() ? entry.value.text : ToJson(entry.value));
    }
    body.erase(0, body.size() - rest.size());
    break;
  }
  return absl::OkStatus();
}

struct Heading {
  size_t level = 0;
  std::string_view text;
  // Its place in the body.
  size_t begin = 0;
  size_t end = 0;
};

// The run of one character that starts a line which is not indented as code.
std::string_view Marker(std::string_view line) {
  const size_t indent = line.find_first_not_of(' ');
  if (indent > 3) return {};
  line.remove_prefix(indent);
  return line.substr(0, line.find_first_not_of(line.front()));
}

// The text of a line such as "## Refunds ##".
std::optional<std::string_view> HashHeading(std::string_view line, std::string_view marker) {
  if (!marker.starts_with('#') || marker.size() > 6) return std::nullopt;
  const std::string_view text = Trim(line).substr(marker.size());
  if (!text.empty() && !absl::ascii_isblank(text.front())) return std::nullopt;
  const std::string_view open = text.substr(0, text.find_last_not_of('#') + 1);
  return Trim(open.ends_with(' ') ? open : text);
}

std::vector<Heading> FindHeadings(const std::string_view body) {
  std::vector<Heading> headings;
  std::string_view fence;
  // The paragraph so far, which an underline makes a heading if it has just one line.
  Heading paragraph;
  size_t paragraph_lines = 0;
  for (std::string_view rest = body; !rest.empty();) {
    const size_t begin = body.size() - rest.size();
    const std::string_view line = TakeLine(rest);
    const size_t end = body.size() - rest.size();
    const std::string_view marker = Marker(line);
    const bool bare = marker.size() == Trim(line).size();
    const size_t lines_before = std::exchange(paragraph_lines, 0);
    if (!fence.empty()) {
      if (bare && marker.starts_with(fence)) fence = {};
    } else if (marker.starts_with("~~~") ||
               (marker.starts_with("```") && Trim(line).find('`', marker.size()) == kNone)) {
      fence = marker;
    } else if (const auto text = HashHeading(line, marker)) {
      headings.push_back({marker.size(), *text, begin, end});
    } else if (bare && lines_before == 1 && (marker.starts_with('=') || marker.starts_with("--")) &&
               paragraph.text.size() <= kMaxHeadingBytes) {
      headings.push_back({marker.front() == '=' ? 1U : 2U, paragraph.text, paragraph.begin, end});
    } else if (!bare) {
      paragraph = {.text = Trim(line), .begin = begin};
      paragraph_lines = lines_before + 1;
    }
  }
  return headings;
}

void CutMarkdown(ParsedDocument& document, size_t size) {
  const std::string_view body = document.body;
  std::vector<Heading> headings = FindHeadings(body);
  headings.push_back({.begin = body.size()});
  Cut(body.substr(0, headings.front().begin), "", size, document.chunks);
  std::vector<Heading> path;
  for (size_t i = 0; i + 1 < headings.size(); ++i) {
    const Heading& heading = headings[i];
    const Heading& next = headings[i + 1];
    if (heading.level == 1 && document.info.title().empty()) {
      document.info.set_title(std::string(Head(heading.text, kMaxHeadingBytes)));
    }
    while (!path.empty() && path.back().level >= heading.level) path.pop_back();
    path.push_back(heading);
    std::string_view text = Trim(body.substr(heading.end, next.begin - heading.end));
    // A heading that no chunk would carry in full is text too.
    if ((text.empty() && next.level <= heading.level) || heading.text.size() > kMaxHeadingBytes) {
      text = body.substr(heading.begin, next.begin - heading.begin);
    }
    const std::string label = absl::StrJoin(path, " > ", [](std::string* out, const Heading& part) {
      out->append(Head(part.text, kMaxHeadingBytes));
    });
    Cut(text, label, size, document.chunks);
  }
}

absl::StatusOr<ParsedDocument> Parse(const v1::Document& source, size_t chunk_size) {
  TENON_RETURN_IF_ERROR(store::CheckNames({{"its id", source.id()}}));
  if (source.text().size() > kMaxDocumentBytes) {
    return InvalidArgument("it has ", source.text().size(), " bytes; the limit is 8 MiB");
  }
  if (!IsUtf8(source.text())) return InvalidArgument("its text is not UTF-8");
  ParsedDocument document;
  v1::DocumentInfo& info = document.info;
  info.set_id(source.id());
  info.set_title(source.title());
  *info.mutable_metadata() = source.metadata();
  document.body = absl::StrReplaceAll(Absl(WithoutByteOrderMark(source.text())),
                                      {{"\r\n", "\n"}, {"\r", "\n"}});
  if (source.format() == v1::DOCUMENT_FORMAT_MARKDOWN ||
      (source.format() == v1::DOCUMENT_FORMAT_UNSPECIFIED && IsMarkdownName(source.id()))) {
    TENON_RETURN_IF_ERROR(TakeFrontMatter(document.body, info));
    if (info.title().empty() && info.metadata().contains("title")) {
      info.set_title(info.metadata().at("title"));
    }
    CutMarkdown(document, chunk_size);
  } else {
    Cut(document.body, "", chunk_size, document.chunks);
  }
  if (info.ByteSizeLong() > kMaxMetadataBytes) {
    return InvalidArgument("its title and metadata are over the limit of 16 KiB");
  }
  info.set_chunks(document.chunks.size());
  return document;
}

}  // namespace

bool IsMarkdownName(const std::string& name) {
  return absl::EndsWithIgnoreCase(name, ".md") || absl::EndsWithIgnoreCase(name, ".markdown") ||
         absl::EndsWithIgnoreCase(name, ".mdx");
}

absl::StatusOr<std::vector<ParsedDocument>> ParseDocuments(
    const std::vector<v1::Document>& documents, size_t chunk_size) {
  std::vector<ParsedDocument> parsed;
  absl::flat_hash_set<absl::string_view> ids;
  for (const v1::Document& source : documents) {
    if (source.id().empty()) return InvalidArgument("document ", parsed.size() + 1, " has no id");
    absl::StatusOr<ParsedDocument> document = ids.insert(source.id()).second
                                                  ? Parse(source, chunk_size)
                                                  : InvalidArgument("its id is given twice");
    if (!document.ok()) return Within("document " + store::Quoted(source.id()), document.status());
    parsed.push_back(*std::move(document));
  }
  return parsed;
}

std::string SearchText(const v1::DocumentInfo& document, const Chunk& chunk) {
  const std::string_view title = Head(document.title(), kMaxHeadingBytes);
  std::string text;
  if (!chunk.heading.starts_with(title)) absl::StrAppend(&text, Absl(title), "\n");
  if (!chunk.heading.empty()) absl::StrAppend(&text, chunk.heading, "\n");
  return text + chunk.text;
}

v1::Passage MakePassage(const v1::DocumentInfo& document, Chunk chunk, double score) {
  v1::Passage passage;
  passage.set_document_id(document.id());
  passage.set_title(document.title());
  *passage.mutable_metadata() = document.metadata();
  passage.set_heading(std::move(chunk.heading));
  passage.set_text(std::move(chunk.text));
  passage.set_score(score);
  return passage;
}

}  // namespace tenon::retrieval
