#pragma once

#include <memory>
#include <optional>
#include <string>

#include "daemon/catalog/catalog.h"
#include "daemon/engine/run_handle.h"
#include "runtime/contracts/store.h"
#include "runtime/run/run.h"
#include "tenon/v1/run.pb.h"

namespace tenon {

// A run to perform or to follow.
struct Order {
  v1::RunRequest request;
  RunOptions options;
  // The run keeps this version of the config to its end.
  std::shared_ptr<const Catalog> catalog;

  // An error means that the order is turned away.
  absl::Status refusal;
  // Set, instead of a request, to take a run over from a dead replica.
  std::optional<store::Lease> orphan;
  // Set, instead of a request, to follow a stored run from the event after `watch_after`.
  std::optional<store::Key> watch;
  uint64_t watch_after = 0;

  // For a run inside another: how deep it is, and what the outer ones have left to spend.
  int depth = 0;
  uint64_t max_tokens = UINT64_MAX;
  uint32_t max_tool_calls = UINT32_MAX;
};

// What a request refers to, built or looked up.
struct Resolved {
  std::shared_ptr<const Agent> agent;
  std::shared_ptr<const Shape> output;
  std::shared_ptr<const ToolList> caller_tools;
};

// Whether Resolve may have enough to compile that it should be kept off the worker.
bool IsHeavy(const v1::RunRequest& request, const RunOptions& options);

absl::StatusOr<Resolved> Resolve(const Catalog& catalog, const v1::RunRequest& request,
                                 const RunOptions& options);

// Moves a request's messages, prompt and attachments into the state of a new run.
absl::StatusOr<v1::RunState> TakeInput(v1::RunRequest& request, std::string run_id);

// Tells a repeat of a request from a different one.
std::string RequestFingerprint(const v1::RunRequest& request);

RunTerms TermsOf(const Order& order, const Agent& agent);

// Hard to guess.
std::string NewRunId();

}  // namespace tenon
