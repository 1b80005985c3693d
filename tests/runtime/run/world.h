#pragma once

// A seeded world for one run: a random agent, and a model, tools, guardrails and people that
// misbehave at random. It checks Tenon's promises at every step.

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "tests/runtime/run/harness.h"

namespace tenon::test {

class World {
 public:
  struct Options {
    // Cancellation, steering, time-outs, crashes and results out of order.
    bool chaos = false;
    // Whether some tools need approval. Without chaos, it is always given.
    bool approvals = false;
  };

  World(uint64_t seed, Options options);

  // Plays the run, through any pauses and crashes, and returns its last event.
  v1::RunEvent Play();

  const v1::RunState& state() const { return run_->state(); }

 private:
  using Dice = std::minstd_rand;

  std::shared_ptr<const Plan> RandomPlan(Dice& dice) const;
  void Feed(Fact fact);
  void CheckEvent(const v1::RunEvent& event);
  void Restart(const std::string& saved, Decisions decisions);
  void Resume();
  bool Disturb();
  void Perform(const Action& action);
  void PlayModel();
  void PlayTool(const std::string& call_id);
  ModelReply RandomReply(Dice& dice, const ModelRequest& request) const;

  const uint64_t seed_;
  const Options options_;
  Dice chaos_;
  RunTerms terms_;
  std::shared_ptr<const Plan> plan_;
  std::optional<Run> run_;
  Instant now_;
  std::deque<Action> todo_;
  // The state as a durable run's journal has it.
  std::string checkpoint_;
  uint64_t sequence_ = 0;
  uint32_t requests_ = 0;
  int crashes_ = 0;
  std::optional<v1::RunEvent> last_;
  std::set<std::string> started_;
  std::set<std::string> finished_;
  std::set<std::string> approved_;
};

}  // namespace tenon::test
