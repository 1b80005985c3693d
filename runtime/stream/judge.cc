#include "runtime/stream/judge.h"

#include <algorithm>

#include "runtime/json/pointer.h"
#include "runtime/json/writer.h"
#include "runtime/schema/validate.h"
#include "runtime/schema/wording.h"
#include "runtime/shape/restore.h"

namespace tenon::stream {
namespace {

using Layout = Guide::Layout;

constexpr size_t kRechecksPerByte = 4;
constexpr int64_t kBaseSteps = 5'000'000;
constexpr int64_t kStepsPerByte = 100;
// A value with a longer pointer is sent whole, so that pointers cannot outweigh the answer.
constexpr size_t kLongestSplitPointer = 256;

// A wire value in the caller's form.
shape::Restored Restore(shape::Restorer& restorer, const Position& position, json::Value wire) {
  static const auto& as_is = *new shape::Form;
  if (position.slot) return restorer.Restore(*position.slot, wire);
  return restorer.Restore(shape::Slot{&as_is, {position.nodes.begin(), position.nodes.end()}},
                          wire);
}

bool MayMeanAbsent(const Position& position, schema::Types type) {
  const shape::Field* field = position.field;
  return field && field->absent.exists() && schema::TypeOf(field->absent) == type;
}

}  // namespace

Position Judge::RootPosition() const {
  return {.slot = plan_.root.form->as_is ? nullptr : &plan_.root,
          .nodes = {plan_.root.nodes.front()}};
}

void Judge::OnOpen(bool is_object) {
  if (!frames_.empty()) {
    BeginValue();
    return Enter(frames_.back().child, is_object);
  }
  // What a dynamic reference means depends on the way to it, so no part can be checked alone.
  silent_ = plan_.root.nodes.front()->dynamic_anchors != nullptr;
  if (is_object && !plan_.wrapper.empty()) {
    frames_.push_back({.is_wrapper = true});
  } else {
    Enter(RootPosition(), is_object);
  }
}

void Judge::Enter(const Position& position, bool is_object) {
  Frame frame;
  const Frame* parent = frames_.empty() ? nullptr : &frames_.back();
  const bool is_root = !parent || parent->is_wrapper;
  const bool inside_known = is_root || parent->guide.layout() == Layout::kObject ||
                            parent->guide.layout() == Layout::kArray;
  const bool may_vanish = MayMeanAbsent(position, is_object ? schema::kObject : schema::kArray);
  if (!silent_ && inside_known && !position.opaque && !may_vanish) {
    frame.guide = Guide(position, is_object);
  }

  if (frame.guide.layout() != Layout::kOpaque) {
    if (const schema::Types types = position.Types(); !(types & frame.guide.type())) {
      if (!position.forbidder) ReportOnChild("type", schema::MustBeOfType(types));
      frame.guide.Forget();
    } else if (want_parts_ && is_root) {
      frame.splits = !unsure_;
    } else if (want_parts_ && parent->splits && parent->guide.layout() == Layout::kObject &&
               !position.nodes.empty()) {
      frame.pointer = ChildPointer();
      frame.splits = frame.pointer.size() <= kLongestSplitPointer;
    }
  }
  frames_.push_back(std::move(frame));
}

void Judge::OnKey(std::string_view key) {
  if (frames_.back().is_wrapper) {
    Frame& wrapper = frames_.back();
    if (wrapper.index > 0) {
      ReportOnChild("additionalProperties",
                    "must be an object whose only property is " + schema::Quoted(plan_.wrapper));
      silent_ = true;
      return;
    }
    if (key == plan_.wrapper) {
      unsure_ = !WrapperIsUnambiguous(plan_);
      wrapper.child = RootPosition();
      return;
    }
    frames_.clear();
    Enter(RootPosition(), /*is_object=*/true);
  }
  Frame& frame = frames_.back();
  frame.key = key;
  if (silent_ || frame.guide.layout() != Layout::kObject) return;
  frame.child = frame.guide.Property(key, steps_);
  // A property of the wire's may still turn out to stand for absence.
  if (frame.child.field) frame.child.forbidder = nullptr;
  if (const schema::Node* forbidder = frame.child.forbidder) {
    ReportOnChild("additionalProperties", schema::NotAllowedIn(*forbidder));
  }
}

void Judge::BeginValue() {
  Frame& frame = frames_.back();
  if (silent_ || frame.guide.layout() != Layout::kArray) return;
  frame.child = frame.guide.Item(frame.index);
  for (const schema::Node* node : frame.guide.nodes()) {
    if (frame.index != node->item_count.max) continue;
    Report({.keyword = "maxItems",
            .message = schema::MustCount(node->item_count, frame.index + 1, "item", "items")},
           frames_.size() - 1);
  }
}

void Judge::OnLongString(size_t characters) {
  BeginValue();
  const Position& child = frames_.back().child;
  if (silent_ || child.slot || child.forbidder || MayMeanAbsent(child, schema::kString)) return;
  if (const schema::Types types = child.Types(); !(types & schema::kString)) {
    return ReportOnChild("type", schema::MustBeOfType(types));
  }
  for (const schema::Node* node : child.nodes) {
    const std::span<const json::Value> listed = schema::ListedValues(*node);
    if (!listed.empty() && std::ranges::all_of(listed, [&](json::Value value) {
          return value.string().size() < characters;
        })) {
      ReportOnChild("enum", schema::MustBeListed(listed));
    }
    for (const schema::Node* part : schema::Conjuncts(*node)) {
      if (characters <= part->length.max) continue;
      ReportOnChild("maxLength",
                    schema::MustCount(part->length, characters, "character", "characters"));
    }
  }
}

void Judge::OnScalar(json::Value value) {
  BeginValue();
  if (!silent_ && frames_.back().guide.undecided()) NarrowByTag();
  FinishChild(value, /*check=*/true, /*send=*/true);
}

void Judge::NarrowByTag() {
  Frame& frame = frames_.back();
  if (frame.guide.layout() != Layout::kObject) return;
  const size_t known = frame.guide.nodes().size();
  if (const schema::Node* ruled_out = frame.guide.Narrow(parser_.members())) {
    // What is said of the object as a whole may change, but its members so far are final.
    for (auto& violation : Validate(*ruled_out, json::Value::Object(parser_.members()), &steps_)) {
      if (!violation.pointer.empty()) Report(std::move(violation), frames_.size() - 1);
    }
  } else if (frame.guide.nodes().size() > known) {
    frame.child = frame.guide.Property(frame.key, steps_);
    frame.child.forbidder = nullptr;
  }
}

void Judge::OnClose(json::Value container, size_t bytes) {
  if (frames_.size() == 1) return FinishRoot(container);
  const bool sent_in_pieces = frames_.back().has_parts;
  frames_.pop_back();
  frames_.back().has_parts |= sent_in_pieces;
  const bool send = !sent_in_pieces || AtRoot(frames_.size());
  const bool check = rechecked_bytes_ + bytes <= kRechecksPerByte * parser_.offset();
  if (check) rechecked_bytes_ += bytes;
  FinishChild(container, check, send);
}

void Judge::FinishChild(json::Value wire, bool check, bool send) {
  Frame& frame = frames_.back();
  if (steps_ > kBaseSteps + kStepsPerByte * static_cast<int64_t>(parser_.offset())) silent_ = true;
  if (!silent_ && frame.guide.layout() == Layout::kPairs) {
    CheckPair(wire);
  } else if (!silent_ && frame.guide.layout() != Layout::kOpaque) {
    send &= frame.splits && violations_.empty();
    if (check || send) CheckChild(wire, send);
  }
  ++frame.index;
}

void Judge::CheckChild(json::Value wire, bool send) {
  const Position& child = frames_.back().child;
  if (child.opaque || child.forbidder || (child.field && child.field->MeansAbsent(wire))) return;
  if (!send && !child.slot) {
    Check(child.nodes, wire);
    return;
  }
  shape::Restorer restorer;
  shape::Restored restored = Restore(restorer, child, wire);
  for (schema::Violation& fault : restored.faults) Report(std::move(fault), frames_.size());
  if (restored.faults.empty() && Check(child.nodes, restored.value) && send) Send(restored.value);
}

// Whatever is wrong with the pair itself is found when the map closes.
void Judge::CheckPair(json::Value pair) {
  Frame& frame = frames_.back();
  shape::Restorer restorer;
  const shape::Restored map = restorer.Restore(frame.guide.slot(), json::Value::Array({&pair, 1}));
  if (!map.faults.empty() || map.value.members().size() != 1) return;
  const auto& [key, value] = map.value.members().front();
  const Position entry = frame.guide.Property(key, steps_);
  frame.key = key;
  frame.child.declared = entry.declared;
  if (!entry.opaque && Check(entry.nodes, value) && frame.splits) Send(value);
}

void Judge::FinishRoot(json::Value wire) {
  frames_.clear();
  silent_ = unsure_ = false;
  shape::Restorer restorer;
  shape::Restored restored = {wire};
  if (want_parts_ || !plan_.root.form->as_is || !plan_.wrapper.empty()) {
    restored = restorer.Restore(plan_, wire);
  }
  if (restored.faults.empty())
    restored.faults = Validate(*plan_.root.nodes.front(), restored.value);
  for (schema::Violation& fault : restored.faults) AddViolation(std::move(fault), violations_);
  if (!want_parts_ || !violations_.empty() || !parser_.looks_like_json()) return;

  const auto send_unless_sent = [&](const auto& step, json::Value value) {
    std::string pointer;
    json::AppendToPointer(pointer, step);
    if (!sent_from_root_.contains(pointer)) parts_.push_back({pointer, json::ToText(value)});
  };
  for (const auto& [key, value] : restored.value.members()) send_unless_sent(key, value);
  for (size_t i = 0; i < restored.value.items().size(); ++i) send_unless_sent(i, restored.value[i]);
}

bool Judge::Check(const schema::Nodes& nodes, json::Value value) {
  bool fits = true;
  for (const schema::Node* node : nodes) {
    for (schema::Violation& violation : Validate(*node, value, &steps_)) {
      fits = false;
      Report(std::move(violation), frames_.size());
    }
  }
  return fits;
}

void Judge::Send(json::Value restored) {
  if (!violations_.empty()) return;
  frames_.back().has_parts = true;
  parts_.push_back({ChildPointer(), json::ToText(restored)});
  if (AtRoot(frames_.size())) sent_from_root_.insert(parts_.back().pointer);
}

std::string Judge::ChildPointer() const {
  const Frame& frame = frames_.back();
  std::string pointer = frame.pointer;
  if (frame.guide.layout() == Layout::kArray) {
    json::AppendToPointer(pointer, frame.index);
  } else {
    json::AppendToPointer(pointer, frame.key);
  }
  return pointer;
}

void Judge::Report(schema::Violation violation, size_t depth) {
  // A whole answer has a larger budget than a piece of it.
  silent_ |= unsure_ || violation.keyword == schema::kLimitKeyword;
  if (silent_) return;
  while (depth > 0 && !frames_[--depth].is_wrapper) {
    const Frame& frame = frames_[depth];
    const bool in_array = frame.guide.layout() == Layout::kArray;
    Prefix(in_array ? std::to_string(frame.index) : frame.key, frame.child.declared, violation);
  }
  AddViolation(std::move(violation), violations_);
  silent_ = violations_.size() == schema::kMaxViolations;
}

void Judge::ReportOnChild(std::string_view keyword, std::string message) {
  Report({.keyword = std::string(keyword), .message = std::move(message)}, frames_.size());
}

}  // namespace tenon::stream
