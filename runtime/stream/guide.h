#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/schema/branches.h"
#include "runtime/shape/plan.h"

namespace tenon::stream {

// What is known about a value before it is read.
struct Position {
  // How it travels. Null if it is in the caller's form.
  const shape::Slot* slot = nullptr;
  // Schemas that it must fit for the answer to be valid. They need not be all.
  schema::Nodes nodes;
  // The wire property that holds it, if there is one.
  const shape::Field* field = nullptr;
  // Whether it has no meaning apart from its container, or its schema is not known yet.
  bool opaque = false;
  // Whether the schema has its property's name.
  bool declared = true;
  // The schema that forbids its property, if one does.
  const schema::Node* forbidder = nullptr;

  // The types that all of `nodes` admit.
  schema::Types Types() const;
};

// What is known about the contents of an object or array that is still open. It claims nothing that
// could turn out otherwise once the container is whole.
class Guide {
 public:
  enum class Layout : uint8_t {
    kOpaque,  // Nothing is known until it closes.
    kObject,
    kArray,
    kPairs,  // An array on the wire, and an object to the caller.
  };

  Guide() = default;
  Guide(const Position& position, bool is_object);

  void Forget() { layout_ = Layout::kOpaque; }

  Layout layout() const { return layout_; }
  // The container's type in the caller's form, unless it is opaque.
  schema::Types type() const {
    return layout_ == Layout::kArray ? schema::kArray : schema::kObject;
  }
  // The slot of the branch taken, for kPairs.
  const shape::Slot& slot() const { return *slot_; }
  // Every schema that is known to apply to the container.
  const schema::Nodes& nodes() const { return nodes_; }
  // Whether the branch of some union is still unknown.
  bool undecided() const { return !unions_.empty(); }

  // Uses the object's members so far to decide tagged unions. Returns the schema of a union that
  // they rule out altogether, or null.
  const schema::Node* Narrow(std::span<const json::Member> members);

  // `steps` grows by the work of matching patterns.
  Position Property(std::string_view name, int64_t& steps) const;
  Position Item(size_t index) const;

 private:
  struct Union {
    const schema::Node* owner;
    std::span<const schema::Node* const> branches;
  };

  bool ChooseForm(const shape::Slot& slot, bool is_object);
  void Include(const schema::Node& node);
  // Whether keywords that depend on the whole container may also apply to its contents.
  bool OpenEnded() const;
  const schema::Node* Decide(json::Value start);

  Layout layout_ = Layout::kOpaque;
  // Null if the contents are in the caller's form.
  const shape::Slot* slot_ = nullptr;
  schema::Nodes nodes_;
  std::vector<Union> unions_;
};

// Whether an answer that starts with the plan's wrapper property can be valid only if that is its
// one property. If not, it might instead be a value of the caller's with a property of that name.
bool WrapperIsUnambiguous(const shape::Plan& plan);

}  // namespace tenon::stream
