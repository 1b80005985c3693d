#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/contracts/model.h"
#include "runtime/json/document.h"

namespace tenon::wire {

// A part that is worth sending.
struct Piece {
  const v1::Part* part;
  // The object that this provider issued with the part; missing if there is none.
  json::Value data;
  // For a call or its result, the id to send.
  std::string call_id;
  // Whether that id is the one that this provider gave.
  bool own_id = false;
};

// What one side said before the other spoke. It is never empty.
struct Turn {
  bool assistant = false;
  std::vector<Piece> pieces;
};

enum class CallIds : uint8_t {
  // Letters, digits, `_` and `-`.
  kPlain,
  // Also `.` and `:` in the provider's own, which some open models read the tool's name from.
  kPunctuated,
  // Nine letters or digits.
  kNineCharacters,
};

// A request's messages as one provider may see them: sides alternate, there is no blank text, no
// other provider's data or reasoning, and call ids are legal and unique. Appending a message never
// changes how the earlier ones are sent. It borrows from the request.
class History {
 public:
  History(const ModelRequest& request, std::string_view provider, CallIds ids = CallIds::kPlain);

  std::span<const Turn> turns() const { return turns_; }

 private:
  void Add(const v1::Message& message);
  json::Value DataOf(const v1::Part& part);
  void AssignId(Piece& piece);

  std::string_view provider_;
  CallIds style_;
  std::vector<Turn> turns_;
  std::vector<json::Document> documents_;
  absl::flat_hash_set<std::string> used_ids_;
  // By Tenon's id.
  absl::flat_hash_map<std::string_view, Piece> calls_;
};

bool IsBlank(std::string_view text);

}  // namespace tenon::wire
