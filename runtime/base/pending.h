#pragma once

#include <memory>

#include "absl/functional/any_invocable.h"

namespace tenon {

// The event loop of one worker thread: providers/io/loop.h.
class Loop;

class Operation {
 public:
  virtual ~Operation() = default;
};

// Work in progress on a Loop. Every function that returns one keeps these rules:
//  - Callbacks run on that loop's thread, and never before the function has returned.
//  - Destroying the Pending, on that thread, cancels the work. No callback runs afterwards.
//  - It may be destroyed from inside one of its own callbacks.
//  - Arguments are not used after the function returns, unless its comment says so.
using Pending = std::unique_ptr<Operation>;

template <typename... Arguments>
using Callback = absl::AnyInvocable<void(Arguments...)>;

}  // namespace tenon
