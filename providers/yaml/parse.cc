#include "providers/yaml/parse.h"

#include <yaml.h>

#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "providers/yaml/file.h"
#include "runtime/base/text.h"
#include "runtime/json/document.h"
#include "runtime/json/writer.h"

namespace tenon::yaml {
namespace {

using Kind = Node::Kind;

void Advance(Mark& mark, std::string_view text) {
  for (const char byte : text) {
    if (byte == '\n') {
      ++mark.line;
      mark.column = 1;
    } else if (!IsContinuation(byte)) {
      ++mark.column;
    }
  }
}

absl::Status TooMany(const Mark& mark) {
  return mark.Error("the document is past the limit of ", kMaxValues, " values or ",
                    kMaxScalarBytes >> 20, " MiB of text, with its aliases expanded");
}

// Gives parsed JSON its marks. JSON does not go through libyaml, which refuses some of it:
// surrogate-pair escapes, long keys, a tab before the root.
class JsonReader {
 public:
  JsonReader(std::string_view text, Mark start) : rest_(text), mark_(std::move(start)) {}

  absl::Status Read(json::Value value, Node& node) {
    const std::string_view token = NextToken(node.mark);
    if (++values_ > kMaxValues) return TooMany(node.mark);
    if (value.is_array()) {
      node.kind = Kind::kList;
      for (const json::Value item : value.items()) {
        TENON_RETURN_IF_ERROR(Read(item, node.items.emplace_back()));
      }
    } else if (value.is_object()) {
      node.kind = Kind::kMap;
      for (const json::Member& member : value.members()) {
        Entry& entry = node.entries.emplace_back(Entry{.key = std::string(member.key)});
        NextToken(entry.mark);
        TENON_RETURN_IF_ERROR(Read(member.value, entry.value));
      }
    } else {
      node.kind = value.is_string() ? Kind::kString : KindOfPlain(token);
      node.text = value.is_string() ? value.string() : token;
    }
    return absl::OkStatus();
  }

 private:
  // The next scalar, key or opening bracket.
  std::string_view NextToken(Mark& mark) {
    constexpr std::string_view kBetween = " \t\r\n,:]}";
    Skip(rest_.find_first_not_of(kBetween));
    mark = mark_;
    if (rest_[0] == '[' || rest_[0] == '{') return Skip(1);
    if (rest_[0] != '"') return Skip(rest_.find_first_of(kBetween));
    size_t end = 1;
    while (rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
    return Skip(end + 1);
  }

  std::string_view Skip(size_t size) {
    const std::string_view skipped = rest_.substr(0, size);
    Advance(mark_, skipped);
    rest_.remove_prefix(skipped.size());
    return skipped;
  }

  std::string_view rest_;
  Mark mark_;
  size_t values_ = 0;
};

// In a file that looks like JSON, YAML would take a `//` or `/*` comment for part of a value.
absl::Status RefuseJsonComments(std::string_view text, Mark mark) {
  if (text.find_first_not_of(" \t\r\n") != text.find_first_of("{[/")) return absl::OkStatus();
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    if (quote != 0) {
      if (rest[0] == '\\' && quote == '"') ++i;
      if (rest[0] == quote) quote = 0;
    } else if (rest[0] == '"' || rest[0] == '\'') {
      quote = rest[0];
    } else if (rest.starts_with("://")) {
      i += 2;
    } else if (rest.starts_with("//") || rest.starts_with("/*")) {
      Advance(mark, text.substr(0, i));
      return mark.Error("neither JSON nor YAML has this kind of comment; start one with #");
    }
  }
  return absl::OkStatus();
}

const char* Chars(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// Builds the tree from libyaml's events.
class YamlReader {
 public:
  YamlReader(std::string_view text, Mark start) : text_(text), start_(std::move(start)) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()),
                                 text.size());
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  absl::Status ReadDocument(Node& root) {
    while (event_.type != YAML_STREAM_END_EVENT) {
      TENON_RETURN_IF_ERROR(Next());
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      const Mark start = At(event_.start_mark);
      TENON_RETURN_IF_ERROR(Next());
      const bool empty = event_.type == YAML_SCALAR_EVENT && event_.data.scalar.length == 0;
      if (empty) continue;
      if (!root.is_null()) return start.Error("a second document starts here; a file may hold one");
      TENON_RETURN_IF_ERROR(Read(root, 0));
    }
    return absl::OkStatus();
  }

 private:
  Mark At(const yaml_mark_t& mark) const {
    return {start_.file, static_cast<uint32_t>(mark.line + 1),
            static_cast<uint32_t>(mark.column + 1)};
  }

  absl::Status Next() {
    yaml_event_delete(&event_);
    return yaml_parser_parse(&parser_, &event_) != 0 ? absl::OkStatus() : SyntaxError();
  }

  absl::Status SyntaxError() const {
    const std::string problem = parser_.problem == nullptr ? "out of memory" : parser_.problem;
    if (parser_.error == YAML_READER_ERROR) {
      Mark mark = start_;
      Advance(mark, text_.substr(0, parser_.problem_offset));
      return mark.Error("this is not UTF-8 text (", problem, "); save the file as UTF-8");
    }
    std::string message = problem;
    if (parser_.context != nullptr && parser_.context_mark.index != parser_.problem_mark.index) {
      absl::StrAppend(&message, " ", parser_.context, " that starts on line ",
                      parser_.context_mark.line + 1);
    }
    return At(parser_.problem_mark).Error("not valid YAML: ", message, Advice(problem));
  }

  const char* Advice(std::string_view problem) const {
    const auto says = [problem](std::string_view words) {
      return problem.find(words) != problem.npos;
    };
    if (says("tab ") || (parser_.buffer.pointer != nullptr && *parser_.buffer.pointer == '\t')) {
      return "; indent with spaces, not tabs";
    }
    if (text_.starts_with("```")) return "; remove the Markdown fence";
    if (text_.find(":\u00A0") != text_.npos || text_.find("\n\u00A0") != text_.npos) {
      return "; replace the file's no-break spaces (U+00A0) with ordinary ones";
    }
    if (says("escape")) return "; in single quotes, a backslash is just a backslash";
    if (says("mapping values")) return "; check the indentation, and quote text that holds \": \"";
    if (says("expected key") || says("'-' indicator")) return "; check the indentation and quotes";
    if (says("cannot start")) return "; put the value in quotes";
    if (says("expected ','")) return "; close the bracket, and quote text that holds , [ ] { or }";
    return "";
  }

  // Counts one value against the limits.
  absl::Status Charge(size_t bytes, size_t depth) {
    bytes_ += bytes;
    if (++values_ > kMaxValues || bytes_ > kMaxScalarBytes) return TooMany(At(event_.start_mark));
    if (depth <= json::kMaxDepth) return absl::OkStatus();
    return At(event_.start_mark)
        .Error("nested deeper than the limit of ", json::kMaxDepth, " levels");
  }

  absl::Status ChargeCopy(const Node& node, size_t depth) {
    TENON_RETURN_IF_ERROR(Charge(node.text.size(), depth));
    for (const Node& item : node.items) TENON_RETURN_IF_ERROR(ChargeCopy(item, depth + 1));
    for (const Entry& entry : node.entries) {
      bytes_ += entry.key.size();
      TENON_RETURN_IF_ERROR(ChargeCopy(entry.value, depth + 1));
    }
    return absl::OkStatus();
  }

  // Reads the value that starts at the current event, and stops on its last event.
  absl::Status Read(Node& node, size_t depth) {
    node.mark = At(event_.start_mark);
    if (event_.type == YAML_ALIAS_EVENT) return ReadAlias(node, depth);
    TENON_RETURN_IF_ERROR(Charge(0, depth));
    std::string anchor;
    if (event_.type == YAML_SCALAR_EVENT) {
      anchor = Chars(event_.data.scalar.anchor);
      TENON_RETURN_IF_ERROR(ReadScalar(node));
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      anchor = Chars(event_.data.sequence_start.anchor);
      TENON_RETURN_IF_ERROR(ReadList(node, depth));
    } else {
      anchor = Chars(event_.data.mapping_start.anchor);
      TENON_RETURN_IF_ERROR(ReadMap(node, depth));
    }
    if (anchor.empty()) return absl::OkStatus();
    TENON_RETURN_IF_ERROR(ChargeCopy(node, depth));
    anchors_[anchor] = node;
    return absl::OkStatus();
  }

  absl::Status ReadAlias(Node& node, size_t depth) {
    const std::string name = Chars(event_.data.alias.anchor);
    const auto anchor = anchors_.find(name);
    if (anchor == anchors_.end()) {
      return node.mark.Error("the alias *", name, " must follow a complete value marked &", name,
                             "; if it is text, put it in quotes");
    }
    TENON_RETURN_IF_ERROR(ChargeCopy(anchor->second, depth));
    node = anchor->second;
    return absl::OkStatus();
  }

  absl::Status CheckTag(const yaml_char_t* tag, std::string_view allowed) const {
    if (tag == nullptr || Chars(tag) == allowed) return absl::OkStatus();
    return At(event_.start_mark)
        .Error("the tag ", Chars(tag), " is not supported; if it is text, put it in quotes");
  }

  absl::Status ReadScalar(Node& node) {
    const auto& scalar = event_.data.scalar;
    node.text.assign(Chars(scalar.value), scalar.length);
    node.plain = scalar.style == YAML_PLAIN_SCALAR_STYLE && scalar.tag == nullptr;
    node.kind = node.plain ? KindOfPlain(node.text) : Kind::kString;
    return CheckTag(scalar.tag, YAML_STR_TAG);
  }

  absl::Status ReadList(Node& node, size_t depth) {
    node.kind = Kind::kList;
    TENON_RETURN_IF_ERROR(CheckTag(event_.data.sequence_start.tag, YAML_SEQ_TAG));
    while (true) {
      TENON_RETURN_IF_ERROR(Next());
      if (event_.type == YAML_SEQUENCE_END_EVENT) return absl::OkStatus();
      TENON_RETURN_IF_ERROR(Read(node.items.emplace_back(), depth + 1));
    }
  }

  absl::Status ReadMap(Node& node, size_t depth) {
    node.kind = Kind::kMap;
    TENON_RETURN_IF_ERROR(CheckTag(event_.data.mapping_start.tag, YAML_MAP_TAG));
    absl::flat_hash_map<std::string, uint32_t> lines;
    size_t merge_index = SIZE_MAX;
    while (true) {
      TENON_RETURN_IF_ERROR(Next());
      if (event_.type == YAML_MAPPING_END_EVENT) break;
      Node key;
      TENON_RETURN_IF_ERROR(Read(key, depth + 1));
      if (key.is_list() || key.is_map()) {
        return key.mark.Error("a key must be text, not ", key.Describe(), "; put it in quotes");
      }
      if (const auto [first, added] = lines.emplace(key.text, key.mark.line); !added) {
        return key.mark.Error("the key ", json::Quote(key.text),
                              " is repeated; it is also on line ", first->second);
      }
      if (key.plain && key.text == "<<") merge_index = node.entries.size();
      node.entries.push_back({std::move(key.text), std::move(key.mark)});
      TENON_RETURN_IF_ERROR(Next());
      TENON_RETURN_IF_ERROR(Read(node.entries.back().value, depth + 1));
    }
    return merge_index == SIZE_MAX ? absl::OkStatus() : Merge(node.entries, merge_index, lines);
  }

  // Puts the entries that `<<` brings in its place, but for those whose keys are `taken`.
  static absl::Status Merge(std::vector<Entry>& entries, size_t index,
                            absl::flat_hash_map<std::string, uint32_t>& taken) {
    Node& value = entries[index].value;
    std::vector<Entry> merged;
    for (Node& source : value.is_list() ? std::span(value.items) : std::span(&value, 1)) {
      if (!source.is_map()) return entries[index].mark.Error("<< takes a map or a list of maps");
      for (Entry& entry : source.entries) {
        if (taken.emplace(entry.key, 0).second) merged.push_back(std::move(entry));
      }
    }
    entries.insert(entries.erase(entries.begin() + static_cast<ptrdiff_t>(index)),
                   std::make_move_iterator(merged.begin()), std::make_move_iterator(merged.end()));
    return absl::OkStatus();
  }

  std::string_view text_;
  Mark start_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  absl::flat_hash_map<std::string, Node> anchors_;
  size_t values_ = 0;
  size_t bytes_ = 0;
};

}  // namespace

absl::StatusOr<Node> Parse(std::string_view text, std::string name) {
  text = WithoutByteOrderMark(text);
  Node root{.mark = {std::make_shared<const std::string>(std::move(name))}};
  if (json::Document document; document.Parse(text).ok()) {
    TENON_RETURN_IF_ERROR(JsonReader(text, root.mark).Read(document.root(), root));
  } else {
    TENON_RETURN_IF_ERROR(RefuseJsonComments(text, root.mark));
    TENON_RETURN_IF_ERROR(YamlReader(text, root.mark).ReadDocument(root));
  }
  return root;
}

absl::StatusOr<Node> ParseFile(const std::filesystem::path& path) {
  TENON_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  return Parse(text, path.string());
}

}  // namespace tenon::yaml
