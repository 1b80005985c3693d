#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "runtime/json/arena.h"
#include "runtime/json/document.h"

namespace tenon::stream {

// Parses one JSON object or array that arrives in pieces, and accepts exactly what json::Document
// does. The events do not depend on where the pieces are cut.
class PushParser {
 public:
  // Values and keys stay valid for as long as the parser does.
  class Listener {
   public:
    virtual void OnOpen(bool is_object) = 0;
    virtual void OnKey(std::string_view key) = 0;
    // A string value that is still open has at least this many characters. Called each time its
    // length doubles, from 256 bytes on.
    virtual void OnLongString(size_t characters) = 0;
    virtual void OnScalar(json::Value value) = 0;
    virtual void OnClose(json::Value container, size_t bytes) = 0;

   protected:
    ~Listener() = default;
  };

  explicit PushParser(Listener& listener) : listener_(listener) {}

  // The first byte must be `{` or `[`. Returns what follows the root value, if it has closed.
  std::string_view Feed(std::string_view text);

  bool done() const { return state_ == State::kDone; }

  // Null, or what is wrong with the syntax. Nothing more is read after a fault.
  const char* fault() const { return fault_; }

  // The bytes read up to the current event.
  size_t offset() const { return offset_; }

  // Whether the text has had a string, a comma or a nested bracket: what tells JSON from prose
  // such as "[1] says" or "{name} is".
  bool looks_like_json() const { return looks_like_json_; }

  // The finished members of the innermost open object.
  std::span<const json::Member> members() const {
    return std::span(members_).subspan(open_.back().first);
  }

 private:
  enum class State : uint8_t {
    kValue,
    kFirstItem,
    kKey,
    kFirstKey,
    kColon,
    kAfterValue,
    kString,
    kWord,
    kDone,
    kFailed,
  };
  struct Container {
    bool is_object;
    size_t offset;
    // Where its contents start in `members_` or `items_`.
    size_t first;
    std::string_view key;
  };

  size_t ReadString(std::string_view text);
  size_t ReadWord(std::string_view text);
  void ReadMark(char c);
  void BeginValue(char c);
  void BeginString(bool is_key);
  void EndString();
  void EndWord();
  bool ParseToken(json::Value& value);
  void AddKey(std::string_view key);
  void Add(json::Value value);
  void Close();
  void Fail(const char* fault);

  Listener& listener_;
  State state_ = State::kValue;
  size_t offset_ = 0;
  const char* fault_ = nullptr;
  bool looks_like_json_ = false;

  // The string or word being read, as it was written.
  std::string token_;
  bool token_is_key_ = false;
  bool token_is_plain_ = true;
  bool after_backslash_ = false;
  size_t next_notice_ = 0;

  std::vector<Container> open_;
  std::vector<json::Member> members_;
  std::vector<json::Value> items_;
  // The keys of large objects, each with its object's offset.
  absl::flat_hash_set<std::pair<size_t, std::string_view>> keys_;
  json::Arena arena_;
  json::Document scalar_;
};

}  // namespace tenon::stream
